#include <orrery/platform/file.h>
#include <orrery/testing/files.h>

#include <gmock/gmock.h>
#include <sys/stat.h>

namespace orrery {
namespace {

using ::testing::HasSubstr;

TEST(File, ReadsWhatWasWritten) {
    const testing::TemporaryFolder folder;
    const std::string bytes("a\0\r\nb", 5);
    ASSERT_TRUE(write_file(folder.path() / "f", bytes));
    EXPECT_EQ(*read_file(folder.path() / "f", 5), bytes);
}

TEST(File, FailuresNameThePathAndTheCause) {
    const testing::TemporaryFolder folder;
    ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
    EXPECT_THAT(read_file(folder.path() / "pipe", 9).error().message, HasSubstr("pipe: is not a regular file"));
    EXPECT_THAT(read_file(folder.path() / "gone", 9).error().message, HasSubstr("gone: cannot be read: No such"));
    EXPECT_THAT(read_file(folder.path(), 9).error().message, HasSubstr("is a folder"));
    EXPECT_THAT(read_file(folder.write("big", "123"), 2).error().message, HasSubstr("big: is too large"));
    EXPECT_THAT(write_file(folder.path() / "no/f", "x").error().message, HasSubstr("no/f: cannot be written"));
}

} // namespace
} // namespace orrery
