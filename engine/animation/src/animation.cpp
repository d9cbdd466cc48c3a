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

// Each node fetches its own pose, so that the loop writes only its own entity and can be sharded. A node that its
// clip leaves alone, or whose clip has stopped, stays clean.
void apply_clips(Query<Lazy<Transform>, const AnimatedPart> parts, Lookup<const Animator> animators,
                 const Assets& assets) {
    parts.each([&](Lazy<Transform> transform, const AnimatedPart& part) {
        const Animator* const animator = animators.get(part.animator);
        if (!animator) return;
        Transform pose = part.rest;
        if (const Clip* const clip = assets.get(animator->clip)) {
            const auto track = std::ranges::lower_bound(clip->tracks, part.node, {}, &Track::node);
            if (track != clip->tracks.end() && track->node == part.node) track->sample(animator->time, pose);
        }
        if (pose != *transform) transform.write() = pose;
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
    schedule.add_system("advance_clips", advance_clips).in(Phase::Animation).parallel();
    schedule.add_system("apply_clips", apply_clips).in(Phase::Animation).parallel(512).after("advance_clips");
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
    for (const Handle<Clip> handle : model->clips) {
        const Clip* const clip = assets.get(handle);
        if (!clip) continue;
        for (const Track& track : clip->tracks) {
            if (track.moves() && track.node < moved.size()) moved[track.node] = true;
        }
    }
    world.add(instance, animator);
    for (std::uint32_t node = 0; node < parts.size(); ++node) {
        if (moved[node]) world.add(parts[node], AnimatedPart{instance, node, model->nodes[node].transform});
    }
    return {};
}

} // namespace orrery
