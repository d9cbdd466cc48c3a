#pragma once

// What the assets panel lists: files under the assets' root, and the contents of the store.

#include <orrery/assets/assets.h>

#include <cstdint>
#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace orrery::editor {

struct CatalogEntry {
    enum class Kind : std::uint8_t { Folder, Model, Prefab, Mesh, Other };

    Kind kind = Kind::Other;
    std::string name;                           ///< The path from the root, or the name in the store.
    std::uint64_t bits = Handle<void>{}.bits(); ///< Null for what was found on disk.
    TypeKey type = nullptr;                     ///< Likewise.

    friend bool operator==(const CatalogEntry&, const CatalogEntry&) = default;
};

/// The folders, and then the models and scenes, in `root / folder`, by name. Hidden ones are left out, as is whatever
/// is neither a folder nor a regular file, nor a link to one. Adds to `examined` how many names it has read.
Result<std::vector<CatalogEntry>> list_asset_folder(const std::filesystem::path& root,
                                                    const std::filesystem::path& folder, std::size_t& examined);

/// Every asset in any state, in the order of the bytes of their names.
std::vector<CatalogEntry> list_asset_store(Assets& assets);

/// The listing of one folder, which is read again only when the folder has changed.
class FolderListing {
public:
    static constexpr double seconds_between_looks = 1;

    /// Call it each frame, with the time in seconds. Returns whether the entries or the error have changed.
    bool update(const std::filesystem::path& root, const std::filesystem::path& folder, double now);
    /// Makes the next `update` read the folder.
    void expire() { path_.clear(); }

    std::span<const CatalogEntry> entries() const { return entries_; }
    /// Why the folder cannot be read, or empty.
    const std::string& error() const { return error_; }

private:
    std::filesystem::path path_;
    std::filesystem::file_time_type written_;
    bool settled_ = false;
    double looked_ = 0;
    std::vector<CatalogEntry> entries_;
    std::string error_;
};

/// Finds all the models and scenes under a root, a few folders at a time and the shallowest first. It does not follow
/// links to folders, which may go round in a circle.
class FolderCrawl {
public:
    explicit FolderCrawl(std::filesystem::path root) : root_(std::move(root)), waiting_(1) {}

    /// Reads whole folders until it has seen about so many names.
    void advance(std::size_t names);
    bool finished() const { return waiting_.empty(); }

    /// Only ever appended to.
    std::span<const CatalogEntry> files() const { return files_; }
    std::size_t unreadable() const { return unreadable_; }

private:
    std::filesystem::path root_;
    std::deque<std::filesystem::path> waiting_;
    std::vector<CatalogEntry> files_;
    std::size_t unreadable_ = 0;
};

} // namespace orrery::editor
