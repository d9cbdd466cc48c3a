#include "gltf_fixture.h"

#include <orrery/assets/detail/inventory.h>
#include <orrery/assets/shapes.h>
#include <orrery/core/hash.h>

namespace orrery::testing {
namespace {

using ::testing::HasSubstr;

TEST(Assets, HandlesResolveOnlyToTheirOwnLivingAsset) {
    Assets assets;
    const Handle<int> number = assets.add("number", 7);
    const Handle<std::string> text = assets.add("text", std::string("seven"));
    EXPECT_NE(number.bits(), text.bits());
    EXPECT_EQ(*assets.get(number), 7);
    EXPECT_EQ(assets.find<std::string>("text"), text);
    EXPECT_EQ(assets.name(text), "text");

    const Handle<float> mistyped(number.bits());
    EXPECT_EQ(assets.get(mistyped), nullptr);
    EXPECT_FALSE(assets.remove(mistyped));
    EXPECT_FALSE(assets.find<float>("number"));
    EXPECT_EQ(assets.get(Handle<int>{}), nullptr);

    EXPECT_TRUE(assets.remove(number));
    EXPECT_FALSE(assets.remove(number));
    EXPECT_EQ(assets.add("other", 8).index(), number.index());
    EXPECT_EQ(assets.get(number), nullptr);
    EXPECT_EQ(assets.name(number), "");
    EXPECT_FALSE(assets.find<int>("number"));
    EXPECT_EQ(assets.stable_id(number.bits()), 0);
    EXPECT_EQ(assets.stable_id(Handle<int>{}.bits()), 0);
}

TEST(Assets, ListsATypeByItsKeyInOrderOfName) {
    Assets assets;
    const Handle<int> second = assets.add("b", 2);
    const Handle<int> first = assets.add("a", 1);
    assets.add("text", std::string("three"));
    EXPECT_EQ(detail::ready_of_type(assets, type_key<int>), (std::vector{first.bits(), second.bits()}));
    EXPECT_TRUE(detail::ready_of_type(assets, type_key<float>).empty());
}

TEST(Assets, AddressesSurviveGrowthAndAMoveOfTheStore) {
    Assets assets;
    const Handle<int> first = assets.add("first", 1);
    const int* address = assets.get(first);
    const std::string_view name = assets.name(first);
    for (int number = 0; number < 1000; ++number) assets.add(std::to_string(number), number);
    const Assets moved = std::move(assets);
    EXPECT_EQ(moved.get(first), address);
    EXPECT_EQ(name, "first");
}

TEST(Assets, ARepeatedNameReplacesTheAsset) {
    Assets assets;
    const Handle<int> first = assets.add("name", 1);
    EXPECT_EQ(assets.add("name", 2), first);
    EXPECT_EQ(*assets.get(first), 2);

    const Handle<float> other = assets.add("name", 3.0F);
    EXPECT_EQ(assets.get(first), nullptr);
    EXPECT_EQ(*assets.get(other), 3);
    EXPECT_EQ(assets.size(), 1);
}

class LoadModel : public GltfTest {
protected:
    LoadModel() {
        file.triangle();
        for (const char* name : {"ships/a.glb", "b.glb", "moved/ships/a.glb"}) folder.write(name, file.glb(plain_mesh));
    }
};

TEST_F(LoadModel, EverySpellingOfAPathGivesOneHandle) {
    std::filesystem::create_directory_symlink(folder.path() / "ships", folder.path() / "moved/link");
    const Handle<Model> model = *assets.load_model("ships/a.glb");
    EXPECT_EQ(*assets.load_model("./ships//a.glb"), model);
    EXPECT_EQ(*assets.load_model("moved/../ships/a.glb"), model);
    EXPECT_EQ(*assets.load_model("moved/link/../ships/a.glb"), model);
    EXPECT_EQ(*assets.load_model(folder.path() / "ships/a.glb"), model);
    EXPECT_EQ(assets.size(), 2);
}

TEST_F(LoadModel, StableIdsIgnoreLoadOrderAndWhereTheRootLies) {
    Assets elsewhere(folder.path() / "moved/");
    ASSERT_TRUE(assets.load_model("b.glb"));
    for (Assets* store : {&assets, &elsewhere}) {
        const Handle<Model> model = *store->load_model(store->root() / "ships/a.glb");
        EXPECT_EQ(store->stable_id(model.bits()), hash_name("ships/a.glb"));
        EXPECT_EQ(store->stable_id(store->get(model)->meshes[0].bits()), hash_name("ships/a.glb#mesh/0"));
    }
    EXPECT_EQ(elsewhere.name(*elsewhere.load_model(folder.path() / "b.glb")), "../b.glb");
}

TEST_F(LoadModel, RemovingAModelRemovesItsParts) {
    const Handle<Model> model = *assets.load_model("b.glb");
    const Handle<Mesh> mesh = assets.get(model)->meshes[0];
    EXPECT_TRUE(assets.remove(model));
    EXPECT_EQ(assets.get(mesh), nullptr);
    EXPECT_EQ(assets.size(), 0);
    EXPECT_NE(*assets.load_model("b.glb"), model);
}

TEST_F(LoadModel, NeverTakesTheNameOfAnotherAsset) {
    const Handle<int> squatter = assets.add("b.glb#mesh/0", 1);
    EXPECT_THAT(assets.load_model("b.glb").error().message, HasSubstr("already named \"b.glb#mesh/0\""));
    EXPECT_EQ(*assets.get(squatter), 1);
    EXPECT_EQ(assets.size(), 1);

    ASSERT_TRUE(assets.load_model("ships/a.glb"));
    assets.set_root(folder.path() / "moved");
    EXPECT_THAT(assets.load_model("ships/a.glb").error().message, HasSubstr("already named \"ships/a.glb\""));
}

TEST_F(LoadModel, AMissingFileOrAFolderIsAnError) {
    EXPECT_THAT(assets.load_model("none.glb").error().message, HasSubstr("none.glb: cannot be read"));
    EXPECT_THAT(assets.load_model("ships").error().message, HasSubstr("is a folder"));
    EXPECT_THAT(assets.load_model("").error().message, HasSubstr("is a folder"));
}

TEST(Shapes, AreClosedAndFaceOutwards) {
    const auto volume = [](const Mesh& mesh) {
        const Primitive& primitive = mesh.primitives.front();
        float sum = 0;
        for (std::size_t at = 0; at < primitive.indices.size(); at += 3) {
            const auto corner = [&](std::size_t number) { return primitive.positions[primitive.indices[at + number]]; };
            sum += glm::dot(corner(0), glm::cross(corner(1), corner(2))) / 6;
            EXPECT_GT(glm::dot(glm::cross(corner(1) - corner(0), corner(2) - corner(0)),
                               primitive.normals[primitive.indices[at]]),
                      0);
        }
        return sum;
    };
    EXPECT_FLOAT_EQ(volume(box_mesh({1, 2, 3})), 6);
    EXPECT_NEAR(volume(sphere_mesh(2)), 33.5F, 0.6F);
}

} // namespace
} // namespace orrery::testing
