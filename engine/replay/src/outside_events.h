#pragma once

// The outside events of a tick in a recording.

#include "records.h"

#include <orrery/events/outside_events.h>
#include <orrery/replay/recording.h>
#include <orrery/schedule/schedule.h>
#include <orrery/serialize/detail/rows.h>

namespace orrery::detail {

class EventWriter {
public:
    explicit EventWriter(Schedule& schedule);

    /// Appends to `tick`, and adds a record for each type that is new. `warn` hears once of each that has no schema.
    Result<> write(const OutsideEvents& events, RecordWriter& records, BodyWriter& tick,
                   FunctionRef<void(const std::string&)> warn);

private:
    struct Known {
        std::size_t number;
        RowWriter writer;
    };

    Result<> introduce(EventType type, RecordWriter& records, FunctionRef<void(const std::string&)> warn);
    void write_batch(const OutsideEvents::Channel& channel, const Known& known, BodyWriter& tick);

    Schedule& schedule_;
    std::unordered_map<TypeKey, Known> known_;
    std::vector<TypeKey> left_out_;
    Bytes rows_;
    std::vector<std::uint64_t> assets_; ///< Those that the batch names.
};

/// Discards the live outside events for as long as it lives.
class EventFeeder {
public:
    explicit EventFeeder(Schedule& schedule);
    ~EventFeeder();
    EventFeeder(const EventFeeder&) = delete;
    EventFeeder& operator=(const EventFeeder&) = delete;

    /// These fail where the program cannot take what the recording has. They leave a fault in the body to the caller.
    Result<> read_type(BodyReader& body, const RecordingLimits& limits);
    /// Lines the events up for the next tick.
    Result<> feed(BodyReader& body, const RecordingLimits& limits);

private:
    Result<> read_batch(BodyReader& body, const RecordingLimits& limits, std::size_t& room);
    Result<std::uint64_t> resolve(const std::string& name, TypeKey type) const;

    Schedule& schedule_;
    std::vector<RowReader> readers_; ///< By number.
    OutsideEvents events_;
};

} // namespace orrery::detail
