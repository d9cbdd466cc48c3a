#pragma once

#include <orrery/app/run.h>

namespace orrery::detail {

/// A summary and a table of time per system, for people.
std::string format_table(const RunReport& report);

/// One JSON object.
std::string format_json(const RunReport& report);

/// Chrome's trace event format, which Perfetto opens.
std::string format_trace(const ScheduleTrace& trace);

} // namespace orrery::detail
