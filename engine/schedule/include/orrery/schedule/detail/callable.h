#pragma once

#include <orrery/events/alerts.h>
#include <orrery/schedule/async_world.h>
#include <orrery/schedule/detail/saved_events.h>
#include <orrery/schedule/parameters.h>

#include <list>

namespace orrery::detail {

struct Access {
    TypeKey type;
    bool writes;
    bool own_entity;         ///< Only through the first query, so a shard touches only its own entities.
    bool marks_only = false; ///< A `Changed` term, which reads before the system starts and never the values.
    bool channel = false;    ///< Events of the type. Their writers do not conflict with each other.
};

/// What a schedule lends to its systems.
struct Services {
    Services(World& target, AlertOptions alert_options) : world(target), alerts(std::move(alert_options)) {}

    World& world;
    Alerts alerts;
    Alerts muted_alerts = alerts.muted();
    Events events;
    SavedEvents saved_events{world, events.bus()};
    TaskRunner tasks{world, events};
};

/// What a function's parameters say about it, and what they keep between calls.
struct Signature {
    struct Resource {
        TypeKey type;
        bool required;
        void* value = nullptr; ///< Looked up before each stage.
    };

    struct QueryTerms {
        const Term* terms;
        bool first;
    };

    QueryTerms add_query(std::span<const Term> terms);
    const Resource* add_resource(TypeKey type, bool writes, bool required);
    const Tracker* add_removals(Pool& pool);
    const EventCursor* add_reader(EventLog& log);
    /// Returns its position in `outputs`.
    std::size_t add_writer(EventLog& log);
    const Router* add_inbox(const World& world, EventLog& log, TargetOf target, std::span<const Term> terms);

    std::vector<Access> accesses;
    std::list<std::vector<Term>> queries;
    std::list<Resource> resources;
    std::vector<std::unique_ptr<Tracker>> trackers;
    std::list<EventCursor> cursors;
    std::vector<EventLog*> outputs;
    std::list<Router> inboxes;
    bool inbox_first = false;      ///< Whether an inbox, not a query, is what shards divide.
    TypeKey needs_world = nullptr; ///< A parameter that is for one thread, and so only beside `World&`.
    bool takes_world = false;
    bool takes_commands = false;
    bool takes_removals = false;
    bool latched = false; ///< Whether the trackers and cursors have been latched in the current stage.
};

/// What differs from one call to the next.
struct Call {
    Services& services;
    WorkerPool& workers;
    const Time& time;
    RandomStream random;
    RowRange rows;
    std::uint32_t shard;
    CommandList& commands;
    std::span<const std::unique_ptr<Outbox>> outboxes; ///< By position in `Signature::outputs`.
};

/// A system or a run condition, with its parameters bound to a world.
class Callable {
public:
    Callable() = default;
    virtual ~Callable() = default;
    Callable(const Callable&) = delete;
    Callable& operator=(const Callable&) = delete;

    /// A condition's answer, and true for a system. A failed `Result` is thrown. Safe on several threads at once.
    virtual bool call(const Call& call) const = 0;

    Signature signature;
};

[[noreturn]] void throw_failure(const Error& error);

} // namespace orrery::detail
