#include "browser.h"
#include "commands.h"
#include "dragged.h"
#include "edits.h"
#include "listing.h"
#include "panel.h"
#include "saving.h"
#include "ui.h"

#include <orrery/assets/detail/asset_access.h>

#include <imgui_internal.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace orrery::editor {
namespace {

struct AssetLook {
    const char* singular;
    const char* plural;
    listing::Icon icon;
    ImU32 color;
};

AssetLook look_of_asset(CatalogEntry::Kind kind) {
    constexpr ImU32 grey = IM_COL32(176, 180, 188, 255);
    constexpr std::array<AssetLook, 5> looks{{{"Folder", "Files", listing::Icon::Folder, IM_COL32(206, 174, 108, 255)},
                                              {"Model", "Models", listing::Icon::Layers, grey},
                                              {"Prefab", "Prefabs", listing::Icon::SolidBox, colors::overridden},
                                              {"Mesh", "Meshes", listing::Icon::Box, grey},
                                              {"Asset", "Other", listing::Icon::Page, grey}}};
    return looks[static_cast<std::size_t>(kind)];
}

/// A selectable row with an icon, a label and perhaps a note. Returns whether it was clicked.
bool asset_row(CatalogEntry::Kind kind, std::string_view label, bool chosen, float width, std::string_view note,
               ImU32 note_color) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float height = listing::row_height();
    const bool clicked = ImGui::InvisibleButton("row", {std::max(width, 1.0F), height});
    if (chosen || ImGui::IsItemHovered()) {
        ImGui::GetWindowDrawList()->AddRectFilled(
            corner, ImGui::GetItemRectMax(), ImGui::GetColorU32(chosen ? ImGuiCol_Header : ImGuiCol_FrameBgHovered),
            ImGui::GetStyle().FrameRounding);
    }
    const float margin = ImGui::GetStyle().FramePadding.x;
    float right = corner.x + width - margin;
    if (!note.empty()) right = listing::draw_note(note, {right, corner.y}, note_color) - margin;
    listing::draw_icon(look_of_asset(kind).icon, {corner.x + margin / 2, corner.y}, look_of_asset(kind).color);
    listing::draw_label(label, {corner.x + margin + height, corner.y}, right, ImGui::GetColorU32(ImGuiCol_Text));
    return clicked;
}

class AssetsPanel final : public Panel {
public:
    void show(Workspace& space) override {
        browser_.update(space, ImGui::GetTime());
        if (ImGui::BeginChild("shelves", {ImGui::GetFontSize() * 9, 0})) show_shelves();
        ImGui::EndChild();
        ImGui::SameLine();
        ImGui::BeginGroup();
        show_toolbar(space);
        browser_.update(space, ImGui::GetTime());
        described_ = nullptr;
        if (ImGui::BeginChild("entries", {0, -listing::row_height() - ImGui::GetStyle().ItemSpacing.y}))
            show_entries(space);
        ImGui::EndChild();
        accept_entity(space);
        show_footer(space);
        ImGui::EndGroup();
        if (saving_.show(space, browser_.folder())) {
            entering_ = browser_.folder();
            browser_.refresh();
        }
        if (entering_) browser_.open_folder(*std::exchange(entering_, std::nullopt));
    }

private:
    using Kind = CatalogEntry::Kind;

    void show_shelves() {
        ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
        for (const Kind kind : {Kind::Folder, Kind::Model, Kind::Prefab, Kind::Mesh, Kind::Other}) {
            const char* const label = look_of_asset(kind).plural;
            const bool files = kind == Kind::Folder;
            const bool chosen = !browser_.searching() && browser_.shelf().value_or(Kind::Folder) == kind;
            const std::string count = files ? "" : std::to_string(browser_.count_in_store(kind));
            ImGui::PushID(label);
            if (asset_row(kind, label, chosen, ImGui::GetContentRegionAvail().x, count,
                          ImGui::GetColorU32(ImGuiCol_TextDisabled)))
                files ? browser_.open_folder(browser_.folder()) : browser_.open_shelf(kind);
            mark("assets/shelf", label);
            ImGui::PopID();
            if (!files) continue;
            ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetColorU32(ImGuiCol_TextDisabled));
            ImGui::SeparatorText("In memory");
            ImGui::PopStyleColor();
        }
        ImGui::PopStyleVar();
    }

    void show_toolbar(Workspace& space) {
        const ImGuiStyle& style = ImGui::GetStyle();
        constexpr std::array labels{"Refresh", "Reload prefabs", "Save as prefab"};
        const float search_width = ImGui::GetFontSize() * 11;
        float tools_width = search_width + style.ItemSpacing.x;
        for (const char* const label : labels)
            tools_width += ImGui::CalcTextSize(label).x + style.FramePadding.x * 2 + style.ItemSpacing.x;
        const float path_width = std::max(ImGui::GetContentRegionAvail().x - tools_width, ImGui::GetFontSize() * 4);
        if (ImGui::BeginChild("path", {path_width, ImGui::GetFrameHeight()}, 0, ImGuiWindowFlags_NoScrollbar))
            show_path(space);
        ImGui::EndChild();

        ImGui::SameLine();
        listing::search_field(browser_.search, "Search all assets", search_width);
        mark("assets", "(search)");
        const auto button = [](const char* label, const char* tip) {
            ImGui::SameLine();
            const bool pressed = ImGui::Button(label);
            mark("assets/tool", label);
            ImGui::SetItemTooltip("%s", tip);
            return pressed;
        };
        if (button(labels[0], "Read the folders anew")) browser_.refresh();
        // Stopping would bring back the old parts, which would then count as overrides.
        ImGui::BeginDisabled(space.playback.playing());
        if (button(labels[1], "Read the prefabs anew, and update their instances")) reload_all_prefabs(space);
        ImGui::EndDisabled();
        ImGui::BeginDisabled(space.selection.entities().size() != 1);
        if (button(labels[2], "Write the one selected entity and its descendants to this folder"))
            saving_.open(space, space.selection.primary());
        ImGui::EndDisabled();
    }

    void show_path(Workspace& space) {
        ImGui::AlignTextToFramePadding();
        if (browser_.searching()) return dim_text("In all folders, and in memory");
        if (browser_.shelf()) return dim_text("Loaded from files, or made by the game");
        std::filesystem::path reached;
        const auto crumb = [&](const std::string& name) {
            ImGui::PushID(reached.c_str());
            const float margin = ImGui::GetStyle().FramePadding.x;
            const ImVec2 corner = ImGui::GetCursorScreenPos();
            const float width = ImGui::CalcTextSize(name.c_str()).x + margin * 2;
            if (ImGui::InvisibleButton("crumb", {width, ImGui::GetFrameHeight()})) entering_ = reached;
            mark("assets/path", reached.string());
            const bool bright = ImGui::IsItemHovered() || reached == browser_.folder();
            listing::draw_label(name,
                                {corner.x + margin, corner.y + (ImGui::GetFrameHeight() - listing::row_height()) / 2},
                                corner.x + width, ImGui::GetColorU32(bright ? ImGuiCol_Text : ImGuiCol_TextDisabled));
            ImGui::PopID();
        };
        crumb(space.app.assets().root().filename().string());
        for (const std::filesystem::path& part : browser_.folder()) {
            ImGui::SameLine(0, 0);
            dim_text("/");
            ImGui::SameLine(0, 0);
            reached /= part;
            crumb(part.string());
        }
        // Of a path that is too long, the end matters more, unless the user is reaching for the start.
        if (!ImGui::IsWindowHovered()) ImGui::SetScrollHereX(1);
    }

    void show_entries(Workspace& space) {
        const std::span<const CatalogEntry> entries = browser_.entries();
        if (entries.empty() && browser_.caveat().empty()) {
            dim_text(browser_.searching() ? "Nothing matches"
                     : browser_.shelf()   ? "None is in memory"
                                          : "This folder has no models (.gltf, .glb, .fbx, .obj) and no scenes");
        }
        const float room = ImGui::GetContentRegionAvail().x;
        const float narrowest = ImGui::GetFontSize() * (browser_.searching() ? 19.0F : 15.0F);
        const auto columns = static_cast<std::size_t>(std::max(1.0F, room / narrowest));
        const float gap = ImGui::GetFontSize();
        const float width = std::floor((room + gap) / static_cast<float>(columns) - gap);
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>((entries.size() + columns - 1) / columns), listing::row_height());
        while (clipper.Step()) {
            const std::size_t end = std::min(entries.size(), clipper.DisplayEnd * columns);
            for (std::size_t index = clipper.DisplayStart * columns; index < end; ++index) {
                if (index % columns > 0) ImGui::SameLine(0, gap);
                show_entry(space, entries[index], width);
            }
        }
        const bool has_keys = ImGui::IsWindowFocused() && !ImGui::IsAnyItemActive() && !space.stage.game_has_keys;
        if (has_keys && ImGui::IsKeyPressed(ImGuiKey_Backspace, false) && !browser_.shelf())
            entering_ = browser_.folder().parent_path();
    }

    void show_entry(Workspace& space, const CatalogEntry& entry, float width) {
        const Assets& assets = space.app.assets();
        const std::uint64_t bits = browser_.bits_of(entry);
        const bool in_folder = !browser_.shelf() && !browser_.searching();
        const std::string_view label = std::string_view(entry.name).substr(in_folder ? entry.name.rfind('/') + 1 : 0);
        std::pair<std::string_view, ImU32> note;
        if (assets.state(bits) == LoadState::Loading) {
            note = {"loading", colors::accent};
        } else if (assets.state(bits) == LoadState::Failed) {
            note = {"failed", colors::failure};
        } else if (!assets.error(bits).empty()) {
            note = {"outdated", colors::warning};
        } else if (entry.kind == Kind::Prefab && assets.root() / entry.name == space.document.path()) {
            note = {"open", ImGui::GetColorU32(ImGuiCol_TextDisabled)};
        }

        ImGui::PushID(static_cast<int>(entry.kind));
        ImGui::PushID(std::to_string(std::hash<std::string>()(entry.name)).c_str()); // A name may hold ###.
        ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
        asset_row(entry.kind, label, entry.name == chosen_, width, note.first, note.second);
        ImGui::PopStyleVar();
        mark("assets", label);
        if (!note.first.empty()) mark("assets", std::string(label).append("/").append(note.first));
        if (ImGui::IsItemHovered() || (!described_ && entry.name == chosen_)) described_ = &entry;
        if (ImGui::IsItemActivated()) {
            // The first click of two may have been on a folder, whose place this has taken.
            const bool again = std::exchange(chosen_, entry.name) == entry.name;
            if (again && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) use(space, entry);
        }
        if (ImGui::IsItemActive()) offer_drag(space, entry);
        ImGui::PopID();
        ImGui::PopID();
    }

    void use(Workspace& space, const CatalogEntry& entry) {
        if (entry.kind == Kind::Folder) return void(entering_ = entry.name);
        const Result<Placeable> asset = placeable_of(space.app.assets(), entry);
        if (space.report(asset))
            place(space, *asset, Transform::at(space.stage.view.value_or(space.stage.drawn).target));
    }

    static void offer_drag(Workspace& space, const CatalogEntry& entry) {
        if (ImGui::IsKeyPressed(ImGuiKey_Escape)) {
            ImGui::ClearDragDrop();
            return ImGui::ClearActiveID();
        }
        const Result<Placeable> asset = placeable_of(space.app.assets(), entry);
        const bool loaded = space.app.assets().state(entry.bits) == LoadState::Ready;
        if ((!asset && !loaded) || !ImGui::BeginDragDropSource()) return;
        if (asset) {
            space.dragged_asset = *asset;
            ImGui::SetDragDropPayload(asset_payload, nullptr, 0);
        } else {
            const DraggedAsset dragged{entry.bits, entry.type};
            ImGui::SetDragDropPayload(loaded_asset_payload, &dragged, sizeof dragged);
        }
        text(asset ? asset->name : entry.name);
        ImGui::EndDragDropSource();
    }

    /// Describes the entry under the mouse, or else the chosen one.
    void show_footer(Workspace& space) {
        const Assets& assets = space.app.assets();
        std::string line = browser_.caveat();
        ImU32 color = line.empty() ? ImGui::GetColorU32(ImGuiCol_TextDisabled) : colors::warning;
        if (described_) {
            const std::uint64_t bits = browser_.bits_of(*described_);
            line = assets.error(bits);
            color = line.empty() ? ImGui::GetColorU32(ImGuiCol_TextDisabled) : colors::failure;
            if (line.empty()) line = describe(assets, *described_, bits);
        } else if (line.empty()) {
            line = "Drag an asset into the view, the hierarchy or a field, or double-click it";
        }
        if (const std::string root = (assets.root() / "").string(); line.starts_with(root)) line.erase(0, root.size());
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        const float width = ImGui::GetContentRegionAvail().x;
        ImGui::Dummy({width, listing::row_height()});
        mark("assets/footer", line);
        listing::draw_label(line, corner, corner.x + width, color);
        if (!ImGui::BeginItemTooltip()) return;
        ImGui::PushTextWrapPos(ImGui::GetFontSize() * 40);
        text(line);
        ImGui::PopTextWrapPos();
        ImGui::EndTooltip();
    }

    static std::string describe(const Assets& assets, const CatalogEntry& entry, std::uint64_t bits) {
        std::string line = entry.name + "  |  ";
        line += entry.kind == Kind::Other ? entry.type->name : look_of_asset(entry.kind).singular;
        if (const Model* const model = assets.get(Handle<Model>(bits))) {
            line += "  |  nodes " + std::to_string(model->nodes.size()) + ", meshes " +
                    std::to_string(model->meshes.size()) + ", clips " + std::to_string(model->clips.size());
            if (!model->warnings.empty()) line += "  |  " + model->warnings.front();
        }
        if (assets.state(bits) == LoadState::Ready && detail::AssetAccess::source(assets, bits).file.empty())
            line += "  |  made by the game";
        return line;
    }

    void accept_entity(Workspace& space) {
        if (!ImGui::BeginDragDropTarget()) return;
        Entity dropped;
        if (const ImGuiPayload* const payload = ImGui::AcceptDragDropPayload(entity_payload))
            std::memcpy(&dropped, payload->Data, sizeof dropped);
        ImGui::EndDragDropTarget();
        if (dropped) saving_.open(space, dropped);
    }

    AssetBrowser browser_;
    std::string chosen_;
    const CatalogEntry* described_ = nullptr;       // Within one frame.
    std::optional<std::filesystem::path> entering_; // Waits for the frame's end, since entries are in use until then.
    SavePrefabPopup saving_;
};

} // namespace

std::unique_ptr<Panel> make_assets_panel() {
    return std::make_unique<AssetsPanel>();
}

} // namespace orrery::editor
