// Which cell an entity belongs to, and whether it is drawn and in physics.

#include "streamer.h"

namespace orrery::detail {
namespace {

/// A root stays with its cell until it is this part of a cell's width outside.
constexpr double border = 1.0 / 8;

template <class Visit>
void each_reported(Tracker& tracker, const Pool& pool, Visit visit) {
    tracker.rows().each_word([&](std::uint32_t word, std::uint64_t bits) {
        each_row(word, bits, [&](Row row) {
            if (row < pool.rows() && pool.entities()[row]) visit(pool.entities()[row]);
        });
    });
}

template <class Tag>
bool set_tag(World& world, Entity entity, bool present) {
    if (world.has<Tag>(entity) == present) return false;
    return present ? world.add(entity, Tag{}) : world.remove<Tag>(entity);
}

// By their bits, so that a NaN does not move on every tick.
bool same_position(const glm::vec3& first, const glm::vec3& second) {
    using Bits = std::array<std::uint32_t, 3>;
    return std::bit_cast<Bits>(first) == std::bit_cast<Bits>(second);
}

/// One whose position is not finite stays where it was last.
bool is_near(const CellGrid& grid, CellCoord cell, const glm::dvec3& position) {
    const glm::dvec3 way = position - grid.corner(cell) - grid.cell_size / 2;
    return !std::isfinite(way.x + way.z) ||
           std::max(std::abs(way.x), std::abs(way.z)) <= (0.5 + border) * grid.cell_size;
}

} // namespace

// By name, since physics is optional and lies in the same row.
void Streamer::find_body_types() {
    if (!body_types_.empty()) return;
    const Schemas& schemas = world_.schemas();
    for (const char* const name : {"orrery.RigidBody", "orrery.CharacterController"}) {
        const Schema* const schema = schemas.find(name);
        if (!schema) continue;
        Pool& pool = WorldAccess::pool(world_, *schemas.object_type(*schema).component);
        const SchemaField* const kind = schema->field("kind");
        std::int64_t dynamic = 0;
        if (kind) {
            const std::vector<SchemaEnumerator>& kinds = schemas.find(kind->type->key)->enumerators;
            dynamic = std::ranges::find(kinds, "Dynamic", &SchemaEnumerator::name)->value;
            ORRERY_CHECK(kind->type->size == 1, "the kind of a body is one byte");
        }
        body_types_.push_back({&pool, std::make_unique<Tracker>(pool, Tracker::Kind::Added), kind, dynamic});
    }
}

bool Streamer::is_body(Entity entity) const {
    return std::ranges::any_of(body_types_, [&](const BodyType& type) { return type.pool->contains(entity); });
}

bool Streamer::falls(Entity entity) const {
    return std::ranges::any_of(body_types_, [&](const BodyType& type) {
        const Row row = type.pool->find_row(entity);
        return row != no_row &&
               (!type.kind || *static_cast<const std::uint8_t*>(type.kind->in(type.pool->at(row))) == type.dynamic);
    });
}

bool Streamer::holds_what_falls(Entity root) {
    if (std::ranges::all_of(body_types_, [](const BodyType& type) { return type.pool->count() == 0; })) return false;
    subtree_.clear();
    list_subtree(world_, root, subtree_);
    return std::ranges::any_of(subtree_, [&](Entity entity) { return falls(entity); });
}

bool Streamer::may_belong(Entity entity) const {
    return streamed_.contains(entity) && !world_.parent(entity) &&
           !std::ranges::binary_search(state_->carriers, entity);
}

std::uint64_t Streamer::layer_of(Entity entity) const {
    const std::uint64_t layer = streamed_.column<Streamed>()[streamed_.index(entity)].layer;
    return std::ranges::count(layers_, layer) > 0 ? layer : layers_.front();
}

void Streamer::review_changes() {
    const auto visit = [&](Entity entity) { notice(entity); };
    each_reported(moved_, matrices_, visit);
    each_reported(marked_, streamed_, visit);
    for (const BodyType& type : body_types_) each_reported(*type.added, *type.pool, visit);
    for (const Entity entity : unmarked_.removed()) {
        if (members_.contains(entity)) to_review_.push_back(entity);
    }
    std::ranges::sort(to_review_);
    for (const Entity entity : to_review_) review(entity);
    to_review_.clear();
}

/// Changes no structure, and does nothing whose order could matter.
void Streamer::notice(Entity entity) {
    if (const Row row = members_.find_row(entity); row != no_row) {
        if (!stays_as_it_is(entity, members_.column<CellMember>()[row])) to_review_.push_back(entity);
    } else if (may_belong(entity)) {
        to_review_.push_back(entity);
    } else if (is_body(entity) && !members_.contains(root_of(world_, entity))) {
        loose_.insert(entity);
    }
}

/// Also notes a move that changes neither its cell nor its tags.
bool Streamer::stays_as_it_is(Entity root, CellMember& member) {
    if (member.self != root.bits() || !may_belong(root) || layer_of(root) != member.key.layer) return false;
    const Row row = transforms_.find_row(root);
    const glm::vec3 position = row == no_row ? member.seen : transforms_.column<Transform>()[row].position;
    if (same_position(position, member.seen)) return true;

    const glm::dvec3 absolute = state_->origin + glm::dvec3(position);
    const CellRecord* const record = find_record(*state_, member.key);
    if (!record || (record->ground && !record->running) || !is_near(manifest_->grid, member.key.cell, absolute))
        return false;
    member.place = glm::vec3(absolute - manifest_->grid.corner(member.key.cell));
    member.seen = position;
    return true;
}

void Streamer::review(Entity entity) {
    const Row row = members_.find_row(entity);
    if (row != no_row && stays_as_it_is(entity, members_.column<CellMember>()[row])) return;
    const auto* const transform = world_.get<Transform>(entity);
    if (!may_belong(entity) || !transform) {
        if (row != no_row) release(entity);
        return;
    }

    const CellGrid grid = manifest_->grid;
    const glm::dvec3 absolute = state_->origin + glm::dvec3(transform->position);
    const CellMember* const old = row != no_row ? &members_.column<CellMember>()[row] : nullptr;
    const bool known = old && old->self == entity.bits();
    const CellKey key{known && is_near(grid, old->key.cell, absolute) ? old->key.cell : grid.cell_at(absolute),
                      layer_of(entity)};
    const bool arrives = !known || key != old->key;
    world_.add(entity, CellMember{key, entity.bits(), glm::vec3(absolute - grid.corner(key.cell)), transform->position,
                                  known ? old->fingerprint : 0});

    auto record = std::ranges::lower_bound(state_->cells, key, {}, &CellRecord::key);
    if (record == state_->cells.end() || record->key != key) {
        record = state_->cells.insert(record, {.key = key, .stage = CellStage::Leaving, .tagged = false});
        state_->busy = true;
    }
    if (arrives) enlist(key, entity);
    world_.remove<AwaitingGround>(entity);
    retag(entity, *record);
}

void Streamer::release(Entity entity) {
    world_.remove<CellMember>(entity);
    world_.remove<RenderingSuspended>(entity);
    world_.remove<PhysicsSuspended>(entity);
    subtree_.clear();
    list_subtree(world_, entity, subtree_);
    for (const Entity part : subtree_) {
        if (is_body(part)) loose_.insert(part);
    }
}

void Streamer::enlist(const CellKey& key, Entity root) {
    CellCache& cache = caches_[key];
    cache.roots.push_back(root);
    if (cache.roots.size() > 2 * cache.tidy + 1024) roots_of(key);
}

const std::vector<Entity>& Streamer::roots_of(const CellKey& key) {
    CellCache& cache = caches_[key];
    std::vector<Entity>& roots = cache.roots;
    if (roots.size() > cache.tidy) {
        std::ranges::sort(roots);
        roots.erase(std::ranges::unique(roots).begin(), roots.end());
    }
    std::erase_if(roots, [&](Entity root) {
        const Row row = members_.find_row(root);
        return row == no_row || members_.column<CellMember>()[row].key != key;
    });
    cache.tidy = roots.size();
    return roots;
}

std::size_t Streamer::retag(Entity root, const CellRecord& record) {
    const bool suspended = !record.ground || (!record.running && holds_what_falls(root));
    const bool in_physics = set_tag<PhysicsSuspended>(world_, root, suspended);
    if (!set_tag<RenderingSuspended>(world_, root, !record.visible) && !in_physics) return 0;
    subtree_.clear();
    list_subtree(world_, root, subtree_);
    return subtree_.size();
}

void Streamer::hold_loose_bodies() {
    std::erase_if(loose_, [&](Entity body) { return !is_body(body) || members_.contains(root_of(world_, body)); });
    entities_.clear();
    std::optional<CellCoord> last;
    bool has_floor = false;
    bool failed = false;
    for (const Entity body : loose_) {
        const auto* const matrix = world_.get<WorldTransform>(body);
        if (!matrix || !falls(body)) continue;
        const CellCoord cell = manifest_->grid.cell_at(state_->origin + glm::dvec3(matrix->position()));
        if (std::exchange(last, cell) != cell) {
            has_floor = has_ground_around(cell, Layers::Early);
            failed = has_failed(cell);
        }
        // A player who was held in a cell that will never load could not leave it again.
        if (!has_floor || (failed && !std::ranges::binary_search(state_->carriers, root_of(world_, body))))
            entities_.push_back(body);
    }
    for (Row row = awaiting_.rows(); row-- > 0;) {
        const Entity body = awaiting_.entities()[row];
        if (std::ranges::binary_search(entities_, body)) continue;
        world_.remove<AwaitingGround>(body);
        world_.remove<PhysicsSuspended>(body);
    }
    for (const Entity body : entities_) {
        if (!world_.has<PhysicsSuspended>(body)) world_.add(body, PhysicsSuspended{}, AwaitingGround{});
    }
}

} // namespace orrery::detail
