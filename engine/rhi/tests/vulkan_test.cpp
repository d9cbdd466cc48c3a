#include "fixture.h"

#include <shaders/full.comp.h>
#include <shaders/full.comp_long_push.h>
#include <shaders/full.comp_long_uniform.h>
#include <shaders/paint.frag_shadow.h>
#include <shaders/scale.comp_wide.h>

#include <bit>
#include <cstdlib>

#if ORRERY_WITH_VULKAN
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>
#endif

namespace orrery::rhi {
namespace {

#if ORRERY_WITH_VULKAN

constexpr std::uint32_t white = 0xFFFF'FFFF, red = 0xFF00'00FF, green = 0xFF00'FF00;

/// A 4x4 picture as rows of `#` for white and `.` for nothing.
std::string art(const Words& texels) {
    std::string text;
    for (std::size_t at = 0; at < texels.size(); ++at) {
        if (at > 0 && at % 4 == 0) text += ' ';
        text += texels[at] == white ? '#' : texels[at] == 0 ? '.' : '?';
    }
    return text;
}

auto red_near(int value) {
    return ::testing::Truly([=](std::uint32_t texel) { return std::abs(static_cast<int>(texel & 0xFF) - value) <= 1; });
}

class Vulkan : public DeviceFixture {
protected:
    void SetUp() override { ASSERT_TRUE(device = testing::validated_device()); }

    void cover(CommandList& list, const GraphicsPipelineDesc& desc, const Quad& quad = {}) {
        const Pipeline made = pipeline(desc);
        list.set_pipeline(made);
        list.push(quad);
        list.draw({3});
        device->destroy(made);
    }

    /// What `record` draws on an empty target.
    Words picture(const std::function<void(CommandList&)>& record, std::initializer_list<Token> waits = {}) {
        const Texture color = target();
        CommandList list = device->begin();
        list.begin_pass({.color = color});
        record(list);
        list.end_pass();
        return read(list, color, 16, waits);
    }
};

TEST_F(Vulkan, ComputeReadsBuffersAtOffsetsAndItsOwnResults) {
    RecordProperty("device", device->info().name);
    RecordProperty("separate_compute", device->info().separate_compute);
    RecordProperty("separate_transfer", device->info().separate_transfer);
    Words words(192);
    words[64] = 100;
    words[128] = 1;
    words[129] = 2;
    const Buffer inputs = buffer(4 * words.size()), first = buffer(8), second = buffer(8);
    CommandList upload = device->begin(Queue::Transfer);
    upload.upload(inputs, bytes_of(words));
    const Token uploaded = submit(upload);

    CommandList compute = device->begin(Queue::Compute);
    compute.set_pipeline(
        *device->create_compute_pipeline({.shader = rhi_tests_shaders::scale_comp, .constants = {0, 3}}));
    compute.bind(0, {inputs, 256});
    compute.bind(1, {inputs, 512, 8});
    compute.bind(2, first);
    compute.dispatch(2);
    compute.bind(1, first);
    compute.bind(2, second);
    compute.push(1000u);
    compute.dispatch(2);
    const Token computed = submit(compute, {uploaded});
    CommandList list = device->begin();
    EXPECT_THAT(read(list, second, 2, {computed}), ElementsAre(103 * 3 + 1100, 106 * 3 + 1100));
}

// Uncut, the last range would be more than the device allows, which validation reports.
TEST_F(Vulkan, AUniformBlockSeesTheStartOfALongerRange) {
    Words words(1 << 18);
    words[4095] = 7;
    const Buffer uniforms = filled(words), sum = buffer(4);
    const Pipeline wide = *device->create_compute_pipeline({.shader = rhi_tests_shaders::scale_comp_wide});
    for (const std::uint32_t size : {16'384, 16'388, 1 << 20}) {
        CommandList list = device->begin();
        list.set_pipeline(wide);
        list.bind(0, {uniforms, 0, size});
        list.bind(1, uniforms);
        list.bind(2, sum);
        list.push(size);
        list.dispatch(1);
        EXPECT_THAT(read(list, sum, 1), ElementsAre(7 + size));
    }
}

TEST_F(Vulkan, ABlockMayFillItsLimitAndNoMore) {
    EXPECT_TRUE(device->create_compute_pipeline({.shader = rhi_tests_shaders::full_comp}));
    NullDevice checker; // A refusal by the validated device would fail the test.
    const auto refusal = [&](Shader code) { return checker.create_compute_pipeline({.shader = code}).error().message; };
    EXPECT_THAT(refusal(rhi_tests_shaders::full_comp_long_push), HasSubstr("has 136 bytes of push constants"));
    EXPECT_THAT(refusal(rhi_tests_shaders::full_comp_long_uniform),
                HasSubstr("binding 0 that is a uniform block of 16400 bytes"));
}

TEST_F(Vulkan, AShaderMayUseTheLastBindingAndNoLater) {
    NullDevice checker; // A refusal by the validated device would fail the test.
    const auto with_binding = [&](std::uint32_t binding) {
        constexpr std::array<std::uint32_t, 2> decoration{33, 9};
        Words code(std::begin(rhi_tests_shaders::paint_frag_texture), std::end(rhi_tests_shaders::paint_frag_texture));
        std::ranges::search(code, decoration).back() = binding;
        return checker.create_graphics_pipeline(covering(code)).error().message;
    };
    EXPECT_EQ(with_binding(23), "");
    EXPECT_THAT(with_binding(24), HasSubstr("binding 24 that is not in set 0 and below 24"));
}

TEST_F(Vulkan, EveryTopologyAndInstancedIndicesDraw) {
    const Buffer offsets = filled(std::vector<float>{0, 0, 1, 2, 2, 3});
    const auto drawn = [&](Topology topology, const std::vector<float>& points, std::optional<Draw> indexed = {}) {
        GraphicsPipelineDesc desc = placing();
        desc.topology = topology;
        return art(picture([&](CommandList& list) {
            list.set_pipeline(pipeline(desc));
            list.push(Quad{});
            list.set_vertices(0, filled(points));
            list.set_vertices(1, offsets);
            list.set_indices({filled(std::vector<std::uint16_t>{9, 9, 1}), 2}, IndexType::Uint16);
            indexed ? list.draw_indexed(*indexed) : list.draw({static_cast<std::uint32_t>(points.size() / 2)});
        }));
    };
    EXPECT_EQ(drawn(Topology::Points, {0.5, 0.5, 2.5, 1.5}), "#... ..#. .... ....");
    EXPECT_EQ(drawn(Topology::Lines, {-1, 0.5, 5, 0.5, 5, 2.5, -1, 2.5}), "#### .... #### ....");
    EXPECT_EQ(drawn(Topology::LineStrip, {-1, 1.5, 5, 1.5, 5, 3.5, -1, 3.5}), ".... #### .... ####");
    EXPECT_EQ(drawn(Topology::Triangles, {0, 0, 3.5, 0, 0, 3.5}), "###. ##.. #... ....");
    EXPECT_EQ(drawn(Topology::TriangleStrip, {0, 0, 2, 0, 0, 3, 2, 3}), "##.. ##.. ##.. ....");
    EXPECT_EQ(drawn(Topology::TriangleFan, {0, 0, 3, 0, 3, 2, 0, 2}), "###. ###. .... ....");
    EXPECT_EQ(drawn(Topology::Points, {9, 9, 9, 9, 0.5, 0.5},
                    Draw{.count = 1, .instances = 2, .first = 1, .vertex_offset = 1, .first_instance = 1}),
              ".... .... .#.. ..#.");
}

TEST_F(Vulkan, CullingViewportScissorAndBlendingApply) {
    const auto culled = [&](Cull cull, FrontFace front) {
        GraphicsPipelineDesc desc = covering();
        desc.cull = cull;
        desc.front_face = front;
        return picture([&](CommandList& list) { cover(list, desc); });
    };
    EXPECT_THAT(culled(Cull::Back, FrontFace::CounterClockwise), Each(white));
    EXPECT_THAT(culled(Cull::Back, FrontFace::Clockwise), Each(0u));
    EXPECT_THAT(culled(Cull::Front, FrontFace::CounterClockwise), Each(0u));

    const Words clipped = picture([&](CommandList& list) {
        list.set_viewport({1, 0, 3, 3});
        list.set_scissor({-5, 1, 8, 100});
        cover(list, covering());
    });
    EXPECT_EQ(art(clipped), ".... .##. .##. ....");

    const auto blended = [&](Blend blend) {
        GraphicsPipelineDesc desc = covering();
        desc.blend = blend;
        return picture([&](CommandList& list) {
            cover(list, covering(), {{0.4f, 0, 0, 1}});
            cover(list, desc, {{0.2f, 0, 0, 0.5f}});
        });
    };
    EXPECT_THAT(blended(Blend::Alpha), Each(red_near(77)));
    EXPECT_THAT(blended(Blend::Premultiplied), Each(red_near(102)));
    EXPECT_THAT(blended(Blend::Add), Each(red_near(153)));
}

TEST_F(Vulkan, ReversedDepthKeepsTheNearestAcrossPasses) {
    const Texture color = target(), depth = target(Format::Depth32);
    GraphicsPipelineDesc desc = covering();
    desc.depth_format = Format::Depth32;
    desc.depth_compare = Compare::Greater;
    desc.depth_write = true;
    CommandList list = device->begin();
    list.begin_pass({.color = color, .depth = depth});
    cover(list, desc, {{0, 1, 0, 1}, 0.5f});
    list.end_pass();
    submit(list);

    list = device->begin();
    list.begin_pass({.color = color, .color_load = Load::Keep, .depth = depth, .depth_load = Load::Keep});
    cover(list, desc, {{1, 0, 0, 1}, 0.25f});
    list.end_pass();
    EXPECT_THAT(read(list, color), Each(green));

    list = device->begin();
    list.begin_pass({.color = color, .color_load = Load::Keep, .depth = depth, .depth_load = Load::Keep});
    desc.depth_bias.constant = 64;
    desc.depth_write = false;
    cover(list, desc, {{1, 0, 0, 1}, 0.5f});
    list.end_pass();
    EXPECT_THAT(read(list, color), Each(red));
    list = device->begin();
    EXPECT_THAT(read(list, depth), Each(std::bit_cast<std::uint32_t>(0.5f)));
}

TEST_F(Vulkan, DepthOnlyPassesFillLayersThatAComparisonSamplerReads) {
    const Texture cascades = target(Format::Depth32, 1, 2);
    const GraphicsPipelineDesc caster{
        .vertex = rhi_tests_shaders::cover_vert, .depth_write = true, .depth_format = Format::Depth32};
    CommandList shadows = device->begin();
    for (const std::uint32_t layer : {0u, 1u}) {
        shadows.begin_pass({.depth = {cascades, 0, layer}});
        cover(shadows, caster, {.depth = layer == 0 ? 0.25f : 0.75f});
        shadows.end_pass();
    }
    submit(shadows);
    const Sampler sampler = *device->create_sampler({.wrap_u = Wrap::BorderZero, .compare = Compare::Greater});
    const auto lit = [&](float layer) {
        return picture([&](CommandList& list) {
            list.bind(9, cascades, sampler);
            cover(list, covering(rhi_tests_shaders::paint_frag_shadow), {.depth = 0.5f, .layer = layer});
        });
    };
    EXPECT_THAT(lit(0), Each(white));
    EXPECT_THAT(lit(1), Each(0u));
}

TEST_F(Vulkan, MipsOfAnSrgbTextureAverageLight) {
    const Texture texture = *device->create_texture({.size = {4, 4}, .mips = 3});
    Words texels(16);
    std::fill_n(texels.begin(), 4, white);
    CommandList upload = device->begin(Queue::Transfer);
    upload.upload(texture, bytes_of(texels));
    const Token uploaded = submit(upload);
    CommandList mips = device->begin();
    mips.generate_mips(texture);
    EXPECT_THAT(read(mips, TextureLevel{texture, 2}, 1, {uploaded}), Each(red_near(137)));

    const auto sampled = [&](const SamplerDesc& sampler, float mip) {
        return picture([&](CommandList& list) {
            list.bind(9, texture, *device->create_sampler(sampler));
            cover(list, covering(rhi_tests_shaders::paint_frag_texture), {.mip = mip});
        });
    };
    EXPECT_EQ(art(sampled({.anisotropy = 1000}, 0)), "#### .... .... ....");
    EXPECT_THAT(sampled({}, 2), Each(red_near(64)));
    EXPECT_EQ(art(sampled({.mip = std::nullopt}, 2)), "#### .... .... ....");
}

TEST_F(Vulkan, AMultisampledHalfFloatPassResolves) {
    const Texture smooth = target(Format::Rgba16Float, 4), resolved = target(Format::Rgba16Float);
    GraphicsPipelineDesc desc = placing();
    desc.color_format = Format::Rgba16Float;
    desc.depth_format = Format::Depth16;
    desc.samples = 4;
    CommandList list = device->begin();
    list.begin_pass({.color = smooth,
                     .resolve = resolved,
                     .store_color = false,
                     .depth = target(Format::Depth16, 4),
                     .store_depth = false});
    list.set_pipeline(pipeline(desc));
    list.push(Quad{{8, 0, 0, 0}});
    list.set_vertices(0, filled(std::vector<float>{1.5, -20, 1.5, 20, -20, 0}));
    list.set_vertices(1, filled(std::vector<float>{0, 0}));
    list.draw({3});
    list.end_pass();
    const Words halves = read(list, resolved, 32);
    EXPECT_THAT((Words{halves[0], halves[2], halves[4]}), ElementsAre(0x4800, 0x4400, 0)); // 8, 4 and 0.
}

TEST(VulkanStart, TheLayersMessagesArrive) {
    std::vector<std::string> messages;
    DeviceOptions options = testing::validated_options();
    options.on_message = [&](std::string_view message) { messages.emplace_back(message); };
    const auto device = *create_vulkan_device(options);
    EXPECT_NE(device->info().software, testing::wants_gpu());
    // Only the layer compares a shader's inputs with the attributes.
    const auto pipeline = device->create_graphics_pipeline(
        {.vertex = rhi_tests_shaders::placed_vert, .depth_write = true, .depth_format = Format::Depth16});
    EXPECT_THAT(messages, ::testing::Contains(HasSubstr("VUID-VkGraphicsPipelineCreateInfo")));
    EXPECT_THAT(device->acquire({4, 4}).error().message, HasSubstr("has no window"));
}

TEST(VulkanStart, AUsersChoiceOfDriversIsHonouredAndTheErrorSaysWhatToInstall) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto start = [] {
        setenv("VK_DRIVER_FILES", "no-such-driver.json", 1); // NOLINT(concurrency-mt-unsafe): a process of its own.
        std::fputs(create_vulkan_device().error().message.c_str(), stderr);
        std::_Exit(0);
    };
    EXPECT_EXIT(start(), ::testing::ExitedWithCode(0), "chosen by VK_ variables: no driver.*Install .*lavapipe");
}

class VulkanWindow : public DeviceFixture {};

TEST_F(VulkanWindow, PicturesFollowSizeAndVsync) {
    const auto entry = reinterpret_cast<PFN_vkGetInstanceProcAddr>(*vulkan_entry_point());
    DeviceOptions options = testing::validated_options();
    options.instance_extensions = {VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME};
    options.create_surface = [](void*) -> Result<std::uint64_t> { return Error{"no display"}; };
    const std::string refusal = create_vulkan_device(options).error().message;
    if (testing::wants_gpu() && refusal.find("extensions") != std::string::npos)
        GTEST_SKIP() << "this GPU's driver has no headless surfaces";
    EXPECT_THAT(refusal, HasSubstr("no display"));

    options.create_surface = [&](void* handle) -> Result<std::uint64_t> {
        const auto instance = static_cast<VkInstance>(handle);
        const auto create =
            reinterpret_cast<PFN_vkCreateHeadlessSurfaceEXT>(entry(instance, "vkCreateHeadlessSurfaceEXT"));
        const VkHeadlessSurfaceCreateInfoEXT info{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
        VkSurfaceKHR surface = nullptr;
        if (create(instance, &info, nullptr, &surface) != VK_SUCCESS) return Error{"no headless surface"};
        return reinterpret_cast<std::uint64_t>(surface);
    };
    device = *create_vulkan_device(options);
    for (std::uint32_t frame = 0; frame < 24; ++frame) {
        const Size size{4 + frame / 8, 4};
        EXPECT_FALSE(*device->acquire({}));
        Texture picture;
        while (!picture) picture = *device->acquire(size, frame < 12);
        ASSERT_EQ(device->size_of(picture), size);
        CommandList list = device->begin();
        list.begin_pass({.color = picture, .clear_color = {0.25f, 0.25f, 0.25f, 1}});
        list.end_pass();
        if (frame % 8 == 0) {
            EXPECT_THAT(read(list, picture, std::size_t{size.width} * size.height), Each(red_near(137))); // sRGB.
        } else if (frame != 5) { // A picture that nothing drew on can be presented too.
            submit(list);
        }
        ASSERT_TRUE(succeeds(device->present()));
    }
    EXPECT_TRUE(succeeds(device->acquire({4, 4}))); // The device may end with a picture acquired.
}

#else

TEST(VulkanStart, ABuildWithoutItSaysWhatToInstall) {
    EXPECT_THAT(create_vulkan_device().error().message, HasSubstr("ORRERY_WITH_VULKAN"));
}

#endif

} // namespace
} // namespace orrery::rhi
