#pragma once

#include <orrery/schedule/schedule.h>

namespace orrery::detail {

/// A resource while `PluginState::store` is called for a save, and not for a checkpoint. It lets a plugin put into the
/// world, for the length of the save, what is too large to be copied on every tick.
struct Saving {
    std::vector<std::function<void()>> afterwards;
};

/// Registers what a save would, so that a plugin's threads can go on reading the schemas during one.
void add_save_schemas(Schedule& schedule);

} // namespace orrery::detail
