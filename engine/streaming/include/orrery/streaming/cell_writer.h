#pragma once

// Two ways to make a partitioned world: write it cell by cell, or cut a scene into cells.

#include <orrery/serialize/save_report.h>
#include <orrery/serialize/scene_file.h>
#include <orrery/streaming/manifest.h>
#include <orrery/world/world.h>

#include <functional>
#include <memory>

namespace orrery {

struct CellWriterOptions {
    double cell_size = CellGrid{}.cell_size;
    /// Without any, there is `CellManifest::default_layer`.
    std::vector<std::string> layers;
    /// Writes `.scene.json` files instead of `.scene.bin`.
    bool text = false;
    bool compress = false; ///< See `SaveOptions`.
    std::string generator; ///< See `CellManifest`.
    /// For a cache. A manifest that cannot be read is replaced, and so are files with the writer's names that no
    /// manifest lists. Otherwise either is an error.
    bool owns_folder = false;
};

/// Writes a world that need never be in memory whole. Until `finish`, the folder keeps the world that it had, and
/// whenever the process or the machine stops it has all of that one or all of the new. Use it from one thread.
class CellWriter {
public:
    /// Creates the folder if need be, and waits until no other writer, in any process, has it open.
    /// A relative path starts from the working folder.
    static Result<CellWriter> open(const std::filesystem::path& folder, const CellWriterOptions& options = {});

    CellWriter(CellWriter&& other) noexcept;
    CellWriter& operator=(CellWriter&& other) noexcept;
    /// Without `finish`, takes back what has been written.
    ~CellWriter();

    /// Writes roots, which are placed relative to the cell's corner, and their descendants. They stay in `world`, which
    /// needs the scene plugin. One without a persistent id gets one that follows from the cell, the layer and its
    /// place in the list. No roots make no file.
    ///
    /// Fails, and writes nothing, on a cell and layer that have been written, an id that another file has, and an
    /// `Entity` field that leads to a living entity outside the file. The writer can go on after that.
    Result<SaveReport> write(World& world, CellCoord cell, std::string_view layer, std::span<const Entity> roots);

    /// The same for the entities that belong to no cell, placed from the centre of the world, and for resources.
    Result<SaveReport> write_persistent(World& world, std::span<const Entity> roots,
                                        std::vector<TypeKey> resources = {});

    /// Puts the new world in the place of the old, and closes the writer.
    Result<CellManifest> finish();

private:
    struct State;

    explicit CellWriter(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

/// On a root of a scene that is to be partitioned: where it goes. The cells' files do not hold it.
struct CellPlacement {
    std::string layer; ///< Empty for the first.
    bool persistent = false;
};

struct PartitionOptions {
    /// The layers that roots name are added to those given here.
    CellWriterOptions files;
    /// An `Entity` field that leads into another file becomes null, with a warning. Otherwise it is an error.
    bool drop_references = false;
    /// Called often, and last with `done` at `total`, before the new world takes the place of the old. Returning false
    /// gives up, and leaves the folder as it was.
    std::function<bool(std::size_t done, std::size_t total)> progress;
};

struct Partitioned {
    CellManifest manifest;
    std::size_t entities = 0;   ///< As the files list them, which is without most parts of prefabs.
    std::size_t persistent = 0; ///< Of those, the ones in no cell.
    std::vector<std::string> warnings;
};

/// Cuts a scene into cells by the positions of its roots, as `orrery partition` does. It needs neither the scene's
/// types nor its assets, but read the scene with the schemas of a world that has the streaming plugin.
/// A relative path starts from the working folder.
Result<Partitioned> partition_scene(const SceneFile& scene, const std::filesystem::path& folder,
                                    const PartitionOptions& options = {});

} // namespace orrery
