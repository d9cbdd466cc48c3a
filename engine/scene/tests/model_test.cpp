#include <orrery/scene/model.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

struct Stage {
    Stage() { Schedule(world).add_plugin(scene_plugin()); }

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
    Stage stage;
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
    Stage stage;
    const Handle<Model> disordered = stage.world.resource<Assets>().add("bad", Model{.nodes = {{}, {.parent = 1}}});
    EXPECT_THAT(spawn_model(stage.world, disordered).error().message, ::testing::HasSubstr("bad: node 1 comes before"));
    EXPECT_THAT(spawn_model(stage.world, {}).error().message, ::testing::HasSubstr("not loaded"));
    EXPECT_EQ(stage.world.entity_count(), 0U);
}

TEST(SpawnModel, TheHashDoesNotDependOnTheOrderOfLoading) {
    Stage first;
    Stage second;
    second.world.resource<Assets>().add("unrelated", Mesh{});
    ASSERT_TRUE(spawn_model(first.world, first.add_model()) && spawn_model(second.world, second.add_model()));
    EXPECT_EQ(state_hash(first.world), state_hash(second.world));
    EXPECT_NE(first.world.state_hash(), second.world.state_hash());
}

} // namespace
} // namespace orrery
