#include "playback.h"

#include <orrery/animation/animation.h>
#include <orrery/platform/worker_pool.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

/// Node 0 rests at x=-1 and `slide` takes it from 0 to 8 in two seconds. `lift` moves node 1. Nothing moves node 2.
class AnimationTest : public ::testing::Test {
public:
    AnimationTest() {
        schedule.add_plugin(animation_plugin());
        schedule.set_step(0.75);
        schedule.set_strict(true);
        Assets& assets = world.resource<Assets>();
        slide = assets.add("slide", Clip{"slide", 2, {{.node = 0, .position = {{0, 2}, {{0, 0, 0}, {8, 0, 0}}}}}});
        lift = assets.add("lift", Clip{"lift", 0, {{.node = 1, .position = {{0}, {{0, 5, 0}}}}}});
        const Model model{.nodes = {{.transform = Transform::at(-1, 0, 0)}, {.parent = 0}, {}}, .clips = {slide, lift}};
        instance = *spawn_model(world, assets.add("model", model));
        parts = model_parts(world, instance);
    }

    glm::vec3 tick() {
        EXPECT_TRUE(schedule.tick(*workers));
        return world.get<WorldTransform>(parts[1])->position();
    }

    std::vector<float> path(const Animator& animator) {
        EXPECT_TRUE(set_animator(world, instance, animator));
        return {tick().x, tick().x, tick().x, tick().x};
    }

    World world;
    Schedule schedule{world};
    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
    Handle<Clip> slide;
    Handle<Clip> lift;
    Entity instance;
    std::vector<Entity> parts;
};

TEST_F(AnimationTest, LoopsHoldsAndPlaysBackwards) {
    EXPECT_THAT(path({.clip = slide}), ::testing::ElementsAre(3, 6, 1, 4));
    EXPECT_THAT(path({.clip = slide, .loop = false}), ::testing::ElementsAre(3, 6, 8, 8));
    EXPECT_THAT(path({.clip = slide, .speed = -1}), ::testing::ElementsAre(5, 2, 7, 4));
}

TEST_F(AnimationTest, ChangingTheClipPutsWhatItDoesNotMoveBackToRest) {
    ASSERT_TRUE(set_animator(world, instance, {.clip = slide}));
    tick();
    world.edit<Animator>(instance)->clip = lift;
    EXPECT_EQ(tick(), glm::vec3(-1, 5, 0));
    world.edit<Animator>(instance)->clip = {};
    EXPECT_EQ(tick(), glm::vec3(-1, 0, 0));
}

TEST_F(AnimationTest, NodesThatDoNotMoveStayClean) {
    ASSERT_TRUE(set_animator(world, instance, {.clip = slide}));
    Watch<Changed<WorldTransform>> moved(world);
    tick();
    (void)moved.poll();
    tick();
    EXPECT_EQ(moved.poll().count(), 2U);
    world.edit<Animator>(instance)->speed = 0;
    tick();
    EXPECT_EQ(moved.poll().count(), 0U);
}

TEST_F(AnimationTest, ComesToRestWhenAReloadTakesNodesAndClipsAway) {
    ASSERT_TRUE(set_animator(world, instance, {slide}));
    tick();
    Assets& assets = world.resource<Assets>();
    assets.add("lift", Clip{"lift", 0, {{.node = 7, .position = {{0}, {{0, 5, 0}}}}}});
    assets.add("model", Model{.nodes = {{}}, .clips = {lift}});
    assets.remove(slide);
    EXPECT_EQ(tick(), glm::vec3(-1, 0, 0));
    ASSERT_TRUE(set_animator(world, instance, {lift}));
    EXPECT_EQ(tick(), glm::vec3(-1, 0, 0));
}

TEST_F(AnimationTest, RefusesWhatIsNoModelAndAClipOfAnother) {
    const Handle<Clip> foreign = world.resource<Assets>().add("foreign", Clip{});
    EXPECT_THAT(set_animator(world, parts[0], {}).error().message, ::testing::HasSubstr("not a spawned model"));
    EXPECT_THAT(set_animator(world, instance, {foreign}).error().message, ::testing::HasSubstr("another model"));
    EXPECT_FALSE(world.has<Animator>(instance));
}

TEST_F(AnimationTest, ClipsWeightMorphTargetsAndWidenTheBoundsPastOne) {
    constexpr std::size_t targets = 40;
    std::vector<float> keys(2 * targets);
    keys.back() = 4;
    Assets& assets = world.resource<Assets>();
    const Handle<Clip> swell = assets.add("swell", Clip{"swell", 3, {{.node = 0, .weights = {{0, 3}, keys}}}});
    std::vector<Box> reach(targets);
    reach.back() = {{0, 1, 0}, {0, 1, 0}};
    const ModelNode node{.mesh =
                             assets.add("mesh", Mesh{.bounds = {glm::vec3(0), glm::vec3(1)}, .morph_bounds = reach}),
                         .morph_weights = std::vector<float>(targets, 0.5F)};
    const Entity face = *spawn_model(world, assets.add("face", Model{.nodes = {node}, .clips = {swell}}));
    const Entity part = model_parts(world, face)[0];
    ASSERT_TRUE(set_animator(world, face, {swell}));
    EXPECT_FALSE(world.has<detail::AnimatedPart>(part));
    for (const float weight : {1.0F, 2.0F, 3.0F}) {
        tick();
        EXPECT_EQ(world.get<MorphWeights>(part)->weights.front(), 0);
        EXPECT_FLOAT_EQ(world.get<MorphWeights>(part)->weights.back(), weight);
        EXPECT_FLOAT_EQ(world.get<WorldBounds>(part)->max.y, 1 + weight);
    }

    world.edit<Animator>(face)->clip = {};
    tick();
    EXPECT_THAT(world.get<MorphWeights>(part)->weights, ::testing::Each(0.5F));
    Watch<Changed<MorphWeights>> changed(world);
    (void)changed.poll();
    tick();
    EXPECT_EQ(changed.poll().count(), 0U);
}

} // namespace
} // namespace orrery
