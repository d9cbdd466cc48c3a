// libpng reports an error by longjmp. So each call that can fail is made from a function that has called setjmp, and
// neither that function nor a callback holds anything with a destructor. libpng's simplified API would hide the jump,
// but it converts gamma, which spoils normal maps.

#include <png.h>

#include "images/decode.h"

#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <new>
#include <vector>

namespace orrery::reading {
namespace {

class PngReader {
public:
    explicit PngReader(std::string_view bytes)
        : rest_(bytes),
          png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
          info_(png_create_info_struct(png_)) {
        if (info_) return;
        png_destroy_read_struct(&png_, nullptr, nullptr);
        throw std::bad_alloc();
    }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

    bool read_header() {
        if (setjmp(png_jmpbuf(png_)) != 0) return false;
        png_set_read_fn(png_, this, on_read);
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // The caller's limits give the better message.
        png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
        // Skips text, profiles and all else that does not make the pixels, some of which would be inflated.
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png_, info_);
        return true;
    }

    std::uint32_t width() const { return png_get_image_width(png_, info_); }
    std::uint32_t height() const { return png_get_image_height(png_, info_); }

    /// `pixels` has its room reserved, and grows with the rows that the file really has.
    bool read_pixels(std::vector<glm::u8vec4>& pixels) {
        if (setjmp(png_jmpbuf(png_)) != 0) return false;
        png_set_expand(png_);
        png_set_scale_16(png_);
        png_set_gray_to_rgb(png_);
        png_set_add_alpha(png_, 0xFF, PNG_FILLER_AFTER);
        const int passes = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        if (png_get_rowbytes(png_, info_) != width() * sizeof(glm::u8vec4)) png_error(png_, "no conversion to RGBA");
        for (int pass = 0; pass < passes; ++pass) {
            for (std::size_t row = 0; row < height(); ++row) {
                if (pass == 0) pixels.resize((row + 1) * width());
                png_read_row(png_, reinterpret_cast<png_bytep>(&pixels[row * width()]), nullptr);
            }
        }
        png_read_end(png_, nullptr);
        return true;
    }

    Error error() const { return {std::string("is a damaged PNG: ") + message_.data()}; }

private:
    static void on_read(png_structp png, png_bytep bytes, std::size_t count) {
        std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
        if (count > rest.size()) png_error(png, "it is cut short");
        std::memcpy(bytes, rest.data(), count);
        rest.remove_prefix(count);
    }

    [[noreturn]] static void on_error(png_structp png, png_const_charp text) {
        auto& message = static_cast<PngReader*>(png_get_error_ptr(png))->message_;
        std::snprintf(message.data(), message.size(), "%s", text);
        png_longjmp(png, 1);
    }

    static void on_warning(png_structp, png_const_charp) {}

    std::array<char, 256> message_{};
    std::string_view rest_;
    png_structp png_;
    png_infop info_;
};

} // namespace

Result<Image> decode_png(std::string_view bytes, AdmitImage admit) {
    PngReader reader(bytes);
    if (!reader.read_header()) return reader.error();
    return read_admitted(reader, admit);
}

} // namespace orrery::reading
