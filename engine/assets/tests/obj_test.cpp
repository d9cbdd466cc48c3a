#include "model_fixture.h"

#if ORRERY_WITH_IMAGES
#include "picture_fixture.h"
#endif

#include <thread>

namespace orrery::testing {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Obj : public ModelTest {
protected:
    detail::ModelContents load(const std::string& text) const { return read("model.obj", text); }
    std::string refused(const std::string& text) const { return refusal("model.obj", text); }

    /// A triangle whose material has these statements.
    detail::ModelContents painted(const std::string& statements) const {
        folder.write("paint.mtl", "newmtl Material #1\n" + statements);
        return load("mtllib paint.mtl\nusemtl Material #1\n" + corners + "f 1 2 3");
    }

    const std::string corners = "v 0 0 0\nv 2 0 0\nv 2 1 0\n";
};

TEST_F(Obj, AnOpacityOfZeroIsTakenAsOpaqueWithAWarning) {
    const auto model = painted("Kd 1 0 0\nd 0.000000\n");
    const Material& material = model.materials.at(model.meshes.at(0).primitives.at(0).material.index());
    EXPECT_TRUE(material.base_color.a == 1 && material.alpha_mode == AlphaMode::Opaque);
    EXPECT_THAT(model.warnings, ::testing::ElementsAre(HasSubstr("opacity of 0")));
}

TEST_F(Obj, PolygonsBecomeIndexedTrianglesWithTheOriginOfUvAtTheTop) {
    const auto model =
        load("o Wall\n" + corners + "v 0 1 0\nvt 0 0\nvt 1 0.25\nvn 0 0 2\nf 1/1/1 2/1/1 3/2/1 -1/-1/-1");
    ASSERT_EQ(model.nodes.size(), 1);
    EXPECT_EQ(model.nodes[0].name, "Wall");
    EXPECT_EQ(model.nodes[0].transform, Transform{});
    EXPECT_EQ(model.meshes.at(0).bounds, (Box{{0, 0, 0}, {2, 1, 0}}));
    const Primitive& wall = model.meshes[0].primitives.at(0);
    ASSERT_EQ(wall.positions.size(), 4);
    ASSERT_EQ(wall.indices.size(), 6);
    EXPECT_THAT(wall.normals, Each(near(0, 0, 1)));
    for (std::size_t vertex = 0; vertex < 4; ++vertex) {
        EXPECT_THAT(wall.texcoords.at(0)[vertex], wall.positions[vertex].y == 0 ? near(0, 1) : near(1, 0.75));
    }
    for (std::size_t first : {0, 3}) {
        const auto corner = [&](std::size_t index) { return wall.positions[wall.indices[first + index]]; };
        EXPECT_THAT(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), near(0, 0, 2));
    }
    EXPECT_EQ(model.materials.at(wall.material.index()).metallic, 0);
    EXPECT_THAT(model.warnings, IsEmpty());
    EXPECT_THAT(model.files, IsEmpty());
}

TEST_F(Obj, LinesAndPointsArePrimitivesOfTheirOwn) {
    const auto model = load(corners + "f 1 2 3\nl 1 2 3\np 3");
    const std::vector<Primitive>& parts = model.meshes.at(0).primitives;
    ASSERT_EQ(parts.size(), 3);
    EXPECT_EQ(parts[1].mode, PrimitiveMode::Lines);
    EXPECT_THAT(parts[1].indices, ElementsAre(0, 1, 1, 2));
    EXPECT_EQ(parts[2].mode, PrimitiveMode::Points);
    EXPECT_THAT(parts[2].positions, ElementsAre(near(2, 1, 0)));
}

TEST_F(Obj, BareVerticesAreACloudOfPoints) {
    for (const std::string start : {"", "o Scan\n"}) {
        const auto model = load(start + "v 0 0 0 1 0 0\nv 1 2 3 0 0 1");
        const Primitive& cloud = model.meshes.at(model.nodes.at(0).mesh.index()).primitives.at(0);
        EXPECT_EQ(cloud.mode, PrimitiveMode::Points);
        EXPECT_THAT(cloud.positions, ElementsAre(near(0, 0, 0), near(1, 2, 3)));
        EXPECT_THAT(cloud.colors.at(0), ElementsAre(near(1, 0, 0, 1), near(0, 0, 1, 1)));
    }
}

TEST_F(Obj, VertexColoursBecomeLinear) {
    const auto model = load("v 0 0 0 1 0.5 0\nv 1 0 0\nv 0 1 0 0 0 1 0.5\nf 1 2 3");
    EXPECT_THAT(model.meshes.at(0).primitives.at(0).colors.at(0),
                ElementsAre(near(1, 0.21404, 0, 1), near(1, 1, 1, 1), near(0, 0, 1, 1)));
}

TEST_F(Obj, SpellingMakesNoDifference) {
    for (const char* text :
         {"\xEF\xBB\xBFv 0 0 0\r\nv 2 0 0\r\nv 2 1 0\r\nf 1 2 3\r\n", "v 0 0 0\rv 2 0 0\rv 2 1 0\rf 1 2 3",
          "  v\t0 -0 0 #one\n\n\tv +2. 0 .0 1\nv 2E0 \\\n 1 0 \nf  1 2\\\r\n3 # all\n\x1A",
          "f 1 2 3\nv 0 0 0\nv 2 0 0\nv 2 1 0"}) {
        EXPECT_THAT(load(text).meshes.at(0).primitives.at(0).positions,
                    ElementsAre(near(0, 0, 0), near(2, 0, 0), near(2, 1, 0)))
            << text;
    }
}

TEST_F(Obj, AnErrorNamesItsLine) {
    EXPECT_THAT(refused(corners + "f 1 2 4\nf 1 2 3"), HasSubstr("line 4: there is no vertex 4; the file has 3"));
    EXPECT_THAT(refused(corners + "f 0 1 2"), HasSubstr("line 4: there is no vertex 0"));
    EXPECT_THAT(refused(corners + "f 1 2 -4"), HasSubstr("there is no vertex -4"));
    EXPECT_THAT(refused(corners + "vn 0 0 1\nf 1//1 2//1 3//2"), HasSubstr("there is no normal 2"));
    EXPECT_THAT(refused(corners + "f 1 2"), HasSubstr("needs at least 3 vertices"));
    EXPECT_THAT(refused(corners + "f 1 2 x"), HasSubstr("\"x\" is not a corner"));
    EXPECT_THAT(refused(corners + "v 1 2"), HasSubstr("line 4: a vertex has 3 numbers"));
    EXPECT_THAT(refused("\r\nv 1,5 2 3"), HasSubstr("line 2: \"1,5\" is not a finite number; write a decimal point"));
    for (const std::string number : {"nan", "inf", "1e39", "1e999"}) {
        EXPECT_THAT(refused("v 0 0 " + number), HasSubstr("is not a finite number"));
    }
    EXPECT_THAT(refused("# Exported\no Nothing\n"), HasSubstr("it has no vertices"));
    EXPECT_THAT(refused(std::string("\xFF\xFEv\0 \0", 6)), HasSubstr("save it as UTF-8"));
}

TEST_F(Obj, IndicesIntoAListThatIsAbsentAreDroppedWithAWarning) {
    const auto model = load(corners + "vn 0 0 1\nf 1/1/1 2/2/1 3/3/1");
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("line 5: there is no texture coordinate 3")));
    EXPECT_THAT(model.meshes.at(0).primitives.at(0).normals, ElementsAre(near(0, 0, 1), near(0, 0, 1), near(0, 0, 1)));
    EXPECT_THAT(model.meshes[0].primitives[0].texcoords, IsEmpty());
}

TEST_F(Obj, ShadingThatIsNotFiniteIsZeroWithAWarning) {
    const auto model = load(corners + "vn -1.#IND00 nan 0\nf 1//1 2//1 3//1");
    EXPECT_THAT(model.meshes.at(0).primitives.at(0).normals, ElementsAre(near(0, 0, 0), near(0, 0, 0), near(0, 0, 0)));
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("not finite are read as zero")));
}

TEST_F(Obj, EachMaterialOfAnObjectIsAPrimitive) {
    folder.write("first one.mtl", "newmtl Unused\nnewmtl Glass\nKd 0 0.5 1\nd 0.25\nNs 30\nKe 1 2 3");
    folder.write("second.mtl", "\xEF\xBB\xBFnewmtl Steel\r\n\tPm 1\r\n\tPr 0.125\r\n");
    const auto model = load("mtllib first one.mtl second.mtl\n" + corners +
                            "o A\nusemtl Glass\nf 1 2 3\nusemtl Steel\nf 3 2 1\no B\nf 1 2 3");
    ASSERT_EQ(model.materials.size(), 2);
    const auto material = [&](int mesh, int part) {
        return model.materials.at(model.meshes.at(mesh).primitives.at(part).material.index());
    };
    EXPECT_THAT(material(0, 0).base_color, near(0, 0.5, 1, 0.25));
    EXPECT_EQ(material(0, 0).alpha_mode, AlphaMode::Blend);
    EXPECT_EQ(material(0, 0).roughness, 0.5F);
    EXPECT_EQ(material(0, 0).metallic, 0);
    EXPECT_THAT(material(0, 0).emissive, near(1, 2, 3));
    EXPECT_EQ(material(0, 1).alpha_mode, AlphaMode::Opaque);
    EXPECT_EQ(material(0, 1).metallic, 1);
    EXPECT_EQ(material(0, 1).roughness, 0.125F);
    EXPECT_EQ(material(1, 0).name, "Steel");
    EXPECT_THAT(model.files, ElementsAre(folder.path() / "first one.mtl", folder.path() / "second.mtl"));
}

TEST_F(Obj, WhatIsMissingIsAWarningAndIsListed) {
    const auto bare = load("mtllib gone.mtl\nusemtl Red\n" + corners + "f 1 2 3");
    EXPECT_THAT(bare.warnings, ElementsAre(HasSubstr("model.obj: mtllib: \"gone.mtl\" cannot be found")));
    EXPECT_THAT(bare.files, Contains(folder.path() / "gone.mtl"));

    const auto model = painted("Kd 1 0 0\nmap_Kd gone.png");
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("material \"Material #1\": \"gone.png\" cannot be found")));
    EXPECT_THAT(model.files, Contains(folder.path() / "gone.png"));
    EXPECT_THAT(model.materials.at(0).base_color, near(1, 0, 0, 1));
}

TEST_F(Obj, LimitsHold) {
    limits = {.file_bytes = 200};
    EXPECT_THAT(painted(std::string(150, '\n')).warnings, ElementsAre(HasSubstr("\"paint.mtl\" is too large")));
    limits = {.file_references = 1};
    EXPECT_THAT(refused("mtllib a.mtl\nmtllib b.mtl\n" + corners + "f 1 2 3"), HasSubstr("too many files"));
    limits = {.list_length = 1};
    EXPECT_THAT(refused(corners + "o A\nf 1 2 3\no B\nf 1 2 3"), HasSubstr("too many nodes"));
    limits = {.decoded_bytes = 150};
    EXPECT_THAT(refused(corners + "f 1 2 3\nf 1 2 3"), HasSubstr("line 5: the decoded data is too large"));
}

TEST_F(Obj, LoadsOnSeveralThreadsAtOnce) {
    painted("Kd 1 0 0");
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
        thread =
            std::jthread([&] { EXPECT_EQ(read_path(folder.path() / "model.obj").materials.at(0).base_color.g, 0); });
    }
}

TEST_F(Obj, ArrivesInTheStore) {
    painted("Kd 1 0 0");
    Assets assets(folder.path());
    const Result<Handle<Model>> model = assets.load_model("model.obj");
    ASSERT_TRUE(model);
    const Mesh* const mesh = assets.get(assets.get(*model)->nodes.at(0).mesh);
    EXPECT_EQ(assets.name(mesh->primitives.at(0).material), "model.obj#material/0");
}

#if ORRERY_WITH_IMAGES
TEST_F(Obj, TexturesAreFoundFromThePathsOfOtherMachines) {
    folder.write("Maps/Old Wall.png", png_of({Pixel(1)}));
    folder.write("beside.png", png_of({Pixel(2)}));
    folder.write("textures/below.png", png_of({Pixel(3)}));
    const std::pair<const char*, std::uint8_t> cases[] = {
        {R"(Maps\Old Wall.png)", 1},    {"maps/OLD WALL.PNG", 1}, {R"(C:\art\Maps\Old Wall.png)", 1},
        {"/home/artist/beside.png", 2}, {R"("beside.png")", 2},   {R"(D:\below.png)", 3}};
    for (const auto& [path, value] : cases) {
        const auto model = painted(std::string("Kd 0 0 0\nmap_Kd -clamp on ") + path);
        EXPECT_THAT(model.warnings, IsEmpty());
        const Material& material = model.materials.at(0);
        EXPECT_THAT(model.images.at(material.base_color_texture.image.index()).pixels, ElementsAre(Pixel(value)))
            << path;
        EXPECT_EQ(material.base_color_texture.sampler.wrap_u, TextureSampler::Wrap::ClampToEdge);
        EXPECT_EQ(material.base_color, glm::vec4(1));
    }

    folder.write("Maps/own.mtl", "newmtl A\nmap_Kd Old Wall.png");
    EXPECT_EQ(load("mtllib Maps\\own.mtl\nusemtl A\n" + corners + "f 1 2 3").images.at(0).width, 1);
}

TEST_F(Obj, SeparateMapsArePackedAsMaterialsWantThem) {
    folder.write("colour.png", png_of({{10, 20, 30, 255}}));
    folder.write("grey.png", png_of({{40, 40, 40, 255}, {50, 50, 50, 255}}));
    folder.write("metal.png", png_of({{60, 60, 60, 255}}));
    const auto model =
        painted("map_Kd colour.png\nmap_d grey.png\nmap_Pr grey.png\nmap_Pm metal.png\nmap_Ke metal.png");
    const Material& material = model.materials.at(0);
    const auto pixels = [&](const MaterialTexture& texture) { return model.images.at(texture.image.index()).pixels; };
    EXPECT_THAT(pixels(material.base_color_texture), ElementsAre(Pixel(10, 20, 30, 40), Pixel(10, 20, 30, 50)));
    EXPECT_THAT(pixels(material.metallic_roughness_texture),
                ElementsAre(Pixel(255, 40, 60, 255), Pixel(255, 50, 60, 255)));
    EXPECT_EQ(material.alpha_mode, AlphaMode::Blend);
    EXPECT_EQ(glm::vec3(material.metallic, material.roughness, material.emissive.r), glm::vec3(1));

    EXPECT_TRUE(painted("map_Bump -bm 1 colour.png").materials.at(0).normal_texture.image);
    const auto heights = painted("bump grey.png");
    EXPECT_FALSE(heights.materials.at(0).normal_texture.image);
    EXPECT_THAT(heights.warnings, ElementsAre(HasSubstr("holds heights")));
}
#endif

} // namespace
} // namespace orrery::testing
