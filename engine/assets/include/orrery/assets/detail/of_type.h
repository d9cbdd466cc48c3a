#pragma once

#include <orrery/assets/assets.h>

namespace orrery::detail {

/// `Assets::all` for a type that is known by its key: the bits of the handles, in order of name.
std::vector<std::uint64_t> ready_of_type(Assets& assets, TypeKey type);

} // namespace orrery::detail
