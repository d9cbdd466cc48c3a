#pragma once

// What rollback and replay need of the store's course in time. Call these between ticks.

#include <orrery/assets/assets.h>

namespace orrery::detail {

/// From now on `rewind_assets` can go back this many ticks; 0 turns that off. An asset is then unloaded, or its load
/// cancelled, only once nothing has used it for that long, so that no checkpoint holds a stale handle.
void set_rewind_window(Assets& assets, std::uint32_t ticks);

/// Makes the assets look as they did at the end of `tick`. What has arrived since is `Loading` again, and `advance`
/// brings it back and reports it at the tick at which it first did; a request for it reads nothing. What is in flight
/// arrives no sooner than it would have. `add`, `remove` and hot reloads are not undone.
void rewind_assets(Assets& assets, std::uint64_t tick);

/// Something that `advance` did because a thread had got that far.
struct LoadStep {
    enum class Kind : std::uint8_t {
        Opened, ///< Its loader had returned, and the loads of its dependencies began.
        Loaded,
        Failed,
        Reloaded, ///< A hot reload, which cannot be made to happen again.
    };

    Kind kind = Kind::Loaded;
    std::string name;
    std::string error; ///< Of `Failed`.
};

/// While on, `advance` notes its steps. Either way, forgets those noted so far.
void note_load_steps(Assets& assets, bool on);
/// Those since the last call, in order.
std::vector<LoadStep> take_load_steps(Assets& assets);

/// While on, a request arrives only by `dictate_load_steps`, whatever the `Arrival`, and nothing is reloaded.
void follow_load_steps(Assets& assets, bool on);
/// The next `advance` takes these steps, and waits for them. It passes over one for an asset that is not loading.
void dictate_load_steps(Assets& assets, std::vector<LoadStep> steps);
/// Why an asset that was dictated to load has failed, if one has since the last call.
Result<> take_dictation_outcome(Assets& assets);

} // namespace orrery::detail
