#pragma once

#include <orrery/schedule/parameters.h>
#include <orrery/world/commands.h>

#include <list>

namespace orrery::detail {

struct Access {
    TypeKey type;
    bool writes;
    bool own_entity;         ///< Only through the first query, so a shard touches only its own entities.
    bool marks_only = false; ///< A `Changed` term, which reads before the system starts and never the values.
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

    std::vector<Access> accesses;
    std::list<std::vector<Term>> queries;
    std::list<Resource> resources;
    std::vector<std::unique_ptr<Tracker>> trackers;
    bool takes_world = false;
    bool takes_commands = false;
    bool takes_workers = false;
    bool takes_removals = false;
    bool latched = false; ///< Whether the trackers have been latched in the current stage.
};

/// What differs from one call to the next.
struct Call {
    World& world;
    WorkerPool& workers;
    const Time& time;
    RandomStream random;
    RowRange shard;
    CommandList& commands;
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
