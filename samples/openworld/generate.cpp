// Each cell follows from its coordinates alone, so the land is written one cell at a time, whatever the seed.

#include "openworld.h"
#include "openworld_game.reflect.h"

#include <orrery/platform/interrupt.h>
#include <orrery/streaming/cell_writer.h>

#include <unistd.h>

#include <cmath>
#include <format>
#include <iostream>
#include <numbers>

namespace openworld {
namespace {

using namespace orrery;
namespace fs = std::filesystem;

/// Raise it when the land changes, or the name or the size of a mesh.
constexpr int version = 2;
constexpr std::string_view generator_name = "openworld";

constexpr double full_turn = 2 * std::numbers::pi;
constexpr auto cell_size = static_cast<float>(grid.cell_size);
constexpr glm::vec3 middle{cell_size / 2, 0, cell_size / 2};

RandomStream randomness_of(CellCoord cell) {
    return RandomStream(hash_name(generator_name)).fork(std::uint64_t(cell.x)).fork(std::uint64_t(cell.z));
}

/// One tree of each cell has an id that its neighbours can work out.
SoftRef old_oak(CellCoord cell) {
    return {PersistentId::derive(hash_name("old oak"), randomness_of(cell).bits())};
}

/// The roots of one cell, relative to its corner.
class Plot {
public:
    Plot(World& world, const Art& art, CellCoord cell) : world_(world), art_(art), cell_(cell) {}

    Result<> fill(std::int32_t side, std::optional<std::uint32_t> stop) {
        const Art::Mesh ground = art_.ground.at(cell_.x % hill_period).at(cell_.z % hill_period);
        world_.add(land.emplace_back(*spawn_mesh(world_, ground)), Collider::triangles(ground),
                   Appearance{.casts_shadow = false});
        if (stop) {
            const Entity pillar = put_obstacle(art_.beacon, middle, 1, Collider::capsule(0.6F, 7));
            if (Result<> named = world_.identify(pillar, beacon(side, *stop).id); !named) return named;
        }
        const glm::vec3 oak_place = free_place();
        const Entity oak = put_obstacle(any(art_.oaks), oak_place, 1.8F, Collider::capsule(0.3F, 5));
        if (Result<> named = world_.identify(oak, old_oak(cell_).id); !named) return named;

        if (stop || random_.chance(0.3F)) build_hamlet();
        grow();
        for (int gem = 0; gem < 6; ++gem) world_.add(put(things, art_.gem, free_place() + up), Layers{kinds::gem});
        const CellCoord pasture =
            random_.chance(0.5F) ? CellCoord{cell_.x + 1, cell_.z} : CellCoord{cell_.x, cell_.z + 1};
        if (random_.chance(0.4F) && pasture.x < first_cell.x + side && pasture.z < first_cell.z + side) {
            for (int sheep = 0; sheep < 3; ++sheep) {
                const Entity wanderer = put(things, art_.sheep, free_place());
                world_.add(wanderer, Wanderer{old_oak(pasture), old_oak(cell_), random_.between(1.5F, 2.5F)});
            }
        }
        return {};
    }

    std::vector<Entity> land, plants, things;

private:
    Art::Mesh any(const std::vector<Art::Mesh>& meshes) {
        return meshes[random_.below(static_cast<std::uint32_t>(meshes.size()))];
    }

    glm::vec3 anywhere() { return {random_.between(1, cell_size - 1), 0, random_.between(1, cell_size - 1)}; }

    /// The middle of each cell is a clearing.
    glm::vec3 free_place() {
        for (;;) {
            if (const glm::vec3 place = anywhere(); glm::distance(place, middle) > 15) return place;
        }
    }

    /// The height of `place` counts from the ground.
    Entity put(std::vector<Entity>& layer, Art::Mesh mesh, glm::vec3 place, float size = 1, float turn = 6.28F) {
        place.y += ground_height(grid.corner(cell_) + glm::dvec3(place));
        const glm::quat heading = glm::angleAxis(random_.between(-turn, turn), up);
        return layer.emplace_back(*spawn_mesh(world_, mesh, {place, heading, glm::vec3(size)}));
    }

    Entity put_obstacle(Art::Mesh mesh, glm::vec3 place, float size, const Collider& collider, float turn = 6.28F) {
        const Entity obstacle = put(land, mesh, place, size, turn);
        world_.add(obstacle, collider, Layers{kinds::obstacle});
        return obstacle;
    }

    void build_hamlet() {
        for (const float x : {-8.0F, 8.0F})
            put_obstacle(any(art_.huts), middle + glm::vec3(x, 0, -8), 1, Collider::box({4.5F, 6, 4.5F}), 0.5F);
        for (const glm::vec3 place : {glm::vec3(-0.56F, 0.6F, 0), {0.56F, 0.6F, 0}, {0, 1.7F, 0}, {2.2F, 0.6F, 1}}) {
            const Entity crate = put(things, art_.crate, middle + place + glm::vec3(4, 0, 4), 1, 0.05F);
            world_.add(crate, Collider::box({1, 1, 1}), RigidBody{.mass = 12}, Layers{kinds::crate});
        }
    }

    /// Pines thicken into woods, and where they thin out there are oaks and flowers.
    void grow() {
        const float woods =
            0.5F + 0.5F * std::sin(static_cast<float>(cell_.x) * 0.7F) * std::cos(static_cast<float>(cell_.z) * 0.9F);
        const int trees = 14 + static_cast<int>(woods * 44);
        for (int tree = 0; tree < trees; ++tree) {
            const Art::Mesh mesh = any(random_.chance(woods) ? art_.pines : art_.oaks);
            const glm::vec3 place = free_place();
            put_obstacle(mesh, place, random_.between(0.9F, 1.4F), Collider::capsule(0.3F, 5));
        }
        for (int rock = 0; rock < 8; ++rock) {
            const Art::Mesh mesh = any(art_.rocks);
            const glm::vec3 place = free_place();
            put_obstacle(mesh, place, random_.between(0.7F, 1.7F), Collider::sphere(0.65F));
        }
        for (int plant = trees; plant < 240; ++plant) {
            if (plant % 12 == 0) {
                const Art::Mesh mesh = any(art_.bushes);
                put(plants, mesh, free_place());
            } else {
                const Art::Mesh mesh = any(random_.chance(0.25F + woods / 2) ? art_.grass : art_.flowers);
                world_.add(put(plants, mesh, anywhere()), Appearance{.casts_shadow = false});
            }
        }
    }

    World& world_;
    const Art& art_;
    CellCoord cell_;
    RandomStream random_ = randomness_of(cell_);
};

/// In the place of the line before, and only on a terminal.
void show(const std::string& progress) {
    if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\033[K" + progress;
}

Result<> write_land(CellWriter& writer, std::int32_t side) {
    // An app of its own, so that the game's entities have the same handles whether or not it had to generate.
    App app;
    app.add_plugin(physics_plugin({.max_bodies = 1, .max_pairs = 1, .max_contacts = 1}));
    reflect_openworld_game(app.schemas());
    World& world = app.world();
    const Art art = make_art(app.assets());

    std::map<CellCoord, std::uint32_t> stops;
    for (std::uint32_t stop = 0; stop < beacon_count(side); ++stop)
        stops[grid.cell_at(beacon_place(side, stop))] = stop;
    const InterruptCatcher catcher;
    for (std::int32_t index = 0; index < side * side; ++index) {
        if (catcher.interrupted()) return Error{"generating the land was stopped; the next run begins it again"};
        if (index % side == 0) show(std::format("generating the land, once: {}%", 100 * index / (side * side)));
        const CellCoord cell{first_cell.x + index / side, first_cell.z + index % side};
        Plot plot(world, art, cell);
        const auto stop = stops.find(cell);
        if (Result<> filled = plot.fill(side, stop == stops.end() ? std::nullopt : std::optional(stop->second));
            !filled)
            return filled;
        for (const auto& [layer, roots] :
             {std::pair("land", &plot.land), {"plants", &plot.plants}, {"things", &plot.things}}) {
            if (const Result<SaveReport> written = writer.write(world, cell, layer, *roots); !written)
                return written.error();
            world.destroy(*roots);
        }
    }
    world.set_resource(Journey{.side = side});
    const Entity sun = world.spawn(Transform{}, Lighting{.to_sun = {-0.55F, 0.68F, 0.48F},
                                                         .sun = {2.9F, 2.5F, 1.95F},
                                                         .sky = {0.36F, 0.47F, 0.68F},
                                                         .ground = {0.3F, 0.36F, 0.18F},
                                                         .shadow_distance = 90});
    if (const Result<SaveReport> written = writer.write_persistent(world, {&sun, 1}, {type_key<Journey>}); !written)
        return written.error();
    const Result<CellManifest> finished = writer.finish();
    return finished ? Result<>{} : finished.error();
}

/// Beside the program, or in the user's cache if that is closed.
fs::path usual_folder(std::int32_t side) {
    const fs::path name = side == Options{}.cells ? "openworld.cells" : std::format("openworld-{}.cells", side);
    std::error_code ignored;
    if (exists(program_folder() / name, ignored) || check_writable(program_folder() / name))
        return program_folder() / name;
    // NOLINTBEGIN(concurrency-mt-unsafe): nothing sets a variable.
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache) return fs::path(cache) / "orrery" / name;
    if (const char* home = std::getenv("HOME"); home && *home) return fs::path(home) / ".cache/orrery" / name;
    // NOLINTEND(concurrency-mt-unsafe)
    return fs::absolute(name);
}

double ring_radius(std::int32_t side) {
    return std::max(side * 0.4 - 1, 1.0);
}

} // namespace

float ground_height(glm::dvec3 place) {
    const glm::dvec3 angle = place * (full_turn / (hill_period * grid.cell_size));
    return static_cast<float>(1.7 * std::sin(angle.x) * std::sin(angle.z) + 0.6 * std::sin(2 * angle.x + angle.z) +
                              0.3 * std::cos(angle.x - 3 * angle.z));
}

std::uint32_t beacon_count(std::int32_t side) {
    return std::max(static_cast<std::uint32_t>(full_turn * ring_radius(side) / 3), 4U);
}

glm::dvec3 beacon_place(std::int32_t side, std::uint32_t stop) {
    const double angle = full_turn * (stop % beacon_count(side)) / beacon_count(side);
    const auto cells = [&](double share) {
        return side / 2 + static_cast<std::int32_t>(std::lround(share * ring_radius(side)));
    };
    return grid.corner({first_cell.x + cells(std::cos(angle)), first_cell.z + cells(-std::sin(angle))}) +
           glm::dvec3(middle);
}

SoftRef beacon(std::int32_t side, std::uint32_t stop) {
    return {PersistentId::derive(hash_name("beacon"), stop % beacon_count(side))};
}

Result<fs::path> provide_land(const Options& options) {
    fs::path folder = fs::absolute(options.folder.empty() ? usual_folder(options.cells) : fs::path(options.folder));
    const std::string generator = std::format("{} {}, {} cells", generator_name, version, options.cells);
    const auto found = [&] {
        const Result<CellManifest> manifest = CellManifest::read(folder);
        return manifest ? std::optional(manifest->generator) : std::nullopt;
    };
    const std::optional<std::string> earlier = found();
    if (earlier == generator) return folder;
    if (earlier && !earlier->starts_with(generator_name))
        return Error{folder.string() + ": holds another world, which would be lost; give --world another folder"};

    Result<CellWriter> writer = CellWriter::open(folder, {.cell_size = grid.cell_size,
                                                          .layers = {layers.begin(), layers.end()},
                                                          .compress = true,
                                                          .generator = generator,
                                                          .owns_folder = options.folder.empty()});
    if (!writer) return writer.error();
    // Another run may have been at it while this one waited for the writer.
    if (found() == generator) return folder;
    const Result<> written = write_land(*writer, options.cells);
    show("");
    if (!written) return written.error();
    return folder;
}

} // namespace openworld
