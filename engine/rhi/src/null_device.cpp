#include <orrery/rhi/null_device.h>

#include "backend.h"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <mutex>

namespace orrery::rhi {

using namespace detail;

namespace {

/// Zeroed bytes, whose pages cost nothing until they are touched.
class Allocation {
public:
    Allocation(std::uint64_t size, std::uint64_t& total)
        : bytes_(static_cast<std::byte*>(std::calloc(size, 1))), size_(size), total_(total) {
        total_ += size_;
    }
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() {
        std::free(bytes_);
        total_ -= size_;
    }

    std::byte* data() const { return bytes_; }

private:
    std::byte* bytes_;
    std::uint64_t size_;
    std::uint64_t& total_;
};

template <class Base>
struct Backed : Base {
    Backed(std::uint64_t bytes, std::uint64_t& total) : memory(bytes, total) {}
    Allocation memory;
};

/// Levels lie in order, each with all its layers.
std::uint64_t offset_of(const TextureDesc& desc, std::uint32_t mip, std::uint32_t layer) {
    std::uint64_t offset = layer * level_bytes(desc, mip);
    for (std::uint32_t below = 0; below < mip; ++below) offset += desc.layers * level_bytes(desc, below);
    return offset;
}

std::byte* address_of(const Bytes& bytes) {
    return static_cast<Backed<BufferObject>*>(bytes.buffer)->memory.data() + bytes.offset;
}

void run_copies(const Submission& submission) {
    for (const Command& command : submission.commands) {
        if (const auto* copy = std::get_if<CopyBytes>(&command)) {
            std::memcpy(address_of(copy->to), address_of(copy->from), copy->from.size);
        } else if (const auto* texels = std::get_if<CopyTexels>(&command)) {
            const auto& [texture, mip, layer] = texels->level;
            std::byte* to = static_cast<Backed<TextureObject>*>(texture)->memory.data();
            to += offset_of(texture->desc, mip, layer);
            std::byte* from = address_of(texels->bytes);
            if (!texels->to_texture) std::swap(from, to);
            std::memcpy(to, from, texels->bytes.size);
        }
    }
}

RecordedCall describe(const Bound& bound, Token token) {
    RecordedCall call{.token = token, .pipeline = bound.pipeline->name, .push = bound.push.bytes};
    const PipelineNeeds& needs = bound.pipeline->needs;
    for (std::uint32_t slot = 0; slot < max_slots; ++slot) {
        if (!needs.unknown_slots && std::ranges::count(needs.slots, slot, &Slot::index) == 0) continue;
        const Bind& bind = bound.slots[slot];
        if (bind.bytes.buffer) call.buffers.push_back(bind.bytes.buffer->handle);
        if (bind.texture) call.textures.push_back(bind.texture->handle);
    }
    for (std::size_t index = 0; index < needs.vertices.size(); ++index) {
        if (needs.vertices[index].extent > 0) call.buffers.push_back(bound.vertices[index].buffer->handle);
    }
    if (bound.pass) {
        call.color = bound.pass->desc.color.texture;
        call.depth = bound.pass->desc.depth.texture;
    }
    return call;
}

class NullBackend final : public Backend {
public:
    explicit NullBackend(Completion when) : completion(when) {
        info = {.name = "Null device",
                .software = true,
                .separate_compute = true,
                .separate_transfer = true,
                .depth_clamp = true,
                .max_texture_size = 16'384,
                .max_texture_layers = 256,
                .sample_counts = 1 | 4,
                .max_storage_bytes = std::uint64_t{128} << 20,
                .window_format = Format::Bgra8Srgb};
        runs_shaders = false;
    }

    Result<std::shared_ptr<BufferObject>> create(const BufferDesc& desc) override {
        auto buffer = allocate<BufferObject>(desc.size);
        if (!buffer) return Error{"out of device memory"};
        if (desc.memory != Memory::Device) buffer->mapped = buffer->memory.data();
        return buffer;
    }

    Result<std::shared_ptr<TextureObject>> create(const TextureDesc& desc) override {
        auto texture = allocate<TextureObject>(offset_of(desc, desc.mips, 0));
        if (!texture) return Error{"out of device memory"};
        using enum Format;
        const std::array unfiltered{Rgba8Uint, Rgba16Uint, R32Uint, Rgba32Uint, Depth16, Depth32};
        texture->can_make_mips = std::ranges::count(unfiltered, desc.format) == 0;
        return texture;
    }

    Result<std::shared_ptr<SamplerObject>> create(const SamplerDesc&) override {
        return std::make_shared<SamplerObject>();
    }
    Result<std::shared_ptr<PipelineObject>> create(const GraphicsPipelineDesc&, const PipelineNeeds&) override {
        return std::make_shared<PipelineObject>();
    }
    Result<std::shared_ptr<PipelineObject>> create(const ComputePipelineDesc&, const PipelineNeeds&) override {
        return std::make_shared<PipelineObject>();
    }

    Result<> submit(const Submission& submission) override {
        const std::lock_guard lock(mutex);
        if (is_lost) return device_lost();
        if (keeps_calls) keep_calls(submission);
        pending_[index_of(submission.token.queue)].push_back(&submission);
        submitted[index_of(submission.token.queue)] = submission.token.value;
        if (completion == Completion::Immediate) complete(submission.token);
        return {};
    }

    std::uint64_t progress(Queue queue) override {
        const std::lock_guard lock(mutex);
        return is_lost ? std::numeric_limits<std::uint64_t>::max() : done_[index_of(queue)];
    }

    Result<> wait(Token token) override {
        std::unique_lock lock(mutex);
        awaited_ = token;
        changed.notify_all();
        changed.wait(lock, [&] {
            if (completion != Completion::Manual) complete(token);
            return !has_waiter();
        });
        awaited_ = {};
        return is_lost ? device_lost() : Result<>();
    }

    void finish() override {}

    bool lost() const override {
        const std::lock_guard lock(mutex);
        return is_lost;
    }

    Result<std::shared_ptr<TextureObject>> acquire(Size size, bool) override {
        if (picture_ && picture_->desc.size == size) return picture_;
        const TextureDesc desc{.size = size, .format = info.window_format, .target = true};
        if (const Result<> valid = check(desc, info); !valid) return valid.error();
        auto made = create(desc);
        if (made) (picture_ = *made)->desc = desc;
        return made;
    }

    Result<> present() override { return {}; }

    void note_mistake(std::string_view message) override {
        const std::lock_guard lock(mutex);
        mistakes.emplace_back(message);
    }

    // The mutex is held for the next two functions, and guards the public members and the private ones that they use.

    void complete(Token token) {
        auto& pending = pending_[index_of(token.queue)];
        while (!is_lost && !pending.empty() && pending.front()->token.value <= token.value) {
            const Submission& submission = *pending.front();
            for (const Queue queue : {Queue::Graphics, Queue::Compute, Queue::Transfer}) {
                complete({queue, submission.waits[index_of(queue)]});
            }
            run_copies(submission);
            done_[index_of(token.queue)] = submission.token.value;
            pending.erase(pending.begin());
            changed.notify_all();
        }
    }

    bool has_waiter() const { return !is_lost && awaited_.value > done_[index_of(awaited_.queue)]; }

    mutable std::mutex mutex;
    std::condition_variable changed;
    Completion completion;
    Clock submitted{};
    bool is_lost = false;
    bool keeps_calls = true;
    std::uint64_t memory_limit = std::uint64_t{16} << 30;
    std::vector<std::string> mistakes;
    std::vector<RecordedCall> draws;
    std::vector<RecordedCall> dispatches;

private:
    template <class Base>
    std::shared_ptr<Backed<Base>> allocate(std::uint64_t size) {
        const std::lock_guard lock(mutex);
        if (size > memory_limit - std::min(allocated_, memory_limit)) return nullptr;
        auto object = std::make_shared<Backed<Base>>(size, allocated_);
        return object->memory.data() ? object : nullptr;
    }

    void keep_calls(const Submission& submission) {
        Bound bound;
        for (const Command& command : submission.commands) {
            std::visit([&](const auto& each) { bound.apply(each); }, command);
            if (const auto* draw = std::get_if<DrawCall>(&command)) {
                RecordedCall& call = draws.emplace_back(describe(bound, submission.token));
                call.draw = draw->draw;
                call.indexed = draw->indexed;
                if (draw->indexed) call.buffers.push_back(bound.indices.bytes.buffer->handle);
            } else if (const auto* dispatch = std::get_if<Dispatch>(&command)) {
                dispatches.emplace_back(describe(bound, submission.token)).groups = dispatch->groups;
            }
        }
    }

    std::array<std::vector<const Submission*>, queue_count> pending_;
    Clock done_{};
    Token awaited_;
    std::uint64_t allocated_ = 0; ///< Only the device's thread makes and frees objects.
    std::shared_ptr<TextureObject> picture_;
};

/// The back end, locked for the length of an expression or a block.
class Locked {
public:
    explicit Locked(Backend& backend) : backend_(static_cast<NullBackend&>(backend)), lock_(backend_.mutex) {}
    NullBackend* operator->() const { return &backend_; }
    void await_waiter() {
        backend_.changed.wait(lock_, [&] { return backend_.has_waiter(); });
    }

private:
    NullBackend& backend_;
    std::unique_lock<std::mutex> lock_;
};

} // namespace

NullDevice::NullDevice(Completion completion) : Device(std::make_unique<NullBackend>(completion)) {}

void NullDevice::set_completion(Completion completion) {
    const Locked null(backend());
    null->completion = completion;
    null->changed.notify_all();
}

void NullDevice::complete(Token token) {
    Locked(backend())->complete(token);
}

void NullDevice::complete_all() {
    const Locked null(backend());
    for (const Queue queue : {Queue::Graphics, Queue::Compute, Queue::Transfer}) {
        null->complete({queue, null->submitted[index_of(queue)]});
    }
}

Token NullDevice::last_submitted(Queue queue) const {
    return {queue, Locked(backend())->submitted[index_of(queue)]};
}

void NullDevice::await_waiter() const {
    Locked(backend()).await_waiter();
}

std::vector<std::string> NullDevice::mistakes() const {
    return Locked(backend())->mistakes;
}

void NullDevice::keep_calls(bool keep) {
    Locked(backend())->keeps_calls = keep;
}

std::vector<RecordedCall> NullDevice::take_draws() {
    return std::exchange(Locked(backend())->draws, {});
}

std::vector<RecordedCall> NullDevice::take_dispatches() {
    return std::exchange(Locked(backend())->dispatches, {});
}

void NullDevice::limit_memory(std::uint64_t bytes) {
    Locked(backend())->memory_limit = bytes;
}

void NullDevice::lose() {
    const Locked null(backend());
    null->is_lost = true;
    null->changed.notify_all();
}

} // namespace orrery::rhi
