#pragma once

#include "field_form.h"

#include <orrery/scene/prefab.h>

#include <string>
#include <vector>

namespace orrery::editor {

/// How the primary entity differs from its prefab: an instance in all its parts, or a part by itself.
class InspectorOverrides {
public:
    /// Call in each frame. It compares anew only after a change, and seldom during a gesture or a running game.
    void update(Workspace& space);

    /// That of the primary entity, if it is a part. Null if there is none.
    const PrefabOverride* find(PrefabOverride::Kind kind, std::string_view component = {},
                               std::string_view field = {}) const;
    /// Likewise for a field, or for null the whole component.
    const PrefabOverride* find(const Schema& schema, const SchemaField* field) const;

    /// Reverts the like of `which` in each selected part that has one, as one step.
    static void revert_selected(Workspace& space, FieldForm& form, const PrefabOverride& which);

    /// The section that lists them, if the entity has to do with a prefab.
    void show(Workspace& space, FieldForm& form) const;

private:
    void show_override(Workspace& space, FieldForm& form, const PrefabOverride& which) const;
    void revert(Workspace& space, FieldForm& form, const PrefabOverride& which) const;
    void revert_all(Workspace& space, FieldForm& form) const;

    Entity entity_;
    Entity instance_;
    std::vector<PrefabOverride> overrides_;
    std::string problem_;
    std::uint64_t revision_ = 0;
    std::uint64_t version_ = 0;
    std::uint64_t epoch_ = 0;
    unsigned frames_waited_ = 0;
    bool slow_ = false;
};

} // namespace orrery::editor
