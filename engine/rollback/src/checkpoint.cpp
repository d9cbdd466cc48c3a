#include <orrery/rollback/checkpoint.h>

#include <orrery/scene/detail/update_assets.h>
#include <orrery/world/detail/world_copy.h>

namespace orrery {

struct SimulationCheckpoint::State {
    explicit State(Schedule& target) : schedule(target), world(target.world()) {}

    void hold_assets();

    Schedule& schedule;
    std::optional<std::uint64_t> tick;
    std::uint64_t seed = 0;
    double step = 0;
    std::uint64_t task_mark = 0;
    detail::WorldCopy world;
    detail::BusCopy events;
    std::vector<std::string> plugins; ///< In the schedule's order.
    // By the index of the handle. The last ones go only once the new ones are held.
    std::vector<AnyAssetHold> assets;
    std::vector<AnyAssetHold> last_assets;
};

void SimulationCheckpoint::State::hold_assets() {
    assets.swap(last_assets);
    if (const Assets* const store = schedule.world().find_resource<Assets>()) {
        detail::each_asset_use(schedule.world(), [&](std::uint64_t bits) {
            const Handle<void> handle(bits);
            if (!handle || (handle.index() < assets.size() && assets[handle.index()].bits() == bits)) return;
            if (store->state(bits) == LoadState::Absent) return;
            if (handle.index() >= assets.size()) assets.resize(std::size_t{handle.index()} + 1);
            assets[handle.index()] = store->hold(bits);
        });
    }
    last_assets.clear();
}

SimulationCheckpoint::SimulationCheckpoint(Schedule& schedule) : state_(std::make_unique<State>(schedule)) {}
SimulationCheckpoint::~SimulationCheckpoint() = default;
SimulationCheckpoint::SimulationCheckpoint(SimulationCheckpoint&& other) noexcept = default;
SimulationCheckpoint& SimulationCheckpoint::operator=(SimulationCheckpoint&& other) noexcept = default;

Result<> SimulationCheckpoint::take() {
    Result<> taken = take_without_assets();
    taken ? state_->hold_assets() : state_->assets.clear();
    return taken;
}

Result<> SimulationCheckpoint::take_without_assets() {
    State& state = *state_;
    Schedule& schedule = state.schedule;
    ORRERY_CHECK(!schedule.running(),
                 "a system cannot take a checkpoint, since the tick is part done; do it in on_frame");
    state.tick.reset();
    if (!schedule.started()) return Error{"a checkpoint cannot be taken before start-up has run"};

    // First, as in a save, in case a plugin brings its components up to date.
    const std::span<const PluginState> plugins = schedule.plugin_states();
    state.plugins.resize(plugins.size());
    for (std::size_t index = 0; index < plugins.size(); ++index) {
        state.plugins[index].clear();
        plugins[index].store(schedule.world(), state.plugins[index]);
    }
    if (Result<> taken = state.world.take(); !taken) return taken;
    schedule.events().bus().copy_to(state.events);
    // Tasks are past a tick that is run again, so what they have done since is still counted from the first time.
    if (!schedule.resimulating()) state.task_mark = schedule.services().tasks.mark();
    state.seed = schedule.seed();
    state.step = schedule.step();
    state.tick = schedule.ticks();
    return {};
}

Result<> SimulationCheckpoint::restore() {
    State& state = *state_;
    Schedule& schedule = state.schedule;
    ORRERY_CHECK(!schedule.running(),
                 "a system cannot restore a checkpoint, since the tick is part done; do it in on_frame");
    if (!state.tick) return Error{"the checkpoint holds nothing; take it first"};

    state.world.restore();
    schedule.events().bus().restore(state.events);
    if (!schedule.resimulating()) schedule.services().tasks.give_up_since(state.task_mark);
    schedule.resume(*state.tick, state.step);
    schedule.set_seed(state.seed);

    Result<> outcome;
    const std::span<const PluginState> plugins = schedule.plugin_states();
    for (std::size_t index = 0; index < plugins.size(); ++index) {
        const std::string_view bytes = index < state.plugins.size() ? state.plugins[index] : std::string_view();
        if (const Result<> restored = plugins[index].restore(schedule.world(), bytes); !restored && outcome) {
            outcome = Error{"the state of \"" + plugins[index].name + "\" on tick " + std::to_string(*state.tick) +
                            " cannot be restored: " + restored.error().message};
        }
    }
    return outcome;
}

std::optional<std::uint64_t> SimulationCheckpoint::tick() const {
    return state_->tick;
}

} // namespace orrery
