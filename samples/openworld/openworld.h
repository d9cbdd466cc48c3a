#pragma once

// A million entities on disk, a hundred kilometres from the centre, written with nothing but Orrery's public API.

#include "components.h"

#include <orrery/orrery.h>
#include <orrery/streaming/streaming.h>

namespace openworld {

namespace actions {

inline constexpr orrery::InputAction move{"move"};
inline constexpr orrery::InputAction jump{"jump"};
inline constexpr orrery::InputAction plants{"plants"};

} // namespace actions

/// The masks of `Layers`, by which the spatial index tells things apart.
namespace kinds {

inline constexpr std::uint32_t obstacle = 2, crate = 4, gem = 8;

} // namespace kinds

struct Options {
    std::string folder;      ///< Empty for the usual place.
    std::int32_t cells = 64; ///< Along each side.
    float view = 144;        ///< Metres.
    /// Entities a tick, once the first cells are there. Much less would not keep up with the traveller.
    std::uint32_t budget = 32;
    bool autopilot = false;
    bool autopilot_if_headless = true;
};

/// Adds the whole game. `options` is read when a run starts, and must outlive the app.
void add_game(orrery::App& app, const Options& options);

// The land. Positions in doubles are absolute.

inline constexpr orrery::CellGrid grid{64};
inline constexpr std::array<std::string_view, 3> layers{"land", "plants", "things"};
/// The land's north-west cell.
inline constexpr orrery::CellCoord first_cell{1600, 0};
/// The hills repeat after this many cells.
inline constexpr int hill_period = 2;

float ground_height(glm::dvec3 place);

/// Beacons stand in a ring, and `stop` may go round it any number of times.
std::uint32_t beacon_count(std::int32_t side);
glm::dvec3 beacon_place(std::int32_t side, std::uint32_t stop);
orrery::SoftRef beacon(std::int32_t side, std::uint32_t stop);

struct Art {
    using Mesh = orrery::Handle<orrery::Mesh>;

    orrery::Handle<orrery::Model> hero;
    std::array<std::array<Mesh, hill_period>, hill_period> ground; ///< By X and Z, each from its cell's corner.
    std::vector<Mesh> pines, oaks, rocks, bushes, grass, flowers, huts;
    Mesh crate, gem, sheep, beacon, lit_beacon;
};

Art make_art(orrery::Assets& assets);

/// Generates the land, unless the folder has it already. Returns the folder.
orrery::Result<std::filesystem::path> provide_land(const Options& options);

inline constexpr glm::vec3 up{0, 1, 0};

inline glm::vec3 level(glm::vec3 vector) {
    return {vector.x, 0, vector.z};
}

/// The level direction from one place to another; zero if one is above the other.
inline glm::vec3 towards(glm::vec3 from, glm::vec3 to) {
    const glm::vec3 way = level(to - from);
    const float length = glm::length(way);
    return length > 1e-3F ? way / length : glm::vec3(0);
}

} // namespace openworld
