#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/core/hash.h>
#include <orrery/reflect/schema.h>

namespace orrery::detail {

/// Turns the bits of an asset handle into an id that does not depend on the order of loading.
using AssetIds = FunctionRef<std::uint64_t(std::uint64_t handle_bits)>;

/// Adds an object's fields to a hash, in order of id. Padding, addresses, names and transient fields never count.
void hash_fields(Hasher& hasher, const Schema& schema, const void* object, const SchemaTable& schemas,
                 AssetIds asset_ids);

} // namespace orrery::detail
