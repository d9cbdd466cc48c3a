#pragma once

#include <orrery/assets/assets.h>
#include <orrery/events/detail/bus.h>
#include <orrery/schedule/detail/task_node.h>
#include <orrery/schedule/inbox.h>
#include <orrery/world/commands.h>

#include <list>

namespace orrery::detail {

struct TickWait : Link {
    using Link::Link;
    std::uint64_t tick = 0;
    bool deadline = false;
};

struct AssetWait : Link {
    using Link::Link;
    std::uint64_t bits = 0;
};

/// The tasks that wait for one type of event.
struct EventWaits {
    EventWaits(EventLog& log, TargetOf target) : cursor(log), target_of(target) {}

    /// The list for a target, which it shares with others; or for any event, if `target` is null.
    Link& list(Entity target);

    EventCursor cursor;
    TargetOf target_of;
    Link any;
    std::vector<Link> by_target;
    std::size_t count = 0;
    std::uint64_t next = 0; ///< While events are offered: the number of the next one.
    /// How far repeated ticks have raised the numbers of the same events. Waits count from here.
    std::uint64_t base = 0;
    std::uint64_t delivered_before_repeat = 0;
};

/// What a wait for an event has settled by the time that its task begins.
struct EventOrder {
    EventWaits* waits;
    Entity target;
    std::uint64_t first; ///< The events before this number are older than the wait.
};

struct EventWait : Link {
    EventWait(TaskNode* self, const EventOrder& placed, FunctionRef<bool(const void* event)> take);
    ~EventWait() { --order.waits->count; }

    EventOrder order;
    FunctionRef<bool(const void* event)> offer; ///< Takes the event, or declines it.
};

/// The commands that tasks had applied in one tick. It must not outlive their runner.
struct TaskLog {
    void clear();

    /// By the number of the phase boundary within the tick.
    std::vector<std::unique_ptr<CommandList>> boundaries;
    bool whole = true; ///< False if a command could not be copied.
};

/// Runs the tasks of one schedule. Waits are woken only here, on the app's thread, so none can lose its wake-up.
class TaskRunner {
public:
    TaskRunner(World& target, Events& channels);
    /// Cancels every task.
    ~TaskRunner();
    TaskRunner(const TaskRunner&) = delete;
    TaskRunner& operator=(const TaskRunner&) = delete;

    /// A phase boundary: resumes the tasks whose waits are over, and applies their commands. At the start of a tick,
    /// `new_tick` is that tick. Fails if a task has failed that nothing refers to.
    Result<> run(CommandReport& report, std::optional<std::uint64_t> new_tick = {});

    /// Cancels the tasks whose owner has ended, or whose world has been restored. A restore also discards the commands
    /// that wait, since they name the entities of the world that was.
    void cancel_orphans();
    void cancel_all();

    /// If its tick has begun, wakes it at this phase boundary.
    void add(TickWait& wait);
    void add(AssetWait& wait) { assets_.push_back(wait); }
    EventOrder order_event(EventType type, TargetOf target_of, Entity target);

    std::size_t count() const { return count_; }

    /// Tells what tasks do from now on from what they have done.
    std::uint64_t mark() { return ++mark_; }
    /// The world has been restored to what it was at `mark`. Cancels the tasks that have run since, and takes back
    /// the outcomes of those that have ended since.
    void give_up_since(std::uint64_t mark);

    /// While set, no task runs or begins, and `run` applies the commands in `log`. The world may be restored meanwhile.
    void set_repeating(bool repeating);
    bool repeating() const { return repeating_; }

    World& world;
    Events& events;
    CommandMemory memory;
    CommandList commands{memory};
    std::uint64_t tick = 0;
    TaskLog* log = nullptr; ///< If set, it keeps the commands of the tick.

private:
    friend class TaskNode;
    friend void* allocate_for_task(TaskRunner& runner, std::size_t size);
    friend void free_for_task(void* memory) noexcept;
    struct Pool;

    void apply_commands(CommandReport& report, std::size_t boundary);
    void repeat(CommandReport& report, std::size_t boundary);
    void drop_echoes();
    void adopt_epoch();
    void resume_ready();
    void wake_for_tick(bool deadlines);
    void resume_for_events();
    void offer_events(EventWaits& waits);
    void cancel_if(FunctionRef<bool(const TaskNode&)> doomed);

    Pool* pool_; // It frees itself, after the runner and every `Task` have gone.
    Link all_;
    Link ended_; // Those that something still refers to.
    Link ready_;
    Link assets_;
    Link overdue_; // Deadlines that were due when they were set.
    std::array<Link, 256> wheel_;
    std::list<EventWaits> event_waits_; // By name, so that it does not matter which was waited for first.
    bool offering_ = false;
    std::size_t count_ = 0;
    std::uint64_t ended_seen_ = 0;
    std::uint64_t epoch_seen_;
    Result<> failure_;
    std::uint64_t mark_ = 0;
    std::size_t boundary_ = 0;
    CommandList set_aside_{memory}; // Those that wait for the end of a repeat.
    bool repeating_ = false;
    bool any_echo_ = false;
};

} // namespace orrery::detail
