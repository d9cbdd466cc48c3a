#pragma once

// A world larger than memory: cells load around sources, and keep what happened in them when they unload.

#include <orrery/core/hash.h>
#include <orrery/schedule/async_world.h>
#include <orrery/schedule/schedule.h>
#include <orrery/streaming/detail/state.h>

#include <filesystem>

namespace orrery {

namespace detail {
struct StreamingAccess;
}

/// Loads the cells around its entity, which needs a `Transform`. A radius is the level distance in metres to the
/// nearest point of a cell. The entity, and the whole subtree of its root, belongs to no cell.
struct StreamingSource {
    float load_radius = 256; ///< It counts as at least the other two.
    float visible_radius = 192;
    /// Bodies and characters move within this. The ground is in physics one cell further.
    float active_radius = 64;
    /// How much further than each radius a cell must be before it goes back.
    float hysteresis = 16;
    /// By name. Empty for all.
    std::vector<std::string> layers;
    /// The origin follows this one. Of several, or of none, it follows the one with the lowest handle.
    bool primary = false;
};

/// A root with this belongs to the cell that it is in, and is unloaded and stored with it. Any other root is
/// persistent. Every entity from a cell file has it; add it to what you spawn, or remove it to keep something loaded.
struct Streamed {
    /// `hash_name` of the layer's name. One that the manifest lacks stands for its first.
    std::uint64_t layer = 0;

    static constexpr Streamed in(std::string_view layer_name) { return {hash_name(layer_name)}; }
};

/// A resource. It can be changed at any time, for example to load faster behind a loading screen.
struct StreamingSettings {
    /// How many entities are joined, unloaded or tagged in a tick. The last subtree may go over.
    std::uint32_t entities_per_tick = 128;
    /// How many cells begin to be read in a tick.
    std::uint32_t reads_per_tick = 1;
    /// The ticks that a cell's file is given to be read, and then again the assets that it names. Where assets arrive
    /// by rule, a tick waits for what takes longer. Elsewhere the cell waits.
    std::uint32_t read_ticks = 6;
    /// The origin moves to the corner of the primary source's cell once that source is this far from it on X or Z.
    /// It counts as at least one and a half cells.
    float shift_distance = 1024;
};

enum class CellState : std::uint8_t {
    Unloaded,
    Loading, ///< Some of its entities may have joined.
    Loaded,
    /// Its file cannot be used. What was stored in it, or has entered it, is there, but only a source moves in it.
    Failed,
    Unloading,
};

struct CellStatus {
    CellState state = CellState::Unloaded;
    bool visible = false; ///< It is whole, and drawn.
    bool active = false;  ///< Its bodies and characters move.

    friend bool operator==(const CellStatus&, const CellStatus&) = default;
};

/// An event, at most one in a tick for each cell and layer.
struct CellChanged {
    CellCoord cell;
    std::uint64_t layer = 0; ///< `hash_name` of its name.
    CellStatus before;
    CellStatus after;
};

/// Where the target of a soft reference is.
enum class Whereabouts : std::uint8_t {
    Loaded,
    NotLoaded, ///< Also for an id that nothing has ever had.
    Destroyed, ///< While the streamed world was open. Also for the null reference.
};

/// A resource, which any system may read. It tells how things stood when `orrery.stream_cells` last ran.
class Streaming {
public:
    bool is_open() const { return state_.manifest != nullptr; }

    /// The cell of a world position. {0, 0} if nothing is open.
    CellCoord cell_at(glm::vec3 position) const;

    CellStatus status(CellCoord cell, std::string_view layer) const;

    /// Whether every cell within the source's active radius has loaded or failed, and the ground is in physics.
    bool ready(Entity source) const;

    /// Whether nothing is left to read, join, tag or unload.
    bool settled() const { return !state_.busy; }

    /// This one is always current. Outside systems, pass `Entities(world)`.
    Whereabouts whereabouts(const Entities& entities, SoftRef reference) const;

    /// All layers start switched on. One that is off unloads everywhere, and keeps its changes. False if the manifest
    /// has no such layer.
    bool set_layer_enabled(std::string_view layer, bool enabled);

    /// How many entities of unloaded cells are held because they differ from their files.
    std::size_t stored_entities() const;

private:
    friend struct detail::StreamingAccess;

    detail::StreamingState state_;
};

/// Adds the two resources, and the system "orrery.stream_cells" in a phase of its own, "Streaming", before Physics.
[[nodiscard]] Plugin streaming_plugin();

/// Reads a manifest, closes the streamed world that was open, and adds the persistent entities to the current scene.
/// Cells join that scene, and close when it is unloaded. `path` is the manifest or its folder, absolute or relative to
/// the root of the assets. Call it in start-up, or wherever else the world may be used directly, but not in a hook.
Result<> open_streamed_world(World& world, const std::filesystem::path& path);

/// Destroys the entities of all cells and the persistent ones that came with them, and forgets all changes.
void close_streamed_world(World& world);

/// Ready with the target at the start of the first tick at which it is loaded, or at once. Fails if it is destroyed.
Task<Entity> when_loaded(AsyncWorld world, SoftRef reference);

/// Ready once `Streaming::ready` holds for where the source is, counting a move that this task has just commanded.
/// Fails if the entity ends or is no source.
Task<> when_ground_ready(AsyncWorld world, Entity source);

} // namespace orrery
