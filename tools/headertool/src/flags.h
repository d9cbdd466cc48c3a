#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace orrery::headertool {

/// Turns the real compiler's flags into libclang's. `lines` holds one flag each, or after `SHELL:` any number, quoted
/// as for a shell. Flags that do not bear on parsing are left out, and so are those that only another compiler knows.
std::vector<std::string> parser_flags(std::string_view lines);

} // namespace orrery::headertool
