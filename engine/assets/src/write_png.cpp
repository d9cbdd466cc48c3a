#include <orrery/assets/write_png.h>

#include <orrery/platform/file.h>

#if ORRERY_WITH_IMAGES
#include <png.h>
#endif

#include <format>

namespace orrery {

Result<> write_png(const std::filesystem::path& path, const Image& image) {
    if (image.pixels.empty() || image.pixels.size() != std::size_t{image.width} * image.height) {
        return Error{std::format("{}: cannot save a picture of {} by {} that has {} pixels", path.string(), image.width,
                                 image.height, image.pixels.size())};
    }
#if ORRERY_WITH_IMAGES
    png_image header{
        .version = PNG_IMAGE_VERSION, .width = image.width, .height = image.height, .format = PNG_FORMAT_RGBA};
    // Room for the worst case, so that it is compressed once. libpng's own macro for this overflows at 32 bits.
    std::string bytes((image.pixels.size() * 4 + image.height) / 4 * 5 + 1024, '\0');
    png_alloc_size_t size = bytes.size();
    if (!png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr)) {
        return Error{std::format("{}: cannot be encoded as PNG: {}", path.string(), +header.message)};
    }
    bytes.resize(size);
    return write_file(path, bytes);
#else
    return Error{path.string() + ": this build cannot write PNG; configure Orrery with -DORRERY_WITH_IMAGES=ON"};
#endif
}

} // namespace orrery
