#pragma once

#include <orrery/core/assert.h>

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace orrery {

/// Names an entity across files and runs. As text it is 1 to 12 of `a-z`, `0-9`, `_` and `-`, which fit in its 64 bits
/// without loss, so a person can write "door_1" where the engine would write "k3f9x0q2m7zp". The default is null.
///
/// It is also the read-only component of the entities that have one; see `World::identify`.
class PersistentId {
public:
    static constexpr std::size_t max_length = 12;

    constexpr PersistentId() = default;

    /// For literals. Aborts on text that is no id.
    explicit PersistentId(std::string_view text);

    static std::optional<PersistentId> parse(std::string_view text);

    /// None for bits that no id has.
    static std::optional<PersistentId> from_bits(std::uint64_t bits) {
        return bits <= highest ? std::optional(PersistentId(bits)) : std::nullopt;
    }

    /// An id of full length that looks random and follows from the two numbers alone.
    static PersistentId derive(std::uint64_t scope, std::uint64_t key);

    constexpr std::uint64_t bits() const { return bits_; }
    constexpr explicit operator bool() const { return bits_ != 0; }

    friend constexpr auto operator<=>(PersistentId, PersistentId) = default;

private:
    /// The text is a number in bijective base 38, and this is 38 + 38^2 + ... + 38^12.
    static constexpr std::uint64_t highest = 9'310'757'851'967'833'170U;

    constexpr explicit PersistentId(std::uint64_t bits) : bits_(bits) {}

    std::uint64_t bits_ = 0;
};

/// Empty for the null id.
std::string to_string(PersistentId id);

/// Refers to an entity that need not be loaded. Unlike an `Entity`, it keeps its target when the two are saved in
/// different files, and resolves again each time the target is loaded; see `World::resolve`.
struct SoftRef {
    PersistentId id;

    explicit operator bool() const { return static_cast<bool>(id); }

    friend constexpr auto operator<=>(SoftRef, SoftRef) = default;
};

} // namespace orrery

template <>
struct std::hash<orrery::PersistentId> {
    std::size_t operator()(orrery::PersistentId id) const noexcept {
        const std::uint64_t mixed = id.bits() * 0x9E37'79B9'7F4A'7C15;
        return mixed ^ mixed >> 32;
    }
};
