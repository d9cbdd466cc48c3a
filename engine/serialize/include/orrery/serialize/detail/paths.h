#pragma once

#include <orrery/core/result.h>

#include <filesystem>
#include <new>

namespace orrery::detail {

/// A path that cannot be resolved stays as it is, and whatever opens it says what is wrong.
inline std::filesystem::path absolute_or_given(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::path absolute = std::filesystem::absolute(path, error);
    return error ? path : absolute;
}

inline Error in_file(const std::filesystem::path& path, const Error& error) {
    return {path.string() + ": " + error.message};
}

/// Returns what `work` does, or an error if memory runs out.
template <class Work>
auto within_memory(const std::filesystem::path& path, Work work) -> decltype(work()) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return in_file(path, {"is too large: it does not fit in memory"});
    }
}

} // namespace orrery::detail
