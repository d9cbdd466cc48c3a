#include "forms.h"

#include <algorithm>

namespace orrery::detail {
namespace {

namespace fs = std::filesystem;

/// Where the file really lies, since that is where the system takes ".." from.
fs::path real_folder(const fs::path& file) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(file, error);
    return (error ? file : real).parent_path();
}

} // namespace

std::string relative_asset_path(const std::string& absolute, const fs::path& file) {
    if (absolute.starts_with(AssetPaths::named)) return absolute;
    const std::string relative = fs::path(absolute).lexically_relative(real_folder(file)).generic_string();
    if (relative.empty()) return absolute;
    return relative.starts_with(AssetPaths::named) ? "./" + relative : relative;
}

std::string absolute_asset_path(std::string_view stored, const fs::path& file) {
    std::string path(stored);
    if (path.empty() || path.starts_with(AssetPaths::named)) return path;
    std::ranges::replace(path, '\\', '/');
    return (real_folder(file) / path).lexically_normal().generic_string();
}

} // namespace orrery::detail
