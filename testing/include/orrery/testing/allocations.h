#pragma once

#include <orrery/core/function_ref.h>

#include <cstddef>

namespace orrery::testing {

/// How often any thread has called operator new. Link `orrery_allocation_counter`.
std::size_t allocations_so_far();

/// The same, while `work` ran.
std::size_t count_allocations(FunctionRef<void()> work);

} // namespace orrery::testing
