#pragma once

#include "workspace.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace orrery::editor {

/// The rows of the hierarchy panel: the open part of the current scene's tree, or what a search finds in all of it.
class Outline {
public:
    struct Row {
        Entity entity;           ///< It may have ended since.
        std::uint32_t depth = 0; ///< Zero for all that a search finds.

        friend bool operator==(const Row&, const Row&) = default;
    };

    /// While the game runs or a gesture lasts, the rows may lag by one frame for every so many entities, which bounds
    /// the mean cost of a frame.
    static constexpr std::size_t entities_per_frame = 5000;

    /// Call it each frame, and after the calls that change what is shown. It costs nothing unless the structure of the
    /// world has changed, or during a search anything in it.
    void update(Workspace& space);

    std::span<const Row> rows() const { return rows_; }
    std::optional<std::size_t> row_of(Entity entity) const;
    /// How often the rows have been worked out.
    std::uint64_t builds() const { return builds_; }

    /// Each word must be part of the name, whatever the case. `t:Type` asks for a component instead: that of this
    /// name, with or without its prefix, or else any whose name has it as a part.
    void search(const std::string& text);
    bool searching() const { return !words_.empty(); }

    bool is_open(Entity entity) const { return entity.index() < open_.size() && open_[entity.index()] == entity; }
    void set_open(Entity entity, bool open);
    void set_subtree_open(const World& world, Entity root, bool open);
    void close_all();
    /// Opens its ancestors. The next `update` gives it a row, unless it is of another scene or the search hides it.
    void reveal(const World& world, Entity entity);

private:
    void build(const Workspace& space);

    std::vector<Entity> roots_;
    std::vector<Row> rows_;
    std::vector<std::string> words_;
    // By the entity's index. An entry counts only if it leads back to that entity, so none needs clearing.
    std::vector<Entity> open_;
    std::vector<std::uint32_t> row_by_index_;

    // What the rows were made from.
    std::uint64_t epoch_ = 0;
    std::uint64_t openings_ = 0;
    std::uint64_t arrangement_ = 0;
    std::uint64_t version_ = 0;
    std::uint64_t revision_ = 0;

    bool overdue_ = true;
    std::size_t frames_behind_ = 0;
    std::uint64_t builds_ = 0;
};

/// Selects rows as lists do, and tells that from what is selected elsewhere.
class OutlineCursor {
public:
    struct Modifiers {
        bool control = false; ///< Adds to the selection, or takes one row out.
        bool shift = false;   ///< Takes the range from the last row that was picked without it.
    };

    void pick(Workspace& space, const Outline& outline, Entity entity, Modifiers modifiers);
    void pick_all(Workspace& space, const Outline& outline);

    /// Where the arrow keys start from.
    Entity entity() const { return cursor_; }

    /// Call it each frame. Returns the entity that has just been selected by other means, or null.
    Entity follow(const Workspace& space);

private:
    void remember(const Selection& selection);

    Entity cursor_;
    Entity anchor_;
    Entity primary_;
    std::size_t count_ = 0;
    std::uint64_t version_ = 0;
};

} // namespace orrery::editor
