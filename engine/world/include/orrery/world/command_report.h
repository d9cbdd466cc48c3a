#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace orrery {

/// What became of the commands that could not be carried out.
struct CommandReport {
    static constexpr std::size_t max_messages = 16;

    /// Commands whose entity had ended, or ends at the same barrier. This is normal in a game.
    std::uint64_t dropped = 0;
    /// Commands that the world refused, such as a cycle.
    std::uint64_t refused = 0;
    /// The reasons for the first `max_messages` refusals.
    std::vector<std::string> messages;
};

} // namespace orrery
