// The props, and the whole.

#include "parts.h"

#include <cmath>

using namespace orrery;

namespace arena {
namespace {

using namespace palette;

Shape barrel() {
    const Color dark = wood * 0.6F;
    const Shape half = lathe({{0.44F, 0, wood},
                              {0.425F, 0.25F, wood},
                              {0.36F, 0.55F, wood},
                              {0.32F, 0.55F, wood},
                              {0.32F, 0.5F, dark},
                              {0, 0.5F, dark}})
                           .faceted() +
                       cone(0.45F, 0.442F, 0.07F, iron, 12).at(0, 0.12F, 0) +
                       cone(0.408F, 0.392F, 0.07F, iron, 12).at(0, 0.4F, 0);
    return half + half.scaled({1, -1, 1});
}

Shape ball() {
    // Faceting parts the triangles, so that each can take the colour of its stripe.
    Shape whole = ellipsoid(glm::vec3(0.5F), cream, 18).turned(10).faceted();
    for (std::size_t first = 0; first < whole.vertices.size(); first += 3) {
        const std::span corners(&whole.vertices[first], 3);
        const glm::vec3 centre = (corners[0].position + corners[1].position + corners[2].position) / 3.0F;
        const auto stripe = static_cast<std::size_t>((glm::degrees(std::atan2(centre.x, centre.z)) + 180) / 60);
        for (Shape::Vertex& vertex : corners) {
            vertex.color =
                std::abs(centre.y) > 0.47F ? gold : std::array{red, cream, blue, cream, red, cream}[stripe % 6];
            vertex.normal = glm::normalize(vertex.position);
        }
    }
    return whole;
}

std::vector<Workshop::Part> platform(const Workshop& shop, Handle<Material> magic) {
    Shape deck = box({2.94F, 0.3F, 2.94F}, slate, 0.08F).at(0, -0.05F, 0);
    Shape runes;
    for (int plank = 0; plank < 6; ++plank)
        deck += box({0.43F, 0.1F, 2.6F}, wood * (plank % 2 == 0 ? 1.1F : 0.9F), 0.02F)
                    .at(0.435F * (static_cast<float>(plank) - 2.5F), 0.14F, 0);
    for (const float angle : {0.0F, 90.0F, 180.0F, 270.0F}) {
        deck += (box({2.4F, 0.12F, 0.18F}, stone).at(0, 0.14F, 1.39F) +
                 box({0.36F, 0.4F, 0.36F}, gold, 0.05F).at(1.32F, 0, 1.32F))
                    .turned(angle);
        runes += box({1.7F, 0.07F, 0.04F}, teal, 0.01F).at(0, -0.02F, 1.47F).turned(angle);
    }
    return {{deck, shop.matte}, {runes, magic}};
}

std::vector<Workshop::Part> pad(const Workshop& shop, Handle<Material> magic) {
    const Color deep = rgb(0x27415F);
    const Shape base =
        lathe({{1.1F, 0, slate}, {1.04F, 0.06F, slate}, {0.92F, 0.06F, slate}, {0.92F, 0.04F, deep}, {0, 0.04F, deep}},
              24)
            .faceted();
    Shape light = lathe({{0.88F, 0.05F, teal}, {0.78F, 0.05F, teal}}, 24) + cone(0.24F, 0.2F, 0.06F, teal, 12);
    for (int rune = 0; rune < 6; ++rune) {
        const float angle = 60 * static_cast<float>(rune);
        light += polygon(sector(angle, angle + 42, 0.42F, 0.6F, 2), teal).at(0, 0.05F, 0);
        light +=
            ellipsoid({0.04F, 0.09F, 0.04F}, teal, 4).faceted().at(around(angle, 0.95F, rune % 2 == 0 ? 0.35F : 0.6F));
    }
    return {{base, shop.matte}, {light, magic}};
}

Shape heart() {
    const Shape lobe = lathe({{0, -0.33F, red},
                              {0.1F, -0.2F, red},
                              {0.17F, -0.03F, red},
                              {0.18F, 0.08F, red},
                              {0.15F, 0.18F, red},
                              {0.08F, 0.24F, red},
                              {0, 0.255F, red}});
    return lobe.at(0, 0.33F, 0).turned(-19, z_axis).at(0, -0.28F, 0).paired().scaled({0.95F, 0.95F, 0.65F});
}

Shape spark() {
    return lathe({{0, -0.1F, ink}, {0.12F, 0, ink}, {0, 0.1F, ink}}, 4).faceted();
}

} // namespace

Shape crate() {
    const Color frame = rgb(0xD9A566);
    Shape side = box({1.1F, 0.12F, 0.04F}, frame, 0).turned(45, z_axis).at(0, 0, 0.47F);
    Shape lid;
    for (const float plank : {-1.0F, 0.0F, 1.0F}) {
        const Shape board =
            box({0.8F, 0.24F, 0.04F}, wood * (0.85F + 0.12F * plank * plank), 0).at(0, 0.26F * plank, 0.44F);
        side += board;
        lid += board;
    }
    for (const float height : {-0.435F, 0.435F}) side += box({0.74F, 0.13F, 0.13F}, frame, 0).at(0, height, 0.435F);
    side += box({0.13F, 1, 0.13F}, frame * 0.9F, 0.015F).at(0.435F, 0, 0.435F);
    Shape whole = box(glm::vec3(0.9F), leather, 0) + lid.turned(90, x_axis) + lid.turned(-90, x_axis);
    for (const float angle : {0.0F, 90.0F, 180.0F, 270.0F}) whole += side.turned(angle);
    return whole;
}

Shape gem() {
    const Color violet = rgb(0xA45CF0);
    return lathe({{0, -0.3F, violet * 0.6F}, {0.26F, 0.1F, violet}, {0.16F, 0.3F, violet}, {0, 0.3F, cream}}, 6)
        .faceted();
}

Art make_art(Assets& assets) {
    const Workshop shop(assets);
    const Handle<Material> magic = shop.glow("magic", {0.1F, 0.9F, 1.1F});
    Art art;
    art.crate = shop.mesh("crate", {{crate(), shop.matte}});
    art.barrel = shop.mesh("barrel", {{barrel(), shop.matte}});
    art.ball = shop.mesh("ball", {{ball(), shop.polished}});
    art.platform = shop.mesh("platform", platform(shop, magic));
    art.pad = shop.mesh("pad", pad(shop, magic));
    art.heart = shop.mesh("heart", {{heart(), shop.glow("heart", {0.35F, 0.01F, 0.03F})}});
    art.gem = shop.mesh("gem", {{gem(), shop.glow("gem", {0.12F, 0.02F, 0.3F})}});
    art.spark = shop.mesh("spark", {{spark(), shop.glow("spark", {1.1F, 0.75F, 0.04F})}});
    add_figures(shop, art);
    add_level(shop, art);
    add_landscape(shop, art);
    art.lighting = {.to_sun = {-0.55F, 0.68F, 0.48F},
                    .sun = {2.9F, 2.5F, 1.95F},
                    .sky = {0.36F, 0.47F, 0.68F},
                    .ground = {0.36F, 0.28F, 0.2F},
                    .shadow_distance = 60};
    return art;
}

} // namespace arena
