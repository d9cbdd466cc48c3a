#pragma once

#include <orrery/app/app.h>

/// Adds the whole game to an app. `count` is read at start-up, when the flags have been parsed.
void add_swarm(orrery::App& app, const std::uint32_t& count);
