#include "picture.h"

#include <orrery/scene/model.h>

#include <format>

using namespace orrery;

namespace {

constexpr glm::vec2 picture_size{1280, 720};
constexpr float pixels_per_metre = 48;
constexpr glm::vec3 to_eye{0.58F, 0.57F, 0.58F};
constexpr glm::vec3 to_sun{0.2F, 0.8F, 0.56F};

struct Drawn {
    float nearness;
    std::string polygons;
};

glm::vec2 project(glm::vec3 point) {
    const glm::vec3 right = glm::normalize(glm::cross(glm::vec3(0, 1, 0), to_eye));
    const glm::vec3 down = glm::cross(right, to_eye);
    return picture_size / 2.0F + pixels_per_metre * glm::vec2(glm::dot(point, right), glm::dot(point, down));
}

std::string draw_box(const Box& box, const Affine& world, glm::vec3 color) {
    std::string polygons;
    for (int axis = 0; axis < 3; ++axis) {
        const bool high = glm::dot(world.column(axis), to_eye) > 0;
        const glm::vec3 normal = glm::normalize(world.column(axis)) * (high ? 1.0F : -1.0F);
        const glm::vec3 shade = 255.0F * glm::sqrt(color * (0.6F + 0.4F * glm::dot(normal, to_sun)));
        polygons +=
            std::format(R"svg(<polygon fill="rgb({:.0f},{:.0f},{:.0f})" points=")svg", shade.r, shade.g, shade.b);
        for (const int corner : {0, 1, 3, 2}) {
            glm::bvec3 at_max;
            at_max[axis] = high;
            at_max[(axis + 1) % 3] = corner % 2 == 1;
            at_max[(axis + 2) % 3] = corner / 2 == 1;
            const glm::vec2 point = project(world.transform_point(glm::mix(box.min, box.max, at_max)));
            polygons += std::format("{:.1f},{:.1f} ", point.x, point.y);
        }
        polygons += "\"/>\n";
    }
    return polygons;
}

} // namespace

std::string draw_boxes(const Snapshot& snapshot, const Assets& assets) {
    const SnapshotTable<WorldTransform> transforms = snapshot.table<WorldTransform>();
    std::vector<Drawn> drawn;
    snapshot.table<MeshInstance>().each([&](Entity entity, const MeshInstance& instance) {
        const WorldTransform* const world = transforms.find(entity);
        const Mesh* const mesh = assets.get(instance.mesh);
        if (!world || !mesh || mesh->primitives.empty()) return;
        const glm::vec3 centre = world->transform_point((mesh->bounds.min + mesh->bounds.max) / 2.0F);
        const glm::vec2 offset = glm::abs(project(centre) / picture_size - 0.5F);
        if (std::max(offset.x, offset.y) > 0.55F) return;
        const Material* const material = assets.get(mesh->primitives.front().material);
        const glm::vec3 color = material ? glm::vec3(material->base_color) : glm::vec3(1);
        drawn.push_back({glm::dot(centre, to_eye), draw_box(mesh->bounds, *world, color)});
    });
    std::ranges::stable_sort(drawn, {}, &Drawn::nearness);

    std::string svg = std::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}">)"
                                  R"(<rect width="{0}" height="{1}" fill="#e6e2d6"/>)",
                                  picture_size.x, picture_size.y);
    for (const Drawn& box : drawn) svg += box.polygons;
    return svg + "</svg>\n";
}
