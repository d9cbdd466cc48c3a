#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::testing {

/// A new, empty folder that is removed with this object.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

    /// Writes a file, and any folders above it, and returns its path.
    std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;
    std::string read(const std::filesystem::path& name) const;

private:
    std::filesystem::path path_;
};

/// A module's tests/fixtures, with the files that earlier versions wrote.
std::filesystem::path stored_files(std::string_view module);

/// The folder of public sample models. Where there is none, skip the test with GTEST_SKIP.
std::optional<std::filesystem::path> sample_models();

} // namespace orrery::testing
