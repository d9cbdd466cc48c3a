#include "bounds.h"
#include "commands.h"
#include "navigation.h"
#include "paint.h"
#include "panel.h"
#include "picking.h"
#include "pointer.h"
#include "ui.h"
#include "wires.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

namespace orrery::editor::viewport {
namespace {

/// The selected entities whose colliders and cameras are drawn: the last ones.
constexpr std::size_t most_wired = 64;
constexpr ImU32 collider_color = IM_COL32(120, 255, 170, 255);

/// Notes the new value, and says whether it is one.
template <class T>
bool renew(std::optional<T>& seen, const T& now) {
    return std::exchange(seen, now) != now;
}

bool corner_button(const char* label, const char* name, bool on, const char* tip) {
    ImGui::PushStyleColor(ImGuiCol_Button, on ? IM_COL32(50, 104, 170, 255) : IM_COL32(30, 33, 38, 240));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, on ? IM_COL32(62, 122, 194, 255) : IM_COL32(58, 63, 72, 255));
    const bool clicked = ImGui::Button(label);
    ImGui::PopStyleColor(2);
    mark("viewport", name);
    ImGui::SetItemTooltip("%s", tip);
    return clicked;
}

/// Where the pixel shows a mesh, or else the ground, or else the air as far away as the camera's target.
glm::dvec3 drop_point(World& world, const Lens& lens, glm::dvec2 pixel) {
    constexpr double grain = 1e-6; // So that a floor at 0 gives 0, and not a rounding error.
    if (const std::optional<Pick> hit = pick(world, lens, pixel))
        return glm::round((lens.eye + lens.ray(pixel) * hit->depth) / grain) * grain + 0.0;
    const double ground = 0 - world_origin(world).position.y;
    const std::optional<double> depth = lens.meet_plane(pixel, {0, ground, 0}, {0, 1, 0});
    if (!depth || *depth > 100 * lens.focus) return lens.eye + lens.ray(pixel) * lens.focus;
    const glm::dvec3 point = lens.eye + lens.ray(pixel) * *depth;
    return {point.x, ground, point.z};
}

void add_grid(Workspace& space, const Lens& lens) {
    grid_wires(lens, world_origin(space.world), [&](glm::dvec3 from, glm::dvec3 to, double strength, int axis) {
        glm::vec4 color(glm::vec3(axis < 0 ? 1 : 0.08F), std::min(strength * (axis < 0 ? 0.5 : 2), 1.0));
        if (axis >= 0) color[axis] = 1;
        space.stage.lines.push_back({from, to, color});
    });
}

class ViewportPanel final : public Panel {
public:
    void show(Workspace& space) override;

private:
    bool game_in_charge(const Workspace& space) const { return game_camera_ && space.playback.running(); }
    Lens lens_now(const Workspace& space) const { return {navigation_.view(space).value_or(space.stage.drawn), size_}; }

    void show_buttons(const Workspace& space);
    void read_keys(Workspace& space);
    void edit(Workspace& space);
    void survey(Workspace& space, const Lens& lens);
    std::optional<Handles> handles(const Lens& lens) const;
    void paint_scene(const Workspace& space, const Painter& painter, const Sight& sight, Entity hovered) const;
    void accept_drop(Workspace& space, const Painter& painter, const Sight& sight);

    Tool tool_ = Tool::Move;
    bool local_ = false;
    bool grid_ = true;
    bool game_camera_ = true;

    Navigation navigation_;
    Pointer pointer_;
    glm::vec2 corner_{0};
    glm::vec2 size_{1};
    glm::dvec2 pixel_{0}; // Of the pointer, when it was last known.
    bool game_was_in_charge_ = false;
    std::optional<std::uint64_t> opening_;

    // What is costly to find, each after what it was found from.
    std::optional<std::pair<std::uint64_t, std::uint64_t>> selection_seen_;
    std::vector<Entity> tops_;
    std::vector<Outline> outlines_;
    std::optional<HandleFrame> frame_;
    std::optional<std::pair<std::uint64_t, Lens>> markers_seen_;
    std::vector<Marker> markers_;
    std::optional<std::tuple<std::uint64_t, Lens, glm::dvec2>> drop_seen_;
    glm::dvec3 drop_{0};
};

void ViewportPanel::show(Workspace& space) {
    Stage& stage = space.stage;
    corner_ = glm::floor(to_glm(ImGui::GetCursorScreenPos()));
    size_ = glm::max(glm::floor(to_glm(ImGui::GetContentRegionAvail())), 1.0F);
    const ImVec2 low = to_imgui(corner_);
    const ImVec2 high = to_imgui(corner_ + size_);
    if (ImGui::IsMousePosValid()) pixel_ = to_glm(ImGui::GetMousePos()) - corner_;
    // A scene with meshes is likely to have a ground of its own, with which the grid would flicker.
    if (renew(opening_, space.openings())) grid_ = space.world.query<With<MeshInstance>>().empty();

    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddImage(scene_picture, low, high);
    mark("viewport", "picture", low, high);
    ImGui::PushClipRect(low, high, true);

    // The buttons come before the picture, to get the pointer first, and are drawn after it.
    list.ChannelsSplit(2);
    list.ChannelsSetCurrent(1);
    show_buttons(space);
    navigation_.update(space, game_camera_, size_);
    const bool in_charge = game_in_charge(space);
    if (!in_charge) {
        const float inset = 3 * ImGui::GetFontSize();
        navigation_.show_axes(space, lens_now(space), corner_ + glm::vec2(size_.x - inset, inset));
    }
    list.ChannelsSetCurrent(0);
    ImGui::SetCursorScreenPos(low);
    ImGui::InvisibleButton("picture", to_imgui(size_),
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);

    if (in_charge && !game_was_in_charge_) ImGui::SetWindowFocus();
    game_was_in_charge_ = in_charge;
    stage.game_has_keys = in_charge && ImGui::IsWindowFocused();
    stage.game_has_pointer = in_charge && (ImGui::IsItemHovered() || ImGui::IsItemActive());
    stage.lines.clear();
    if (in_charge) {
        pointer_.let_go(space);
    } else {
        edit(space);
    }
    stage.frame_selection = false;
    stage.size = size_;
    stage.corner = corner_;
    stage.view = navigation_.view(space);

    list.ChannelsMerge();
    if (space.playback.playing()) {
        const ImU32 color = space.playback.running() ? colors::good : colors::warning;
        list.AddRect(low, high, color, 0, ImDrawFlags_None, ImGui::GetFontSize() / 3);
    }
    ImGui::PopClipRect();
}

void ViewportPanel::show_buttons(const Workspace& space) {
    const float gap = std::floor(0.55F * ImGui::GetFontSize());
    ImGui::SetCursorScreenPos(to_imgui(corner_ + gap));
    if (space.playback.playing()) {
        if (corner_button("Game camera", "Game camera", game_camera_, "See through the game's camera while it runs"))
            game_camera_ = !game_camera_;
        if (game_in_charge(space)) return;
        ImGui::SameLine(0, gap);
    }
    if (corner_button("Move", "Move", tool_ == Tool::Move, "W. Hold Ctrl to snap.")) tool_ = Tool::Move;
    ImGui::SameLine(0, 1);
    if (corner_button("Rotate", "Rotate", tool_ == Tool::Rotate, "E. Hold Ctrl to snap.")) tool_ = Tool::Rotate;
    ImGui::SameLine(0, 1);
    if (corner_button("Scale", "Scale", tool_ == Tool::Scale, "R. Hold Ctrl to snap.")) tool_ = Tool::Scale;
    ImGui::SameLine(0, gap);
    if (corner_button("Local", "Local", local_ || tool_ == Tool::Scale,
                      "X. Use the entity's axes, and not the world's. Scaling always does."))
        local_ = tool_ == Tool::Scale ? local_ : !local_;
    ImGui::SameLine(0, 1);
    if (corner_button("Grid", "Grid", grid_, "G. Show the ground's grid.")) grid_ = !grid_;
}

void ViewportPanel::read_keys(Workspace& space) {
    const ImGuiIO& io = ImGui::GetIO();
    if (ImGui::IsAnyItemActive() || io.WantTextInput || io.KeyMods != ImGuiMod_None) return;
    if (!ImGui::IsWindowHovered() && !ImGui::IsWindowFocused()) return;
    const auto pressed = [](ImGuiKey key) { return ImGui::IsKeyPressed(key, false); };
    if (pressed(ImGuiKey_W)) tool_ = Tool::Move;
    if (pressed(ImGuiKey_E)) tool_ = Tool::Rotate;
    if (pressed(ImGuiKey_R)) tool_ = Tool::Scale;
    if (pressed(ImGuiKey_X)) local_ = !local_;
    if (pressed(ImGuiKey_G)) grid_ = !grid_;
    if (pressed(ImGuiKey_F)) space.stage.frame_selection = true;
}

void ViewportPanel::edit(Workspace& space) {
    read_keys(space);
    if (!pointer_.pressed()) {
        if (space.stage.frame_selection) navigation_.frame(space);
        navigation_.steer(space);
    }
    const Lens lens = lens_now(space);
    std::optional<Handles> shown;
    const auto look = [&] {
        survey(space, lens);
        shown = handles(lens);
        return Sight{lens, pixel_, tops_, markers_, shown ? &*shown : nullptr};
    };
    if (ImGui::IsItemActivated() && !navigation_.steering()) pointer_.press(space, look());
    pointer_.follow(space, look());
    // The game's camera might follow what is dragged, and the handle would then run away from the pointer.
    if (pointer_.dragging()) navigation_.take_over(space);
    space.refresh();

    const Sight sight = look();
    const Painter painter(lens, corner_);
    const bool idle = ImGui::IsItemHovered() && !ImGui::IsItemActive();
    const std::optional<Grip> grip = idle && shown ? shown->grip_at(pixel_) : pointer_.grip();
    const Entity hovered = idle && !grip ? marker_at(space.world, sight) : Entity{};
    if (grid_) add_grid(space, lens);
    paint_scene(space, painter, sight, hovered);
    if (shown && !pointer_.dragging()) painter.handles(*shown, grip);
    pointer_.paint(painter, pixel_);
    if (hovered) painter.label(pixel_ + double{ImGui::GetFontSize()}, space.name_of(hovered), IM_COL32_WHITE);
    accept_drop(space, painter, sight);
}

void ViewportPanel::survey(Workspace& space, const Lens& lens) {
    // Outlines and markers go along with their entities, so a drag costs nothing here.
    if (pointer_.dragging()) return;
    if (renew(selection_seen_, {space.revision(), space.selection.version()})) {
        tops_ = space.selection.tops(space.world);
        outlines_ = outlines_of(space.world, tops_);
        std::erase_if(tops_, [&](Entity entity) { return !space.edits.editable(entity); });
        frame_ = handle_frame(space.world, tops_, space.selection.primary());
    }
    if (renew(markers_seen_, {space.revision(), lens})) markers_ = find_markers(space.world, lens);
}

std::optional<Handles> ViewportPanel::handles(const Lens& lens) const {
    if (!frame_) return std::nullopt;
    const HandleFrame frame = local_ || tool_ == Tool::Scale ? *frame_ : HandleFrame{frame_->pivot};
    return Handles(tool_, frame, lens, (tool_ == Tool::Rotate ? 4.8 : 5.8) * ImGui::GetFontSize());
}

void ViewportPanel::paint_scene(const Workspace& space, const Painter& painter, const Sight& sight,
                                Entity hovered) const {
    const World& world = space.world;
    const auto in = [&](ImU32 color, float thickness) {
        return
            [&painter, color, thickness](glm::dvec3 from, glm::dvec3 to) { painter.wire(from, to, color, thickness); };
    };
    const std::span<const Entity> selected = space.selection.entities();
    for (const Entity entity : selected.last(std::min(selected.size(), most_wired))) {
        collider_wires(world, entity, in(collider_color, 1.2F));
        camera_wires(world, entity, sight.lens.focus / 10, size_.x / size_.y, in(colors::selected, 1));
    }
    // Faint but for the corners, to hide little and leave a box collider of the same size to be seen.
    const auto corners = [&](glm::dvec3 from, glm::dvec3 to) {
        painter.wire(from, to, faded(colors::selected, 0.35));
        painter.wire(from, glm::mix(from, to, 0.22), colors::selected, 2);
        painter.wire(to, glm::mix(to, from, 0.22), colors::selected, 2);
    };
    for (const Outline& outline : outlines_) {
        const auto* const place = world.get<WorldTransform>(outline.carrier);
        if (!place && outline.carrier) continue;
        box_wires(outline.box, place ? *place * outline.within : outline.within, corners);
    }
    for (const Marker& marker : std::views::reverse(markers_)) {
        const ImU32 plain = marker.entity == hovered ? IM_COL32_WHITE : IM_COL32(200, 206, 216, 255);
        if (const std::optional<glm::dvec2> pixel = pixel_of(world, sight.lens, marker.entity))
            painter.marker(marker.kind, *pixel, space.selection.contains(marker.entity) ? colors::selected : plain);
    }
}

void ViewportPanel::accept_drop(Workspace& space, const Painter& painter, const Sight& sight) {
    if (!ImGui::BeginDragDropTarget()) return;
    if (const ImGuiPayload* const payload =
            ImGui::AcceptDragDropPayload(asset_payload, ImGuiDragDropFlags_AcceptPeekOnly)) {
        if (renew(drop_seen_, {space.revision(), sight.lens, pixel_}))
            drop_ = drop_point(space.world, sight.lens, pixel_);
        const double radius = 1.5 * ImGui::GetFontSize() * sight.lens.depth(drop_) / sight.lens.focal;
        const auto draw = [&](glm::dvec3 from, glm::dvec3 to) { painter.wire(from, to, colors::selected, 2); };
        arc_wires(drop_, {radius, 0, 0}, {0, 0, radius}, 1, draw);
        draw(drop_, drop_ + glm::dvec3(0, radius, 0));
        if (payload->IsDelivery()) {
            place(space, space.dragged_asset, Transform::at(drop_));
            ImGui::SetWindowFocus();
        }
    }
    ImGui::EndDragDropTarget();
}

} // namespace
} // namespace orrery::editor::viewport

namespace orrery::editor {

std::unique_ptr<Panel> make_viewport_panel() {
    return std::make_unique<viewport::ViewportPanel>();
}

} // namespace orrery::editor
