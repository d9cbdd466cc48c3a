#include "commands.h"
#include "input.h"

#include <cmath>
#include <iostream>
#include <set>

namespace orrery::tool {
namespace {

constexpr std::uint32_t max_entities = 16'000'000;

struct RunRequest {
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

Result<> spawn_copies(World& world, const RunRequest& request, const Input& input, RandomStream random) {
    const Assets& assets = world.resource<Assets>();
    const auto columns = static_cast<std::uint32_t>(std::ceil(std::sqrt(request.copies)));
    float spacing = 0;
    for (std::uint32_t copy = 0; copy < request.copies; ++copy) {
        const std::uint32_t row = copy / columns;
        const Transform place = Transform::at(glm::vec3(copy % columns, 0, row) * spacing);
        const Result<std::vector<Entity>> roots =
            spawn_input(world, input, request.copies > 1 ? std::optional(place) : std::nullopt, copy == 0);
        if (!roots) return roots.error();
        if (copy == 0) {
            if (const std::uint64_t total = world.entity_count() * request.copies;
                total > max_entities && request.copies > 1) {
                return Error{request.file + ": " + std::to_string(request.copies) + " copies would be " +
                             std::to_string(total) + " entities, and the limit is " + std::to_string(max_entities)};
            }
            spacing = grid_spacing(world);
        }
        // The first copy plays from the start, and the others fall out of step with it.
        const auto play = [&](Handle<Clip> clip) {
            return Animator{.clip = clip, .time = copy == 0 ? 0 : random.between(0, assets.get(clip)->duration)};
        };
        if (Result<> animated = animate_models(world, input, *roots, request.clip, play); !animated) return animated;
    }
    return {};
}

/// A world without a source of its own gets one: at its camera, or else in the cell that is nearest to its middle.
Result<> open_world(World& world, const CellManifest& manifest) {
    if (Result<> opened = open_streamed_world(world, manifest.path); !opened) return opened;
    if (!world.query<const StreamingSource>().empty() || manifest.files.empty()) return {};

    // Nobody waits at a door here, so it loads quickly, and as far as the size of a cell suggests.
    const auto size = static_cast<float>(manifest.grid.cell_size);
    const StreamingSource source{
        .load_radius = 4 * size, .visible_radius = 4 * size, .active_radius = size, .hysteresis = size / 4};
    world.resource<StreamingSettings>().entities_per_tick = 4096;
    world.resource<StreamingSettings>().reads_per_tick = 16;
    Entity viewer;
    world.query<const Camera, const Transform>().each([&](Entity entity, const Camera& camera, const Transform&) {
        if (!viewer) viewer = world.alive(camera.follow) ? camera.follow : entity;
    });
    if (viewer) return world.add(viewer, source), Result<>{};

    glm::dvec3 middle(0);
    for (const CellFile& file : manifest.files)
        middle += manifest.grid.corner(file.cell) / static_cast<double>(manifest.files.size());
    const auto distance = [&](const CellFile& file) { return manifest.grid.distance(file.cell, middle); };
    const glm::dvec3 corner = manifest.grid.corner(std::ranges::min(manifest.files, {}, distance).cell);
    world.spawn(Transform::at(glm::vec3(corner) + glm::vec3(size / 2, 0, size / 2)), source);
    return {};
}

/// A scene file as an asset, so that the store says when it has changed.
struct WatchedScene {};

/// Puts a new version of the file in the place of the old, once a trial has shown that it can be spawned.
Result<> restart(World& world, const RunRequest& request, const Input& input, RandomStream random) {
    const auto everything = [&] {
        const std::span<const Entity> living = world.entities();
        return std::vector(living.begin(), living.end());
    };
    const std::vector<Entity> old = everything();
    const Result<> trial = spawn_copies(world, {request.file, request.clip}, input, random);
    // Without the old entities, a scene gets its own persistent ids back.
    std::vector<Entity> doomed = everything();
    if (!trial)
        std::erase_if(doomed,
                      [kept = std::set(old.begin(), old.end())](Entity entity) { return kept.contains(entity); });
    world.destroy(doomed);
    return trial ? spawn_copies(world, request, input, random) : trial;
}

/// Starts the file again whenever it changes. If the new version is broken, the old one goes on.
Result<> follow_file(App& app, const RunRequest& request, Input& input) {
    Assets& assets = app.assets();
    std::uint64_t watched = input.model.bits();
    if (input.scene) {
        assets.set_loader<WatchedScene>([](LoadContext&) -> Result<WatchedScene> { return WatchedScene{}; });
        const Result<Handle<WatchedScene>> scene = assets.load<WatchedScene>(std::filesystem::absolute(request.file));
        if (!scene) return scene.error();
        watched = scene->bits();
    }
    app.on<AssetChanged>([&, watched](World& world, const AssetChanged& change) {
        if (change.bits != watched || change.kind != AssetChanged::Kind::Reloaded) return;
        Result<Input> reread = open_input(world, request.file, true);
        if (!reread) return app.alerts().raise(reread.error().message);
        const Result<> restarted = restart(world, request, *reread, RandomStream(app.schedule().seed()));
        if (!restarted) return app.alerts().raise(restarted.error().message);
        input = *std::move(reread);
        std::cerr << "Reloaded " << request.file << '\n';
    });
    return assets.watch(true);
}

/// Reads the file, unless `--load` stands in for it. A save goes on where it stopped, unless there is more to do to it.
Result<> prepare(App& app, const RunRequest& request, const RunOptions& options, Input& input) {
    if (is_partitioned(request.file)) {
        if (request.copies > 1 || !request.clip.empty())
            return Error{request.file + ": is a partitioned world, which takes neither --copies nor --clip"};
        Result<CellManifest> manifest = CellManifest::read(request.file);
        if (!manifest) return manifest.error();
        set_root_beside(app.assets(), manifest->path);
        input.cells = *std::move(manifest);
        return {};
    }
    if (!options.load.empty())
        return set_root_beside(app.assets(), request.file.empty() ? options.load : std::filesystem::path(request.file)),
               Result<>{};
    Result<Input> opened = open_input(app.world(), request.file, options.opens_window() || !options.screenshot.empty());
    if (!opened) return opened.error();
    input = *std::move(opened);
    const bool follows = (options.watch || options.opens_window()) && !options.edit;
    if (const Result<> following = follows ? follow_file(app, request, input) : Result<>{}; !following)
        print_warnings(std::array{following.error().message});
    if (!input.scene || !input.scene->moment() || request.copies > 1 || !request.clip.empty()) return {};
    const Result<std::vector<std::string>> warnings = app.load(*input.scene);
    if (!warnings) return warnings.error();
    print_warnings(*warnings);
    return {};
}

} // namespace

int run(int argc, const char* const* argv) {
    const bool loads = std::any_of(argv, argv + argc, [](std::string_view argument) {
        return argument == "--load" || argument.starts_with("--load=");
    });
    RunRequest request;
    Input input;
    bool editor_opens_it = false;
    App app;
    add_optional_plugins(app);
    app.flags().describe("Shows and animates copies of a model or a scene, and reports the time of each system.");
    app.flags().option(loads ? "[FILE]" : "FILE", "",
                       "A .gltf, .glb, .fbx, .obj, .scene.json or .scene.bin file, or the folder of a partitioned "
                       "world; not needed with --load",
                       request.file);
    app.flags().number("--copies", "How many to place on a grid (default: 1)", request.copies, 1, max_entities);
    app.flags().option("--clip", "K", "The clip to loop, by number or name (default: the first)", request.clip);
    app.before_run([&](const RunOptions& options) {
        const Result<> prepared = blaming_file(request.file, [&] { return prepare(app, request, options, input); });
        const bool as_it_is = input.scene && !input.scene->moment() && request.copies == 1 && request.clip.empty();
        editor_opens_it = options.edit && as_it_is;
        return prepared && options.edit ? offer_editor(app, request.file, editor_opens_it) : prepared;
    });
    const auto load = [&](World& world, Random random) {
        if (editor_opens_it) return Result<>{};
        return blaming_file(request.file, [&] {
            return input.cells ? open_world(world, *input.cells)
                               : spawn_copies(world, request, input, random.for_system());
        });
    };
    app.add_system("load", load).in(Phase::Startup);
    return app.run(argc, argv);
}

} // namespace orrery::tool
