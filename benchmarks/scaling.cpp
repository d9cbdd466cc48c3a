// How the cost of a whole app follows the size of its world, in time and in memory. The peer is Orrery itself: ten
// times over at 100,000 entities, or for an idle tick once at 1,000.

#include "cases.h"
#include "contest.h"

#include <orrery/app/app.h>
#include <orrery/core/random.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/scene/scene_files.h>
#include <orrery/scene/simulation.h>
#include <orrery/spatial/spatial.h>

#include <malloc.h>
#include <unistd.h>

#include <fstream>

namespace orrery::bench {
namespace {

constexpr std::uint32_t million = 1'000'000;

struct Velocity {
    glm::vec3 value;
};

/// An app on two workers, whose world is a forest of random 64-node trees.
class Game {
public:
    Game() { app.schemas().add<Velocity>("Velocity").field(1, "value", &Velocity::value); }

    template <class... Components>
    void plant(std::uint32_t count, const Components&... components) {
        RandomStream random(1);
        std::array<Entity, 64> tree;
        for (std::uint32_t index = 0; index < count; ++index) {
            const std::uint32_t place = index % 64;
            const Transform local = Transform::at(random.unit(), 0, place == 0 ? 1000 * random.unit() : 1);
            tree[place] = place == 0 ? world.spawn(local, components...)
                                     : world.spawn_child(tree[random.below(place)], local, components...);
        }
    }

    bool tick() { return static_cast<bool>(app.schedule().tick(*workers_)); }

    /// Whether the newest snapshot has so many poses, and each is where the world has it.
    bool shows(std::uint32_t count) {
        std::uint32_t right = 0;
        app.snapshots().lease()->poses().each([&](Entity entity, const SnapshotPose& pose) {
            right += world.alive(entity) && pose.current == *world.get<WorldTransform>(entity) ? 1 : 0;
        });
        return right == count && world.entity_count() == count;
    }

    App app;
    World& world = app.world();

private:
    std::unique_ptr<WorkerPool> workers_ = *WorkerPool::create(2);
};

/// Calls `work` as often in each iteration as it takes to reach a million entities.
template <class Work>
bool for_a_million(benchmark::State& state, std::uint32_t count, Work work) {
    bool done = true;
    for ([[maybe_unused]] auto iteration : state) {
        for (std::uint32_t entities = 0; entities < million; entities += count) done &= work();
    }
    return done;
}

void tick(benchmark::State& state, std::uint32_t count) {
    Game game;
    game.plant(count, Velocity{{1, 0, 0}});
    const auto move = [](Query<Transform, const Velocity> all, const Time& time) {
        all.each([&](Transform& local, const Velocity& velocity) { local.position += velocity.value * time.step; });
    };
    game.app.add_system("move", move).parallel();
    bool done = true;
    const Entity root = game.world.entities().front();
    float x = game.world.get<Transform>(root)->position.x;
    for (int slot = 0; slot < 4; ++slot) done &= game.tick();
    done &= for_a_million(state, count, [&] { return game.tick(); });
    const Schedule& schedule = game.app.schedule();
    for (std::uint64_t ticks = 0; ticks < schedule.ticks(); ++ticks) x += static_cast<float>(schedule.step());
    done &= game.world.get<WorldTransform>(root)->position().x == x;
    expect(state, done && game.shows(count));
}

/// A quick load: from the bytes of a save to the first snapshot, over the world that was saved.
void load(benchmark::State& state, std::uint32_t count) {
    Game game;
    game.plant(count, Velocity{});
    Schedule& schedule = game.app.schedule();
    std::string bytes;
    bool done = game.tick() && encode_simulation(schedule, "bench.scene.bin", bytes);
    const std::uint64_t saved = state_hash(game.world);
    done &= for_a_million(state, count,
                          [&] { return decode_simulation(schedule, "bench.scene.bin", bytes) && game.tick(); });
    expect(state, done && game.shows(count) && state_hash(game.world) == saved);
}

/// From a file that has been read to the first snapshot of the new scene, in place of one as large.
void switch_scenes(benchmark::State& state, std::uint32_t count) {
    Game game;
    game.plant(count, Velocity{});
    const std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("orrery-bench-" + std::to_string(getpid()) + ".scene.bin");
    const bool saved = game.tick() && save_scene(game.world, game.world.current_scene(), path);
    const Result<SceneFile> file = SceneFile::read(path, game.world.schemas());
    std::filesystem::remove(path);
    const Entity old = game.world.entities().front();
    const auto work = [&] { return saved && file && switch_scene(game.world, *file) && game.tick(); };
    expect(state, for_a_million(state, count, work) && game.shows(count) && !game.world.alive(old));
}

/// Everything is drawn and indexed, and a system looks for changes.
void idle(benchmark::State& state, std::uint32_t count) {
    Game game;
    game.app.add_plugin(spatial_plugin());
    game.plant(count, Bounds{{{}, glm::vec3(1)}}, MeshInstance{});
    std::size_t changes = 0;
    game.app.add_system("watch", [&](Query<Changed<WorldTransform>> changed) { changes += changed.count(); });
    bool done = true;
    // Until the index has tidied every leaf once.
    for (std::uint32_t tick = 0; tick < 4 + count / 32; ++tick) done &= game.tick();
    for ([[maybe_unused]] auto iteration : state) done &= game.tick();
    expect(state, done && game.shows(count) && changes == count);
}

double resident_bytes() {
    malloc_trim(0);
    std::size_t mapped = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    return static_cast<double>(resident) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// A million nodes, which then get persistent ids, and then bounds and a mesh. Last come their three snapshot slots: at
/// rest, all moving, and with a reader that lags.
void memory(benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
        const double empty = resident_bytes();
        Game game;
        double nodes = 0;
        const auto count = [&](const char* name, auto change) {
            for (const Entity entity : game.world.entities()) change(entity);
            game.world.propagate();
            nodes = resident_bytes();
            state.counters[name] = (nodes - empty) / million;
        };
        game.plant(million);
        count("bytes_per_node", [](Entity /*entity*/) {});
        count("bytes_per_node_with_id", [&](Entity entity) { game.world.identify(entity); });
        count("bytes_per_node_with_id_and_mesh",
              [&](Entity entity) { game.world.add(entity, Bounds{{{}, glm::vec3(1)}}, MeshInstance{}); });

        bool done = true;
        const auto measure = [&](const char* name, bool moving) {
            for (int tick = 0; tick < 4; ++tick) {
                if (moving) game.world.query<Transform>().each([](Transform& local) { local.position.x += 1; });
                done &= game.tick();
            }
            state.counters[name] = (resident_bytes() - nodes) / million / 3;
        };
        measure("bytes_per_slot_at_rest", false);
        measure("bytes_per_slot_moving", true);
        const SnapshotLease held = game.app.snapshots().lease();
        measure("bytes_per_slot_reader_lagging", true);
        expect(state, done && game.shows(million));
    }
}

} // namespace

void add_scaling() {
    using Case = std::pair<const char*, void (*)(benchmark::State&, std::uint32_t)>;
    for (const auto& [name, work] :
         {Case{"scale_tick_1m", tick}, {"scale_load_1m", load}, {"scale_switch_1m", switch_scenes}}) {
        enter(name, "orrery", work, million);
        enter(name, "orrery_100k", work, million / 10);
    }
    enter("scale_idle_1m", "orrery", idle, million)->Iterations(20'000);
    enter("scale_idle_1m", "orrery_1k", idle, 1'000U)->Iterations(20'000);
    enter("memory_1m", "orrery", memory)->Iterations(1);
}

} // namespace orrery::bench
