#pragma once

// Small shapes that are placed, painted and added together into meshes. Angles are in degrees.

#include <orrery/assets/assets.h>
#include <orrery/core/random.h>

namespace arena {

using Color = glm::vec3; ///< Linear.

inline constexpr glm::vec3 x_axis{1, 0, 0};
inline constexpr glm::vec3 y_axis{0, 1, 0};
inline constexpr glm::vec3 z_axis{0, 0, 1};

/// From sRGB, as in 0xFF8000, by a cubic that is close enough to its curve.
constexpr Color rgb(std::uint32_t code) {
    const auto channel = [code](int shift) {
        const float encoded = static_cast<float>(code >> shift & 0xFF) / 255;
        return encoded * encoded * (0.75F + 0.25F * encoded);
    };
    return {channel(16), channel(8), channel(0)};
}

/// A little lighter or darker.
Color vary(Color color, orrery::RandomStream& random, float amount = 0.1F);

glm::quat turn(float degrees, glm::vec3 axis = y_axis);

/// A point on a circle around the Y axis. The angle runs from +Z towards +X, as `turn` does.
glm::vec3 around(float degrees, float radius, float height = 0);

/// Triangles. Each member that changes them returns the result, so that calls can be chained.
struct Shape {
    struct Vertex {
        glm::vec3 position{0};
        Color color{1};
        glm::vec3 normal{0};
        glm::u16vec4 bones{0};
        glm::vec4 weights{0};
    };

    Shape& operator+=(const Shape& other);
    friend Shape operator+(Shape first, const Shape& second) { return std::move(first += second); }

    Shape at(glm::vec3 offset) const;
    Shape at(float x, float y, float z) const { return at({x, y, z}); }
    Shape turned(float degrees, glm::vec3 axis = y_axis) const;
    /// A negative factor mirrors it.
    Shape scaled(glm::vec3 factors) const;
    Shape scaled(float factor) const { return scaled(glm::vec3(factor)); }
    /// Together with its mirror image across X.
    Shape paired() const { return *this + scaled({-1, 1, 1}); }
    /// With a flat normal for each triangle.
    Shape faceted() const;
    /// With each vertex moved by up to `amount`, and faceted.
    Shape rough(orrery::RandomStream& random, float amount) const;
    /// Darker towards its bottom, which stands in for the light that the ground takes away.
    Shape shaded(float darkest = 0.6F) const;

    /// Following one bone.
    Shape on(std::uint16_t bone) const;
    /// Following another bone below a height, and both near it. A shape can have four.
    Shape bent(std::uint16_t bone, float height, float reach = 0.07F) const;

    std::vector<Vertex> vertices;
    std::vector<std::uint32_t> indices;
};

/// One circle of a `lathe`.
struct Ring {
    float radius = 0;
    float height = 0;
    Color color{1};
};

/// A smooth surface around the Y axis, from the bottom up. A ring that is given twice makes a crease.
Shape lathe(const std::vector<Ring>& rings, int sides = 12);
Shape ellipsoid(glm::vec3 radii, Color color, int sides = 12);
/// Closed, from the origin up.
Shape cone(float bottom_radius, float top_radius, float height, Color color, int sides = 8);
/// Centred, with its edges cut off.
Shape box(glm::vec3 size, Color color, float bevel = 0.03F);
/// A flat face. Its corners run anticlockwise, and can all be seen from their centre.
Shape polygon(const std::vector<glm::vec3>& corners, Color color);
/// Such an outline in the XZ plane, raised by `height`, with its top edges cut off and no underside.
Shape slab(const std::vector<glm::vec3>& outline, float height, Color color, float bevel = 0.04F);
/// The outline of a piece of a ring around the Y axis.
std::vector<glm::vec3> sector(float from_degrees, float to_degrees, float inner, float outer, int pieces = 1);

/// Turns shapes into assets, whose names it starts with "arena/".
class Workshop {
public:
    struct Part {
        Shape shape;
        orrery::Handle<orrery::Material> material;
    };

    explicit Workshop(orrery::Assets& store);

    template <class T>
    orrery::Handle<T> add(const std::string& name, T value) const {
        return assets.add("arena/" + name, std::move(value));
    }

    orrery::Handle<orrery::Mesh> mesh(const std::string& name, const std::vector<Part>& parts) const;
    /// A material that gives off light of its own.
    orrery::Handle<orrery::Material> glow(const std::string& name, Color light) const;

    orrery::Assets& assets;
    orrery::Handle<orrery::Material> matte;
    orrery::Handle<orrery::Material> polished;
};

} // namespace arena
