#pragma once

// For the length of a save or a load, each channel that has something queued is a resource. So files need no section
// for events, and these are migrated like everything else.

#include <orrery/events/detail/bus.h>
#include <orrery/world/world.h>

namespace orrery::detail {

struct HeldBatch {
    std::uint64_t behind = 0; ///< How many of the channel's events come after it.
    std::uint64_t tick = 0;
    std::uint64_t serial = 0;
};

struct QueueState {
    std::uint64_t held = 0; ///< How many of the last events are not yet delivered.
    std::vector<ReaderPlace> readers;
    std::vector<HeldBatch> batches;
    std::uint64_t bucket_since = 0;
};

template <class T>
struct Queued {
    std::vector<T> events;
    QueueState state;
};

/// The steps that need the event's type.
struct QueueType {
    EventType event;
    TypeKey resource;
    void (*add_schema)(Schemas& schemas, const std::string& name, std::uint64_t id);
    void (*put)(World& world, const EventRange& events, const QueueState& state);
    /// Null if the world has no such resource.
    const QueueState* (*find)(World& world, std::span<const std::byte>& events);
};

template <class T>
inline constexpr QueueType queue_type{
    event_type<T>(),
    type_key<Queued<T>>,
    [](Schemas& schemas, const std::string& name, std::uint64_t id) {
        schemas.add<Queued<T>>(name, {.id = id})
            .field(1, "events", &Queued<T>::events)
            .field(2, "state", &Queued<T>::state);
    },
    [](World& world, const EventRange& events, const QueueState& state) {
        const Reader<T> reader(events);
        world.set_resource(Queued<T>{{reader.begin(), reader.end()}, state});
    },
    [](World& world, std::span<const std::byte>& events) -> const QueueState* {
        const Queued<T>* const queued = world.find_resource<Queued<T>>();
        if (queued) events = std::as_bytes(std::span(queued->events));
        return queued ? &queued->state : nullptr;
    },
};

class SavedEvents {
public:
    SavedEvents(World& world, Bus& bus) : world_(world), bus_(bus) {}

    /// Makes the channel, and lets it be saved if `T` has a schema by then.
    template <class T>
    EventLog& enrol() {
        if constexpr (std::is_class_v<T> && std::is_default_constructible_v<T>) enrol(queue_type<T>);
        return bus_.log(event_type<T>());
    }

    /// Before a file is read.
    void add_schemas();

    /// Calls `save` with the resources in place. Returns the types of the queued events that have no schema.
    std::vector<TypeKey> while_stored(FunctionRef<void()> save);

    /// After a restore: replaces what the channels hold with the resources.
    void restore(std::uint64_t tick);

private:
    void enrol(const QueueType& type);
    void remove_resources();

    World& world_;
    Bus& bus_;
    std::vector<const QueueType*> types_;
};

} // namespace orrery::detail
