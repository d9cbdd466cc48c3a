#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace orrery::detail::binary {

static_assert(std::endian::native == std::endian::little, "arrays are used as they lie in the file");

/// Of every section and array, counted from the start of the contents.
inline constexpr std::size_t alignment = 8;

constexpr std::size_t padding_after(std::size_t size) {
    return (alignment - size % alignment) % alignment;
}

struct SectionHeader {
    /// A reader that does not know the section may skip it.
    static constexpr std::uint32_t optional = 1;

    char name[12]{}; ///< Filled up with zeros.
    std::uint32_t flags = 0;
    std::uint64_t size = 0; ///< Of the body, without the padding that follows.
};

static_assert(sizeof(SectionHeader) == 24);

} // namespace orrery::detail::binary
