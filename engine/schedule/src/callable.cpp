#include <orrery/schedule/detail/callable.h>

#include <orrery/world/watch.h>

#include <stdexcept>

namespace orrery::detail {

Signature::QueryTerms Signature::add_query(std::span<const Term> terms) {
    const bool first = queries.empty() && inboxes.empty();
    std::vector<Term>& kept = queries.emplace_back(terms.begin(), terms.end());
    std::ranges::move(track_filters(kept), std::back_inserter(trackers));
    for (const Term& term : kept) {
        const TypeKey type = term.pool->component().key;
        if (yields_data(term.role)) accesses.push_back({type, writes(term.role), first});
        // Taking the marks reads the whole pool. The other terms look only at the structure.
        if (term.role == Role::Changed) accesses.push_back({type, false, false, true});
    }
    return {kept.data(), first};
}

const Signature::Resource* Signature::add_resource(TypeKey type, bool writes, bool required) {
    accesses.push_back({type, writes, false});
    return &resources.emplace_back(Resource{type, required});
}

const Tracker* Signature::add_removals(Pool& pool) {
    takes_removals = true;
    return trackers.emplace_back(std::make_unique<Tracker>(pool, Tracker::Kind::Removed)).get();
}

const EventCursor* Signature::add_reader(EventLog& log) {
    accesses.push_back({.type = log.type().key, .writes = false, .own_entity = false, .channel = true});
    return &cursors.emplace_back(log);
}

std::size_t Signature::add_writer(EventLog& log) {
    if (const auto known = std::ranges::find(outputs, &log); known != outputs.end()) return known - outputs.begin();
    accesses.push_back({.type = log.type().key, .writes = true, .own_entity = false, .channel = true});
    outputs.push_back(&log);
    return outputs.size() - 1;
}

const Router* Signature::add_inbox(const World& world, EventLog& log, TargetOf target, std::span<const Term> terms) {
    // Inboxes agree on each entity's shard, so a system can have several.
    if (inboxes.empty()) inbox_first = queries.empty();
    for (const Term& term : terms) {
        if (yields_data(term.role)) accesses.push_back({term.pool->component().key, writes(term.role), inbox_first});
    }
    return &inboxes.emplace_back(world, *add_reader(log), target, terms);
}

void throw_failure(const Error& error) {
    throw std::runtime_error(error.message);
}

} // namespace orrery::detail
