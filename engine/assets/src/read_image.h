#pragma once

#include <orrery/assets/image.h>
#include <orrery/assets/model_limits.h>
#include <orrery/core/result.h>

#include <filesystem>

namespace orrery::detail {

/// Reads a picture in a file of its own. It shares nothing, so any thread may call it.
/// Only `std::bad_alloc` leaves it as an exception.
Result<Image> read_image(const std::filesystem::path& file, const ModelLimits& limits);

} // namespace orrery::detail
