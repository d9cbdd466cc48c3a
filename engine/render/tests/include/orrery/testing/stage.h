#pragma once

#include <orrery/render/renderer.h>
#include <orrery/testing/gpu.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

#include <numbers>

namespace orrery::testing {

constexpr float pi = std::numbers::pi_v<float>;
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr glm::vec4 red{1, 0, 0, 1};
constexpr glm::vec4 green{0, 1, 0, 1};
constexpr glm::vec4 blue{0, 0, 1, 1};

inline Affine at(float x, float y = 0, float z = 0) {
    return Transform::at(x, y, z).matrix();
}

inline Affine turned(float angle, glm::vec3 axis = {0, 0, 1}) {
    return Transform{.rotation = glm::angleAxis(angle, axis)}.matrix();
}

inline Affine scaled(float x, float y, float z = 1) {
    return Transform{.scale = {x, y, z}}.matrix();
}

/// One metre square around the origin, facing +Z, without normals, and with a texture upright on it.
inline Primitive square(Handle<Material> material = {}) {
    return {.positions = {{-0.5F, -0.5F, 0}, {0.5F, -0.5F, 0}, {0.5F, 0.5F, 0}, {-0.5F, 0.5F, 0}},
            .texcoords = {SharedArray<glm::vec2>{{0, 1}, {1, 1}, {1, 0}, {0, 0}}},
            .indices = {0, 1, 2, 0, 2, 3},
            .material = material};
}

template <class T>
SharedArray<T> at_each_corner(T value) {
    return std::vector<T>(4, value);
}

/// A snapshot that is filled by hand.
struct Stage {
    template <class T>
    Handle<T> add(T value) {
        const Handle<T> handle(assets++, 0);
        snapshot.set_asset(handle, std::make_shared<const T>(std::move(value)));
        return handle;
    }

    Handle<Mesh> mesh(Primitive primitive) { return add(Mesh{.primitives = {std::move(primitive)}}); }
    Handle<Material> paint(glm::vec4 color) { return add(Material{.base_color = color, .metallic = 0}); }

    Entity spawn(const Affine& previous, const Affine& current) {
        const Entity entity(entities++, 0);
        snapshot.set_pose(entity, previous, current);
        return entity;
    }
    Entity spawn(Handle<Mesh> mesh, const Affine& previous, const Affine& current) {
        const Entity entity = spawn(previous, current);
        snapshot.set(entity, MeshInstance{mesh});
        return entity;
    }
    Entity spawn(Handle<Mesh> mesh, const Affine& matrix = {}) { return spawn(mesh, matrix, matrix); }

    Snapshot snapshot;
    std::uint32_t assets = 0;
    std::uint32_t entities = 0;
};

/// Draws a stage on lavapipe, where any message of the validation layer fails the test. The picture shows the plane
/// z = 0 from -4 to 4 at eight pixels a metre. The sun is behind the eye, and the sky is black.
class Pictures : public ::testing::Test, protected Stage {
protected:
    static constexpr std::uint32_t side = 64;
    static constexpr Lighting head_on{.to_sun = {0, 0, 1}, .sun = glm::vec3(2.4F), .sky = {}, .ground = {}};

    void SetUp() override {
        if (!has_vulkan()) GTEST_SKIP() << "built without Vulkan";
        device = validated_device();
        ASSERT_TRUE(device);
        use({.shadow_size = 256});
        light(head_on);
    }

    void use(const RendererOptions& options) { renderer = *Renderer::create(*device, options); }
    void light(const Lighting& lighting) { snapshot.set(lamp, lighting); }

    void draw(float fraction = 1) { draw(snapshot, fraction); }
    void draw(const Snapshot& source, float fraction) {
        frame.fraction = fraction;
        picture = *renderer->capture(source, frame);
    }

    /// The pixel that holds a point of the plane.
    glm::ivec3 pixel(float x, float y = 0) const {
        return picture.pixels[static_cast<std::size_t>((4 - y) * 8) * side + static_cast<std::size_t>((x + 4) * 8)];
    }

    /// The first letter of a pixel's colour, or '.' for a dark one.
    char hue(float x, float y = 0) const {
        const glm::ivec3 color = pixel(x, y);
        return ".rgybmcw"[(color.r > 120 ? 1 : 0) + (color.g > 120 ? 2 : 0) + (color.b > 120 ? 4 : 0)];
    }

    /// The hue of each half metre from left to right, so that a square takes two letters.
    std::string row(float y = 0) const {
        std::string letters;
        for (int cell = 0; cell < 16; ++cell) letters += hue(static_cast<float>(cell) / 2 - 3.75F, y);
        return letters;
    }

    const Entity lamp{entities++, 0};
    std::unique_ptr<rhi::Device> device;
    std::unique_ptr<Renderer> renderer;
    Frame frame{.size = {side, side}, .view = View{.eye = {0, 0, 40}, .field_of_view = 2 * std::atan(0.1F)}};
    Image picture;
};

} // namespace orrery::testing
