#include "access.h"

namespace orrery::detail {
namespace {

template <class Visit>
void each_access(const System& system, Visit visit) {
    for (const Access& access : system.body->signature.accesses) visit(access);
    for (const auto& condition : system.conditions) {
        for (const Access& access : condition->signature.accesses) visit(Access{access.type, false, false});
    }
}

std::string name_of(TypeKey type) {
    return std::string(type->name);
}

Result<> check_parallel(const Signature& signature, std::uint32_t shard_size) {
    if (signature.queries.empty()) return Error{"is parallel, but has no Query to divide into shards"};
    if (shard_size == 0 || shard_size % 64 != 0) {
        return Error{"has a shard size of " + std::to_string(shard_size) + "; use a multiple of 64"};
    }
    if (signature.takes_removals)
        return Error{"is parallel, so each shard would handle all of Removed; drop parallel()"};
    for (const Access& access : signature.accesses) {
        if (access.own_entity || access.marks_only) continue;
        if (access.writes) {
            return Error{"is parallel, so it can write only its first query, not " + name_of(access.type) +
                         "; make that const, use Commands, or drop parallel()"};
        }
        for (const Access& other : signature.accesses) {
            if (other.type != access.type || !other.writes || !other.own_entity) continue;
            return Error{"is parallel and writes " + name_of(access.type) +
                         ", so it cannot also read that of other entities; split it in two, or drop parallel()"};
        }
    }
    return {};
}

Result<> find_fault(const System& system) {
    const Signature& signature = system.body->signature;
    if (system.period == 0 || system.offset >= system.period) {
        return Error{"runs every " + std::to_string(system.period) + " ticks at offset " +
                     std::to_string(system.offset) + "; the offset must be below the period"};
    }
    if (system.phase == Phase::Startup && system.period != 1) return Error{"runs once at start-up; drop every()"};
    for (const auto& condition : system.conditions) {
        const Signature& asked = condition->signature;
        if (asked.takes_world || asked.takes_commands || std::ranges::any_of(asked.accesses, &Access::writes)) {
            return Error{
                "has a run condition that takes World, Commands or something not const; a condition only reads"};
        }
    }
    if (signature.takes_world && (!signature.accesses.empty() || !signature.queries.empty() || system.parallel())) {
        return Error{"takes World, so it runs alone and reaches components and resources through that"};
    }
    if (signature.takes_workers && !signature.takes_world) {
        return Error{"takes WorkerPool without World, but its other parameters are for one thread; use parallel()"};
    }
    return system.parallel() ? check_parallel(signature, *system.shard_size) : Result<>{};
}

} // namespace

Conflict find_conflict(const System& first, const System& second) {
    if (first.exclusive() || second.exclusive()) return {type_key<World>, false};
    Conflict conflict;
    each_access(first, [&](const Access& mine) {
        each_access(second, [&](const Access& theirs) {
            if (mine.type != theirs.type || !(mine.writes || theirs.writes)) return;
            if (!conflict.type) conflict.type = mine.type;
            conflict.own_entities_only &= mine.own_entity && theirs.own_entity;
        });
    });
    return conflict;
}

Result<> check_system(const System& system) {
    const Result<> result = find_fault(system);
    return result ? result : Error{"system \"" + system.name + "\" " + result.error().message};
}

} // namespace orrery::detail
