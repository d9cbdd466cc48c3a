#pragma once

#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/world.h>

namespace orrery::detail {

/// The world's, without what it remembered of scenes that have been unloaded.
inline FileMemory& file_memory(World& world) {
    auto* memory = world.find_resource<FileMemory>();
    if (!memory) memory = &world.emplace_resource<FileMemory>();
    const auto unloaded = [&](const auto& entry) { return !world.scene_name(entry.first); };
    std::erase_if(memory->roots, unloaded);
    std::erase_if(memory->resources, unloaded);
    return *memory;
}

} // namespace orrery::detail
