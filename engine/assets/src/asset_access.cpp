#include <orrery/assets/detail/asset_access.h>

#include "store.h"

#include <algorithm>

namespace orrery::detail {

std::pair<std::string_view, std::string_view> split_asset_path(std::string_view path) {
    const std::size_t mark = std::min(path.rfind('#'), path.size());
    const std::string_view part = path.substr(mark);
    const std::size_t slash = part.find_first_not_of("#abcdefghijklmnopqrstuvwxyz");
    const bool is_part = slash > 1 && slash < part.size() - 1 && part[slash] == '/' &&
                         part.find_first_not_of("0123456789", slash + 1) == std::string_view::npos;
    return is_part ? std::pair(path.substr(0, mark), part) : std::pair(path, std::string_view());
}

AssetSource AssetAccess::source(const Assets& assets, std::uint64_t handle_bits) {
    const Entry* const entry = assets.store_->find(handle_bits);
    if (!entry) return {};
    if (!entry->whole) return {entry->name, {}, {}};
    const auto [name, part] = split_asset_path(entry->name);
    return {std::string(name), entry->whole->origin->file, std::string(part)};
}

Result<std::uint64_t> AssetAccess::load(Assets& assets, const std::filesystem::path& path, TypeKey type,
                                        std::string_view name, bool may_fail) {
    if (name.empty()) return assets.store_->load(target_of(assets.root(), path, type), {}, may_fail);
    const auto [file, part] = split_asset_path(path.native());
    Target target{assets.root() / file, std::string(name), std::string(part), type, true};
    if (std::error_code ignored; !assets.store_->named(name) && !exists(target.file, ignored)) {
        if (const std::filesystem::path by_name = (assets.root() / name).lexically_normal(); exists(by_name, ignored))
            target.file = by_name;
    }
    return assets.store_->load(target, {}, may_fail);
}

Result<std::uint64_t> AssetAccess::find(const Assets& assets, std::string_view name, TypeKey type) {
    const Entry* const entry = assets.store_->named(name);
    if (!entry) {
        return Error{"there is no asset named \"" + std::string(name) +
                     "\"; add it before the load, which runs no start-up system"};
    }
    if (entry->type != type) return wrong_type(entry->name, entry->type, type);
    return entry->bits;
}

void AssetAccess::reject_reload(Assets& assets, std::uint64_t handle_bits, const Error& reason) {
    if (Entry* const entry = assets.store_->find(handle_bits); entry && entry->origin)
        assets.store_->reject_reload(*entry, reason);
}

std::shared_ptr<const AssetPins> AssetAccess::pins(Assets& assets) {
    return assets.store_->pins();
}

} // namespace orrery::detail
