#pragma once

#include "world_state.h"

namespace orrery::detail {

/// Calls `visit(name, tracker)` for each named reader. The name tells what is read as well, so that a record is not
/// handed to a system whose parameters have changed since the save.
template <class Visit>
void each_named_reader(const WorldState& state, Visit visit) {
    for (const Pool* pool : state.pools) {
        const Schema* const schema = state.schemas.find(pool->component().key);
        if (!schema && pool != &state.ids) continue;
        pool->each_tracker([&](Tracker& tracker) {
            if (tracker.name.empty()) return;
            const char* const kind = tracker.kind() == Tracker::Kind::Changed ? " changed "
                                     : tracker.kind() == Tracker::Kind::Added ? " added "
                                                                              : " removed ";
            visit(tracker.name + kind + (schema ? schema->name : "id"), tracker);
        });
    }
}

} // namespace orrery::detail
