#include "level.h"

#include <orrery/scene/detail/update_assets.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/testing/allocations.h>

namespace orrery {
namespace {

using detail::update_assets;
using namespace fixtures;
using ChangeKind = AssetChanged::Kind;

struct Sound {};

struct Cue {
    float volume = 1;
    std::optional<Handle<Sound>> sound;
};

struct Playlist {
    std::vector<Cue> cues;
    std::array<Handle<Sound>, 2> pair;
};

class UpdateAssets : public ::testing::Test {
public:
    UpdateAssets() {
        world.schemas().add<Cue>("Cue").field(1, "volume", &Cue::volume).field(2, "sound", &Cue::sound);
        world.schemas().add<Playlist>("Playlist").field(1, "cues", &Playlist::cues).field(2, "pair", &Playlist::pair);
        assets.set_loader<Sound>([](LoadContext&) { return Sound{}; });
        assets.set_unload_period(2);
        write_model(3, 1);
    }

    /// A chain of nodes, each with one triangle.
    void write_model(int nodes, float height) const {
        const float corners[] = {0, 0, 0, 1, 0, 0, 0, height, 0};
        folder.write("m.bin", {reinterpret_cast<const char*>(corners), sizeof corners});
        std::string chain;
        for (int node = 1; node < nodes; ++node) chain += R"({"mesh":0,"children":[)" + std::to_string(node) + "]},";
        folder.write("m.gltf", R"({"asset":{"version":"2.0"},"buffers":[{"byteLength":36,"uri":"m.bin"}],
            "bufferViews":[{"buffer":0,"byteLength":36}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
            "accessors":[{"bufferView":0,"type":"VEC3","componentType":5126,"count":3}],"nodes":[)" +
                                   chain + R"({"mesh":0}]})");
    }

    void write_door(const std::string& fields) const {
        folder.write("door.scene.json",
                     R"({"entities": [{"id": "panel", "components": {"Health": {)" + fields + "}}}]}");
    }

    /// The kinds of change over enough ticks for all that is under way.
    std::vector<ChangeKind> settle() {
        std::vector<ChangeKind> kinds;
        for (int round = 0; round < 6; ++round) {
            assets.wait_for_io();
            for (const AssetChanged& change : update_assets(world, ++tick)) kinds.push_back(change.kind);
        }
        return kinds;
    }

    testing::TemporaryFolder folder;
    Level level{folder};
    World& world = level.world;
    Assets& assets = world.resource<Assets>();
    std::uint64_t tick = 0;
};

TEST_F(UpdateAssets, KeepsWhatComponentsAndResourcesNameWithoutAllocating) {
    const auto sound = [&](const char* name) { return assets.request<Sound>(name).handle(); };
    world.spawn(Playlist{});
    const Entity player =
        world.spawn(Playlist{.cues = {{}, {.sound = sound("nested")}}, .pair = {{{}, sound("pair")}}});
    const Entity shape = world.spawn(MeshInstance{assets.request<Mesh>("m.gltf#mesh/0").handle()});
    world.set_active(shape, false);
    world.set_resource(Cue{.sound = sound("resource")});
    const Handle<Sound> unnamed = sound("unnamed");
    settle();
    EXPECT_EQ(assets.all<Sound>().size(), 3);
    EXPECT_EQ(assets.state(unnamed), LoadState::Absent);
    EXPECT_TRUE(assets.find<Model>("m.gltf"));
    EXPECT_EQ(testing::count_allocations([&] {
                  for (int count = 0; count < 10; ++count) update_assets(world, ++tick);
              }),
              0);

    world.destroy(player);
    EXPECT_THAT(settle(), ElementsAre(ChangeKind::Unloaded, ChangeKind::Unloaded));
    world.destroy(shape);
    world.remove_resource<Cue>();
    settle();
    EXPECT_EQ(assets.size(), 0);
}

TEST_F(UpdateAssets, GivesBoundsToMeshesThatArriveOrChange) {
    ASSERT_TRUE(succeeds(assets.watch(true)));
    const Entity shape =
        world.spawn(Transform::at(0, 10, 0), MeshInstance{assets.request<Mesh>("m.gltf#mesh/0").handle()});
    const Entity other = world.spawn(MeshInstance{assets.add("other", Mesh{})});
    update_assets(world, ++tick);
    EXPECT_EQ(world.get<Bounds>(shape)->max.y, 1);
    write_model(3, 5);
    settle();
    world.propagate();
    EXPECT_NEAR(world.get<WorldBounds>(shape)->max.y, 15, 1e-3);
    EXPECT_FALSE(world.has<Bounds>(other));
}

TEST_F(UpdateAssets, AnInstanceKeepsItsEntitiesWhenItsModelShrinksOrGrows) {
    ASSERT_TRUE(succeeds(assets.watch(true)));
    const Entity instance = *spawn_model(world, *assets.load_model("m.gltf"));
    const std::vector<Entity> parts = model_parts(world, instance);
    write_model(1, 1);
    settle();
    EXPECT_TRUE(model_parts(world, instance) == std::vector{parts[0]});
    write_model(4, 1);
    settle();
    EXPECT_TRUE(model_parts(world, instance) == (std::vector{parts[0], parts[1], parts[2], Entity{}}));
}

TEST_F(UpdateAssets, AChangedPrefabUpdatesItsInstancesAndABrokenOneDoesNot) {
    write_door(R"("points": 1, "armour": 1)");
    const Handle<Prefab> door = *load_prefab(world, "door.scene.json");
    const Entity panel = prefab_part(world, *spawn_prefab(world, door), "panel");
    world.edit<Health>(panel)->armour = 9;
    ASSERT_TRUE(succeeds(assets.watch(true)));

    write_door("broken");
    EXPECT_THAT(settle(), ElementsAre(ChangeKind::ReloadFailed));
    EXPECT_THAT(assets.error(door), HasSubstr("door.scene.json"));
    EXPECT_EQ(world.get<Health>(panel)->points, 1);
    write_door(R"("points": 2, "armour": 2)");
    EXPECT_THAT(settle(), ElementsAre(ChangeKind::Reloaded));
    EXPECT_EQ(world.get<Health>(panel)->points, 2);
    EXPECT_EQ(world.get<Health>(panel)->armour, 9);
    EXPECT_EQ(assets.version(door), 1);
}

TEST_F(UpdateAssets, ASaveHoldsAssetsThatAreLoadingOrHaveFailed) {
    const Entity failed = world.spawn(MeshInstance{assets.request<Mesh>("none.glb#mesh/0").handle()});
    settle();
    const Entity loading = world.spawn(MeshInstance{assets.request<Mesh>("m.gltf#mesh/0").handle()});
    const std::uint64_t saved_hash = state_hash(world);
    const std::filesystem::path files[] = {folder.path() / "save.json", folder.path() / "save.bin"};
    for (const auto& file : files) ASSERT_TRUE(succeeds(detail::save_world(world, file)));
    update_assets(world, tick + 1);

    for (const auto& file : files) {
        Level later(folder);
        ASSERT_TRUE(succeeds(detail::restore_world(later.world, *SceneFile::read(file, later.world.schemas()))));
        EXPECT_EQ(state_hash(later.world), saved_hash);
        update_assets(later.world, tick + 1);
        EXPECT_EQ(state_hash(later.world), state_hash(world));
        const Assets& store = later.world.resource<Assets>();
        EXPECT_EQ(store.state(later.world.get<MeshInstance>(loading)->mesh), LoadState::Ready);
        EXPECT_THAT(store.error(later.world.get<MeshInstance>(failed)->mesh), HasSubstr("none.glb: cannot be read"));
    }
    EXPECT_THAT(level.save("level.scene.json"), AllOf(HasSubstr("none.glb#mesh/0"), HasSubstr("m.gltf#mesh/0")));
}

TEST_F(UpdateAssets, AReloadedMeshIsBoundedAroundAllItsCopies) {
    ASSERT_TRUE(succeeds(assets.watch(true)));
    const Entity entity = world.spawn(MeshInstance{assets.request<Mesh>("m.gltf#mesh/0").handle()},
                                      MeshCopies{{Affine{}, Transform::at(10, 0, 0).matrix()}});
    settle();
    EXPECT_EQ(world.get<Bounds>(entity)->max, glm::vec3(11, 1, 0));
    write_model(3, 4);
    settle();
    EXPECT_EQ(world.get<Bounds>(entity)->max, glm::vec3(11, 4, 0));
}

} // namespace
} // namespace orrery
