// What the null device and the Vulkan device must both do.
#include "fixture.h"

#include <orrery/core/function_ref.h>

#include <algorithm>
#include <numeric>

namespace orrery::rhi {

std::span<const std::uint32_t> namesake_of_paint_frag();

namespace {

TEST(Shaders, TwoTargetsKeepTheirOwnOfOneName) {
    if (rhi_tests_shaders::paint_frag.empty()) GTEST_SKIP() << "built without shaders";
    EXPECT_TRUE(std::ranges::equal(namesake_of_paint_frag(), rhi_tests_shaders::paint_frag_texture));
    EXPECT_FALSE(std::ranges::equal(namesake_of_paint_frag(), rhi_tests_shaders::paint_frag));
}

class AnyDevice : public DeviceFixture, public ::testing::WithParamInterface<bool> {
protected:
    void SetUp() override {
        if (!GetParam()) {
            device = std::make_unique<NullDevice>();
            return;
        }
        if (!testing::has_vulkan()) GTEST_SKIP() << "built without Vulkan";
        DeviceOptions options = testing::validated_options();
        // These tests provoke the device's own refusals. The layer must stay silent.
        options.on_message = [fail = options.on_message](std::string_view message) {
            if (!message.starts_with("cannot ") && !message.ends_with("was never issued")) fail(message);
        };
        auto made = create_vulkan_device(options);
        ASSERT_TRUE(succeeds(made));
        device = *std::move(made);
    }

    void expect_refusal(const std::string& cause, FunctionRef<void(CommandList&)> record,
                        Queue queue = Queue::Graphics) {
        CommandList list = device->begin(queue);
        record(list);
        EXPECT_THAT(device->submit(std::move(list)).error().message, HasSubstr(cause));
    }
};

INSTANTIATE_TEST_SUITE_P(, AnyDevice, ::testing::Bool(), [](const auto& in) { return in.param ? "Vulkan" : "Null"; });

TEST_P(AnyDevice, CopiesTakeEffectInOrderAcrossQueues) {
    const Buffer first = buffer(16), second = buffer(16);
    CommandList upload = device->begin(Queue::Transfer);
    upload.upload(first, bytes_of(Words{1, 2, 3, 4}));
    upload.upload({first, 4}, bytes_of(Words{5}));
    upload.copy(first, second);
    upload.upload(first, bytes_of(Words{6}));
    upload.copy({first, 0, 4}, {first, 12});
    const Token uploaded = submit(upload);

    CommandList list = device->begin(Queue::Compute);
    list.copy({first, 12}, {second, 8});
    EXPECT_THAT(read(list, second, 4, {uploaded}), ElementsAre(1, 5, 6, 4));
    EXPECT_TRUE(device->completed(uploaded));
    EXPECT_TRUE(device->mapped(first).empty());

    // More than one staging buffer's worth.
    Words many(100'000);
    std::iota(many.begin(), many.end(), 0u);
    const Buffer large = buffer(4 * many.size());
    list = device->begin();
    for (std::size_t at = 0; at < 4 * many.size(); at += 40'000) {
        list.upload({large, at}, bytes_of(many).subspan(at, 40'000));
    }
    EXPECT_EQ(read(list, large, many.size()), many);

    const Texture texture = *device->create_texture({.size = {5, 2}, .mips = 3, .layers = 2});
    upload = device->begin(Queue::Transfer);
    upload.upload({texture, 1, 0}, bytes_of(Words{7, 8}));
    upload.copy(filled(Words{9, 10}), {texture, 1, 1});
    upload.upload({texture, 0, 1}, bytes_of(Words(10, 11)));
    const Token filled_in = submit(upload);
    for (const std::uint32_t layer : {0u, 1u}) {
        list = device->begin();
        EXPECT_THAT(read(list, TextureLevel{texture, 1, layer}, 2, {filled_in}),
                    ElementsAre(7 + 2 * layer, 8 + 2 * layer));
    }
}

TEST_P(AnyDevice, AListKeepsWhatItNamesAlive) {
    const Buffer source = filled(Words{42});
    CommandList list = device->begin(), dropped = device->begin();
    const Buffer middle = buffer(4);
    list.copy(source, middle);
    dropped.upload(middle, bytes_of(Words{1}));
    dropped.copy(source, middle);
    device->destroy(source);
    EXPECT_TRUE(device->mapped(source).empty());
    EXPECT_THAT(read(list, middle, 1), ElementsAre(42));
    EXPECT_EQ(device->live().buffers, 2u);
    dropped = device->begin();
    EXPECT_EQ(device->live().buffers, 1u);
    EXPECT_NE(buffer(4), source);
}

TEST_P(AnyDevice, UseAcrossQueuesNeedsAToken) {
    const Buffer shared = buffer(4);
    const auto use = [&](Queue queue, bool write, std::initializer_list<Token> waits = {}) {
        CommandList list = device->begin(queue);
        write ? list.copy(buffer(4), shared) : list.copy(shared, buffer(4));
        return device->submit(std::move(list), waits);
    };
    const Token written = *use(Queue::Transfer, true);
    EXPECT_EQ(use(Queue::Graphics, false).error().message,
              "cannot submit a graphics list: it reads buffer 0v0 'data' without waiting for transfer token 1, "
              "which wrote it");
    const Token computed = *use(Queue::Compute, false, {written});
    ASSERT_TRUE(succeeds(use(Queue::Graphics, false, {computed}))) << "a wait covers what it waited for";
    const Token drawn = *use(Queue::Graphics, false); // So does an earlier wait of the queue.
    EXPECT_THAT(use(Queue::Transfer, true, {computed}).error().message, HasSubstr("graphics token 2, which read it"));
    ASSERT_TRUE(succeeds(device->wait(drawn)));
    EXPECT_TRUE(succeeds(use(Queue::Transfer, true)));

    const Token future{Queue::Compute, 9};
    EXPECT_THAT(use(Queue::Transfer, true, {future}).error().message, HasSubstr("compute token 9 was never issued"));
    EXPECT_FALSE(device->wait(future));
    EXPECT_FALSE(device->completed(future));
    EXPECT_TRUE(device->completed({}));
}

TEST_P(AnyDevice, AMistakeRefusesTheWholeList) {
    const Buffer data = filled(Words(128, 7)), stale = buffer(4);
    device->destroy(stale);
    const Texture color = target(), depth = target(Format::Depth32), smooth = target(Format::Rgba8, 4);
    const Texture plain = *device->create_texture({.size = {4, 4}, .format = Format::R32Uint, .mips = 2});
    const Texture small = *device->create_texture({.size = {2, 2}, .format = Format::Depth16, .target = true});
    const Sampler sampler = *device->create_sampler({});
    const Pipeline place = pipeline(placing());

    expect_refusal("command 2 (copy): buffer 1v0 is stale", [&](CommandList& list) {
        list.upload(data, bytes_of(Words{0}));
        list.copy(stale, data);
        list.end_pass();
    });
    CommandList check = device->begin();
    EXPECT_THAT(read(check, BufferRange{data, 0, 4}, 1), ElementsAre(7));

    using List = CommandList&;
    expect_refusal("8 bytes at 508 are out of range", [&](List list) { list.copy({data, 508, 8}, data); });
    expect_refusal("out of range", [&](List list) { list.copy({data, ~std::uint64_t{3}, 8}, data); });
    expect_refusal("out of range of the 4 given", [&](List list) { list.copy({data, 0, 8}, {data, 508}); });
    expect_refusal("overlap", [&](List list) { list.copy({data, 0, 8}, {data, 4}); });
    expect_refusal("takes 64 bytes, not 4", [&](List list) { list.upload(color, bytes_of(Words{0})); });
    expect_refusal("out of range of the 12 given", [&](List list) { list.copy(color, {data, 500}); });
    expect_refusal("not a multiple of 4", [&](List list) { list.copy({data, 2}, color); });
    expect_refusal("level 1 of layer 0 is out of range", [&](List list) { list.copy({color, 1}, data); });
    expect_refusal("resolve it first", [&](List list) { list.copy(smooth, data); });
    expect_refusal("only a graphics list", [&](List list) { list.copy(depth, data); }, Queue::Transfer);
    expect_refusal("cannot be filtered", [&](List list) { list.generate_mips(plain); });
    expect_refusal("not a multiple of 256", [&](List list) { list.bind(0, {data, 16}); });
    expect_refusal("is empty", [&](List list) { list.bind(0, {data, 512}); });
    expect_refusal("slot 24 is out of range", [&](List list) { list.bind(max_slots, data); });
    expect_refusal("sampler null is stale", [&](List list) { list.bind(0, color, {}); });
    expect_refusal("cannot be sampled", [&](List list) { list.bind(0, smooth, sampler); });
    expect_refusal("room for 128", [&](List list) { list.push_bytes(bytes_of(Words(33))); });
    expect_refusal("needs a compute list", [&](List list) { list.dispatch(1); }, Queue::Transfer);
    expect_refusal("needs a graphics list", [&](List list) { list.begin_pass({.color = color}); }, Queue::Compute);
    expect_refusal("no pipeline is set", [&](List list) { list.dispatch(1); });
    expect_refusal("is not for compute", [&](List list) { list.set_pipeline(place), list.dispatch(1); });
    expect_refusal("no pass is open", [&](List list) { list.draw({3}); });
    expect_refusal("neither", [&](List list) { list.begin_pass({}); });
    expect_refusal("not made as a target", [&](List list) { list.begin_pass({.color = plain}); });
    expect_refusal("does not hold colour", [&](List list) { list.begin_pass({.color = depth}); });
    expect_refusal("differs in size", [&](List list) { list.begin_pass({.color = color, .depth = small}); });
    expect_refusal("differ in samples", [&](List list) { list.begin_pass({.color = smooth, .depth = depth}); });
    expect_refusal("to resolve into", [&](List list) { list.begin_pass({.color = color, .resolve = color}); });

    const auto in_pass = [&](const std::string& cause, FunctionRef<void(List)> record) {
        expect_refusal(cause, [&](List list) {
            list.begin_pass({.color = color});
            list.set_pipeline(place);
            list.set_vertices(0, data);
            record(list);
        });
    };
    in_pass("list: a pass is still open", [](List) {});
    in_pass("(copy): a pass is still open", [&](List list) { list.copy(color, data); });
    in_pass("empty or out of range", [&](List list) { list.set_viewport({}); });
    in_pass("needs vertex buffer 1", [&](List list) { list.draw({3}); });
    in_pass("65 elements are out of range", [&](List list) { list.draw({.count = 3, .first = 62}); });
    in_pass("no indices are set", [&](List list) { list.draw_indexed({3}); });
    in_pass("129 indices are out of range", [&](List list) { list.set_indices(data), list.draw_indexed({129}); });
    in_pass("66 elements are out of range", [&](List list) {
        list.set_vertices(1, data);
        list.draw({.count = 3, .instances = 2, .first_instance = 64});
    });
    in_pass("other formats or samples", [&](List list) {
        list.end_pass();
        list.begin_pass({.color = color, .depth = depth});
        list.draw({3});
    });

    if (rhi_tests_shaders::scale_comp.empty()) return; // The rest goes by the bindings of shaders.
    const Pipeline textured = pipeline(covering(rhi_tests_shaders::paint_frag_texture));
    in_pass("needs a texture in slot 9", [&](List list) {
        list.set_pipeline(textured);
        list.bind(9, data);
        list.draw({3});
    });
    in_pass("is a target of this pass", [&](List list) {
        list.set_pipeline(textured);
        list.bind(9, color, sampler);
        list.draw({3});
    });
}

TEST_P(AnyDevice, ABadDescriptionSaysWhyAndMakesNothing) {
    EXPECT_EQ(device->create_buffer({.name = "joints"}).error().message,
              "cannot create buffer 'joints': its size is 0");
    EXPECT_THAT(device->create_buffer({std::uint64_t{1} << 60}).error().message, HasSubstr("out of device memory"));
    const auto texture = [&](const TextureDesc& desc) { return device->create_texture(desc).error().message; };
    EXPECT_THAT(texture({.size = {4, 0}}), HasSubstr("it is 4x0"));
    EXPECT_THAT(texture({.size = {1u << 20, 1}}), HasSubstr("it is 1048576x1"));
    EXPECT_THAT(texture({.size = {4, 4}, .mips = 4}), HasSubstr("allows 1 to 3"));
    EXPECT_THAT(texture({.size = {4, 4}, .layers = 0}), HasSubstr("0 layers"));
    EXPECT_THAT(texture({.size = {4, 4}, .format = Format::None}), HasSubstr("not for texels"));
    EXPECT_THAT(texture({.size = {4, 4}, .samples = 4}), HasSubstr("must be a target"));
    EXPECT_THAT(texture({.size = {4, 4}, .samples = 5, .target = true}), HasSubstr("5 samples"));
    EXPECT_THAT(texture({.size = {16'384, 16'384}, .format = Format::Rgba32Float, .layers = 256}),
                HasSubstr("out of device memory"));
    EXPECT_FALSE(device->create_sampler({.anisotropy = 0}));

    const auto changed = [&](FunctionRef<void(GraphicsPipelineDesc&)> change) {
        GraphicsPipelineDesc desc = placing();
        change(desc);
        return device->create_graphics_pipeline(desc).error().message;
    };
    const Words junk(8, 1), cut{0x0723'0203, 0, 0, 0, 0, 0x0009'0000};
    EXPECT_THAT(changed([](auto& desc) { desc.color_format = Format::None; }), HasSubstr("neither"));
    EXPECT_THAT(changed([](auto& desc) { desc.depth_format = Format::R8; }), HasSubstr("depth format"));
    EXPECT_THAT(changed([](auto& desc) { desc.attributes[1].buffer = 2; }), HasSubstr("location 1 names a vertex"));
    EXPECT_THAT(changed([](auto& desc) { desc.attributes[1].location = 0; }), HasSubstr("given twice"));
    EXPECT_THAT(changed([&](auto& desc) { desc.vertex = junk; }), HasSubstr("the vertex shader is not SPIR-V"));
    EXPECT_THAT(changed([&](auto& desc) { desc.fragment = cut; }), HasSubstr("is cut short at word 5"));
    if (!rhi_tests_shaders::scale_comp.empty()) {
        EXPECT_THAT(changed([](auto& desc) { desc.vertex = rhi_tests_shaders::scale_comp; }),
                    HasSubstr("for another stage"));
    }
    EXPECT_EQ(device->live(), LiveObjects{});
}

} // namespace
} // namespace orrery::rhi
