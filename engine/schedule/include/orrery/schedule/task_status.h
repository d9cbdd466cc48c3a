#pragma once

#include <cstdint>

namespace orrery {

/// How a task has ended.
enum class TaskStatus : std::uint8_t { Ready, Failed, Cancelled };

} // namespace orrery
