#include "town.h"

#include <orrery/scene/simulation.h>
#include <orrery/scene/suspended.h>

#include <set>

namespace orrery::fixtures {
namespace {

using ::testing::IsEmpty;

/// What is in the world, worked out from nothing but the manual.
struct TownModel {
    struct Thing {
        glm::dvec3 place; ///< From its parent, or else from the centre.
        std::string parent;
        std::string layer; ///< Empty if it lacks `Streamed`.
        std::int32_t health = 0;
    };

    struct Source {
        glm::dvec3 place;
        StreamingSource wishes;
    };

    using Key = std::pair<CellCoord, std::string>;

    void choose_cells() {
        const std::set<Key> was_loaded = std::exchange(loaded, {});
        const std::set<Key> was_visible = std::exchange(visible, {});
        const std::set<Key> was_active = std::exchange(active, {});
        for (const auto& [place, wishes] : sources) {
            for (const std::string layer : {"main", "props"}) {
                if ((layer == "props" && !props) || (!wishes.layers.empty() && wishes.layers[0] != layer)) continue;
                for (int index = 0; index < 20 * 20; ++index) {
                    const Key key{{index / 20 - 10, index % 20 - 10}, layer};
                    const double distance = grid.distance(key.first, place);
                    const double margin = wishes.hysteresis;
                    const auto within = [&](double radius, const std::set<Key>& before) {
                        return distance <= radius || (distance <= radius + margin && before.contains(key));
                    };
                    if (within(wishes.load_radius, was_loaded)) loaded.insert(key);
                    if (within(wishes.visible_radius, was_visible)) visible.insert(key);
                    if (!within(wishes.active_radius, was_active)) continue;
                    active.insert(key);
                    for (int near = 0; near < 9; ++near)
                        loaded.insert({{key.first.x + near / 3 - 1, key.first.z + near % 3 - 1}, layer});
                }
            }
        }
    }

    bool descends(std::string id, const std::string& ancestor) const {
        while (!id.empty() && id != ancestor) id = things.at(id).parent;
        return !id.empty();
    }

    bool is_in(const std::set<Key>& cells, const Thing& thing) const {
        if (!thing.parent.empty()) return is_in(cells, things.at(thing.parent));
        return thing.layer.empty() || cells.contains({grid.cell_at(thing.place), thing.layer});
    }

    std::map<std::string, Thing> things;
    std::set<std::string> destroyed;
    std::vector<Source> sources;
    bool props = true;
    std::set<Key> loaded, visible, active;
};

class AgainstAModel : public ::testing::TestWithParam<std::uint64_t> {
public:
    /// Well inside one of 8 by 8 cells, and exact as a float.
    glm::dvec3 any_place() {
        const auto coordinate = [&] { return (random.below(8) - 4.0) * 16 + 3 + random.below(6) * 2; };
        return {coordinate(), 0, coordinate()};
    }

    std::string any_layer() { return random.chance(0.5F) ? "main" : "props"; }

    /// Empty if none is loaded.
    std::string any_loaded() {
        std::vector<std::string> ids;
        for (const auto& [id, thing] : model.things) {
            if (game->find(id)) ids.push_back(id);
        }
        return ids.empty() ? "" : ids[random.below(static_cast<std::uint32_t>(ids.size()))];
    }

    void build() {
        for (int index = 0; index < 150; ++index) {
            std::string id = "t" + std::to_string(index);
            const TownModel::Thing& root = model.things[id] = {any_place(), "", any_layer()};
            town.add(id, root.place.x, root.place.z, R"("Health": {})", root.layer);
            for (; id.size() < 7 && random.chance(0.4F); id += 'c') {
                town.add_child(id + 'c', id, R"("Health": {})");
                model.things[id + 'c'] = {{0, 1, 0}, id, root.layer};
            }
        }
        town.write();
        game->settings() = {1 + random.below(40), 1 + random.below(4), 1 + random.below(3), 40};
        ASSERT_TRUE(succeeds(open_streamed_world(game->world, ".")));
        model.sources = {
            {any_place(), {.load_radius = 30, .visible_radius = 12, .active_radius = 0, .hysteresis = 8}},
            {any_place(),
             {.load_radius = 14, .visible_radius = 14, .active_radius = 4, .hysteresis = 2, .layers = {"props"}}}};
        for (std::size_t index = 0; index < model.sources.size(); ++index) {
            const auto& [place, wishes] = model.sources[index];
            game->spawn("source" + std::to_string(index), place.x, place.z, wishes);
        }
    }

    void change_a_thing(const std::string& id) {
        World& world = game->world;
        TownModel::Thing& thing = model.things.at(id);
        const Entity entity = game->find(id);
        switch (random.below(8)) {
        case 0: world.edit<Health>(entity)->points = thing.health = static_cast<std::int32_t>(random.below(2)); break;
        case 1: {
            for (const auto& [other, unused] : model.things) {
                if (model.descends(other, id)) model.destroyed.insert(other);
            }
            std::erase_if(model.things, [&](const auto& entry) { return model.destroyed.contains(entry.first); });
            world.destroy(entity);
            break;
        }
        case 2:
            if (const std::string parent = any_loaded(); !model.descends(parent, id)) {
                ASSERT_TRUE(succeeds(world.set_parent(entity, game->find(thing.parent = parent))));
                world.edit<Transform>(entity)->position = thing.place = {0, 2, 0};
            }
            break;
        case 3: world.add(entity, Streamed::in(thing.layer = any_layer())); break;
        case 4:
            if (random.chance(0.3F)) thing.layer.clear(), world.remove<Streamed>(entity);
            break;
        default:
            ASSERT_TRUE(succeeds(world.set_parent(entity, {})));
            thing = {any_place(), "", thing.layer, thing.health};
            game->move(id, thing.place.x, thing.place.z);
        }
    }

    void change_something(int step) {
        const std::uint32_t kind = random.below(100);
        if (kind < 12) {
            const std::uint32_t index = random.below(2);
            const glm::dvec3 place = model.sources[index].place = any_place();
            game->move("source" + std::to_string(index), place.x, place.z);
        } else if (kind < 14) {
            game->streaming().set_layer_enabled("props", model.props = !model.props || random.chance(0.3F));
        } else if (kind < 22) {
            const std::string id = "s" + std::to_string(step);
            const TownModel::Thing& thing = model.things[id] = {any_place(), "", any_layer()};
            game->spawn(id, thing.place.x, thing.place.z, Health{}, Streamed::in(thing.layer));
        } else if (kind < 23) {
            const fs::path path = town.folder.path() / "save.scene.bin";
            std::string bytes;
            ASSERT_TRUE(succeeds(encode_simulation(game->schedule, path, bytes)));
            game = std::make_unique<Game>(town.folder.path());
            ASSERT_TRUE(succeeds(decode_simulation(game->schedule, path, bytes)));
        } else if (const std::string id = any_loaded(); !id.empty()) {
            change_a_thing(id);
        }
    }

    void compare() {
        const World& world = game->world;
        const bool settled = game->streaming().settled();
        std::size_t count = model.sources.size();
        for (const auto& [id, thing] : model.things) {
            const Entity entity = game->find(id);
            if (settled) ASSERT_EQ(world.alive(entity), model.is_in(model.loaded, thing)) << id;
            ASSERT_NE(game->whereabouts(id), Whereabouts::Destroyed) << id;
            if (!entity) continue;
            ++count;
            const glm::dvec3 local = world.get<Transform>(entity)->position;
            ASSERT_EQ(thing.parent.empty() ? game->place(id) : local, thing.place) << id;
            ASSERT_EQ(world.parent(entity), thing.parent.empty() ? Entity{} : game->find(thing.parent)) << id;
            ASSERT_EQ(world.get<Health>(entity)->points, thing.health) << id;
            const bool hidden = thing.parent.empty() && !model.is_in(model.visible, thing);
            if (settled) ASSERT_EQ(world.has<RenderingSuspended>(entity), hidden) << id;
        }
        ASSERT_EQ(world.entity_count(), count);
        for (const std::string& id : model.destroyed) ASSERT_EQ(game->whereabouts(id), Whereabouts::Destroyed) << id;
        ASSERT_THAT(game->alerts, IsEmpty());
    }

    RandomStream random{GetParam()};
    Town town;
    std::unique_ptr<Game> game = std::make_unique<Game>(town.folder.path());
    TownModel model;
};

TEST_P(AgainstAModel, NothingIsLostDuplicatedOrOutOfPlace) {
    ASSERT_NO_FATAL_FAILURE(build());
    for (int step = 0; step < 300; ++step) {
        SCOPED_TRACE(step);
        ASSERT_NO_FATAL_FAILURE(change_something(step));
        model.choose_cells();
        random.chance(0.15F) ? game->settle() : game->tick();
        ASSERT_NO_FATAL_FAILURE(compare());
    }
    game->streaming().set_layer_enabled("props", model.props = true);
    game->world.edit<StreamingSource>(game->find("source0"))->load_radius = model.sources[0].wishes.load_radius = 200;
    model.choose_cells();
    game->settle();
    compare();
    EXPECT_EQ(game->world.entity_count(), model.things.size() + 2);
    EXPECT_EQ(game->streaming().stored_entities(), 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, AgainstAModel, ::testing::Range<std::uint64_t>(0, 4));

} // namespace
} // namespace orrery::fixtures
