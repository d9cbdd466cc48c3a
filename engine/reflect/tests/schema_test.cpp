#include <orrery/reflect/detail/hash_fields.h>

#include <glm/vec3.hpp>
#include <gtest/gtest.h>

#include <functional>
#include <set>

namespace orrery {
namespace {

enum class Mood : std::uint8_t { Calm, Angry };
struct Sound;

struct Padded {
    bool flag = false;
    double value = 2.5;
};

struct Everything {
    Mood mood{};
    std::string name;
    glm::vec3 place{0};
    std::array<Padded, 2> pair;
    std::vector<std::vector<int>> lists;
    std::optional<int> maybe;
    Entity target;
    Handle<Sound> sound;
    int cache = 0;
};

class SchemaTest : public ::testing::Test {
public:
    SchemaTest() {
        schemas.add<Padded>("Padded").field(2, "value", &Padded::value).field(1, "flag", &Padded::flag);
        schemas.add<Everything>("Everything", {.id = 77, .version = 3})
            .field(1, "mood", &Everything::mood)
            .field(2, "name", &Everything::name)
            .field(3, "place", &Everything::place)
            .field(4, "pair", &Everything::pair)
            .field(5, "lists", &Everything::lists)
            .field(6, "maybe", &Everything::maybe)
            .field(7, "target", &Everything::target)
            .field(8, "sound", &Everything::sound)
            .field(9, "cache", &Everything::cache, {.transient = true});
    }

    template <class T>
    std::uint64_t hash(const T& object) const {
        Hasher hasher;
        detail::hash_fields(hasher, *schemas.find<T>(), &object, schemas, [](std::uint64_t bits) { return bits % 2; });
        return hasher.digest();
    }

    struct : SchemaTable {
        using SchemaTable::add;
    } schemas;
};

TEST_F(SchemaTest, HoldsIdsTypesAndDefaults) {
    const Schema& padded = *schemas.find<Padded>();
    EXPECT_EQ(padded.id, hash_name("Padded"));
    ASSERT_EQ(padded.fields.size(), 2U);
    EXPECT_EQ(padded.fields[1].name, "value");
    EXPECT_EQ(padded.fields[1].type->kind, ValueKind::Float);
    EXPECT_EQ(*static_cast<const double*>(padded.fields[1].in(padded.defaults.get())), 2.5);
    EXPECT_EQ(schemas.all().at(77).version, 3U);
    EXPECT_EQ(schemas.find<int>(), nullptr);
}

TEST_F(SchemaTest, EveryKindOfFieldReachesTheHash) {
    const std::vector<std::function<void(Everything&)>> changes{
        [](Everything&) {},
        [](Everything& it) { it.mood = Mood::Angry; },
        [](Everything& it) { it.name = "x"; },
        [](Everything& it) { it.place.z = 1; },
        [](Everything& it) { it.pair[1].flag = true; },
        [](Everything& it) { it.lists = {{1}, {2}}; },
        [](Everything& it) { it.lists = {{1, 2}, {}}; },
        [](Everything& it) { it.maybe = 0; },
        [](Everything& it) { it.target = {1, 0}; },
        [](Everything& it) { it.sound = {2, 0}; },
    };
    std::set<std::uint64_t> hashes;
    for (const auto& change : changes) {
        Everything object;
        change(object);
        hashes.insert(hash(object));
    }
    EXPECT_EQ(hashes.size(), changes.size());
}

TEST_F(SchemaTest, HashIgnoresPaddingAddressesTransientsAndAssetSlots) {
    Padded dirty;
    reinterpret_cast<unsigned char*>(&dirty)[3] = 0xAB;
    EXPECT_EQ(hash(dirty), hash(Padded{}));
    const std::string long_name(100, 'n');
    EXPECT_EQ(hash(Everything{.name = long_name, .sound = {2, 0}, .cache = 1}),
              hash(Everything{.name = long_name, .sound = {4, 0}, .cache = 2}));
}

TEST_F(SchemaTest, HashSurvivesRenamingAndReorderingFields) {
    struct Refactored {
        double amount = 2.5;
        bool enabled = false;
    };
    schemas.add<Refactored>("Refactored")
        .field(1, "enabled", &Refactored::enabled)
        .field(2, "amount", &Refactored::amount);
    EXPECT_EQ(hash(Refactored{}), hash(Padded{}));
}

TEST_F(SchemaTest, MistakesInRegistrationSayWhatToDo) {
    struct Inner {};
    struct Outer {
        int first = 0;
        std::vector<Inner> second;
    };
    EXPECT_DEATH(schemas.add<Padded>("Again"), "already has a schema");
    EXPECT_DEATH(schemas.add<Outer>("Outer", {.id = 77}), "Outer and Everything share");
    EXPECT_DEATH(schemas.add<Outer>("Outer").field(1, "a", &Outer::first).field(1, "b", &Outer::second), "repeats");
    EXPECT_DEATH(schemas.add<Outer>("Outer").field(1, "second", &Outer::second), "register that type's schema first");
}

} // namespace
} // namespace orrery
