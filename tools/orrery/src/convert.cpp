#include "commands.h"
#include "input.h"

#include <iostream>

namespace orrery::tool {
namespace {

struct ConvertRequest {
    std::string from;
    std::string to;
    bool compress = false;
};

Result<> convert(const ConvertRequest& request) {
    App app;
    World& world = app.world();
    if (Result<> checked = SceneFile::check_output(request.to, world.schemas()); !checked) return checked;
    const Result<Input> input = open_input(world, request.from);
    if (!input) return input.error();
    if (input->scene) {
        // No world is involved, so it takes neither the game's types nor its assets.
        print_warnings(input->scene->warnings());
        return input->scene->write(request.to, {request.compress});
    }
    const Result<Entity> root = spawn_with_ids(world, input->model);
    if (!root) return root.error();
    const Result<SaveReport> saved =
        save_subtree(world, *root, std::filesystem::absolute(request.to), {.compress = request.compress});
    return saved ? Result<>{} : saved.error();
}

} // namespace

int convert(int argc, const char* const* argv) {
    ConvertRequest request;
    CommandLine flags;
    flags.describe(
        "Writes a model, a scene or a save as a scene file. A model's meshes and clips stay in its own file.");
    flags.option("IN", "", "A .gltf, .glb, .fbx, .obj, .scene.json or .scene.bin file", request.from);
    flags.option("OUT", "", "A .scene.json file for text, or a .scene.bin file",
                 [&](const std::string& text) -> Result<> {
                     request.to = text;
                     const std::string lower = detail::lower_case(text);
                     const bool known = lower.ends_with(".json") || lower.ends_with(".bin");
                     return known ? Result<>{} : Error{"a name that ends in .scene.json or .scene.bin"};
                 });
    flags.flag("--compress", "Compress the binary form with zstd", request.compress);
    if (const std::optional<int> status = flags.parse(argc, argv)) return *status;

    const Result<> result = blaming_file(request.from, [&] { return convert(request); });
    if (!result) std::cerr << "orrery convert: " << result.error().message << '\n';
    return result ? 0 : 1;
}

} // namespace orrery::tool
