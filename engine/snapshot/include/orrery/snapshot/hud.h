#pragma once

// Components that are drawn flat over the picture. Lengths are in 720ths of the picture's height, so that it looks
// alike at any size. Colours are linear, with alpha.

#include <orrery/core/entity.h>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <string>

namespace orrery {

/// Where a `HudText` or a `HudBar` is.
struct HudPlace {
    /// A point of the picture, from (0, 0) at the top left to (1, 1). The same point of the text or bar lies there:
    /// (1, 0) fits it into the top right corner, and (0.5, 0.5) centres it.
    glm::vec2 anchor{0};
    glm::vec2 offset{0}; ///< To the right and down.
    /// If set, it is centred on where this entity is drawn, plus `world_offset`, in place of the anchor. It is hidden
    /// while that is behind the camera, or the entity is inactive or gone.
    Entity follow;
    glm::vec3 world_offset{0};
    /// Higher ones are drawn over lower ones. Among equals, what follows an entity is lowest, and text is over bars.
    std::int32_t order = 0;
};

/// Text with an outline. Each line is aligned by the anchor.
struct HudText {
    std::string text; ///< UTF-8. The font has the Latin-1 letters. Only the first 4,096 bytes are drawn.
    HudPlace place;
    float size = 26; ///< The height of a line.
    glm::vec4 color{1};
    glm::vec4 outline{0, 0, 0, 1};
};

/// A rounded bar that fills from the left. With no fill it is a panel.
struct HudBar {
    HudPlace place;
    glm::vec2 size{240, 20};
    float fill = 1; ///< From 0 to 1.
    glm::vec4 color{0.1F, 0.65F, 0.15F, 1};
    glm::vec4 background{0.005F, 0.006F, 0.01F, 0.85F};
    float rounding = 6; ///< The radius of the corners.
};

} // namespace orrery
