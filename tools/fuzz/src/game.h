#pragma once

// The program that the targets give their inputs to, and the promises that they check.

#include "target.h"

#include <orrery/assets/assets.h>
#include <orrery/scene/detail/publisher.h>
#include <orrery/schedule/schedule.h>

#include <source_location>

namespace orrery::fuzz {

namespace fs = std::filesystem;

enum class Form : std::uint8_t { Text, Binary };

/// `stem` with the extension that asks for the form.
std::string scene_name(std::string_view stem, Form form);

std::string get_file(const fs::path& path);

void require(bool kept, std::string_view promise, std::source_location place = std::source_location::current());

/// The value of a step that has to succeed.
template <class T>
    requires(!std::is_void_v<T>)
T must(Result<T> result, std::source_location place = std::source_location::current()) {
    require(static_cast<bool>(result), result.error().message, place);
    return *std::move(result);
}

inline void must(const Result<>& result, std::source_location place = std::source_location::current()) {
    require(static_cast<bool>(result), result.error().message, place);
}

/// Whether a step that may fail has succeeded. A failure has to say why.
template <class T>
bool passes(const Result<T>& result, std::source_location place = std::source_location::current()) {
    require(result || !result.error().message.empty(), "a failure has a message", place);
    return static_cast<bool>(result);
}

enum class Mood : std::uint8_t { Calm, Angry };

struct Stats {
    std::int32_t level = 0;
    float luck = 1;
};

/// Has a field of each kind.
struct Hero {
    bool awake = false;
    std::int8_t small = 0;
    std::uint64_t large = 0;
    double real = 0;
    Mood mood{};
    std::array<std::uint16_t, 2> pair{};
    std::vector<Stats> history;
    std::optional<std::string> title;
    Entity target;
    SoftRef home;
    Handle<Model> model;
};

/// An outside event. It spawns a hero, who requests a model if `mood` is angry and the event brings none.
struct Summon {
    Mood mood{};
    Stats stats;
    Entity target;
    Handle<Model> model;
};

/// A world with the plugins whose state comes from files. It publishes a snapshot on each tick.
class Game {
public:
    explicit Game(const fs::path& folder);

    /// False if one of them fails.
    bool tick(int count = 1);

    std::uint64_t hash() const;
    Assets& assets() { return world.resource<Assets>(); }

    /// A save of the game loads into another, which then has the same state, also after a tick.
    void check_save(Form form);

    /// Has one thread, and is shared by all games.
    static WorkerPool& workers();

    World world;
    Schedule schedule;

private:
    SnapshotExchange exchange_;
    detail::SnapshotPublisher publisher_{world, exchange_};
};

} // namespace orrery::fuzz
