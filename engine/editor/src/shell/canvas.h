#pragma once

#include "workspace.h"

#include <orrery/app/detail/imgui_painter.h>
#include <orrery/app/detail/overlay.h>
#include <orrery/render/renderer.h>

namespace orrery::editor {

/// Draws the editor: the scene into a texture, which is kept until the world or the view changes, and the UI around it.
/// The device and the context must outlive it.
class Canvas {
public:
    /// For the device's window, or without one for textures of its own.
    static Result<std::unique_ptr<Canvas>> create(rhi::Device& device, const RendererOptions& rendering,
                                                  ImGuiContext* context);
    ~Canvas();
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;

    /// Draws what the workspace's stage asks for, from the newest snapshot.
    Result<> draw_scene(Workspace& space, float fraction, float seconds);

    /// These draw the UI's last frame.
    Result<> present(glm::uvec2 size, bool vsync);
    Result<> draw_unseen(glm::uvec2 size);
    Result<Image> capture(glm::uvec2 size);

private:
    /// All that a picture of the scene depends on.
    struct Shot {
        std::uint64_t snapshot = 0;
        float fraction = 1;
        glm::uvec2 size{0};
        std::optional<View> view;
        std::size_t lines = 0;

        friend bool operator==(const Shot&, const Shot&) = default;
    };

    Canvas(rhi::Device& device, rhi::Format format) : device_(device), format_(format) {}

    Result<> resize(rhi::Texture& texture, glm::uvec2 size);
    Result<> paint(rhi::Texture target, rhi::Buffer copy = {});

    rhi::Device& device_;
    rhi::Format format_;
    std::unique_ptr<Renderer> renderer_;
    std::unique_ptr<detail::Overlay> hud_;
    std::unique_ptr<detail::ImGuiPainter> painter_;
    rhi::Texture scene_;
    rhi::Texture unseen_;
    rhi::Token painted_;
    Shot shot_;
};

} // namespace orrery::editor
