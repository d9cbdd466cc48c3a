// The figures' clips. A pose says where the feet are, and the legs are solved to reach them, so they do not slide.

#include "parts.h"

#include <cmath>

using namespace orrery;

namespace arena {
namespace {

/// Angles are in degrees. The defaults are a fighter's stance.
struct Posture {
    glm::vec3 shift{0, -0.03F, 0}; ///< Of the hips.
    // Leaning forwards, turning to the left, and leaning to the right.
    glm::vec3 hips{0};
    glm::vec3 chest{3, 0, 0};
    glm::vec3 head{-3, 0, 0};
    // Raised forwards, swept outwards, and lifted sideways.
    glm::vec3 left_arm{0, 0, 16};
    glm::vec3 right_arm{0, 10, 16};
    glm::vec3 bends{35, 40, 15}; ///< The left elbow, the right elbow, and the wrist that tips the weapon down.
    // From where they rest.
    glm::vec3 left_foot{0.04F, 0, 0.07F};
    glm::vec3 right_foot{-0.04F, 0, -0.07F};
    glm::vec3 toes{0}; ///< How far the left and the right point down.
};

struct Key {
    float time = 0;
    Posture posture;
};

using Motion = std::function<Posture(float seconds)>;

/// Eases from each key to the next.
Motion through(std::vector<Key> keys) {
    return [keys = std::move(keys)](float seconds) {
        std::size_t next = 1;
        while (next + 1 < keys.size() && keys[next].time < seconds) ++next;
        const float share = glm::smoothstep(keys[next - 1].time, keys[next].time, seconds);
        Posture mixed;
        for (const auto part :
             {&Posture::shift, &Posture::hips, &Posture::chest, &Posture::head, &Posture::left_arm, &Posture::right_arm,
              &Posture::bends, &Posture::left_foot, &Posture::right_foot, &Posture::toes})
            mixed.*part = glm::mix(keys[next - 1].posture.*part, keys[next].posture.*part, share);
        return mixed;
    };
}

glm::quat lean(glm::vec3 angles) {
    return turn(angles.y) * turn(angles.x, x_axis) * turn(angles.z, z_axis);
}

/// The rotations of a thigh and a shin that put the ankle at `reach` from the hip, with the knee forwards.
std::array<glm::quat, 2> solve_leg(glm::vec3 reach) {
    constexpr float thigh = rig::hip - rig::knee;
    constexpr float shin = rig::knee - rig::ankle;
    const float span = std::min(glm::length(reach), 0.999F * (thigh + shin));
    const auto angle_between = [](float first, float second, float opposite) {
        return glm::degrees(std::acos((first * first + second * second - opposite * opposite) / (2 * first * second)));
    };
    const glm::quat aim = turn(glm::degrees(std::atan2(-reach.z, -reach.y)), x_axis) *
                          turn(glm::degrees(std::asin(reach.x / glm::length(reach))), z_axis);
    return {aim * turn(-angle_between(thigh, span, shin), x_axis),
            turn(180 - angle_between(thigh, shin, span), x_axis)};
}

std::array<glm::quat, rig::bone_count> rotations_of(const Posture& posture) {
    std::array<glm::quat, rig::bone_count> bones{};
    const glm::quat hips = bones[rig::hips] = lean(posture.hips);
    bones[rig::chest] = lean(posture.chest);
    bones[rig::head] = lean(posture.head);
    for (const int side : {0, 1}) {
        const float sign = side == 0 ? 1 : -1;
        const glm::vec3 arm = side == 0 ? posture.left_arm : posture.right_arm;
        bones[rig::arms[side]] = lean({-arm.x, sign * arm.y, sign * arm.z});
        bones[rig::arms[side] + 1] = turn(-posture.bends[side], x_axis);
        bones[rig::arms[side] + 2] = turn(side == 0 ? 0 : posture.bends.z, x_axis);

        const glm::vec3 foot = side == 0 ? posture.left_foot : posture.right_foot;
        const glm::vec3 ankle = foot + glm::vec3(sign * rig::hip_width, rig::ankle - rig::pelvis, 0) - posture.shift;
        const glm::vec3 hip{sign * rig::hip_width, rig::hip - rig::pelvis, 0};
        const auto [thigh, shin] = solve_leg(glm::inverse(hips) * ankle - hip);
        bones[rig::legs[side]] = thigh;
        bones[rig::legs[side] + 1] = shin;
        bones[rig::legs[side] + 2] = glm::inverse(hips * thigh * shin) * turn(posture.toes[side], x_axis);
    }
    return bones;
}

Handle<Clip> bake(const Workshop& shop, const std::string& asset, const std::string& name, float seconds,
                  const Motion& motion, std::vector<ClipMarker> markers = {}) {
    const auto frames = static_cast<int>(std::ceil(seconds * 60));
    std::vector<float> moments;
    std::vector<glm::vec3> hips;
    std::array<std::vector<glm::quat>, rig::bone_count> rotations;
    for (int frame = 0; frame <= frames; ++frame) {
        const Posture posture =
            motion(moments.emplace_back(seconds * static_cast<float>(frame) / static_cast<float>(frames)));
        hips.push_back(posture.shift + rig::pelvis * y_axis);
        const std::array bones = rotations_of(posture);
        for (std::size_t bone = rig::hips; bone < rig::bone_count; ++bone) rotations[bone].push_back(bones[bone]);
    }
    const SharedArray<float> times(std::move(moments));
    Clip clip{name, seconds};
    for (std::uint32_t bone = rig::hips; bone < rig::bone_count; ++bone)
        clip.tracks.push_back({.node = bone, .rotation = {times, std::move(rotations[bone])}});
    clip.tracks.front().position = {times, std::move(hips)};
    const Handle<Clip> handle = shop.add(asset, std::move(clip));
    expect(set_markers(shop.assets, handle, std::move(markers)));
    return handle;
}

float wave(float cycles) {
    return std::sin(glm::radians(360 * cycles));
}

/// The left foot lands at the start of the cycle, and the right one half way through.
struct Gait {
    float speed = 0;
    float seconds = 0;
    float contact = 0; ///< The share of the cycle that a foot spends on the ground.
    float lift = 0;
    float crouch = 0;
    float bounce = 0; ///< Positive to be highest over the standing leg, as in a walk.
    float lean = 0;
    float swing = 0;
    float elbows = 0;

    /// Where a foot is, and in `w`, how far its toes point down.
    glm::vec4 foot(float phase) const {
        const float stride = speed * seconds * contact;
        if (phase < contact) return {0, 0, stride * (0.4F - phase / contact), 0};
        const float flight = (phase - contact) / (1 - contact);
        const float forwards = glm::smoothstep(0.0F, 1.0F, flight) - lift * wave(flight);
        const float height = wave(std::pow(flight, 0.75F) / 2);
        return {0, lift * height, stride * (forwards - 0.6F), 200 * lift * height * (1 - flight)};
    }

    Posture operator()(float time) const {
        const float phase = glm::fract(time / seconds);
        const glm::vec4 left = foot(phase);
        const glm::vec4 right = foot(glm::fract(phase + 0.5F));
        const float left_ahead = wave(phase + 0.3F);
        return {.shift = {0, bounce * wave(2 * phase - contact + 0.25F) - crouch, 0},
                .hips = {lean / 2, -7 * left_ahead, 0},
                .chest = {lean / 2, (7 + swing / 5) * left_ahead, 0},
                .head = {-0.7F * lean, -swing / 5 * left_ahead, 0},
                .left_arm = {-swing * left_ahead, 0, 15},
                .right_arm = {0.7F * swing * left_ahead - lean, 10, 17},
                .bends = {elbows, elbows, 15 + lean},
                .left_foot = left,
                .right_foot = right,
                .toes = {left.w, right.w, 0}};
    }
};

constexpr Gait walk{1.6F, 0.7F, 0.52F, 0.11F, 0.06F, 0.03F, 5, 26, 35};
constexpr Gait run{6, 0.54F, 0.21F, 0.36F, 0.09F, -0.04F, 20, 52, 80};

constexpr float breath_seconds = 2.4F;

Posture breathe(float time) {
    const float breath = wave(time / breath_seconds);
    Posture posture;
    posture.shift.y += 0.012F * breath;
    posture.chest.x -= 2 * breath;
    posture.head.y = 6 * wave(time / breath_seconds + 0.25F);
    posture.left_arm.z += 2 * breath;
    posture.right_arm.z += 2 * breath;
    return posture;
}

Motion jump() {
    const Posture push{.shift = {0, 0, 0}, .left_arm = {-30, 0, 25}, .right_arm = {-30, 0, 25}, .toes = {35, 35, 0}};
    const Posture leap{.chest = {-6, -12, 0},
                       .left_arm = {125, 15, 20},
                       .right_arm = {-25, 10, 45},
                       .left_foot = {0, 0.08F, -0.25F},
                       .right_foot = {0, 0.38F, 0.2F},
                       .toes = {55, 20, 0}};
    return through({{0, push}, {0.22F, leap}});
}

Motion fall() {
    const Posture left{.chest = {8, 0, 0},
                       .head = {10, 0, 0},
                       .left_arm = {20, 0, 85},
                       .right_arm = {0, 0, 65},
                       .left_foot = {0.06F, 0.2F, 0.14F},
                       .right_foot = {-0.06F, 0.07F, -0.12F},
                       .toes = {20, 35, 0}};
    Posture right = left;
    std::swap(right.left_arm, right.right_arm);
    std::swap(right.left_foot.y, right.right_foot.y);
    return through({{0, left}, {0.3F, right}, {0.6F, left}});
}

Motion slash() {
    const Posture drawn{.shift = {0, -0.07F, -0.03F},
                        .hips = {0, -20, 0},
                        .chest = {-4, -35, 0},
                        .head = {0, 45, 0},
                        .left_arm = {50, 0, 20},
                        .right_arm = {110, 60, 0},
                        .bends = {60, 45, 35},
                        .left_foot = {0.05F, 0, 0.2F},
                        .right_foot = {-0.06F, 0, -0.2F}};
    Posture coiled = drawn;
    coiled.chest.y = -48;
    coiled.right_arm = {118, 75, 0};
    const Posture swung{.shift = {0, -0.15F, 0.13F},
                        .hips = {8, 22, 0},
                        .chest = {10, 32, 0},
                        .head = {-12, -40, 0},
                        .left_arm = {-35, 0, 35},
                        .right_arm = {82, -35, 0},
                        .bends = {50, 5, 88},
                        .left_foot = drawn.left_foot,
                        .right_foot = drawn.right_foot};
    return through({{0, drawn}, {0.06F, coiled}, {0.24F, swung}, {0.3F, swung}, {0.45F, {}}});
}

Motion smash() {
    const Posture raised{.shift = {0, -0.03F, -0.06F},
                         .hips = {-6, -8, 0},
                         .chest = {-14, -12, 0},
                         .head = {14, 15, 0},
                         .left_arm = {70, 30, 30},
                         .right_arm = {160, 10, 12},
                         .bends = {60, 30, 45}};
    Posture stretched = raised;
    stretched.chest.x = -24;
    stretched.bends.y = 50;
    const Posture landed{.shift = {0, -0.22F, 0.1F},
                         .hips = {20, 10, 0},
                         .chest = {24, 14, 0},
                         .head = {-30, -15, 0},
                         .left_arm = {-20, 0, 40},
                         .right_arm = {80, -8, 0},
                         .bends = {40, 4, 62},
                         .left_foot = {0.08F, 0, 0.28F}};
    return through({{0, {}}, {0.4F, raised}, {0.68F, stretched}, {0.8F, landed}, {1, landed}, {1.3F, {}}});
}

constexpr Posture struck{.shift = {0, -0.08F, -0.1F},
                         .hips = {-8, 0, 0},
                         .chest = {-20, 10, 0},
                         .head = {-18, 0, 8},
                         .left_arm = {50, 20, 35},
                         .right_arm = {40, 30, 35},
                         .bends = {60, 55, 15}};

Motion die() {
    const Posture sagging{.shift = {0, -0.36F, -0.28F},
                          .hips = {-30, 0, 0},
                          .chest = {10, 0, 0},
                          .head = {20, 0, 0},
                          .left_arm = {70, 20, 30},
                          .right_arm = {60, 30, 30}};
    const Posture lying{.shift = {0, -0.68F, -0.5F},
                        .hips = {-88, 0, 0},
                        .chest = {0, 0, 0},
                        .head = {6, 30, 0},
                        .left_arm = {-8, 0, 70},
                        .right_arm = {-8, 0, 55},
                        .bends = {10, 8, 85},
                        .left_foot = {0.12F, 0.02F, 0.22F},
                        .right_foot = {-0.08F, 0.02F, 0.08F},
                        .toes = {-65, -35, 0}};
    Posture bounced = lying;
    bounced.shift.y += 0.06F;
    bounced.head.x = 25;
    bounced.left_foot.y = bounced.right_foot.y = 0.22F;
    return through({{0, {}}, {0.1F, struck}, {0.36F, sagging}, {0.56F, lying}, {0.68F, bounced}, {0.9F, lying}});
}

} // namespace

std::array<Moves, 2> make_moves(const Workshop& shop) {
    const auto shared = [&](const std::string& name, float seconds, const Motion& motion) {
        return bake(shop, name, name, seconds, motion);
    };
    const auto steps = [&](const std::string& name, const Gait& gait) {
        return bake(shop, name, name, gait.seconds, gait, {{"step", 0}, {"step", gait.seconds / 2}});
    };
    const std::vector common{shared("idle", breath_seconds, breathe),
                             steps("walk", walk),
                             steps("run", run),
                             shared("jump", 0.35F, jump()),
                             shared("fall", 0.6F, fall()),
                             shared("hurt", 0.35F, through({{0, {}}, {0.06F, struck}, {0.35F, {}}})),
                             shared("die", 0.9F, die())};
    const auto with_attack = [&](const std::string& asset, float seconds, float strike, const Motion& motion) {
        Moves moves{common, walk.speed, run.speed, seconds, strike};
        moves.clips.push_back(bake(shop, asset, "attack", seconds, motion, {{"strike", strike}}));
        return moves;
    };
    return {with_attack("slash", 0.45F, 0.17F, slash()), with_attack("smash", 1.3F, 0.8F, smash())};
}

} // namespace arena
