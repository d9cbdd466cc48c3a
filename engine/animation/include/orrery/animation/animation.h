#pragma once

#include <orrery/animation/animator.h>
#include <orrery/gameplay/transition.h>
#include <orrery/scene/model.h>

namespace orrery {

/// Adds the systems "orrery.advance_clips", "orrery.apply_clips" and "orrery.apply_morphs" to the Animation phase, and
/// the scene plugin.
[[nodiscard]] Plugin animation_plugin();

/// Gives a spawned model a plain animator, and takes away any `ClipMixer`. Fails if `instance` is none, or if the clip
/// is not that model's.
Result<> set_animator(World& world, Entity instance, const Animator& animator);

// In what follows, `owner` is a spawned model or an ancestor of one. Of several, the first counts, depth first.

struct PlayOptions {
    float fade = 0.15F; ///< Seconds of cross-fade. 0 changes the pose at once, and sends `PoseCut`.
    float speed = 1;    ///< Negative plays backwards, from the end.
    bool loop = true;   ///< Otherwise it holds its last pose, and sends `ClipEnded`.
    float skip = 0;     ///< How much of its start to leave out, in the unit of `Animator::time`.
    /// If false, what is playing already goes on, and only takes `speed` and `loop`.
    bool restart = true;
};

/// Starts a clip or a blend, and aims the animator's events at `owner`. A model's first starts without a fade. It is a
/// change of structure. Fails, and changes nothing, without a model, for what is not that model's, and for an option
/// that is not finite or a negative `fade` or `skip`.
Result<> play_animation(World& world, Entity owner, const ClipChoice& what, const PlayOptions& options = {});

/// The same from a system, at the next barrier. A failure is a refused command; an owner that has ended is none.
void play_animation(const Commands& commands, CommandTarget owner, ClipChoice what, const PlayOptions& options = {});

/// The same as an action of a state machine:
///
///     body.on_enter<Attacking>(play_animation("attack", {.fade = 0, .loop = false}));
[[nodiscard]] std::function<void(const StateTransition&)> play_animation(ClipChoice what,
                                                                         const PlayOptions& options = {});

/// A guard for a state machine: `body.from<Raising>().on<MarkerReached>().when(marker_is("strike")).to<Striking>()`.
[[nodiscard]] std::function<bool(const World&, const MarkerReached&)> marker_is(std::string_view name);

/// The entity of the model's first node of that name. A failure suggests the nearest.
Result<Entity> find_bone(const World& world, Entity owner, std::string_view name);

/// Makes `entity` a child of a bone, with `offset` as its `Transform`. So it follows the bone within each tick, and is
/// destroyed with the model; `set_parent` lets it go. Fails, and changes nothing, as `find_bone` and `set_parent` do.
Result<> attach_to_bone(World& world, Entity entity, Entity owner, std::string_view bone, const Transform& offset = {});

/// The same from a system, at the next barrier. A failure is a refused command.
void attach_to_bone(const Commands& commands, CommandTarget entity, CommandTarget owner, std::string bone,
                    const Transform& offset = {});

} // namespace orrery
