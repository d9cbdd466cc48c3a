#pragma once

#include <orrery/animation/clips.h>

#include <map>

namespace orrery::detail {

/// The asset that holds all markers and the names of all blends. Its keys are stable ids, which stay the same when a
/// model is reloaded, or unloaded and loaded again.
struct ClipNotes {
    struct Marker {
        std::uint64_t name = 0;
        float time = 0;
    };

    struct Blend {
        std::string name;
        Handle<ClipBlend> handle;
    };

    /// Null until a game adds a marker or a blend.
    static const ClipNotes* of(const Assets& assets);

    std::map<std::uint64_t, std::vector<Marker>> markers; ///< By clip, each in order of time.
    std::map<std::uint64_t, std::vector<Blend>> blends;   ///< By model.
};

/// `what` without a name, if it belongs to the model, which must be ready.
Result<ClipChoice> resolve(const Assets& assets, Handle<Model> model, const ClipChoice& what);

} // namespace orrery::detail
