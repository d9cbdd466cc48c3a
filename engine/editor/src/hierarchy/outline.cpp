#include "outline.h"

#include "listing_words.h"
#include "walk.h"

#include <orrery/world/detail/arrangement.h>
#include <orrery/world/detail/world_access.h>

#include <algorithm>
#include <utility>

namespace orrery::editor {
namespace {

using PoolsOfWord = std::vector<const orrery::detail::Pool*>;

PoolsOfWord pools_of_word(const World& world, const std::string& word) {
    PoolsOfWord exact;
    PoolsOfWord partial;
    bool is_a_name = false;
    for (const auto& [id, schema] : world.schemas().all()) {
        std::string name = schema.name;
        listing::fold_case(name);
        const std::string_view last_part = std::string_view(name).substr(name.find_last_of(".:") + 1);
        const bool same = name == word || last_part == word;
        is_a_name |= same;
        const auto* const pool = orrery::detail::WorldAccess::find_pool(world, schema.type->key);
        // The prefix counts only when it is typed, or "t:or" would find all of the engine's components.
        const std::string_view searched = word.find_first_of(".:") == word.npos ? last_part : name;
        if (pool && searched.find(word) != searched.npos) (same ? exact : partial).push_back(pool);
    }
    return is_a_name ? exact : partial;
}

void find_outline_rows(const Workspace& space, std::span<const Entity> roots, std::span<const std::string> words,
                       std::vector<Outline::Row>& rows) {
    std::vector<PoolsOfWord> types;
    std::vector<std::string> name_words;
    for (const std::string& word : words) {
        if (!word.starts_with("t:")) {
            name_words.push_back(word);
        } else if (word.size() > 2) {
            types.push_back(pools_of_word(space.world, word.substr(2)));
        }
    }
    listing::WordMatcher matcher(std::move(name_words));
    const auto has_name = [&](Entity entity) {
        const Name* const name = space.world.get<Name>(entity);
        return name && !name->text.empty() ? matcher.matches(name->text) : matcher.matches(space.name_of(entity));
    };
    walk_outline(space.world, roots, [&](Entity entity, std::uint32_t) {
        const auto has_type = [&](const PoolsOfWord& pools) {
            return std::ranges::any_of(pools, [&](const auto* pool) { return pool->contains(entity); });
        };
        if (std::ranges::all_of(types, has_type) && (matcher.empty() || has_name(entity))) rows.push_back({entity});
        return true;
    });
}

} // namespace

void Outline::update(Workspace& space) {
    if (std::exchange(openings_, space.openings()) != space.openings()) close_all();
    // After a restore the handles in the rows may name other entities, so that cannot wait.
    const bool restored = std::exchange(epoch_, space.world.epoch()) != space.world.epoch();
    const std::uint64_t arrangement = orrery::detail::name_arrangement(space.world);
    // The order of the roots is no part of the arrangement. No gesture changes it.
    const bool stepped = !space.in_gesture() && space.edits.version() != version_;
    const bool moved = restored || stepped || arrangement != arrangement_;
    if (!overdue_ && !moved && !(searching() && space.revision() != revision_)) return;

    const bool may_lag = !overdue_ && !restored && !stepped && (space.in_gesture() || space.playback.running());
    if (may_lag && frames_behind_++ < space.world.entity_count() / entities_per_frame) return;

    if (moved) roots_ = space.edits.roots();
    build(space);
    arrangement_ = orrery::detail::name_arrangement(space.world);
    if (!space.in_gesture()) version_ = space.edits.version();
    revision_ = space.revision();
    overdue_ = false;
    frames_behind_ = 0;
}

void Outline::build(const Workspace& space) {
    ++builds_;
    rows_.clear();
    if (searching()) {
        find_outline_rows(space, roots_, words_, rows_);
    } else {
        walk_outline(space.world, roots_, [&](Entity entity, std::uint32_t depth) {
            rows_.push_back({entity, depth});
            return is_open(entity);
        });
    }
    for (std::uint32_t row = 0; row < rows_.size(); ++row) {
        const std::size_t index = rows_[row].entity.index();
        if (index >= row_by_index_.size()) row_by_index_.resize(index + 1);
        row_by_index_[index] = row;
    }
}

std::optional<std::size_t> Outline::row_of(Entity entity) const {
    if (entity.index() >= row_by_index_.size()) return std::nullopt;
    const std::size_t row = row_by_index_[entity.index()];
    return row < rows_.size() && rows_[row].entity == entity ? std::optional(row) : std::nullopt;
}

void Outline::search(const std::string& text) {
    std::vector<std::string> words = listing::split_words(text);
    overdue_ |= words != words_;
    words_ = std::move(words);
}

void Outline::set_open(Entity entity, bool open) {
    if (!entity || is_open(entity) == open) return;
    if (entity.index() >= open_.size()) open_.resize(std::size_t{entity.index()} + 1);
    open_[entity.index()] = open ? entity : Entity{};
    overdue_ = true;
}

void Outline::set_subtree_open(const World& world, Entity root, bool open) {
    walk_outline(world, {&root, 1}, [&](Entity entity, std::uint32_t) {
        if (!world.children(entity).empty()) set_open(entity, open);
        return true;
    });
}

void Outline::close_all() {
    open_.clear();
    overdue_ = true;
}

void Outline::reveal(const World& world, Entity entity) {
    for (Entity above = world.parent(entity); above; above = world.parent(above)) set_open(above, true);
    overdue_ |= entity && !row_of(entity);
}

void OutlineCursor::pick(Workspace& space, const Outline& outline, Entity entity, Modifiers modifiers) {
    const std::span<const Outline::Row> rows = outline.rows();
    const std::size_t row = outline.row_of(entity).value_or(rows.size());
    if (row == rows.size() || !space.world.alive(entity)) return;
    cursor_ = entity;
    const std::optional<std::size_t> from = modifiers.shift ? outline.row_of(anchor_) : std::nullopt;
    if (from) {
        if (!modifiers.control) space.selection.clear();
        // Towards the row that was picked, which so becomes the primary one.
        for (std::size_t at = *from;; at < row ? ++at : --at) {
            if (space.world.alive(rows[at].entity)) space.selection.add(rows[at].entity);
            if (at == row) break;
        }
    } else {
        anchor_ = cursor_;
        modifiers.control ? space.selection.toggle(cursor_) : space.selection.set(cursor_);
    }
    remember(space.selection);
}

void OutlineCursor::pick_all(Workspace& space, const Outline& outline) {
    for (const Outline::Row& row : outline.rows()) {
        if (space.world.alive(row.entity)) space.selection.add(row.entity);
    }
    remember(space.selection);
}

Entity OutlineCursor::follow(const Workspace& space) {
    const Selection& selection = space.selection;
    if (selection.version() == version_) return {};
    // The list must not jump each time that the game ends one of the selected entities.
    const bool thinned =
        selection.entities().size() < count_ && (selection.primary() == primary_ || !space.world.alive(primary_));
    remember(selection);
    if (thinned && selection.contains(cursor_)) return {};
    cursor_ = anchor_ = primary_;
    return thinned ? Entity{} : primary_;
}

void OutlineCursor::remember(const Selection& selection) {
    primary_ = selection.primary();
    count_ = selection.entities().size();
    version_ = selection.version();
}

} // namespace orrery::editor
