#pragma once

#include <source_location>
#include <string_view>

namespace orrery::detail {

/// Prints where the API was misused and what to do instead, then aborts.
[[noreturn]] void misuse(std::string_view message, std::source_location place = std::source_location::current());

} // namespace orrery::detail

/// Guards against misuse in every build. For checks that are cheap and whose failure would corrupt memory.
/// The message says what to do, and is evaluated only on failure.
#define ORRERY_CHECK(condition, message) ((condition) ? void() : ::orrery::detail::misuse(message))

/// Guards against misuse in debug builds only.
#ifdef NDEBUG
#define ORRERY_ASSERT(condition, message) (true ? void() : ORRERY_CHECK(condition, message))
#else
#define ORRERY_ASSERT(condition, message) ORRERY_CHECK(condition, message)
#endif
