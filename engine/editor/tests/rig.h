#pragma once

#include "ui.h"
#include "workspace.h"

#include <orrery/testing/files.h>

namespace orrery::editor {

/// The whole editor without a window, at 1280 by 720, worked as a user would. Each call runs frames of a sixtieth of a
/// second until the editor has dealt with it. Nothing is drawn, and no Vulkan is needed, until `picture`.
class Rig {
public:
    /// `prepare` adds schemas, systems and entities. Then start-up runs, and the editor takes the world as it is, to be
    /// saved as "test.scene.json" in `folder()`, which is also the root of the assets.
    explicit Rig(const std::function<void(App&)>& prepare = {}, const EditorOptions& options = {});
    ~Rig();

    Workspace& space();
    World& world() { return space().world; }
    std::filesystem::path folder() const;

    void frames(unsigned count = 1);

    /// Landmarks are those of `mark`, and "tab/Systems", "toolbar/Play", "menu/File" and the like.
    bool shows(std::string_view landmark) const;
    /// Throws, with a list of those that there are, if it is not shown.
    Landmark find(std::string_view landmark) const;
    glm::vec2 middle(std::string_view landmark) const;
    /// How many vertices of the last frame have this colour.
    std::ptrdiff_t ink(ImU32 color) const;

    void move(glm::vec2 pixel);
    void press(MouseButton button = MouseButton::Left);
    void release(MouseButton button = MouseButton::Left);
    void scroll(float notches);
    /// Clicks come far enough apart never to make a double one.
    void click(glm::vec2 pixel, MouseButton button = MouseButton::Left);
    void click(std::string_view landmark, MouseButton button = MouseButton::Left) { click(middle(landmark), button); }
    void double_click(std::string_view landmark);
    /// In several moves.
    void drag(glm::vec2 from, glm::vec2 to, MouseButton button = MouseButton::Left);

    void hold(KeyCode key, bool down);
    /// Presses them in order, and lets go: `keys({KeyCode::LeftControl, KeyCode::Z})`.
    void keys(std::initializer_list<KeyCode> chord);
    /// All within one frame, as happens when frames are slow.
    void at_once(std::initializer_list<DeviceEvent> events);
    void type(std::string_view utf8);

    /// Draws a frame with Vulkan, and writes it as a PNG file.
    Result<> picture(const std::filesystem::path& path);

    /// Whether the user has ended the editor.
    bool ended() const;

private:
    struct State;

    std::unique_ptr<State> state_;
};

} // namespace orrery::editor
