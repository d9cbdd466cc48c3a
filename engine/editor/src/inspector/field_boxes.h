#pragma once

#include "field_numbers.h"

#include <imgui.h>

#include <optional>
#include <string>
#include <string_view>

namespace orrery::editor {

struct BoxLook {
    float width = 0;
    bool mixed = false; ///< Whether the selected entities differ in it.
    ImU32 stripe = 0;   ///< Along the left edge, for an axis.
};

/// The boxes that are dragged or typed into. They change nothing themselves, and return what the user asks for in the
/// frames in which that changes. One is in use at a time, and keeps what it shows even if the game changes the value.
class FieldBoxes {
public:
    /// A dragged number is in range, and a typed one need not be. `speed` is for a pixel; 0 leaves it to the rules.
    std::optional<Result<AnyValue>> number(const char* label, const AnyValue& value, const NumberRules& rules,
                                           const BoxLook& look, double speed = 0);
    std::optional<std::string> text(const char* label, const std::string& value, const BoxLook& look,
                                    const char* hint = "");

    bool in_use() const { return used_ != 0; }
    /// Whether what that box last asked for was typed.
    bool typed_into(ImGuiID box) const { return used_ == box && typing_; }
    /// Takes the mouse and the keyboard from the box in use, and forgets what was typed.
    void let_go();
    /// Call after the last box of a frame.
    void end_frame();

private:
    std::optional<Result<AnyValue>> type_number(const char* label, ImVec2 low, ImVec2 high, const NumberRules& rules);

    ImGuiID used_ = 0;
    std::string typed_;
    bool typing_ = false;
    bool several_lines_ = false;
    AnyValue dragged_;
    double speed_ = 0;
    double pixels_ = 0;
    bool moved_ = false;
};

enum class FieldIcon : std::uint8_t { Plus, Cross, Left, Right, GoTo, Revert, Dots };

/// A square as high as a box.
bool icon_button(const char* label, FieldIcon icon, const char* tip);
/// The space that one takes beside a box.
float icon_room();
/// Goes on in the same row, after a narrow gap.
void beside();

/// Looks like a closed combo box, and shows any text.
bool choice_button(const char* label, std::string_view shown, ImU32 color, const BoxLook& look);

/// Draws one line that is centred on a row whose top left is `corner`, and ends in dots if it would pass `right`.
void draw_fitted(ImVec2 corner, float right, std::string_view line, ImU32 color);

/// Shows any text while the pointer rests on the last widget, disabled or not.
void field_tip(std::string_view tip);

} // namespace orrery::editor
