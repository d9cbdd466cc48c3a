#pragma once

// What a game says about its clips: blends and markers. They are assets, not state, so a save does not hold them: add
// them where the game adds its other assets. Both outlast a hot reload of the model.

#include <orrery/assets/assets.h>
#include <orrery/core/entity.h>
#include <orrery/core/hash.h>

namespace orrery {

/// Clips along one parameter, played in step. `add_blend` makes it.
struct ClipBlend {
    struct Point {
        Handle<Clip> clip;
        float at = 0;
    };

    std::vector<Point> points; ///< In ascending order of `at`.
};

/// One of a model's clips or blends, by its handle or its name.
struct ClipChoice {
    ClipChoice(Handle<Clip> handle) : clip(handle) {}
    ClipChoice(Handle<ClipBlend> handle) : blend(handle) {}
    ClipChoice(std::string text) : name(std::move(text)) {}
    ClipChoice(const char* text) : name(text) {}

    Handle<Clip> clip;
    Handle<ClipBlend> blend;
    std::string name; ///< With no name and no handle, it is the rest pose.
};

/// A clip, and the value of the parameter at which a blend is that clip alone.
struct BlendPoint {
    ClipChoice clip;
    float at = 0;
};

/// A named moment of a clip.
struct ClipMarker {
    std::string name;
    float time = 0; ///< In seconds, from 0 to the clip's duration.
};

/// An event: playback has passed a marker.
struct MarkerReached {
    Entity target;   ///< `ClipMixer::owner`, or else the animator.
    Entity animator; ///< The entity with the `Animator`.
    Handle<Clip> clip;
    std::uint64_t marker = 0; ///< `hash_name` of its name.

    bool is(std::string_view name) const { return marker == hash_name(name); }
};

/// An event: a clip or blend that does not loop has reached its end, or played backwards, its beginning.
struct ClipEnded {
    Entity target;     ///< `ClipMixer::owner`, or else the animator.
    Entity animator;   ///< The entity with the `Animator`.
    Handle<Clip> clip; ///< Of a blend, the one with the most weight.
};

/// The model's first clip of that name. A failure suggests the nearest.
Result<Handle<Clip>> find_clip(const Assets& assets, Handle<Model> model, std::string_view name);

/// Gives a model a blend, in place of any of that name:
///
///     add_blend(assets, fox, "move", {{"Survey", 0}, {"Walk", 1.5F}, {"Run", 6}});
///
/// Fails without points, for a clip that is not the model's, unless the values ascend, and if a clip has the name.
Result<Handle<ClipBlend>> add_blend(Assets& assets, Handle<Model> model, std::string_view name,
                                    const std::vector<BlendPoint>& points);

/// Replaces a clip's markers. Fails if the clip is not ready, or a marker has no name or lies outside it.
Result<> set_markers(Assets& assets, Handle<Clip> clip, std::vector<ClipMarker> markers);

} // namespace orrery
