#include <orrery/replay/recorder.h>

#include "hashes.h"
#include "outside_events.h"

#include <orrery/assets/detail/timeline.h>
#include <orrery/serialize/detail/rows.h>

#include <bit>

namespace orrery {

using detail::BodyWriter;
using detail::RecordKind;

struct Recorder::State {
    enum class Stage : std::uint8_t { Created, BetweenTicks, InTick, Finished };

    State(Schedule& target, const std::filesystem::path& file, RecorderOptions given)
        : schedule(target), path(file), options(std::move(given)), records(file), events(std::in_place, target) {
        if (Assets* const store = assets()) detail::note_load_steps(*store, true);
    }

    ~State() { let_go(); }

    void let_go() {
        if (Assets* const store = events ? assets() : nullptr) detail::note_load_steps(*store, false);
        events.reset();
    }

    /// Does `work` unless something has failed, and keeps its failure.
    Result<> attempt(FunctionRef<Result<>()> work) {
        ORRERY_CHECK(!schedule.running(), "a system cannot use the recorder; call it between ticks");
        if (outcome) outcome = work();
        return outcome;
    }

    const OutsideEvents& entered() const { return schedule.events().bus().entered(); }
    Assets* assets() const { return schedule.world().find_resource<Assets>(); }

    void warn(const std::string& warning) const {
        if (options.warn) options.warn(records.failure(warning).message);
    }

    Result<> add_header();
    Result<> add_rewind();
    Result<> add_tick(const OutsideEvents& entered);
    void write_load_steps();

    Schedule& schedule;
    std::filesystem::path path;
    RecorderOptions options;
    detail::RecordWriter records;
    std::optional<detail::EventWriter> events;
    detail::HashWriter hashes;
    BodyWriter tick;
    std::vector<std::string> first_loads; ///< They wait for the header, which waits for the seed.
    std::uint64_t ticks = 0;              ///< Where the recording has left the schedule.
    bool runs_startup = !schedule.started();
    Stage stage = Stage::Created;
    Result<> outcome;
};

Result<> Recorder::State::add_header() {
    BodyWriter header;
    header.bits(schedule.seed());
    header.bits(std::bit_cast<std::uint64_t>(schedule.step()));
    header.bits(detail::program_fingerprint());
    header.text(options.program.name);
    header.number(options.program.flags.size());
    for (const std::string& flag : options.program.flags) header.text(flag);
    Result<> added = records.add(RecordKind::Header, header.bytes);
    for (const std::string& load : std::exchange(first_loads, {})) {
        if (added) added = records.add(RecordKind::Load, load);
    }
    return added;
}

/// If there has been one. Several in a row come to the same as the last.
Result<> Recorder::State::add_rewind() {
    if (schedule.ticks() > ticks) {
        return records.failure("the simulation went from tick " + std::to_string(ticks) + " to tick " +
                               std::to_string(schedule.ticks()) +
                               " without the recorder being told of a tick or a load");
    }
    if (std::exchange(ticks, schedule.ticks()) == schedule.ticks()) return {};
    BodyWriter rewind;
    rewind.number(ticks);
    return records.add(RecordKind::Rewind, rewind.bytes);
}

Result<> Recorder::State::add_tick(const OutsideEvents& entered) {
    ticks = schedule.ticks();
    tick.bytes.clear();
    tick.number(ticks);
    if (const Result<> written = events->write(entered, records, tick, [&](const std::string& text) { warn(text); });
        !written)
        return written;
    write_load_steps();
    if (const Result<> written = hashes.write(schedule.world(), records, tick); !written) return written;
    return records.add(RecordKind::Tick, tick.bytes);
}

void Recorder::State::write_load_steps() {
    Assets* const store = assets();
    const std::vector<detail::LoadStep> steps =
        store ? detail::take_load_steps(*store) : std::vector<detail::LoadStep>();
    tick.number(steps.size());
    for (const detail::LoadStep& step : steps) {
        tick.number(static_cast<std::uint64_t>(step.kind));
        tick.text(step.name);
        tick.text(step.error);
        if (step.kind == detail::LoadStep::Kind::Reloaded)
            warn(step.name + " was reloaded on tick " + std::to_string(ticks) + ", which a replay cannot repeat");
    }
}

Recorder::Recorder(std::unique_ptr<State> state) : state_(std::move(state)) {}
Recorder::~Recorder() = default;
Recorder::Recorder(Recorder&& other) noexcept = default;
Recorder& Recorder::operator=(Recorder&& other) noexcept = default;

Result<Recorder> Recorder::create(Schedule& schedule, const std::filesystem::path& path, RecorderOptions options) {
    if (const Result<> safe = detail::RecordWriter(path).check_output(); !safe) return safe.error();
    return Recorder(std::make_unique<State>(schedule, path, std::move(options)));
}

Result<> Recorder::loaded(const SceneFile& file) {
    State& state = *state_;
    return state.attempt([&]() -> Result<> {
        ORRERY_CHECK(state.stage != State::Stage::Finished, "this recording is finished; create another recorder");
        std::string bytes;
        if (const Result<> encoded = detail::encode_binary(file, state.path, bytes); !encoded) return encoded;
        BodyWriter load;
        load.text(file.path().filename().string()); // A scene is named after it.
        load.text(bytes);
        state.runs_startup = false;
        if (state.stage == State::Stage::Created) return state.first_loads.push_back(std::move(load.bytes)), Result<>{};
        // A save leaves nothing of a rewind before it, but a scene keeps the tick.
        if (const Result<> added = file.moment() ? Result<>{} : state.add_rewind(); !added) return added;
        state.ticks = state.schedule.ticks();
        return state.records.add(RecordKind::Load, load.bytes);
    });
}

Result<> Recorder::started() {
    State& state = *state_;
    return state.attempt([&] {
        ORRERY_CHECK(state.stage == State::Stage::Created, "call Recorder::started once, after start-up");
        state.stage = State::Stage::BetweenTicks;
        Result<> added = state.add_header();
        if (!added) return added;
        return state.runs_startup ? state.add_tick(state.entered()) : state.add_tick({});
    });
}

Result<> Recorder::before_tick() {
    State& state = *state_;
    return state.attempt([&] {
        ORRERY_CHECK(state.stage == State::Stage::BetweenTicks,
                     "call Recorder::before_tick after started or after_tick; after a tick that failed, call finish");
        state.stage = State::Stage::InTick;
        return state.add_rewind();
    });
}

Result<> Recorder::after_tick() {
    State& state = *state_;
    return state.attempt([&] {
        ORRERY_CHECK(state.stage == State::Stage::InTick && state.schedule.ticks() == state.ticks + 1,
                     "call Recorder::after_tick after before_tick and one tick that succeeded");
        state.stage = State::Stage::BetweenTicks;
        const Result<> added = state.add_tick(state.entered());
        return added ? state.records.write() : added;
    });
}

Result<> Recorder::finish() {
    State& state = *state_;
    state.let_go();
    return state.attempt([&]() -> Result<> {
        const State::Stage stage = std::exchange(state.stage, State::Stage::Finished);
        if (stage == State::Stage::Created || stage == State::Stage::Finished) return {};
        if (stage == State::Stage::InTick && !state.records.written()) return {};
        Result<> done = stage == State::Stage::BetweenTicks ? state.add_rewind() : Result<>{};
        if (done) done = state.records.add(RecordKind::End, {});
        if (done) done = state.records.write();
        return done ? state.records.close() : done;
    });
}

} // namespace orrery
