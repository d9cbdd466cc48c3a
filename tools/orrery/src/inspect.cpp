#include "commands.h"
#include "input.h"

#include <nlohmann/json.hpp>

#include <format>
#include <iostream>
#include <ranges>

namespace orrery::tool {
namespace {

struct InspectRequest {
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
std::vector<Listed> list_subtrees(const World& world, std::span<const Entity> roots) {
    std::vector<Listed> listed;
    std::vector<Listed> open;
    for (const Entity root : roots | std::views::reverse) open.push_back({root});
    while (!open.empty()) {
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

const Model* model_of(const World& world, Entity instance) {
    const auto* const spawned = world.get<ModelInstance>(instance);
    return spawned ? world.resource<Assets>().get(spawned->model) : nullptr;
}

/// The entity's index in its model's file.
std::optional<std::uint32_t> node_of(const World& world, Entity entity) {
    const auto* const part = world.get<ModelPart>(entity);
    const Model* const model = part ? model_of(world, part->instance) : nullptr;
    return model && part->node < model->nodes.size() ? std::optional(model->nodes[part->node].source_index)
                                                     : std::nullopt;
}

void print_json(const World& world, const std::vector<Listed>& listed) {
    std::cout << R"({"entities": [)";
    for (const Listed& item : listed) {
        const std::optional<std::uint32_t> node = node_of(world, item.entity);
        const auto* const placed = world.get<WorldTransform>(item.entity);
        std::string line =
            std::format(R"({}{{"name": {}, "parent": {}, "node": {}, "world": [)",
                        &item != listed.data() ? ",\n" : "\n", quoted_name(world, item.entity),
                        item.parent ? std::to_string(*item.parent) : "null", node ? std::to_string(*node) : "null");
        const glm::mat4 matrix = placed ? placed->matrix() : glm::mat4(1);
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

std::string describe(const World& world, Entity entity) {
    std::string line = world.has<Name>(entity) ? quoted_name(world, entity) + ' ' : "";
    if (const auto* const id = world.get<PersistentId>(entity)) line += "id " + to_string(*id) + ' ';
    if (const std::optional<std::uint32_t> node = node_of(world, entity)) line += std::format("node {} ", *node);
    if (const auto* const placed = world.get<WorldTransform>(entity)) {
        const glm::vec3 position = placed->position();
        line += std::format("at ({:.4g}, {:.4g}, {:.4g})", position.x, position.y, position.z);
    } else {
        line += "without a transform";
    }
    if (const auto* const mesh = world.get<MeshInstance>(entity)) line += mesh->skin ? ", skinned mesh" : ", mesh";
    if (const auto* const instance = world.get<PrefabInstance>(entity))
        line += ", prefab " + std::string(world.resource<Assets>().name(instance->prefab));
    return world.active(entity) ? line : line + ", inactive";
}

void print_tree(const World& world, const std::vector<Listed>& listed) {
    constexpr std::size_t deepest_indent = 32;
    for (const Listed& item : listed) {
        std::cout << std::string(2 * std::min(item.depth, deepest_indent), ' ');
        if (item.depth > deepest_indent) std::cout << std::format("[depth {}] ", item.depth);
        std::cout << describe(world, item.entity) << '\n';
    }
    const Assets& assets = world.resource<Assets>();
    const std::vector<Handle<Model>> models = assets.all<Model>();
    for (const Handle<Model> handle : models) {
        const std::vector<Handle<Clip>>& clips = assets.get(handle)->clips;
        for (std::size_t index = 0; index < clips.size(); ++index) {
            const Clip& clip = *assets.get(clips[index]);
            if (models.size() > 1) std::cout << assets.name(handle) << ' ';
            std::cout << std::format("clip {}: {}, {:.4g} s\n", index, nlohmann::json(clip.name).dump(), clip.duration);
        }
    }
}

Result<> inspect(const InspectRequest& request) {
    App app;
    World& world = app.world();
    const Result<Input> input = open_input(world, request.file);
    if (!input) return input.error();
    const Result<std::vector<Entity>> roots = spawn_input(world, *input, std::nullopt, true);
    if (!roots) return roots.error();
    if (!request.clip.empty()) {
        const auto hold = [&](Handle<Clip> clip) {
            return Animator{.clip = clip, .time = request.time.value_or(0), .speed = 0, .loop = false};
        };
        if (Result<> animated = animate_models(world, *input, *roots, request.clip, hold); !animated) return animated;
        // The pose is what one real tick makes of it.
        if (const Result<RunReport> ran = app.run({.headless = true, .ticks = 1}); !ran)
            return Error{request.file + ": " + ran.error().message};
    }
    world.propagate();
    (request.json ? print_json : print_tree)(world, list_subtrees(world, *roots));
    return std::cout.flush() ? Result<>{} : Error{"standard output cannot be written"};
}

} // namespace

int inspect(int argc, const char* const* argv) {
    InspectRequest request;
    CommandLine flags;
    flags.describe(
        "Prints the hierarchy of a model or a scene with world positions: at rest, or at a moment of a clip.");
    flags.option("FILE", "", "A .gltf, .glb, .fbx, .obj, .scene.json or .scene.bin file", request.file);
    flags.option("--clip", "K", "The clip to pose by, by number or name (default with --time: the first)",
                 request.clip);
    flags.number("--time", "Seconds into the clip, which holds its last pose past its end (default: 0)", request.time);
    flags.flag("--json", "Print one JSON object, with whole matrices", request.json);
    if (const std::optional<int> status = flags.parse(argc, argv)) return *status;
    if (request.time && request.clip.empty()) request.clip = "0";

    const Result<> result = blaming_file(request.file, [&] { return inspect(request); });
    if (!result) std::cerr << "orrery inspect: " << result.error().message << '\n';
    return result ? 0 : 1;
}

} // namespace orrery::tool
