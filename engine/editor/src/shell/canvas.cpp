#include "canvas.h"

#include <cstring>

namespace orrery::editor {

Result<std::unique_ptr<Canvas>> Canvas::create(rhi::Device& device, const RendererOptions& rendering,
                                               ImGuiContext* context) {
    const rhi::Format of_window = device.info().window_format;
    const rhi::Format format = of_window == rhi::Format::None ? rhi::Format::Rgba8Srgb : of_window;
    Result<std::unique_ptr<Renderer>> renderer = Renderer::create(device, rendering);
    if (!renderer) return renderer.error();
    Result<std::unique_ptr<detail::Overlay>> hud = detail::Overlay::create(device, format);
    if (!hud) return hud.error();
    Result<std::unique_ptr<detail::ImGuiPainter>> painter = detail::ImGuiPainter::create(device, format, context);
    if (!painter) return painter.error();

    std::unique_ptr<Canvas> canvas(new Canvas(device, format));
    canvas->renderer_ = *std::move(renderer);
    canvas->hud_ = *std::move(hud);
    canvas->painter_ = *std::move(painter);
    return canvas;
}

Canvas::~Canvas() {
    device_.destroy(scene_);
    device_.destroy(unseen_);
}

Result<> Canvas::resize(rhi::Texture& texture, glm::uvec2 size) {
    if (const rhi::Size now = device_.size_of(texture); glm::uvec2(now.width, now.height) == size) return {};
    const Result<rhi::Texture> made =
        device_.create_texture({.size = {size.x, size.y}, .format = format_, .target = true, .name = "editor"});
    if (!made) return made.error();
    device_.destroy(std::exchange(texture, *made));
    return {};
}

Result<> Canvas::draw_scene(Workspace& space, float fraction, float seconds) {
    Stage& stage = space.stage;
    const SnapshotLease snapshot = space.app.snapshots().lease();
    if (!snapshot || stage.size.x == 0 || stage.size.y == 0) return {};
    const Shot shot{snapshot.sequence(), fraction, stage.size, stage.view, stage.lines.size()};
    if (std::exchange(shot_, shot) == shot) return {};
    if (Result<> resized = resize(scene_, stage.size); !resized) return resized;

    Frame frame{scene_, {stage.size.x, stage.size.y}, format_, fraction, seconds, stage.view};
    frame.lines = stage.lines;
    if (!stage.view) {
        frame.prepare_overlay = [&](const View& view) {
            const Result<detail::Requests> prepared = hud_->prepare({*snapshot, view, fraction, frame.size});
            return prepared ? Result<>{} : prepared.error();
        };
        frame.overlay = [this](rhi::CommandList& list) { hud_->record(list); };
    }
    const Result<DrawnFrame> drawn = renderer_->draw(*snapshot, frame);
    if (!drawn) return drawn.error();
    stage.drawn = drawn->view;
    stage.statistics = drawn->statistics;
    return {};
}

Result<> Canvas::paint(rhi::Texture target, rhi::Buffer copy) {
    // With one frame under way at most, what is shown is never long behind the pointer.
    if (Result<> waited = device_.wait(painted_); !waited) return waited;
    if (Result<> uploaded = painter_->upload(scene_); !uploaded) return uploaded;
    rhi::CommandList list = device_.begin();
    list.begin_pass({.color = target, .clear_color = {0.007F, 0.008F, 0.01F, 1}});
    painter_->record(list);
    list.end_pass();
    if (copy) list.copy(target, copy);
    const Result<rhi::Token> submitted = device_.submit(std::move(list));
    if (!submitted) return submitted.error();
    painted_ = *submitted;
    return {};
}

Result<> Canvas::present(glm::uvec2 size, bool vsync) {
    const Result<rhi::Texture> picture = device_.acquire({size.x, size.y}, vsync);
    if (!picture) return picture.error();
    if (!*picture) return {};
    const Result<> painted = paint(*picture);
    return painted ? device_.present() : painted;
}

Result<> Canvas::draw_unseen(glm::uvec2 size) {
    const Result<> resized = resize(unseen_, size);
    return resized ? paint(unseen_) : resized;
}

Result<Image> Canvas::capture(glm::uvec2 size) {
    std::vector<glm::u8vec4> pixels(std::size_t{size.x} * size.y);
    const std::size_t bytes = std::span(pixels).size_bytes();
    const Result<rhi::Buffer> buffer = device_.create_buffer({bytes, rhi::Memory::Readback, "capture"});
    if (!buffer) return buffer.error();
    Result<> done = resize(unseen_, size);
    if (done) done = paint(unseen_, *buffer);
    if (done) done = device_.wait(painted_);
    if (done) std::memcpy(pixels.data(), device_.mapped(*buffer).data(), bytes);
    device_.destroy(*buffer);
    if (!done) return done.error();
    for (glm::u8vec4& pixel : pixels) {
        if (format_ == rhi::Format::Bgra8Srgb) std::swap(pixel.r, pixel.b);
        pixel.a = 255;
    }
    return Image{.width = size.x, .height = size.y, .pixels = std::move(pixels)};
}

} // namespace orrery::editor
