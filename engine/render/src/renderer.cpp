#include <orrery/render/renderer.h>

#include "interpolation.h"
#include "parts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <format>

namespace orrery {

using namespace rendering;

namespace {

constexpr std::uint32_t min_shadow_size = 64;
constexpr std::uint32_t blends_per_group = 64;

// Destroys a buffer, texture or sampler with its holder.
template <class Object>
class Owned {
public:
    explicit Owned(rhi::Device& device) : device_(device) {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { reset(); }

    Object operator*() const { return object_; }
    void reset() { device_.destroy(std::exchange(object_, {})); }

    Result<> take(const Result<Object>& made) {
        reset();
        if (!made) return made.error();
        object_ = *made;
        return {};
    }

private:
    rhi::Device& device_;
    Object object_;
};

class GrowingBuffer {
public:
    GrowingBuffer(rhi::Device& device, rhi::Memory memory, std::string_view name)
        : device_(device), buffer_(device), desc_{.memory = memory, .name = name} {}

    rhi::Buffer operator*() const { return *buffer_; }

    // Growing loses the contents.
    Result<> reserve(std::uint64_t bytes) {
        if (*buffer_ && bytes <= desc_.size) return {};
        buffer_.reset();
        desc_.size = aligned_for_binding(bytes + bytes / 2 + 1);
        return buffer_.take(device_.create_buffer(desc_));
    }

private:
    rhi::Device& device_;
    Owned<rhi::Buffer> buffer_;
    rhi::BufferDesc desc_;
};

// What one of the two frames in flight has to itself.
struct FrameSlot {
    explicit FrameSlot(rhi::Device& device)
        : data(device, rhi::Memory::Upload, "frame data"), matrices(device, rhi::Memory::Device, "matrices") {}

    GrowingBuffer data;
    GrowingBuffer matrices;
    rhi::Token computed; // `drawn` waits for it, but a frame can fail between the two.
    rhi::Token drawn;
};

struct FrameRanges {
    rhi::BufferRange frame, parts, instances, deformations, lines, sources, blends, matrices;
    std::uint32_t line_vertices = 0;
};

Result<> check(const Frame& frame) {
    if (frame.size.width == 0 || frame.size.height == 0) {
        return Error{std::format("cannot draw a frame of {} by {} pixels", frame.size.width, frame.size.height)};
    }
    using enum rhi::Format;
    if (frame.format == Rgba8 || frame.format == Rgba8Srgb || frame.format == Bgra8 || frame.format == Bgra8Srgb) {
        return {};
    }
    return Error{"cannot draw a frame in this format; use Rgba8, Bgra8 or their sRGB forms"};
}

FrameBlock block_of(const Snapshot& snapshot, const Eye& eye, float& shadow_distance) {
    const Lighting* first = nullptr;
    snapshot.table<Lighting>().each([&](Entity, const Lighting& lighting) { first = first ? first : &lighting; });
    const Lighting lighting = first ? *first : Lighting{};
    const auto color = [](glm::vec3 value) {
        return glm::vec4(finite(value) ? glm::max(value, 0.0F) : glm::vec3(0), 0);
    };
    shadow_distance = lighting.shadow_distance;
    return {.eye = eye.position,
            .exposure = std::isfinite(lighting.exposure) ? lighting.exposure : 1,
            .forward = eye.forward,
            .right = eye.right * eye.slope.x,
            .up = eye.up * eye.slope.y,
            .to_sun = glm::normalize(std::isnormal(glm::length(lighting.to_sun)) ? lighting.to_sun : Lighting{}.to_sun),
            .sun = color(lighting.sun),
            .sky = color(lighting.sky),
            .ground = color(lighting.ground)};
}

} // namespace

class Renderer::State {
public:
    State(rhi::Device& on, const RendererOptions& options)
        : device(on), resources(on), options_(options), pipelines_(on, options.samples) {}

    Result<> start();
    Result<DrawnFrame> draw(const Snapshot& snapshot, const Frame& frame);

    rhi::Device& device;
    Resources resources;

private:
    Result<> resize(rhi::Size size);
    Result<FrameRanges> write(const Snapshot& snapshot, const Frame& frame, const Eye& eye, const FrameBlock& block,
                              FrameSlot& flight);
    Result<> interpolate(const FrameRanges& ranges, float fraction, FrameSlot& flight);
    void record_shadows(rhi::CommandList& commands, const FrameRanges& ranges, const Shadows& shadows,
                        FrameStatistics& statistics);
    Result<> record_scene(rhi::CommandList& commands, const FrameRanges& ranges, const Eye& eye,
                          FrameStatistics& statistics);
    Result<> record_finish(rhi::CommandList& commands, const Frame& frame);

    RendererOptions options_;
    Pipelines pipelines_;
    CameraRig camera_;
    DrawList list_;
    Parts parts_{resources, pipelines_};
    std::array<FrameSlot, 2> slots_{FrameSlot(device), FrameSlot(device)};
    std::uint64_t frames_ = 0;

    Owned<rhi::Texture> white_{device};
    Owned<rhi::Texture> shadow_map_{device};
    Owned<rhi::Sampler> shadow_sampler_{device};
    Owned<rhi::Sampler> scene_sampler_{device};
    rhi::Size size_; // Of the three below.
    Owned<rhi::Texture> samples_{device};
    Owned<rhi::Texture> depth_{device};
    Owned<rhi::Texture> scene_{device};
};

Result<> Renderer::State::start() {
    const std::uint32_t side = std::max(options_.shadow_size, 1U);
    rhi::SamplerDesc clamped{.mip = std::nullopt, .wrap_u = rhi::Wrap::Clamp, .wrap_v = rhi::Wrap::Clamp};
    Result<> made = scene_sampler_.take(device.create_sampler(clamped));
    clamped.compare = rhi::Compare::GreaterEqual;
    if (made) made = shadow_sampler_.take(device.create_sampler(clamped));
    if (made) made = white_.take(device.create_texture({.size = {1, 1}, .name = "white"}));
    if (!made) return made;
    return shadow_map_.take(
        device.create_texture({.size = {side, side}, .format = depth_format, .target = true, .name = "shadow map"}));
}

Result<DrawnFrame> Renderer::State::draw(const Snapshot& snapshot, const Frame& frame) {
    FrameSlot& flight = slots_[frames_ % slots_.size()];
    for (const rhi::Token token : {flight.computed, flight.drawn}) {
        if (const Result<> waited = device.wait(token); !waited) return waited.error();
    }
    resources.reclaim(snapshot);
    if (const Result<> resized = resize(frame.size); !resized) return resized.error();

    const float fraction = frame.fraction < 1 ? std::max(frame.fraction, 0.0F) : 1;
    const float aspect = static_cast<float>(frame.size.width) / static_cast<float>(frame.size.height);
    if (frame.view) camera_.forget();
    DrawnFrame result{.view = frame.view ? *frame.view : camera_.view(snapshot, fraction, frame.seconds, aspect)};
    const Eye eye(result.view, aspect);
    if (const Result<> prepared = frame.prepare_overlay ? frame.prepare_overlay(result.view) : Result<>{}; !prepared)
        return prepared.error();
    float shadow_distance = 0;
    FrameBlock block = block_of(snapshot, eye, shadow_distance);
    Shadows shadows(eye, snapshot.origin(), block.to_sun, shadow_distance,
                    glm::vec3(block.sun) == glm::vec3(0) ? 0 : options_.shadow_size);

    list_.gather(snapshot, fraction, resources);
    list_.cull(eye, shadows, result.statistics);
    shadows.describe(block);
    if (const Result<> fetched = parts_.fetch(snapshot, list_, *white_); !fetched) return fetched.error();
    const Result<FrameRanges> ranges = write(snapshot, frame, eye, block, flight);
    if (!ranges) return ranges.error();

    rhi::CommandList commands = device.begin();
    const Result<rhi::Token> uploaded = resources.send(commands);
    if (!uploaded) return uploaded.error();
    if (const Result<> blended = interpolate(*ranges, fraction, flight); !blended) return blended.error();
    if (frames_ == 0) commands.upload(*white_, std::as_bytes(std::span(&none, 1)));
    commands.bind(slot::frame, ranges->frame);
    commands.bind(slot::matrices, ranges->matrices);
    commands.bind(slot::deformations, ranges->deformations);
    commands.set_vertices(1, ranges->instances);
    record_shadows(commands, *ranges, shadows, result.statistics);
    Result<> recorded = record_scene(commands, *ranges, eye, result.statistics);
    if (recorded) recorded = record_finish(commands, frame);
    if (!recorded) return recorded.error();

    const Result<rhi::Token> token = device.submit(std::move(commands), {*uploaded, flight.computed});
    if (!token) return token.error();
    resources.commit(*token);
    result.token = flight.drawn = *token;
    ++frames_;
    return result;
}

Result<> Renderer::State::resize(rhi::Size size) {
    if (size == size_) return {};
    size_ = {};
    const auto make = [&](Owned<rhi::Texture>& texture, rhi::Format format, std::uint32_t samples, const char* name) {
        texture.reset();
        return texture.take(
            device.create_texture({.size = size, .format = format, .samples = samples, .target = true, .name = name}));
    };
    Result<> made = make(scene_, scene_format, 1, "scene");
    if (made) made = make(depth_, depth_format, options_.samples, "scene depth");
    if (made && options_.samples > 1) made = make(samples_, scene_format, options_.samples, "scene samples");
    if (made) size_ = size;
    return made;
}

Result<FrameRanges> Renderer::State::write(const Snapshot& snapshot, const Frame& frame, const Eye& eye,
                                           const FrameBlock& block, FrameSlot& flight) {
    const DrawList::Sizes& sizes = list_.sizes();
    const bool on_cpu = options_.interpolator == Interpolator::Cpu;
    FrameRanges ranges;
    const std::array<std::pair<rhi::BufferRange*, std::size_t>, 8> layout{
        {{&ranges.frame, sizeof(block)},
         {&ranges.parts, parts_.blocks().size_bytes()},
         {&ranges.instances, sizes.instances * sizeof(Instance)},
         {&ranges.deformations, sizes.deformations * sizeof(glm::uvec4)},
         {&ranges.lines, (snapshot.lines().size() + frame.lines.size()) * 2 * sizeof(LineVertex)},
         {&ranges.sources, on_cpu ? 0 : sizes.sources * sizeof(Affine)},
         {&ranges.blends, on_cpu ? 0 : sizes.matrices * sizeof(glm::uvec4)},
         {&ranges.matrices, on_cpu ? sizes.matrices * sizeof(Affine) : 0}}};
    std::uint64_t end = 0;
    for (const auto& [range, bytes] : layout) {
        // An empty range cannot be bound.
        *range = {{}, end, aligned_for_binding(std::max<std::size_t>(bytes, 1))};
        end += range->size;
    }
    if (const Result<> reserved = flight.data.reserve(end); !reserved) return reserved.error();
    for (const auto& [range, bytes] : layout) range->buffer = *flight.data;
    std::byte* const start = device.mapped(*flight.data).data();
    const auto at = [&](const rhi::BufferRange& range) -> void* { return start + range.offset; };

    DrawMemory memory{.instances = static_cast<Instance*>(at(ranges.instances)),
                      .deformations = static_cast<glm::uvec4*>(at(ranges.deformations))};
    if (on_cpu) {
        memory.matrices = static_cast<Affine*>(at(ranges.matrices));
    } else {
        const std::uint64_t bytes = std::max<std::size_t>(sizes.matrices, 1) * sizeof(Affine);
        if (const Result<> reserved = flight.matrices.reserve(bytes); !reserved) return reserved.error();
        ranges.matrices = {*flight.matrices, 0, bytes};
        memory.sources = static_cast<Affine*>(at(ranges.sources));
        memory.blends = static_cast<glm::uvec4*>(at(ranges.blends));
    }
    list_.write(eye, memory);
    std::memcpy(at(ranges.frame), &block, sizeof(block));
    std::ranges::copy(parts_.blocks(), static_cast<PartBlock*>(at(ranges.parts)));

    auto* const vertices = static_cast<LineVertex*>(at(ranges.lines));
    for (const std::span<const DebugLine> lines : {snapshot.lines(), frame.lines}) {
        for (const DebugLine& line : lines) {
            if (!finite(line.from) || !finite(line.to)) continue;
            vertices[ranges.line_vertices++] = {line.from - eye.position, line.color};
            vertices[ranges.line_vertices++] = {line.to - eye.position, line.color};
        }
    }
    return ranges;
}

Result<> Renderer::State::interpolate(const FrameRanges& ranges, float fraction, FrameSlot& flight) {
    const auto count = static_cast<std::uint32_t>(list_.sizes().matrices);
    if (options_.interpolator == Interpolator::Cpu || count == 0) return {};
    const Result<rhi::Pipeline> pipeline = pipelines_.fetch({.program = Program::Interpolate});
    if (!pipeline) return pipeline.error();
    rhi::CommandList commands = device.begin(rhi::Queue::Compute);
    commands.set_pipeline(*pipeline);
    commands.bind(0, ranges.sources);
    commands.bind(1, ranges.blends);
    commands.bind(2, ranges.matrices);
    commands.push(InterpolationWork{count, fraction});
    commands.dispatch((count + blends_per_group - 1) / blends_per_group);
    const Result<rhi::Token> token = device.submit(std::move(commands));
    if (!token) return token.error();
    flight.computed = *token;
    return {};
}

void Renderer::State::record_shadows(rhi::CommandList& commands, const FrameRanges& ranges, const Shadows& shadows,
                                     FrameStatistics& statistics) {
    // The map is bound in every frame, so the first one clears it even if it has no shadows.
    if (shadows.count() == 0 && frames_ > 0) return;
    commands.begin_pass({.depth = *shadow_map_});
    for (std::uint32_t cascade = 0; cascade < shadows.count(); ++cascade) {
        commands.set_viewport(shadows.tile(cascade));
        commands.set_scissor(shadows.tile(cascade));
        commands.push(shadows.to_clip(cascade));
        parts_.draw_shadows(commands, ranges.parts, cascade, statistics);
    }
    commands.end_pass();
}

// The scene is drawn over nothing, with its alpha multiplied in. `record_finish` puts the sky behind it.
Result<> Renderer::State::record_scene(rhi::CommandList& commands, const FrameRanges& ranges, const Eye& eye,
                                       FrameStatistics& statistics) {
    const bool resolves = options_.samples > 1;
    commands.begin_pass({.color = resolves ? *samples_ : *scene_,
                         .resolve = resolves ? *scene_ : rhi::Texture{},
                         .store_color = !resolves,
                         .depth = *depth_,
                         .store_depth = false});
    commands.push(eye.to_clip());
    commands.bind(slot::earlier_pass, *shadow_map_, *shadow_sampler_);
    parts_.draw_opaque(commands, ranges.parts, statistics);
    parts_.draw_blended(commands, ranges.parts, list_.blended_runs(), statistics);
    if (ranges.line_vertices > 0) {
        const Result<rhi::Pipeline> pipeline = pipelines_.fetch({.program = Program::Lines});
        if (!pipeline) return pipeline.error();
        commands.set_pipeline(*pipeline);
        commands.set_vertices(0, ranges.lines);
        commands.draw({.count = ranges.line_vertices});
    }
    commands.end_pass();
    return {};
}

Result<> Renderer::State::record_finish(rhi::CommandList& commands, const Frame& frame) {
    const Result<rhi::Pipeline> pipeline = pipelines_.fetch({.program = Program::Finish, .target = frame.format});
    if (!pipeline) return pipeline.error();
    commands.begin_pass({.color = frame.target, .color_load = rhi::Load::Discard});
    commands.set_pipeline(*pipeline);
    commands.bind(slot::earlier_pass, *scene_, *scene_sampler_);
    commands.draw({.count = 3});
    if (frame.overlay) frame.overlay(commands);
    commands.end_pass();
    return {};
}

Result<std::unique_ptr<Renderer>> Renderer::create(rhi::Device& device, const RendererOptions& options) {
    const rhi::DeviceInfo& info = device.info();
    if (!std::has_single_bit(options.samples) || (info.sample_counts & options.samples) == 0) {
        return Error{std::format("{} cannot draw with {} samples; use 1 or 4", info.name, options.samples)};
    }
    if (options.shadow_size != 0 &&
        (options.shadow_size < min_shadow_size || options.shadow_size > info.max_texture_size)) {
        return Error{std::format("{} cannot have a shadow map of {} texels a side; use 0, or {} to {}", info.name,
                                 options.shadow_size, min_shadow_size, info.max_texture_size)};
    }
    auto state = std::make_unique<State>(device, options);
    if (const Result<> started = state->start(); !started) return started.error();
    return std::unique_ptr<Renderer>(new Renderer(std::move(state)));
}

Renderer::Renderer(std::unique_ptr<State> state) : state_(std::move(state)) {}

Renderer::~Renderer() = default;

Result<DrawnFrame> Renderer::draw(const Snapshot& snapshot, const Frame& frame) {
    if (const Result<> checked = check(frame); !checked) return checked.error();
    if (const rhi::Size size = state_->device.size_of(frame.target); size != frame.size) {
        if (size == rhi::Size{}) return Error{"cannot draw a frame whose target is null or destroyed"};
        return Error{std::format("cannot draw a frame of {} by {} pixels on a target of {} by {}", frame.size.width,
                                 frame.size.height, size.width, size.height)};
    }
    // Also if the overlay throws. After a frame that was committed there is nothing to abandon.
    const std::unique_ptr<Resources, decltype([](Resources* resources) { resources->abandon(); })> guard(
        &state_->resources);
    return state_->draw(snapshot, frame);
}

Result<Image> Renderer::capture(const Snapshot& snapshot, const Frame& frame) {
    if (const Result<> checked = check(frame); !checked) return checked.error();
    rhi::Device& device = state_->device;
    const std::size_t count = std::size_t{frame.size.width} * frame.size.height;
    Owned<rhi::Texture> target(device);
    Owned<rhi::Buffer> buffer(device);
    Result<> made = target.take(
        device.create_texture({.size = frame.size, .format = frame.format, .target = true, .name = "capture"}));
    if (made) made = buffer.take(device.create_buffer({count * sizeof(glm::u8vec4), rhi::Memory::Readback, "capture"}));
    if (!made) return made.error();

    Frame own = frame;
    own.target = *target;
    if (const Result<DrawnFrame> drawn = draw(snapshot, own); !drawn) return drawn.error();
    rhi::CommandList commands = device.begin();
    commands.copy(*target, *buffer);
    const Result<rhi::Token> copied = device.submit(std::move(commands));
    if (!copied) return copied.error();
    if (const Result<> waited = device.wait(*copied); !waited) return waited.error();

    std::vector<glm::u8vec4> pixels(count);
    std::memcpy(pixels.data(), device.mapped(*buffer).data(), count * sizeof(glm::u8vec4));
    if (frame.format == rhi::Format::Bgra8 || frame.format == rhi::Format::Bgra8Srgb) {
        for (glm::u8vec4& pixel : pixels) std::swap(pixel.r, pixel.b);
    }
    return Image{.width = frame.size.width, .height = frame.size.height, .pixels = std::move(pixels)};
}

void Renderer::reclaim(const Snapshot& snapshot) {
    state_->resources.reclaim(snapshot);
}

ResourceCounts Renderer::resources() const {
    return state_->resources.counts();
}

} // namespace orrery
