#include "usable_cores.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace orrery::detail {
namespace {

constexpr unsigned unlimited = std::numeric_limits<unsigned>::max();

// "No quota" is spelled "max" in version 2 and -1 in version 1. Neither reads as a positive number.
unsigned quota_of(const std::filesystem::path& group) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
        std::ifstream(group / "cpu.cfs_quota_us") >> quota;
        std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) return unlimited;
    return static_cast<unsigned>(std::min<std::int64_t>((quota - 1) / period + 1, unlimited));
}

} // namespace

unsigned affinity_cores() {
#ifdef __linux__
    // The kernel refuses a mask that is shorter than its own, and one cpu_set_t ends at 1,024 processors.
    std::array<cpu_set_t, 8> mask{};
    if (sched_getaffinity(0, sizeof mask, mask.data()) == 0) return CPU_COUNT_S(sizeof mask, mask.data());
#endif
    return std::max(1U, std::thread::hardware_concurrency());
}

unsigned usable_cores() {
    return std::min(affinity_cores(), cgroup_cores("/").value_or(unlimited));
}

std::optional<unsigned> cgroup_cores(const std::filesystem::path& root) {
    unsigned cores = unlimited;
    std::ifstream lines(root / "proc/self/cgroup");
    std::string id;
    std::string controllers;
    std::string path;
    while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path)) {
        const bool version_2 = controllers.empty();
        if (!version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;

        // A container may be told its full path and yet see only its own group, at the mount point.
        std::filesystem::path group = root / (version_2 ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu");
        cores = std::min(cores, quota_of(group));
        for (const std::filesystem::path& name : std::filesystem::path(path).relative_path()) {
            cores = std::min(cores, quota_of(group /= name));
        }
    }
    return cores == unlimited ? std::nullopt : std::optional(cores);
}

} // namespace orrery::detail
