#pragma once

#include "game.h"
#include "target.h"

namespace orrery::fuzz {

std::unique_ptr<Target> make_gltf_target(const fs::path& folder);
std::unique_ptr<Target> make_scene_target(const fs::path& folder, Form form);
std::unique_ptr<Target> make_cells_target(const fs::path& folder);
std::unique_ptr<Target> make_recording_target(const fs::path& folder);

} // namespace orrery::fuzz
