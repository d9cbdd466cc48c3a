#include <orrery/snapshot/exchange.h>

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <thread>

namespace orrery {
namespace {

constexpr std::uint32_t rows = 500;

/// Publishes a snapshot in which every value is the tick.
void publish(SnapshotExchange& exchange, std::uint64_t tick) {
    exchange.publish([&](Snapshot& snapshot, std::size_t /*slot*/) {
        snapshot.set_tick(tick);
        for (std::uint32_t row = 0; row < rows; ++row) snapshot.set(Entity(row, 0), tick);
    });
}

bool whole(const Snapshot& snapshot) {
    std::uint32_t matching = 0;
    snapshot.table<std::uint64_t>().each([&](Entity, std::uint64_t value) { matching += value == snapshot.tick(); });
    return matching == rows;
}

TEST(SnapshotExchange, LeasesTheNewestAndNothingBeforeTheFirst) {
    SnapshotExchange exchange;
    EXPECT_FALSE(exchange.lease());
    publish(exchange, 7);
    publish(exchange, 8);
    const SnapshotLease lease = exchange.lease();
    EXPECT_EQ(lease->tick(), 8U);
    EXPECT_EQ(lease.sequence(), 2U);
    EXPECT_EQ(*lease->table<std::uint64_t>().get({3, 0}), 8U);
    EXPECT_EQ(lease->table<std::uint64_t>().get({3, 1}), nullptr);
    EXPECT_EQ(lease->table<std::uint64_t>().get({}), nullptr);
    EXPECT_EQ(lease->table<float>().get({3, 0}), nullptr);
}

TEST(SnapshotExchange, WithThreeSlotsTheWriterNeverWaitsAndALeaseNeverChanges) {
    SnapshotExchange exchange(3);
    publish(exchange, 1);
    const SnapshotLease held = exchange.lease();
    for (std::uint64_t tick = 2; tick <= 12; ++tick) publish(exchange, tick);
    EXPECT_EQ(held->tick(), 1U);
    EXPECT_TRUE(whole(*held));
    EXPECT_EQ(exchange.lease()->tick(), 12U);
}

TEST(SnapshotExchange, WithTwoSlotsTheWriterWaitsForTheReader) {
    SnapshotExchange exchange(2);
    publish(exchange, 1);
    SnapshotLease held = exchange.lease();
    publish(exchange, 2);
    std::atomic<bool> released = false; // Sequentially consistent.
    std::latch started(1);
    std::jthread writer([&] {
        started.count_down();
        exchange.publish([&](Snapshot&, std::size_t) { EXPECT_TRUE(released); });
    });
    started.wait();
    for (int look = 0; look < 100; ++look) {
        std::this_thread::yield();
        ASSERT_TRUE(whole(*held));
    }
    released = true;
    held = {};
    writer.join();
    EXPECT_EQ(exchange.published(), 3U);
}

TEST(SnapshotExchange, AReaderSeesOnlyWholeSnapshotsInOrderAndAlwaysTheLast) {
    for (const std::size_t slots : {2, 3, 4}) {
        SnapshotExchange exchange(slots);
        std::uint64_t seen = 0;
        std::jthread reader([&](const std::stop_token& stop) {
            while (const SnapshotLease lease = exchange.lease_after(seen, stop)) {
                EXPECT_TRUE(whole(*lease));
                EXPECT_GT(lease->tick(), seen);
                seen = lease.sequence();
            }
        });
        for (std::uint64_t tick = 1; tick <= 400; ++tick) publish(exchange, tick);
        reader.request_stop();
        reader.join();
        EXPECT_EQ(seen, 400U);
    }
}

TEST(Snapshot, CanBeFilledByHand) {
    Snapshot snapshot;
    const Entity entity(40, 2);
    const Handle<Mesh> mesh(3, 0);
    snapshot.set_tick(9);
    snapshot.set_pose(entity, {}, Transform::at(1, 0, 0).matrix(), 7);
    for (std::uint32_t index = 0; index < 30; ++index) snapshot.set({index, 0}, SkinJoints{{entity}});
    snapshot.set_asset(mesh, std::make_shared<Mesh>(Mesh{.name = "box"}));
    const SnapshotPose pose = snapshot.poses().get(entity).value();
    EXPECT_TRUE(pose.previous == Affine{} && pose.current.position().x == 1 && pose.snapped == 7);
    EXPECT_EQ(snapshot.table<WorldTransform>().get(entity), &pose.current);
    EXPECT_FALSE(snapshot.poses().get({41, 2}) || snapshot.poses().get({0, 0}) || snapshot.poses().get({}));
    EXPECT_EQ(snapshot.table<SkinJoints>().get({0, 0})->joints.at(0), entity);
    EXPECT_EQ(snapshot.asset(mesh)->name, "box");
    EXPECT_EQ(snapshot.pin(Handle<Mesh>(3, 1)), nullptr);
    snapshot.erase(entity);
    snapshot.erase({0, 0});
    EXPECT_FALSE(snapshot.poses().get(entity) || snapshot.table<SkinJoints>().get({0, 0}));
}

TEST(SnapshotExchange, MisuseAbortsWithAdvice) {
    EXPECT_DEATH(SnapshotExchange(1), "from 2 to 8");
    EXPECT_DEATH(SnapshotExchange().lease()->tick(), "test it before use");
}

} // namespace
} // namespace orrery
