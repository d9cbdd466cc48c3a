#pragma once

// What the art's files share.

#include "art.h"
#include "shape.h"

namespace arena {

namespace palette {
inline constexpr Color sand = rgb(0xDDC39A);
inline constexpr Color stone = rgb(0xC2AD92);
inline constexpr Color clay = rgb(0xC97F58);
inline constexpr Color slate = rgb(0x6F6A75);
inline constexpr Color wood = rgb(0xB9834C);
inline constexpr Color leather = rgb(0x77492D);
inline constexpr Color iron = rgb(0x4E505C);
inline constexpr Color steel = rgb(0xCFD8E3);
inline constexpr Color gold = rgb(0xF2BC4B);
inline constexpr Color red = rgb(0xD2423A);
inline constexpr Color blue = rgb(0x2F7FC1);
inline constexpr Color teal = rgb(0x4C9C9A);
inline constexpr Color cream = rgb(0xF7ECD2);
inline constexpr Color ink = rgb(0x241C22);
} // namespace palette

/// The skeleton of every figure. These are indices of both the model's nodes and the skin's joints.
namespace rig {

inline constexpr std::uint16_t root = 0, hips = 1, chest = 2, head = 3;
/// The first of a limb's three bones, on the left (+X) and on the right.
inline constexpr std::array<std::uint16_t, 2> arms{4, 7}, legs{10, 13};
inline constexpr std::size_t bone_count = 16;

// Heights at rest, before a figure is scaled to its size. Arms and legs hang straight down.
inline constexpr float height = 1.8F, neck = 1.38F, waist = 1.02F, pelvis = 0.86F;
inline constexpr float shoulder = 1.28F, elbow = 1.03F, wrist = 0.8F;
inline constexpr float hip = 0.82F, knee = 0.45F, ankle = 0.09F;
inline constexpr float hip_width = 0.115F; ///< From the middle.

} // namespace rig

/// A figure's clips, and how they fit one of the rig's own size.
struct Moves {
    std::vector<orrery::Handle<orrery::Clip>> clips;
    float walk_speed = 0;
    float run_speed = 0;
    float attack_seconds = 0;
    float strike_seconds = 0;
};

/// Those of a quick fighter, and those of a heavy one. They differ in the attack.
std::array<Moves, 2> make_moves(const Workshop& shop);

void add_figures(const Workshop& shop, Art& art);
void add_level(const Workshop& shop, Art& art);
void add_landscape(const Workshop& shop, Art& art);

Shape crate();
Shape gem();
Shape pine(orrery::RandomStream& random);
Shape oak(orrery::RandomStream& random);
Shape rock(orrery::RandomStream& random);
Shape tuft(orrery::RandomStream& random);
Shape bush(orrery::RandomStream& random);
Shape flower(orrery::RandomStream& random);

/// The art is fixed, so a failure is a mistake in it.
template <class T>
void expect(const orrery::Result<T>& result) {
    ORRERY_CHECK(result, result.error().message);
}

} // namespace arena
