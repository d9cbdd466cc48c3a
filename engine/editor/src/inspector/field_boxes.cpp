#include "field_boxes.h"

#include "ui.h"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace orrery::editor {
namespace {

float gap_between_boxes() {
    return std::round(ImGui::GetFontSize() * 0.15F);
}

ImU32 box_background(bool hovered, bool held) {
    return ImGui::GetColorU32(held ? ImGuiCol_FrameBgActive : hovered ? ImGuiCol_FrameBgHovered : ImGuiCol_FrameBg);
}

ImRect next_box(float width) {
    const ImVec2 low = ImGui::GetCursorScreenPos();
    return {low, {low.x + std::max(width, 1.0F), low.y + ImGui::GetFrameHeight()}};
}

/// Returns whether the text is cut short.
bool draw_number_box(const ImRect& box, ImU32 background, const AnyValue& value, const NumberRules& rules,
                     const BoxLook& look) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float rounding = ImGui::GetStyle().FrameRounding;
    const float edge = gap_between_boxes();
    ImGui::RenderFrame(box.Min, box.Max, background, true, rounding);
    if (const std::optional<float> share = rules.share(value); share && *share > 0) {
        list.AddRectFilled({box.Min.x, box.Max.y - edge}, {box.Min.x + box.GetWidth() * *share, box.Max.y},
                           ImGui::GetColorU32(look.stripe ? look.stripe : colors::accent));
    } else if (look.stripe) {
        list.AddRectFilled(box.Min, {box.Min.x + edge, box.Max.y}, ImGui::GetColorU32(look.stripe));
    }
    const float room = std::max(box.GetWidth() - 3 * edge, 0.0F);
    // A point and a minus are narrower than a digit, so one more than that may fit.
    auto letters = static_cast<std::size_t>(room / ImGui::CalcTextSize("0").x) + 1;
    std::string shown = rules.brief(value, letters);
    if (ImGui::CalcTextSize(shown.c_str()).x > room) shown = rules.brief(value, letters - 1);
    const bool disabled = (ImGui::GetItemFlags() & ImGuiItemFlags_Disabled) != 0;
    const ImVec4 plain = ImGui::GetStyleColorVec4(disabled ? ImGuiCol_TextDisabled : ImGuiCol_Text);
    ImGui::PushStyleColor(ImGuiCol_Text, look.mixed ? ImColor(colors::warning).Value : plain);
    ImGui::RenderTextClipped({box.Min.x + edge, box.Min.y}, {box.Max.x - edge, box.Max.y}, shown.c_str(), nullptr,
                             nullptr, {0.5F, 0.5F});
    ImGui::PopStyleColor();
    return shown != rules.exact(value);
}

void draw_field_icon(FieldIcon icon, ImVec2 middle, ImU32 color) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float unit = std::round(ImGui::GetFontSize() * 0.27F);
    const float thickness = ImGui::GetFontSize() / 11;
    const auto at = [&](float x, float y) { return ImVec2(middle.x + x * unit, middle.y + y * unit); };
    const auto stroke = [&](std::initializer_list<ImVec2> points) {
        list.AddPolyline(points.begin(), static_cast<int>(points.size()), color, 0, thickness);
    };
    switch (icon) {
    case FieldIcon::Plus: stroke({at(-1.2F, 0), at(1.2F, 0)}), stroke({at(0, -1.2F), at(0, 1.2F)}); break;
    case FieldIcon::Cross: stroke({at(-1, -1), at(1, 1)}), stroke({at(-1, 1), at(1, -1)}); break;
    case FieldIcon::Left: stroke({at(0.5F, -1), at(-0.5F, 0), at(0.5F, 1)}); break;
    case FieldIcon::Right: stroke({at(-0.5F, -1), at(0.5F, 0), at(-0.5F, 1)}); break;
    case FieldIcon::GoTo: stroke({at(-1.2F, 0), at(1.2F, 0)}), stroke({at(0.2F, -1), at(1.2F, 0), at(0.2F, 1)}); break;
    case FieldIcon::Revert:
        stroke({at(-0.4F, -1.4F), at(-1.2F, -0.6F), at(-0.4F, 0.2F)});
        list.PathLineTo(at(-1.2F, -0.6F));
        list.PathArcTo(at(0.3F, 0.3F), 0.9F * unit, -IM_PI / 2, IM_PI / 2);
        list.PathLineTo(at(-0.4F, 1.2F));
        list.PathStroke(color, 0, thickness);
        break;
    case FieldIcon::Dots:
        for (const float y : {-1.1F, 0.0F, 1.1F}) list.AddCircleFilled(at(0, y), thickness, color);
        break;
    }
}

} // namespace

std::optional<Result<AnyValue>> FieldBoxes::number(const char* label, const AnyValue& value, const NumberRules& rules,
                                                   const BoxLook& look, double speed) {
    ImGuiContext& context = *ImGui::GetCurrentContext();
    const ImGuiIO& io = ImGui::GetIO();
    const ImGuiID id = ImGui::GetID(label);
    const ImRect box = next_box(look.width);
    ImGui::ItemSize(box, ImGui::GetStyle().FramePadding.y);
    if (!ImGui::ItemAdd(box, id, nullptr, ImGuiItemFlags_Inputable)) return std::nullopt;
    if (ImGui::TempInputIsActive(id)) return type_number(label, box.Min, box.Max, rules);

    bool hovered = false, held = false;
    const bool tabbed_to = context.NavActivateId == id;
    const bool released = !tabbed_to && ImGui::ButtonBehavior(box, id, &hovered, &held);
    if (tabbed_to || (released && !(used_ == id && moved_))) {
        used_ = id;
        typed_ = rules.exact(value);
        // This is how a text box is told to take the keyboard.
        context.NavActivateId = id;
        context.NavActivateFlags = ImGuiActivateFlags_PreferInput;
        context.TempInputId = 0;
        return type_number(label, box.Min, box.Max, rules);
    }

    std::optional<Result<AnyValue>> asked;
    if (held && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
        used_ = id;
        typing_ = false;
        dragged_ = value;
        speed_ = speed > 0 ? speed : rules.speed(value);
        pixels_ = 0;
        moved_ = false;
    } else if (held && used_ == id) {
        if (ImGui::IsMousePosValid()) pixels_ += io.MouseDelta.x;
        moved_ = moved_ || ImGui::IsMouseDragPastThreshold(ImGuiMouseButton_Left, ImGui::GetFontSize() / 5);
        const double gear = io.KeyShift ? 0.1 : io.KeyCtrl ? 10 : 1;
        if (const AnyValue next = moved_ ? rules.drag(dragged_, pixels_, speed_ * gear) : dragged_; next != dragged_)
            asked = dragged_ = next;
    }
    if (hovered || held) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    ImGui::RenderNavCursor(box, id);
    const bool dragging = held && used_ == id;
    const bool cut = draw_number_box(box, box_background(hovered, held), dragging ? dragged_ : value, rules, look);
    if (!held && ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled)) {
        const std::string range = rules.describe_range();
        field_tip(!range.empty() ? rules.exact(value) + " (" + range + ')' : cut ? rules.exact(value) : "");
    }
    return asked;
}

std::optional<Result<AnyValue>> FieldBoxes::type_number(const char* label, ImVec2 low, ImVec2 high,
                                                        const NumberRules& rules) {
    const ImGuiID id = ImGui::GetID(label);
    // Typing "5" over "5" changes no text, but is meant for the other selected entities too.
    const bool letters = !ImGui::GetIO().InputQueueCharacters.empty();
    std::array<char, 64> buffer{};
    typed_.copy(buffer.data(), buffer.size() - 1);
    ImGui::TempInputText({low, high}, id, label, buffer.data(), buffer.size(), ImGuiInputTextFlags_AutoSelectAll);
    if (used_ != id || (typed_ == buffer.data() && !letters)) return std::nullopt;
    typing_ = true;
    typed_ = buffer.data();
    return rules.parse(typed_);
}

std::optional<std::string> FieldBoxes::text(const char* label, const std::string& value, const BoxLook& look,
                                            const char* hint) {
    const ImGuiID id = ImGui::GetID(label);
    const bool was_used = used_ == id;
    const bool letters = !ImGui::GetIO().InputQueueCharacters.empty();
    const bool several_lines = was_used ? several_lines_ : value.find('\n') != std::string::npos;
    std::string shown = was_used ? typed_ : value;
    if (look.mixed) ImGui::PushStyleColor(ImGuiCol_Text, colors::warning);
    if (several_lines) {
        const float height = ImGui::GetFrameHeight() + 3 * ImGui::GetFontSize();
        ImGui::InputTextMultiline(label, &shown, {look.width, height});
    } else {
        ImGui::SetNextItemWidth(std::max(look.width, 1.0F));
        ImGui::InputTextWithHint(label, hint, &shown, ImGuiInputTextFlags_AutoSelectAll);
    }
    if (look.mixed) ImGui::PopStyleColor();

    // ImGui hands over the text once more after a box has lost the keyboard, when it may stand for another entity.
    const bool active = ImGui::GetActiveID() == id;
    if (!was_used && !active) return std::nullopt;
    const bool changed = shown != (was_used ? typed_ : value) || (was_used && active && letters);
    used_ = id;
    typing_ = true;
    typed_ = std::move(shown);
    several_lines_ = several_lines;
    return changed ? std::optional(typed_) : std::nullopt;
}

void FieldBoxes::let_go() {
    if (used_ != 0 && ImGui::GetActiveID() == used_) ImGui::ClearActiveID();
    used_ = 0;
}

void FieldBoxes::end_frame() {
    if (ImGui::GetActiveID() != used_) used_ = 0;
}

bool icon_button(const char* label, FieldIcon icon, const char* tip) {
    const ImRect box = next_box(ImGui::GetFrameHeight());
    ImGui::AlignTextToFramePadding();
    const bool pressed = ImGui::InvisibleButton(label, box.GetSize());
    if (!ImGui::IsItemVisible()) return pressed;
    const bool hovered = ImGui::IsItemHovered();
    if (hovered) {
        ImGui::RenderFrame(box.Min, box.Max, ImGui::GetColorU32(ImGuiCol_ButtonHovered), false,
                           ImGui::GetStyle().FrameRounding);
    }
    draw_field_icon(icon, box.GetCenter(), ImGui::GetColorU32(hovered ? ImGuiCol_Text : ImGuiCol_TextDisabled));
    field_tip(tip);
    return pressed;
}

float icon_room() {
    return ImGui::GetFrameHeight() + gap_between_boxes();
}

void beside() {
    ImGui::SameLine(0, gap_between_boxes());
}

bool choice_button(const char* label, std::string_view shown, ImU32 color, const BoxLook& look) {
    const ImRect box = next_box(look.width);
    const bool pressed = ImGui::InvisibleButton(label, box.GetSize(), ImGuiButtonFlags_EnableNav);
    if (!ImGui::IsItemVisible()) return pressed;
    const ImGuiStyle& style = ImGui::GetStyle();
    const float unit = ImGui::GetFontSize();
    ImGui::RenderFrame(box.Min, box.Max, box_background(ImGui::IsItemHovered(), ImGui::IsItemActive()), true,
                       style.FrameRounding);
    const ImVec2 tip(box.Max.x - 0.65F * unit, box.GetCenter().y + 0.17F * unit);
    ImGui::RenderArrowPointingAt(ImGui::GetWindowDrawList(), tip, {0.25F * unit, 0.3F * unit}, ImGuiDir_Down,
                                 ImGui::GetColorU32(ImGuiCol_TextDisabled));
    draw_fitted({box.Min.x + style.FramePadding.x, box.Min.y}, box.Max.x - 1.1F * unit, shown,
                look.mixed ? colors::warning : color);
    return pressed;
}

void draw_fitted(ImVec2 corner, float right, std::string_view line, ImU32 color) {
    const std::string first(line.substr(0, line.find('\n')));
    if (first.empty() || right <= corner.x) return;
    const char* const end = first.data() + first.size();
    const ImVec2 size = ImGui::CalcTextSize(first.data(), end);
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::RenderTextEllipsis(ImGui::GetWindowDrawList(), {corner.x, corner.y + ImGui::GetStyle().FramePadding.y},
                              {right, corner.y + ImGui::GetFrameHeight()}, right, first.data(), end, &size);
    ImGui::PopStyleColor();
}

void field_tip(std::string_view tip) {
    if (tip.empty() || !ImGui::BeginItemTooltip()) return;
    ImGui::PushTextWrapPos(ImGui::GetFontSize() * 28);
    text(tip);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

} // namespace orrery::editor
