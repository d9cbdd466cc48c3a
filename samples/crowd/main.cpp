// A crowd of generated, animated figures that wander about a square.

#include "../scenery.h"
#include "components.h"
#include "crowd.reflect.h"
#include "walker.h"

#include <orrery/orrery.h>

#include <cmath>
#include <numbers>

using namespace orrery;

namespace {

constexpr float metres_per_stride = 1.4F;

Result<> gather(World& world, RandomStream random, Handle<Model> model, std::uint32_t count) {
    const float radius = world.set_resource(Square{1.2F * std::sqrt(static_cast<float>(count))}).radius;
    const Handle<Clip> stride = world.resource<Assets>().get(model)->clips.front();
    for (std::uint32_t number = 0; number < count; ++number) {
        const glm::vec3 place{random.between(-radius, radius), 0, random.between(-radius, radius)};
        const Result<Entity> walker = spawn_model(world, model, Transform::at(place));
        if (!walker) return walker.error();
        world.add(*walker, Walker{.heading = random.between(0, 2 * std::numbers::pi_v<float>)});
        const Animator animator{.clip = stride, .time = random.unit(), .speed = random.between(0.7F, 1.3F)};
        if (Result<> animated = set_animator(world, *walker, animator); !animated) return animated;
    }
    return {};
}

void choose_turns(Query<Walker, const Transform> walkers, const Square& square, Random random) {
    walkers.each([&](Entity entity, Walker& walker, const Transform& transform) {
        const glm::vec3 forward = transform.rotation * glm::vec3(0, 0, 1);
        const bool leaving =
            glm::length(transform.position) > square.radius && glm::dot(forward, transform.position) > 0;
        walker.turning = leaving ? 2 : random.for_entity(entity).between(-1, 1);
    });
}

void walk(Query<Walker, Transform, const Animator> walkers, const Time& time) {
    walkers.each([&](Walker& walker, Transform& transform, const Animator& animator) {
        walker.heading = std::remainder(walker.heading + walker.turning * time.step, 2 * std::numbers::pi_v<float>);
        transform.rotation = glm::angleAxis(walker.heading, glm::vec3(0, 1, 0));
        transform.position += transform.rotation * glm::vec3(0, 0, metres_per_stride * animator.speed * time.step);
    });
}

} // namespace

int main(int argc, char** argv) {
    std::uint32_t count = 2000;
    App app;
    app.flags().describe("A crowd of generated, animated figures that wander about a square.");
    app.flags().number("--count", "How many figures (default: 2000)", count, 1, 1'000'000);
    reflect_crowd(app.schemas());

    // A loaded save skips start-up, and its handles name these assets.
    const Handle<Model> model = make_walker(app.assets());
    app.start([&](World& world, Random random) { return gather(world, random.for_system(), model, count); });
    app.add_system("choose_turns", choose_turns).parallel(256).every(30, 1);
    app.add_system("walk", walk).parallel(256).after("choose_turns");
    add_scenery(app, {0.5F, 0.47F, 0.4F}, {9, 5.5F, 12}, {0, 0.5F, 0});
    return app.run(argc, argv);
}
