#include <orrery/rhi/null_device.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/stage.h>

#include <future>

namespace orrery::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Frames : ::testing::Test, Stage {
    void TearDown() override {
        renderer.reset();
        device.destroy(frame.target);
        device.complete_all();
        device.collect();
        EXPECT_EQ(device.live(), rhi::LiveObjects{});
        if (!expects_mistakes) EXPECT_THAT(device.mistakes(), IsEmpty());
    }

    DrawnFrame draw() { return *renderer->draw(snapshot, frame); }

    Handle<Material> textured(std::uint32_t side = 2) {
        const Image image{"bricks", side, side, std::vector<glm::u8vec4>(std::size_t{side} * side)};
        return add(Material{.base_color_texture = {.image = add(image)}});
    }

    rhi::NullDevice device{rhi::Completion::OnWait};
    std::unique_ptr<Renderer> renderer = *Renderer::create(device, {.shadow_size = 64});
    Frame frame{.target = *device.create_texture({.size = {16, 16}, .target = true}),
                .size = {16, 16},
                .fraction = 0.5F,
                .view = View{}};
    bool expects_mistakes = false;
};

TEST_F(Frames, UploadsAndInterpolationHaveTheirOwnQueuesAndDrawingWaitsForBoth) {
    spawn(mesh(square(textured())), at(0), at(1));
    const rhi::Token drawn = draw().token;
    const rhi::Token uploaded = device.last_submitted(rhi::Queue::Transfer);
    const std::vector<rhi::RecordedCall> dispatches = device.take_dispatches();
    ASSERT_EQ(dispatches.size(), 1U);
    EXPECT_EQ(dispatches[0].token.queue, rhi::Queue::Compute);
    EXPECT_FALSE(device.completed(uploaded));
    EXPECT_FALSE(device.completed(dispatches[0].token));
    device.complete(drawn);
    EXPECT_TRUE(device.completed(uploaded));
    EXPECT_TRUE(device.completed(dispatches[0].token));

    std::vector<std::string> order;
    for (const rhi::RecordedCall& call : device.take_draws()) order.push_back(call.pipeline);
    EXPECT_THAT(order, ::testing::ElementsAre("shadows", "meshes", "finish"));
    draw();
    EXPECT_EQ(device.last_submitted(rhi::Queue::Transfer), uploaded);

    renderer = *Renderer::create(device, {.interpolator = Interpolator::Cpu});
    device.take_dispatches();
    draw();
    EXPECT_THAT(device.take_dispatches(), IsEmpty());
}

TEST_F(Frames, TheThirdFrameWaitsForTheFirstOnly) {
    device.set_completion(rhi::Completion::Manual);
    spawn(mesh(square()));
    const rhi::Token first = draw().token;
    const rhi::Token second = draw().token;
    std::future<DrawnFrame> third = std::async(std::launch::async, [&] { return draw(); });
    device.await_waiter();
    EXPECT_EQ(device.last_submitted(rhi::Queue::Graphics), second);
    device.complete(first);
    EXPECT_GT(third.get().token.value, second.value);
    EXPECT_FALSE(device.completed(second));
}

TEST_F(Frames, AReloadOrAReusedSlotNeverDrawsTheOldVersion) {
    const Handle<Material> material = textured();
    const Handle<Mesh> handle = mesh(square(material));
    const Entity entity = spawn(handle);
    EXPECT_EQ(draw().statistics.triangles, 4U);
    Primitive half = square(material);
    half.indices = {0, 1, 2};
    snapshot.set_asset(handle, std::make_shared<const Mesh>(Mesh{.primitives = {half}}));
    snapshot.set_asset(snapshot.asset(material)->base_color_texture.image,
                       std::make_shared<const Image>(Image{"one", 1, 1, {glm::u8vec4(9)}}));
    EXPECT_EQ(draw().statistics.triangles, 2U);
    EXPECT_EQ(renderer->resources(), (ResourceCounts{.resident = 2, .marked = 2, .still_drawn = 2}));

    const Handle<Mesh> next(handle.index(), handle.generation() + 1);
    snapshot.set_asset(next, std::make_shared<const Mesh>(Mesh{.primitives = {half, half, half}}));
    EXPECT_EQ(draw().statistics.triangles, 0U);
    snapshot.set(entity, MeshInstance{next});
    EXPECT_EQ(draw().statistics.triangles, 6U);
    EXPECT_EQ(renderer->resources(), (ResourceCounts{.resident = 2, .marked = 3, .confirmed = 3}));
}

TEST_F(Frames, InstancesShareDrawsInAnyOrderAndWhatIsCulledIsNeverUploaded) {
    std::vector<Handle<Mesh>> meshes(100);
    for (Handle<Mesh>& handle : meshes) handle = mesh(square());
    for (std::size_t index = 0; index < 1000; ++index) spawn(meshes[index % 100]);
    const FrameStatistics first = draw().statistics;
    EXPECT_EQ(first.drawn, 1000U);
    EXPECT_EQ(first.draws, 200U);
    EXPECT_EQ(first.triangles, 4000U);

    const rhi::Token uploaded = device.last_submitted(rhi::Queue::Transfer);
    const Handle<Mesh> unseen = mesh(square(textured()));
    for (const Affine& place : {at(-30), at(30), at(0, 30), at(0, -30), at(0, 0, 30)}) spawn(unseen, place);
    const FrameStatistics second = draw().statistics;
    EXPECT_EQ(second.culled, 5U);
    EXPECT_EQ(second.draws, 200U);
    EXPECT_EQ(device.last_submitted(rhi::Queue::Transfer), uploaded);
}

TEST_F(Frames, WhatSwingsThroughTheViewBetweenTwoTicksIsNotCulled) {
    Primitive far_out = square();
    far_out.positions = {{100, 0, 0}, {101, 0, 0}, {101, 1, 0}, {100, 1, 0}};
    spawn(mesh(far_out), at(-100) * turned(-1), at(-100) * turned(1));
    EXPECT_EQ(draw().statistics.drawn, 1U);
    frame.fraction = 1;
    EXPECT_EQ(draw().statistics.drawn, 0U);
}

TEST_F(Frames, ASteadyFrameAllocatesNothing) {
    Primitive bent = square(textured());
    bent.joints = {at_each_corner(glm::u16vec4(0))};
    bent.weights = {at_each_corner(glm::vec4(1, 0, 0, 0))};
    bent.targets = {{.positions = at_each_corner(glm::vec3(1))}};
    const MeshInstance skinned{mesh(bent), add(Skin{.inverse_bind_matrices = {Affine{}}})};
    const Handle<Mesh> glass = mesh(square(add(Material{.alpha_mode = AlphaMode::Blend})));
    for (int index = 0; index < 50; ++index) {
        const Entity entity = spawn(skinned.mesh, at(0), turned(1));
        snapshot.set(entity, skinned);
        snapshot.set(entity, SkinJoints{{entity}});
        snapshot.set(entity, MorphWeights{{0.5F}});
        snapshot.set(spawn(glass), MeshCopies{{at(1), at(2)}});
    }
    snapshot.set_lines(std::array{DebugLine{}});
    frame.view.reset();
    device.keep_calls(false);
    const auto run = [&] {
        for (int count = 0; count < 20; ++count) draw();
    };
    run();
    EXPECT_EQ(count_allocations(run), 0U);
}

TEST_F(Frames, TheOverlayRecordsLastOnTheTarget) {
    const rhi::Pipeline pipeline = *device.create_graphics_pipeline({.color_format = frame.format, .name = "overlay"});
    frame.overlay = [&](rhi::CommandList& commands) {
        commands.set_pipeline(pipeline);
        commands.draw({.count = 3});
    };
    draw();
    const rhi::RecordedCall last = device.take_draws().back();
    EXPECT_EQ(last.pipeline, "overlay");
    EXPECT_EQ(last.color, frame.target);
    device.destroy(pipeline);
}

TEST_F(Frames, AFrameThatFailsSaysWhyAndTheNextOneWorks) {
    expects_mistakes = true;
    EXPECT_THAT(Renderer::create(device, {.samples = 3}).error().message, HasSubstr("3 samples"));
    EXPECT_THAT(Renderer::create(device, {.shadow_size = 5}).error().message, HasSubstr("5 texels"));
    const auto failure = [&](const Frame& bad) { return renderer->draw(snapshot, bad).error().message; };
    EXPECT_THAT(failure({}), HasSubstr("0 by 0"));
    EXPECT_THAT(failure({.size = {16, 16}}), HasSubstr("null or destroyed"));
    EXPECT_THAT(failure({frame.target, {8, 8}}), HasSubstr("on a target of 16 by 16"));
    EXPECT_THAT(failure({frame.target, frame.size, rhi::Format::R8}), HasSubstr("format"));

    spawn(mesh(square(textured(1024))));
    device.limit_memory(1 << 20);
    EXPECT_THAT(failure(frame), HasSubstr("cannot upload the image 'bricks'"));
    EXPECT_EQ(device.last_submitted(rhi::Queue::Transfer).value, 0U);
    device.limit_memory(1 << 30);
    Frame throwing = frame;
    throwing.overlay = [](rhi::CommandList&) { throw std::runtime_error("from the overlay"); };
    EXPECT_THROW(failure(throwing), std::runtime_error);
    const rhi::Token abandoned = device.last_submitted(rhi::Queue::Transfer);
    EXPECT_EQ(draw().statistics.triangles, 4U);
    EXPECT_NE(device.last_submitted(rhi::Queue::Transfer), abandoned);

    device.lose();
    EXPECT_THAT(failure(frame), HasSubstr("lost"));
}

} // namespace
} // namespace orrery::testing
