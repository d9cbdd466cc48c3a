#include "pinning.h"

#include <hwloc.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <system_error>

namespace orrery::detail {
namespace {

struct Release {
    void operator()(hwloc_topology_t topology) const { hwloc_topology_destroy(topology); }
    void operator()(hwloc_bitmap_t bitmap) const { hwloc_bitmap_free(bitmap); }
};
using Topology = std::unique_ptr<hwloc_topology, Release>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, Release>;

Error failure(const std::string& cause) {
    return {"cannot pin the worker threads: " + cause};
}

Error system_failure(const char* what) {
    const int error = errno;
    return failure(what + (": " + std::generic_category().message(error)));
}

Bitmap make_bitmap(std::span<const unsigned> ids = {}) {
    Bitmap bitmap(hwloc_bitmap_alloc());
    if (!bitmap) throw std::bad_alloc();
    for (const unsigned id : ids) {
        if (hwloc_bitmap_set(bitmap.get(), id) != 0) throw std::bad_alloc();
    }
    return bitmap;
}

Result<Topology> load_topology() {
    hwloc_topology_t handle = nullptr;
    if (hwloc_topology_init(&handle) != 0) return system_failure("hwloc did not start");
    Topology topology(handle);
    // Left alone, hwloc visits every processor to identify it, also those outside the affinity mask.
    if (hwloc_topology_set_flags(handle, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
        hwloc_topology_load(handle) != 0) {
        return system_failure("the topology cannot be read");
    }
    // On a made-up topology, binding reports success and does nothing.
    if (!hwloc_topology_is_thissystem(handle)) {
        return failure("the topology is not this machine's; unset HWLOC_XMLFILE and HWLOC_SYNTHETIC");
    }
    return topology;
}

Result<std::vector<Processor>> usable_processors(hwloc_topology_t topology) {
    const Bitmap mask = make_bitmap();
    if (hwloc_get_cpubind(topology, mask.get(), HWLOC_CPUBIND_THREAD) != 0) {
        return system_failure("the affinity mask cannot be read");
    }
    std::vector<Processor> usable;
    hwloc_obj_t unit = nullptr;
    while ((unit = hwloc_get_next_obj_inside_cpuset_by_type(topology, mask.get(), HWLOC_OBJ_PU, unit))) {
        const hwloc_obj* core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
        usable.push_back({.id = unit->os_index,
                          .core = (core ? core : unit)->logical_index,
                          .node = static_cast<unsigned>(hwloc_bitmap_first(unit->nodeset))});
    }
    if (usable.empty()) return failure("the affinity mask holds no known processor");
    return usable;
}

// The first hardware thread of every core, then the second of every core, and so on. Neighbours stay neighbours, so a
// small pool shares a cache and a node.
std::vector<Processor> cores_first(std::span<const Processor> usable) {
    std::map<unsigned, std::vector<Processor>> cores;
    for (const Processor& processor : usable) cores[processor.core].push_back(processor);

    std::vector<Processor> order;
    for (std::size_t round = 0; order.size() < usable.size(); ++round) {
        for (const auto& [core, siblings] : cores) {
            if (round < siblings.size()) order.push_back(siblings[round]);
        }
    }
    return order;
}

} // namespace

std::vector<std::vector<unsigned>> place_workers(std::span<const Processor> usable, unsigned workers, Pinning pinning) {
    const std::vector<Processor> order = cores_first(usable);
    std::vector<std::vector<unsigned>> places(workers);
    for (unsigned worker = 0; worker < workers; ++worker) {
        const Processor& home = order[worker % order.size()];
        for (const Processor& processor : usable) {
            const bool allowed = pinning == Pinning::Cores ? processor.id == home.id : processor.node == home.node;
            if (allowed) places[worker].push_back(processor.id);
        }
    }
    return places;
}

Result<> pin(std::span<std::thread> threads, Pinning pinning, unsigned first_worker) {
    if (pinning == Pinning::None || threads.empty()) return {};
    const Result<Topology> topology = load_topology();
    if (!topology) return topology.error();
    const Result<std::vector<Processor>> usable = usable_processors(topology->get());
    if (!usable) return usable.error();

    const auto places = place_workers(*usable, static_cast<unsigned>(threads.size()) + first_worker, pinning);
    for (std::size_t thread = 0; thread < threads.size(); ++thread) {
        const Bitmap place = make_bitmap(places[thread + first_worker]);
        if (hwloc_set_thread_cpubind(topology->get(), threads[thread].native_handle(), place.get(), 0) != 0) {
            return system_failure("the system refused");
        }
    }
    return {};
}

} // namespace orrery::detail
