#include "access.h"

namespace orrery::detail {
namespace {

template <class Visit>
void each_access(const System& system, Visit visit) {
    for (const Access& access : system.body->signature.accesses) visit(access);
    for (const auto& condition : system.conditions) {
        for (const Access& access : condition->signature.accesses)
            visit(Access{.type = access.type, .writes = false, .own_entity = false, .channel = access.channel});
    }
}

std::string name_of(TypeKey type) {
    return std::string(type->name);
}

Result<> check_parallel(const Signature& signature, std::uint32_t shard_size) {
    if (signature.queries.empty() && signature.inboxes.empty())
        return Error{"is parallel, but has no Query or Inbox to divide into shards"};
    if (!signature.inboxes.empty() && !signature.inbox_first)
        return Error{"is parallel, so its Inbox must come before its Query"};
    if (shard_size == 0 || shard_size % 64 != 0) {
        return Error{"has a shard size of " + std::to_string(shard_size) + "; use a multiple of 64"};
    }
    if (signature.takes_removals)
        return Error{"is parallel, so each shard would handle all of Removed; drop parallel()"};
    for (const Access& access : signature.accesses) {
        if (access.own_entity || access.marks_only || access.channel) continue;
        if (access.writes) {
            return Error{"is parallel, so it can write only its first query or its inboxes, not " +
                         name_of(access.type) + "; make that const, use Commands, or drop parallel()"};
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
        if (asked.takes_world || asked.needs_world || asked.takes_commands ||
            std::ranges::any_of(asked.accesses, &Access::writes)) {
            return Error{
                "has a run condition that takes World, Commands or something not const; a condition only reads"};
        }
    }
    if (system.phase == Phase::Startup && !system.needs.empty())
        return Error{"runs once at start-up, and cannot be parked; await the asset in a task"};
    const bool only_events = std::ranges::all_of(signature.accesses, &Access::channel) && signature.inboxes.empty();
    if (signature.takes_world && (!only_events || !signature.queries.empty() || system.parallel())) {
        return Error{"takes World, so it runs alone and reaches components and resources through that"};
    }
    if (signature.needs_world && !signature.takes_world) {
        return Error{"takes " + name_of(signature.needs_world) +
                     " without World, but that is for a system that runs alone; add World&, or use parallel(), a "
                     "Writer or Tasks instead"};
    }
    return system.parallel() ? check_parallel(signature, *system.shard_size) : Result<>{};
}

} // namespace

Conflict find_conflict(const System& first, const System& second) {
    if (first.exclusive() || second.exclusive()) return {type_key<World>, false};
    Conflict conflict;
    each_access(first, [&](const Access& mine) {
        each_access(second, [&](const Access& theirs) {
            if (mine.type != theirs.type || mine.channel != theirs.channel) return;
            if (mine.channel ? mine.writes == theirs.writes : !(mine.writes || theirs.writes)) return;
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
