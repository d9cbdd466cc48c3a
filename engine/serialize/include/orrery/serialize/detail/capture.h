#pragma once

#include <orrery/serialize/detail/scene_data.h>
#include <orrery/serialize/save_report.h>
#include <orrery/serialize/scene_file.h>
#include <orrery/world/world.h>

namespace orrery::detail {

/// A whole world as a save. The result borrows from the world, and lasts until it changes.
Result<SceneData> capture_world(World& world, const SavedMoment& moment);

/// What goes into a scene file.
struct Selection {
    static constexpr std::uint32_t no_parent = 0xFFFF'FFFF;

    struct Entry {
        Entity entity;                    ///< Null for a part that has been removed.
        std::uint32_t parent = no_parent; ///< An earlier position.
    };

    std::vector<Entry> entries; ///< Depth first.
    /// In order, each with the handle {position, 0}.
    std::vector<StoredPart> parts;
    std::vector<std::uint64_t> resources; ///< Ascending.
};

/// Some of a world as a scene, with those components of each entity for which `keeps` is true.
Result<SceneData> capture_selection(World& world, const Selection& selection, FunctionRef<bool(Entity, TypeKey)> keeps,
                                    SaveReport& saved);

/// The binary form without compression, with asset paths as from `path`, which is absolute.
Result<> encode_capture(const SceneData& data, const std::filesystem::path& path, std::string& bytes);

} // namespace orrery::detail
