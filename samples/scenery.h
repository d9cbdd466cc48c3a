#pragma once

#include <orrery/orrery.h>

/// Adds a chequered floor that reaches the horizon, and a camera at `eye` that looks at `target`.
inline void add_scenery(orrery::App& app, glm::vec3 color, glm::vec3 eye, glm::vec3 target) {
    using namespace orrery;
    constexpr float reach = 2000;
    constexpr float metres_per_square = 2;

    // A loaded save skips start-up, and its handles name these assets.
    Assets& assets = app.assets();
    const glm::u8vec4 light(255);
    const glm::u8vec4 dark(236, 236, 236, 255);
    std::vector<glm::u8vec4> pixels(64UL * 64);
    for (std::size_t at = 0; at < pixels.size(); ++at) pixels[at] = (at % 64 < 32) == (at / 64 < 32) ? light : dark;
    const Handle<Image> squares = assets.add("floor#squares", Image{"squares", 64, 64, pixels});
    const Material material{.base_color = {color, 1}, .base_color_texture = {.image = squares}, .metallic = 0};

    std::vector<glm::vec3> corners;
    std::vector<glm::vec2> texcoords;
    for (const glm::vec2 corner : std::array<glm::vec2, 4>{{{-1, -1}, {-1, 1}, {1, 1}, {1, -1}}}) {
        corners.push_back(glm::vec3(corner.x, 0, corner.y) * reach);
        texcoords.push_back(corner * reach / (2 * metres_per_square));
    }
    const Primitive quad{.positions = corners,
                         .normals = std::vector(4, glm::vec3(0, 1, 0)),
                         .texcoords = {texcoords},
                         .indices = {0, 1, 2, 0, 2, 3},
                         .material = assets.add("floor#material", material)};
    const Box bounds{corners[0], corners[2]};
    const Handle<Mesh> floor = assets.add("floor", Mesh{.primitives = {quad}, .bounds = bounds});

    app.start([=](Commands commands) {
        commands.spawn(Transform{}, MeshInstance{floor}, Bounds{bounds}, Appearance{.casts_shadow = false});
        commands.spawn(Transform{eye, glm::quatLookAt(glm::normalize(target - eye), glm::vec3(0, 1, 0))}, Camera{},
                       Lighting{.to_sun = {-0.45F, 0.7F, 0.55F}, .shadow_distance = 3 * glm::distance(eye, target)});
    });
}
