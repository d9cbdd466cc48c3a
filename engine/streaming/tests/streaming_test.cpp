#include <orrery/platform/worker_pool.h>
#include <orrery/rollback/checkpoint.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/model.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/prefab.h>
#include <orrery/scene/publisher.h>
#include <orrery/scene/scene_files.h>
#include <orrery/scene/simulation.h>
#include <orrery/scene/suspended.h>
#include <orrery/streaming/streaming.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

#include <atomic>
#include <format>
#include <set>
#include <thread>

namespace orrery {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using testing::succeeds;
using ::testing::UnorderedElementsAre;

constexpr CellGrid grid{16};
/// It loads its own cell and the eight around it.
const StreamingSource near_source{.loaded = 0, .visible = 0, .active = 0, .hysteresis = 0};

constexpr std::string_view triangle = R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0,0,0], "max": [1,1,0]}],
  "buffers": [{"byteLength": 36,
    "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})";

struct Health {
    std::int32_t points = 0;
};

struct Rope {
    Entity hard;
    SoftRef soft;
};

struct Drift {
    glm::vec3 velocity{0};
};

struct Poster {};

struct Billboard {
    Handle<Poster> poster;
};

SoftRef soft(std::string_view id) {
    return {PersistentId(id)};
}

std::string drawn(const std::string& model) {
    return R"("orrery.MeshInstance": {"mesh": ")" + model + R"(#mesh/0"})";
}

/// A partitioned world, written as a person would.
class Town {
public:
    /// `x` and `z` are from the centre of the world.
    void add(const std::string& id, double x, double z, const std::string& more = "",
             const std::string& layer = "main") {
        const CellCoord cell = grid.cell_at({x, 0, z});
        last_ = &entities_[{cell, layer}];
        append(id, "", glm::dvec3(x, 0, z) - grid.corner(cell), more);
    }

    /// Into the file of the last root, and one metre above its parent.
    void add_child(const std::string& id, const std::string& parent, const std::string& more = "") {
        append(id, R"("parent": ")" + parent + "\", ", {0, 1, 0}, more);
    }

    static std::string file(CellCoord cell, const std::string& layer = "main") {
        return std::to_string(cell.x) + '_' + std::to_string(cell.z) + '.' + layer + ".scene.json";
    }

    void write(const std::string& persistent = R"("entities": [])") const {
        std::string cells;
        for (const auto& [key, text] : entities_) {
            const auto& [cell, layer] = key;
            folder.write(file(cell, layer), "{\"entities\": [" + text + "]}");
            cells += "{\"x\": " + std::to_string(cell.x) + ", \"z\": " + std::to_string(cell.z) + R"(, "layer": ")" +
                     layer + R"(", "file": ")" + file(cell, layer) + "\"},";
        }
        folder.write("always.scene.json", '{' + persistent + '}');
        folder.write(CellManifest::file_name,
                     R"({"cell_size": 16, "layers": ["main", "props"], "persistent": "always.scene.json", "cells": [)" +
                         cells + "]}");
    }

    std::map<fs::path, std::string> bytes() const {
        std::map<fs::path, std::string> files;
        for (const fs::path& path : fs::directory_iterator(folder.path())) files[path] = folder.read(path);
        return files;
    }

    testing::TemporaryFolder folder;

private:
    void append(const std::string& id, const std::string& parent, glm::dvec3 place, const std::string& more) {
        *last_ += R"({"id": ")" + id + "\", " + parent + R"("components": {"orrery.Transform": {"position": )" +
                  std::format("[{}, {}, {}]", place.x, place.y, place.z) + '}' + (more.empty() ? "" : ", ") + more +
                  "}},\n";
    }

    std::map<std::pair<CellCoord, std::string>, std::string> entities_;
    std::string* last_ = nullptr;
};

struct Game {
    /// For the alerts, a tick takes a sixtieth of a second.
    explicit Game(const fs::path& root, unsigned threads = 1)
        : schedule(world, {.clock = [this] { return std::chrono::nanoseconds(ticks_run * 16'666'667); }}),
          workers(*WorkerPool::create(threads)) {
        schedule.add_plugin(streaming_plugin());
        assets().set_root(root);
        Schemas& schemas = world.schemas();
        schemas.add<Health>("Health").field(1, "points", &Health::points, {.min = 0});
        schemas.add<Rope>("Rope").field(1, "hard", &Rope::hard).field(2, "soft", &Rope::soft);
        schemas.add<Drift>("Drift").field(1, "velocity", &Drift::velocity);
        schemas.add<Billboard>("Billboard").field(1, "poster", &Billboard::poster);
    }

    /// Opens the town, with a source called "player".
    void open(double x, double z, const StreamingSource& source = near_source) {
        ASSERT_TRUE(succeeds(open_streamed_world(world, ".")));
        spawn("player", x, z, source);
    }

    template <class... Components>
    Entity spawn(std::string_view id, double x, double z, Components... components) {
        const Entity entity =
            world.spawn(Transform::at(world_origin(world).to_world({x, 0, z})), std::move(components)...);
        EXPECT_TRUE(succeeds(world.identify(entity, PersistentId(id))));
        return entity;
    }

    void move(std::string_view id, double x, double z) {
        ASSERT_TRUE(find(id)) << id;
        world.edit<Transform>(find(id))->position = world_origin(world).to_world({x, 0, z});
    }

    void tick(int count = 1) {
        for (; count > 0; --count, ++ticks_run) {
            ASSERT_TRUE(succeeds(schedule.tick(*workers)));
            schedule.alerts().drain(
                [&](const Alert& alert) { alerts.insert(alerts.end(), alert.count, std::string(alert.text)); });
        }
    }

    void settle() {
        tick();
        for (int count = 0; !streaming().settled(); ++count) {
            ASSERT_LT(count, 5000) << "it never settles";
            tick();
        }
    }

    void go(double x, double z) {
        move("player", x, z);
        settle();
    }

    /// Unloads all that the player has loaded, and loads it again.
    void leave_and_return() {
        const glm::dvec3 home = place("player");
        go(home.x, home.z + 500);
        go(home.x, home.z);
    }

    Entity find(std::string_view id) const { return world.resolve(soft(id)); }
    glm::dvec3 place(std::string_view id) const {
        EXPECT_TRUE(find(id)) << id;
        return world_origin(world).to_absolute(world.compute_world_transform(find(id)).position());
    }
    Whereabouts whereabouts(std::string_view id) { return streaming().whereabouts(Entities(world), soft(id)); }
    CellState state(CellCoord cell, std::string_view layer = "main") { return streaming().status(cell, layer).state; }

    Assets& assets() { return world.resource<Assets>(); }
    Streaming& streaming() { return world.resource<Streaming>(); }
    StreamingSettings& settings() { return world.resource<StreamingSettings>(); }

    std::int64_t ticks_run = 0;
    World world;
    Schedule schedule;
    std::unique_ptr<WorkerPool> workers;
    std::vector<std::string> alerts;
};

class InATown : public ::testing::Test {
public:
    void begin(double x = 8, double z = 8, const StreamingSource& source = near_source) {
        town.write();
        game.open(x, z, source);
        game.settle();
    }

    /// "post0" to "post9", each in the middle of the cell of its number.
    void add_posts() {
        for (int x = 0; x < 10; ++x) town.add("post" + std::to_string(x), x * 16 + 8, 8);
    }

    void add_crowd(int count, double x, const std::string& more = "") {
        for (int index = 0; index < count; ++index)
            town.add("c" + std::to_string(static_cast<int>(x)) + '_' + std::to_string(index), x, 8, more);
    }

    Town town;
    Game game{town.folder.path()};
    World& world = game.world;
};

using Loading = InATown;
using Ownership = InATown;
using References = InATown;
using Faults = InATown;
using Origin = InATown;
using Saves = InATown;

TEST_F(Loading, EachRadiusHasItsOwnReach) {
    add_posts();
    begin(8, 8, {.loaded = 90, .visible = 60, .active = 10, .hysteresis = 0});
    // Cell x is 16 x - 8 metres away.
    for (int x = 0; x < 10; ++x) {
        SCOPED_TRACE(x);
        const Entity post = game.find("post" + std::to_string(x));
        EXPECT_EQ(game.streaming().status({x, 0}, "main"),
                  (CellStatus{x <= 6 ? CellState::Loaded : CellState::Unloaded, x <= 4, x <= 1}));
        ASSERT_EQ(world.alive(post), x <= 6);
        if (!post) continue;
        EXPECT_EQ(world.has<RenderingSuspended>(post), x > 4);
        EXPECT_EQ(world.has<PhysicsSuspended>(post), x > 2);
    }
    const Entity post = game.find("post6");
    game.go(104, 8);
    EXPECT_EQ(game.find("post6"), post);
    EXPECT_FALSE(world.has<RenderingSuspended>(post) || world.has<PhysicsSuspended>(post));
    EXPECT_TRUE(world.has<RenderingSuspended>(game.find("post0")));
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(Loading, CrossingABorderToAndFroReloadsNothing) {
    add_posts();
    const Listener<CellChanged> changes = game.schedule.events().listener<CellChanged>();
    begin(62, 8, {.loaded = 32, .visible = 16, .active = 0, .hysteresis = 6});
    const auto count_changes = [&] {
        game.go(66, 8);
        changes.poll();
        std::size_t count = 0;
        for (int round = 0; round < 10; ++round) {
            game.go(round % 2 == 0 ? 62 : 66, 8);
            count += changes.poll().size();
        }
        return count;
    };
    const Entity post = game.find("post1");
    EXPECT_EQ(count_changes(), 0);
    EXPECT_TRUE(world.alive(post));

    world.edit<StreamingSource>(game.find("player"))->hysteresis = 0;
    EXPECT_GT(count_changes(), 0);
    EXPECT_FALSE(world.alive(post));
}

TEST_F(Loading, NoTickJoinsOrUnloadsMoreThanItsBudgetAndTheNearestComeFirst) {
    add_crowd(50, 8);
    add_crowd(50, 24);
    town.write();
    game.settings() = {.entities_per_tick = 7, .reads_per_tick = 9};
    game.open(20, 8);
    const auto largest_step = [&] {
        std::size_t largest = 0;
        do {
            const std::size_t before = world.entity_count();
            game.tick();
            largest =
                std::max(largest, std::max(before, world.entity_count()) - std::min(before, world.entity_count()));
            if (game.find("c8_0") && !game.find("c8_49")) EXPECT_TRUE(game.find("c24_49"));
        } while (!game.streaming().settled());
        return largest;
    };
    EXPECT_EQ(largest_step(), 7);
    EXPECT_EQ(world.entity_count(), 101);
    game.move("player", 20, 200);
    EXPECT_EQ(largest_step(), 7);
    EXPECT_EQ(world.entity_count(), 1);

    // What has changed leaves as fast.
    game.go(20, 8);
    world.query<Transform>().each([](Transform& transform) { transform.position.y = 1; });
    game.move("player", 20, 200);
    EXPECT_EQ(largest_step(), 7);
    EXPECT_EQ(game.streaming().stored_entities(), 100);
}

TEST_F(Loading, NeitherJoiningNorUnloadingHoldsUpTheOther) {
    add_crowd(60, 8);
    add_crowd(60, 104);
    game.settings() = {.entities_per_tick = 2, .read_ticks = 1};
    begin();
    world.query<Transform>().each([](Transform& transform) { transform.position.y = 1; });
    game.move("player", 104, 8);
    game.tick(30);
    const std::size_t stored = game.streaming().stored_entities();
    const std::size_t joined = world.entity_count() - 1 - (60 - stored);
    EXPECT_GE(stored, 28);
    EXPECT_GE(joined, 28);
}

TEST_F(Loading, TellsOfEachStepOfACell) {
    add_posts();
    const Listener<CellChanged> changes = game.schedule.events().listener<CellChanged>();
    town.write();
    game.settings().entities_per_tick = 1;
    game.open(8, 8);
    std::vector<CellStatus> steps{CellStatus{}};
    for (int tick = 0; tick < 80; ++tick) {
        if (tick == 40) game.move("player", 8, 200);
        game.tick();
        for (const CellChanged& change : changes.poll()) {
            if (change.cell != CellCoord{0, 0} || change.layer != hash_name("main")) continue;
            EXPECT_EQ(change.before, steps.back());
            steps.push_back(change.after);
        }
        ASSERT_EQ(game.streaming().status({0, 0}, "main"), steps.back());
    }
    EXPECT_THAT(steps,
                ElementsAre(CellStatus{}, CellStatus{CellState::Loading}, CellStatus{CellState::Loaded, true},
                            CellStatus{CellState::Loaded, true, true}, CellStatus{CellState::Unloading}, CellStatus{}));
}

TEST_F(Loading, SourcesShareCellsAndChooseTheirLayers) {
    add_posts();
    town.add("vase0", 8, 8, "", "props");
    town.add("vase8", 136, 8, "", "props");
    begin();
    StreamingSource decorator = near_source;
    decorator.layers = {"props", "prop"};
    const Entity second = game.spawn("second", 136, 8, decorator);
    game.settle();
    EXPECT_TRUE(game.find("vase0") && game.find("post0") && game.find("vase8"));
    EXPECT_FALSE(game.find("post8"));
    EXPECT_THAT(game.alerts, ElementsAre(HasSubstr("has no layer \"prop\"")));

    const Entity vase = game.find("vase8");
    game.go(136, 8);
    world.destroy(second);
    game.settle();
    EXPECT_EQ(game.find("vase8"), vase);
    world.set_active(game.find("player"), false);
    game.settle();
    EXPECT_EQ(world.entity_count(), 1);
}

TEST_F(Loading, ALayerThatIsSwitchedOffKeepsItsChanges) {
    town.add("post", 8, 8);
    town.add("vase", 8, 8, "", "props");
    begin();
    game.move("vase", 9, 9);
    EXPECT_FALSE(game.streaming().set_layer("plants", false));
    ASSERT_TRUE(game.streaming().set_layer("props", false));
    game.settle();
    EXPECT_TRUE(game.find("post"));
    EXPECT_FALSE(game.find("vase"));
    ASSERT_TRUE(game.streaming().set_layer("props", true));
    game.settle();
    EXPECT_EQ(game.place("vase"), glm::dvec3(9, 0, 9));
}

TEST_F(Loading, AssetsComeBeforeTheirEntitiesAndGoAfterThem) {
    town.folder.write("tree.gltf", triangle);
    town.add("tree", 8, 8, drawn("tree.gltf"));
    town.write();
    game.open(8, 8);
    for (int round = 0; round < 2; ++round) {
        game.move("player", 8, 8);
        for (int tick = 0; tick < 50 && !game.find("tree"); ++tick) game.tick();
        ASSERT_TRUE(game.find("tree"));
        EXPECT_TRUE(game.assets().get(world.get<MeshInstance>(game.find("tree"))->mesh));
        game.move("tree", 9, 9 + round); // The second time it comes from what is stored.
        game.go(8, 200);
        game.tick(60);
        EXPECT_EQ(game.assets().size(), 0);
    }
}

TEST_F(Loading, TicksGoOnWhileOtherThreadsRead) {
    town.folder.write("slow.poster", "");
    town.add("board", 8, 8, R"("Billboard": {"poster": "slow.poster"})");
    town.add("post", 24, 8);
    town.write();
    const auto gate = std::make_shared<std::atomic<bool>>(false);
    game.assets().set_loader<Poster>([gate](LoadContext&) -> Result<Poster> { return gate->wait(false), Poster{}; });
    game.assets().set_arrival(Arrival::when_finished());
    game.open(8, 8);
    // Were anything read on this thread, the loader would never return.
    while (!game.find("post") || game.assets().size() == 0) game.tick();
    game.tick(30);
    EXPECT_EQ(game.state({0, 0}), CellState::Loading);
    EXPECT_FALSE(game.streaming().ready(game.find("player")));
    game.go(8, 200);
    game.move("player", 8, 8);
    game.tick(3);
    gate->store(true);
    gate->notify_all();
    while (!game.streaming().settled()) game.tick();
    EXPECT_TRUE(game.find("board") && game.streaming().ready(game.find("player")));
}

TEST_F(Loading, ACellCanBeGivenUpAtEveryStep) {
    town.folder.write("tree.gltf", triangle);
    add_crowd(12, 8, drawn("tree.gltf"));
    town.write();
    for (int ticks = 1; ticks < 12; ++ticks) {
        SCOPED_TRACE(ticks);
        Game visit(town.folder.path());
        visit.settings() = {.entities_per_tick = 3, .read_ticks = 2};
        visit.open(8, 8);
        visit.tick(ticks);
        visit.go(8, 200);
        EXPECT_EQ(visit.world.entity_count(), 1);

        visit.move("player", 8, 8);
        visit.tick(ticks);
        visit.move("player", 8, 200);
        visit.tick();
        visit.go(8, 8);
        EXPECT_EQ(visit.world.entity_count(), 13);
        EXPECT_EQ(visit.streaming().stored_entities(), 0);

        visit.go(8, 200);
        visit.move("player", 8, 8);
        visit.tick(ticks);
        if (ticks % 2 == 0) continue; // The game ends in mid-stream.
        close_streamed_world(visit.world);
        visit.tick(60);
        EXPECT_EQ(visit.world.entity_count(), 1);
        EXPECT_EQ(visit.assets().size(), 0);
    }
}

TEST_F(Loading, ACheckpointOfOneLoadCanBeRestoredDuringAnother) {
    town.folder.write("tree.gltf", triangle);
    town.add("post", 8, 8);
    town.add("tree", 8, 8, drawn("tree.gltf"));
    town.write();
    for (int round = 0; round < 7 * 7; ++round) {
        Game visit(town.folder.path());
        visit.settings() = {.entities_per_tick = 1, .read_ticks = 2};
        visit.assets().set_unload_period(1);
        visit.open(8, 8);
        visit.tick(1 + round / 7);
        Checkpoint checkpoint(visit.schedule);
        ASSERT_TRUE(succeeds(checkpoint.take()));
        const auto hashes = [&] {
            std::array<std::uint64_t, 6> next{};
            for (std::uint64_t& hash : next) visit.tick(), hash = state_hash(visit.world);
            return next;
        };
        const auto expected = hashes();
        visit.go(8, 200);
        visit.move("player", 8, 8);
        visit.tick(1 + round % 7);
        ASSERT_TRUE(succeeds(checkpoint.restore()));
        ASSERT_EQ(hashes(), expected) << round;
    }
}

TEST_F(Loading, ASnapshotOutlastsItsCell) {
    town.folder.write("tree.gltf", triangle);
    town.add("tree", 8, 8, drawn("tree.gltf"));
    SnapshotExchange exchange;
    SnapshotPublisher publisher(world, exchange);
    game.schedule.add_system("publish", [&](World&, const Time& time) { publisher.publish(time.tick); })
        .in(Phase::Publish);
    begin();
    const Entity tree = game.find("tree");
    const SnapshotLease lease = exchange.lease();
    const auto draw = [&] {
        const Mesh* const mesh = lease->asset(lease->table<MeshInstance>().find(tree)->mesh);
        return mesh && mesh->primitives.size() == 1 && lease->poses().find(tree)->current.position().x == 8;
    };
    {
        const std::jthread renderer([&](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                ASSERT_TRUE(draw());
                std::this_thread::yield();
            }
        });
        game.go(8, 200);
        game.tick(60);
    }
    EXPECT_EQ(game.assets().size(), 0);
    EXPECT_TRUE(draw());
    EXPECT_FALSE(exchange.lease()->poses().find(tree));
}

TEST_F(Loading, MovingAboutInLoadedCellsAllocatesNothing) {
    add_posts();
    begin(8, 8, {.loaded = 40, .visible = 40, .active = 20, .hysteresis = 16});
    const auto stroll = [&] {
        for (int step = 0; step < 20; ++step) {
            game.move("player", 4 + step % 8, 8);
            game.move("post0", 4 + step % 8, 8);
            game.tick();
        }
    };
    for (int round = 0; round < 3; ++round) stroll();
    EXPECT_EQ(testing::count_allocations(stroll), 0);
}

TEST_F(Loading, ClosesWithItsSceneAndForgetsItsChanges) {
    town.add("crate", 8, 8);
    town.write(R"("entities": [{"id": "sun"}], "resources": {"Health": {"points": 3}})");
    game.open(8, 8);
    game.settle();
    EXPECT_TRUE(game.find("sun"));
    EXPECT_EQ(world.resource<Health>().points, 3);
    world.destroy(game.find("crate"));
    ASSERT_TRUE(succeeds(world.switch_scene(world.create_scene("next"))));
    game.tick();
    EXPECT_FALSE(game.streaming().is_open());
    EXPECT_EQ(world.entity_count(), 0);

    game.open(8, 8);
    game.settle();
    EXPECT_EQ(world.scene_of(game.find("crate")), world.current_scene());
    game.spawn("loot", 8, 8, Streamed{});
    game.tick();
    ASSERT_TRUE(succeeds(open_streamed_world(world, ".")));
    game.settle();
    EXPECT_TRUE(game.find("sun") && game.find("crate"));
    EXPECT_EQ(world.entity_count(), 3);
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(Ownership, ChangesOutlastTheirCellAndTheFilesStayAsTheyWere) {
    for (const char* id : {"moved", "destroyed", "hurt", "asleep", "untouched"}) town.add(id, 8, 8, R"("Health": {})");
    town.add("chest", 8, 8);
    town.add_child("lid", "chest");
    town.add_child("lock", "chest");
    begin();
    const std::map<fs::path, std::string> files = town.bytes();
    game.leave_and_return();
    game.move("moved", 3.3, 12.7);
    const glm::dvec3 place = game.place("moved");
    world.destroy(game.find("destroyed"));
    world.destroy(game.find("lock"));
    world.edit<Health>(game.find("hurt"))->points = -5; // Outside its range.
    world.set_active(game.find("asleep"), false);
    world.spawn(Transform::at(5, 6, 7), Name{"spawned"}, Streamed{});

    for (int round = 0; round < 2; ++round) {
        game.go(8, 200);
        EXPECT_EQ(world.entity_count(), 1);
        EXPECT_EQ(game.streaming().stored_entities(), 6);
        game.go(8, 8);
        EXPECT_EQ(game.streaming().stored_entities(), 0);
        EXPECT_EQ(world.entity_count(), 8);
        EXPECT_EQ(game.place("moved"), place);
        EXPECT_FALSE(game.find("destroyed") || game.find("lock"));
        EXPECT_EQ(world.parent(game.find("lid")), game.find("chest"));
        EXPECT_EQ(world.get<Health>(game.find("hurt"))->points, -5);
        EXPECT_FALSE(world.active(game.find("asleep")));
        std::vector<glm::vec3> spawned;
        world.query<const Name, const Transform>().each(
            [&](const Name&, const Transform& transform) { spawned.push_back(transform.position); });
        EXPECT_THAT(spawned, ElementsAre(glm::vec3(5, 6, 7)));
    }
    EXPECT_EQ(town.bytes(), files);
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(Ownership, ATravellerBelongsToTheCellThatItIsIn) {
    town.add("cart", 8, 8);
    town.add_child("rider", "cart");
    begin();
    const Entity cart = game.find("cart");
    for (int x = 8; x <= 104; x += 4) {
        game.move("cart", x, 8);
        game.go(x, 8);
    }
    EXPECT_EQ(game.find("cart"), cart);
    game.go(8, 8);
    EXPECT_EQ(world.entity_count(), 1);
    game.go(104, 8);
    EXPECT_EQ(game.place("rider"), glm::dvec3(104, 1, 8));

    game.move("cart", 300, 8); // Where nothing is loaded, and no file lies.
    game.tick();
    EXPECT_FALSE(game.find("rider"));
    game.go(300, 8);
    EXPECT_EQ(game.place("rider"), glm::dvec3(300, 1, 8));
}

TEST_F(Ownership, PersistentEntitiesAndWhatTheyCarryBelongToNoCell) {
    for (const char* id : {"sword", "statue", "horse"}) town.add(id, 8, 8);
    begin();
    game.spawn("marker", 8, 8);
    ASSERT_TRUE(succeeds(world.set_parent(game.find("sword"), game.find("marker"))));
    world.remove<Streamed>(game.find("statue"));
    ASSERT_TRUE(succeeds(world.set_parent(game.find("player"), game.find("horse"))));
    world.edit<Transform>(game.find("player"))->position = {0, 0, 300};
    game.settle();
    EXPECT_EQ(game.state({0, 0}), CellState::Unloaded);
    EXPECT_EQ(world.entity_count(), 5);
    EXPECT_FALSE(world.has<RenderingSuspended>(game.find("statue")) || world.has<PhysicsSuspended>(game.find("horse")));

    ASSERT_TRUE(succeeds(world.set_parent(game.find("player"), {}, Keep::World)));
    ASSERT_TRUE(succeeds(world.set_parent(game.find("sword"), {}, Keep::World)));
    game.settle();
    EXPECT_FALSE(game.find("horse") || game.find("sword"));
    game.go(8, 8);
    EXPECT_EQ(world.entity_count(), 5);
    EXPECT_EQ(game.place("sword"), glm::dvec3(16, 0, 16));
}

TEST_F(Ownership, ACloneIsAnEntityOfItsOwn) {
    town.add("crate", 8, 8);
    begin();
    const Result<Entity> copy = clone(world, game.find("crate"));
    ASSERT_TRUE(succeeds(copy));
    game.leave_and_return();
    EXPECT_EQ(world.entity_count(), 3);
}

TEST_F(Ownership, PrefabsAndUnknownComponentsComeBackWithTheirChanges) {
    town.folder.write("hut.scene.json", R"({"entities": [{"id": "door", "components": {"Health": {"points": 9}}}]})");
    for (const char* id : {"hut", "other"}) {
        town.add(id, 8, 8, R"("orrery.PrefabInstance": {"prefab": "hut.scene.json"}, "Modded": {"level": 77})");
    }
    begin();
    world.edit<Health>(prefab_part(world, game.find("hut"), "door"))->points = 2;
    game.go(8, 200);
    EXPECT_EQ(game.streaming().stored_entities(), 2);
    game.go(8, 8);
    EXPECT_EQ(world.get<Health>(prefab_part(world, game.find("hut"), "door"))->points, 2);
    EXPECT_EQ(world.get<Health>(prefab_part(world, game.find("other"), "door"))->points, 9);
    ASSERT_TRUE(succeeds(save_subtree(world, game.find("hut"), town.folder.path() / "out.scene.json")));
    EXPECT_THAT(town.folder.read("out.scene.json"), AllOf(HasSubstr("Modded"), HasSubstr("77")));
}

TEST_F(Ownership, WhatALoadHookDoesIsNoChange) {
    town.add("crate", 8, 8, R"("Health": {"points": 4})");
    world.schemas().on_load<Health>([](World& target, Entity entity) { target.add(entity, Name{"hooked"}); });
    begin();
    EXPECT_TRUE(world.has<Name>(game.find("crate")));
    game.go(8, 200);
    EXPECT_EQ(game.streaming().stored_entities(), 0);
}

TEST_F(Ownership, NorIsItWhenAHookMovesARootWithinItsCell) {
    town.add("crate", 8, 8, R"("Health": {})");
    world.schemas().on_load<Health>(
        [](World& target, Entity entity) { target.edit<Transform>(entity)->position.y += 1; });
    begin();
    game.go(8, 200);
    EXPECT_EQ(game.streaming().stored_entities(), 0);
    game.go(8, 8);
    EXPECT_EQ(game.place("crate"), glm::dvec3(8, 1, 8));
}

TEST_F(Ownership, AHookCanAdoptWhatIsLeaving) {
    add_crowd(60, 8, R"("Health": {})");
    town.add("cart", 104, 8, R"("Drift": {})");
    std::vector<Entity> cargo;
    world.schemas().on_load<Drift>([&cargo](World& target, Entity cart) {
        target.query<const Health>().each([&](Entity entity, const Health&) { cargo.push_back(entity); });
        for (const Entity entity : cargo) EXPECT_TRUE(succeeds(target.set_parent(entity, cart)));
    });
    game.settings() = {.entities_per_tick = 4, .read_ticks = 1};
    begin();
    game.go(104, 8);
    ASSERT_FALSE(cargo.empty());
    for (const Entity entity : cargo) EXPECT_EQ(world.parent(entity), game.find("cart"));
    EXPECT_EQ(world.entity_count(), 2 + cargo.size());
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(Ownership, ABodyThatWasHeldIsNotStoredAsSuspended) {
    // Streaming knows what falls by the name of its schema.
    struct Walker {
        float speed = 0;
    };
    world.schemas().add<Walker>("orrery.CharacterController").field(1, "speed", &Walker::speed);
    add_posts();
    begin();
    const Entity cart = game.spawn("cart", 136, 8);
    const Entity driver = world.spawn_child(cart, Transform{}, Walker{});
    ASSERT_TRUE(succeeds(world.identify(driver, PersistentId("driver"))));
    game.tick();
    EXPECT_TRUE(world.has<PhysicsSuspended>(driver));

    world.add(cart, Streamed{});
    game.tick();
    EXPECT_FALSE(game.find("driver"));
    game.go(136, 8);
    ASSERT_TRUE(game.find("driver"));
    EXPECT_FALSE(world.has<PhysicsSuspended>(game.find("driver")));
    EXPECT_FALSE(world.has<PhysicsSuspended>(game.find("cart")));
}

TEST_F(Ownership, SaysWhatItCannotStore) {
    struct Secret {
        int value;
    };
    begin();
    game.spawn("spy", 8, 8, Secret{1}, Streamed{});
    game.leave_and_return();
    EXPECT_TRUE(game.find("spy"));
    EXPECT_THAT(game.alerts, ElementsAre(AllOf(HasSubstr("Secret"), HasSubstr("has no schema"))));
}

TEST_F(Ownership, AnEntityOutlastsAnAssetThatWasAddedAndRemoved) {
    begin();
    const Handle<Poster> kept = game.assets().add("kept", Poster{});
    const Handle<Poster> early = game.assets().add("early", Poster{});
    const Handle<Poster> late = game.assets().add("late", Poster{});
    game.spawn("kept", 8, 8, Billboard{kept}, Streamed{});
    game.spawn("early", 8, 8, Billboard{early}, Streamed{});
    game.spawn("late", 8, 8, Billboard{late}, Streamed{});
    game.assets().remove(early);
    game.go(8, 200);
    EXPECT_EQ(world.entity_count(), 1);
    game.assets().remove(late);
    game.go(8, 8);
    EXPECT_EQ(world.entity_count(), 4);
    EXPECT_EQ(world.get<Billboard>(game.find("kept"))->poster, kept);
    EXPECT_THAT(game.alerts, ElementsAre(HasSubstr("late")));
}

TEST_F(Ownership, APositionThatIsNoNumberDoesNoHarm) {
    town.add("crate", 8, 8);
    begin();
    game.move("crate", NAN, 8);
    game.spawn("comet", INFINITY, 8, Streamed{});
    game.spawn("lost", NAN, NAN, StreamingSource{.loaded = NAN, .visible = -1});
    game.leave_and_return();
    EXPECT_TRUE(std::isnan(game.place("crate").x));
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(References, TellLoadedFromNotLoadedFromDestroyed) {
    town.add("sign", 8, 8, R"("Rope": {"soft": "inn"})");
    town.add("inn", 72, 8);
    town.add_child("cook", "inn");
    begin(8, 8);
    EXPECT_EQ(world.get<Rope>(game.find("sign"))->soft, soft("inn"));
    EXPECT_EQ(game.whereabouts("inn"), Whereabouts::NotLoaded);
    game.go(72, 8);
    EXPECT_EQ(game.whereabouts("inn"), Whereabouts::Loaded);
    const Entity inn = game.find("inn");
    game.go(8, 8);
    EXPECT_FALSE(world.alive(inn));
    EXPECT_EQ(game.whereabouts("cook"), Whereabouts::NotLoaded);
    game.go(72, 8);
    world.destroy(game.find("inn"));
    EXPECT_EQ(game.whereabouts("cook"), Whereabouts::Destroyed);
    game.go(8, 8);
    EXPECT_EQ(game.whereabouts("inn"), Whereabouts::Destroyed);
    EXPECT_EQ(game.streaming().whereabouts(Entities(world), {}), Whereabouts::Destroyed);
}

TEST_F(References, CanBeAwaitedThroughALoadThatIsGivenUp) {
    town.add("inn", 72, 8);
    begin();
    const AsyncWorld async = game.schedule.async_world();
    const Task<Entity> waiting = when_loaded(async, soft("inn"));
    const Task<> ground = when_ground_ready(async, game.find("player"));
    game.move("player", 72, 8);
    game.tick(3);
    EXPECT_FALSE(ground.done());
    game.go(8, 8);
    game.tick();
    EXPECT_FALSE(waiting.done());
    EXPECT_TRUE(ground.done() && ground.outcome());

    game.go(72, 8);
    game.tick();
    ASSERT_TRUE(waiting.done());
    EXPECT_EQ(*waiting.outcome(), game.find("inn"));

    const Task<Entity> owned = when_loaded(async, soft("never")).owned_by(game.find("inn"));
    game.leave_and_return();
    ASSERT_TRUE(owned.done());
    EXPECT_TRUE(owned.outcome().cancelled());

    world.destroy(game.find("inn"));
    const Task<Entity> hopeless = when_loaded(async, soft("inn"));
    const Task<> sourceless = when_ground_ready(async, world.spawn());
    game.tick(2);
    ASSERT_TRUE(hopeless.done() && sourceless.done());
    EXPECT_THAT(hopeless.outcome().error().message, HasSubstr("\"inn\" has been destroyed"));
    EXPECT_THAT(sourceless.outcome().error().message, HasSubstr("has no StreamingSource"));
}

TEST_F(References, HandlesWithinACellNeverDangle) {
    town.add("dog", 8, 8, R"("Rope": {"hard": "collar"})");
    add_crowd(5, 8);
    town.add("pole", 8, 8, R"("Rope": {"hard": "dog"})");
    town.add_child("collar", "pole");
    game.settings().entities_per_tick = 1;
    begin();
    game.spawn("cat", 8, 8, Rope{game.find("player")}, Streamed{});
    for (int round = 0; round < 6; ++round) {
        if (round == 2) game.move("pole", 9, 9);
        game.move("player", 8, round % 2 == 0 ? 200 : 8);
        do {
            game.tick();
            world.query<const Rope>().each([&](const Rope& rope) { EXPECT_TRUE(world.alive(rope.hard)); });
        } while (!game.streaming().settled());
    }
    EXPECT_EQ(world.get<Rope>(game.find("dog"))->hard, game.find("collar"));
    EXPECT_EQ(world.get<Rope>(game.find("cat"))->hard, game.find("player"));
}

TEST_F(Faults, AMissingOrDamagedFileIsReportedOnce) {
    add_posts();
    town.write();
    const std::string whole = town.folder.read(Town::file({2, 0}));
    fs::remove(town.folder.path() / Town::file({0, 0}));
    town.folder.write(Town::file({2, 0}), whole.substr(0, whole.size() / 2));
    game.open(24, 8);
    game.settle();
    game.spawn("guest", 40, 8, Streamed{});
    for (int round = 0; round < 3; ++round) {
        game.leave_and_return();
        EXPECT_EQ(game.state({0, 0}), CellState::Failed);
        EXPECT_EQ(game.state({2, 0}), CellState::Failed);
        EXPECT_TRUE(game.find("post1") && game.find("guest") && game.streaming().ready(game.find("player")));
    }
    EXPECT_THAT(game.alerts, UnorderedElementsAre(HasSubstr(Town::file({0, 0})), HasSubstr(Town::file({2, 0}))));

    town.write();
    game.leave_and_return();
    EXPECT_TRUE(game.find("post0") && game.find("post2") && game.find("guest"));
}

TEST_F(Faults, AFolderOfMissingFilesNeitherFloodsNorGoesUnreported) {
    std::string cells;
    for (int index = 0; index < 1100; ++index) {
        cells += "{\"x\": " + std::to_string(index / 33) + ", \"z\": " + std::to_string(index % 33) + R"(, "file": ")" +
                 std::to_string(index) + ".scene.bin\"},";
    }
    town.folder.write(CellManifest::file_name, R"({"cell_size": 16, "cells": [)" + cells + "]}");
    game.settings().reads_per_tick = 2000;
    game.open(256, 256, {.loaded = 450});
    game.settle();
    game.go(256, 2000);
    game.tick(7000);
    EXPECT_TRUE(succeeds(game.schedule.alerts().health()));
    EXPECT_THAT(game.alerts, SizeIs(1100));
    EXPECT_THAT(std::set(game.alerts.begin(), game.alerts.end()), SizeIs(1100));
}

TEST_F(Faults, AnEntityJoinsWithoutAnAssetThatIsMissing) {
    town.add("tree", 8, 8, drawn("gone.gltf"));
    begin();
    game.move("tree", 9, 9);
    game.leave_and_return();
    EXPECT_EQ(game.place("tree"), glm::dvec3(9, 0, 9));
    EXPECT_THAT(game.alerts, ElementsAre(HasSubstr("gone.gltf")));
}

TEST_F(Faults, AnIdThatTwoFilesHaveIsReported) {
    town.add("twin", 8, 8);
    town.add("twin", 24, 8);
    town.write(R"("entities": [{"id": "sun"}])");
    game.spawn("sun", 0, 0);
    game.open(8, 8);
    game.settle();
    EXPECT_THAT(game.alerts, ElementsAre(AllOf(HasSubstr("always.scene.json"), HasSubstr("has one of its ids")),
                                         HasSubstr("cell (1, 0): the entity \"twin\" is left out")));
}

TEST_F(Faults, AWorldThatCannotBeOpenedLeavesTheOpenOne) {
    town.add("crate", 8, 8);
    begin();
    EXPECT_THAT(open_streamed_world(world, "nowhere").error().message, HasSubstr("nowhere"));
    town.folder.write("always.scene.json", "{");
    EXPECT_THAT(open_streamed_world(world, ".").error().message, HasSubstr("always.scene.json"));
    game.leave_and_return();
    EXPECT_TRUE(game.find("crate"));
}

TEST_F(Origin, FollowsThePrimarySourceAndKeepsFarCellsExact) {
    constexpr double far = 6400 * 16;
    town.add("near", 1.001953125, 8);
    town.add("far", far + 1.001953125, 8);
    town.add("moved", far + 8, 8);
    begin();
    game.move("near", 2.001953125, 8);
    game.go(1000, 8);
    EXPECT_EQ(world_origin(world).position, glm::dvec3(0));

    game.settings().shift_distance = 100;
    StreamingSource primary = near_source;
    primary.primary = true;
    game.spawn("leader", far + 8, 8, primary);
    game.go(8, 8);
    EXPECT_EQ(world_origin(world).position, glm::dvec3(far, 0, 0));
    EXPECT_EQ(game.streaming().cell_at({1, 0, -1}), (CellCoord{6400, -1}));
    EXPECT_EQ(game.place("far").x, far + 1.001953125);
    EXPECT_EQ(game.place("near").x, 2); // Floats are 8 mm apart there.
    game.move("moved", far + 3.001953125, 8);

    // Each comes back as it was, though one has been through a coarse place, and the other has no file to read.
    world.destroy(game.find("leader"));
    game.leave_and_return();
    EXPECT_EQ(world_origin(world).position, glm::dvec3(0));
    EXPECT_EQ(game.place("near").x, 2.001953125);
    game.spawn("pebble", 1.001953125, 24, Streamed{});
    game.go(far + 8, 8);
    EXPECT_EQ(game.place("moved").x, far + 3.001953125);
    game.go(8, 8);
    EXPECT_EQ(game.place("pebble").x, 1.001953125);
    EXPECT_EQ(game.streaming().stored_entities(), 1);
}

TEST_F(Origin, AShiftIsNoChangeToACell) {
    town.add("crate", 1.1, 7.3);
    begin(8, 8, {.loaded = 200, .visible = 0, .active = 0});
    game.settings().shift_distance = 0;
    game.go(150, 8);
    EXPECT_EQ(world_origin(world).position, glm::dvec3(144, 0, 0));
    ASSERT_TRUE(succeeds(shift_origin(world, game.schedule.events(), {-900.3, 5, 0.7})));
    EXPECT_EQ(game.streaming().cell_at({0, 0, 0}), (CellCoord{-57, 0}));
    ASSERT_TRUE(succeeds(shift_origin(world, game.schedule.events(), {140.3, 5, 0.7})));
    game.go(150, 600);
    EXPECT_FALSE(game.find("crate"));
    EXPECT_EQ(game.streaming().stored_entities(), 0);
}

TEST_F(Origin, WhatAHandlerOfTheShiftDoesIsAChange) {
    town.add("crate", 8, 8);
    begin(8, 8, {.loaded = 200, .visible = 0, .active = 0});
    game.schedule.on<OriginShifted>([&](World&, const OriginShifted&) {
        if (game.find("crate")) game.move("crate", 3, 4);
        world.propagate();
    });
    game.settings().shift_distance = 0;
    game.go(8, 600);
    game.go(8, 8);
    EXPECT_EQ(game.place("crate"), glm::dvec3(3, 0, 4));
}

TEST_F(Saves, HoldTheChangesOfUnloadedCellsAndShowLaterEdits) {
    for (const char* id : {"moved", "destroyed"}) town.add(id, 8, 8);
    town.add("edited", 8, 8, R"("Health": {"points": 1})");
    begin();
    game.move("moved", 3, 4);
    world.destroy(game.find("destroyed"));
    game.spawn("spawned", 5, 6, Streamed{});
    game.go(8, 200);
    const fs::path save = town.folder.path() / "save.scene.json";
    const Result<Saved> saved = save_simulation(game.schedule, save);
    ASSERT_TRUE(succeeds(saved));

    std::string text = town.folder.read(Town::file({0, 0}));
    town.folder.write(Town::file({0, 0}), text.replace(text.find("\"points\": 1"), 11, "\"points\": 2"));
    Game later(town.folder.path());
    const Result<std::vector<std::string>> warnings = load_simulation(later.schedule, save);
    ASSERT_TRUE(succeeds(warnings));
    EXPECT_THAT(*warnings, IsEmpty());
    EXPECT_EQ(later.whereabouts("destroyed"), Whereabouts::Destroyed);
    later.go(8, 8);
    EXPECT_EQ(later.place("moved"), glm::dvec3(3, 0, 4));
    EXPECT_EQ(later.place("spawned"), glm::dvec3(5, 0, 6));
    EXPECT_FALSE(later.find("destroyed"));
    EXPECT_EQ(later.world.get<Health>(later.find("edited"))->points, 2);
}

TEST_F(Saves, MoveWithTheirFolderAndSayIfTheGridHasChanged) {
    town.folder.write("tree.gltf", triangle);
    town.add("tree", 8, 8, drawn("tree.gltf"));
    begin();
    game.move("tree", 3, 4);
    game.go(8, 200);
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, town.folder.path() / "save.scene.bin")));
    game.leave_and_return();
    game.go(8, 8);

    const testing::TemporaryFolder elsewhere;
    fs::copy(town.folder.path(), elsewhere.path());
    fs::remove(town.folder.path() / "tree.gltf");
    Game later(elsewhere.path());
    ASSERT_TRUE(succeeds(load_simulation(later.schedule, elsewhere.path() / "save.scene.bin")));
    later.leave_and_return();
    later.go(8, 8);
    EXPECT_EQ(state_hash(later.world), state_hash(world));
    EXPECT_THAT(later.alerts, IsEmpty());

    elsewhere.write(CellManifest::file_name, R"({"cell_size": 17})");
    const Result<std::vector<std::string>> warnings =
        load_simulation(later.schedule, elsewhere.path() / "save.scene.bin");
    ASSERT_TRUE(succeeds(warnings));
    EXPECT_THAT(*warnings, ElementsAre(HasSubstr("of another size")));
    later.tick();
    EXPECT_FALSE(later.streaming().is_open());
    EXPECT_EQ(later.streaming().stored_entities(), 1);
}

TEST_F(Saves, CanBeMadeWhileTheManifestIsMissing) {
    town.add("crate", 8, 8);
    begin();
    game.move("crate", 3, 4);
    game.go(8, 200);
    fs::remove(town.folder.path() / CellManifest::file_name);
    const fs::path save = town.folder.path() / "save.scene.bin";
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, save)));

    // A game that could not stream must not cut its next save off from the world.
    ASSERT_TRUE(succeeds(load_simulation(game.schedule, save)));
    EXPECT_FALSE(game.streaming().is_open());
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, save)));
    town.write();
    ASSERT_TRUE(succeeds(load_simulation(game.schedule, save)));
    game.go(8, 8);
    EXPECT_EQ(game.place("crate"), glm::dvec3(3, 0, 4));
}

TEST_F(Saves, AddNoSchemaUnderTheReadersEvenIfARestoreCameBeforeTheFirstTick) {
    town.add("crate", 8, 8);
    town.write();
    game.tick();
    game.open(8, 8);
    Checkpoint checkpoint(game.schedule);
    ASSERT_TRUE(succeeds(checkpoint.take()));
    ASSERT_TRUE(succeeds(checkpoint.restore()));
    game.tick();
    const std::size_t schemas = world.schemas().all().size();
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, town.folder.path() / "save.scene.bin")));
    EXPECT_EQ(world.schemas().all().size(), schemas);
}

TEST_F(Saves, OneFromBeforeTheOpeningClosesTheWorld) {
    town.add("crate", 8, 8);
    game.tick();
    const fs::path save = town.folder.path() / "save.scene.bin";
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, save)));
    begin();
    ASSERT_TRUE(succeeds(load_simulation(game.schedule, save)));
    game.spawn("player", 8, 8, near_source);
    game.tick(20);
    EXPECT_FALSE(game.streaming().is_open());
    EXPECT_EQ(world.entity_count(), 1);
}

/// What is in the world, worked out from nothing but the manual.
struct Model {
    struct Thing {
        glm::dvec3 place; ///< From its parent, or else from the centre.
        std::string parent;
        std::string layer; ///< Empty if it lacks `Streamed`.
        std::int32_t health = 0;
    };

    struct Source {
        glm::dvec3 place;
        StreamingSource wishes;
    };

    using Key = std::pair<CellCoord, std::string>;

    void choose_cells() {
        const std::set<Key> was_loaded = std::exchange(loaded, {});
        const std::set<Key> was_visible = std::exchange(visible, {});
        const std::set<Key> was_active = std::exchange(active, {});
        for (const auto& [place, wishes] : sources) {
            for (const std::string layer : {"main", "props"}) {
                if ((layer == "props" && !props) || (!wishes.layers.empty() && wishes.layers[0] != layer)) continue;
                for (int index = 0; index < 20 * 20; ++index) {
                    const Key key{{index / 20 - 10, index % 20 - 10}, layer};
                    const double distance = grid.distance(key.first, place);
                    const double margin = wishes.hysteresis;
                    const auto within = [&](double radius, const std::set<Key>& before) {
                        return distance <= radius || (distance <= radius + margin && before.contains(key));
                    };
                    if (within(wishes.loaded, was_loaded)) loaded.insert(key);
                    if (within(wishes.visible, was_visible)) visible.insert(key);
                    if (!within(wishes.active, was_active)) continue;
                    active.insert(key);
                    for (int near = 0; near < 9; ++near)
                        loaded.insert({{key.first.x + near / 3 - 1, key.first.z + near % 3 - 1}, layer});
                }
            }
        }
    }

    bool descends(std::string id, const std::string& ancestor) const {
        while (!id.empty() && id != ancestor) id = things.at(id).parent;
        return !id.empty();
    }

    bool is_in(const std::set<Key>& cells, const Thing& thing) const {
        if (!thing.parent.empty()) return is_in(cells, things.at(thing.parent));
        return thing.layer.empty() || cells.contains({grid.cell_at(thing.place), thing.layer});
    }

    std::map<std::string, Thing> things;
    std::set<std::string> destroyed;
    std::vector<Source> sources;
    bool props = true;
    std::set<Key> loaded, visible, active;
};

class AgainstAModel : public ::testing::TestWithParam<std::uint64_t> {
public:
    /// Well inside one of 8 by 8 cells, and exact as a float.
    glm::dvec3 any_place() {
        const auto coordinate = [&] { return (random.below(8) - 4.0) * 16 + 3 + random.below(6) * 2; };
        return {coordinate(), 0, coordinate()};
    }

    std::string any_layer() { return random.chance(0.5F) ? "main" : "props"; }

    /// Empty if none is loaded.
    std::string any_loaded() {
        std::vector<std::string> ids;
        for (const auto& [id, thing] : model.things) {
            if (game->find(id)) ids.push_back(id);
        }
        return ids.empty() ? "" : ids[random.below(static_cast<std::uint32_t>(ids.size()))];
    }

    void build() {
        for (int index = 0; index < 150; ++index) {
            std::string id = "t" + std::to_string(index);
            const Model::Thing& root = model.things[id] = {any_place(), "", any_layer()};
            town.add(id, root.place.x, root.place.z, R"("Health": {})", root.layer);
            for (; id.size() < 7 && random.chance(0.4F); id += 'c') {
                town.add_child(id + 'c', id, R"("Health": {})");
                model.things[id + 'c'] = {{0, 1, 0}, id, root.layer};
            }
        }
        town.write();
        game->settings() = {1 + random.below(40), 1 + random.below(4), 1 + random.below(3), 40};
        ASSERT_TRUE(succeeds(open_streamed_world(game->world, ".")));
        model.sources = {
            {any_place(), {.loaded = 30, .visible = 12, .active = 0, .hysteresis = 8}},
            {any_place(), {.loaded = 14, .visible = 14, .active = 4, .hysteresis = 2, .layers = {"props"}}}};
        for (std::size_t index = 0; index < model.sources.size(); ++index) {
            const auto& [place, wishes] = model.sources[index];
            game->spawn("source" + std::to_string(index), place.x, place.z, wishes);
        }
    }

    void change_a_thing(const std::string& id) {
        World& world = game->world;
        Model::Thing& thing = model.things.at(id);
        const Entity entity = game->find(id);
        switch (random.below(8)) {
        case 0: world.edit<Health>(entity)->points = thing.health = static_cast<std::int32_t>(random.below(2)); break;
        case 1: {
            for (const auto& [other, unused] : model.things) {
                if (model.descends(other, id)) model.destroyed.insert(other);
            }
            std::erase_if(model.things, [&](const auto& entry) { return model.destroyed.contains(entry.first); });
            world.destroy(entity);
            break;
        }
        case 2:
            if (const std::string parent = any_loaded(); !model.descends(parent, id)) {
                ASSERT_TRUE(succeeds(world.set_parent(entity, game->find(thing.parent = parent))));
                world.edit<Transform>(entity)->position = thing.place = {0, 2, 0};
            }
            break;
        case 3: world.add(entity, Streamed::in(thing.layer = any_layer())); break;
        case 4:
            if (random.chance(0.3F)) thing.layer.clear(), world.remove<Streamed>(entity);
            break;
        default:
            ASSERT_TRUE(succeeds(world.set_parent(entity, {})));
            thing = {any_place(), "", thing.layer, thing.health};
            game->move(id, thing.place.x, thing.place.z);
        }
    }

    void change_something(int step) {
        const std::uint32_t kind = random.below(100);
        if (kind < 12) {
            const std::uint32_t index = random.below(2);
            const glm::dvec3 place = model.sources[index].place = any_place();
            game->move("source" + std::to_string(index), place.x, place.z);
        } else if (kind < 14) {
            game->streaming().set_layer("props", model.props = !model.props || random.chance(0.3F));
        } else if (kind < 22) {
            const std::string id = "s" + std::to_string(step);
            const Model::Thing& thing = model.things[id] = {any_place(), "", any_layer()};
            game->spawn(id, thing.place.x, thing.place.z, Health{}, Streamed::in(thing.layer));
        } else if (kind < 23) {
            const fs::path path = town.folder.path() / "save.scene.bin";
            std::string bytes;
            ASSERT_TRUE(succeeds(encode_simulation(game->schedule, path, bytes)));
            game = std::make_unique<Game>(town.folder.path());
            ASSERT_TRUE(succeeds(decode_simulation(game->schedule, path, bytes)));
        } else if (const std::string id = any_loaded(); !id.empty()) {
            change_a_thing(id);
        }
    }

    void compare() {
        const World& world = game->world;
        const bool settled = game->streaming().settled();
        std::size_t count = model.sources.size();
        for (const auto& [id, thing] : model.things) {
            const Entity entity = game->find(id);
            if (settled) ASSERT_EQ(world.alive(entity), model.is_in(model.loaded, thing)) << id;
            ASSERT_NE(game->whereabouts(id), Whereabouts::Destroyed) << id;
            if (!entity) continue;
            ++count;
            const glm::dvec3 local = world.get<Transform>(entity)->position;
            ASSERT_EQ(thing.parent.empty() ? game->place(id) : local, thing.place) << id;
            ASSERT_EQ(world.parent(entity), thing.parent.empty() ? Entity{} : game->find(thing.parent)) << id;
            ASSERT_EQ(world.get<Health>(entity)->points, thing.health) << id;
            const bool hidden = thing.parent.empty() && !model.is_in(model.visible, thing);
            if (settled) ASSERT_EQ(world.has<RenderingSuspended>(entity), hidden) << id;
        }
        ASSERT_EQ(world.entity_count(), count);
        for (const std::string& id : model.destroyed) ASSERT_EQ(game->whereabouts(id), Whereabouts::Destroyed) << id;
        ASSERT_THAT(game->alerts, IsEmpty());
    }

    RandomStream random{GetParam()};
    Town town;
    std::unique_ptr<Game> game = std::make_unique<Game>(town.folder.path());
    Model model;
};

TEST_P(AgainstAModel, NothingIsLostDuplicatedOrOutOfPlace) {
    ASSERT_NO_FATAL_FAILURE(build());
    for (int step = 0; step < 300; ++step) {
        SCOPED_TRACE(step);
        ASSERT_NO_FATAL_FAILURE(change_something(step));
        model.choose_cells();
        random.chance(0.15F) ? game->settle() : game->tick();
        ASSERT_NO_FATAL_FAILURE(compare());
    }
    game->streaming().set_layer("props", model.props = true);
    game->world.edit<StreamingSource>(game->find("source0"))->loaded = model.sources[0].wishes.loaded = 200;
    model.choose_cells();
    game->settle();
    compare();
    EXPECT_EQ(game->world.entity_count(), model.things.size() + 2);
    EXPECT_EQ(game->streaming().stored_entities(), 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, AgainstAModel, ::testing::Range<std::uint64_t>(0, 4));

/// A restless player in a small town, which is left and entered again all the time.
class Repeating : public ::testing::Test {
public:
    static constexpr std::size_t length = 160;

    Repeating() {
        RandomStream random(3);
        for (int index = 0; index < 120; ++index) {
            const std::string id = "t" + std::to_string(index);
            const std::string model = "m" + std::to_string(index % 12) + ".gltf";
            if (index < 12) town.folder.write(model, triangle);
            const double x = index % 6 * 16.0 + random.between(1, 15);
            town.add(id, x, random.between(1, 15),
                     index % 5 == 0 ? R"("Drift": {"velocity": [20, 0, 1]})" : drawn(model),
                     index % 7 == 0 ? "props" : "main");
            if (index % 4 == 0) town.add_child(id + 'c', id, R"("Rope": {"hard": ")" + id + "\"}");
        }
        town.add("broken", 40, 24);
        town.write();
        town.folder.write(Town::file({2, 1}), "{");
    }

    static void meddle(World& world, const Time& time) {
        RandomStream random(time.tick);
        const auto any_place = [&] { return world_origin(world).to_world({random.between(0, 96), 0, 8}); };
        if (time.tick % 16 == 0) world.edit<Transform>(world.resolve(soft("player")))->position = any_place();
        if (time.tick % 25 == 0) world.resource<Streaming>().set_layer("props", time.tick % 50 == 0);
        if (time.tick % 6 == 0) world.spawn(Transform::at(any_place()), Drift{{0, 0, 3}}, Streamed{});
        const Entity thing = world.resolve(soft("t" + std::to_string(random.below(120))));
        const Entity other = world.resolve(soft("t" + std::to_string(random.below(120))));
        if (!thing) return;
        if (time.tick % 5 == 0) {
            world.destroy(thing);
        } else if (time.tick % 5 == 1 && other && other != thing && !world.parent(other)) {
            EXPECT_TRUE(succeeds(world.set_parent(thing, other, Keep::World)));
        } else {
            world.add(thing, Rope{other});
        }
    }

    std::unique_ptr<Game> make(unsigned threads = 1) const {
        auto game = std::make_unique<Game>(town.folder.path(), threads);
        game->settings() = {.entities_per_tick = 12, .reads_per_tick = 2, .read_ticks = 2, .shift_distance = 0};
        game->assets().set_unload_period(2);
        game->schedule.add_system("open", [&self = *game](World&) { self.open(8, 8); }).in(Phase::Startup);
        game->schedule.add_system("meddle", meddle);
        const auto drift = [](Query<Transform, const Drift> things, const Time& time) {
            things.each(
                [&](Transform& transform, const Drift& own) { transform.position += own.velocity * time.step; });
        };
        // After streaming, so that a save or a checkpoint finds moves that it has yet to see.
        game->schedule.add_system("drift", drift).in(Phase::Physics).parallel(64);
        return game;
    }

    /// By tick.
    std::vector<std::uint64_t> plain_hashes() const {
        const std::unique_ptr<Game> game = make();
        std::vector<std::uint64_t> hashes{0};
        std::size_t rises = 0;
        std::size_t falls = 0;
        while (hashes.size() <= length) {
            const std::size_t stored = game->streaming().stored_entities();
            game->tick();
            rises += game->streaming().stored_entities() > stored ? 1 : 0;
            falls += game->streaming().stored_entities() < stored ? 1 : 0;
            hashes.push_back(state_hash(game->world));
        }
        EXPECT_GT(std::min(rises, falls), 5);
        EXPECT_THAT(game->alerts, ElementsAre(HasSubstr(Town::file({2, 1}))));
        return hashes;
    }

    static void expect_to_follow(Game& game, const std::vector<std::uint64_t>& hashes, std::size_t ticks) {
        SCOPED_TRACE("from tick " + std::to_string(game.schedule.ticks()));
        for (; ticks > 0 && game.schedule.ticks() < length; --ticks) {
            game.tick();
            ASSERT_EQ(state_hash(game.world), hashes[game.schedule.ticks()]) << "tick " << game.schedule.ticks();
        }
    }

    Town town;
};

TEST_F(Repeating, OnAnyNumberOfWorkers) {
    const std::vector<std::uint64_t> hashes = plain_hashes();
    for (const unsigned threads : {2U, 5U}) expect_to_follow(*make(threads), hashes, length);
}

TEST_F(Repeating, FromASaveOfAnyTick) {
    const std::vector<std::uint64_t> hashes = plain_hashes();
    const std::unique_ptr<Game> game = make();
    while (game->schedule.ticks() < length) {
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*game, hashes, 1));
        const std::uint64_t tick = game->schedule.ticks();
        const fs::path path = town.folder.path() / (tick % 7 == 0 ? "save.scene.json" : "save.scene.bin");
        std::string bytes;
        ASSERT_TRUE(succeeds(encode_simulation(game->schedule, path, bytes)));
        const std::unique_ptr<Game> later = make();
        ASSERT_TRUE(succeeds(decode_simulation(later->schedule, path, bytes)));
        ASSERT_EQ(state_hash(later->world), hashes[tick]) << "tick " << tick;
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*later, hashes, tick % 20 == 0 ? 60 : 6));
    }
}

TEST_F(Repeating, FromCheckpointsInAnyOrder) {
    const std::vector<std::uint64_t> hashes = plain_hashes();
    const std::unique_ptr<Game> game = make();
    RandomStream random(1);
    // One at a time first, since they keep assets loaded for each other.
    for (Checkpoint only(game->schedule); game->schedule.ticks() < length;) {
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*game, hashes, 3));
        ASSERT_TRUE(succeeds(only.take()));
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*game, hashes, 20));
        ASSERT_TRUE(succeeds(only.restore()));
    }
    const std::unique_ptr<Game> other = make();
    std::vector<Checkpoint> checkpoints;
    while (other->schedule.ticks() < length) {
        other->tick(5);
        ASSERT_TRUE(succeeds(checkpoints.emplace_back(other->schedule).take()));
    }
    for (int round = 0; round < 30; ++round) {
        ASSERT_TRUE(succeeds(checkpoints[random.below(length / 5)].restore()));
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*other, hashes, random.below(12)));
    }
}

TEST_F(Repeating, WithAHistoryThatKeepsAssetsLoaded) {
    const std::vector<std::uint64_t> hashes = plain_hashes();
    for (const std::uint32_t capacity : {4U, 60U}) {
        const std::unique_ptr<Game> game = make();
        History history(game->schedule, capacity);
        for (std::size_t count = 1; game->schedule.ticks() < length; ++count) {
            ASSERT_TRUE(succeeds(history.tick(*game->workers)));
            ASSERT_TRUE(succeeds(history.check(count % 10 == 0 ? capacity : 2, *game->workers)));
            if (count % 23 == 0) ASSERT_TRUE(succeeds(history.rewind(std::min(history.size(), 9U))));
            ASSERT_EQ(state_hash(game->world), hashes[game->schedule.ticks()]) << "tick " << game->schedule.ticks();
        }
        game->tick();
        EXPECT_THAT(game->alerts, ElementsAre(HasSubstr(Town::file({2, 1}))));
    }
}

TEST_F(Repeating, InARollbackOfFilesThatCameWhenTheyHadFinished) {
    const std::unique_ptr<Game> game = make();
    game->assets().set_arrival(Arrival::when_finished());
    game->settings().read_ticks = 1;
    History history(game->schedule, 8);
    for (std::size_t tick = 1; tick <= length; ++tick) {
        if (tick % 4 == 0) game->assets().wait_for_io();
        ASSERT_TRUE(succeeds(history.tick(*game->workers)));
        ASSERT_TRUE(succeeds(history.check(tick % 3 == 0 ? 8 : 0, *game->workers)));
    }
    EXPECT_GT(game->streaming().stored_entities(), 0);
}

} // namespace
} // namespace orrery
