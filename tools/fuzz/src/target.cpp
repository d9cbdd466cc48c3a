#include "targets.h"

#include <fstream>

namespace orrery::fuzz {

std::unique_ptr<Target> make_target(std::string_view name, const std::filesystem::path& folder) {
    create_directories(folder);
    if (name == "gltf") return make_gltf_target(folder);
    if (name == "scene_text") return make_scene_target(folder, Form::Text);
    if (name == "scene_binary") return make_scene_target(folder, Form::Binary);
    if (name == "cells") return make_cells_target(folder);
    if (name == "recording") return make_recording_target(folder);
    return nullptr;
}

void put_file(const std::filesystem::path& path, std::string_view bytes) {
    remove(path); // Overwriting would make some file systems flush.
    std::ofstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << bytes << std::flush;
}

} // namespace orrery::fuzz
