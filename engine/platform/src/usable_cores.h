#pragma once

#include <filesystem>
#include <optional>

namespace orrery::detail {

/// How many threads can run at once, by the calling thread's affinity mask. At least 1.
unsigned affinity_cores();

/// How many of those the process's CPU quota can keep running.
unsigned usable_cores();

/// The tightest CPU quota on the process's cgroup and those above it, in cores, rounded up. Reads both versions of
/// cgroups at their usual mount points below `root`.
std::optional<unsigned> cgroup_cores(const std::filesystem::path& root);

} // namespace orrery::detail
