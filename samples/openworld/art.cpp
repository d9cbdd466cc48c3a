// The meshes, made with the shapes of the sample "arena".

#include "openworld.h"

#include <art/parts.h>

#include <format>

namespace openworld {
namespace {

using namespace orrery;
using namespace arena::palette;
using arena::box, arena::Color, arena::cone, arena::ellipsoid, arena::rgb, arena::Shape;

Shape ground(CellCoord cell, RandomStream& random) {
    constexpr std::uint32_t squares = 16;
    Shape land;
    for (std::uint32_t row = 0; row <= squares; ++row) {
        for (std::uint32_t column = 0; column <= squares; ++column) {
            glm::vec3 place = glm::vec3(column, 0, row) * static_cast<float>(grid.cell_size / squares);
            place.y = ground_height(grid.corner(cell) + glm::dvec3(place));
            land.vertices.push_back({place, glm::mix(rgb(0x5F9746), rgb(0x9DB752), 0.5F + place.y / 5)});
            if (row == squares || column == squares) continue;
            const std::uint32_t first = row * (squares + 1) + column;
            const std::uint32_t below = first + squares + 1;
            land.indices.insert(land.indices.end(), {first, below, first + 1, first + 1, below, below + 1});
        }
    }
    land = land.faceted();
    for (std::size_t first = 0; first < land.vertices.size(); first += 3) {
        const float shade = random.between(0.95F, 1.05F);
        for (Shape::Vertex& vertex : std::span(&land.vertices[first], 3)) vertex.color *= shade;
    }
    return land;
}

Shape clump(Shape (*make)(RandomStream&), int count, RandomStream& random) {
    Shape whole;
    for (int number = 0; number < count; ++number) {
        const float angle = random.between(0, 360);
        whole += make(random).scaled(1.3F).turned(angle).at(arena::around(angle, random.between(0.2F, 1)));
    }
    return whole;
}

Shape hut(Color roof) {
    Shape whole = box({4.6F, 1.4F, 4.6F}, slate, 0.1F).at(0, -0.3F, 0) + box({4.3F, 2.4F, 4.3F}, cream).at(0, 1.5F, 0) +
                  cone(3.9F, 0.1F, 2.2F, roof, 4).faceted().turned(45).at(0, 2.7F, 0) +
                  box({0.6F, 1.6F, 0.6F}, stone).at(1.1F, 3.9F, -0.5F) +
                  box({1, 1.8F, 0.1F}, leather).at(-0.8F, 1.2F, 2.17F);
    for (const float angle : {0.0F, 90.0F, 180.0F, 270.0F}) {
        whole += (box({0.3F, 2.4F, 0.3F}, wood, 0).at(2.1F, 1.5F, 2.1F) +
                  box({0.8F, 0.7F, 0.1F}, blue * 0.5F, 0).at(0.9F, 1.7F, 2.17F))
                     .turned(angle);
    }
    return whole;
}

Shape sheep(RandomStream& random) {
    const Shape leg = cone(0.06F, 0.08F, 0.45F, ink, 5);
    return ellipsoid({0.48F, 0.42F, 0.68F}, cream, 8).rough(random, 0.04F).at(0, 0.75F, 0) +
           ellipsoid({0.17F, 0.19F, 0.25F}, ink * 3.0F, 6).at(0, 0.98F, 0.72F) +
           (leg.at(0.22F, 0, 0.35F) + leg.at(0.22F, 0, -0.35F)).paired();
}

Shape pillar() {
    return (cone(1.5F, 1.3F, 0.9F, slate).at(0, -0.6F, 0) + cone(0.6F, 0.4F, 3.4F, stone, 6) +
            cone(0.35F, 0.85F, 0.5F, iron).at(0, 3.4F, 0))
        .faceted();
}

} // namespace

Art make_art(Assets& assets) {
    const arena::Workshop shop(assets);
    RandomStream random(5);
    const auto matte = [&](const std::string& name, const Shape& shape) {
        return shop.mesh(name, {{shape, shop.matte}});
    };
    const auto several = [&](std::string_view name, std::size_t count, auto make) {
        std::vector<Art::Mesh> meshes(count);
        for (std::size_t number = 0; number < count; ++number)
            meshes[number] = matte(std::format("{} {}", name, number), make(random));
        return meshes;
    };

    arena::Art figures;
    arena::add_figures(shop, figures);
    Art art{.hero = figures.hero.model};
    for (int x = 0; x < hill_period; ++x) {
        for (int z = 0; z < hill_period; ++z)
            art.ground.at(x).at(z) = matte(std::format("ground {} {}", x, z), ground({x, z}, random));
    }
    art.pines = several("pine", 3, arena::pine);
    art.oaks = several("oak", 6, arena::oak);
    art.rocks = several("rock", 3, arena::rock);
    art.bushes = several("bush", 2, arena::bush);
    art.grass = several("grass", 2, [](RandomStream& own) { return clump(arena::tuft, 3, own); });
    art.flowers = several("flowers", 4, [](RandomStream& own) { return clump(arena::flower, 4, own); });
    art.huts = {matte("hut 0", hut(clay)), matte("hut 1", hut(teal * 0.7F))};
    art.crate = matte("crate", arena::crate());
    art.sheep = matte("sheep", sheep(random));
    art.gem = shop.mesh("gem", {{arena::gem().scaled(1.6F), shop.glow("gem", {0.2F, 0.03F, 0.5F})}});
    art.beacon = matte("beacon", pillar());
    const Shape flame = arena::lathe({{0.3F, 3.8F, red}, {0.65F, 4.3F, gold}, {0, 5.7F, gold}}, 6).faceted();
    art.lit_beacon = shop.mesh("lit beacon", {{pillar(), shop.matte}, {flame, shop.glow("flame", {2, 0.7F, 0.05F})}});
    return art;
}

} // namespace openworld
