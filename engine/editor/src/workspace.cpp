#include "workspace.h"

namespace orrery::editor {

Workspace::Workspace(App& target, const std::filesystem::path& path, const EditorOptions& options)
    : app(target),
      world(target.world()),
      document(target.schedule(), path),
      edits(document.edits()),
      playback(target, document, options.checkpoint_ticks) {}

void Workspace::opened() {
    ++openings_;
    selection.clear();
    touch();
}

void Workspace::refresh() {
    const std::array<std::uint64_t, 3> now{edits.version(), app.schedule().ticks(), world.epoch()};
    if (!std::exchange(touched_, false) && now == seen_) return;
    // Simulating again would undo the edit.
    if (TickHistory* const history = app.history(); history && now[0] != seen_[0] && now[2] == seen_[2])
        history->clear();
    seen_ = now;
    ++revision_;
    world.propagate();
    selection.drop_dead(world);
}

void Workspace::begin_gesture(std::string label) {
    end_gesture();
    gesture_.emplace(edits, std::move(label));
}

void Workspace::end_gesture() {
    if (gesture_) gesture_->commit();
    gesture_.reset();
}

void Workspace::cancel_gesture() {
    gesture_.reset();
}

void Workspace::log(Message::Kind kind, std::string text) {
    constexpr std::size_t most = 500;
    ++logged_;
    if (!messages_.empty() && messages_.back().text == text) return void(++messages_.back().count);
    if (messages_.size() == most) messages_.erase(messages_.begin());
    messages_.push_back({kind, std::move(text)});
}

std::string Workspace::name_of(Entity entity) const {
    const Name* const name = world.get<Name>(entity);
    return name && !name->text.empty() ? name->text : "Entity " + std::to_string(entity.index());
}

} // namespace orrery::editor
