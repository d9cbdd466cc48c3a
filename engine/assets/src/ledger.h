#pragma once

#include "read_model.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace orrery::reading {

using detail::ModelContents;

/// What one model has read, cost and been warned of so far, in any format. Its errors give only the cause.
class Ledger {
public:
    /// `file_bytes` is the size of the model's own file, which has been read already.
    Ledger(std::filesystem::path file, std::size_t file_bytes, const ModelLimits& limits)
        : file_(std::move(file)), limits_(limits), file_bytes_(file_bytes) {}

    const std::filesystem::path& file() const { return file_; }
    const ModelLimits& limits() const { return limits_; }

    /// Call it for each mention of another file.
    Result<> count_reference();
    /// Notes a file whose arrival would change the model.
    void looked_for(const std::filesystem::path& path);
    /// Bytes that last as long as the ledger. A file is read once, however often and by whatever path it is named.
    Result<std::string_view> fetch(const std::filesystem::path& path);

    /// Fails unless the budget for decoded data has room for `count` things of `size` bytes.
    Result<> check_room(std::uint64_t count, std::size_t size) const;
    /// Likewise, and takes that room. Call it before allocating.
    Result<> spend(std::uint64_t count, std::size_t size);
    /// About what the store takes for each part of the model, apart from the part itself.
    std::size_t part_bytes() const { return 256 + file_.native().size(); }

    /// A picture without a name. Bytes at one address are decoded once, so they must stay until the last call.
    Result<Image> decode(std::string_view bytes);
    /// Takes room for a picture from the budget for pictures. Call it before allocating.
    Result<> spend_pixels(std::uint32_t width, std::uint32_t height);

    /// False once further warnings are only counted.
    bool keeps_warnings() const { return warnings_.size() < 64; }
    void warn(const std::string& place, const std::string& cause);

    /// Hands over the warnings and the list of files.
    void close(ModelContents& contents);

private:
    std::filesystem::path file_;
    ModelLimits limits_;
    std::size_t file_bytes_;
    std::size_t file_references_ = 0;
    std::size_t decoded_bytes_ = 0;
    std::size_t image_bytes_ = 0;
    std::set<std::filesystem::path> looked_for_;
    std::map<std::filesystem::path, std::string> files_;
    std::map<std::pair<const char*, std::size_t>, Result<Image>> images_;
    std::vector<std::string> warnings_;
    std::size_t warnings_left_out_ = 0;
};

} // namespace orrery::reading
