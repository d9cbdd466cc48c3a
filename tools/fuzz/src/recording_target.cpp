// Each part is a record. A single part is a whole file, with the checksums that it has.

#include "content.h"
#include "targets.h"

#include <orrery/replay/recorder.h>
#include <orrery/replay/replayer.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/simulation.h>

namespace orrery::fuzz {
namespace {

constexpr char state_type_record = 3;
constexpr char load_record = 6;

struct RewindingGame : Game {
    using Game::Game;

    TickHistory history{schedule, 3};
};

/// With every type of state marked as changed since, a replay goes on where mutated events have changed the values.
Parts without_comparisons(Parts records) {
    for (std::string& record : records) {
        if (record.front() == state_type_record) record.back() ^= 1;
    }
    return records;
}

std::string as_text_item(std::string_view bytes) {
    std::string item;
    std::size_t size = bytes.size();
    for (; size >= 0x80; size >>= 7) item += static_cast<char>(size | 0x80);
    return item.append(1, static_cast<char>(size)).append(bytes);
}

class RecordingTarget final : public Target {
public:
    explicit RecordingTarget(fs::path folder) : folder_(std::move(folder)) { write_content(folder_); }

    std::vector<std::string> seeds() override {
        const std::string plain = record(nullptr);

        const fs::path path = folder_ / "save.scene.bin";
        Game earlier(folder_);
        earlier.world.spawn_child(earlier.world.spawn(Hero{}), Stats{});
        must(save_simulation(earlier.schedule, path));
        const SceneFile save = must(SceneFile::read(path, earlier.world.schemas()));
        Parts with_load = unwrap_recording(record(&save));
        // The recorder compresses its copy, which few mutations would survive.
        for (std::string& part : with_load) {
            if (part.front() == load_record)
                part = load_record + as_text_item("save.scene.bin") + as_text_item(get_file(path));
        }
        return {plain, join(unwrap_recording(plain)), join(without_comparisons(unwrap_recording(plain))),
                join(without_comparisons(with_load))};
    }

    bool run(std::string_view input) override {
        const Parts parts = split(input);
        put_file(path_, parts.size() == 1 ? parts[0] : wrap_recording(parts));
        const Result<> replayed = replay();
        require(replayed || replayed.error().message.starts_with(path_.string()), "an error starts with its file");
        return static_cast<bool>(replayed);
    }

private:
    /// Has events, an asset that arrives and one that fails, a rewind, and the load of `save` if there is one.
    std::string record(const SceneFile* save) const {
        struct WithoutSchema {};

        RewindingGame game(folder_);
        game.schedule.on<WithoutSchema>([](World&, const WithoutSchema&) {});
        game.schedule.events().sender<WithoutSchema>().send({});
        Sender<Summon> summons = game.schedule.events().sender<Summon>();
        fs::remove(path_);
        Recorder recorder = must(Recorder::create(game.schedule, path_, {{"game", {"--heroes", "3"}}}));
        must(game.schedule.start(Game::workers()));
        must(recorder.started());
        for (std::int32_t frame = 0; frame < 7; ++frame) {
            if (frame < 2) summons.send({Mood::Angry, {frame}, Entity(0, 0)});
            if (frame == 3) summons.send({.model = game.assets().find<Model>("spare.glb")});
            if (frame == 5) must(game.history.rewind(1));
            if (frame == 6 && save) {
                must(load_simulation(game.schedule, *save));
                must(recorder.loaded(*save));
            }
            must(recorder.before_tick());
            must(game.history.tick(Game::workers()));
            must(recorder.after_tick());
        }
        must(recorder.finish());
        return get_file(path_);
    }

    Result<> replay() const {
        // A count in a file may claim this much, and the default would make each such input slow.
        Result<Replayer> opened = Replayer::open(path_, {.record_bytes = 1 << 16});
        if (!opened) return opened.error();
        RewindingGame game(folder_);
        Replayer replayer = *std::move(opened); // After the game, which has to outlive it.
        const auto load = [&](const SceneFile& file) -> Result<> {
            const Result<std::vector<std::string>> loaded = load_simulation(game.schedule, file);
            return loaded ? Result<>{} : loaded.error();
        };
        const auto rewind = [&](std::uint64_t tick) {
            return game.history.rewind(static_cast<std::uint32_t>(game.schedule.ticks() - tick));
        };
        Result<> done = replayer.attach(game.schedule, {.load = load, .rewind = rewind});
        if (done) done = game.schedule.start(Game::workers());
        if (done) done = replayer.started();
        while (done && !replayer.at_end()) {
            done = replayer.before_tick();
            if (done && !passes(game.history.tick(Game::workers()))) return Error{path_.string() + ": a tick failed"};
            if (done) done = replayer.after_tick();
        }
        if (done) done = replayer.finish();
        if (done) game.check_save(Form::Binary);
        return done;
    }

    fs::path folder_;
    fs::path path_ = folder_ / "run.rec";
};

} // namespace

std::unique_ptr<Target> make_recording_target(const fs::path& folder) {
    return std::make_unique<RecordingTarget>(folder);
}

} // namespace orrery::fuzz
