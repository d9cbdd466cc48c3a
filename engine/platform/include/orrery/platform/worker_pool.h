#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/core/result.h>
#include <orrery/platform/detail/task_graph.h>

#include <cstdint>
#include <memory>
#include <thread>

namespace orrery {

/// Where a pool's own threads may run, always within the affinity mask of the thread that creates it.
/// The caller is never pinned, because every thread that it started would inherit that; the first core is left for it.
enum class Pinning {
    /// Wherever the operating system likes.
    None,
    /// On one hardware thread each. No physical core gets a second worker before every core has one.
    Cores,
    /// Anywhere on the NUMA node of the hardware thread that `Cores` would choose.
    NumaNodes,
};

/// Threads that run graphs and loops together with their caller, and sleep in between.
///
/// What holds for both `run` and `parallel_for`:
/// - `body` is called on several threads at once. `worker` is in [0, threads()) and names the thread, so it can index
///   scratch space; the caller is 0. Bodies see what the caller wrote before, and the caller sees all that they wrote.
/// - Work that is ready never waits behind a long body while a worker is idle. Workers beyond the number of cores
///   join one by one, each after work has stood still for a quarter of a millisecond.
/// - If a body throws, no more start. Once those running have ended, the first exception is rethrown to the caller.
///   The pool and the graph stay usable.
/// - A body may call either function again. The inner call stays on that body's thread and `worker`, unless the
///   outer one left the whole pool free by being a single chain or a single index.
/// - Any thread may call. Calls from outside the pool take turns, so a body must not wait for one.
/// - Nothing is allocated, except by `run` for a graph larger than before.
class WorkerPool {
public:
    static constexpr unsigned max_threads = 1024;

    /// `threads` counts the caller; 0 means every core that the affinity mask and any cgroup CPU quota allow.
    /// Fails past `max_threads`, if a thread cannot start, or if it cannot be pinned.
    static Result<std::unique_ptr<WorkerPool>> create(unsigned threads = 0, Pinning pinning = Pinning::None);

    /// Joins the threads. No call may be in progress.
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    /// The number of workers, the caller included.
    unsigned threads() const;

    /// For the engine. Pins a thread that is not the pool's own where one more worker would go.
    Result<> pin_beside(std::thread& thread, Pinning pinning) const;

    /// For the engine. Runs every task once, each after its predecessors, and returns when all have ended. The first
    /// run after a change also prepares the graph, in time linear in its size. A single chain wakes no other thread.
    void run(detail::TaskGraph& graph, FunctionRef<void(detail::TaskId task, unsigned worker)> body);

    /// Runs every index in [0, count) once, in no set order, and returns when all have ended.
    void parallel_for(std::uint32_t count, FunctionRef<void(std::uint32_t index, unsigned worker)> body);

private:
    struct State;

    explicit WorkerPool(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace orrery
