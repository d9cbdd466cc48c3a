#include "clip_notes.h"
#include "playback.h"

#include <orrery/core/detail/nearest_name.h>

#include <cmath>

namespace orrery {
namespace {

using detail::AnimatedPart;
using detail::AnimatedWeights;

void add_mixer_schemas(Schemas& schemas) {
    using detail::FadeIn, detail::Fades, detail::FadingClip;
    schemas.add<FadeIn>("orrery.FadeIn").field(1, "elapsed", &FadeIn::elapsed).field(2, "length", &FadeIn::length);
    schemas.add<FadingClip>("orrery.FadingClip")
        .field(1, "animator", &FadingClip::animator)
        .field(2, "blend", &FadingClip::blend)
        .field(3, "parameter", &FadingClip::parameter)
        .field(4, "fade", &FadingClip::fade);
    schemas.add<Fades>("orrery.Fades")
        .field(1, "earlier", &Fades::earlier)
        .field(2, "count", &Fades::count)
        .field(3, "held", &Fades::held)
        .field(4, "fresh", &Fades::fresh)
        .field(5, "cut", &Fades::cut)
        .field(6, "fade", &Fades::fade);
    schemas.add<ClipMixer>("orrery.ClipMixer")
        .field(1, "parameter", &ClipMixer::parameter)
        .field(2, "owner", &ClipMixer::owner)
        .field(3, "blend", &ClipMixer::blend)
        .field(4, "fades", &ClipMixer::fades, {.read_only = true});
    schemas.add<detail::HeldPose>("orrery.HeldPose").field(1, "pose", &detail::HeldPose::pose);
    schemas.add<detail::HeldWeights>("orrery.HeldWeights").field(1, "weights", &detail::HeldWeights::weights);
    schemas.add<MarkerReached>("orrery.MarkerReached")
        .field(1, "target", &MarkerReached::target)
        .field(2, "animator", &MarkerReached::animator)
        .field(3, "clip", &MarkerReached::clip)
        .field(4, "marker", &MarkerReached::marker);
    schemas.add<ClipEnded>("orrery.ClipEnded")
        .field(1, "target", &ClipEnded::target)
        .field(2, "animator", &ClipEnded::animator)
        .field(3, "clip", &ClipEnded::clip);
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
    add_mixer_schemas(schemas);
    schedule.add_system("orrery.advance_clips", detail::advance_clips).in(Phase::Animation).parallel();
    schedule.add_system("orrery.apply_clips", detail::apply_clips)
        .in(Phase::Animation)
        .parallel(512)
        .after("orrery.advance_clips");
    schedule.add_system("orrery.apply_morphs", detail::apply_morphs)
        .in(Phase::Animation)
        .parallel(512)
        .after("orrery.advance_clips");
}

/// The first entity from `root` down, depth first, that `matches`.
template <class Matches>
Entity find_under(const World& world, Entity root, Matches matches) {
    for (Entity entity = root; entity;) {
        if (matches(entity)) return entity;
        Entity next = *world.children(entity).begin();
        for (; !next && entity != root; entity = world.parent(entity)) {
            ChildRange::Iterator sibling = world.children(root).begin();
            sibling.entity = entity;
            next = *++sibling;
        }
        entity = next;
    }
    return {};
}

/// The entity of the owner's model, which is then ready.
Result<Entity> find_model(const World& world, Entity owner, const char* action) {
    const auto failure = [&](const char* cause) { return Error{action + (" entity " + to_string(owner)) + cause}; };
    if (!world.alive(owner)) return failure(": it has ended");
    const Entity instance = find_under(world, owner, [&](Entity entity) { return world.has<ModelInstance>(entity); });
    if (!instance) return failure(": neither it nor a descendant is a spawned model");
    if (!world.resource<Assets>().get(world.get<ModelInstance>(instance)->model))
        return failure(": its model is not loaded");
    return instance;
}

Result<> check_options(const PlayOptions& options) {
    if (!std::isfinite(options.fade) || options.fade < 0) return Error{"the fade must be finite and not negative"};
    if (!std::isfinite(options.skip) || options.skip < 0) return Error{"the skip must be finite and not negative"};
    if (!std::isfinite(options.speed)) return Error{"the speed must be finite"};
    return {};
}

/// Puts what the instance plays among what fades out.
void begin_fade(World& world, Entity instance, float seconds) {
    const detail::Fades& before = world.get<ClipMixer>(instance)->fades;
    // What has yet to be seen is simply replaced.
    const bool unseen = before.count > 0 && before.fade.elapsed == 0;
    if (!unseen && detail::count_of(before) == before.earlier.size()) detail::hold_oldest(world, instance);
    ClipMixer& mixer = *world.edit<ClipMixer>(instance);
    detail::Fades& fades = mixer.fades;
    if (!unseen)
        fades.earlier[fades.count++] = {*world.get<Animator>(instance), mixer.blend, mixer.parameter, fades.fade};
    fades.fade = {0, seconds};
}

} // namespace

Plugin animation_plugin() {
    return {"orrery.animation", install};
}

Result<> set_animator(World& world, Entity instance, const Animator& animator) {
    const Assets& assets = world.resource<Assets>();
    const ModelInstance* const spawned = world.get<ModelInstance>(instance);
    const Model* const model = spawned ? assets.get(spawned->model) : nullptr;
    if (!model) return Error{"cannot animate entity " + to_string(instance) + ": it is not a spawned model"};
    if (const Result<ClipChoice> own = detail::resolve(assets, spawned->model, animator.clip); !own) return own.error();

    const std::vector<Entity> parts = model_parts(world, instance);
    std::vector<bool> moved(parts.size());
    std::vector<bool> morphed(parts.size());
    for (const Handle<Clip> handle : model->clips) {
        const Clip* const clip = assets.get(handle);
        if (!clip) continue;
        for (const ClipTrack& track : clip->tracks) {
            if (track.node >= parts.size()) continue;
            if (track.moves()) moved[track.node] = true;
            if (!track.weights.empty()) morphed[track.node] = true;
        }
    }
    world.add(instance, animator);
    world.remove<ClipMixer>(instance);
    for (std::uint32_t node = 0; node < parts.size(); ++node) {
        if (moved[node]) world.add(parts[node], AnimatedPart{instance, node, model->nodes[node].transform});
        const SharedArray<float>& rest = model->nodes[node].morph_weights;
        if (morphed[node]) world.add(parts[node], AnimatedWeights{instance, node, {rest.begin(), rest.end()}});
    }
    return {};
}

Result<> play_animation(World& world, Entity owner, const ClipChoice& what, const PlayOptions& options) {
    const Result<Entity> instance = find_model(world, owner, "cannot animate");
    if (!instance) return instance.error();
    if (const Result<> sound = check_options(options); !sound)
        return Error{"cannot animate entity " + to_string(owner) + ": " + sound.error().message};
    const Assets& assets = world.resource<Assets>();
    const Result<ClipChoice> next = detail::resolve(assets, world.get<ModelInstance>(*instance)->model, what);
    if (!next) return next.error();

    const bool first = !world.has<Animator>(*instance);
    if (first) {
        const float parameter = world.has<ClipMixer>(*instance) ? world.get<ClipMixer>(*instance)->parameter : 0;
        if (Result<> animated = set_animator(world, *instance, {}); !animated) return animated;
        world.add(*instance, ClipMixer{.parameter = parameter});
    } else if (!world.has<ClipMixer>(*instance)) {
        world.add(*instance, ClipMixer{});
    }
    const Edit<Animator> animator = world.edit<Animator>(*instance);
    const Edit<ClipMixer> mixer = world.edit<ClipMixer>(*instance);
    mixer->owner = owner;
    const bool same = !first && animator->clip == next->clip && (next->clip || mixer->blend == next->blend);
    if (same && !options.restart) {
        animator->speed = options.speed;
        animator->loop = options.loop;
        return {};
    }

    if (first || options.fade == 0) {
        mixer->fades = {.cut = true};
    } else {
        begin_fade(world, *instance, options.fade);
    }
    mixer->fades.fresh = true;
    mixer->blend = next->blend;
    *animator = {next->clip, options.skip, options.speed, options.loop};
    if (options.speed < 0) animator->time = detail::ClipPair(assets, *animator, next->blend, 0).length() - options.skip;
    return {};
}

void play_animation(const Commands& commands, CommandTarget owner, ClipChoice what, const PlayOptions& options) {
    commands.run(
        [what = std::move(what), options](World& world, Entity entity) {
            return world.alive(entity) ? play_animation(world, entity, what, options) : Result<>{};
        },
        owner);
}

std::function<void(const StateTransition&)> play_animation(ClipChoice what, const PlayOptions& options) {
    return [what = std::move(what), options](const StateTransition& step) {
        // At once, so that the next action finds the animator. Only a command can report a failure.
        if (Result<> played = play_animation(step.world, step.entity, what, options); !played)
            step.commands.run([played = std::move(played)](World&) { return played; });
    };
}

std::function<bool(const World&, const MarkerReached&)> marker_is(std::string_view name) {
    return [marker = hash_name(name)](const World&, const MarkerReached& event) { return event.marker == marker; };
}

Result<Entity> find_bone(const World& world, Entity owner, std::string_view name) {
    const Result<Entity> instance = find_model(world, owner, "cannot find a bone of");
    if (!instance) return instance.error();
    const Assets& assets = world.resource<Assets>();
    const Handle<Model> model = world.get<ModelInstance>(*instance)->model;
    const std::vector<ModelNode>& nodes = assets.get(model)->nodes;
    const auto failure = [&](const char* before, const std::string& after) {
        return Error{std::string(assets.name(model)) + before + '"' + std::string(name) + '"' + after};
    };
    const auto node = std::ranges::find(nodes, name, &ModelNode::name);
    if (node == nodes.end() || name.empty()) {
        std::vector<std::string_view> known;
        for (const ModelNode& other : nodes) {
            if (!other.name.empty()) known.emplace_back(other.name);
        }
        return failure(": there is no bone ", detail::suggest_name(name, known));
    }
    const Entity bone = find_under(world, *instance, [&](Entity entity) {
        const ModelPart* const part = world.get<ModelPart>(entity);
        return part && part->instance == *instance && part->node == node - nodes.begin();
    });
    if (!bone) return failure(": the bone ", " is no longer under entity " + to_string(*instance));
    return bone;
}

Result<> attach_to_bone(World& world, Entity entity, Entity owner, std::string_view bone, const Transform& offset) {
    const Result<Entity> parent = find_bone(world, owner, bone);
    if (!parent) return parent.error();
    const Transform placement = offset; // It may lie in the pool that reparenting moves.
    if (Result<> attached = world.set_parent(entity, *parent); !attached) return attached;
    world.add(entity, placement);
    world.remove<Shear>(entity);
    return {};
}

void attach_to_bone(const Commands& commands, CommandTarget entity, CommandTarget owner, std::string bone,
                    const Transform& offset) {
    commands.run(
        [bone = std::move(bone), offset](World& world, Entity child, Entity holder) {
            return attach_to_bone(world, child, holder, bone, offset);
        },
        entity, owner);
}

} // namespace orrery
