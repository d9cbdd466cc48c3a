#pragma once

#include <orrery/rhi/null_device.h>
#include <orrery/testing/gpu.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>
#include <shaders/cover.vert.h>
#include <shaders/paint.frag.h>
#include <shaders/paint.frag_texture.h>
#include <shaders/placed.vert.h>
#include <shaders/scale.comp.h>

#include <cstring>

namespace orrery::rhi {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::succeeds;

using Words = std::vector<std::uint32_t>;

/// The push constants of shaders/quad.glsl.
struct Quad {
    std::array<float, 4> color{1, 1, 1, 1};
    float depth = 0;
    float layer = 0;
    float mip = 0;
};

template <class T>
std::span<const std::byte> bytes_of(const std::vector<T>& values) {
    return std::as_bytes(std::span(values));
}

class DeviceFixture : public ::testing::Test {
protected:
    Buffer buffer(std::uint64_t size, Memory memory = Memory::Device) {
        return *device->create_buffer({size, memory, "data"});
    }

    template <class T>
    Buffer filled(const std::vector<T>& values) {
        const Buffer made = buffer(bytes_of(values).size(), Memory::Upload);
        std::ranges::copy(bytes_of(values), device->mapped(made).begin());
        return made;
    }

    Texture target(Format format = Format::Rgba8, std::uint32_t samples = 1, std::uint32_t layers = 1) {
        return *device->create_texture(
            {.size = {4, 4}, .format = format, .layers = layers, .samples = samples, .target = true, .name = "target"});
    }

    static GraphicsPipelineDesc covering(Shader fragment = rhi_tests_shaders::paint_frag) {
        return {.vertex = rhi_tests_shaders::cover_vert,
                .fragment = fragment,
                .color_format = Format::Rgba8,
                .name = "cover"};
    }

    static GraphicsPipelineDesc placing() {
        return {.vertex = rhi_tests_shaders::placed_vert,
                .fragment = rhi_tests_shaders::paint_frag,
                .vertex_buffers = {{8}, {8, true}},
                .attributes = {{0, Format::Rg32Float, 0, 0}, {1, Format::Rg32Float, 0, 1}},
                .color_format = Format::Rgba8,
                .name = "place"};
    }

    Pipeline pipeline(const GraphicsPipelineDesc& desc) { return *device->create_graphics_pipeline(desc); }

    Token submit(CommandList& list, std::initializer_list<Token> waits = {}) {
        return *device->submit(std::move(list), waits);
    }

    /// Ends the list with a copy of `count` words from a buffer or a texture, runs it, and returns them.
    template <class From>
    Words read(CommandList& list, From from, std::size_t count = 16, std::initializer_list<Token> waits = {}) {
        Words words(count);
        const Buffer readback = buffer(4 * count, Memory::Readback);
        list.copy(from, readback);
        EXPECT_TRUE(succeeds(device->wait(submit(list, waits))));
        std::memcpy(words.data(), device->mapped(readback).data(), 4 * count);
        device->destroy(readback);
        return words;
    }

    std::unique_ptr<Device> device;
};

} // namespace orrery::rhi
