// libjpeg's error handler must not return. So each call that can fail is made from a function that has called setjmp,
// and neither that function nor a callback holds anything with a destructor.

#include "images/decode.h"

#include <array>
#include <csetjmp>
#include <cstdio>
#include <vector>

// clang-format off: each of these needs the one before it, and the first needs <cstdio>.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace orrery::reading {
namespace {

/// Each scan of a progressive picture takes time in proportion to all of its pixels. Encoders write about ten.
constexpr int most_scans = 256;

class JpegReader {
public:
    JpegReader() {
        jpeg_.err = jpeg_std_error(&errors_);
        jpeg_.client_data = this;
        errors_.error_exit = on_error;
        errors_.emit_message = on_message;
        progress_.progress_monitor = on_progress;
    }
    JpegReader(const JpegReader&) = delete;
    JpegReader& operator=(const JpegReader&) = delete;
    ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

    bool read_header(std::string_view bytes) {
        if (setjmp(exit_) != 0) return false;
        jpeg_create_decompress(&jpeg_);
        jpeg_.progress = &progress_;
        jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
        jpeg_read_header(&jpeg_, TRUE);
        return true;
    }

    std::uint32_t width() const { return jpeg_.image_width; }
    std::uint32_t height() const { return jpeg_.image_height; }

    /// `pixels` has its room reserved, and grows with the rows that the file really has.
    bool read_pixels(std::vector<glm::u8vec4>& pixels) {
        if (setjmp(exit_) != 0) return false;
        if (jpeg_.out_color_space != JCS_CMYK) jpeg_.out_color_space = JCS_EXT_RGBA;
        jpeg_start_decompress(&jpeg_);
        for (std::size_t row = 0; row < height(); ++row) {
            pixels.resize((row + 1) * width());
            auto* start = reinterpret_cast<JSAMPROW>(&pixels[row * width()]);
            jpeg_read_scanlines(&jpeg_, &start, 1);
        }
        if (jpeg_.out_color_space == JCS_CMYK) convert_inks(pixels);
        jpeg_finish_decompress(&jpeg_);
        return true;
    }

    Error error() const { return {std::string("is a damaged or unsupported JPEG: ") + message_.data()}; }

private:
    void convert_inks(std::vector<glm::u8vec4>& pixels) const {
        for (glm::u8vec4& pixel : pixels) {
            // What the inks let through, which is how Adobe's programs store them.
            const glm::uvec4 light = jpeg_.saw_Adobe_marker ? glm::uvec4(pixel) : 255U - glm::uvec4(pixel);
            pixel = (light * light.w + 127U) / 255U;
            pixel.w = 255;
        }
    }

    static JpegReader& self(j_common_ptr jpeg) { return *static_cast<JpegReader*>(jpeg->client_data); }

    [[noreturn]] void fail(const char* text) {
        std::snprintf(message_.data(), message_.size(), "%s", text);
        std::longjmp(exit_, 1);
    }

    [[noreturn]] static void on_error(j_common_ptr jpeg) {
        if (jpeg->err->msg_code == JWRN_JPEG_EOF) self(jpeg).fail("it is cut short");
        std::array<char, JMSG_LENGTH_MAX> text{};
        jpeg->err->format_message(jpeg, text.data());
        self(jpeg).fail(text.data());
    }

    /// libjpeg only warns of damage, and makes up the missing pixels. A few other warnings leave the pixels right.
    static void on_message(j_common_ptr jpeg, int level) {
        const int code = jpeg->err->msg_code;
        const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL ||
                              (code == JWRN_EXTRANEOUS_DATA && self(jpeg).jpeg_.input_scan_number == 0);
        if (level < 0 && !harmless) on_error(jpeg);
    }

    static void on_progress(j_common_ptr jpeg) {
        if (self(jpeg).jpeg_.input_scan_number > most_scans) self(jpeg).fail("it has too many scans");
    }

    jpeg_decompress_struct jpeg_{};
    jpeg_error_mgr errors_{};
    jpeg_progress_mgr progress_{};
    std::jmp_buf exit_{};
    std::array<char, JMSG_LENGTH_MAX> message_{};
};

} // namespace

Result<Image> decode_jpeg(std::string_view bytes, AdmitImage admit) {
    JpegReader reader;
    if (!reader.read_header(bytes)) return reader.error();
    return read_admitted(reader, admit);
}

} // namespace orrery::reading
