#pragma once

// Scenes for the tests of the binary form and of `check_scene`.

#include "forms.h"

#include <orrery/core/hash.h>
#include <orrery/core/random.h>

#include <gmock/gmock.h>

namespace orrery::detail::samples {

inline constexpr std::uint64_t mood = 10, tag = 20, ship = 30, mystery = hash_name("Mystery");

/// An enum, an empty struct, a struct with every kind of field, and a component that no schema described.
inline std::shared_ptr<const TypeTable> make_types() {
    TypeTable types;
    types[mood] = {mood, "Mood", 1, {enum_field(mood, {ValueKind::Signed, 2})}, {{"calm", -1}, {"angry", 7}}};
    types[tag] = {tag, "Tag"};
    types[mystery] = {mystery, "Mystery", 0, {StoredField::untyped("what is")}};
    types[ship] = {ship, "game::Ship", 3};
    const auto add = [&](std::uint32_t id, const char* name, const char* shape, const AnyValue& value) {
        types[ship].add_field({id, name, *parse_shape(shape, types, {}), value});
    };
    add(1, "speed", "f32", 2.5);
    add(2, "mood", "enum Mood", "angry");
    add(4, "tags", "struct Tag[2]", AnyValue::list({FieldRecord{}, FieldRecord{}}));
    add(5, "names", "string[]", AnyValue::list({"a", ""}));
    add(6, "target", "entity?", {});
    add(17, "hull", "asset", AssetRef{.path = "named:cube"});
    return std::make_shared<const TypeTable>(std::move(types));
}

inline SharedArray<std::byte> make_rows(SceneData& data, std::uint64_t type, std::size_t count) {
    Bytes bytes;
    for (std::size_t row = 0; row < count; ++row) {
        FieldRecord record;
        if (type == ship) record[1] = row;
        EXPECT_TRUE(pack(bytes, record, data.types->at(type).shape(), *data.types, data.assets));
    }
    return bytes;
}

inline PersistentId id(std::string_view text) {
    return PersistentId(text);
}

/// Entities by number, in generation 0.
inline SharedArray<Entity> numbered(std::initializer_list<std::uint32_t> numbers) {
    std::vector<Entity> entities;
    for (const std::uint32_t number : numbers) entities.emplace_back(number, 0);
    return entities;
}

/// 0 holds 1 and 3, and 1 holds 2. The roots 4 and 5 are parts.
inline SceneData small_scene() {
    SceneData data{make_types()};
    data.assets.number_of("/game/models/ship.glb#mesh/0");
    data.assets.number_of("named:cube");
    data.structure = {numbered({0, 1, 2, 3, 4, 5}),     numbered({1, 4}),    numbered({0, 1, 2}),
                      {id("c"), id("door_1"), id("a")}, numbered({1, 2, 3}), numbered({0, 1, 0})};
    data.columns = {{tag, data.structure.entities, {}}, {ship, numbered({1, 4}), make_rows(data, ship, 2)}};
    data.resources = {{mood, make_rows(data, mood, 1)}};
    data.parts = {{Entity(4, 0), {id("a"), id("wing")}, false, true, {{tag, {}}, {ship, {1, 17}}}, {mood}},
                  {Entity(5, 0), {id("a"), id("wing"), id("tip")}, true, false, {{tag, {}}}, {}}};
    return data;
}

inline constexpr Entity entity_a(3, 7), entity_b(0, 0), entity_c(5, 1), entity_d(1, 2);

/// `entity_c` holds `entity_b`, which holds `entity_a`. `entity_d` is in a scene of its own. Slot 4 is retired.
inline SceneData small_save() {
    SceneData data = small_scene();
    data.parts.clear();
    data.structure = {{entity_a, entity_b, entity_c, entity_d},
                      {entity_c, entity_a},
                      {entity_d, entity_a},
                      {id("b"), id("a")},
                      {entity_b, entity_a},
                      {entity_c, entity_b}};
    data.columns = {{tag, data.structure.entities, {}}, {ship, {entity_c, entity_a}, make_rows(data, ship, 2)}};
    data.state = {.moment = {40, 99, 0.02},
                  .world = {.slots = 6,
                            .reusable = {Entity(2, 9)},
                            .id_salt = 1234,
                            .scenes = {{3, true, "hangar"}, {1, false, ""}, {0, true, "space"}},
                            .free_scenes = {1},
                            .current_scene = 2,
                            .scene_of = {2, 2, 2, 0},
                            .holes = {8, 5, 6},
                            .bounded = {entity_a},
                            .groups = {{tag, ship}, {}},
                            .unseen = {{"draw", {Entity(2, 8), Entity(2, 8)}}, {"move", data.structure.entities}}},
                  .known_types = {mood, tag, ship},
                  .asset_names = {{"/game/models/ship.glb", "models/ship.glb"}, {"/game/levels/z.glb", "z.glb"}}};
    return data;
}

} // namespace orrery::detail::samples
