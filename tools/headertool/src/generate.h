#pragma once

#include "problems.h"

#include <filesystem>
#include <optional>

namespace orrery::headertool {

/// What to generate. All paths are absolute.
struct Job {
    std::string function;
    std::vector<std::filesystem::path> headers;
    /// Generated code includes a header by its path from the nearest of these, so it compiles with `-iquote` for each.
    std::vector<std::filesystem::path> roots;
    std::filesystem::path output;
    std::vector<std::string> flags; ///< For libclang.
};

struct Generated {
    std::string code;
    std::vector<std::string> inputs; ///< Every file that was read.
};

/// None if there are problems. Writes no file.
std::optional<Generated> generate(const Job& job, Problems& problems);

} // namespace orrery::headertool
