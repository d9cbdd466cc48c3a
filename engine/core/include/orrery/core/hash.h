#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace orrery {

/// The stable id of a name (64-bit FNV-1a): the same in every build and on every platform.
constexpr std::uint64_t hash_name(std::string_view name) {
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
    for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100'0000'01B3;
    return hash;
}

/// Hashes a stream of bytes with XXH3. The result does not depend on how the stream was cut. Never allocates.
class Hasher {
public:
    void add_bytes(const void* bytes, std::size_t size);

    template <class Number>
        requires std::is_arithmetic_v<Number>
    void add(Number number) {
        if (used_ + sizeof number > buffer_.size()) return add_bytes(&number, sizeof number);
        std::memcpy(buffer_.data() + used_, &number, sizeof number);
        used_ += sizeof number;
    }

    /// Adds the length too, so that "ab", "c" differs from "a", "bc".
    void add(std::string_view text) {
        add(std::uint64_t{text.size()});
        add_bytes(text.data(), text.size());
    }

    std::uint64_t digest() const;

private:
    std::array<std::byte, 4096> buffer_;
    std::size_t used_ = 0;
    std::uint64_t chain_ = 0;
};

} // namespace orrery
