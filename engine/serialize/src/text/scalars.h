#pragma once

// How single values are spelt. What reads one throws a `Mistake`.

#include <orrery/serialize/detail/json.h>
#include <orrery/serialize/detail/stored_type.h>

#include <span>

namespace orrery::detail::text {

inline constexpr std::string_view format_name = "orrery-scene";

/// How deep the JSON of a file may nest: its values, and the keys that lead to them.
inline std::size_t max_json_depth(const SceneLimits& limits) {
    return std::size_t{limits.nesting} + 8;
}

/// The bits of an integer or floating-point number of this shape. A signed one is extended to 64 bits.
std::uint64_t read_number_bits(Json json, const Shape& shape);
/// The reverse, as JSON.
std::string spell_number(std::uint64_t bits, const Shape& shape);

inline std::uint32_t read_u32(Json json) {
    return static_cast<std::uint32_t>(read_number_bits(json, {ValueKind::Unsigned, 4}));
}
inline std::uint64_t read_u64(Json json) {
    return read_number_bits(json, {ValueKind::Unsigned, 8});
}

/// A string, or the `{"hex": "..."}` that stands for one.
std::string read_string(Json json);

std::uint64_t read_type_id(Json json);
std::string spell_type_id(std::uint64_t id);

/// A handle of any kind as "3v0", after `prefix`.
Entity read_handle(Json json, std::string_view prefix = {});
std::string spell_handle(Entity handle);

/// The steps of "a/b/c". Empty unless each is an id.
std::vector<PersistentId> parse_path(std::string_view text);
/// The same, for a value that must be one.
std::vector<PersistentId> read_path(Json json);
std::string spell_path(std::span<const PersistentId> path);
/// The id that the part at this path has in a world.
PersistentId id_of_path(std::span<const PersistentId> path);

inline bool is_reference(ValueKind kind) {
    return kind >= ValueKind::EntityHandle && kind <= ValueKind::SoftReference;
}

/// A shape that packs a value as it lies within another, where even an empty struct takes a byte.
inline Shape array_of_one(const Shape& element) {
    return {ValueKind::Array, 1, 0, std::make_shared<const Shape>(element)};
}

} // namespace orrery::detail::text
