#include <orrery/replay/replayer.h>

#include "hashes.h"
#include "outside_events.h"

#include <orrery/assets/detail/timeline.h>
#include <orrery/core/detail/tick_step.h>

#include <bit>

namespace orrery {
namespace {

using detail::BodyReader;
using detail::LoadStep;
using detail::RecordKind;
using detail::StoredRecord;

std::string command_line(const RecordedProgram& program) {
    std::string line = program.name;
    for (const std::string& flag : program.flags) line.append(line.empty() ? "" : " ").append(flag);
    return '"' + line + '"';
}

} // namespace

struct Replayer::State {
    enum class Stage : std::uint8_t { Opened, Attached, BetweenTicks, InTick, Finished };

    State(std::filesystem::path file, detail::RecordReader reader, const RecordingLimits& given)
        : path(std::move(file)), limits(given), records(std::move(reader)) {}

    ~State() { let_go(); }

    void let_go() {
        if (Assets* const store = events ? assets() : nullptr) detail::follow_load_steps(*store, false);
        events.reset();
    }

    /// Does `work` unless something has failed, and keeps its failure.
    Result<> attempt(Stage from, Stage to, FunctionRef<Result<>()> work) {
        if (!outcome) return outcome;
        ORRERY_CHECK(std::exchange(stage, to) == from && !schedule->running(),
                     "call the replayer between ticks: attach, started, before_tick and after_tick by turns, finish");
        return outcome = work();
    }

    Assets* assets() const { return schedule->world().find_resource<Assets>(); }
    Error failure(const std::string& cause) const { return {path.string() + ": " + cause}; }

    void warn(const std::string& warning) const {
        if (options.warn) options.warn(failure(warning).message);
    }

    Result<> survey();
    Result<> read_header(const StoredRecord& record);
    Result<> read_until_tick();
    Result<> apply(const StoredRecord& record, BodyReader& body);
    Result<> load(BodyReader& body);
    Result<> rewind(BodyReader& body);
    Result<> feed(BodyReader& body);
    void read_load_steps(BodyReader& body);
    Result<> check_position() const;
    Result<> compare();
    std::string likely_cause() const;

    std::filesystem::path path;
    RecordingLimits limits;
    std::optional<detail::RecordReader> records; ///< Until the end, so that the file can then be recorded over.

    RecordedProgram program;
    std::uint64_t seed = 0;
    double step = 0;
    std::uint64_t build = 0;
    std::uint64_t length = 0;
    bool cut_off = true;

    Schedule* schedule = nullptr;
    ReplayerOptions options;
    std::optional<detail::EventFeeder> events;
    detail::HashChecker hashes;
    std::uint64_t tick = 0; ///< Of the last record that gave one.
    std::uint64_t replayed = 0;
    bool has_jumped = false;  ///< Whether a load or a rewind has parted `tick` from `replayed`.
    std::string unrepeatable; ///< The first thing that the recording is known to lack.
    Stage stage = Stage::Opened;
    Result<> outcome;
};

/// Finds the length, and any damage before a tick has been spent on the file.
Result<> Replayer::State::survey() {
    std::uint64_t tick_records = 0;
    for (bool first = true;; first = false) {
        const Result<std::optional<StoredRecord>> next = records->next();
        if (!next) return next.error();
        if (!*next) break;
        const StoredRecord& record = **next;
        if (record.kind < RecordKind::Header || record.kind > RecordKind::End) {
            return failure("has a record at byte " + std::to_string(record.offset) +
                           " of a kind that this program does not know; it needs a newer Orrery");
        }
        if (first != (record.kind == RecordKind::Header) || !cut_off)
            return records->damaged(record.offset, "a record is out of place");
        if (const Result<> read = first ? read_header(record) : Result<>{}; !read) return read;
        tick_records += record.kind == RecordKind::Tick;
        cut_off = record.kind != RecordKind::End;
    }
    if (tick_records == 0) return failure("is cut off before the end of start-up, and holds nothing to replay");
    length = tick_records - 1;
    records->restart();
    return {};
}

Result<> Replayer::State::read_header(const StoredRecord& record) {
    BodyReader body(record.body);
    seed = body.bits();
    step = std::bit_cast<double>(body.bits());
    build = body.bits();
    program.name = body.text();
    for (std::uint64_t left = body.count(limits.items); left > 0; --left) program.flags.emplace_back(body.text());
    if (!detail::is_tick_step(step)) body.fail("the step is not 1e-9 to 1e9 seconds");
    const Result<> read = body.finish();
    return read ? read : records->damaged(record.offset, read.error().message);
}

/// Applies the records up to and including the next tick's, or all that are left.
Result<> Replayer::State::read_until_tick() {
    while (true) {
        const Result<std::optional<StoredRecord>> next = records->next();
        if (!next) return next.error();
        if (!*next) return stage == Stage::Finished ? Result<>{} : failure("has changed while it was being replayed");
        const StoredRecord& record = **next;
        if (record.kind == RecordKind::Header) continue;
        BodyReader body(record.body);
        if (const Result<> applied = apply(record, body); !applied) return applied;
        if (const Result<> read = body.finish(); !read) return records->damaged(record.offset, read.error().message);
        if (record.kind == RecordKind::Tick) return {};
    }
}

/// A fault in the body is left for the caller to find.
Result<> Replayer::State::apply(const StoredRecord& record, BodyReader& body) {
    switch (record.kind) {
    case RecordKind::Tick: return feed(body);
    case RecordKind::Load: return load(body);
    case RecordKind::Rewind: return rewind(body);
    case RecordKind::StateType: return hashes.read_type(body, limits), Result<>{};
    case RecordKind::EventType: {
        const Result<> read = events->read_type(body, limits);
        return read ? read : failure("its events cannot be read: " + read.error().message);
    }
    case RecordKind::LeftOut: {
        const std::string lack = std::string(body.text()) + " had no schema, so those events were not recorded";
        if (unrepeatable.empty()) unrepeatable = lack;
        return warn(lack), Result<>{};
    }
    default: return {};
    }
}

Result<> Replayer::State::load(BodyReader& body) {
    const std::filesystem::path name = std::filesystem::path(body.text()).filename();
    const std::string_view bytes = body.text();
    if (body.failed()) return {};
    const auto cannot_load = [&](const std::string& cause) {
        return failure("its copy of " + name.string() + " cannot be loaded: " + cause);
    };
    if (!options.load) return cannot_load("this program does not replay loads");
    // The asset paths in it start from the folder in which the recording really lies.
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(path, error);
    const Result<SceneFile> file =
        SceneFile::parse((error ? path : real).parent_path() / name, std::string(bytes), schedule->world().schemas());
    const Result<> loaded = file ? options.load(*file) : file.error();
    if (!loaded) return cannot_load(loaded.error().message);
    has_jumped = true;
    tick = schedule->ticks();
    return {};
}

Result<> Replayer::State::rewind(BodyReader& body) {
    const std::uint64_t target = body.index(tick);
    if (body.failed()) return {};
    Result<> done = options.rewind ? options.rewind(target) : Error{"this program does not replay rewinds"};
    if (done && schedule->ticks() != target) done = Error{"it ended at tick " + std::to_string(schedule->ticks())};
    if (!done) {
        return failure("its rewind from tick " + std::to_string(tick) + " to tick " + std::to_string(target) +
                       " cannot be repeated: " + done.error().message);
    }
    has_jumped = true;
    tick = target;
    return {};
}

Result<> Replayer::State::feed(BodyReader& body) {
    const std::uint64_t before = std::exchange(tick, body.number());
    if (stage != Stage::Attached && tick != before + 1) body.fail("a tick does not follow the one before");
    if (const Result<> fed = events->feed(body, limits); !fed)
        return failure("the events of tick " + std::to_string(tick) + " cannot be read: " + fed.error().message);
    read_load_steps(body);
    hashes.read_tick(body);
    return {};
}

void Replayer::State::read_load_steps(BodyReader& body) {
    std::vector<LoadStep> steps;
    for (std::uint64_t left = body.count(limits.items); left > 0 && !body.failed(); --left) {
        const auto kind = static_cast<LoadStep::Kind>(body.index(static_cast<unsigned>(LoadStep::Kind::Reloaded) + 1));
        steps.push_back({kind, std::string(body.text()), std::string(body.text())});
        if (kind != LoadStep::Kind::Reloaded) continue;
        const std::string lack =
            steps.back().name + " was reloaded on tick " + std::to_string(tick) + ", which a replay cannot repeat";
        if (unrepeatable.empty()) unrepeatable = lack;
        warn(lack);
    }
    if (Assets* const store = assets()) dictate_load_steps(*store, std::move(steps));
}

Result<> Replayer::State::check_position() const {
    if (schedule->ticks() == tick) return {};
    return failure("is at tick " + std::to_string(tick) + ", but this run is at tick " +
                   std::to_string(schedule->ticks()) + "; only the recording may load or rewind during a replay");
}

Result<> Replayer::State::compare() {
    if (const Result<> in_step = check_position(); !in_step) return in_step;
    const auto when = [&] {
        const std::string text = "tick " + std::to_string(tick);
        if (stage == Stage::BetweenTicks && replayed == 0) return text + " (start-up)";
        return has_jumped ? text + " (" + std::to_string(replayed) + " ticks into the recording)" : text;
    };
    Assets* const store = assets();
    if (const Result<> arrived = store ? detail::take_dictation_outcome(*store) : Result<>{}; !arrived)
        return failure("an asset that arrived on " + when() + " fails to load now: " + arrived.error().message);
    const std::string parts = hashes.compare(schedule->world(), [&](const std::string& text) { warn(text); });
    if (parts.empty()) return {};
    return failure("the replay differs on " + when() + " in " + parts + "; " + likely_cause());
}

std::string Replayer::State::likely_cause() const {
    std::string causes = unrepeatable;
    const auto add = [&](const std::string& cause) { causes.append(causes.empty() ? "" : ", or that ").append(cause); };
    if (program != options.program)
        add("it was recorded with " + command_line(program) + ", and this is " + command_line(options.program));
    if (build != detail::program_fingerprint()) add("it was recorded by another build");
    if (!causes.empty()) return "the likely cause is that " + causes;
    return "the build is the same, so look for state outside the world, a change between ticks, or a changed asset";
}

Replayer::Replayer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Replayer::~Replayer() = default;
Replayer::Replayer(Replayer&& other) noexcept = default;
Replayer& Replayer::operator=(Replayer&& other) noexcept = default;

Result<Replayer> Replayer::open(const std::filesystem::path& path, const RecordingLimits& limits) {
    Result<detail::RecordReader> records = detail::RecordReader::open(path, limits.record_bytes);
    if (!records) return records.error();
    auto state = std::make_unique<State>(path, *std::move(records), limits);
    if (const Result<> surveyed = state->survey(); !surveyed) return surveyed.error();
    return Replayer(std::move(state));
}

const RecordedProgram& Replayer::program() const {
    return state_->program;
}

std::uint64_t Replayer::seed() const {
    return state_->seed;
}

std::uint64_t Replayer::length() const {
    return state_->length;
}

bool Replayer::cut_off() const {
    return state_->cut_off;
}

bool Replayer::at_end() const {
    return state_->replayed == state_->length;
}

Result<> Replayer::attach(Schedule& schedule, ReplayerOptions options) {
    State& state = *state_;
    state.schedule = &schedule;
    return state.attempt(State::Stage::Opened, State::Stage::Attached, [&] {
        state.options = std::move(options);
        if (state.cut_off)
            state.warn("is cut off, so the replay ends after its " + std::to_string(state.length) + " whole ticks");
        state.events.emplace(schedule);
        if (Assets* const store = state.assets()) detail::follow_load_steps(*store, true);
        if (schedule.ticks() == 0) schedule.set_step(state.step);
        const Result<> read = state.read_until_tick();
        schedule.set_seed(state.seed); // After the load, whose seed the run may have replaced.
        return read;
    });
}

Result<> Replayer::started() {
    return state_->attempt(State::Stage::Attached, State::Stage::BetweenTicks, [&] { return state_->compare(); });
}

Result<> Replayer::before_tick() {
    State& state = *state_;
    return state.attempt(State::Stage::BetweenTicks, State::Stage::InTick, [&] {
        ORRERY_CHECK(!at_end(), "the recording has no more ticks; ask at_end first");
        const Result<> in_step = state.check_position();
        return in_step ? state.read_until_tick() : in_step;
    });
}

Result<> Replayer::after_tick() {
    State& state = *state_;
    return state.attempt(State::Stage::InTick, State::Stage::BetweenTicks, [&] {
        ++state.replayed;
        return state.compare();
    });
}

Result<> Replayer::finish() {
    State& state = *state_;
    const bool has_tail = state.outcome && state.stage == State::Stage::BetweenTicks && at_end() && !state.cut_off;
    state.stage = State::Stage::Finished;
    if (has_tail) state.outcome = state.read_until_tick();
    state.let_go();
    state.records.reset();
    return state.outcome;
}

} // namespace orrery
