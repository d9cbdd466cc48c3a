#pragma once

#include <orrery/core/result.h>

namespace orrery::detail {

/// The error says what a name may hold. Names go into file names, on systems that ignore case too.
Result<> check_layer_name(std::string_view name);

} // namespace orrery::detail
