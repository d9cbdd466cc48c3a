#include "commands.h"
#include "input.h"

#include <iostream>

namespace orrery::tool {
namespace {

struct Request {
    std::string from;
    std::string to;
    bool compress = false;
};

/// Ids follow from the names on the way down, so a model that is exported again with more nodes keeps those it had,
/// and with them every override and soft reference.
void identify_by_names(World& world, Entity root) {
    const auto give = [&](Entity entity, std::uint64_t scope, std::uint64_t repeat) {
        const auto* const name = world.get<Name>(entity);
        if (!world.identify(entity, PersistentId::derive(scope + repeat, hash_name(name ? name->text : ""))))
            world.identify(entity);
    };
    give(root, 0, 0);
    for (std::vector open{root}; !open.empty();) {
        const Entity parent = open.back();
        open.pop_back();
        std::map<std::string, std::uint64_t> repeats;
        const std::size_t first = open.size();
        std::ranges::copy(world.children(parent), std::back_inserter(open));
        for (const Entity child : std::span(open).subspan(first)) {
            const auto* const name = world.get<Name>(child);
            give(child, world.identify(parent).bits(), repeats[name ? name->text : ""]++);
        }
    }
}

Result<> convert(const Request& request) {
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
    const Result<Entity> root = spawn_model(world, input->model);
    if (!root) return root.error();
    identify_by_names(world, *root);
    const Result<Saved> saved = save_subtree(world, *root, request.to, {.compress = request.compress});
    return saved ? Result<>{} : saved.error();
}

} // namespace

int convert(int argc, const char* const* argv) {
    Request request;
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
    flags.flag("--compress", request.compress, "Compress the binary form with zstd");
    if (const std::optional<int> status = flags.parse(argc, argv)) return *status;

    const Result<> result = blaming_file(request.from, [&] { return convert(request); });
    if (!result) std::cerr << "orrery convert: " << result.error().message << '\n';
    return result ? 0 : 1;
}

} // namespace orrery::tool
