#include "read_image.h"

#include <orrery/assets/write_png.h>
#include <orrery/core/random.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(WritePng, NoiseComesBackUnchanged) {
    const TemporaryFolder folder;
    RandomStream random(1);
    std::vector<glm::u8vec4> pixels(std::size_t{301} * 57);
    for (glm::u8vec4& pixel : pixels)
        pixel = {random.below(256), random.below(256), random.below(256), random.below(256)};
    const Result<> written = write_png(folder.path() / "noise.png", {.width = 301, .height = 57, .pixels = pixels});
#if ORRERY_WITH_IMAGES
    ASSERT_TRUE(succeeds(written));
    const Result<Image> image = detail::read_image(folder.path() / "noise.png", {});
    ASSERT_TRUE(succeeds(image));
    EXPECT_EQ(image->width, 301U);
    EXPECT_TRUE(std::ranges::equal(image->pixels, pixels));
#else
    EXPECT_THAT(written.error().message, HasSubstr("ORRERY_WITH_IMAGES"));
#endif
}

TEST(WritePng, FailuresNameTheFileAndLeaveItAlone) {
    const TemporaryFolder folder;
    const std::filesystem::path path = folder.write("old.png", "old");
    const Image image{.width = 1, .height = 1, .pixels = {glm::u8vec4(1)}};
    EXPECT_THAT(write_png(path, {.width = 2, .height = 3, .pixels = image.pixels}).error().message,
                ::testing::AllOf(StartsWith(path.string()), HasSubstr("2 by 3 that has 1 pixels")));
    EXPECT_EQ(folder.read("old.png"), "old");
    EXPECT_THAT(write_png(path / "below.png", image).error().message, StartsWith((path / "below.png").string()));
}

} // namespace
} // namespace orrery::testing
