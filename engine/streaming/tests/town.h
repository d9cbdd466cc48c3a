#pragma once

#include <orrery/platform/worker_pool.h>
#include <orrery/scene/origin.h>
#include <orrery/streaming/streaming.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

#include <format>
#include <map>

namespace orrery::fixtures {

namespace fs = std::filesystem;
using testing::succeeds;

inline constexpr CellGrid grid{16};
/// It loads its own cell and the eight around it.
inline const StreamingSource near_source{.load_radius = 0, .visible_radius = 0, .active_radius = 0, .hysteresis = 0};

inline constexpr std::string_view triangle = R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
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

inline SoftRef soft(std::string_view id) {
    return {PersistentId(id)};
}

inline std::string drawn(const std::string& model) {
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

} // namespace orrery::fixtures
