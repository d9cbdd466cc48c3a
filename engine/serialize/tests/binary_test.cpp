#include "binary_samples.h"

#include <xxhash.h>

#include <cstring>

namespace orrery::detail {
namespace {

using namespace samples;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* binary_path = "/game/levels/one.scene.bin";

// Places in a file, as docs/scene-binary.md gives them.
constexpr std::size_t version_at = 8, compression_at = 12, file_size_at = 16, contents_size_at = 24;
constexpr std::size_t header_checksum_at = 32, header_size = 40, checksum_size = 8;

std::string write(const SceneData& data, bool compress = false, const char* path = binary_path) {
    std::string bytes;
    EXPECT_EQ(write_binary(data, path, compress, bytes).error().message, "");
    return bytes;
}

Result<SceneData> read(std::string bytes, const SceneLimits& limits = {}, const char* path = binary_path) {
    return read_binary(std::make_shared<const std::string>(std::move(bytes)), path, limits);
}

std::string fault_in(std::string bytes, const SceneLimits& limits = {}) {
    return read(std::move(bytes), limits).error().message;
}

template <class T>
std::string patched(std::string bytes, std::size_t at, T value) {
    std::memcpy(bytes.data() + at, &value, sizeof value);
    return bytes;
}

std::string flipped(std::string bytes, std::size_t bit) {
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
    return bytes;
}

/// With the right file size and checksums.
std::string mended(std::string bytes) {
    bytes = patched(bytes, file_size_at, std::uint64_t{bytes.size()});
    bytes = patched(bytes, header_checksum_at, XXH3_64bits(bytes.data(), header_checksum_at));
    return patched(bytes, bytes.size() - checksum_size, XXH3_64bits(bytes.data(), bytes.size() - checksum_size));
}

/// With one more section, of three bytes.
std::string with_section(std::string bytes, std::string name, std::uint32_t flags) {
    name.resize(32);
    bytes.insert(bytes.size() - checksum_size, patched(patched(name, 12, flags), 16, std::uint64_t{3}));
    return mended(patched(bytes, contents_size_at, std::uint64_t{bytes.size() - header_size - checksum_size}));
}

bool same(const auto& left, const auto& right) {
    return std::ranges::equal(left, right);
}

bool same_types(const TypeTable& left, const TypeTable& right) {
    const auto members = [](const StoredField& field) {
        return std::tie(field.id, field.name, field.shape, field.default_value);
    };
    return std::ranges::equal(left, right, [&](const auto& left_entry, const auto& right_entry) {
        const StoredType &one = left_entry.second, &other = right_entry.second;
        return one.id == other.id && one.name == other.name && one.version == other.version &&
               one.enumerators == other.enumerators &&
               std::ranges::equal(one.fields, other.fields, {}, members, members);
    });
}

bool same_structure(const Structure& one, const Structure& other) {
    return same(one.entities, other.entities) && same(one.switched_off, other.switched_off) &&
           same(one.identified, other.identified) && same(one.ids, other.ids) && same(one.children, other.children) &&
           same(one.parents, other.parents);
}

bool same_column(const StoredColumn& one, const StoredColumn& other) {
    return one.type == other.type && same(one.entities, other.entities) && same(one.values, other.values);
}

bool same_resource(const StoredResource& one, const StoredResource& other) {
    return one.type == other.type && same(one.value, other.value);
}

bool same_part(const StoredPart& one, const StoredPart& other) {
    const auto members = [](const StoredPart::Fields& fields) { return std::tie(fields.type, fields.ids); };
    return one.entity == other.entity && one.path == other.path && one.removed == other.removed &&
           one.sets_active == other.sets_active && one.without == other.without &&
           std::ranges::equal(one.overridden, other.overridden, {}, members, members);
}

bool same_world(const Continuation& one, const Continuation& other) {
    const auto members = [](const auto& scene) { return std::tie(scene.generation, scene.used, scene.name); };
    const auto same_unseen = [](const auto& left, const auto& right) {
        return left.reader == right.reader && same(left.entities, right.entities);
    };
    return one.slots == other.slots && same(one.reusable, other.reusable) && one.id_salt == other.id_salt &&
           std::ranges::equal(one.scenes, other.scenes, {}, members, members) && one.free_scenes == other.free_scenes &&
           one.current_scene == other.current_scene && same(one.scene_of, other.scene_of) &&
           same(one.holes, other.holes) && same(one.bounded, other.bounded) && one.groups == other.groups &&
           std::ranges::equal(one.unseen, other.unseen, same_unseen);
}

void expect_same(const SceneData& one, const SceneData& other) {
    EXPECT_TRUE(same_types(*one.types, *other.types));
    EXPECT_TRUE(one.assets.paths() == other.assets.paths());
    EXPECT_TRUE(same_structure(one.structure, other.structure));
    EXPECT_TRUE(std::ranges::equal(one.columns, other.columns, same_column));
    EXPECT_TRUE(std::ranges::equal(one.resources, other.resources, same_resource));
    EXPECT_TRUE(std::ranges::equal(one.parts, other.parts, same_part));
    ASSERT_EQ(one.state.has_value(), other.state.has_value());
    if (!one.state) return;
    EXPECT_TRUE(one.state->moment == other.state->moment && one.state->known_types == other.state->known_types);
    EXPECT_TRUE(one.state->asset_names == other.state->asset_names);
    EXPECT_TRUE(same_world(one.state->world, other.state->world));
}

void expect_round_trip(const SceneData& data) {
    for (const bool compress : {false, true}) {
        const std::string bytes = write(data, compress);
        const Result<SceneData> back = read(bytes);
        ASSERT_EQ(back.error().message, "");
        expect_same(*back, data);
        EXPECT_TRUE(write(*back, compress) == bytes);
    }
}

/// Chains of entities with random components. A save has used its slots before, and a scene has parts.
SceneData random_data(std::uint64_t seed, std::uint32_t size, bool save) {
    RandomStream random(seed);
    SceneData data = save ? small_save() : small_scene();
    data.parts.clear();
    std::vector<Entity> entities, off, identified, children, parents, ships;
    std::vector<PersistentId> ids;
    for (std::uint32_t at = 0; at < size; ++at) {
        const Entity entity = entities.emplace_back(save ? size - at : at, save ? random.below(3) : 0);
        const bool is_ship = at == 0 || random.chance(0.5F);
        if (is_ship) ships.push_back(entity);
        if (random.chance(0.2F)) off.push_back(entity);
        if (at > 0 && random.chance(0.7F)) children.push_back(entity), parents.push_back(entities[at - 1]);
        if (save || random.chance(0.8F)) {
            identified.push_back(entity);
            ids.push_back(PersistentId::derive(seed, at));
            continue;
        }
        data.parts.push_back({entity, {id("a"), PersistentId::derive(seed, at)}, random.chance(0.5F)});
        if (is_ship) data.parts.back().overridden = {{ship, {4 + random.below(3)}}};
    }
    data.structure = {entities, off, identified, ids, children, parents};
    data.columns = {{ship, ships, make_rows(data, ship, ships.size())}};
    if (save) {
        Continuation& world = data.state->world;
        world.slots = size + 1;
        world.reusable = {Entity(0, 1)};
        world.scene_of = std::vector<std::uint32_t>(size);
        world.scenes[0].name.assign(random.below(20), 'x');
    }
    return data;
}

std::vector<std::string> small_files() {
    return {write(small_scene()), write(small_scene(), true), write(small_save()), write(small_save(), true)};
}

TEST(BinaryScene, ReadsBackEverythingThatWasWritten) {
    expect_round_trip({std::make_shared<const TypeTable>()});
    expect_round_trip(small_scene());
    expect_round_trip(small_save());
    for (std::uint32_t seed = 0; seed < 20; ++seed) expect_round_trip(random_data(seed, 1 + seed * 3, seed % 2 == 0));
    expect_round_trip(random_data(1, 20'000, true));
}

TEST(BinaryScene, KeepsTheBytesOfVersionOne) {
    const auto hash = [](const std::string& bytes) { return XXH3_64bits(bytes.data(), bytes.size()); };
    EXPECT_EQ(hash(write(small_scene())), 1'810'157'459'067'961'719U);
    EXPECT_EQ(hash(write(small_save())), 1'243'581'463'003'113'848U);
}

TEST(BinaryScene, ContentsThatShrinkAThousandfoldComeBack) {
    SceneData data = small_scene();
    data.resources[0].value = Bytes(3'000'001, std::byte{7});
    EXPECT_LT(write(data, true).size(), 3000U);
    expect_round_trip(data);
}

TEST(BinaryScene, ArraysAreAlignedPartsOfTheFileAndKeepItAlive) {
    auto bytes = std::make_shared<const std::string>(write(small_save()));
    const std::string_view view = *bytes;
    const std::weak_ptr watch = bytes;
    SharedArray<std::byte> values = read_binary(bytes, binary_path, {})->columns[1].values;
    bytes.reset();
    const auto offset = reinterpret_cast<std::uintptr_t>(values.data()) - reinterpret_cast<std::uintptr_t>(view.data());
    EXPECT_LT(offset, view.size());
    EXPECT_EQ(offset % 8, 0U);
    EXPECT_FALSE(watch.expired());
    values = {};
    EXPECT_TRUE(watch.expired());
}

TEST(BinaryScene, AnArrayThatEqualsTheTableComesBackAsTheTable) {
    SceneData data = small_save();
    const std::string shared = write(data);
    data.columns[0].entities = {entity_a, entity_b, entity_c, entity_d};
    EXPECT_TRUE(write(data) == shared);
    const SceneData back = *read(shared);
    EXPECT_EQ(back.columns[0].entities.data(), back.structure.entities.data());

    data.columns[0].entities = {entity_a, entity_b, entity_d, entity_c};
    expect_round_trip(data);
}

TEST(BinaryScene, WritingReplacesTheOutputWithinItsCapacity) {
    for (const bool compress : {false, true}) {
        std::string out(10'000, 'x');
        const void* const block = out.data();
        ASSERT_TRUE(write_binary(small_save(), binary_path, compress, out));
        EXPECT_TRUE(out == write(small_save(), compress));
        EXPECT_EQ(out.data(), block);
    }
}

TEST(BinaryScene, AssetsMoveWithTheFile) {
    const std::string bytes = write(small_save());
    const char* const moved = "/copy/zone/one.scene.bin";
    const SceneData back = *read(bytes, {}, moved);
    EXPECT_THAT(back.assets.paths(), ElementsAre("/copy/models/ship.glb#mesh/0", "named:cube"));
    EXPECT_EQ(back.state->asset_names.at("/copy/models/ship.glb"), "models/ship.glb");
    EXPECT_TRUE(write(back, false, moved) == bytes);
}

TEST(BinaryScene, AssetsKeepTheirNumbersWhenAMoveMakesTwoPathsOne) {
    SceneData data{make_types()};
    for (const char* path : {"/game/levels/a.glb", "/game/models/a.glb", "/game/b.glb"}) data.assets.number_of(path);
    // The last is named only by a default.
    EXPECT_THAT(read(write(data), {}, "/game/models/one.scene.bin")->assets.paths(),
                ElementsAre("/game/models/a.glb", "/game/models/a.glb", "/game/b.glb", "named:cube"));
}

TEST(BinaryScene, IsToldFromTextByItsStart) {
    for (const char* text : {"", "{", "{}", "\xEF\xBB\xBF{", "// ORR", "\x89PNG\r\n\x1A\n"}) {
        EXPECT_FALSE(looks_binary(text)) << text;
    }
    EXPECT_EQ(fault_in("{}"), std::string(binary_path) + ": is no binary scene file");
}

TEST(BinaryScene, EveryCutIsRefusedAsOne) {
    for (const std::string& bytes : small_files()) {
        for (std::size_t size = 0; size < bytes.size(); ++size) {
            ASSERT_EQ(looks_binary(bytes.substr(0, size)), size > 0);
            ASSERT_THAT(fault_in(bytes.substr(0, size)), HasSubstr("one.scene.bin: is cut short")) << size;
        }
    }
}

TEST(BinaryScene, EveryFlippedBitIsRefusedAsDamage) {
    for (const std::string& bytes : small_files()) {
        for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
            ASSERT_THAT(fault_in(flipped(bytes, bit)), HasSubstr("one.scene.bin: is damaged")) << bit;
        }
    }
}

TEST(BinaryScene, TrailingBytesAndTransfersInTextModeAreRefused) {
    for (const std::string& bytes : small_files()) {
        EXPECT_THAT(fault_in(bytes + "\r\n"), HasSubstr("is damaged: 2 bytes follow its end"));
        EXPECT_THAT(fault_in(std::string(bytes).erase(4, 1)), HasSubstr("text mode"));
        EXPECT_THAT(fault_in(std::string(bytes).insert(7, "\r")), HasSubstr("text mode"));
    }
}

// Much of this is another sound scene. Then the reader has overlooked no byte if the writer gives the same ones back.
TEST(BinaryScene, DamageUnderAMendedChecksumIsRefusedOrReadFaithfully) {
    for (SceneData data : {small_scene(), small_save()}) {
        // A path has many spellings, and each costs calls to the system.
        data.assets = {};
        if (data.state) data.state->asset_names.clear();
        const std::string bytes = write(data);
        std::size_t refused = 0, respelt = 0;
        for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
            const std::string changed = mended(flipped(bytes, bit));
            const Result<SceneData> back = read(changed);
            refused += !back;
            if (back) respelt += write(*back) != changed;
            ASSERT_TRUE(back || back.error().message.starts_with(binary_path)) << bit;
        }
        EXPECT_GT(refused, bytes.size() * 4);
        EXPECT_EQ(respelt, 6U) << "only a known section that is marked optional is written back differently";
    }
}

TEST(BinaryScene, AFrameMustGiveExactlyTheContentsThatTheHeaderClaims) {
    const std::string bytes = write(small_save(), true);
    const std::uint64_t size = write(small_save()).size() - header_size - checksum_size;
    const std::size_t end = bytes.size() - checksum_size;
    ASSERT_EQ(fault_in(mended(patched(bytes, contents_size_at, size))), "");
    // No machine could allocate the last.
    for (const std::uint64_t claim : {std::uint64_t{0}, size - 8, size + 8, std::uint64_t{1} << 60}) {
        EXPECT_THAT(fault_in(mended(patched(bytes, contents_size_at, claim)), {.binary_bytes = ~std::size_t{0}}),
                    HasSubstr("is damaged"));
    }
    EXPECT_THAT(fault_in(mended(std::string(bytes).insert(end, "x"))), HasSubstr("is damaged"));
    for (std::size_t at = header_size; at < end; ++at) {
        ASSERT_THAT(fault_in(mended(std::string(bytes).erase(at, end - at))), HasSubstr("is damaged")) << at;
        const std::string fault = fault_in(mended(flipped(bytes, at * 8 + at % 8)));
        ASSERT_TRUE(fault.empty() || fault.starts_with(binary_path)) << at;
    }
}

TEST(BinaryScene, AFramesWindowIsBounded) {
    const std::string plain = write(small_save());
    const auto contents = static_cast<std::uint32_t>(plain.size() - header_size - checksum_size);
    // The magic number, no flags, the window, and the header of one last block that is stored as it is.
    const auto with_window = [&](char window) {
        const std::string frame = patched(std::string("\x28\xB5\x2F\xFD\0", 5) + window + "....", 6, contents << 3 | 1);
        return mended(patched(std::string(plain).insert(header_size, frame, 0, 9), compression_at, std::uint32_t{1}));
    };
    // 2^(10 + 13) bytes, and an eighth more, which is the next that a frame can ask for.
    EXPECT_EQ(fault_in(with_window(13 << 3)), "");
    EXPECT_THAT(fault_in(with_window(13 << 3 | 1)), HasSubstr("requires too much memory"));
}

TEST(BinaryScene, TypesAndStructureAreChecked) {
    SceneData data = small_save();
    data.structure.parents = {entity_a, entity_b};
    EXPECT_THAT(fault_in(write(data)), ContainsRegex("one.scene.bin: is damaged.* is its own ancestor"));

    TypeTable types = *make_types();
    types[ship].add_field({20, "again", types[ship].shape()});
    EXPECT_THAT(fault_in(write({std::make_shared<const TypeTable>(types)})), HasSubstr("Ship\" holds itself"));
}

TEST(BinaryScene, AnEnumThatTheTextFormCouldNotHoldIsRefused) {
    const auto fault_with = [](const char* integer, std::int64_t value, std::vector<StoredField> more = {}) {
        more.insert(more.begin(), enum_field(mood, *parse_shape(integer, {}, {})));
        const TypeTable types{{mood, {mood, "Mood", 1, std::move(more), {{"calm", value}}}}};
        return fault_in(write({std::make_shared<const TypeTable>(types)}));
    };
    EXPECT_EQ(fault_with("u8", 255) + fault_with("i8", -128) + fault_with("i8", 127) + fault_with("u64", -1), "");
    for (const std::string& fault :
         {fault_with("u8", 256), fault_with("u32", -1), fault_with("i8", -129), fault_with("i8", 128)}) {
        EXPECT_THAT(fault, HasSubstr("\"Mood\" has an enumerator that its integer cannot hold"));
    }
    EXPECT_EQ(fault_with("u8", 0, {StoredField::untyped("note")}), "");
    EXPECT_THAT(fault_with("u8", 0, {{2, "extra", {ValueKind::String}}}), HasSubstr("is an enum, but has fields"));
}

TEST(BinaryScene, ADefaultThatItsFieldCannotHoldIsNotWritten) {
    TypeTable types = *make_types();
    types[ship].fields[0].default_value = "fast";
    std::string out;
    EXPECT_THAT(write_binary({std::make_shared<const TypeTable>(types)}, binary_path, false, out).error().message,
                HasSubstr("one.scene.bin: the default of game::Ship.speed: expected a number"));
}

TEST(BinaryScene, ANewerVersionIsNotCalledDamaged) {
    std::string bytes = mended(patched(write(small_scene()), version_at, scene_format_version + 1));
    bytes.resize(header_size); // Nothing past the header need be as it is now.
    EXPECT_EQ(fault_in(bytes), std::string(binary_path) +
                                   ": has format version 2, and this program reads up to 1; it needs a newer Orrery");
}

TEST(BinaryScene, AnUnknownSectionIsSkippedIfOptionalAndElseRefusedByName) {
    const std::string bytes = write(small_save());
    expect_same(*read(with_section(bytes, "thumbnail", 1)), small_save());
    EXPECT_THAT(fault_in(with_section(bytes, "physics_jolt", 0)),
                HasSubstr("section \"physics_jolt\" that this program"));
    EXPECT_THAT(fault_in(with_section(bytes, "columns", 1)), HasSubstr("repeats a name"));
    EXPECT_THAT(fault_in(with_section(bytes, "cells", 2)), HasSubstr("makes no sense"));
}

TEST(BinaryScene, EachLimitIsExact) {
    const std::string bytes = write(small_scene());
    const std::size_t contents = bytes.size() - header_size - checksum_size;
    EXPECT_EQ(fault_in(bytes, {.binary_bytes = bytes.size(), .entities = 6, .types = 4, .fields = 6, .nesting = 2}),
              "");
    EXPECT_THAT(fault_in(bytes, {.binary_bytes = bytes.size() - 1}), HasSubstr("is too large"));
    EXPECT_THAT(fault_in(bytes, {.entities = 5}), HasSubstr("6 entity slots, and the limit is 5"));
    EXPECT_THAT(fault_in(bytes, {.types = 3}), HasSubstr("has 4 types, and the limit is 3"));
    EXPECT_THAT(fault_in(bytes, {.fields = 5}), HasSubstr("has 6 fields in one type, and the limit is 5"));
    EXPECT_THAT(fault_in(bytes, {.fields = 1}), HasSubstr("has 2 enumerators in one type, and the limit is 1"));
    EXPECT_THAT(fault_in(bytes, {.nesting = 1}), HasSubstr("nests more than 1 deep"));
    EXPECT_EQ(fault_in(write(small_scene(), true), {.binary_bytes = contents}), "");
    EXPECT_THAT(fault_in(write(small_scene(), true), {.binary_bytes = contents - 1}), HasSubstr("once decompressed"));
}

} // namespace
} // namespace orrery::detail
