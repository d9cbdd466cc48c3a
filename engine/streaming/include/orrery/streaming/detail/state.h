#pragma once

// All that streaming knows which can affect results, apart from the components. It follows the number of loaded cells,
// and so is cheap to hash and to copy.

#include <orrery/core/entity.h>
#include <orrery/streaming/manifest.h>

#include <memory>
#include <vector>

namespace orrery::detail {

class Ledger;

struct CellKey {
    CellCoord cell;
    std::uint64_t layer = 0; ///< `hash_name` of its name.

    friend auto operator<=>(const CellKey&, const CellKey&) = default;
};

enum class CellStage : std::uint8_t {
    Queued,
    Reading,  ///< Its file.
    Fetching, ///< The assets that it names.
    Joining,
    Whole,
    Leaving,
};

/// A cell and layer that a source wants, or that still has entities.
struct CellRecord {
    CellKey key;
    CellStage stage = CellStage::Queued;
    bool failed = false;
    std::uint64_t due = 0; ///< The first tick at which reading or fetching can end.
    float distance = 0;    ///< To the nearest source.

    // What the sources want.
    bool visible = false;
    bool ground = false; ///< That what stands still be in physics.
    bool active = false;
    /// Its ground was asked for when that of another layer was in already, so what moves there does not wait for it.
    bool late = false;

    // How far that has come.
    bool tagged = true;
    bool shown = false;
    bool solid = false;   ///< All of its ground is in physics.
    bool running = false; ///< And so are its bodies and characters.

    /// As the last event had it.
    std::uint8_t reported = 0;
};

/// A source as it was when the cells were last chosen.
struct PlannedSource {
    Entity entity;
    glm::dvec3 position{0};
    std::uint64_t wishes = 0; ///< A hash of its radii and layers.
    float active = 0;
    bool ready = false;
};

struct StreamingState {
    double cell_size = 0; ///< 0 while nothing is open.
    SceneId scene;
    glm::dvec3 origin{0};
    std::vector<Entity> persistent;        ///< The roots that came with the manifest.
    std::vector<std::uint64_t> layers_off; ///< Ascending.
    std::vector<CellRecord> cells;         ///< In order of key.
    std::vector<PlannedSource> sources;    ///< In order of entity.
    std::vector<Entity> carriers;          ///< The roots of the sources, ascending.
    bool replan = false;
    bool busy = false;
    std::uint64_t ledger_digest = 0; ///< Stands for the ledger in the state hash.

    // Transient. A checkpoint shares these two, and a save holds them in a resource of their own.
    std::shared_ptr<const CellManifest> manifest;
    std::shared_ptr<Ledger> ledger; ///< Copied before a write if it is shared.

    // Transient too.
    std::filesystem::path manifest_path; ///< Also where a load could not use it, so that the next save still names it.
    std::vector<std::string> warnings;   ///< Of the opening, for the next tick to raise.
};

} // namespace orrery::detail
