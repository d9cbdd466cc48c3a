#pragma once

#include "handles.h"

#include <orrery/editing/edits.h>

namespace orrery::editor::viewport {

/// Where the handles of these entities stand: at the mean of their origins, and along the axes in which `aligned` is
/// scaled, or the world's if that is null. Empty if none has a place.
std::optional<HandleFrame> handle_frame(World& world, std::span<const Entity> tops, Entity aligned);

/// Makes the world matrices of entities follow a motion exactly, whatever their parents are. Where a `Transform` cannot
/// hold the result they get a `Shear`, as in reparenting. Keep a transaction open for as long as it is used.
///
/// An edit takes microseconds, which for a crowd is too long in each frame. So there only the first and last value of a
/// field are edits, and those in between are written directly. The step is the same, since it holds only the first.
class Mover {
public:
    static constexpr std::size_t crowd = 500;

    /// None of `tops` is under another. Their world matrices must be up to date.
    Mover(World& world, Edits& edits, std::span<const Entity> tops, glm::dvec3 pivot);

    /// How many cannot be moved, because their parent is flat or their place is not finite.
    std::size_t stuck() const { return stuck_; }

    /// Counts from where they were at first. Passes over those that have ended since.
    Result<> apply(const Motion& motion);
    /// Call it before committing.
    Result<> finish();

private:
    struct Parent {
        glm::dmat3 linear;
        glm::dmat3 inverse;
    };

    struct Member {
        Entity entity;
        Transform start;
        glm::vec3 origin; // In the world.
        std::optional<Shear> shear;
        std::uint32_t parent = 0;
        std::array<bool, 4> edited{}; // Position, rotation, scale and shear.
    };

    template <class Component, class Field>
    Result<> write(Member& member, std::size_t which, Field Component::* field, const Field& start, const Field& value);
    Result<> write(Member& member, const Decomposition& local);

    World& world_;
    Edits& edits_;
    Lookup<Transform> transforms_;
    glm::dvec3 pivot_;
    std::vector<Parent> parents_;
    std::vector<Member> members_;
    std::size_t stuck_ = 0;
    bool finishing_ = false;
};

} // namespace orrery::editor::viewport
