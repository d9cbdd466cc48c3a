#include "components.h"
#include "hello.reflect.h"

#include <orrery/orrery.h>
using namespace orrery;

void launch(Commands commands, Random random) {
    RandomStream dice = random.for_system();
    for (int ship = 0; ship < 5000; ++ship) commands.spawn(Transform::at(0, 10, 0), Falling{dice.between(1, 20)});
}

// The signature is the access set: reads Falling and Time, writes Transform.
void descend(Query<Transform, const Falling> ships, const Time& time) {
    ships.each(
        [&](Transform& transform, const Falling& falling) { transform.position.y -= falling.speed * time.step; });
}

void remove_landed(Query<const Transform, With<Falling>> ships, Commands commands) {
    ships.each([&](Entity ship, const Transform& transform) {
        if (transform.position.y <= 0) commands.destroy(ship);
    });
}

int main(int argc, char** argv) {
    App app;
    reflect_hello(app.schemas()); // Now saves and the state hash cover Falling.
    app.start(launch);
    app.add_system("descend", descend).parallel();
    app.add_system("remove_landed", remove_landed).parallel().after("descend");
    return app.run(argc, argv); // Every game gets --headless, --ticks, --workers, --json and the rest.
}
