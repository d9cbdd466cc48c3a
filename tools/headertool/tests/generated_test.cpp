// Checks the schemas that this program's own orrery_reflect calls have written.

#include "game/every_type.h"
#include "headertool_items.reflect.h"
#include "headertool_tests.reflect.h"

#include <orrery/app/app.h>

#include <gtest/gtest.h>

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

class Generated : public ::testing::Test {
public:
    Generated() {
        schemas.add<vendor::Color>("vendor.Color").field(1, "red", &vendor::Color::red);
        reflect_headertool_tests(schemas);
    }

    template <class T>
    const Schema& schema() const {
        const Schema* const found = schemas.find<T>();
        if (!found) throw std::runtime_error(std::string(type_key<T>->name) + " has no schema");
        return *found;
    }

    /// Expects the field of `T` with this id to be exactly that member.
    template <class T, class Member, class Owner>
    void expect_field(std::uint32_t id, const char* name, Member Owner::* member, FieldAttributes attributes = {}) {
        const T object{};
        expect_field(schema<T>().field(id), name, value_type<Member>, &object, &(object.*member), attributes);
    }

    static void expect_field(const SchemaField* field, const char* name, const ValueType& type, const void* object,
                             const void* member, FieldAttributes attributes) {
        SCOPED_TRACE(name);
        ASSERT_NE(field, nullptr);
        EXPECT_EQ(field->name, name);
        EXPECT_EQ(field->type, &type);
        EXPECT_EQ(field->in(object), member);
        EXPECT_EQ(field->attributes.min, attributes.min);
        EXPECT_EQ(field->attributes.max, attributes.max);
        EXPECT_EQ(field->attributes.read_only, attributes.read_only);
        EXPECT_EQ(field->attributes.transient, attributes.transient);
    }

    App app;
    Schemas& schemas = app.schemas();
};

TEST_F(Generated, FieldsHaveTheirIdsAndOptionsAndSkippedMembersAreLeftOut) {
    using game::Health;
    EXPECT_EQ(schema<Health>().version, 2U);
    EXPECT_EQ(schema<Health>().tier, SnapshotTier::Rare);
    EXPECT_EQ(schema<Health>().fields.size(), 3U);
    expect_field<Health>(1, "points", &Health::points, {.min = 0, .max = 100});
    expect_field<Health>(7, "attacker", &Health::attacker, {.read_only = true});
    expect_field<Health>(3, "flash", &Health::flash, {.transient = true});
}

TEST_F(Generated, OptionsAreConstantExpressionsInTheScopeOfTheirStruct) {
    using game::Aim;
    EXPECT_EQ(schema<Aim>().id, 0xFFFF'FFFF'FFFF'FFF0);
    EXPECT_EQ(schema<Aim>().version, 3U);
    EXPECT_EQ(schema<Aim>().tier, SnapshotTier::Frequent);
    expect_field<Aim>(1, "angle", &Aim::angle, {.min = -game::half_turn, .max = 2 * game::half_turn});
    expect_field<Aim>(2, "range", &Aim::range, {.min = 0.1, .max = infinity, .read_only = true});
    expect_field<Aim>(3, "level", &Aim::level, {.max = 60});
}

TEST_F(Generated, ANameFollowsTheScopesUnlessOneIsGiven) {
    EXPECT_EQ(schema<game::Health>().name, "game.Health");
    EXPECT_EQ(schema<game::Health>().id, hash_name("game.Health"));
    EXPECT_EQ(schema<game::Bag::Size>().name, "game.Bag.Size");
    EXPECT_EQ(schema<::Name>().name, "Name");
    EXPECT_EQ(schema<items::Potion>().name, "item.Potion");
}

TEST_F(Generated, ARenamedTypeKeepsTheIdOfItsOldName) {
    EXPECT_EQ(schema<game::Creature>().name, "game.Creature");
    EXPECT_EQ(schema<game::Creature>().id, hash_name("game.Monster"));
}

TEST_F(Generated, FieldsOfBasesAreIncluded) {
    using game::Pet;
    expect_field<Pet>(1, "age", &Pet::age);
    expect_field<Pet>(2, "food", &Pet::food);
    expect_field<Pet>(3, "asleep", &Pet::asleep);
    EXPECT_EQ(schemas.find<game::Living>(), nullptr);
}

TEST_F(Generated, EnumsListTheirEnumerators) {
    using Enumerators = std::vector<SchemaEnumerator>;
    EXPECT_EQ(schema<items::Rarity>().enumerators, (Enumerators{{"Common", 1}, {"Rare", 7}, {"Usual", 1}}));
    EXPECT_EQ(schema<game::Bag::Size>().enumerators, (Enumerators{{"Small", 0}, {"Large", -5}}));
    EXPECT_EQ(schemas.find<EveryType::Plain>(), nullptr);
}

TEST_F(Generated, AStructCanHoldOneThatIsDefinedAfterIt) {
    expect_field<game::Bag>(1, "slots", &game::Bag::slots);
}

TEST_F(Generated, AMacroCanDefineAStruct) {
    expect_field<game::Kills>(1, "count", &game::Kills::count, {.min = -1});
    expect_field<game::Deaths>(1, "count", &game::Deaths::count, {.min = -1});
}

TEST_F(Generated, EveryKindOfValueCanBeAField) {
    using T = EveryType;
    expect_field<T>(1, "flag", &T::flag);
    expect_field<T>(2, "tiny", &T::tiny);
    expect_field<T>(3, "count", &T::count);
    expect_field<T>(4, "real", &T::real);
    expect_field<T>(5, "letter", &T::letter);
    expect_field<T>(6, "plain", &T::plain);
    expect_field<T>(7, "side", &T::side);
    expect_field<T>(8, "text", &T::text);
    expect_field<T>(9, "entity", &T::entity);
    expect_field<T>(10, "scene", &T::scene);
    expect_field<T>(11, "model", &T::model);
    expect_field<T>(12, "door", &T::door);
    expect_field<T>(13, "cell", &T::cell, {.min = 0});
    expect_field<T>(14, "rotation", &T::rotation);
    expect_field<T>(15, "matrix", &T::matrix);
    expect_field<T>(16, "grid", &T::grid);
    expect_field<T>(17, "party", &T::party);
    expect_field<T>(18, "path", &T::path);
    expect_field<T>(19, "color", &T::color);
    expect_field<T>(20, "name", &T::name);
}

TEST_F(Generated, TheEnginesStructsCanBeFields) {
    ASSERT_EQ(schema<EngineTypes>().fields.size(), 12U);
    for (const SchemaField& field : schema<EngineTypes>().fields) EXPECT_NE(schemas.find(field.type->key), nullptr);
}

TEST_F(Generated, AGameRegistersOnlyThoseTypesOfALibraryThatItHolds) {
    EXPECT_NE(schemas.find<items::Potion>(), nullptr);
    EXPECT_EQ(schemas.find<items::Shop>(), nullptr);
    reflect_headertool_items(schemas);
    EXPECT_NE(schemas.find<items::Shop>(), nullptr);
}

TEST_F(Generated, ASecondCallChangesNothingAndKeepsMigrations) {
    schemas.add_migration<game::Health>(1, [](FieldRecord& /*fields*/) {});
    const std::size_t count = schemas.all().size();
    reflect_headertool_tests(schemas);
    EXPECT_EQ(schemas.all().size(), count);
    EXPECT_EQ(schema<game::Health>().migrations.size(), 1U);
}

TEST_F(Generated, AnotherWorldGetsSchemasOfItsOwnAlsoWithTheLibraryFirst) {
    App other;
    other.schemas().add<vendor::Color>("vendor.Color");
    reflect_headertool_items(other.schemas());
    reflect_headertool_tests(other.schemas());
    EXPECT_EQ(other.schemas().all().size(), schemas.all().size() + 1);
}

} // namespace
