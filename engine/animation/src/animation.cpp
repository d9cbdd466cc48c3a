#include <orrery/animation/animation.h>

#include <cmath>

namespace orrery {
namespace {

void advance_clips(Query<Animator> animators, const Assets& assets, const Time& time) {
    animators.each([&](Animator& animator) {
        const Clip* const clip = assets.get(animator.clip);
        if (!clip) return;
        animator.time += animator.speed * time.step;
        if (animator.loop && clip->duration > 0) {
            animator.time = std::fmod(animator.time, clip->duration);
            if (animator.time < 0) animator.time += clip->duration;
        } else {
            animator.time = std::clamp(animator.time, 0.0F, std::max(clip->duration, 0.0F));
        }
    });
}

const Track* find_track(const Clip* clip, std::uint32_t node) {
    if (!clip) return nullptr;
    const auto track = std::ranges::lower_bound(clip->tracks, node, {}, &Track::node);
    return track != clip->tracks.end() && track->node == node ? &*track : nullptr;
}

// Each node fetches its own pose, so that the loop writes only its own entity and can be sharded. A node that its
// clip leaves alone, or whose clip has stopped, stays clean.
void apply_clips(Query<Lazy<Transform>, const AnimatedPart> parts, Lookup<const Animator> animators,
                 const Assets& assets) {
    parts.each([&](Lazy<Transform> transform, const AnimatedPart& part) {
        const Animator* const animator = animators.get(part.animator);
        if (!animator) return;
        Transform pose = part.rest;
        if (const Track* const track = find_track(assets.get(animator->clip), part.node))
            track->sample(animator->time, pose);
        if (pose != *transform) transform.write() = pose;
    });
}

/// Writes only the weights that differ, so that a node whose clip has stopped stays clean.
bool pose_weights(Lazy<MorphWeights>& morph, std::span<const float> rest, const Track* track, float time) {
    bool changed = morph->weights.size() != rest.size();
    if (changed) morph.write().weights.resize(rest.size());
    const std::size_t animated = track ? track->weight_count() : 0;
    std::array<float, 32> block{};
    for (std::size_t first = 0; first < rest.size(); first += block.size()) {
        const std::span wanted(block.data(), std::min(block.size(), rest.size() - first));
        std::ranges::copy(rest.subspan(first, wanted.size()), wanted.begin());
        if (first < animated) track->sample_weights(time, wanted, first);
        if (std::equal(wanted.begin(), wanted.end(), &morph->weights[first])) continue;
        std::ranges::copy(wanted, &morph.write().weights[first]);
        changed = true;
    }
    return changed;
}

void apply_morphs(Query<Lazy<MorphWeights>, Lazy<Bounds>, const AnimatedWeights, const MeshInstance> parts,
                  Lookup<const Animator> animators, Lookup<const MeshCopies> copies, const Assets& assets) {
    parts.each([&](Entity entity, Lazy<MorphWeights> morph, Lazy<Bounds> bounds, const AnimatedWeights& part,
                   const MeshInstance& instance) {
        const Animator* const animator = animators.get(part.animator);
        if (!animator) return;
        if (!pose_weights(morph, part.rest, find_track(assets.get(animator->clip), part.node), animator->time)) return;
        const Mesh* const mesh = assets.get(instance.mesh);
        if (!mesh || std::ranges::none_of(morph->weights, [](float weight) { return weight < 0 || weight > 1; }))
            return;
        Bounds wider = mesh_bounds(*mesh, &*morph, copies.get(entity));
        wider.enclose(*bounds);
        if (wider != *bounds) bounds.write() = wider;
    });
}

void install(Schedule& schedule) {
    schedule.add_plugin(scene_plugin());
    Schemas& schemas = schedule.world().schemas();
    schemas.add<Animator>("orrery.Animator")
        .field(1, "clip", &Animator::clip)
        .field(2, "time", &Animator::time)
        .field(3, "speed", &Animator::speed)
        .field(4, "loop", &Animator::loop);
    schemas.add<AnimatedPart>("orrery.AnimatedPart")
        .field(1, "animator", &AnimatedPart::animator)
        .field(2, "node", &AnimatedPart::node)
        .field(3, "rest", &AnimatedPart::rest);
    schemas.add<AnimatedWeights>("orrery.AnimatedWeights")
        .field(1, "animator", &AnimatedWeights::animator)
        .field(2, "node", &AnimatedWeights::node)
        .field(3, "rest", &AnimatedWeights::rest);
    schedule.add_system("advance_clips", advance_clips).in(Phase::Animation).parallel();
    schedule.add_system("apply_clips", apply_clips).in(Phase::Animation).parallel(512).after("advance_clips");
    schedule.add_system("apply_morphs", apply_morphs).in(Phase::Animation).parallel(512).after("advance_clips");
}

} // namespace

Plugin animation_plugin() {
    return {"animation", install};
}

Result<> animate(World& world, Entity instance, const Animator& animator) {
    const Assets& assets = world.resource<Assets>();
    const ModelInstance* const spawned = world.get<ModelInstance>(instance);
    const Model* const model = spawned ? assets.get(spawned->model) : nullptr;
    if (!model) return Error{"cannot animate entity " + to_string(instance) + ": it is not a spawned model"};
    if (animator.clip && std::ranges::count(model->clips, animator.clip) == 0) {
        return Error{std::string(assets.name(spawned->model)) + ": cannot play a clip of another model"};
    }

    const std::vector<Entity> parts = model_parts(world, instance);
    std::vector<bool> moved(parts.size());
    std::vector<bool> morphed(parts.size());
    for (const Handle<Clip> handle : model->clips) {
        const Clip* const clip = assets.get(handle);
        if (!clip) continue;
        for (const Track& track : clip->tracks) {
            if (track.node >= parts.size()) continue;
            if (track.moves()) moved[track.node] = true;
            if (!track.weights.empty()) morphed[track.node] = true;
        }
    }
    world.add(instance, animator);
    for (std::uint32_t node = 0; node < parts.size(); ++node) {
        if (moved[node]) world.add(parts[node], AnimatedPart{instance, node, model->nodes[node].transform});
        const SharedArray<float>& rest = model->nodes[node].morph_weights;
        if (morphed[node]) world.add(parts[node], AnimatedWeights{instance, node, {rest.begin(), rest.end()}});
    }
    return {};
}

} // namespace orrery
