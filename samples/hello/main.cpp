#include "components.h"
#include "hello.reflect.h"

#include <orrery/orrery.h>
using namespace orrery;

// The signature is the access set: reads Falling and Time, writes Transform and Landed.
void descend(Query<Transform, const Falling> ships, const Time& time, Writer<Landed> landed) {
    ships.each([&](Entity ship, Transform& transform, const Falling& falling) {
        transform.position.y -= falling.speed * time.step;
        if (transform.position.y <= 0) landed.send({ship});
    });
}

void remove_landed(Reader<Landed> landed, Commands commands) {
    for (const Landed& event : landed) commands.destroy(event.who);
}

Task<> launch(AsyncWorld world) {
    auto model = co_await world.load<Model>("ship.gltf");
    if (!model) co_await world.fail(model.error().message);
    world.spawn(*model, Transform::at(0, 10, 0), Falling{2});
}

int main(int argc, char** argv) {
    App app;
    reflect_hello(app.schemas()); // Now saves and the state hash cover both types.
    app.assets().set_root(program_folder() / "assets");
    app.start(launch);
    app.add_system("descend", descend).parallel();
    app.add_system("remove_landed", remove_landed).after("descend");
    return app.run(argc, argv); // Every game gets --headless, --ticks, --workers, --json and the rest.
}
