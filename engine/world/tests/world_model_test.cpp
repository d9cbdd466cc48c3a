// Holds entities, components, groups, queries and filters against a map of structs.

#include "fixtures.h"

#include <orrery/core/random.h>
#include <orrery/world/detail/world_copy.h>

#include <map>
#include <set>

namespace orrery::fixtures {
namespace {

struct Expected {
    std::optional<int> health;
    std::optional<int> speed;
    std::optional<std::string> name;
    bool frozen = false;
    bool placed = false;
    bool active = true;
    // Since the last look.
    bool health_changed = false;
    bool speed_added = false;
};

class WorldModel : public ::testing::TestWithParam<std::uint64_t> {
public:
    void spawn(std::size_t count) {
        std::vector<Entity> entities(count);
        world.spawn_many(entities, Health{1}, Speed{2});
        for (const Entity entity : entities) {
            ASSERT_TRUE(ever_given.insert(entity).second) << to_string(entity) << " was given out twice";
            handles.push_back(entity);
            model[entity] = {.health = 1, .speed = 2, .health_changed = true, .speed_added = true};
        }
    }

    void change_one() {
        const Entity entity = handles[random.below(static_cast<std::uint32_t>(handles.size()))];
        if (!model.contains(entity)) {
            ASSERT_FALSE(world.alive(entity) || world.has<Health>(entity) || world.destroy(entity));
            return;
        }
        Expected& expected = model[entity];
        const auto number = static_cast<int>(random.below(1000));
        switch (random.below(10)) {
        case 0:
            world.destroy(entity);
            if (expected.health) lost_health.push_back(entity);
            model.erase(entity);
            return spawn(1);
        case 1:
            world.add(entity, Health{number});
            expected.health = number;
            expected.health_changed = true;
            break;
        case 2:
            ASSERT_EQ(world.remove<Health>(entity), expected.health.has_value());
            if (std::exchange(expected.health, std::nullopt)) lost_health.push_back(entity);
            break;
        case 3:
            world.add(entity, Speed{number});
            expected.speed_added |= !std::exchange(expected.speed, number);
            break;
        case 4:
            world.remove<Speed>(entity);
            expected.speed.reset();
            break;
        case 5:
            expected.name = std::string(number % 40, 'n');
            world.add(entity, Name{*expected.name});
            break;
        case 6:
            expected.frozen = !expected.frozen;
            expected.frozen ? world.add(entity, Frozen{}) : world.remove<Frozen>(entity);
            break;
        case 7:
            expected.placed = !expected.placed;
            expected.placed ? world.add(entity, Transform{}) : world.remove<Transform>(entity);
            break;
        case 8:
            expected.active = !expected.active;
            world.set_active(entity, expected.active);
            if (!expected.active && expected.health) lost_health.push_back(entity);
            expected.health_changed |= expected.active;
            expected.speed_added |= expected.active;
            break;
        default:
            if (!expected.health) break;
            expected.health = world.edit<Health>(entity)->points = number;
            expected.health_changed = true;
        }
    }

    void write_through_a_query() {
        world.query<const Speed, Optional<Health>, With<Name>>().each([](const Speed& speed, Health* health) {
            if (health) health->points += speed.value;
        });
        for (auto& [entity, expected] : model) {
            if (!expected.active || !expected.speed || !expected.health || !expected.name) continue;
            *expected.health += *expected.speed;
            expected.health_changed = true;
        }
    }

    void expect_matches(std::vector<Entity> found, FunctionRef<bool(const Expected&)> qualifies) const {
        std::vector<Entity> wanted;
        for (const auto& [entity, expected] : model) {
            if (expected.active && qualifies(expected)) wanted.push_back(entity);
        }
        std::ranges::sort(found);
        ASSERT_EQ(found, wanted);
    }

    void check_queries() {
        std::vector<Entity> found;
        world.query<const Health, const Speed, Optional<const Name>, Without<Frozen>>().each(
            [&](Entity entity, const Health& health, const Speed& speed, const Name* name) {
                const Expected& expected = model.at(found.emplace_back(entity));
                ASSERT_EQ(health.points, expected.health);
                ASSERT_EQ(speed.value, expected.speed);
                ASSERT_EQ(name ? std::optional(name->text) : std::nullopt, expected.name);
            });
        expect_matches(std::exchange(found, {}),
                       [](const Expected& it) { return it.health && it.speed && !it.frozen; });

        world.query<const Speed, Optional<const Health>>().each_span(
            [&](std::span<const Entity> entities, std::span<const Speed> speeds, std::span<const Health> healths) {
                for (std::size_t index = 0; index < entities.size(); ++index) {
                    const Expected& expected = model.at(found.emplace_back(entities[index]));
                    ASSERT_EQ(speeds[index].value, expected.speed);
                    ASSERT_EQ(healths.empty() ? std::nullopt : std::optional(healths[index].points), expected.health);
                }
            });
        expect_matches(found, [](const Expected& it) { return it.speed.has_value(); });
        expect_matches(matches(world.query<const Transform, With<Health>>()),
                       [](const Expected& it) { return it.placed && it.health; });
    }

    void check_filters() {
        expect_matches(matches(changed.poll()), [](const Expected& it) { return it.health && it.health_changed; });
        expect_matches(matches(both.poll()),
                       [](const Expected& it) { return it.health && it.health_changed && it.speed && it.speed_added; });
        ASSERT_THAT(removed.poll(), ::testing::ElementsAreArray(std::exchange(lost_health, {})));
        for (auto& [entity, expected] : model) expected.health_changed = expected.speed_added = false;
    }

    RandomStream random{GetParam()};
    World world{{.last_generation = 3}};
    Watch<Changed<Health>> changed{world};
    Watch<Changed<Health>, Added<Speed>> both{world};
    Watch<Removed<Health>> removed{world};
    std::map<Entity, Expected> model;
    std::vector<Entity> handles;
    std::set<Entity> ever_given;
    std::vector<Entity> lost_health;
};

TEST_P(WorldModel, AgreesAfterRandomChanges) {
    spawn(1 + random.below(2500));
    for (std::uint32_t round = 0; round < 60 && !HasFailure(); ++round) {
        if (round == 10 && GetParam() % 3 == 1) ASSERT_TRUE((world.group<Health, Speed>()));
        if (round == 10 && GetParam() % 3 == 2) ASSERT_TRUE((world.group<Name, Speed, Health>()));
        // Few changes at first, which leaves the long runs that the dense path takes; later many.
        for (std::uint32_t count = random.below(2 + round * round / 8); count > 0; --count) change_one();
        if (random.chance(0.2F)) spawn(random.below(200));
        if (random.chance(0.2F)) write_through_a_query();
        if (random.chance(0.5F)) check_filters();
        check_queries();
        ASSERT_EQ(world.entity_count(), model.size());
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, WorldModel, ::testing::Range<std::uint64_t>(0, 6));

TEST(PersistentIds, ResolveAsAMapWouldWhileTheyComeAndGo) {
    RandomStream random(1);
    World world;
    std::map<PersistentId, Entity> model;
    const auto id_of = [](std::uint32_t number) { return PersistentId::derive(1, number); };
    for (const std::uint32_t ids : {6U, 50U, 700U}) {
        for (std::uint32_t change = 0; change < 8 * ids; ++change) {
            const PersistentId id = id_of(random.below(ids));
            if (Entity& owner = model[id]; owner) {
                world.destroy(std::exchange(owner, {}));
            } else {
                ASSERT_TRUE(world.identify(owner = world.spawn(), id));
            }
            if (change % (1 + ids / 10) != 0) continue;
            for (const auto& [known, owner] : model) ASSERT_EQ(world.resolve({known}), owner);
        }
    }
    EXPECT_FALSE(world.resolve({}));
}

// Entities that come in batches are found by a short cut, which every kind of move must end. EnTT's views do without.
TEST(RowRuns, ALookupAgreesWithTheSparseSetAfterAnyChangeAndARestore) {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        RandomStream random(seed);
        World world;
        if (seed % 2 == 1) ASSERT_TRUE((world.group<Health, Speed>()));
        detail::WorldCopy copy(world);
        std::vector<Entity> handles;
        const auto pick = [&] { return random.below(static_cast<std::uint32_t>(handles.size())); };
        const auto agrees = [&]<class T>(const T* found, Entity entity) {
            const auto view = world.registry().view<const T>();
            return found == (view.contains(entity) ? &view.template get<const T>(entity) : nullptr);
        };
        for (int round = 0; round < 80; ++round) {
            for (int count = round % 10 == 0 ? 500 : 0; count > 0; --count)
                handles.push_back(world.spawn(Health{}, Transform{}));
            if (round % 20 == 0) ASSERT_TRUE(copy.take());
            const Entity entity = handles[pick()];
            switch (random.below(7)) {
            case 0: world.destroy(entity); break;
            case 1: world.remove<Health>(entity); break;
            case 2: world.add(entity, Speed{}); break;
            case 3: (void)world.set_parent(entity, handles[pick()]); break;
            case 4: world.destroy(std::span(handles).subspan(pick())); break;
            case 5: world.propagate(); break;
            default: copy.restore();
            }
            for (const Entity known : handles) {
                for (const Entity tried : {known, Entity(known.index(), known.generation() + 1)}) {
                    ASSERT_TRUE(agrees(world.get<Health>(tried), tried) && agrees(world.get<Transform>(tried), tried))
                        << "seed " << seed << ", round " << round << ", entity " << to_string(tried);
                }
            }
        }
    }
}

} // namespace
} // namespace orrery::fixtures
