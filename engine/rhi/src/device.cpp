#include "device_state.h"

#include <algorithm>

namespace orrery::rhi {

using namespace detail;

namespace {

constexpr std::size_t most_spare_lists = 8;

Error mistake(DeviceState& state, std::string message) {
    state.backend->note_mistake(message);
    return {std::move(message)};
}

std::string quoted_name(std::string_view name) {
    return name.empty() ? std::string() : std::format(" '{}'", name);
}

/// Makes an object if its description is `valid`, and gives it a handle. `fill` sets what both back ends share.
template <class T, class Tag, class Valid, class Make, class Fill>
Result<Handle<Tag>> create(DeviceState& state, orrery::detail::SlotMap<std::shared_ptr<T>, Tag>& objects,
                           std::atomic<std::size_t>& census, std::string_view kind, std::string_view name,
                           const Result<Valid>& valid, Make make, Fill fill) {
    const auto explain = [&](const Error& cause) {
        return std::format("cannot create {}{}: {}", kind, quoted_name(name), cause.message);
    };
    if (!valid) return mistake(state, explain(valid.error()));
    if (state.backend->lost()) return Error{explain(device_lost())};
    const Result<std::shared_ptr<T>> made = make();
    if (!made) return Error{explain(made.error())};
    T& object = **made;
    const Handle<Tag> handle = objects.insert(*made);
    object.label = std::format("{} {}{}", kind, to_string(handle), quoted_name(name));
    object.census = &census;
    census.fetch_add(1, std::memory_order_release); // As in ~Object.
    fill(object, handle);
    return handle;
}

template <class Desc>
Result<Pipeline> create_pipeline(DeviceState& state, const Desc& desc, const Result<PipelineNeeds>& needs) {
    return create(
        state, state.pipelines, state.live_pipelines, "pipeline", desc.name, needs,
        [&] { return state.backend->create(desc, *needs); },
        [&](PipelineObject& pipeline, Pipeline) {
            pipeline.name = desc.name;
            pipeline.needs = *needs;
        });
}

template <class Objects, class Tag>
void release(DeviceState& state, Objects& objects, Handle<Tag> handle, std::string_view kind) {
    if (handle && !objects.erase(handle)) {
        mistake(state, std::format("cannot destroy {} {}: it is stale", kind, to_string(handle)));
    }
}

void raise(Clock& clock, const Clock& other) {
    for (std::size_t queue = 0; queue < queue_count; ++queue) clock[queue] = std::max(clock[queue], other[queue]);
}

/// What is sure to be complete once `token` is.
Clock implied_by(const DeviceState& state, Token token) {
    if (token.value == 0) return {};
    const QueueState& queue = state.queues[index_of(token.queue)];
    // For a token too old to be remembered, the oldest that is errs on the side of accepting a list.
    const std::uint64_t oldest = queue.submitted - std::min<std::uint64_t>(queue.submitted, queue.remembered - 1);
    Clock clock = queue.implies[std::max(token.value, oldest) % queue.remembered];
    clock[index_of(token.queue)] = token.value;
    return clock;
}

Result<> check_issued(const DeviceState& state, Token token) {
    if (token.value <= state.queues[index_of(token.queue)].submitted) return {};
    return Error{std::format("{} token {} was never issued", name_of(token.queue), token.value)};
}

bool writes(const Use& use) {
    return use.written || use.object->fresh;
}

/// Checks a finished list, and gives what is sure to be complete when it starts.
Result<Clock> order(const DeviceState& state, Recording& list, std::span<const Token> waits) {
    if (list.bound.pass) return Error{"a pass is still open"};
    const Queue own = list.token.queue;
    Clock before = implied_by(state, {own, state.queues[index_of(own)].submitted});
    raise(before, state.seen);
    for (const Token token : waits) {
        if (const Result<> issued = check_issued(state, token); !issued) return issued.error();
        raise(before, implied_by(state, token));
        if (token.queue == own) continue;
        list.waits[index_of(token.queue)] = std::max(list.waits[index_of(token.queue)], token.value);
    }
    for (const Use& use : list.uses) {
        const Object& object = *use.object;
        if (!use.accessed) continue;
        if (object.of_window && (own != Queue::Graphics || &object != state.acquired.get())) {
            return Error{"the window's picture is for graphics lists, between acquire and present"};
        }
        for (const Queue queue : {Queue::Graphics, Queue::Compute, Queue::Transfer}) {
            const std::uint64_t written = object.last_write.queue == queue ? object.last_write.value : 0;
            const std::uint64_t needed = writes(use) ? object.last_use[index_of(queue)] : written;
            if (needed <= before[index_of(queue)]) continue;
            return Error{std::format("it {} {} without waiting for {} token {}, which {} it",
                                     writes(use) ? "writes" : "reads", object.label, name_of(queue), needed,
                                     needed == written ? "wrote" : "read")};
        }
    }
    return before;
}

} // namespace

std::unique_ptr<Recording> DeviceState::close(Handle<CommandList> list) {
    std::unique_ptr<Recording> recording = std::move(*open.find(list));
    open.erase(list);
    return recording;
}

void DeviceState::recycle(std::unique_ptr<Recording> recording) {
    recording->clear();
    auto& spare = queues[index_of(recording->token.queue)].spare;
    if (spare.size() < most_spare_lists) spare.push_back(std::move(recording));
}

Device::Device(std::unique_ptr<Backend> backend) : state_(std::make_unique<DeviceState>()) {
    state_->backend = std::move(backend);
    for (QueueState& queue : state_->queues) {
        queue.spare.reserve(most_spare_lists);
        queue.running.reserve(most_spare_lists);
    }
}

Device::~Device() {
    state_->open.each(
        [](auto, const auto&) { ORRERY_CHECK(false, "submit or drop every command list before its device ends"); });
    backend().finish();
}

Backend& Device::backend() const {
    return *state_->backend;
}

const DeviceInfo& Device::info() const {
    return backend().info;
}

Result<Buffer> Device::create_buffer(const BufferDesc& desc) {
    return create(
        *state_, state_->buffers, state_->live_buffers, "buffer", desc.name,
        desc.size > 0 ? Result<>() : Error{"its size is 0"}, [&] { return backend().create(desc); },
        [&](BufferObject& buffer, Buffer handle) {
            buffer.handle = handle;
            buffer.size = desc.size;
        });
}

Result<Texture> Device::create_texture(const TextureDesc& desc) {
    return create(
        *state_, state_->textures, state_->live_textures, "texture", desc.name, check(desc, info()),
        [&] { return backend().create(desc); },
        [&](TextureObject& texture, Texture handle) {
            texture.handle = handle;
            texture.desc = desc;
            texture.desc.name = {};
            texture.fresh = true;
        });
}

Result<Sampler> Device::create_sampler(const SamplerDesc& desc) {
    return create(
        *state_, state_->samplers, state_->live_samplers, "sampler", "",
        desc.anisotropy >= 1 ? Result<>() : Error{"its anisotropy is not 1 or more"},
        [&] { return backend().create(desc); }, [](SamplerObject&, Sampler) {});
}

Result<Pipeline> Device::create_graphics_pipeline(const GraphicsPipelineDesc& desc) {
    return create_pipeline(*state_, desc, needs_of(desc, info(), !backend().runs_shaders));
}

Result<Pipeline> Device::create_compute_pipeline(const ComputePipelineDesc& desc) {
    return create_pipeline(*state_, desc, needs_of(desc, !backend().runs_shaders));
}

std::span<std::byte> Device::mapped(Buffer buffer) {
    const auto* object = state_->buffers.find(buffer);
    if (!object || !(*object)->mapped) return {};
    return {(*object)->mapped, (*object)->size};
}

void Device::destroy(Buffer buffer) {
    release(*state_, state_->buffers, buffer, "buffer");
}

void Device::destroy(Texture texture) {
    if (state_->acquired && state_->acquired->handle == texture) {
        mistake(*state_, "cannot destroy the window's picture; present it");
    } else {
        release(*state_, state_->textures, texture, "texture");
    }
}

void Device::destroy(Sampler sampler) {
    release(*state_, state_->samplers, sampler, "sampler");
}

void Device::destroy(Pipeline pipeline) {
    release(*state_, state_->pipelines, pipeline, "pipeline");
}

CommandList Device::begin(Queue queue) {
    collect();
    auto& spare = state_->queues[index_of(queue)].spare;
    if (spare.empty()) spare.push_back(std::make_unique<Recording>(*state_));
    std::unique_ptr<Recording> recording = std::move(spare.back());
    spare.pop_back();
    recording->token = {queue};
    recording->serial = ++state_->lists_begun;
    return {*state_, state_->open.insert(std::move(recording))};
}

Result<Token> Device::submit(CommandList list, std::span<const Token> waits) {
    ORRERY_CHECK(list.device_ == state_.get(), "submit a command list to the device that began it");
    Recording& recording = list.recording();
    const std::size_t own = index_of(recording.token.queue);
    QueueState& queue = state_->queues[own];
    const auto refuse = [&](std::string_view cause, bool misused) {
        std::string message = std::format("cannot submit a {} list: {}", name_of(recording.token.queue), cause);
        return misused ? mistake(*state_, std::move(message)) : Error{std::move(message)};
    };
    if (backend().lost()) return refuse(device_lost().message, false);
    if (!recording.failure.empty()) return refuse(recording.failure, recording.misused);
    const Result<Clock> before = order(*state_, recording, waits);
    if (!before) return refuse(before.error().message, true);

    recording.token.value = queue.submitted + 1;
    if (const Result<> sent = backend().submit(recording); !sent) return refuse(sent.error().message, false);
    const Token token = recording.token;
    queue.submitted = token.value;
    queue.implies[token.value % queue.remembered] = *before;
    for (const Use& use : recording.uses) {
        if (!use.accessed) continue;
        if (writes(use)) use.object->last_write = token;
        use.object->last_use[own] = token.value;
        use.object->fresh = false;
    }
    queue.running.push_back(state_->close(std::exchange(list.handle_, {})));
    collect();
    return token;
}

bool Device::completed(Token token) {
    if (const Result<> issued = check_issued(*state_, token); !issued) {
        mistake(*state_, issued.error().message);
        return false;
    }
    if (token.value > state_->seen[index_of(token.queue)] && token.value > backend().progress(token.queue)) {
        return false;
    }
    raise(state_->seen, implied_by(*state_, token));
    return true;
}

Result<> Device::wait(Token token) {
    if (const Result<> issued = check_issued(*state_, token); !issued) return mistake(*state_, issued.error().message);
    Result<> waited = backend().lost() ? device_lost() : backend().wait(token);
    if (waited) raise(state_->seen, implied_by(*state_, token));
    collect();
    return waited;
}

void Device::collect() {
    for (QueueState& queue : state_->queues) {
        if (queue.running.empty()) continue;
        const std::uint64_t progress = backend().progress(queue.running.front()->token.queue);
        auto next = queue.running.begin();
        while (next != queue.running.end() && (*next)->token.value <= progress) state_->recycle(std::move(*next++));
        queue.running.erase(queue.running.begin(), next);
    }
}

Result<Texture> Device::acquire(Size size, bool vsync) {
    if (info().window_format == Format::None) return mistake(*state_, "cannot acquire: the device has no window");
    if (backend().lost()) return device_lost();
    if (state_->acquired) return state_->acquired->handle;
    if (size.width == 0 || size.height == 0) return Texture{};
    const auto picture = backend().acquire(size, vsync);
    if (!picture) return Error{"cannot acquire the window's picture: " + picture.error().message};
    if (!*picture) return Texture{};
    state_->acquired = *picture;
    TextureObject& texture = **picture;
    texture.handle = state_->textures.insert(*picture);
    texture.label = "the window's picture";
    texture.of_window = texture.fresh = true;
    return texture.handle;
}

Result<> Device::present() {
    if (!state_->acquired) return mistake(*state_, "cannot present: no picture is acquired");
    CommandList list = begin(Queue::Graphics);
    Recording& recording = list.recording();
    recording.hold(state_->acquired);
    recording.access(*state_->acquired, true);
    recording.presents = true;
    if (const Result<Token> token = submit(std::move(list)); !token) return token.error();
    state_->textures.erase(std::exchange(state_->acquired, nullptr)->handle);
    return backend().present();
}

Size Device::size_of(Texture texture) const {
    const auto* object = state_->textures.find(texture);
    return object ? (*object)->desc.size : Size{};
}

LiveObjects Device::live() const {
    constexpr auto order = std::memory_order_acquire; // Pairs with ~Object.
    return {state_->live_buffers.load(order), state_->live_textures.load(order), state_->live_samplers.load(order),
            state_->live_pipelines.load(order)};
}

#if !ORRERY_WITH_VULKAN
Result<VulkanFunction> vulkan_entry_point() {
    return Error{"this build cannot draw: install the Vulkan headers, Vulkan Memory Allocator and glslc, "
                 "and build with ORRERY_WITH_VULKAN set to ON"};
}

Result<std::unique_ptr<Device>> create_vulkan_device(const DeviceOptions&) {
    return vulkan_entry_point().error();
}
#endif

} // namespace orrery::rhi
