#include "fixtures.h"

#include <orrery/testing/results.h>
#include <orrery/world/accessor.h>
#include <orrery/world/detail/state_parts.h>

namespace orrery {
namespace {

using namespace fixtures;
using testing::succeeds;

enum class Mood : std::uint8_t { Calm, Angry };
struct Sound;
struct Picture;

struct Stop {
    glm::vec3 place{0};
    float wait = 1;
    int serial = 7;
};

struct Guard {
    std::uint8_t level = 1;
    float alert = 0;
    bool armed = false;
    Mood mood{};
    std::string title;
    std::vector<Stop> route{{}};
    std::optional<Stop> post;
    Entity target;
    SoftRef home;
    Handle<Sound> voice;
};

class AccessorTest : public ::testing::Test {
public:
    AccessorTest() {
        Schemas& schemas = world.schemas();
        schemas.add<Mood>("Mood").enumerator("Calm", Mood::Calm).enumerator("Angry", Mood::Angry);
        schemas.add<Stop>("Stop")
            .field(1, "place", &Stop::place, {.min = -10, .max = 10})
            .field(2, "wait", &Stop::wait, {.min = 0})
            .field(3, "serial", &Stop::serial, {.read_only = true});
        schemas.add<Guard>("Guard")
            .field(1, "level", &Guard::level)
            .field(2, "alert", &Guard::alert, {.min = 0, .max = 0.1})
            .field(3, "armed", &Guard::armed)
            .field(4, "mood", &Guard::mood)
            .field(5, "title", &Guard::title)
            .field(6, "route", &Guard::route)
            .field(7, "post", &Guard::post)
            .field(8, "target", &Guard::target)
            .field(9, "home", &Guard::home)
            .field(10, "voice", &Guard::voice);
    }

    /// The error, or nothing.
    std::string set(std::string_view path, const AnyValue& value) {
        const Result<Accessor> accessor = Accessor::find(world, "Guard", path);
        return (accessor ? accessor->set(guard, value) : accessor.error()).error().message;
    }

    static FieldRecord record(std::uint32_t id, AnyValue value) {
        FieldRecord fields;
        fields[id] = std::move(value);
        return fields;
    }

    World world;
    Entity guard = world.spawn(Guard{}, Name{"Ada"});
};

TEST_F(AccessorTest, WritesAndReadsEveryKindOfField) {
    const std::pair<const char*, AnyValue> writes[] = {
        {"level", 255},
        {"alert", 0.1F},
        {"armed", true},
        {"mood", "Angry"},
        {"title", "Sergeant"},
        {"route[0].place", AnyValue::list({1.0, 2.0, 3.0})},
        {"route[0].place.y", 5.0},
        {"target", guard},
        {"home", SoftRef{PersistentId("barracks")}},
        {"voice", Handle<Sound>(3, 1)},
    };
    for (const auto& [path, value] : writes) {
        EXPECT_EQ(set(path, value), "");
        EXPECT_TRUE(*Accessor::find(world, "Guard", path)->get(guard) == value) << path;
    }
    EXPECT_EQ(set("post", record(2, 4)), "");
    EXPECT_EQ(set("post.place[2]", -3), "");

    const Guard& now = *world.get<Guard>(guard);
    EXPECT_TRUE(now.level == 255 && now.armed && now.mood == Mood::Angry && now.title == "Sergeant");
    EXPECT_EQ(now.route.at(0).place, glm::vec3(1, 5, 3));
    EXPECT_TRUE(now.post->wait == 4 && now.post->place.z == -3 && now.post->serial == 7);
    EXPECT_TRUE(now.target == guard && now.voice == Handle<Sound>(3, 1) && to_string(now.home.id) == "barracks");
}

TEST_F(AccessorTest, ARefusedWriteSaysWhyAndChangesNothing) {
    FieldRecord half_good = record(5, "changed");
    half_good[6] = AnyValue::list({FieldRecord{}, record(2, -1)});
    const std::tuple<const char*, AnyValue, const char*> cases[] = {
        {"level", 256, "entity 0v0 \"Ada\", Guard.level: 256 does not fit in u8"},
        {"level", -1, "does not fit"},
        {"level", 1.5, "expected a whole number"},
        {"alert", 0.11, "not in the range from 0 to 0.1"},
        {"alert", std::numeric_limits<double>::quiet_NaN(), "not in the range"},
        {"armed", 1, "expected true or false"},
        {"mood", "Angy", "did you mean \"Angry\""},
        {"title", 3, "expected a string"},
        {"route[0].place", AnyValue::list({0, 11, 0}), "place[1]: 11 is not in the range"},
        {"route[0].place", AnyValue::list({0, 1}), "expected a list of 3"},
        {"route[0].serial", 8, "read-only"},
        {"route[0]", record(3, 8), "serial: it is read-only"},
        {"route[1].wait", 1, "it has 1 elements"},
        {"post.wait", 1, "it is empty"},
        {"voice", Handle<Picture>(0, 0), "Picture"},
        {"", half_good, "Guard.route[1].wait: -1 is not in the range"},
        {"titel", "", "did you mean \"title\""},
        {"route[x]", 0, "write a path as in"},
        {"route[0].place[3]", 0, "it has 3 elements"},
    };
    const std::uint64_t before = detail::hash_world(world);
    Watch<Changed<Guard>> changed(world);
    (void)changed.poll();
    for (const auto& [path, value, cause] : cases) EXPECT_THAT(set(path, value), HasSubstr(cause));
    EXPECT_EQ(detail::hash_world(world), before);
    EXPECT_TRUE(changed.poll().empty());
    EXPECT_THAT(Accessor::find(world, "transform").error().message, HasSubstr("did you mean \"orrery.Transform\""));
    world.destroy(guard);
    EXPECT_THAT(set("level", 2), HasSubstr("has ended"));
}

TEST_F(AccessorTest, AWriteMarksTheComponentAndTellsObserversWhileTheyLive) {
    world.add(guard, Transform{});
    const Entity child = world.spawn_child(guard, Transform::at(2, 0, 0));
    world.propagate();
    std::vector<std::string> told;
    std::optional<WriteObserver> observer(std::in_place, world, [&](const FieldWrite& write) {
        told.push_back(to_string(write.entity) + ' ' + write.accessor.path() + ' ' + write.before.describe() + ' ' +
                       write.after.describe());
    });
    const Accessor x = *Accessor::find(world, "orrery.Transform", "position.x");
    ASSERT_TRUE(succeeds(x.set(guard, 10)));
    ASSERT_TRUE(succeeds(x.set(guard, 10)));
    world.propagate();
    EXPECT_EQ(world.get<WorldTransform>(child)->position().x, 12);

    world.set_resource(Stop{});
    ASSERT_TRUE(succeeds(Accessor::find(world, "Stop", "wait")->set_resource(3)));
    EXPECT_EQ(world.resource<Stop>().wait, 3);
    observer.reset();
    ASSERT_TRUE(succeeds(x.set(guard, 20)));
    EXPECT_THAT(told, ElementsAre("0v0 position.x 0 10", "null wait 1 3"));
    EXPECT_THAT(Accessor::find(world, "orrery.WorldTransform", "rows[0].x")->set(guard, 2).error().message,
                HasSubstr("read-only"));
}

TEST(PersistentIds, AreTheirTextInSixtyFourBits) {
    for (const char* text : {"0", "00", "a", "door_1", "------------", "000000000000"}) {
        const PersistentId id(text);
        EXPECT_EQ(to_string(*PersistentId::from_bits(id.bits())), text);
    }
    for (const char* text : {"", "Door", "a b", "thirteen_char"}) EXPECT_FALSE(PersistentId::parse(text));
    EXPECT_FALSE(PersistentId::from_bits(PersistentId("------------").bits() + 1));
}

TEST(PersistentIds, ASoftReferenceResolvesWhileSomeEntityHasItsId) {
    World world;
    const SoftRef door{PersistentId("door")};
    EXPECT_FALSE(world.resolve(door));
    const Entity first = world.spawn_child(world.spawn());
    ASSERT_TRUE(succeeds(world.identify(first, door.id)));
    EXPECT_EQ(world.resolve(door), first);

    const Entity second = world.spawn();
    EXPECT_THAT(world.identify(second, door.id).error().message, HasSubstr("belongs to entity"));
    const PersistentId given = world.identify(second);
    EXPECT_EQ(world.identify(second), given);
    world.destroy(world.parent(first));
    EXPECT_FALSE(world.resolve(door));
    ASSERT_TRUE(succeeds(world.identify(second, door.id)));
    EXPECT_EQ(world.resolve(door), second);
    EXPECT_FALSE(world.resolve({given}));
}

TEST(PersistentIds, ACommandLinksASoftReferenceToANewEntity) {
    World world;
    const Entity guard = world.spawn(Guard{});
    CommandBuffer buffer;
    buffer.commands().link(guard, &Guard::home, buffer.commands().spawn(Health{5}));
    buffer.apply(world);
    EXPECT_EQ(world.get<Health>(world.resolve(world.get<Guard>(guard)->home))->points, 5);
}

} // namespace
} // namespace orrery
