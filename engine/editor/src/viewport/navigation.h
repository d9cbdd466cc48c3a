#pragma once

#include "camera.h"
#include "workspace.h"

namespace orrery::editor::viewport {

/// Decides whose camera the picture is from, and lets the user move the editor's. While the game plays that is a
/// second one, so that stopping brings back the view from before.
class Navigation {
public:
    /// Call it first in each frame. `game_camera` is whether the user wants to see through the game's while it runs.
    void update(Workspace& space, bool game_camera, glm::dvec2 size);

    /// Empty for the game's camera.
    std::optional<View> view(const Workspace& space) const;
    /// Leaves the game's camera, if that is in use, for one that sees the same.
    OrbitCamera& take_over(const Workspace& space);
    /// Looks at the selection, or without one at everything.
    void frame(Workspace& space);

    /// Follows the pointer and the keys. The picture must be ImGui's last item.
    void steer(const Workspace& space);
    /// Whether a button is held for the camera.
    bool steering() const { return mode_ != Mode::None; }

    /// The indicator of the axes, with buttons that look along them, around a pixel of the window.
    void show_axes(const Workspace& space, const Lens& lens, glm::vec2 middle);

private:
    enum class Mode : std::uint8_t { None, Orbit, Pan, Fly };

    void start_document(Workspace& space);
    void fly(const Workspace& space);

    OrbitCamera editing_;
    std::optional<OrbitCamera> playing_;
    bool game_camera_ = true; // As wanted in the last frame.
    bool through_game_ = false;
    std::optional<std::uint64_t> opening_;
    glm::dvec2 size_{1};
    Mode mode_ = Mode::None;
};

} // namespace orrery::editor::viewport
