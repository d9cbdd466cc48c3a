#pragma once

// The "state" of a save.

#include "json_writer.h"
#include "report.h"

#include <orrery/serialize/detail/scene_data.h>

#include <filesystem>

namespace orrery::detail::text {

/// All but `scene_of` and the orders, which go with the entities.
StoredState read_state(Json state, const std::filesystem::path& file, const SceneLimits& limits, Report& report);

/// The slot of a scene that is in use.
std::uint32_t read_scene_slot(Json json, const Continuation& world);

/// `positions` tells where the file lists each entity.
void write_state(JsonWriter& json, const SceneData& data, const std::unordered_map<Entity, std::uint32_t>& positions,
                 const std::filesystem::path& file);

} // namespace orrery::detail::text
