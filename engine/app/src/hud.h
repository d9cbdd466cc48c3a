#pragma once

#include <orrery/render/view.h>
#include <orrery/snapshot/hud.h>
#include <orrery/snapshot/snapshot.h>

namespace orrery {
class Schemas;
}

namespace orrery::detail {

/// The picture's height in the lengths of the HUD.
constexpr float hud_height = 720;

void add_hud_schemas(Schemas& schemas);

bool has_hud(const Snapshot& snapshot);

/// A bar or a text of a snapshot, and its place in the picture.
struct HudItem {
    const HudBar* bar = nullptr;
    const HudText* text = nullptr;
    glm::vec2 position{0}; ///< In pixels.
    glm::vec2 pivot{0};    ///< The point of it that lies there, from (0, 0) to (1, 1).
    /// Its layer, whether it follows nothing, how near it is, whether it is text, and its entity's index.
    std::tuple<std::int32_t, bool, float, bool, std::uint32_t> order;
};

/// Replaces `items` with what is to be drawn, lowest first. What is not finite, or has no size, is left out.
void lay_out_hud(const Snapshot& snapshot, const View& view, float fraction, glm::vec2 picture,
                 std::vector<HudItem>& items);

} // namespace orrery::detail
