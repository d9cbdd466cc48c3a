#pragma once

#include <orrery/core/handle.h>
#include <orrery/core/type_key.h>

#include <array>
#include <memory>
#include <vector>

namespace orrery::detail {

/// One version of an asset, which lasts for as long as anybody has this.
struct PinnedAsset {
    std::uint64_t bits = Handle<void>{}.bits();
    TypeKey type = nullptr;
    std::shared_ptr<const void> value;
};

/// The meshes, materials, images and skins that were ready at one moment, by the index of their handles. Any thread
/// may read or release it. It shares with its successor the pages in which nothing has changed.
struct AssetPins {
    static constexpr std::size_t page_size = 64;
    using Page = std::array<PinnedAsset, page_size>;

    const PinnedAsset* at(std::size_t index) const {
        return index / page_size < pages.size() ? &(*pages[index / page_size])[index % page_size] : nullptr;
    }

    std::vector<std::shared_ptr<const Page>> pages;
};

} // namespace orrery::detail
