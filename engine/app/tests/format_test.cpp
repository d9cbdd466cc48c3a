// Files as each format version wrote them. They are never written again: every later version must open them whole.

#include <orrery/orrery.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using testing::succeeds;

enum class Mood : std::uint8_t { Calm, Angry };

struct Stats {
    int level = 0;
    float luck = 1;
};

struct Everything {
    bool flag = false;
    std::int8_t small = 0;
    std::uint64_t large = 0;
    double real = 0;
    Mood mood{};
    std::array<int, 2> pair{};
    std::vector<Stats> history;
    std::optional<int> maybe;
    Entity target;
    SoftRef home;
    Handle<Model> model;
};

class FormatVersion1 : public ::testing::Test {
public:
    FormatVersion1() {
        app.schemas().add<Mood>("Mood").enumerator("Calm", Mood::Calm).enumerator("Angry", Mood::Angry);
        app.schemas().add<Stats>("Stats").field(1, "level", &Stats::level).field(2, "luck", &Stats::luck);
        app.schemas()
            .add<Everything>("Everything")
            .field(1, "flag", &Everything::flag)
            .field(2, "small", &Everything::small)
            .field(3, "large", &Everything::large)
            .field(4, "real", &Everything::real)
            .field(5, "mood", &Everything::mood)
            .field(6, "pair", &Everything::pair)
            .field(7, "history", &Everything::history)
            .field(8, "maybe", &Everything::maybe)
            .field(9, "target", &Everything::target)
            .field(10, "home", &Everything::home)
            .field(11, "model", &Everything::model);
        app.assets().set_root(folder);
        app.add_system("listen", [this](Removed<Stats> gone) { removed.assign(gone.begin(), gone.end()); });
    }

    Entity named(std::string_view id) const { return world.resolve({PersistentId(id)}); }

    void expect_level(const char* name) {
        SCOPED_TRACE(name);
        const Result<std::vector<std::string>> warnings = app.load(folder / name);
        ASSERT_TRUE(succeeds(warnings));
        EXPECT_THAT(*warnings, ::testing::IsEmpty());
        ASSERT_EQ(world.entity_count(), 5U);
        EXPECT_EQ(world.get<Name>(named("hero"))->text, "Héro \"one\"");
        EXPECT_TRUE(world.parent(named("sword")) == named("hero") && !world.active(named("sword")));
        EXPECT_EQ(world.get<WorldBounds>(named("sword"))->max, glm::vec3(14, 2, 2));
        EXPECT_EQ(world.resource<Stats>().level, 42);

        const Everything& it = *world.get<Everything>(named("hero"));
        EXPECT_TRUE(it.flag && it.small == -5 && it.large == ~std::uint64_t{0} && it.real == 0.1 &&
                    it.mood == Mood::Angry);
        EXPECT_TRUE(it.pair[1] == 4 && it.history.at(0).level == 2 && std::signbit(it.history.at(1).luck) &&
                    it.maybe == 7);
        EXPECT_TRUE(it.target == prefab_part(world, named("crate"), "lid") && to_string(it.home.id) == "elsewhere");
        EXPECT_EQ(app.assets().name(it.model), "box.gltf");
        EXPECT_TRUE(world.get<Stats>(it.target)->level == 9 && world.get<Stats>(it.target)->luck == 0.5F);
        EXPECT_EQ(prefab_overrides(world, named("crate"))->size(), 3U);
    }

    std::filesystem::path folder = testing::stored_files("app") / "v1";
    App app;
    World& world = app.world();
    std::vector<Entity> removed;
};

TEST_F(FormatVersion1, ScenesOpenWhole) {
    for (const char* name : {"level.scene.json", "level.scene.bin", "compressed.scene.bin"}) expect_level(name);
}

TEST_F(FormatVersion1, SavesGoOnWhereTheyStopped) {
    for (const char* name : {"save.scene.json", "save.scene.bin"}) {
        ASSERT_NO_FATAL_FAILURE(expect_level(name));
        EXPECT_TRUE(app.schedule().ticks() == 3 && app.schedule().seed() == 11 && app.schedule().step() == 0.25);
        EXPECT_EQ(*world.scene_name(world.scene_of(named("crate"))), "lasting");
        EXPECT_TRUE(world.spawn() == Entity(5, 1));
        ASSERT_TRUE(app.run({.headless = true, .ticks = 1}));
        EXPECT_TRUE(removed == std::vector{Entity(5, 0)});
    }
}

} // namespace
} // namespace orrery
