#pragma once

#include <cstddef>
#include <cstdint>

namespace orrery {

/// What the readers of scene files accept. Each is checked before anything is allocated for it.
struct SceneLimits {
    std::size_t text_bytes = std::size_t{1} << 30;
    /// Of the file, and of its contents once they are decompressed.
    std::size_t binary_bytes = std::size_t{4} << 30;
    /// Entity slots, the free ones included.
    std::uint32_t entities = 64'000'000;
    std::uint32_t types = 16'384;
    /// Of one type; and enumerators likewise.
    std::uint32_t fields = 4096;
    /// Structs, arrays, vectors and optionals within each other.
    std::uint32_t nesting = 32;
};

} // namespace orrery
