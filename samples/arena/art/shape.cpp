#include "shape.h"

#include <algorithm>
#include <cmath>

using namespace orrery;

namespace arena {
namespace {

using Vertices = std::vector<Shape::Vertex>;

glm::vec3 centre_of(const std::vector<glm::vec3>& points) {
    glm::vec3 sum{0};
    for (const glm::vec3 point : points) sum += point;
    return sum / static_cast<float>(points.size());
}

/// Leaves out a triangle without area, and adds the normal of any other to its corners.
void add_triangle(Shape& shape, std::size_t first, std::size_t second, std::size_t third) {
    const glm::vec3 origin = shape.vertices[first].position;
    const glm::vec3 normal =
        glm::cross(shape.vertices[second].position - origin, shape.vertices[third].position - origin);
    if (glm::length(normal) < 1e-8F) return;
    for (const std::size_t corner : {first, second, third}) {
        shape.vertices[corner].normal += glm::normalize(normal);
        shape.indices.push_back(static_cast<std::uint32_t>(corner));
    }
}

Shape with_unit_normals(Shape shape) {
    for (Shape::Vertex& vertex : shape.vertices)
        vertex.normal = glm::length(vertex.normal) > 0 ? glm::normalize(vertex.normal) : y_axis;
    return shape;
}

/// Joins closed loops of `sides` vertices each.
Shape loft(Vertices loops, std::size_t sides) {
    Shape shape{std::move(loops), {}};
    for (std::size_t low = 0; low + sides < shape.vertices.size(); ++low) {
        const std::size_t next = low - low % sides + (low + 1) % sides;
        add_triangle(shape, low, next, next + sides);
        add_triangle(shape, low, next + sides, low + sides);
    }
    return with_unit_normals(std::move(shape));
}

template <class Change>
Shape changed(Shape shape, Change change) {
    for (Shape::Vertex& vertex : shape.vertices) change(vertex);
    return shape;
}

} // namespace

Color vary(Color color, RandomStream& random, float amount) {
    return color * random.between(1 - amount, 1 + amount);
}

glm::quat turn(float degrees, glm::vec3 axis) {
    return glm::angleAxis(glm::radians(degrees), axis);
}

glm::vec3 around(float degrees, float radius, float height) {
    return {radius * std::sin(glm::radians(degrees)), height, radius * std::cos(glm::radians(degrees))};
}

Shape& Shape::operator+=(const Shape& other) {
    for (const std::uint32_t index : other.indices)
        indices.push_back(index + static_cast<std::uint32_t>(vertices.size()));
    vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
    return *this;
}

Shape Shape::at(glm::vec3 offset) const {
    return changed(*this, [&](Vertex& vertex) { vertex.position += offset; });
}

Shape Shape::turned(float degrees, glm::vec3 axis) const {
    const glm::mat3 rotation = glm::mat3_cast(turn(degrees, axis));
    return changed(*this, [&](Vertex& vertex) {
        vertex.position = rotation * vertex.position;
        vertex.normal = rotation * vertex.normal;
    });
}

Shape Shape::scaled(glm::vec3 factors) const {
    Shape shape = changed(*this, [&](Vertex& vertex) {
        vertex.position *= factors;
        vertex.normal = glm::normalize(vertex.normal / factors);
    });
    if (factors.x * factors.y * factors.z < 0) std::ranges::reverse(shape.indices);
    return shape;
}

Shape Shape::faceted() const {
    Shape shape;
    for (const std::uint32_t index : indices) shape.vertices.emplace_back(vertices[index]).normal = {};
    for (std::size_t first = 0; first < indices.size(); first += 3) add_triangle(shape, first, first + 1, first + 2);
    return with_unit_normals(std::move(shape));
}

Shape Shape::rough(RandomStream& random, float amount) const {
    // The offset follows from the position, so that vertices that meet stay together.
    const glm::vec3 shift{random.between(0, 9), random.between(0, 9), random.between(0, 9)};
    const auto move = [&](Vertex& vertex) {
        const glm::vec3 at = vertex.position;
        vertex.position += amount * glm::sin(shift + 7.0F * glm::vec3(at.y + at.z, at.z - at.x, at.x + at.y));
    };
    return changed(*this, move).faceted();
}

Shape Shape::shaded(float darkest) const {
    Box bounds;
    for (const Vertex& vertex : vertices) bounds.enclose(vertex.position);
    return changed(*this, [&](Vertex& vertex) {
        vertex.color *= glm::mix(darkest, 1.0F, (vertex.position.y - bounds.min.y) / (bounds.max.y - bounds.min.y));
    });
}

Shape Shape::on(std::uint16_t bone) const {
    return changed(*this, [&](Vertex& vertex) {
        vertex.bones = {bone, 0, 0, 0};
        vertex.weights = {1, 0, 0, 0};
    });
}

Shape Shape::bent(std::uint16_t bone, float height, float reach) const {
    return changed(*this, [&](Vertex& vertex) {
        const float share = 1 - glm::smoothstep(height - reach, height + reach, vertex.position.y);
        const glm::vec4 kept = vertex.weights * (1 - share);
        vertex.bones = {bone, vertex.bones.x, vertex.bones.y, vertex.bones.z};
        vertex.weights = {share, kept.x, kept.y, kept.z};
    });
}

Shape lathe(const std::vector<Ring>& rings, int sides) {
    Vertices loops;
    for (const Ring& ring : rings) {
        for (int side = 0; side < sides; ++side) {
            const float angle = 360 * (static_cast<float>(side) + 0.5F) / static_cast<float>(sides);
            loops.push_back({around(angle, ring.radius, ring.height), ring.color});
        }
    }
    return loft(std::move(loops), sides);
}

Shape ellipsoid(glm::vec3 radii, Color color, int sides) {
    const int bands = std::max(3, sides * 2 / 3);
    std::vector<Ring> rings{{0, -1, color}};
    for (int band = 1; band < bands; ++band) {
        const glm::vec3 point = around(180 * static_cast<float>(band) / static_cast<float>(bands), 1);
        rings.push_back({point.x, -point.z, color});
    }
    rings.push_back({0, 1, color});
    return changed(lathe(rings, sides), [](Shape::Vertex& vertex) { vertex.normal = vertex.position; }).scaled(radii);
}

Shape cone(float bottom_radius, float top_radius, float height, Color color, int sides) {
    const Ring bottom{bottom_radius, 0, color};
    const Ring top{top_radius, height, color};
    return lathe({{0, 0, color}, bottom, bottom, top, top, {0, height, color}}, sides);
}

Shape box(glm::vec3 size, Color color, float bevel) {
    const glm::vec3 half = size / 2.0F;
    const glm::vec3 inner = half - bevel;
    Vertices loops;
    const auto add_loop = [&](float height, glm::vec3 reach) {
        for (const glm::vec2 corner : {glm::vec2(1, 1), glm::vec2(1, -1), glm::vec2(-1, -1), glm::vec2(-1, 1)}) {
            const glm::vec3 along_z{corner.x * inner.x, height, corner.y * reach.z};
            const glm::vec3 along_x{corner.x * reach.x, height, corner.y * inner.z};
            loops.push_back({corner.x == corner.y ? along_z : along_x, color});
            loops.push_back({corner.x == corner.y ? along_x : along_z, color});
        }
    };
    add_loop(-half.y, inner);
    add_loop(-inner.y, half);
    add_loop(inner.y, half);
    add_loop(half.y, inner);
    const std::size_t top = loops.size() - 8;
    Shape shape = loft(std::move(loops), 8);
    for (const std::size_t corner : {2U, 4U}) {
        add_triangle(shape, 0, corner + 2, corner);
        add_triangle(shape, top, top + corner, top + corner + 2);
    }
    return shape.faceted();
}

Shape polygon(const std::vector<glm::vec3>& corners, Color color) {
    Shape shape;
    for (const glm::vec3 corner : corners) shape.vertices.push_back({corner, color});
    if (corners.size() <= 4) {
        for (std::size_t corner = 2; corner < corners.size(); ++corner) add_triangle(shape, 0, corner - 1, corner);
    } else {
        shape.vertices.push_back({centre_of(corners), color});
        for (std::size_t corner = 0; corner < corners.size(); ++corner)
            add_triangle(shape, corners.size(), corner, (corner + 1) % corners.size());
    }
    return with_unit_normals(std::move(shape));
}

Shape slab(const std::vector<glm::vec3>& outline, float height, Color color, float bevel) {
    const std::size_t count = outline.size();
    const auto inwards = [&](std::size_t edge) {
        return glm::normalize(glm::cross(y_axis, outline[(edge + 1) % count] - outline[edge % count]));
    };
    Vertices loops;
    std::vector<glm::vec3> top;
    for (const float level : {0.0F, height - bevel}) {
        for (const glm::vec3 corner : outline) loops.push_back({corner + level * y_axis, color});
    }
    for (std::size_t corner = 0; corner < count; ++corner) {
        const glm::vec3 before = inwards(corner + count - 1);
        const glm::vec3 after = inwards(corner);
        top.push_back(outline[corner] + height * y_axis + (before + after) * (bevel / (1 + glm::dot(before, after))));
        loops.push_back({top.back(), color});
    }
    return loft(std::move(loops), count).faceted() + polygon(top, color);
}

std::vector<glm::vec3> sector(float from_degrees, float to_degrees, float inner, float outer, int pieces) {
    const auto angle = [&](int piece) {
        return glm::mix(from_degrees, to_degrees, static_cast<float>(piece) / static_cast<float>(pieces));
    };
    std::vector<glm::vec3> outline;
    for (int piece = 0; piece <= pieces; ++piece) outline.push_back(around(angle(piece), outer));
    for (int piece = pieces; piece >= 0; --piece) outline.push_back(around(angle(piece), inner));
    return outline;
}

Workshop::Workshop(Assets& store)
    : assets(store),
      matte(add("matte", Material{.metallic = 0, .roughness = 0.9F})),
      polished(add("polished", Material{.metallic = 0.25F, .roughness = 0.35F})) {}

Handle<Mesh> Workshop::mesh(const std::string& name, const std::vector<Part>& parts) const {
    Mesh whole{.name = name};
    for (const Part& part : parts) {
        const auto column = [&](auto read) {
            std::vector<decltype(read(Shape::Vertex{}))> values(part.shape.vertices.size());
            std::ranges::transform(part.shape.vertices, values.begin(), read);
            return SharedArray(std::move(values));
        };
        Primitive& primitive = whole.primitives.emplace_back(
            Primitive{.positions = column([](const Shape::Vertex& vertex) { return vertex.position; }),
                      .normals = column([](const Shape::Vertex& vertex) { return vertex.normal; }),
                      .colors = {column([](const Shape::Vertex& vertex) { return glm::vec4(vertex.color, 1); })},
                      .indices = part.shape.indices,
                      .material = part.material});
        for (const glm::vec3 position : primitive.positions) whole.bounds.enclose(position);
        if (part.shape.vertices.front().weights == glm::vec4(0)) continue;
        primitive.joints = {column([](const Shape::Vertex& vertex) { return vertex.bones; })};
        primitive.weights = {column([](const Shape::Vertex& vertex) { return vertex.weights; })};
        for (const glm::u16vec4 bones : primitive.joints.front())
            whole.joint_count = std::max(whole.joint_count, 1U + std::max({bones.x, bones.y, bones.z, bones.w}));
    }
    return add(name, std::move(whole));
}

Handle<Material> Workshop::glow(const std::string& name, Color light) const {
    return add(name + " glow", Material{.metallic = 0, .roughness = 0.35F, .emissive = light});
}

} // namespace arena
