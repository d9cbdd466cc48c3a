#pragma once

#include <orrery/schedule/detail/task_runner.h>
#include <orrery/schedule/task.h>
#include <orrery/world/watch.h>

#include <tuple>

namespace orrery {

class Tasks;

/// What a task has of the world: it reads copies, changes things through commands, which are applied when this phase
/// boundary's tasks have run, and waits. Each wait is a task that has already begun, so nothing that happens before it
/// is awaited is lost. Use it on the app's thread, where the world may be used directly.
class AsyncWorld : public Commands {
public:
    explicit AsyncWorld(detail::TaskRunner& runner) : Commands(runner.commands), runner_(&runner) {}

    /// The tick that is being run, or else the last.
    std::uint64_t tick() const { return runner_->tick; }
    bool alive(Entity entity) const { return read().alive(entity); }

    template <class T>
    std::optional<T> get(Entity entity) const {
        const T* const found = read().get<T>(entity);
        return found ? std::optional(*found) : std::nullopt;
    }

    /// For all other reading. Keep no pointer or reference from it across a `co_await`.
    const World& read() const { return runner_->world; }

    using Commands::spawn;
    template <class Asset, class... Components>
    NewEntity spawn(const AssetHold<Asset>& asset, const Transform& placement, Components... components) const {
        return spawn(asset.handle(), placement, std::move(components)...);
    }

    /// Sends an event, as a command.
    template <class T>
    void send(const T& event) const {
        run([events = &runner_->events, event](World&) { events->send(event); });
    }

    /// `co_await world.fail("why")` ends the task as failed.
    [[nodiscard]] detail::End fail(std::string reason) const { return {TaskStatus::Failed, std::move(reason)}; }

    // Waits

    /// Ready at the start of the tick that is `count` after this one.
    Task<> ticks(std::uint64_t count) const;

    /// Requests an asset, and is ready at the start of the tick at which it arrives, or fails with the reason.
    template <class T>
    Task<AssetHold<T>> load(const std::filesystem::path& path) const;

    /// The next event of a type; the next that `accept(event)` agrees to; or the next whose `target` is an entity.
    /// It is one that is delivered after this call, but a task that waits again at once misses none in between.
    template <class T>
    Task<T> next() const {
        return next<T>([](const T&) { return true; });
    }
    template <class T, std::predicate<const T&> Accept>
    Task<T> next(Accept accept) const {
        return wait_for_event<T>({}, std::move(accept));
    }
    template <Targeted T>
    Task<T> next(Entity target) const {
        return wait_for_event<T>(target, [target](const T& event) { return event.target == target; });
    }

    /// The handle of an entity that this task has just spawned. Fails if the command was dropped or refused.
    Task<Entity> spawned(NewEntity entity) const;

    // These end as the first of their tasks does that decides the matter, and let go of the others.

    /// Every value, with `std::monostate` for a task that has none; or the first failure or cancellation.
    template <class... T>
    Task<std::tuple<detail::ValueOf<T>...>> all_of(Task<T>... tasks) const;
    template <class T>
    Task<std::vector<detail::ValueOf<T>>> all_of(std::vector<Task<T>> tasks) const;

    /// The first to end; `index()` says which. Of several at once, the first that is listed.
    template <class... T>
    Task<std::variant<detail::ValueOf<T>...>> any_of(Task<T>... tasks) const;

    /// The task's outcome, unless `count` ticks pass first: it then counts as cancelled, and `timed_out`.
    template <class T>
    Task<T> timeout(std::uint64_t count, Task<T> task) const;

private:
    friend detail::TaskRunner& detail::runner_of(const AsyncWorld& world);

    template <class T, class Accept>
    Task<T> wait_for_event(Entity target, Accept accept) const;

    detail::TaskRunner* runner_;
};

namespace detail {

// clang-format off
template <class... T> inline constexpr bool lasts_one_call<Query<T...>> = true;
template <class Event, class... T> inline constexpr bool lasts_one_call<Inbox<Event, T...>> = true;
template <class T> inline constexpr bool lasts_one_call<Lookup<T>> = true;
template <class T> inline constexpr bool lasts_one_call<Lazy<T>> = true;
template <class T> inline constexpr bool lasts_one_call<Edit<T>> = true;
template <class T> inline constexpr bool lasts_one_call<Removed<T>> = true;
template <class T> inline constexpr bool lasts_one_call<Reader<T>> = true;
template <class T> inline constexpr bool lasts_one_call<Writer<T>> = true;
template <> inline constexpr bool lasts_one_call<Commands> = true;
template <> inline constexpr bool lasts_one_call<Tasks> = true;
template <> inline constexpr bool lasts_one_call<NewEntity> = true;
// clang-format on

// Every parameter of these is a copy that lives in the frame.
// NOLINTBEGIN(performance-unnecessary-value-param)

/// Ready once the asset is.
Task<> await_asset(AsyncWorld world, std::uint64_t bits);
Assets& assets_of(TaskRunner& runner);

/// Has the end of each task wake `self`. `waits` has a link for each.
void watch_tasks(TaskNode* self, std::span<TaskNode* const> tasks, std::span<Link> waits);
/// The position of the first that has ended; else their number.
std::size_t first_ended(std::span<TaskNode* const> tasks);

/// Follows tasks until all are ready or one cannot be. Each end costs the same, however many there are.
class AllTasks {
public:
    AllTasks(TaskNode* self, std::span<TaskNode* const> tasks, std::span<Link> waits);

    bool decided();
    /// The first that has ended without a value, or null.
    const TaskNode* unready() const;

private:
    TaskNode& self_;
    std::span<TaskNode* const> tasks_;
    std::size_t ended_ = 0; // All before this position have.
};

template <class T>
Task<AssetHold<T>> hold_when_ready(AsyncWorld /*world*/, AssetHold<T> asset, Task<> arrival) {
    const Outcome<> arrived = co_await arrival;
    if (!arrived) co_await End(arrival.node());
    co_return std::move(asset);
}

template <class T, class Accept>
Task<T> await_event(AsyncWorld /*world*/, EventOrder order, Accept accept) {
    std::optional<T> found;
    const auto take = [&](const void* event) {
        if (accept(*static_cast<const T*>(event))) found.emplace(*static_cast<const T*>(event));
        return found.has_value();
    };
    TaskNode* const self = co_await Self();
    EventWait wait(self, order, take);
    co_await Park();
    co_return *found;
}

template <class... T>
Task<std::tuple<ValueOf<T>...>> await_all(AsyncWorld /*world*/, Task<T>... tasks) {
    TaskNode* const self = co_await Self();
    const std::array<TaskNode*, sizeof...(T)> nodes{&tasks.node()...};
    std::array<Link, sizeof...(T)> waits;
    AllTasks all(self, nodes, waits);
    while (!all.decided()) co_await Park();
    if (const TaskNode* const unready = all.unready()) co_await End(*unready);
    co_return std::tuple<ValueOf<T>...>(*tasks.node().take()...);
}

template <class T>
Task<std::vector<ValueOf<T>>> await_every(AsyncWorld /*world*/, std::vector<Task<T>> tasks) {
    TaskNode* const self = co_await Self();
    std::vector<TaskNode*> nodes(tasks.size());
    std::ranges::transform(tasks, nodes.begin(), [](const Task<T>& task) { return &task.node(); });
    std::vector<Link> waits(tasks.size());
    AllTasks all(self, nodes, waits);
    while (!all.decided()) co_await Park();
    if (const TaskNode* const unready = all.unready()) co_await End(*unready);
    std::vector<ValueOf<T>> values;
    values.reserve(tasks.size());
    for (const Task<T>& task : tasks) values.push_back(*task.node().take());
    co_return std::move(values);
}

template <class Variant, std::size_t... Index, class... T>
Variant take_value(std::size_t winner, std::index_sequence<Index...> /*indices*/, const Task<T>&... tasks) {
    std::optional<Variant> value;
    ((Index == winner ? void(value.emplace(std::in_place_index<Index>, *tasks.node().take())) : void()), ...);
    return *std::move(value);
}

template <class... T>
Task<std::variant<ValueOf<T>...>> await_first(AsyncWorld /*world*/, Task<T>... tasks) {
    TaskNode* const self = co_await Self();
    const std::array<TaskNode*, sizeof...(T)> nodes{&tasks.node()...};
    std::array<Link, sizeof...(T)> waits;
    watch_tasks(self, nodes, waits);
    if (first_ended(nodes) == nodes.size()) co_await Park();
    const std::size_t winner = first_ended(nodes);
    if (nodes[winner]->status != TaskStatus::Ready) co_await End(*nodes[winner]);
    co_return take_value<std::variant<ValueOf<T>...>>(winner, std::index_sequence_for<T...>(), tasks...);
}

/// Wakes a task when all else has run at the start of a tick, so that what ends at the last moment is in time.
struct Deadline : TickWait {
    Deadline(TaskRunner& runner, TaskNode* self, std::uint64_t due);
};

template <class T>
Task<T> await_in_time(AsyncWorld world, std::uint64_t due, Task<T> task) {
    TaskNode* const self = co_await Self();
    if (!task.done()) {
        Link wait(self);
        task.node().waiters.push_back(wait);
        const Deadline deadline(runner_of(world), self, due);
        co_await Park();
    }
    if (!task.done()) co_await End(TaskStatus::Cancelled, std::string(), true);
    if (task.node().status != TaskStatus::Ready) co_await End(task.node());
    if constexpr (!std::is_void_v<T>) co_return *task.node().take();
}

/// Keeps a lambda's captures alive for as long as its coroutine runs.
template <class Function, class... Arguments>
Task<> launch(AsyncWorld world, Function function, Arguments... arguments) {
    const auto task = function(world, std::move(arguments)...);
    const auto outcome = co_await task;
    if (!outcome) co_await End(task.node());
}

// NOLINTEND(performance-unnecessary-value-param)

} // namespace detail

/// As a system's parameter: starts tasks, as commands.
class Tasks {
public:
    Tasks(Commands commands, AsyncWorld world) : commands_(commands), world_(world) {}

    /// Runs `function(AsyncWorld, arguments...)` as a detached task, from the end of this phase.
    template <std::move_constructible Function, class... Arguments>
        requires(!std::convertible_to<Function, CommandTarget>)
    void start(Function function, Arguments... arguments) const {
        commands_.run(
            [world = world_, function = std::move(function), ... arguments = std::move(arguments)](World&) mutable {
                detail::launch(world, std::move(function), std::move(arguments)...).detach();
            });
    }

    /// Runs `function(AsyncWorld, owner, arguments...)` until it ends or its owner does.
    template <class Function, class... Arguments>
    void start(CommandTarget owner, Function function, Arguments... arguments) const {
        commands_.run(
            [world = world_, function = std::move(function),
             ... arguments = std::move(arguments)](World&, Entity entity) mutable {
                detail::launch(world, std::move(function), entity, std::move(arguments)...).owned_by(entity).detach();
            },
            owner);
    }

private:
    Commands commands_;
    AsyncWorld world_;
};

template <class T>
Task<AssetHold<T>> AsyncWorld::load(const std::filesystem::path& path) const {
    const AssetHold<T> asset = detail::assets_of(*runner_).request<T>(path);
    return detail::hold_when_ready(*this, asset, detail::await_asset(*this, asset.bits()));
}

template <class T, class Accept>
Task<T> AsyncWorld::wait_for_event(Entity target, Accept accept) const {
    detail::TargetOf target_of = nullptr;
    if constexpr (Targeted<T>) target_of = detail::target_of<T>;
    const detail::EventOrder order = runner_->order_event(detail::event_type<T>(), target_of, target);
    return detail::await_event<T>(*this, order, std::move(accept));
}

template <class... T>
Task<std::tuple<detail::ValueOf<T>...>> AsyncWorld::all_of(Task<T>... tasks) const {
    return detail::await_all(*this, std::move(tasks)...);
}

template <class T>
Task<std::vector<detail::ValueOf<T>>> AsyncWorld::all_of(std::vector<Task<T>> tasks) const {
    return detail::await_every(*this, std::move(tasks));
}

template <class... T>
Task<std::variant<detail::ValueOf<T>...>> AsyncWorld::any_of(Task<T>... tasks) const {
    return detail::await_first(*this, std::move(tasks)...);
}

template <class T>
Task<T> AsyncWorld::timeout(std::uint64_t count, Task<T> task) const {
    return detail::await_in_time(*this, tick() + std::min(count, ~tick()), std::move(task));
}

} // namespace orrery
