#pragma once

#include "read_model.h"

namespace orrery::gltf {

/// `read_model` for a .gltf or .glb file.
Result<detail::ModelContents> read(const std::filesystem::path& file, const ModelLimits& limits);

} // namespace orrery::gltf
