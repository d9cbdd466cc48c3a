#pragma once

#include "gltf/json.h"

#include <orrery/assets/model_limits.h>
#include <orrery/core/handle.h>
#include <orrery/core/result.h>

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace orrery::gltf {

/// What all parts of the reader share while one model loads: its files, its budget and its warnings.
class Context {
public:
    /// Bytes that last as long as the context.
    struct Resource {
        std::string_view bytes;
        std::string media_type; ///< Only a data URI has one.
    };

    /// `file_bytes` is the size of the model's own file, which has been read already.
    Context(std::filesystem::path file, std::size_t file_bytes, const ModelLimits& limits);

    const ModelLimits& limits() const { return limits_; }

    /// The bytes behind a URI. A file is read once, however often and by whatever path it is named.
    Result<Resource> fetch(Json uri);

    /// Fails at `place` unless the budget for decoded data has room for `count` things of `size` bytes.
    void check_room(Json place, std::uint64_t count, std::size_t size) const;
    /// Likewise, and takes that room. Call it before allocating.
    void spend(Json place, std::uint64_t count, std::size_t size);

    void warn(Json place, const std::string& cause);
    std::vector<std::string> take_warnings();

    /// The results of `read(item)` for a JSON array, paid for from the budget.
    template <class Read>
    auto read_list(Json list, Read read) {
        std::vector<std::invoke_result_t<Read, Json>> results;
        spend(list, list.size(), sizeof(results[0]));
        results.reserve(list.size());
        list.each([&](Json item) { results.push_back(read(item)); });
        return results;
    }

private:
    std::filesystem::path file_;
    ModelLimits limits_;
    std::size_t file_bytes_;
    std::size_t file_references_ = 0;
    std::size_t decoded_bytes_ = 0;
    std::map<std::filesystem::path, std::string> files_;
    std::deque<std::string> inline_data_;
    std::vector<std::string> warnings_;
    std::size_t warnings_left_out_ = 0;
};

/// An optional reference to a part, as a handle whose index is the part's place in its list. See `ModelContents`.
template <class Part>
Handle<Part> read_reference(Json reference, std::size_t length, std::string_view list) {
    return reference ? Handle<Part>(reference.index(length, list), 0) : Handle<Part>{};
}

inline std::string read_name(Json object) {
    return std::string(object["name"].text_or(""));
}

} // namespace orrery::gltf
