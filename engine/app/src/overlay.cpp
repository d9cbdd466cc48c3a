#include <orrery/app/detail/overlay.h>

#ifdef ORRERY_WITH_WINDOW

#include "hud.h"

#include <orrery/app/detail/imgui_painter.h>

#include <imgui.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace orrery::detail {
namespace {

void show_systems(const RunStatus& status) {
    if (!ImGui::CollapsingHeader("Systems", ImGuiTreeNodeFlags_DefaultOpen)) return;
    if (!ImGui::BeginTable("systems", 3, ImGuiTableFlags_RowBg | ImGuiTableFlags_SizingFixedFit)) return;
    for (const SystemTime& system : status.systems) {
        ImGui::TableNextColumn();
        ImGui::TextDisabled("%s", system.phase.c_str());
        ImGui::TableNextColumn();
        ImGui::TextUnformatted(system.name.c_str());
        ImGui::TableNextColumn();
        ImGui::Text("%8.1f us", system.mean_us);
    }
    ImGui::EndTable();
}

ImVec2 point(glm::vec2 vector) {
    return {vector.x, vector.y};
}

/// Undoes what the vertex shader does to a colour.
ImU32 packed(glm::vec4 linear) {
    const auto unit = [](float value) { return value > 0 ? std::min(value, 1.0F) : 0; };
    const auto encoded = [&](float value) { return std::pow(unit(value), 1 / 2.2F); };
    return ImGui::ColorConvertFloat4ToU32({encoded(linear.r), encoded(linear.g), encoded(linear.b), unit(linear.a)});
}

void paint(ImDrawList& list, const HudBar& bar, const HudItem& item, float unit) {
    const glm::vec2 size = bar.size * unit;
    const glm::vec2 low = item.position - size * item.pivot;
    const float rounding = bar.rounding > 0 ? std::min({bar.rounding * unit, size.x / 2, size.y / 2}) : 0;
    list.AddRectFilled(point(low), point(low + size), packed(bar.background), rounding);
    if (!(bar.fill > 0)) return;

    // The background shows as a rim. The fill is cut off, not shrunk, so that its left end keeps its shape.
    const float rim = std::min({size.x / 7, size.y / 7, 3 * unit});
    const glm::vec2 from = low + rim;
    const glm::vec2 to = low + size - rim;
    const float inner = std::max(rounding - rim, 0.0F);
    const float end = std::ceil(glm::mix(from.x, to.x, std::min(bar.fill, 1.0F)));
    list.PushClipRect({0, 0}, {end, ImGui::GetIO().DisplaySize.y}, true);
    list.AddRectFilled(point(from), point(to), packed(bar.color), inner);
    list.AddRectFilled(point(from), {to.x, glm::mix(from.y, to.y, 0.42F)}, packed({1, 1, 1, 0.09F * bar.color.a}),
                       inner, ImDrawFlags_RoundCornersTop);
    list.PopClipRect();
}

// The font is made of square dots, 13 to a line. It is rasterised at whole pixels to a dot and scaled from there, so
// that text has the same shape at any size, and a size that changes in every frame makes no new glyphs.
void paint(ImDrawList& list, const HudText& text, const HudItem& item, float unit) {
    constexpr float dots = 13;
    constexpr float spacing = 1.1F; // Or bold letters would touch.
    constexpr std::size_t max_bytes = 4096;
    ImFont& font = *ImGui::GetFont();
    const float height = text.size * unit;
    const float dot = height / dots;
    const float raster = dots * std::clamp(std::ceil(dot), 1.0F, 12.0F);
    const float zoom = height / raster;
    const std::string_view all = std::string_view(text.text).substr(0, max_bytes);
    const auto lines = static_cast<float>(std::ranges::count(all, '\n') + 1);

    const auto stamp = [&](glm::vec2 shift, glm::vec4 color) {
        if (!(color.a > 0)) return;
        float top = std::round(item.position.y - lines * height * item.pivot.y);
        for (const auto part : std::views::split(all, '\n')) {
            const float y = std::exchange(top, top + height);
            if (part.empty()) continue;
            const char* const begin = part.data();
            const float width = font.CalcTextSizeA(raster, FLT_MAX, 0, begin, begin + part.size()).x * zoom * spacing;
            const glm::vec2 corner = glm::vec2(std::round(item.position.x - width * item.pivot.x), y) + shift * dot;
            const int first = list.VtxBuffer.Size;
            font.RenderText(&list, raster, {0, 0}, packed(color), {-1e9F, -1e9F, 1e9F, 1e9F}, begin,
                            begin + part.size());
            for (int index = first; index < list.VtxBuffer.Size; index += 4) {
                const std::span glyph(&list.VtxBuffer[index], 4);
                const float gap = (glyph[0].pos.x + glyph[2].pos.x) / 2 * (spacing - 1);
                for (ImDrawVert& vertex : glyph)
                    vertex.pos = point(corner + glm::vec2(vertex.pos.x + gap, vertex.pos.y) * zoom);
            }
        }
    };
    // Several stamps cover each pixel, and together should be as opaque as the colour says.
    const auto thinned = [](glm::vec4 color, float alpha, float layers) {
        return glm::vec4(glm::vec3(color), 1 - std::pow(1 - std::clamp(alpha, 0.0F, 1.0F), 1 / layers));
    };
    const glm::vec4 outline = thinned(text.outline, text.outline.a * text.color.a, 3);
    // It is thicker below, as a shadow.
    for (const float y : {-0.7F, 0.2F, 1.1F}) {
        for (const float x : {-0.95F, 0.0F, 0.95F}) stamp({x, y}, outline);
    }
    // Twice, for a bolder stroke.
    for (const float x : {-0.25F, 0.25F}) stamp({x, 0}, thinned(text.color, text.color.a, 1.5F));
}

} // namespace

struct Overlay::State {
    explicit State(rhi::Device& target) : device(target) {
        const auto lock = enter_imgui(nullptr);
        context = create_imgui_context();
    }

    ~State() {
        painter.reset();
        const auto lock = enter_imgui(context);
        ImGui::DestroyContext(context);
    }

    void paint_hud(const Content& content) {
        lay_out_hud(content.snapshot, content.view, content.fraction, {size.x, size.y}, hud);
        ImDrawList& list = *ImGui::GetBackgroundDrawList();
        const float unit = size.y / hud_height;
        for (const HudItem& item : hud)
            item.bar ? paint(list, *item.bar, item, unit) : paint(list, *item.text, item, unit);
    }

    void feed(const Panel& content) {
        ImGuiIO& io = ImGui::GetIO();
        if (std::exchange(scale, content.window.scale) != content.window.scale) {
            ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
            style.WindowRounding = 4;
            style.Colors[ImGuiCol_TableRowBgAlt].w = 0.012F; // Blending is in linear light.
            style.ScaleAllSizes(scale);
            style.FontScaleDpi = scale;
        }
        io.DeltaTime = std::max(content.seconds, 1e-4F);
        io.AddMousePosEvent(content.window.pointer.x, content.window.pointer.y);
        while (clicks != content.window.button_changes[WindowState::Left]) io.AddMouseButtonEvent(0, ++clicks % 2 == 1);
        if (frames++ == 0) frame_ms.fill(content.seconds * 1000);
        frame_ms[frames % frame_ms.size()] = content.seconds * 1000;
    }

    Requests show(const Panel& content, std::uint64_t tick) {
        Requests requests;
        panel_area = {};
        if (!content.shown) return requests;
        ImGui::SetNextWindowPos({10 * scale, 10 * scale}, ImGuiCond_Once);
        if (ImGui::Begin("Orrery (F1 hides)", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) {
            const float mean = std::reduce(frame_ms.begin(), frame_ms.end()) / static_cast<float>(frame_ms.size());
            ImGui::TextDisabled("%s", device.info().name.c_str());
            ImGui::Text("Frame %.1f ms, at most %.1f", mean, std::ranges::max(frame_ms));
            ImGui::PlotLines("##frames", frame_ms.data(), static_cast<int>(frame_ms.size()),
                             static_cast<int>((frames + 1) % frame_ms.size()), nullptr, 0, 2.5F * mean,
                             {280 * scale, 36 * scale});
            const auto count = [](std::uint64_t number) { return static_cast<unsigned long long>(number); };
            ImGui::Text("Tick %llu, %zu entities", count(tick), content.status.entities);
            ImGui::Text("%llu drawn, %llu culled, %llu draws", count(content.last_frame.drawn),
                        count(content.last_frame.culled), count(content.last_frame.draws));
            requests.toggle_pause = ImGui::Button(content.status.paused ? "Resume###pause" : "Pause###pause");
            ImGui::SameLine();
            ImGui::BeginDisabled(!content.status.paused);
            requests.steps = ImGui::Button("Step") ? 1 : 0;
            ImGui::EndDisabled();
            show_systems(content.status);
        }
        const ImVec2 corner = ImGui::GetWindowPos();
        const ImVec2 extent = ImGui::GetWindowSize();
        panel_area = {static_cast<std::int32_t>(corner.x), static_cast<std::int32_t>(corner.y),
                      static_cast<std::uint32_t>(extent.x), static_cast<std::uint32_t>(extent.y)};
        ImGui::End();
        return requests;
    }

    rhi::Device& device;
    ImGuiContext* context = nullptr;
    std::unique_ptr<ImGuiPainter> painter;
    std::array<float, 60> frame_ms{};
    std::size_t frames = 0;
    ImVec2 size;
    float scale = 0;
    std::uint32_t clicks = 0;
    std::vector<HudItem> hud;
    rhi::Rect panel_area{};
};

bool Overlay::available() {
    return true;
}

Result<std::unique_ptr<Overlay>> Overlay::create(rhi::Device& device, rhi::Format format) {
    auto state = std::make_unique<State>(device);
    Result<std::unique_ptr<ImGuiPainter>> painter = ImGuiPainter::create(device, format, state->context);
    if (!painter) return painter.error();
    state->painter = *std::move(painter);
    return std::unique_ptr<Overlay>(new Overlay(std::move(state)));
}

Result<Requests> Overlay::prepare(const Content& content) {
    auto lock = enter_imgui(state_->context);
    state_->size = {static_cast<float>(content.size.width), static_cast<float>(content.size.height)};
    ImGui::GetIO().DisplaySize = state_->size;
    if (content.panel) state_->feed(*content.panel);
    ImGui::NewFrame();
    state_->paint_hud(content);
    const Requests requests = content.panel ? state_->show(*content.panel, content.snapshot.tick()) : Requests{};
    ImGui::Render();
    lock.unlock();
    if (const Result<> uploaded = state_->painter->upload(); !uploaded) return uploaded.error();
    return requests;
}

void Overlay::record(rhi::CommandList& list) const {
    state_->painter->record(list);
}

#else

namespace orrery::detail {

// Without a window nothing makes an overlay.
struct Overlay::State {
    rhi::Rect panel_area{};
};

bool Overlay::available() {
    return false;
}
Result<std::unique_ptr<Overlay>> Overlay::create(rhi::Device& /*device*/, rhi::Format /*format*/) {
    return Error{"this build has no windows"};
}
Result<Requests> Overlay::prepare(const Content& /*content*/) {
    return Requests{};
}
void Overlay::record(rhi::CommandList& /*list*/) const {}

#endif

Overlay::Overlay(std::unique_ptr<State> state) : state_(std::move(state)) {}

Overlay::~Overlay() = default;

rhi::Rect Overlay::panel_area() const {
    return state_->panel_area;
}

} // namespace orrery::detail
