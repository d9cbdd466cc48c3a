#include "jolt.h"

#include <orrery/platform/worker_pool.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>
#include <bit>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

namespace orrery::detail {
namespace {

struct StartUp {
    std::mutex mutex;
    unsigned users = 0;
    std::unique_ptr<JPH::Factory> factory; ///< Null if the program started Jolt itself.
};

StartUp& start_up() {
    static StartUp shared;
    return shared;
}

/// Jolt queues the first jobs of a step and then waits for all of them. So nothing runs before that wait, which lends
/// the pool's workers to the queue until it has run dry.
///
/// Every job passes through the mutex when it is made, taken and finished, and is destroyed only after the step. That
/// is an order which ThreadSanitizer sees, unlike the counts of references and dependencies inside the library.
class PoolJobs final : public JPH::JobSystem {
public:
    void begin(WorkerPool& workers, unsigned concurrency) {
        workers_ = &workers;
        concurrency_ = concurrency;
    }

    /// Jolt holds no handle any more.
    void end() {
        for (std::size_t index = 0; index < used_; ++index) jobs_[index]->reset();
        used_ = next_ = 0;
        queue_.clear();
    }

    int GetMaxConcurrency() const override { return static_cast<int>(concurrency_); }

    JobHandle CreateJob(const char* name, JPH::ColorArg color, const JobFunction& function,
                        JPH::uint32 dependencies) override {
        std::unique_lock lock(mutex_);
        if (used_ == jobs_.size()) jobs_.push_back(std::make_unique<std::optional<Job>>());
        Job& job = jobs_[used_++]->emplace(name, color, this, function, dependencies);
        JobHandle handle(&job);
        lock.unlock();
        if (dependencies == 0) QueueJob(&job);
        return handle;
    }

    Barrier* CreateBarrier() override { return &barrier_; }
    void DestroyBarrier(Barrier* /*barrier*/) override {}

    void WaitForJobs(Barrier* /*barrier*/) override {
        if (concurrency_ == 1) return drain();
        workers_->parallel_for(concurrency_, [&](std::uint32_t /*index*/, unsigned /*worker*/) { drain(); });
    }

private:
    /// A step has one barrier, which holds every job.
    struct WholeStep final : Barrier {
        void AddJob(const JobHandle& /*job*/) override {}
        void AddJobs(const JobHandle* /*jobs*/, JPH::uint /*count*/) override {}
        void OnJobFinished(Job* /*job*/) override {}
    };

    void QueueJob(Job* job) override { QueueJobs(&job, 1); }

    void QueueJobs(Job** jobs, JPH::uint count) override {
        {
            const std::scoped_lock lock(mutex_);
            queue_.insert(queue_.end(), jobs, jobs + count);
        }
        for (JPH::uint index = 0; index < count; ++index) changed_.notify_one();
    }

    void FreeJob(Job* /*job*/) override {}

    /// Sleeps only while another worker runs a job, so any number of workers finish the step, in turn or together.
    void drain() {
        std::unique_lock lock(mutex_);
        for (;;) {
            changed_.wait(lock, [&] { return next_ < queue_.size() || running_ == 0; });
            if (next_ == queue_.size()) break;
            Job* const job = queue_[next_++];
            ++running_;
            lock.unlock();
            job->Execute();
            lock.lock();
            --running_;
        }
        changed_.notify_all();
    }

    WorkerPool* workers_ = nullptr;
    unsigned concurrency_ = 1;
    WholeStep barrier_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<std::unique_ptr<std::optional<Job>>> jobs_;
    std::vector<Job*> queue_;
    std::size_t used_ = 0;
    std::size_t next_ = 0;
    unsigned running_ = 0;
};

/// Jolt's jobs take turns with this, ordered by their counts of dependencies. A job lowers those before it has
/// finished, and inside the library, so it takes a mutex for ThreadSanitizer to see the order. A step allocates a few
/// dozen times.
class Scratch final : public JPH::TempAllocator {
public:
    explicit Scratch(std::uint32_t bytes) : stack_(bytes) {}

    void* Allocate(JPH::uint size) override {
        const std::scoped_lock lock(mutex_);
        return stack_.Allocate(size);
    }

    void Free(void* address, JPH::uint size) override {
        const std::scoped_lock lock(mutex_);
        stack_.Free(address, size);
    }

private:
    std::mutex mutex_;
    JPH::TempAllocatorImplWithMallocFallback stack_;
};

/// Triggers take no part in a step.
bool trees_meet(unsigned first, unsigned second) {
    constexpr auto moving = static_cast<unsigned>(Tree::Moving);
    return std::max(first, second) == moving;
}

struct Trees final : JPH::BroadPhaseLayerInterface {
    JPH::uint GetNumBroadPhaseLayers() const override { return 3; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
        return JPH::BroadPhaseLayer(static_cast<JPH::BroadPhaseLayer::Type>(layer));
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char* GetBroadPhaseLayerName(JPH::BroadPhaseLayer /*layer*/) const override { return "Orrery"; }
#endif
};

struct BodyAgainstTree final : JPH::ObjectVsBroadPhaseLayerFilter {
    bool ShouldCollide(JPH::ObjectLayer layer, JPH::BroadPhaseLayer tree) const override {
        return trees_meet(layer, tree.GetValue());
    }
};

struct BodyAgainstBody final : JPH::ObjectLayerPairFilter {
    bool ShouldCollide(JPH::ObjectLayer first, JPH::ObjectLayer second) const override {
        return trees_meet(first, second);
    }
};

class LayerFilter final : public JPH::GroupFilter {
public:
    explicit LayerFilter(const LayerTable& table) : table_(table) {}

    bool CanCollide(const JPH::CollisionGroup& first, const JPH::CollisionGroup& second) const override {
        return table_.meet(first.GetGroupID(), second.GetGroupID());
    }

private:
    const LayerTable& table_;
};

} // namespace

JoltUse::JoltUse() {
    StartUp& shared = start_up();
    const std::scoped_lock lock(shared.mutex);
    if (shared.users++ > 0 || JPH::Factory::sInstance) return;
    JPH::RegisterDefaultAllocator();
    shared.factory = std::make_unique<JPH::Factory>();
    JPH::Factory::sInstance = shared.factory.get();
    JPH::RegisterTypes();
}

JoltUse::~JoltUse() {
    StartUp& shared = start_up();
    const std::scoped_lock lock(shared.mutex);
    if (--shared.users > 0 || !shared.factory) return;
    JPH::UnregisterTypes();
    JPH::Factory::sInstance = nullptr;
    shared.factory.reset();
}

void LayerTable::set(const std::array<std::uint32_t, 32>& ignored) {
    for (unsigned layer = 0; layer < 32; ++layer) {
        met_[layer] = ~ignored[layer];
        for (unsigned other = 0; other < 32; ++other) met_[layer] &= ~((ignored[other] >> layer & 1) << other);
    }
}

bool LayerTable::meet(std::uint32_t layers, std::uint32_t others) const {
    for (; layers != 0; layers &= layers - 1) {
        if ((met_[std::countr_zero(layers)] & others) != 0) return true;
    }
    return false;
}

struct JoltWorld::State {
    State(std::uint32_t scratch_bytes, const LayerTable& layers)
        : filter(new LayerFilter(layers)), scratch(scratch_bytes) {}

    Trees trees;
    BodyAgainstTree body_against_tree;
    BodyAgainstBody body_against_body;
    JPH::Ref<JPH::GroupFilter> filter;
    Scratch scratch;
    PoolJobs jobs;
    JPH::PhysicsSystem system;
};

// A step takes room for every contact that it may find, and touches only what it uses.
JoltWorld::JoltWorld(std::uint32_t max_bodies, std::uint32_t max_pairs, std::uint32_t max_contacts,
                     const LayerTable& layers)
    : state_(std::make_unique<State>((4U << 20) + max_contacts * 1024, layers)) {
    // Few, because a step holds them all, and ThreadSanitizer follows no more than 64 locks on a thread.
    constexpr unsigned body_mutexes = 8;
    // The broad phase has nodes in proportion to this number, and aborts when they run out. See `flush`.
    const std::uint32_t room = 2 * max_bodies + 1024;
    // Its hash tables are cleared four buckets at a time, also if they have fewer.
    constexpr std::uint32_t least = 4;
    state_->system.Init(room, body_mutexes, std::max(max_pairs, least), std::max(max_contacts, least), state_->trees,
                        state_->body_against_tree, state_->body_against_body);
}

JoltWorld::~JoltWorld() = default;

JPH::PhysicsSystem& JoltWorld::system() const {
    return state_->system;
}

JPH::TempAllocator& JoltWorld::scratch() const {
    return state_->scratch;
}

JPH::CollisionGroup JoltWorld::group(std::uint32_t layers) const {
    return {state_->filter, layers, 0};
}

JPH::EPhysicsUpdateError JoltWorld::update(float seconds, std::uint32_t sub_steps, WorkerPool& workers) {
    // With fewer than this each, waking a worker costs more than it saves.
    constexpr unsigned bodies_per_worker = 32;
    const unsigned awake = state_->system.GetNumActiveBodies(JPH::EBodyType::RigidBody);
    state_->jobs.begin(workers, std::clamp(awake / bodies_per_worker, 1U, std::min(workers.threads(), 32U)));
    const JPH::EPhysicsUpdateError error =
        state_->system.Update(seconds, static_cast<int>(sub_steps), &state_->scratch, &state_->jobs);
    state_->jobs.end();
    return error;
}

} // namespace orrery::detail
