#pragma once

#include "workspace.h"

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace orrery::editor {

/// Something to do to each of several entities, as one step. The null entity stands for the resources.
struct FieldEdit {
    std::string label;
    std::function<Result<>(Entity)> apply;
    /// What to log if this is the edit that stays.
    std::string warning;
};

/// Makes the edit on all targets, or on none and logs why. Those that have ended are passed over.
void apply_to_all(Workspace& space, std::span<const Entity> targets, const FieldEdit& edit);

/// A drag or a bout of typing: a series of edits, each in place of the last, that end as one step. It keeps the
/// targets that it began with, whatever is selected later.
class FieldBout {
public:
    /// So many of the last targets follow each edit, and the others only the final one, which keeps a drag fluent.
    static constexpr std::size_t live_targets = 256;

    bool under_way() const { return !targets_.empty(); }
    /// Whether some targets wait for the end.
    bool partial() const { return targets_.size() > live_targets; }

    /// Begins a bout if there is none. A failure is held back, since "-" is on the way to "-1".
    void propose(Workspace& space, std::span<const Entity> targets, FieldEdit edit);

    /// The same, but nothing is written until the end.
    void hold_back(const Workspace& space, std::span<const Entity> targets, FieldEdit edit);

    /// Keeps the last edit, or if that fails takes back the whole bout and logs why.
    void finish(Workspace& space);
    void cancel(Workspace& space);

private:
    bool holds_gesture(const Workspace& space) const;

    std::vector<Entity> targets_;
    FieldEdit last_;
    bool held_back_ = false; // Whether that has yet to be made.
    std::uint64_t epoch_ = 0;
    std::uint64_t openings_ = 0;
    std::uint64_t version_ = 0; // Of the edits, after the last one within its gesture.
};

} // namespace orrery::editor
