#pragma once

#include "handles_mover.h"
#include "markers.h"
#include "paint.h"
#include "workspace.h"

#include <orrery/scene/origin.h>

namespace orrery::editor::viewport {

/// What the pointer has before it in one frame. Pixels count from the picture's top left.
struct Sight {
    const Lens& lens;
    glm::dvec2 pointer;
    std::span<const Entity> tops; ///< Of the selection.
    std::span<const Marker> markers;
    const Handles* handles = nullptr;
};

/// The marker under the pointer, or null.
Entity marker_at(const World& world, const Sight& sight);

/// What the left button does in the picture: click, draw a rectangle, or drag a handle.
class Pointer {
public:
    void press(const Workspace& space, const Sight& sight);
    /// Call it in each frame after that. The picture must be ImGui's last item.
    void follow(Workspace& space, const Sight& sight);
    /// Ends what is under way, and keeps what a drag has done.
    void let_go(Workspace& space);

    bool pressed() const { return press_.has_value(); }
    bool dragging() const { return press_ && press_->mover; }
    std::optional<Grip> grip() const {
        return press_ && press_->drag ? std::optional(press_->drag->grip()) : std::nullopt;
    }

    /// The rectangle or the drag, if there is one.
    void paint(const Painter& painter, glm::dvec2 pointer) const;

private:
    struct Press {
        glm::dvec2 pixel{0};
        std::uint64_t epoch = 0;
        WorldOrigin origin;
        bool moved = false;
        std::optional<HandleDrag> drag;
        std::unique_ptr<Mover> mover; // With the gesture, once the pointer has moved.
    };

    void drag(Workspace& space, const Sight& sight);
    void cancel(Workspace& space);

    std::optional<Press> press_;
};

} // namespace orrery::editor::viewport
