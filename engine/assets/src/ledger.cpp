#include "ledger.h"

#include "images/decode.h"

#include <orrery/platform/file.h>

#include <algorithm>
#include <system_error>

namespace orrery::reading {

namespace fs = std::filesystem;

Result<> Ledger::count_reference() {
    if (++file_references_ <= limits_.file_references) return {};
    return Error{"the model refers to too many files: the limit is " + std::to_string(limits_.file_references)};
}

void Ledger::looked_for(const fs::path& path) {
    // Only the file system knows where ".." leads after a link.
    const bool climbs = std::ranges::any_of(path, [](const fs::path& step) { return step == ".."; });
    std::error_code error;
    const fs::path folder = climbs ? weakly_canonical(path.parent_path(), error) : path.parent_path();
    const fs::path plain = (error ? path : folder / path.filename()).lexically_normal();
    if (plain != file_) looked_for_.insert(plain);
}

Result<std::string_view> Ledger::fetch(const fs::path& path) {
    looked_for(path);
    std::error_code error;
    const fs::path file = canonical(path, error);
    if (error) return Error{"cannot be read: " + error.message()};

    auto known = files_.find(file);
    if (known == files_.end()) {
        Result<std::string> bytes = read_file(file, limits_.file_bytes - std::min(file_bytes_, limits_.file_bytes));
        // The message starts with the path and a colon. The name as the model spells it is shorter, and printable.
        if (!bytes) return Error{bytes.error().message.substr(file.string().size() + 2)};
        file_bytes_ += bytes->size();
        known = files_.emplace(file, std::move(*bytes)).first;
    }
    return std::string_view(known->second);
}

Result<> Ledger::check_room(std::uint64_t count, std::size_t size) const {
    // In floating point, so that no choice of limits can overflow.
    const double earned = static_cast<double>(limits_.decoded_base_bytes) +
                          static_cast<double>(limits_.decoded_per_file_byte) * static_cast<double>(file_bytes_);
    const std::size_t budget =
        earned < static_cast<double>(limits_.decoded_bytes) ? static_cast<std::size_t>(earned) : limits_.decoded_bytes;
    if (count <= (budget - decoded_bytes_) / size) return {};
    return Error{"the decoded data is too large: the limit is " + std::to_string(budget) + " bytes for a model of " +
                 std::to_string(file_bytes_) + " bytes"};
}

Result<> Ledger::spend(std::uint64_t count, std::size_t size) {
    Result<> room = check_room(count, size);
    if (room) decoded_bytes_ += count * size;
    return room;
}

Result<Image> Ledger::decode(std::string_view bytes) {
    const std::pair key(bytes.data(), bytes.size());
    if (const auto known = images_.find(key); known != images_.end()) return known->second;
    const auto admit = [this](std::uint32_t width, std::uint32_t height) -> Result<bool> {
        if (!limits_.decode_images) return false;
        // A picture that turns out to be damaged has cost its time, and so it pays too.
        if (const Result<> spent = spend_pixels(width, height); !spent) return spent.error();
        return true;
    };
    return images_.emplace(key, decode_image(bytes, admit)).first->second;
}

Result<> Ledger::spend_pixels(std::uint32_t width, std::uint32_t height) {
    const std::uint64_t pixels = std::uint64_t{width} * height;
    const auto too_large = [&](std::size_t limit, const char* unit) {
        return Error{"is too large: " + std::to_string(width) + " by " + std::to_string(height) +
                     " pixels, and the limit is " + std::to_string(limit) + unit};
    };
    if (std::max(width, height) > limits_.image_side) return too_large(limits_.image_side, " a side");
    if (pixels > limits_.image_pixels) return too_large(limits_.image_pixels, " pixels");
    if (pixels > (limits_.image_bytes - image_bytes_) / sizeof(glm::u8vec4)) {
        return too_large(limits_.image_bytes, " bytes for all pictures together");
    }
    image_bytes_ += pixels * sizeof(glm::u8vec4);
    return {};
}

void Ledger::warn(const std::string& place, const std::string& cause) {
    if (keeps_warnings()) {
        warnings_.push_back(file_.string() + ": " + place + ": " + cause);
    } else {
        ++warnings_left_out_;
    }
}

void Ledger::close(ModelContents& contents) {
    if (warnings_left_out_ > 0) {
        warnings_.push_back(file_.string() + ": and " + std::to_string(warnings_left_out_) + " more warnings");
    }
    contents.warnings = std::move(warnings_);
    contents.files.assign(looked_for_.begin(), looked_for_.end());
}

} // namespace orrery::reading
