// The renderer on snapshots of a real world. These are here because the renderer's own module may not name the world.

#include <orrery/assets/assets.h>
#include <orrery/rhi/null_device.h>
#include <orrery/scene/detail/publisher.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/suspended.h>
#include <orrery/testing/stage.h>
#include <orrery/world/world.h>

namespace orrery::testing {
namespace {

TEST_F(Pictures, ATeleportIsDrawnNowhereInBetweenAndNeitherAreTheChildren) {
    World world;
    Events events;
    SnapshotExchange exchange;
    detail::SnapshotPublisher publisher(world, exchange);
    publisher.include(events);
    publisher.include<Lighting>();
    Assets& store = world.emplace_resource<Assets>();
    const Handle<Material> material = store.add("red", Material{.base_color = red, .metallic = 0});
    const MeshInstance drawn{store.add("square", Mesh{.primitives = {square(material)}})};
    world.spawn(head_on);
    const Entity parent = world.spawn(Transform::at(-3.5F, 0, 0), drawn);
    world.spawn_child(parent, Transform::at(0, 2, 0), drawn);
    const Entity walker = world.spawn(Transform::at(-3.5F, -2, 0), drawn);
    world.propagate();
    publisher.publish(0);

    for (const Entity entity : {parent, walker}) world.edit<Transform>(entity)->position.x = 2.5F;
    events.send(Teleported{parent});
    world.propagate();
    publisher.publish(1);
    const SnapshotLease lease = exchange.lease();
    for (const float fraction : {0.0F, 0.1F, 0.9F, 0.5F}) {
        draw(*lease, fraction);
        EXPECT_EQ(row(0), "............rr..");
        EXPECT_EQ(row(2), "............rr..");
    }
    EXPECT_EQ(row(-2), "......rr........");
}

TEST_F(Pictures, AShiftOfTheOriginDoesNotShowAndWhatIsSuspendedIsNotDrawn) {
    World world;
    Events events;
    SnapshotExchange exchange;
    detail::SnapshotPublisher publisher(world, exchange);
    publisher.include<Lighting>();
    publisher.include<Camera>();
    Assets& store = world.emplace_resource<Assets>();
    const Handle<Material> material = store.add("red", Material{.base_color = red, .metallic = 0});
    const MeshInstance drawn{store.add("square", Mesh{.primitives = {square(material)}})};
    world.spawn(Lighting{.to_sun = {0.3F, 0.2F, 1}});
    world.spawn(Transform::at(0, 0, 12), Camera{});
    world.spawn(Transform{.scale = glm::vec3(7)}, drawn);
    const Entity cloud = world.spawn(Transform::at(-2, 0, 3), drawn);
    world.spawn_child(cloud, Transform{.position = {1, 1.5F, 0}, .rotation = glm::angleAxis(0.4F, glm::vec3(0, 0, 1))},
                      drawn);
    frame = {.size = {128, 128}};
    std::uint64_t tick = 0;
    const auto show = [&](float fraction) {
        world.propagate();
        publisher.publish(++tick);
        draw(*exchange.lease(), fraction);
        return picture;
    };
    const auto differing = [](const Image& one, const Image& other) {
        int count = 0;
        for (std::size_t index = 0; index < one.pixels.size(); ++index)
            count += std::abs(one.pixels[index].r - other.pixels[index].r) > 3 ? 1 : 0;
        return count;
    };
    const auto move = [&](float way) { world.edit<Transform>(cloud)->position.x += way; };

    show(1);
    move(2);
    const Image halfway = show(0.5F);
    move(-2);
    EXPECT_GT(differing(show(1), halfway), 300);
    move(2);
    ASSERT_TRUE(succeeds(shift_origin(world, events, {100, -37, 64})));
    EXPECT_LE(differing(show(0.5F), halfway), 2); // Rounding can move an edge across a sample.

    const Image whole = show(1);
    world.add(cloud, RenderingSuspended{});
    const Image without = show(1);
    world.remove<RenderingSuspended>(cloud);
    EXPECT_EQ(differing(show(0), whole), 0);
    world.destroy(cloud);
    EXPECT_EQ(differing(show(1), without), 0);
}

TEST(DrawnWorld, AMeshThatIsDestroyedUnderTheRendererGoesAfterTheReleaseAndTheFence) {
    rhi::NullDevice device(rhi::Completion::OnWait);
    const std::unique_ptr<Renderer> renderer = *Renderer::create(device, {.shadow_size = 64});
    const Frame frame{.target = *device.create_texture({.size = {16, 16}, .target = true}), .size = {16, 16}};
    World world;
    SnapshotExchange exchange;
    detail::SnapshotPublisher publisher(world, exchange);
    Assets& store = world.emplace_resource<Assets>();
    const Handle<Mesh> handle = store.add("square", Mesh{.primitives = {square()}});
    const Entity entity = world.spawn(Transform{}, MeshInstance{handle});
    world.propagate();
    publisher.publish(0);
    SnapshotLease held = exchange.lease();
    const std::weak_ptr<const Mesh> data = held->pin(handle);

    world.destroy(entity);
    ASSERT_TRUE(store.remove(handle));
    DrawnFrame last;
    for (std::uint64_t tick = 1; tick <= 10; ++tick) {
        world.propagate();
        publisher.publish(tick);
        last = *renderer->draw(*held, frame);
        EXPECT_EQ(last.statistics.drawn, 1U);
    }
    EXPECT_EQ(renderer->resources(), (ResourceCounts{.resident = 1}));
    const std::size_t buffers = device.live().buffers;

    held = exchange.lease();
    EXPECT_EQ(renderer->draw(*held, frame)->statistics.drawn, 0U);
    EXPECT_EQ(renderer->resources(), (ResourceCounts{.marked = 1, .still_drawn = 1}));
    for (int again = 0; again < 10; ++again) renderer->reclaim(*held);
    EXPECT_FALSE(data.expired());
    EXPECT_EQ(device.live().buffers, buffers);

    device.complete(last.token);
    renderer->reclaim(*held);
    EXPECT_EQ(renderer->resources(), (ResourceCounts{.marked = 1, .confirmed = 1}));
    EXPECT_TRUE(data.expired());
    EXPECT_EQ(device.live().buffers, buffers - 1);
    EXPECT_THAT(device.mistakes(), ::testing::IsEmpty());
}

} // namespace
} // namespace orrery::testing
