#pragma once

// Only a build with windows has these.

#include <orrery/rhi/device.h>

#include <mutex>
#include <vector>

struct ImGuiContext;
struct ImTextureData;

namespace orrery::detail {

/// ImGui has one current context for the process, so its users take turns. This one is current while the lock is held.
std::unique_lock<std::mutex> enter_imgui(ImGuiContext* context);

/// Makes a context that keeps no file and whose frames an `ImGuiPainter` can draw. Call it within `enter_imgui`.
ImGuiContext* create_imgui_context();

/// Draws the frames of one ImGui context through the RHI. The device and the context must outlive it.
class ImGuiPainter {
public:
    /// The `ImTextureID` that stands for the `picture` of `upload`.
    static constexpr std::uint64_t picture_id = 1;

    /// For targets of this format, which is sRGB.
    static Result<std::unique_ptr<ImGuiPainter>> create(rhi::Device& device, rhi::Format format, ImGuiContext* context);
    ~ImGuiPainter();
    ImGuiPainter(const ImGuiPainter&) = delete;
    ImGuiPainter& operator=(const ImGuiPainter&) = delete;

    /// After `ImGui::Render`, and outside `enter_imgui`: submits what `record` needs.
    Result<> upload(rhi::Texture picture = {});
    void record(rhi::CommandList& list) const;

private:
    struct Stream {
        rhi::Buffer buffer;
        std::size_t capacity = 0;
    };

    struct Piece {
        rhi::Texture texture;
        rhi::Rect clip;
        rhi::Draw draw;
    };

    ImGuiPainter(rhi::Device& device, ImGuiContext* context) : device_(device), context_(context) {}

    Result<> update(ImTextureData& texture, rhi::CommandList& list);
    Result<> reserve(Stream& stream, std::size_t bytes);

    rhi::Device& device_;
    ImGuiContext* context_;
    rhi::Pipeline pipeline_;
    rhi::Sampler sampler_;
    Stream vertices_;
    Stream indices_;
    std::vector<Piece> pieces_;
    std::array<float, 2> size_{};
};

} // namespace orrery::detail
