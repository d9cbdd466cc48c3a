#include "field_writer.h"

#include <algorithm>

namespace orrery::editor {
namespace {

Result<> edit_each_target(Workspace& space, std::span<const Entity> targets, const FieldEdit& edit) {
    Transaction all(space.edits, edit.label);
    for (const Entity target : targets) {
        if (target && !space.world.alive(target)) continue;
        if (Result<> done = edit.apply(target); !done) return done;
    }
    all.commit();
    return {};
}

} // namespace

void apply_to_all(Workspace& space, std::span<const Entity> targets, const FieldEdit& edit) {
    space.report(edit_each_target(space, targets, edit));
}

// The shell or another panel may have ended the gesture, and begun one of its own. Ending one that has an edit always
// changes the version.
bool FieldBout::holds_gesture(const Workspace& space) const {
    return under_way() && space.in_gesture() && space.edits.version() == version_;
}

void FieldBout::hold_back(const Workspace& space, std::span<const Entity> targets, FieldEdit edit) {
    if (!under_way()) {
        targets_.assign(targets.begin(), targets.end());
        epoch_ = space.world.epoch();
        openings_ = space.openings();
        version_ = 0;
    }
    last_ = std::move(edit);
    held_back_ = true;
}

void FieldBout::propose(Workspace& space, std::span<const Entity> targets, FieldEdit edit) {
    hold_back(space, targets, std::move(edit));
    held_back_ = false;
    const bool begins = !holds_gesture(space);
    if (begins) space.begin_gesture(last_.label);
    const std::uint64_t before = space.edits.version();
    std::ignore = edit_each_target(space, std::span(targets_).last(std::min(targets_.size(), live_targets)), last_);
    version_ = space.edits.version();
    if (begins && version_ == before) {
        space.end_gesture();
        version_ = 0;
    }
}

void FieldBout::finish(Workspace& space) {
    if (!under_way()) return;
    // The handles may name other entities now.
    if (epoch_ != space.world.epoch() || openings_ != space.openings()) return cancel(space);
    const bool held = holds_gesture(space);
    // If another has ended the gesture, what was written is a step already, which may have been undone since.
    const bool complete = !held && version_ != 0 && !partial() && !held_back_;
    if (!complete && !space.report(edit_each_target(space, targets_, last_))) return cancel(space);
    if (held) space.end_gesture();
    if (!last_.warning.empty()) space.log(Message::Kind::Warning, last_.warning);
    *this = {};
}

void FieldBout::cancel(Workspace& space) {
    if (holds_gesture(space)) space.cancel_gesture();
    *this = {};
}

} // namespace orrery::editor
