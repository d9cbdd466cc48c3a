// What a shift of the origin, and a cell's worth of suspensions, add to a tick that also publishes a snapshot.

#include "cases.h"

#ifdef ORRERY_WITH_JOLT

#include "contest.h"

#include <orrery/physics/physics.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/scene/detail/publisher.h>
#include <orrery/scene/model.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/suspended.h>

namespace orrery::bench {
namespace {

constexpr std::size_t roots = 30'000;
constexpr std::size_t cell_roots = 300;

/// How many of the roots are not suspended.
struct Case {
    std::size_t drawn;
    std::size_t physical;
};

enum class Work { Nothing, Shift, Suspend };

/// Boxes with colliders, in rows of 200. On every tenth a crate sleeps.
struct Country {
    explicit Country(Case size) {
        publisher.include(schedule.events());
        schedule.add_plugin(physics_plugin());
        schedule.add_system("publish", [this](World&, const Time& time) { publisher.publish(time.tick); })
            .in(Phase::Publish);
        for (std::size_t index = 0; index < roots; ++index) {
            const bool crate = index % 10 == 1;
            const std::size_t spot = crate ? index - 1 : index;
            const glm::vec3 place(glm::uvec3(spot % 200 * 4, crate ? 1 : 0, spot / 200 * 4));
            const Entity root = entities.emplace_back(world.spawn(
                Transform::at(place), Bounds{{glm::vec3(-0.5F), glm::vec3(0.5F)}}, MeshInstance{}, Collider{}));
            if (crate) world.add(root, RigidBody{});
            if (index >= size.drawn) world.add(root, RenderingSuspended{});
            if (index >= size.physical) world.add(root, PhysicsSuspended{});
        }
    }

    /// Takes the first cell out, or brings it back.
    void toggle() {
        for (const Entity root : std::span(entities).first(cell_roots)) {
            if (!world.remove<PhysicsSuspended>(root)) world.add(root, PhysicsSuspended{});
            if (!world.remove<RenderingSuspended>(root)) world.add(root, RenderingSuspended{});
        }
    }

    bool tick(Work work) {
        if (work == Work::Suspend) toggle();
        const glm::dvec3 origin(schedule.ticks() % 2 * 512, 0, 0);
        if (work == Work::Shift && !shift_origin(world, schedule.events(), origin)) return false;
        return static_cast<bool>(schedule.tick(*workers));
    }

    World world;
    Schedule schedule{world};
    SnapshotExchange exchange;
    detail::SnapshotPublisher publisher{world, exchange};
    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
    std::vector<Entity> entities;
};

void travel(benchmark::State& state, Case size, Work work) {
    Country country(size);
    bool ran = true;
    for (int tick = 0; tick < 40; ++tick) ran &= country.tick(Work::Nothing);
    for ([[maybe_unused]] auto iteration : state) ran &= country.tick(work);
    const Entity crate = country.entities[1];
    const glm::dvec3 place = world_origin(country.world).to_absolute(country.world.get<Transform>(crate)->position);
    expect(state, ran && !country.world.resource<PhysicsQueries>().awake(crate) &&
                      glm::distance(place, glm::dvec3(0, 1, 0)) < 0.01);
}

} // namespace

void add_origin() {
    constexpr Case streamed{10'000, 3'000};
    enter("origin_quiet_30k", "orrery", travel, streamed, Work::Nothing);
    enter("origin_shift_30k", "orrery", travel, streamed, Work::Shift);
    enter("origin_shift_30k_suspended", "orrery", travel, Case{0, 0}, Work::Shift);
    enter("origin_shift_30k_drawn", "orrery", travel, Case{roots, 0}, Work::Shift);
    enter("origin_suspend_300", "orrery", travel, streamed, Work::Suspend);
}

} // namespace orrery::bench

#else

void orrery::bench::add_origin() {}

#endif
