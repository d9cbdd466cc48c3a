#pragma once

#include <orrery/core/shared_array.h>

#include <glm/ext/vector_uint4_sized.hpp>

#include <cstdint>
#include <string>

namespace orrery {

/// A decoded picture. One that a model names but that could not be read has no size; `Model::warnings` says why.
struct Image {
    std::string name;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    /// RGBA, row by row from the top left, with alpha not multiplied in. The values are the file's: whether they are
    /// sRGB depends on their use. Empty without `ModelLimits::decode_images`.
    SharedArray<glm::u8vec4> pixels;
};

} // namespace orrery
