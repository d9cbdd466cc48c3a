#include <orrery/rollback/history.h>

#include <orrery/assets/detail/timeline.h>
#include <orrery/rollback/checkpoint.h>
#include <orrery/world/detail/state_parts.h>

namespace orrery {
namespace {

/// What it takes to run one tick again.
struct PastTick {
    explicit PastTick(Schedule& schedule) : before(schedule) {}

    SimulationCheckpoint before;
    std::uint64_t task_mark = 0;
    OutsideEvents outside;
    detail::TaskLog task_commands;
    detail::StateParts hashes; ///< At its end. Empty unless `check` has seen that.
};

/// Where a simulation stands. If anything but the history has moved it, the kept ticks do not lead there.
struct Position {
    std::uint64_t tick = 0;
    std::uint64_t epoch = 0;
    std::uint64_t revision = 0;

    friend bool operator==(const Position&, const Position&) = default;
};

Position position_of(Schedule& schedule) {
    return {schedule.ticks(), schedule.world().epoch(), schedule.revision()};
}

void hash_state(World& world, detail::StateParts& parts) {
    const Assets* const assets = world.find_resource<Assets>();
    detail::hash_parts(world, [&](std::uint64_t bits) { return assets ? assets->stable_id(bits) : bits; }, parts);
}

template <class Undo>
class AtExit {
public:
    explicit AtExit(Undo undo) : undo_(std::move(undo)) {}
    ~AtExit() { undo_(); }
    AtExit(const AtExit&) = delete;
    AtExit& operator=(const AtExit&) = delete;

private:
    Undo undo_;
};

} // namespace

struct TickHistory::State {
    explicit State(Schedule& target) : schedule(target), asset_changes(target.events().listener<AssetChanged>()) {}

    PastTick& at(std::uint64_t tick) { return ticks[tick % ticks.size()]; }
    Assets* assets() const { return schedule.world().find_resource<Assets>(); }
    std::uint32_t size() const { return position_of(schedule) == present ? kept : 0; }

    void clear();
    bool reloaded() const;
    Result<> check_reach(std::uint32_t count) const;
    Result<> run(PastTick& tick, WorkerPool& workers);
    Result<> go_back(std::uint64_t first);
    Result<> resimulate(std::uint32_t count, WorkerPool& workers, FunctionRef<void(PastTick&)> after_each);

    Schedule& schedule;
    Listener<AssetChanged> asset_changes;
    std::vector<PastTick> ticks; ///< A ring.
    std::uint32_t kept = 0;
    Position present;
    const Assets* windowed = nullptr; ///< The store that has been told how far back to reach.
    detail::StateParts hashes;
};

void TickHistory::State::clear() {
    for (; kept > 0; --kept) at(present.tick + 1 - kept).task_commands.clear();
}

/// The store keeps no old version of an asset, so earlier ticks would see the new one.
bool TickHistory::State::reloaded() const {
    const Reader<AssetChanged> changes = asset_changes.poll();
    return changes.missed() > 0 || std::ranges::count(changes, AssetChanged::Kind::Reloaded, &AssetChanged::kind) > 0;
}

Result<> TickHistory::State::check_reach(std::uint32_t count) const {
    ORRERY_CHECK(!schedule.running(), "a system cannot roll back, since the tick is part done; do it in on_frame");
    if (count <= size()) return {};
    return Error{"cannot go back " + std::to_string(count) + " ticks from tick " + std::to_string(schedule.ticks()) +
                 ": the history holds " + std::to_string(size())};
}

Result<> TickHistory::State::run(PastTick& tick, WorkerPool& workers) {
    detail::TaskRunner& tasks = schedule.services().tasks;
    tasks.log = &tick.task_commands;
    const AtExit unlog([&] { tasks.log = nullptr; });
    return schedule.tick(workers);
}

Result<> TickHistory::State::go_back(std::uint64_t first) {
    if (Assets* const store = assets()) detail::rewind_assets(*store, first - 1);
    return at(first).before.restore();
}

Result<> TickHistory::State::resimulate(std::uint32_t count, WorkerPool& workers,
                                        FunctionRef<void(PastTick&)> after_each) {
    if (Result<> within = check_reach(count); !within || count == 0) return within;
    const std::uint64_t last = present.tick;
    const std::uint64_t first = last + 1 - count;
    for (std::uint64_t tick = first; tick <= last; ++tick) {
        if (at(tick).task_commands.whole) continue;
        return Error{"tick " + std::to_string(tick) + " cannot be run again: a task gave a command that cannot be " +
                     "copied; let its components and captures be copyable"};
    }

    std::uint64_t next = first;
    schedule.set_resimulating(true);
    const AtExit end([&] {
        schedule.set_resimulating(false);
        if (next > last) return;
        // The world has stopped short of where the tasks are.
        schedule.services().tasks.give_up_since(at(next).task_mark);
        clear();
    });
    if (Result<> restored = go_back(first); !restored) return restored;
    const std::uint64_t revision = schedule.revision();
    for (; next <= last; ++next) {
        PastTick& tick = at(next);
        if (Result<> taken = next == first ? Result<>{} : tick.before.take_without_assets(); !taken) return taken;
        schedule.events().bus().feed(tick.outside);
        if (Result<> ran = run(tick, workers); !ran) return ran;
        after_each(tick);
    }
    if (schedule.revision() != revision) clear();
    present = position_of(schedule);
    return {};
}

TickHistory::TickHistory(Schedule& schedule, std::uint32_t capacity) : state_(std::make_unique<State>(schedule)) {
    set_capacity(capacity);
    schedule.events().bus().keep_entered();
}

TickHistory::~TickHistory() {
    if (Assets* const store = state_->assets(); store && store == state_->windowed)
        detail::set_rewind_window(*store, 0);
}

Result<> TickHistory::tick(WorkerPool& workers) {
    State& state = *state_;
    Schedule& schedule = state.schedule;
    if (Result<> started = schedule.start(workers); !started) return started;
    const Position before = position_of(schedule);
    if (before != state.present) state.clear();
    if (Assets* const store = state.assets();
        store && (store != state.windowed || before.epoch != state.present.epoch)) {
        detail::set_rewind_window(*store, capacity());
        state.windowed = store;
    }

    bool kept = false;
    PastTick& tick = state.at(before.tick + 1);
    const AtExit end([&] {
        if (!kept) state.clear(), tick.task_commands.clear();
        state.present = position_of(schedule);
    });
    tick.task_commands.clear();
    tick.hashes.clear();
    tick.task_mark = schedule.services().tasks.mark();
    if (Result<> taken = tick.before.take_without_assets(); !taken) return taken;
    if (Result<> ran = state.run(tick, workers); !ran) return ran;
    tick.outside.clear();
    tick.outside.add_all(schedule.events().bus().entered());
    kept = !state.reloaded() && schedule.revision() == before.revision && schedule.world().epoch() == before.epoch;
    if (kept) state.kept = std::min(state.kept + 1, capacity());
    return {};
}

std::uint32_t TickHistory::size() const {
    return state_->size();
}

std::uint32_t TickHistory::capacity() const {
    return static_cast<std::uint32_t>(state_->ticks.size());
}

void TickHistory::set_capacity(std::uint32_t capacity) {
    ORRERY_CHECK(capacity > 0, "give a history room for at least one tick");
    State& state = *state_;
    clear();
    state.ticks.clear();
    state.ticks.reserve(capacity);
    while (state.ticks.size() < capacity) state.ticks.emplace_back(state.schedule);
    if (Assets* const store = state.assets(); store && store == state.windowed)
        detail::set_rewind_window(*store, capacity);
}

void TickHistory::clear() {
    ORRERY_CHECK(!state_->schedule.running(), "a system cannot clear the history; do it in on_frame");
    state_->clear();
}

Result<> TickHistory::rewind(std::uint32_t ticks) {
    State& state = *state_;
    if (Result<> within = state.check_reach(ticks); !within || ticks == 0) return within;
    const std::uint64_t first = state.present.tick + 1 - ticks;
    for (std::uint64_t tick = first; tick <= state.present.tick; ++tick) state.at(tick).task_commands.clear();
    Result<> restored = state.go_back(first);
    state.kept -= ticks;
    state.present = position_of(state.schedule);
    return restored;
}

OutsideEvents* TickHistory::outside_events(std::uint64_t tick) {
    const std::uint64_t last = state_->present.tick;
    return tick <= last && last - tick < size() ? &state_->at(tick).outside : nullptr;
}

Result<> TickHistory::resimulate(std::uint32_t ticks, WorkerPool& workers) {
    return state_->resimulate(ticks, workers, [](PastTick& tick) { tick.hashes.clear(); });
}

Result<> TickHistory::check(std::uint32_t ticks, WorkerPool& workers) {
    State& state = *state_;
    World& world = state.schedule.world();
    if (size() == 0) return {};
    hash_state(world, state.at(state.present.tick).hashes);

    Result<> same;
    const Result<> ran = state.resimulate(std::min(ticks, size()), workers, [&](PastTick& tick) {
        if (tick.hashes.empty()) return;
        hash_state(world, state.hashes);
        if (same && state.hashes != tick.hashes) {
            same = Error{"tick " + std::to_string(state.schedule.ticks()) + " ended otherwise after a rollback, in " +
                         detail::describe_difference(tick.hashes, state.hashes, world.schemas()) +
                         "; look for state that a system captures, or that a resource without a schema holds"};
        }
        tick.hashes = state.hashes;
    });
    return same ? ran : same;
}

} // namespace orrery
