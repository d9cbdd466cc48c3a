#pragma once

#include <cstdint>

namespace orrery {

/// A small stream of random numbers (SplitMix64), the same on every platform for the same key.
class RandomStream {
public:
    constexpr explicit RandomStream(std::uint64_t key) : state_(mix(key)) {}

    /// An independent stream, decided by this one's state and `key`. This one does not advance.
    [[nodiscard]] constexpr RandomStream fork(std::uint64_t key) const {
        return RandomStream(state_ ^ mix(key + increment));
    }

    constexpr std::uint64_t bits() { return mix(state_ += increment); }

    /// In [0, count).
    constexpr std::uint32_t below(std::uint32_t count) {
        const std::uint64_t value = bits();
        return static_cast<std::uint32_t>(((value >> 32) * count + ((value & 0xFFFF'FFFF) * count >> 32)) >> 32);
    }

    /// In [0, 1).
    constexpr float unit() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }

    /// In [low, high].
    constexpr float between(float low, float high) { return low + (high - low) * unit(); }

    constexpr bool chance(float probability) { return unit() < probability; }

private:
    static constexpr std::uint64_t increment = 0x9E37'79B9'7F4A'7C15;

    static constexpr std::uint64_t mix(std::uint64_t value) {
        value = (value ^ value >> 30) * 0xBF58'476D'1CE4'E5B9;
        value = (value ^ value >> 27) * 0x94D0'49BB'1331'11EB;
        return value ^ value >> 31;
    }

    std::uint64_t state_;
};

} // namespace orrery
