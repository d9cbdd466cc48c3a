#include <orrery/scene/model.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/prefab.h>
#include <orrery/scene/scene_files.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/streaming/cell_writer.h>
#include <orrery/streaming/streaming.h>
#include <orrery/testing/files.h>

#include <gmock/gmock.h>

#include <cmath>
#include <set>
#include <thread>

namespace orrery {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Tether {
    Entity hard;
    SoftRef soft;
};

struct Climate {
    float rain = 0;
    Entity vane;
};

/// A world that has the types of a game, unless it stands for the tool.
struct Program {
    explicit Program(bool is_game = true) {
        schedule.add_plugin(streaming_plugin());
        if (!is_game) return;
        world.schemas().add<Tether>("Tether").field(1, "hard", &Tether::hard).field(2, "soft", &Tether::soft);
        world.schemas().add<Climate>("Climate").field(1, "rain", &Climate::rain).field(2, "vane", &Climate::vane);
    }

    /// The slow and obvious way: every file at once, with its roots moved to where they belong.
    void add_whole(const CellManifest& manifest) {
        const auto add = [&](const std::string& file, glm::dvec3 corner) {
            const Result<AddedScene> added = add_scene(world, manifest.locate(file));
            ASSERT_TRUE(added) << added.error().message;
            EXPECT_FALSE(added->new_ids) << file;
            for (const Entity root : added->roots) {
                if (world.has<Transform>(root)) world.edit<Transform>(root)->position += glm::vec3(corner);
            }
        };
        if (!manifest.persistent.empty()) add(manifest.persistent, {});
        for (const CellFile& file : manifest.files) add(file.path, manifest.grid.corner(file.cell));
    }

    Entity find(std::string_view id) const { return world.resolve({PersistentId(id)}); }
    glm::vec3 place(Entity entity) const { return world.compute_world_transform(entity).position(); }

    World world;
    Schedule schedule{world};
};

class Cells : public ::testing::Test {
public:
    Result<Partitioned> cut(const fs::path& scene, PartitionOptions options = {}, bool knows_types = false) const {
        options.files.cell_size = 10;
        const Result<SceneFile> file = SceneFile::read(scene, Program(knows_types).world.schemas());
        return file ? partition_scene(*file, out, options) : file.error();
    }

    fs::path scene(const std::string& entities, const std::string& more = "") const {
        return folder.write("in.scene.json", "{\"entities\": [" + entities + ']' + more + '}');
    }

    static std::string at(const std::string& id, int x, const std::string& more = "") {
        return R"({"id": ")" + id + R"(", "components": {"orrery.Transform": {"position": [)" + std::to_string(x) +
               ", 0, 0]}" + (more.empty() ? "" : ", ") + more + "}},";
    }

    /// Every file under the output, with its bytes.
    std::map<std::string, std::string> contents() const {
        std::map<std::string, std::string> files;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(out)) {
            files[entry.path().lexically_relative(out)] = entry.is_directory() ? "" : folder.read(entry.path());
        }
        return files;
    }

    testing::TemporaryFolder folder;
    fs::path out = folder.path() / "out";
};

TEST(CellGrid, APositionLiesBetweenTheCornersOfItsCell) {
    RandomStream random(1);
    for (const double size : {0.1, 1.0, 7.3, 64.0}) {
        const CellGrid grid{size};
        for (int round = 0; round < 2000; ++round) {
            const double border = (static_cast<double>(random.below(2'000'000)) - 1e6) * size;
            for (const double x : {border, std::nextafter(border, -1e300), border + size * random.unit()}) {
                const CellCoord cell = grid.cell_at({x, 5, 0});
                ASSERT_LE(grid.corner(cell).x, x);
                ASSERT_GT(grid.corner({cell.x + 1, 0}).x, x);
            }
        }
    }
    EXPECT_EQ(CellGrid{}.cell_at({1e300, 0, NAN}), (CellCoord{CellCoord::limit, 0}));
    EXPECT_EQ(CellGrid{10}.distance({1, -1}, {23, 99, 4}), 5);
    EXPECT_EQ(CellGrid{10}.distance({1, -1}, {12, 99, -4}), 0);
}

TEST(CellManifest, ReadsWhatPeopleTypeAndWritesItInOrder) {
    const Result<CellManifest> typed =
        CellManifest::parse("w/world.cells.json", "\xEF\xBB\xBF{\"cells\": [ // merged\r\n"
                                                  R"({"z": 0, "x": 2.0, "layer": "a", "file": "town\\é.scene.json"},
           {"x": -1, "z": 0, "layer": "a", "file": "b", "comment": "the mill"},
           {"x": -1, "z": 0, "layer": "z", "file": "c"},], "layers": ["z", "a"], "cell_size": 0.1})");
    ASSERT_TRUE(typed) << typed.error().message;
    EXPECT_THAT(typed->files, ElementsAre(CellFile{{-1, 0}, 0, "c"}, CellFile{{-1, 0}, 1, "b"},
                                          CellFile{{2, 0}, 1, "town/é.scene.json"}));
    EXPECT_EQ(typed->files_of({-1, 0}).size(), 2U);
    EXPECT_EQ(typed->find({2, 0}, 0), nullptr);
    const Result<CellManifest> again = CellManifest::parse("m", typed->text());
    ASSERT_TRUE(again) << again.error().message;
    EXPECT_EQ(again->files, typed->files);
    EXPECT_EQ(again->grid, CellGrid{0.1});
}

TEST(CellManifest, AMistakeIsNamedWithItsLine) {
    const std::string cells = "{\"cell_size\": 8, \"layers\": [\"land\", \"props\"], \"cells\": [\n";
    const std::string first = R"({"x": 0, "z": 0, "layer": "land", "file": "a"})";
    const std::string twice = first + ",\n" + first;
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"", "m: is empty"},
             {"[]", "m:1: expected an object"},
             {"{}", "m:1: \"cell_size\" is missing"},
             {R"({"format": "orrery-scene"})", "m:1: format: expected \"orrery-cells\""},
             {R"({"version": 2, "hexagons": true})", "m:1: version: the file is newer"},
             {R"({"cell_size": 0})", "m:1: cell_size: expected metres"},
             {R"({"cellsize": 8})", "did you mean \"cell_size\"?"},
             {R"({"cell_size": 8, "layers": ["Land"]})", "m:1: layers[0]: \"Land\" is no name"},
             {R"({"cell_size": 8, "layers": ["a", "a"]})", "layers[1]: \"a\" is listed twice"},
             {cells + "<<<<<<< HEAD\n]}", "m:2:"},
             {cells + twice + "]}", "m:3: cells[1]: cell (0, 0) of layer \"land\" is already on line 2"},
             {cells + R"({"x": 0.5, "z": 0}]})", "m:2: cells[0].x: expected a whole number"},
             {cells + R"({"x": 0, "z": 3e9}]})", "m:2: cells[0].z: expected a whole number"},
             {cells + R"({"x": 0, "z": 0, "file": ""}]})", "cells[0].file: expected the path"},
             {cells + R"({"x": 0, "z": 0, "file": "a"}]})", "m:2: cells[0]: \"layer\" is missing"},
             {cells + R"({"x": 0, "z": 0, "file": "a", "layer": "prop"}]})", "did you mean \"props\"?"}}) {
        EXPECT_THAT(CellManifest::parse("m", text).error().message, HasSubstr(message)) << text;
    }
}

TEST(CellManifest, AWorldOfVersion1StillLoads) {
    const Result<CellManifest> manifest = CellManifest::read(testing::stored_files("streaming") / "v1");
    ASSERT_TRUE(manifest) << manifest.error().message;
    EXPECT_THAT(manifest->layers, ElementsAre("main", "props"));
    Program game;
    game.add_whole(*manifest);
    EXPECT_EQ(game.world.entity_count(), 5U);
    EXPECT_EQ(game.place(game.find("sun")), glm::vec3(0, 50, 0));
    EXPECT_EQ(game.place(game.find("door")), glm::vec3(4, 0, 4));
    EXPECT_EQ(game.place(game.find("crate")), glm::vec3(5, 0, 4));
    EXPECT_EQ(game.place(game.find("tree")), glm::vec3(-2, 1, 20));
}

TEST_F(Cells, AWriterGivesIdsThatDifferAcrossCellsEvenFromFreshWorlds) {
    Result<CellWriter> writer = CellWriter::open(out, {.cell_size = 16, .layers = {"a", "b"}, .compress = true});
    ASSERT_TRUE(writer) << writer.error().message;
    for (const CellCoord cell : {CellCoord{0, 1}, {1, 0}, {-1, 0}}) {
        for (const char* const layer : {"b", "a"}) {
            Program maker;
            const Entity root = maker.world.spawn(Transform::at(1, 2, 3));
            maker.world.spawn_child(root, Tether{root});
            ASSERT_TRUE(writer->write(maker.world, cell, layer, {&root, 1}));
        }
    }
    EXPECT_FALSE(CellManifest::read(out));
    ASSERT_TRUE(writer->finish());
    Program game;
    game.add_whole(*CellManifest::read(out));
    std::set<std::pair<float, float>> places;
    game.world.query<const Tether>().each([&](Entity child, const Tether& tether) {
        EXPECT_EQ(tether.hard, game.world.parent(child));
        places.emplace(game.place(child).x, game.place(child).z);
    });
    EXPECT_EQ(game.world.entity_count(), 12U);
    EXPECT_THAT(places, ElementsAre(std::pair(-15, 3), std::pair(1, 19), std::pair(17, 3)));
}

TEST_F(Cells, AWriterRefusesWhatWouldBeLostOrRepeatedAndGoesOn) {
    EXPECT_THAT(CellWriter::open(out, {.cell_size = NAN}).error().message, HasSubstr("size of a cell"));
    EXPECT_THAT(CellWriter::open(out, {.layers = {"../x"}}).error().message, HasSubstr("no name for a layer"));
    EXPECT_THAT(CellWriter::open(folder.write("file", "")).error().message, HasSubstr("is not a folder"));
    Result<CellWriter> writer = CellWriter::open(out);
    Program maker;
    World& world = maker.world;
    const auto refusal = [&](CellCoord cell, Entity root, std::string_view layer = "main") {
        return writer->write(world, cell, layer, {&root, 1}).error().message;
    };
    const Entity first = world.spawn(Transform{});
    EXPECT_EQ(refusal({0, 0}, first), "");
    EXPECT_THAT(refusal({0, 0}, world.spawn()), HasSubstr("written already"));
    EXPECT_THAT(refusal({1, 0}, first), HasSubstr("is already in 0_0.main.scene.bin"));
    EXPECT_THAT(refusal({1, 0}, world.spawn(Tether{first})), HasSubstr("use a SoftRef"));
    EXPECT_THAT(refusal({1, 0}, world.spawn_child(first)), HasSubstr("is not a root"));
    EXPECT_THAT(refusal({1, 0}, world.spawn(), "mian"), HasSubstr("did you mean \"main\"?"));
    EXPECT_THAT(refusal({CellCoord::limit + 1, 0}, world.spawn()), HasSubstr("beyond the grid"));
    for (const std::int32_t x : {1, 2}) {
        const Entity gate = world.spawn();
        ASSERT_TRUE(world.identify(gate, PersistentId("gate")));
        EXPECT_EQ(refusal({x, 0}, gate).find("\"gate\" is already in 1_0") != std::string::npos, x == 2);
        world.destroy(gate);
    }
    EXPECT_EQ(writer->finish()->files.size(), 2U);
}

TEST_F(Cells, RandomScenesAndSavesComeBackAsTheyWere) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        RandomStream random(seed);
        Program maker;
        World& before = maker.world;
        std::vector<Entity> all;
        for (int number = 0; number < 60; ++number) {
            const auto coordinate = [&] { return static_cast<float>(random.below(160)) / 4 - 20; };
            const Entity entity =
                all.emplace_back(before.spawn(Transform::at(coordinate(), coordinate(), coordinate())));
            const Entity other = all[random.below(static_cast<std::uint32_t>(all.size()))];
            const bool child = other != entity && random.chance(0.5F) && before.set_parent(entity, other);
            before.add(entity, Tether{child ? other : entity, {before.identify(other)}});
            if (!child && random.chance(0.4F)) before.add(entity, CellPlacement{"props", random.chance(0.3F)});
            before.set_active(entity, random.chance(0.9F));
            before.identify(entity);
        }
        before.destroy(all[random.below(60)]);
        const fs::path file = folder.path() / "in.scene.bin";
        ASSERT_TRUE(seed % 2 == 0 ? save_scene(before, before.current_scene(), file)
                                  : detail::save_world(before, file));
        const Result<Partitioned> result = cut(file, {.files = {.text = seed % 4 < 2}});
        ASSERT_TRUE(result) << result.error().message;

        Program game;
        game.add_whole(result->manifest);
        const World& after = game.world;
        const auto twin = [&](Entity entity) { return entity ? after.resolve({before.identify(entity)}) : entity; };
        ASSERT_EQ(after.entity_count(), before.entity_count());
        for (const Entity entity : before.entities()) {
            ASSERT_TRUE(twin(entity));
            EXPECT_EQ(game.place(twin(entity)), maker.place(entity));
            EXPECT_EQ(after.parent(twin(entity)), twin(before.parent(entity)));
            EXPECT_EQ(after.active(twin(entity)), before.active(entity));
            EXPECT_EQ(after.get<Tether>(twin(entity))->hard, twin(before.get<Tether>(entity)->hard));
            EXPECT_EQ(after.get<Tether>(twin(entity))->soft, before.get<Tether>(entity)->soft);
            EXPECT_FALSE(after.has<CellPlacement>(twin(entity)));
            if (before.parent(entity)) continue;
            const auto* const placement = before.get<CellPlacement>(entity);
            const CellCoord cell = CellGrid{10}.cell_at(maker.place(entity));
            EXPECT_EQ(*after.scene_name(after.scene_of(twin(entity))),
                      placement && placement->persistent
                          ? "persistent"
                          : std::to_string(cell.x) + '_' + std::to_string(cell.z) + (placement ? ".props" : ".main"));
        }
    }
}

TEST_F(Cells, ASaveIsCutWhereItsOriginPutsIt) {
    Program maker;
    const glm::dvec3 origin(1e8, 30, -1000);
    ASSERT_TRUE(shift_origin(maker.world, maker.schedule.events(), origin));
    ASSERT_TRUE(maker.world.identify(maker.world.spawn(Transform::at(12.25F, 1, -1)), PersistentId("rock")));
    ASSERT_TRUE(maker.world.identify(maker.world.spawn(Transform::at(0, 2, 3), CellPlacement{.persistent = true}),
                                     PersistentId("mast")));
    ASSERT_TRUE(detail::save_world(maker.world, folder.path() / "in.scene.bin"));
    const Result<Partitioned> result = cut(folder.path() / "in.scene.bin");
    ASSERT_TRUE(result) << result.error().message;
    ASSERT_THAT(result->manifest.files, ElementsAre(::testing::Field(&CellFile::cell, CellCoord{10'000'001, -101})));

    Program game;
    ASSERT_TRUE(add_scene(game.world, result->manifest.locate(result->manifest.files[0].path)));
    ASSERT_TRUE(add_scene(game.world, result->manifest.locate(result->manifest.persistent)));
    EXPECT_EQ(game.place(game.find("rock")), glm::vec3(2.25F, 31, 9));
    EXPECT_EQ(game.place(game.find("mast")), glm::vec3(1e8, 32, -997));
}

TEST_F(Cells, PrefabsResourcesAndUnknownTypesPassThrough) {
    folder.write("kit/box.scene.json", R"({"entities": [{"id": "lid", "components": {"Tether": {}}}, {"id": "tag"}]})");
    const std::string instance = R"("orrery.PrefabInstance": {"prefab": "kit/box.scene.json"})";
    const fs::path file = scene(at("a", 25, instance) + at("b", -5, instance) + R"(
        {"id": "a/lid", "components": {"Tether": {"soft": "b/lid"}, "orrery.Transform": {"position": [1, 0, 0]}}},
        {"id": "b/tag", "removed": true}, {"id": "bow", "parent": "b/lid"}, {"id": "rules"})",
                                R"(, "resources": {"Climate": {"rain": 3}})");
    for (const bool text : {false, true}) {
        const Result<Partitioned> result = cut(file, {.files = {.text = text}});
        ASSERT_TRUE(result) << result.error().message;
        EXPECT_EQ(result->manifest.files.size(), 2U);
        EXPECT_EQ(result->persistent, 1U);
        EXPECT_THAT(result->warnings,
                    ::testing::Contains(AllOf(HasSubstr("Tether.soft has no schema"), HasSubstr("\"b\""))));
        Program game;
        game.add_whole(result->manifest);
        const Entity lid = prefab_part(game.world, game.find("a"), "lid");
        const Entity other_lid = prefab_part(game.world, game.find("b"), "lid");
        EXPECT_EQ(game.place(lid), glm::vec3(26, 0, 0));
        EXPECT_EQ(game.world.resolve(game.world.get<Tether>(lid)->soft), other_lid);
        EXPECT_EQ(game.world.parent(game.find("bow")), other_lid);
        EXPECT_FALSE(prefab_part(game.world, game.find("b"), "tag"));
        EXPECT_EQ(game.world.resource<Climate>().rain, 3);
    }
}

TEST_F(Cells, AnEntityFieldThatWouldCrossCellsIsAnErrorUnlessItMayBeDropped) {
    const fs::path file = scene(at("dog", 1, R"("Tether": {"hard": "post"})") + at("post", 11));
    const auto says = AllOf(HasSubstr("in.scene.json"), HasSubstr("\"dog\" in cell (0, 0)"), HasSubstr("Tether.hard"),
                            HasSubstr("\"post\" in cell (1, 0)"));
    EXPECT_THAT(cut(file, {}, true).error().message, says);
    EXPECT_FALSE(exists(out));
    const Result<Partitioned> dropped = cut(file, {.drop_references = true}, true);
    EXPECT_THAT(dropped->warnings, ElementsAre(says));
    Program game;
    game.add_whole(dropped->manifest);
    EXPECT_FALSE(game.world.get<Tether>(game.find("dog"))->hard);
}

TEST_F(Cells, WhatACameraOrAResourceRefersToStaysLoaded) {
    const fs::path file =
        scene(at("eye", 0, R"("orrery.Camera": {"follow": "hero"})") + at("hero", 20, R"("Tether": {"hard": "dog"})") +
                  at("dog", 40) + at("vane", 60) + at("rock", 80),
              R"(, "resources": {"Climate": {"vane": "vane"}})");
    const Result<Partitioned> result = cut(file, {}, true);
    ASSERT_TRUE(result) << result.error().message;
    EXPECT_EQ(result->persistent, 4U);
    EXPECT_EQ(result->warnings.size(), 3U);
    Program game;
    game.add_whole(result->manifest);
    EXPECT_EQ(game.world.resource<Climate>().vane, game.find("vane"));
    EXPECT_EQ(game.world.get<Tether>(game.find("hero"))->hard, game.find("dog"));
}

TEST_F(Cells, ALargeRootGetsAWarningAndOneWithoutAPlaceAnError) {
    const std::string wide = R"("orrery.Bounds": {"min": [-30, 0, 0], "max": [1, 1, 1]})";
    const std::string tall = R"("orrery.Bounds": {"min": [0, 0, 0], "max": [1, 500, 1]})";
    EXPECT_THAT(cut(scene(at("wall", 0, wide) + at("mast", 0, tall)))->warnings,
                ElementsAre(HasSubstr("\"wall\" reaches 30")));
    EXPECT_THAT(cut(scene(R"({"id": "lost", "components": {"orrery.Transform": {"position": ["nan", 0, 0]}}})"))
                    .error()
                    .message,
                HasSubstr("\"lost\" is at X"));
    EXPECT_THAT(cut(scene(at("x", 0, R"("orrery.CellPlacement": {"layer": "My Layer"})"))).error().message,
                HasSubstr("\"x\": \"My Layer\" is no name"));
    EXPECT_THAT(cut(scene(""))->manifest.files, IsEmpty());
}

TEST_F(Cells, ANewWorldReplacesTheOldAndNothingElse) {
    ASSERT_TRUE(cut(scene(at("a", 0) + at("b", 10))));
    const auto first = contents();
    ASSERT_TRUE(cut(scene(at("a", 0) + at("b", 10))));
    EXPECT_EQ(contents(), first);

    for (const char* const name : {"notes.txt", "cells/notes.txt", "cells/3_0.main.scene.bin", ".cells-0/mine"})
        folder.write(out / name, "mine");
    ASSERT_TRUE(cut(scene(at("a", 0) + at("c", 20))));
    const auto second = contents();
    EXPECT_FALSE(second.contains("cells/1_0.main.scene.bin"));
    EXPECT_EQ(std::ranges::count(second, "mine", [](const auto& file) { return file.second; }), 4);

    EXPECT_THAT(cut(scene(at("a", 1) + at("d", 30))).error().message, HasSubstr("3_0.main.scene.bin: would be lost"));
    EXPECT_THAT(cut(out / "cells/0_0.main.scene.bin").error().message, HasSubstr("would be replaced"));
    const auto give_up = [](std::size_t done, std::size_t total) { return done < total; };
    EXPECT_THAT(cut(scene(at("a", 1)), {.progress = give_up}).error().message, HasSubstr("was stopped"));
    EXPECT_EQ(contents(), second);

    folder.write(out / CellManifest::file_name, "<<<<<<<");
    EXPECT_THAT(cut(scene(at("d", 30))).error().message, HasSubstr("it would be lost"));
    EXPECT_TRUE(cut(scene(at("d", 30)), {.files = {.owns_folder = true}}));
    EXPECT_EQ(contents().at("cells/notes.txt"), "mine");
}

TEST_F(Cells, AWriterThatStopsWhileItReplacesFilesLeavesAWholeWorldThatTheNextTidies) {
    ASSERT_TRUE(cut(scene(at("a", 0) + at("b", 10) + at("old", 50))));
    // A folder in the place of the second file ends the replacement halfway.
    const fs::path second = out / "cells/1_0.main.scene.bin";
    fs::remove(second);
    folder.write(second / "obstacle", "");
    EXPECT_THAT(cut(scene(at("a", 1) + at("b", 11))).error().message, HasSubstr("cannot be replaced"));
    fs::remove_all(second);
    ASSERT_TRUE(CellWriter::open(out));

    Program game;
    game.add_whole(*CellManifest::read(out));
    EXPECT_EQ(game.world.entity_count(), 2U);
    EXPECT_EQ(game.place(game.find("b")).x, 11);
    ASSERT_TRUE(cut(scene(at("a", 2))));
    EXPECT_THAT(contents(), ElementsAre(::testing::Key("cells"), ::testing::Key("cells/0_0.main.scene.bin"),
                                        ::testing::Key("world.cells.json")));
}

TEST_F(Cells, WritersOfOneFolderTakeTurns) {
    {
        std::vector<std::jthread> writers;
        writers.reserve(3);
        for (int number = 0; number < 3; ++number) {
            const fs::path file = folder.write(std::to_string(number) + ".scene.json",
                                               "{\"entities\": [" + at("a", number) + at("b", 10 + 10 * number) + "]}");
            writers.emplace_back([this, file] { EXPECT_EQ(cut(file).error().message, ""); });
        }
    }
    Program game;
    game.add_whole(*CellManifest::read(out));
    EXPECT_EQ(game.place(game.find("b")).x, 10 + 10 * game.place(game.find("a")).x);
    EXPECT_EQ(contents().size(), 4U);
}

} // namespace
} // namespace orrery
