#include "input.h"

#if __has_include(<orrery/editor/editor.h>)
#include <orrery/editor/editor.h>
#endif

#include <fstream>
#include <iostream>

namespace orrery::tool {
namespace {

std::string extension_of(const std::filesystem::path& path) {
    return detail::lower_case(path.extension().string());
}

bool is_model(const std::filesystem::path& path) {
    const std::string extension = extension_of(path);
    if (extension == ".gltf" || extension == ".glb" || extension == ".fbx" || extension == ".obj") return true;
    std::string magic(4, ' ');
    std::error_code ignored;
    return is_regular_file(path, ignored) && std::ifstream(path, std::ios::binary).read(magic.data(), 4) &&
           (magic == "glTF" || magic == "Kayd" || magic == "; FB");
}

Handle<Clip> find_clip(const Assets& assets, const Model& model, const std::string& clip) {
    for (std::size_t index = 0; index < model.clips.size(); ++index) {
        if (clip == std::to_string(index)) return model.clips[index];
    }
    const auto named =
        std::ranges::find(model.clips, clip, [&](Handle<Clip> handle) { return assets.get(handle)->name; });
    return named == model.clips.end() ? Handle<Clip>{} : *named;
}

} // namespace

bool is_partitioned(const std::string& file) {
    std::error_code ignored;
    return file.ends_with(".cells.json") || std::filesystem::is_directory(file, ignored);
}

void set_root_beside(Assets& assets, const std::string& file) {
    assets.set_root(std::filesystem::absolute(file).parent_path());
}

Result<Input> open_input(World& world, const std::string& file, bool to_draw) {
    if (is_partitioned(file) && CellManifest::read(file))
        return Error{file + ": is a partitioned world, which only orrery run takes; give the file of one cell"};
    Assets& assets = world.resource<Assets>();
    set_root_beside(assets, file);
    if (!is_model(file)) {
        Result<SceneFile> scene = SceneFile::read(file, world.schemas());
        if (!scene && extension_of(file) != ".json" && extension_of(file) != ".bin") {
            return Error{scene.error().message + " (read as a scene; a model is .gltf, .glb, .fbx or .obj)"};
        }
        if (!scene) return scene.error();
        return Input{file, {}, *std::move(scene)};
    }
    const Result<Handle<Model>> model = assets.load_model(std::filesystem::absolute(file), {.decode_images = to_draw});
    if (!model) return model.error();
    print_warnings(assets.get(*model)->warnings);
    return Input{file, *model};
}

Result<std::vector<Entity>> spawn_input(World& world, const Input& input, std::optional<Transform> placement,
                                        bool warn) {
    if (!input.scene) {
        const Result<Entity> instance = spawn_model(world, input.model, placement.value_or(Transform{}));
        if (!instance) return instance.error();
        return std::vector{*instance};
    }
    const Entity holder = placement ? world.spawn(*placement) : Entity{};
    const Result<AddedScene> added = add_scene(world, *input.scene, holder);
    if (!added) return added.error();
    if (warn) print_warnings(added->warnings);
    return holder ? std::vector{holder} : added->roots;
}

Result<> animate_models(World& world, const Input& input, std::span<const Entity> roots, const std::string& clip,
                        FunctionRef<Animator(Handle<Clip>)> make) {
    const Assets& assets = world.resource<Assets>();
    std::size_t most_clips = 0;
    bool found = false;
    for (std::vector open(roots.begin(), roots.end()); !open.empty();) {
        const Entity entity = open.back();
        open.pop_back();
        if (input.scene) std::ranges::copy(world.children(entity), std::back_inserter(open));
        const auto* const instance = world.get<ModelInstance>(entity);
        const Model* const model = instance ? assets.get(instance->model) : nullptr;
        if (!model || (clip.empty() && world.has<Animator>(entity))) continue;
        most_clips = std::max(most_clips, model->clips.size());
        const Handle<Clip> chosen = find_clip(assets, *model, clip.empty() ? "0" : clip);
        if (!chosen) continue;
        found = true;
        if (Result<> animated = set_animator(world, entity, make(chosen)); !animated) return animated;
    }
    if (found || clip.empty()) return {};
    return Error{input.file + ": there is no clip " + clip + "; it has " +
                 (most_clips == 0 ? "none" : "0 to " + std::to_string(most_clips - 1))};
}

Result<Entity> spawn_with_ids(World& world, Handle<Model> model) {
    Result<Entity> root = spawn_model(world, model);
    if (!root) return root;
    const auto give = [&](Entity entity, std::uint64_t scope, std::uint64_t repeat) {
        const auto* const name = world.get<Name>(entity);
        if (!world.identify(entity, PersistentId::derive(scope + repeat, hash_name(name ? name->text : ""))))
            world.identify(entity);
    };
    give(*root, 0, 0);
    for (std::vector open{*root}; !open.empty();) {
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
    return root;
}

void add_optional_plugins(App& app) {
#if __has_include(<orrery/physics/physics.h>)
    app.add_plugin(physics_plugin());
#endif
    app.add_plugin(streaming_plugin());
}

Result<> offer_editor([[maybe_unused]] App& app, [[maybe_unused]] const std::string& file, [[maybe_unused]] bool open) {
#if __has_include(<orrery/editor/editor.h>)
    std::filesystem::path beside = file;
    is_model(file) ? beside.replace_extension(".scene.json") : beside.replace_filename("untitled.scene.json");
    add_editor(app, {.open = open ? file : "", .save_as = beside});
    return {};
#else
    return Error{"this program was built without the editor (ORRERY_WITH_EDITOR)"};
#endif
}

void print_warnings(std::span<const std::string> warnings) {
    for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
}

Result<> blaming_file(const std::string& file, FunctionRef<Result<>()> work) {
    try {
        return work();
    } catch (const std::exception&) {
        return Error{file + ": " + detail::describe_exception(std::current_exception())};
    }
}

} // namespace orrery::tool
