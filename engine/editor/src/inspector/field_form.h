#pragma once

#include "field_boxes.h"
#include "field_differences.h"
#include "field_picker.h"
#include "field_place.h"
#include "field_writer.h"

#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>

namespace orrery::editor {

/// What a form does not know of a component or resource by itself.
struct FormSection {
    const Schema* schema = nullptr;
    /// It starts collapsed, and cannot be edited.
    bool engine_kept = false;
    /// It cannot be edited either.
    bool read_only = false;
    /// Offered if set.
    std::function<void()> remove;
    /// Whether a field differs from the prefab, or for null whether the prefab lacks the whole component.
    std::function<bool(const SchemaField*)> overridden = [](const SchemaField*) { return false; };
    std::function<void(const SchemaField*)> revert;
};

/// The widgets for the fields of the selection's components, or of the resources. They read the world in place, so no
/// edit is made until `end`: one may move every component, through an observer.
///
/// The landmarks are "Health" for a heading and "Health.points" for a widget, with ":label", ":mixed", ":overridden"
/// and the like after it for what belongs to that, and "menu/" with the name of an item.
class FieldForm {
public:
    enum class Subject : std::uint8_t { Selection, Resources };

    FieldForm(std::string_view panel, Subject subject) : panel_(panel), subject_(subject), picker_(panel) {}

    /// These go around all other calls of a frame, also of one with nothing to show.
    void begin(Workspace& space);
    void end();

    /// A heading, and under it a row for each field.
    void section(const FormSection& section);
    /// A bar that folds what is under it, with room for one button on its right. Returns whether it is open.
    static bool heading(std::string_view title, ImU32 color, bool open_at_first);

    /// Asks for a step on all targets.
    void submit(FieldEdit edit);
    /// The same as part of the drag or typing in a widget.
    void propose(ImGuiID widget, FieldEdit edit);
    /// Asks for a call at the end of the frame.
    void later(std::function<void()> call) { later_.push_back(std::move(call)); }

    FieldBoxes& boxes() { return boxes_; }
    bool differs(const FieldPlace& place);
    /// Shows the picker of the last widget, and opens it if that was `pressed`.
    std::optional<FieldPicker::Picked> pick(bool pressed, const PickerChoices& choices);
    /// Opens the menu of the current ImGui ids if `wanted`. If that is open, add items and call `ImGui::EndPopup`.
    bool begin_menu(bool wanted) const;
    bool menu_item(const char* name, bool enabled = true) const;

private:
    /// From what an entity has at a place, which is not null, to what it is to have.
    using Change = std::function<AnyValue(Entity, const void* present)>;

    using ListEdit = std::function<Result<>(Edits&, const ListPath&, std::size_t length)>;

    /// A line of the form.
    struct Row {
        FieldPlace place;
        std::string title;
        int depth = 0;
        const FieldPlace* list = nullptr; ///< The one that it can be removed from.
        std::size_t index = 0;            ///< Within that.
    };

    /// The angles that were last dragged or typed. A quaternion has many, and its own would jump at 90 degrees.
    struct Turn {
        std::string name;
        glm::dvec3 degrees{0};
        std::shared_ptr<std::unordered_map<Entity, glm::dvec3>> starts; ///< Of each target, for this bout.
    };

    std::span<const Entity> targets() const;
    FieldEdit edit(const FieldPlace& place, Change change) const;
    FieldEdit edit(const FieldPlace& place, AnyValue value) const;
    AnyValue read(const FieldPlace& place) const;
    BoxLook look(const FieldPlace& place, float width);

    // field_rows.cpp
    void show_fields(const FieldPlace& place, const Schema& schema, int depth);
    void show_row(const Row& row);
    bool show_label(const Row& row, bool folds, bool open_at_first);
    void show_row_menu(const Row& row, bool wanted);
    void show_summary(const FieldPlace& place, float width);
    void show_elements(const FieldPlace& place, int depth);
    void show_matrix(const FieldPlace& place, int depth);
    std::size_t show_pager(const FieldPlace& place, std::size_t count, int depth);
    /// Passes over the targets whose list is shorter than `least`.
    void change_list(const FieldPlace& list, const char* verb, std::size_t least, ListEdit change);

    // field_scripts.cpp
    Row script_row(Row row);

    // field_values.cpp
    void show_value(const FieldPlace& place, float width);
    void show_number(const FieldPlace& place, float width, ImU32 stripe = 0);
    void show_numbers(std::span<const FieldPlace> places, float width, bool axes);
    void show_switch(const FieldPlace& place);
    void show_text(const FieldPlace& place, float width);
    void show_enum(const FieldPlace& place, float width);
    void show_rotation(const FieldPlace& place, float width);
    void show_swatch(const FieldPlace& place);

    // field_references.cpp
    void show_entity(const FieldPlace& place, float width);
    void show_asset(const FieldPlace& place, float width);
    void show_scene(const FieldPlace& place, float width);
    void refer_to(const FieldPlace& place, Entity target);
    void show_clear(const FieldPlace& place, bool anything);

    std::string_view panel_;
    Subject subject_;
    FieldBoxes boxes_;
    FieldPicker picker_;
    FieldDifferences differences_;
    FieldBout bout_;
    ImGuiID bout_widget_ = 0;
    Turn turn_;
    std::unordered_map<std::string, const SchemaField*> script_members_; // Which one each script field was seen to use.
    std::array<float, 4> picked_color_{};                                // As the colour picker shows it.
    float picked_intensity_ = 1;
    Entity shown_; // Null for the resources.
    std::array<std::uint64_t, 2> era_{};

    // For one frame.
    Workspace* space_ = nullptr;
    const FormSection* section_ = nullptr;
    const void* object_ = nullptr;
    bool subject_changed_ = false;
    float left_ = 0, column_ = 0, right_ = 0; // On the screen: where labels start, and widgets start and end.
    std::vector<std::function<void()>> later_;
};

} // namespace orrery::editor
