// The meadow, woods and hills around the arena.

#include "parts.h"

#include <algorithm>
#include <cmath>

using namespace orrery;

namespace arena {
namespace {

using namespace palette;

constexpr float meadow_radius = 40;

/// Flat as far as the meadow reaches, and then ever higher hills.
float ground_height(glm::vec3 place) {
    const float beyond = std::max(glm::length(place) - meadow_radius, 0.0F);
    const float hills = 1 + std::sin(place.x * 0.045F + 1) * std::cos(place.z * 0.037F) * 0.8F;
    return std::min(beyond, 220.0F) * 0.07F * hills - 0.08F;
}

Shape ground(RandomStream& random) {
    std::vector<Ring> rings;
    for (int ring = 19; ring >= 0; --ring) rings.push_back({15 * std::pow(1.19F, static_cast<float>(ring))});
    Shape land = lathe(rings, 40);
    for (Shape::Vertex& vertex : land.vertices) {
        const float haze = glm::smoothstep(50.0F, 380.0F, glm::length(vertex.position));
        vertex.color = glm::mix(glm::mix(rgb(0x6E9F48), rgb(0x9DB752), random.unit()), rgb(0x9DB8BC), haze);
        vertex.position.y = ground_height(vertex.position);
    }
    return land.faceted();
}

bool is_on_path(glm::vec3 place) {
    const bool terrace = std::abs(place.x) < 7.5F && place.z < 0 && place.z > -19;
    return terrace || std::ranges::any_of(places::gates, [&](glm::vec3 gate) {
               return glm::distance(glm::normalize(gate) * glm::length(place), place) < 2.8F;
           });
}

} // namespace

Shape pine(RandomStream& random) {
    const Color green = vary(rgb(0x3F7F52), random, 0.25F);
    Shape tree = lathe({{0.26F, -0.5F, leather}, {0.18F, 1.2F, leather}}, 5);
    for (const float tier : {0.0F, 1.0F, 2.0F})
        tree += cone(1.6F - 0.4F * tier, 0, 2.1F - 0.2F * tier, green, 7)
                    .shaded()
                    .turned(25 * tier)
                    .at(0, 1 + 1.15F * tier, 0);
    return tree.faceted();
}

Shape oak(RandomStream& random) {
    const Color leaves =
        vary(std::array{rgb(0x79AB45), rgb(0x5E9A44), rgb(0xE0A13C), rgb(0xD8763A)}[random.below(4)], random);
    const Shape crown = ellipsoid({1.6F, 1.35F, 1.6F}, leaves, 7).at(0, 3.1F, 0) +
                        ellipsoid({1, 0.85F, 1}, leaves, 6).at(1.1F, 2.4F, 0.3F);
    return lathe({{0.36F, -0.5F, leather}, {0.2F, 2.2F, leather}}, 5).faceted() +
           crown.shaded(0.55F).rough(random, 0.13F);
}

Shape rock(RandomStream& random) {
    return ellipsoid({0.9F, 0.6F, 0.7F}, vary(rgb(0xA39C96), random, 0.2F), 6)
        .rough(random, 0.13F)
        .shaded()
        .at(0, 0.15F, 0);
}

Shape tuft(RandomStream& random) {
    const Color green = vary(rgb(0x8DBB4E), random, 0.25F);
    const Shape blade = lathe({{0.07F, 0, green * 0.6F}, {0, 0.45F, green * 1.3F}}, 3);
    return blade + blade.turned(28, z_axis).at(-0.06F, 0, 0).paired();
}

Shape bush(RandomStream& random) {
    const Color green = vary(rgb(0x55953F), random, 0.25F);
    return (ellipsoid({0.8F, 0.65F, 0.8F}, green, 6).at(0, 0.35F, 0) +
            ellipsoid(glm::vec3(0.5F), green, 5).at(0.65F, 0.2F, 0.2F))
        .shaded()
        .rough(random, 0.07F);
}

Shape flower(RandomStream& random) {
    const Color petals = std::array{cream, gold, rgb(0xF08A9B)}[random.below(3)];
    return lathe({{0, 0.1F, petals * 0.5F}, {0.12F, 0.22F, petals}, {0, 0.25F, gold}}, 5);
}

void add_landscape(const Workshop& shop, Art& art) {
    RandomStream random(11);
    Shape land = ground(random);
    for (const glm::vec3 gate : places::gates) {
        for (int stone_number = 0; stone_number < 16; ++stone_number) {
            const glm::vec3 aside{random.between(-0.5F, 0.5F), -0.1F, random.between(-0.5F, 0.5F)};
            const Shape flag = cone(0.75F, 0.68F, 0.07F, vary(stone, random), 6).turned(random.between(0, 60));
            land += flag.at(glm::normalize(gate) * (16.8F + 1.45F * static_cast<float>(stone_number)) + aside);
        }
    }

    const auto scatter = [&](Shape (*make)(RandomStream&), int count, float nearest, float farthest, bool tall) {
        while (count > 0) {
            const float heading = random.between(0, 360);
            const float share = random.unit();
            const glm::vec3 place = around(heading, glm::mix(nearest, farthest, share * share));
            const bool hides_play = place.z > 4 && place.z < 34 && std::abs(place.x) < 21;
            if (is_on_path(place) || (tall && hides_play)) continue;
            const Shape thing = make(random);
            const float size = random.between(0.75F, 1.25F) + glm::length(place) / 200;
            land += thing.scaled(size).turned(7 * heading).at(place + ground_height(place) * y_axis);
            --count;
        }
    };
    scatter(pine, 64, 21, 90, true);
    scatter(oak, 36, 20, 55, true);
    scatter(rock, 24, 17.5F, 40, false);
    scatter(bush, 30, 17, 30, false);
    scatter(tuft, 120, 16.3F, 28, false);
    scatter(flower, 110, 16.3F, 27, false);
    art.landscape = shop.mesh("landscape", {{land, shop.matte}});
}

} // namespace arena
