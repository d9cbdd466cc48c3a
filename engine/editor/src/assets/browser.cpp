#include "browser.h"

#include "listing_words.h"

#include <orrery/assets/detail/asset_access.h>

#include <algorithm>
#include <utility>

namespace orrery::editor {

void AssetBrowser::update(Workspace& space, double now) {
    const Assets& assets = space.app.assets();
    if (root_ != assets.root()) {
        root_ = assets.root();
        open_folder({});
        refresh();
        const auto is_made = [&](Handle<Model> model) {
            return detail::AssetAccess::source(assets, model.bits()).file.empty();
        };
        if (std::ranges::any_of(assets.all<Model>(), is_made)) shelf_ = CatalogEntry::Kind::Model;
    }
    stale_ |= update_store(space, now);
    stale_ |= std::exchange(words_, listing::split_words(search)) != words_;
    if (!searching()) crawl_.reset();
    if (!searching() && !shelf_) return void(listing_.update(root_, folder_, now));

    listing::WordMatcher matcher(words_);
    if (std::exchange(stale_, false)) {
        found_.clear();
        crawled_ = 0;
        for (const CatalogEntry& entry : store_) {
            if (searching() ? matcher.matches(entry.name) : entry.kind == shelf_) found_.push_back(entry);
        }
    }
    if (!searching()) return;
    constexpr std::size_t names_per_frame = 1000;
    if (!crawl_) crawl_.emplace(root_);
    crawl_->advance(names_per_frame);
    for (const CatalogEntry& file : crawl_->files().subspan(std::exchange(crawled_, crawl_->files().size()))) {
        if (!Handle<void>(bits_of(file)) && matcher.matches(file.name)) found_.push_back(file);
    }
}

bool AssetBrowser::update_store(Workspace& space, double now) {
    // A running game changes the revision with every frame.
    const double pause = space.playback.running() || space.in_gesture() ? 0.5 : 0;
    if (store_listed_ && (store_revision_ == space.revision() || now - *store_listed_ < pause)) return false;
    store_listed_ = now;
    store_revision_ = space.revision();
    if (std::exchange(store_, list_asset_store(space.app.assets())) == store_) return false;
    counts_ = {};
    for (const CatalogEntry& entry : store_) ++counts_[static_cast<std::size_t>(entry.kind)];
    return true;
}

void AssetBrowser::open_folder(std::filesystem::path folder) {
    folder_ = std::move(folder);
    shelf_.reset();
    search.clear();
}

void AssetBrowser::open_shelf(CatalogEntry::Kind kind) {
    shelf_ = kind;
    search.clear();
    stale_ = true;
}

void AssetBrowser::refresh() {
    listing_.expire();
    crawl_.reset();
    store_listed_.reset();
    stale_ = true;
}

std::string AssetBrowser::caveat() const {
    if (!searching()) return shelf_ ? "" : listing_.error();
    if (!crawl_ || !crawl_->finished()) return "Searching...";
    const std::size_t unreadable = crawl_->unreadable();
    if (unreadable == 0) return "";
    return std::to_string(unreadable) + (unreadable == 1 ? " folder" : " folders") + " could not be searched";
}

std::uint64_t AssetBrowser::bits_of(const CatalogEntry& entry) const {
    if (entry.type) return entry.bits;
    const auto named = std::ranges::equal_range(store_, entry.name, {}, &CatalogEntry::name);
    const auto found = std::ranges::find(named, entry.kind, &CatalogEntry::kind);
    return found == named.end() ? entry.bits : found->bits;
}

} // namespace orrery::editor
