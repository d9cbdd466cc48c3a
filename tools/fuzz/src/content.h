#pragma once

// What the seeds are made of.

#include "game.h"
#include "parts.h"

namespace orrery::fuzz {

/// The JSON and the buffer of a model that uses all that the glTF reader knows.
Parts figure();

/// A prefab as a person would write it, with an instance of "crate.scene.json".
std::string_view cart();

/// Writes the models "figure.glb" and "spare.glb", the prefabs "crate" and "cart", and a partitioned world.
void write_content(const fs::path& folder);

/// Spawns heroes, an animated model, and a prefab with overrides.
void populate(Game& game);

/// A source that loads the nine cells around the one that it is in, which at first is (0, 0).
Entity spawn_source(World& world);

} // namespace orrery::fuzz
