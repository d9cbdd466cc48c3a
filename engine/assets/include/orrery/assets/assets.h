#pragma once

#include <orrery/assets/model.h>
#include <orrery/assets/model_limits.h>
#include <orrery/core/handle.h>
#include <orrery/core/result.h>
#include <orrery/core/slot_map.h>
#include <orrery/core/type_key.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace orrery {

/// Owns named assets of any type and hands out handles to them. All types share one table of slots, so the bits of a
/// handle identify an asset. Any number of threads may call the const members at once; the others need the store to
/// themselves.
class Assets {
public:
    /// See `set_root`.
    explicit Assets(const std::filesystem::path& root = ".");

    /// Sets the folder that later loads start from. A relative one is resolved now, against the working directory.
    /// What is already loaded stays, under the same names.
    void set_root(const std::filesystem::path& root);
    const std::filesystem::path& root() const { return root_; }

    /// Reads a glTF file, at a path that is absolute or relative to the root, and blocks until it is done. The model is
    /// named by its path from the root and its parts after it, as in "Fox.glb#mesh/0". A model of that name that is
    /// already here is returned without reading anything. A failure names the file, the place and the cause, and
    /// leaves the store as it was.
    Result<Handle<Model>> load_model(const std::filesystem::path& path, const ModelLimits& limits = {});

    /// Takes over `value`. A name belongs to one asset: an earlier one of this type is replaced behind its handle, and
    /// one of another type is removed.
    template <class T>
    Handle<T> add(std::string name, T value) {
        return Handle<T>(put(std::move(name), type_key<T>, own(std::move(value))).bits());
    }

    /// Null if the handle is null, stale or of another type. The address holds until the asset is removed or replaced.
    template <class T>
    const T* get(Handle<T> handle) const {
        const Entry* entry = entries_.find(Key(handle.bits()));
        return entry && entry->type == type_key<T> ? static_cast<const T*>(entry->value.get()) : nullptr;
    }

    /// The null handle if no `T` has this name.
    template <class T>
    Handle<T> find(std::string_view name) const {
        const Handle<T> handle(key_of(name).bits());
        return get(handle) ? handle : Handle<T>{};
    }

    /// Destroys an asset, and with a loaded model the parts that came from its file. False if `get` would be null.
    template <class T>
    bool remove(Handle<T> handle) {
        if (!get(handle)) return false;
        erase(Key(handle.bits()));
        return true;
    }

    /// Empty if `get` would be null. The text lasts until the asset is removed.
    template <class T>
    std::string_view name(Handle<T> handle) const {
        return get(handle) ? *entries_.find(Key(handle.bits()))->name : std::string_view();
    }

    /// `hash_name` of the asset's name, or 0 for a null or stale handle. Unlike the handle, it is the same in every
    /// run, whatever the order of loading and wherever the root lies.
    std::uint64_t stable_id(std::uint64_t handle_bits) const {
        const Entry* entry = entries_.find(Key(handle_bits));
        return entry ? entry->stable_id : 0;
    }

    /// How many assets there are, parts of models included.
    std::size_t size() const { return keys_.size(); }

private:
    struct Entry;
    using Key = Handle<Entry>;
    using Owned = std::unique_ptr<const void, void (*)(const void*)>;

    struct Origin {
        std::filesystem::path file;
        std::vector<Key> parts;
    };

    struct Entry {
        TypeKey type;
        Owned value;
        std::uint64_t stable_id;
        const std::string* name;        ///< The key in `keys_`.
        std::unique_ptr<Origin> origin; ///< Only for a model that was loaded.
    };

    class Installation;

    template <class T>
    static Owned own(T value) {
        return {new T(std::move(value)), [](const void* owned) { delete static_cast<const T*>(owned); }};
    }

    Key put(std::string name, TypeKey type, Owned value);
    Key key_of(std::string_view name) const;
    void erase(Key key);

    std::filesystem::path root_;
    SlotMap<Entry> entries_;
    std::map<std::string, Key, std::less<>> keys_;
};

} // namespace orrery
