#pragma once

#include <orrery/assets/image.h>
#include <orrery/core/result.h>

#include <filesystem>

namespace orrery {

/// Saves a picture as an 8-bit sRGB PNG with alpha, atomically, as `write_file` does. Any thread may call it. Fails for
/// a picture without its pixels, and in a build without `ORRERY_WITH_IMAGES`. The error starts with the path.
/// A relative path starts from the working folder.
Result<> write_png(const std::filesystem::path& path, const Image& image);

} // namespace orrery
