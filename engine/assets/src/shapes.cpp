#include <orrery/assets/shapes.h>

#include <cmath>
#include <numbers>

namespace orrery {

Mesh box_mesh(const Box& box, Handle<Material> material) {
    std::vector<glm::vec3> positions;
    std::vector<glm::vec3> normals;
    std::vector<std::uint32_t> indices;
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        const bool high = face % 2 == 1;
        const auto first = static_cast<std::uint32_t>(positions.size());
        for (const std::uint32_t corner : {0U, 1U, 3U, 0U, 3U, 2U}) indices.push_back(first + corner);
        for (int corner = 0; corner < 4; ++corner) {
            glm::bvec3 at_max;
            at_max[axis] = high;
            at_max[(axis + (high ? 1 : 2)) % 3] = corner % 2 == 1;
            at_max[(axis + (high ? 2 : 1)) % 3] = corner / 2 == 1;
            positions.push_back(glm::mix(box.min, box.max, at_max));
            normals.emplace_back(0)[axis] = high ? 1 : -1;
        }
    }
    const Primitive primitive{.positions = positions, .normals = normals, .indices = indices, .material = material};
    return {.primitives = {primitive}, .bounds = box};
}

Mesh sphere_mesh(float radius, Handle<Material> material) {
    constexpr std::uint32_t rings = 16;
    constexpr std::uint32_t columns = 2 * rings + 1; // The seam is there twice.
    constexpr float step = std::numbers::pi_v<float> / rings;
    std::vector<glm::vec3> positions;
    std::vector<glm::vec3> normals;
    std::vector<std::uint32_t> indices;
    Box bounds;
    for (std::uint32_t ring = 0; ring <= rings; ++ring) {
        for (std::uint32_t column = 0; column < columns; ++column) {
            const float down = static_cast<float>(ring) * step;
            const float round = static_cast<float>(column) * step;
            normals.emplace_back(std::sin(down) * std::sin(round), std::cos(down), std::sin(down) * std::cos(round));
            bounds.enclose(positions.emplace_back(normals.back() * radius));
            if (ring == rings || column + 1 == columns) continue;
            const std::uint32_t corner = ring * columns + column;
            if (ring > 0) indices.insert(indices.end(), {corner, corner + columns, corner + 1});
            if (ring + 1 < rings) indices.insert(indices.end(), {corner + 1, corner + columns, corner + columns + 1});
        }
    }
    const Primitive primitive{.positions = positions, .normals = normals, .indices = indices, .material = material};
    return {.primitives = {primitive}, .bounds = bounds};
}

} // namespace orrery
