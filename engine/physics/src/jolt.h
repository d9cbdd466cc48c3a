#pragma once

// What Jolt needs of its host: start-up, threads and the rules of what meets what.

// Jolt's other headers need this one first.
// clang-format off
#include <Jolt/Jolt.h>
// clang-format on

#include <Jolt/Core/JobSystem.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/GroupFilter.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <cstdint>
#include <memory>

namespace orrery {
class WorkerPool;
}

namespace orrery::detail {

inline JPH::Vec3 to_jolt(glm::vec3 vector) {
    return {vector.x, vector.y, vector.z};
}
inline JPH::Quat to_jolt(glm::quat rotation) {
    return {rotation.x, rotation.y, rotation.z, rotation.w};
}
inline glm::vec3 to_glm(JPH::Vec3Arg vector) {
    return {vector.GetX(), vector.GetY(), vector.GetZ()};
}
inline glm::quat to_glm(JPH::QuatArg rotation) {
    return glm::quat::wxyz(rotation.GetW(), rotation.GetX(), rotation.GetY(), rotation.GetZ());
}

/// Jolt's types are registered for as long as any of these lives. Any thread may make one.
class JoltUse {
public:
    JoltUse();
    ~JoltUse();
    JoltUse(const JoltUse&) = delete;
    JoltUse& operator=(const JoltUse&) = delete;
};

/// The trees of the broad phase, which are also Jolt's object layers. A game's layers travel as collision groups.
enum class Tree : std::uint8_t { Static, Moving, Triggers };

class TreeFilter final : public JPH::BroadPhaseLayerFilter {
public:
    TreeFilter(std::initializer_list<Tree> trees) {
        for (const Tree tree : trees) mask_ |= 1U << static_cast<unsigned>(tree);
    }
    bool ShouldCollide(JPH::BroadPhaseLayer layer) const override { return (mask_ >> layer.GetValue() & 1) != 0; }

private:
    unsigned mask_ = 0;
};

/// Which layers meet.
class LayerTable {
public:
    /// From `PhysicsSettings::ignored`.
    void set(const std::array<std::uint32_t, 32>& ignored);
    bool meet(std::uint32_t layers, std::uint32_t others) const;

private:
    std::array<std::uint32_t, 32> met_{};
};

/// One Jolt simulation, with all that it refers to. A `JoltUse` and the table must outlive it.
class JoltWorld {
public:
    JoltWorld(std::uint32_t max_bodies, std::uint32_t max_pairs, std::uint32_t max_contacts, const LayerTable& layers);
    ~JoltWorld();
    JoltWorld(const JoltWorld&) = delete;
    JoltWorld& operator=(const JoltWorld&) = delete;

    JPH::PhysicsSystem& system() const;
    JPH::BodyInterface& bodies() const { return system().GetBodyInterfaceNoLock(); }
    JPH::TempAllocator& scratch() const;
    JPH::CollisionGroup group(std::uint32_t layers) const;

    JPH::EPhysicsUpdateError update(float seconds, std::uint32_t sub_steps, WorkerPool& workers);

private:
    struct State;

    std::unique_ptr<State> state_;
};

} // namespace orrery::detail
