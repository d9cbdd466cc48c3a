#pragma once

// The half of the asset store that is for saves, snapshots and the editor.

#include <orrery/assets/assets.h>
#include <orrery/assets/detail/pins.h>

namespace orrery::detail {

/// Cuts "Fox.glb#mesh/0" into the file and the part. Any other # belongs to the file.
std::pair<std::string_view, std::string_view> split_asset_path(std::string_view path);

struct AssetSource {
    std::string name;           ///< Without the part. Empty for a null or stale handle.
    std::filesystem::path file; ///< Absolute. Empty for an asset that was added, not loaded.
    std::string part;           ///< Such as "#mesh/0", or empty.
};

struct AssetAccess {
    static AssetSource source(const Assets& assets, std::uint64_t handle_bits);

    /// A save gives the `name` that the file had, so that the state hash stays the same wherever the root lies now.
    /// An asset of that name serves if there is one; else the file at `path`, or else the one that the name leads to.
    /// With `may_fail`, an asset that cannot be loaded is no error: it stays, as `Failed`, while it is used.
    static Result<std::uint64_t> load(Assets& assets, const std::filesystem::path& path, TypeKey type,
                                      std::string_view name = {}, bool may_fail = false);
    /// Fails unless an asset of this type has the name.
    static Result<std::uint64_t> find(const Assets& assets, std::string_view name, TypeKey type);

    /// For an asset whose contents another module keeps: makes a `Reloaded` of the last `advance` a `ReloadFailed`.
    static void reject_reload(Assets& assets, std::uint64_t handle_bits, const Error& reason);

    /// For snapshots: all that can be drawn, as it is now. The same object until one of those assets changes.
    static std::shared_ptr<const AssetPins> pins(Assets& assets);

    static AssetStore& store(Assets& assets) { return *assets.store_; }
};

} // namespace orrery::detail
