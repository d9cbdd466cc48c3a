#pragma once

#include "backend.h"

#include <orrery/core/detail/slot_map.h>

#include <format>

namespace orrery::rhi::detail {

/// A list from `begin` until it completes, after which it is used again with the room that it has grown.
class Recording : public Submission {
public:
    explicit Recording(DeviceState& device) : device_(device) {}

    /// Lets go of every object.
    void clear();

    /// Starts on a command, for the sake of messages. False if the list is already refused.
    bool start(const char* command);
    /// The same, for commands that need the queue to be `weakest` or better, and a pass to be open or not.
    bool start(const char* command, Queue weakest, bool in_pass);

    /// Remembers the first mistake, and returns false.
    template <class... Args>
    bool refuse(std::format_string<Args...> cause, const Args&... args) {
        return refuse_with(cause.get(), std::make_format_args(args...));
    }

    template <class T>
    void add(const T& command) {
        bound.apply(command);
        commands.emplace_back(command);
    }

    /// Keeps the object alive. Null, and refused, if the handle is stale.
    template <class T, class Tag>
    T* hold(orrery::detail::SlotMap<std::shared_ptr<T>, Tag>& objects, Handle<Tag> handle, const char* kind) {
        const std::shared_ptr<T>* object = objects.find(handle);
        if (!object) {
            refuse("{} {} is stale", kind, to_string(handle));
            return nullptr;
        }
        hold(*object);
        return object->get();
    }
    void hold(const std::shared_ptr<Object>& object);
    /// Notes an access to an object that is held.
    void access(Object& object, bool write);

    // Each is empty if refused.
    std::optional<Bytes> resolve(BufferRange range);
    std::optional<Level> resolve(TextureLevel level);
    std::optional<Bytes> stage(std::span<const std::byte> bytes);

    bool copy(Bytes from, Bytes to);
    bool copy(Bytes bytes, Level level, bool to_texture);
    bool check_slots(bool compute);
    bool check_draw(const Draw& draw, bool indexed);

    std::uint64_t serial = 0;
    Bound bound;
    std::string failure;
    bool misused = false; ///< Whether the failure is the caller's fault.

private:
    bool refuse_with(std::string_view cause, std::format_args args);
    bool check_slot(const Slot& slot);

    DeviceState& device_;
    const char* command_ = "";
    std::size_t started_ = 0;
    std::shared_ptr<BufferObject> staging_;
    std::uint64_t staged_ = 0;
};

struct QueueState {
    static constexpr std::size_t remembered = 256;

    std::uint64_t submitted = 0;
    /// What is sure to have completed when each of the last submissions has, by value modulo `remembered`.
    std::array<Clock, remembered> implies{};
    std::vector<std::unique_ptr<Recording>> running; ///< Oldest first.
    std::vector<std::unique_ptr<Recording>> spare;
};

/// Members are destroyed from the last up: lists, then objects, then what objects point to.
struct DeviceState {
    std::unique_ptr<Recording> close(Handle<CommandList> list);
    void recycle(std::unique_ptr<Recording> recording);

    std::unique_ptr<Backend> backend;
    // See ~Object for their ordering.
    std::atomic<std::size_t> live_buffers, live_textures, live_samplers, live_pipelines;

    orrery::detail::SlotMap<std::shared_ptr<BufferObject>, BufferTag> buffers;
    orrery::detail::SlotMap<std::shared_ptr<TextureObject>, TextureTag> textures;
    orrery::detail::SlotMap<std::shared_ptr<SamplerObject>, SamplerTag> samplers;
    orrery::detail::SlotMap<std::shared_ptr<PipelineObject>, PipelineTag> pipelines;
    std::shared_ptr<TextureObject> acquired;

    orrery::detail::SlotMap<std::unique_ptr<Recording>, CommandList> open;
    std::uint64_t lists_begun = 0;
    std::array<QueueState, queue_count> queues;
    /// What the caller has seen to be complete. Checks go by this and not by the real progress, so that a missing wait
    /// is refused every time and not only when the device is slow.
    Clock seen{};
};

} // namespace orrery::rhi::detail
