#include <orrery/serialize/detail/save_world.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::succeeds;

constexpr Entity first(0, 0);

template <class T>
struct One {
    T value{};
};

/// Each test has worlds that stand for different builds of one game, and runs in both forms.
class Migration : public ::testing::TestWithParam<const char*> {
public:
    static Result<std::vector<std::string>> carry(World& from, World& to) {
        std::string bytes;
        if (const Result<SaveReport> saved = detail::encode_world(from, GetParam(), bytes); !saved)
            return saved.error();
        const Result<SceneFile> file = SceneFile::parse(GetParam(), std::move(bytes), to.schemas());
        return file ? detail::restore_world(to, *file) : file.error();
    }

    template <class T>
    static void add_one(World& world, std::uint32_t version = 1) {
        world.schemas().add<One<T>>("Thing", {.version = version}).field(4, "value", &One<T>::value);
    }

    template <class To, class From>
    static Result<To> retype(From value) {
        World old;
        World now;
        add_one<From>(old);
        add_one<To>(now, 2);
        old.spawn(One<From>{std::move(value)});
        if (const auto carried = carry(old, now); !carried) return carried.error();
        return now.get<One<To>>(first)->value;
    }

    World old;
    World now;
};

INSTANTIATE_TEST_SUITE_P(, Migration, ::testing::Values("game.scene.bin", "game.scene.json"));

TEST_P(Migration, ARenamedAndWidenedFieldSurvivesAndAnAddedOneHasItsDefault) {
    struct Mover {
        float speed = 0;
        int gear = 0;
    };
    struct Vehicle {
        int mass = 80;
        int gear = 0;
        double velocity = 0;
    };
    old.schemas().add<Mover>("Mover").field(17, "speed", &Mover::speed).field(2, "gear", &Mover::gear);
    now.schemas()
        .add<Vehicle>("Vehicle", {.id = hash_name("Mover")})
        .field(18, "speed", &Vehicle::mass) // The old name, on another field.
        .field(2, "gear", &Vehicle::gear)
        .field(17, "velocity", &Vehicle::velocity);
    old.spawn(Mover{2.5F, 3});
    ASSERT_TRUE(succeeds(carry(old, now)));
    EXPECT_EQ(now.get<Vehicle>(first)->velocity, 2.5);
    EXPECT_EQ(now.get<Vehicle>(first)->gear, 3);
    EXPECT_EQ(now.get<Vehicle>(first)->mass, 80);
}

TEST_P(Migration, WhateverLosesNothingIsAutomatic) {
    EXPECT_EQ(*retype<std::int64_t>(std::int8_t{-5}), -5);
    EXPECT_EQ(*retype<std::int16_t>(std::uint8_t{200}), 200);
    EXPECT_EQ(*retype<double>(std::int32_t{-70'000}), -70'000);
    EXPECT_EQ(*retype<double>(0.1F), double{0.1F});
    EXPECT_EQ(*retype<std::optional<double>>(2.5F), 2.5);
    EXPECT_EQ(*retype<glm::dvec3>(glm::vec2(1, 2)), glm::dvec3(1, 2, 0));
    EXPECT_EQ(*retype<glm::mat3>(glm::mat2(1, 2, 3, 4)), glm::mat3(1, 2, 0, 3, 4, 0, 0, 0, 0));
    EXPECT_THAT(*retype<std::vector<int>>(std::array<short, 2>{1, 2}), ElementsAre(1, 2));
}

TEST_P(Migration, WhateverCouldLoseSomethingIsRefusedWithTypeFieldAndVersions) {
    EXPECT_THAT(retype<float>(2.5).error().message,
                HasSubstr("Thing.value (field 4) is f64 in the file's version 1 and f32 in this program's version 2"));
    EXPECT_FALSE(retype<std::uint32_t>(std::int8_t{1}));
    EXPECT_FALSE(retype<float>(std::int32_t{1}));
    EXPECT_FALSE(retype<int>(std::optional(1)));
    EXPECT_FALSE(retype<int>(std::string("1")));
    EXPECT_FALSE(retype<glm::quat>(glm::vec4(1)));
    EXPECT_FALSE(retype<glm::vec2>(glm::vec3(1)));

    add_one<int>(old, 3);
    add_one<int>(now, 2);
    old.spawn(One<int>{});
    EXPECT_THAT(carry(old, now).error().message,
                HasSubstr("Thing has version 3 in the file, and this program knows only up to version 2"));
}

TEST_P(Migration, FunctionsAreChainedFromTheVersionOfTheFileAndReachNestedStructs) {
    using Label = One<std::string>;
    using OldBag = One<std::vector<One<int>>>;
    using Bag = One<std::vector<Label>>;
    add_one<std::string>(now, 5);
    now.schemas().add<Bag>("Bag").field(1, "things", &Bag::value);
    now.schemas().add_migration<Label>(1, [](FieldRecord& fields) { fields[4] = fields.at(4).number() + 1000; });
    now.schemas().add_migration<Label>(2, [](FieldRecord& fields) { fields[9] = fields.at(4).number() * 2; });
    now.schemas().add_migration<Label>(4, [](FieldRecord& fields) {
        if (fields.at(9).number() < 0) throw std::runtime_error("it is negative");
        fields[4] = fields.at(9).describe() + " cm";
    });
    add_one<int>(old, 2);
    old.schemas().add<OldBag>("Bag").field(1, "things", &OldBag::value);
    old.spawn(One<int>{21}, OldBag{{{1}, {2}}});
    ASSERT_TRUE(succeeds(carry(old, now)));
    EXPECT_EQ(now.get<Label>(first)->value, "42 cm");
    EXPECT_EQ(now.get<Bag>(first)->value.at(1).value, "4 cm");
    ASSERT_TRUE(succeeds(carry(now, now)));
    EXPECT_EQ(now.get<Label>(first)->value, "42 cm");

    old.edit<OldBag>(first)->value[1].value = -1;
    EXPECT_THAT(carry(old, now).error().message,
                HasSubstr("Bag.things[1]: the migration of Thing from version 4 failed: it is negative"));
}

TEST_P(Migration, AFunctionThatLeavesAWrongValueIsRefused) {
    add_one<int>(old);
    add_one<std::uint8_t>(now, 2);
    now.schemas().add_migration<One<std::uint8_t>>(1, [](FieldRecord&) {});
    old.spawn(One<int>{255});
    ASSERT_TRUE(succeeds(carry(old, now)));
    old.spawn(One<int>{256});
    EXPECT_THAT(carry(old, now).error().message,
                AllOf(HasSubstr("entity 1v0, Thing.value: 256 does not fit in u8"), HasSubstr("version 1")));
}

TEST_P(Migration, EnumeratorsGoByNameThenByNumberAndARemovedOneIsRefused) {
    enum class Old : std::uint8_t { Idle, Walk, Run, Fly };
    enum class New : std::int32_t { Walk, Idle, Sprint };
    old.schemas()
        .add<Old>("Gait")
        .enumerator("Idle", Old::Idle)
        .enumerator("Walk", Old::Walk)
        .enumerator("Run", Old::Run)
        .enumerator("Fly", Old::Fly);
    now.schemas()
        .add<New>("Gait")
        .enumerator("Walk", New::Walk)
        .enumerator("Idle", New::Idle)
        .enumerator("Sprint", New::Sprint);
    add_one<std::vector<Old>>(old);
    add_one<std::vector<New>>(now);
    old.spawn(One<std::vector<Old>>{{Old::Idle, Old::Run, Old{9}}}, Old::Walk);
    ASSERT_TRUE(succeeds(carry(old, now)));
    EXPECT_THAT(now.get<One<std::vector<New>>>(first)->value, ElementsAre(New::Idle, New::Sprint, New{9}));
    EXPECT_EQ(*now.get<New>(first), New::Walk);
    old.add(first, Old::Fly);
    EXPECT_THAT(carry(old, now).error().message, HasSubstr("Gait.value: there is no enumerator \"Fly\""));
}

TEST_P(Migration, UnknownComponentsFieldsAndResourcesSurviveAProgramThatLacksThem) {
    struct Item {
        int count = 0;
        std::string note = "none";
    };
    struct Bag {
        std::vector<Item> items;
        Entity owner;
    };
    struct Secret {
        std::optional<Item> item;
    };
    old.schemas().add<Item>("Item").field(1, "count", &Item::count).field(2, "note", &Item::note);
    old.schemas().add<Bag>("Bag").field(1, "items", &Bag::items).field(2, "owner", &Bag::owner);
    old.schemas().add<Secret>("Secret").field(1, "item", &Secret::item);
    now.schemas().add<Item>("Item").field(1, "count", &Item::count);
    now.schemas().add<Bag>("Bag").field(1, "items", &Bag::items);
    old.spawn(Bag{{{1, "a"}, {2, "b"}}, first}, Secret{Item{3, "c"}});
    const Entity doomed = old.spawn(Secret{});
    old.set_resource(Secret{Item{4, "d"}});

    const Result<std::vector<std::string>> warnings = carry(old, now);
    ASSERT_TRUE(succeeds(warnings));
    EXPECT_THAT(*warnings, ::testing::Contains(HasSubstr("\"Secret\" is unknown here")));
    EXPECT_TRUE(detail::unsaved_types(now).empty());
    now.edit<Bag>(first)->items[1].count = 20;
    const Entity added = now.spawn(Bag{{{5}}});
    now.destroy(doomed);

    old.remove_resource<Secret>();
    ASSERT_TRUE(succeeds(carry(now, old)));
    const Bag& bag = *old.get<Bag>(first);
    EXPECT_TRUE(bag.owner == first && bag.items.at(0).note == "a" && bag.items.at(1).note == "b" &&
                bag.items[1].count == 20);
    EXPECT_EQ(old.get<Secret>(first)->item->note, "c");
    EXPECT_EQ(old.resource<Secret>().item->note, "d");
    EXPECT_EQ(old.get<Bag>(added)->items.at(0).note, "none");
    EXPECT_EQ(old.query<const Secret>().count(), 1U);
}

TEST_P(Migration, AResourceThatTheSavingProgramLackedStays) {
    add_one<int>(now);
    now.set_resource(One<int>{5});
    ASSERT_TRUE(succeeds(carry(old, now)));
    EXPECT_EQ(now.resource<One<int>>().value, 5);
}

} // namespace
} // namespace orrery
