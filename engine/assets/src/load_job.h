#pragma once

// The side of loading that other threads touch. All else in the store belongs to the thread that calls it.

#include "read_model.h"

#include <orrery/assets/assets.h>
#include <orrery/core/detail/slot_map.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

namespace orrery::detail {

/// What a path asks for.
struct Target {
    std::filesystem::path file; ///< Absolute.
    std::string name;           ///< The file's.
    std::string part;
    TypeKey type = nullptr; ///< The part's, if there is one.
    bool named_by_save = false;
};

Target target_of(const std::filesystem::path& root, const std::filesystem::path& path, TypeKey type);

Error out_of_memory(const std::filesystem::path& file);

/// Gives each name and type a handle, for as long as anyone claims it. So a loader can have the handle of an asset that
/// the store does not list yet. Any thread may call it.
class HandleTable {
public:
    std::uint64_t claim(const std::string& name, TypeKey type);
    void release(std::uint64_t bits);

private:
    using Names = std::map<std::pair<std::string, TypeKey>, std::uint64_t>;

    struct Claimed {
        Names::iterator name;
        std::size_t claims = 0;
    };

    std::mutex mutex_;
    Names names_;
    SlotMap<Claimed> slots_;
};

class IoThreads;

/// One run of a loader. The thread that runs it owns its results until `done`, and the store afterwards.
class LoadJob {
public:
    struct Order {
        std::filesystem::path root;
        std::filesystem::path file;
        std::shared_ptr<const AssetLoader> loader; ///< Null for a model.
        ModelLimits limits;
        /// The changed files behind a reload. One that is missing or empty is taken to be unfinished.
        std::vector<std::filesystem::path> triggers;
        /// Claims handles only while the store waits for it, so that the order of claims repeats.
        bool by_rule = false;
    };

    struct Dependency {
        Target target;
        std::uint64_t bits; ///< Claimed until `release_claims`.
    };

    LoadJob(Order job_order, HandleTable& handles, IoThreads& threads)
        : order(std::move(job_order)), handles_(handles), threads_(threads) {}
    ~LoadJob() { release_claims(); }
    LoadJob(const LoadJob&) = delete;
    LoadJob& operator=(const LoadJob&) = delete;

    bool done() const { return done_.load(std::memory_order_acquire); }
    float progress() const { return done() ? 1 : progress_.load(std::memory_order_relaxed); }
    void release_claims();

    const Order order;

    std::optional<Error> error;
    OwnedAsset value;
    std::optional<ModelContents> model;
    std::vector<std::filesystem::path> files; ///< Besides its own.
    std::vector<Dependency> dependencies;

private:
    friend class IoThreads;
    friend class orrery::LoadContext;

    void run();
    Result<> read();

    HandleTable& handles_;
    IoThreads& threads_;
    // The release in `IoThreads::run` pairs with the acquire in `done`, and publishes the results.
    std::atomic<bool> done_ = false;
    // Relaxed: these two guard nothing else.
    std::atomic<bool> cancelled_ = false;
    std::atomic<float> progress_ = 0;
    // Under the mutex of `IoThreads`.
    bool started_ = false;
    bool awaited_ = false;
};

/// Runs jobs in the order of submission. A thread starts only when a job finds none free.
class IoThreads {
public:
    IoThreads() = default;
    /// Cancel the jobs first.
    ~IoThreads();
    IoThreads(const IoThreads&) = delete;
    IoThreads& operator=(const IoThreads&) = delete;

    void submit(std::shared_ptr<LoadJob> job);
    void cancel(LoadJob& job);

    /// Returns once the job is done. Runs it here if nobody has begun it: the threads may all be waiting for a turn.
    void finish(LoadJob& job);

    /// For a job's own thread: waits until `finish` or `cancel` is called for it.
    void wait_for_turn(LoadJob& job);

    /// Returns once no thread has anything that it can do.
    void wait_until_idle();

private:
    static constexpr std::size_t most_threads = 4;

    void work();
    void run(LoadJob& job, std::unique_lock<std::mutex>& lock);

    std::mutex mutex_;
    std::condition_variable work_came_;
    std::condition_variable job_changed_;
    std::deque<std::shared_ptr<LoadJob>> queue_;
    std::vector<const LoadJob*> without_turn_;
    std::size_t busy_ = 0;
    bool stopping_ = false;
    std::vector<std::thread> threads_;
};

} // namespace orrery::detail
