#pragma once

#include <orrery/core/handle.h>

#include <cstdint>
#include <memory>
#include <utility>

namespace orrery {

class Assets;

namespace detail {
struct HoldCount;
} // namespace detail

/// A claim on an asset of any type. While one exists, the asset is neither unloaded nor its load cancelled; a claim on
/// a part holds the whole model. Any thread may copy or drop one, without allocating, also after the store has gone.
class AnyAssetHold {
public:
    /// Holds nothing.
    AnyAssetHold() = default;
    AnyAssetHold(const AnyAssetHold& other) : AnyAssetHold(other.bits_, other.count_) {}
    AnyAssetHold(AnyAssetHold&& other) noexcept { swap(other); }
    AnyAssetHold& operator=(AnyAssetHold other) noexcept { return swap(other), *this; }
    ~AnyAssetHold();

    /// The bits of the asset's handle, or of the null handle.
    std::uint64_t bits() const { return bits_; }

    explicit operator bool() const { return static_cast<bool>(Handle<void>(bits_)); }

private:
    friend class Assets;

    AnyAssetHold(std::uint64_t bits, std::shared_ptr<detail::HoldCount> count);

    void swap(AnyAssetHold& other) noexcept {
        std::swap(bits_, other.bits_);
        count_.swap(other.count_);
    }

    std::uint64_t bits_ = Handle<void>{}.bits();
    std::shared_ptr<detail::HoldCount> count_; ///< Null for an asset that was added, and so stays anyway.
};

/// A claim on a `T`. Components store its `handle()`, not the hold.
template <class T>
class AssetHold : public AnyAssetHold {
public:
    AssetHold() = default;

    Handle<T> handle() const { return Handle<T>(bits()); }

private:
    friend class Assets;

    explicit AssetHold(AnyAssetHold hold) : AnyAssetHold(std::move(hold)) {}
};

} // namespace orrery
