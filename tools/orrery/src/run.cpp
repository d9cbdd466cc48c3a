#include "commands.h"
#include "model_file.h"

#include <cmath>

namespace orrery::tool {
namespace {

constexpr std::uint32_t max_entities = 16'000'000;

struct Request {
    std::string file;
    std::string clip;
    std::uint32_t copies = 1;
};

/// A distance at which copies of everything in the world do not touch.
float grid_spacing(World& world) {
    world.propagate();
    Box all;
    world.query<const WorldBounds>().each([&](const WorldBounds& bounds) { all.enclose(bounds); });
    const float width = all.empty() ? 0 : std::max(all.max.x - all.min.x, all.max.z - all.min.z);
    return std::isnormal(width * 1.25F) ? width * 1.25F : 1;
}

Result<> spawn_copies(World& world, const Request& request, RandomStream random) {
    Assets& assets = world.resource<Assets>();
    const Result<ModelFile> opened = open_model(assets, request.file, request.clip);
    if (!opened) return opened.error();
    const Model& model = *assets.get(opened->model);
    if (const std::uint64_t total = (model.nodes.size() + 1) * request.copies; total > max_entities) {
        return Error{request.file + ": " + std::to_string(request.copies) + " copies would be " +
                     std::to_string(total) + " entities, and the limit is " + std::to_string(max_entities)};
    }
    const Handle<Clip> clip = opened->clip || model.clips.empty() ? opened->clip : model.clips.front();

    const auto columns = static_cast<std::uint32_t>(std::ceil(std::sqrt(request.copies)));
    float spacing = 0;
    for (std::uint32_t copy = 0; copy < request.copies; ++copy) {
        const std::uint32_t row = copy / columns;
        const Transform place = Transform::at(glm::vec3(copy % columns, 0, row) * spacing);
        const Result<Entity> instance = spawn_model(world, opened->model, place);
        if (!instance) return instance.error();
        if (copy == 0) spacing = grid_spacing(world);
        if (!clip) continue;
        // The first copy plays from the start, and the others fall out of step with it.
        const float start = copy == 0 ? 0 : random.between(0, assets.get(clip)->duration);
        if (Result<> animated = animate(world, *instance, {.clip = clip, .time = start}); !animated) return animated;
    }
    return {};
}

} // namespace

int run(int argc, const char* const* argv) {
    Request request;
    App app;
    app.flags().describe("Animates copies of a model by fixed ticks, and reports the time of each system.");
    app.flags().option("FILE", "", "A .gltf or .glb file", request.file);
    app.flags().number("--copies", "How many to place on a grid (default: 1)", request.copies, 1, max_entities);
    app.flags().option("--clip", "K", "The clip to loop, by number or name (default: the first)", request.clip);
    const auto load = [&](World& world, Random random) {
        return blaming_file(request.file, [&] { return spawn_copies(world, request, random.for_system()); });
    };
    app.add_system("load", load).in(Phase::Startup);
    return app.run(argc, argv);
}

} // namespace orrery::tool
