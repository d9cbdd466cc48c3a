#pragma once

#include "output.h"

#include <orrery/core/result.h>

namespace orrery::detail::binary {

/// As one zstd frame.
Result<> append_compressed(const Output& contents, std::string& out);

/// Fails unless the frame gives exactly `size` bytes. Memory follows what it does give, whatever `size` claims.
Result<SharedArray<char>> decompress(std::string_view frame, std::size_t size);

} // namespace orrery::detail::binary
