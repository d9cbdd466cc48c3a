// Everything here but `command_hero` is outside the simulation, and reaches it only as input.

#include "arena.h"

namespace arena {
namespace {

using namespace orrery;

constexpr FrameAction pause_key{"pause"};
constexpr FrameAction save_key{"save"};
constexpr FrameAction load_key{"load"};
constexpr FrameAction rewind_key{"rewind"};

constexpr std::uint32_t rewind_ticks = 300;

void bind_keys(Controls& controls) {
    controls.bind(actions::move, InputBinding::wasd()).bind(actions::move, InputBinding::arrows());
    controls.bind(actions::move, GamepadAxis::LeftStick).bind(actions::move, InputBinding::dpad());
    controls.bind(actions::jump, KeyCode::Space).bind(actions::jump, GamepadButton::South);
    controls.bind(actions::attack, KeyCode::J).bind(actions::attack, MouseButton::Left);
    controls.bind(actions::attack, GamepadButton::West);
    controls.bind(actions::restart, KeyCode::Enter).bind(actions::restart, GamepadButton::Back);
    controls.bind(rewind_key, KeyCode::R).bind(rewind_key, GamepadButton::LeftBumper);
    controls.bind(pause_key, KeyCode::P).bind(pause_key, GamepadButton::Start);
    controls.bind(save_key, KeyCode::F5).bind(load_key, KeyCode::F9);
}

/// Turns actions into commands for the hero. Whether it obeys is for its state to say.
void command_hero(Query<Steering, With<Hero>> heroes, const Input& input, Writer<JumpWanted> jumps,
                  Writer<AttackWanted> attacks) {
    heroes.each([&](Entity hero, Steering& steering) {
        const glm::vec2 stick = input.vector(actions::move);
        steering = {.move = {stick.x, 0, -stick.y}};
        if (input.pressed(actions::jump)) jumps.send({hero});
        if (input.held(actions::attack)) attacks.send({hero});
    });
}

/// Plays as a person would, through the actions. It remembers nothing, so it goes on the same after a load.
class Autopilot {
public:
    explicit Autopilot(App& app) : app_(app) {}

    void operator()(const World& world) const {
        Controls& controls = app_.controls();
        const Match* const match = app_.world().find_resource<Match>(); // An edited save may lack it.
        const Entity hero = match ? match->hero : Entity{};
        if (world.has<Dead>(hero)) controls.press(actions::restart);
        const auto* const legs = world.get<CharacterController>(hero);
        if (!legs) return;

        // It goes for an enemy that is close, or else a pickup that is, a stack of crates, or any enemy. Crates can be
        // wedged, so they get only one half of every four seconds.
        const std::uint64_t tick = app_.schedule().ticks();
        const glm::vec3 place = world.get<Transform>(hero)->position;
        std::optional<glm::vec3> victim = nearest<With<Enemy>, Without<Dying>>(place, 6, -1.5F);
        if (!victim && !nearest<With<Pickup>>(place, 4, -1.5F)) {
            if (tick % 240 < 120) victim = nearest<With<RigidBody>, Without<Shuttle>>(place, 7, 1.3F);
            if (!victim) victim = nearest<With<Enemy>, Without<Dying>>(place, 30, -1.5F);
        }
        const glm::vec3 goal = victim.value_or(nearest<With<Pickup>>(place, 30, -1.5F).value_or(fallback(place)));
        const glm::vec3 way = towards(place, goal);
        const float distance = glm::length(level(goal - place));
        const glm::vec2 stick = glm::vec2(way.x, -way.z) * (victim && distance < 1.5F ? 0.1F : 1);
        controls.set(actions::move, stick);

        const bool blocked = glm::length(legs->velocity) < 0.4F * glm::length(legs->desired_velocity);
        if (victim && distance < 2.2F) {
            if (tick % 12 == 0) controls.press(actions::attack);
        } else if (blocked && tick % 20 == 0) {
            controls.press(tick % 40 == 0 ? actions::jump : actions::attack);
        } else if (tick % 150 == 45) {
            controls.press(actions::jump);
        }
    }

private:
    /// Of the things that are higher than `place` by `lowest` or more, and not out of reach.
    template <class... Terms>
    std::optional<glm::vec3> nearest(glm::vec3 place, float within, float lowest) const {
        std::optional<glm::vec3> found;
        app_.world().query<const Transform, Terms...>().each([&](const Transform& thing) {
            const glm::vec3 way = thing.position - place;
            if (glm::length(way) >= within || way.y < lowest || way.y > 1.9F) return;
            found = thing.position;
            within = glm::length(way);
        });
        return found;
    }

    /// With nothing to do, it takes the teleporter up, and jumps back down.
    static glm::vec3 fallback(glm::vec3 place) { return place.y < 1.9F ? places::ground_pad : glm::vec3(0); }

    App& app_;
};

/// Says how a quick save or load went: on the screen, and with the cause on standard error.
template <class T>
void report(App& app, const Result<T>& result, News success, News failure) {
    if (!result) app.alerts().raise(result.error().message);
    app.events().sender<Announcement>().send({result ? success : failure});
}

void follow_frame_keys(App& app, const Options& options, FixedStep& clock) {
    const Controls& controls = app.controls();
    if (controls.pressed(pause_key)) clock.set_paused(!clock.paused());
    if (app.replaying()) return;
    if (controls.pressed(save_key)) report(app, app.save(options.quick_save), News::Saved, News::NotSaved);
    if (controls.pressed(load_key)) report(app, app.load(options.quick_save), News::Loaded, News::NotLoaded);

    if (controls.released(rewind_key)) clock.set_paused(false);
    if (!controls.held(rewind_key)) return;
    clock.set_paused(true);
    const std::uint32_t ticks = std::min(app.history()->size(), 2U);
    if (const Result<> rewound = ticks > 0 ? app.rewind(ticks) : Result<>{}; !rewound)
        app.alerts().raise(rewound.error().message);
}

} // namespace

void add_controls(App& app, const Options& options) {
    bind_keys(app.controls());
    app.add_system("command_hero", command_hero).in(Phase::Input);

    app.keep_history(rewind_ticks);
    app.on_frame([&](const World&, FixedStep& clock, AppExit&) { follow_frame_keys(app, options, clock); });

    const auto piloted = std::make_shared<bool>();
    app.before_run([&options, piloted](const RunOptions& run) {
        *piloted = options.autopilot || (run.headless && options.autopilot_if_headless);
        return Result<>{};
    });
    app.before_tick([piloted, autopilot = Autopilot(app)](const World& world) {
        if (*piloted) autopilot(world);
    });
}

} // namespace arena
