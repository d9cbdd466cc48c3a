#pragma once

#include <orrery/assets/hold.h>
#include <orrery/assets/load_context.h>
#include <orrery/assets/model.h>
#include <orrery/assets/model_limits.h>
#include <orrery/core/function_ref.h>
#include <orrery/core/handle.h>
#include <orrery/core/result.h>
#include <orrery/core/type_key.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace orrery {

enum class LoadState : std::uint8_t {
    Absent, ///< The handle is null, stale or of another type.
    Loading,
    Ready,
    Failed,
};

/// What `Assets::advance` did to one asset. Each part of a model has a change of its own, before the model's.
struct AssetChanged {
    enum class Kind : std::uint8_t {
        Loaded,
        Failed,
        Reloaded,
        ReloadFailed, ///< The last good version still serves. The parts of a model are not listed.
        Unloaded,     ///< Or its load was cancelled. The handle is stale.
    };

    std::uint64_t bits = 0;
    TypeKey type = nullptr;
    Kind kind = Kind::Loaded;

    friend bool operator==(const AssetChanged&, const AssetChanged&) = default;
};

/// Follows the clock, so it is for display only: the simulation must not read it.
struct LoadProgress {
    std::size_t finished = 0; ///< Files that are ready or have failed.
    std::size_t total = 0;    ///< Grows as dependencies are found.
    float fraction = 1;       ///< From 0 to 1, with what the loaders of the other files have reported.
};

/// At which tick a requested asset becomes visible.
struct Arrival {
    /// At the first tick after it has loaded. No tick waits, and runs do not repeat.
    static constexpr Arrival when_finished() { return {std::nullopt}; }

    /// A request made during tick N, or after it, is visible with all its dependencies at the start of tick
    /// N + `ticks`, which waits for them.
    static constexpr Arrival after(std::uint32_t ticks = 1) { return {ticks}; }

    std::optional<std::uint32_t> delay;
};

namespace detail {

class AssetStore;
struct AssetAccess;

using OwnedAsset = std::shared_ptr<const void>;
using AssetLoader = std::function<Result<OwnedAsset>(LoadContext&)>;

template <class T>
OwnedAsset own_asset(T value) {
    return std::make_shared<const T>(std::move(value));
}

/// What `get` reads, apart from all else that the store knows of an asset.
struct AssetSlot {
    std::uint64_t bits = Handle<void>{}.bits();
    TypeKey type = nullptr;
    const void* value = nullptr;
};

} // namespace detail

/// Owns named assets of any type and hands out handles to them. All types share one table of slots, so the bits of a
/// handle identify an asset. Any number of threads may call the const members at once; the others need the store to
/// themselves. Its own threads change nothing that a caller can see, apart from `progress`.
class Assets {
public:
    /// See `set_root`.
    explicit Assets(const std::filesystem::path& root = ".");
    /// Cancels all loads, and waits for the loaders that are running to return.
    ~Assets();
    /// Loads go on. The store that was moved from can only be destroyed or assigned to.
    Assets(Assets&& other) noexcept;
    Assets& operator=(Assets&& other) noexcept;

    /// Sets the folder that later loads start from. A relative one is resolved now, against the working directory.
    /// What is already loaded stays, under the same names.
    void set_root(const std::filesystem::path& root);
    const std::filesystem::path& root() const;

    /// Says how to read a `T` from a file of its own; `Model` and `Image` need no loader. It runs on an I/O thread, or
    /// on a thread that would otherwise wait for it, for several files at once, and must not call the store. An
    /// exception counts as a failure. The file's path is put before an error that does not start with it.
    template <class T>
    void set_loader(std::function<Result<T>(LoadContext&)> loader) {
        set_loader(type_key<T>, [loader = std::move(loader)](LoadContext& context) -> Result<detail::OwnedAsset> {
            Result<T> value = loader(context);
            if (!value) return value.error();
            return detail::own_asset(*std::move(value));
        });
    }

    // Assets that stay until `remove`

    /// Reads a model, a part of one such as "Fox.glb#mesh/0", or a type that has a loader, and blocks until it is
    /// ready. The path is absolute or relative to the root, and the asset is named by its path from the root. One that
    /// is here already is returned without reading anything, and one in flight is finished now. A failure names the
    /// file, the place and the cause, and adds nothing to the store.
    template <class T>
    Result<Handle<T>> load(const std::filesystem::path& path) {
        const Result<std::uint64_t> bits = load(path, type_key<T>);
        if (!bits) return bits.error();
        return Handle<T>(*bits);
    }

    /// `load<Model>` with limits of your choice, which also hold for its reloads. It fails likewise, and past a limit.
    Result<Handle<Model>> load_model(const std::filesystem::path& path, const ModelLimits& limits = {});

    /// Takes over `value`. A name belongs to one asset: an earlier one that is ready and of this type is replaced
    /// behind its handle, and any other is removed.
    template <class T>
    Handle<T> add(std::string name, T value) {
        return Handle<T>(add(std::move(name), type_key<T>, detail::own_asset(std::move(value))));
    }

    /// Destroys an asset or cancels its load, whoever uses it. A model takes along the parts that came from its file.
    /// False if the asset is absent. What a snapshot pins lasts until that snapshot lets go.
    template <class T>
    bool remove(Handle<T> handle) {
        if (!slot(handle)) return false;
        remove(handle.bits());
        return true;
    }

    // Assets that stay while they are used

    /// Starts to load what `load` would, and returns at once. The handle has its name and stable id from now on, and
    /// its data from the `advance` at which it arrives. Requests for one file share one load, and a request for a
    /// failed asset tries again. One that cannot succeed, such as for a type without a loader, is `Failed` at once.
    template <class T>
    [[nodiscard]] AssetHold<T> request(const std::filesystem::path& path) {
        return AssetHold<T>(request(path, type_key<T>));
    }

    /// Claims an asset in any state. Holds nothing if it is absent.
    template <class T>
    [[nodiscard]] AssetHold<T> hold(Handle<T> handle) const {
        return slot(handle) ? AssetHold<T>(hold(handle.bits())) : AssetHold<T>();
    }

    /// For later requests. The default is `Arrival::after(1)`. Aborts on a delay of 0.
    void set_arrival(Arrival arrival);

    /// Unused assets are unloaded at the ticks that are a multiple of this. The default is 60. Aborts on 0.
    void set_unload_period(std::uint32_t ticks);

    /// Turns hot reload on or off, for all assets that come from files. Fails if the system cannot watch them, or has
    /// refused a file since the last call; the other files are watched all the same.
    Result<> watch(bool on);

    /// Calls `mark(handle_bits)` for each asset that is in use without a hold.
    using FindUses = FunctionRef<void(FunctionRef<void(std::uint64_t)> mark)>;

    /// Call at the start of each tick; the scene plugin does so for a world's store. Cancels the loads that nothing
    /// uses any more, unloads, and makes results and reloads visible. Returns what changed since the last call, in a
    /// repeatable order; the span lasts until the next. With nothing to do, it neither allocates, locks nor calls the
    /// system. `find_uses` is called only when something would go otherwise.
    std::span<const AssetChanged> advance(std::uint64_t tick);
    std::span<const AssetChanged> advance(std::uint64_t tick, FindUses find_uses);

    /// Blocks until the I/O threads have done what they can before the next `advance`, and the changes to files so far
    /// have been noticed. Makes nothing visible. For tools and tests.
    void wait_for_io();

    // Reading

    /// Null unless the asset is ready. The address holds until the asset is removed, replaced, reloaded or unloaded.
    template <class T>
    const T* get(Handle<T> handle) const {
        const detail::AssetSlot* const found = slot(handle);
        return found ? static_cast<const T*>(found->value) : nullptr;
    }

    /// The null handle unless a `T` of this name is ready. A file's name is its path from the root, such as
    /// "models/Fox.glb".
    template <class T>
    Handle<T> find(std::string_view name) const {
        const Handle<T> handle(bits_of(name));
        return get(handle) ? handle : Handle<T>{};
    }

    /// Every `T` that is ready, in order of name.
    template <class T>
    std::vector<Handle<T>> all() const {
        std::vector<Handle<T>> handles;
        each_ready(type_key<T>, [&](std::uint64_t bits) { handles.emplace_back(bits); });
        return handles;
    }

    /// Empty if the asset is absent. The text lasts until then.
    template <class T>
    std::string_view name(Handle<T> handle) const {
        return slot(handle) ? name(handle.bits()) : std::string_view();
    }

    template <class T>
    LoadState state(Handle<T> handle) const {
        return slot(handle) ? state(handle.bits()) : LoadState::Absent;
    }

    /// Why the asset failed, or why its last reload did. Else empty.
    template <class T>
    std::string error(Handle<T> handle) const {
        return slot(handle) ? error(handle.bits()) : std::string();
    }

    /// How often the asset has been reloaded or replaced.
    template <class T>
    std::uint32_t version(Handle<T> handle) const {
        return slot(handle) ? version(handle.bits()) : 0;
    }

    /// Of the asset and all that it depends on.
    template <class T>
    LoadProgress progress(Handle<T> handle) const {
        return slot(handle) ? progress(handle.bits()) : LoadProgress{};
    }

    /// Of all loads since the last time that none was in flight. Reloads do not count.
    LoadProgress progress() const;

    /// How many assets there are in any state, parts of models included.
    std::size_t size() const;

    // For code that knows a type by its key, and a handle by its bits.

    /// `hash_name` of the asset's name, or 0 for a null or stale handle. Unlike the handle, it is the same in every
    /// run, whatever the order of loading and wherever the root lies.
    std::uint64_t stable_id(std::uint64_t handle_bits) const;

    std::string_view name(std::uint64_t handle_bits) const;
    LoadState state(std::uint64_t handle_bits) const;
    std::string error(std::uint64_t handle_bits) const;
    std::uint32_t version(std::uint64_t handle_bits) const;
    LoadProgress progress(std::uint64_t handle_bits) const;
    [[nodiscard]] AnyAssetHold request(const std::filesystem::path& path, TypeKey type);
    [[nodiscard]] AnyAssetHold hold(std::uint64_t handle_bits) const;

private:
    friend struct detail::AssetAccess;

    template <class T>
    const detail::AssetSlot* slot(Handle<T> handle) const {
        if (handle.index() >= slots_->size()) return nullptr;
        const detail::AssetSlot& found = (*slots_)[handle.index()];
        return found.bits == handle.bits() && found.type == type_key<T> ? &found : nullptr;
    }

    void set_loader(TypeKey type, detail::AssetLoader loader);
    Result<std::uint64_t> load(const std::filesystem::path& path, TypeKey type);
    std::uint64_t add(std::string name, TypeKey type, detail::OwnedAsset value);
    void remove(std::uint64_t handle_bits);
    std::uint64_t bits_of(std::string_view name) const;
    void each_ready(TypeKey type, FunctionRef<void(std::uint64_t)> visit) const;

    std::unique_ptr<detail::AssetStore> store_;
    const std::vector<detail::AssetSlot>* slots_; ///< The store's.
};

} // namespace orrery
