#include "assets/browser.h"
#include "assets/edits.h"
#include "rig.h"

#include <orrery/assets/shapes.h>
#include <orrery/scene/scene_files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <chrono>
#include <fstream>

namespace orrery::editor {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::succeeds;

constexpr std::string_view one_node_model =
    R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Keel"}]})";

std::vector<std::string> catalog_names(std::span<const CatalogEntry> entries) {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const CatalogEntry& entry : entries) names.push_back(entry.name);
    return names;
}

TEST(AssetCatalog, ListsFoldersFirstAndOnlyWhatCanBePlaced) {
    const testing::TemporaryFolder root;
    for (const char* const name : {"b.GLB", "A.fbx", "c.scene.json", "c.scene.json.autosave", "d.scene.bin", "e.obj",
                                   "notes.json", ".hidden.glb", "z.glb/inner.gltf", ".git/x.glb"})
        root.write(name, "");
    fs::create_symlink("nowhere", root.path() / "broken.glb");
    ASSERT_EQ(mkfifo((root.path() / "pipe.glb").c_str(), 0600), 0);
    std::size_t examined = 0;
    const auto listed = list_asset_folder(root.path(), {}, examined);
    ASSERT_TRUE(succeeds(listed));
    EXPECT_THAT(catalog_names(*listed), ElementsAre("z.glb", "A.fbx", "b.GLB", "c.scene.json", "d.scene.bin", "e.obj"));
    EXPECT_EQ(listed->front().kind, CatalogEntry::Kind::Folder);
    EXPECT_THAT(list_asset_folder(root.path(), "gone", examined).error().message, HasSubstr("gone: cannot be read"));
}

TEST(AssetCatalog, ReadsAFolderAgainOnlyWhenItsTimeHasChanged) {
    const testing::TemporaryFolder root;
    const fs::file_time_type long_ago = std::chrono::file_clock::now() - std::chrono::hours(1);
    fs::last_write_time(root.path(), long_ago);
    FolderListing listing;
    listing.update(root.path(), {}, 0);
    root.write("new.glb", "");
    EXPECT_FALSE(listing.update(root.path(), {}, 0.5));
    fs::last_write_time(root.path(), long_ago);
    EXPECT_FALSE(listing.update(root.path(), {}, 2));
    fs::last_write_time(root.path(), long_ago + std::chrono::seconds(1));
    EXPECT_TRUE(listing.update(root.path(), {}, 4));
    EXPECT_THAT(catalog_names(listing.entries()), ElementsAre("new.glb"));
}

TEST(AssetCatalog, CrawlsInStepsPastCirclesAndLostFolders) {
    const testing::TemporaryFolder root;
    for (const char* const name : {"top.glb", "a/deep/low.glb", "b/lost.glb", "c/middle.glb"}) root.write(name, "");
    fs::create_directory_symlink("..", root.path() / "a/circle");
    FolderCrawl crawl(root.path());
    crawl.advance(1);
    EXPECT_THAT(catalog_names(crawl.files()), ElementsAre("top.glb"));
    fs::remove_all(root.path() / "b");
    crawl.advance(1000);
    EXPECT_TRUE(crawl.finished());
    EXPECT_THAT(catalog_names(crawl.files()), ElementsAre("top.glb", "c/middle.glb", "a/deep/low.glb"));
    EXPECT_EQ(crawl.unreadable(), 1U);
}

TEST(AssetShelves, OfferWhatTheGameMadeInCode) {
    Rig rig([](App& app) {
        const Handle<Mesh> mesh = app.assets().add("made/box", box_mesh(glm::vec3(1)));
        app.assets().add("made/tower", Model{.nodes = {{.name = "Top", .mesh = mesh}}});
        app.assets().add("made/paint", Material{});
    });
    const Selection& selection = rig.space().selection;
    rig.double_click("assets/made/tower");
    EXPECT_TRUE(rig.world().has<ModelInstance>(selection.primary()));
    rig.click("assets/shelf/Meshes");
    rig.double_click("assets/made/box");
    EXPECT_TRUE(rig.world().has<MeshInstance>(selection.primary()));
    rig.click("assets/shelf/Other");
    rig.double_click("assets/made/paint");
    EXPECT_THAT(rig.space().messages().back().text, HasSubstr("it is no model, prefab or mesh"));
}

class AssetsPanelTest : public ::testing::Test {
protected:
    void write(const fs::path& name, std::string_view bytes = one_node_model) {
        fs::create_directories((rig.folder() / name).parent_path());
        std::ofstream(rig.folder() / name) << bytes;
        rig.click("assets/tool/Refresh");
    }

    /// Has one entity, which is an instance of `nested` if that is given.
    void write_prefab(const std::string& file, const std::string& name, const std::string& nested = {}) {
        const Entity entity =
            nested.empty() ? world.spawn(Transform{}) : *spawn_prefab(world, *load_prefab(world, nested));
        world.add(entity, Name{name});
        ASSERT_TRUE(succeeds(world.identify(entity, PersistentId("only"))));
        ASSERT_TRUE(succeeds(save_subtree(world, entity, rig.folder() / file)));
        world.destroy(entity);
        rig.click("assets/tool/Refresh");
    }

    std::string last_message() const { return space.messages().empty() ? "" : space.messages().back().text; }

    Rig rig;
    Workspace& space = rig.space();
    World& world = rig.world();
};

TEST_F(AssetsPanelTest, BrowsesFoldersAndPlacesAtTheViewsTarget) {
    write("boats/old/ark.gltf");
    rig.double_click("assets/boats");
    rig.double_click("assets/old");
    rig.double_click("assets/ark.gltf");
    const Entity placed = space.selection.primary();
    ASSERT_TRUE(world.has<ModelInstance>(placed)) << last_message();
    EXPECT_EQ(world.get<Transform>(placed)->position, space.stage.view.value_or(space.stage.drawn).target);
    EXPECT_EQ(space.edits.roots().size(), 1U);
    rig.keys({KeyCode::Backspace});
    EXPECT_TRUE(rig.shows("assets/old"));

    fs::remove_all(rig.folder() / "boats");
    rig.move({600, 300});
    rig.frames(70);
    EXPECT_TRUE(rig.shows("assets/footer/boats: cannot be read: No such file or directory"));
    write("raft.gltf");
    rig.click("assets/path/");
    EXPECT_TRUE(rig.shows("assets/raft.gltf"));
}

TEST_F(AssetsPanelTest, SearchesAllFoldersAndTheStoreAndListsEachOnce) {
    write("boats/Ark.gltf");
    write("boats/old/dark.gltf");
    write("boats/raft.gltf");
    ASSERT_TRUE(succeeds(space.app.assets().load<Model>("boats/Ark.gltf")));
    space.app.assets().add("spark", box_mesh(glm::vec3(1)));
    AssetBrowser browser;
    browser.update(space, 0);
    browser.search = "ARK";
    browser.update(space, 0);
    EXPECT_THAT(catalog_names(browser.entries()), ElementsAre("boats/Ark.gltf", "spark", "boats/old/dark.gltf"));
    EXPECT_THAT(browser.caveat(), IsEmpty());

    rig.click("assets/(search)");
    rig.type("raft");
    EXPECT_TRUE(rig.shows("assets/boats/raft.gltf"));
    EXPECT_FALSE(rig.shows("assets/boats/Ark.gltf"));
}

TEST_F(AssetsPanelTest, DropsIntoTheHierarchy) {
    const Entity quay = *space.edits.create("Quay");
    write("ark.gltf");
    rig.drag(rig.middle("assets/ark.gltf"), rig.middle("hierarchy/Quay"));
    EXPECT_TRUE(world.has<ModelInstance>(space.selection.primary()));
    EXPECT_EQ(world.parent(space.selection.primary()), quay);
    rig.drag(rig.middle("assets/ark.gltf"), rig.find("hierarchy/Quay").low + glm::vec2(80, 2));
    EXPECT_THAT(space.edits.roots(), ElementsAre(space.selection.primary(), quay));
}

TEST_F(AssetsPanelTest, DropsAModelFileIntoTheView) {
    write("ark.gltf");
    const glm::vec2 pixel = rig.middle("viewport/picture") + glm::vec2(60, 50);
    rig.drag(rig.middle("assets/ark.gltf"), pixel);
    const Entity placed = space.selection.primary();
    ASSERT_TRUE(world.has<ModelInstance>(placed)) << last_message();
    const glm::vec2 size = space.stage.size;
    const View view = space.stage.view.value_or(space.stage.drawn);
    const glm::vec2 seen = view.project(world.get<Transform>(placed)->position, size.x / size.y).value();
    EXPECT_LT(glm::distance(space.stage.corner + seen * size, pixel), 2);
    EXPECT_EQ(space.edits.undo_label(), "Place ark");
}

TEST_F(AssetsPanelTest, ShowsWhyAnAssetFailedAndTriesAgain) {
    write("ark.gltf", "{");
    Assets& assets = space.app.assets();
    const AssetHold<Model> ark = assets.request<Model>("ark.gltf");
    space.touch();
    rig.click("assets/shelf/Models");
    EXPECT_TRUE(rig.shows("assets/ark.gltf/loading"));
    ASSERT_TRUE(succeeds(space.playback.play()));
    rig.frames(4);
    rig.click("assets/ark.gltf/failed");
    EXPECT_TRUE(rig.shows("assets/footer/" + assets.error(ark.handle()).substr(assets.root().native().size() + 1)));
    rig.double_click("assets/ark.gltf");
    EXPECT_THAT(last_message(), HasSubstr("ark.gltf"));
    EXPECT_EQ(world.entity_count(), 0U);

    write("ark.gltf");
    rig.double_click("assets/ark.gltf");
    EXPECT_EQ(world.entity_count(), 2U);
    EXPECT_FALSE(rig.shows("assets/ark.gltf/failed"));
}

TEST_F(AssetsPanelTest, OddNamesCanBePlacedSavedAndOpenedOrAreRefused) {
    for (const std::string name : {"100%s ###.gltf", "two\nlines.gltf", "\xFF\xC3.gltf", "船.gltf", "a\\b.gltf"}) {
        write(name);
        rig.double_click("assets/" + name);
    }
    EXPECT_THAT(last_message(), HasSubstr("backslash"));
    ASSERT_TRUE(succeeds(space.document.save()));
    ASSERT_TRUE(succeeds(space.document.open(space.document.path())));
    EXPECT_EQ(space.edits.roots().size(), 4U);
}

TEST_F(AssetsPanelTest, RefusesTheOpenSceneInItself) {
    ASSERT_TRUE(succeeds(space.document.save()));
    write_prefab("inner.scene.json", "Inner", "test.scene.json");
    write_prefab("outer.scene.json", "Outer", "inner.scene.json");
    fs::create_symlink("test.scene.json", rig.folder() / "alias.scene.json");
    rig.click("assets/tool/Refresh");
    EXPECT_TRUE(rig.shows("assets/test.scene.json/open"));
    for (const std::string name : {"test", "outer", "alias"}) {
        rig.double_click("assets/" + name + ".scene.json");
        EXPECT_EQ(last_message(), "cannot place " + name + ": test.scene.json would hold an instance of itself");
    }
    rig.click("assets/shelf/Prefabs");
    rig.drag(rig.middle("assets/inner.scene.json"), rig.middle("hierarchy/(space)"));
    EXPECT_THAT(last_message(), HasSubstr("cannot place inner"));
    EXPECT_EQ(world.entity_count(), 0U);
}

TEST_F(AssetsPanelTest, ReloadingUpdatesInstancesOrSaysWhyNot) {
    write_prefab("door.scene.json", "Oak");
    rig.double_click("assets/door.scene.json");
    space.selection.set(prefab_part(world, space.selection.primary(), "only"));
    write_prefab("door.scene.json", "Iron");
    EXPECT_TRUE(rig.shows("hierarchy/Oak"));
    rig.click("assets/tool/Reload prefabs");
    EXPECT_TRUE(rig.shows("hierarchy/Iron"));
    write("door.scene.json", "{");
    rig.click("assets/tool/Reload prefabs");
    EXPECT_EQ(space.messages().back().kind, Message::Kind::Failure);
    EXPECT_TRUE(rig.shows("hierarchy/Iron"));
}

TEST_F(AssetsPanelTest, SavesAnEntityAsAPrefabAtTheOriginAndReplacesNothing) {
    const Entity crane = world.spawn(Name{"Crane"}, Transform::at(4, 5, 6));
    world.spawn_child(crane, Name{"Hook"}, Transform::at(0, 1, 0));
    space.selection.set(crane);
    rig.frames();
    rig.click("assets/tool/Save as prefab");
    rig.click("assets/saving/Save");
    EXPECT_EQ(world.get<Transform>(crane)->position, glm::vec3(4, 5, 6));
    EXPECT_FALSE(space.edits.undo_label());

    rig.drag(rig.middle("assets/Crane.scene.json"), rig.middle("hierarchy/(space)"));
    ASSERT_TRUE(succeeds(space.edits.rename(space.selection.primary(), "Instance")));
    const Entity part = *world.children(space.selection.primary()).begin();
    ASSERT_TRUE(world.has<PrefabPart>(part));
    EXPECT_EQ(world.get<Transform>(part)->position, glm::vec3(0));
    EXPECT_EQ(world.get<Transform>(*world.children(part).begin())->position, glm::vec3(0, 1, 0));

    rig.frames();
    rig.click("hierarchy/Crane/arrow");
    rig.drag(rig.middle("hierarchy/Hook"), rig.middle("assets/Crane.scene.json"));
    rig.frames(3);
    rig.type("Crane");
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(last_message(), "Crane.scene.json exists already");
    EXPECT_TRUE(rig.shows("assets/saving/name"));
    for (const char* const name : {"", "../up", ".hidden", "test"})
        EXPECT_FALSE(save_as_prefab(space, crane, rig.folder(), name)) << name;
}

} // namespace
} // namespace orrery::editor
