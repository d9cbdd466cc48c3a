// Samples and mixes clips. Each node fetches its own pose, so that the loops write only their own entity and can be
// sharded. A node that its clips leave alone, or whose clips have stopped, stays clean.

#include "playback.h"

namespace orrery::detail {
namespace {

/// Morph weights go through in blocks, so that any number of them needs no memory.
using Block = std::array<float, 32>;

const ClipTrack* find_track(const Clip* clip, std::uint32_t node) {
    if (!clip) return nullptr;
    const auto track = std::ranges::lower_bound(clip->tracks, node, {}, &ClipTrack::node);
    return track != clip->tracks.end() && track->node == node ? &*track : nullptr;
}

Transform mix(const Transform& from, const Transform& to, float share) {
    return {from.position + (to.position - from.position) * share,
            from.rotation == to.rotation ? to.rotation : glm::normalize(glm::slerp(from.rotation, to.rotation, share)),
            from.scale + (to.scale - from.scale) * share};
}

Block mix(Block from, const Block& to, float share) {
    for (std::size_t index = 0; index < from.size(); ++index) from[index] += (to[index] - from[index]) * share;
    return from;
}

Block block_of(std::span<const float> weights, std::size_t first) {
    Block block{};
    if (first < weights.size())
        std::copy_n(&weights[first], std::min(block.size(), weights.size() - first), block.begin());
    return block;
}

struct TransformSampler {
    Transform operator()(const Clip* clip, float time) const {
        Transform pose = part.rest;
        if (const ClipTrack* const track = find_track(clip, part.node)) track->sample(time, pose);
        return pose;
    }
    Transform still() const {
        const HeldPose* const found = held.get(entity);
        return found ? found->pose : part.rest;
    }

    Entity entity;
    const AnimatedPart& part;
    const Lookup<const HeldPose>& held;
};

struct WeightSampler {
    Block operator()(const Clip* clip, float time) const {
        Block block = block_of(part.rest, first);
        if (const ClipTrack* const track = find_track(clip, part.node))
            track->sample_weights(time, std::span(block).first(size()), first);
        return block;
    }
    Block still() const {
        const HeldWeights* const found = held.get(entity);
        return block_of(found ? found->weights : part.rest, first);
    }
    std::size_t size() const { return std::min(Block().size(), part.rest.size() - first); }

    Entity entity;
    const AnimatedWeights& part;
    const Lookup<const HeldWeights>& held;
    std::size_t first = 0;
};

template <class Sampler>
auto sample_one(const Sampler& sampler, const Assets& assets, const Animator& animator, Handle<ClipBlend> blend,
                float parameter) {
    const ClipPair pair(assets, animator, blend, parameter);
    if (!pair.blended) return sampler(pair.clips[0], animator.time);
    const auto first = sampler(pair.clips[0], animator.time * pair.seconds(0));
    return pair.share == 0 ? first : mix(first, sampler(pair.clips[1], animator.time * pair.seconds(1)), pair.share);
}

/// Each fades in over the mix of all before it. A new one begins with no weight, and so cannot make the pose jump.
template <class Sampler>
auto sample_earlier(const Sampler& sampler, const Assets& assets, const Fades& fades, std::size_t count) {
    const auto sample = [&](const FadingClip& old) {
        return sample_one(sampler, assets, old.animator, old.blend, old.parameter);
    };
    auto pose = fades.held ? sampler.still() : sample(fades.earlier[0]);
    for (std::size_t index = 1; index < count; ++index)
        pose = mix(pose, sample(fades.earlier[index]), weight_of(fades.earlier[index].fade));
    return pose;
}

template <class Sampler>
auto sample_mixed(const Sampler& sampler, const Assets& assets, const Animator& animator, const ClipMixer& mixer) {
    const auto pose = sample_one(sampler, assets, animator, mixer.blend, mixer.parameter);
    const std::size_t count = count_of(mixer.fades);
    if (count == 0) return pose;
    return mix(sample_earlier(sampler, assets, mixer.fades, count), pose, weight_of(mixer.fades.fade));
}

} // namespace

void hold_oldest(World& world, Entity instance) {
    const Assets& assets = world.resource<Assets>();
    const Lookup<const HeldPose> poses = world.lookup<const HeldPose>();
    const Lookup<const HeldWeights> weights = world.lookup<const HeldWeights>();
    Fades fades = world.get<ClipMixer>(instance)->fades;
    for (const Entity entity : model_parts(world, instance)) {
        if (const AnimatedPart* const part = world.get<AnimatedPart>(entity))
            world.add(entity, HeldPose{sample_earlier(TransformSampler{entity, *part, poses}, assets, fades, 2)});
        const AnimatedWeights* const part = world.get<AnimatedWeights>(entity);
        if (!part) continue;
        HeldWeights held{part->rest};
        for (WeightSampler sampler{entity, *part, weights}; sampler.first < part->rest.size();
             sampler.first += sampler.size())
            std::copy_n(sample_earlier(sampler, assets, fades, 2).begin(), sampler.size(),
                        &held.weights[sampler.first]);
        world.add(entity, std::move(held));
    }
    drop_oldest(fades, 1);
    fades.earlier[0] = {};
    fades.held = true;
    world.edit<ClipMixer>(instance)->fades = fades;
}

void apply_clips(Query<Lazy<Transform>, const AnimatedPart> parts, Lookup<const Animator> animators,
                 Lookup<const ClipMixer> mixers, Lookup<const HeldPose> held, const Assets& assets) {
    // A model's nodes lie side by side, so each run of them looks its animator up once.
    Entity instance;
    const Animator* animator = nullptr;
    const ClipMixer* mixer = nullptr;
    const Clip* clip = nullptr;
    parts.each([&](Entity entity, Lazy<Transform> transform, const AnimatedPart& part) {
        if (part.animator != instance) {
            instance = part.animator;
            animator = animators.get(instance);
            mixer = mixers.get(instance);
            clip = animator ? assets.get(animator->clip) : nullptr;
        }
        if (!animator) return;
        const TransformSampler sampler{entity, part, held};
        const Transform pose = mixer ? sample_mixed(sampler, assets, *animator, *mixer) : sampler(clip, animator->time);
        if (pose != *transform) transform.write() = pose;
    });
}

void apply_morphs(Query<Lazy<MorphWeights>, Lazy<Bounds>, const AnimatedWeights, const MeshInstance> parts,
                  Lookup<const Animator> animators, Lookup<const ClipMixer> mixers, Lookup<const HeldWeights> held,
                  Lookup<const MeshCopies> copies, const Assets& assets) {
    parts.each([&](Entity entity, Lazy<MorphWeights> morph, Lazy<Bounds> bounds, const AnimatedWeights& part,
                   const MeshInstance& instance) {
        const Animator* const animator = animators.get(part.animator);
        if (!animator) return;
        const ClipMixer* const mixer = mixers.get(part.animator);
        bool changed = morph->weights.size() != part.rest.size();
        if (changed) morph.write().weights.resize(part.rest.size());
        for (WeightSampler sampler{entity, part, held}; sampler.first < part.rest.size();
             sampler.first += sampler.size()) {
            const Block block = mixer ? sample_mixed(sampler, assets, *animator, *mixer)
                                      : sampler(assets.get(animator->clip), animator->time);
            const std::span wanted(block.data(), sampler.size());
            if (std::equal(wanted.begin(), wanted.end(), &morph->weights[sampler.first])) continue;
            std::ranges::copy(wanted, &morph.write().weights[sampler.first]);
            changed = true;
        }
        const Mesh* const mesh = changed ? assets.get(instance.mesh) : nullptr;
        if (!mesh || std::ranges::none_of(morph->weights, [](float weight) { return weight < 0 || weight > 1; }))
            return;
        Bounds wider = mesh_bounds(*mesh, &*morph, copies.get(entity));
        wider.enclose(*bounds);
        if (wider != *bounds) bounds.write() = wider;
    });
}

} // namespace orrery::detail
