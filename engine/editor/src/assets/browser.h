#pragma once

#include "catalog.h"
#include "workspace.h"

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace orrery::editor {

/// What the assets panel shows: a folder, one kind of asset in the store, or what a search finds in both.
class AssetBrowser {
public:
    /// Call it each frame, with the time in seconds. It starts on the store's models if the game has made some in code.
    void update(Workspace& space, double now);

    /// These end a search. The folder is relative to the assets' root.
    void open_folder(std::filesystem::path folder);
    void open_shelf(CatalogEntry::Kind kind);
    /// Reads the disk and the store anew.
    void refresh();

    const std::filesystem::path& folder() const { return folder_; }
    /// None while a folder is open.
    std::optional<CatalogEntry::Kind> shelf() const { return shelf_; }
    bool searching() const { return !words_.empty(); }

    /// They last until the next `update`.
    std::span<const CatalogEntry> entries() const { return shelf_ || searching() ? found_ : listing_.entries(); }
    /// Why the entries may not be all that there are, or empty.
    std::string caveat() const;
    std::size_t count_in_store(CatalogEntry::Kind kind) const { return counts_[static_cast<std::size_t>(kind)]; }
    /// The entry's own handle, or that of the asset which its file has been loaded as, or null.
    std::uint64_t bits_of(const CatalogEntry& entry) const;

    /// Each word must be part of the name, whatever the case.
    std::string search;

private:
    bool update_store(Workspace& space, double now);

    std::filesystem::path root_;
    std::filesystem::path folder_;
    std::optional<CatalogEntry::Kind> shelf_;
    std::vector<std::string> words_;
    FolderListing listing_;
    std::optional<FolderCrawl> crawl_;
    std::size_t crawled_ = 0; // How many of its files have been matched.
    std::vector<CatalogEntry> found_;
    bool stale_ = true;

    std::vector<CatalogEntry> store_;
    std::array<std::size_t, 5> counts_{};
    std::uint64_t store_revision_ = 0;
    std::optional<double> store_listed_;
};

} // namespace orrery::editor
