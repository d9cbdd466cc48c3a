#pragma once

// A whole simulation: its hash, and saves of the world, the tick, the queued events and what plugins keep. Call these
// between ticks. A save is the player's file, so a relative path starts from the working folder.

#include <orrery/schedule/schedule.h>
#include <orrery/serialize/save_report.h>
#include <orrery/serialize/scene_file.h>

namespace orrery {

/// A hash of the entities, their scenes, activity, hierarchy and persistent ids, the ids that will be given out next,
/// and every component and resource that has a schema. Asset handles count by their stable ids, which do not follow
/// the order of loading; in a world without `Assets`, by their bits. A system that takes `World&` may call this too.
std::uint64_t state_hash(const World& world);

/// The form follows the name, and the write is atomic, as in `SceneFile::write`. Tasks are not saved.
Result<SaveReport> save_simulation(Schedule& schedule, const std::filesystem::path& path,
                                   const SaveOptions& options = {});

/// Puts into `bytes` what `save_simulation` would write to `path`.
Result<SaveReport> encode_simulation(Schedule& schedule, const std::filesystem::path& path, std::string& bytes,
                                     const SaveOptions& options = {});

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
