#include "gamepad.h"

#include <orrery/testing/results.h>
#include <orrery/testing/virtual_display.h>

#include <dlfcn.h>
#include <gmock/gmock.h>

namespace orrery {
namespace {

using detail::Window;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using testing::succeeds;
using testing::xdotool_on;
using Stream = std::vector<DeviceEvent>;

TEST(Window, ReadingsOfAGamepadBecomeItsEvents) {
    const auto between = [](const std::optional<detail::GamepadReading>& before,
                            const std::optional<detail::GamepadReading>& now) {
        Stream events;
        detail::report_changes(3, before, now, events);
        return events;
    };
    const detail::GamepadReading rest;
    detail::GamepadReading busy{.axes = {0, 0, 0.5F, -1, -1, 0}};
    busy.buttons[3] = 1;
    EXPECT_THAT(between({}, {}), ElementsAre());
    EXPECT_THAT(between(busy, busy), ElementsAre());
    EXPECT_THAT(between({}, rest), ElementsAre(DeviceEvent::plug(3, true)));
    EXPECT_THAT(between(busy, {}), ElementsAre(DeviceEvent::plug(3, false)));
    EXPECT_THAT(between({}, busy),
                ElementsAre(DeviceEvent::plug(3, true), DeviceEvent::button(GamepadButton::North, true, 3),
                            DeviceEvent::axis(GamepadAxis::RightStick, {0.5F, 1}, 3),
                            DeviceEvent::axis(GamepadAxis::RightTrigger, {0.5F, 0}, 3)));
    EXPECT_THAT(between(busy, rest), ElementsAre(DeviceEvent::button(GamepadButton::North, false, 3),
                                                 DeviceEvent::axis(GamepadAxis::RightStick, {0, 0}, 3),
                                                 DeviceEvent::axis(GamepadAxis::RightTrigger, {0, 0}, 3)));
}

TEST(Window, RealKeysTheMouseAndFocusArriveInOrder) {
    const testing::VirtualDisplay display;
    if (!display.usable()) GTEST_SKIP() << "needs windows, Xvfb and xdotool";
    const auto window = Window::open("events", {200, 100}, nullptr);
    const auto other = Window::open("other", {10, 10}, nullptr);
    ASSERT_TRUE(succeeds(window) && succeeds(other));
    // Xlib keeps its locale tables for the life of the process. They would count as leaks once GLFW had unloaded it.
    ASSERT_TRUE(dlopen("libX11.so.6", RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE));
    const auto until = [&](const DeviceEvent& last) {
        Stream events;
        while (std::ranges::count(events, last) == 0) (*window)->wait(0.1), (*window)->take_events(events);
        // A gamepad of the machine's own is no concern of this test.
        std::erase_if(events, [](const DeviceEvent& event) { return event.kind >= DeviceEvent::Kind::Gamepad; });
        return events;
    };
    ASSERT_TRUE(
        xdotool_on("events", {"windowfocus", "--sync", "mousemove", "--window", "%1", "50", "50", "click", "1"}));
    until(DeviceEvent::button(MouseButton::Left, false));

    // The ends of each stretch of GLFW's numbers, by X's code of the key's position, which no layout changes.
    using enum KeyCode;
    const std::vector<std::pair<const char*, KeyCode>> keys{{"38", A},           {"52", Z},
                                                            {"19", Digit0},      {"18", Digit9},
                                                            {"67", F1},          {"96", F12},
                                                            {"90", Numpad0},     {"104", NumpadEnter},
                                                            {"09", Escape},      {"115", End},
                                                            {"66", CapsLock},    {"127", Pause},
                                                            {"50", LeftShift},   {"135", Menu},
                                                            {"65", Space},       {"48", Apostrophe},
                                                            {"59", Comma},       {"61", Slash},
                                                            {"47", Semicolon},   {"21", Equal},
                                                            {"34", LeftBracket}, {"35", RightBracket},
                                                            {"49", Grave},       {"94", International1}};
    std::vector<std::string> typing{"key"};
    Stream expected;
    for (const auto& [position, key] : keys) {
        typing.emplace_back(position);
        for (const bool down : {true, false}) expected.push_back(DeviceEvent::button(key, down));
    }
    ASSERT_TRUE(testing::xdotool(typing));
    EXPECT_THAT(until(expected.back()), ElementsAreArray(expected));

    ASSERT_TRUE(testing::xdotool({"mousemove_relative", "50", "25", "click", "5", "click", "8"}));
    EXPECT_THAT(until(DeviceEvent::button(MouseButton::Back, false)),
                ElementsAre(DeviceEvent::pointer({0.5F, 0.75F}, {50, 25}), DeviceEvent::wheel(-1),
                            DeviceEvent::button(MouseButton::Back, true),
                            DeviceEvent::button(MouseButton::Back, false)));
    EXPECT_EQ((*window)->state().pointer, glm::vec2(100, 75));

    // Captured, it goes further than the screen is wide.
    (*window)->capture_pointer(true);
    float moved = 0;
    for (int step = 0; step < 12; ++step) {
        (*window)->wait(0);
        ASSERT_TRUE(testing::xdotool({"mousemove_relative", "80", "0", "click", "3"}));
        for (const DeviceEvent& event : until(DeviceEvent::button(MouseButton::Right, false))) moved += event.motion.x;
    }
    EXPECT_GT(moved, 640);
    (*window)->capture_pointer(false);

    ASSERT_TRUE(xdotool_on("other", {"windowfocus", "--sync"}));
    until(DeviceEvent::focus(false));
}

} // namespace
} // namespace orrery
