#include "life.h"

#include "ended_handles.h"
#include "game.h"
#include "stalling_renderer.h"

#include <orrery/app/app.h>
#include <orrery/assets/shapes.h>
#include <orrery/scene/mesh.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/prefab.h>
#include <orrery/streaming/streaming.h>
#if SOAK_PHYSICS
#include <orrery/physics/events.h>
#endif

#include <format>

namespace soak {
namespace {

using namespace orrery;

/// Does to an app, between its ticks, what its surroundings would, and checks what it can see from there.
class Life {
public:
    Life(const LifeOptions& options, Content& content, Tally& tally)
        : options_(options),
          content_(content),
          tally_(tally),
          random_(options.seed),
          ended_(random_.fork(1)),
          renderer_(random_.fork(2), tally),
          app_({.snapshot_slots = options.snapshot_slots}) {}

    Result<> run(FunctionRef<Result<>()> at_rest) {
        if (Result<> opened = renderer_.open(); !opened) return opened;
        app_.assets().set_root(content_.folder());
        add_game(app_);
        count_events();
        app_.on_snapshot([&](const Snapshot& snapshot) { renderer_.read(snapshot); });
        Sender<Gust> wind = app_.events().sender<Gust>();
        Result<> outcome;
        app_.before_tick([&](const World&) {
            const std::uint64_t tick = app_.schedule().ticks();
            renderer_.note_tick();
            if (tick % 4 == 0) wind.send({random_.unit()});
            if (outcome) outcome = after_tick(tick);
            if (outcome && tick % round_ticks == round_ticks - 1) outcome = at_rest();
            if (!outcome) app_.world().resource<AppExit>().requested = true;
        });

        const Result<RunReport> report = app_.run({.headless = true,
                                                   .ticks = options_.rounds * round_ticks,
                                                   .workers = options_.workers,
                                                   .seed = options_.seed,
                                                   .watch = true,
                                                   .script = SOAK_SCRIPTS ? content_.folder() / "moths.lua" : "",
                                                   .latency = options_.latency});
        if (!report) return report.error();
        if (!outcome) return Error{std::format("tick {}: {}", report->ticks, outcome.error().message)};
        if (!report->commands.messages.empty()) return Error{"a command was refused: " + report->commands.messages[0]};
        for (const ChannelReport& channel : report->channels) tally_.events += channel.sent;
        tally_.ended_entities += ended_.entities();
        tally_.ended_assets += ended_.assets();
        return renderer_.close();
    }

private:
    void count_events() {
        app_.on<AssetChanged>([&](World&, const AssetChanged& change) {
            using enum AssetChanged::Kind;
            if (change.kind == Unloaded) ended_.add_asset(change.bits);
            if (change.kind == ReloadFailed) ++tally_.failed_reloads;
            if (change.kind == Reloaded && change.type == type_key<Model>) ++tally_.model_reloads;
            if (change.kind == Reloaded && change.type == type_key<Prefab>) ++tally_.prefab_reloads;
        });
        app_.on<CellChanged>([&](World&, const CellChanged& change) {
            if (change.after.state == CellState::Loaded && change.before.state != CellState::Loaded)
                ++tally_.cells_loaded;
        });
        app_.on<OriginShifted>([&](World&, const OriginShifted&) { ++tally_.origin_shifts; });
        app_.on<GuestLeft>([&](World&, const GuestLeft&) { ++tally_.tasks; });
#if SOAK_PHYSICS
        app_.on<ContactBegan>([&](World&, const ContactBegan&) { ++tally_.contacts; });
#endif
    }

    Result<> after_tick(std::uint64_t tick) {
        World& world = app_.world();
        if (tick == 0) return {};
        if (std::exchange(scene_, world.current_scene()) != world.current_scene()) {
            // Whether these have ended is not for the world to say.
            for (const Entity entity : last_entities_) ended_.add_entity(entity);
            ++tally_.scene_switches;
        }
        last_entities_.assign(world.entities().begin(), world.entities().end());
        const std::uint32_t edition = world.resource<ScriptEdition>().number;
        if (std::exchange(script_edition_, edition) != edition) ++tally_.script_reloads;

        const std::uint64_t moment = tick % round_ticks;
        if (moment % 25 == 0) replace_generated_mesh(tick);
        if (Result<> changed = change_files(moment); !changed) return changed;
        plant(moment);
        ended_.follow(world);
        return ended_.check(world, moment == rest_begins - 1);
    }

    /// Removes a mesh from under the entity that draws it, and adds one whose name has never been used.
    void replace_generated_mesh(std::uint64_t tick) {
        if (app_.assets().remove(generated_)) ended_.add_asset(generated_.bits());
        generated_ = app_.assets().add(std::format("generated {}", tick), box_mesh(glm::vec3(1)));
        last_entities_.push_back(*spawn_mesh(app_.world(), generated_));
    }

    Result<> change_files(std::uint64_t moment) {
        // A scene is refused if it needs a damaged file, so it is mended before the village ends.
        constexpr std::uint64_t damaged = land_begins - 50;
        constexpr std::uint64_t mended = land_begins - 30;
        constexpr std::array files{Content::File::Model, Content::File::Prefab, Content::File::Script,
                                   Content::File::Guest};
        Result<> changed;
        if (moment == damaged) {
            damaged_ = files[damages_++ % 3];
            changed = content_.damage(damaged_);
        } else if (moment == mended) {
            changed = content_.revise(damaged_, random_);
        } else if (moment % 20 == 0 && moment < rest_begins) {
            changed = content_.revise(files[moment / 20 % files.size()], random_);
        }
        // Half of the reloads are left to race the ticks. A short run must still see one of each kind.
        if (moment == damaged || moment == mended || (moment % 20 == 0 && moment / 80 % 2 == 0))
            app_.assets().wait_for_io();
        return changed;
    }

    void plant(std::uint64_t moment) {
        if (options_.planted == Planted::Leak) leaked_.emplace_back(1024, 'x');
        if (moment != rest_begins - 1) return;
        if (options_.planted == Planted::Entity) ended_.add_entity(last_entities_.front());
        if (options_.planted == Planted::Asset) ended_.add_asset(generated_.bits());
    }

    const LifeOptions& options_;
    Content& content_;
    Tally& tally_;
    RandomStream random_;
    EndedHandles ended_;
    StallingRenderer renderer_;
    App app_;

    SceneId scene_;
    std::vector<Entity> last_entities_;
    Handle<Mesh> generated_;
    std::uint32_t script_edition_ = 0;
    std::size_t damages_ = 0;
    Content::File damaged_ = Content::File::Model;
    std::vector<std::string> leaked_;
};

} // namespace

Result<> live(const LifeOptions& options, Content& content, Tally& tally, FunctionRef<Result<>()> at_rest) {
    ++tally.apps;
    const Result<> lived = Life(options, content, tally).run(at_rest);
    return lived ? lived : Error{std::format("app {}: {}", tally.apps, lived.error().message)};
}

} // namespace soak
