#include "level.h"

#include <orrery/serialize/detail/save_world.h>

namespace orrery {
namespace {

using namespace fixtures;

class SceneFiles : public ::testing::Test {
public:
    testing::TemporaryFolder folder;
    Level level{folder};
    World& world = level.world;
};

TEST_F(SceneFiles, EachInstanceOfASceneRefersToItsOwnEntitiesAndTheRestIsNullOrUnresolved) {
    const Entity a = world.spawn(Health{1});
    const Entity dead = world.spawn();
    const Entity unsaved = world.spawn();
    ASSERT_TRUE(world.move_to_scene(unsaved, world.create_scene("other")));
    world.spawn(Links{a, {dead, a, unsaved}, {world.identify(a)}, {{world.identify(dead)}, {world.identify(unsaved)}}});
    world.destroy(dead);

    for (const char* name : {"level.scene.json", "level.scene.bin"}) {
        EXPECT_EQ(save_scene(world, world.current_scene(), folder.path() / name)->outside_references, 1U);
        Level other(folder);
        // These have the very handles that the dead and the unsaved entity had.
        for (int count = 0; count < 4; ++count) other.world.spawn();
        for (const bool second : {false, true}) {
            const Result<AddedScene> added = add_scene(other.world, folder.path() / name);
            ASSERT_TRUE(succeeds(added));
            ASSERT_EQ(added->roots.size(), 2U);
            const bool a_first = other.world.has<Health>(added->roots[0]);
            const Entity own = added->roots[a_first ? 0 : 1];
            const Links& links = *other.world.get<Links>(added->roots[a_first ? 1 : 0]);
            EXPECT_EQ(added->new_ids, second);
            EXPECT_TRUE(links.one == own && other.world.resolve(links.soft) == own);
            EXPECT_TRUE(links.many == (std::vector{Entity{}, own, Entity{}}));
            for (const SoftRef soft : links.softs) EXPECT_TRUE(soft && !other.world.resolve(soft));
            EXPECT_EQ(*other.world.scene_name(other.world.scene_of(own)), "level");
        }
    }
}

TEST_F(SceneFiles, ARelativePathStartsFromTheAssetRoot) {
    const Entity crate = world.spawn(Health{7});
    ASSERT_TRUE(succeeds(save_scene(world, world.current_scene(), "level.scene.json")));
    ASSERT_TRUE(succeeds(save_subtree(world, crate, "crate.scene.bin")));
    EXPECT_TRUE(exists(folder.path() / "level.scene.json") && exists(folder.path() / "crate.scene.bin"));

    Level other(folder);
    EXPECT_TRUE(succeeds(load_prefab(other.world, "crate.scene.bin")));
    for (const Result<AddedScene>& added :
         {switch_scene(other.world, "level.scene.json"), add_scene(other.world, "crate.scene.bin")}) {
        ASSERT_TRUE(succeeds(added));
        EXPECT_EQ(other.world.get<Health>(added->roots.at(0))->points, 7);
    }
    EXPECT_THAT(add_scene(world, "gone.scene.json").error().message,
                HasSubstr((world.resource<Assets>().root() / "gone.scene.json").string()));
}

TEST_F(SceneFiles, ADuplicateRemapsItsInnerReferencesAndKeepsItsOuterOnes) {
    struct Bare {
        int value;
    };
    const Entity outside = world.spawn(Transform::at(10, 0, 0));
    const Entity root = world.spawn_child(outside, Transform::at(2, 0, 0), Name{"root"}, Bare{7});
    const Entity inner = world.spawn_child(root, Health{5}, Bounds{{{}, glm::vec3(1)}});
    world.set_active(world.spawn_child(root), false);
    world.add(root, Links{inner, {outside, root}, {world.identify(inner)}, {{world.identify(outside)}}});
    world.schemas().on_load<Links>(
        [&](World& loaded, Entity entity) { EXPECT_EQ(loaded.parent(loaded.get<Links>(entity)->one), entity); });

    const Entity copy = *clone(world, root);
    const std::vector<Entity> children = level.children(copy);
    ASSERT_EQ(children.size(), 2U);
    const Links& links = *world.get<Links>(copy);
    EXPECT_TRUE(level.children(outside) == (std::vector{root, copy}));
    EXPECT_TRUE(links.one == children[0] && links.many == (std::vector{outside, copy}));
    EXPECT_TRUE(world.resolve(links.soft) == children[0] && world.resolve(links.softs[0]) == outside);
    EXPECT_TRUE(world.resolve(world.get<Links>(root)->soft) == inner);
    EXPECT_TRUE(world.get<Name>(copy)->text == "root" && world.get<Bare>(copy)->value == 7 &&
                !world.active(children[1]));
    world.propagate();
    EXPECT_EQ(world.get<WorldBounds>(children[0])->max.x, 13);
}

TEST_F(SceneFiles, WhatCannotBeCopiedStopsACloneUnlessItHasASchema) {
    struct Owner {
        std::unique_ptr<int> handle;
        std::string file;
    };
    const Entity root = world.spawn();
    world.spawn_child(root, Owner{std::make_unique<int>(), "a.wav"});
    EXPECT_THAT(clone(world, root).error().message, HasSubstr("Owner has no schema"));
    EXPECT_EQ(world.entity_count(), 2U);
    world.schemas().add<Owner>("Owner").field(1, "file", &Owner::file);
    const Owner& copy = *world.get<Owner>(level.children(*clone(world, root)).at(0));
    EXPECT_TRUE(copy.file == "a.wav" && !copy.handle);
}

TEST_F(SceneFiles, ASoftReferenceResolvesEachTimeItsTargetIsLoaded) {
    folder.write("town.scene.json", R"({"entities": [{"id": "key", "components": {"Links": {"soft": "gate"}}}]})");
    folder.write("castle.scene.json", R"({"entities": [{"id": "gate"}]})");
    EXPECT_THAT(level.open("town.scene.json"), IsEmpty());
    const SoftRef gate = world.get<Links>(level["key"])->soft;
    for (int round = 0; round < 2; ++round) {
        EXPECT_FALSE(world.resolve(gate));
        const AddedScene castle = *add_scene(world, folder.path() / "castle.scene.json");
        EXPECT_TRUE(world.resolve(gate) == castle.roots.at(0));
        ASSERT_TRUE(world.unload_scene(castle.scene));
    }
}

TEST_F(SceneFiles, SwitchingEndsEveryHandleOfTheOldSceneAndKeepsTheIdsOfOneThatStartsOver) {
    folder.write("a.scene.json", R"({"entities": [{"id": "b", "parent": "a"}, {"id": "a", "active": false}]})");
    const Entity player = world.spawn();
    ASSERT_TRUE(world.move_to_scene(player, world.create_scene("lasting")));
    level.open("a.scene.json");
    const Entity before = level["b"];
    level.open("a.scene.json");
    EXPECT_TRUE(!world.alive(before) && world.alive(player) && world.entity_count() == 3);
    EXPECT_TRUE(world.parent(level["b"]) == level["a"] && !world.active(level["b"]));
}

TEST_F(SceneFiles, AFailedSwitchLeavesTheWorldAsItWas) {
    world.spawn(Health{});
    const std::pair<const char*, const char*> cases[] = {
        {R"({"entities": [{}, {"id": "x", "components": {"Health": {"points": "many"}}}]})", "Health.points"},
        {R"({"entities": [{}, {"id": "x", "components": {"orrery.MeshInstance": {"mesh": "gone.glb#mesh/0"}}}]})",
         "gone.glb"},
        {R"({"entities": [{"id": "x", "components": {"orrery.PrefabInstance": {"prefab": "gone.scene.json"}}}]})",
         "gone.scene.json"},
    };
    for (const auto& [text, cause] : cases) {
        folder.write("bad.scene.json", text);
        EXPECT_THAT(level.refusal("bad.scene.json"),
                    AllOf(HasSubstr("bad.scene.json"), HasSubstr("\"x\""), HasSubstr(cause)));
    }
}

TEST_F(SceneFiles, AFileChangesOnlyWhereTheSceneHas) {
    for (int count = 0; count < 6; ++count) world.spawn_child(world.spawn(Health{count}), Name{"child"});
    world.set_resource(Health{7});
    ASSERT_TRUE(
        succeeds(save_scene(world, world.current_scene(), folder.path() / "a.scene.json", {{type_key<Health>}})));
    const std::string first = folder.read("a.scene.json");

    Level other(folder);
    other.open("a.scene.json");
    other.open("a.scene.json"); // Into slots that are used again, in another order.
    EXPECT_EQ(other.world.resource<Health>().points, 7);
    EXPECT_EQ(other.save("b.scene.json"), first);
    const Entity passing = other.world.spawn(Health{});
    other.save("b.scene.json");
    other.world.destroy(passing);
    EXPECT_EQ(other.save("b.scene.json"), first);
}

TEST_F(SceneFiles, AssetPathsAreRelativeSoAFolderCanMove) {
    folder.write("game/models/a#1.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{}]})");
    std::filesystem::create_directory(folder.path() / "game/levels");
    ASSERT_TRUE(spawn_model(world, *world.resource<Assets>().load_model("game/models/a#1.gltf")));
    EXPECT_THAT(level.save("game/levels/a.scene.json"), HasSubstr(R"("model": "../models/a#1.gltf")"));
    level.save("game/levels/a.scene.bin");
    std::filesystem::rename(folder.path() / "game", folder.path() / "moved");
    for (const char* name : {"moved/levels/a.scene.json", "moved/levels/a.scene.bin"}) {
        Level other(folder);
        other.open(name);
        EXPECT_TRUE(other.world.resource<Assets>().find<Model>("moved/models/a#1.gltf"));
    }
}

TEST_F(SceneFiles, AFileThatWouldLoseOneOfItsAssetsIsNotWritten) {
    const std::string model = R"({"asset": {"version": "2.0"}, "nodes": [{}]})";
    const std::filesystem::path file = folder.write("m.gltf", model);
    std::filesystem::create_symlink(file, folder.path() / "link.scene.json");
    ASSERT_TRUE(spawn_model(world, *world.resource<Assets>().load_model(file)));
    for (const Result<SaveReport>& saved :
         {detail::save_world(world, file),
          save_scene(world, world.current_scene(), folder.path() / "link.scene.json")}) {
        ASSERT_FALSE(saved);
        EXPECT_THAT(saved.error().message, HasSubstr("is an asset that the scene refers to"));
    }
    EXPECT_EQ(folder.read("m.gltf"), model);

    ASSERT_TRUE(spawn_model(world, *world.resource<Assets>().load_model(folder.write("a\\b.gltf", model))));
    const Result<SaveReport> saved = detail::save_world(world, folder.path() / "a.scene.bin");
    ASSERT_FALSE(saved);
    EXPECT_THAT(saved.error().message, HasSubstr("backslash"));
}

TEST_F(SceneFiles, ASceneKeepsAResourceThatAnotherHasSetToo) {
    folder.write("a.scene.json", R"({"resources": {"Health": {"points": 3}}})");
    level.open("a.scene.json");
    ASSERT_TRUE(world.unload_scene(add_scene(world, folder.path() / "a.scene.json")->scene));
    EXPECT_THAT(level.save("a.scene.json"), HasSubstr(R"("points": 3)"));
}

TEST_F(SceneFiles, AnEmptyFileAndARotationThatWouldDistortAreReported) {
    folder.write("a.scene.bin", "");
    EXPECT_THAT(level.refusal("a.scene.bin"), ::testing::EndsWith("a.scene.bin: is empty"));
    folder.write("a.scene.json", R"({"entities": [
        {"id": "rounded", "components": {"orrery.Transform": {"rotation": [0, 0.707, 0, 0.707]}}},
        {"id": "degrees", "components": {"orrery.Transform": {"rotation": [0, 90, 0, 1]}}}]})");
    EXPECT_THAT(level.open("a.scene.json"),
                ElementsAre(AllOf(HasSubstr("\"degrees\": orrery.Transform.rotation"), HasSubstr("length 1"))));
}

TEST_F(SceneFiles, UnknownDataIsRemappedAndClonedLikeTheRest) {
    folder.write("a.scene.json", R"({"entities": [
        {"id": "a", "components": {"Health": {"points": 3, "armor": [1, {"x": null}]}, "Mod": {"pal": "b"}}},
        {"id": "b", "parent": "a"}],
        "schemas": {"Mod": {"version": 1, "fields": {"pal": {"id": 1, "type": "entity"}}}}})");
    world.spawn();
    EXPECT_THAT(level.open("a.scene.json"), ::testing::Contains(HasSubstr("did you mean \"armour\"")));
    const Entity copy = *clone(world, level["a"]);
    const std::string pal = to_string(world.identify(level.children(copy).at(0)));
    EXPECT_THAT(level.save("b.scene.json"),
                AllOf(HasSubstr(R"("pal": "b")"), HasSubstr(R"("pal": ")" + pal), HasSubstr(R"("armor": [1)")));
}

TEST_F(SceneFiles, AHandWrittenSceneThatAToolConvertedWithoutItsTypesStillLoads) {
    const World tool;
    const Result<SceneFile> text = SceneFile::parse(
        "a", R"({"entities": [{"id": "a", "components": {"Health": {"points": 3}}}]})", tool.schemas());
    ASSERT_TRUE(succeeds(text->write(folder.path() / "a.scene.bin")));
    EXPECT_THAT(level.open("a.scene.bin"), IsEmpty());
    EXPECT_EQ(world.get<Health>(level["a"])->points, 3);
}

TEST_F(SceneFiles, AChainOf50000EntitiesIsSavedLoadedAndCloned) {
    Entity tip = world.spawn(Transform::at(1, 0, 0));
    ASSERT_TRUE(world.identify(tip, PersistentId("root")));
    for (int count = 1; count < 50'000; ++count) tip = world.spawn_child(tip, Transform::at(1, 0, 0));
    ASSERT_TRUE(world.identify(tip, PersistentId("tip")));
    level.save("chain.scene.bin");
    level.open("chain.scene.bin");
    ASSERT_TRUE(clone(world, level["root"]));
    world.propagate();
    EXPECT_EQ(world.entity_count(), 100'000U);
    EXPECT_EQ(world.get<WorldTransform>(level["tip"])->position().x, 50'000);
}

} // namespace
} // namespace orrery
