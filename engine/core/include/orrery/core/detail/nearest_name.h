#pragma once

#include <span>
#include <string>
#include <string_view>

namespace orrery::detail {

/// The end of a message about an unknown name: `; did you mean "speed"?`, with the known name that takes the fewest
/// edits. Case and a prefix such as "orrery." count for little. Empty if there are no known names.
std::string suggest_name(std::string_view unknown, std::span<const std::string_view> known);

} // namespace orrery::detail
