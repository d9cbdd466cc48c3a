// The hierarchy, as World offers it.

#include "world_state.h"

#include <glm/matrix.hpp>

namespace orrery {
namespace {

/// Whether the axes span space. Judged against their own lengths, so that a tiny scale is not taken for none.
bool invertible(const glm::dmat3& axes) {
    const double box_volume = glm::length(axes[0]) * glm::length(axes[1]) * glm::length(axes[2]);
    return std::abs(glm::determinant(axes)) > 1e-10 * box_volume;
}

bool fits_in_floats(const glm::dmat4& matrix) {
    for (int column = 0; column < 4; ++column) {
        if (!(glm::length(matrix[column]) <= std::numeric_limits<float>::max())) return false;
    }
    return true;
}

} // namespace

Result<> World::set_parent(Entity child, Entity parent, KeepTransform keep) {
    detail::WorldState& state = restructure();
    const auto refuse = [&](const char* cause) {
        const std::string place = parent ? "under " + detail::describe(*this, parent) : "at the root";
        return Error{"cannot put entity " + detail::describe(*this, child) + " " + place + ": " + cause};
    };
    if (!alive(child)) return refuse("it has ended");
    if (parent && !alive(parent)) return refuse("the parent has ended");
    if (child == parent) return refuse("an entity cannot be its own parent");
    if (parent == this->parent(child)) return {};
    if (state.hierarchy.contains(child) && state.hierarchy.contains(parent) && state.hierarchy.within(parent, child)) {
        return refuse("that is its own descendant, which would make a cycle");
    }

    std::optional<Decomposition> new_local;
    if (keep == KeepTransform::World) {
        const glm::dmat4 above = state.compute_world_matrix(parent);
        if (!invertible(above)) return refuse("the parent's matrix is singular, so the world transform cannot be kept");
        const glm::dmat4 local = glm::inverse(above) * state.compute_world_matrix(child);
        if (!fits_in_floats(local)) return refuse("the local transform that would keep it in place is not finite");
        new_local = decompose(local);
    }
    if (parent) state.ensure_transform(parent);
    state.ensure_transform(child);
    state.reparent(child, parent, new_local);
    return {};
}

Entity World::parent(Entity entity) const {
    return state_->hierarchy.contains(entity) ? state_->hierarchy.parent(entity) : Entity{};
}

ChildRange World::children(Entity entity) const {
    const detail::Hierarchy& hierarchy = state_->hierarchy;
    return ChildRange({state_.get(), hierarchy.contains(entity) ? hierarchy.first_child(entity) : Entity{}});
}

ChildRange::Iterator& ChildRange::Iterator::operator++() {
    ORRERY_CHECK(world->hierarchy.contains(entity) && world->hierarchy.parent(entity),
                 "a child was destroyed or detached within a loop over children(); copy the handles first");
    entity = world->hierarchy.next_sibling(entity);
    return *this;
}

void World::propagate(WorkerPool* workers) {
    ORRERY_CHECK(!systems_running_, detail::undeclared_access);
    // A loop marks its rows before it visits them, so what it wrote from here on would go unnoticed.
    ORRERY_CHECK(state_->open_loops == 0, "call propagate() after a query's loop, not within it");
    state_->hierarchy.propagate(workers);
    for (const auto& hook : state_->propagation_hooks) hook();
}

Affine World::compute_world_transform(Entity entity) const {
    assert_not_in_system();
    return Affine::from(state_->compute_world_matrix(entity));
}

} // namespace orrery
