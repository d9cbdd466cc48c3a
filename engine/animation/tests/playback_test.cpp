#include <orrery/animation/animation.h>
#include <orrery/gameplay/state_machine.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/scene/detail/publisher.h>
#include <orrery/scene/simulation.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>
#include <orrery/testing/geometry.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr float step = 0.125F;
constexpr std::size_t targets = 40;
constexpr std::array<float, 3> durations{2, 1, 0.5F};
constexpr std::array<float, 3> blend_values{0, 2, 6};
constexpr std::array<const char*, 4> names{"idle", "walk", "run", "move"};
constexpr std::size_t blend = 3;

/// Each clip takes one number from here to one more. It is the arm's x, its turn in quarter radians, its scale less
/// one, and its last morph weight.
float first_value(std::size_t clip) {
    return 3 * static_cast<float>(clip);
}

glm::quat turn(float value) {
    return glm::angleAxis(value / 4, glm::vec3(0, 1, 0));
}

Clip ramp(std::size_t clip) {
    const float from = first_value(clip);
    const SharedArray<float> times{0, durations[clip]};
    std::vector<float> weights(2 * targets);
    weights[targets - 1] = from;
    weights.back() = from + 1;
    // The same rotations from the other side of the sphere, which a mix must not take the long way round.
    const float side = clip == 1 ? -1 : 1;
    return {names[clip],
            durations[clip],
            {{.node = 0,
              .position = {times, {{from, 0, 0}, {from + 1, 0, 0}}},
              .rotation = {times, {turn(from) * side, turn(from + 1) * side}},
              .scale = {times, {glm::vec3(from + 1), glm::vec3(from + 2)}},
              .weights = {times, weights}}}};
}

/// A figure is an entity with the model as its second child. The model is an arm with a hand.
struct Stage {
    explicit Stage(unsigned threads = 1) : workers(*WorkerPool::create(threads)) {
        schedule.add_plugin(animation_plugin());
        schedule.set_step(step);
        schedule.set_strict(true);
        clips = {assets().add("idle", ramp(0)), assets().add("walk", ramp(1)), assets().add("run", ramp(2)),
                 assets().add("pose", Clip{"pose"})};
        const ModelNode limb{.name = "arm",
                             .mesh = assets().add("mesh", Mesh{.bounds = {glm::vec3(0), glm::vec3(1)}}),
                             .morph_weights = std::vector<float>(targets)};
        model = assets().add("figure", Model{.nodes = {limb, {.name = "hand", .parent = 0}}, .clips = clips});
        EXPECT_TRUE(add_blend(assets(), model, "move", {{"idle", 0}, {clips[1], 2}, {"run", 6}}));
        owner = spawn_figure();
        arm = *find_bone(world, owner, "arm");
        instance = world.parent(arm);
    }

    Assets& assets() { return world.resource<Assets>(); }

    Entity spawn_figure() {
        const Entity figure = world.spawn(Transform{});
        world.spawn_child(world.spawn_child(figure));
        EXPECT_TRUE(world.set_parent(*spawn_model(world, model), figure));
        return figure;
    }

    void play(const ClipChoice& what, const PlayOptions& options = {}) {
        EXPECT_EQ(play_animation(world, owner, what, options).error().message, "");
    }

    float tick() {
        EXPECT_EQ(schedule.tick(*workers).error().message, "");
        return world.get<Transform>(arm)->position.x;
    }

    /// Markers are named by one letter, and the end of a clip is a full stop.
    std::string heard(int ticks = 1) {
        std::string text;
        for (int count = 0; count < ticks; ++count) {
            tick();
            for (const MarkerReached& event : reached.poll()) {
                for (char letter = 'a'; letter <= 'z'; ++letter) {
                    if (event.is({&letter, 1})) text += letter;
                }
            }
            text.append(ended.poll().size(), '.');
        }
        return text;
    }

    World world;
    Schedule schedule{world};
    std::unique_ptr<WorkerPool> workers;
    Listener<MarkerReached> reached = schedule.events().listener<MarkerReached>();
    Listener<ClipEnded> ended = schedule.events().listener<ClipEnded>();
    std::vector<Handle<Clip>> clips;
    Handle<Model> model;
    Entity owner;
    Entity instance;
    Entity arm;
};

class Playback : public ::testing::Test, public Stage {};

/// Cross-fades the obvious way: a list of all that was played, each over those before it.
struct FadeModel {
    struct Layer {
        std::size_t what = 0;
        PlayOptions options;
        double parameter = 0;
        double phase = 0;
        double age = 0;
        std::optional<double> still;

        double share(std::size_t clip) const {
            if (what != blend) return clip == what ? 1 : 0;
            const double low = std::clamp(parameter / blend_values[1], 0.0, 1.0);
            const double high =
                std::clamp((parameter - blend_values[1]) / (blend_values[2] - blend_values[1]), 0.0, 1.0);
            return std::array{1 - low, low - high, high}[clip];
        }
        double weight() const { return age >= options.fade ? 1 : age / options.fade; }
    };

    double value(std::size_t count) const {
        double mixed = 0;
        for (std::size_t index = 0; index < count; ++index) {
            const Layer& layer = layers[index];
            double own = layer.phase;
            for (std::size_t clip = 0; clip < 3; ++clip) own += layer.share(clip) * first_value(clip);
            mixed += (layer.still.value_or(own) - mixed) * (index == 0 ? 1 : layer.weight());
        }
        return mixed;
    }

    void play(std::size_t what, PlayOptions options) {
        const double parameter = layers.empty() ? 0 : layers.back().parameter;
        if (layers.empty()) options.fade = 0;
        std::erase_if(layers, [](const Layer& layer) { return layer.weight() == 0; });
        if (layers.size() == 5) {
            layers[1].still = value(2);
            layers.erase(layers.begin());
            ++holds;
        }
        layers.push_back({what, options, parameter, options.speed < 0 ? 1.0 : 0.0});
        forget();
    }

    void tick() {
        for (Layer& layer : layers) {
            double cycle = 0;
            for (std::size_t clip = 0; clip < 3; ++clip) cycle += layer.share(clip) * durations[clip];
            layer.phase = std::clamp(layer.phase + layer.options.speed * step / cycle, 0.0, 1.0);
            layer.age += step;
        }
        forget();
    }

    void forget() {
        const auto covers = [](const Layer& layer) { return layer.weight() == 1; };
        while (std::any_of(layers.begin() + 1, layers.end(), covers)) layers.erase(layers.begin());
    }

    std::vector<Layer> layers;
    int holds = 0;
};

TEST_F(Playback, RandomFadesAndBlendsMatchAnObviousModel) {
    RandomStream random(1);
    FadeModel expected;
    for (int count = 0; count < 3000; ++count) {
        while (expected.layers.empty() || random.chance(0.4F)) {
            const std::size_t what = random.below(4);
            const PlayOptions options{
                .fade = static_cast<float>(random.below(24)) * 0.1875F, .speed = random.between(-1, 1), .loop = false};
            play(names[what], options);
            expected.play(what, options);
        }
        expected.layers.back().parameter = world.edit<ClipMixer>(instance)->parameter = random.between(-1, 7);
        expected.tick();
        const auto value = static_cast<float>(expected.value(expected.layers.size()));
        ASSERT_NEAR(tick(), value, 1e-3) << "tick " << count;
        const Transform wanted{{value, 0, 0}, turn(value), glm::vec3(value + 1)};
        ASSERT_TRUE(testing::near(glm::dmat4(world.get<Transform>(arm)->matrix().matrix()),
                                  glm::dmat4(wanted.matrix().matrix()), 1e-3));
        ASSERT_NEAR(world.get<MorphWeights>(arm)->weights.back(), value, 1e-3);
    }
    EXPECT_GT(expected.holds, 50);
}

TEST_F(Playback, AFadeThatIsInterruptedOnEveryTickNeverJumps) {
    play("idle", {.speed = 0});
    float before = tick();
    for (std::size_t count = 0; count < 100; ++count) {
        play(names[count / 7 % 3], {.fade = 100 * step, .speed = 0});
        const float now = tick();
        // Five fades at once each move it by at most a hundredth of the widest gap.
        ASSERT_LE(std::abs(now - before), 5 * first_value(2) / 100) << "tick " << count;
        before = now;
    }
    EXPECT_GT(before, 0);
    heard(100);
    EXPECT_EQ(tick(), first_value(2));
}

TEST_F(Playback, TheOldClipGoesOnLoopingWhileItFades) {
    ASSERT_TRUE(set_animator(world, instance, {.clip = clips[2], .time = 0.25F}));
    play("idle", {.fade = 4 * step, .speed = 0});
    EXPECT_THAT((std::array{tick(), tick(), tick(), tick()}), ElementsAre(6.75 * 0.75, 6 * 0.5, 6.25 * 0.25, 0));
}

TEST_F(Playback, WithoutRestartWhatPlaysGoesOn) {
    for (const char* name : {"idle", "move"}) {
        play(name, {.fade = 0, .restart = false});
        EXPECT_EQ(tick(), 1.0F / 16);
        play(name, {.speed = 2, .restart = false});
        EXPECT_EQ(tick(), 3.0F / 16);
    }
    play("walk", {.fade = 0, .speed = -1, .skip = 0.25F});
    EXPECT_EQ(tick(), 3.625F);
    play(Handle<Clip>{}, {.fade = 2 * step});
    EXPECT_EQ(tick(), 1.75F);
}

TEST_F(Playback, MarkersMatchAWalkInSmallSteps) {
    // In thirty-seconds of a second, which floats hold exactly.
    constexpr int length = 32;
    const std::vector<std::pair<char, int>> marks{{'a', 0}, {'b', 5}, {'c', 16}, {'d', 31}, {'z', length}};
    std::vector<ClipMarker> markers;
    for (const auto& [letter, at] : marks) markers.insert(markers.begin(), {{letter}, static_cast<float>(at) / length});
    ASSERT_TRUE(set_markers(assets(), clips[1], markers));

    RandomStream random(2);
    for (int round = 0; round < 200; ++round) {
        const bool loop = random.chance(0.7F);
        play(round % 2 == 0 ? "walk" : "move", {.loop = loop});
        world.edit<ClipMixer>(instance)->parameter = blend_values[1];
        int place = 0;
        for (int count = 0; count < 20; ++count) {
            const int reach = random.chance(0.1F) ? 120 : 9;
            const int units = count == 0 ? 3 : static_cast<int>(random.below(2 * reach + 1)) - reach;
            const int way = units < 0 ? -1 : 1;
            const int end = units < 0 ? 0 : length;
            std::string expected;
            const auto visit = [&] {
                for (const auto& [letter, at] : marks) expected.append(at == place ? 1 : 0, letter);
            };
            for (int unit = 0; unit != units && (loop || place != end); unit += way) {
                if (place == end) place = length - end;
                visit();
                place += way;
                if (place != end) continue;
                visit();
                if (loop) place = 0;
                if (!loop) expected += '.';
            }
            world.edit<Animator>(instance)->speed = static_cast<float>(units) / 4;
            ASSERT_EQ(heard(), expected) << "round " << round << ", tick " << count << ", by " << units;
        }
    }
}

TEST_F(Playback, RoundingNeitherLosesNorRepeatsAMarker) {
    ASSERT_TRUE(set_markers(assets(), clips[2], {{"a", 0}, {"b", 0.1F}, {"z", 0.5F}}));
    for (const float speed : {0.4F, 4.0F / 3, 13.1F, -0.4F, -4.0F / 3, -13.1F}) {
        play("run", {.speed = speed});
        const std::string text = heard(600);
        const std::string_view cycle = speed > 0 ? "abz" : "zba";
        for (std::size_t at = 0; at < text.size(); ++at) ASSERT_EQ(text[at], cycle[at % 3]);
        EXPECT_NEAR(static_cast<double>(text.size()), 3 * 600 * step * std::abs(speed) / 0.5, 2.5) << speed;
    }
}

TEST_F(Playback, OnlyTheNewestClipAndTheHeavierOfABlendAreHeard) {
    ASSERT_TRUE(set_markers(assets(), clips[1], {{"w", 0.5F}}));
    ASSERT_TRUE(set_markers(assets(), clips[2], {{"r", 0.25F}}));
    play("move");
    world.edit<ClipMixer>(instance)->parameter = 4;
    EXPECT_EQ(heard(6), "w");
    world.edit<ClipMixer>(instance)->parameter = 4.1F;
    EXPECT_EQ(heard(6), "r");
    play("run", {.loop = false});
    play("idle", {.fade = 10});
    EXPECT_EQ(heard(16), "");
    play("walk", {.fade = 10, .loop = false});
    EXPECT_EQ(heard(16), "w.");
}

TEST_F(Playback, WhatStartsAtItsEndStillEndsOnce) {
    ASSERT_TRUE(set_markers(assets(), clips[3], {{"p", 0}}));
    play("pose", {.loop = false});
    EXPECT_EQ(heard(3), "p.");
    play("walk", {.loop = false, .skip = 5});
    EXPECT_EQ(heard(3), ".");
    ASSERT_TRUE(add_blend(assets(), model, "still", {{"pose", 0}}));
    play("still", {.loop = false});
    EXPECT_EQ(heard(3), "p.");
    play("pose"); // It has nothing to repeat, and as a loop, no end.
    EXPECT_EQ(heard(3), "p");
}

TEST_F(Playback, AnAbsurdSpeedOrParameterStaysBounded) {
    ASSERT_TRUE(set_markers(assets(), clips[1], {{"w", 0.5F}}));
    play("walk", {.speed = 1e30F});
    EXPECT_EQ(heard().size(), 1024U);
    play("move", {.fade = 0});
    world.edit<ClipMixer>(instance)->parameter = std::numeric_limits<float>::quiet_NaN();
    EXPECT_EQ(tick(), 1.0F / 16);
}

TEST_F(Playback, MarkersFitAClipFromAFileAndOutlastItsReplacement) {
    const testing::TemporaryFolder folder;
    // Two times, 0 and 1, and two positions at the origin.
    const auto file = folder.write("m.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{}],
        "buffers": [{"byteLength": 8, "uri": "data:application/octet-stream;base64,AAAAAAAAgD8="}],
        "bufferViews": [{"buffer": 0, "byteLength": 8}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
                      {"componentType": 5126, "count": 2, "type": "VEC3"}],
        "animations": [{"name": "wave", "samplers": [{"input": 0, "output": 1}],
                        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]})");
    const Handle<Model> loaded = *assets().load_model(file);
    const Handle<Clip> wave = *find_clip(assets(), loaded, "wave");
    ASSERT_TRUE(set_markers(assets(), wave, {{"w", 0.9F}}));
    const Entity waver = *spawn_model(world, loaded);
    ASSERT_TRUE(set_animator(world, waver, {.clip = wave, .loop = false}));
    EXPECT_EQ(heard(20), "w.");
    assets().add(std::string(assets().name(wave)), Clip{"wave", 0.25F});
    world.edit<Animator>(waver)->time = 0;
    EXPECT_EQ(heard(20), "w.");
}

struct Resting {};
struct Raising {};
struct Striking {};
struct Provoked {
    Entity target;
};

TEST_F(Playback, AMachineOnAnAncestorStartsClipsAndFollowsTheirEvents) {
    ASSERT_TRUE(set_markers(assets(), clips[1], {{"early", 0.1F}, {"strike", 0.3F}}));
    StateMachine<Resting, Raising, Striking> body("body");
    body.on_enter<Resting>(play_animation("move"));
    body.on_enter<Raising>(play_animation("walk", {.fade = 0, .loop = false}));
    body.on_enter<Striking>(play_animation("wlak"));
    body.from<Resting>().on<Provoked>().to<Raising>();
    body.from<Raising>().on<MarkerReached>().when(marker_is("strike")).to<Striking>();
    body.from<Striking>().on<ClipEnded>().to<Resting>();
    body.install(schedule);
    world.add(owner, Resting{});
    tick();
    schedule.events().send(Provoked{owner});
    std::string states;
    for (int count = 0; count < 10; ++count) {
        tick();
        states += world.has<Resting>(owner) ? '-' : world.has<Raising>(owner) ? 'R' : 'S';
    }
    EXPECT_EQ(states, "RRRSSSSS--");
    EXPECT_EQ(schedule.command_report().refused, 1U);
}

TEST(PlaybackSnapshots, OnlyAFadeOfZeroCutsThePoseAndAnAttachmentIsCurrent) {
    Stage stage;
    World& world = stage.world;
    SnapshotExchange exchange(3);
    detail::SnapshotPublisher publisher(world, exchange);
    publisher.include(stage.schedule.events());
    stage.schedule.add_system("publish", [&](World&, const Time& time) { publisher.publish(time.tick); })
        .in(Phase::Publish);
    stage.schedule.add_system("act", [owner = stage.owner](Commands commands, const Time& time) {
        if (time.tick == 1)
            attach_to_bone(commands, commands.spawn(Name{"sword"}), owner, "hand", Transform::at(0, 1, 0));
        if (time.tick == 2) play_animation(commands, owner, "walk", {.fade = 0, .speed = 0});
        if (time.tick == 3) play_animation(commands, owner, "run", {.fade = 2 * step, .speed = 0});
    });
    stage.tick();
    const Entity sword = *world.children(*find_bone(world, stage.owner, "hand")).begin();
    const auto way = [&] {
        stage.tick();
        const SnapshotPose pose = exchange.lease()->poses().get(sword).value();
        return std::array{pose.previous.position(), pose.current.position()};
    };
    EXPECT_THAT(way(), ElementsAre(glm::vec3(3, 4, 0), glm::vec3(3, 4, 0)));
    const std::array fading = way();
    EXPECT_TRUE(testing::near(fading[0], {3, 4, 0}));
    EXPECT_TRUE(testing::near(fading[1], {4.5F, 5.5F, 0}));
    world.destroy(stage.owner);
    EXPECT_FALSE(world.alive(sword));
}

TEST_F(Playback, BadInputNamesTheCauseAndChangesNothing) {
    play("idle");
    const Entity stray = world.spawn(Transform::at(1, 2, 3));
    const Entity ghost = world.spawn();
    world.destroy(ghost);
    const Handle<Clip> foreign = assets().add("foreign", Clip{"foreign"});
    const Handle<Model> other = assets().add("other", Model{.clips = {foreign}});
    const Handle<ClipBlend> foreign_blend = *add_blend(assets(), other, "mix", {{foreign, 0}});
    const std::uint64_t hash = state_hash(world);
    const std::size_t asset_count = assets().size();
    const float nan = std::numeric_limits<float>::quiet_NaN();

    const std::vector<std::pair<Error, const char*>> cases{
        {play_animation(world, owner, "mvoe").error(),
         R"(figure: there is no clip or blend "mvoe"; did you mean "move"?)"},
        {play_animation(world, owner, foreign).error(), "another model"},
        {play_animation(world, owner, foreign_blend).error(), "another model"},
        {play_animation(world, stray, "run").error(), "neither it nor a descendant"},
        {play_animation(world, ghost, "run").error(), "has ended"},
        {play_animation(world, owner, "run", {.fade = -1}).error(), "fade"},
        {play_animation(world, owner, "run", {.speed = nan}).error(), "speed"},
        {play_animation(world, owner, "run", {.skip = nan}).error(), "skip"},
        {find_clip(assets(), model, "Run").error(), R"(did you mean "run"?)"},
        {find_clip(assets(), {}, "run").error(), "not loaded"},
        {attach_to_bone(world, stray, owner, "hnad").error(),
         R"(figure: there is no bone "hnad"; did you mean "hand"?)"},
        {attach_to_bone(world, owner, owner, "hand").error(), "entity"},
        {add_blend(assets(), model, "b", {}).error(), "at least one"},
        {add_blend(assets(), model, "run", {{"run", 0}}).error(), "a clip has that name"},
        {add_blend(assets(), model, "b", {{"walk", 1}, {"run", 1}}).error(), "point 1 needs a finite value above"},
        {add_blend(assets(), model, "b", {{"move", 0}}).error(), "is a blend"},
        {add_blend(assets(), model, "b", {{"rnu", 0}}).error(), R"(did you mean "run"?)"},
        {set_markers(assets(), clips[1], {{"late", 1.5F}}).error(), R"("late", lies outside the clip)"},
        {set_markers(assets(), clips[1], {{"", 0}}).error(), "needs a name"},
        {set_markers(assets(), {}, {}).error(), "not loaded"}};
    for (const auto& [error, cause] : cases) EXPECT_THAT(error.message, HasSubstr(cause));
    EXPECT_EQ(state_hash(world), hash);
    EXPECT_EQ(assets().size(), asset_count);

    world.destroy(*find_bone(world, owner, "hand"));
    EXPECT_THAT(find_bone(world, owner, "hand").error().message, HasSubstr("no longer under"));
}

struct Restless {};

/// A crowd that changes its clips at random.
struct Crowd : Stage {
    Crowd(unsigned threads, int figures) : Stage(threads) {
        world.schemas().add<Restless>("Restless");
        for (std::size_t clip = 0; clip < 3; ++clip) EXPECT_TRUE(set_markers(assets(), clips[clip], {{"a", 0.1F}}));
        for (int count = 0; count < figures; ++count) world.add(spawn_figure(), Restless{});
        schedule.add_system("fidget", [](Query<With<Restless>> all, Commands commands, Random random) {
            all.each([&](Entity figure) {
                RandomStream dice = random.for_entity(figure);
                const PlayOptions options{dice.between(0, 4), dice.between(-5, 5), dice.chance(0.5F)};
                if (dice.chance(0.6F)) play_animation(commands, figure, names[dice.below(4)], options);
            });
        });
    }

    /// The state's hash after each tick, and the targets of its events.
    std::vector<std::uint64_t> trace(int ticks) {
        std::vector<std::uint64_t> seen;
        for (int count = 0; count < ticks; ++count) {
            tick();
            seen.push_back(state_hash(world));
            for (const MarkerReached& event : reached.poll()) seen.push_back(event.target.bits());
            for (const ClipEnded& event : ended.poll()) seen.push_back(event.target.bits());
        }
        return seen;
    }
};

TEST(PlaybackState, IsTheSameOnAnyWorkers) {
    const std::vector<std::uint64_t> alone = Crowd(1, 1200).trace(8);
    EXPECT_GT(alone.size(), 1200U);
    EXPECT_EQ(Crowd(4, 1200).trace(8), alone);
}

TEST(PlaybackState, ASaveInTheMiddleOfFadesGoesOnExactly) {
    const testing::TemporaryFolder folder;
    Crowd first(1, 20);
    first.trace(20);
    const std::filesystem::path path = folder.path() / "save.scene.json";
    const Result<SaveReport> saved = detail::save_world(first.world, path, {.moment = {.tick = 20, .step = step}});
    ASSERT_EQ(saved.error().message, "");
    EXPECT_THAT(folder.read("save.scene.json"), HasSubstr("orrery.HeldWeights"));
    EXPECT_THAT(saved->left_out, IsEmpty());

    Crowd second(1, 0);
    ASSERT_EQ(detail::restore_world(second.world, *SceneFile::read(path, second.world.schemas())).error().message, "");
    second.schedule.resume(20, step);
    EXPECT_EQ(second.trace(20), first.trace(20));
}

TEST_F(Playback, SteadyTicksAllocateNothing) {
    ASSERT_TRUE(set_markers(assets(), clips[1], {{"w", 0.1F}}));
    const auto run = [&] {
        for (std::size_t count = 0; count < 2000; ++count) {
            if (count % 2 == 0) play(names[count / 2 % 4], {.fade = 3 * step, .loop = false});
            tick();
            (void)reached.poll();
            (void)ended.poll();
        }
    };
    run();
    EXPECT_EQ(testing::count_allocations(run), 0U);
}

} // namespace
} // namespace orrery
