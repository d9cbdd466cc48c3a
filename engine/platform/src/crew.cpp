#include "crew.h"

#include "os_thread.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <system_error>
#include <utility>

namespace orrery::detail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long a worker that sees no work keeps looking. About what a sleep and a wake-up cost, and enough to bridge the
// gap between the runs of a tick.
constexpr auto spin_time = 20us;

// The pause between two looks at a range, each of which costs its owner a cache miss.
constexpr auto glance = 500ns;

// How long a range must stand still before a worker that has no core to itself steps in.
constexpr auto stall_time = 250us;

void spin_for(std::chrono::nanoseconds time) {
    const Clock::time_point end = Clock::now() + time;
    while (Clock::now() < end) relax_cpu();
}

// Moving items costs both threads cache misses for as long as they work side by side, which tiny items never repay.
// So while the owner races through the range, it gets a few microseconds to start on all that was `seen` there.
bool owner_falls_behind(const WorkRange& range, Items seen) {
    constexpr int max_glances = 12;
    constexpr std::uint32_t racing = 3; // Items started per glance.
    for (int glances = 0; glances < max_glances; ++glances) {
        spin_for(glance);
        const std::uint32_t front = range.peek().begin;
        if (front < seen.begin || front >= seen.end) return false;
        if (front - std::exchange(seen.begin, front) < racing) break;
    }
    return true;
}

} // namespace

Crew::Crew(unsigned size, unsigned cores) : workers_(size), parking_(size, cores) {
    for (unsigned index = 0; index < size; ++index) workers_[index].index = index;
}

Crew::~Crew() {
    stopping_.store(true);
    for (unsigned index = 1; index < size(); ++index) parking_.wake(index);
    for (std::thread& thread : threads_) thread.join();
}

Result<> Crew::start() {
    threads_.reserve(size() - 1);
    for (unsigned index = 1; index < size(); ++index) {
        try {
            threads_.emplace_back([this, index] { serve(workers_[index], stopping_); });
        } catch (const std::system_error& error) {
            return Error{"cannot start thread " + std::to_string(index + 1) + " of " + std::to_string(size()) + ": " +
                         error.code().message()};
        }
        name_thread(threads_.back(), "orrery-" + std::to_string(index));
    }
    return {};
}

std::optional<unsigned> Crew::this_worker() const {
    const auto thread = std::ranges::find(threads_, std::this_thread::get_id(), &std::thread::get_id);
    if (thread == threads_.end()) return std::nullopt;
    return static_cast<unsigned>(thread - threads_.begin()) + 1;
}

void Crew::run(Job& job, Items first) {
    job_ = &job;
    ++job_number_;
    job_ended_.store(false, std::memory_order_relaxed);

    Worker& caller = workers_[0];
    if (first.size() > 1) {
        caller.stolen.assign({first.begin + 1, first.end});
        announce(first.size() - 1);
    }
    if (!job.work(caller, first.begin)) serve(caller, job_ended_);

    job_ = nullptr;
    job.rethrow_failure();
}

void Crew::serve(Worker& worker, const std::atomic<bool>& dismissed) {
    while (true) {
        parking_.start_search();
        const Items items = search(worker, dismissed);
        parking_.stop_search();
        if (items.empty()) return;

        worker.stolen.assign({items.begin + 1, items.end});
        // Others may have counted on this search and woken nobody, so it answers for their items too.
        announce(waiting_items());
        if (job_->work(worker, items.begin)) {
            job_ended_.store(true);
            parking_.wake(0);
        }
    }
}

// Returns stolen items, or nothing once `dismissed` is set.
Items Crew::search(const Worker& thief, const std::atomic<bool>& dismissed) {
    const auto worth_stealing = [&](const WorkRange& range, Items seen) {
        if (!parking_.crowded()) return owner_falls_behind(range, seen);
        parking_.stand_by(thief.index, stall_time, [&] { return dismissed.load(); });
        return range.peek().begin == seen.begin;
    };

    Clock::time_point bedtime = Clock::now() + spin_time;
    while (!dismissed.load()) {
        for (unsigned step = 1; step < size(); ++step) {
            Worker& victim = workers_[(thief.index + step) % size()];
            for (WorkRange* range : {&victim.stolen, &victim.readied}) {
                const Items seen = range->peek();
                if (seen.empty()) continue;
                const Items items = worth_stealing(*range, seen) ? range->take_half() : Items{};
                if (!items.empty()) return items;
                bedtime = Clock::now() + spin_time;
            }
        }
        if (Clock::now() < bedtime && !parking_.crowded()) {
            spin_for(glance);
        } else {
            parking_.park(thief.index, [&] { return dismissed.load() || waiting_items() != 0; });
            bedtime = Clock::now() + spin_time;
        }
    }
    return {};
}

// An estimate, since items move while it counts. But an item that waits in one place throughout is never missed.
std::uint32_t Crew::waiting_items() const {
    std::uint32_t items = 0;
    for (const Worker& worker : workers_) {
        items += std::min(worker.stolen.peek().size(), size()) + std::min(worker.readied.peek().size(), size());
    }
    return items;
}

} // namespace orrery::detail
