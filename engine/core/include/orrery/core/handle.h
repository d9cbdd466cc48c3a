#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <string>

namespace orrery {

/// Names a `T` by slot and generation, and owns nothing. It resolves only while that very object lives: a reused slot
/// has a new generation, and a slot whose generation would wrap is retired. The default handle is null.
template <class T>
class Handle {
public:
    /// The name under which EnTT looks for the underlying integer.
    using entity_type = std::uint64_t;

    /// The last generation that a slot can have. The one above it belongs to the null handle.
    static constexpr std::uint32_t last_generation = 0xFFFF'FFFE;

    constexpr Handle() = default;
    constexpr Handle(std::uint32_t index, std::uint32_t generation) : bits_(std::uint64_t{generation} << 32 | index) {}
    constexpr explicit Handle(std::uint64_t bits) : bits_(bits) {}

    constexpr std::uint32_t index() const { return static_cast<std::uint32_t>(bits_); }
    constexpr std::uint32_t generation() const { return static_cast<std::uint32_t>(bits_ >> 32); }
    constexpr std::uint64_t bits() const { return bits_; }
    constexpr explicit operator std::uint64_t() const { return bits_; }

    /// Whether the handle is not null. Only its owner knows whether the object still lives.
    constexpr explicit operator bool() const { return generation() <= last_generation; }

    friend constexpr auto operator<=>(Handle, Handle) = default;

private:
    std::uint64_t bits_ = ~std::uint64_t{0};
};

/// "3v7" for slot 3 in generation 7, or "null".
template <class T>
std::string to_string(Handle<T> handle) {
    return handle ? std::to_string(handle.index()) + 'v' + std::to_string(handle.generation()) : "null";
}

} // namespace orrery

template <class T>
struct std::hash<orrery::Handle<T>> {
    std::size_t operator()(orrery::Handle<T> handle) const noexcept { return handle.bits(); }
};
