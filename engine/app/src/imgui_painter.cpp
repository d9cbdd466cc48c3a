#include <orrery/app/detail/imgui_painter.h>

#ifdef ORRERY_WITH_WINDOW

#include <imgui.h>
#include <shaders/overlay.frag.h>
#include <shaders/overlay.vert.h>

#include <utility>

namespace orrery::detail {
namespace {

// The first handle's bits are 0, which to ImGui is no texture.
rhi::Texture texture_of(ImTextureID id) {
    return rhi::Texture(~id);
}

} // namespace

std::unique_lock<std::mutex> enter_imgui(ImGuiContext* context) {
    static std::mutex turn;
    std::unique_lock lock(turn);
    ImGui::SetCurrentContext(context);
    return lock;
}

ImGuiContext* create_imgui_context() {
    ImGuiContext* const context = ImGui::CreateContext();
    ImGui::SetCurrentContext(context);
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
    return context;
}

Result<std::unique_ptr<ImGuiPainter>> ImGuiPainter::create(rhi::Device& device, rhi::Format format,
                                                           ImGuiContext* context) {
    std::unique_ptr<ImGuiPainter> painter(new ImGuiPainter(device, context));
    const Result<rhi::Pipeline> pipeline = device.create_graphics_pipeline({
        .vertex = orrery_app_shaders::overlay_vert,
        .fragment = orrery_app_shaders::overlay_frag,
        .vertex_buffers = {{sizeof(ImDrawVert)}},
        .attributes = {{0, rhi::Format::Rg32Float, offsetof(ImDrawVert, pos)},
                       {1, rhi::Format::Rg32Float, offsetof(ImDrawVert, uv)},
                       {2, rhi::Format::Rgba8, offsetof(ImDrawVert, col)}},
        .blend = rhi::Blend::Alpha,
        .color_format = format,
        .name = "overlay",
    });
    if (!pipeline) return pipeline.error();
    painter->pipeline_ = *pipeline;
    const Result<rhi::Sampler> sampler =
        device.create_sampler({.wrap_u = rhi::Wrap::Clamp, .wrap_v = rhi::Wrap::Clamp});
    if (!sampler) return sampler.error();
    painter->sampler_ = *sampler;
    return painter;
}

ImGuiPainter::~ImGuiPainter() {
    const auto lock = enter_imgui(context_);
    for (const ImTextureData* texture : ImGui::GetPlatformIO().Textures) {
        if (texture->TexID != ImTextureID_Invalid) device_.destroy(texture_of(texture->TexID));
    }
    device_.destroy(vertices_.buffer);
    device_.destroy(indices_.buffer);
    device_.destroy(sampler_);
    device_.destroy(pipeline_);
}

Result<> ImGuiPainter::update(ImTextureData& texture, rhi::CommandList& list) {
    if (texture.Status == ImTextureStatus_WantDestroy && texture.UnusedFrames > 0) {
        if (texture.TexID != ImTextureID_Invalid) device_.destroy(texture_of(texture.TexID));
        texture.SetTexID(ImTextureID_Invalid);
        texture.SetStatus(ImTextureStatus_Destroyed);
    }
    if (texture.Status == ImTextureStatus_WantCreate) {
        const rhi::Size extent{static_cast<std::uint32_t>(texture.Width), static_cast<std::uint32_t>(texture.Height)};
        const Result<rhi::Texture> made =
            device_.create_texture({.size = extent, .format = rhi::Format::Rgba8, .name = "glyphs"});
        if (!made) return made.error();
        texture.SetTexID(~made->bits());
    } else if (texture.Status != ImTextureStatus_WantUpdates) {
        return {};
    }
    list.upload(texture_of(texture.TexID), std::as_bytes(std::span(texture.Pixels, texture.GetSizeInBytes())));
    texture.SetStatus(ImTextureStatus_OK);
    return {};
}

Result<> ImGuiPainter::reserve(Stream& stream, std::size_t bytes) {
    if (bytes <= stream.capacity) return {};
    const Result<rhi::Buffer> made = device_.create_buffer({.size = 2 * bytes, .name = "overlay"});
    if (!made) return made.error();
    device_.destroy(std::exchange(stream, {*made, 2 * bytes}).buffer);
    return {};
}

Result<> ImGuiPainter::upload(rhi::Texture picture) {
    const auto lock = enter_imgui(context_);
    const ImDrawData& data = *ImGui::GetDrawData();
    size_ = {data.DisplaySize.x, data.DisplaySize.y};
    rhi::CommandList list = device_.begin();
    for (ImTextureData* texture : ImGui::GetPlatformIO().Textures) {
        if (Result<> updated = update(*texture, list); !updated) return updated;
    }
    if (Result<> room = reserve(vertices_, data.TotalVtxCount * sizeof(ImDrawVert)); !room) return room;
    if (Result<> room = reserve(indices_, data.TotalIdxCount * sizeof(ImDrawIdx)); !room) return room;
    pieces_.clear();
    std::uint32_t first_vertex = 0;
    std::uint32_t first_index = 0;
    for (const ImDrawList* part : data.CmdLists) {
        if (!part->IdxBuffer.empty()) {
            list.upload({vertices_.buffer, first_vertex * sizeof(ImDrawVert)},
                        std::as_bytes(std::span(part->VtxBuffer.Data, part->VtxBuffer.Size)));
            list.upload({indices_.buffer, first_index * sizeof(ImDrawIdx)},
                        std::as_bytes(std::span(part->IdxBuffer.Data, part->IdxBuffer.Size)));
        }
        for (const ImDrawCmd& command : part->CmdBuffer) {
            const ImVec4& clip = command.ClipRect;
            if (command.ElemCount == 0 || clip.z <= clip.x || clip.w <= clip.y) continue;
            const rhi::Texture texture = command.GetTexID() == picture_id ? picture : texture_of(command.GetTexID());
            if (!texture) continue;
            pieces_.push_back(
                {texture,
                 {static_cast<std::int32_t>(clip.x), static_cast<std::int32_t>(clip.y),
                  static_cast<std::uint32_t>(clip.z - clip.x), static_cast<std::uint32_t>(clip.w - clip.y)},
                 {.count = command.ElemCount,
                  .first = first_index + command.IdxOffset,
                  .vertex_offset = static_cast<std::int32_t>(first_vertex + command.VtxOffset)}});
        }
        first_vertex += part->VtxBuffer.Size;
        first_index += part->IdxBuffer.Size;
    }
    const Result<rhi::Token> submitted = device_.submit(std::move(list));
    return submitted ? Result<>{} : submitted.error();
}

void ImGuiPainter::record(rhi::CommandList& list) const {
    if (pieces_.empty()) return;
    list.set_pipeline(pipeline_);
    list.push(size_);
    list.set_vertices(0, vertices_.buffer);
    list.set_indices(indices_.buffer, sizeof(ImDrawIdx) == 2 ? rhi::IndexType::Uint16 : rhi::IndexType::Uint32);
    for (const Piece& piece : pieces_) {
        list.set_scissor(piece.clip);
        list.bind(0, piece.texture, sampler_);
        list.draw_indexed(piece.draw);
    }
}

} // namespace orrery::detail

#endif
