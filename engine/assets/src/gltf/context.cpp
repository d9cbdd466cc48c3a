#include "gltf/context.h"

#include "gltf/failure.h"
#include "gltf/uri.h"

#include <orrery/platform/file.h>

#include <algorithm>
#include <system_error>

namespace orrery::gltf {
namespace {

constexpr std::size_t most_warnings = 64;

} // namespace

Context::Context(std::filesystem::path file, std::size_t file_bytes, const ModelLimits& limits)
    : file_(std::move(file)), limits_(limits), file_bytes_(file_bytes) {}

Result<Context::Resource> Context::fetch(Json uri) {
    const std::string_view text = uri.text();
    if (is_data_uri(text)) {
        Result<InlineData> data = decode_data_uri(text);
        if (!data) return data.error();
        return Resource{inline_data_.emplace_back(std::move(data->bytes)), std::move(data->media_type)};
    }

    if (++file_references_ > limits_.file_references) {
        uri.fail("the model refers to too many files: the limit is " + std::to_string(limits_.file_references));
    }
    const Result<std::filesystem::path> path = resolve_file_uri(text, file_.parent_path());
    if (!path) return Error{quote(text) + ' ' + path.error().message};
    std::error_code error;
    const std::filesystem::path file = canonical(*path, error);
    if (error) return Error{quote(text) + " cannot be read: " + error.message()};

    auto known = files_.find(file);
    if (known == files_.end()) {
        Result<std::string> bytes = read_file(file, limits_.file_bytes - std::min(file_bytes_, limits_.file_bytes));
        // The message starts with the path and a colon. The name as the model spells it is shorter, and printable.
        if (!bytes) return Error{quote(text) + bytes.error().message.substr(file.string().size() + 1)};
        file_bytes_ += bytes->size();
        known = files_.emplace(file, std::move(*bytes)).first;
    }
    return Resource{.bytes = known->second};
}

void Context::check_room(Json place, std::uint64_t count, std::size_t size) const {
    // In floating point, so that no choice of limits can overflow.
    const double earned = static_cast<double>(limits_.decoded_base_bytes) +
                          static_cast<double>(limits_.decoded_per_file_byte) * static_cast<double>(file_bytes_);
    const std::size_t budget =
        earned < static_cast<double>(limits_.decoded_bytes) ? static_cast<std::size_t>(earned) : limits_.decoded_bytes;
    if (count > (budget - decoded_bytes_) / size) {
        place.fail("the decoded data is too large: the limit is " + std::to_string(budget) + " bytes for a model of " +
                   std::to_string(file_bytes_) + " bytes");
    }
}

void Context::spend(Json place, std::uint64_t count, std::size_t size) {
    check_room(place, count, size);
    decoded_bytes_ += count * size;
}

void Context::warn(Json place, const std::string& cause) {
    if (warnings_.size() < most_warnings) {
        warnings_.push_back(file_.string() + ": " + place.place() + ": " + cause);
    } else {
        ++warnings_left_out_;
    }
}

std::vector<std::string> Context::take_warnings() {
    if (warnings_left_out_ > 0) {
        warnings_.push_back(file_.string() + ": and " + std::to_string(warnings_left_out_) + " more warnings");
    }
    return std::move(warnings_);
}

} // namespace orrery::gltf
