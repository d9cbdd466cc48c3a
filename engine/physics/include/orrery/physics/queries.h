#pragma once

#include <orrery/core/transform.h>
#include <orrery/physics/components.h>

#include <optional>
#include <vector>

namespace orrery {

namespace detail {
struct PhysicsScene;
}

/// What a query may find.
struct PhysicsFilter {
    std::uint32_t layers = ~0U; ///< A mask, as in `Layers`: only what is on one of these.
    Entity ignore;              ///< Not this entity's body, character or trigger.
    bool triggers = false;      ///< Triggers too.
};

struct PhysicsHit {
    Entity entity;   ///< The body, character or trigger.
    Entity collider; ///< Which of its colliders.
    glm::vec3 point{0};
    glm::vec3 normal{0}; ///< Out of what was hit.
    float distance = 0;  ///< 0 if the cast starts inside.
};

/// A resource: take it as `const PhysicsQueries&`, in any number of systems and shards at once. It sees the bodies as
/// the last "orrery.step_physics" left them, less those whose entities have since ended or become inactive.
///
/// A direction need not have unit length. A query with no direction, distance or size, or with a NaN, finds nothing.
/// Among equal hits the lowest entity comes first.
class PhysicsQueries {
public:
    /// The nearest hit.
    std::optional<PhysicsHit> cast_ray(glm::vec3 origin, glm::vec3 direction, float distance,
                                       const PhysicsFilter& filter = {}) const;

    /// The nearest hit on each body, nearest first.
    std::vector<PhysicsHit> cast_ray_all(glm::vec3 origin, glm::vec3 direction, float distance,
                                         const PhysicsFilter& filter = {}) const;

    /// The first thing that a shape meets on its way. Aborts unless it is a box, sphere or capsule.
    std::optional<PhysicsHit> cast_shape(const Collider& shape, const Transform& from, glm::vec3 direction,
                                         float distance, const PhysicsFilter& filter = {}) const;

    std::optional<PhysicsHit> cast_sphere(glm::vec3 centre, float radius, glm::vec3 direction, float distance,
                                          const PhysicsFilter& filter = {}) const {
        return cast_shape(Collider::sphere(radius), Transform::at(centre), direction, distance, filter);
    }

    /// All that a shape overlaps, each once, in order of entity. Aborts unless it is a box, sphere or capsule.
    std::vector<Entity> overlap_shape(const Collider& shape, const Transform& at,
                                      const PhysicsFilter& filter = {}) const;

    std::vector<Entity> overlap_sphere(glm::vec3 centre, float radius, const PhysicsFilter& filter = {}) const {
        return overlap_shape(Collider::sphere(radius), Transform::at(centre), filter);
    }

    /// Whether the entity has a dynamic or kinematic body that is not asleep.
    bool awake(Entity entity) const;

    /// Bodies, characters and triggers: what `PhysicsOptions::max_bodies` limits.
    std::size_t body_count() const;

    /// For the engine.
    explicit PhysicsQueries(const detail::PhysicsScene* scene = nullptr) : scene_(scene) {}

private:
    const detail::PhysicsScene* scene_;
};

} // namespace orrery
