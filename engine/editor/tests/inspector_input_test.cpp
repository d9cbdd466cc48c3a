#include "inspector/field_numbers.h"
#include "inspector/field_picker.h"
#include "inspector_fixture.h"

#include <orrery/testing/results.h>

#include <bit>
#include <random>

namespace orrery::editor::inspected {
namespace {

using ::testing::HasSubstr;
using testing::succeeds;

TEST(FieldNumbers, IntegersAreReadAndDraggedExactlyAndStopAtTheirEnds) {
    const NumberRules huge(value_type<std::uint64_t>, {});
    EXPECT_EQ(*huge.parse(" 18446744073709551615 "), AnyValue(UINT64_MAX));
    EXPECT_EQ(*huge.parse("0xff"), AnyValue(255));
    EXPECT_EQ(huge.clamp(*huge.parse("-1")), AnyValue(0));
    for (const char* bad : {"", " ", "-", "--1", "1.5", "1 2", "0x", "18446744073709551616", "-9223372036854775809"})
        EXPECT_FALSE(huge.parse(bad)) << bad;
    double pixels = -1;
    EXPECT_EQ(huge.drag(UINT64_MAX, pixels, 1), AnyValue(UINT64_MAX - 1));
    pixels = 9;
    EXPECT_EQ(huge.drag(UINT64_MAX - 1, pixels, 1), AnyValue(UINT64_MAX));

    const NumberRules tiny(value_type<std::int8_t>, {.max = 9.5});
    for (int number = -300; number < 300; ++number)
        EXPECT_EQ(tiny.clamp(number), AnyValue(std::clamp(number, -128, 9)));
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
    EXPECT_EQ(rules.clamp(1e300), AnyValue(std::numeric_limits<float>::max()));
    EXPECT_EQ(rules.brief(0.1F, 8), "0.1");
    EXPECT_EQ(rules.brief(-12.34567F, 6), "-12.35");

    AnyValue number = 0.1;
    double pixels = 0;
    for (int move = 0; move < 80; ++move) number = rules.drag(number, pixels += 0.25, 0.01);
    EXPECT_EQ(number, AnyValue(0.3));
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

} // namespace
} // namespace orrery::editor::inspected
