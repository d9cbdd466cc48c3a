// The editor in a real window, worked through the X server.

#include "shell/editor_loop.h"

#include <orrery/testing/files.h>
#include <orrery/testing/results.h>
#include <orrery/testing/virtual_display.h>

#include <dlfcn.h>
#include <gmock/gmock.h>

namespace orrery::editor {
namespace {

using ::testing::HasSubstr;
using testing::succeeds;
using testing::xdotool;

struct Armour {
    int points = 10;
};

void prepare_knight(App& app) {
    app.schemas().add<Armour>("Armour").field(1, "points", &Armour::points, {.min = 0, .max = 100});
}

/// Does one thing after another, each once the editor has shown the result of the last.
class Visitor {
public:
    using Check = std::function<bool(Shell&)>;

    void then(std::string name, Check act, Check done) {
        steps_.push_back({std::move(name), std::move(act), std::move(done)});
    }

    void type(const std::vector<std::string>& arguments, Check done) {
        then(arguments.back(), [=](Shell&) { return xdotool(arguments); }, std::move(done));
    }

    void click(const std::string& landmark, Check done) {
        const auto move = [=](Shell& shell) {
            const Landmarks& all = shell.ui().landmarks();
            if (!all.contains(landmark)) return false;
            const glm::ivec2 at = (all.at(landmark).low + all.at(landmark).high) / 2.0F;
            return xdotool({"mousemove", std::to_string(at.x), std::to_string(at.y)});
        };
        then("point at " + landmark, move, [](Shell&) { return true; });
        type({"click", "1"}, std::move(done));
    }

    void after_frame(Shell& shell) {
        constexpr int frames_between = 3;
        if (next_ == steps_.size() || shell.busy() || ++waited_ < frames_between) return;
        const Step& step = steps_[next_];
        if (!acted_) {
            acted_ = step.act(shell);
            waited_ = 0;
        } else if (step.done(shell)) {
            ++next_, acted_ = false;
        }
    }

    std::string stuck_at() const { return next_ == steps_.size() ? "" : steps_[next_].name; }

private:
    struct Step {
        std::string name;
        Check act; ///< Is tried again if it fails.
        Check done;
    };

    std::vector<Step> steps_;
    std::size_t next_ = 0;
    int waited_ = 0;
    bool acted_ = false;
};

TEST(EditorWindow, AClickTypingUndoRedoAndSavingReachTheFile) {
    const testing::VirtualDisplay display("900x600");
    if (!display.usable()) GTEST_SKIP() << "needs windows, Xvfb and xdotool";
    const testing::TemporaryFolder folder;
    const std::array<float, 9> corners{-1, -1, 0, 1, -1, 0, 0, 1, 0};
    folder.write("shield.bin", {reinterpret_cast<const char*>(corners.data()), sizeof corners});
    folder.write("shield.gltf",
                 R"({"asset": {"version": "2.0"}, "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"uri": "shield.bin", "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                       "min": [-1, -1, 0], "max": [1, 1, 0]}]})");
    const std::filesystem::path file = folder.write("hall.scene.json", R"({"entities": [{"id": "knight", "components": {
        "Armour": {}, "orrery.Transform": {}, "orrery.MeshInstance": {"mesh": "shield.gltf#mesh/0"},
        "orrery.Bounds": {"min": [-1, -1, 0], "max": [1, 1, 0]}}}]})");

    App app({.rendering = {.samples = 1, .shadow_size = 0}});
    prepare_knight(app);
    const auto knight = [](World& world) { return world.resolve({PersistentId("knight")}); };
    const auto has = [&](int points) {
        return [&, points](Shell&) { return app.world().get<Armour>(knight(app.world()))->points == points; };
    };
    const auto always = [](Shell&) { return true; };
    Visitor visitor;
    visitor.then(
        "focus",
        [](Shell&) {
            return testing::xdotool_on("hall.scene.json - Orrery",
                                       {"windowmove", "%1", "0", "0", "windowfocus", "--sync", "%1"});
        },
        always);
    visitor.click("viewport/picture",
                  [&](Shell& shell) { return shell.space().selection.primary() == knight(app.world()); });
    visitor.click("inspector/Armour.points", always);
    visitor.type({"type", "42"}, always);
    visitor.type({"key", "Return"}, has(42));
    visitor.type({"key", "ctrl+z"}, has(10));
    visitor.type({"key", "ctrl+y"}, has(42));
    visitor.type({"key", "ctrl+s"}, [](Shell& shell) { return !shell.space().document.dirty(); });
    visitor.then("quit", [](Shell&) { return xdotool({"key", "ctrl+q"}); }, always);

    bool ended = false;
    detail::EditorAccess::set_editor(app, [&](detail::EditorRun& run) {
        return run_editor(app, run, {.open = file}, [&](Shell& shell) {
            // Xlib keeps its locale tables for good. They would count as leaks once GLFW had unloaded it.
            dlopen("libX11.so.6", RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
            ended = shell.ended();
            visitor.after_frame(shell);
        });
    });
    ASSERT_TRUE(succeeds(app.run({.ticks = 500, .workers = 1, .edit = true, .width = 900, .height = 600})));
    ASSERT_TRUE(ended) << "stuck at: " << visitor.stuck_at();

    App later;
    prepare_knight(later);
    ASSERT_TRUE(succeeds(later.load(file)));
    EXPECT_EQ(later.world().get<Armour>(knight(later.world()))->points, 42);
    EXPECT_THAT(folder.read("hall.scene.json"), HasSubstr(R"("points": 42)"));
}

TEST(EditorWindow, AnAppWithoutTheEditorSaysHowToGetIt) {
    App app;
    EXPECT_THAT(app.run({.headless = true, .edit = true}).error().message, HasSubstr("call add_editor"));
}

TEST(EditorWindow, ALoadedSceneIsTheDocumentAndALoadedSaveIsNot) {
    const testing::TemporaryFolder folder;
    ASSERT_TRUE(succeeds(App().save(folder.path() / "run.scene.bin")));
    folder.write("level.scene.json", R"({"entities": []})");
    const auto document_after_loading = [&](const char* name) {
        App app;
        std::string document;
        detail::EditorAccess::set_editor(app, [&](detail::EditorRun& run) {
            return run_editor(app, run, {.save_as = folder.path() / "new.scene.json"},
                              [&](Shell& shell) { document = shell.space().document.path().filename(); });
        });
        RunOptions options{.headless = true, .ticks = 1, .edit = true, .width = 320, .height = 200};
        options.load = folder.path() / name;
        EXPECT_TRUE(succeeds(app.run(options)));
        return document;
    };
    EXPECT_EQ(document_after_loading("level.scene.json"), "level.scene.json");
    EXPECT_EQ(document_after_loading("run.scene.bin"), "new.scene.json");
}

TEST(EditorWindow, AnInterruptedEditorLeavesItsWorkInAnAutosaveAndTheGameStopped) {
    const testing::TemporaryFolder folder;
    App app;
    detail::EditorAccess::set_editor(app, [&](detail::EditorRun& run) {
        return run_editor(app, run, {.save_as = folder.path() / "new.scene.json"}, [&](Shell& shell) {
            if (run.report.frames == 0) EXPECT_TRUE(succeeds(shell.space().playback.play()));
            if (run.report.frames == 3) EXPECT_TRUE(succeeds(shell.space().playback.stop()));
            if (run.report.frames == 4) EXPECT_TRUE(succeeds(shell.space().edits.create("Unsaved")));
            if (run.report.frames == 5) app.alerts().quit();
        });
    });
    const Result<RunReport> report =
        app.run({.headless = true, .ticks = 50, .edit = true, .width = 320, .height = 200});
    ASSERT_TRUE(succeeds(report));
    EXPECT_EQ(report->frames, 6U);
    EXPECT_EQ(report->ticks, 3U);
    EXPECT_THAT(report->warnings, ::testing::ElementsAre(HasSubstr("has unsaved changes")));
    EXPECT_EQ(app.schedule().ticks(), 0U);
    EXPECT_THAT(folder.read("new.scene.json.autosave"), HasSubstr("Unsaved"));
}

} // namespace
} // namespace orrery::editor
