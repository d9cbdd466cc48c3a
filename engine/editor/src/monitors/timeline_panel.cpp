#include "panel.h"
#include "readouts.h"
#include "ui.h"

#include <implot.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <vector>

namespace orrery::editor {
namespace {

class TimelinePanel final : public Panel {
public:
    void show(Workspace& space) override {
        show_toolbar(space);
        if (space.playback.playing() && !space.playback.stops().empty()) return show_plot(space);
        centred_notice("timeline", "The game is not playing",
                       "Press Play to time each tick. Then drag here to go back to any checkpoint.");
    }

private:
    /// Maps ticks to pixels and back.
    struct Axis {
        float x_of(std::uint64_t tick) const {
            return low.x + static_cast<float>((static_cast<double>(tick) - first) / (last - first)) * (high.x - low.x);
        }
        double tick_at(float x) const { return first + (x - low.x) / (high.x - low.x) * (last - first); }

        double first = 0;
        double last = 0;
        glm::vec2 low{0};
        glm::vec2 high{0};
    };

    static void scrub(Workspace& space, std::uint64_t tick) {
        if (space.in_gesture()) space.end_gesture();
        space.report(space.playback.scrub(tick));
    }

    static void show_toolbar(Workspace& space) {
        const std::uint64_t now = space.app.schedule().ticks();
        std::optional<std::uint64_t> previous;
        std::optional<std::uint64_t> next;
        for (const Playback::Stop& stop : space.playback.stops()) {
            if (stop.tick < now) previous = stop.tick;
            if (stop.tick > now && !next) next = stop.tick;
        }
        const auto button = [&](const char* name, ImGuiDir direction, std::optional<std::uint64_t> tick) {
            ImGui::BeginDisabled(!tick);
            if (ImGui::ArrowButton(name, direction) && tick) scrub(space, *tick);
            ImGui::EndDisabled();
            mark("timeline", name);
            ImGui::SetItemTooltip("%s checkpoint", name);
        };
        const float em = ImGui::GetFontSize();
        ImGui::PushItemFlag(ImGuiItemFlags_ButtonRepeat, true);
        button("Previous", ImGuiDir_Left, previous);
        ImGui::SameLine(0, em / 5);
        button("Next", ImGuiDir_Right, next);
        ImGui::PopItemFlag();

        const double seconds = static_cast<double>(space.app.schedule().ticks()) * space.app.schedule().step();
        ImGui::SameLine(0, em);
        text("Tick " + count_readout(space.app.schedule().ticks()));
        ImGui::SameLine();
        dim_text(std::format("{:.2f} s", seconds));
        ImGui::SameLine(0, em);
        show_statistics(space.playback);
        show_speed(space.app.clock());
    }

    static void show_statistics(const Playback& playback) {
        if (!playback.playing() || playback.tick_times().empty()) return;
        double sum = 0;
        float most = 0;
        for (const Playback::TickTime& time : playback.tick_times()) {
            sum += time.microseconds;
            most = std::max(most, time.microseconds);
        }
        // At a fixed place, since the width of the tick's number keeps changing.
        ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), 15 * ImGui::GetFontSize()));
        dim_text(std::format("mean {}, max {}, {} checkpoints",
                             duration_readout(sum / static_cast<double>(playback.tick_times().size())),
                             duration_readout(most), playback.stops().size()));
        ImGui::SameLine();
    }

    static void show_speed(FixedStep& clock) {
        constexpr float slowest = 0.05F;
        constexpr float fastest = 8;
        const float em = ImGui::GetFontSize();
        const ImGuiStyle& style = ImGui::GetStyle();
        const float width =
            ImGui::CalcTextSize("Speed1x").x + 9 * em + 2 * (style.ItemSpacing.x + style.FramePadding.x);
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(ImGui::GetContentRegionAvail().x - width, 0.0F));
        dim_text("Speed");
        ImGui::SameLine();
        auto scale = static_cast<float>(clock.time_scale());
        ImGui::SetNextItemWidth(9 * em);
        if (ImGui::SliderFloat("##speed", &scale, slowest, fastest, "%.2fx",
                               ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp) &&
            std::isfinite(scale))
            clock.set_time_scale(scale);
        mark("timeline", "Speed");
        ImGui::SetItemTooltip("Changes how often ticks run, never their length");
        ImGui::SameLine();
        if (ImGui::Button("1x")) clock.set_time_scale(1);
        mark("timeline", "1x");
    }

    void show_plot(Workspace& space) {
        const Playback& playback = space.playback;
        const std::uint64_t now = space.app.schedule().ticks();
        const std::uint64_t first = playback.stops().front().tick;
        std::uint64_t last = std::max(playback.stops().back().tick, now);
        if (!playback.tick_times().empty()) last = std::max(last, playback.tick_times().back().tick);
        last = std::max(last, first + 120);
        const double margin = static_cast<double>(last - first) / 100;
        Axis axis{static_cast<double>(first) - margin, static_cast<double>(last) + margin};
        if (!plot_times(space, axis)) return;

        // ImPlot's own input would pan and zoom, so the plot gets a button instead.
        ImGui::SetCursorScreenPos(to_imgui(axis.low));
        ImGui::InvisibleButton("scrub", to_imgui(axis.high - axis.low));
        mark("timeline", "plot");
        if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return draw_marks(space, axis, std::nullopt);

        const double pointed = axis.tick_at(ImGui::GetMousePos().x);
        const auto away = [&](const auto& entry) { return std::abs(static_cast<double>(entry.tick) - pointed); };
        const Playback::Stop& nearest = *std::ranges::min_element(playback.stops(), {}, away);
        const std::uint64_t tick = nearest.tick;
        if (ImGui::BeginTooltip()) {
            text(std::format("Checkpoint at tick {}, {} entities", count_readout(tick),
                             count_readout(nearest.entities)));
            const auto time = std::ranges::min_element(playback.tick_times(), {}, away);
            if (time != playback.tick_times().end())
                dim_text(
                    std::format("Tick {} took {}", count_readout(time->tick), duration_readout(time->microseconds)));
            ImGui::EndTooltip();
        }
        // Once for each stop that the drag reaches, since a restore is costly, and may fail.
        if (ImGui::IsItemActivated() || (ImGui::IsItemActive() && tick != dragged_to_))
            scrub(space, dragged_to_ = tick);
        draw_marks(space, axis, tick);
    }

    /// Fills in where the axis lies. False if there is no room.
    bool plot_times(Workspace& space, Axis& axis) {
        const float width = ImGui::GetContentRegionAvail().x;
        // A bar for each tick, or where they are narrower than a pixel for the slowest of several.
        const double ticks_per_bar = std::exp2(std::ceil(std::log2(std::max((axis.last - axis.first) / width, 1.0))));
        ticks_.clear();
        milliseconds_.clear();
        double most = 0.01;
        for (const Playback::TickTime& time : space.playback.tick_times()) {
            const double end = std::ceil(static_cast<double>(time.tick) / ticks_per_bar) * ticks_per_bar;
            if (end < axis.first) continue;
            if (ticks_.empty() || ticks_.back() != end) {
                ticks_.insert(ticks_.end(), {end - ticks_per_bar, end});
                milliseconds_.insert(milliseconds_.end(), {0, 0});
            }
            milliseconds_.end()[-2] = milliseconds_.back() = std::max(milliseconds_.back(), time.microseconds / 1000.0);
            most = std::max(most, milliseconds_.back());
        }

        ImPlot::PushStyleVar(ImPlotStyleVar_PlotPadding, ImVec2(ImGui::GetFontSize() / 4, 0));
        ImPlot::PushStyleVar(ImPlotStyleVar_PlotMinSize, ImVec2(1, 1));
        const bool shown =
            ImPlot::BeginPlot("##ticks", {-1, -1}, ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs | ImPlotFlags_NoFrame);
        if (shown) {
            ImPlot::SetupAxes(nullptr, nullptr, ImPlotAxisFlags_NoGridLines | ImPlotAxisFlags_NoTickMarks);
            ImPlot::SetupAxisFormat(ImAxis_X1, "%.0f");
            ImPlot::SetupAxisFormat(ImAxis_Y1, "%g ms");
            // The room below zero is for the checkpoints.
            ImPlot::SetupAxesLimits(axis.first, axis.last, -0.14 * most, 1.15 * most, ImPlotCond_Always);
            const auto count = static_cast<int>(ticks_.size());
            ImPlot::SetNextFillStyle(ImGui::ColorConvertU32ToFloat4(IM_COL32(44, 74, 110, 255)));
            ImPlot::PlotShaded("time", ticks_.data(), milliseconds_.data(), count);
            ImPlot::SetNextLineStyle(ImGui::ColorConvertU32ToFloat4(colors::accent));
            ImPlot::PlotLine("time", ticks_.data(), milliseconds_.data(), count);
            // A tick above this line cannot keep up with the clock.
            const double step = 1000 * space.app.schedule().step();
            ImPlot::SetNextLineStyle(ImGui::ColorConvertU32ToFloat4(colors::failure));
            ImPlot::PlotInfLines("step", &step, 1, ImPlotInfLinesFlags_Horizontal);
            axis.low = to_glm(ImPlot::GetPlotPos());
            axis.high = axis.low + to_glm(ImPlot::GetPlotSize());
            ImPlot::EndPlot();
        }
        ImPlot::PopStyleVar(2);
        return shown && axis.high.x > axis.low.x && axis.high.y > axis.low.y;
    }

    static void draw_marks(Workspace& space, const Axis& axis, std::optional<std::uint64_t> pointed) {
        ImDrawList& list = *ImGui::GetWindowDrawList();
        const float size = ImGui::GetFontSize() / 4;
        const std::uint64_t now = space.app.schedule().ticks();
        const ImU32 dim = ImGui::GetColorU32(ImGuiCol_TextDisabled);
        const std::deque<Playback::Stop>& stops = space.playback.stops();
        const bool crowded = 2.5F * size * static_cast<float>(stops.size()) > axis.high.x - axis.low.x;
        for (const Playback::Stop& stop : stops) {
            const glm::vec2 at(std::round(axis.x_of(stop.tick)), axis.high.y - size - 2);
            // Those ahead are given up when the next tick runs.
            const ImU32 color = stop.tick == pointed ? IM_COL32_WHITE : stop.tick > now ? dim : colors::good;
            crowded ? list.AddRectFilled({at.x, at.y - size}, {at.x + 1, at.y + size}, color)
                    : list.AddNgonFilled(to_imgui(at), size, color, 4);
            if (stop.tick == pointed) list.AddRectFilled({at.x, axis.low.y}, {at.x + 1, at.y - size}, dim);
            mark("timeline", "stop/" + std::to_string(stop.tick), to_imgui(at - size), to_imgui(at + size));
        }
        const float x = std::round(axis.x_of(now));
        list.AddRectFilled({x - 1, axis.low.y}, {x + 1, axis.high.y}, colors::selected);
        list.AddTriangleFilled({x - 1.5F * size, axis.low.y}, {x + 1.5F * size, axis.low.y}, {x, axis.low.y + 2 * size},
                               colors::selected);
    }

    std::uint64_t dragged_to_ = 0;
    // The outline of the bars.
    std::vector<double> ticks_;
    std::vector<double> milliseconds_;
};

} // namespace

std::unique_ptr<Panel> make_timeline_panel() {
    return std::make_unique<TimelinePanel>();
}

} // namespace orrery::editor
