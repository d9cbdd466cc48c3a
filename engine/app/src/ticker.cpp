#include "ticker.h"

#include <orrery/scene/simulation.h>

#include <chrono>

namespace orrery::detail {

Ticker::Ticker(App& app, const RunOptions& options, WorkerPool& workers, Warn warn)
    : app_(app), options_(options), workers_(workers), warn_(warn), resumed_(app.exchange_.published() > 0) {
    ORRERY_CHECK(!app.ticker_, "an app cannot be run from within its own run");
    app.ticker_ = this;
}

Ticker::~Ticker() {
    app_.ticker_ = nullptr;
    if (!started_ || options_.check_rollback <= own_history_) return;
    own_history_ > 0 ? app_.history_->set_capacity(own_history_) : app_.history_.reset();
}

Result<> Ticker::open() {
    if (!options_.replay.empty()) {
        Result<Replayer> opened = Replayer::open(options_.replay);
        if (!opened) return opened.error();
        replayer_ = *std::move(opened);
    }
    if (!options_.record.empty()) {
        Result<Recorder> created = Recorder::create(app_.schedule_, options_.record, {program(), warn_});
        if (!created) return created.error();
        recorder_ = *std::move(created);
    }
    return {};
}

Result<> Ticker::attach_replay() {
    if (!options_.load.empty()) warn_(options_.load.string() + ": is not loaded, since a recording has its own start");
    if (options_.seed && options_.seed != replayer_->seed())
        warn_(options_.replay.string() + ": is replayed with its own seed, " + std::to_string(replayer_->seed()));
    const auto load = [this](const SceneFile& file) -> Result<> {
        const Result<std::vector<std::string>> warnings = app_.go_on_from(file);
        if (!warnings) return warnings.error();
        std::ranges::for_each(*warnings, warn_);
        return {};
    };
    const auto rewind = [this](std::uint64_t tick) {
        const std::uint64_t ticks = std::min<std::uint64_t>(app_.schedule_.ticks() - tick, UINT32_MAX);
        return app_.go_back(static_cast<std::uint32_t>(ticks));
    };
    attached_ = true;
    return replayer_->attach(app_.schedule_, {program(), load, rewind, warn_});
}

Result<> Ticker::load_start() {
    if (!options_.load.empty()) {
        const Result<std::vector<std::string>> warnings = app_.load(options_.load);
        if (!warnings) return warnings.error();
        std::ranges::for_each(*warnings, warn_);
    }
    if (options_.seed) app_.schedule_.set_seed(*options_.seed);
    return recorder_ && resumed_ ? record_start() : Result<>{};
}

Result<> Ticker::record_start() {
    if (app_.schedule_.task_count() > 0)
        warn_(options_.record.string() + ": tasks are still running, and are not recorded");
    const std::filesystem::path path =
        options_.record.string() + ".scene.bin"; // It chooses the form, and is never written.
    std::string bytes;
    const Result<SaveReport> saved = encode_simulation(app_.schedule_, path, bytes);
    if (!saved) return saved.error();
    for (const TypeKey type : saved->left_out) {
        if (type != type_key<AppExit>)
            warn_(options_.record.string() + ": " + std::string(type->name) + " has no schema, and is not recorded");
    }
    const Result<SceneFile> save = SceneFile::parse(path, std::move(bytes), app_.schemas());
    return save ? recorder_->loaded(*save) : save.error();
}

Result<> Ticker::start() {
    own_history_ = app_.history_ ? app_.history_->capacity() : 0;
    if (options_.check_rollback > own_history_) app_.keep_history(options_.check_rollback);
    started_ = true;
    Result<> done = replayer_ ? attach_replay() : load_start();
    if (done) done = recorded_;
    if (done) done = app_.schedule_.start(workers_);
    if (done && recorder_) done = recorder_->started();
    if (done && replayer_) done = replayer_->started();
    return done;
}

void Ticker::loaded(const SceneFile& file) {
    from_save_ = file.moment().has_value();
    // A replay runs the before_run hooks too, so it must be given what they left, and not their loads a second time.
    resumed_ = !started_ || (resumed_ && !from_save_);
    if (started_ && recorder_ && recorded_) recorded_ = recorder_->loaded(file);
}

Result<> Ticker::take_input() {
    if (replayer_) return replayer_->before_tick();
    for (const auto& hook : app_.tick_hooks_) hook(app_.world_);
    if (app_.controls_) app_.controls_->flush();
    return {};
}

Result<> Ticker::check_rollback() {
    if (options_.check_rollback == 0) return {};
    resimulated_ += std::min(options_.check_rollback, app_.history_->size());
    return app_.history_->check(options_.check_rollback, workers_);
}

Result<> Ticker::tick() {
    Result<> done = take_input();
    if (done) done = recorded_;
    if (done && recorder_) done = recorder_->before_tick();
    if (!done) return done;

    const auto start = std::chrono::steady_clock::now();
    done = app_.history_ ? app_.history_->tick(workers_) : app_.schedule_.tick(workers_);
    tick_us_ = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();

    if (done && recorder_) done = recorder_->after_tick();
    if (done && replayer_) done = replayer_->after_tick();
    return done ? check_rollback() : done;
}

Result<> Ticker::finish() {
    const Result<> replayed = replayer_ ? replayer_->finish() : Result<>{};
    attached_ = false;
    if (recorder_ && recorded_) recorded_ = recorder_->finish();
    return replayed ? recorded_ : replayed;
}

} // namespace orrery::detail
