#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace orrery {

/// What was run. A replay that differs says so if these are not the recording's.
struct RecordedProgram {
    std::string name;
    /// The game's own flags, as words of a command line: {"--count", "600"}.
    std::vector<std::string> flags;

    friend bool operator==(const RecordedProgram&, const RecordedProgram&) = default;
};

/// What the reader of a recording accepts. Each is checked before anything is allocated for it. The number of ticks
/// has no limit, since one is held at a time.
struct RecordingLimits {
    /// Of one tick or one embedded save; and of one tick's events once they are unpacked.
    std::size_t record_bytes = std::size_t{1} << 30;
    /// Of components and resources; and of events likewise.
    std::uint32_t types = 16'384;
    /// The flags of the program, the steps of loads in one tick, and the asset names in one batch of events.
    std::uint32_t items = 1U << 20;
};

} // namespace orrery
