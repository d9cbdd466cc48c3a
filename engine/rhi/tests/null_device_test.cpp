#include "fixture.h"
#include "vulkan/queue_plan.h"

#include <orrery/testing/allocations.h>

#include <thread>

namespace orrery::rhi {
namespace {

class Null : public DeviceFixture {
protected:
    Null() { device = std::make_unique<NullDevice>(Completion::Manual); }
    NullDevice& null() { return static_cast<NullDevice&>(*device); }

    Token copy(Queue queue, Buffer from, Buffer to, std::initializer_list<Token> waits = {}) {
        CommandList list = device->begin(queue);
        list.copy(from, to);
        return submit(list, waits);
    }
};

TEST_F(Null, AnObjectIsFreedWhenItsLastUseOnAnyQueueCompletes) {
    const Buffer shared = buffer(4), unused = buffer(4);
    const Token first = copy(Queue::Graphics, shared, buffer(4));
    const Token second = copy(Queue::Compute, shared, buffer(4));
    const Token later = copy(Queue::Graphics, buffer(4), buffer(4));
    device->destroy(unused);
    device->destroy(shared);
    EXPECT_EQ(device->live().buffers, 5u);
    null().complete(first);
    device->collect();
    EXPECT_EQ(device->live().buffers, 5u);
    null().complete(second);
    device->collect();
    EXPECT_EQ(device->live().buffers, 4u);
    EXPECT_FALSE(device->completed(later));

    EXPECT_THAT(null().mistakes(), IsEmpty());
    device->destroy(Buffer{});
    device->destroy(shared);
    EXPECT_THAT(null().mistakes(), ElementsAre("cannot destroy buffer 0v0: it is stale"));
}

TEST_F(Null, CopiesHappenOnCompletionAfterWhatTheyWaitFor) {
    const Buffer middle = buffer(1), result = buffer(1, Memory::Readback);
    const Token first = copy(Queue::Transfer, filled(std::vector{std::byte{7}}), middle);
    const Token second = copy(Queue::Graphics, middle, result, {first});
    EXPECT_EQ(device->mapped(result)[0], std::byte{0});
    null().complete(second);
    EXPECT_TRUE(device->completed(first));
    EXPECT_EQ(device->mapped(result)[0], std::byte{7});
}

TEST_F(Null, AWaitBlocksUntilCompletionOrLoss) {
    const Token first = copy(Queue::Compute, buffer(4), buffer(4));
    const Token second = copy(Queue::Compute, buffer(4), buffer(4));
    EXPECT_EQ(null().last_submitted(Queue::Compute), second);
    const std::jthread gpu([&] {
        null().await_waiter();
        null().complete(first);
        null().await_waiter();
        null().lose();
    });
    EXPECT_TRUE(succeeds(device->wait(first)));
    EXPECT_THAT(device->wait(second).error().message, HasSubstr("was lost"));
    EXPECT_TRUE(device->completed(second));
    EXPECT_THAT(device->submit(device->begin()).error().message, HasSubstr("was lost"));
    EXPECT_THAT(device->create_buffer({4}).error().message, HasSubstr("was lost"));
    EXPECT_THAT(device->acquire({4, 4}).error().message, HasSubstr("was lost"));
    EXPECT_THAT(null().mistakes(), IsEmpty());
}

TEST_F(Null, LackOfMemoryIsAnErrorThatPasses) {
    null().limit_memory(100);
    const Buffer first = buffer(60);
    EXPECT_THAT(device->create_buffer({60}).error().message, HasSubstr("out of device memory"));
    CommandList list = device->begin();
    list.upload(first, bytes_of(Words{1}));
    EXPECT_THAT(device->submit(std::move(list)).error().message, HasSubstr("cannot stage 4 bytes"));
    device->destroy(first);
    EXPECT_TRUE(succeeds(device->create_buffer({60})));
    EXPECT_THAT(null().mistakes(), IsEmpty());
}

TEST_F(Null, DrawsAreRecordedAndHoldTheirObjects) {
    const Buffer vertices = buffer(64), instances = buffer(64), indices = buffer(64);
    const Texture color = target();
    const Pipeline place = pipeline(placing());
    CommandList list = device->begin();
    list.begin_pass({.color = color});
    list.set_pipeline(place);
    list.set_vertices(0, vertices);
    list.set_vertices(1, instances);
    list.set_indices(indices);
    list.push(std::byte{9});
    list.draw_indexed({.count = 6, .instances = 5});
    list.end_pass();
    const Token token = submit(list);

    const std::vector<RecordedCall> draws = null().take_draws();
    ASSERT_EQ(draws.size(), 1u);
    EXPECT_EQ(draws[0].token, token);
    EXPECT_EQ(draws[0].pipeline, "place");
    EXPECT_EQ(draws[0].draw.instances, 5u);
    EXPECT_EQ(draws[0].color, color);
    EXPECT_EQ(draws[0].push[0], std::byte{9});
    EXPECT_THAT(draws[0].buffers, ElementsAre(vertices, instances, indices));
    EXPECT_THAT(null().take_draws(), IsEmpty());

    device->destroy(place);
    device->destroy(color);
    EXPECT_EQ(device->live(), (LiveObjects{.buffers = 3, .textures = 1, .pipelines = 1}));
    null().set_completion(Completion::OnWait);
    ASSERT_TRUE(succeeds(device->wait(token)));
    EXPECT_EQ(device->live(), (LiveObjects{.buffers = 3}));
}

TEST_F(Null, OnlyStorageThatIsNotReadonlyCountsAsWritten) {
    if (rhi_tests_shaders::scale_comp.empty()) GTEST_SKIP() << "built without shaders";
    const Buffer from = buffer(4), to = buffer(4);
    CommandList list = device->begin(Queue::Compute);
    list.set_pipeline(*device->create_compute_pipeline({rhi_tests_shaders::scale_comp}));
    list.bind(0, from);
    list.bind(1, from);
    list.bind(2, to);
    list.dispatch(3, 2);
    submit(list);
    EXPECT_THAT(null().take_dispatches().at(0).groups, ElementsAre(3, 2, 1));

    copy(Queue::Graphics, from, buffer(4));
    list = device->begin();
    list.copy(to, buffer(4));
    EXPECT_THAT(device->submit(std::move(list)).error().message, HasSubstr("compute token 1, which wrote it"));
    EXPECT_EQ(null().mistakes().size(), 1u);
}

TEST_F(Null, TheWindowsPictureLastsFromAcquireToPresent) {
    EXPECT_FALSE(device->present());
    EXPECT_FALSE(*device->acquire({0, 4}));
    const Texture picture = *device->acquire({8, 4});
    EXPECT_EQ(*device->acquire({8, 4}), picture);
    device->destroy(picture);
    EXPECT_EQ(device->size_of(picture), (Size{8, 4}));
    CommandList late = device->begin();
    late.begin_pass({.color = picture});
    late.end_pass();
    ASSERT_TRUE(succeeds(device->present()));
    EXPECT_EQ(device->size_of(picture), Size{});
    EXPECT_THAT(device->submit(std::move(late)).error().message, HasSubstr("between acquire and present"));
    EXPECT_EQ(null().mistakes().size(), 3u);
}

TEST_F(Null, ASteadyFrameAllocatesNothing) {
    null().set_completion(Completion::OnWait);
    null().keep_calls(false);
    GraphicsPipelineDesc desc = covering();
    desc.color_format = device->info().window_format;
    const Pipeline cover = pipeline(desc);
    const Words data(30'000);
    const Buffer instances = buffer(4 * data.size());
    Token drawn;
    const auto frames = [&] {
        for (int frame = 0; frame < 300; ++frame) {
            CommandList upload = device->begin(Queue::Transfer);
            upload.upload(instances, bytes_of(data));
            upload.upload(instances, bytes_of(data));
            const Token uploaded = submit(upload, {drawn});
            CommandList list = device->begin();
            list.begin_pass({.color = *device->acquire({4, 4})});
            list.set_pipeline(cover);
            list.bind(0, instances);
            list.push(Quad{});
            list.draw({3});
            list.end_pass();
            const Token before = std::exchange(drawn, submit(list, {uploaded}));
            EXPECT_TRUE(device->present() && device->wait(before));
        }
    };
    frames();
    EXPECT_EQ(testing::count_allocations(frames), 0u);
}

TEST_F(Null, UsingAListAfterSubmittingItAborts) {
    CommandList list = device->begin();
    submit(list);
    EXPECT_DEATH(list.end_pass(), "was submitted or moved from");
}

TEST(QueuePlan, TakesTheMostSpecialisedQueuesThatThereAre) {
    using vulkan::plan_queues, vulkan::QueueFamily;
    using Plan = vulkan::QueuePlan;
    const auto general = [](std::uint32_t queues) { return QueueFamily{true, true, true, true, queues}; };
    const QueueFamily compute{false, true, true, false, 4}, copying{false, false, true, false, 2};
    const QueueFamily blind{true, true, true, false, 1};
    EXPECT_EQ(plan_queues({general(1)}), (Plan{{{0, 0}, {0, 0}, {0, 0}}}));
    EXPECT_EQ(plan_queues({general(2)}), (Plan{{{0, 0}, {0, 1}, {0, 0}}}));
    EXPECT_EQ(plan_queues({general(1), compute}), (Plan{{{0, 0}, {1, 0}, {1, 1}}}));
    EXPECT_EQ(plan_queues({general(16), copying, compute}), (Plan{{{0, 0}, {2, 0}, {1, 0}}}));
    EXPECT_EQ(plan_queues({blind, general(1)}), (Plan{{{1, 0}, {0, 0}, {1, 0}}}));
    EXPECT_FALSE(plan_queues({blind, compute}));
}

} // namespace
} // namespace orrery::rhi
