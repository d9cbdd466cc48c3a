#pragma once

#include "gltf/json.h"
#include "ledger.h"

#include <orrery/assets/model_limits.h>
#include <orrery/core/handle.h>
#include <orrery/core/result.h>

#include <deque>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace orrery::reading::gltf {

/// The model's `Ledger`, as all parts of the reader share it: with places in the JSON.
class Context {
public:
    explicit Context(Ledger& ledger) : ledger_(ledger) {}

    const ModelLimits& limits() const { return ledger_.limits(); }
    Ledger& ledger() { return ledger_; }

    /// The bytes behind a URI. They last as long as the context.
    Result<std::string_view> fetch(Json uri);

    /// Fails at `place` unless the budget for decoded data has room for `count` things of `size` bytes.
    void check_room(Json place, std::uint64_t count, std::size_t size) const;
    /// Likewise, and takes that room. Call it before allocating.
    void spend(Json place, std::uint64_t count, std::size_t size);

    void warn(Json place, const std::string& cause);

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
    Ledger& ledger_;
    std::deque<std::string> inline_data_;
};

/// An optional reference to a part, as a handle whose index is the part's place in its list. See `ModelContents`.
template <class Part>
Handle<Part> read_reference(Json reference, std::size_t length, std::string_view list) {
    return reference ? Handle<Part>(reference.index(length, list), 0) : Handle<Part>{};
}

inline std::string read_name(Json object) {
    return std::string(object["name"].text_or(""));
}

} // namespace orrery::reading::gltf
