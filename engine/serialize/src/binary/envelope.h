#pragma once

// What surrounds the contents of a file: the header, the compression and the checksums. Errors follow a file's name.

#include "output.h"

#include <orrery/core/result.h>
#include <orrery/serialize/limits.h>

namespace orrery::detail::binary {

/// Replaces what `out` holds with a whole file.
Result<> seal(const Output& contents, bool compress, std::string& out);

/// The contents of a file that is whole and of a known version. Unless they were compressed, they share `bytes`.
Result<SharedArray<char>> unseal(const std::shared_ptr<const std::string>& bytes, const SceneLimits& limits);

} // namespace orrery::detail::binary
