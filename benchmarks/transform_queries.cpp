// A query that includes Transform, which no group can order, after a fifth of the entities have been replaced.

#include "cases.h"
#include "contest.h"

#include <orrery/core/random.h>
#include <orrery/world/world.h>

namespace orrery::bench {
namespace {

constexpr std::uint32_t count = 100'000;

struct Falling {
    float speed;
};

template <class Spawn, class Destroy>
auto populate(Spawn spawn, Destroy destroy) {
    std::vector<decltype(spawn())> ids(count);
    std::ranges::generate(ids, spawn);
    RandomStream random(1);
    for (std::uint32_t replaced = 0; replaced < count / 5; ++replaced) {
        auto& id = ids[random.below(count)];
        destroy(id);
        id = spawn();
    }
    return ids;
}

constexpr auto fall = [](Transform& transform, const Falling& falling) { transform.position.y -= falling.speed; };

template <class Ids, class TransformOf>
void expect_fallen(benchmark::State& state, const Ids& ids, TransformOf transform_of) {
    const auto height = -static_cast<float>(state.iterations());
    expect(state, std::ranges::all_of(ids, [&](auto id) { return transform_of(id).position.y == height; }));
}

void run_orrery(benchmark::State& state) {
    World world;
    const auto ids =
        populate([&] { return world.spawn(Transform{}, Falling{1}); }, [&](Entity id) { world.destroy(id); });
    for ([[maybe_unused]] auto iteration : state) world.query<Transform, const Falling>().each(fall);
    expect_fallen(state, ids, [&](Entity id) { return *world.get<Transform>(id); });
}

[[gnu::flatten]] void run_entt_view(benchmark::State& state) {
    PeerRegistry registry;
    const auto spawn = [&] {
        const PeerEntity id = registry.create();
        registry.emplace<Transform>(id);
        registry.emplace<Falling>(id, 1.0F);
        return id;
    };
    const auto ids = populate(spawn, [&](PeerEntity id) { registry.destroy(id); });
    for ([[maybe_unused]] auto iteration : state) {
        registry.view<Transform, const Falling>().each(fall);
        benchmark::ClobberMemory();
    }
    expect_fallen(state, ids, [&](PeerEntity id) { return registry.get<Transform>(id); });
}

} // namespace

void add_transform_queries() {
    enter("iterate_transform_100k", "orrery", run_orrery);
    enter("iterate_transform_100k", "entt_view", run_entt_view);
}

} // namespace orrery::bench
