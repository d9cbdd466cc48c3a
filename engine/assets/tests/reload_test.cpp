#include "notes.h"
#include "picture_fixture.h"

#include <orrery/platform/file.h>

#include <fstream>

namespace orrery::testing {
namespace {

namespace fs = std::filesystem;

class HotReload : public NotesTest {
protected:
    HotReload() {
        write({{"a", "old"}});
        a = *assets.load<Note>("a");
        EXPECT_TRUE(succeeds(assets.watch(true)));
        assets.set_unload_period(1);
    }

    /// A model of `meshes` triangles of one height, with its vertices in m.bin.
    void write_model(int meshes, float top) const {
        GltfWriter file;
        file.data("VEC3", {0, 0, 0, 1, 0, 0, 0, top, 0});
        const std::string mesh = R"({"primitives":[{"attributes":{"POSITION":0}}]})";
        write({{"m.bin", file.binary}});
        if (meshes > 0) write({{"m.gltf", file.json(R"("meshes":[)" + repeated(mesh, meshes) + ']', "m.bin")}});
    }

    Handle<Note> a;
};

TEST_F(HotReload, AFileThatIsEmptiedHalfWrittenAndFinishedLaterReloadsOnce) {
    std::ofstream stream(folder.path() / "a");
    EXPECT_THAT(settle(), IsEmpty());
    stream << "parses" << std::flush;
    EXPECT_THAT(settle(), IsEmpty());
    EXPECT_EQ(text(a), "old");
    stream << " too";
    stream.close();
    EXPECT_THAT(settle(), ElementsAre("Reloaded a"));
    EXPECT_EQ(text(a), "parsestoo");
    EXPECT_EQ(assets.version(a), 1);
    EXPECT_EQ(turnstile.runs("a"), 2);
}

TEST_F(HotReload, AModelThatIsClosedBetweenTheStepsReloadsOnce) {
    GltfWriter file;
    file.triangle();
    const std::string bytes = file.glb(plain_mesh);
    write({{"m.glb", bytes}});
    const Handle<Model> model = *assets.load_model("m.glb");
    const Model* const before = assets.get(model);
    for (const std::size_t size : {std::size_t{0}, bytes.size() / 2}) {
        write({{"m.glb", bytes.substr(0, size)}});
        EXPECT_THAT(settle(), ElementsAre("ReloadFailed m.glb"));
        EXPECT_EQ(assets.get(model), before);
        EXPECT_EQ(assets.state(model), LoadState::Ready);
        EXPECT_THAT(assets.error(model), HasSubstr("m.glb: "));
    }
    write({{"m.glb", bytes}});
    EXPECT_THAT(settle(), ElementsAre("Reloaded m.glb#mesh/0", "Reloaded m.glb"));
    EXPECT_EQ(assets.version(model), 1);
    EXPECT_EQ(assets.error(model), "");
}

TEST_F(HotReload, AFileThatIsReplacedByRenameReloadsOnce) {
    for (const char* version : {"new", "newer"}) {
        ASSERT_TRUE(succeeds(write_file(folder.path() / "a", version)));
        EXPECT_THAT(settle(), ElementsAre("Reloaded a"));
        EXPECT_EQ(text(a), version);
    }
    EXPECT_EQ(assets.version(a), 2);
}

TEST_F(HotReload, TheLastGoodVersionServesWhileTheFileIsEmptyBrokenOrGone) {
    write({{"a", ""}});
    EXPECT_THAT(settle(), ElementsAre("ReloadFailed a"));
    EXPECT_THAT(assets.error(a), HasSubstr("a: is empty"));
    write({{"a", "throw"}});
    EXPECT_THAT(settle(), ElementsAre("ReloadFailed a"));
    fs::remove(folder.path() / "a");
    EXPECT_THAT(settle(), ElementsAre("ReloadFailed a"));
    EXPECT_EQ(text(a), "old");
    EXPECT_EQ(assets.version(a), 0);
}

TEST_F(HotReload, AResultWhoseFileChangedWhileItWasReadIsDiscarded) {
    turnstile.close("a");
    write({{"a", "first"}});
    while (turnstile.runs("a") < 2) tick();
    std::ofstream stream(folder.path() / "a");
    turnstile.open("a");
    EXPECT_THAT(settle(), IsEmpty());
    stream << "second";
    stream.close();
    EXPECT_THAT(settle(), ElementsAre("Reloaded a"));
    EXPECT_EQ(text(a), "second");
}

TEST_F(HotReload, AFirstLoadReadsAgainOrFailsIfItsFileChangesUnderIt) {
    write({{"b", "first"}, {"c", "first"}});
    const AssetHold<Note> b = request("b");
    const AssetHold<Note> c = request("c");
    assets.wait_for_io();
    write({{"b", "second"}});
    std::ofstream stream(folder.path() / "c");
    EXPECT_THAT(tick(), ElementsAre("Loaded b", "Failed c"));
    EXPECT_EQ(text(b.handle()), "second");
    EXPECT_THAT(assets.error(c.handle()), HasSubstr("c: was being written"));
    stream << "second";
    stream.close();
    EXPECT_THAT(settle(), ElementsAre("Loaded c"));
}

TEST_F(HotReload, AFirstLoadReadsAgainOnlySoOften) {
    // The file holds how many more times it changes as it is read.
    assets.set_loader<Note>([this](LoadContext& context) {
        const std::string left = *context.read();
        if (left != "0") folder.write(context.path().filename(), std::to_string(std::stoi(left) - 1));
        return Note{left};
    });
    write({{"b", "3"}, {"c", "4"}});
    const AssetHold<Note> b = request("b");
    EXPECT_THAT(settle(), ElementsAre("Loaded b"));
    EXPECT_EQ(text(b.handle()), "0");
    const AssetHold<Note> c = request("c");
    EXPECT_THAT(settle(), ElementsAre("Failed c", "Loaded c"));
}

TEST_F(HotReload, FollowsTheFilesThatTheServingVersionRead) {
    write({{"a", "<sub/one"}, {"sub/one", "1"}, {"two", "2"}});
    EXPECT_THAT(settle(), ElementsAre("Reloaded a"));
    write({{"sub/one", "11"}});
    EXPECT_THAT(settle(), ElementsAre("Reloaded a"));
    EXPECT_EQ(text(a), "11");
    write({{"sub/one", ""}});
    EXPECT_THAT(settle(), ElementsAre("ReloadFailed a"));

    fs::remove(folder.path() / "sub/one");
    write({{"a", "<two"}});
    EXPECT_THAT(settle(), ElementsAre("Reloaded a"));
    write({{"sub/one", "111"}});
    EXPECT_THAT(settle(), IsEmpty());
}

TEST_F(HotReload, PartsKeepTheirHandlesAsTheyComeAndGo) {
    write_model(2, 1);
    const AssetHold<Mesh> first = assets.request<Mesh>("m.gltf#mesh/0");
    const AssetHold<Mesh> second = assets.request<Mesh>("m.gltf#mesh/1");
    settle();
    write_model(1, 2);
    EXPECT_THAT(settle(), ElementsAre("Reloaded m.gltf#mesh/0", "Failed m.gltf#mesh/1", "Reloaded m.gltf"));
    EXPECT_EQ(assets.get(first.handle())->bounds.max.y, 2);
    EXPECT_EQ(assets.get(second.handle()), nullptr);
    write_model(2, 3);
    EXPECT_THAT(settle(), ElementsAre("Reloaded m.gltf#mesh/0", "Loaded m.gltf#mesh/1", "Reloaded m.gltf"));
    EXPECT_EQ(assets.get(second.handle())->bounds.max.y, 3);
}

TEST_F(HotReload, AModelFollowsItsBufferEvenIfThatWasMissing) {
    write_model(1, 1);
    fs::remove(folder.path() / "m.bin");
    const AssetHold<Mesh> mesh = assets.request<Mesh>("m.gltf#mesh/0");
    EXPECT_THAT(settle(), ElementsAre("Failed m.gltf#mesh/0", "Failed m.gltf"));
    write_model(0, 2);
    ASSERT_THAT(settle(), ElementsAre("Loaded m.gltf#mesh/0", "Loaded m.gltf"));
    write_model(0, 3);
    EXPECT_THAT(settle(), ElementsAre("Reloaded m.gltf#mesh/0", "Reloaded m.gltf"));
    EXPECT_EQ(assets.get(mesh.handle())->bounds.max.y, 3);
}

TEST_F(HotReload, APictureReloadsAloneAndInTheModelsThatShowIt) {
    write({{"m.gltf", R"({"asset":{"version":"2.0"},"images":[{"uri":"p.png"}]})"}, {"p.png", png_of({Pixel(1)})}});
    const AssetHold<Image> holds[] = {assets.request<Image>("p.png"), assets.request<Image>("m.gltf#image/0")};
    settle();
    write({{"p.png", png_of({Pixel(2)})}});
    EXPECT_THAT(settle(),
                ::testing::UnorderedElementsAre("Reloaded p.png", "Reloaded m.gltf#image/0", "Reloaded m.gltf"));
    write({{"p.png", ""}});
    EXPECT_THAT(settle(), ::testing::UnorderedElementsAre("ReloadFailed p.png", "ReloadFailed m.gltf"));
    for (const AssetHold<Image>& hold : holds) EXPECT_EQ(assets.get(hold.handle())->pixels[0], Pixel(2));
}

TEST_F(HotReload, AFileThatAppearsMendsItsAssetAndThoseThatNeedIt) {
    write({{"top", ">mid"}, {"mid", ">new/leaf"}});
    const AssetHold<Note> top = request("top");
    EXPECT_THAT(settle(), ElementsAre("Failed new/leaf", "Failed mid", "Failed top"));
    write({{"new/leaf", "L"}});
    EXPECT_THAT(settle(), ElementsAre("Loaded new/leaf", "Loaded mid", "Loaded top"));
    write({{"new/leaf", "L2"}});
    EXPECT_THAT(settle(), ElementsAre("Reloaded new/leaf"));
}

TEST_F(HotReload, SwapsDependenciesOnlyOnceTheNewOnesAreReady) {
    write({{"a", "one >b"}, {"b", "B"}});
    EXPECT_THAT(settle(), ElementsAre("Loaded b", "Reloaded a"));
    write({{"a", "two >c"}});
    EXPECT_THAT(settle(), ElementsAre("Failed c", "ReloadFailed a"));
    EXPECT_EQ(text(assets.get(a)->needs.at(0)), "B");
    write({{"c", "C"}});
    EXPECT_THAT(settle(), ElementsAre("Loaded c", "Reloaded a", "Unloaded b"));
    EXPECT_EQ(text(a), "two");
}

TEST_F(HotReload, RefusesACycleThroughAssetsThatAreReady) {
    write({{"top", ">a"}});
    const AssetHold<Note> top = request("top");
    settle();
    write({{"a", ">top"}});
    EXPECT_THAT(settle(), ElementsAre("ReloadFailed a"));
    EXPECT_THAT(assets.error(a), HasSubstr("cycle: a -> top -> a"));
}

TEST_F(HotReload, EndsWhenSwitchedOffOrWithTheAsset) {
    ASSERT_TRUE(succeeds(assets.watch(false)));
    write({{"a", "unseen"}});
    EXPECT_THAT(settle(), IsEmpty());
    ASSERT_TRUE(succeeds(assets.watch(true)));
    turnstile.close("a");
    write({{"a", "new"}});
    while (turnstile.runs("a") < 2) tick();
    EXPECT_TRUE(assets.remove(a));
    EXPECT_THAT(settle(), IsEmpty());
    EXPECT_EQ(turnstile.cancellations(), 1);
}

TEST_F(HotReload, ShowsOnlyWholeVersionsWhileAnotherThreadRewritesTheFile) {
    std::atomic<bool> finished = false; // Only ends the loop.
    std::thread writer([&] {
        for (int version = 0; version <= 200; ++version) {
            const std::string half = std::to_string(version) + '.';
            if (version % 2 == 0) {
                EXPECT_TRUE(succeeds(write_file(folder.path() / "a", half + half)));
            } else {
                std::ofstream(folder.path() / "a") << half << std::flush << (std::this_thread::yield(), half);
            }
            std::this_thread::yield();
        }
        finished = true;
    });
    while (!finished) {
        tick();
        const std::string seen = text(a);
        EXPECT_TRUE(seen == "old" || std::ranges::count(seen, '.') == 2) << seen;
    }
    writer.join();
    settle();
    EXPECT_EQ(text(a), "200.200.");
}

} // namespace
} // namespace orrery::testing
