#include "binary_samples.h"

#include <cmath>

namespace orrery::detail {
namespace {

using namespace samples;
using ::testing::HasSubstr;

std::string objection_to(const SceneData& data, const SceneLimits& limits = {}) {
    return check_scene(data, limits).error().message;
}

struct Mistake {
    const char* message;
    void (*make)(SceneData& data);
};

void expect_refused(const SceneData& sound, std::initializer_list<Mistake> mistakes) {
    ASSERT_EQ(objection_to(sound), "");
    for (const Mistake& mistake : mistakes) {
        SceneData data = sound;
        mistake.make(data);
        EXPECT_THAT(objection_to(data), HasSubstr(mistake.message)) << "mistake " << &mistake - mistakes.begin();
    }
}

Continuation& world(SceneData& data) {
    return data.state->world;
}

SceneData flat_scene(std::uint32_t size) {
    std::vector<Entity> entities;
    entities.reserve(size);
    for (std::uint32_t index = 0; index < size; ++index) entities.emplace_back(index, 0);
    return {.types = std::make_shared<const TypeTable>(), .structure = {.entities = std::move(entities)}};
}

void make_save(SceneData& data) {
    data.state = {
        .world = {.slots = static_cast<std::uint32_t>(data.structure.entities.size()), .scenes = {{0, true}}}};
}

TEST(CheckScene, ASceneIsNumberedFromZeroAndEveryArrayFollowsThatOrder) {
    expect_refused(
        small_scene(),
        {
            {"numbered from 0", [](SceneData& data) { data.structure.entities = numbered({0, 1, 2, 3, 5, 4}); }},
            {"numbered from 0", [](SceneData& data) { data.structure.entities = {Entity(0, 1)}; }},
            {"off: entity 6v0 is not living", [](SceneData& data) { data.structure.switched_off = numbered({1, 6}); }},
            {"off: entity 1v1 is not living", [](SceneData& data) { data.structure.switched_off = {Entity(1, 1)}; }},
            {"off: entity null is not living", [](SceneData& data) { data.structure.switched_off = {Entity()}; }},
            {"\"door_1\" is there twice", [](SceneData& data) { data.structure.switched_off = numbered({1, 1}); }},
            {"\"door_1\" is out of order", [](SceneData& data) { data.columns[1].entities = numbered({4, 1}); }},
            {"with ids: entity \"a\" is out", [](SceneData& data) { data.structure.identified = numbered({0, 2, 1}); }},
            {"children: entity \"a\" is out", [](SceneData& data) { data.structure.children = numbered({1, 3, 2}); }},
            {"3v0 is not listed depth first", [](SceneData& data) { data.structure.parents = numbered({0, 0, 1}); }},
            {"3v0 is not listed depth first", [](SceneData& data) { data.structure.parents = numbered({0, 1, 4}); }},
        });
}

TEST(CheckScene, EveryEntityOfASaveHasASlotOfItsOwn) {
    expect_refused(
        small_save(),
        {
            {"living entity 3v8 has no slot",
             [](SceneData& data) { data.structure.entities = {entity_a, Entity(3, 8)}; }},
            {"living entity null", [](SceneData& data) { data.structure.entities = {Entity(0, ~0U)}; }},
            {"living entity 5v1", [](SceneData& data) { world(data).slots = 5; }},
            {"reusable entity 3v8", [](SceneData& data) { world(data).reusable = {Entity(3, 8)}; }},
            {"reusable entity 6v0", [](SceneData& data) { world(data).reusable = numbered({6}); }},
            {"reusable entity 2v0", [](SceneData& data) { world(data).reusable = numbered({2, 2}); }},
            {"cannot be 4 entity slots", [](SceneData& data) { world(data).slots = 4; }},
            {"cannot be 1048582 entity slots", [](SceneData& data) { world(data).slots = (1 << 20) + 6; }},
            {"Ship: entity 2v9 is not living", [](SceneData& data) { data.columns[1].entities = {Entity(2, 9)}; }},
            {"Ship: entity 3v6 is not living", [](SceneData& data) { data.columns[1].entities = {Entity(3, 6)}; }},
            {"Ship: entity 6v0 is not living", [](SceneData& data) { data.columns[1].entities = numbered({6}); }},
            {"Ship: entity null is not living", [](SceneData& data) { data.columns[1].entities = {Entity(4, ~0U)}; }},
            {"\"a\" is there twice",
             [](SceneData& data) { data.columns[1].entities = {entity_a, entity_c, entity_a}; }},
        });
}

TEST(CheckScene, SlotsMayReachTheirLimits) {
    SceneData save = small_save();
    EXPECT_EQ(objection_to(save, {.entities = 6}), "");
    EXPECT_EQ(objection_to(save, {.entities = 5}), "there are 6 entity slots, and the limit is 5");
    EXPECT_EQ(objection_to(small_scene(), {.entities = 5}), "there are 6 entity slots, and the limit is 5");
    world(save).slots = (1 << 20) + 5;
    EXPECT_EQ(objection_to(save), "");
}

TEST(CheckScene, ATypeHasOnlySoManyValuesAndIsOneOfThem) {
    const auto objection_to_field = [](const char* shape) {
        TypeTable types;
        types[tag] = {tag, "Tag", 1, {{1, "x", *parse_shape(shape, types, {}), {}}}};
        return check_types(types, {}).error().message;
    };
    EXPECT_EQ(objection_to_field("u8[1023][][1025]"), "");
    EXPECT_THAT(objection_to_field("u8[1024][][1024]"), HasSubstr("has more than 1048576 values"));
}

TEST(CheckScene, IdsAreValidAndDiffer) {
    expect_refused(
        small_save(),
        {
            {"ids and their entities differ", [](SceneData& data) { data.structure.ids = {id("a")}; }},
            {"0 is no persistent id", [](SceneData& data) { data.structure.ids = {id("a"), {}}; }},
            {"9310757851967833171 is no",
             [](SceneData& data) {
                 data.structure.ids = {id("a"), std::bit_cast<PersistentId>(id("------------").bits() + 1)};
             }},
            {"two entities have the id \"a\"", [](SceneData& data) { data.structure.ids = {id("a"), id("a")}; }},
        });
}

TEST(CheckScene, FindsOneRepeatedIdAmongManyEvenIfAllHashAlike) {
    constexpr std::uint32_t size = 5000;
    // Multiples of a large Fibonacci number are the worst case of hashing by the golden ratio.
    for (const std::uint64_t stride : {0ULL, 1ULL, 2'971'215'073ULL}) {
        std::vector<PersistentId> ids;
        for (std::uint64_t key = size; key > 0; --key) {
            ids.push_back(stride == 0 ? PersistentId::derive(1, key) : *PersistentId::from_bits(key * stride));
        }
        SceneData data = flat_scene(size);
        data.structure.identified = data.structure.entities;
        data.structure.ids = ids;
        EXPECT_EQ(objection_to(data), "");
        ids.back() = ids[size / 2];
        data.structure.ids = ids;
        EXPECT_EQ(objection_to(data), "two entities have the id \"" + to_string(ids.back()) + '"');
    }
}

TEST(CheckScene, AChildHasOneLivingParentInItsScene) {
    expect_refused(
        small_save(),
        {
            {"children and their parents differ", [](SceneData& data) { data.structure.children = {}; }},
            {"children: entity \"a\" is there twice",
             [](SceneData& data) { data.structure.children = {entity_a, entity_a}; }},
            {"parent of entity \"a\" is not living",
             [](SceneData& data) { data.structure.parents = {entity_c, Entity()}; }},
            {"\"a\" is its own ancestor", [](SceneData& data) { data.structure.parents = {entity_c, entity_a}; }},
            {"\"a\" is not in its parent's scene",
             [](SceneData& data) { data.structure.parents = {entity_c, entity_d}; }},
        });
}

TEST(CheckScene, JudgesEveryHierarchyOfFiveAsARecursiveWalkDoes) {
    constexpr std::uint32_t size = 5, none = size;
    SceneData data = flat_scene(size);
    for (std::uint32_t code = 0; code < 6 * 6 * 6 * 6 * 6; ++code) {
        std::vector<std::uint32_t> parent_of, visited;
        std::vector<Entity> children, parents;
        for (std::uint32_t child = 0, rest = code; child < size; ++child, rest /= 6) {
            if (parent_of.emplace_back(rest % 6) == none) continue;
            children.emplace_back(child, 0);
            parents.emplace_back(parent_of.back(), 0);
        }
        const auto visit = [&](const auto& self, std::uint32_t parent) -> void {
            for (std::uint32_t child = 0; child < size; ++child) {
                if (parent_of[child] == parent) visited.push_back(child), self(self, child);
            }
        };
        visit(visit, none);

        data.structure.children = children;
        data.structure.parents = parents;
        data.state.reset();
        ASSERT_EQ(objection_to(data).empty(), visited.size() == size && std::ranges::is_sorted(visited)) << code;
        make_save(data);
        ASSERT_EQ(objection_to(data).empty(), visited.size() == size) << code;
    }
}

TEST(CheckScene, TakesAChainOfAMillionInEitherDirectionButNotARing) {
    SceneData data = flat_scene(1'000'000);
    Structure& structure = data.structure;
    const std::span<const Entity> all = structure.entities;
    structure.children = {nullptr, all.subspan(1)};
    structure.parents = {nullptr, all.first(all.size() - 1)};
    EXPECT_EQ(objection_to(data), "");

    make_save(data);
    std::swap(structure.children, structure.parents);
    EXPECT_EQ(objection_to(data), "");

    std::vector<Entity> ring(all.begin() + 1, all.end());
    ring.push_back(all.front());
    structure.children = structure.entities;
    structure.parents = std::move(ring);
    EXPECT_THAT(objection_to(data), HasSubstr("is its own ancestor"));
}

TEST(CheckScene, TheScenesAndTheMomentOfASaveMakeSense) {
    expect_refused(
        small_save(),
        {
            {"slot 1 is past its last generation", [](SceneData& data) { world(data).scenes[1].generation = ~0U; }},
            {"slot 0 is listed as free", [](SceneData& data) { world(data).free_scenes = {0}; }},
            {"slot 3 is listed as free", [](SceneData& data) { world(data).free_scenes = {3}; }},
            {"slot 1 is listed as free", [](SceneData& data) { world(data).free_scenes = {1, 1}; }},
            {"slot 1 is the current one", [](SceneData& data) { world(data).current_scene = 1; }},
            {"slot 3 is the current one", [](SceneData& data) { world(data).current_scene = 3; }},
            {"their scenes differ in number", [](SceneData& data) { world(data).scene_of = {2, 2, 2}; }},
            {"slot 1 has entities", [](SceneData& data) { world(data).scene_of = {2, 2, 2, 1}; }},
            {"slot 3 has entities", [](SceneData& data) { world(data).scene_of = {2, 2, 2, 3}; }},
            {"the step is 0", [](SceneData& data) { data.state->moment.step = 0; }},
            {"must be 1e-9 to 1e9 seconds", [](SceneData& data) { data.state->moment.step = 0.999e-9; }},
            {"must be 1e-9 to 1e9 seconds", [](SceneData& data) { data.state->moment.step = 1.001e9; }},
            {"the step is inf", [](SceneData& data) { data.state->moment.step = HUGE_VAL; }},
            {"the step is nan", [](SceneData& data) { data.state->moment.step = std::nan(""); }},
            {"known types are out of order", [](SceneData& data) { data.state->known_types = {tag, tag}; }},
            {"a save cannot have parts", [](SceneData& data) { data.parts.emplace_back(); }},
        });
}

TEST(CheckScene, ColumnsAndResourcesAreOfDescribedTypesInOrder) {
    expect_refused(small_save(),
                   {
                       {"no table of types", [](SceneData& data) { data.types = nullptr; }},
                       {"columns are out of order", [](SceneData& data) { data.columns[1].type = mood; }},
                       {"columns are out of order", [](SceneData& data) { data.columns[1].type = tag; }},
                       {"columns include the type 31", [](SceneData& data) { data.columns[1].type = 31; }},
                       {"column of Tag: it is empty", [](SceneData& data) { data.columns[0].entities = {}; }},
                       {"resources are out of order", [](SceneData& data) { data.resources.push_back({mood}); }},
                       {"resources include the type 31", [](SceneData& data) { data.resources.push_back({31}); }},
                   });
}

TEST(CheckScene, APartHasItsOwnPathAndListsWhatItOverrides) {
    expect_refused(
        small_scene(),
        {
            {"\"a\" needs a path", [](SceneData& data) { data.parts[0].path.pop_back(); }},
            {"needs a path", [](SceneData& data) { data.parts[0].path[1] = {}; }},
            {"\"a/wing\" is there twice", [](SceneData& data) { data.parts[1].path.pop_back(); }},
            {"parts: entity 6v0 is not living", [](SceneData& data) { data.parts[1].entity = {6, 0}; }},
            {"parts: entity 4v0 is there twice", [](SceneData& data) { data.parts[1].entity = {4, 0}; }},
            {"parts: entity 3v0 is out of order", [](SceneData& data) { data.parts[1].entity = {3, 0}; }},
            {"\"a/wing\" has an id of its own", [](SceneData& data) { data.parts[0].entity = {1, 0}; }},
            {"goes without types", [](SceneData& data) { data.parts[1].without = {ship, mood}; }},
            {"goes without types", [](SceneData& data) { data.parts[1].without = {31}; }},
            {"both has Tag and", [](SceneData& data) { data.parts[1].without = {tag}; }},
            {"overrides a type", [](SceneData& data) { data.parts[0].overridden[1].type = 31; }},
            {"overrides fields of game::Ship", [](SceneData& data) { data.parts[0].overridden[1].ids = {3}; }},
            {"overrides fields of game::Ship", [](SceneData& data) { data.parts[0].overridden[1].ids = {2, 1}; }},
            {"\"a/wing\" does not list", [](SceneData& data) { data.parts[0].overridden.pop_back(); }},
            {"\"a/wing\" does not list", [](SceneData& data) { std::ranges::reverse(data.parts[0].overridden); }},
            {"\"a/wing/tip\" does not list", [](SceneData& data) { data.parts[1].overridden.push_back({ship}); }},
        });
}

} // namespace
} // namespace orrery::detail
