#pragma once

#include <orrery/assets/assets.h>
#include <orrery/physics/physics.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/snapshot/drawn.h>
#include <orrery/testing/geometry.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

#include <limits>

namespace orrery::testing {

using Log = std::vector<std::string>;

inline constexpr float nan = std::numeric_limits<float>::quiet_NaN();
inline constexpr RigidBody floating{.linear_damping = 0, .angular_damping = 0, .gravity_factor = 0};
inline constexpr RigidBody kinematic{.kind = BodyKind::Kinematic};

/// A cube around the origin, with its faces outwards.
inline Mesh cube_mesh(float half) {
    std::vector<glm::vec3> corners;
    corners.reserve(8);
    for (int bits = 0; bits < 8; ++bits)
        corners.emplace_back(bits & 1 ? half : -half, bits & 2 ? half : -half, bits & 4 ? half : -half);
    Mesh mesh;
    mesh.primitives.push_back(
        {.positions = corners, .indices = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                           2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6}});
    return mesh;
}

inline glm::quat about_z(float degrees) {
    return glm::angleAxis(glm::radians(degrees), glm::vec3(0, 0, 1));
}

inline std::string line(const char* what, Entity target, Entity other) {
    return std::string(what) + ' ' + to_string(target) + ' ' + to_string(other);
}

/// A world with physics, and a log of its events.
struct Stage {
    explicit Stage(unsigned threads = 1, const PhysicsOptions& options = {4096, 8192, 4096})
        : workers(*WorkerPool::create(threads)) {
        schedule.set_strict(true);
        schedule.add_plugin(physics_plugin(options));
        const auto listen = [this](Reader<ContactEnded> ended, Reader<ContactBegan> began, Reader<TriggerExited> exited,
                                   Reader<TriggerEntered> entered) {
            for (const ContactEnded& event : ended) log.push_back(line("ended", event.target, event.other));
            for (const ContactBegan& event : began) log.push_back(line("began", event.target, event.other));
            for (const TriggerExited& event : exited) log.push_back(line("exited", event.target, event.visitor));
            for (const TriggerEntered& event : entered) log.push_back(line("entered", event.target, event.visitor));
            for (const ContactBegan& event : began) contacts.push_back(event);
        };
        schedule.add_system("listen", listen).in(Phase::Cleanup);
    }

    /// Returns the events of those ticks.
    Log run(int ticks = 1) {
        for (int tick = 0; tick < ticks; ++tick) EXPECT_TRUE(succeeds(schedule.tick(*workers)));
        return std::exchange(log, {});
    }

    /// With its top at a height of 0.
    Entity floor() { return world.spawn(Transform::at(0, -0.5F, 0), Collider::box({200, 1, 200})); }
    Entity crate(glm::vec3 at, RigidBody body = {}) { return world.spawn(Transform::at(at), Collider{}, body); }
    Entity walker(glm::vec3 at, glm::vec3 velocity = {}) {
        return world.spawn(Transform::at(at), CharacterController{.desired_velocity = velocity});
    }

    glm::vec3 position(Entity entity) const { return world.compute_world_transform(entity).position(); }
    const RigidBody& body(Entity entity) const { return *world.get<RigidBody>(entity); }
    const CharacterController& character(Entity entity) const { return *world.get<CharacterController>(entity); }
    const PhysicsQueries& queries() const { return world.resource<PhysicsQueries>(); }
    Assets& assets() { return world.resource<Assets>(); }

    /// What a ray from above finds.
    PhysicsHit below(float x, float z = 0) const {
        return queries().cast_ray({x, 50, z}, {0, -1, 0}, 100).value_or(PhysicsHit{});
    }

    Log alerts() {
        Log texts;
        schedule.alerts().drain([&](const Alert& alert) { texts.emplace_back(alert.text); });
        return texts;
    }

    World world;
    Schedule schedule{world, {.per_second = 1e6, .burst = 1000}};
    std::unique_ptr<WorkerPool> workers;
    Log log;
    std::vector<ContactBegan> contacts;
};

} // namespace orrery::testing
