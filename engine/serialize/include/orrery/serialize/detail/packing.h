#pragma once

// Values as the bytes of a column: little-endian, with no padding.
//
//   bool                   one byte, 0 or 1
//   number, enum           its bytes
//   entity, scene          the handle's 64 bits
//   soft reference         the id's 64 bits
//   asset                  u32: 0 for null, else 1 + an index into the file's assets
//   string, vector         u32 count, then the bytes or elements
//   optional               one byte, 0 or 1, then the value if 1
//   array, quaternion      the elements
//   struct                 the fields in order of id; one zero byte if it has none and lies within another value

#include <orrery/serialize/detail/stored_type.h>

#include <span>

namespace orrery::detail {

using Bytes = std::vector<std::byte>;

/// The assets that a file names. A path is absolute, with `/` between its steps and perhaps a part such as `#mesh/0`
/// after it; or it is `named:` and the name of an asset that the program adds itself.
class AssetPaths {
public:
    static constexpr std::string_view named = "named:";

    /// What a column holds for this path. An empty one is null.
    std::uint32_t number_of(const std::string& path);
    /// Gives it the next number even if it has one. Two paths of a file can become one when the file is moved.
    void append(std::string path);
    const std::vector<std::string>& paths() const { return paths_; }

private:
    std::vector<std::string> paths_;
    std::unordered_map<std::string, std::uint32_t> numbers_;
};

/// Appends a value. A record may lack fields, which get their defaults, and may have more. Fails on a value that the
/// shape cannot hold, with the path within it as in `.points[2]: ...`, and then leaves a part of it appended.
Result<> pack(Bytes& out, const AnyValue& value, const Shape& shape, const TypeTable& types, AssetPaths& assets);

/// Takes a value off the front of `in`. Assets come by path. Fails on bytes that `pack` could not have written.
Result<AnyValue> unpack(std::span<const std::byte>& in, const Shape& shape, const TypeTable& types,
                        const AssetPaths& assets);

} // namespace orrery::detail
