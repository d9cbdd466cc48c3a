#include "inspector/field_differences.h"
#include "inspector/field_numbers.h"
#include "inspector/field_picker.h"
#include "inspector/field_writer.h"
#include "inspector/types.h"
#include "rig.h"

#include <orrery/assets/shapes.h>
#include <orrery/scene/prefab.h>
#include <orrery/testing/results.h>
#include <orrery/world/accessor.h>

#include <gmock/gmock.h>
#include <imgui_internal.h>

#include <bit>
#include <fstream>
#include <random>

namespace orrery::editor {
namespace inspected {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::succeeds;

enum class Mood : std::uint8_t { Calm = 1, Angry = 2 };

struct Health {
    int points = 50;
    float armor = 1;
    int born = 7;
    float flash = 0;
};

struct Sizes {
    std::int8_t tiny = 0;
    std::int64_t large = 0;
    std::uint64_t huge = 0;
    double fine = 0;
};

struct Traits {
    bool flying = false;
    std::string motto;
    Mood mood = Mood::Calm;
    glm::vec3 color{4, 0, 0};
    std::optional<glm::vec2> shield;
    glm::mat2 skew{1};
};

struct Waypoint {
    glm::vec3 place{0};
    float wait = 2;
};

struct Patrol {
    std::vector<Waypoint> route;
    std::vector<int> beats;
};

struct Links {
    Entity target;
    SoftRef home;
    Handle<Mesh> mesh;
    SceneId level;
};

struct Wind {
    float speed = 3;
};

struct Fog {
    float density = 0.5F;
};

struct Secret {};

struct Token {
    int serial = 0;
    int cache = 0;
};

struct Purse {
    std::vector<Token> tokens;
};

/// Like those of the script module, which need not be built.
struct Declared {
    std::string name;
    bool flag = false;
    double number = 0;
};

struct Scripted {
    std::vector<Declared> fields;
};

void describe_types(App& app) {
    Schemas& schemas = app.world().schemas();
    schemas.add<Mood>("Mood").enumerator("Calm", Mood::Calm).enumerator("Angry", Mood::Angry);
    schemas.add<Health>("Health")
        .field(1, "points", &Health::points, {.min = 0, .max = 100})
        .field(2, "armor", &Health::armor)
        .field(3, "born", &Health::born, {.read_only = true})
        .field(4, "flash", &Health::flash, {.transient = true});
    schemas.add<Sizes>("Sizes")
        .field(1, "tiny", &Sizes::tiny)
        .field(2, "large", &Sizes::large)
        .field(3, "huge", &Sizes::huge)
        .field(4, "fine", &Sizes::fine);
    schemas.add<Traits>("Traits")
        .field(1, "flying", &Traits::flying)
        .field(2, "motto", &Traits::motto)
        .field(3, "mood", &Traits::mood)
        .field(4, "color", &Traits::color)
        .field(5, "shield", &Traits::shield)
        .field(6, "skew", &Traits::skew);
    schemas.add<Waypoint>("Waypoint").field(1, "place", &Waypoint::place).field(2, "wait", &Waypoint::wait);
    schemas.add<Patrol>("Patrol").field(1, "route", &Patrol::route).field(2, "beats", &Patrol::beats, {.min = 1});
    schemas.add<Links>("Links")
        .field(1, "target", &Links::target)
        .field(2, "home", &Links::home)
        .field(3, "mesh", &Links::mesh)
        .field(4, "level", &Links::level);
    schemas.add<Wind>("Wind").field(1, "speed", &Wind::speed);
    schemas.add<Fog>("Fog").field(1, "density", &Fog::density);
    schemas.add<Token>("Token")
        .field(1, "serial", &Token::serial, {.read_only = true})
        .field(2, "cache", &Token::cache, {.transient = true});
    schemas.add<Purse>("Purse").field(1, "tokens", &Purse::tokens);
    app.world().set_resource(Wind{});
}

class Inspector : public ::testing::Test {
protected:
    /// Spawns and selects.
    template <class... Components>
    Entity inspect(Components... components) {
        const Entity entity = world.spawn(std::move(components)...);
        select({entity});
        return entity;
    }

    void select(const std::vector<Entity>& entities) {
        space.touch();
        space.selection.set(entities);
        rig.frames(2);
    }

    bool shows(const std::string& name) const { return rig.shows(panel + name); }
    glm::vec2 middle(const std::string& name) const { return rig.middle(panel + name); }
    void click(const std::string& name) { rig.click(panel + name); }

    void type(const std::string& name, std::string_view letters) {
        click(name);
        rig.type(letters);
    }

    void enter(const std::string& name, std::string_view letters) {
        type(name, letters);
        rig.keys({KeyCode::Enter});
    }

    void drag(const std::string& name, float pixels) { rig.drag(middle(name), middle(name) + glm::vec2(pixels, 0)); }

    void choose(const std::string& name, const std::string& item) {
        rig.click(panel + name, MouseButton::Right);
        click("menu/" + item);
    }

    /// Undoes them all.
    int count_steps() {
        int steps = 0;
        while (space.edits.undo()) ++steps;
        rig.frames(2);
        return steps;
    }

    template <class T>
    const T& of(Entity entity) const {
        return *world.get<T>(entity);
    }

    std::string last_message() const { return space.messages().empty() ? "" : space.messages().back().text; }

    Entity place_door() {
        std::ofstream(rig.folder() / "door.scene.json") << R"({"entities": [
            {"id": "frame", "components": {"Health": {"points": 20}, "Sizes": {}, "Creak": {"pitch": 3}}},
            {"id": "handle", "parent": "frame"}]})";
        const Entity door = *space.edits.place(*load_prefab(world, "door.scene.json"));
        space.edits.clear();
        return door;
    }

    Rig rig{describe_types, {.autosave_seconds = 2}};
    Workspace& space = rig.space();
    World& world = rig.world();
    std::string panel = "inspector/";
};

TEST(FieldNumbers, IntegersAreReadAndDraggedExactlyAndStopAtTheirEnds) {
    const NumberRules huge(value_type<std::uint64_t>, {});
    EXPECT_EQ(*huge.parse(" 18446744073709551615 "), Value(UINT64_MAX));
    EXPECT_EQ(*huge.parse("0xff"), Value(255));
    EXPECT_EQ(huge.clamp(*huge.parse("-1")), Value(0));
    for (const char* bad : {"", " ", "-", "--1", "1.5", "1 2", "0x", "18446744073709551616", "-9223372036854775809"})
        EXPECT_FALSE(huge.parse(bad)) << bad;
    double pixels = -1;
    EXPECT_EQ(huge.drag(UINT64_MAX, pixels, 1), Value(UINT64_MAX - 1));
    pixels = 9;
    EXPECT_EQ(huge.drag(UINT64_MAX - 1, pixels, 1), Value(UINT64_MAX));

    const NumberRules tiny(value_type<std::int8_t>, {.max = 9.5});
    for (int number = -300; number < 300; ++number) EXPECT_EQ(tiny.clamp(number), Value(std::clamp(number, -128, 9)));
}

TEST(FieldNumbers, FloatsReadBackAsTheyAreShownAndDragToRoundNumbers) {
    const NumberRules rules(value_type<float>, {});
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a test repeats.
    for (int round = 0; round < 1000; ++round) {
        const auto number = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
        if (!std::isfinite(number)) continue;
        EXPECT_EQ(static_cast<float>(rules.parse(rules.exact(number))->number()), number);
    }
    for (const char* bad : {"nan", "inf", "1e999", "1,5", "+-1"}) EXPECT_FALSE(rules.parse(bad)) << bad;
    EXPECT_EQ(rules.clamp(1e300), Value(std::numeric_limits<float>::max()));
    EXPECT_EQ(rules.brief(0.1F, 8), "0.1");
    EXPECT_EQ(rules.brief(-12.34567F, 6), "-12.35");

    Value number = 0.1;
    double pixels = 0;
    for (int move = 0; move < 80; ++move) number = rules.drag(number, pixels += 0.25, 0.01);
    EXPECT_EQ(number, Value(0.3));
}

TEST(FieldNumbers, EulerAnglesGiveTheRotationBackAlsoAtThePoles) {
    std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed): a test repeats.
    std::uniform_real_distribution<double> angle(-180, 180);
    for (int round = 0; round < 600; ++round) {
        const double pitch = round % 3 == 0 ? angle(random) : round % 3 == 1 ? 90 : -90;
        const glm::dquat rotation = rotation_of({pitch, angle(random), angle(random)});
        EXPECT_NEAR(std::abs(glm::dot(rotation_of(euler_of(glm::dquat(glm::quat(rotation)))), rotation)), 1, 1e-9);
    }
    EXPECT_EQ(euler_of(glm::dquat(glm::quat(rotation_of({10, -120, 30})))), glm::dvec3(10, -120, 30));
    EXPECT_EQ(euler_of(glm::dquat::wxyz(0, 0, 0, 0)), glm::dvec3(0));
}

TEST(FieldPicker, ASearchWantsEachWordInAnyOrderAndCase) {
    EXPECT_TRUE(matches_search("Harbour Crane", " crane  BOUR"));
    EXPECT_TRUE(matches_search("", ""));
    EXPECT_FALSE(matches_search("Harbour Crane", "crane ship"));
}

TEST_F(Inspector, TypingIsOneStepAndKeepsEveryBit) {
    const Entity entity = inspect(Sizes{});
    enter("Sizes.huge", "18446744073709551615");
    enter("Sizes.large", "-9223372036854775807");
    enter("Sizes.fine", "0.30000000000000004");
    EXPECT_EQ(of<Sizes>(entity).huge, UINT64_MAX);
    EXPECT_EQ(of<Sizes>(entity).large, -INT64_MAX);
    EXPECT_EQ(of<Sizes>(entity).fine, 0.1 + 0.2);
    EXPECT_EQ(space.edits.undo_label(), "Set Sizes.fine");

    // To look at a number changes nothing.
    click("Sizes.fine");
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(count_steps(), 3);
}

TEST_F(Inspector, TabGoesOnToTheNextBoxWithAStepForEach) {
    const Entity entity = inspect(Transform{});
    type("orrery.Transform.position.x", "1");
    for (const char* number : {"2", "3"}) {
        rig.keys({KeyCode::Tab});
        rig.type(number);
    }
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(of<Transform>(entity).position, glm::vec3(1, 2, 3));
    EXPECT_EQ(count_steps(), 3);
}

TEST_F(Inspector, ADragIsOneStepAndStaysInRange) {
    const Entity entity = inspect(Health{});
    drag("Health.points", -40);
    EXPECT_EQ(of<Health>(entity).points, 30);
    drag("Health.points", -300);
    EXPECT_EQ(of<Health>(entity).points, 0);
    EXPECT_EQ(count_steps(), 2);
}

TEST_F(Inspector, EscapeTakesBackADragOrTyping) {
    const Entity entity = inspect(Health{}, Name{"Guard"});
    const glm::vec2 start = middle("Health.points");
    rig.move(start);
    rig.press();
    rig.move(start + glm::vec2(20, 0));
    EXPECT_EQ(of<Health>(entity).points, 60);
    rig.keys({KeyCode::Escape});
    rig.move(start + glm::vec2(40, 0));
    rig.release();
    EXPECT_EQ(of<Health>(entity).points, 50);

    for (const char* box : {"Health.points", "name"}) {
        type(box, "12");
        rig.keys({KeyCode::Escape});
    }
    EXPECT_EQ(of<Health>(entity).points, 50);
    EXPECT_EQ(of<Name>(entity).text, "Guard");
    EXPECT_EQ(space.selection.primary(), entity);
    EXPECT_EQ(count_steps(), 0);
}

TEST_F(Inspector, BadNumbersAreRefusedOrClampedWithAMessage) {
    const Entity entity = inspect(Health{}, Sizes{});
    type("Health.points", "12");
    rig.type("x");
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(of<Health>(entity).points, 50);
    EXPECT_EQ(last_message(), "Health.points: \"12x\" is not a whole number");
    enter("Health.points", "150");
    EXPECT_EQ(of<Health>(entity).points, 100);
    EXPECT_THAT(last_message(), HasSubstr("150 is out of range"));
    enter("Sizes.tiny", "-200");
    EXPECT_EQ(of<Sizes>(entity).tiny, -128);
}

TEST_F(Inspector, ReadOnlyFieldsAreDisabledAndTransientOnesMarked) {
    const Entity entity = inspect(Health{});
    drag("Health.born", 40);
    EXPECT_EQ(of<Health>(entity).born, 7);
    EXPECT_EQ(last_message(), "");
    EXPECT_TRUE(shows("Health.flash:transient"));
    EXPECT_FALSE(shows("Health.armor:transient"));
    enter("Health.flash", "2");
    EXPECT_EQ(of<Health>(entity).flash, 2);
}

TEST_F(Inspector, TypedTextStaysWithItsEntityWhenTheSelectionChanges) {
    const Entity other = inspect(Health{}, Name{"Other"});
    const Entity first = inspect(Health{}, Name{"First"});
    for (const char* box : {"name", "Health.points"}) {
        select({first});
        type(box, "12");
        select({other});
        rig.type("3");
        rig.keys({KeyCode::Enter});
    }
    EXPECT_EQ(of<Name>(first).text, "12");
    EXPECT_EQ(of<Health>(first).points, 12);
    EXPECT_EQ(of<Name>(other).text, "Other");
    EXPECT_EQ(of<Health>(other).points, 50);
    EXPECT_EQ(count_steps(), 2);
}

TEST_F(Inspector, AnEntityMayEndOrBeRestoredWhileItIsTypedInto) {
    const Entity other = inspect(Health{});
    const Entity doomed = inspect(Health{});
    ASSERT_TRUE(succeeds(space.playback.play()));
    type("Health.points", "1");
    world.destroy(doomed);
    select({other});
    rig.type("2");
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(of<Health>(other).points, 50);

    type("Health.points", "3");
    space.end_gesture();
    ASSERT_TRUE(succeeds(space.playback.stop()));
    rig.frames(2);
    rig.type("4");
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(of<Health>(other).points, 50);
    EXPECT_EQ(count_steps(), 0);
}

TEST_F(Inspector, APickerClosesWhenTheSelectionChanges) {
    const Entity other = inspect(Traits{});
    inspect(Traits{});
    click("Traits.mood");
    ASSERT_TRUE(shows("pick/Angry"));
    select({other});
    EXPECT_FALSE(shows("pick/Angry"));
}

TEST_F(Inspector, NamesAndSwitchesOffAnEntity) {
    const Entity entity = inspect(Transform{});
    enter("name", "港 100%s ##x");
    click("active");
    EXPECT_EQ(of<Name>(entity).text, "港 100%s ##x");
    EXPECT_FALSE(world.active(entity));
    EXPECT_EQ(count_steps(), 2);
    EXPECT_FALSE(world.has<Name>(entity));
}

TEST_F(Inspector, AnglesDoNotJumpPastThePole) {
    const Entity other = inspect(Transform{.rotation = rotation_of({0, 40, 0})});
    const Entity entity = inspect(Transform{.rotation = rotation_of({0, 10, 0})});
    select({other, entity});
    drag("orrery.Transform.rotation.x", -240);
    EXPECT_TRUE(same_rotation(of<Transform>(entity).rotation, rotation_of({-120, 10, 0})));
    EXPECT_TRUE(same_rotation(of<Transform>(other).rotation, rotation_of({-120, 40, 0})));
    select({entity});
    enter("orrery.Transform.rotation.z", "5");
    EXPECT_TRUE(same_rotation(of<Transform>(entity).rotation, rotation_of({-120, 10, 5})));
    EXPECT_EQ(count_steps(), 2);
}

TEST_F(Inspector, EditsSwitchesTextEnumsOptionalsAndMatrices) {
    const Entity entity = inspect(Traits{}, Mood::Calm);
    click("Traits.flying");
    enter("Traits.motto", "Onward");
    enter("Traits.mood", "ang");
    enter("Mood.value", "3");
    click("Traits.shield:present");
    enter("Traits.shield.y", "4");
    enter("Traits.skew[1].x", "9");
    const Traits traits = of<Traits>(entity);
    EXPECT_TRUE(traits.flying);
    EXPECT_EQ(traits.motto, "Onward");
    EXPECT_EQ(traits.mood, Mood::Angry);
    EXPECT_EQ(static_cast<int>(of<Mood>(entity)), 3);
    EXPECT_EQ(traits.shield, glm::vec2(0, 4));
    EXPECT_EQ(traits.skew, glm::mat2(1, 0, 9, 1));
    EXPECT_EQ(middle("Traits.skew[1].x").y, middle("Traits.skew[0].x").y);
    click("Traits.shield:present");
    EXPECT_FALSE(of<Traits>(entity).shield);
    EXPECT_EQ(count_steps(), 8);
}

TEST_F(Inspector, AColorIsPickedInOneStepAndKeepsItsIntensity) {
    const Entity entity = inspect(Traits{});
    click("Traits.color");
    const Landmark picker = rig.find("inspector/color");
    rig.drag(picker.low + glm::vec2(60, 60), picker.low - glm::vec2(4, 4));
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(of<Traits>(entity).color[axis], 4, 1e-3);
    EXPECT_EQ(count_steps(), 1);
}

TEST_F(Inspector, ListsGrowShrinkAndAreReordered) {
    const Entity entity = inspect(Patrol{});
    click("Patrol.route:add");
    click("Patrol.route[0]:label");
    enter("Patrol.route[0].place.z", "6");
    ASSERT_EQ(of<Patrol>(entity).route.size(), 1);
    EXPECT_EQ(of<Patrol>(entity).route[0].place.z, 6);
    EXPECT_EQ(of<Patrol>(entity).route[0].wait, 2);

    click("Patrol.beats:add");
    click("Patrol.beats:add");
    enter("Patrol.beats[1]", "5");
    EXPECT_THAT(of<Patrol>(entity).beats, ElementsAre(1, 5));
    choose("Patrol.beats[1]:label", "Move up");
    choose("Patrol.beats[1]:label", "Duplicate");
    EXPECT_THAT(of<Patrol>(entity).beats, ElementsAre(5, 1, 1));
    click("Patrol.beats[0]:remove");
    EXPECT_THAT(of<Patrol>(entity).beats, ElementsAre(1, 1));
}

TEST_F(Inspector, ALongListShowsAPageAtATime) {
    const Entity entity = inspect(Patrol{.beats = std::vector(5000, 1)});
    EXPECT_FALSE(shows("Patrol.beats[0]"));
    click("Patrol.beats:label");
    EXPECT_TRUE(shows("Patrol.beats[11]"));
    EXPECT_FALSE(shows("Patrol.beats[12]"));
    enter("Patrol.beats:first", "4000");
    click("Patrol.beats:later");
    enter("Patrol.beats[4012]", "8");
    EXPECT_EQ(of<Patrol>(entity).beats[4012], 8);
    click("Patrol.beats:add");
    EXPECT_TRUE(shows("Patrol.beats[5000]"));
    EXPECT_EQ(count_steps(), 2);
}

TEST_F(Inspector, ReferencesArePickedFollowedAndCleared) {
    const Entity crane = inspect(Name{"Crane"});
    const Entity entity = inspect(Links{});
    enter("Links.target", "cra");
    click("Links.home");
    click("pick/Crane");
    enter("Links.level", "");
    EXPECT_EQ(of<Links>(entity).target, crane);
    EXPECT_EQ(world.resolve(of<Links>(entity).home), crane);
    EXPECT_EQ(of<Links>(entity).level, world.current_scene());

    enter("Links.home", "far_gate");
    EXPECT_EQ(of<Links>(entity).home.id, PersistentId("far_gate"));
    click("Links.home:clear");
    EXPECT_FALSE(of<Links>(entity).home);
    click("Links.target:go");
    EXPECT_EQ(space.selection.primary(), crane);
}

TEST_F(Inspector, AssetsArePickedFromTheStore) {
    Assets& assets = world.resource<Assets>();
    assets.add("ball", sphere_mesh(1));
    const Handle<Mesh> crate = assets.add("crate", box_mesh(glm::vec3(1)));
    const Entity entity = inspect(Links{});
    click("Links.mesh");
    rig.keys({KeyCode::Down});
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(of<Links>(entity).mesh, crate);
    enter("Links.mesh", "lost.glb#mesh/0");
    EXPECT_THAT(last_message(), HasSubstr("lost.glb"));
    EXPECT_EQ(of<Links>(entity).mesh, crate);
    click("Links.mesh:clear");
    EXPECT_FALSE(of<Links>(entity).mesh);
}

TEST_F(Inspector, ReferencesTakeWhatIsDroppedOnThemIfItSuits) {
    const Entity crane = inspect(Name{"Crane"});
    const Entity entity = inspect(Links{}, Health{});
    ImGuiContext* imgui = nullptr; // It is current only within a frame.
    const WriteObserver observer(world, [&](const FieldWrite&) { imgui = ImGui::GetCurrentContext(); });
    enter("Health.points", "1");
    ASSERT_TRUE(imgui);

    // Stands in for the panel that the drag starts in.
    struct Dragged {
        const char* type;
        Entity entity;
    };
    const auto drop = [&](Dragged dragged, const std::string& name) {
        ImGuiContextHook source;
        source.Type = ImGuiContextHookType_NewFramePost;
        source.UserData = &dragged;
        source.Callback = [](ImGuiContext*, ImGuiContextHook* hook) {
            if (!ImGui::BeginDragDropSource(ImGuiDragDropFlags_SourceExtern)) return;
            const auto& payload = *static_cast<const Dragged*>(hook->UserData);
            ImGui::SetDragDropPayload(payload.type, &payload.entity, sizeof payload.entity);
            ImGui::EndDragDropSource();
        };
        const ImGuiID hook = ImGui::AddContextHook(imgui, &source);
        rig.move(middle(name));
        ImGui::RemoveContextHook(imgui, hook);
        rig.frames(3);
    };

    drop({entity_payload, crane}, "Links.target");
    drop({entity_payload, crane}, "Links.home");
    EXPECT_EQ(of<Links>(entity).target, crane);
    EXPECT_EQ(world.resolve(of<Links>(entity).home), crane);

    space.dragged_asset = {.file = "ship.glb"};
    drop({asset_payload}, "Links.mesh");
    EXPECT_EQ(last_message(), "");
    space.dragged_asset = {.mesh = world.resource<Assets>().add("ball", sphere_mesh(1))};
    drop({asset_payload}, "Links.mesh");
    EXPECT_EQ(of<Links>(entity).mesh, space.dragged_asset.mesh);
    EXPECT_EQ(count_steps(), 4);
}

TEST_F(Inspector, ResetsAFieldOrAComponentButNotWhatIsReadOnly) {
    const Entity entity = inspect(Health{.points = 1, .armor = 9, .born = 3});
    choose("Health.points", "Reset to default");
    EXPECT_EQ(of<Health>(entity).points, 50);
    EXPECT_EQ(of<Health>(entity).armor, 9);
    choose("Health", "Reset to defaults");
    EXPECT_EQ(of<Health>(entity).armor, 1);
    EXPECT_EQ(of<Health>(entity).born, 3);
}

TEST_F(Inspector, EditsAllThatAreSelectedInOneStepAndMarksWhatDiffers) {
    const Entity weak = inspect(Health{.points = 1});
    const Entity bare = inspect(Transform{});
    const Entity strong = inspect(Health{.points = 9});
    select({weak, bare, strong});
    EXPECT_TRUE(shows("Health.points:mixed"));
    EXPECT_FALSE(shows("Health.armor:mixed"));
    enter("Health.points", "9");
    EXPECT_EQ(of<Health>(weak).points, 9);
    EXPECT_FALSE(shows("Health.points:mixed"));

    enter("add", "health");
    EXPECT_TRUE(world.has<Health>(bare));
    click("Health:menu");
    click("menu/Remove");
    for (const Entity entity : {weak, bare, strong}) EXPECT_FALSE(world.has<Health>(entity));
    EXPECT_EQ(count_steps(), 3);
}

TEST_F(Inspector, AnEditThatOneEntityRefusesChangesNone) {
    const Entity loose = inspect(Transform{});
    const Entity child = world.spawn_child(world.spawn());
    select({loose, child});
    choose("orrery.Transform", "Remove");
    EXPECT_TRUE(world.has<Transform>(loose));
    EXPECT_THAT(last_message(), HasSubstr("needs its orrery.Transform"));
}

TEST_F(Inspector, ALargeSelectionIsComparedInSlicesAndWrittenOnRelease) {
    std::vector<Entity> crowd(FieldDifferences::slice + FieldBout::live_targets);
    world.spawn_many(crowd, Health{});
    world.edit<Health>(crowd[crowd.size() - 2])->armor = 2;
    select(crowd);
    EXPECT_TRUE(shows("Health.armor:mixed"));
    EXPECT_FALSE(shows("Health.points:mixed"));
    drag("Health.points", 20);
    EXPECT_TRUE(std::ranges::all_of(crowd, [&](Entity entity) { return of<Health>(entity).points == 60; }));
    EXPECT_EQ(count_steps(), 1);
    EXPECT_TRUE(std::ranges::all_of(crowd, [&](Entity entity) { return of<Health>(entity).points == 50; }));

    type("Health.points", "7");
    rig.hold(KeyCode::LeftControl, true);
    EXPECT_EQ(of<Health>(crowd.front()).points, 7) << "before a shortcut can save";
}

TEST_F(Inspector, ShowsTheEnginesComponentsLastAndNamesThoseWithoutASchema) {
    inspect(Transform{}, Health{}, Secret{});
    EXPECT_LT(middle("orrery.Transform").y, middle("Health").y);
    EXPECT_LT(middle("Health").y, middle("orrery.WorldTransform").y);
    EXPECT_FALSE(shows("orrery.WorldTransform.rows:label"));
    EXPECT_TRUE(shows("unreflected/" + std::string(type_key<Secret>->name)));
    click("add");
    EXPECT_TRUE(shows("pick/Patrol"));
    EXPECT_FALSE(shows("pick/Health"));
}

TEST_F(Inspector, APartsOverridesAreMarkedAndReverted) {
    const Entity frame = prefab_part(world, place_door(), "frame");
    select({frame});
    click("orrery.Transform");
    click("Sizes");
    EXPECT_TRUE(shows("unknown/Creak"));
    EXPECT_FALSE(shows("Health.points:overridden"));
    enter("Health.points", "5");
    enter("Health.armor", "3");
    EXPECT_TRUE(shows("Health.points:overridden"));
    choose("Health.points", "Revert to prefab");
    EXPECT_EQ(of<Health>(frame).points, 20);
    EXPECT_FALSE(shows("Health.points:overridden"));
    EXPECT_TRUE(shows("Health.armor:overridden"));

    choose("Sizes", "Remove");
    enter("add", "Mood");
    EXPECT_TRUE(shows("Mood:overridden"));
    EXPECT_TRUE(shows("revert/frame/Sizes removed"));
    click("revert_all");
    EXPECT_TRUE(world.has<Sizes>(frame));
    EXPECT_FALSE(world.has<Mood>(frame));
    EXPECT_EQ(of<Health>(frame).armor, 1);
    EXPECT_EQ(count_steps(), 6);
}

TEST_F(Inspector, AnInstanceListsTheOverridesOfAllItsParts) {
    const Entity door = place_door();
    const Entity frame = prefab_part(world, door, "frame");
    ASSERT_TRUE(succeeds(space.edits.set(frame, "Health", "points", 1)));
    ASSERT_TRUE(succeeds(space.edits.destroy(prefab_part(world, door, "handle"))));
    select({door});
    click("revert/handle/Removed");
    EXPECT_TRUE(prefab_part(world, door, "handle"));
    click("override/frame/Health.points");
    EXPECT_EQ(space.selection.primary(), frame);
    select({door});
    click("revert_all");
    EXPECT_EQ(of<Health>(frame).points, 20);
}

TEST_F(Inspector, RevertingSaysHowMuchAndTakesInAllSelectedParts) {
    const std::vector frames{prefab_part(world, place_door(), "frame"), prefab_part(world, place_door(), "frame"),
                             prefab_part(world, place_door(), "frame")};
    for (const Entity frame : {frames[0], frames[2]})
        ASSERT_TRUE(succeeds(space.edits.set(frame, "Health", "points", 1)));
    space.edits.clear();
    select(frames);
    choose("Health.points", "Revert to prefab");
    for (const Entity frame : frames) EXPECT_EQ(of<Health>(frame).points, 20);
    EXPECT_EQ(count_steps(), 1);

    std::ofstream(rig.folder() / "guard.scene.json")
        << R"({"entities": [{"id": "guard", "components": {"Patrol": {"beats": [1, 2]}}}]})";
    const Entity guard = prefab_part(world, *space.edits.place(*load_prefab(world, "guard.scene.json")), "guard");
    select({guard});
    enter("Patrol.beats[0]", "9");
    choose("Patrol.beats[1]:label", "Revert all of Beats to prefab");
    EXPECT_THAT(of<Patrol>(guard).beats, ElementsAre(1, 2));
}

TEST_F(Inspector, AnEntityOfAnotherSceneIsReadOnlyAndNoTargetUntilPlay) {
    const Entity other = inspect(Transform{}, Health{}, Name{"Other"});
    EXPECT_TRUE(rig.shows("viewport/handle.x"));
    ASSERT_TRUE(succeeds(world.move_to_scene(other, world.create_scene("menu"))));
    select({other});
    EXPECT_TRUE(shows("other_scene"));
    EXPECT_FALSE(rig.shows("viewport/handle.x"));
    EXPECT_FALSE(shows("Health:menu"));
    drag("Health.points", 20);
    click("active");
    EXPECT_EQ(last_message(), "");
    rig.keys({KeyCode::LeftControl, KeyCode::D});
    rig.keys({KeyCode::Delete});
    EXPECT_THAT(last_message(), HasSubstr("is in the scene \"menu\""));
    EXPECT_EQ(count_steps(), 0);

    inspect(Links{});
    click("Links.target");
    EXPECT_FALSE(shows("pick/Other"));
    select({other});
    ASSERT_TRUE(succeeds(space.playback.play()));
    rig.frames(2);
    enter("Health.points", "7");
    EXPECT_EQ(of<Health>(other).points, 7);
}

TEST_F(Inspector, ListEditsKeepReadOnlyAndTransientFields) {
    const Entity entity = inspect(Purse{{{1, 10}, {2, 20}}});
    choose("Purse.tokens[1]:label", "Move up");
    choose("Purse.tokens[0]:label", "Duplicate");
    click("Purse.tokens[0]:remove");
    click("Purse.tokens:add");
    using ::testing::FieldsAre;
    EXPECT_THAT(of<Purse>(entity).tokens, ElementsAre(FieldsAre(2, 20), FieldsAre(1, 10), FieldsAre(0, 0)));
    EXPECT_EQ(count_steps(), 4);
    EXPECT_THAT(of<Purse>(entity).tokens, ElementsAre(FieldsAre(1, 10), FieldsAre(2, 20)));
}

TEST_F(Inspector, ARunningGameGetsTypedTextAtItsEndAndADragAtOnce) {
    const Entity entity = inspect(Health{}, Name{"Guard"});
    ASSERT_TRUE(succeeds(space.playback.play()));
    type("Health.armor", "0");
    EXPECT_EQ(of<Health>(entity).armor, 1);
    rig.type(".5");
    type("name", "Ca");
    EXPECT_EQ(of<Health>(entity).armor, 0.5F);
    EXPECT_EQ(of<Name>(entity).text, "Guard");
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(of<Name>(entity).text, "Ca");

    rig.move(middle("Health.points"));
    rig.press();
    rig.move(middle("Health.points") + glm::vec2(20, 0));
    EXPECT_EQ(of<Health>(entity).points, 60);
    rig.release();
    EXPECT_EQ(count_steps(), 3);
}

TEST_F(Inspector, ACaretThatIsLeftAloneEndsAsEnterWould) {
    const Entity entity = inspect(Health{});
    type("Health.points", "12");
    rig.type("x");
    rig.frames(130);
    EXPECT_FALSE(space.in_gesture());
    EXPECT_EQ(of<Health>(entity).points, 50);
    EXPECT_THAT(last_message(), HasSubstr("is not a whole number"));
}

TEST_F(Inspector, RowsOfTheHierarchyAndTheAssetsAreDraggedOntoFields) {
    const Handle<Material> paint = space.app.assets().add("paint", Material{});
    const Entity crane = *space.edits.create("Crane");
    const Entity entity = inspect(Links{}, Appearance{});
    rig.drag(rig.middle("hierarchy/Crane"), middle("Links.target"));
    EXPECT_EQ(of<Links>(entity).target, crane);

    rig.click("assets/shelf/Other");
    for (const char* target : {"inspector/Links.mesh", "viewport/picture", "inspector/orrery.Appearance.material"})
        rig.drag(rig.middle("assets/paint"), rig.middle(target));
    EXPECT_EQ(of<Appearance>(entity).material, paint);
    EXPECT_EQ(last_message(), "");
    EXPECT_EQ(count_steps(), 3);
}

TEST_F(Inspector, AScriptsFieldIsOneValueOnceItsKindShows) {
    world.schemas()
        .add<Declared>("orrery.ScriptField")
        .field(1, "name", &Declared::name)
        .field(2, "flag", &Declared::flag)
        .field(3, "number", &Declared::number);
    world.schemas().add<Scripted>("Scripted").field(1, "fields", &Scripted::fields);
    const Entity entity = inspect(Scripted{{{"Fuse"}, {"Fuse.length", false, 3}, {"Fuse.lit"}}});
    EXPECT_FALSE(shows("Scripted.fields[1]:label"));
    enter("Scripted.fields[1].number", "0");
    EXPECT_EQ(of<Scripted>(entity).fields[1].number, 0);
    EXPECT_TRUE(shows("Scripted.fields[1].number"));
    click("Scripted.fields[2]:label");
    click("Scripted.fields[2].flag");
    EXPECT_TRUE(shows("Scripted.fields[2].flag"));
    EXPECT_FALSE(shows("Scripted.fields[2].number"));
}

TEST_F(Inspector, LightingIsOfferedAsAComponentOnly) {
    const Entity entity = inspect(Transform{});
    const AddableTypes types(space, false);
    const auto [title, remark, dim] = types.choices().describe(world.schemas().find<Lighting>()->id, "");
    EXPECT_EQ(remark, "");
    enter("add", "Lighting");
    EXPECT_TRUE(world.has<Lighting>(entity));
    rig.click("tab/Resources");
    rig.click("resources/add");
    rig.type("Lighting");
    EXPECT_FALSE(rig.shows("resources/pick/Lighting"));
}

TEST_F(Inspector, AnEnumIsAResourceWithOneValue) {
    rig.click("tab/Resources");
    panel = "resources/";
    enter("add", "Mood");
    enter("Mood.value", "ang");
    EXPECT_EQ(world.resource<Mood>(), Mood::Angry);
}

TEST_F(Inspector, ResourcesAreEditedAndAdded) {
    rig.click("tab/Resources");
    panel = "resources/";
    enter("Wind.speed", "8");
    enter("add", "fog");
    drag("Fog.density", 20);
    EXPECT_EQ(world.resource<Wind>().speed, 8);
    EXPECT_EQ(world.resource<Fog>().density, 0.7F);
    EXPECT_EQ(count_steps(), 3);
    EXPECT_EQ(world.find_resource<Fog>(), nullptr);
}

} // namespace
} // namespace inspected
} // namespace orrery::editor
