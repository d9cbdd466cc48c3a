#include "game.h"

#include <orrery/animation/animation.h>
#include <orrery/platform/file.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/scene/detail/saving.h>
#include <orrery/scene/simulation.h>
#include <orrery/spatial/spatial.h>
#include <orrery/streaming/streaming.h>

namespace orrery::fuzz {
namespace {

void add_schemas(Schemas& schemas) {
    schemas.add<Mood>("Mood").enumerator("Calm", Mood::Calm).enumerator("Angry", Mood::Angry);
    schemas.add<Stats>("Stats").field(1, "level", &Stats::level, {.min = 0}).field(2, "luck", &Stats::luck);
    schemas.add<Hero>("Hero")
        .field(1, "awake", &Hero::awake)
        .field(2, "small", &Hero::small)
        .field(3, "large", &Hero::large)
        .field(4, "real", &Hero::real)
        .field(5, "mood", &Hero::mood)
        .field(6, "pair", &Hero::pair)
        .field(7, "history", &Hero::history)
        .field(8, "title", &Hero::title)
        .field(9, "target", &Hero::target)
        .field(10, "home", &Hero::home)
        .field(11, "model", &Hero::model);
    schemas.add<Summon>("Summon")
        .field(1, "mood", &Summon::mood)
        .field(2, "stats", &Summon::stats)
        .field(3, "target", &Summon::target)
        .field(4, "model", &Summon::model);
}

void summon(World& world, const Summon& event) {
    Hero hero{.mood = event.mood, .target = event.target, .model = event.model};
    if (hero.mood == Mood::Angry && !hero.model) {
        const char* const file = event.stats.level == 0 ? "missing.glb" : "spare.glb";
        hero.model = world.resource<Assets>().request<Model>(file).handle();
    }
    world.spawn(std::move(hero), event.stats);
}

/// It does not run on every tick, so a save holds events and changes that it has yet to see.
void look_around(Reader<Summon> summons, Removed<Stats> fallen, const SpatialIndex& index, Query<Hero> heroes) {
    const std::optional<SpatialHit> nearest = index.nearest({0, 0, 0}, 100);
    heroes.each([&](Hero& hero) {
        hero.awake = nearest.has_value();
        hero.large += std::ranges::distance(summons) + std::ranges::distance(fallen);
    });
}

/// A source may reach 66,000 cells in each layer, which is slow without being a fault.
void rein_in(Query<StreamingSource> sources) {
    sources.each([](StreamingSource& source) {
        for (float* const radius :
             {&source.load_radius, &source.visible_radius, &source.active_radius, &source.hysteresis})
            *radius = std::min(*radius, 24.0F);
    });
}

} // namespace

std::string scene_name(std::string_view stem, Form form) {
    return std::string(stem) + (form == Form::Text ? ".scene.json" : ".scene.bin");
}

std::string get_file(const fs::path& path) {
    return must(read_file(path, SceneLimits{}.text_bytes));
}

void require(bool kept, std::string_view promise, std::source_location place) {
    if (!kept) throw Finding(place.file_name() + (':' + std::to_string(place.line()) + ": ").append(promise));
}

Game::Game(const fs::path& folder) : schedule(world) {
    publisher_.include(schedule.events());
    world.emplace_resource<Assets>(folder);
    for (const Plugin& plugin : {animation_plugin(), spatial_plugin(), streaming_plugin()}) schedule.add_plugin(plugin);
    world.set_resource(StreamingSettings{.entities_per_tick = 4, .reads_per_tick = 9, .read_ticks = 1});
    add_schemas(world.schemas());
    schedule.on<Summon>(summon);
    schedule.add_system("rein_in", rein_in);
    schedule.add_system("look_around", look_around).every(4);
    schedule.add_system("publish", [this](World&, const Time& time) { publisher_.publish(time.tick); })
        .in(Phase::Publish);
    detail::add_save_schemas(schedule);
}

bool Game::tick(int count) {
    for (; count > 0; --count) {
        if (!passes(schedule.tick(workers()))) return false;
    }
    return true;
}

std::uint64_t Game::hash() const {
    return state_hash(world);
}

void Game::check_save(Form form) {
    const fs::path path = assets().root() / scene_name("again", form);
    std::string bytes;
    if (!passes(encode_simulation(schedule, path, bytes))) return;
    Game twin(assets().root());
    must(decode_simulation(twin.schedule, path, std::move(bytes)));
    require(twin.hash() == hash(), "a save loads with the state that it had");
    const bool ticked = tick();
    require(twin.tick() == ticked && (!ticked || twin.hash() == hash()), "a save goes on as the game does");
}

WorkerPool& Game::workers() {
    static const std::unique_ptr<WorkerPool> pool = must(WorkerPool::create(1));
    return *pool;
}

} // namespace orrery::fuzz
