// The tree of a form's rows: labels, structs, lists and optionals.

#include "field_form.h"
#include "ui.h"

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace orrery::editor {
namespace {

/// A longer list shows so many elements at a time. They differ in height, so no scroll bar could skip the others.
constexpr std::size_t elements_in_page = 12;

float row_indent(int depth) {
    return std::round(ImGui::GetFontSize() * 0.7F * static_cast<float>(depth + 1));
}

bool has_inner_rows(const FieldPlace& place) {
    const ValueKind kind = place.type->kind;
    return kind == ValueKind::Struct || kind == ValueKind::Vector || (kind == ValueKind::Array && !place.is_tuple());
}

std::string describe_place(const FieldPlace& place, const Schemas& schemas) {
    std::string tip = place.name() + '\n' + describe_type(*place.type, schemas);
    if (const std::string range = NumberRules(*place.type, place.attributes).describe_range(); !range.empty())
        tip += ", " + range;
    if (place.attributes.read_only) tip += "\nRead-only.";
    if (place.attributes.transient) tip += "\nTransient: it is neither saved nor hashed.";
    return tip;
}

} // namespace

void FieldForm::show_fields(const FieldPlace& place, const Schema& schema, int depth) {
    for (const SchemaField& field : schema.fields)
        show_row({place.member(schema, field), field_title(field.name), depth});
}

void FieldForm::show_row(const Row& row) {
    const bool optional = row.place.type->kind == ValueKind::Optional;
    const FieldPlace place = optional ? row.place.element(0) : row.place;
    const void* const value = place.in(object_);
    const bool folds = value && has_inner_rows(place);
    const bool removable = row.list && !place.attributes.read_only;
    // What is short starts open, unless it is one of many.
    const bool small = folds && !row.list && !row.title.starts_with('[') &&
                       (!place.type->elements || place.type->elements(value).count <= elements_in_page / 2);

    row.list ? ImGui::PushID(static_cast<int>(row.index)) : ImGui::PushID(row.title.c_str());
    const bool open = show_label(row, folds, small);
    const float right = right_ - (removable ? icon_room() : 0);
    if (optional) {
        show_switch(row.place);
        beside();
    }
    const float width = std::max(right - ImGui::GetCursorScreenPos().x, 1.0F);
    if (!value) {
        draw_fitted(ImGui::GetCursorScreenPos(), right, " None", ImGui::GetColorU32(ImGuiCol_TextDisabled));
        ImGui::Dummy({width, ImGui::GetFrameHeight()});
    } else if (folds) {
        show_summary(place, width);
    } else {
        show_value(place, width);
    }
    if (removable) {
        ImGui::SameLine();
        ImGui::SetCursorScreenPos({right_ - ImGui::GetFrameHeight(), ImGui::GetCursorScreenPos().y});
        if (icon_button("remove", FieldIcon::Cross, "Remove the element")) {
            change_list(*row.list, "Remove from ", row.index + 1,
                        [index = row.index](Edits& edits, const ListPath& list, std::size_t) {
                            return edits.remove_element(list, index);
                        });
        }
        mark(panel_, place.name() + ":remove");
    }
    if (open && place.type->kind == ValueKind::Struct) {
        show_fields(place, *space_->world.schemas().find(place.type->key), row.depth + 1);
    } else if (open) {
        place.is_matrix() ? show_matrix(place, row.depth + 1) : show_elements(place, row.depth + 1);
    }
    ImGui::PopID();
}

bool FieldForm::show_label(const Row& row, bool folds, bool open_at_first) {
    const FieldPlace& place = row.place;
    const float unit = ImGui::GetFontSize();
    const ImVec2 low = ImGui::GetCursorScreenPos();
    const ImVec2 high(right_, low.y + ImGui::GetFrameHeight());
    ImGuiStorage& storage = *ImGui::GetStateStorage();
    const ImGuiID key = ImGui::GetID("open");
    bool open = folds && *storage.GetBoolRef(key, open_at_first);
    if (ImGui::InvisibleButton("label", {column_ - left_, high.y - low.y}) && folds) storage.SetBool(key, open = !open);

    if (ImGui::IsItemVisible()) {
        ImDrawList& list = *ImGui::GetWindowDrawList();
        const ImU32 dim = ImGui::GetColorU32(ImGuiCol_TextDisabled);
        const bool overridden = row.depth == 0 && section_->overridden(place.top);
        const float start = std::min(low.x + row_indent(row.depth), column_ - 2 * unit);
        const float middle = (low.y + high.y) / 2;
        float end = column_ - unit / 5;
        mark(panel_, place.name() + ":label");
        if (overridden) {
            list.AddRectFilled({low.x - std::round(unit / 4), low.y}, {low.x - 1, high.y}, colors::overridden);
            mark(panel_, place.name() + ":overridden");
        }
        if (place.attributes.transient) {
            end -= ImGui::CalcTextSize("~").x + 2;
            draw_fitted({end, low.y}, column_, "~", colors::accent);
            mark(panel_, place.name() + ":transient");
        }
        if (folds) {
            const float reach = std::round(unit / 4);
            const ImVec2 tip =
                open ? ImVec2(start - 1.6F * reach, middle + reach * 0.7F) : ImVec2(start - reach, middle);
            ImGui::RenderArrowPointingAt(&list, tip, open ? ImVec2(reach, 1.3F * reach) : ImVec2(1.3F * reach, reach),
                                         open ? ImGuiDir_Down : ImGuiDir_Right, dim);
        }
        const bool faint = place.attributes.read_only || place.attributes.transient;
        draw_fitted({start, low.y}, end, row.title,
                    overridden ? colors::overridden
                    : faint    ? dim
                               : ImGui::GetColorU32(ImGuiCol_Text));
        if (ImGui::IsItemHovered())
            field_tip(describe_place(place, space_->world.schemas()) +
                      (overridden ? "\nIt differs from the prefab." : ""));
    }
    show_row_menu(row, ImGui::IsMouseReleased(ImGuiMouseButton_Right) && ImGui::IsMouseHoveringRect(low, high) &&
                           ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByPopup));
    ImGui::SameLine(0, 0);
    return open;
}

void FieldForm::show_row_menu(const Row& row, bool wanted) {
    if (!begin_menu(wanted)) return;
    const FieldPlace& place = row.place;
    const bool writable = !place.attributes.read_only;
    if (menu_item("Reset to default", writable)) {
        FieldEdit reset = edit(place, place.default_value(space_->world.schemas()));
        reset.label = "Reset " + std::string(type_title(place.name()));
        submit(std::move(reset));
    }
    if (section_->overridden(place.top)) {
        // An override is of a whole field of the component.
        const std::string item =
            row.depth == 0 ? "Revert to prefab" : "Revert all of " + field_title(place.top->name) + " to prefab";
        if (menu_item(item.c_str(), !section_->read_only)) section_->revert(place.top);
    }
    if (row.list && writable) {
        const std::size_t index = row.index;
        const auto swap_with_next = [&](std::size_t first) {
            change_list(*row.list, "Reorder ", first + 2, [first](Edits& edits, const ListPath& list, std::size_t) {
                return edits.move_element(list, first, first + 1);
            });
        };
        ImGui::Separator();
        if (menu_item("Move up", index > 0)) swap_with_next(index - 1);
        if (menu_item("Move down", row.list->element(index + 1).in(object_) != nullptr)) swap_with_next(index);
        if (menu_item("Duplicate")) {
            change_list(*row.list, "Add to ", index + 1, [index](Edits& edits, const ListPath& list, std::size_t) {
                return edits.duplicate_element(list, index);
            });
        }
    }
    ImGui::Separator();
    if (menu_item("Copy path")) ImGui::SetClipboardText(place.name().c_str());
    ImGui::EndPopup();
}

void FieldForm::show_summary(const FieldPlace& place, float width) {
    const Schemas& schemas = space_->world.schemas();
    const bool list = place.type->kind == ValueKind::Vector;
    const bool grows = list && !place.attributes.read_only;
    const std::size_t count = place.type->elements ? place.type->elements(place.in(object_)).count : 0;
    const std::string summary = place.is_matrix() ? std::format("{} x {} matrix", place.type->element->count, count)
                                : place.type->elements ? std::format("{} element{}", count, count == 1 ? "" : "s")
                                                       : std::string(type_title(describe_type(*place.type, schemas)));
    const float room = std::max(width - (grows ? icon_room() : 0), 1.0F);
    const ImVec2 low = ImGui::GetCursorScreenPos();
    draw_fitted(low, low.x + room, summary,
                list && look(place, room).mixed ? colors::warning : ImGui::GetColorU32(ImGuiCol_TextDisabled));
    ImGui::Dummy({room, ImGui::GetFrameHeight()});
    if (!grows) return;
    beside();
    if (icon_button("add", FieldIcon::Plus, "Add an element")) {
        const AnyValue fresh = fresh_value(*place.type->element, place.attributes, schemas);
        change_list(place, "Add to ", 0, [fresh](Edits& edits, const ListPath& path, std::size_t length) {
            return edits.insert_element(path, length, fresh);
        });
        ImGui::GetStateStorage()->SetBool(ImGui::GetID("open"), true);
        ImGui::GetStateStorage()->SetInt(ImGui::GetID("first"), -1);
    }
    mark(panel_, place.name() + ":add");
}

void FieldForm::change_list(const FieldPlace& list, const char* verb, std::size_t least, ListEdit change) {
    submit({verb + std::string(type_title(list.name())),
            [&space = *space_, list, least, change = std::move(change)](Entity entity) -> Result<> {
                const void* const present = list.in(find_object(space.world, entity, *list.schema));
                if (!present) return {};
                const std::size_t length = list.type->elements(present).count;
                if (length < least) return {};
                return change(space.edits, {entity, list.schema->name, list.path}, length);
            }});
}

void FieldForm::show_elements(const FieldPlace& place, int depth) {
    const std::size_t count = place.type->elements(place.in(object_)).count;
    const std::size_t first = count > elements_in_page ? show_pager(place, count, depth) : 0;
    const FieldPlace* const list = place.type->kind == ValueKind::Vector ? &place : nullptr;
    for (std::size_t index = first; index < std::min(first + elements_in_page, count); ++index)
        show_row(script_row({place.element(index), std::format("[{}]", index), depth, list, index}));
}

std::size_t FieldForm::show_pager(const FieldPlace& place, std::size_t count, int depth) {
    const std::size_t last = count - elements_in_page;
    const ImGuiID key = ImGui::GetID("first");
    // -1 stands for the end, however far that is.
    const int stored = ImGui::GetStateStorage()->GetInt(key);
    std::size_t first = stored < 0 ? last : std::min<std::size_t>(stored, last);
    const auto go_to = [&](std::size_t index) {
        first = std::min(index, last);
        ImGui::GetStateStorage()->SetInt(key, static_cast<int>(first));
    };

    const ImVec2 low = ImGui::GetCursorScreenPos();
    draw_fitted({low.x + row_indent(depth), low.y}, column_, "Show from", ImGui::GetColorU32(ImGuiCol_TextDisabled));
    ImGui::SetCursorScreenPos({column_, low.y});
    if (icon_button("earlier", FieldIcon::Left, "Earlier elements")) go_to(first - std::min(first, elements_in_page));
    mark(panel_, place.name() + ":earlier");
    beside();
    const NumberRules rules(value_type<std::uint64_t>, {.min = 0, .max = static_cast<double>(last)});
    const float width = std::max(right_ - column_ - 2 * icon_room(), 1.0F);
    const auto asked = boxes_.number("##first", first, rules, {width}, static_cast<double>(last) / width);
    if (asked && *asked) go_to(rules.clamp(**asked).as<std::int64_t>());
    mark(panel_, place.name() + ":first");
    beside();
    if (icon_button("later", FieldIcon::Right, "Later elements")) go_to(first + elements_in_page);
    mark(panel_, place.name() + ":later");
    return first;
}

// It is stored by columns, and shown as it is written on paper.
void FieldForm::show_matrix(const FieldPlace& place, int depth) {
    for (std::size_t row = 0; row < place.type->element->count; ++row) {
        std::vector<FieldPlace> cells;
        cells.reserve(place.type->count);
        for (std::size_t column = 0; column < place.type->count; ++column)
            cells.push_back(place.element(column).element(row));
        const ImVec2 low = ImGui::GetCursorScreenPos();
        draw_fitted({low.x + row_indent(depth), low.y}, column_, std::format("Row {}", row),
                    ImGui::GetColorU32(ImGuiCol_TextDisabled));
        ImGui::SetCursorScreenPos({column_, low.y});
        ImGui::BeginDisabled(place.attributes.read_only);
        show_numbers(cells, right_ - column_, false);
        ImGui::EndDisabled();
    }
}

} // namespace orrery::editor
