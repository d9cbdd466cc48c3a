// The widgets for values that take one row: numbers, switches, text, enums, rotations and colours.

#include "field_form.h"
#include "ui.h"

#include <orrery/reflect/detail/objects.h>

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace orrery::editor {
namespace {

constexpr std::array<ImU32, 4> stripes_of_axes{colors::x, colors::y, colors::z, IM_COL32(160, 160, 168, 255)};

/// The width of the box at `index` in a row of them, in whole pixels that add up.
float share_of_row(float width, std::size_t index, std::size_t count) {
    const float gap = icon_room() - ImGui::GetFrameHeight();
    const float each = (width + gap) / static_cast<float>(count);
    return std::round(each * static_cast<float>(index + 1)) - std::round(each * static_cast<float>(index)) - gap;
}

glm::dquat quaternion_in(const AnyValue& value) {
    const auto& parts = value.as<AnyValue::List>();
    return glm::dquat::wxyz(parts[3].number(), parts[0].number(), parts[1].number(), parts[2].number());
}

/// Stands for text that is no value, so that ending on it takes the typing back.
FieldEdit refusal_of(const FieldPlace& place, const Error& cause) {
    return {"Set " + std::string(type_title(place.name())),
            [message = place.name() + ": " + cause.message](Entity) -> Result<> { return Error{message}; }};
}

} // namespace

void FieldForm::show_value(const FieldPlace& place, float width) {
    const ValueKind kind = place.type->kind;
    // These disable their own parts, since a reference that is read-only can still be followed.
    if (kind == ValueKind::EntityHandle || kind == ValueKind::SoftReference) return show_entity(place, width);
    if (kind == ValueKind::Bool) return show_switch(place);

    ImGui::BeginDisabled(place.attributes.read_only);
    switch (kind) {
    case ValueKind::String: show_text(place, width); break;
    case ValueKind::Enum: show_enum(place, width); break;
    case ValueKind::Quaternion: show_rotation(place, width); break;
    case ValueKind::AssetHandle: show_asset(place, width); break;
    case ValueKind::SceneHandle: show_scene(place, width); break;
    case ValueKind::Array: {
        std::vector<FieldPlace> parts;
        parts.reserve(place.type->count);
        for (std::size_t index = 0; index < place.type->count; ++index) parts.push_back(place.element(index));
        const bool color = place.is_color();
        if (color) {
            show_swatch(place);
            beside();
        }
        show_numbers(parts, width - (color ? icon_room() : 0), !parts[0].path.ends_with(']'));
        break;
    }
    default: show_number(place, width);
    }
    ImGui::EndDisabled();
}

void FieldForm::show_number(const FieldPlace& place, float width, ImU32 stripe) {
    // No range holds an enum.
    const bool is_enum = place.type->kind == ValueKind::Enum;
    const NumberRules rules(is_enum ? *place.type->element : *place.type,
                            is_enum ? FieldAttributes{} : place.attributes);
    BoxLook style = look(place, width);
    style.stripe = stripe;
    const std::string label = "##" + place.path;
    const std::optional<Result<AnyValue>> asked = boxes_.number(label.c_str(), read(place), rules, style);
    mark(panel_, place.name());
    if (!asked) return;
    if (!*asked) return propose(ImGui::GetID(label.c_str()), refusal_of(place, asked->error()));
    const AnyValue allowed = rules.clamp(**asked);
    FieldEdit change = edit(place, allowed);
    if (allowed != **asked) {
        change.warning = std::format("{}: {} is out of range, so it is {}", place.name(), (*asked)->describe(),
                                     rules.exact(allowed));
    }
    propose(ImGui::GetID(label.c_str()), std::move(change));
}

void FieldForm::show_numbers(std::span<const FieldPlace> places, float width, bool axes) {
    for (std::size_t index = 0; index < places.size(); ++index) {
        if (index > 0) beside();
        show_number(places[index], share_of_row(width, index, places.size()), axes ? stripes_of_axes[index] : 0);
    }
}

// A bool, or whether an optional holds anything.
void FieldForm::show_switch(const FieldPlace& place) {
    const bool optional = place.type->kind == ValueKind::Optional;
    bool on = optional ? place.element(0).in(object_) != nullptr : read(place).as<bool>();
    ImGui::BeginDisabled(place.attributes.read_only);
    ImGui::PushItemFlag(ImGuiItemFlags_MixedValue, look(place, ImGui::GetFrameHeight()).mixed);
    const bool pressed = ImGui::Checkbox(optional ? "##present" : "##switch", &on);
    ImGui::PopItemFlag();
    ImGui::EndDisabled();
    mark(panel_, place.name() + (optional ? ":present" : ""));
    if (!pressed) return;
    if (!optional || !on) return submit(edit(place, optional ? AnyValue() : AnyValue(on)));
    const Schemas& schemas = space_->world.schemas();
    submit(edit(place, [&schemas, type = place.type,
                        fresh = place.element(0).default_value(schemas)](Entity, const void* present) {
        return type->elements(present).count == 0 ? fresh : detail::read_value(present, *type, schemas);
    }));
}

void FieldForm::show_text(const FieldPlace& place, float width) {
    // ImGui measures all of a text in each frame.
    constexpr std::size_t longest = std::size_t{1} << 16;
    const auto& value = *static_cast<const std::string*>(place.in(object_));
    if (value.size() > longest) {
        const ImVec2 low = ImGui::GetCursorScreenPos();
        draw_fitted(low, low.x + width, std::format("{} bytes, too long to show", value.size()),
                    ImGui::GetColorU32(ImGuiCol_TextDisabled));
        return ImGui::Dummy({width, ImGui::GetFrameHeight()});
    }
    std::optional<std::string> typed = boxes_.text("##text", value, look(place, width));
    mark(panel_, place.name());
    if (typed) propose(ImGui::GetID("##text"), edit(place, AnyValue(*std::move(typed))));
}

void FieldForm::show_enum(const FieldPlace& place, float width) {
    const Schema* const schema = space_->world.schemas().find(place.type->key);
    if (!schema || schema->enumerators.empty()) return show_number(place, width);
    const std::vector<SchemaEnumerator>& named = schema->enumerators;
    const NumberRules rules(*place.type->element, {});
    const AnyValue value = read(place);
    const bool pressed = choice_button("enum", value.get<std::string>() ? value.as<std::string>() : value.describe(),
                                       ImGui::GetColorU32(ImGuiCol_Text), look(place, width));
    mark(panel_, place.name());

    // After the enumerators comes a number that is typed, for flags that are combined.
    const auto find = [&](std::string_view search) {
        std::vector<std::uint64_t> found;
        for (std::size_t index = 0; index < named.size(); ++index) {
            if (matches_search(named[index].name, search)) found.push_back(index);
        }
        if (rules.parse(search)) found.push_back(named.size());
        return found;
    };
    const auto describe = [&](std::uint64_t index, std::string_view search) -> PickerRow {
        if (index == named.size()) return {std::string(search), "as a number"};
        return {named[index].name, AnyValue(named[index].name) == value ? "current" : ""};
    };
    if (const auto picked = pick(pressed, {find, describe}))
        submit(
            edit(place, picked->key < named.size() ? AnyValue(named[picked->key].name) : *rules.parse(picked->search)));
}

void FieldForm::show_rotation(const FieldPlace& place, float width) {
    constexpr double degrees_for_pixel = 0.5;
    const NumberRules rules(value_type<double>, {});
    const glm::dquat rotation = quaternion_in(read(place));
    const bool remembered = turn_.name == place.name() && same_rotation(rotation_of(turn_.degrees), rotation);
    const glm::dvec3 degrees = remembered ? turn_.degrees : euler_of(rotation);
    const bool mixed = look(place, width).mixed;

    for (int axis = 0; axis < 3; ++axis) {
        if (axis > 0) beside();
        const FieldPlace part = place.element(axis);
        const std::string label = "##" + part.path;
        const BoxLook style{share_of_row(width, axis, 3), mixed, stripes_of_axes[axis]};
        const auto asked = boxes_.number(label.c_str(), degrees[axis], rules, style, degrees_for_pixel);
        mark(panel_, part.name());
        if (!asked) continue;
        const ImGuiID widget = ImGui::GetID(label.c_str());
        if (!*asked) {
            propose(widget, refusal_of(place, asked->error()));
            continue;
        }
        // Each target keeps the other two angles that it had when the bout began.
        if (!turn_.starts || bout_widget_ != widget)
            turn_.starts = std::make_shared<std::unordered_map<Entity, glm::dvec3>>();
        turn_.name = place.name();
        turn_.degrees = turn_.starts->try_emplace(shown_, degrees).first->second;
        turn_.degrees[axis] = (*asked)->number();
        propose(widget, edit(place, [&schemas = space_->world.schemas(), type = place.type, starts = turn_.starts, axis,
                                     angle = turn_.degrees[axis]](Entity entity, const void* present) {
                    const glm::dvec3 own = euler_of(quaternion_in(detail::read_value(present, *type, schemas)));
                    glm::dvec3 angles = starts->try_emplace(entity, own).first->second;
                    angles[axis] = angle;
                    const glm::dquat turned = rotation_of(angles);
                    return AnyValue::list({turned.x, turned.y, turned.z, turned.w});
                }));
    }
}

// Colours are linear, and a light's may be above 1. The picker shows sRGB, and leaves such an intensity as it is.
void FieldForm::show_swatch(const FieldPlace& place) {
    const AnyValue::List parts = read(place).as<AnyValue::List>();
    std::array<float, 4> color{0, 0, 0, 1};
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const double part = parts[index].number();
        color[index] = part > 0 ? static_cast<float>(std::min(part, 1e30)) : 0;
    }
    const float intensity = std::max({color[0], color[1], color[2], 1.0F});
    for (std::size_t index = 0; index < 3; ++index) color[index] = encode_srgb(color[index] / intensity);
    color[3] = std::min(color[3], 1.0F);

    const ImGuiColorEditFlags alpha = parts.size() == 4
                                          ? ImGuiColorEditFlags_AlphaBar | ImGuiColorEditFlags_AlphaPreviewHalf
                                          : ImGuiColorEditFlags_NoAlpha;
    if (ImGui::ColorButton("##swatch", {color[0], color[1], color[2], color[3]},
                           alpha | ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop))
        ImGui::OpenPopup("color");
    mark(panel_, place.name());
    // Beside the row, which would else be covered while its numbers change.
    const float side = ImGui::GetFontSize() * 14;
    const float lowest = ImGui::GetMainViewport()->Size.y - side - 2 * ImGui::GetStyle().WindowPadding.y;
    ImGui::SetNextWindowPos({ImGui::GetItemRectMin().x - 2, std::min(ImGui::GetItemRectMin().y, lowest)},
                            ImGuiCond_Always, {1, 0});
    if (!ImGui::BeginPopup("color")) return;
    if (!bout_.under_way()) {
        picked_color_ = color;
        picked_intensity_ = intensity;
    }
    ImGui::SetNextItemWidth(side);
    const bool picked = ImGui::ColorPicker4("##picker", picked_color_.data(),
                                            alpha | ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoOptions |
                                                ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_PickerHueBar);
    mark(panel_, "color");
    if (picked && !subject_changed_) {
        const NumberRules rules(*place.type->element, place.attributes);
        AnyValue::List linear(parts.size());
        for (std::size_t index = 0; index < linear.size(); ++index)
            linear[index] =
                rules.clamp(index < 3 ? decode_srgb(picked_color_[index]) * picked_intensity_ : picked_color_[3]);
        propose(ImGui::GetActiveID(), edit(place, AnyValue(std::move(linear))));
    }
    if (subject_changed_ || ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

} // namespace orrery::editor
