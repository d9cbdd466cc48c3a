#include "panel.h"
#include "readouts.h"
#include "systems_graph.h"
#include "ui.h"

#include <algorithm>
#include <array>
#include <format>
#include <numeric>

namespace orrery::editor {
namespace {

class SystemsPanel final : public Panel {
public:
    void show(Workspace& space) override {
        if (model_.update(space.app.schedule())) graph_.outdate();
        if (!model_.failure.empty()) return centred_notice("systems", "The systems cannot be ordered", model_.failure);
        show_toolbar();
        as_table_ ? show_table() : graph_.show(model_);
    }

private:
    enum Column : std::uint8_t { Order, System, InPhase, Mean, Max, Share, Runs, Traits, ColumnCount };

    void show_toolbar() {
        for (const bool table : {false, true}) {
            const char* const label = table ? "Table" : "Graph";
            if (ImGui::RadioButton(label, as_table_ == table)) as_table_ = table;
            mark("systems", label);
            ImGui::SameLine();
        }
        ImGui::BeginDisabled(as_table_);
        if (ImGui::Button("Fit")) graph_.fit();
        ImGui::EndDisabled();
        mark("systems", "Fit");
        ImGui::SetItemTooltip("Show the whole graph. Drag to scroll, and use the wheel to zoom.");
        ImGui::SameLine(0, ImGui::GetFontSize());
        const std::string count = count_readout(model_.graph.nodes.size());
        text(model_.total_us > 0 ? std::format("{} systems, {} a tick", count, duration_readout(model_.total_us))
                                 : count + " systems, not yet timed");
        ImGui::SetItemTooltip("The sum of the recent means, over all threads");
        if (!as_table_) SystemsGraph::show_legend();
    }

    double share(std::size_t node) const {
        return model_.total_us > 0 ? model_.times[node].mean_us / model_.graph.nodes[node].period / model_.total_us : 0;
    }

    bool precedes(std::size_t first, std::size_t second, int column) const {
        switch (column) {
        case System: return model_.graph.nodes[first].name < model_.graph.nodes[second].name;
        case Mean: return model_.times[first].mean_us < model_.times[second].mean_us;
        case Max: return model_.times[first].max_us < model_.times[second].max_us;
        case Share: return share(first) < share(second);
        case Runs: return model_.times[first].runs < model_.times[second].runs;
        default: return first < second;
        }
    }

    void sort_rows(const ImGuiTableSortSpecs& specs, bool pointed_at) {
        // Rows that changed places with each tick could not be pointed at.
        if (pointed_at && !specs.SpecsDirty && rows_.size() == model_.graph.nodes.size()) return;
        rows_.resize(model_.graph.nodes.size());
        std::iota(rows_.begin(), rows_.end(), 0);
        if (specs.SpecsCount == 0) return;
        const bool ascending = specs.Specs->SortDirection == ImGuiSortDirection_Ascending;
        std::ranges::stable_sort(rows_, [&](std::size_t first, std::size_t second) {
            return precedes(ascending ? first : second, ascending ? second : first, specs.Specs->ColumnIndex);
        });
    }

    void show_table() {
        struct Heading {
            const char* name;
            float width;
            ImGuiTableColumnFlags flags = ImGuiTableColumnFlags_PreferSortDescending;
        };
        constexpr std::array<Heading, ColumnCount> headings{{{"Order", 3.6F, ImGuiTableColumnFlags_DefaultSort},
                                                             {"System", 13, 0},
                                                             {"Phase", 6, 0},
                                                             {"Mean", 4.4F},
                                                             {"Max", 4.4F},
                                                             {"Share", 8},
                                                             {"Runs", 4.4F},
                                                             {"How it runs", 0, ImGuiTableColumnFlags_NoSort}}};
        if (!ImGui::BeginTable("systems", ColumnCount,
                               ImGuiTableFlags_Sortable | ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg |
                                   ImGuiTableFlags_Resizable | ImGuiTableFlags_PadOuterX))
            return;
        for (const Heading& heading : headings) {
            const int sizing =
                heading.width > 0 ? ImGuiTableColumnFlags_WidthFixed : ImGuiTableColumnFlags_WidthStretch;
            ImGui::TableSetupColumn(heading.name, heading.flags | sizing, heading.width * ImGui::GetFontSize());
        }
        ImGui::TableSetupScrollFreeze(0, 1);
        ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
        for (const Heading& heading : headings) {
            ImGui::TableNextColumn();
            ImGui::TableHeader(heading.name);
            mark("systems", std::string("column/") + heading.name);
        }
        if (ImGuiTableSortSpecs* const specs = ImGui::TableGetSortSpecs()) {
            sort_rows(*specs, ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem));
            specs->SpecsDirty = false;
        }
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(rows_.size()));
        while (clipper.Step()) {
            for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) show_row(rows_[row]);
        }
        ImGui::EndTable();
    }

    void show_row(std::size_t node) {
        const std::string& name = model_.graph.nodes[node].name;
        const detail::RecentTime& time = model_.times[node];
        ImGui::TableNextRow();
        ImGui::TableNextColumn();
        if (ImGui::Selectable(std::to_string(node + 1).c_str(), name == model_.chosen,
                              ImGuiSelectableFlags_SpanAllColumns | ImGuiSelectableFlags_AllowDoubleClick)) {
            model_.chosen = name;
            graph_.look_at_chosen();
            as_table_ = !ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        }
        mark("systems", "row/" + name);
        if (ImGui::IsItemHovered(ImGuiHoveredFlags_ForTooltip)) show_system_tooltip(model_, node);
        ImGui::TableNextColumn();
        text(name);
        ImGui::TableNextColumn();
        dim_text(model_.phase(node));
        for (const double microseconds : {time.mean_us, time.max_us}) {
            ImGui::TableNextColumn();
            right_readout(time.runs > 0 ? duration_readout(microseconds) : "-");
        }
        ImGui::TableNextColumn();
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        const auto width = static_cast<float>(share(node) * ImGui::GetContentRegionAvail().x);
        ImGui::GetWindowDrawList()->AddRectFilled(corner, {corner.x + width, corner.y + ImGui::GetFontSize()},
                                                  system_heat_color(model_.heat(node)));
        right_readout(time.runs > 0 ? std::format("{:.1f}%", 100 * share(node)) : "-");
        ImGui::TableNextColumn();
        right_readout(count_readout(time.runs));
        ImGui::TableNextColumn();
        dim_text(model_.traits(node));
    }

    SystemsModel model_;
    SystemsGraph graph_;
    std::vector<std::size_t> rows_;
    bool as_table_ = false;
};

} // namespace

std::unique_ptr<Panel> make_systems_panel() {
    return std::make_unique<SystemsPanel>();
}

} // namespace orrery::editor
