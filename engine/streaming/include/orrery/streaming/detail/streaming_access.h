#pragma once

#include <orrery/streaming/streaming.h>

namespace orrery::detail {

struct StreamingAccess {
    static constexpr StreamingState Streaming::* member = &Streaming::state_;
};

inline StreamingState& state_of(Streaming& streaming) {
    return streaming.*StreamingAccess::member;
}

inline const StreamingState& state_of(const Streaming& streaming) {
    return streaming.*StreamingAccess::member;
}

/// What `Streaming::status` says of a record, for going through all of them without a search for each.
CellStatus status_of(const CellRecord& record);

} // namespace orrery::detail
