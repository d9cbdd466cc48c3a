#include "level.h"

#include <orrery/serialize/detail/save_world.h>
#include <orrery/world/detail/state_parts.h>

namespace orrery {
namespace {

struct ModelStage {
    ModelStage() { Schedule(world).add_plugin(scene_plugin()); }

    Handle<Model> add_model() {
        Assets& assets = world.resource<Assets>();
        const Handle<Mesh> mesh = assets.add("m#mesh", Mesh{.bounds = {glm::vec3(0), glm::vec3(1)}});
        return assets.add(
            "m", Model{.nodes = {{.name = "top", .transform = Transform::at(1, 0, 0), .shear = Shear{glm::mat3(2)}},
                                 {.parent = 0, .transform = Transform::at(1, 0, 0), .mesh = mesh}}});
    }

    World world;
};

TEST(SpawnModel, GivesEachNodeAnEntityUnderOneRoot) {
    ModelStage stage;
    World& world = stage.world;
    const Entity instance = *spawn_model(world, stage.add_model(), Transform::at(10, 0, 0));
    world.propagate();
    const std::vector<Entity> parts = model_parts(world, instance);
    ASSERT_EQ(parts.size(), 2U);
    EXPECT_EQ(world.parent(parts[0]), instance);
    EXPECT_EQ(world.get<Name>(parts[0])->text, "top");
    EXPECT_FALSE(world.has<MeshInstance>(parts[0]));
    EXPECT_EQ(*world.get<WorldBounds>(parts[1]), (Box{{13, 0, 0}, {15, 2, 2}}));
}

TEST(SpawnModel, RefusesAStaleOrDisorderedModelAndSpawnsNothing) {
    ModelStage stage;
    const Handle<Model> disordered = stage.world.resource<Assets>().add("bad", Model{.nodes = {{}, {.parent = 1}}});
    EXPECT_THAT(spawn_model(stage.world, disordered).error().message, ::testing::HasSubstr("bad: node 1 comes before"));
    EXPECT_THAT(spawn_model(stage.world, {}).error().message, ::testing::HasSubstr("not loaded"));
    EXPECT_EQ(stage.world.entity_count(), 0U);
}

TEST(SpawnModel, TheHashDoesNotDependOnTheOrderOfLoading) {
    ModelStage first;
    ModelStage second;
    second.world.resource<Assets>().add("unrelated", Mesh{});
    ASSERT_TRUE(spawn_model(first.world, first.add_model()) && spawn_model(second.world, second.add_model()));
    EXPECT_EQ(state_hash(first.world), state_hash(second.world));
    EXPECT_NE(detail::hash_world(first.world), detail::hash_world(second.world));
}

/// A skinned, morphed mesh in two copies, which comes before its joint.
Entity spawn_rig(World& world, bool spawn = true) {
    Assets& assets = world.resource<Assets>();
    const Mesh mesh{.bounds = {glm::vec3(0), glm::vec3(1)},
                    .morph_bounds = {{{0, 0, 0}, {0, 2, 0}}, {{0, 0, 1}, {0, 0, 1}}}};
    const ModelNode node{.mesh = assets.add("mesh", mesh),
                         .skin = assets.add("skin", Skin{.joints = {1, Skin::model_origin}}),
                         .morph_weights = {0.5F, -3},
                         .copies = {Affine{}, Transform::at(10, 0, 0).matrix()}};
    const Handle<Model> model = assets.add("rig", Model{.nodes = {node, {}}});
    return spawn ? *spawn_model(world, model) : Entity{};
}

void expect_rig(const World& world, Entity instance) {
    const std::vector<Entity> parts = model_parts(world, instance);
    ASSERT_EQ(parts.size(), 2U);
    EXPECT_TRUE(world.get<SkinJoints>(parts[0])->joints == (std::vector{parts[1], instance}));
    EXPECT_THAT(world.get<MorphWeights>(parts[0])->weights, ::testing::ElementsAre(0.5F, -3));
    EXPECT_EQ(world.get<MeshCopies>(parts[0])->matrices.at(1).position().x, 10);
    EXPECT_EQ(*world.get<Bounds>(parts[0]), (Box{{0, 0, -3}, {11, 3, 2}}));
}

TEST(SpawnModel, JointsWeightsAndCopiesLastThroughClonesScenesPrefabsAndSaves) {
    using testing::succeeds;
    const testing::TemporaryFolder folder;
    fixtures::Level first(folder);
    const Entity rig = spawn_rig(first.world);
    ASSERT_TRUE(first.world.identify(rig, PersistentId("rig")));
    first.world.add(rig, Camera{.follow = rig}, Lighting{.exposure = 2}, Appearance{.visible = false});
    EXPECT_EQ(first.world.entity_count(), 3U);
    expect_rig(first.world, rig);
    expect_rig(first.world, *clone(first.world, rig));
    EXPECT_TRUE(first.world.unhashed_types() == std::vector{type_key<Assets>});

    for (const std::string form : {".scene.json", ".scene.bin"}) {
        fixtures::Level second(folder);
        World& world = second.world;
        spawn_rig(world, false);
        first.save("level" + form);
        second.open("level" + form);
        expect_rig(world, second["rig"]);
        EXPECT_EQ(world.get<Camera>(second["rig"])->follow, second["rig"]);

        ASSERT_TRUE(succeeds(save_subtree(first.world, rig, folder.path() / ("prefab" + form))));
        const Entity holder = *spawn_prefab(world, *load_prefab(world, "prefab" + form));
        expect_rig(world, prefab_part(world, holder, "rig"));
        EXPECT_TRUE(prefab_overrides(world, holder)->empty());

        first.world.propagate();
        ASSERT_TRUE(succeeds(detail::save_world(first.world, folder.path() / ("save" + form), {{1, 0, 0.5}})));
        ASSERT_TRUE(
            succeeds(detail::restore_world(world, *SceneFile::read(folder.path() / ("save" + form), world.schemas()))));
        expect_rig(world, rig);
        EXPECT_EQ(state_hash(world), state_hash(first.world));
    }
}

} // namespace
} // namespace orrery
