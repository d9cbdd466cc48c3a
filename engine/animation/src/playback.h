#pragma once

#include <orrery/animation/animation.h>

#include <algorithm>

namespace orrery::detail {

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

// An animator has room for a few fades at once. One more turns the oldest two into a still pose, which its nodes keep.
struct HeldPose {
    Transform pose;
};
struct HeldWeights {
    std::vector<float> weights;
};

/// The one or two clips that an animator shows, fades aside.
struct ClipPair {
    ClipPair(const Assets& assets, const Animator& animator, Handle<ClipBlend> blend, float parameter);

    /// In the unit of `Animator::time`.
    float length() const { return blended ? 1 : seconds(0); }
    float seconds(std::size_t which) const { return clips[which] ? std::max(clips[which]->duration, 0.0F) : 0; }
    std::size_t heavier() const { return share > 0.5F ? 1 : 0; }

    std::array<Handle<Clip>, 2> handles;
    std::array<const Clip*, 2> clips{}; ///< Null for the rest pose.
    float share = 0;                    ///< Of the second.
    bool blended = false;
};

/// A file may claim any count.
inline std::size_t count_of(const Fades& fades) {
    return std::min<std::size_t>(fades.count, fades.earlier.size());
}

inline float weight_of(FadeIn fade) {
    return fade.elapsed >= fade.length ? 1 : fade.elapsed / fade.length;
}

/// Forgets the `count` oldest.
void drop_oldest(Fades& fades, std::size_t count);

/// Merges the two oldest of the instance's fades into a still pose.
void hold_oldest(World& world, Entity instance);

void advance_clips(Query<Animator, Optional<ClipMixer>> animators, const Assets& assets, const Time& time,
                   Writer<MarkerReached> reached, Writer<ClipEnded> ended, Writer<PoseCut> cuts);

void apply_clips(Query<Lazy<Transform>, const AnimatedPart> parts, Lookup<const Animator> animators,
                 Lookup<const ClipMixer> mixers, Lookup<const HeldPose> held, const Assets& assets);

void apply_morphs(Query<Lazy<MorphWeights>, Lazy<Bounds>, const AnimatedWeights, const MeshInstance> parts,
                  Lookup<const Animator> animators, Lookup<const ClipMixer> mixers, Lookup<const HeldWeights> held,
                  Lookup<const MeshCopies> copies, const Assets& assets);

} // namespace orrery::detail
