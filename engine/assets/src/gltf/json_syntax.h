#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace orrery::reading::gltf {

/// The line, column and cause of the first syntax error, if there is one and it can be found quickly.
std::optional<std::string> find_syntax_error(std::string_view text);

} // namespace orrery::reading::gltf
