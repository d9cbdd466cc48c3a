#pragma once

#include <orrery/assets/image.h>
#include <orrery/core/function_ref.h>
#include <orrery/core/result.h>

#include <cstdint>
#include <string_view>

namespace orrery::reading {

/// Is told a picture's size before any pixel is allocated. It refuses, or says whether the pixels are wanted.
using AdmitImage = FunctionRef<Result<bool>(std::uint32_t width, std::uint32_t height)>;

/// Tells the format by content. An error gives only the cause, worded to follow a name: "is empty".
Result<Image> decode_image(std::string_view bytes, AdmitImage admit);

Result<Image> decode_png(std::string_view bytes, AdmitImage admit);
Result<Image> decode_jpeg(std::string_view bytes, AdmitImage admit);

/// The rest of either, once `reader` has read the header.
template <class Reader>
Result<Image> read_admitted(Reader& reader, AdmitImage admit) {
    const Result<bool> wanted = admit(reader.width(), reader.height());
    if (!wanted) return wanted.error();
    std::vector<glm::u8vec4> pixels;
    if (*wanted) {
        pixels.reserve(std::size_t{reader.width()} * reader.height());
        if (!reader.read_pixels(pixels)) return reader.error();
    }
    return Image{.width = reader.width(), .height = reader.height(), .pixels = std::move(pixels)};
}

} // namespace orrery::reading
