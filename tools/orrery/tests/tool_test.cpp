// Runs the real program, as a user would.

#include <orrery/testing/files.h>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <pty.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>
#include <thread>

namespace orrery {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;

struct Outcome {
    int status;
    std::string out;
    std::string err;
};

class Tool : public ::testing::Test {
public:
    /// Runs in the temporary folder, under a cap of 2 GiB where no sanitizer needs the address space.
    /// There is no display. `meanwhile` is called with the process before it is waited for.
    Outcome run(std::vector<std::string> arguments, const std::function<void(pid_t)>& meanwhile = {}) const {
        arguments.insert(arguments.begin(), ORRERY_TOOL);
        std::vector<char*> argv(arguments.size() + 1);
        std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
        folder.write("err", "");
        const pid_t child = fork();
        if (child == 0) {
            const rlimit cap{rlim_t{2} << 30, rlim_t{2} << 30};
            if (capped && std::string_view(ORRERY_SANITIZE).empty()) setrlimit(RLIMIT_AS, &cap);
            if (chdir(folder.path().c_str()) != 0) _exit(126);
            dup2(creat("out", 0600), STDOUT_FILENO);
            dup2(terminal >= 0 ? terminal : creat("err", 0600), STDERR_FILENO);
            for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY"}) unsetenv(name); // NOLINT(concurrency-mt-unsafe)
            execv(argv[0], argv.data());
            _exit(127);
        }
        if (meanwhile) meanwhile(child);
        int status = 0;
        EXPECT_EQ(waitpid(child, &status, 0), child);
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, folder.read("out"), folder.read("err")};
    }

    json run_json(std::vector<std::string> arguments) const {
        arguments.emplace_back("--json");
        const Outcome outcome = run(std::move(arguments));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return json::parse(outcome.out);
    }

    /// A parent at x=10 with a child at x=2, which the clip "slide" takes from x=0 to x=4 in a second.
    json sliding_model() const {
        const std::array<float, 8> keys{0, 1, 0, 0, 0, 4, 0, 0};
        folder.write("key frames.bin", {reinterpret_cast<const char*>(keys.data()), sizeof keys});
        return json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [1]}],
            "nodes": [{"name": "child \"é\"", "translation": [2, 0, 0]}, {"children": [0], "translation": [10, 0, 0]}],
            "buffers": [{"uri": "key%20frames.bin", "byteLength": 32}], "bufferViews": [{"buffer": 0, "byteLength": 32}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
                          {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}],
            "animations": [{"name": "slide", "samplers": [{"input": 0, "output": 1}],
                            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]})");
    }

    testing::TemporaryFolder folder;
    bool capped = true; ///< Vulkan drivers reserve more than the cap.
    int terminal = -1;  ///< For standard error, if it is set.
};

TEST_F(Tool, InspectListsTheHierarchyAtRestOrPosed) {
    folder.write("m.GLTF", "\xEF\xBB\xBF" + sliding_model().dump());
    const json rest = run_json({"inspect", "m.GLTF"}).at("entities");
    ASSERT_EQ(rest.size(), 3U);
    EXPECT_TRUE(rest[0]["parent"].is_null() && rest[0]["node"].is_null());
    EXPECT_EQ(rest[1]["name"], "");
    EXPECT_EQ(rest[2], json::parse(R"({"name": "child \"é\"", "parent": 1, "node": 0,
                                       "world": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 12, 0, 0, 1]})"));
    EXPECT_EQ(run_json({"inspect", "m.GLTF", "--clip", "0", "--time", "0.25"})["entities"][2]["world"][12], 11);
    EXPECT_EQ(run_json({"inspect", "m.GLTF", "--clip", "slide", "--time", "9"})["entities"][2]["world"][12], 14);
    EXPECT_THAT(run({"inspect", "m.GLTF"}).out,
                AllOf(HasSubstr("node 0 at (12, 0, 0)"), HasSubstr("clip 0: \"slide\"")));
}

TEST_F(Tool, RunReportsOneHashWhereverTheFileLiesAndAnotherForAnotherSeed) {
    const std::filesystem::path absolute = folder.write("m.gltf", sliding_model().dump());
    const json report = run_json({"run", "m.gltf", "--copies", "50", "--headless", "--ticks", "10"});
    EXPECT_EQ(report["ticks"], 10);
    EXPECT_EQ(report["entities"], 150);
    for (const char* key : {"name", "phase", "mean_us", "max_us"}) EXPECT_TRUE(report["systems"][0].contains(key));
    EXPECT_EQ(run_json({"run", absolute, "--copies=50", "--headless", "--ticks=10", "--pin=cores"})["state_hash"],
              report["state_hash"]);
    EXPECT_NE(run_json({"run", absolute, "--copies=50", "--headless", "--ticks=10", "--seed=1"})["state_hash"],
              report["state_hash"]);
    EXPECT_THAT(run({"run", "m.gltf", "--headless", "--ticks", "0"}).out, HasSubstr("orrery.apply_clips"));
}

#if ORRERY_WITH_EDITOR
TEST_F(Tool, EditDrawsItsFramesHeadlessAndChangesNoFile) {
    folder.write("m.gltf", sliding_model().dump());
    ASSERT_EQ(run({"convert", "m.gltf", "m.scene.json"}).status, 0);
    const std::string before = folder.read("m.scene.json");
    capped = false;
    for (const std::vector<std::string>& start :
         {std::vector<std::string>{"edit", "m.gltf"}, {"edit", "m.scene.json"}, {"run", "m.scene.json", "--edit"}}) {
        std::vector<std::string> arguments = start;
        arguments.insert(arguments.end(), {"--headless", "--ticks=2", "--size=320x200", "--screenshot=e.png"});
        const json report = run_json(arguments);
        EXPECT_EQ(report["entities"], 3);
        EXPECT_EQ(report["frames"], 2);
        EXPECT_EQ(report["ticks"], 0);
        EXPECT_EQ(report["render"]["width"], 320);
        EXPECT_TRUE(folder.read("e.png").starts_with("\x89PNG") && remove(folder.path() / "e.png"));
    }
    EXPECT_EQ(folder.read("m.scene.json"), before);
}

TEST_F(Tool, EditSaysWhyItCannotStart) {
    const auto refusal = [&](const std::vector<std::string>& arguments) {
        const Outcome outcome = run(arguments);
        return outcome.status == 1 ? outcome.err : "status " + std::to_string(outcome.status);
    };
    folder.write("cut.scene.json", R"({"entities": [)");
    folder.write("sound.scene.json", R"({"entities": [{}]})");
    ASSERT_EQ(run({"run", "sound.scene.json", "--headless", "--ticks=1", "--save=run.scene.bin"}).status, 0);
    EXPECT_THAT(refusal({"edit", "absent.scene.json", "--headless"}), HasSubstr("absent.scene.json"));
    EXPECT_THAT(refusal({"edit", "cut.scene.json", "--headless"}), HasSubstr("cut.scene.json"));
    EXPECT_THAT(refusal({"edit", "run.scene.bin", "--headless"}), HasSubstr("is a save of a run"));
    EXPECT_THAT(refusal({"edit", "sound.scene.json"}), HasSubstr("needs a window"));
    EXPECT_THAT(refusal({"edit", "--headless", "--record=r"}), HasSubstr("--record"));
    EXPECT_THAT(refusal({"edit", "--headless", "--screenshot=sound.scene.json"}), HasSubstr("would be lost"));
}
#endif

TEST_F(Tool, PartitionCutsAStillModelAtItsGroupsAndRunStreamsIt) {
    folder.write("town.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"children": [1, 2], "translation": [5, 0, 0]},
        {"name": "mill", "children": [3]}, {"name": "inn", "translation": [20, 0, -1]}, {"name": "wheel"}]})");
    EXPECT_EQ(run_json({"partition", "town.gltf", "town", "--cell-size", "10", "--text"}),
              json::parse(R"({"entities": 3, "persistent": 0, "cells": 2, "layers": 1, "files": 2})"));
    const json inn = run_json({"inspect", "town/cells/2_-1.main.scene.json"})["entities"][0];
    EXPECT_EQ(inn["name"], "inn");
    EXPECT_EQ(inn["world"][12], 5);
    EXPECT_EQ(inn["world"][14], 9);
    EXPECT_EQ(run_json({"run", "town", "--headless", "--ticks", "30"})["entities"], 4); // With the source.
    EXPECT_EQ(run({"partition", "town.gltf", "town"}).err, "");

    folder.write("m.gltf", sliding_model().dump());
    const Outcome animated = run({"partition", "m.gltf", "whole", "--cell-size", "2"});
    EXPECT_EQ(animated.status, 0);
    EXPECT_THAT(animated.err, HasSubstr("reaches 12"));
    EXPECT_EQ(run({"partition", "town.gltf", "town", "--cell-size", "0"}).status, 2);
    EXPECT_EQ(run({"partition", "missing.scene.json", "town"}).status, 1);
}

TEST_F(Tool, APartitionedWorldRunsAlikeWhereverItLiesAndOtherCommandsSayWhatItIs) {
    folder.write("a.scene.json", R"({"entities": [{"components": {"orrery.Transform": {"position": [5e4, 0, 1]}}}]})");
    ASSERT_EQ(run({"partition", "a.scene.json", "town"}).status, 0);
    const json report = run_json({"run", "town", "--headless", "--ticks=20"});
    EXPECT_EQ(report["entities"], 2);
    std::filesystem::rename(folder.path() / "town", folder.path() / "city");
    EXPECT_EQ(run_json({"run", "city/world.cells.json", "--headless", "--ticks=20"})["state_hash"],
              report["state_hash"]);

    for (const auto& [outcome, cause] :
         {std::pair(run({"inspect", "city"}), "city: is a partitioned world"),
          {run({"run", "city", "--copies=2", "--ticks=1"}), "neither --copies"},
          {run({"run", "city/cells", "--ticks=1"}), "cells/world.cells.json: cannot be"}}) {
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
}

TEST_F(Tool, PartitionShowsProgressOnATerminalAndTakesItAway) {
    folder.write("m.gltf", sliding_model().dump());
    int screen = -1;
    ASSERT_EQ(openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
    EXPECT_EQ(run_json({"partition", "m.gltf", "town"})["entities"], 3);
    close(terminal);
    std::string shown;
    for (char letter = 0; read(screen, &letter, 1) == 1;) shown += letter;
    close(screen);
    EXPECT_THAT(shown, ::testing::MatchesRegex(".*reading m.gltf.*cutting 3 entities into cells: [1-9][0-9]%.*"));
    EXPECT_TRUE(shown.ends_with("\r\033[K"));
}

TEST_F(Tool, AChainOf200000NodesLoadsAndIsRight) {
    constexpr int length = 200'000;
    std::string text = R"({"asset": {"version": "2.0"}, "nodes": [{"translation": [1, 0, 0]})";
    // Children come before their parents in the file.
    for (int node = 1; node < length; ++node)
        text += R"(,{"translation": [1, 0, 0], "children": [)" + std::to_string(node - 1) + "]}";
    folder.write("chain.gltf", text + "]}");
    const Outcome outcome = run({"inspect", "chain.gltf", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(std::ranges::count(outcome.out, '{'), length + 2);
    const std::size_t start = outcome.out.rfind('{');
    const json tip = json::parse(outcome.out.substr(start, outcome.out.find('}', start) + 1 - start));
    EXPECT_EQ(tip["node"], 0);
    EXPECT_EQ(tip["parent"], length - 1);
    EXPECT_EQ(tip["world"][12], length);
}

TEST_F(Tool, BadFilesExitWithOneAndNameTheFileAndTheCause) {
    const auto with = [&](const char* place, const json& value) {
        json model = sliding_model();
        model[json::json_pointer(place)] = value;
        return model.dump();
    };
    const std::pair<std::string, const char*> cases[] = {
        {"", "empty"},
        {sliding_model().dump().substr(0, 200), "JSON"},
        {std::string("glTF\2\0\0\0\xFF\xFF\xFF\x7F", 12), "cut"},
        {std::string(100'000, '['), "JSON"},
        {with("/nodes/0/children", {1}), "cycle"},
        {with("/nodes/0/translation", "far"), "nodes[0].translation"},
        {with("/accessors/1/count", 3), "accessors[1]"},
        {with("/accessors/1", {{"componentType", 5126}, {"count", 4'000'000'000}, {"type", "VEC3"}}), "accessors[1]"},
        {with("/buffers/0/byteLength", 1e15), "buffers[0]"},
        {with("/buffers/0/uri", "gone.bin"), "gone.bin"},
        {with("/extensionsRequired", {"KHR_draco_mesh_compression"}), "KHR_draco_mesh_compression"},
    };
    for (const auto& [bytes, cause] : cases) {
        folder.write("bad.gltf", bytes);
        for (const Outcome& outcome :
             {run({"inspect", "bad.gltf", "--json"}), run({"run", "bad.gltf", "--headless", "--ticks=1", "--json"})}) {
            EXPECT_EQ(outcome.status, 1) << cause;
            EXPECT_EQ(outcome.out, "");
            EXPECT_THAT(outcome.err, AllOf(HasSubstr("bad.gltf"), HasSubstr(cause)));
        }
    }
}

TEST_F(Tool, TakesObjAsAModelAndNamesTheFormatsForAnyOther) {
    folder.write("tile.OBJ", "o Tile\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    const Outcome outcome = run({"inspect", "tile.OBJ"});
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(ORRERY_WITH_ASSIMP ? "\"Tile\"" : "ORRERY_WITH_ASSIMP"));
    folder.write("part.stl", "solid part\n");
    EXPECT_THAT(run({"inspect", "part.stl"}).err, HasSubstr(".gltf, .glb, .fbx or .obj"));
}

TEST_F(Tool, ImpossibleRequestsExitWithOneAndWrongUsageWithTwo) {
    folder.write("m.gltf", sliding_model().dump());
    const std::tuple<std::vector<std::string>, int, const char*> cases[] = {
        {{"inspect", "gone.glb"}, 1, "gone.glb"},
        {{"inspect", "m.gltf", "--clip", "1"}, 1, "m.gltf: there is no clip 1"},
        {{"run", "m.gltf", "--copies", "16000000"}, 1, "the limit is"},
        {{"run", "m.gltf", "--copies", "16000001"}, 2, "--copies"},
        {{"run", "m.gltf", "--trace", "no/folder.json"}, 1, "no/folder.json: cannot be written"},
        {{}, 2, "Usage"},
        {{"fly"}, 2, "no command \"fly\""},
        {{"run"}, 2, "FILE"},
        {{"run", "m.gltf", "--wrokers", "2"}, 2, "--wrokers"},
        {{"run", "m.gltf", "--workers", "0"}, 2, "--workers takes a whole number from 1"},
        {{"run", "m.gltf", "--ticks", "-1"}, 2, "--ticks"},
        {{"run", "m.gltf", "--fps", "nan"}, 2, "--fps"},
        {{"inspect", "m.gltf", "--time", "1,5"}, 2, "--time"},
    };
    for (const auto& [arguments, status, cause] : cases) {
        const Outcome outcome = run(arguments);
        EXPECT_EQ(outcome.status, status) << cause;
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
    EXPECT_EQ(run({"run", "--help"}).status, 0);
}

TEST_F(Tool, AModelGoesToTextToBinaryAndToTheSameTextWithItsHierarchy) {
    folder.write("m.gltf", sliding_model().dump());
    std::filesystem::create_directory(folder.path() / "elsewhere");
    EXPECT_EQ(run({"convert", "m.gltf", "a.scene.json"}).status, 0);
    EXPECT_EQ(run({"convert", "a.scene.json", "elsewhere/b.scene.bin", "--compress"}).status, 0);
    EXPECT_EQ(run({"convert", "elsewhere/b.scene.bin", "c.scene.json"}).status, 0);
    EXPECT_EQ(folder.read("a.scene.json"), folder.read("c.scene.json"));
    for (const char* name : {"a.scene.json", "elsewhere/b.scene.bin"}) {
        EXPECT_EQ(run_json({"inspect", name}), run_json({"inspect", "m.gltf"}));
        EXPECT_EQ(run_json({"inspect", name, "--time", "0.25"}), run_json({"inspect", "m.gltf", "--time", "0.25"}));
        EXPECT_EQ(run_json({"run", name, "--copies", "3", "--headless", "--ticks", "2"})["entities"], 12);
    }
}

TEST_F(Tool, AModelThatGainsANodeKeepsTheIdsOfTheOthers) {
    json model = sliding_model();
    const auto id_of_child = [&] {
        folder.write("m.gltf", model.dump());
        EXPECT_EQ(run({"convert", "m.gltf", "a.scene.json"}).status, 0);
        return json::parse(folder.read("a.scene.json"))["entities"].back().at("id");
    };
    const json before = id_of_child();
    model["nodes"].push_back({{"name", "new"}});
    model["nodes"][1]["children"] = {2, 0};
    EXPECT_EQ(id_of_child(), before);
}

TEST_F(Tool, ASavedRunGoesOnToTheHashOfAnUnbrokenOneFromAnywhere) {
    folder.write("models/m.gltf", sliding_model().dump());
    std::filesystem::rename(folder.path() / "key frames.bin", folder.path() / "models/key frames.bin");
    const auto hash = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"run", "--headless"});
        return run_json(std::move(arguments))["state_hash"];
    };
    const json whole = hash({"models/m.gltf", "--copies=9", "--seed=3", "--ticks=100"});
    for (const char* save : {"s.scene.bin", "s.scene.json"}) {
        EXPECT_NE(hash({"models/m.gltf", "--copies=9", "--seed=3", "--ticks=40", "--save", save}), whole);
        EXPECT_EQ(hash({"models/m.gltf", "--copies=9", "--ticks=60", "--load", save}), whole);
        EXPECT_EQ(hash({"--ticks=60", "--load", save}), whole);
        EXPECT_EQ(hash({save, "--ticks=60"}), whole);
    }
    std::filesystem::rename(folder.path() / "models", folder.path() / "moved");
    EXPECT_EQ(hash({"moved/m.gltf", "--ticks=60", "--load", "s.scene.bin"}), whole);
}

TEST_F(Tool, BadScenesExitWithOneAndLeaveTheOutputAlone) {
    folder.write("m.gltf", sliding_model().dump());
    ASSERT_EQ(run({"convert", "m.gltf", "good.scene.bin"}).status, 0);
    const std::string good = folder.read("good.scene.bin");
    std::string flipped = good;
    flipped[good.size() / 2] ^= 4;
    const std::pair<std::string, const char*> cases[] = {
        {"", "empty"},
        {good.substr(0, good.size() / 2), "cut"},
        {flipped, "damaged"},
        {"{\n\"entities\": [\n{\"id\": }]}", "bad.scene.bin:3"},
    };
    for (const auto& [bytes, cause] : cases) {
        folder.write("bad.scene.bin", bytes);
        for (const Outcome& outcome :
             {run({"convert", "bad.scene.bin", "good.scene.bin"}), run({"inspect", "bad.scene.bin"}),
              run({"run", "--load", "bad.scene.bin", "--ticks=1"})}) {
            EXPECT_EQ(outcome.status, 1) << cause;
            EXPECT_THAT(outcome.err, AllOf(HasSubstr("bad.scene.bin"), HasSubstr(cause)));
        }
    }
    EXPECT_EQ(run({"convert", "good.scene.bin", "m.gltf"}).status, 2);
    EXPECT_TRUE(folder.read("good.scene.bin") == good);
}

TEST_F(Tool, NeitherASaveNorAConversionReplacesAModelOrItsBuffer) {
    const std::string model = sliding_model().dump();
    folder.write("m.gltf", model);
    const std::string buffer = folder.read("key frames.bin");
    for (const Outcome& outcome :
         {run({"convert", "m.gltf", "key frames.bin"}), run({"run", "m.gltf", "--ticks=1", "--save", "key frames.bin"}),
          run({"run", "m.gltf", "--ticks=1", "--save", "m.gltf"})}) {
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr("is not a scene, and would be lost"));
    }
    EXPECT_TRUE(folder.read("m.gltf") == model && folder.read("key frames.bin") == buffer);
    folder.write("damaged.scene.bin", "?");
    for (const char* name : {"plain.bin", "plain.bin", "damaged.scene.bin"})
        EXPECT_EQ(run({"convert", "m.gltf", name}).status, 0) << name;
}

TEST_F(Tool, ACrowdOfFoxesHasOneHashOnAnyWorkersAndFrameRate) {
    const auto models = testing::sample_models();
    if (!models) GTEST_SKIP() << "the sample models are not here";
    std::set<std::string> hashes;
    for (const auto& [workers, fps] : {std::pair("1", "60"), {"2", "15"}, {"3", "240"}, {"8", "60"}}) {
        hashes.insert(run_json({"run", *models / "Fox/Fox.glb", "--copies", "500", "--headless", "--ticks", "10",
                                "--workers", workers, "--fps", fps})["state_hash"]
                          .get<std::string>());
    }
    EXPECT_EQ(hashes.size(), 1U);
}

TEST_F(Tool, AWatchedFileStartsAgainUnlessItsNewVersionIsBroken) {
    const auto scene = [](int entities) {
        return json{{"entities", std::vector<json>(entities, json::object())}}.dump();
    };
    const auto model = [](int entities) {
        json nodes(std::vector<json>(entities - 1, json::object()));
        return json{{"asset", {{"version", "2.0"}}},
                    {"nodes", nodes},
                    {"scenes", {{{"nodes", entities == 2 ? json{0} : json{0, 1}}}}}}
            .dump();
    };
    for (const bool is_model : {false, true}) {
        const std::string name = is_model ? "m.gltf" : "a.scene.json";
        folder.write(name, is_model ? model(2) : scene(2));
        std::filesystem::remove(folder.path() / "started.dot");
        const auto edit = [&](pid_t child) {
            const auto await = [&](auto condition) {
                siginfo_t ended{};
                while (!condition() && waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
                       ended.si_pid == 0)
                    std::this_thread::yield();
            };
            await([&] { return exists(folder.path() / "started.dot"); });
            folder.write(name, is_model ? model(3) : scene(3));
            await([&] { return folder.read("err").find("Reloaded") != std::string::npos; });
            folder.write(name, "{");
            await([&] { return folder.read("err").find("warning: ") != std::string::npos; });
            kill(child, SIGINT);
        };
        const Outcome outcome =
            run({"run", name, "--no-window", "--watch", "--copies", "1", "--graph", "started.dot", "--json"}, edit);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(json::parse(outcome.out).at("entities"), 3) << name;
    }
}

// That the project builds and runs is checked by `./dev adopt`.
TEST_F(Tool, NewWritesAProjectThatIsNamedAfterItsFolder) {
    const Outcome outcome = run({"new", "my games/space-race/", "--git", "file:///a b/\"c\"@name@", "--tag", "v1"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(
        folder.read("my games/space-race/CMakeLists.txt"),
        AllOf(HasSubstr("add_executable(space-race "), HasSubstr(R"("file:///a b/\"c\"@name@")"), HasSubstr("\"v1\"")));
    EXPECT_THAT(folder.read("my games/space-race/main.cpp"),
                AllOf(HasSubstr("\"space-race.reflect.h\""), HasSubstr("reflect_space_race(")));
    EXPECT_THAT(folder.read("my games/space-race/components.h"), HasSubstr("ORRERY_REFLECT"));
    EXPECT_THAT(folder.read("my games/space-race/README.md"), HasSubstr("build/space-race"));
}

TEST_F(Tool, NewTakesAnEmptyFolderAndOverwritesNothing) {
    std::filesystem::create_directory(folder.path() / "empty");
    EXPECT_EQ(run({"new", "empty"}).status, 0);
    folder.write("game/main.cpp", "mine");
    folder.write("file", "");
    for (const std::string name : {"game", "file", "file/game"}) {
        const Outcome outcome = run({"new", name});
        EXPECT_EQ(outcome.status, 1) << name;
        EXPECT_THAT(outcome.err, HasSubstr(name));
    }
    EXPECT_EQ(folder.read("game/main.cpp"), "mine");
    EXPECT_FALSE(exists(folder.path() / "game/CMakeLists.txt"));
}

TEST_F(Tool, NewRefusesANameThatWouldNotBuild) {
    for (const std::string& name : std::vector<std::string>{"2048", "my game", "a.b", "jeu-é", "test", "orrery",
                                                            "orrery_core", std::string(65, 'a')}) {
        const Outcome outcome = run({"new", name});
        EXPECT_EQ(outcome.status, 1) << name;
        EXPECT_THAT(outcome.err, HasSubstr(name));
        EXPECT_FALSE(exists(folder.path() / name));
    }
    EXPECT_EQ(run({"new", std::string(64, 'a')}).status, 0);
    EXPECT_EQ(run({"new"}).status, 2);
    EXPECT_EQ(run({"new", "game", "--tag", "v1"}).status, 2);
}

} // namespace
} // namespace orrery
