#include <orrery/testing/files.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace orrery::testing {

TemporaryFolder::TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "orrery-test-XXXXXX";
    if (!mkdtemp(pattern.data())) throw std::system_error(errno, std::generic_category(), pattern);
    path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(const std::filesystem::path& name, std::string_view bytes) const {
    std::filesystem::path file = path_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream stream(file, std::ios::binary);
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    stream << bytes << std::flush;
    return file;
}

std::string TemporaryFolder::read(const std::filesystem::path& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return bytes.str();
}

std::filesystem::path stored_files(std::string_view module) {
    return std::filesystem::path(ORRERY_ENGINE) / module / "tests/fixtures";
}

std::optional<std::filesystem::path> sample_models() {
    if (!std::filesystem::is_directory(ORRERY_MODELS)) return std::nullopt;
    return ORRERY_MODELS;
}

} // namespace orrery::testing
