#include <orrery/platform/worker_pool.h>

#include "crew.h"
#include "graph_job.h"
#include "loop_job.h"
#include "pinning.h"
#include "task_plan.h"
#include "usable_cores.h"

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>

namespace orrery {
namespace {

// Edges only lead to later tasks, so this order suits a graph as well as a loop.
void run_in_order(std::uint32_t count, unsigned worker, detail::Body body) {
    for (std::uint32_t index = 0; index < count; ++index) body(index, worker);
}

} // namespace

struct WorkerPool::State {
    State(unsigned threads, unsigned cores) : crew(threads, cores) {}

    /// A call's place in the pool. A thread from outside waits to become worker 0, and stays so as long as this lives.
    struct Seat {
        unsigned worker = 0;
        /// Whether there are other workers, and they are not on a job that this call is nested in.
        bool can_share = false;
        std::unique_lock<std::recursive_mutex> turn;
    };

    Seat take_seat() {
        if (const std::optional<unsigned> worker = crew.this_worker()) return {.worker = *worker};
        std::unique_lock turn(callers);
        return {.can_share = crew.size() > 1 && !crew.busy(), .turn = std::move(turn)};
    }

    detail::Crew crew;
    detail::ReadyList ready;
    alignas(detail::cache_line) std::recursive_mutex callers;
};

Result<std::unique_ptr<WorkerPool>> WorkerPool::create(unsigned threads, Pinning pinning) {
    if (threads > max_threads) {
        return Error{"cannot start " + std::to_string(threads) + " threads: the limit is " +
                     std::to_string(max_threads)};
    }
    if (threads == 0) threads = std::min(detail::usable_cores(), max_threads);
    auto state = std::make_unique<State>(threads, detail::affinity_cores());
    if (const Result<> started = state->crew.start(); !started) return started.error();
    if (const Result<> pinned = detail::pin(state->crew.threads(), pinning); !pinned) return pinned.error();
    return std::unique_ptr<WorkerPool>(new WorkerPool(std::move(state)));
}

WorkerPool::WorkerPool(std::unique_ptr<State> state) : state_(std::move(state)) {}

WorkerPool::~WorkerPool() = default;

Result<> WorkerPool::pin_beside(std::thread& thread, Pinning pinning) const {
    return detail::pin({&thread, 1}, pinning, threads());
}

unsigned WorkerPool::threads() const {
    return state_->crew.size();
}

void WorkerPool::run(detail::TaskGraph& graph, FunctionRef<void(detail::TaskId task, unsigned worker)> body) {
    if (graph.size() == 0) return;
    detail::TaskPlan& plan = *graph.plan_;
    const State::Seat seat = state_->take_seat();

    // A graph that is running already has no counters to spare, but running in order needs none.
    const std::unique_lock counters(plan, std::try_to_lock);
    if (!seat.can_share || !counters) return run_in_order(plan.size(), seat.worker, body);

    plan.prepare();
    state_->ready.reserve(plan.size(), threads());
    if (plan.is_chain()) return run_in_order(plan.size(), seat.worker, body);

    detail::GraphJob job(plan, state_->ready, state_->crew, body);
    state_->crew.run(job, job.roots());
}

void WorkerPool::parallel_for(std::uint32_t count, FunctionRef<void(std::uint32_t index, unsigned worker)> body) {
    const State::Seat seat = state_->take_seat();
    if (!seat.can_share || count <= 1) return run_in_order(count, seat.worker, body);

    detail::LoopJob job(count, body);
    state_->crew.run(job, {0, count});
}

} // namespace orrery
