#include "markers.h"

#include <orrery/scene/model.h>
#include <orrery/scene/prefab.h>

#include <algorithm>
#include <tuple>

namespace orrery::editor::viewport {

std::vector<Marker> find_markers(World& world, const Lens& lens) {
    const auto sooner = [](const Marker& first, const Marker& second) {
        return std::tie(first.kind, first.depth, first.entity) < std::tie(second.kind, second.depth, second.entity);
    };
    std::vector<Marker> markers;
    std::optional<Marker> last; // Of the best so far. What comes after it has no chance.
    const auto keep_best = [&] {
        if (markers.size() <= most_markers) return;
        std::ranges::nth_element(markers, markers.begin() + most_markers - 1, sooner);
        markers.resize(most_markers);
        last = markers.back();
    };
    const auto offer = [&](Marker::Kind kind) {
        return [&, kind](Entity entity, const WorldTransform& place) {
            const Marker marker{entity, kind, lens.depth(place.position())};
            if (last && !sooner(marker, *last)) return;
            const std::optional<glm::dvec2> pixel = lens.project(place.position());
            if (!pixel || *pixel != glm::clamp(*pixel, glm::dvec2(0), lens.size)) return;
            markers.push_back(marker);
            if (markers.size() >= 4 * most_markers) keep_best();
        };
    };
    world.query<const WorldTransform, With<Camera>>().each(offer(Marker::Kind::Camera));
    world.query<const WorldTransform, With<Lighting>, Without<Camera>>().each(offer(Marker::Kind::Light));
    world
        .query<const WorldTransform, Without<MeshInstance>, Without<Camera>, Without<Lighting>, Without<ModelPart>,
               Without<ModelInstance>, Without<PrefabInstance>>()
        .each(offer(Marker::Kind::Empty));
    keep_best();
    std::ranges::sort(markers, sooner);
    return markers;
}

std::optional<glm::dvec2> pixel_of(const World& world, const Lens& lens, Entity entity) {
    const auto* const place = world.get<WorldTransform>(entity);
    return place ? lens.project(place->position()) : std::nullopt;
}

} // namespace orrery::editor::viewport
