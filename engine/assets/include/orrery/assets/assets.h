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

    /// Lets `load`, and so scene files, read a `T` from a file of its own. The error should start with the path.
    template <class T>
    void set_loader(std::function<Result<T>(const std::filesystem::path& file)> loader) {
        loaders_[type_key<T>] = [loader = std::move(loader)](const std::filesystem::path& file) -> Result<Owned> {
            Result<T> value = loader(file);
            if (!value) return value.error();
            return own(*std::move(value));
        };
    }

    /// Like `load_model`, for a model, a part of one such as "Fox.glb#mesh/0", or a type that has a loader.
    template <class T>
    Result<Handle<T>> load(const std::filesystem::path& path) {
        const Result<std::uint64_t> bits = load(path, type_key<T>);
        if (!bits) return bits.error();
        return Handle<T>(*bits);
    }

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

    /// Every `T`, in order of name.
    template <class T>
    std::vector<Handle<T>> all() const {
        std::vector<Handle<T>> handles;
        for (const auto& [name, key] : keys_) {
            if (get(Handle<T>(key.bits()))) handles.emplace_back(key.bits());
        }
        return handles;
    }

    /// How many assets there are, parts of models included.
    std::size_t size() const { return keys_.size(); }

    // For code that knows a type by its key, and a handle by its bits.

    struct Source {
        std::string name;           ///< Without the part. Empty for a null or stale handle.
        std::filesystem::path file; ///< Absolute. Empty for an asset that was added, not loaded.
        std::string part;           ///< Such as "#mesh/0", or empty.
    };

    Source source(std::uint64_t handle_bits) const;

    /// Cuts "Fox.glb#mesh/0" into the file and the part. Any other # belongs to the file.
    static std::pair<std::string_view, std::string_view> split_part(std::string_view path);

    /// A save gives the `name` that the file had, so that the state hash stays the same wherever the root lies now.
    /// An asset of that name serves if there is one; else the file at `path`, or else the one that the name leads to.
    Result<std::uint64_t> load(const std::filesystem::path& path, TypeKey type, std::string_view name = {});

    /// Fails unless an asset of this type has the name.
    Result<std::uint64_t> find(std::string_view name, TypeKey type) const;

private:
    struct Entry;
    using Key = Handle<Entry>;
    using Owned = std::unique_ptr<const void, void (*)(const void*)>;

    struct Origin {
        std::filesystem::path file;
        std::vector<Key> parts;
        bool named_by_save = false; ///< It stands for whatever file its name leads to.
    };

    struct Entry {
        TypeKey type;
        Owned value;
        std::uint64_t stable_id;
        const std::string* name;        ///< The key in `keys_`.
        std::unique_ptr<Origin> origin; ///< Only for what was loaded from a file.
    };

    class Installation;

    template <class T>
    static Owned own(T value) {
        return {new T(std::move(value)), [](const void* owned) { delete static_cast<const T*>(owned); }};
    }

    Result<Key> load_file(const std::filesystem::path& path, TypeKey type, const ModelLimits& limits);
    Result<Key> read_file(const std::filesystem::path& file, const std::string& name, TypeKey type,
                          const ModelLimits& limits);
    Key put(std::string name, TypeKey type, Owned value);
    Key key_of(std::string_view name) const;
    void erase(Key key);

    std::filesystem::path root_;
    SlotMap<Entry> entries_;
    std::map<std::string, Key, std::less<>> keys_;
    std::map<TypeKey, std::function<Result<Owned>(const std::filesystem::path&)>> loaders_;
};

} // namespace orrery
