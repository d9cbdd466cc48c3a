#pragma once

#include <orrery/serialize/detail/scene_data.h>
#include <orrery/serialize/scene_file.h>

namespace orrery::detail {

/// Puts into `bytes` the form that the name of `path` asks for.
Result<> encode(const SceneData& data, const std::filesystem::path& path, const SaveOptions& options,
                std::string& bytes);

} // namespace orrery::detail
