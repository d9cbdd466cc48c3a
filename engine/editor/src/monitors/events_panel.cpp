#include "events_history.h"
#include "panel.h"
#include "readouts.h"
#include "ui.h"

#include <implot.h>

#include <algorithm>
#include <array>
#include <format>
#include <utility>

namespace orrery::editor {
namespace {

class EventsPanel final : public Panel {
public:
    void after_tick(Workspace& space) override {
        history_.record(space.app.schedule().ticks(), space.app.events(), space.app.alerts());
    }

    void show(Workspace& space) override {
        history_.refresh(space.app.events(), space.app.alerts());
        show_summary(space.app.alerts());
        const float width = ImGui::GetContentRegionAvail().x;
        show_table(std::min(std::max(41 * ImGui::GetFontSize(), 0.5F * width), 0.7F * width));
        ImGui::SameLine();
        show_plot();
    }

private:
    using Row = EventHistory::Row;

    struct Look {
        const char* name;
        ImU32 color;
    };
    static constexpr std::array<Look, 4> looks{{{"P0 Alerts", colors::failure},
                                                {"P1 Physics", colors::good},
                                                {"P2 Logic", colors::accent},
                                                {"P3 Render", IM_COL32(190, 140, 235, 255)}}};

    void show_summary(const Alerts& alerts) {
        ImGui::Checkbox("Unused channels", &with_unused_);
        mark("events", "Unused");
        ImGui::SameLine(0, 1.5F * ImGui::GetFontSize());
        const EventBudget& budget = history_.budget();
        dim_text("Budget");
        ImGui::SameLine();
        text(budget.events_per_tick == 0
                 ? "none"
                 : std::format("{} a tick, aging {}", count_readout(budget.events_per_tick), budget.aging));
        ImGui::SameLine(0, 1.5F * ImGui::GetFontSize());
        dim_text("Alerts");
        ImGui::SameLine();
        const AlertReport report = alerts.report();
        text(report.dropped + report.floods > 0 ? colors::warning : ImGui::GetColorU32(ImGuiCol_Text),
             std::format("{} raised, {} coalesced, {} dropped, {} floods", count_readout(report.raised),
                         count_readout(report.coalesced), count_readout(report.dropped), count_readout(report.floods)));
        if (const Result<> health = alerts.health(); !health) {
            ImGui::SameLine(0, ImGui::GetFontSize());
            text(colors::failure, health.error().message);
        }
    }

    void show_table(float width) {
        constexpr std::array<std::pair<const char*, float>, 6> figures{
            {{"Per tick", 3.8F}, {"Sent", 5}, {"Queued", 3.8F}, {"Peak", 3.6F}, {"Dropped", 4.2F}, {"Limit", 4.6F}}};
        if (!ImGui::BeginTable("channels", figures.size() + 1,
                               ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg | ImGuiTableFlags_PadOuterX, {width, 0}))
            return;
        ImGui::TableSetupColumn("Channel", ImGuiTableColumnFlags_WidthStretch);
        for (const auto& [name, ems] : figures)
            ImGui::TableSetupColumn(name, ImGuiTableColumnFlags_WidthFixed, ems * ImGui::GetFontSize());
        ImGui::TableSetupScrollFreeze(0, 1);
        ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
        ImGui::TableNextColumn();
        text("Channel");
        for (const auto& figure : figures) {
            ImGui::TableNextColumn();
            right_readout(figure.first);
        }
        for (std::size_t priority = 0; priority < looks.size(); ++priority) {
            const EventHistory::Bucket& bucket = history_.buckets()[priority];
            show_row(bucket.total, priority);
            for (const Row* const channel : bucket.channels) {
                if (with_unused_ || channel->report.sent > 0 || channel == chosen_) show_row(*channel, priority);
            }
        }
        ImGui::EndTable();
    }

    bool is_bucket(const Row& row, std::size_t priority) const { return &row == &history_.buckets()[priority].total; }

    std::string name_of(const Row& row, std::size_t priority) const {
        return is_bucket(row, priority) ? looks[priority].name : unqualified_name(row.report.name);
    }

    void show_row(const Row& row, std::size_t priority) {
        const bool bucket = is_bucket(row, priority);
        const std::string name = name_of(row, priority);
        const ChannelReport& report = row.report;
        ImGui::TableNextRow();
        ImGui::TableNextColumn();
        ImGui::PushID(&row);
        if (ImGui::Selectable("##row", chosen_ == &row, ImGuiSelectableFlags_SpanAllColumns)) {
            chosen_ = chosen_ == &row ? nullptr : &row;
            chosen_priority_ = priority;
        }
        ImGui::PopID();
        mark("events", "row/" + name);
        if (!bucket && ImGui::IsItemHovered(ImGuiHoveredFlags_ForTooltip)) show_tooltip(row);
        ImGui::SameLine(0, bucket ? 0 : 1.6F * ImGui::GetFontSize());
        if (bucket) color_key(looks[priority].color);
        text(name);

        const ImU32 plain = ImGui::GetColorU32(ImGuiCol_Text);
        const ImU32 dim = ImGui::GetColorU32(ImGuiCol_TextDisabled);
        const auto figure = [&](std::uint64_t count, ImU32 color) {
            ImGui::TableNextColumn();
            right_readout(count_readout(count), count > 0 ? color : dim);
        };
        const auto filling = [&](std::uint64_t depth) {
            return !bucket && depth > report.options.limit - report.options.limit / 4 ? colors::warning : plain;
        };
        const float rate = row.rate();
        ImGui::TableNextColumn();
        right_readout(std::format("{:.{}f}", rate, rate < 100 ? 2 : 0), rate > 0 ? plain : dim);
        figure(report.sent, plain);
        priority > 0 ? figure(report.depth, filling(report.depth)) : void(ImGui::TableNextColumn());
        bucket ? void(ImGui::TableNextColumn()) : figure(report.max_depth, filling(report.max_depth));
        figure(report.dropped, colors::warning);
        if (!bucket) figure(report.options.limit, dim);
    }

    static void show_tooltip(const Row& row) {
        if (!ImGui::BeginTooltip()) return;
        text(row.report.name);
        ImGui::Separator();
        if (ImGui::BeginTable("facts", 2, ImGuiTableFlags_SizingFixedFit)) {
            readout_row("Past its limit", row.report.options.overflow == ChannelOverflow::Fail
                                              ? "Reliable: the run stops"
                                              : "Lossy: the oldest are dropped");
            readout_row("Held by the budget", count_readout(row.held));
            readout_row("Longest held", count_readout(row.report.max_age) + " ticks");
            ImGui::EndTable();
        }
        ImGui::EndTooltip();
    }

    void show_plot() const {
        const std::size_t ticks = history_.buckets()[0].total.per_tick.size();
        if (ticks == 0) return centred_notice("events", "No tick has run", "Play to plot the events of each.");
        std::vector<std::pair<const Row*, std::size_t>> lines;
        if (chosen_) lines.emplace_back(chosen_, chosen_priority_);
        for (std::size_t priority = looks.size(); !chosen_ && priority-- > 0;) {
            const Row& total = history_.buckets()[priority].total;
            if (total.report.sent > 0) lines.emplace_back(&total, priority);
        }
        float most = 4;
        for (const auto& line : lines) {
            for (const float count : line.first->per_tick) most = std::max(most, count);
        }

        ImPlot::PushStyleVar(ImPlotStyleVar_PlotPadding, ImVec2(ImGui::GetFontSize() / 4, 0));
        ImPlot::PushStyleVar(ImPlotStyleVar_PlotMinSize, ImVec2(1, 1));
        if (ImPlot::BeginPlot("##rates", {-1, -1},
                              ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs | ImPlotFlags_NoFrame)) {
            const auto last = static_cast<double>(history_.last_tick());
            const double first = last + 1 - static_cast<double>(ticks);
            ImPlot::SetupAxes(nullptr, nullptr, ImPlotAxisFlags_NoGridLines);
            ImPlot::SetupAxisFormat(ImAxis_X1, "%.0f");
            ImPlot::SetupAxesLimits(first, std::max(last, first + 60), 0, 1.25 * most, ImPlotCond_Always);
            for (const auto& [row, priority] : lines) {
                const auto count = static_cast<int>(row->per_tick.size());
                ImPlot::SetNextLineStyle(ImGui::ColorConvertU32ToFloat4(looks[priority].color));
                ImPlot::PlotLine(looks[priority].name, row->per_tick.data(), count, 1, last + 1 - count);
            }
            if (const double budget = history_.budget().events_per_tick; budget > 0) {
                ImPlot::SetNextLineStyle(ImGui::ColorConvertU32ToFloat4(colors::warning));
                ImPlot::PlotInfLines("budget", &budget, 1, ImPlotInfLinesFlags_Horizontal);
                const ImVec2 end = ImPlot::PlotToPixels(ImPlot::GetPlotLimits().X.Max, budget);
                const ImVec2 size = ImGui::CalcTextSize("budget ");
                if (budget <= most)
                    ImPlot::GetPlotDrawList()->AddText({end.x - size.x, end.y - size.y}, colors::warning, "budget");
            }
            const std::string subject = chosen_ ? name_of(*chosen_, chosen_priority_) : "Events";
            const glm::vec2 corner = to_glm(ImPlot::GetPlotPos());
            ImPlot::GetPlotDrawList()->AddText(to_imgui(corner + glm::vec2(0.4F, 0.15F) * ImGui::GetFontSize()),
                                               ImGui::GetColorU32(ImGuiCol_TextDisabled),
                                               (subject + " per tick").c_str());
            mark("events", "plot/" + subject, to_imgui(corner), to_imgui(corner + to_glm(ImPlot::GetPlotSize())));
            ImPlot::EndPlot();
        }
        ImPlot::PopStyleVar(2);
    }

    EventHistory history_;
    const Row* chosen_ = nullptr; // It is plotted alone.
    std::size_t chosen_priority_ = 0;
    bool with_unused_ = false;
};

} // namespace

std::unique_ptr<Panel> make_events_panel() {
    return std::make_unique<EventsPanel>();
}

} // namespace orrery::editor
