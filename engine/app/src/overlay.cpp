#include "overlay.h"

#ifdef ORRERY_WITH_WINDOW

#include <imgui.h>
#include <shaders/overlay.frag.h>
#include <shaders/overlay.vert.h>

#include <algorithm>
#include <mutex>
#include <numeric>

namespace orrery::detail {
namespace {

/// ImGui has one current context for the process, so the overlays of two apps take turns.
std::unique_lock<std::mutex> enter(ImGuiContext* context) {
    static std::mutex turn;
    std::unique_lock lock(turn);
    ImGui::SetCurrentContext(context);
    return lock;
}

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

} // namespace

struct Overlay::State {
    struct Stream {
        rhi::Buffer buffer;
        std::size_t capacity = 0;
    };

    struct Piece {
        rhi::Texture texture;
        rhi::Rect clip;
        rhi::Draw draw;
    };

    explicit State(rhi::Device& target) : device(target) {
        const auto lock = enter(nullptr);
        context = ImGui::CreateContext();
        ImGui::SetCurrentContext(context);
        ImGuiIO& io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
    }

    ~State() {
        const auto lock = enter(context);
        for (const ImTextureData* texture : ImGui::GetPlatformIO().Textures) {
            if (texture->TexID != ImTextureID_Invalid) device.destroy(texture_of(texture->TexID));
        }
        ImGui::DestroyContext(context);
        device.destroy(vertices.buffer);
        device.destroy(indices.buffer);
        device.destroy(sampler);
        device.destroy(pipeline);
    }

    // The first handle's bits are 0, which to ImGui is no texture.
    static rhi::Texture texture_of(ImTextureID id) { return rhi::Texture(~id); }

    void feed(const Content& content) {
        ImGuiIO& io = ImGui::GetIO();
        if (std::exchange(scale, content.window.scale) != content.window.scale) {
            ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
            style.WindowRounding = 4;
            style.Colors[ImGuiCol_TableRowBgAlt].w = 0.012F; // Blending is in linear light.
            style.ScaleAllSizes(scale);
            style.FontScaleDpi = scale;
        }
        size = {static_cast<float>(content.size.width), static_cast<float>(content.size.height)};
        io.DisplaySize = size;
        io.DeltaTime = std::max(content.seconds, 1e-4F);
        io.AddMousePosEvent(content.window.pointer.x, content.window.pointer.y);
        while (clicks != content.window.button_changes[WindowState::Left]) io.AddMouseButtonEvent(0, ++clicks % 2 == 1);
        if (frames++ == 0) frame_ms.fill(content.seconds * 1000);
        frame_ms[frames % frame_ms.size()] = content.seconds * 1000;
    }

    Requests show(const Content& content) const {
        Requests requests;
        if (content.window.key_presses[WindowState::F1] % 2 == 1) return requests;
        ImGui::SetNextWindowPos({10 * scale, 10 * scale}, ImGuiCond_Once);
        if (ImGui::Begin("Orrery (F1 hides)", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) {
            const float mean = std::reduce(frame_ms.begin(), frame_ms.end()) / static_cast<float>(frame_ms.size());
            ImGui::TextDisabled("%s", device.info().name.c_str());
            ImGui::Text("Frame %.1f ms, at most %.1f", mean, std::ranges::max(frame_ms));
            ImGui::PlotLines("##frames", frame_ms.data(), static_cast<int>(frame_ms.size()),
                             static_cast<int>((frames + 1) % frame_ms.size()), nullptr, 0, 2.5F * mean,
                             {280 * scale, 36 * scale});
            const auto count = [](std::uint64_t number) { return static_cast<unsigned long long>(number); };
            ImGui::Text("Tick %llu, %zu entities", count(content.tick), content.status.entities);
            ImGui::Text("%llu drawn, %llu culled, %llu draws", count(content.last_frame.drawn),
                        count(content.last_frame.culled), count(content.last_frame.draws));
            requests.toggle_pause = ImGui::Button(content.status.paused ? "Resume###pause" : "Pause###pause");
            ImGui::SameLine();
            ImGui::BeginDisabled(!content.status.paused);
            requests.steps = ImGui::Button("Step") ? 1 : 0;
            ImGui::EndDisabled();
            show_systems(content.status);
        }
        ImGui::End();
        return requests;
    }

    Result<> update(ImTextureData& texture, rhi::CommandList& list) {
        if (texture.Status == ImTextureStatus_WantDestroy && texture.UnusedFrames > 0) {
            if (texture.TexID != ImTextureID_Invalid) device.destroy(texture_of(texture.TexID));
            texture.SetTexID(ImTextureID_Invalid);
            texture.SetStatus(ImTextureStatus_Destroyed);
        }
        if (texture.Status == ImTextureStatus_WantCreate) {
            const rhi::Size extent{static_cast<std::uint32_t>(texture.Width),
                                   static_cast<std::uint32_t>(texture.Height)};
            const Result<rhi::Texture> made =
                device.create_texture({.size = extent, .format = rhi::Format::Rgba8, .name = "glyphs"});
            if (!made) return made.error();
            texture.SetTexID(~made->bits());
        } else if (texture.Status != ImTextureStatus_WantUpdates) {
            return {};
        }
        list.upload(texture_of(texture.TexID), std::as_bytes(std::span(texture.Pixels, texture.GetSizeInBytes())));
        texture.SetStatus(ImTextureStatus_OK);
        return {};
    }

    Result<> reserve(Stream& stream, std::size_t bytes) {
        if (bytes <= stream.capacity) return {};
        const Result<rhi::Buffer> made = device.create_buffer({.size = 2 * bytes, .name = "overlay"});
        if (!made) return made.error();
        device.destroy(std::exchange(stream, {*made, 2 * bytes}).buffer);
        return {};
    }

    Result<> upload(const ImDrawData& data) {
        rhi::CommandList list = device.begin();
        for (ImTextureData* texture : ImGui::GetPlatformIO().Textures) {
            if (Result<> updated = update(*texture, list); !updated) return updated;
        }
        if (Result<> room = reserve(vertices, data.TotalVtxCount * sizeof(ImDrawVert)); !room) return room;
        if (Result<> room = reserve(indices, data.TotalIdxCount * sizeof(ImDrawIdx)); !room) return room;
        pieces.clear();
        std::uint32_t first_vertex = 0;
        std::uint32_t first_index = 0;
        for (const ImDrawList* part : data.CmdLists) {
            if (part->IdxBuffer.empty()) continue;
            list.upload({vertices.buffer, first_vertex * sizeof(ImDrawVert)},
                        std::as_bytes(std::span(part->VtxBuffer.Data, part->VtxBuffer.Size)));
            list.upload({indices.buffer, first_index * sizeof(ImDrawIdx)},
                        std::as_bytes(std::span(part->IdxBuffer.Data, part->IdxBuffer.Size)));
            for (const ImDrawCmd& command : part->CmdBuffer) {
                const ImVec4& clip = command.ClipRect;
                if (command.ElemCount == 0 || clip.z <= clip.x || clip.w <= clip.y) continue;
                pieces.push_back(
                    {texture_of(command.GetTexID()),
                     {static_cast<std::int32_t>(clip.x), static_cast<std::int32_t>(clip.y),
                      static_cast<std::uint32_t>(clip.z - clip.x), static_cast<std::uint32_t>(clip.w - clip.y)},
                     {.count = command.ElemCount,
                      .first = first_index + command.IdxOffset,
                      .vertex_offset = static_cast<std::int32_t>(first_vertex + command.VtxOffset)}});
            }
            first_vertex += part->VtxBuffer.Size;
            first_index += part->IdxBuffer.Size;
        }
        const Result<rhi::Token> submitted = device.submit(std::move(list));
        return submitted ? Result<>{} : submitted.error();
    }

    rhi::Device& device;
    ImGuiContext* context = nullptr;
    rhi::Pipeline pipeline;
    rhi::Sampler sampler;
    Stream vertices;
    Stream indices;
    std::vector<Piece> pieces;
    std::array<float, 60> frame_ms{};
    std::size_t frames = 0;
    ImVec2 size;
    float scale = 0;
    std::uint32_t clicks = 0;
    bool wants_pointer = false;
};

Result<std::unique_ptr<Overlay>> Overlay::create(rhi::Device& device) {
    auto state = std::make_unique<State>(device);
    const Result<rhi::Pipeline> pipeline = device.create_graphics_pipeline({
        .vertex = shaders::overlay_vert,
        .fragment = shaders::overlay_frag,
        .vertex_buffers = {{sizeof(ImDrawVert)}},
        .attributes = {{0, rhi::Format::Rg32Float, offsetof(ImDrawVert, pos)},
                       {1, rhi::Format::Rg32Float, offsetof(ImDrawVert, uv)},
                       {2, rhi::Format::Rgba8, offsetof(ImDrawVert, col)}},
        .blend = rhi::Blend::Alpha,
        .color_format = device.info().window_format,
        .name = "overlay",
    });
    if (!pipeline) return pipeline.error();
    state->pipeline = *pipeline;
    const Result<rhi::Sampler> sampler =
        device.create_sampler({.wrap_u = rhi::Wrap::Clamp, .wrap_v = rhi::Wrap::Clamp});
    if (!sampler) return sampler.error();
    state->sampler = *sampler;
    return std::unique_ptr<Overlay>(new Overlay(std::move(state)));
}

Result<Requests> Overlay::prepare(const Content& content) {
    const auto lock = enter(state_->context);
    state_->feed(content);
    ImGui::NewFrame();
    const Requests requests = state_->show(content);
    ImGui::Render();
    state_->wants_pointer = ImGui::GetIO().WantCaptureMouse;
    if (const Result<> uploaded = state_->upload(*ImGui::GetDrawData()); !uploaded) return uploaded.error();
    return requests;
}

void Overlay::record(rhi::CommandList& list) const {
    if (state_->pieces.empty()) return;
    list.set_pipeline(state_->pipeline);
    list.push(std::array{state_->size.x, state_->size.y});
    list.set_vertices(0, state_->vertices.buffer);
    list.set_indices(state_->indices.buffer, sizeof(ImDrawIdx) == 2 ? rhi::IndexType::Uint16 : rhi::IndexType::Uint32);
    for (const State::Piece& piece : state_->pieces) {
        list.set_scissor(piece.clip);
        list.bind(0, piece.texture, state_->sampler);
        list.draw_indexed(piece.draw);
    }
}

#else

namespace orrery::detail {

// Without a window nothing makes an overlay.
struct Overlay::State {
    bool wants_pointer = false;
};

Result<std::unique_ptr<Overlay>> Overlay::create(rhi::Device& /*device*/) {
    return Error{"this build has no windows"};
}
Result<Requests> Overlay::prepare(const Content& /*content*/) {
    return Requests{};
}
void Overlay::record(rhi::CommandList& /*list*/) const {}

#endif

Overlay::Overlay(std::unique_ptr<State> state) : state_(std::move(state)) {}

Overlay::~Overlay() = default;

bool Overlay::wants_pointer() const {
    return state_->wants_pointer;
}

} // namespace orrery::detail
