// A crowd of generated, animated figures that wander about a square.

#include "components.h"
#include "crowd.reflect.h"
#include "picture.h"
#include "walker.h"

#include <orrery/orrery.h>
#include <orrery/platform/file.h>

#include <cmath>
#include <iostream>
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
        if (Result<> animated = animate(world, *walker, animator); !animated) return animated;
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
    std::string picture;
    App app;
    app.flags().describe("A crowd of generated, animated figures that wander about a square.");
    app.flags().number("--count", "How many figures (default: 2000)", count, 1, 1'000'000);
    app.flags().option("--picture", "F.svg", "Draw the last snapshot", picture);
    reflect_crowd(app.schemas());

    // A loaded save skips start-up, and its handles name these assets.
    const Handle<Model> model = make_walker(app.assets());
    app.start([&](World& world, Random random) { return gather(world, random.for_system(), model, count); });
    app.add_system("choose_turns", choose_turns).parallel(256).every(30, 1);
    app.add_system("walk", walk).parallel(256).after("choose_turns");
    const int status = app.run(argc, argv);

    const SnapshotLease last = app.snapshots().lease();
    if (status != 0 || picture.empty() || !last) return status;
    const Result<> written = write_file(picture, draw_boxes(*last, app.assets()));
    std::cerr << (written ? "The picture of the last tick is " + picture : "crowd: " + written.error().message) << '\n';
    return written ? 0 : 1;
}
