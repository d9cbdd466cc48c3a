#include "commands.h"
#include "input.h"

#include <orrery/platform/interrupt.h>
#include <orrery/scene/detail/capture_subtrees.h>
#include <orrery/streaming/cell_writer.h>

#include <unistd.h>

#include <iostream>
#include <ranges>

namespace orrery::tool {
namespace {

struct PartitionRequest {
    std::string from;
    std::string to;
    PartitionOptions options;
    bool json = false;
};

/// Takes a model apart, from the top down, wherever a node only groups others and is wider than a cell.
Result<std::vector<Entity>> take_apart(World& world, Entity root, double cell_size) {
    world.propagate();
    std::vector<Entity> all{root};
    for (std::size_t next = 0; next < all.size(); ++next)
        std::ranges::copy(world.children(all[next]), std::back_inserter(all));
    std::unordered_map<Entity, Box> boxes;
    for (const Entity entity : all | std::views::reverse) {
        Box& box = boxes[entity];
        box.enclose(world.get<WorldTransform>(entity)->position());
        if (const auto* const bounds = world.get<WorldBounds>(entity)) box.enclose(*bounds);
        if (entity != root) boxes[world.parent(entity)].enclose(box);
        world.remove<ModelPart>(entity);
    }
    std::vector<Entity> roots;
    for (std::vector open{root}; !open.empty();) {
        const Entity entity = open.back();
        open.pop_back();
        const glm::vec3 size = boxes[entity].max - boxes[entity].min;
        if (entity != root && (world.has<MeshInstance>(entity) || std::max(size.x, size.z) <= cell_size)) {
            roots.push_back(entity);
            continue;
        }
        const std::vector children(world.children(entity).begin(), world.children(entity).end());
        for (const Entity child : children | std::views::reverse) {
            if (const Result<> freed = world.set_parent(child, {}, KeepTransform::World); !freed) return freed.error();
            open.push_back(child);
        }
    }
    return roots;
}

/// Clips and skins need all of a model's nodes under one root.
Result<SceneFile> model_as_scene(World& world, const Input& input, double cell_size) {
    const Result<Entity> root = spawn_with_ids(world, input.model);
    if (!root) return root.error();
    const bool moves =
        !world.resource<Assets>().get(input.model)->clips.empty() || !world.query<const SkinJoints>().empty();
    const Result<std::vector<Entity>> roots = moves ? std::vector{*root} : take_apart(world, *root, cell_size);
    if (!roots) return Error{input.file + ": " + roots.error().message};
    SaveReport saved;
    Result<detail::SceneData> data = detail::capture_subtrees(world, *roots, {}, {}, saved);
    if (!data) return Error{input.file + ": " + data.error().message};
    return SceneFile(*std::move(data), std::filesystem::absolute(input.file));
}

void print_summary(const Partitioned& result, bool json) {
    const CellManifest& manifest = result.manifest;
    std::size_t cells = 0;
    for (std::size_t index = 0; index < manifest.files.size(); ++index)
        cells += index == 0 || manifest.files[index].cell != manifest.files[index - 1].cell ? 1 : 0;
    if (json) {
        std::cout << "{\"entities\": " << result.entities << ", \"persistent\": " << result.persistent
                  << ", \"cells\": " << cells << ", \"layers\": " << manifest.layers.size()
                  << ", \"files\": " << manifest.files.size() << "}\n";
    } else {
        std::cout << manifest.path.string() << "\n  entities: " << result.entities << " (" << result.persistent
                  << " persistent)\n  cells:    " << cells << " of " << manifest.grid.cell_size
                  << " m\n  layers:   " << manifest.layers.size() << '\n';
    }
}

Result<> partition(PartitionRequest& request) {
    App app;
    add_optional_plugins(app);
    const bool on_terminal = isatty(STDERR_FILENO) != 0;
    const auto show = [&](const std::string& line) {
        if (on_terminal) std::cerr << "\r\033[K" + line;
    };
    // Not the whole path, since a line that wraps cannot be taken back.
    show("reading " + std::filesystem::path(request.from).filename().string());
    const Result<Partitioned> result = [&]() -> Result<Partitioned> {
        const Result<Input> input = open_input(app.world(), request.from);
        if (!input) return input.error();
        const Result<SceneFile> scene =
            input->scene ? *input->scene : model_as_scene(app.world(), *input, request.options.files.cell_size);
        if (!scene) return scene.error();
        const std::string cutting = "cutting " + std::to_string(scene->entity_count()) + " entities into cells";
        show(cutting);
        const InterruptCatcher catcher;
        request.options.progress = [&](std::size_t done, std::size_t total) {
            show(done < total ? cutting + ": " + std::to_string(100 * done / total) + '%' : "waiting for the disk");
            return !catcher.interrupted();
        };
        return partition_scene(*scene, request.to, request.options);
    }();
    show("");
    if (!result) return result.error();
    print_warnings(result->warnings);
    print_summary(*result, request.json);
    return std::cout.flush() ? Result<>{} : Error{"standard output cannot be written"};
}

} // namespace

int partition(int argc, const char* const* argv) {
    PartitionRequest request;
    CellWriterOptions& files = request.options.files;
    CommandLine flags;
    flags.describe("Cuts a scene or a model into cells for streaming, and replaces the world that DIR had.");
    flags.option("SCENE", "", "A .scene.json, .scene.bin, .gltf, .glb, .fbx or .obj file", request.from);
    flags.option("DIR", "", "The folder for the manifest and the cells", request.to);
    flags.number("--cell-size", "The side of a cell in metres (default: 64)", files.cell_size, CellGrid::min_size,
                 CellGrid::max_size);
    flags.option("--layer", "NAME", "The layer of the roots that name none (default: main)",
                 [&](const std::string& name) { return files.layers = {name}, Result<>{}; });
    flags.flag("--text", "Write .scene.json files, for people and version control", files.text);
    flags.flag("--compress", "Compress the binary files with zstd", files.compress);
    flags.flag("--drop-references", "Let an Entity field that leads into another cell become null, instead of failing",
               request.options.drop_references);
    flags.flag("--json", "Print the summary as one JSON object", request.json);
    if (const std::optional<int> status = flags.parse(argc, argv)) return *status;

    const Result<> result = blaming_file(request.from, [&] { return partition(request); });
    if (!result) std::cerr << "orrery partition: " << result.error().message << '\n';
    return result ? 0 : 1;
}

} // namespace orrery::tool
