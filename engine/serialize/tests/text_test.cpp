#include "text_samples.h"

#include <orrery/world/schemas.h>

#include <gmock/gmock.h>
#include <sys/mman.h>

namespace orrery::detail {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

enum class Mood : std::uint8_t { Calm, Angry };

struct Health {
    float points = 100;
    std::int32_t lives = 3;
    int cache = 0;
};

struct Pilot {
    Entity target;
    Mood mood = Mood::Calm;
    std::vector<Health> crew;
    glm::vec3 aim{0};
    SoftRef home;
    std::optional<Entity> escort;
};

constexpr const char* text_path = "/game/levels/a.scene.json";

constexpr std::string_view clean = R"({
  "format": "orrery-scene",
  "version": 1,
  "entities": [
    {
      "id": "ship",
      "components": {
        "Gun": {
          "rounds": 1000,
          "aim": [1, -0.0, 0.1],
          "target": "@0v0",
          "mesh": "../models/gün🚀.glb#mesh/0"
        },
        "Mood": {"value": "Calm"}
      }
    },
    {"handle": "0v0", "parent": "ship", "active": false},
    {"id": "ship/flag", "removed": true},
    {"id": "cat", "parent": "ship/mast"},
    {
      "id": "ship/deck",
      "components": {
        "Gun": {"target": "ship/hold/rat"}
      },
      "without": ["Mood"]
    }
  ],
  "schemas": {
    "Gun": {
      "id": "0x2a",
      "version": 2,
      "fields": {
        "rounds": {"id": 1, "type": "u16", "default": 6},
        "aim": {"id": 2, "type": "f32[3]", "default": [0, 0, "-inf"]},
        "target": {"id": 3, "type": "entity", "default": null},
        "mesh": {"id": 7, "type": "asset", "default": null}
      }
    },
    "Mood": {
      "version": 1,
      "enum": "u8",
      "values": {
        "Calm": 0,
        "Sad": 1
      }
    }
  }
}
)";

constexpr std::string_view save = R"({"entities": [
    {"id": "a", "handle": "4v1", "scene": 1, "components": {"Health": {}}},
    {"id": "b", "handle": "0v0", "parent": "a", "components": {"Health": {}}},
    {"id": "c", "handle": "2v3", "parent": "a", "components": {"Pilot": {"target": "@9v9"}}},
    {"id": "d", "handle": "1v0", "components": {"Health": {"points": -5}}}],
  "state": {"slots": 6, "reusable": ["3v2"], "scenes": [{"name": "main"}, {"name": "cave"}],
    "order": {"entities": [1, 2, 0, 4], "children": [0, 2], "components": {"Health": [1, 0, 4]}}}})";

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    EXPECT_THAT(std::string(text), HasSubstr(std::string(from)));
    std::string result(text);
    for (std::size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size()) {
        result.replace(at, from.size(), to);
    }
    return result;
}

/// A file with one entity, whose components start on line 2.
std::string with(const std::string& components, const std::string& schemas = "") {
    return "{\"entities\": [{\"id\": \"ship\", \"components\": {\n" + components + "}}], \"schemas\": {" + schemas +
           "}}";
}

std::string with_field(const std::string& type, const std::string& value) {
    return with(R"("T": {"x": )" + value + "}", R"("T": {"fields": {"x": {"id": 1, "type": ")" + type + "\"}}}");
}

std::string as_binary(const SceneData& data) {
    std::string bytes;
    const Result<> written = write_binary(data, text_path, false, bytes);
    EXPECT_TRUE(written) << written.error().message;
    return bytes;
}

class TextTest : public ::testing::Test {
public:
    TextTest() {
        schemas.add<Mood>("Mood").enumerator("Calm", Mood::Calm).enumerator("Angry", Mood::Angry);
        schemas.add<Health>("Health", {.id = hash_name("Life")})
            .field(1, "points", &Health::points, {.min = 0, .max = 100.3})
            .field(2, "lives", &Health::lives)
            .field(3, "cache", &Health::cache, {.transient = true});
        schemas.add<Pilot>("Pilot")
            .field(1, "target", &Pilot::target)
            .field(2, "mood", &Pilot::mood)
            .field(3, "crew", &Pilot::crew)
            .field(4, "aim", &Pilot::aim)
            .field(5, "home", &Pilot::home)
            .field(6, "escort", &Pilot::escort);
    }

    Result<SceneData> read(std::string_view text) {
        warnings.clear();
        Result<SceneData> data = read_text(text, text_path, schemas, limits, warnings);
        if (data) EXPECT_EQ(check_scene(*data, limits).error().message, "") << text;
        return data;
    }

    /// The text as it would be saved, or the error. All is on one line unless `keep_lines`.
    std::string rewrite(std::string_view text, bool keep_lines = false) {
        const Result<SceneData> data = read(text);
        if (!data) return data.error().message;
        std::string written = *write_text(*data, text_path);
        if (keep_lines) return written;
        std::ranges::replace(written, '\n', ' ');
        const auto both_spaces = [](char first, char second) { return first == ' ' && second == ' '; };
        written.erase(std::ranges::unique(written, both_spaces).begin(), written.end());
        return written;
    }

    void expect_refused(std::string_view text, const std::string& line_and_cause) {
        EXPECT_THAT(read(text).error().message, StartsWith(text_path + (':' + line_and_cause)));
    }

    Schemas schemas;
    SceneLimits limits;
    std::vector<std::string> warnings;
};

TEST_F(TextTest, RandomScenesAndSavesComeBackBitForBit) {
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
        const SceneData data = RandomScene(seed, seed % 2 == 1).data;
        const std::string text = *write_text(data, text_path);
        const Result<SceneData> again = read(text);
        ASSERT_TRUE(again) << "seed " << seed << ": " << again.error().message << text;
        ASSERT_EQ(*write_text(*again, text_path), text) << "seed " << seed;
        ASSERT_TRUE(as_binary(*again) == as_binary(data)) << "seed " << seed << text;
    }
}

TEST_F(TextTest, TheLayoutIsFixed) {
    EXPECT_EQ(rewrite(clean, true), clean);
    EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(TextTest, WhatEditorsAndPeopleDoToAFileChangesNothing) {
    const auto to_utf16 = [](bool big_endian) {
        std::string bytes;
        for (const char16_t unit : u"\uFEFF" + std::filesystem::path(clean).u16string()) {
            bytes +=
                {static_cast<char>(big_endian ? unit >> 8 : unit), static_cast<char>(big_endian ? unit : unit >> 8)};
        }
        return bytes;
    };
    const std::string variants[] = {
        "\xEF\xBB\xBF" + std::string(clean),
        to_utf16(false),
        to_utf16(true),
        replaced(clean, "\n", "\r\n"),
        replaced(clean, "\n", " // \"a, ]\n"),
        replaced(clean, ": ", ":/* 1, } */"),
        replaced(replaced(clean, "}\n ", "}, /* last */\n "), "0.1]", "0.1,]"),
        replaced(clean, "[1, -0.0, 0.1]", "[1.0, -0, 1e-1]"),
        replaced(clean, "1000", "1e3"),
        replaced(clean, "1000", "10000.0E-1"),
        replaced(clean, "../models/", "..\\\\models\\\\"),
        replaced(clean, "\"format\": \"orrery-scene\",\n  \"version\": 1,", ""),
        R"({"schemas": {"Mood": {"values": {"Sad": 1, "Calm": 0}, "enum": "u8"}, "Gun": {"fields": {
            "mesh": {"type": "asset", "id": 7}, "target": {"type": "entity", "id": 3},
            "aim": {"default": [0, 0, "-inf"], "type": "f32[3]", "id": 2},
            "rounds": {"default": 6, "type": "u16", "id": 1}}, "version": 2, "id": "0x2A"}},
          "entities": [{"active": false, "parent": "ship", "handle": "8v2"},
            {"components": {"Mood": {}, "Gun": {"mesh": "../models/gün🚀.glb#mesh/0", "target": "@8v2",
              "aim": [1, -0.0, 0.1], "rounds": 1000}}, "id": "ship"},
            {"removed": true, "id": "ship/flag"}, {"parent": "ship/mast", "id": "cat"},
            {"without": ["Mood"], "components": {"Gun": {"target": "ship/hold/rat"}}, "id": "ship/deck"}],
          "version": 1.0, "format": "orrery-scene"})",
    };
    for (const std::string& variant : variants) {
        EXPECT_EQ(rewrite(variant, true), clean) << variant;
        EXPECT_THAT(warnings, IsEmpty());
    }
}

TEST_F(TextTest, NumbersAreExactAtTheirOwnWidth) {
    const std::array<const char*, 3> cases[] = {
        {"f32", "0.10000000149", "0.1"},
        {"f32", "1.00000005960464477539063", "1.0000001"}, // A double would round to the tie, and that down.
        {"f32", "3.4028235e38", "3.4028235e+38"},
        {"f32", "-1e-60", "-0.0"},
        {"f32", "1e5", "100000"},
        {"f64", "\"-nan:1\"", "\"-nan:1\""},
        {"u64", "18446744073709551615.0", "18446744073709551615"},
        {"i64", "-9.223372036854775808e18", "-9223372036854775808"},
    };
    for (const auto& [type, given, written] : cases) {
        EXPECT_THAT(rewrite(with_field(type, given)), HasSubstr("{\"x\": " + std::string(written) + '}'));
    }
    const std::array<const char*, 2> refused[] = {
        {"f32", "3.5e38"}, {"f32", "\"nan:0\""}, {"f64", "true"},  {"u8", "256"},
        {"u8", "-1"},      {"i8", "128"},        {"i8", "-129"},   {"u64", "18446744073709551616"},
        {"u64", "1e300"},  {"i32", "1.5"},       {"i32", "\"1\""}, {"string", R"({"hex": "f"})"}};
    for (const auto& [type, given] : refused) expect_refused(with_field(type, given), "2: entity \"ship\": T.x");
}

TEST_F(TextTest, AMistakeNamesItsLineAndPlace) {
    const std::array<const char*, 3> edits[] = {
        {"1000,", "1000", "10: this is not JSON: unexpected string literal"},
        {"[\"Mood\"]", "[,]", "25: this is not JSON"},
        {"\"version\": 1,\n  \"ent", "\"version\": 2,\n  \"ent", "3: version: format version 2 is newer"},
        {"orrery-scene", "other", "2: format: this is not an Orrery scene"},
        {"\"entities\"", "\"entites\"", R"(4: entites: there is no such key; did you mean "entities"?)"},
        {R"("parent": "ship",)", R"("parnet": "ship",)",
         R"(17: entities[1]: parnet: there is no such key; did you mean "parent"?)"},
        {R"("parent": "ship",)", R"("parent": "shp",)",
         R"(17: entities[1]: parent: there is no entity "shp"; did you mean "ship"?)"},
        {R"("id": "ship",)", R"("id": "ship", "parent": "@0v0",)",
         R"(6: entity "ship": parent: this makes the entity its own ancestor)"},
        {"\"cat\"", "\"ship\"", R"(19: entity "ship": id: the entity on line 5 has the same id)"},
        {"\"cat\"", "\"Cat\"", R"(19: entity "Cat": id: expected an id of 1 to 12)"},
        {"\"cat\"", R"("cat", "handle": "0v1")",
         R"(19: entity "cat": handle: the entity on line 17 has the same slot)"},
        {"ship/flag", "boat/flag", R"(18: entity "boat/flag": id: there is no entity "boat")"},
        {"ship/flag", "flag", R"(18: entity "flag": removed: only a part)"},
        {"[\"Mood\"]", "[\"Gun\"]", R"(25: entity "ship/deck": without[0]: "Gun" is also under "components")"},
        {"\"target\": \"@0v0\"", "\"rounds\": 1",
         R"(11: entity "ship": Gun.rounds: the key "rounds" is already on line 9)"},
        {"-0.0, 0.1]", "0]", R"(10: entity "ship": Gun.aim: expected a list of 3, not a list of 2)"},
        {"0.1]", "\n\n[]]", R"(12: entity "ship": Gun.aim[2]: expected a number, not a list of 0)"},
        {"\"Calm\"}", "\"Clam\"}",
         R"(14: entity "ship": Mood.value: Mood has no enumerator "Clam"; did you mean "Calm"?)"},
        {"\"Mood\": {\"v", "\"orrery.WorldBounds\": {\"v",
         R"(14: entity "ship": orrery.WorldBounds: this component is computed)"},
        {"\"u16\"", "\"u17\"", R"(33: schemas.Gun.fields.rounds.type: "u17" is no type)"},
        {"\"u16\"", "\"struct Gun[]\"", R"(29: schemas.Gun: the type "Gun" holds itself)"},
        {"\"id\": 7", "\"id\": 3", R"(36: schemas.Gun.fields.mesh: it has the same id as "target")"},
        {"\"default\": 6", "\"default\": -6", "33: schemas.Gun.fields.rounds.default: -6 does not fit in u16"},
    };
    for (const auto& [from, to, message] : edits) expect_refused(replaced(clean, from, to), message);

    expect_refused("", "1: this is not JSON");
    expect_refused("\xFF\xFE{", "1: the UTF-16 is broken");
    expect_refused("[1]", "1: this is not an Orrery scene");
    expect_refused(R"({"asset": {"version": "2.0"}, "nodes": []})",
                   "1: this is not an Orrery scene: it looks like glTF");
    expect_refused(R"({"entities": [{"components": {"orrery.Name": {"text": "Cat"}}, "active": 1}]})",
                   R"(1: entity "Cat": active: expected true or false, not 1)");
    expect_refused(replaced(save, "\"scene\": 1", "\"scene\": 2"), R"(2: entity "a": scene: expected the index)");
    expect_refused(replaced(save, "\"slots", "\"step\": 1.001e9, \"slots"),
                   "6: state.step: expected a number of seconds from 1e-9 to 1e9");
    expect_refused(replaced(save, "\"d\"", "\"a/d\""), R"(5: entity "a/d": id: a file with "state" lists whole)");
}

TEST_F(TextTest, TheProgramStandsInForMissingSchemas) {
    EXPECT_THAT(rewrite(with(R"("Pilot": {"crew": [{"lives": 1}], "escort": [null]})")),
                HasSubstr(R"("mood": "Calm", "crew": [ { "points": 100, "lives": 1 } ], "aim": [0, 0, 0], )"
                          R"("home": null, "escort": [null] })"));
    EXPECT_THAT(warnings, IsEmpty());
    EXPECT_THAT(rewrite(with(R"("Life": {"points": 7})")), HasSubstr(R"("Health": { "points": 7,)"));
}

TEST_F(TextTest, NewNamesFindTheirPlaceInOldSchemas) {
    const std::string old = R"("Life": {"fields": {"hp": {"id": 1, "type": "u8", "default": 9}}},
                               "Mood": {"enum": "i32", "values": {"Sad": 1, "Calm": 5}})";
    const std::string text = rewrite(with(R"("Health": {"points": 7},
        "Pilot": {"mood": "Angry", "crew": [{}, {"lives": 1}]})",
                                          old));
    EXPECT_THAT(warnings, IsEmpty());
    EXPECT_THAT(text, HasSubstr(R"("Life": { "hp": 7, "lives": 3 })"));
    EXPECT_THAT(text, HasSubstr(R"("Angry", "crew": [ { "hp": 9, "lives": 3 }, { "hp": 9, "lives": 1 } ])"));
    EXPECT_THAT(text, HasSubstr(R"("values": { "Sad": 1, "Angry": 2, "Calm": 5 })"));
    EXPECT_EQ(as_binary(*read(with(R"("Pilot": {})", old))), as_binary(*read(rewrite(with(R"("Pilot": {})", old)))));

    expect_refused(with(R"("Life": {"hp": 1, "points": 2})", old),
                   R"(2: entity "ship": Life.points: this is the same)");
    expect_refused(with(R"("Life": {}, "Health": {})", old), R"(2: entity "ship": Health: this is the same type)");
    expect_refused(with(R"("Pilot": {})", R"("Mood": {})"), R"(2: entity "ship": Pilot: the file and the program)");
}

TEST_F(TextTest, UnknownNamesAreKeptAndWarnedOfOnce) {
    const std::string text = rewrite(with(R"("Helth": {"b": [1.50, {"y": 1, "x": 2}], "a": null},
        "Pilot": {"crew": [{"ponts": 1}, {"ponts": 2}, {"cache": 4}]})"));
    EXPECT_THAT(text, HasSubstr(R"("Helth": { "a": null, "b": [1.50, {"x": 2, "y": 1}] })"));
    EXPECT_THAT(text, HasSubstr(R"("lives": 3, "ponts": 2 }, { "points": 100, "lives": 3, "cache": 4 })"));
    EXPECT_THAT(text.substr(text.find("schemas")), Not(::testing::ContainsRegex("Helth|ponts")));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(R"(:2: entity "ship": Helth: there is no type "Helth", so it is kept )"
                                                R"(as it is; did you mean "Health"?)"),
                                      HasSubstr(R"(:3: entity "ship": Pilot.crew[0].ponts: there is no such field, so )"
                                                R"(it is kept as it is; did you mean "points"?)"),
                                      HasSubstr("cache: this field is transient")));
}

TEST_F(TextTest, UnknownFieldsWithOneHashAreBothKept) {
    std::unordered_map<std::uint32_t, std::string> names;
    std::string second;
    RandomStream random(1);
    do second = std::to_string(random.bits());
    while (names.emplace(StoredField::untyped(second).id, second).second);
    const std::string first = names[StoredField::untyped(second).id];
    const std::string text = rewrite(with("\"Health\": {\"" + first + "\": 1, \"" + second + "\": 2}"));
    EXPECT_THAT(text, HasSubstr(first + "\": 1"));
    EXPECT_THAT(text, HasSubstr(second + "\": 2"));
}

TEST_F(TextTest, WhatIsOddButLoadsGetsAWarning) {
    EXPECT_THAT(rewrite(with(R"("Pilot": {"target": "shp", "escort": "shp"})")), HasSubstr(R"("target": null)"));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(R"(null, since there is no entity "shp"; did you mean "ship"?)")));
    EXPECT_THAT(rewrite(with(R"("Health": {"points": 101})")), HasSubstr(R"("points": 101)"));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("Health.points: 101 is outside the range from 0 to 100.3")));
    EXPECT_TRUE(read(with(R"("Health": {"points": 100.3})")) && warnings.empty());
    EXPECT_TRUE(read(save) && warnings.empty());
    EXPECT_TRUE(read(R"({"verison": 1, "entities": [{"componets": {}, "comment": "later"}]})"));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("\"version\"?"), HasSubstr("\"components\"?"), HasSubstr("comment")));
}

TEST_F(TextTest, WarningsPastTheLimitAreOnlyCounted) {
    const auto last_of = [&](int faults) {
        std::string crew;
        for (int count = 0; count < faults; ++count) crew += R"({"points": -1},)";
        EXPECT_TRUE(read(with(R"("Pilot": {"crew": [)" + crew + "]}")));
        EXPECT_EQ(warnings.size(), std::min<std::size_t>(faults, 65));
        return warnings.back();
    };
    EXPECT_THAT(last_of(64), HasSubstr("is outside the range"));
    EXPECT_THAT(last_of(65), HasSubstr(": and 1 more warning"));
    EXPECT_EQ(last_of(100), std::string(text_path) + ": and 36 more warnings");
}

TEST_F(TextTest, PartsThatAreOnlyMentionedAreRoots) {
    const SceneData data = *read(clean);
    std::vector<std::pair<std::uint32_t, std::string>> parts;
    parts.reserve(data.parts.size());
    for (const StoredPart& part : data.parts) parts.emplace_back(part.entity.index(), to_string(part.path.back()));
    using ::testing::Pair;
    EXPECT_THAT(parts, ElementsAre(Pair(2, "flag"), Pair(3, "mast"), Pair(5, "deck"), Pair(6, "rat")));
    EXPECT_THAT(data.structure.parents, ElementsAre(Entity(0, 0), Entity(3, 0)));
}

TEST_F(TextTest, ASoftReferenceCanBeAPath) {
    const auto bits = [](const char* id) { return PersistentId(id).bits(); };
    const PersistentId id = PersistentId::derive(bits("a"), PersistentId::derive(bits("b"), bits("c")).bits());
    EXPECT_THAT(rewrite(with(R"("Pilot": {"home": "a/b/c"})")), HasSubstr("\"home\": \"" + to_string(id) + '"'));
}

TEST_F(TextTest, APersonCanEditASave) {
    const Entity a(4, 1), b(0, 0), c(2, 3), added(6, 0), reused(3, 0);
    std::string text = replaced(save, R"({"id": "d", "handle": "1v0",)", R"({"handle": "3v0"}, {"parent": "b",)");
    text = replaced(text, "\"children\": [0, 2]", "\"children\": [2, 0]");
    const SceneData data = *read(text);
    EXPECT_THAT(data.structure.entities, ElementsAre(c, b, a, added, reused));
    EXPECT_THAT(data.structure.children, ElementsAre(b, c, added));
    EXPECT_THAT(std::ranges::find(data.columns, hash_name("Life"), &StoredColumn::type)->entities,
                ElementsAre(b, a, added));
    EXPECT_THAT(data.state->world.scene_of, ElementsAre(1, 1, 1, 1, 0));
    EXPECT_EQ(data.state->world.slots, 7U);
    EXPECT_THAT(data.state->world.reusable, IsEmpty());
}

TEST_F(TextTest, LimitsAreKept) {
    const auto refused_with = [&](SceneLimits tight, std::string_view text, const std::string& cause) {
        limits = tight;
        EXPECT_THAT(read(text).error().message, HasSubstr(cause));
    };
    refused_with({.text_bytes = 100}, clean, "larger than 100 bytes");
    refused_with({.entities = 4}, clean, ":4: entities: there are more than 4 entities");
    refused_with({.entities = 6}, clean, "Gun.target: there are more than 6 entities");
    refused_with({}, replaced(save, "1v0", "4000000000v0"), "more than 64000000 entities");
    refused_with({.types = 1}, clean, "more than 1 types");
    refused_with({.types = 1}, with(R"("A": {}, "B": {})"), "more than 1 types");
    refused_with({.fields = 3}, clean, "more than 3 fields");
    refused_with({.fields = 1}, with(R"("A": {"x": 1, "y": 2})"), "more than 1 fields");
    refused_with({.nesting = 2}, with_field("u8[][][]", "[]"), "nests more than 2");
    refused_with({}, std::string(100'000, '['), "nest more than 40 deep");
    refused_with({.binary_bytes = 999}, with(R"("T": {})", R"("T": {"fields": {"x": {"id": 1, "type": "u8[1000]"}}})"),
                 "too much memory");
}

TEST_F(TextTest, DefaultsAreBoundedBeforeTheyAreMade) {
    // S takes 64 KiB, with the four bytes of the string's length.
    const auto fault_with = [&](const std::string& field, const std::string& more = "") {
        const std::string inner =
            R"("S": {"fields": {"s": {"id": 1, "type": "string", "default": ")" + std::string(65'532, 'a') + R"("}}})";
        const std::string outer = R"("T": {"fields": {"x": {"id": 1, )" + field + '}' + more + "}}";
        return read(with("", inner + ',' + outer)).error().message;
    };
    std::string blanks;
    for (int count = 0; count < 255; ++count) blanks += "{},";
    for (const std::string& field :
         {std::string(R"("type": "struct S[255]")"), R"("type": "struct S[255]", "default": [)" + blanks + ']'}) {
        EXPECT_EQ(fault_with(field), "");
        EXPECT_THAT(fault_with(field, R"(, "y": {"id": 2, "type": "u8"})"), HasSubstr("too much memory"));
    }
    EXPECT_THAT(fault_with(R"("type": "struct S[1000][500]")"), HasSubstr("too much memory"));
}

TEST_F(TextTest, NoLimitLetsATextPassTwoGibibytes) {
    // Address space only.
    constexpr std::size_t size = (std::size_t{2} << 30) + 1;
    void* const zeros = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ASSERT_NE(zeros, MAP_FAILED);
    limits.text_bytes = 2 * size;
    EXPECT_THAT(read({static_cast<const char*>(zeros), size}).error().message, HasSubstr("is larger than 2 GiB"));
    munmap(zeros, size);
}

TEST_F(TextTest, AVeryDeepChainNeedsNoStack) {
    constexpr int depth = 200'000;
    std::string text = R"({"entities": [)";
    for (int level = depth - 1; level > 0; --level) {
        text += R"({"id": ")" + std::to_string(level) + R"(", "parent": ")" + std::to_string(level - 1) + "\"},";
    }
    const SceneData data = *read(text + R"({"id": "0"}]})");
    EXPECT_EQ(data.structure.ids.back(), PersistentId(std::to_string(depth - 1)));
    EXPECT_TRUE(write_text(data, text_path));
}

TEST_F(TextTest, DamagedValuesAreNotWritten) {
    const SceneData sound = *read(with_field("entity", "null"));
    for (const Bytes& bytes : {Bytes(7), Bytes(9), Bytes(8, std::byte{1})}) {
        SceneData data = sound;
        data.columns.front().values = bytes;
        EXPECT_THAT(write_text(data, text_path).error().message, StartsWith(text_path + std::string(": T: a value ")));
    }
}

TEST_F(TextTest, ADamagedFileIsRefusedOrElseSound) {
    constexpr const char* tokens[] = {"null",           "{}",         "[]",        "[null]",    "-1",
                                      "4294967295",     "\"ship/x\"", "\"@1v0\"",  "\"Pilot\"", "\"Health\"",
                                      "\"struct Gun\"", "\"e0\"",     "\"state\"", "2"};
    int loaded = 0;
    for (std::uint64_t seed = 0; seed < 3000; ++seed) {
        RandomStream random(seed);
        std::string text(seed % 3 == 0 ? clean : save);
        if (seed % 10 == 0) text = *write_text(RandomScene(seed, seed % 20 == 0).data, text_path);
        const std::size_t at = random.below(static_cast<std::uint32_t>(text.size()));
        const std::size_t start = std::min(text.find_first_of("\"0123456789", text.find(' ', at)), text.size());
        if (random.chance(0.7F)) {
            text.replace(start, text.find_first_of(":,]}\n", start) - start, tokens[random.below(std::size(tokens))]);
        } else {
            text.replace(at, random.below(4), random.below(2), static_cast<char>(random.bits()));
        }
        if (const Result<SceneData> data = read(text)) {
            const std::string written = *write_text(*data, text_path);
            ASSERT_EQ(rewrite(written, true), written) << text;
            ++loaded;
        } else {
            ASSERT_THAT(data.error().message, ::testing::ContainsRegex("^/game/levels/a.scene.json:[0-9]+: ")) << text;
        }
    }
    EXPECT_GT(loaded, 100);
}

} // namespace
} // namespace orrery::detail
