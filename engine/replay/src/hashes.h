#pragma once

// The hashes of a tick in a recording: only those of the parts that have changed since the tick before.

#include "records.h"

#include <orrery/replay/recording.h>
#include <orrery/world/detail/state_parts.h>

#include <map>

namespace orrery::detail {

using PartKey = std::pair<std::uint64_t, StatePart::Kind>;

class HashWriter {
public:
    /// Appends to `tick`, and adds a record for each type that is new.
    Result<> write(World& world, RecordWriter& records, BodyWriter& tick);

private:
    struct Known {
        std::uint64_t number;
        std::optional<std::uint64_t> written;
        std::optional<std::uint64_t> now;
    };

    std::map<PartKey, Known> known_;
    StateParts parts_;
};

class HashChecker {
public:
    void read_type(BodyReader& body, const RecordingLimits& limits);
    void read_tick(BodyReader& body);

    /// Names the parts that differ from the last tick that was read; empty if none does.
    std::string compare(World& world, FunctionRef<void(const std::string&)> warn);

private:
    struct Recorded {
        PartKey key;
        std::string name;
        std::uint64_t layout;
        std::optional<std::uint64_t> hash;
        bool comparable = true;
        bool matched = false;
    };

    Recorded* find(const StatePart& part, const SchemaTable& schemas);

    std::vector<Recorded> recorded_; ///< By number.
    std::map<PartKey, std::size_t> numbers_;
    StateParts parts_;
};

} // namespace orrery::detail
