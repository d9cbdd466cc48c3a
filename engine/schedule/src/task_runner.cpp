#include <orrery/schedule/detail/task_runner.h>

#include <orrery/world/detail/world_access.h>

#include <memory_resource>

namespace orrery::detail {
namespace {

template <class Wait, class Over>
void wake_if(Link& list, Over over) {
    for (Link* link = &list.next(); link != &list;) {
        Link& wait = *std::exchange(link, &link->next());
        if (over(static_cast<Wait&>(wait))) TaskNode::wake(wait);
    }
}

} // namespace

struct TaskRunner::Pool {
    struct alignas(std::max_align_t) Header {
        Pool* pool;
        std::size_t size;
    };

    void release() {
        if (--users == 0) delete this;
    }

    std::pmr::unsynchronized_pool_resource memory{{.largest_required_pool_block = 1 << 16},
                                                  std::pmr::new_delete_resource()};
    std::size_t users = 1;
};

void* allocate_for_task(TaskRunner& runner, std::size_t size) {
    using Header = TaskRunner::Pool::Header;
    ORRERY_CHECK(!WorldAccess::systems_running(runner.world),
                 "a running system cannot call a task; take Tasks as a parameter, and start it with that");
    Header* const header = ::new (runner.pool_->memory.allocate(sizeof(Header) + size)) Header{runner.pool_, size};
    ++runner.pool_->users;
    return header + 1;
}

void free_for_task(void* memory) noexcept {
    using Header = TaskRunner::Pool::Header;
    Header* const header = static_cast<Header*>(memory) - 1;
    TaskRunner::Pool* const pool = header->pool;
    pool->memory.deallocate(header, sizeof(Header) + header->size);
    pool->release();
}

TaskNode::TaskNode(TaskRunner& runner, std::coroutine_handle<> frame)
    : runner_(runner), frame_(frame), epoch_(runner.world.epoch()), touched_(runner.mark_), echo_(runner.repeating_) {
    runner.any_echo_ |= echo_;
    runner.all_.push_back(among_all_);
    runner.ready_.push_back(among_ready_);
    ++runner.count_;
}

void TaskNode::release() {
    if (--references_ > 0) return;
    if (!ended()) return end(TaskStatus::Cancelled); // Which comes back here.
    void* const memory = dynamic_cast<void*>(this);
    this->~TaskNode();
    free_for_task(memory);
}

void TaskNode::end(TaskStatus outcome, std::string reason) {
    if (std::exchange(decided_, true)) return;
    ORRERY_CHECK(!WorldAccess::systems_running(runner_.world), "a running system cannot end a task; use commands.run");
    status = outcome;
    error.message = std::move(reason);
    if (!running_) finish();
}

void TaskNode::finish() {
    if (!std::exchange(detached_, false)) retain(); // Its locals may hold the last other reference.
    touched_ = runner_.mark_;
    runner_.ended_.push_back(among_all_);
    among_ready_.unlink();
    --runner_.count_;
    std::exchange(frame_, {}).destroy();
    while (!waiters.alone()) {
        waiters.next().task->let_down |= status != TaskStatus::Ready;
        wake(waiters.next());
    }
    release();
}

void TaskNode::resume() {
    retain();
    started_ = running_ = true;
    touched_ = runner_.mark_;
    frame_.resume();
    running_ = false;
    if (decided_) {
        const bool unheard = detached_ && references_ == 2;
        if (status == TaskStatus::Failed && unheard && runner_.failure_) runner_.failure_ = error;
        finish();
    }
    release();
}

void TaskNode::own(Entity owner) {
    if (decided_) return;
    ORRERY_CHECK(!owner_, "a task has one owner");
    owner_ = owner;
    touched_ = runner_.mark_;
    if (!runner_.world.alive(owner)) end(TaskStatus::Cancelled);
}

void TaskNode::detach() {
    if (!ended() && !std::exchange(detached_, true)) retain();
}

void TaskNode::wake(Link& wait) {
    wait.unlink();
    // A frame that is being destroyed may let go of a task that it still waits for.
    if (TaskNode& task = *wait.task; !task.ended() && task.among_ready_.alone())
        task.runner_.ready_.push_back(task.among_ready_);
}

Link& EventWaits::list(Entity target) {
    constexpr std::size_t lists = 4096;
    if (!target) return any;
    if (by_target.empty()) by_target = std::vector<Link>(lists);
    return by_target[target.index() % lists];
}

EventWait::EventWait(TaskNode* self, const EventOrder& placed, FunctionRef<bool(const void*)> take)
    : Link(self), order(placed), offer(take) {
    order.waits->list(order.target).push_back(*this);
    ++order.waits->count;
}

TaskRunner::TaskRunner(World& target, Events& channels)
    : world(target), events(channels), pool_(new Pool), epoch_seen_(target.epoch()) {}

TaskRunner::~TaskRunner() {
    cancel_all();
    pool_->release();
}

void TaskRunner::cancel_all() {
    cancel_if([](const TaskNode& task) { return !task.decided_; });
    commands.clear();
}

void TaskRunner::cancel_if(FunctionRef<bool(const TaskNode&)> doomed) {
    // Each cancellation may end any other task, so the place in the list is kept by a link of its own.
    Link place;
    for (Link* link = &all_.next(); link != &all_;) {
        if (!link->task || !doomed(*link->task)) {
            link = &link->next();
            continue;
        }
        link->push_back(place);
        link->task->end(TaskStatus::Cancelled);
        link = &place.next();
    }
}

void TaskRunner::cancel_orphans() {
    if (repeating_) return; // An owner that is absent now may be there by the end.
    const std::uint64_t ended = WorldAccess::ended(world);
    const bool any_ended = std::exchange(ended_seen_, ended) != ended;
    const bool restored = std::exchange(epoch_seen_, world.epoch()) != world.epoch();
    if (!restored && !any_ended) return;
    cancel_if([&](const TaskNode& task) {
        return !task.decided_ && (task.epoch_ != epoch_seen_ || (task.owner_ && !world.alive(task.owner_)));
    });
    if (restored) commands.clear(); // Afterwards, since the tasks' locals may have added some.
}

void TaskRunner::add(TickWait& wait) {
    if (wait.tick > tick) return wheel_[wait.tick % wheel_.size()].push_back(wait);
    wait.deadline ? overdue_.push_back(wait) : TaskNode::wake(wait);
}

EventOrder TaskRunner::order_event(EventType type, TargetOf target_of, Entity target) {
    const auto key_of = [](const EventWaits& known) { return known.cursor.log().type().key; };
    auto waits = std::ranges::find(event_waits_, type.key, key_of);
    if (waits == event_waits_.end()) {
        const auto later = std::ranges::find_if(
            event_waits_, [&](const EventWaits& known) { return key_of(known)->name > type.key->name; });
        waits = event_waits_.emplace(later, events.bus().log(type), target_of);
        waits->next = waits->delivered_before_repeat = waits->cursor.log().delivered();
        waits->cursor.log().awaited = true;
    }
    if (target_of) waits->target_of = target_of; // A script's wait, which may have come first, has none to give.
    return {&*waits, target, (offering_ ? waits->next : waits->cursor.log().delivered()) - waits->base};
}

void TaskRunner::resume_ready() {
    while (!ready_.alone()) {
        TaskNode& task = *ready_.next().task;
        task.among_ready_.unlink();
        task.resume();
    }
}

// New tasks begin first, and hear only what is delivered from now on. Those that have been woken may be about to wait
// again for the events that have come, so they resume once these are on offer.
void TaskRunner::resume_for_events() {
    Link woken;
    for (Link* link = &ready_.next(); link != &ready_;) {
        Link& place = *std::exchange(link, &link->next());
        if (place.task->started_) woken.push_back(place);
    }
    resume_ready();
    while (!woken.alone()) ready_.push_back(woken.next());

    // A channel that nobody waits for is like one that nobody ever has, as it would be after a load.
    for (EventWaits& waits : event_waits_) {
        const EventRange& range = waits.cursor.latch();
        waits.next = waits.count > 0 ? range.begin : range.end;
    }
    offering_ = true;
    resume_ready();
    for (EventWaits& waits : event_waits_) offer_events(waits);
    offering_ = false;
}

// One event at a time, so that a task that waits again is there for the next.
void TaskRunner::offer_events(EventWaits& waits) {
    const EventRange& range = waits.cursor.shown();
    if (waits.next != range.begin) return; // Nobody was waiting when they came.
    each_event(range, [&](const void* event) {
        const std::uint64_t number = waits.next++ - waits.base;
        const auto takes = [&](EventWait& wait) {
            try {
                return number >= wait.order.first && wait.offer(event);
            } catch (...) {
                if (failure_) failure_ = Error{describe_exception(std::current_exception())};
                return false;
            }
        };
        wake_if<EventWait>(waits.any, takes);
        if (const Entity target = waits.by_target.empty() ? Entity{} : waits.target_of(event))
            wake_if<EventWait>(waits.list(target), takes);
        resume_ready();
    });
}

void TaskRunner::wake_for_tick(bool deadlines) {
    wake_if<TickWait>(wheel_[tick % wheel_.size()],
                      [&](const TickWait& wait) { return wait.deadline == deadlines && wait.tick <= tick; });
    resume_ready();
}

Result<> TaskRunner::run(CommandReport& report, std::optional<std::uint64_t> new_tick) {
    tick = new_tick.value_or(tick);
    const std::size_t boundary = boundary_ = new_tick ? 0 : boundary_ + 1;
    if (repeating_) return repeat(report, boundary), Result<>{};
    cancel_orphans();
    if (count_ == 0 && event_waits_.empty() && commands.empty()) return {};
    resume_for_events();
    if (new_tick) {
        const Assets* const store = assets_.alone() ? nullptr : world.find_resource<Assets>();
        wake_if<AssetWait>(
            assets_, [&](const AssetWait& wait) { return !store || store->state(wait.bits) != LoadState::Loading; });
        wake_for_tick(false);
        wake_for_tick(true);
    }
    while (!overdue_.alone()) {
        TaskNode::wake(overdue_.next());
        resume_ready();
    }
    if (!commands.empty()) apply_commands(report, boundary);
    cancel_orphans();
    return std::exchange(failure_, {});
}

void TaskRunner::apply_commands(CommandReport& report, std::size_t boundary) {
    Barrier barrier(world, report);
    if (!log) {
        barrier.mark(commands);
        return barrier.apply(commands);
    }
    while (log->boundaries.size() <= boundary) log->boundaries.push_back(std::make_unique<CommandList>(memory));
    log->whole &= barrier.apply_and_keep(commands, *log->boundaries[boundary]);
}

void TaskLog::clear() {
    for (const auto& commands : boundaries) commands->clear();
    whole = true;
}

void TaskRunner::repeat(CommandReport& report, std::size_t boundary) {
    if (log && boundary < log->boundaries.size() && !log->boundaries[boundary]->empty())
        Barrier(world, report).apply_again(*log->boundaries[boundary]);
    drop_echoes();
}

// What a system has begun or recorded through an AsyncWorld, it had the first time too.
void TaskRunner::drop_echoes() {
    if (std::exchange(any_echo_, false)) cancel_if([](const TaskNode& task) { return task.echo_ && !task.decided_; });
    commands.clear();
}

void TaskRunner::adopt_epoch() {
    epoch_seen_ = world.epoch();
    for (Link* link = &all_.next(); link != &all_; link = &link->next()) link->task->epoch_ = epoch_seen_;
}

void TaskRunner::set_repeating(bool repeating) {
    if (repeating == repeating_) return;
    if (repeating) {
        for (EventWaits& waits : event_waits_) waits.delivered_before_repeat = waits.cursor.log().delivered();
    } else {
        drop_echoes();
        adopt_epoch();
        for (EventWaits& waits : event_waits_)
            waits.base += waits.cursor.log().delivered() - waits.delivered_before_repeat;
    }
    commands.swap(set_aside_);
    repeating_ = repeating;
}

void TaskRunner::give_up_since(std::uint64_t mark) {
    cancel_if([&](const TaskNode& task) { return !task.decided_ && task.touched_ >= mark; });
    commands.clear();
    for (Link* link = &ended_.next(); link != &ended_; link = &link->next()) {
        if (link->task->touched_ < mark) continue;
        link->task->status = TaskStatus::Cancelled;
        link->task->timed_out = false;
    }
    // The tasks that are left have declined all that has come since.
    for (EventWaits& waits : event_waits_) waits.cursor.skip();
    adopt_epoch();
}

} // namespace orrery::detail
