// The parts are the files of a partitioned world, in the order of `file_names`.

#include "content.h"
#include "targets.h"

#include <orrery/scene/origin.h>
#include <orrery/scene/scene_files.h>
#include <orrery/streaming/streaming.h>

namespace orrery::fuzz {
namespace {

constexpr std::array<std::string_view, 4> file_names{CellManifest::file_name, "near.scene.json", "far.scene.bin",
                                                     "always.scene.json"};

void check_rewriting(const CellManifest& manifest) {
    const CellManifest again = must(CellManifest::parse(manifest.path, manifest.text()));
    require(again.grid == manifest.grid && again.layers == manifest.layers && again.files == manifest.files &&
                again.persistent == manifest.persistent && again.generator == manifest.generator,
            "a manifest that is written reads as it was");
}

/// A file can slow streaming down as far as it likes, so this does not wait for ever.
bool go(Game& game, Entity source, glm::dvec3 place) {
    if (const Edit<Transform> transform = game.world.edit<Transform>(source))
        transform->position = world_origin(game.world).to_world(place);
    for (int ticks = 0; ticks < 20; ++ticks) {
        if (!game.tick()) return false;
        if (game.world.resource<Streaming>().settled()) break;
    }
    return true;
}

/// Gives the cells something to store.
void meddle(World& world) {
    world.query<Stats>().each([](Stats& stats) { stats.level ^= 1; });
    world.destroy(world.resolve({PersistentId("well")}));
}

class CellsTarget final : public Target {
public:
    explicit CellsTarget(fs::path folder) : folder_(std::move(folder)) { write_content(folder_); }

    std::vector<std::string> seeds() override {
        write_content(folder_);
        Parts files;
        for (const std::string_view name : file_names) files.push_back(get_file(folder_ / name));
        const std::string by_hand = join(files);

        Game game(folder_);
        populate(game);
        const fs::path level = folder_ / "level.scene.json";
        must(save_scene(game.world, game.world.current_scene(), level));
        files[1] = get_file(level);
        return {by_hand, join(files)};
    }

    bool run(std::string_view input) override {
        Parts files = split(input);
        files.resize(file_names.size());
        for (std::size_t index = 0; index < files.size(); ++index)
            put_file(folder_ / file_names[index], mend_scenes(files[index]));
        const Result<CellManifest> manifest = CellManifest::read(folder_);
        if (!manifest) {
            require(manifest.error().message.find(file_names[0]) != std::string::npos, "an error names its file");
            return false;
        }
        check_rewriting(*manifest);

        Game game(folder_);
        const Entity source = spawn_source(game.world);
        const std::uint64_t before = game.hash();
        if (!passes(open_streamed_world(game.world, "."))) {
            require(game.hash() == before, "a world that fails to open changes nothing");
            return false;
        }
        return visit(game, source, *manifest);
    }

private:
    /// Whether the cells that the source reached could all be used.
    static bool visit(Game& game, Entity source, const CellManifest& manifest) {
        const CellCoord first = manifest.files.empty() ? CellCoord{} : manifest.files.front().cell;
        const glm::dvec3 home = manifest.grid.corner(first) + manifest.grid.cell_size / 2;
        passes(shift_origin(game.world, game.schedule.events(), manifest.grid.corner(first)));
        if (!go(game, source, home)) return false;
        const bool failed = std::ranges::any_of(manifest.files, [&](const CellFile& file) {
            return game.world.resource<Streaming>().status(file.cell, manifest.layers[file.layer]).state ==
                   CellState::Failed;
        });
        if (failed) return false;

        meddle(game.world);
        if (!go(game, source, home + 100 * manifest.grid.cell_size)) return false;
        game.check_save(Form::Binary);
        if (!go(game, source, home)) return false;
        close_streamed_world(game.world);
        return game.tick();
    }

    fs::path folder_;
};

} // namespace

std::unique_ptr<Target> make_cells_target(const fs::path& folder) {
    return std::make_unique<CellsTarget>(folder);
}

} // namespace orrery::fuzz
