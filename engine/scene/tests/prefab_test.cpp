#include "level.h"

#include <orrery/core/random.h>
#include <orrery/serialize/detail/save_world.h>

namespace orrery {
namespace {

using namespace fixtures;
using Kind = PrefabOverride::Kind;

std::string instance(const std::string& id, const std::string& file) {
    return R"({"id": ")" + id + R"(", "components": {"orrery.PrefabInstance": {"prefab": ")" + file +
           R"(.scene.json"}}})";
}

class Prefabs : public ::testing::Test {
public:
    Prefabs() {
        write_door(10, 1);
        write("house", instance("front", "door") + ',' + instance("back", "door") + R"(,
            {"id": "back/handle", "components": {"Health": {"points": 20}}},
            {"id": "bell", "components": {"Links": {"one": "front/handle"}}})");
        write("street", instance("a", "house") + ',' + instance("b", "house"));
    }

    void write(const std::string& name, const std::string& entities) const {
        folder.write(name + ".scene.json", R"({"entities": [)" + entities + "]}");
    }

    void write_door(int points, int armour, const std::string& more = "") const {
        write("door", R"({"id": "panel", "components": {"Glowing": {}, "Links": {"one": "handle", "soft": "handle"}}},
            {"id": "handle", "parent": "panel", "components": {"Health": {"points": )" +
                          std::to_string(points) + R"(, "armour": )" + std::to_string(armour) +
                          R"(}}}, {"id": "sign", "parent": "panel"})" + more);
    }

    static std::pair<int, int> health(const Level& of, std::string_view path) {
        const auto* const found = of.world.get<Health>(of[path]);
        return found ? std::pair(found->points, found->armour) : std::pair(-1, -1);
    }

    testing::TemporaryFolder folder;
    Level level{folder};
    World& world = level.world;
};

TEST_F(Prefabs, NestWithTheirOverridesAndReferences) {
    EXPECT_THAT(level.open("street.scene.json"), IsEmpty());
    EXPECT_EQ(world.entity_count(), 2 * (1 + 2 * 4 + 1U));
    EXPECT_EQ(health(level, "a/front/handle"), std::pair(10, 1));
    EXPECT_EQ(health(level, "b/back/handle"), std::pair(20, 1));
    const Links& links = *world.get<Links>(level["b/back/panel"]);
    EXPECT_TRUE(links.one == level["b/back/handle"] && world.resolve(links.soft) == links.one);
    EXPECT_TRUE(world.get<Links>(level["b/bell"])->one == level["b/front/handle"]);
    EXPECT_THAT(*prefab_overrides(world, level["a"]), IsEmpty());
    EXPECT_THAT(level.save("again.scene.json"), Not(HasSubstr("a/")));
}

TEST_F(Prefabs, AreMadeFromASubtreeAndSpawnedOrClonedWithIdsOfTheirOwn) {
    const Entity root = world.spawn(Transform::at(1, 0, 0));
    ASSERT_TRUE(world.identify(world.spawn_child(root, Health{3}), PersistentId("lid")));
    ASSERT_TRUE(succeeds(save_subtree(world, root, folder.path() / "crate.scene.bin")));
    const Entity spawned = *spawn_prefab(world, *load_prefab(world, "crate.scene.bin"), Transform::at(10, 0, 0));
    const Entity cloned = *clone(world, spawned);
    world.propagate();
    for (const Entity crate : {spawned, cloned}) {
        const Entity lid = prefab_part(world, crate, "lid");
        EXPECT_TRUE(world.parent(world.parent(lid)) == crate);
        EXPECT_EQ(world.get<WorldTransform>(lid)->position().x, 11);
        EXPECT_THAT(*prefab_overrides(world, crate), IsEmpty());
    }
    EXPECT_FALSE(world.has<PrefabPart>(*clone(world, prefab_part(world, spawned, "lid"))));
}

TEST_F(Prefabs, OverridesSurviveAnEditOfTheBaseAndEverythingElseFollowsIt) {
    level.open("street.scene.json");
    world.edit<Health>(level["a/front/handle"])->points = 55;
    ASSERT_TRUE(world.identify(world.spawn(Links{level["b/front/sign"]}), PersistentId("cat")));
    level.save("street.scene.json");
    level.save("street.scene.bin");
    const Entity handle = level["a/front/handle"];
    write_door(11, 2, R"(, {"id": "lock", "parent": "panel"})");

    Level from_text(folder);
    Level from_binary(folder);
    from_text.open("street.scene.json");
    from_binary.open("street.scene.bin");
    ASSERT_TRUE(succeeds(reload_prefabs(world)));
    EXPECT_TRUE(level["a/front/handle"] == handle);
    for (const Level* each : {&from_text, &from_binary, &level}) {
        EXPECT_EQ(health(*each, "a/front/handle"), std::pair(55, 2));
        EXPECT_EQ(health(*each, "a/back/handle"), std::pair(20, 2));
        EXPECT_EQ(health(*each, "b/front/handle"), std::pair(11, 2));
        EXPECT_TRUE((*each)["b/back/lock"]);
        EXPECT_TRUE(each->world.get<Links>((*each)["cat"])->one == (*each)["b/front/sign"]);
    }
}

TEST_F(Prefabs, AnOverrideStaysOneWhileItHappensToEqualTheBase) {
    write("room", instance("d", "door") + R"(, {"id": "d/handle", "components": {"Health": {"points": 10}}})");
    level.open("room.scene.json");
    level.save("room.scene.json");
    write_door(99, 5);
    Level other(folder);
    other.open("room.scene.json");
    EXPECT_EQ(health(other, "d/handle"), std::pair(10, 5));
}

TEST_F(Prefabs, EveryKindOfOverrideIsListedSavedAndReverted) {
    write("room", instance("h", "house"));
    level.open("room.scene.json");
    const std::string untouched = level.save("room.scene.json");
    world.edit<Health>(level["h/back/handle"])->armour = 9;
    world.add(level["h/bell"], Glowing{});
    world.remove<Glowing>(level["h/back/panel"]);
    world.destroy(level["h/front/panel"]);
    ASSERT_TRUE(world.set_parent(level["h/back/sign"], level["h/bell"]));
    world.set_active(level["h/back"], false);
    ASSERT_TRUE(world.identify(world.spawn_child(level["h/back/panel"]), PersistentId("sticker")));
    const std::vector<PrefabOverride> expected{
        {Kind::RemovedPart, "front/panel"},
        {Kind::Activity, "back"},
        {Kind::RemovedComponent, "back/panel", "Glowing"},
        {Kind::Field, "back/handle", "Health", "armour"},
        {Kind::Parent, "back/sign"},
        {Kind::AddedComponent, "bell", "Glowing"},
    };
    EXPECT_EQ(*prefab_overrides(world, level["h"]), expected);

    const std::string saved = level.save("room.scene.json");
    Level other(folder);
    EXPECT_THAT(other.open("room.scene.json"), IsEmpty());
    EXPECT_EQ(other.save("again.scene.json"), saved);
    EXPECT_TRUE(other.children(other["h/back/panel"]) == (std::vector{other["h/back/handle"], other["sticker"]}));
    for (auto next = expected.begin(); next != expected.end(); ++next) {
        EXPECT_EQ(*prefab_overrides(other.world, other["h"]), std::vector(next, expected.end()));
        ASSERT_TRUE(succeeds(revert_override(other.world, other["h"], *next)));
    }
    EXPECT_THAT(revert_override(other.world, other["h"], expected[0]).error().message, HasSubstr("no such override"));
    ASSERT_TRUE(succeeds(revert_overrides(world, level["h"])));
    for (Level* each : {&other, &level}) {
        EXPECT_EQ(health(*each, "h/back/handle"), std::pair(20, 1));
        EXPECT_TRUE(each->world.get<Links>((*each)["h/bell"])->one == (*each)["h/front/handle"]);
        EXPECT_TRUE(each->world.destroy((*each)["sticker"]));
        EXPECT_EQ(each->save("again.scene.json"), untouched);
    }
}

/// What each entity is, by id, whatever its handle and its place among its siblings.
std::map<std::string, std::string> describe_all(Level& level) {
    const World& world = level.world;
    const auto name = [&](Entity entity) {
        return world.alive(entity) ? to_string(*world.get<PersistentId>(entity)) : "-";
    };
    std::map<std::string, std::string> all;
    for (const auto [entity, id] : world.registry().view<PersistentId>().each()) {
        std::string& text = all[to_string(id)] = name(world.parent(entity)) + (world.active(entity) ? " on" : " off");
        if (const auto* const health = world.get<Health>(entity))
            text += " health " + std::to_string(health->points) + ' ' + std::to_string(health->armour);
        if (const auto* const links = world.get<Links>(entity))
            text += " links " + name(links->one) + ' ' + name(world.resolve(links->soft));
        if (const auto* const placed = world.get<Transform>(entity); placed && placed->position.x != 0)
            text += " at " + std::to_string(placed->position.x);
        text += world.has<Glowing>(entity) ? " glowing" : "";
    }
    return all;
}

TEST_F(Prefabs, WhateverIsDoneToInstancesComesBackFromTheFile) {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        SCOPED_TRACE(seed);
        RandomStream random(seed);
        Level edited(folder);
        edited.open("street.scene.json");
        World& it = edited.world;
        const auto pick = [&] {
            const auto ids = it.registry().view<PersistentId>();
            return ids.empty() ? Entity{}
                               : *std::next(ids.begin(), random.below(static_cast<std::uint32_t>(ids.size())));
        };
        for (int step = 0; step < 14; ++step) {
            const Entity entity = pick();
            const Entity other = pick();
            switch (random.below(10)) {
            case 0: it.add(entity, Health{step}, Transform::at(1, 2, 3)); break;
            case 1: it.add(entity, Links{other, {}, {it.identify(pick())}}, Glowing{}); break;
            case 2: it.remove<Health>(entity) || it.remove<Glowing>(entity); break;
            case 3: it.destroy(entity, random.chance(0.5) ? ChildPolicy::Destroy : ChildPolicy::Detach); break;
            case 4: std::ignore = it.set_parent(entity, random.chance(0.8F) ? other : Entity{}); break;
            case 5: it.set_active(entity, false); break;
            case 6: it.identify(it.spawn_child(entity, Links{other})); break;
            case 7: std::ignore = clone(it, entity); break;
            case 8: std::ignore = revert_overrides(it, edited["a"]); break;
            default: ASSERT_TRUE(succeeds(reload_prefabs(it)));
            }
        }
        const std::string name = seed % 2 == 0 ? "edited.scene.json" : "edited.scene.bin";
        edited.save(name);
        Level loaded(folder);
        EXPECT_THAT(loaded.open(name), IsEmpty());
        ASSERT_EQ(describe_all(loaded), describe_all(edited));
    }
}

TEST_F(Prefabs, AnInstanceIsStillOneAfterASaveOfTheWholeWorld) {
    level.open("street.scene.json");
    world.edit<Health>(level["a/front/handle"])->points = 55;
    ASSERT_TRUE(succeeds(detail::save_world(world, folder.path() / "save")));
    Level other(folder);
    ASSERT_TRUE(
        succeeds(detail::restore_world(other.world, *SceneFile::read(folder.path() / "save", other.world.schemas()))));
    EXPECT_EQ(state_hash(other.world), state_hash(world));
    EXPECT_EQ(other.save("b.scene.json"), level.save("a.scene.json"));
}

TEST_F(Prefabs, OverridesFollowAMigrationAndOutlastAProgramThatLacksTheirType) {
    write("room", instance("d", "door") + ',' + instance("e", "door") + R"(,
        {"id": "d/handle", "components": {"Health": {"points": 7}}}, {"id": "e/handle", "without": ["Health"]})");
    level.open("door.scene.json");
    level.save("door.scene.json");
    level.open("room.scene.json");
    const std::string saved = level.save("room.scene.json");
    Level lacking(folder, false);
    lacking.open("room.scene.json");
    EXPECT_EQ(lacking.save("again.scene.json"), saved);

    struct Life {
        float share = 0;
        int armour = 0;
    };
    Level later(folder, false);
    later.world.schemas()
        .add<Life>("Health", {.version = 2})
        .field(3, "share", &Life::share)
        .field(2, "armour", &Life::armour);
    later.world.schemas().add_migration<Life>(1, [](FieldRecord& fields) { fields[3] = fields.at(1).number() / 100; });
    later.open("room.scene.json");
    EXPECT_EQ(*prefab_overrides(later.world, later["d"]),
              (std::vector<PrefabOverride>{{Kind::Field, "handle", "Health", "share"}}));
    EXPECT_FLOAT_EQ(later.world.get<Life>(later["d/handle"])->share, 0.07F);
    EXPECT_EQ(later.world.get<Life>(later["d/handle"])->armour, 1);
}

TEST_F(Prefabs, APartThatTheBaseHasLostIsReportedAndWhatHungOnItStays) {
    write("room",
          instance("d", "door") + R"(, {"id": "d/handel", "active": false}, {"id": "key", "parent": "d/handel"})");
    EXPECT_THAT(level.open("room.scene.json"),
                ElementsAre(AllOf(HasSubstr("d/handel"), HasSubstr("did you mean \"handle\""))));
    EXPECT_TRUE(world.parent(level["key"]) == level["d"] && world.active(level["key"]));
    write("room", instance("door1", "door") + R"(, {"id": "dor1/handle", "active": false})");
    EXPECT_THAT(level.refusal("room.scene.json"), HasSubstr("did you mean \"door1\""));
}

TEST_F(Prefabs, AReloadReportsTheOverridesOfAPartThatTheBaseHasLost) {
    write("room", instance("d", "door") + ',' + instance("e", "door"));
    level.open("room.scene.json");
    world.edit<Health>(level["d/handle"])->points = 55;
    write("door", R"({"id": "panel"})");
    EXPECT_THAT(*reload_prefabs(world), ElementsAre(AllOf(HasSubstr("\"d\""), HasSubstr("lost the part \"handle\""))));
}

TEST_F(Prefabs, ASwitchSeesAnEditOfTheBaseUnlessAnInstanceOutlastsIt) {
    level.open("street.scene.json");
    level.open("door.scene.json");
    world.edit<Health>(level["handle"])->points = 33;
    level.save("door.scene.json");
    level.open("street.scene.json");
    EXPECT_EQ(health(level, "a/front/handle"), std::pair(33, 1));

    write_door(44, 1);
    write("bad", instance("a", "house") + ',' + instance("b", "gone"));
    EXPECT_THAT(level.refusal("bad.scene.json"), HasSubstr("gone.scene.json"));
    EXPECT_THAT(*prefab_overrides(world, level["a"]), IsEmpty());

    const Entity lasting = level["a"];
    ASSERT_TRUE(world.move_to_scene(lasting, world.create_scene("lasting")));
    level.open("street.scene.json");
    EXPECT_THAT(*prefab_overrides(world, lasting), IsEmpty());
}

TEST_F(Prefabs, OneThatWasPreloadedIsNotReadAgainAfterASwitchThatDoesNotUseIt) {
    const Handle<Prefab> door = *load_prefab(world, "door.scene.json");
    std::filesystem::remove(folder.path() / "door.scene.json");
    write("room", "{}");
    level.open("room.scene.json");
    EXPECT_TRUE(succeeds(spawn_prefab(world, door)));
}

TEST_F(Prefabs, APartThatIsGivenAPrefabIsReported) {
    write("hatch", "{}");
    write("room", instance("h", "house") + ',' + instance("h/front", "hatch") + ',' + instance("h/bell", "hatch") +
                      ',' + instance("h/back", "door"));
    EXPECT_THAT(level.open("room.scene.json"),
                ElementsAre(HasSubstr("\"h/front\": a part cannot"), HasSubstr("\"h/bell\": a part cannot")));
}

TEST_F(Prefabs, ASaveKeepsTheUnknownFieldsOfAPartBesideThoseThatItOverrides) {
    write("room", instance("d", "door") + R"(, {"id": "d/handle", "components": {"Health": {"points": 7}}})");
    // First as bare JSON, and then with the schemas in the files.
    for (const bool described : {false, true}) {
        for (const char* name : {"door.scene.json", "room.scene.json"}) {
            if (described) level.open(name), level.save(name);
        }
        Level lacking(folder, false);
        lacking.open("room.scene.json");
        ASSERT_TRUE(succeeds(reload_prefabs(lacking.world)));
        ASSERT_TRUE(succeeds(detail::save_world(lacking.world, folder.path() / "save.json")));
        Level other(folder);
        const Result<SceneFile> save = SceneFile::read(folder.path() / "save.json", other.world.schemas());
        ASSERT_TRUE(succeeds(save) && succeeds(detail::restore_world(other.world, *save)));
        EXPECT_EQ(health(other, "d/handle"), std::pair(7, 1)) << described;
    }

    write("door", R"({"id": "handle", "components": {"Health": {"points": 1, "grip": 3}}})");
    level.open("room.scene.json");
    ASSERT_TRUE(succeeds(detail::save_world(world, folder.path() / "save.json")));
    EXPECT_THAT(folder.read("save.json"), HasSubstr(R"("grip": 3)"));
    EXPECT_THAT(level.save("room.scene.json"), Not(HasSubstr("grip")));
}

TEST_F(Prefabs, CyclesAreRefusedAndAFailedReloadChangesNothing) {
    level.open("street.scene.json");
    EXPECT_THAT(save_subtree(world, level["a"], folder.path() / "door.scene.json").error().message,
                HasSubstr("instance of itself"));
    write("door", instance("loop", "house"));
    const std::uint64_t before = state_hash(world);
    EXPECT_THAT(reload_prefabs(world).error().message,
                AllOf(HasSubstr("door.scene.json"), HasSubstr("instance of itself")));
    EXPECT_EQ(state_hash(world), before);
    EXPECT_THAT(*prefab_overrides(world, level["a"]), IsEmpty());
    Level other(folder);
    EXPECT_THAT(other.refusal("street.scene.json"), HasSubstr("instance of itself"));
    write_door(1, 1);
    other.open("street.scene.json");
}

TEST_F(Prefabs, NestingAndExpansionHaveLimits) {
    write("deep33", "{}");
    for (int depth = 0; depth < 33; ++depth)
        write("deep" + std::to_string(depth), instance("x", "deep" + std::to_string(depth + 1)));
    EXPECT_THAT(level.refusal("deep0.scene.json"), HasSubstr("nest more than 32 deep"));
    level.open("deep1.scene.json");

    std::string many = "{}";
    std::string instances = instance("x", "many");
    for (int count = 0; count < 4000; ++count)
        many += ",{}", instances += ',' + instance(std::to_string(count), "many");
    write("many", many);
    write("square", instances);
    EXPECT_THAT(level.refusal("square.scene.json"), HasSubstr("more than 16000000 entities"));
}

} // namespace
} // namespace orrery
