#include "workshop.h"

#include <orrery/scene/scene_files.h>
#include <orrery/scene/simulation.h>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace orrery {
namespace {

using namespace fixtures;

constexpr const char* autosave_name = "level.scene.json.autosave";

/// Runs `work` in an editor of its own process, which is then killed if it has not been. Returns the fatal signal.
template <class Work>
int crash_after(const testing::TemporaryFolder& folder, Work work) {
    const pid_t child = fork();
    if (child == 0) {
        Workshop shop(folder);
        if (work(shop)) kill(getpid(), SIGKILL);
        _exit(1);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

bool edit_and_autosave(Workshop& shop) {
    return shop.set_points("guard", 1) && shop.edits.reparent(shop["rock"], {{}, shop["guard"]}) &&
           shop.edits.destroy(shop["gate/handle"]) && shop.document.autosave();
}

class DocumentTest : public ::testing::Test {
public:
    testing::TemporaryFolder folder;
    Workshop shop{folder};
    Document& document = shop.document;
    Edits& edits = shop.edits;
};

TEST_F(DocumentTest, IsDirtyExactlyWhileItDiffersFromWhatWasSaved) {
    EXPECT_FALSE(document.dirty());
    ASSERT_OK(shop.set_points("guard", 1));
    EXPECT_TRUE(document.dirty());
    ASSERT_OK(document.save());
    EXPECT_FALSE(document.dirty());
    ASSERT_OK(edits.undo());
    EXPECT_TRUE(document.dirty());
    ASSERT_OK(edits.redo());
    EXPECT_FALSE(document.dirty());
    {
        const Transaction drag(edits, "Drag");
        ASSERT_OK(shop.set_points("guard", 2));
        EXPECT_TRUE(document.dirty());
        EXPECT_THAT(document.save().error().message, HasSubstr("an edit is under way"));
    }
    EXPECT_FALSE(document.dirty());
    ASSERT_OK(edits.undo());
    ASSERT_OK(shop.set_points("guard", 3));
    EXPECT_TRUE(document.dirty()) << "as many steps as when it was saved, but others";
    edits.clear();
    EXPECT_TRUE(document.dirty());
}

TEST_F(DocumentTest, StaysDirtyOnceTheWayBackIsForgotten) {
    for (int count = 0; count < 1001; ++count) ASSERT_OK(shop.set_points("guard", count % 2));
    while (edits.undo_label()) ASSERT_OK(edits.undo());
    EXPECT_EQ(shop.points("guard"), 0);
    EXPECT_TRUE(document.dirty());
}

TEST_F(DocumentTest, DoesNotOverwriteWhatItHasNotSeen) {
    folder.write("level.scene.json", folder.read("level.scene.json"));
    EXPECT_FALSE(document.changed_on_disk());
    std::string theirs = folder.read("level.scene.json");
    theirs.replace(theirs.find("80"), 2, "81");
    folder.write("level.scene.json", theirs);
    ASSERT_OK(shop.set_points("guard", 1));
    EXPECT_TRUE(document.changed_on_disk());
    EXPECT_THAT(document.save().error().message, HasSubstr("level.scene.json: has changed on disk"));
    EXPECT_FALSE(document.save_as(folder.path() / "." / "level.scene.json"));
    EXPECT_THAT(document.save_as(folder.write("other.scene.json", "{}")).error().message, HasSubstr("exists already"));
    EXPECT_THAT(document.save_as(folder.write("mesh.bin", "x"), Overwrite::Yes).error().message,
                HasSubstr("is not a scene"));
    EXPECT_FALSE(document.save_as(folder.path() / "missing" / "level.scene.json"));
    EXPECT_EQ(folder.read("level.scene.json"), theirs);
    EXPECT_EQ(document.path(), folder.path() / "level.scene.json");
    EXPECT_TRUE(document.dirty());

    ASSERT_OK(document.save(Overwrite::Yes));
    EXPECT_FALSE(document.changed_on_disk());
    remove(document.path());
    EXPECT_TRUE(document.changed_on_disk());
    ASSERT_OK(document.save());
    ASSERT_OK(document.save_as(folder.path() / "copy.scene.bin"));
    EXPECT_EQ(document.path(), folder.path() / "copy.scene.bin");
}

TEST_F(DocumentTest, OpeningReplacesTheSceneAndItsStepsOrNothing) {
    ASSERT_OK(edits.destroy(shop["ship"]));
    ASSERT_OK(document.autosave());
    ASSERT_OK(save_simulation(shop.schedule, folder.path() / "run.scene.bin"));
    EXPECT_THAT(document.open(folder.path() / "run.scene.bin").error().message, HasSubstr("is a save"));
    EXPECT_THAT(document.open(folder.write("bad.scene.json", "{")).error().message, HasSubstr("bad.scene.json"));
    EXPECT_FALSE(document.open(folder.path() / "missing.scene.json"));
    EXPECT_EQ(edits.undo_label(), "Delete");
    EXPECT_TRUE(exists(folder.path() / autosave_name));

    ASSERT_OK(document.open_empty(folder.path() / "new.scene.json"));
    EXPECT_FALSE(exists(folder.path() / autosave_name));
    EXPECT_FALSE(edits.undo_label() || document.dirty());
    EXPECT_EQ(shop.world.entity_count(), 0U);
    ASSERT_OK(edits.create("灯塔"));
    ASSERT_OK(document.save());
    ASSERT_OK(document.open(document.path()));
    EXPECT_EQ(shop.world.get<Name>(edits.roots().at(0))->text, "灯塔");
}

TEST_F(DocumentTest, ResourcesOfAFileOrOfEditsGoWithTheDocument) {
    World& world = shop.world;
    world.resource<Wind>().speed = 1;
    ASSERT_OK(edits.set_resource("Wind", "speed", 2));
    ASSERT_OK(edits.set_resource("Wind", "speed", 3));
    ASSERT_OK(edits.set_resource("Fog", "density", 4));
    ASSERT_OK(edits.add_resource("orrery.Lighting"));
    ASSERT_OK(document.open(document.path()));
    EXPECT_EQ(world.resource<Wind>().speed, 1);
    EXPECT_EQ(world.resource<Fog>().density, 0.5F);
    EXPECT_FALSE(world.find_resource<Lighting>());

    ASSERT_OK(document.open(folder.write("windy.scene.json", R"({"resources": {"Wind": {"speed": 9}}})")));
    EXPECT_FALSE(world.find_resource<Fog>());
    ASSERT_OK(document.open_empty(folder.path() / "new.scene.json"));
    EXPECT_EQ(world.resource<Wind>().speed, 1);
}

TEST_F(DocumentTest, TheAutosaveLastsOnlyAsLongAsThereIsUnsavedWork) {
    const auto autosaved = [&] { return document.autosave() && exists(folder.path() / autosave_name); };
    EXPECT_FALSE(autosaved());
    ASSERT_OK(shop.set_points("guard", 1));
    EXPECT_TRUE(autosaved());
    EXPECT_FALSE(document.recoverable());
    ASSERT_OK(edits.undo());
    EXPECT_FALSE(autosaved());
    ASSERT_OK(edits.redo());
    EXPECT_TRUE(autosaved());
    ASSERT_OK(document.save());
    EXPECT_FALSE(exists(folder.path() / autosave_name));
}

TEST_F(DocumentTest, ADamagedAutosaveIsRefusedAndKept) {
    ASSERT_TRUE(edit_and_autosave(shop));
    const std::string whole = folder.read(autosave_name);
    for (const std::size_t size : {std::size_t{0}, std::size_t{20}, std::size_t{35}, whole.size() - 1}) {
        folder.write(autosave_name, whole.substr(0, size));
        Workshop next(folder);
        EXPECT_THAT(next.document.recover().error().message, HasSubstr(autosave_name));
        EXPECT_EQ(next.points("guard"), 80);
        EXPECT_TRUE(next.document.recoverable());
    }
    Workshop next(folder);
    ASSERT_OK(next.document.discard_autosave());
    EXPECT_THAT(next.document.recover().error().message, HasSubstr("no other run"));
}

TEST(Crash, TheAutosaveOfAKilledEditorIsRecovered) {
    const testing::TemporaryFolder folder, uninterrupted;
    ASSERT_EQ(crash_after(folder, edit_and_autosave), SIGKILL);
    Workshop model(uninterrupted), shop(folder);
    ASSERT_TRUE(edit_and_autosave(model));

    ASSERT_TRUE(shop.document.recoverable());
    ASSERT_OK(shop.set_points("mast", 2));
    EXPECT_THAT(shop.document.autosave().error().message, HasSubstr("recover or discard it first"));
    ASSERT_OK(shop.document.recover());
    EXPECT_TRUE(shop.document.dirty());
    EXPECT_FALSE(shop.document.recoverable());
    EXPECT_TRUE(exists(folder.path() / autosave_name)) << "in case of another crash";
    ASSERT_OK(shop.document.save());
    EXPECT_EQ(folder.read("level.scene.json"), model.saved());
    EXPECT_FALSE(exists(folder.path() / autosave_name));
}

TEST(Crash, DyingHalfwayThroughAnAutosaveLeavesTheOneBefore) {
    const testing::TemporaryFolder folder;
    const auto work = [](Workshop& shop) {
        if (!edit_and_autosave(shop) || !shop.set_points("guard", 2)) return false;
        const rlimit few_bytes{200, 200}, no_core{0, 0};
        setrlimit(RLIMIT_CORE, &no_core);
        setrlimit(RLIMIT_FSIZE, &few_bytes);
        return static_cast<bool>(shop.document.autosave());
    };
    ASSERT_EQ(crash_after(folder, work), SIGXFSZ);
    folder.write("level.scene.json", R"({"entities": [{"id": "theirs"}]})");

    Workshop shop(folder);
    ASSERT_OK(shop.document.recover());
    EXPECT_EQ(shop.points("guard"), 1);
    EXPECT_THAT(shop.document.save().error().message, HasSubstr("has changed on disk"));
}

TEST_F(DocumentTest, StopRestoresTheEditedWorldAndItsSteps) {
    World& world = shop.world;
    shop.schedule.add_system("havoc", [&](World& running) {
        running.spawn(Health{});
        running.destroy(shop["guard"]);
        running.resource<Fog>().density += 1;
    });
    const std::string first = shop.saved();
    ASSERT_OK(edits.destroy(shop["ship"]));
    ASSERT_OK(shop.set_points("guard", 1));
    ASSERT_OK(edits.undo());
    const std::uint64_t hash = state_hash(world);

    std::set<std::uint64_t> outcomes;
    for (int run = 0; run < 2; ++run) {
        ASSERT_OK(document.play());
        EXPECT_TRUE(document.playing() && document.dirty() && exists(folder.path() / autosave_name));
        EXPECT_THAT(document.save().error().message, HasSubstr("while playing"));
        EXPECT_FALSE(document.play() || edits.undo_label());
        shop.tick(5);
        ASSERT_OK(edits.destroy(shop["hut"]));
        shop.tick(5);
        ASSERT_OK(edits.undo());
        ASSERT_OK(edits.destroy(shop["rock"]));
        outcomes.insert(state_hash(world));
        ASSERT_OK(switch_scene(world, folder.path() / "door.scene.json"));
        ASSERT_OK(document.stop());
        EXPECT_EQ(state_hash(world), hash);
        EXPECT_EQ(shop.schedule.ticks(), 0U);
    }
    EXPECT_EQ(outcomes.size(), 1U);
    EXPECT_THAT(document.stop().error().message, HasSubstr("is not playing"));
    EXPECT_EQ(edits.redo_label(), "Set Health.points");
    ASSERT_OK(edits.undo());
    EXPECT_FALSE(document.dirty());
    EXPECT_EQ(shop.saved(), first);
}

TEST(NewDocument, ASceneFromStartUpTakesAlongTheResourcesThatReferToIt) {
    const testing::TemporaryFolder folder;
    Workshop shop(folder);
    shop.world.set_resource(Links{.many = {shop["ship"]}});
    Document made(shop.schedule, folder.path() / "made.scene.json");
    ASSERT_OK(made.save());

    Workshop later(folder);
    later.world.resource<Wind>().speed = 7;
    ASSERT_OK(later.document.open(folder.path() / "made.scene.json"));
    EXPECT_THAT(later.world.resource<Links>().many, ElementsAre(later["ship"]));
    EXPECT_EQ(later.world.resource<Wind>().speed, 7);
}

} // namespace
} // namespace orrery
