#include "pointer.h"

#include "picking.h"

#include <imgui_internal.h>

#include <algorithm>

namespace orrery::editor::viewport {
namespace {

void select_by_click(Workspace& space, const Sight& sight, bool on_handle) {
    Entity entity = marker_at(space.world, sight);
    if (!entity) entity = pick(space.world, sight.lens, sight.pointer).value_or(Pick{}).entity;
    const std::vector<Entity> nesting = nesting_of(space.world, entity);
    Selection& selection = space.selection;
    const auto chosen = std::ranges::find_if(nesting, [&](Entity level) { return selection.contains(level); });
    const bool known = chosen != nesting.end();
    // Handles cover what they belong to, so a click must reach that. It must not reach whatever else is behind them.
    if (on_handle && !known) return;

    const ImGuiIO& io = ImGui::GetIO();
    if (io.KeyCtrl) {
        selection.toggle(known ? *chosen : nesting.front());
    } else if (io.KeyShift) {
        if (!known) selection.add(nesting.front());
    } else if (!known) {
        selection.set(nesting.front());
    } else {
        const bool deeper = selection.entities().size() == 1 && *chosen != entity;
        selection.set(deeper ? chosen[1] : *chosen);
    }
}

void select_by_rectangle(Workspace& space, const Sight& sight, glm::dvec2 start) {
    const glm::dvec2 end = glm::clamp(sight.pointer, glm::dvec2(0), sight.lens.size);
    const glm::dvec2 low = glm::min(start, end);
    const glm::dvec2 high = glm::max(start, end);
    std::vector<Entity> found = pick_within(space.world, sight.lens, low, high);
    for (const Marker& marker : sight.markers) {
        const std::optional<glm::dvec2> pixel = pixel_of(space.world, sight.lens, marker.entity);
        if (pixel && *pixel == glm::clamp(*pixel, low, high)) found.push_back(marker.entity);
    }
    if (!ImGui::GetIO().KeyCtrl && !ImGui::GetIO().KeyShift) space.selection.clear();
    for (const Entity entity : outermost_of(space.world, found)) space.selection.add(entity);
}

} // namespace

Entity marker_at(const World& world, const Sight& sight) {
    Entity nearest;
    double least = 1;
    for (const Marker& marker : sight.markers) {
        const std::optional<glm::dvec2> pixel = pixel_of(world, sight.lens, marker.entity);
        const double radius = ImGui::GetFontSize() * (marker.kind == Marker::Kind::Empty ? 0.5 : 0.75);
        const double distance = pixel ? glm::distance(*pixel, sight.pointer) / radius : least;
        if (distance >= least) continue;
        least = distance;
        nearest = marker.entity;
    }
    return nearest;
}

void Pointer::press(const Workspace& space, const Sight& sight) {
    press_ = Press{.pixel = sight.pointer, .epoch = space.world.epoch(), .origin = world_origin(space.world)};
    if (const std::optional<Grip> held = sight.handles ? sight.handles->grip_at(sight.pointer) : std::nullopt)
        press_->drag.emplace(*sight.handles, *held, sight.pointer);
}

void Pointer::follow(Workspace& space, const Sight& sight) {
    if (!press_) return;
    ImGui::SetKeyOwner(ImGuiKey_Escape, ImGui::GetItemID());
    if (ImGui::IsKeyPressed(ImGuiKey_Escape, false) || press_->epoch != space.world.epoch()) return cancel(space);
    // After a shift of the origin, the places from which the drag counts are wrong.
    if (dragging() && (!space.in_gesture() || press_->origin != world_origin(space.world))) return let_go(space);

    press_->moved |= glm::distance(sight.pointer, press_->pixel) > 0.2 * ImGui::GetFontSize();
    if (press_->moved && press_->drag) drag(space, sight);
    if (!press_ || ImGui::IsItemActive()) return;
    if (!press_->moved) {
        select_by_click(space, sight, press_->drag.has_value());
    } else if (!press_->drag) {
        select_by_rectangle(space, sight, press_->pixel);
    }
    let_go(space);
}

void Pointer::drag(Workspace& space, const Sight& sight) {
    HandleDrag& drag = *press_->drag;
    if (!press_->mover) {
        constexpr std::array labels{"Move", "Rotate", "Scale"};
        space.begin_gesture(labels[static_cast<std::size_t>(drag.handles().tool())]);
        press_->mover = std::make_unique<Mover>(space.world, space.edits, sight.tops, drag.handles().frame().pivot);
        if (press_->mover->stuck() > 0) {
            space.log(Message::Kind::Warning, "An entity cannot be dragged while its parent is scaled to zero, or its "
                                              "position is not finite. Change that in the inspector.");
        }
    }
    const Motion before = drag.motion();
    drag.follow(sight.pointer, ImGui::GetIO().KeyCtrl);
    // A running game would take the entities out of the user's hand.
    if (drag.motion() == before && !space.playback.running()) return;
    if (!space.report(press_->mover->apply(drag.motion()))) cancel(space);
    space.touch();
}

void Pointer::let_go(Workspace& space) {
    if (dragging() && space.in_gesture()) {
        if (press_->drag->motion() == Motion{} || !space.report(press_->mover->finish())) return cancel(space);
        space.end_gesture();
        space.touch();
    }
    press_.reset();
}

void Pointer::cancel(Workspace& space) {
    if (dragging() && space.in_gesture()) {
        space.cancel_gesture();
        space.touch();
    }
    press_.reset();
}

void Pointer::paint(const Painter& painter, glm::dvec2 pointer) const {
    if (!press_ || !press_->moved) return;
    if (press_->drag) return painter.drag(*press_->drag, pointer);
    painter.rectangle(glm::min(press_->pixel, pointer), glm::max(press_->pixel, pointer));
}

} // namespace orrery::editor::viewport
