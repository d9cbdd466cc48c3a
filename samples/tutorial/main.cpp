#include "components.h"
#include "tutorial.reflect.h"

#include <orrery/orrery.h>
using namespace orrery;

struct Meshes {
    Handle<Mesh> floor, ball, coin;
};

Meshes make_meshes(Assets& assets) {
    const auto paint = [&](const char* name, glm::vec3 color) {
        return assets.add(name, Material{.base_color = {color, 1}, .metallic = 0, .roughness = 0.5F});
    };
    return {assets.add("floor", box_mesh({14, 1, 14}, paint("green", {0.15F, 0.35F, 0.12F}))),
            assets.add("ball", sphere_mesh(0.5F, paint("red", {0.8F, 0.08F, 0.05F}))),
            assets.add("coin", sphere_mesh(0.3F, paint("gold", {1, 0.65F, 0.1F})))};
}

void build_level(World& world, const Meshes& meshes, Commands commands) {
    world.set_resource(Score{});
    commands.spawn(meshes.floor, Transform::at(0, -0.5F, 0), Collider::box({14, 1, 14}));
    commands.spawn(meshes.coin, Transform::at(0, 0.5F, -3), Coin{}, Collider::sphere(0.3F).as_trigger());
    const NewEntity ball = commands.spawn(meshes.ball, Transform::at(0, 2, 0), Player{}, Collider::sphere(0.5F),
                                          RigidBody{.angular_damping = 2});
    const NewEntity camera = commands.spawn(Transform{}, Camera{.offset = {0, 6, 9}});
    commands.link(camera, &Camera::follow, ball);
    commands.spawn(HudText{.text = "Roll to the coin", .place = {.offset = {24, 20}}, .size = 40});
}

constexpr InputAction roll{"roll"};
constexpr InputAction hop{"hop"};

void steer(Query<RigidBody, const Transform, With<Player>> balls, const Input& input, const PhysicsQueries& physics) {
    balls.each([&](Entity ball, RigidBody& body, const Transform& transform) {
        const glm::vec2 stick = input.vector(roll);
        body.force += glm::vec3(stick.x, 0, -stick.y) * 10.0F;
        if (input.pressed(hop) && physics.cast_ray(transform.position, {0, -1, 0}, 0.6F, {.ignore = ball}))
            body.impulse.y += 5;
    });
}

void rescue(Query<RigidBody, Transform, With<Player>> balls, Writer<Teleported> teleported) {
    balls.each([&](Entity ball, RigidBody& body, Transform& transform) {
        if (transform.position.y > -10) return;
        transform.position = {0, 2, 0};
        body.velocity = body.angular_velocity = {};
        teleported.send({ball});
    });
}

void collect(Inbox<TriggerEntered, Transform, With<Coin>> coins, Query<HudText> labels, Score& score, Random random,
             Writer<Teleported> teleported) {
    coins.each([&](const TriggerEntered& entered, Transform& coin) {
        RandomStream dice = random.for_entity(entered.target);
        coin.position = {dice.between(-6, 6), 0.5F, dice.between(-6, 6)};
        teleported.send({entered.target});
        ++score.coins;
        labels.each([&](HudText& label) { label.text = "Coins: " + std::to_string(score.coins); });
    });
}

int main(int argc, char** argv) {
    App app({.show_statistics = false});
    app.add_plugin(physics_plugin());
    reflect_tutorial(app.schemas());
    app.controls().bind(roll, InputBinding::wasd()).bind(roll, GamepadAxis::LeftStick);
    app.controls().bind(hop, KeyCode::Space).bind(hop, GamepadButton::South);

    const Meshes meshes = make_meshes(app.assets());
    app.start([&](World& world, Commands commands) { build_level(world, meshes, commands); });
    app.in_order(Phase::Gameplay).add("steer", steer).add("rescue", rescue);
    app.add_system("collect", collect).in(Phase::Cleanup);

    bool autopilot = false;
    app.flags().flag("--autopilot", "Let the ball find the coins itself", autopilot);
    const auto balls = app.world().query<const Transform, const RigidBody>();
    const auto coins = app.world().query<const Transform, With<Coin>>();
    app.before_tick([&](const World&) {
        if (!autopilot) return;
        glm::vec3 way{0};
        coins.each([&](const Transform& coin) { way += coin.position; });
        balls.each([&](const Transform& ball, const RigidBody& body) { way -= ball.position + body.velocity * 0.4F; });
        app.controls().set(roll, glm::clamp(glm::vec2(way.x, -way.z), -0.7F, 0.7F));
    });
    return app.run(argc, argv);
}
