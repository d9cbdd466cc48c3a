#include "selection.h"

#include "file_memory.h"

#include <orrery/assets/assets.h>
#include <orrery/reflect/detail/objects.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {

Selector::Selector(World& world, std::span<const Entity> entities, std::vector<std::uint64_t> resources)
    : world_(world), entities_(entities), selection_{.resources = std::move(resources)} {
    selected_.reserve(entities.size());
    selected_.insert(entities.begin(), entities.end());
}

Result<> Selector::compare_instances(const std::filesystem::path& destination) {
    std::map<Entity, std::vector<Entity>> parts_of;
    for (const Entity entity : entities_) {
        const auto* const instance = world_.get<PrefabInstance>(entity);
        if (instance && !world_.has<PrefabPart>(entity) && world_.resource<Assets>().get(instance->prefab))
            parts_of[entity];
    }
    // A file has no way to say that a part is a root, so that becomes an ordinary entity, and the part counts as
    // removed.
    for (const Entity entity : entities_) {
        const auto* const part = world_.get<PrefabPart>(entity);
        if (part && parts_of.contains(part->instance) && !is_root(entity)) parts_of[part->instance].push_back(entity);
    }
    std::set<std::filesystem::path> files;
    for (const auto& [holder, parts] : parts_of) {
        const Result<std::shared_ptr<const Staged>> prefab =
            prefab_contents(world_, world_.get<PrefabInstance>(holder)->prefab);
        if (!prefab) return prefab.error();
        files.insert((*prefab)->prefab_files.begin(), (*prefab)->prefab_files.end());
        const Instance& instance = instances_[holder] = {*prefab, compare_instance(world_, holder, parts, **prefab)};
        for (const auto& [id, state] : instance.state) {
            if (state.entity && instance.prefab->world.resolve({id})) parts_.emplace(state.entity, &state);
        }
    }
    std::error_code ignored;
    const bool circular =
        std::ranges::any_of(files, [&](const auto& file) { return equivalent(file, destination, ignored); });
    return circular ? Error{"would hold an instance of itself; save it under another name"} : Result<>{};
}

bool Selector::keeps(Entity entity, TypeKey type) const {
    if (type == type_key<PrefabInstance>) return !world_.has<PrefabPart>(entity) || parts_.contains(entity);
    return type != type_key<PrefabPart>;
}

const PartState* Selector::part_state(Entity entity) const {
    const auto found = parts_.find(entity);
    return found == parts_.end() ? nullptr : found->second;
}

void Selector::find_mentioned_parts() {
    const auto scan_object = [&](void* object, const Schema& schema, const std::set<std::uint32_t>* only) {
        for (const SchemaField& field : schema.fields) {
            if (field.attributes.transient || (only && !only->contains(field.id))) continue;
            each_reference(field.in(object), *field.type, world_.schemas(), [&](const ValueType& type, void* place) {
                if (type.kind == ValueKind::EntityHandle) mentioned_.insert(*static_cast<Entity*>(place));
            });
        }
    };
    const auto scan_unknown = [&](AnyValue value) {
        each_leaf(value, [&](const AnyValue& leaf) {
            if (leaf.get<Entity>()) mentioned_.insert(*leaf.get<Entity>());
        });
    };
    for (const auto& [id, schema] : world_.schemas().all()) {
        if (!can_be_overridden(schema) || !holds_references(*schema.type, world_.schemas())) continue;
        void* const resource = WorldAccess::find_resource(world_, schema.type->key);
        if (resource && std::ranges::binary_search(selection_.resources, id)) scan_object(resource, schema, nullptr);
        const Pool* const pool = WorldAccess::find_pool(world_, schema.type->key);
        for (const Entity entity : pool ? entities_ : std::span<const Entity>{}) {
            const PartState* const part = part_state(entity);
            if (!pool->contains(entity) || (part && !part->fields.contains(id))) continue;
            scan_object(pool->at(pool->find_row(entity)), schema, part ? &part->fields.at(id) : nullptr);
        }
    }
    for (const UnknownData::Item& item : file_memory(world_).unknown_resources.items) scan_unknown(item.value);
    for (const Entity entity : entities_) {
        const PartState* const part = part_state(entity);
        if (!part || part->own_parent) mentioned_.insert(world_.parent(entity));
        const auto* const unknown = world_.get<UnknownData>(entity);
        for (std::size_t index = 0; unknown && index < unknown->items.size(); ++index) {
            if (!part || part->fields.contains(unknown->items[index].type)) scan_unknown(unknown->items[index].value);
        }
    }
}

Selection Selector::select() {
    if (!parts_.empty()) find_mentioned_parts();
    for (const Entity root : entities_) {
        if (!is_root(root)) continue;
        std::vector<Entity> tops{root};
        for (std::size_t next = 0; next < tops.size(); ++next) add_tree(tops[next], tops);
    }
    return std::move(selection_);
}

/// A part under its usual parent is a root in the file, so it and its subtree come later.
void Selector::add_tree(Entity top, std::vector<Entity>& later) {
    std::vector<Entity> holders;
    for (std::vector<Selection::Entry> open{{top}}; !open.empty();) {
        const auto [entity, parent] = open.back();
        open.pop_back();
        const PartState* const part = part_state(entity);
        if (part && !part->own_parent && entity != top) {
            later.push_back(entity);
            continue;
        }
        const auto position = static_cast<std::uint32_t>(selection_.entries.size());
        if (!part) {
            selection_.entries.push_back({entity, parent});
        } else if (part->differs() || mentioned_.contains(entity)) {
            const PrefabPart& link = *world_.get<PrefabPart>(entity);
            add_part(link.instance, link.path, *part, parent);
        }
        if (instances_.contains(entity)) holders.push_back(entity);
        const auto first_child = static_cast<std::ptrdiff_t>(open.size());
        for (const Entity child : world_.children(entity)) open.push_back({child, position});
        std::reverse(open.begin() + first_child, open.end());
    }
    for (const Entity holder : holders) {
        const auto& [prefab, states] = instances_.at(holder);
        for (const auto& [id, state] : states) {
            if (state.removed)
                add_part(holder, path_in_prefab(*prefab, prefab->world.resolve({id})), state, Selection::no_parent);
        }
    }
}

void Selector::add_part(Entity holder, const std::string& path, const PartState& state, std::uint32_t parent) {
    StoredPart part{.entity = {static_cast<std::uint32_t>(selection_.entries.size()), 0},
                    .path = split_path(to_string(*world_.get<PersistentId>(holder)) + '/' + path),
                    .removed = state.removed,
                    .sets_active = state.own_activity,
                    .without = {state.without.begin(), state.without.end()}};
    for (const auto& [type, ids] : state.fields) part.overridden.push_back({type, {ids.begin(), ids.end()}});
    selection_.parts.push_back(std::move(part));
    selection_.entries.push_back({state.entity, parent});
}

} // namespace orrery::detail
