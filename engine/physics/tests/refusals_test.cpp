#include "stage.h"

namespace orrery::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct BadValues : ::testing::Test, Stage {};

TEST_F(BadValues, RaiseOneAlertThatNamesTheEntity) {
    floor();
    const Handle<Mesh> cube = assets().add("cube", cube_mesh(1));
    const auto mesh_of = [&](const char* name, SharedArray<glm::vec3> points) {
        return assets().add(name, Mesh{.primitives = {{.positions = std::move(points)}}});
    };
    const auto refuses = [&](const char* cause, const Transform& at, const Collider& collider, const RigidBody& rigid) {
        const Entity entity = world.spawn(Name{"Odd"}, at, collider, rigid);
        run(2);
        world.edit<Collider>(entity)->friction = collider.friction;
        run();
        EXPECT_THAT(alerts(), ElementsAre(AllOf(HasSubstr(to_string(entity) + " \"Odd\""), HasSubstr(cause))));
        world.destroy(entity);
    };
    refuses("position", Transform::at(nan, 0, 0), {}, {});
    refuses("rotation", {.rotation = glm::quat::wxyz(0, 0, 0, 0)}, {}, {});
    refuses("as scaled", {.scale = glm::vec3(1e6F)}, {}, {});
    refuses("size", {}, Collider::box({1, 0, 1}), {});
    refuses("radius", {}, Collider::sphere(-1), {});
    refuses("height", {}, Collider::capsule(1, 1), {});
    refuses("friction", {}, {.friction = nan}, {});
    refuses("no mesh", {}, Collider::convex({}), {});
    refuses("flat", {}, Collider::convex(mesh_of("flat", {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}})), {});
    refuses("flat", {}, Collider::convex(mesh_of("empty", {})), {});
    refuses("within", {}, Collider::convex(mesh_of("wild", {{nan, 0, 0}})), {});
    refuses("no triangle", {}, Collider::triangles(mesh_of("line", {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}})), kinematic);
    refuses("dynamic body", {}, Collider::triangles(cube), {});
    refuses("trigger", {}, Collider::triangles(cube).as_trigger(), {});
    refuses("mass", {}, {}, {.mass = 0});
    refuses("velocities", {}, {}, {.velocity = {nan, 0, 0}});
    refuses("impulses", {}, {}, {.torque = {0, 1e30F, 0}});

    world.spawn(Collider{});
    const Entity hero = walker({}, {nan, 0, 0});
    world.spawn(Transform{}, CharacterController{.radius = 0});
    world.resource<PhysicsSettings>().gravity.y = nan;
    run(3);
    EXPECT_THAT(alerts(), ElementsAre(HasSubstr("PhysicsSettings"), HasSubstr(""), HasSubstr(""), HasSubstr("speeds")));
    EXPECT_TRUE(character(hero).grounded);
}

TEST_F(BadValues, AThousandAreFewAlertsAndMendingOneBringsItBack) {
    std::vector<Entity> broken(2000);
    world.spawn_many(broken, Transform{}, Collider::sphere(0));
    run();
    EXPECT_THAT(alerts(), Contains(HasSubstr("1996 more")));
    world.edit<Collider>(broken[7])->radius = 1;
    run();
    EXPECT_EQ(below(0).entity, broken[7]);
}

TEST(Limits, PassingOneFailsTheTickAndNamesIt) {
    const auto failure = [](const PhysicsOptions& options) {
        Stage stage(2, options);
        for (int index = 0; index < 100; ++index) stage.crate({0.005F * static_cast<float>(index), 0, 0});
        return stage.schedule.tick(*stage.workers).error().message;
    };
    EXPECT_THAT(failure({.max_bodies = 20}), HasSubstr("max_bodies from 20"));
    EXPECT_THAT(failure({128, 8, 8}), HasSubstr("max_pairs from 8"));
    EXPECT_THAT(failure({.max_bodies = 128, .max_contacts = 50}), HasSubstr("max_contacts from 50"));
    EXPECT_THAT(failure({1, 1, 1}), HasSubstr("max_bodies from 1"));
}

TEST(Limits, EveryBodyCanBeReplacedOnEveryTickAtTheLimit) {
    Stage stage(1, {.max_bodies = 600});
    std::vector<Entity> all(600);
    for (int round = 0; round < 12; ++round) {
        stage.world.destroy(all);
        for (std::size_t index = 0; index < all.size(); ++index)
            all[index] = stage.world.spawn(Transform::at(2.0F * static_cast<float>(index), 0, 0), Collider{});
        stage.run();
        EXPECT_EQ(stage.below(20).entity, all[10]);
    }
}

} // namespace
} // namespace orrery::testing
