#pragma once

#include <filesystem>
#include <optional>

namespace orrery::detail {

/// How many threads can run at once, by the calling thread's affinity mask and the process's CPU quota. At least 1.
unsigned usable_cores();

/// The tightest CPU quota on the process's cgroup and those above it, in cores, rounded up. Reads both versions of
/// cgroups at their usual mount points below `root`.
std::optional<unsigned> cgroup_cores(const std::filesystem::path& root);

} // namespace orrery::detail
