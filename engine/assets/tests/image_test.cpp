#include "gltf_fixture.h"
#include "picture_fixture.h"
#include "read_image.h"

#include <jpeglib.h>

#include <cstdio>
#include <cstdlib>

namespace orrery::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Odd sizes, so that rows end inside a byte and each pass of an interlaced picture is ragged.
constexpr int width = 19;
constexpr int height = 11;

struct EncodedPng {
    std::string bytes;
    std::vector<Pixel> pixels; ///< As the PNG specification reads the samples.
};

EncodedPng encode_png(int type, int depth, bool interlaced, bool keyed) {
    EncodedPng result;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const auto write = [](png_structp writer, png_bytep bytes, std::size_t count) {
        static_cast<std::string*>(png_get_io_ptr(writer))->append(reinterpret_cast<char*>(bytes), count);
    };
    png_set_write_fn(png, &result.bytes, write, [](png_structp) {});
    png_set_IHDR(png, info, width, height, depth, type, interlaced, 0, 0);
    png_set_gAMA(png, info, 1); // Must not change the values.

    const int top = (1 << depth) - 1;
    const auto sample = [&](int pixel, int channel) { return (pixel * 7919 + channel * 1237) & top; };
    const auto byte = [](int value) { return static_cast<png_byte>(value); };
    std::vector<png_color> palette(256);
    std::vector<png_byte> alphas{40};
    for (int index = 0; index < 256; ++index) palette[index] = {byte(index), byte(255 - index), byte(index * 3)};
    if (type == PNG_COLOR_TYPE_PALETTE) png_set_PLTE(png, info, palette.data(), top + 1);
    const auto word = [&](int channel) { return static_cast<png_uint_16>(sample(0, channel)); };
    png_color_16 key{0, word(0), word(1), word(2), word(0)};
    if (keyed) png_set_tRNS(png, info, alphas.data(), 1, &key);

    const int channels = png_get_channels(png, info);
    std::vector<png_byte> data;
    for (int pixel = 0; pixel < width * height; ++pixel) {
        glm::ivec4 scaled(255);
        for (int channel = 0; channel < channels; ++channel) {
            if (depth == 16) data.push_back(byte(sample(pixel, channel) >> 8));
            data.push_back(byte(sample(pixel, channel)));
            scaled[channel] = (sample(pixel, channel) * 255 + top / 2) / top;
        }
        const bool is_key = keyed && sample(pixel, 0) == sample(0, 0);
        if (channels <= 2) scaled = {scaled[0], scaled[0], scaled[0], scaled[1]};
        if (is_key) scaled.a = 0;
        if (type == PNG_COLOR_TYPE_PALETTE) {
            const png_color entry = palette[sample(pixel, 0)];
            scaled = {entry.red, entry.green, entry.blue, is_key ? 40 : 255};
        }
        result.pixels.emplace_back(scaled);
    }
    std::vector<png_bytep> rows(height);
    for (std::size_t row = 0; row < height; ++row) rows[row] = &data[row * data.size() / height];
    png_write_info(png, info);
    png_set_packing(png);
    png_write_image(png, rows.data());
    png_write_end(png, nullptr);
    png_destroy_write_struct(&png, &info);
    return result;
}

/// The top eight rows have the first `samples`, and the rest the second.
std::string encode_jpeg(J_COLOR_SPACE given, J_COLOR_SPACE stored, const std::vector<std::vector<JSAMPLE>>& samples,
                        bool progressive = false) {
    jpeg_error_mgr errors{};
    jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = width;
    jpeg.image_height = height;
    jpeg.input_components = static_cast<int>(samples[0].size());
    jpeg.in_color_space = given;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, stored);
    jpeg_set_quality(&jpeg, 100, TRUE);
    if (progressive) jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (int row = 0; row < height; ++row) {
        std::vector<JSAMPLE> line;
        for (int column = 0; column < width; ++column) std::ranges::copy(samples[row / 8], std::back_inserter(line));
        JSAMPROW start = line.data();
        jpeg_write_scanlines(&jpeg, &start, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    std::string result(reinterpret_cast<char*>(bytes), size);
    std::free(bytes);
    return result;
}

std::string colour_jpeg(bool progressive = false) {
    return encode_jpeg(JCS_RGB, JCS_YCbCr, {{200, 100, 50}, {10, 20, 250}}, progressive);
}

class Picture : public GltfTest {
protected:
    Result<Image> read(const std::string& bytes) { return detail::read_image(folder.write("wall.png", bytes), limits); }

    void expect_jpeg(const std::string& bytes, Pixel top, Pixel bottom) {
        const Result<Image> image = read(bytes);
        ASSERT_TRUE(image) << image.error().message;
        ASSERT_EQ(image->width, width);
        ASSERT_EQ(image->pixels.size(), width * height);
        for (int channel = 0; channel < 4; ++channel) {
            EXPECT_NEAR(image->pixels.front()[channel], top[channel], 3);
            EXPECT_NEAR(image->pixels.back()[channel], bottom[channel], 3);
        }
    }
};

TEST_F(Picture, EveryKindOfPngBecomesRgba) {
    const std::pair<int, std::vector<int>> kinds[] = {{PNG_COLOR_TYPE_GRAY, {1, 2, 4, 8, 16}},
                                                      {PNG_COLOR_TYPE_PALETTE, {1, 2, 4, 8}},
                                                      {PNG_COLOR_TYPE_RGB, {8, 16}},
                                                      {PNG_COLOR_TYPE_GRAY_ALPHA, {8, 16}},
                                                      {PNG_COLOR_TYPE_RGB_ALPHA, {8, 16}}};
    for (const auto& [type, depths] : kinds) {
        for (const int depth : depths) {
            for (int variant = 0; variant < ((type & PNG_COLOR_MASK_ALPHA) ? 2 : 4); ++variant) {
                SCOPED_TRACE(::testing::Message() << "type " << type << ", depth " << depth << ", variant " << variant);
                const EncodedPng png = encode_png(type, depth, variant % 2 == 1, variant >= 2);
                const Result<Image> image = read(png.bytes);
                ASSERT_TRUE(image) << image.error().message;
                EXPECT_EQ(std::tuple(image->name, image->width, image->height), std::tuple("wall", 19U, 11U));
                EXPECT_TRUE(to_vector(image->pixels) == png.pixels);
            }
        }
    }
}

TEST_F(Picture, EveryKindOfJpegBecomesRgbaWhateverItsName) {
    for (const bool progressive : {false, true}) {
        expect_jpeg(colour_jpeg(progressive), {200, 100, 50, 255}, {10, 20, 250, 255});
        expect_jpeg(encode_jpeg(JCS_GRAYSCALE, JCS_GRAYSCALE, {{30}, {220}}, progressive), {30, 30, 30, 255},
                    {220, 220, 220, 255});
        // As Adobe stores inks, 255 is none: pure cyan, and half black over yellow.
        for (const J_COLOR_SPACE stored : {JCS_CMYK, JCS_YCCK}) {
            expect_jpeg(encode_jpeg(JCS_CMYK, stored, {{0, 255, 255, 255}, {255, 255, 0, 128}}, progressive),
                        {0, 255, 255, 255}, {128, 128, 0, 255});
        }
    }
}

TEST_F(Picture, CutShortAtAnyByteIsRefused) {
    for (const std::string& whole :
         {encode_png(PNG_COLOR_TYPE_PALETTE, 2, true, true).bytes, colour_jpeg(), colour_jpeg(true)}) {
        for (std::size_t size = 4; size < whole.size(); ++size) {
            ASSERT_THAT(read(whole.substr(0, size)).error().message,
                        AllOf(HasSubstr("wall.png: "), HasSubstr("cut short")))
                << size;
        }
    }
    EXPECT_THAT(read("").error().message, HasSubstr("wall.png: is empty"));
    EXPECT_THAT(read("GIF89a").error().message, HasSubstr("is neither PNG nor JPEG"));
}

TEST_F(Picture, DamageIsRefused) {
    const std::string png = encode_png(PNG_COLOR_TYPE_PALETTE, 2, false, true).bytes;
    for (std::size_t at = 0; at < png.size(); ++at) {
        std::string damaged = png;
        damaged[at] ^= 4;
        EXPECT_FALSE(read(damaged)) << at;
    }
    // A writer that sets the length first leaves zeros where it has not yet been.
    std::string jpeg = colour_jpeg();
    std::fill(jpeg.end() - 20, jpeg.end(), '\0');
    EXPECT_THAT(read(jpeg).error().message, HasSubstr("JPEG: "));
    jpeg = colour_jpeg();
    EXPECT_THAT(read(jpeg.erase(jpeg.size() - 22, 20)).error().message, HasSubstr("premature end of data segment"));
}

TEST_F(Picture, SizeIsBoundedFromTheHeaderAlone) {
    std::string huge = colour_jpeg();
    huge.replace(huge.find("\xFF\xC0") + 5, 4, "\xFD\xE8\xFD\xE8");
    EXPECT_THAT(read(huge).error().message, HasSubstr("65000 by 65000 pixels, and the limit is 32768 a side"));

    for (const std::string& bytes : {encode_png(PNG_COLOR_TYPE_RGB, 8, false, false).bytes, colour_jpeg()}) {
        limits = {.image_side = width, .image_pixels = std::size_t{width} * height};
        EXPECT_TRUE(read(bytes));
        --limits.image_pixels;
        EXPECT_THAT(read(bytes).error().message, HasSubstr("the limit is 208 pixels"));
        --limits.image_side;
        EXPECT_THAT(read(bytes).error().message, HasSubstr("the limit is 18 a side"));
    }
}

TEST_F(Picture, AJpegIsBoundedInScans) {
    const std::string jpeg = colour_jpeg(true);
    const std::size_t start = jpeg.find("\xFF\xDA");
    std::string means = jpeg.substr(start, jpeg.find("\xFF\xC4", start) - start);
    means[13] = 0; // A scan that holds no bits back may come again.
    const auto with_scans = [&](int count) {
        std::string bytes = jpeg.substr(0, start);
        for (int scan = 0; scan < count; ++scan) bytes += means;
        return bytes + "\xFF\xD9";
    };
    EXPECT_EQ(read(with_scans(256)).error().message, "");
    EXPECT_THAT(read(with_scans(257)).error().message, HasSubstr("it has too many scans"));
}

TEST_F(Picture, WithoutDecodingHasOnlyItsSize) {
    limits.decode_images = false;
    for (const std::string& bytes : {encode_png(PNG_COLOR_TYPE_RGB, 8, false, false).bytes, colour_jpeg()}) {
        const Result<Image> image = read(bytes);
        ASSERT_TRUE(image);
        EXPECT_EQ(std::pair(image->width, image->height), std::pair(19U, 11U));
        EXPECT_TRUE(image->pixels.empty());
    }
}

TEST_F(Picture, InGltfComesFromViewsFilesAndDataUris) {
    const std::string png = png_of({{1, 2, 3, 4}});
    std::string uri = "data:image/jpeg,";
    for (const unsigned char byte : png) uri += {'%', "0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
    file.view(png);
    folder.write("really a jpeg.png", colour_jpeg());
    const Model& model = load(R"("images":[{"bufferView":0,"name":"first"},{"uri":"really%20a%20jpeg.png"},
        {"uri":"./really a jpeg.png"},{"uri":")" +
                              uri + R"("}])");
    const auto image = [&](int index) { return *assets.get(model.images.at(index)); };
    EXPECT_THAT(model.warnings, IsEmpty());
    EXPECT_EQ(image(0).name, "first");
    EXPECT_THAT(image(0).pixels, ElementsAre(Pixel(1, 2, 3, 4)));
    EXPECT_EQ(image(1).pixels.size(), width * height);
    EXPECT_EQ(image(1).pixels.data(), image(2).pixels.data());
    EXPECT_THAT(image(3).pixels, ElementsAre(Pixel(1, 2, 3, 4)));
}

TEST_F(Picture, InAModelIsOnlyAWarningIfDamagedOrBeyondTheBudget) {
    const std::string png = png_of(std::vector(10, Pixel(9)));
    for (const std::string& bytes : {png, png.substr(0, png.size() - 1), png}) file.view(bytes);
    limits.image_bytes = 119;
    const Model& model = load(R"("images":[{"bufferView":0},{"bufferView":1},{"bufferView":2},{"bufferView":0}])");
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("images[1].bufferView: the picture is a damaged PNG"),
                                            HasSubstr("119 bytes for all pictures together")));
    for (int index = 0; const std::uint32_t size : {10, 0, 0, 10})
        EXPECT_EQ(assets.get(model.images[index++])->width, size);
}

} // namespace
} // namespace orrery::testing
