#pragma once

#include <orrery/scene/model.h>

namespace orrery {

/// Plays one of a model's clips. `animate` attaches it; after that, systems may change every field.
struct Animator {
    Handle<Clip> clip; ///< Null for the rest pose.
    float time = 0;    ///< Seconds into the clip.
    float speed = 1;   ///< Negative plays backwards.
    bool loop = true;  ///< Otherwise the clip holds its first or last pose.
};

/// On each node that some clip of its model moves. The animator overwrites its `Transform` on every tick.
struct AnimatedPart {
    Entity animator;
    std::uint32_t node = 0; ///< An index into `Model::nodes`.
    Transform rest;         ///< Where the clip says nothing.
};

/// On each node whose morph targets some clip of its model weights. The animator overwrites its `MorphWeights` on every
/// tick, and widens its `Bounds` for a weight below 0 or above 1.
struct AnimatedWeights {
    Entity animator;
    std::uint32_t node = 0;  ///< An index into `Model::nodes`.
    std::vector<float> rest; ///< Where the clip says nothing.
};

/// Adds the systems "advance_clips", "apply_clips" and "apply_morphs" to the Animation phase, and the scene plugin.
Plugin animation_plugin();

/// Gives a spawned model an animator. Fails if `instance` is none, or if the clip is not that model's.
Result<> animate(World& world, Entity instance, const Animator& animator);

} // namespace orrery
