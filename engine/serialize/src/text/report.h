#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/serialize/detail/json.h>

#include <initializer_list>
#include <map>
#include <unordered_set>

namespace orrery::detail::text {

/// Words the errors and gathers the warnings of one file. It works out the entity and the field from where a value
/// lies in the tree, so the readers carry no such context.
class Report {
public:
    Report(std::string file, Json root) : file_(std::move(file)), root_(root) {}

    /// `FILE:LINE: entity "ship": Health.points: CAUSE`.
    std::string describe(Json where, const std::string& cause) const;

    /// Asks for the cause only if it will be shown, since looking for the nearest name takes time.
    void warn(Json where, FunctionRef<std::string()> cause);
    /// The same, the first time for each topic.
    void warn_once(std::string topic, Json where, FunctionRef<std::string()> cause);

    /// Expects an object. Another key than these is a `Mistake` if it holds data, which the next save would lose, and
    /// otherwise gets a warning.
    void check_keys(Json object, std::initializer_list<std::string_view> known);

    /// In order of line.
    void append_warnings(std::vector<std::string>& warnings) const;

private:
    static constexpr std::size_t max_warnings = 64;

    std::string file_;
    Json root_;
    std::multimap<std::uint32_t, std::string> warnings_;
    std::size_t not_shown_ = 0;
    std::unordered_set<std::string> topics_;
};

} // namespace orrery::detail::text
