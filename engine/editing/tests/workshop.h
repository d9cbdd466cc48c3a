#pragma once

#include <orrery/editing/document.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery::fixtures {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using testing::succeeds;

struct Health {
    int points = 100;
    std::optional<glm::vec2> shield;
};

struct Links {
    Entity one;
    std::vector<Entity> many;
    SoftRef soft;
};

struct Fog {
    float density = 0;
};

struct Wind {
    float speed = 0;
};

/// A level with nested prefabs, overrides, references of each kind, and a type and a field that the program lacks.
inline void write_level(const testing::TemporaryFolder& folder) {
    folder.write("door.scene.json", R"({"entities": [
        {"id": "frame", "components": {"Health": {"points": 50}, "Links": {"one": "handle", "soft": "panel"}}},
        {"id": "panel", "parent": "frame", "components": {"Health": {}, "Creak": {"pitch": 3}}},
        {"id": "handle", "parent": "panel", "components": {"orrery.Name": {"text": "Handle"}}},
        {"id": "hinge", "parent": "frame", "active": false}]})");
    folder.write("hut.scene.json", R"({"entities": [
        {"id": "roof", "components": {"Links": {"one": "door/frame"}}},
        {"id": "door", "components": {"orrery.PrefabInstance": {"prefab": "door.scene.json"}}},
        {"id": "door/panel", "components": {"Health": {"points": 9}}}]})");
    folder.write("level.scene.json", R"({"entities": [
        {"id": "guard", "components": {"Health": {"points": 80, "luck": 7},
                                       "Links": {"one": "mast", "many": ["ship", "gate/handle"], "soft": "flag"}}},
        {"id": "ship", "components": {"orrery.Transform": {"position": [10, 0, 0], "scale": [2, 1, 1]}}},
        {"id": "bow", "parent": "ship"},
        {"id": "mast", "parent": "ship", "components": {"Health": {}, "Links": {"one": "guard"},
            "orrery.Transform": {"position": [1, 0, 0], "rotation": [0, 0, 0.38268343, 0.92387953]}}},
        {"id": "flag", "parent": "mast", "active": false, "components": {"Cloth": {"colour": "red"}}},
        {"id": "gate", "parent": "ship", "components": {"orrery.PrefabInstance": {"prefab": "door.scene.json"}}},
        {"id": "gate/frame", "components": {"Health": {"points": 50}}},
        {"id": "gate/hinge", "removed": true},
        {"id": "hut", "components": {"orrery.PrefabInstance": {"prefab": "hut.scene.json"}}},
        {"id": "rock"}],
        "resources": {"Fog": {"density": 0.5}}})");
}

/// One run of an editor, with the level in `folder` open.
struct Workshop {
    explicit Workshop(const testing::TemporaryFolder& files) : folder(files) {
        schedule.add_plugin(scene_plugin());
        world.resource<Assets>().set_root(folder.path());
        Schemas& schemas = world.schemas();
        schemas.add<Health>("Health")
            .field(1, "points", &Health::points, {.min = 0, .max = 100})
            .field(2, "shield", &Health::shield);
        schemas.add<Links>("Links")
            .field(1, "one", &Links::one)
            .field(2, "many", &Links::many)
            .field(3, "soft", &Links::soft);
        schemas.add<Fog>("Fog").field(1, "density", &Fog::density);
        schemas.add<Wind>("Wind").field(1, "speed", &Wind::speed);
        world.set_resource(Wind{});
        if (!exists(folder.path() / "level.scene.json")) write_level(folder);
        EXPECT_TRUE(succeeds(document.open(folder.path() / "level.scene.json")));
    }

    /// Saves under that name, and returns the bytes.
    std::string saved(const std::string& name = "level.scene.json") {
        EXPECT_TRUE(succeeds(document.save_as(folder.path() / name, Overwrite::Yes)));
        return folder.read(name);
    }

    /// By id, or as "instance/part".
    Entity operator[](std::string_view path) const {
        const std::size_t slash = path.find('/');
        const Entity named = world.resolve({PersistentId(path.substr(0, slash))});
        return slash == std::string_view::npos ? named : prefab_part(world, named, path.substr(slash + 1));
    }

    std::vector<Entity> children(Entity parent) const {
        return {world.children(parent).begin(), world.children(parent).end()};
    }

    int points(std::string_view path) const { return world.get<Health>((*this)[path])->points; }
    Result<> set_points(std::string_view path, int value) {
        return edits.set((*this)[path], "Health", "points", value);
    }

    void tick(int count = 1) {
        for (int done = 0; done < count; ++done) EXPECT_TRUE(succeeds(schedule.tick(*workers)));
    }

    const testing::TemporaryFolder& folder;
    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
    World world;
    Schedule schedule{world};
    Document document{schedule, "untitled.scene.json"};
    Edits& edits = document.edits();
};

} // namespace orrery::fixtures

#define ASSERT_OK(result) ASSERT_TRUE(::orrery::testing::succeeds(result))
