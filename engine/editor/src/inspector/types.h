#pragma once

// A schema does not say whether it is of a component, a resource, an event or a part of one of those. These go by how
// the world uses the type, and by name for the engine's own.

#include "field_picker.h"
#include "workspace.h"

#include <vector>

namespace orrery::editor {

/// Whether a component is the engine's bookkeeping, and not for a person to change.
bool is_engine_kept_component(const Schema& schema);
bool is_engine_kept_resource(const Schema& schema);

/// The game's types first, and each group by name.
void sort_types(std::vector<const Schema*>& schemas);

/// What a picker offers to add: components for the selection, or resources. A type that seems to be of another sort is
/// still offered, last and dim.
class AddableTypes {
public:
    AddableTypes(Workspace& space, bool resources) : space_(space), resources_(resources) {}

    /// They last as long as this.
    PickerChoices choices() const;
    const Schema& schema(std::uint64_t key) const;

private:
    std::vector<std::uint64_t> find(std::string_view search) const;
    /// What it seems to be, if not of the sort that is wanted.
    std::string_view doubt(const Schema& schema) const;

    Workspace& space_;
    bool resources_;
};

} // namespace orrery::editor
