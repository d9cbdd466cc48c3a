// Iterating, getting, spawning and destroying a million entities.

#include "cases.h"
#include "contest.h"

#include <orrery/core/random.h>
#include <orrery/world/watch.h>

#include <numeric>

namespace orrery::bench {
namespace {

constexpr std::uint32_t count = 1'000'000;
constexpr float step = 0.25F; // With whole velocities every sum is exact, so the results can be compared as equal.

struct Position {
    glm::vec3 value;
};

struct Velocity {
    glm::vec3 value;
};

template <int Number>
struct Other {
    int value;
};

Velocity velocity_of(std::uint32_t number) {
    return {glm::vec3(number % 7, 1, 2)};
}

/// One interface over both, for everything outside the timed loops. Each has 32 types registered.
struct InOrrery {
    using Id = Entity;

    InOrrery() {
        (void)world.query<Position, Velocity>();
        [&]<int... Numbers>(std::integer_sequence<int, Numbers...>) {
            ((void)world.query<Other<Numbers>>(), ...);
        }(std::make_integer_sequence<int, 30>{});
    }

    Id spawn(Velocity velocity) { return world.spawn(Position{}, velocity); }
    void spawn_all(std::vector<Id>& ids) { world.spawn_many(ids, Position{}, velocity_of(1)); }
    void destroy_all(const std::vector<Id>& ids) { world.destroy(ids); }
    std::size_t alive() const { return world.entity_count(); }
    std::size_t moving() { return world.query<const Position, const Velocity>().count(); }

    template <class T>
    const T& get(Id id) const {
        return *std::get<Lookup<const T>>(lookups).get(id);
    }
    template <class T>
    void add_again(Id id) {
        const T value = get<T>(id);
        world.remove<T>(id);
        world.add(id, value);
    }

    World world;
    // As a system gets them.
    std::tuple<Lookup<const Position>, Lookup<const Velocity>> lookups{world.lookup<const Position>(),
                                                                       world.lookup<const Velocity>()};
};

struct InEntt {
    using Id = PeerEntity;

    InEntt() {
        (void)registry.view<Position, Velocity>();
        [&]<int... Numbers>(std::integer_sequence<int, Numbers...>) {
            (registry.storage<Other<Numbers>>(), ...);
        }(std::make_integer_sequence<int, 30>{});
    }

    Id spawn(Velocity velocity) {
        const Id id = registry.create();
        registry.emplace<Position>(id);
        registry.emplace<Velocity>(id, velocity);
        return id;
    }
    void spawn_all(std::vector<Id>& ids) {
        registry.create(ids.begin(), ids.end());
        registry.insert(ids.begin(), ids.end(), Position{});
        registry.insert(ids.begin(), ids.end(), velocity_of(1));
    }
    void destroy_all(const std::vector<Id>& ids) { registry.destroy(ids.begin(), ids.end()); }
    std::size_t alive() const { return registry.storage<Id>()->free_list(); }
    std::size_t moving() const { return std::ranges::distance(registry.view<Position, Velocity>()); }

    template <class T>
    const T& get(Id id) const {
        return registry.get<T>(id);
    }
    template <class T>
    void add_again(Id id) {
        const T value = get<T>(id);
        registry.erase<T>(id);
        registry.emplace<T>(id, value);
    }

    PeerRegistry registry;
};

/// Churning removes and adds a random component of a random entity, a million times.
template <class Store>
std::vector<typename Store::Id> populate(Store& store, bool churned) {
    std::vector<typename Store::Id> ids;
    ids.reserve(count);
    for (std::uint32_t number = 0; number < count; ++number) ids.push_back(store.spawn(velocity_of(number)));
    RandomStream random(1);
    for (std::uint32_t change = 0; churned && change < count; ++change) {
        const auto id = ids[random.below(count)];
        random.chance(0.5F) ? store.template add_again<Position>(id) : store.template add_again<Velocity>(id);
    }
    return ids;
}

template <class PositionOf>
void expect_moved(benchmark::State& state, PositionOf position_of) {
    const float seconds = step * static_cast<float>(state.iterations());
    bool correct = true;
    for (std::uint32_t number = 0; number < count; ++number) {
        correct &= position_of(number).value == velocity_of(number).value * seconds;
    }
    expect(state, correct);
}

void iterate_orrery(benchmark::State& state, bool churned) {
    InOrrery store;
    expect(state, static_cast<bool>(store.world.group<Position, Velocity>()));
    const auto ids = populate(store, churned);
    // Writes are recorded only for a reader, so there is one.
    Watch<Changed<Position>> reader(store.world);
    for ([[maybe_unused]] auto iteration : state) {
        store.world.query<Position, const Velocity>().each(
            [](Position& position, const Velocity& velocity) { position.value += velocity.value * step; });
        benchmark::DoNotOptimize(reader.poll());
    }
    expect_moved(state, [&](std::uint32_t number) { return store.get<Position>(ids[number]); });
}

// Flattened, or the compiler leaves a call to contains() in EnTT's loop.
[[gnu::flatten]] void iterate_entt_view(benchmark::State& state, bool churned) {
    InEntt store;
    const auto ids = populate(store, churned);
    for ([[maybe_unused]] auto iteration : state) {
        store.registry.view<Position, const Velocity>().each(
            [](Position& position, const Velocity& velocity) { position.value += velocity.value * step; });
        benchmark::ClobberMemory();
    }
    expect_moved(state, [&](std::uint32_t number) { return store.get<Position>(ids[number]); });
}

void iterate_raw_arrays(benchmark::State& state) {
    detail::AlignedVector<Position> positions(count);
    detail::AlignedVector<Velocity> velocities(count);
    for (std::uint32_t number = 0; number < count; ++number) velocities[number] = velocity_of(number);
    for ([[maybe_unused]] auto iteration : state) {
        for (std::size_t index = 0; index < count; ++index) positions[index].value += velocities[index].value * step;
        benchmark::ClobberMemory();
    }
    expect_moved(state, [&](std::uint32_t number) { return positions[number]; });
}

template <class Id>
void shuffle(std::vector<Id>& ids) {
    RandomStream random(2);
    for (std::uint32_t left = count; left > 1; --left) std::swap(ids[left - 1], ids[random.below(left)]);
}

template <class Store>
void get_random(benchmark::State& state, bool churned) {
    Store store;
    auto ids = populate(store, churned);
    shuffle(ids);
    std::int64_t sum = 0;
    for ([[maybe_unused]] auto iteration : state) {
        for (const auto id : ids) {
            sum +=
                static_cast<int>(store.template get<Position>(id).value.x + store.template get<Velocity>(id).value.x);
        }
        benchmark::ClobberMemory();
    }
    std::int64_t expected = 0;
    for (std::uint32_t number = 0; number < count; ++number) expected += number % 7;
    expect(state, sum == expected * state.iterations());
}

template <class Store>
void spawn_bulk(benchmark::State& state) {
    std::vector<typename Store::Id> ids(count);
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        {
            Store store;
            state.ResumeTiming();
            store.spawn_all(ids);
            state.PauseTiming();
            expect(state, store.moving() == count && store.template get<Velocity>(ids.back()).value.x == 1);
        }
        state.ResumeTiming();
    }
}

template <class Store>
void destroy(benchmark::State& state, bool shuffled) {
    std::vector<typename Store::Id> ids(count);
    Store store;
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        store.spawn_all(ids);
        if (shuffled) shuffle(ids);
        state.ResumeTiming();
        store.destroy_all(ids);
    }
    expect(state, store.alive() == 0 && store.moving() == 0);
}

} // namespace

void add_entities() {
    enter("iterate_1m", "orrery", iterate_orrery, false);
    enter("iterate_1m", "entt_view", iterate_entt_view, false);
    enter("iterate_1m", "raw_arrays", iterate_raw_arrays);
    enter("iterate_churned_1m", "orrery", iterate_orrery, true);
    enter("iterate_churned_1m", "entt_view", iterate_entt_view, true);
    enter("get_random_1m", "orrery", get_random<InOrrery>, false);
    enter("get_random_1m", "entt_registry", get_random<InEntt>, false);
    enter("get_random_churned_1m", "orrery", get_random<InOrrery>, true);
    enter("get_random_churned_1m", "entt_registry", get_random<InEntt>, true);
    enter("spawn_bulk_1m", "orrery", spawn_bulk<InOrrery>);
    enter("spawn_bulk_1m", "entt_registry", spawn_bulk<InEntt>);
    enter("destroy_1m", "orrery", destroy<InOrrery>, false);
    enter("destroy_1m", "entt_registry", destroy<InEntt>, false);
    enter("destroy_shuffled_1m", "orrery", destroy<InOrrery>, true);
    enter("destroy_shuffled_1m", "entt_registry", destroy<InEntt>, true);
}

} // namespace orrery::bench
