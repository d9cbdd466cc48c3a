#pragma once

// Saves of a whole simulation: the world, the tick, the queued events and what plugins keep. Call these between ticks.

#include <orrery/schedule/schedule.h>
#include <orrery/serialize/save.h>

namespace orrery {

/// The form follows the name, and the write is atomic, as in `SceneFile::write`. Tasks are not saved.
Result<Saved> save_simulation(Schedule& schedule, const std::filesystem::path& path, const WriteOptions& options = {});

/// Puts into `bytes` what `save_simulation` would write to `path`.
Result<Saved> encode_simulation(Schedule& schedule, const std::filesystem::path& path, std::string& bytes,
                                const WriteOptions& options = {});

/// `SceneFile::read`, with the schemas of queued events and plugin states that a save needs beside the world's.
Result<SceneFile> read_simulation(Schedule& schedule, const std::filesystem::path& path);

/// Goes on from a save, or switches to a scene; start-up is then skipped. Returns the warnings. On failure nothing has
/// changed. The state of a plugin that this program lacks is dropped, with a warning.
Result<std::vector<std::string>> load_simulation(Schedule& schedule, const std::filesystem::path& path);
Result<std::vector<std::string>> load_simulation(Schedule& schedule, const SceneFile& file);

/// The same for bytes that came from `path`, or that are to count as if they had.
Result<std::vector<std::string>> decode_simulation(Schedule& schedule, const std::filesystem::path& path,
                                                   std::string bytes);

} // namespace orrery
