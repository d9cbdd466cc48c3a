#include <orrery/schedule/async_world.h>

namespace orrery {
namespace {

Task<> await_tick(AsyncWorld world, std::uint64_t tick) {
    if (tick <= world.tick()) co_return;
    detail::TaskNode* const self = co_await detail::Self();
    detail::TickWait wait(self);
    wait.tick = tick;
    detail::runner_of(world).add(wait);
    co_await detail::Park();
}

/// Whoever holds it ends it.
Task<Entity> await_command(AsyncWorld /*world*/) {
    while (true) co_await detail::Park();
}

/// A command that answers a task with an entity. The task fails if the command goes without having done so, also
/// when it is discarded unrun. The first copy to run decides, so the one that rollback keeps does nothing.
class Answer {
public:
    explicit Answer(Task<Entity> task) : task_(std::move(task)) {}
    Answer(const Answer&) = default;
    Answer(Answer&&) noexcept = default;
    ~Answer() {
        if (!task_.done()) task_.node().end(TaskStatus::Failed, "the entity was not spawned");
    }

    void operator()(const World& world, Entity entity) const {
        if (task_.done() || !world.alive(entity)) return;
        task_.node().value = entity;
        task_.node().end(TaskStatus::Ready);
    }

private:
    Task<Entity> task_;
};

} // namespace

Task<> AsyncWorld::ticks(std::uint64_t count) const {
    return await_tick(*this, tick() + std::min(count, ~tick()));
}

Task<Entity> AsyncWorld::spawned(NewEntity entity) const {
    Task<Entity> task = await_command(*this);
    run(Answer(task), entity);
    return task;
}

namespace detail {

TaskRunner& runner_of(const AsyncWorld& world) {
    return *world.runner_;
}

Assets& assets_of(TaskRunner& runner) {
    return runner.world.resource<Assets>();
}

Task<> await_asset(AsyncWorld world, std::uint64_t bits) {
    TaskRunner& runner = runner_of(world);
    if (assets_of(runner).state(bits) == LoadState::Loading) {
        TaskNode* const self = co_await Self();
        AssetWait wait(self);
        wait.bits = bits;
        runner.add(wait);
        co_await Park();
    }
    const LoadState state = assets_of(runner).state(bits);
    if (state == LoadState::Failed) co_await world.fail(assets_of(runner).error(bits));
    if (state == LoadState::Absent) co_await End(TaskStatus::Cancelled, std::string());
}

void watch_tasks(TaskNode* self, std::span<TaskNode* const> tasks, std::span<Link> waits) {
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        waits[index].task = self;
        if (!tasks[index]->ended()) tasks[index]->waiters.push_back(waits[index]);
    }
}

std::size_t first_ended(std::span<TaskNode* const> tasks) {
    return std::ranges::find_if(tasks, &TaskNode::ended) - tasks.begin();
}

AllTasks::AllTasks(TaskNode* self, std::span<TaskNode* const> tasks, std::span<Link> waits)
    : self_(*self), tasks_(tasks) {
    watch_tasks(self, tasks, waits);
    self_.let_down = unready() != nullptr;
}

bool AllTasks::decided() {
    while (ended_ < tasks_.size() && tasks_[ended_]->ended()) ++ended_;
    return ended_ == tasks_.size() || self_.let_down;
}

const TaskNode* AllTasks::unready() const {
    const auto found = std::ranges::find_if(
        tasks_, [](const TaskNode* task) { return task->ended() && task->status != TaskStatus::Ready; });
    return found == tasks_.end() ? nullptr : *found;
}

Deadline::Deadline(TaskRunner& runner, TaskNode* self, std::uint64_t due) : TickWait(self) {
    tick = due;
    deadline = true;
    runner.add(*this);
}

} // namespace detail
} // namespace orrery
