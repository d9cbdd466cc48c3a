#pragma once

#include <orrery/assets/image.h>

#include <png.h>

#include <string>
#include <vector>

namespace orrery::testing {

using Pixel = glm::u8vec4;

/// A PNG with these pixels in one row.
inline std::string png_of(const std::vector<Pixel>& pixels) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(pixels.size()),
                    .height = 1,
                    .format = PNG_FORMAT_RGBA};
    std::string bytes(PNG_IMAGE_PNG_SIZE_MAX(image), '\0');
    png_alloc_size_t size = bytes.size();
    png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr);
    return bytes.substr(0, size);
}

} // namespace orrery::testing
