#pragma once

#include "workspace.h"

#include <cstdint>
#include <filesystem>
#include <string>

namespace orrery::editor {

/// Asks for a name, and saves an entity as a prefab. Make both calls within the same ImGui window.
class SavePrefabPopup {
public:
    void open(const Workspace& space, Entity entity);

    /// Call it each frame. Returns whether it has written a file to `folder`, which is relative to the assets' root.
    bool show(Workspace& space, const std::filesystem::path& folder);

private:
    Entity entity_;
    std::uint64_t epoch_ = 0;
    std::string name_;
    std::string error_;
};

} // namespace orrery::editor
