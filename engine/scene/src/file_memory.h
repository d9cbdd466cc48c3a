#pragma once

#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/world.h>

namespace orrery::detail {

/// The world's, without what it remembered of scenes that have been unloaded.
inline FileMemory& file_memory(World& world) {
    auto* memory = world.find_resource<FileMemory>();
    if (!memory) memory = &world.emplace_resource<FileMemory>();
    std::erase_if(memory->roots, [&](const auto& entry) { return !world.scene_name(entry.first); });
    return *memory;
}

} // namespace orrery::detail
