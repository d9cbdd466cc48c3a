#include "game.h"
#include "records.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace orrery::testing {
namespace {

namespace fs = std::filesystem;
using detail::RecordKind;
using ::testing::StartsWith;

struct Piece {
    RecordKind kind;
    std::string body;
};

class RecordingFile : public RecordingTest {
protected:
    /// Returns the bytes, and notes how many of them there were after each tick.
    std::string record_race(std::uint64_t ticks = 5) {
        Race race;
        ends.clear();
        EXPECT_TRUE(succeeds(race.record_ticks(path, ticks, [&, play = race.player()](std::uint64_t count) {
            if (count > 0) ends.push_back(fs::file_size(path));
            play(count);
        })));
        ends.push_back(fs::file_size(path));
        EXPECT_TRUE(succeeds(race.recorder->finish()));
        return folder.read(path);
    }

    std::vector<Piece> take_apart() const {
        std::vector<Piece> pieces;
        detail::RecordReader reader = *detail::RecordReader::open(path, 1U << 20);
        while (const std::optional<detail::StoredRecord> record = *reader.next())
            pieces.push_back({record->kind, std::string(record->body)});
        return pieces;
    }

    /// With checksums that match.
    void put_together(const std::vector<Piece>& pieces) const {
        detail::RecordWriter writer(path);
        for (const Piece& piece : pieces) ASSERT_TRUE(succeeds(writer.add(piece.kind, piece.body)));
        ASSERT_TRUE(succeeds(writer.write()));
    }

    std::string refusal() const { return Replayer::open(path).error().message; }

    std::vector<std::size_t> ends;
};

int wait_for(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

TEST_F(RecordingFile, CutAtAnyByteReplaysItsWholeTicks) {
    const std::string bytes = record_race();
    bool opened = false;
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        folder.write(path, bytes.substr(0, size));
        Race again;
        const Result<> outcome = again.replay(path);
        if (!outcome && !opened && size < ends.front()) {
            EXPECT_THAT(outcome.error().message, HasSubstr(size == 0 ? "is empty" : "holds nothing to replay"));
            continue;
        }
        opened = true;
        ASSERT_TRUE(succeeds(outcome)) << size;
        EXPECT_EQ(again.schedule.ticks(), std::ranges::upper_bound(ends, size) - ends.begin()) << size;
        EXPECT_THAT(again.warnings, ElementsAre(HasSubstr("run.rec: is cut off")));
    }
}

TEST_F(RecordingFile, WithZerosForItsTailIsCutOff) {
    const std::string bytes = record_race();
    for (const std::size_t more : {0, 3, 12}) {
        folder.write(path, bytes.substr(0, ends[2] + more) + std::string(100'000, '\0'));
        const Result<Replayer> replayer = Replayer::open(path);
        ASSERT_TRUE(succeeds(replayer));
        EXPECT_EQ(replayer->length(), 3);
        EXPECT_TRUE(replayer->cut_off());
    }
}

TEST_F(RecordingFile, DamagedAtAnyByteIsRefusedWithThePlace) {
    const std::string bytes = record_race();
    for (std::size_t place = 12; place < ends.back(); ++place) {
        std::string damaged = bytes;
        damaged[place] = static_cast<char>(damaged[place] ^ 1 << place % 8);
        folder.write(path, damaged);
        ASSERT_THAT(refusal(), AllOf(StartsWith(path.string() + ": is damaged at byte "), HasSubstr("checksum")))
            << place;
    }
    folder.write(path, bytes.substr(0, ends[2]) + bytes.substr(ends[3]));
    EXPECT_THAT(refusal(), HasSubstr("is damaged at byte " + std::to_string(ends[2])));
}

TEST_F(RecordingFile, WithNonsenseUnderGoodChecksumsNeverCrashes) {
    record_race(3);
    const std::vector<Piece> pieces = take_apart();
    RandomStream random(1);
    int refused = 0;
    for (int round = 0; round < 150; ++round) {
        std::vector<Piece> changed = pieces;
        std::string& body = changed[random.below(static_cast<std::uint32_t>(pieces.size() - 1))].body;
        const std::uint32_t place = random.below(static_cast<std::uint32_t>(body.size()));
        if (round % 4 == 0) body.resize(place);
        if (round % 4 != 0) body[place] = static_cast<char>(random.bits());
        put_together(changed);
        const Result<> outcome = Race().replay(path, {}, {.record_bytes = 1U << 16});
        if (!outcome) EXPECT_THAT(outcome.error().message, StartsWith(path.string() + ": "));
        refused += !outcome;
    }
    EXPECT_GT(refused, 75);
}

TEST_F(RecordingFile, OfAnotherKindOrALaterVersionIsRefused) {
    std::string bytes = record_race();
    std::vector<Piece> pieces = take_apart();
    pieces.insert(pieces.end() - 2, {RecordKind::FirstOptional, "a later release's"});
    put_together(pieces);
    EXPECT_TRUE(succeeds(Race().replay(path)));
    pieces.insert(pieces.end() - 2, {static_cast<RecordKind>(100), ""});
    put_together(pieces);
    EXPECT_THAT(refusal(), HasSubstr("needs a newer Orrery"));

    bytes[8] = 2;
    folder.write(path, bytes);
    EXPECT_THAT(refusal(), HasSubstr("has format version 2, and this program reads up to 1"));
    folder.write(path, "glTF");
    EXPECT_THAT(refusal(), HasSubstr("run.rec: is not a recording"));
    EXPECT_THAT(Replayer::open(folder.path()).error().message, HasSubstr("is a folder"));
}

TEST_F(RecordingFile, WithAStepOutOfRangeIsRefused) {
    record_race(1);
    std::vector<Piece> pieces = take_apart();
    for (const double step : {0.999e-9, 1.001e9}) {
        std::memcpy(pieces.front().body.data() + sizeof(std::uint64_t), &step, sizeof step); // After the seed.
        put_together(pieces);
        EXPECT_THAT(refusal(), HasSubstr("the step is not 1e-9 to 1e9 seconds"));
    }
}

TEST_F(RecordingFile, IsHeldToTheLimits) {
    record_race();
    EXPECT_THAT(Replayer::open(path, {.record_bytes = 40}).error().message, HasSubstr("and the limit is 40"));
    EXPECT_THAT(Replayer::open(path, {.items = 1}).error().message, HasSubstr("2 items, and the limit is 1"));
    EXPECT_THAT(Race().replay(path, {}, {.types = 2}).error().message, HasSubstr("than the limit of 2"));
}

TEST_F(RecordingFile, LongerThanTheReadersWindowIsCompactAndReplays) {
    Race live;
    ASSERT_TRUE(succeeds(live.record(path, 5000)));
    EXPECT_LT(fs::file_size(path), 5000 * 28);
    Race again;
    ASSERT_TRUE(succeeds(again.replay(path)));
    EXPECT_EQ(again.hash(), live.hash());
}

TEST_F(RecordingFile, HoldsNoPadding) {
    const auto record = [&](int filler) {
        Push push;
        std::memset(static_cast<void*>(&push), filler, sizeof push);
        push.lane = 1;
        push.force = 2;
        Race race;
        Sender<Push> sender = race.schedule.events().sender<Push>();
        EXPECT_TRUE(succeeds(race.record(path, 2, [&](std::uint64_t) { sender.send(push); })));
        return folder.read(path);
    };
    EXPECT_EQ(record(0), record(0xAB));
}

TEST_F(RecordingFile, OfAKilledProcessHasEveryWholeTick) {
    const pid_t child = fork();
    if (child == 0) {
        Race race;
        race.schedule.add_system("crash", [](const Time& time) {
            if (time.tick == 38) raise(SIGKILL);
        });
        std::ignore = race.record(path, 100, race.player());
        _exit(1);
    }
    const int status = wait_for(child);
    ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    Race again({.threads = 2});
    ASSERT_TRUE(succeeds(again.replay(path)));
    EXPECT_EQ(again.schedule.ticks(), 37);
    EXPECT_THAT(again.warnings, ElementsAre(HasSubstr("is cut off, so the replay ends after its 37 whole ticks")));
}

TEST_F(RecordingFile, ThatFillsTheDiskFailsAndStillReplays) {
    const pid_t child = fork();
    if (child == 0) {
        const rlimit limit{2000, 2000};
        setrlimit(RLIMIT_FSIZE, &limit);
        std::signal(SIGXFSZ, SIG_IGN);
        Race race;
        const std::string message = race.record(path, 1000, race.player()).error().message;
        const bool stays = race.recorder->finish().error().message == message;
        _exit(stays && message == path.string() + ": cannot be written: File too large" ? 0 : 1);
    }
    ASSERT_EQ(wait_for(child), 0);
    Race again;
    ASSERT_TRUE(succeeds(again.replay(path)));
    EXPECT_GT(again.schedule.ticks(), 10);
}

TEST_F(RecordingFile, NeverReplacesAnotherKindOfFile) {
    Race race;
    ASSERT_TRUE(succeeds(save_simulation(race.schedule, path)));
    const std::string save = folder.read(path);
    EXPECT_THAT(race.create_recorder(path).error().message,
                HasSubstr("run.rec: is not a recording, and would be lost"));
    EXPECT_THAT(race.create_recorder(folder.path()).error().message, HasSubstr("is a folder"));
    EXPECT_THAT(race.create_recorder(folder.path() / "no/run").error().message, HasSubstr("cannot be written"));

    // Nor one that appears before the first tick has ended.
    fs::remove(path);
    EXPECT_THAT(race.record(path, 1, [&](std::uint64_t) { folder.write(path, save); }).error().message,
                HasSubstr("is not a recording"));
    EXPECT_EQ(folder.read(path), save);
}

TEST_F(RecordingFile, OutlastsARunThatFailsBeforeItsFirstTickEnds) {
    const std::string bytes = record_race();
    {
        Race race;
        race.schedule.add_system("fail", []() -> Result<> { return Error{"no"}; });
        EXPECT_FALSE(race.record(path, 5));
        EXPECT_TRUE(succeeds(race.recorder->finish()));
    }
    EXPECT_EQ(folder.read(path), bytes);
}

TEST_F(RecordingFile, CannotBeRecordedOverWhileItIsInUse) {
    record_race();
    const fs::path link = folder.path() / "link";
    fs::create_symlink(path, link);
    {
        const Result<Replayer> replayer = Replayer::open(path);
        EXPECT_THAT(Race().create_recorder(link).error().message, HasSubstr("is being replayed or recorded"));
    }
    Race first;
    ASSERT_TRUE(succeeds(first.record_ticks(link, 2)));
    EXPECT_THAT(Race().create_recorder(path).error().message, HasSubstr("is being replayed or recorded"));
    EXPECT_EQ(Replayer::open(path)->length(), 2);
}

// The file stays as it is for ever. It has events, a rewind and a load, and no floating-point value in its state.
TEST_F(RecordingFile, OfVersionOneStillReplays) {
    const fs::path stored = testing::stored_files("replay") / "v1/race.rec";
    const Result<Replayer> replayer = Replayer::open(stored);
    ASSERT_TRUE(succeeds(replayer));
    EXPECT_EQ(replayer->seed(), 42);
    EXPECT_EQ(replayer->length(), 24);
    Race again;
    again.history.emplace(again.schedule, 8);
    ASSERT_TRUE(succeeds(again.replay(stored)));
    EXPECT_EQ(again.schedule.ticks(), 12);
    EXPECT_THAT(again.warnings, IsEmpty());

    EXPECT_THAT(Race({.runners = 4}).replay(stored).error().message,
                HasSubstr("the likely cause is that it was recorded by another build"));
}

} // namespace
} // namespace orrery::testing
