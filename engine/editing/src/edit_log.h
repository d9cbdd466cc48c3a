#pragma once

#include "changes.h"

#include <deque>

namespace orrery::detail {

/// The steps that can be undone and redone, and the transactions that are open.
class EditLog {
public:
    /// Its versions come after `last_version`.
    EditLog(World& world, std::size_t step_limit, std::uint64_t last_version)
        : edited(world), max_steps(step_limit), versions(last_version + 1), first_version_(versions) {}

    /// Forgets every change, and leaves the transactions open.
    void start_afresh();
    /// The same, but the world is known to be what the changes have made it.
    void forget_steps();

    void begin(std::string label) { open_.push_back({std::move(label)}); }
    void commit();
    void cancel();
    std::size_t depth() const { return open_.size(); }

    /// Those of the innermost transaction, for a change that has been made already.
    Changes& changes() { return open_.back().changes; }
    /// Makes a change and keeps it.
    Result<> apply(std::unique_ptr<Change> change);

    Result<> undo() { return replay("undo", done_, undone_, true); }
    Result<> redo() { return replay("redo", undone_, done_, false); }
    std::optional<std::string> undo_label() const { return label_of(done_); }
    std::optional<std::string> redo_label() const { return label_of(undone_); }
    std::uint64_t version() const;

    /// Whether changes are being traded, which an observer of writes may notice.
    bool replaying() const { return replaying_; }

    /// Call it before a file or an edit sets a resource. Unless it is the current scene's, it is the program's own.
    void note_resource(const Schema& schema);

    EditedWorld edited;
    /// By schema id: what gives the program its own back when the scene goes.
    std::map<std::uint64_t, std::unique_ptr<Change>> own_resources;
    const std::size_t max_steps;
    /// Whether the entities of other scenes are refused.
    bool current_scene_only = false;
    std::uint64_t versions; ///< The last that was given out.

private:
    struct Step {
        std::string label;
        Changes changes;
        std::uint64_t version = 0;  ///< That which it leads to.
        std::set<FieldKey> written; ///< Only while it is open.
    };

    static std::optional<std::string> label_of(const std::deque<Step>& steps) {
        return steps.empty() ? std::nullopt : std::optional(steps.back().label);
    }

    Result<> trade(Change& change) const;
    Result<> replay(const std::string& verb, std::deque<Step>& from, std::deque<Step>& to, bool backwards);

    std::uint64_t first_version_; // That before the oldest step.
    // The next is at the back of each.
    std::deque<Step> done_;
    std::deque<Step> undone_;
    std::vector<Step> open_;
    bool replaying_ = false;
};

} // namespace orrery::detail
