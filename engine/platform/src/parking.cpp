#include "parking.h"

namespace orrery::detail {
namespace {

// Each woken worker that finds more than it can do wakes as many again. So a large pool comes up as a tree, and
// nobody spends long on system calls with work in hand.
constexpr int wakes_per_announcement = 2;

} // namespace

Parking::Parking(unsigned workers, unsigned cores)
    : workers_(workers), cores_(cores), max_searching_(std::max(1U, std::min(workers, cores) / 2)), beds_(workers) {
    sleepers_.reserve(workers);
}

void Parking::sleep(unsigned worker, std::optional<std::chrono::microseconds> watch, FunctionRef<bool()> needed) {
    {
        const std::lock_guard lock(mutex_);
        if (watcher_.load() != nobody) watch.reset();
        if (watch) watcher_.store(worker);
        sleepers_.push_back(worker);
        parked_.fetch_add(1);
        stop_search();
    }
    Bell& bell = beds_[worker].bell;
    if (!needed()) {
        if (!watch) return bell.wait();
        if (bell.wait_for(*watch)) return;
    }
    // If another thread unparked this one first, its ring is on the way and must not be left for the next sleep.
    if (!unpark(worker)) bell.wait();
}

void Parking::wake(unsigned worker) {
    if (parked_.load() != 0 && unpark(worker)) beds_[worker].bell.ring();
}

void Parking::recruit(std::uint32_t items) {
    for (int woken = 0; woken < wakes_per_announcement; ++woken) {
        std::unique_lock lock(mutex_);
        if (!short_of_searchers(items)) return;
        const unsigned worker = unpark_at(sleepers_.end() - 1);
        lock.unlock();
        beds_[worker].bell.ring();
    }
}

bool Parking::unpark(unsigned worker) {
    const std::lock_guard lock(mutex_);
    const auto sleeper = std::ranges::find(sleepers_, worker);
    if (sleeper == sleepers_.end()) return false;
    unpark_at(sleeper);
    return true;
}

unsigned Parking::unpark_at(AlignedVector<unsigned>::iterator sleeper) {
    const unsigned worker = *sleeper;
    sleepers_.erase(sleeper);
    start_search();
    parked_.fetch_sub(1);
    if (watcher_.load() == worker) watcher_.store(nobody);
    return worker;
}

} // namespace orrery::detail
