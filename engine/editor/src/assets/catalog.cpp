#include "catalog.h"

#include "listing_words.h"

#include <orrery/assets/detail/inventory.h>
#include <orrery/scene/prefab.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <system_error>
#include <tuple>
#include <utility>

namespace orrery::editor {
namespace {

std::optional<CatalogEntry::Kind> kind_on_disk(const std::filesystem::directory_entry& entry, std::string_view name,
                                               std::string_view folded) {
    if (name.starts_with('.')) return std::nullopt;
    std::error_code ignored;
    if (entry.is_directory(ignored)) return CatalogEntry::Kind::Folder;
    // Reading a pipe that is named like a model would never end.
    if (!entry.is_regular_file(ignored)) return std::nullopt;
    if (name.ends_with(".scene.json") || name.ends_with(".scene.bin")) return CatalogEntry::Kind::Prefab;
    for (const std::string_view extension : {".gltf", ".glb", ".fbx", ".obj"}) {
        if (folded.ends_with(extension)) return CatalogEntry::Kind::Model;
    }
    return std::nullopt;
}

CatalogEntry::Kind kind_in_store(TypeKey type) {
    if (type == type_key<Model>) return CatalogEntry::Kind::Model;
    if (type == type_key<Prefab>) return CatalogEntry::Kind::Prefab;
    return type == type_key<Mesh> ? CatalogEntry::Kind::Mesh : CatalogEntry::Kind::Other;
}

} // namespace

Result<std::vector<CatalogEntry>> list_asset_folder(const std::filesystem::path& root,
                                                    const std::filesystem::path& folder, std::size_t& examined) {
    using Sorted = std::tuple<bool, std::string, std::string, CatalogEntry::Kind>;
    std::vector<Sorted> found;
    std::error_code error;
    for (std::filesystem::directory_iterator next(root / folder, error), end; !error && next != end;
         next.increment(error)) {
        ++examined;
        std::string name = next->path().filename().string();
        std::string folded = name;
        listing::fold_case(folded);
        if (const auto kind = kind_on_disk(*next, name, folded))
            found.emplace_back(kind != CatalogEntry::Kind::Folder, std::move(folded), std::move(name), *kind);
    }
    if (error) return Error{(root / folder).string() + ": cannot be read: " + error.message()};
    std::ranges::sort(found);
    std::vector<CatalogEntry> entries;
    entries.reserve(found.size());
    for (const auto& [is_file, folded, name, kind] : found) entries.push_back({kind, (folder / name).string()});
    return entries;
}

std::vector<CatalogEntry> list_asset_store(Assets& assets) {
    std::vector<CatalogEntry> entries;
    for (const orrery::detail::AssetSlot& slot : orrery::detail::asset_slots(assets)) {
        if (slot.type)
            entries.push_back({kind_in_store(slot.type), std::string(assets.name(slot.bits)), slot.bits, slot.type});
    }
    std::ranges::stable_sort(entries, {}, &CatalogEntry::name);
    return entries;
}

bool FolderListing::update(const std::filesystem::path& root, const std::filesystem::path& folder, double now) {
    const std::filesystem::path path = root / folder;
    const bool same_folder = path == path_;
    if (same_folder && now - looked_ < seconds_between_looks) return false;
    looked_ = now;
    std::error_code error;
    const std::filesystem::file_time_type written = std::filesystem::last_write_time(path, error);
    if (same_folder && settled_ && written == written_) return false;

    std::size_t examined = 0;
    Result<std::vector<CatalogEntry>> listed = list_asset_folder(root, folder, examined);
    // A file system's clock is coarse: a change that closely follows another may leave the folder's time as it was.
    constexpr std::chrono::seconds coarsest(2);
    settled_ = listed && !error && std::chrono::abs(std::chrono::file_clock::now() - written) > coarsest;
    path_ = path;
    written_ = written;
    const std::string old_error = std::exchange(error_, listed.error().message);
    const auto old_entries = std::exchange(entries_, listed ? *std::move(listed) : std::vector<CatalogEntry>());
    return error_ != old_error || entries_ != old_entries;
}

void FolderCrawl::advance(std::size_t names) {
    // Opening a folder costs about as much as reading so many names.
    constexpr std::size_t cost_of_folder = 20;
    for (std::size_t examined = 0; examined < names && !waiting_.empty(); examined += cost_of_folder) {
        const std::filesystem::path folder = std::move(waiting_.front());
        waiting_.pop_front();
        if (std::error_code ignored; !folder.empty() && is_symlink(root_ / folder, ignored)) continue;
        Result<std::vector<CatalogEntry>> listed = list_asset_folder(root_, folder, examined);
        if (!listed) {
            ++unreadable_;
            continue;
        }
        for (CatalogEntry& entry : *listed) {
            if (entry.kind == CatalogEntry::Kind::Folder) {
                waiting_.emplace_back(entry.name);
            } else {
                files_.push_back(std::move(entry));
            }
        }
    }
}

} // namespace orrery::editor
