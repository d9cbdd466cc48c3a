#pragma once

#include <string_view>

// Each included file ends in the semicolon, which the formatter does not see.
// clang-format off
namespace orrery::tool::templates {

inline constexpr std::string_view cmake_lists =
#include "CMakeLists.txt.in.inc"
inline constexpr std::string_view components =
#include "components.h.in.inc"
inline constexpr std::string_view main_source =
#include "main.cpp.in.inc"
inline constexpr std::string_view readme =
#include "README.md.in.inc"

} // namespace orrery::tool::templates
