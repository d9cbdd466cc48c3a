#pragma once

#include <orrery/core/function_ref.h>

#include <cstddef>

namespace orrery::testing {

/// How often any thread called operator new while `work` ran. Link `orrery_allocation_counter`.
std::size_t count_allocations(FunctionRef<void()> work);

} // namespace orrery::testing
