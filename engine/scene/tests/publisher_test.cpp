#include "level.h"

#include <orrery/platform/worker_pool.h>
#include <orrery/scene/detail/publisher.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/suspended.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/geometry.h>
#include <orrery/world/detail/state_parts.h>

#include <map>
#include <set>
#include <thread>

namespace orrery {
namespace {

using namespace fixtures;

struct Tint {
    std::uint32_t value = 0;
    friend bool operator==(Tint, Tint) = default;
};

struct Solid {};

struct Trail {
    std::vector<std::uint32_t> points;
    friend bool operator==(const Trail&, const Trail&) = default;
};

/// A schedule that publishes at the end of each tick.
struct Stage : Level {
    explicit Stage(const testing::TemporaryFolder& files, std::size_t slots = 3) : Level(files), exchange(slots) {
        publisher.include(events);
        world.schemas().add<Trail>("Trail", {.tier = SnapshotTier::Rare}).field(1, "points", &Trail::points);
        schedule
            .add_system("publish", [this](World&, const Time& time) { publisher.publish(time.tick, workers.get()); })
            .in(Phase::Publish);
    }

    SnapshotLease tick() {
        EXPECT_TRUE(succeeds(schedule.tick(*workers)));
        return exchange.lease();
    }

    Events& events = schedule.events();
    Assets& assets = world.resource<Assets>();
    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(2);
    SnapshotExchange exchange;
    detail::SnapshotPublisher publisher{world, exchange};
};

class Publisher : public ::testing::Test, public testing::TemporaryFolder, public Stage {
public:
    Publisher() : Stage(static_cast<const testing::TemporaryFolder&>(*this)) {}

    void move(Entity entity, float x) { world.edit<Transform>(entity)->position.x = x; }
};

/// From where to where the entity is drawn along X.
glm::vec2 way(const SnapshotLease& snapshot, Entity entity) {
    const SnapshotPose pose = snapshot->poses().get(entity).value();
    return {pose.previous.position().x, pose.current.position().x};
}

TEST_F(Publisher, AHeldSnapshotOutlastsItsEntityAndMeshWhichGoesWithTheLease) {
    const Handle<Mesh> mesh = assets.add("mesh", Mesh{.name = "first"});
    const Entity entity = world.spawn(Transform::at(1, 0, 0), MeshInstance{mesh}, Trail{{1, 2}});
    SnapshotLease held = tick();
    const std::weak_ptr<const Mesh> pinned = held->pin(mesh);
    world.destroy(entity);
    assets.remove(mesh);
    for (int count = 0; count < 10; ++count) {
        world.spawn(Transform::at(7, 0, 0), Trail{{3}});
        const SnapshotLease newest = tick();
        EXPECT_FALSE(newest->poses().get(entity) || newest->asset(mesh));
    }
    EXPECT_EQ(way(held, entity), glm::vec2(1, 1));
    EXPECT_THAT(held->table<Trail>().get(entity)->points, ElementsAre(1, 2));
    EXPECT_EQ(held->asset(held->table<MeshInstance>().get(entity)->mesh)->name, "first");
    held = {};
    EXPECT_TRUE(pinned.expired());
}

TEST_F(Publisher, EachSnapshotKeepsItsOwnVersionOfAnAssetAndAFreeSlotKeepsNone) {
    for (int count = 0; count < 100; ++count) assets.add("image" + std::to_string(count), Image{.width = 1});
    const Handle<Material> material = assets.add("material", Material{.name = "old"});
    SnapshotLease old = tick();
    assets.add("clip", Clip{});
    EXPECT_EQ(tick()->assets_version(), old->assets_version());

    assets.add("material", Material{.name = "new"});
    const std::weak_ptr<const Material> second = tick()->pin(material);
    EXPECT_EQ(old->asset(material)->name, "old");
    EXPECT_EQ(second.lock()->name, "new");
    EXPECT_NE(exchange.lease()->assets_version(), old->assets_version());
    for (const Handle<Image> image : assets.all<Image>()) EXPECT_EQ(exchange.lease()->asset(image), assets.get(image));
    EXPECT_EQ(old->asset(Handle<Mesh>(material.bits())), nullptr);
    EXPECT_EQ(old->asset(Handle<Mesh>()), nullptr);

    old = {};
    assets.remove(material);
    EXPECT_FALSE(second.expired());
    tick();
    EXPECT_TRUE(second.expired());
}

TEST_F(Publisher, NoSlotShowsAnOldPositionOfAnObjectThatHasComeToRest) {
    const Entity entity = world.spawn(Transform{});
    tick();
    for (int count = 1; count <= 12; ++count) {
        if (count <= 5) move(entity, static_cast<float>(count));
        EXPECT_EQ(way(tick(), entity), glm::vec2(std::min(count - 1, 5), std::min(count, 5)));
    }
}

TEST_F(Publisher, NothingIsDrawnOnTheWayOfATeleportOrIntoAReusedSlot) {
    const Entity parent = world.spawn(Transform{});
    const Entity child = world.spawn_child(world.spawn_child(parent), Transform::at(1, 0, 0));
    const Entity doomed = world.spawn(Transform::at(5, 0, 0));
    tick();
    move(parent, 1000);
    events.send(Teleported{parent});
    world.destroy(doomed);
    events.send(Teleported{doomed});
    events.send(PoseCut{});
    const Entity heir = world.spawn(Transform::at(-50, 0, 0));
    ASSERT_EQ(heir.index(), doomed.index());
    const SnapshotLease own = tick();
    EXPECT_EQ(way(own, child), glm::vec2(1001, 1001));
    EXPECT_EQ(way(own, heir), glm::vec2(-50, -50));

    // What a reader sees that has skipped that tick.
    move(parent, 1002);
    const SnapshotLease next = tick();
    EXPECT_EQ(way(next, parent), glm::vec2(1000, 1002));
    EXPECT_EQ(way(next, child), glm::vec2(1001, 1003));
    EXPECT_EQ(next->poses().get(child)->snapped, 2U);
    EXPECT_FALSE(next->poses().get(doomed));
}

TEST_F(Publisher, ACutPoseIsCarriedByItsRootEvenIfThatIsSingular) {
    const Entity root = world.spawn(Transform{});
    const Entity arm = world.spawn_child(root, Transform::at(1, 0, 0));
    tick();
    move(root, 10);
    move(arm, 3);
    events.send(PoseCut{root});
    const SnapshotLease cut = tick();
    EXPECT_EQ(way(cut, root), glm::vec2(0, 10));
    EXPECT_EQ(way(cut, arm), glm::vec2(3, 13));

    world.add(root, Transform{.position = {20, 0, 0}, .scale = {1, 0, 1}});
    move(arm, 5);
    events.send(PoseCut{root});
    EXPECT_EQ(way(tick(), arm), glm::vec2(15, 25));
    EXPECT_EQ(way(cut, arm), glm::vec2(3, 13));
}

TEST_F(Publisher, ARestoreSnapsEverythingAndEndsTheLines) {
    const Entity entity = world.spawn(Transform{});
    tick();
    ASSERT_TRUE(succeeds(detail::save_world(world, path() / "a.scene.bin", {{1, 0, 0.5}})));
    move(entity, 9);
    events.send(DebugLine{.ticks = 100});
    const std::uint64_t epoch = tick()->epoch();
    ASSERT_TRUE(succeeds(detail::restore_world(world, *SceneFile::read(path() / "a.scene.bin", world.schemas()))));
    const SnapshotLease restored = tick();
    EXPECT_EQ(way(restored, entity), glm::vec2(0, 0));
    EXPECT_EQ(restored->poses().get(entity)->snapped, restored->tick());
    EXPECT_EQ(restored->epoch(), epoch + 1);
    EXPECT_TRUE(restored->lines().empty());
}

TEST_F(Publisher, LinesLastTheirTicksInEverySlot) {
    for (const std::uint32_t ticks : {0, 5, 1, 2}) events.send(DebugLine{.ticks = ticks});
    for (const std::size_t alive : {3, 2, 1, 1, 1, 0, 0, 0, 0}) EXPECT_EQ(tick()->lines().size(), alive);
}

TEST_F(Publisher, DrawingEventsNeitherWaitForABudgetNorUseItNorNeedSaving) {
    events.set_budget({.events_per_tick = 2});
    const Entity entity = world.spawn(Transform{});
    tick();
    schedule.add_system("jump", [entity](Lookup<Transform> places, Writer<Teleported> jumps, Writer<DebugLine> lines) {
        places.edit(entity)->position.x += 100;
        for (int count = 0; count < 5; ++count) lines.send({});
        jumps.send({entity});
    });
    int delivered = 0;
    events.on<Tint>([&](const Tint&) { ++delivered; });
    for (const float x : {100.0F, 200.0F}) {
        events.send(Tint{});
        events.send(Tint{});
        const SnapshotLease snapshot = tick();
        EXPECT_EQ(way(snapshot, entity), glm::vec2(x, x));
        EXPECT_EQ(snapshot->lines().size(), 5U);
        EXPECT_THAT(schedule.services().saved_events.while_stored([] {}), IsEmpty());
    }
    EXPECT_EQ(delivered, 4);
}

TEST_F(Publisher, LosingATeleportSnapsEverything) {
    events.configure<Teleported>({.overflow = ChannelOverflow::DropOldest, .limit = 1});
    const Entity entity = world.spawn(Transform{});
    tick();
    move(entity, 8);
    events.send(Teleported{entity});
    events.send(Teleported{});
    EXPECT_EQ(way(tick(), entity), glm::vec2(8, 8));
}

TEST_F(Publisher, TheTierDecidesWhatIsCopiedAlsoForALateSchema) {
    const Entity entity = world.spawn(Health{}, Tint{4}, Camera{.priority = 3});
    EXPECT_EQ(tick()->table<Tint>().get(entity), nullptr);
    world.schemas().add<Tint>("Tint", {.tier = SnapshotTier::Frequent}).field(1, "value", &Tint::value);
    const SnapshotLease snapshot = tick();
    EXPECT_EQ(snapshot->table<Tint>().get(entity)->value, 4U);
    EXPECT_EQ(snapshot->table<Camera>().get(entity)->priority, 3);
    EXPECT_EQ(snapshot->table<Health>().get(entity), nullptr);
}

/// Counts how often it is copied.
struct Counted {
    Counted() = default;
    Counted(const Counted&) = default;
    ~Counted() = default;
    Counted& operator=(const Counted& other) { // NOLINT(bugprone-unhandled-self-assignment, cert-oop54-cpp)
        copies = other.copies;
        if (copies) ++*copies;
        return *this;
    }

    int* copies = nullptr;
};

TEST_F(Publisher, AChangeIsCopiedOnceForEachSlotAndNothingElseIs) {
    publisher.include<Counted>();
    int copies = 0;
    Counted counted;
    counted.copies = &copies;
    std::vector<Entity> entities(1000);
    world.spawn_many(entities, counted);
    for (int count = 0; count < 3; ++count) tick();
    copies = 0;
    world.edit<Counted>(entities[500])->copies = &copies;
    for (int count = 0; count < 9; ++count) tick();
    EXPECT_EQ(copies, 3);
}

TEST_F(Publisher, ASteadyStateAllocatesNothingHoweverTheReaderKeepsUp) {
    for (int count = 0; count < 200; ++count) world.spawn(Transform{}, Trail{{1, 2, 3}});
    schedule.add_system("move", [](Query<Transform, Trail> all, Writer<DebugLine> lines) {
        all.each([](Transform& transform, Trail& trail) { ++transform.position.x, ++trail.points[0]; });
        lines.send({.ticks = 2});
    });
    for (int count = 0; count < 8; ++count) tick();
    const auto run = [&] {
        const SnapshotLease held = tick();
        for (int count = 0; count < 8; ++count) tick();
    };
    EXPECT_EQ(testing::count_allocations(run), 0U);
}

TEST_F(Publisher, AReaderOnAnotherThreadSeesWholeTicksWhileAssetsAreReplaced) {
    const Handle<Image> image = assets.add("image", Image{});
    std::vector<Entity> entities(13'000); // Enough for the workers to share.
    world.spawn_many(entities, Transform{});
    schedule.add_system("move", [](Query<Transform> all) { all.each([](Transform& each) { ++each.position.x; }); });
    std::jthread reader([&](const std::stop_token& stop) {
        for (std::uint64_t seen = 0; const SnapshotLease lease = exchange.lease_after(seen, stop);) {
            seen = lease.sequence();
            const auto x = static_cast<float>(lease->tick());
            std::size_t right = 0;
            lease->poses().each([&](Entity, const SnapshotPose& pose) {
                right += pose.current.position().x == x && pose.previous.position().x == std::max(x - 1, 1.0F);
            });
            EXPECT_EQ(right, entities.size());
            EXPECT_EQ(lease->asset(image)->width, lease->tick());
        }
    });
    for (std::uint32_t count = 1; count <= 30; ++count) {
        assets.add("image", Image{.width = count});
        EXPECT_TRUE(succeeds(schedule.tick(*workers)));
    }
}

// So many that workers share the pages out, and write them past the caches when all move.
TEST_F(Publisher, ALargeChangeReachesItsSnapshotAndLeavesAHeldOneAlone) {
    world.spawn(Solid{}); // The rows of the rest are then out of step with their indices.
    std::vector<Entity> entities(40'000);
    for (Entity& entity : entities) entity = world.spawn(Transform{});
    std::vector<glm::vec2> ways(entities.size()), held_ways;
    SnapshotLease held;
    tick();
    const auto shows = [&](const SnapshotLease& snapshot, const std::vector<glm::vec2>& expected) {
        return std::ranges::equal(entities, expected, {}, [&](Entity entity) { return way(snapshot, entity); });
    };
    using Range = std::pair<std::size_t, std::size_t>;
    for (const auto& [first, end] :
         {Range{0, 40'000}, {5, 15'000}, {20'000, 39'990}, {0, 0}, {3, 40'000}, {0, 40'000}}) {
        for (std::size_t index = 0; index < entities.size(); ++index) {
            ways[index].x = ways[index].y;
            if (index >= first && index < end) move(entities[index], ways[index].y += static_cast<float>(index));
        }
        SnapshotLease newest = tick();
        ASSERT_TRUE(shows(newest, ways)) << "after moving from " << first;
        ASSERT_TRUE(!held || shows(held, held_ways)) << "after moving from " << first;
        if (first == 5) held = std::move(newest), held_ways = ways;
    }
}

TEST(PublisherMisuse, ADrawnTypeThatCannotBeCopiedAbortsWithAdvice) {
    struct Unique {
        std::unique_ptr<int> value;
    };
    World world;
    world.schemas().add<Unique>("Unique", {.tier = SnapshotTier::Rare});
    SnapshotExchange exchange;
    EXPECT_DEATH(detail::SnapshotPublisher(world, exchange).publish(0), "Unique is drawn, so it must be copyable");
}

TEST_F(Publisher, AShiftMovesEveryRootAndNothingElse) {
    const Entity root = world.spawn(Transform::at(1, 2, 3));
    const Entity child = world.spawn_child(root, Transform::at(1, 0, 0));
    const Entity elsewhere = world.spawn(Transform{});
    ASSERT_TRUE(succeeds(world.move_to_scene(elsewhere, world.create_scene("other"))));
    world.set_active(elsewhere, false);
    std::vector<glm::vec3> heard;
    events.on<OriginShifted>([&](const OriginShifted& shift) { heard.push_back(shift.shifted({1, 2, 3})); });

    const std::uint64_t hash = detail::hash_world(world);
    EXPECT_TRUE(succeeds(shift_origin(world, events, {})));
    EXPECT_THAT(shift_origin(world, events, {0, std::nan(""), 0}).error().message, HasSubstr("its y must"));
    EXPECT_FALSE(shift_origin(world, events, {0, 0, -1e16}));
    EXPECT_EQ(detail::hash_world(world), hash);

    ASSERT_TRUE(succeeds(shift_origin(world, events, {100, 0, -8})));
    EXPECT_THAT(heard, ElementsAre(world.get<Transform>(root)->position));
    EXPECT_EQ(world.get<WorldTransform>(child)->position(), glm::vec3(-98, 2, 11));
    EXPECT_EQ(world.get<Transform>(elsewhere)->position, glm::vec3(-100, 0, 8));
    EXPECT_EQ(world_origin(world).to_absolute({-99, 2, 11}), glm::dvec3(1, 2, 3));
    EXPECT_EQ(world_origin(world).to_world({1, 2, 3}), glm::vec3(-99, 2, 11));
}

TEST_F(Publisher, AShiftTakesAlongThePastAndTheLinesButNotAHeldSnapshot) {
    const Entity walker = world.spawn(Transform::at(1, 0, 0));
    const Entity rock = world.spawn(Transform::at(5, 0, 0));
    events.send(DebugLine{.from = {1, 0, 0}, .ticks = 9});
    const SnapshotLease held = tick();
    move(walker, 2);
    events.send(DebugLine{.from = {2, 0, 0}, .ticks = 9});
    ASSERT_TRUE(succeeds(shift_origin(world, events, {100, 0, 0})));
    events.send(DebugLine{.from = {-97, 0, 0}, .ticks = 9});
    for (int count = 0; count < 3; ++count) {
        const SnapshotLease newest = tick();
        EXPECT_EQ(way(newest, walker), glm::vec2(count == 0 ? -99 : -98, -98));
        EXPECT_EQ(way(newest, rock), glm::vec2(-95, -95));
        EXPECT_EQ(newest->poses().get(walker)->snapped, 1);
        std::vector<float> starts;
        for (const DebugLine& line : newest->lines()) starts.push_back(line.from.x);
        EXPECT_THAT(starts, ElementsAre(-99, -98, -97));
    }
    EXPECT_EQ(way(held, walker), glm::vec2(1, 1));
    EXPECT_EQ(held->lines()[0].from.x, 1);
}

template <class T>
using Contents = std::map<Entity, T>;

template <class T>
Contents<T> contents(World& world) {
    Contents<T> found;
    world.query<const T>().each([&](Entity entity, const T& value) { found.emplace(entity, value); });
    return found;
}

template <class T>
Contents<T> contents(const Snapshot& snapshot) {
    Contents<T> found;
    snapshot.table<T>().each([&](Entity entity, const T& value) {
        EXPECT_TRUE(found.emplace(entity, value).second);
        EXPECT_EQ(snapshot.table<T>().get(entity), &value);
    });
    return found;
}

/// What the naive model is told of a tick.
struct Happenings {
    std::set<Entity> teleported;
    std::set<Entity> cut;
    std::set<Entity> hidden; ///< At any moment of the tick.
};

/// All of a tick, copied and worked out the obvious way.
struct FullCopy {
    FullCopy() = default;
    FullCopy(World& world, std::uint64_t tick, const FullCopy& before, const Happenings& happened)
        : origin(world_origin(world).position),
          current(contents<WorldTransform>(world)),
          bounds(contents<WorldBounds>(world)),
          tints(contents<Tint>(world)),
          trails(contents<Trail>(world)) {
        const auto outermost = [&](Entity entity, const std::set<Entity>& among) {
            Entity found;
            for (; entity; entity = world.parent(entity)) found = among.contains(entity) ? entity : found;
            return found;
        };
        std::set<Entity> suspended;
        for (const auto& [entity, tag] : contents<RenderingSuspended>(world)) suspended.insert(entity);
        std::erase_if(current, [&](const auto& item) { return static_cast<bool>(outermost(item.first, suspended)); });
        const auto shifted = [&](const Affine& matrix) {
            glm::dmat4 moved(matrix.matrix());
            moved[3] -= glm::dvec4(origin - before.origin, 0);
            return WorldTransform{Affine::from(glm::mat4(moved))};
        };
        for (const auto& [entity, now] : current) {
            const bool snaps = !before.current.contains(entity) || happened.hidden.contains(entity) ||
                               outermost(entity, happened.teleported);
            previous[entity] = snaps ? now : shifted(before.current.at(entity));
            snapped[entity] = snaps ? tick : before.snapped.at(entity);
        }
        for (const auto& [entity, now] : current) {
            const Entity root = outermost(world.parent(entity), happened.cut);
            if (!root || snapped[entity] == tick) continue;
            const glm::dmat4 back =
                glm::dmat4(previous[root].matrix()) * glm::inverse(glm::dmat4(current[root].matrix()));
            previous[entity] = {Affine::from(glm::mat4(back * glm::dmat4(now.matrix())))};
        }
    }

    void check(const Snapshot& snapshot) const {
        ASSERT_EQ(snapshot.origin(), origin);
        ASSERT_TRUE(contents<WorldTransform>(snapshot) == current);
        ASSERT_TRUE(contents<WorldBounds>(snapshot) == bounds);
        ASSERT_TRUE(contents<Tint>(snapshot) == tints);
        ASSERT_TRUE(contents<Trail>(snapshot) == trails);
        for (const auto& [entity, matrix] : previous) {
            const SnapshotPose pose = snapshot.poses().get(entity).value();
            ASSERT_TRUE(pose.previous == matrix || testing::near(pose.previous.matrix(), matrix.matrix()));
            ASSERT_EQ(pose.snapped, snapped.at(entity));
        }
    }

    glm::dvec3 origin{0};
    Contents<WorldTransform> current;
    Contents<WorldBounds> bounds;
    Contents<Tint> tints;
    Contents<Trail> trails;
    Contents<WorldTransform> previous;
    Contents<std::uint64_t> snapped;
};

class PublisherModel : public ::testing::TestWithParam<std::uint64_t> {};

TEST_P(PublisherModel, EachSnapshotIsAFullCopyOfItsTickHoweverLongItIsHeld) {
    RandomStream random(GetParam());
    const testing::TemporaryFolder folder;
    const std::size_t slots = 2 + GetParam();
    Stage stage(folder, slots);
    World& world = stage.world;
    ASSERT_TRUE((world.group<Tint, Solid>()));
    stage.publisher.include<Tint>();
    std::vector<Entity> handles(1);
    const auto pick = [&] { return handles[random.below(static_cast<std::uint32_t>(handles.size()))]; };
    const auto placement = [&] {
        Transform transform = testing::random_transform(random);
        transform.scale = testing::random_vector(random, 0.8F, 1.25F);
        return transform;
    };
    Watch<Removed<WorldTransform>> hidden(world);
    std::vector<std::pair<SnapshotLease, FullCopy>> held(slots - 2);
    FullCopy expected;

    for (std::uint64_t tick = 1; tick <= 120; ++tick) {
        for (int count = 0; count < 400 && tick % 40 == 1; ++count)
            handles.push_back(world.spawn(placement(), Bounds{{{}, glm::vec3(1)}}, Tint{}));
        Happenings happened;
        for (std::uint32_t count = random.chance(0.3F) ? 0 : random.below(150); count > 0; --count) {
            const Entity entity = pick();
            switch (random.below(tick % 25 < 5 ? 14 : 16)) {
            case 0: world.set_active(entity, random.chance(0.7F)); break;
            case 1:
            case 2: (void)world.set_parent(entity, pick()); break;
            case 3: world.add(entity, Tint{random.below(100)}, Solid{}); break;
            case 4: world.remove<Solid>(entity), world.remove<Trail>(entity); break;
            case 5: handles.push_back(world.spawn_child(entity, Tint{1})); break;
            case 6: world.add(entity, Trail{std::vector<std::uint32_t>(random.below(5), count)}); break;
            case 7: stage.events.send(Teleported{*happened.teleported.insert(entity).first}); break;
            case 8: stage.events.send(PoseCut{*happened.cut.insert(entity).first}); break;
            case 9: random.chance(0.8F) ? world.destroy(entity) : world.remove<Transform>(entity); break;
            case 14: world.add(entity, RenderingSuspended{}); break;
            case 15: world.remove<RenderingSuspended>(entity); break;
            default: world.add(entity, placement());
            }
        }
        while (random.chance(0.3F))
            ASSERT_TRUE(succeeds(shift_origin(world, stage.events, testing::random_vector(random, -20, 20))));
        // Now and then nothing is suspended, which takes another path.
        for (const Entity entity : tick % 25 == 0 ? handles : std::vector<Entity>())
            world.remove<RenderingSuspended>(entity);
        std::erase_if(handles, [&](Entity entity) { return entity && !world.alive(entity) && random.chance(0.5F); });
        SnapshotLease newest = stage.tick();
        for (const Entity entity : hidden.poll()) happened.hidden.insert(entity);
        expected = FullCopy(world, tick, expected, happened);

        if (random.chance(0.2F)) continue; // The reader skips it.
        ASSERT_NO_FATAL_FAILURE(expected.check(*newest)) << "tick " << tick;
        for (const Entity entity : handles)
            ASSERT_EQ(newest->poses().get(entity).has_value(), expected.current.contains(entity));
        for (auto& [lease, copy] : held) {
            if (!random.chance(0.15F)) continue;
            if (lease) ASSERT_NO_FATAL_FAILURE(copy.check(*lease)) << "held until tick " << tick;
            lease = stage.exchange.lease();
            copy = expected;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, PublisherModel, ::testing::Range<std::uint64_t>(0, 3));

} // namespace
} // namespace orrery
