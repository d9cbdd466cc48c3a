#include "transfer.h"

#include <orrery/assets/assets.h>
#include <orrery/assets/detail/asset_access.h>
#include <orrery/scene/prefab.h>
#include <orrery/scene/suspended.h>
#include <orrery/serialize/detail/capture.h>
#include <orrery/serialize/detail/load.h>
#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/detail/ended_ids.h>

#include <entt/container/dense_map.hpp>

#include <deque>
#include <numeric>

namespace orrery::detail {
namespace {

/// What decoding or encoding a parcel costs beyond its entities, counted as entities.
constexpr std::size_t parcel_cost = 32;

bool is_tag(TypeKey type) {
    return type == type_key<RenderingSuspended> || type == type_key<PhysicsSuspended>;
}

std::uint64_t bits_at(const void* handle) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, handle, sizeof bits);
    return bits;
}

} // namespace

void list_subtree(const World& world, Entity root, std::vector<Entity>& entities) {
    for (Entity entity = root; entity;) {
        entities.push_back(entity);
        Entity next = *world.children(entity).begin();
        for (; !next && entity != root; entity = world.parent(entity)) {
            ChildRange::Iterator sibling = world.children(entity).begin();
            sibling.entity = entity;
            next = *++sibling;
        }
        entity = next;
    }
}

Entity root_of(const World& world, Entity entity) {
    while (const Entity parent = world.parent(entity)) entity = parent;
    return entity;
}

Transfer::Type::Type(const ComponentType& component, const Schemas& schemas)
    : schema(schemas.find(component.key)), copier(component, schemas) {
    if (schema) layout.emplace(*schema->type, schemas);
}

Transfer::Type& Transfer::type_of(const Pool& pool) {
    return types_.try_emplace(pool.component().key, pool.component(), world_.schemas()).first->second;
}

void Transfer::find_columns() {
    columns_.clear();
    for (Pool* const pool : WorldAccess::pools(world_)) {
        const TypeKey key = pool->component().key;
        if (pool->count() == 0 || is_derived(key) || key == type_key<CellMember>) continue;
        if (const Type& type = type_of(*pool); type.schema) columns_.push_back({pool, &type});
    }
    std::ranges::sort(columns_, {}, [](const Column& column) { return column.type->schema->id; });
}

void Transfer::each_handle(Entity entity, Layout::HandleVisitor visit) const {
    for (const auto& [pool, type] : columns_) {
        if (const Row row = pool->find_row(entity); row != no_row) type->layout->each_handle(pool->at(row), visit);
    }
    each_unknown_reference(world_, entity, [&](Entity target) { visit(value_type<Entity>, &target); });
}

std::uint64_t Transfer::fingerprint(Entity root, const CellMember& member) {
    subtree_.clear();
    list_subtree(world_, root, subtree_);
    return fingerprint(subtree_, member);
}

std::uint64_t Transfer::fingerprint(std::span<const Entity> subtree, const CellMember& member) const {
    const Assets& assets = world_.resource<Assets>();
    Hasher hasher;
    const auto add_entity = [&](Entity entity) {
        const auto* const id = world_.get<PersistentId>(entity);
        hasher.add(id ? id->bits() : world_.alive(entity) ? entity.bits() : 0);
    };
    const auto add_handle = [&](const ValueType& type, const void* handle) {
        if (type.kind == ValueKind::EntityHandle) return add_entity(Entity(bits_at(handle)));
        hasher.add(assets.stable_id(bits_at(handle)));
    };
    hasher.add(member.key.cell.x);
    hasher.add(member.key.cell.z);
    hasher.add(member.key.layer);
    for (const Entity entity : subtree) {
        const bool is_root = entity == subtree.front();
        add_entity(entity);
        add_entity(world_.parent(entity));
        hasher.add(WorldAccess::switched_off(world_, entity));
        for (const auto& [pool, type] : columns_) {
            const Row row = pool->find_row(entity);
            if (row == no_row || (is_root && is_tag(pool->component().key))) continue;
            hasher.add(type->schema->id);
            if (is_root && pool->component().key == type_key<Transform>) {
                Transform placed = pool->column<Transform>()[row];
                placed.position = member.place;
                type->layout->hash(hasher, &placed, add_handle);
            } else {
                type->layout->hash(hasher, pool->at(row), add_handle);
            }
        }
    }
    return hasher.digest() | 1;
}

/// One tick's joining of one cell. Entities and ids come first and components after, so that references go by id.
class Transfer::Join {
public:
    Join(Transfer& transfer, StreamingState& state, const CellKey& key, const Supply& supply)
        : transfer_(transfer),
          world_(transfer.world_),
          state_(state),
          key_(key),
          supply_(supply),
          corner_(state.manifest->grid.corner(key.cell) - state.origin) {}

    Outcome run(std::size_t budget) {
        const SceneId current = world_.current_scene();
        world_.set_current_scene(state_.scene);
        while (true) {
            const Contents* const authored = supply_.authored;
            for (; authored && supply_.cursor < authored->subtrees.size() && !is_due(supply_.cursor); ++supply_.cursor)
                look_for_twin(supply_.cursor);
            const bool from_file = authored && supply_.cursor < authored->subtrees.size();
            const std::shared_ptr<const Parcel> parcel = from_file ? nullptr : find_parcel({});
            outcome_.finished = !from_file && !parcel;
            if (outcome_.finished || outcome_.entities >= budget) break;
            from_file ? spawn(*authored, supply_.cursor) : spawn(parcel);
            follow_links();
        }
        world_.set_current_scene(current);

        if (supply_.authored) copy_components(*supply_.authored);
        for (const Contents& contents : decoded_) copy_components(contents);
        if (!copies_.empty()) run_load_hooks(world_, copies_);
        enrol_roots();
        return std::move(outcome_);
    }

private:
    struct Origin {
        const Contents* contents;
        Entity source;
    };

    bool is_elsewhere(PersistentId id) const {
        return world_.resolve({id}) || state_.ledger->fate(id) != Ledger::Fate::None;
    }

    PersistentId root_id(std::uint32_t subtree) const {
        const Contents& authored = *supply_.authored;
        return authored.id_of(authored.scene.entities[authored.subtrees[subtree].first]);
    }

    bool is_due(std::uint32_t subtree) const { return !is_elsewhere(root_id(subtree)); }

    /// An entity that is just as another cell's file has it did not travel there: someone has copied a file.
    void look_for_twin(std::uint32_t subtree) {
        const Entity twin = world_.resolve({root_id(subtree)});
        const auto* const member = world_.get<CellMember>(twin);
        if (!member || member->key == key_ || member->fingerprint == 0) return;
        transfer_.find_columns();
        if (transfer_.fingerprint(twin, *member) != member->fingerprint) return;
        outcome_.problems.push_back("cell " + to_string(key_.cell) + ": the entity \"" + to_string(root_id(subtree)) +
                                    "\" is left out, since a file of cell " + to_string(member->key.cell) +
                                    " has the same id");
    }

    /// The first of the cell's that holds the entity, or any if that is null.
    std::shared_ptr<const Parcel> find_parcel(SoftRef entity) const {
        for (const auto& parcel : state_.ledger->parcels(key_)) {
            if (std::ranges::count(broken_, parcel) > 0) continue;
            if (!entity || std::ranges::binary_search(parcel->ids, entity)) return parcel;
        }
        return nullptr;
    }

    void follow_links() {
        while (!links_.empty()) {
            const SoftRef target{links_.back()};
            links_.pop_back();
            if (!target || world_.resolve(target)) continue;
            if (const std::shared_ptr<const Parcel> parcel = find_parcel(target)) {
                spawn(parcel);
            } else if (const Entity source =
                           supply_.authored ? supply_.authored->scene.world->resolve(target) : Entity{}) {
                const std::uint32_t subtree = supply_.authored->nodes[source.index()].subtree;
                if (is_due(subtree)) spawn(*supply_.authored, subtree);
            }
        }
    }

    void spawn(const std::shared_ptr<const Parcel>& parcel) {
        Result<DetachedScene> scene = decode_parcel(*parcel, world_.resource<Assets>().root(), world_.schemas());
        if (!scene) {
            outcome_.failed = true;
            outcome_.problems.push_back("cell " + to_string(key_.cell) + ": " + scene.error().message);
            return broken_.push_back(parcel);
        }
        const Contents& contents = decoded_.emplace_back(*std::move(scene), world_.schemas());
        write_ledger(state_, [&](Ledger& ledger) { ledger.take(key_, *parcel); });
        outcome_.entities += parcel_cost;
        for (std::uint32_t subtree = 0; subtree < contents.subtrees.size(); ++subtree) {
            if (contents.subtrees[subtree].first < parcel->ids.size()) spawn(contents, subtree);
        }
    }

    void spawn(const Contents& contents, std::uint32_t index) {
        const Contents::Subtree& subtree = contents.subtrees[index];
        const World& from = *contents.scene.world;
        const bool authored = &contents == supply_.authored;
        placed_.assign(subtree.count, Entity{});
        for (std::uint32_t offset = 0; offset < subtree.count; ++offset) {
            const Entity source = contents.scene.entities[subtree.first + offset];
            const PersistentId id = contents.id_of(source);
            const auto* const given = from.get<Transform>(source);
            Transform transform = given ? *given : Transform{};
            Entity& copy = placed_[offset];
            if (offset == 0) {
                const glm::vec3 place = transform.position;
                transform.position = glm::vec3(corner_ + glm::dvec3(place));
                copy = world_.spawn(transform);
                // `enrol_roots` takes the fingerprint of those that have one.
                roots_.emplace_back(copy, CellMember{key_, copy.bits(), place, transform.position, authored ? 1U : 0U});
            } else {
                const Entity parent = placed_[contents.nodes[from.parent(source).index()].position - subtree.first];
                if (!parent || (authored && is_elsewhere(id))) continue;
                copy = world_.spawn_child(parent, transform);
            }
            if (WorldAccess::switched_off(from, source)) world_.set_active(copy, false);
            // The game may have given a stored entity's id to another.
            if (!world_.identify(copy, id)) world_.identify(copy);
            copies_.push_back(copy);
            origins_.push_back({&contents, source});
            ++outcome_.entities;
        }
        links_.insert(links_.end(), subtree.links.begin(), subtree.links.end());
    }

    void copy_components(const Contents& contents) {
        std::vector<std::optional<std::uint64_t>> assets(contents.scene.assets.size());
        const auto bind_asset = [&](const ValueType& type, void* place) {
            const Handle<void> number(bits_at(place));
            if (type.kind != ValueKind::AssetHandle || !number || number.index() >= assets.size()) return;
            std::optional<std::uint64_t>& bits = assets[number.index()];
            if (!bits) bits = supply_.asset(contents.scene.assets[number.index()]);
            std::memcpy(place, &*bits, sizeof *bits);
        };
        const auto by_id = [&](Entity source) { return world_.resolve({contents.id_of(source)}); };
        const auto same_id = [](PersistentId id) { return id; };
        for (const Pool* const pool : contents.pools) {
            Type& type = transfer_.type_of(*pool);
            Pool& target = WorldAccess::pool(world_, pool->component());
            for (std::size_t index = 0; index < copies_.size(); ++index) {
                const Row row = origins_[index].contents == &contents ? pool->find_row(origins_[index].source) : no_row;
                if (row == no_row) continue;
                void* const value = type.copier.copy(pool->at(row), {by_id, same_id});
                if (type.layout && type.layout->has_assets()) type.layout->each_handle(value, bind_asset);
                WorldAccess::add(world_, copies_[index], target, value);
            }
        }
        // Children too, so that one that is detached goes on being streamed.
        for (std::size_t index = 0; &contents == supply_.authored && index < copies_.size(); ++index) {
            if (origins_[index].contents == &contents) world_.add(copies_[index], Streamed{key_.layer});
        }
    }

    /// A hook may have put the root on the ground, say. One that it has sent out of the cell counts as a traveller.
    void follow_hooks(Entity root, CellMember& member) const {
        const auto* const transform = world_.get<Transform>(root);
        if (!transform || transform->position == member.seen) return;
        const glm::dvec3 position(transform->position);
        if (state_.manifest->grid.cell_at(state_.origin + position) != key_.cell) return;
        member.place = glm::vec3(position - corner_);
        member.seen = transform->position;
    }

    /// After the hooks, since what they do they will do again, and so it is no change.
    void enrol_roots() {
        if (!roots_.empty()) transfer_.find_columns();
        for (auto& [root, member] : roots_) {
            if (!world_.alive(root) || world_.parent(root)) continue;
            if (member.fingerprint != 0) {
                follow_hooks(root, member);
                member.fingerprint = transfer_.fingerprint(root, member);
            }
            world_.add(root, member);
            outcome_.roots.push_back(root);
        }
    }

    Transfer& transfer_;
    World& world_;
    StreamingState& state_;
    const CellKey key_;
    const Supply& supply_;
    const glm::dvec3 corner_; // As a world position.
    Outcome outcome_;
    std::deque<Contents> decoded_;
    Ledger::Parcels broken_;
    std::vector<PersistentId> links_;
    std::vector<Entity> copies_;
    std::vector<Origin> origins_; // Of each copy.
    std::vector<std::pair<Entity, CellMember>> roots_;
    std::vector<Entity> placed_;
};

Transfer::Outcome Transfer::join(StreamingState& state, const CellKey& key, const Supply& supply, std::size_t budget) {
    return Join(*this, state, key, supply).run(budget);
}

std::vector<std::uint32_t> Transfer::find_groups(std::span<const Entity> roots) {
    std::vector<std::uint32_t> leaders(roots.size());
    std::iota(leaders.begin(), leaders.end(), 0U);
    // A part outside its instance counts as an ordinary entity, and there are too many parts to look at on every tick.
    std::vector<Column> linking;
    std::ranges::copy_if(columns_, std::back_inserter(linking), [](const Column& column) {
        return column.type->layout->has_entities() && column.pool->component().key != type_key<PrefabPart>;
    });
    const Pool* const unknown_pool = WorldAccess::find_pool(world_, type_key<UnknownData>);
    const bool unknown = unknown_pool && unknown_pool->count() > 0;
    if (linking.empty() && !unknown) return leaders;

    const auto leader_of = [&](std::uint32_t index) {
        while (leaders[index] != index) index = leaders[index] = leaders[leaders[index]];
        return index;
    };
    for (std::uint32_t index = 0; index < roots.size(); ++index) {
        const auto link = [&](Entity target) {
            const Entity root = target ? root_of(world_, target) : roots[index];
            if (root == roots[index]) return;
            const auto other = std::ranges::lower_bound(roots, root);
            if (other == roots.end() || *other != root) return;
            const std::uint32_t first = leader_of(index);
            const std::uint32_t second = leader_of(static_cast<std::uint32_t>(other - roots.begin()));
            leaders[std::max(first, second)] = std::min(first, second);
        };
        const auto link_handle = [&](const ValueType& type, const void* handle) {
            if (type.kind == ValueKind::EntityHandle) link(Entity(bits_at(handle)));
        };
        subtree_.clear();
        list_subtree(world_, roots[index], subtree_);
        for (const Entity entity : subtree_) {
            for (const auto& [pool, type] : linking) {
                if (const Row row = pool->find_row(entity); row != no_row)
                    type->layout->each_handle(pool->at(row), link_handle);
            }
            if (unknown) each_unknown_reference(world_, entity, link);
        }
    }
    for (std::uint32_t index = 0; index < roots.size(); ++index) leaders[index] = leader_of(index);
    return leaders;
}

Result<std::shared_ptr<const Parcel>> Transfer::pack(std::span<const Entity> entities,
                                                     std::vector<std::string>& problems) {
    auto parcel = std::make_shared<Parcel>();
    Selection selection;
    entt::dense_map<Entity, std::uint32_t> positions;
    const auto select = [&](Entity entity, Entity parent) {
        positions.emplace(entity, static_cast<std::uint32_t>(selection.entries.size()));
        selection.entries.push_back({entity, parent ? positions.at(parent) : Selection::no_parent});
        return world_.identify(entity);
    };
    for (const Entity entity : entities) parcel->ids.push_back({select(entity, world_.parent(entity))});
    std::ranges::sort(parcel->ids);

    std::map<std::uint64_t, TypeKey> named;
    for (const Entity entity : entities) {
        each_handle(entity, [&](const ValueType& type, const void* handle) {
            const Entity target(bits_at(handle));
            if (type.kind == ValueKind::AssetHandle) {
                named.emplace(target.bits(), type.asset);
            } else if (world_.alive(target) && !positions.contains(target)) {
                select(target, {});
            }
        });
    }

    std::vector<std::pair<Entity, glm::vec3>> moved;
    for (const Entity entity : entities) {
        const Edit<Transform> transform = world_.edit<Transform>(entity);
        if (transform && !world_.parent(entity))
            moved.emplace_back(entity, std::exchange(transform->position, world_.get<CellMember>(entity)->place));
    }
    const auto keeps = [&](Entity entity, TypeKey type) {
        if (positions.at(entity) >= entities.size()) return false;
        if (type == type_key<CellMember> || type == type_key<AwaitingGround>) return false;
        // A body that came into the cell in this very tick is still held, and nothing would let go of it later.
        if (type == type_key<PhysicsSuspended> && world_.has<AwaitingGround>(entity)) return false;
        return !is_tag(type) || world_.parent(entity);
    };
    SaveReport saved;
    Result<SceneData> data = capture_selection(world_, selection, keeps, saved);
    for (const auto& [entity, position] : moved) world_.edit<Transform>(entity)->position = position;
    if (!data) return data.error();
    for (const TypeKey type : saved.left_out)
        problems.push_back("an unloaded entity has lost its " + std::string(type->name) + ", which has no schema");

    // By name, as in the state hash: after a load, a file can lie elsewhere than its name says.
    const Assets& assets = world_.resource<Assets>();
    std::map<std::string, DetachedScene::Asset> by_file;
    for (const auto& [bits, type] : named) {
        const AssetSource source = AssetAccess::source(assets, bits);
        if (source.file.empty()) continue;
        const std::string path = (assets.root() / source.name).lexically_normal().generic_string();
        by_file[source.file.generic_string() + source.part] = {path + source.part, type};
    }
    const AssetPaths written = std::exchange(data->assets, {});
    for (const std::string& path : written.paths()) {
        const auto found = by_file.find(path);
        data->assets.append(found == by_file.end() ? path : parcel->assets.emplace_back(found->second).path);
    }

    std::string bytes;
    if (const Result<> encoded = encode_capture(*data, parcel_path(assets.root()), bytes); !encoded)
        return encoded.error();
    parcel->bytes.assign(bytes.begin(), bytes.end());
    return parcel;
}

Transfer::Outcome Transfer::unload(StreamingState& state, const CellKey& key, std::span<const Entity> roots,
                                   std::size_t budget) {
    find_columns();
    const std::vector<std::uint32_t> leaders = find_groups(roots);
    std::vector<std::uint32_t> order(roots.size());
    std::iota(order.begin(), order.end(), 0U);
    if (!std::ranges::is_sorted(leaders))
        std::ranges::stable_sort(order, {}, [&](std::uint32_t index) { return leaders[index]; });

    Outcome outcome;
    std::vector<Entity> leaving;
    std::vector<Entity> changed;
    std::vector<PersistentId> revived;
    for (const std::uint32_t index : order) {
        if (outcome.entities >= budget && leaders[index] == index) break;
        const CellMember& member = *world_.get<CellMember>(leaving.emplace_back(roots[index]));
        subtree_.clear();
        list_subtree(world_, roots[index], subtree_);
        outcome.entities += subtree_.size();
        if (member.fingerprint == 0 || member.fingerprint != fingerprint(subtree_, member)) {
            changed.insert(changed.end(), subtree_.begin(), subtree_.end());
            continue;
        }
        for (const Entity entity : subtree_) {
            const auto* const id = world_.get<PersistentId>(entity);
            if (id && state.ledger->fate(*id) == Ledger::Fate::Destroyed) revived.push_back(*id);
        }
    }
    outcome.finished = leaving.size() == roots.size();
    for (const PersistentId id : revived)
        write_ledger(state, [&](Ledger& ledger) { ledger.set_fate(id, Ledger::Fate::None); });

    if (!changed.empty()) {
        // Only now, or a small budget would give each subtree a parcel and a tick of its own.
        outcome.entities += parcel_cost;
        if (Result<std::shared_ptr<const Parcel>> parcel = pack(changed, outcome.problems)) {
            write_ledger(state, [&](Ledger& ledger) { ledger.put(key, *std::move(parcel)); });
        } else {
            outcome.problems.push_back("changed entities of cell " + to_string(key.cell) +
                                       " cannot be stored, and stay loaded: " + parcel.error().message);
            outcome.roots = std::exchange(leaving, {});
        }
    }
    // These end without being destroyed.
    std::function<void(PersistentId)> hook = exchange_ended_id_hook(world_, {});
    world_.destroy(leaving);
    exchange_ended_id_hook(world_, std::move(hook));
    return outcome;
}

} // namespace orrery::detail
