#include <orrery/assets/assets.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/serialize/detail/scene_data.h>
#include <orrery/testing/files.h>
#include <orrery/testing/geometry.h>
#include <orrery/testing/results.h>
#include <orrery/world/detail/state_parts.h>
#include <orrery/world/watch.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using detail::encode_world;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::succeeds;

enum class Mood : std::int16_t { Calm = -1, Angry = 5 };
struct Tag {};

struct Plain {
    glm::vec3 value{0};
};

struct Padded {
    bool flag = false;
    double value = 0;
    SoftRef soft;
};

struct Rich {
    std::string text;
    std::vector<Padded> list;
    std::optional<Entity> maybe;
    std::array<std::vector<Entity>, 2> lists;
    std::vector<Tag> tags;
    Mood mood = Mood::Calm;
    SceneId scene;
    Handle<Mesh> mesh;
    int cache = 0;
};

struct Score {
    int points = 0;
};

struct Game {
    Game() {
        Schemas& schemas = world.schemas();
        schemas.add<Mood>("Mood").enumerator("Calm", Mood::Calm).enumerator("Angry", Mood::Angry);
        schemas.add<Tag>("Tag");
        schemas.add<Plain>("Plain").field(1, "value", &Plain::value);
        schemas.add<Padded>("Padded")
            .field(3, "flag", &Padded::flag)
            .field(2, "value", &Padded::value)
            .field(4, "soft", &Padded::soft);
        schemas.add<Rich>("Rich")
            .field(1, "text", &Rich::text)
            .field(2, "list", &Rich::list)
            .field(3, "maybe", &Rich::maybe)
            .field(4, "lists", &Rich::lists)
            .field(5, "tags", &Rich::tags)
            .field(6, "mood", &Rich::mood)
            .field(7, "scene", &Rich::scene)
            .field(8, "mesh", &Rich::mesh)
            .field(9, "cache", &Rich::cache, {.transient = true});
        schemas.add<Score>("Score").field(1, "points", &Score::points);
        mesh = world.emplace_resource<Assets>().add("mesh", Mesh{});
    }

    std::string save(const std::string& name = "game.scene.bin", bool compress = false) {
        std::string bytes;
        EXPECT_TRUE(succeeds(encode_world(world, name, bytes, {.compress = compress})));
        return bytes;
    }

    Result<std::vector<std::string>> load(std::string bytes) {
        const Result<SceneFile> file = SceneFile::parse("game", std::move(bytes), world.schemas());
        return file ? detail::restore_world(world, *file) : file.error();
    }

    /// One random change. It picks entities by their place in the pools, so any difference in order shows.
    void change(RandomStream& random) {
        const auto pick = [&](auto query) {
            std::vector<Entity> all;
            query.each([&](Entity entity, auto&&...) { all.push_back(entity); });
            return all.empty() ? Entity{} : all[random.below(static_cast<std::uint32_t>(all.size()))];
        };
        const Entity node = pick(world.query<With<Transform>>());
        const Entity plain = pick(world.query<const Plain, const Padded>());
        const Entity bounded = pick(world.query<With<WorldBounds>>());
        const Entity any(random.below(60), random.below(3));
        switch (random.below(14)) {
        case 0: world.spawn(Plain{glm::vec3(random.unit())}, Padded{random.chance(0.5), random.unit()}); break;
        case 1: world.spawn(testing::random_transform(random), Tag{}, Mood::Angry); break;
        case 2:
        case 3: world.spawn_child(node, testing::random_transform(random), Bounds{{{}, glm::vec3(1)}}, Plain{}); break;
        case 4:
            world.add(any, Rich{"text \xFF",
                                {{true, -0.0, {world.identify(plain)}}},
                                Entity{},
                                {{{node, any}, {}}},
                                {{}, {}},
                                Mood{3},
                                world.scene_of(node),
                                mesh});
            break;
        case 5: world.destroy(bounded, random.chance(0.5) ? ChildPolicy::Destroy : ChildPolicy::Detach); break;
        case 6: world.destroy(random.chance(0.5) ? plain : pick(world.query<With<PersistentId>>())); break;
        case 7: std::ignore = world.set_parent(bounded, node, KeepTransform::World); break;
        case 8: world.set_active(any, random.chance(0.5)); break;
        case 9: random.chance(0.5) ? world.add(node, Padded{}) : world.remove<Padded>(plain); break;
        case 10:
            world.set_current_scene(random.chance(0.2F) ? world.create_scene("more") : world.scene_of(node));
            break;
        case 11: std::ignore = world.unload_scene(random.chance(0.1F) ? world.scene_of(node) : SceneId{}); break;
        case 12:
            random.chance(0.7F) ? void(world.set_resource(Score{static_cast<int>(node.index())}))
                                : world.remove_resource<Score>();
            break;
        default: world.identify(node);
        }
    }

    std::uint64_t hash() { return world.propagate(), detail::hash_world(world); }

    World world{{.last_generation = 2}}; // So that slots are retired.
    Handle<Mesh> mesh;
};

TEST(Save, ARestoredWorldGoesOnExactlyAsTheOriginalDoesInEitherForm) {
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        SCOPED_TRACE(seed);
        RandomStream random(seed);
        Game original;
        if (seed % 4 < 2) ASSERT_TRUE((original.world.group<Plain, Padded>()));
        for (int step = 0; step < 300; ++step) original.change(random);
        const std::string bytes = original.save(seed % 3 == 0 ? "game.scene.json" : "game.scene.bin", seed % 3 == 1);

        Game restored; // It has a life of its own to forget.
        RandomStream other(~seed);
        for (int step = 0; step < 100; ++step) restored.change(other);
        ASSERT_TRUE(succeeds(restored.load(bytes)));
        ASSERT_EQ(detail::hash_world(restored.world), original.hash());
        ASSERT_TRUE(restored.save() == original.save());

        RandomStream same = random;
        for (int step = 0; step < 200; ++step) {
            original.change(random);
            restored.change(same);
            if (step % 20 == 19) ASSERT_EQ(restored.hash(), original.hash()) << "after step " << step;
        }
    }
}

TEST(Save, ASaveGoesThroughTheOtherFormAndBackUnchanged) {
    const testing::TemporaryFolder folder;
    RandomStream random(1);
    Game game;
    for (int step = 0; step < 300; ++step) game.change(random);
    ASSERT_TRUE(succeeds(detail::save_world(game.world, folder.path() / "a.scene.bin", {{40, 7, 0.125}})));
    const World knows_nothing;
    ASSERT_TRUE(succeeds(SceneFile::read(folder.path() / "a.scene.bin", knows_nothing.schemas())
                             ->write(folder.path() / "b.scene.JSON")));
    const Result<SceneFile> text = SceneFile::read(folder.path() / "b.scene.JSON", knows_nothing.schemas());
    ASSERT_TRUE(succeeds(text));
    EXPECT_TRUE(folder.read("b.scene.JSON").starts_with('{'));
    EXPECT_EQ(text->moment(), (SavedMoment{40, 7, 0.125}));
    Game restored;
    ASSERT_TRUE(succeeds(detail::restore_world(restored.world, *text)));
    EXPECT_EQ(restored.hash(), game.hash());
}

TEST(Save, WatchersOutsideTheSimulationSeeEverythingReplaced) {
    Game game;
    const Entity kept = game.world.spawn(Plain{});
    const std::string bytes = game.save();
    const Entity later = game.world.spawn(Plain{});
    Watch<Added<Plain>> added(game.world);
    Watch<Removed<Plain>> removed(game.world);
    (void)added.poll();
    const Score& score = game.world.set_resource(Score{1});
    const std::string with_score = game.save();
    game.world.resource<Score>().points = 2;

    ASSERT_TRUE(succeeds(game.load(with_score)));
    EXPECT_EQ(score.points, 1) << "a reference to a resource outlasts a restore";
    (void)removed.poll();
    ASSERT_TRUE(succeeds(game.load(bytes)));
    EXPECT_EQ(game.world.epoch(), 2U);
    EXPECT_FALSE(game.world.alive(later) || game.world.find_resource<Score>());
    EXPECT_EQ(added.poll().count(), 1U);
    const Removed<Plain> gone = removed.poll();
    EXPECT_TRUE(std::ranges::equal(gone, std::array{kept, later}));
}

TEST(Save, HooksRebuildTransientFieldsOnceTheWorldIsWhole) {
    Game game;
    const Entity placed = game.world.spawn_child(game.world.spawn(Transform::at(10, 0, 0)), Transform::at(2, 0, 0));
    const Entity rich = game.world.spawn(Rich{.maybe = placed, .cache = 99});
    const std::string bytes = game.save();
    ASSERT_TRUE(succeeds(game.load(bytes)));
    EXPECT_EQ(game.world.get<Rich>(rich)->cache, 0);
    game.world.schemas().on_load<Rich>([](World& world, Entity entity) {
        world.edit<Rich>(entity)->cache =
            static_cast<int>(world.get<WorldTransform>(*world.get<Rich>(entity)->maybe)->position().x);
    });
    ASSERT_TRUE(succeeds(game.load(bytes)));
    EXPECT_EQ(game.world.get<Rich>(rich)->cache, 12);
}

TEST(Save, NamesWhatItLeavesOut) {
    struct Forgotten {};
    Game game;
    game.world.spawn(Forgotten{}, Plain{});
    std::string bytes;
    EXPECT_THAT(encode_world(game.world, "game", bytes)->left_out, ElementsAre(type_key<Forgotten>));
}

TEST(Save, AFailedLoadLeavesTheWorldAsItWas) {
    RandomStream random(3);
    Game saved;
    saved.world.spawn(Plain{}, Rich{.mesh = saved.world.resource<Assets>().add("other mesh", Mesh{})});
    const std::string bytes = saved.save();
    Game game;
    for (int step = 0; step < 100; ++step) game.change(random);
    const std::string before = game.save();
    EXPECT_THAT(game.load(bytes).error().message,
                AllOf(HasSubstr("game: entity 0v0, Rich.mesh"), HasSubstr("no asset named \"other mesh\"")));
    EXPECT_FALSE(game.load(bytes.substr(0, bytes.size() - 1)));
    EXPECT_THAT(game.load(R"({"entities": []})").error().message, HasSubstr("is a scene, not a save"));
    EXPECT_TRUE(game.save() == before);
    EXPECT_EQ(game.world.epoch(), 0U);
}

// A checksum stops accidents before this. What gets past it must still not reach an object.
TEST(Save, RowsOfAnyBytesAreRefusedOrGiveAWorldThatSavesAgain) {
    RandomStream random(5);
    Game game;
    for (int step = 0; step < 150; ++step) game.change(random);
    const SceneFile good = *SceneFile::parse("game", game.save(), game.world.schemas());
    int refused = 0;
    for (int round = 0; round < 300; ++round) {
        detail::SceneData data = good.data();
        detail::StoredColumn& column = data.columns[random.below(static_cast<std::uint32_t>(data.columns.size()))];
        detail::Bytes bytes(column.values.begin(), column.values.end());
        if (bytes.empty() || random.chance(0.2F)) {
            bytes.resize(random.below(static_cast<std::uint32_t>(bytes.size()) + 9));
        } else {
            bytes[random.below(static_cast<std::uint32_t>(bytes.size()))] = static_cast<std::byte>(random.bits());
        }
        column.values = std::move(bytes);
        const std::uint64_t before = game.hash();
        if (detail::restore_world(game.world, SceneFile(std::move(data), "game"))) {
            ASSERT_TRUE(succeeds(game.load(game.save())));
        } else {
            ++refused;
            ASSERT_EQ(game.hash(), before);
        }
    }
    EXPECT_GT(refused, 50);
    EXPECT_LT(refused, 250);
}

TEST(Save, IsRefusedOnceItHasMoreRetiredSlotsThanALoadTakes) {
    World world({.last_generation = 0});
    std::vector<Entity> spent(1 << 20);
    world.spawn_many(spent, Tag{});
    world.destroy(spent);
    std::string bytes;
    EXPECT_TRUE(succeeds(encode_world(world, "old.scene.bin", bytes)));
    world.destroy(world.spawn());
    EXPECT_THAT(encode_world(world, "old.scene.bin", bytes).error().message, HasSubstr("slots are retired"));
}

} // namespace
} // namespace orrery
