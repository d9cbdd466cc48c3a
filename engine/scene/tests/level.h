#pragma once

#include <orrery/scene/model.h>
#include <orrery/scene/prefab.h>
#include <orrery/scene/scene_files.h>
#include <orrery/scene/simulation.h>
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
    int armour = 0;
};

struct Links {
    Entity one;
    std::vector<Entity> many;
    SoftRef soft;
    std::vector<SoftRef> softs;
};

struct Glowing {};

/// One run of a game, with its files in `folder`.
struct Level {
    explicit Level(const testing::TemporaryFolder& files, bool knows_health = true) : folder(files) {
        schedule.add_plugin(scene_plugin());
        world.resource<Assets>().set_root(folder.path());
        if (knows_health)
            world.schemas()
                .add<Health>("Health")
                .field(1, "points", &Health::points)
                .field(2, "armour", &Health::armour, {.min = 0});
        world.schemas()
            .add<Links>("Links")
            .field(1, "one", &Links::one)
            .field(2, "many", &Links::many)
            .field(3, "soft", &Links::soft)
            .field(4, "softs", &Links::softs);
        world.schemas().add<Glowing>("Glowing");
    }

    /// Switches to a file that should be fine, and returns its warnings.
    std::vector<std::string> open(const std::string& name) {
        const Result<AddedScene> added = switch_scene(world, folder.path() / name);
        EXPECT_TRUE(succeeds(added));
        return added ? added->warnings : std::vector<std::string>{};
    }

    /// Returns the bytes.
    std::string save(const std::string& name) {
        EXPECT_TRUE(succeeds(save_scene(world, world.current_scene(), folder.path() / name)));
        return folder.read(name);
    }

    std::string refusal(const std::string& name) {
        const std::uint64_t before = state_hash(world);
        const Result<AddedScene> added = switch_scene(world, folder.path() / name);
        EXPECT_EQ(state_hash(world), before);
        return added.error().message;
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

    const testing::TemporaryFolder& folder;
    World world;
    Schedule schedule{world};
};

} // namespace orrery::fixtures
