// Which cells the sources want, where the ground is in physics, and where the origin lies.

#include "streamer.h"

#include <orrery/scene/origin.h>
#include <orrery/streaming/detail/streaming_access.h>

#include <ranges>

namespace orrery::detail {
namespace {

/// The cells are chosen anew when a source enters another, or has gone this part of one's width.
constexpr double slack = 1.0 / 16;
/// The furthest that a source reaches, in cells.
constexpr double max_reach = 128;

/// Negative numbers and NaN count as 0.
double sensible(float distance) {
    return distance > 0 ? distance : 0;
}

std::uint64_t wishes_of(const StreamingSource& source) {
    Hasher hasher;
    for (const float radius : {source.load_radius, source.visible_radius, source.active_radius, source.hysteresis})
        hasher.add(radius);
    for (const std::string& layer : source.layers) hasher.add(layer);
    return hasher.digest();
}

template <class Visit>
void each_around(CellCoord cell, Visit visit) {
    for (const std::int32_t x : {cell.x - 1, cell.x, cell.x + 1}) {
        for (const std::int32_t z : {cell.z - 1, cell.z, cell.z + 1}) visit(CellCoord{x, z});
    }
}

std::span<const CellRecord> records_at(const StreamingState& state, CellCoord cell) {
    return std::ranges::equal_range(state.cells, cell, {}, [](const CellRecord& record) { return record.key.cell; });
}

} // namespace

const CellRecord* find_record(const StreamingState& state, const CellKey& key) {
    const auto found = std::ranges::lower_bound(state.cells, key, {}, &CellRecord::key);
    return found != state.cells.end() && found->key == key ? &*found : nullptr;
}

void Streamer::follow_sources() {
    present_.clear();
    entities_.clear();
    for (Row row = 0; row < sources_.rows(); ++row) {
        const Entity entity = sources_.entities()[row];
        entities_.push_back(root_of(world_, entity));
        const auto* const matrix = world_.get<WorldTransform>(entity);
        if (!matrix || !world_.active(entity)) continue;
        const glm::dvec3 position = state_->origin + glm::dvec3(matrix->position());
        const StreamingSource& source = sources_.column<StreamingSource>()[row];
        if (std::isfinite(position.x + position.z))
            present_.push_back(
                {entity, position, wishes_of(source), static_cast<float>(sensible(source.active_radius))});
    }
    std::ranges::sort(entities_);
    if (entities_ != state_->carriers) {
        std::ranges::set_symmetric_difference(entities_, state_->carriers, std::back_inserter(to_review_));
        state_->carriers = entities_;
    }

    std::ranges::sort(present_, {}, &PlannedSource::entity);
    const CellGrid grid = manifest_->grid;
    const auto as_planned = [&](const PlannedSource& now, const PlannedSource& then) {
        const glm::dvec3 way = now.position - then.position;
        return now.entity == then.entity && now.wishes == then.wishes &&
               std::max(std::abs(way.x), std::abs(way.z)) <= slack * grid.cell_size &&
               grid.cell_at(now.position) == grid.cell_at(then.position);
    };
    if (std::exchange(state_->replan, false) || !std::ranges::equal(present_, state_->sources, as_planned)) {
        state_->sources = present_;
        plan();
    }
}

void Streamer::want_cells(const StreamingSource& source, const glm::dvec3& position) {
    for (const std::string& name : source.layers) {
        if (!manifest_->find_layer(name))
            problems_.add(manifest_->path.string() + ": has no layer \"" + name + "\", which a StreamingSource names");
    }
    const CellGrid grid = manifest_->grid;
    const double margin = sensible(source.hysteresis);
    const double furthest =
        std::max({sensible(source.load_radius), sensible(source.visible_radius), sensible(source.active_radius)});
    const glm::dvec3 reach(std::min(furthest + margin, max_reach * grid.cell_size) + slack * grid.cell_size);
    const CellCoord low = grid.cell_at(position - reach);
    const CellCoord high = grid.cell_at(position + reach);

    for (std::size_t index = 0; index < layers_.size(); ++index) {
        const std::uint64_t layer = layers_[index];
        if (std::ranges::binary_search(state_->layers_off, layer)) continue;
        if (!source.layers.empty() && std::ranges::count(source.layers, manifest_->layers[index]) == 0) continue;
        for (CellCoord cell = low; cell.x <= high.x; ++cell.x) {
            for (cell.z = low.z; cell.z <= high.z; ++cell.z) {
                const double distance = grid.distance(cell, position);
                const CellRecord* const old = find_record(*state_, {cell, layer});
                const auto within = [&](double radius, bool was) { return distance <= radius + (was ? margin : 0); };
                if (!within(furthest, old && old->stage != CellStage::Leaving)) continue;
                const bool active = within(sensible(source.active_radius), old && old->active);
                const bool visible = within(sensible(source.visible_radius), old && old->visible);
                wants_.push_back({{cell, layer}, static_cast<float>(distance), visible, false, active});
                if (!active) continue;
                each_around(cell, [&](CellCoord near) {
                    wants_.push_back(
                        {{near, layer}, static_cast<float>(grid.distance(near, position)), false, true, false});
                });
            }
        }
    }
}

void Streamer::plan() {
    wants_.clear();
    for (const PlannedSource& source : state_->sources)
        want_cells(*world_.get<StreamingSource>(source.entity), source.position);
    std::ranges::sort(wants_, {}, &Want::key);

    next_cells_.clear();
    auto old = state_->cells.begin();
    for (auto next = wants_.begin(); next != wants_.end();) {
        Want want = *next;
        for (; next != wants_.end() && next->key == want.key; ++next) {
            want = {want.key, std::min(want.distance, next->distance), want.visible || next->visible,
                    want.ground || next->ground, want.active || next->active};
        }
        for (; old != state_->cells.end() && old->key < want.key; ++old)
            update_record(next_cells_.emplace_back(*old), nullptr);
        const bool known = old != state_->cells.end() && old->key == want.key;
        update_record(next_cells_.emplace_back(known ? *old++ : CellRecord{want.key}), &want);
    }
    for (; old != state_->cells.end(); ++old) update_record(next_cells_.emplace_back(*old), nullptr);
    state_->cells = next_cells_;

    // Ground that came early may have been given up in this very plan.
    for (CellRecord& record : state_->cells) {
        const auto came_early = [](const CellRecord& other) { return other.solid; };
        record.late = record.late && std::ranges::any_of(records_at(*state_, record.key.cell), came_early);
    }
    state_->busy = true;
}

void Streamer::update_record(CellRecord& record, const Want* want) {
    if (!want) {
        if (const auto cache = caches_.find(record.key); cache != caches_.end()) {
            cache->second.file = {};
            cache->second.read.reset();
            cache->second.cursor = 0;
        }
        record = {.key = record.key,
                  .stage = CellStage::Leaving,
                  .distance = record.distance,
                  .tagged = false,
                  .running = record.running,
                  .reported = record.reported};
        return;
    }
    if (record.stage == CellStage::Leaving) record.stage = CellStage::Queued;
    if (want->ground != record.ground) record.late = want->ground && has_ground(record.key.cell, Layers::Early);
    record.tagged = record.tagged && want->visible == record.visible && want->ground == record.ground;
    record.distance = want->distance;
    record.visible = want->visible;
    record.ground = want->ground;
    record.active = want->active;
    record.shown = record.shown && record.visible;
    record.solid = record.solid && record.ground;
}

bool Streamer::has_ground(CellCoord cell, Layers layers) const {
    bool any = false;
    for (const CellRecord& record : records_at(*state_, cell)) {
        if (!record.ground || (record.late && !record.solid && layers == Layers::Early)) continue;
        if (!record.solid) return false;
        any = true;
    }
    // Where nothing is to be loaded, there is nothing to wait for.
    return any || std::ranges::none_of(layers_, [&](std::uint64_t layer) {
               return !std::ranges::binary_search(state_->layers_off, layer) &&
                      (file_of({cell, layer}) || !state_->ledger->parcels({cell, layer}).empty());
           });
}

bool Streamer::has_ground_around(CellCoord cell, Layers layers) const {
    bool all = true;
    each_around(cell, [&](CellCoord near) { all = all && has_ground(near, layers); });
    return all;
}

bool Streamer::has_failed(CellCoord cell) const {
    return std::ranges::any_of(records_at(*state_, cell),
                               [](const CellRecord& record) { return record.failed && !record.late; });
}

std::optional<glm::dvec3> Streamer::next_origin() const {
    if (present_.empty()) return std::nullopt;
    const auto is_primary = [&](const PlannedSource& source) {
        return world_.get<StreamingSource>(source.entity)->primary;
    };
    const auto found = std::ranges::find_if(present_, is_primary);
    const glm::dvec3 position = (found != present_.end() ? *found : present_.front()).position;
    const glm::dvec3 way = position - state_->origin;
    const CellGrid grid = manifest_->grid;
    // Any less, and it would shift back and forth as the source crosses a border to and fro.
    const double limit = std::max(sensible(settings_.shift_distance), 1.5 * grid.cell_size);
    if (std::max(std::abs(way.x), std::abs(way.z)) < limit) return std::nullopt;

    const glm::dvec3 origin = grid.corner(grid.cell_at(position)) + glm::dvec3(0, state_->origin.y, 0);
    // Beyond the last cell, it is as near as it can get.
    return origin != state_->origin ? std::optional(origin) : std::nullopt;
}

Result<> Streamer::shift_to(const glm::dvec3& origin, Events& events, WorkerPool& workers) {
    const OriginShifted shift{origin - state_->origin, origin};
    // The handlers are told afterwards. Until they have run, all that has moved has done so with the origin, and the
    // next tick need not look at it.
    if (Result<> shifted = shift_origin(world_, unheard_, origin, &workers); !shifted) return shifted;
    moved_.latch();
    follow_origin(world_);
    events.trigger(shift);
    return {};
}

void follow_origin(World& world) {
    StreamingState& state = state_of(world.resource<Streaming>());
    const glm::dvec3 origin = world_origin(world).position;
    if (!state.ledger || origin == state.origin) return;
    const OriginShifted shift{origin - state.origin, origin};
    state.origin = origin;
    Pool& members = WorldAccess::pool<CellMember>(world);
    for (CellMember& member : std::span(members.column<CellMember>(), members.rows()))
        member.seen = shift.shifted(member.seen);
}

} // namespace orrery::detail
