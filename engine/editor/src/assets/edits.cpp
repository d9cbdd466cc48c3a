#include "edits.h"

#include <orrery/assets/detail/asset_access.h>
#include <orrery/scene/detail/for_editing.h>
#include <orrery/scene/prefab.h>
#include <orrery/scene/scene_files.h>

#include <string>
#include <system_error>
#include <vector>

namespace orrery::editor {
namespace {

bool is_prefab_file(const std::filesystem::path& file) {
    return file.native().ends_with(".scene.json") || file.native().ends_with(".scene.bin");
}

/// "door" for "props/door.scene.json".
std::string name_from_asset_file(const std::filesystem::path& file) {
    return (is_prefab_file(file) ? file.stem() : file).stem().string();
}

} // namespace

Result<Placeable> placeable_of(const Assets& assets, const CatalogEntry& entry) {
    using Kind = CatalogEntry::Kind;
    const auto refuse = [&](const std::string& cause) { return Error{"cannot place " + entry.name + ": " + cause}; };
    if (entry.kind == Kind::Folder || entry.kind == Kind::Other) return refuse("it is no model, prefab or mesh");
    if (!entry.type) return Placeable{name_from_asset_file(entry.name), assets.root() / entry.name};

    const detail::AssetSource source = detail::AssetAccess::source(assets, entry.bits);
    Placeable placeable{source.file.empty() ? entry.name : name_from_asset_file(source.file) + source.part};
    if (assets.state(entry.bits) != LoadState::Ready) {
        if (entry.kind == Kind::Mesh || source.file.empty()) return refuse("it is not loaded");
        placeable.file = source.file; // Loading it finishes the load, or tries again.
    } else if (entry.kind == Kind::Model) {
        placeable.model = Handle<Model>(entry.bits);
    } else if (entry.kind == Kind::Prefab) {
        placeable.prefab = Handle<Prefab>(entry.bits);
    } else {
        placeable.mesh = Handle<Mesh>(entry.bits);
    }
    return placeable;
}

Result<> check_placement(Workspace& space, const Placeable& asset) {
    const auto refuse = [&](const std::string& cause) { return Error{"cannot place " + asset.name + ": " + cause}; };
    if (asset.file.lexically_relative(space.document.path().parent_path()).native().find('\\') != std::string::npos)
        return refuse("a scene cannot refer to a path with a backslash; rename the file");
    if (!asset.prefab && !is_prefab_file(asset.file)) return {};
    const Result<Handle<Prefab>> prefab = asset.prefab ? asset.prefab : load_prefab(space.world, asset.file);
    space.touch();
    const Result<> sound =
        prefab ? orrery::detail::check_nesting(space.world, *prefab, space.document.path()) : prefab.error();
    return sound ? sound : refuse(sound.error().message);
}

void reload_all_prefabs(Workspace& space) {
    const Result<std::vector<std::string>> warnings = reload_prefabs(space.world);
    if (!space.report(warnings)) return;
    space.touch();
    space.log(Message::Kind::Note, "Reloaded the prefabs");
    for (const std::string& warning : *warnings) space.log(Message::Kind::Warning, warning);
}

Result<> save_as_prefab(Workspace& space, Entity entity, const std::filesystem::path& folder, std::string_view name) {
    if (name.empty() || name.starts_with('.') || name.find_first_of("/\\") != name.npos)
        return Error{"a prefab needs a name that has no slash and does not start with a dot"};
    const std::filesystem::path path = folder / (std::string(name) + (is_prefab_file(name) ? "" : ".scene.json"));
    const std::string file = path.filename().string();
    std::error_code ignored;
    if (exists(symlink_status(path, ignored))) return Error{file + " exists already"};
    if (weakly_canonical(path, ignored) == weakly_canonical(space.document.path(), ignored))
        return Error{file + " is where the open scene is to be saved"};

    // An instance adds its own position, so the prefab must bring none. The transaction's end puts it back.
    const Transaction for_the_file(space.edits, "Save as prefab");
    if (space.world.has<Transform>(entity)) {
        for (const char* const axis : {"position.x", "position.y", "position.z"}) {
            if (Result<> moved = space.edits.set(entity, "orrery.Transform", axis, 0.0F); !moved) return moved;
        }
    }
    space.touch();
    const Result<SaveReport> saved = save_subtree(space.world, entity, path);
    if (!saved) return saved.error();
    space.log(Message::Kind::Note, "Saved " + path.string());
    for (const TypeKey type : saved->left_out)
        space.log(Message::Kind::Warning, file + " lacks " + std::string(type->name) + ", which has no schema");
    if (saved->outside_references > 0) {
        space.log(Message::Kind::Warning, file + ": references to entities outside the prefab are null in it (" +
                                              std::to_string(saved->outside_references) + ")");
    }
    return {};
}

} // namespace orrery::editor
