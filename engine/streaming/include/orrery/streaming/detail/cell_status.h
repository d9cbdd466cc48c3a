#pragma once

#include <orrery/streaming/streaming.h>

namespace orrery::detail {

/// What `Streaming::status` says of a record, for going through all of them without a search for each.
CellStatus status_of(const CellRecord& record);

} // namespace orrery::detail
