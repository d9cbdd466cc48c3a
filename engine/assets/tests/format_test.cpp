// Telling formats apart, and what a build without one says.

#include "model_fixture.h"
#include "read_image.h"

namespace orrery::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

using ModelFormat = ModelTest;

constexpr const char* triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

TEST_F(ModelFormat, ThatIsUnknownIsToldWhichAreRead) {
    EXPECT_THAT(refusal("part.stl", "solid part\n"), AllOf(HasSubstr(".glb"), HasSubstr(".fbx"), HasSubstr(".obj")));
    EXPECT_THAT(refusal("page.gltf", "<html>"), HasSubstr("neither a JSON object nor a GLB header"));
    for (const char* name : {"a.obj", "a.fbx"}) {
        EXPECT_THAT(refusal(name, ""), HasSubstr("is empty"));
        EXPECT_THAT(refusal(name, "version https://git-lfs.github.com/spec/v1"), HasSubstr("Git LFS pointer"));
    }
}

TEST_F(ModelFormat, IsTakenFromContentBeforeName) {
    EXPECT_EQ(read("really glb.fbx", GltfWriter().glb(R"("nodes":[{},{}])")).nodes.size(), 2);
    EXPECT_EQ(read("really gltf.obj", GltfWriter().json(R"("nodes":[{},{}])")).nodes.size(), 2);
#if ORRERY_WITH_ASSIMP
    EXPECT_EQ(read("LOUD.OBJ", std::string("s off\n") + triangle).meshes.size(), 1);
    EXPECT_EQ(read("nameless", std::string("# Notes\n") + triangle).meshes.size(), 1);
    EXPECT_THAT(refusal("page.FBX", "<html>"), HasSubstr("is not FBX"));
    EXPECT_THAT(refusal("page.obj", "<html>"), HasSubstr("is not OBJ"));
#endif
}

TEST_F(ModelFormat, GltfListsEachFileThatItReadOrLookedFor) {
    GltfWriter writer;
    writer.triangle();
    folder.write("models/data.bin", writer.binary);
    const std::filesystem::path root = canonical(folder.path());
    folder.write(
        "models/a.gltf",
        writer.json(R"("images":[{"uri":"../art/gone.png"},{"uri":"./data.bin"},{"uri":"data:,"}])", "data.bin"));
    EXPECT_THAT(read_path(root / "models/a.gltf").files,
                UnorderedElementsAre(root / "models/data.bin", root / "art/gone.png"));
}

#if !ORRERY_WITH_ASSIMP
TEST_F(ModelFormat, ThatIsLeftOutNamesItsOption) {
    EXPECT_THAT(refusal("a.obj", triangle), HasSubstr("-DORRERY_WITH_ASSIMP=ON"));
    EXPECT_THAT(refusal("a.fbx", "Kaydara FBX Binary"), HasSubstr("-DORRERY_WITH_ASSIMP=ON"));
}
#endif

#if !ORRERY_WITH_IMAGES
TEST_F(ModelFormat, PicturesThatAreLeftOutNameTheirOptionIfPixelsAreWanted) {
    const std::filesystem::path file = folder.write("a.png", "\x89PNG");
    EXPECT_THAT(detail::read_image(file, {}).error().message, HasSubstr("-DORRERY_WITH_IMAGES=ON"));
    EXPECT_TRUE(detail::read_image(file, {.decode_images = false}));
}
#endif

} // namespace
} // namespace orrery::testing
