#pragma once

#include <orrery/platform/worker_pool.h>
#include <orrery/replay/recorder.h>
#include <orrery/replay/replayer.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/simulation.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A schedule, and the loop that an app would run on it.
class Rig {
public:
    /// Is called before each tick, with the number of those that this run has made.
    using Frame = std::function<void(std::uint64_t)>;

    explicit Rig(unsigned threads = 1) : workers(*WorkerPool::create(threads)) {}

    Result<> load(const SceneFile& file) {
        const Result<std::vector<std::string>> loaded = load_simulation(schedule, file);
        if (!loaded) return loaded.error();
        return recorder ? recorder->loaded(file) : Result<>{};
    }

    Result<> load(const std::filesystem::path& path) {
        const Result<SceneFile> file = SceneFile::read(path, world.schemas());
        return file ? load(*file) : file.error();
    }

    Result<> create_recorder(const std::filesystem::path& path) {
        Result<Recorder> created = Recorder::create(schedule, path, {program, warn()});
        if (!created) return created.error();
        recorder = *std::move(created);
        return {};
    }

    /// Leaves the recording unfinished.
    Result<> record_ticks(const std::filesystem::path& path, std::uint64_t ticks, const Frame& frame = {}) {
        Result<> done = recorder ? Result<>{} : create_recorder(path);
        if (done) done = schedule.start(*workers);
        if (done) done = recorder->started();
        for (std::uint64_t count = 0; count < ticks && done; ++count) {
            if (frame) frame(count);
            done = recorder->before_tick();
            if (done) done = tick();
            if (done) done = recorder->after_tick();
            if (done) done = check();
        }
        return done;
    }

    Result<> record(const std::filesystem::path& path, std::uint64_t ticks, const Frame& frame = {}) {
        const Result<> done = record_ticks(path, ticks, frame);
        return done ? recorder->finish() : done;
    }

    Result<> replay(const std::filesystem::path& path, const Frame& frame = {}, const RecordingLimits& limits = {}) {
        Result<Replayer> replayer = Replayer::open(path, limits);
        if (!replayer) return replayer.error();
        ReplayerOptions options{program, [this](const SceneFile& file) { return load(file); }, {}, warn()};
        if (history) {
            options.rewind = [this](std::uint64_t to) {
                return history->rewind(static_cast<std::uint32_t>(schedule.ticks() - to));
            };
        }
        Result<> done = replayer->attach(schedule, std::move(options));
        if (done) done = schedule.start(*workers);
        if (done) done = replayer->started();
        for (std::uint64_t count = 0; done && !replayer->at_end(); ++count) {
            if (frame) frame(count);
            done = replayer->before_tick();
            if (done) done = tick();
            if (done) done = replayer->after_tick();
            if (done) done = check();
        }
        return done ? replayer->finish() : done;
    }

    std::uint64_t hash() const { return state_hash(world); }

    World world;
    Schedule schedule{world};
    std::unique_ptr<WorkerPool> workers;
    std::optional<TickHistory> history;
    std::uint32_t checked_ticks = 0;
    std::optional<Recorder> recorder;
    RecordedProgram program{"game", {"--count", "3"}};
    std::vector<std::string> warnings;

private:
    Result<> tick() { return history ? history->tick(*workers) : schedule.tick(*workers); }
    Result<> check() { return checked_ticks > 0 ? history->check(checked_ticks, *workers) : Result<>{}; }

    std::function<void(const std::string&)> warn() {
        return [this](const std::string& warning) { warnings.push_back(warning); };
    }
};

/// With padding between its fields.
struct Push {
    std::uint8_t lane = 0;
    std::int32_t force = 0;
};

struct Runner {
    std::int32_t place = 0;
};

struct Score {
    std::uint64_t points = 0;
};

/// Runners that pushes move and add to. All in integers, so that every build agrees. The stored recording is of this.
class Race : public Rig {
public:
    struct Options {
        unsigned threads = 1;
        std::size_t runners = 3;
        bool add_schemas = true;
    };

    Race() : Race(Options{}) {}

    explicit Race(const Options& options) : Rig(options.threads) {
        if (options.add_schemas) {
            world.schemas().add<Push>("Push").field(1, "lane", &Push::lane).field(2, "force", &Push::force);
            world.schemas().add<Runner>("Runner").field(1, "place", &Runner::place);
            world.schemas().add<Score>("Score").field(1, "points", &Score::points);
        }
        const auto line_up = [count = options.runners](World& target) {
            target.set_resource(Score{});
            for (std::size_t index = 0; index < count; ++index) target.spawn(Runner{});
        };
        const auto run = [](Query<Runner> runners, Random random) {
            runners.each([&](Entity entity, Runner& runner) {
                runner.place += static_cast<std::int32_t>(random.for_entity(entity).below(5));
            });
        };
        const auto push = [](Reader<Push> events, Score& score, Commands commands) {
            for (const Push& event : events) {
                score.points = score.points * 31 + event.lane + event.force;
                if (event.lane == 0) commands.spawn(Runner{event.force});
            }
            score.points += events.missed();
        };
        schedule.add_system("line_up", line_up).in(Phase::Startup);
        schedule.add_system("run", run).parallel(64);
        schedule.add_system("push", push);
    }

    /// Sends pushes on most ticks.
    Frame player() {
        return [this](std::uint64_t count) {
            if (!sender_) sender_ = schedule.events().sender<Push>();
            for (std::uint64_t index = 0; index < count % 3; ++index)
                sender_->send({static_cast<std::uint8_t>((count + index) % 4), static_cast<std::int32_t>(count) + 7});
        };
    }

private:
    std::optional<Sender<Push>> sender_;
};

class RecordingTest : public ::testing::Test {
protected:
    TemporaryFolder folder;
    std::filesystem::path path = folder.path() / "run.rec";
};

} // namespace orrery::testing
