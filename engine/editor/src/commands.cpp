#include "commands.h"

#include "assets/edits.h"

#include <orrery/core/detail/lower_case.h>

namespace orrery::editor {
namespace {

Result<Entity> place_file(Workspace& space, const std::filesystem::path& file, const Transform& placement,
                          HierarchySlot slot) {
    space.touch();
    const std::string extension = detail::lower_case(file.extension().string());
    if (extension != ".json" && extension != ".bin") {
        const Result<Handle<Model>> model = space.app.assets().load<Model>(file);
        return model ? space.edits.place(*model, placement, slot) : model.error();
    }
    std::vector<std::string> warnings;
    const Result<Handle<Prefab>> prefab = load_prefab(space.world, file, &warnings);
    for (std::string& warning : warnings) space.log(Message::Kind::Warning, std::move(warning));
    return prefab ? space.edits.place(*prefab, placement, slot) : prefab.error();
}

} // namespace

void create_entity(Workspace& space, HierarchySlot slot) {
    if (const Result<Entity> made = space.edits.create("Entity", slot); space.report(made)) space.selection.set(*made);
}

void duplicate_selection(Workspace& space) {
    Transaction all(space.edits, "Duplicate");
    std::vector<Entity> copies;
    for (const Entity entity : space.selection.tops(space.world)) {
        const Result<Entity> copy = space.edits.duplicate(entity);
        if (!space.report(copy)) return;
        copies.push_back(*copy);
    }
    all.commit();
    space.selection.set(copies);
}

void delete_selection(Workspace& space) {
    Transaction all(space.edits, "Delete");
    for (const Entity entity : space.selection.tops(space.world)) {
        if (!space.report(space.edits.destroy(entity))) return;
    }
    all.commit();
    space.selection.clear();
}

void place(Workspace& space, const Placeable& asset, const Transform& placement, HierarchySlot slot) {
    if (!space.report(check_placement(space, asset))) return;
    Edits& edits = space.edits;
    Transaction all(edits, "Place " + asset.name);
    const Result<Entity> placed = asset.model    ? edits.place(asset.model, placement, slot)
                                  : asset.prefab ? edits.place(asset.prefab, placement, slot)
                                  : asset.mesh   ? edits.place(asset.mesh, placement, slot)
                                                 : place_file(space, asset.file, placement, slot);
    if (!space.report(placed)) return;
    if (!space.world.has<Name>(*placed) && !space.report(edits.rename(*placed, asset.name))) return;
    all.commit();
    space.selection.set(*placed);
}

} // namespace orrery::editor
