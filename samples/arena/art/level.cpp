// The arena. What is tall stands in the north, where it hides nothing from the camera.

#include "parts.h"

#include <algorithm>
#include <cmath>

using namespace orrery;

namespace arena {
namespace {

using namespace palette;
using places::arena_radius, places::terrace_height, places::tower_height;

constexpr float terrace_half_width = 5.6F;
constexpr float terrace_front = -12;
constexpr float terrace_back = -17;
constexpr float stairs_half_width = 2.4F;
constexpr float tower_radius = 2.45F;
constexpr float barrier_height = 14;

constexpr Color granite = rgb(0x948A8C);
constexpr Color mortar = rgb(0x8C765F);

std::vector<glm::vec3> rectangle(float west, float north, float east, float south) {
    return {{east, 0, south}, {east, 0, north}, {west, 0, north}, {west, 0, south}};
}

bool is_gate(float degrees) {
    return std::ranges::any_of(places::gates,
                               [&](glm::vec3 gate) { return glm::distance(around(degrees, 13), gate) < 1.4F; });
}

class Builder {
public:
    void floor();
    void wall();
    void gate(glm::vec3 place);
    void terrace();
    void stairs();
    void tower();

    Shape drawn;
    Shape fire;
    Shape solid;

private:
    void tiled_ring(glm::vec3 centre, float inner, float outer, int tiles, Color color);
    void masonry(float west, float north, float east, float south, float bottom, float top);
    void pillar(glm::vec3 foot, float height, float facing);
    void brazier(glm::vec3 foot);
    void banner(glm::vec3 top, float facing, float length, Color color);

    RandomStream random_{7};
};

void Builder::tiled_ring(glm::vec3 centre, float inner, float outer, int tiles, Color color) {
    const float width = 360 / static_cast<float>(tiles);
    const float gap = 1.2F / outer;
    const float first = random_.between(0, width);
    for (int tile = 0; tile < tiles; ++tile) {
        const float from = first + width * static_cast<float>(tile);
        const Color tint = vary(glm::mix(color, clay, random_.between(0, 0.16F)), random_, 0.09F);
        drawn += slab(sector(from + gap, from + width - gap, inner + 0.02F, outer - 0.02F, outer < 8 ? 2 : 1), 0.025F,
                      tint, 0.025F)
                     .at(centre - 0.025F * y_axis);
    }
}

/// A block of stone, in courses.
void Builder::masonry(float west, float north, float east, float south, float bottom, float top) {
    const auto courses = static_cast<int>(std::round((top - bottom) / 0.6F));
    const float height = (top - bottom) / static_cast<float>(courses);
    for (int course = 0; course < courses; ++course) {
        for (float from = west; from < east;) {
            const float next = from + (from == west && course % 2 == 1 ? 0.8F : 1.6F);
            const float to = next > east - 0.5F ? east : next;
            drawn += slab(rectangle(from, north, to, south), height, vary(stone, random_, 0.14F), 0.05F)
                         .at(0, bottom + height * static_cast<float>(course), 0);
            drawn += box({0.04F, height - 0.06F, south - north + 0.01F}, mortar, 0)
                         .at(std::min(to, east - 0.03F), bottom + height * (static_cast<float>(course) + 0.5F) - 0.03F,
                             (north + south) / 2);
            from = to;
        }
    }
    solid += slab(rectangle(west, north, east, south), top - bottom, {}, 0).at(0, bottom, 0);
}

void Builder::pillar(glm::vec3 foot, float height, float facing) {
    drawn +=
        (box({1.1F, 0.4F, 1.1F}, stone, 0.06F).at(0, 0.2F, 0) +
         lathe({{0.5F, 0.4F, sand}, {0.4F, 0.55F, sand}, {0.35F, height - 0.45F, cream}, {0.5F, height - 0.25F, sand}},
               10)
             .faceted() +
         box({1.05F, 0.25F, 1.05F}, sand, 0.05F).at(0, height - 0.125F, 0))
            .shaded(0.75F)
            .turned(facing)
            .at(foot);
    solid += cone(0.5F, 0.5F, height, {}).at(foot);
}

void Builder::brazier(glm::vec3 foot) {
    drawn += lathe({{0.3F, 0, iron},
                    {0.13F, 0.12F, iron},
                    {0.15F, 0.22F, iron},
                    {0.46F, 0.45F, iron},
                    {0.5F, 0.55F, gold},
                    {0.42F, 0.55F, gold},
                    {0, 0.45F, ink}},
                   8)
                 .faceted()
                 .at(foot);
    const Color hot{0.1F, 0.6F, 0}; // With the red of its glow, this makes yellow.
    const Shape flame = lathe({{0.12F, 0, hot}, {0.22F, 0.18F, hot}, {0.13F, 0.42F, hot * 0.4F}, {0, 0.8F, ink}}, 5);
    fire += flame.scaled(1.2F).rough(random_, 0.03F).at(foot + 0.45F * y_axis);
    for (const float angle : {30.0F, 150.0F, 270.0F})
        fire += flame.scaled(0.7F).turned(14, x_axis).at(0, 0.45F, 0.18F).turned(angle).faceted().at(foot);
}

void Builder::banner(glm::vec3 top, float facing, float length, Color color) {
    const auto cloth = [&](float half, float upper, float lower, Color dye, float z) {
        return polygon({{half, upper, z},
                        {-half, upper, z},
                        {-half, lower + 0.6F * half, z},
                        {0, lower, z},
                        {half, lower + 0.6F * half, z}},
                       dye);
    };
    const float middle = -0.42F * length;
    const Shape face = cloth(0.55F, 0, -length, gold, 0.005F) + cloth(0.47F, 0, 0.1F - length, color, 0.015F) +
                       polygon({{0.24F, middle, 0.025F},
                                {0, middle + 0.34F, 0.025F},
                                {-0.24F, middle, 0.025F},
                                {0, middle - 0.34F, 0.025F}},
                               cream);
    drawn += (face + face.turned(180) + box({1.35F, 0.09F, 0.09F}, leather)).turned(facing).at(top);
}

void Builder::floor() {
    drawn += lathe({{arena_radius + 1, -0.03F, mortar}, {0, -0.03F, mortar}}, 36);
    constexpr float width = 1.4F;
    for (int ring = 0; ring < 9; ++ring) {
        const float inner = 2.6F + width * static_cast<float>(ring);
        const Color color = ring == 4 ? glm::mix(sand, clay, 0.6F) : ring == 8 ? stone * 0.85F : sand;
        tiled_ring({}, inner, inner + width, static_cast<int>(inner * 3.6F) + 4, color);
    }

    // A sun in the middle.
    tiled_ring({}, 2.1F, 2.6F, 16, clay);
    drawn += cone(2.08F, 2.06F, 0.02F, teal, 32).at(0, -0.03F, 0) + cone(0.72F, 0.7F, 0.03F, gold, 16).at(0, -0.03F, 0);
    for (int ray = 0; ray < 12; ++ray) {
        const float angle = 30 * static_cast<float>(ray);
        drawn +=
            polygon({around(angle - 14, 0.85F), around(angle, ray % 2 == 0 ? 1.95F : 1.5F), around(angle + 14, 0.85F)},
                    ray % 2 == 0 ? gold : cream);
    }
    solid += box({40, 2, 40}, {}, 0).at(0, -1, 0);
}

void Builder::wall() {
    constexpr float inner = arena_radius;
    constexpr float outer = arena_radius + 0.8F;
    // From one side of the terrace round to the other.
    for (int piece = -32; piece < 32; ++piece) {
        const float from = 5 * static_cast<float>(piece);
        if (piece % 2 == 0) solid += slab(sector(from, from + 10, inner, inner + 2), barrier_height, {}, 0);
        if (is_gate(from + 2.5F)) continue;
        drawn += slab(sector(from + 0.06F, from + 4.94F, inner + 0.05F, outer - 0.05F), 0.75F,
                      vary(stone, random_, 0.14F), 0)
                     .shaded()
                     .at(0, -0.1F, 0);
        drawn += slab(sector(from + 0.05F, from + 4.95F, inner - 0.03F, outer + 0.03F), 0.22F,
                      vary(clay, random_, 0.12F), 0.06F)
                     .at(0, 0.65F, 0);
    }
    for (const float angle : {-45.0F, -15.0F, 15.0F, 40.0F, 85.0F}) {
        drawn += box({1, 1.2F, 1}, stone, 0.07F).shaded().at(0, 0.5F, inner + 0.45F).turned(angle);
        brazier(around(angle, inner + 0.45F, 1.1F));
    }
    for (const float angle : {-150.0F, -136.0F, -95.0F, 122.0F, 136.0F, 150.0F}) {
        pillar(around(angle, inner + 0.5F), 4.4F, angle);
        banner(around(angle, inner - 0.05F, 4), angle + 180, 2.4F, std::abs(angle) == 136 ? blue : red);
    }
}

void Builder::gate(glm::vec3 place) {
    constexpr float spring = 1.4F;
    Shape arch;
    for (int course = 0; course < 2; ++course)
        arch += box({0.85F, 0.7F, 1.1F}, vary(granite, random_, 0.2F), 0.06F)
                    .at(1.7F, 0.35F + 0.7F * static_cast<float>(course), 0)
                    .paired();
    for (int piece = 0; piece < 7; ++piece) {
        const float from = 90 + 180 * static_cast<float>(piece) / 7;
        const Shape half = slab(sector(from, from + 180.0F / 7, 1.3F, piece == 3 ? 2.25F : 2), 0.5F,
                                vary(granite, random_, 0.2F), 0.06F);
        arch += (half + half.scaled({1, -1, 1})).turned(90, x_axis).at(0, spring, 0);
    }
    for (const float x : {-1.0F, -0.5F, 0.0F, 0.5F, 1.0F}) arch += cone(0.02F, 0.07F, 0.7F, iron, 4).at(x, 2.1F, 0);
    arch += box({2.3F, 0.08F, 0.08F}, iron, 0).at(0, 2.35F, 0);
    const Shape horn = cone(0.16F, 0, 0.8F, cream, 6).turned(-35, z_axis).at(0.4F, 3.4F, 0);
    const float angle = glm::degrees(std::atan2(place.x, place.z));
    drawn += (arch + horn.paired()).at(0, 0, arena_radius + 0.5F).turned(angle);

    // The way out is barred by a door.
    Shape door =
        box({2.6F, 0.14F, 0.2F}, iron, 0.02F).at(0, 0.5F, 0) + box({2.6F, 0.14F, 0.2F}, iron, 0.02F).at(0, 1.4F, 0);
    for (int stake = 0; stake < 7; ++stake) {
        const Color color = vary(leather, random_, 0.25F) * 1.4F;
        door += lathe({{0.2F, 0, color * 0.6F}, {0.2F, 1.7F, color}, {0, 2.05F, wood}}, 6)
                    .scaled({1, 1, 0.4F})
                    .faceted()
                    .at(0.37F * static_cast<float>(stake - 3), 0, 0);
    }
    drawn += door.at(0, 0, arena_radius + 0.3F).turned(angle);
}

void Builder::terrace() {
    constexpr float edge = terrace_half_width;
    masonry(-edge, terrace_back, edge, terrace_front, 0, terrace_height - 0.15F);
    solid += slab(rectangle(-edge, terrace_back, edge, terrace_front), 0.15F, {}, 0).at(0, terrace_height - 0.15F, 0);
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 8; ++column) {
            const float west = 1.4F * static_cast<float>(column) - edge;
            const float north = terrace_back + 1.25F * static_cast<float>(row);
            const Color color = vary((row + column) % 2 == 0 ? sand : glm::mix(sand, clay, 0.5F), random_, 0.06F);
            drawn += slab(rectangle(west, north, west + 1.4F, north + 1.25F), 0.2F, color, 0.03F)
                         .at(0, terrace_height - 0.2F, 0);
        }
    }

    // A colonnade at the back, and a parapet where the terrace juts out of the ring.
    constexpr float back = terrace_back + 0.55F;
    for (const float x : {-5.05F, -1.7F, 1.7F, 5.05F}) pillar({x, terrace_height, back}, 3.6F, 0);
    drawn += box({11.6F, 0.45F, 1.1F}, stone, 0.06F).at(0, terrace_height + 3.82F, back);
    drawn += box({12, 0.2F, 1.5F}, clay, 0.07F).at(0, terrace_height + 4.14F, back);
    for (const float x : {-3.4F, 0.0F, 3.4F})
        banner({x, terrace_height + 3.55F, back}, 0, x == 0 ? 2.6F : 2.1F, x == 0 ? blue : red);
    const Shape parapet = box({5.1F, 0.7F, 0.4F}, stone, 0.06F).at(2.55F, 0.35F, back) +
                          box({0.5F, 0.7F, 2}, stone, 0.06F).at(5.3F, 0.35F, -15);
    drawn += parapet.paired().shaded().at(0, terrace_height, 0);
    solid += slab(rectangle(-edge - 2, back - 2, edge + 2, back + 0.2F), barrier_height, {}, 0);
    solid += slab(rectangle(5.05F, terrace_back, edge + 2, -14.1F), barrier_height, {}, 0).paired();
    for (const float x : {-5.15F, 5.15F}) {
        drawn += box({0.9F, 0.9F, 0.9F}, stone, 0.07F).shaded().at(x, terrace_height + 0.45F, -14.3F);
        solid += box({0.9F, 1.5F, 0.9F}, {}, 0).at(x, terrace_height + 0.75F, -14.3F);
        brazier({x, terrace_height + 0.9F, -14.3F});
    }
}

void Builder::stairs() {
    constexpr int steps = 10;
    constexpr float half = stairs_half_width;
    constexpr float foot = places::stairs_foot.z;
    // Each tread straddles the ramp that is walked on.
    const float tread = (foot - terrace_front) / steps;
    for (int step = 0; step < steps; ++step) {
        const float south = foot - tread * static_cast<float>(step);
        const float top = terrace_height * (static_cast<float>(step) + 0.5F) / steps;
        drawn += slab(rectangle(-half, south - tread, half, south), top, vary(sand, random_, 0.06F), 0.03F);
        drawn += box({2, 0.22F, tread + 0.02F}, red * 0.85F, 0.02F).at(0, top - 0.095F, south - tread / 2 + 0.01F);
    }
    const glm::vec3 low{half, 0, foot};
    const glm::vec3 high{half, terrace_height, terrace_front};
    const glm::vec3 across{-2 * half, 0, 0};
    solid += polygon({low, high, high + across, low + across}, {}) +
             polygon({low, {half, 0, terrace_front}, high}, {}).paired();

    // The platform docks on the east side, so that nobody can stand under it. The west has a flower bed.
    constexpr float height = terrace_height - 0.5F;
    masonry(half, terrace_front, terrace_half_width, -9, 0, height);
    masonry(-terrace_half_width, terrace_front, -half, -9, 0, height);
    drawn += box({2.8F, 0.1F, 2.6F}, rgb(0x6E9A45)).at(-4, height, -10.5F);
    for (const glm::vec2 place : {glm::vec2(-4.7F, -11.1F), glm::vec2(-3.3F, -11.2F)})
        drawn += bush(random_).scaled(0.7F).at(place.x, height, place.y);
    for (int count = 0; count < 16; ++count)
        drawn += flower(random_).at({random_.between(-5.2F, -2.8F), height, random_.between(-10.5F, -9.4F)});
}

void Builder::tower() {
    constexpr glm::vec3 foot{places::tower.x, 0, places::tower.z};
    constexpr int courses = 6;
    constexpr float height = (tower_height - 0.4F) / courses;
    drawn += cone(tower_radius - 0.2F, tower_radius - 0.2F, tower_height - 0.03F, mortar, 24).at(foot);
    for (int course = 0; course <= courses; ++course) {
        const bool rim = course == courses;
        const float outer = tower_radius - (rim || course == 0 ? 0 : 0.1F);
        for (int piece = 0; piece < 12; ++piece) {
            const float from = 30 * static_cast<float>(piece) + 15 * static_cast<float>(course % 2);
            drawn += slab(sector(from + 0.4F, from + 29.6F, tower_radius - 0.55F, outer), rim ? 0.4F : height,
                          vary(rim ? clay : stone, random_, 0.14F))
                         .at(foot + height * static_cast<float>(course) * y_axis);
        }
    }
    tiled_ring(places::tower, 0.8F, tower_radius - 0.55F, 9, sand);
    drawn += cone(0.78F, 0.76F, 0.03F, sand, 12).at(places::tower - 0.03F * y_axis);
    banner(foot + around(-20, tower_radius + 0.03F, tower_height - 0.5F), -20, 2.3F, blue);
    solid += cone(tower_radius, tower_radius, tower_height, {}, 16).at(foot);
}

} // namespace

void add_level(const Workshop& shop, Art& art) {
    Builder builder;
    builder.floor();
    builder.wall();
    for (const glm::vec3 place : places::gates) builder.gate(place);
    builder.terrace();
    builder.stairs();
    builder.tower();
    art.level = shop.mesh("level", {{builder.drawn, shop.matte}, {builder.fire, shop.glow("fire", {0.95F, 0.17F, 0})}});
    art.level_collision = shop.mesh("level collision", {{builder.solid, shop.matte}});
}

} // namespace arena
