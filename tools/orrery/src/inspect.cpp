#include "commands.h"
#include "model_file.h"

#include <nlohmann/json.hpp>

#include <format>
#include <iostream>

namespace orrery::tool {
namespace {

struct Request {
    std::string file;
    std::string clip;
    std::optional<float> time;
    bool json = false;
};

struct Listed {
    Entity entity;
    std::optional<std::size_t> parent; ///< A position in the list.
    std::size_t depth = 0;
};

/// Depth first, with siblings in order.
std::vector<Listed> list_subtree(const World& world, Entity root) {
    std::vector<Listed> listed;
    for (std::vector<Listed> open{{root}}; !open.empty();) {
        const Listed next = listed.emplace_back(open.back());
        open.pop_back();
        const auto first_child = static_cast<std::ptrdiff_t>(open.size());
        for (const Entity child : world.children(next.entity))
            open.push_back({child, listed.size() - 1, next.depth + 1});
        std::reverse(open.begin() + first_child, open.end());
    }
    return listed;
}

std::string quoted_name(const World& world, Entity entity) {
    const Name* const name = world.get<Name>(entity);
    return nlohmann::json(name ? name->text : "").dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void print_json(const World& world, const Model& model, const std::vector<Listed>& listed) {
    std::cout << R"({"entities": [)";
    for (const Listed& item : listed) {
        const ModelPart* const part = world.get<ModelPart>(item.entity);
        std::string line =
            std::format(R"({}{{"name": {}, "parent": {}, "node": {}, "world": [)", item.parent ? ",\n" : "\n",
                        quoted_name(world, item.entity), item.parent ? std::to_string(*item.parent) : "null",
                        part ? std::to_string(model.nodes[part->node].source_index) : "null");
        const glm::mat4 matrix = world.get<WorldTransform>(item.entity)->matrix();
        for (int index = 0; index < 16; ++index) {
            // Finite nodes can multiply up to an overflow, for which JSON has no number.
            const float value = matrix[index / 4][index % 4];
            line += std::isfinite(value) ? std::format("{}", value) : "null";
            line += index < 15 ? ", " : "]}";
        }
        std::cout << line;
    }
    std::cout << "\n]}\n";
}

void print_tree(const World& world, const Model& model, const std::vector<Listed>& listed) {
    constexpr std::size_t deepest_indent = 32;
    for (const Listed& item : listed) {
        std::string line(2 * std::min(item.depth, deepest_indent), ' ');
        if (item.depth > deepest_indent) line += std::format("[depth {}] ", item.depth);
        if (world.has<Name>(item.entity)) line += quoted_name(world, item.entity) + ' ';
        if (const auto* part = world.get<ModelPart>(item.entity)) {
            line += std::format("node {} ", model.nodes[part->node].source_index);
        }
        const glm::vec3 position = world.get<WorldTransform>(item.entity)->position();
        line += std::format("at ({:.4g}, {:.4g}, {:.4g})", position.x, position.y, position.z);
        if (const auto* mesh = world.get<MeshInstance>(item.entity)) line += mesh->skin ? ", skinned mesh" : ", mesh";
        std::cout << line << '\n';
    }
    for (std::size_t index = 0; index < model.clips.size(); ++index) {
        const Clip& clip = *world.resource<Assets>().get(model.clips[index]);
        std::cout << std::format("clip {}: {}, {:.4g} s\n", index, nlohmann::json(clip.name).dump(), clip.duration);
    }
}

Result<> inspect(const Request& request) {
    App app;
    const Result<ModelFile> opened = open_model(app.assets(), request.file, request.clip);
    if (!opened) return opened.error();
    const Result<Entity> instance = spawn_model(app.world(), opened->model);
    if (!instance) return instance.error();
    if (opened->clip) {
        const Animator held{.clip = opened->clip, .time = request.time.value_or(0), .speed = 0, .loop = false};
        if (Result<> animated = animate(app.world(), *instance, held); !animated) return animated;
    }
    // The pose is what one real tick makes of it.
    if (const Result<RunReport> ran = app.run({.headless = true, .ticks = 1}); !ran) {
        return Error{request.file + ": " + ran.error().message};
    }
    const auto print = request.json ? print_json : print_tree;
    print(app.world(), *app.assets().get(opened->model), list_subtree(app.world(), *instance));
    return std::cout.flush() ? Result<>{} : Error{"standard output cannot be written"};
}

} // namespace

int inspect(int argc, const char* const* argv) {
    Request request;
    CommandLine flags;
    flags.describe("Prints a model's hierarchy with world positions: at rest, or at a moment of a clip.");
    flags.option("FILE", "", "A .gltf or .glb file", request.file);
    flags.option("--clip", "K", "The clip to pose by, by number or name (default with --time: the first)",
                 request.clip);
    flags.number("--time", "Seconds into the clip, which holds its last pose past its end (default: 0)", request.time);
    flags.flag("--json", request.json, "Print one JSON object, with whole matrices");
    if (const std::optional<int> status = flags.parse(argc, argv)) return *status;
    if (request.time && request.clip.empty()) request.clip = "0";

    const Result<> result = blaming_file(request.file, [&] { return inspect(request); });
    if (!result) std::cerr << "orrery inspect: " << result.error().message << '\n';
    return result ? 0 : 1;
}

} // namespace orrery::tool
