#include "read_image.h"

#include <orrery/platform/file.h>

#include <span>
#include <vector>

namespace orrery::detail {

Result<Image> read_image(const std::filesystem::path& file, const ModelLimits& limits) {
    const Result<std::string> text = read_file(file, limits.file_bytes);
    if (!text) return text.error();
    const std::span<const std::byte> bytes = std::as_bytes(std::span(*text));
    return Image{.name = file.stem().string(), .bytes = std::vector<std::byte>(bytes.begin(), bytes.end())};
}

} // namespace orrery::detail
