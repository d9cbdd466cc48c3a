#pragma once

// Between asset handles and the paths that a file holds. Either store may be null, if the world has none.

#include <orrery/assets/assets.h>
#include <orrery/assets/detail/asset_access.h>
#include <orrery/reflect/detail/objects.h>
#include <orrery/serialize/detail/scene_data.h>

namespace orrery::detail {

/// Before the name of an asset that was loading or had failed when the world was saved.
inline constexpr std::string_view unready_asset = "unready:";

class AssetWriter {
public:
    AssetWriter(const Assets* store, AssetPaths& paths) : store_(store), paths_(paths) {}

    /// 0 for a null or stale handle.
    std::uint32_t number_of(std::uint64_t handle_bits) {
        const auto [entry, added] = numbers_.try_emplace(handle_bits, 0);
        if (!added || !store_) return entry->second;
        const AssetSource source = AssetAccess::source(*store_, handle_bits);
        if (source.name.empty()) return 0;
        if (source.file.empty()) return entry->second = paths_.number_of(std::string(AssetPaths::named) + source.name);
        std::string& name = names.try_emplace(source.file.generic_string(), source.name).first->second;
        if (store_->state(handle_bits) != LoadState::Ready) name = std::string(unready_asset) + source.name;
        return entry->second = paths_.number_of(source.file.generic_string() + source.part);
    }

    /// Leaves one that goes by path as it is.
    void to_path(AssetRef& asset) {
        const std::uint32_t number = asset.path.empty() ? number_of(asset.handle_bits) : 0;
        if (number != 0) asset = {.path = paths_.paths()[number - 1]};
    }

    std::map<std::string, std::string> names; ///< As in `StoredState`.

private:
    const Assets* store_;
    AssetPaths& paths_;
    std::unordered_map<std::uint64_t, std::uint32_t> numbers_;
};

class AssetReader {
public:
    /// `resolver`, if given, takes the place of the store.
    AssetReader(Assets* store, const SceneData& data, const AssetResolver* resolver = nullptr)
        : store_(store), resolver_(resolver), data_(data), by_number_(data.assets.paths().size()) {}

    Result<std::uint64_t> load(const std::string& path, TypeKey type) {
        if (resolver_) return (*resolver_)(path, type);
        if (const auto known = by_path_.find(path); known != by_path_.end() && known->second.type == type)
            return known->second.bits;
        if (!store_) return Error{"the world has no Assets to load " + path + " into"};
        std::string_view name = saved_name(path);
        const bool may_fail = name.starts_with(unready_asset);
        if (may_fail) name.remove_prefix(unready_asset.size());
        Result<std::uint64_t> bits = path.starts_with(AssetPaths::named)
                                         ? AssetAccess::find(*store_, path.substr(AssetPaths::named.size()), type)
                                         : AssetAccess::load(*store_, path, type, name, may_fail);
        if (bits) by_path_[path] = {type, *bits};
        return bits;
    }

    std::optional<std::uint64_t> load(std::uint32_t number, TypeKey type) {
        if (number == 0) return AssetRef{}.handle_bits;
        if (number > by_number_.size()) return std::nullopt;
        if (Known& known = by_number_[number - 1]; known.type != type) {
            const Result<std::uint64_t> bits = load(data_.assets.paths()[number - 1], type);
            if (!bits) return std::nullopt;
            known = {type, *bits};
        }
        return by_number_[number - 1].bits;
    }

private:
    struct Known {
        TypeKey type = nullptr;
        std::uint64_t bits = 0;
    };

    std::string_view saved_name(const std::string& path) const {
        if (!data_.state) return {};
        const auto found = data_.state->asset_names.find(std::string(split_asset_path(path).first));
        return found == data_.state->asset_names.end() ? std::string_view() : found->second;
    }

    Assets* store_;
    const AssetResolver* resolver_;
    const SceneData& data_;
    std::vector<Known> by_number_;
    std::unordered_map<std::string, Known> by_path_;
};

} // namespace orrery::detail
