#pragma once

#include <cstdint>

namespace orrery {
class App;
}

namespace soak {

/// The game goes round: a village from a scene file, a walk through streamed land, and a rest in an empty scene.
/// These are ticks of a round.
inline constexpr std::uint64_t village_begins = 1;
inline constexpr std::uint64_t land_begins = 160;
inline constexpr std::uint64_t rest_begins = 440;
inline constexpr std::uint64_t round_ticks = 500;

/// Events. The first is sent by tasks and from outside; the second when a guest's task has run to its end.
struct Gust {
    float strength = 0;
};
struct GuestLeft {
    std::uint32_t model = 0;
};

/// A resource, in which the script states which edition of it is running.
struct ScriptEdition {
    std::uint32_t number = 0;
};

/// The app's assets need the folder of a `Content` as their root.
void add_game(orrery::App& app);

} // namespace soak
