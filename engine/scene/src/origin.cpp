#include <orrery/scene/origin.h>

#include <orrery/events/events.h>
#include <orrery/world/detail/world_access.h>

namespace orrery {
namespace {

/// Doubles are an eighth of a metre apart there.
constexpr double farthest = 1e15;

void shift_roots(World& world, const OriginShifted& shift) {
    detail::Pool& pool = detail::WorldAccess::pool<Transform>(world);
    const Entity* const entities = pool.entities();
    auto* const transforms = pool.column<Transform>();
    for (detail::Row first = 0; first < pool.rows(); first += 64) {
        std::uint64_t roots = 0;
        for (detail::Row row = first; row < std::min(first + 64, pool.rows()); ++row) {
            if (!entities[row] || world.parent(entities[row])) continue;
            transforms[row].position = shift.shifted(transforms[row].position);
            roots |= std::uint64_t{1} << row % 64;
        }
        if (roots != 0) pool.mark_word_shared(first / 64, roots);
    }
}

} // namespace

WorldOrigin world_origin(const World& world) {
    const WorldOrigin* const found = world.find_resource<WorldOrigin>();
    return found ? *found : WorldOrigin{};
}

Result<> shift_origin(World& world, Events& events, glm::dvec3 origin, WorkerPool* workers) {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(origin[axis]) <= farthest) continue;
        return Error{std::string("cannot shift the origin: its ") + "xyz"[axis] + " must be a number within 1e15"};
    }
    const OriginShifted shift{origin - world_origin(world).position, origin};
    if (shift.offset == glm::dvec3(0)) return {};
    shift_roots(world, shift);
    // In place, so that references to it last.
    if (auto* const resource = world.find_resource<WorldOrigin>()) {
        resource->position = origin;
    } else {
        world.set_resource(WorldOrigin{origin});
    }
    world.propagate(workers);
    events.trigger(shift);
    return {};
}

} // namespace orrery
