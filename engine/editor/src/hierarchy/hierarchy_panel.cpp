#include "commands.h"
#include "drop.h"
#include "edits.h"
#include "listing.h"
#include "outline.h"
#include "panel.h"
#include "rows.h"
#include "ui.h"

#include <orrery/world/detail/world_access.h>

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace orrery::editor {
namespace {

class HierarchyPanel final : public Panel {
public:
    void show(Workspace& space) override {
        if (std::exchange(epoch_, space.world.epoch()) != space.world.epoch()) {
            renaming_.reset();
            if (pressed_) cancel_drag();
        }
        const bool keys_are_free = !ImGui::IsAnyItemActive() && !space.stage.game_has_keys && !renaming_ &&
                                   !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
        const bool has_keys = keys_are_free && ImGui::IsWindowFocused(ImGuiFocusedFlags_ChildWindows);
        const bool entered = show_toolbar(space, has_keys);
        if (const Entity chosen = cursor_.follow(space)) reveal(space, chosen);
        outline_.update(space);
        if (entered && !outline_.rows().empty()) go_to(space, 0, false);
        if (has_keys) read_keys(space);
        // Without the focus too, so that it works on what has just been clicked in the view.
        if (keys_are_free && ImGui::IsKeyPressed(ImGuiKey_F2, false)) begin_renaming(space, space.selection.primary());
        show_list(space);
    }

private:
    struct Renaming {
        Entity entity;
        std::string before;
        std::string text;
        unsigned frames = 0;
    };

    /// Returns whether Enter was pressed in the search.
    bool show_toolbar(Workspace& space, bool has_keys) {
        if (has_keys && ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_F)) ImGui::SetKeyboardFocusHere();
        const float button = ImGui::GetFrameHeight();
        const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
        const bool entered = listing::search_field(search_, "Search: name t:Type", -button - gap);
        mark("hierarchy", "(search)");
        ImGui::SameLine(0, gap);
        if (ImGui::Button("+", {button, button})) create(space, {});
        mark("hierarchy", "(create)");
        ImGui::SetItemTooltip("Create an entity");

        const bool was_searching = outline_.searching();
        outline_.search(search_);
        if (was_searching && !outline_.searching()) reveal(space, space.selection.primary());
        return entered;
    }

    void create(Workspace& space, Entity parent) {
        search_.clear(); // Or the new row might not show.
        create_entity(space, {parent, {}});
    }

    void reveal(const Workspace& space, Entity entity) {
        outline_.reveal(space.world, entity);
        scroll_to_ = entity;
    }

    void go_to(Workspace& space, std::size_t row, bool extend) {
        scroll_to_ = outline_.rows()[row].entity;
        cursor_.pick(space, outline_, scroll_to_, {.shift = extend});
    }

    void set_open(const World& world, Entity entity, bool open) {
        ImGui::GetIO().KeyAlt ? outline_.set_subtree_open(world, entity, open) : outline_.set_open(entity, open);
    }

    void read_keys(Workspace& space) {
        if (outline_.rows().empty()) return;
        if (ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_A)) cursor_.pick_all(space, outline_);

        const Entity entity = cursor_.entity();
        const std::optional<std::size_t> row = outline_.row_of(entity);
        const std::size_t last = outline_.rows().size() - 1;
        const auto page = static_cast<std::size_t>(std::max(1.0F, view_height_ / listing::row_height() - 1));
        const bool shift = ImGui::GetIO().KeyShift;
        const auto up = [&](std::size_t rows) { go_to(space, row ? *row - std::min(*row, rows) : last, shift); };
        const auto down = [&](std::size_t rows) { go_to(space, row ? std::min(*row + rows, last) : 0, shift); };
        if (ImGui::IsKeyPressed(ImGuiKey_UpArrow)) up(1);
        if (ImGui::IsKeyPressed(ImGuiKey_DownArrow)) down(1);
        if (ImGui::IsKeyPressed(ImGuiKey_PageUp)) up(page);
        if (ImGui::IsKeyPressed(ImGuiKey_PageDown)) down(page);
        if (ImGui::IsKeyPressed(ImGuiKey_Home)) go_to(space, 0, shift);
        if (ImGui::IsKeyPressed(ImGuiKey_End)) go_to(space, last, shift);
        if (!row || outline_.searching()) return;

        const bool has_children = !space.world.children(entity).empty();
        const bool open = has_children && outline_.is_open(entity);
        if (ImGui::IsKeyPressed(ImGuiKey_RightArrow) && has_children)
            open && !ImGui::GetIO().KeyAlt ? down(1) : set_open(space.world, entity, true);
        if (!ImGui::IsKeyPressed(ImGuiKey_LeftArrow)) return;
        if (open) return set_open(space.world, entity, false);
        if (const auto parent = outline_.row_of(space.world.parent(entity))) go_to(space, *parent, false);
    }

    void show_list(Workspace& space) {
        // Half a row more than one, so that there is always some empty space to drop on.
        const float height = (static_cast<float>(outline_.rows().size()) + 1.5F) * listing::row_height();
        view_height_ = ImGui::GetContentRegionAvail().y;
        ImGui::SetNextWindowContentSize({0, height});
        if (const auto row = outline_.row_of(scroll_to_)) {
            ImGui::SetNextWindowScroll({-1, scroll_that_shows(*row)});
            scroll_to_ = {};
        }
        if (ImGui::BeginChild("rows", {}, 0, ImGuiWindowFlags_NoNavInputs | ImGuiWindowFlags_NoMove)) {
            scroll_ = ImGui::GetScrollY();
            const ImVec2 start = ImGui::GetCursorPos();
            const OutlineRows rows(space, outline_);
            rows.draw(renaming_ ? renaming_->entity : Entity{}, ImGui::IsWindowHovered());
            if (renaming_) show_renaming(space, rows);

            // One widget covers all rows, so that a drag outlasts its row's leaving the view.
            ImGui::SetCursorPos(start);
            const ImVec2 room = ImGui::GetContentRegionAvail();
            ImGui::InvisibleButton("list", {std::max(room.x, 1.0F), std::max(height, view_height_)});
            read_mouse(space, rows);
            offer_drag(space);
            drop_.accept(space, outline_, rows);
        }
        ImGui::EndChild();
        if (std::exchange(menu_wanted_, false)) ImGui::OpenPopup("menu");
        show_menu(space);
    }

    /// A row just out of view comes in at the edge, and one far away to the middle.
    float scroll_that_shows(std::size_t row) const {
        const float height = listing::row_height();
        const float top = static_cast<float>(row) * height;
        const float nearest = std::min(std::max(scroll_, top + height - view_height_), top);
        return std::max(0.0F, std::abs(nearest - scroll_) <= height * 2 ? nearest : top - (view_height_ - height) / 2);
    }

    void read_mouse(Workspace& space, const OutlineRows& rows) {
        const ImGuiIO& io = ImGui::GetIO();
        const std::optional<std::size_t> row = ImGui::IsItemHovered() ? rows.row_at(io.MousePos) : std::nullopt;
        const Entity entity = row ? outline_.rows()[*row].entity : Entity{};
        const bool modified = io.KeyCtrl || io.KeyShift;
        if (ImGui::IsItemActivated()) {
            scroll_to_ = pressed_ = {};
            dragging_ = false;
            if (!row) {
                if (!modified) space.selection.clear();
            } else if (rows.on_arrow(*row, io.MousePos)) {
                set_open(space.world, entity, !outline_.is_open(entity));
            } else {
                pressed_ = entity;
                if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && !modified && space.selection.contains(entity))
                    space.stage.frame_selection = true;
            }
        }
        // Only the release selects: a drag must leave the inspector on the entity whose field is to take the drop.
        if (ImGui::IsItemDeactivated() && !dragging_ && entity == pressed_)
            cursor_.pick(space, outline_, entity, {io.KeyCtrl, io.KeyShift});
        if (ImGui::IsItemHovered() && !ImGui::IsItemActive() && ImGui::IsMouseReleased(ImGuiMouseButton_Right)) {
            if (!space.selection.contains(entity)) cursor_.pick(space, outline_, entity, {});
            menu_entity_ = entity;
            menu_wanted_ = true;
        }
    }

    void offer_drag(const Workspace& space) {
        if (!pressed_ || !ImGui::IsItemActive()) return;
        if (!space.world.alive(pressed_) || ImGui::IsKeyPressed(ImGuiKey_Escape)) return cancel_drag();
        if (!ImGui::BeginDragDropSource()) return;
        dragging_ = true;
        ImGui::SetDragDropPayload(entity_payload, &pressed_, sizeof pressed_);
        const std::size_t others = space.selection.contains(pressed_) ? space.selection.entities().size() - 1 : 0;
        text(space.name_of(pressed_) + (others > 0 ? " and " + std::to_string(others) + " more" : ""));
        ImGui::EndDragDropSource();
    }

    void cancel_drag() {
        const ImGuiPayload* const payload = ImGui::GetDragDropPayload();
        if (payload && payload->IsDataType(entity_payload)) ImGui::ClearDragDrop();
        pressed_ = {};
    }

    void begin_renaming(Workspace& space, Entity entity) {
        if (!space.world.alive(entity)) return;
        const Name* const name = space.world.get<Name>(entity);
        const std::string before = name ? name->text : "";
        renaming_ = {entity, before, before};
        reveal(space, entity);
        outline_.update(space);
    }

    void show_renaming(Workspace& space, const OutlineRows& rows) {
        // ImGui takes its time to hand over the keyboard.
        constexpr unsigned frames_to_start = 3;
        Renaming& renaming = *renaming_;
        const std::optional<std::size_t> row = outline_.row_of(renaming.entity);
        if (!space.world.alive(renaming.entity) || !row) return renaming_.reset();
        const float margin = std::floor((listing::row_height() - ImGui::GetFontSize()) / 2);
        const ImVec2 corner = rows.label_corner(*row);
        ImGui::SetCursorScreenPos({corner.x - margin, corner.y});
        ImGui::SetNextItemWidth(rows.right() - corner.x);
        if (renaming.frames++ == 0) ImGui::SetKeyboardFocusHere();
        ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {margin, margin});
        ImGui::InputText("##name", &renaming.text, ImGuiInputTextFlags_AutoSelectAll);
        ImGui::PopStyleVar();
        mark("hierarchy", "(name)");
        if (ImGui::IsItemActive() || (renaming.frames <= frames_to_start && !ImGui::IsItemDeactivated())) return;
        // Escape has put the old text back.
        if (renaming.text != renaming.before) space.report(space.edits.rename(renaming.entity, renaming.text));
        renaming_.reset();
    }

    void show_menu(Workspace& space) {
        if (!ImGui::BeginPopup("menu")) return;
        const auto item = [](const char* label, const char* keys = nullptr, bool enabled = true) {
            const bool chosen = ImGui::MenuItem(label, keys, false, enabled);
            mark("hierarchy/menu", label);
            return chosen;
        };
        const Entity entity = menu_entity_;
        if (!entity) {
            if (item("Create entity")) create(space, {});
            if (item("Collapse all")) outline_.close_all();
        } else if (!space.selection.contains(entity)) {
            ImGui::CloseCurrentPopup(); // The game has ended it.
        } else {
            if (item("Create child")) create(space, entity);
            if (item("Duplicate", "Ctrl+D")) duplicate_selection(space);
            if (item("Rename", "F2")) begin_renaming(space, entity);
            if (item("Delete", "Delete")) delete_selection(space);
            ImGui::Separator();
            const bool off =
                space.world.alive(entity) && orrery::detail::WorldAccess::switched_off(space.world, entity);
            if (item(off ? "Activate" : "Deactivate")) space.report(set_selection_active(space, off));
            if (item("Unparent", nullptr, space.world.parent(entity) || space.selection.entities().size() > 1))
                space.report(unparent_selection(space));
            ImGui::Separator();
            if (item("Frame")) space.stage.frame_selection = true;
            if (item("Expand all below", "Alt+Right", !space.world.children(entity).empty()))
                outline_.set_subtree_open(space.world, entity, true);
        }
        ImGui::EndPopup();
    }

    Outline outline_;
    OutlineCursor cursor_;
    std::string search_;
    std::uint64_t epoch_ = 0;
    std::optional<Renaming> renaming_;

    float scroll_ = 0;
    float view_height_ = 0;
    Entity scroll_to_;

    Entity pressed_;
    bool dragging_ = false;
    OutlineDrop drop_;

    Entity menu_entity_;
    bool menu_wanted_ = false;
};

} // namespace

std::unique_ptr<Panel> make_hierarchy_panel() {
    return std::make_unique<HierarchyPanel>();
}

} // namespace orrery::editor
