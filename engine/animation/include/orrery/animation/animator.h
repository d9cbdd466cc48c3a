#pragma once

#include <orrery/animation/clips.h>

#include <array>

namespace orrery {

/// Plays one of a model's clips. `set_animator` and `play_animation` attach it; after that, systems may change every
/// field.
struct Animator {
    Handle<Clip> clip; ///< Null for the blend of a `ClipMixer`, or else the rest pose.
    float time = 0;    ///< Seconds into the clip. For a blend, the share of its cycle, from 0 to 1.
    float speed = 1;   ///< Negative plays backwards.
    bool loop = true;  ///< Otherwise the clip holds its first or last pose.
};

namespace detail {

/// How far something has faded in over all that played before it.
struct FadeIn {
    float elapsed = 0;
    float length = 0;
};

/// What an animator played before, and still plays while the next fades in.
struct FadingClip {
    Animator animator;
    Handle<ClipBlend> blend;
    float parameter = 0;
    FadeIn fade;
};

struct Fades {
    std::array<FadingClip, 4> earlier; ///< Oldest first.
    std::uint8_t count = 0;
    bool held = false;  ///< The oldest is no clip, but the nodes' `HeldPose` and `HeldWeights`.
    bool fresh = false; ///< What the animator plays has yet to advance.
    bool cut = false;   ///< A `PoseCut` has yet to be sent.
    FadeIn fade;        ///< Of what the animator plays.
};

} // namespace detail

/// Beside an `Animator`, for blends and cross-fades. `play_animation` attaches it.
struct ClipMixer {
    /// Where along the blend. Set it before "orrery.advance_clips". It lasts from one `play_animation` to the next.
    float parameter = 0;
    Entity owner;            ///< The target of the animator's events.
    Handle<ClipBlend> blend; ///< Plays while `Animator::clip` is null.
    detail::Fades fades;     ///< For the engine.
};

} // namespace orrery
