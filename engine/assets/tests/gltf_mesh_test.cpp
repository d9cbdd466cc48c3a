// Meshes, materials and images.

#include "gltf_fixture.h"

#include <limits>

namespace orrery::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

using GltfMesh = GltfTest;
using GltfMaterial = GltfTest;

std::string mesh_with(const std::string& attributes, const std::string& members = "") {
    return R"("meshes":[{"primitives":[{"attributes":{)" + attributes + "}" + members + "}]}]";
}

TEST_F(GltfMesh, KeepsEveryAttributeAndSet) {
    file.data<std::int16_t>("VEC3", {-5, 6, 7}, R"("min":[0,0,0],"max":[0,0,0])");
    file.data<std::int8_t>("VEC3", {0, -127, 0}, R"("normalized":true)");
    file.data("VEC4", {1, 0, 0, -1});
    file.data<std::uint16_t>("VEC2", {3, 4});
    file.data<std::uint8_t>("VEC3", {255, 51, 0});
    file.data<std::uint16_t>("VEC4", {300, 1, 2, 3});
    file.data<std::uint8_t>("VEC4", {204, 51, 0, 0}, R"("normalized":true)");
    const Model& model = load(mesh_with(R"("POSITION":0,"NORMAL":1,"TANGENT":2,"TEXCOORD_1":3,"COLOR_0":4,"COLOR_1":2,
        "JOINTS_0":5,"WEIGHTS_0":6,"JOINTS_1":5,"WEIGHTS_1":6,"_HEAT":3,"COLOR_X":3)"));
    const Primitive& primitive = primitive_of(model);
    EXPECT_THAT(primitive.positions, ElementsAre(glm::vec3(-5, 6, 7)));
    EXPECT_THAT(primitive.normals, ElementsAre(glm::vec3(0, -1, 0)));
    EXPECT_THAT(primitive.tangents, ElementsAre(glm::vec4(1, 0, 0, -1)));
    EXPECT_THAT(primitive.texcoords, ElementsAre(IsEmpty(), ElementsAre(glm::vec2(3, 4))));
    EXPECT_EQ(primitive.colors.at(0).front(), glm::vec4(1, 0.2F, 0, 1));
    EXPECT_EQ(primitive.colors.size(), 2);
    EXPECT_EQ(primitive.joints.at(1).front(), glm::u16vec4(300, 1, 2, 3));
    EXPECT_EQ(primitive.weights.at(1).front(), glm::vec4(0.8F, 0.2F, 0, 0));
    EXPECT_EQ(primitive.mode, PrimitiveMode::Triangles);
    EXPECT_FALSE(primitive.material);
    EXPECT_EQ(mesh_of(model).joint_count, 301);
    EXPECT_EQ(mesh_of(model).bounds, (Box{{-5, 6, 7}, {-5, 6, 7}}));
    EXPECT_THAT(model.warnings, IsEmpty());
}

TEST_F(GltfMesh, KeepsEveryModeAndIndexWidth) {
    file.triangle();
    file.data<std::uint8_t>("SCALAR", {2, 0, 1});
    file.data<std::uint16_t>("SCALAR", {2, 0, 1});
    file.data<std::uint32_t>("SCALAR", {2, 0, 1});
    using enum PrimitiveMode;
    int code = 0;
    for (const PrimitiveMode mode : {Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan}) {
        const std::string members =
            R"(,"mode":)" + std::to_string(code) + R"(,"indices":)" + std::to_string(1 + code % 3);
        const Primitive& primitive = primitive_of(load(mesh_with(R"("POSITION":0)", members)));
        EXPECT_EQ(primitive.mode, mode);
        EXPECT_THAT(primitive.indices, ElementsAre(2, 0, 1));
        ++code;
    }
}

TEST_F(GltfMesh, MorphWeightsComeFromTheNodeThenTheMeshThenZero) {
    file.triangle();
    const Model& model = load(R"("meshes":[
        {"primitives":[{"attributes":{"POSITION":0},"targets":[{"POSITION":0},{"NORMAL":0,"TANGENT":0,"COLOR_0":0}]}],
         "weights":[0.25,0.5]},
        {"primitives":[{"attributes":{"POSITION":0},"targets":[{"POSITION":0}]}]}],
        "nodes":[{"mesh":0,"weights":[1,0]},{"mesh":0},{"mesh":1},{"mesh":0,"weights":[1]}])");
    const std::vector<MorphTarget>& targets = primitive_of(model).targets;
    EXPECT_EQ(targets.at(0).positions.back(), glm::vec3(0, 2, -3));
    EXPECT_THAT(targets.at(1).positions, IsEmpty());
    EXPECT_EQ(targets.at(1).tangents.back(), glm::vec3(0, 2, -3));
    EXPECT_EQ(targets.at(1).colors.at(0).back(), glm::vec4(0, 2, -3, 0));
    EXPECT_THAT(model.nodes[0].morph_weights, ElementsAre(1, 0));
    EXPECT_THAT(model.nodes[1].morph_weights, ElementsAre(0.25F, 0.5F));
    EXPECT_THAT(model.nodes[2].morph_weights, ElementsAre(0));
    EXPECT_THAT(model.nodes[3].morph_weights, ElementsAre(1, 0));
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("nodes[3].weights")));
}

TEST_F(GltfMesh, WithoutPositionsOrWithNoIndicesDrawsNothing) {
    file.triangle();
    file.data<std::uint8_t>("SCALAR", {});
    for (const std::string& mesh : {mesh_with(R"("NORMAL":0)"), mesh_with(R"("POSITION":0)", R"(,"indices":1)")}) {
        const Model& model = load(mesh);
        EXPECT_THAT(primitive_of(model).positions, IsEmpty());
        EXPECT_TRUE(mesh_of(model).bounds.empty());
    }
}

TEST_F(GltfMesh, HarmlessSlipsAreMendedWithAWarning) {
    file.data("VEC3", {1, 2, 3});
    file.data("VEC3", {0, not_a_number, 1});
    file.data("VEC4", {0, 1, 2, 3});
    const Model& model = load(mesh_with(R"("POSITION":0,"NORMAL":1,"JOINTS_0":2)"));
    EXPECT_THAT(primitive_of(model).normals, ElementsAre(glm::vec3(0)));
    EXPECT_THAT(primitive_of(model).joints, IsEmpty());
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("accessors[1]: "), HasSubstr("do not come in pairs")));
}

TEST_F(GltfMesh, DataThatCannotBeDrawnIsRefused) {
    file.triangle();
    file.data("VEC3", {0, not_a_number, 0});
    file.data<std::uint8_t>("SCALAR", {0, 1, 3});
    file.data("SCALAR", {0, 1, 2});
    file.data("VEC4", std::vector<float>(12, -1));
    const std::string position = R"("POSITION":0)";
    EXPECT_THAT(refusal(mesh_with(R"("POSITION":1)")), HasSubstr("accessors[1]: position 0 is not finite"));
    EXPECT_THAT(refusal(mesh_with(R"("POSITION":2)")), HasSubstr("POSITION: must be VEC3, but accessors[2] is SCALAR"));
    EXPECT_THAT(refusal(mesh_with(position + R"(,"NORMAL":1)")), HasSubstr("NORMAL: has a count of 1"));
    EXPECT_THAT(refusal(mesh_with(position + R"(,"JOINTS_0":4)")), HasSubstr("not four joints"));
    EXPECT_THAT(refusal(mesh_with(position, R"(,"targets":[{"NORMAL":1}])")), HasSubstr("targets[0].NORMAL"));
    EXPECT_THAT(refusal(mesh_with(position, R"(,"indices":2)")), HasSubstr("indices: names vertex 3"));
    EXPECT_THAT(refusal(mesh_with(position, R"(,"indices":3)")), HasSubstr("unsigned integers"));
    EXPECT_THAT(refusal(mesh_with(position, R"(,"mode":7)")), HasSubstr("primitives[0].mode"));
    EXPECT_THAT(refusal(mesh_with(position, R"(,"material":0)")), HasSubstr("refers to materials[0]"));
}

TEST_F(GltfMaterial, KeepsFactorsTexturesSamplersAndTransforms) {
    assets.add("so that slots and list positions differ", 0);
    file.triangle();
    const Model& model = load(mesh_with(R"("POSITION":0)", R"(,"material":1)") + R"(,
        "images":[{"bufferView":0},{"bufferView":0}],
        "samplers":[{"magFilter":9728,"minFilter":9985,"wrapS":33071,"wrapT":33648},{"minFilter":9728}],
        "textures":[{"source":1,"sampler":0},{"source":0},{"sampler":1}],
        "materials":[{},{"name":"hull","alphaMode":"MASK","alphaCutoff":0.25,"doubleSided":true,"emissiveFactor":[1,0,1],
          "pbrMetallicRoughness":{"baseColorFactor":[1,0.5,0,1],"metallicFactor":0,"roughnessFactor":0.75,
            "baseColorTexture":{"index":0,"texCoord":1,"extensions":
              {"KHR_texture_transform":{"offset":[1,2],"rotation":3,"scale":[4,5],"texCoord":2}}},
            "metallicRoughnessTexture":{"index":2}},
          "normalTexture":{"index":1,"scale":2,"texCoord":1},"occlusionTexture":{"index":1,"strength":0.5},
          "emissiveTexture":{"index":0}}])");
    const Material& material = *assets.get(primitive_of(model).material);
    EXPECT_EQ(material.name, "hull");
    EXPECT_EQ(material.base_color, glm::vec4(1, 0.5F, 0, 1));
    EXPECT_EQ(material.emissive, glm::vec3(1, 0, 1));
    EXPECT_THAT((std::vector{material.metallic, material.roughness, material.normal_scale, material.occlusion_strength,
                             material.alpha_cutoff}),
                ElementsAre(0, 0.75F, 2, 0.5F, 0.25F));
    EXPECT_EQ(material.alpha_mode, AlphaMode::Mask);
    EXPECT_TRUE(material.double_sided);

    using enum TextureSampler::Filter;
    using enum TextureSampler::Wrap;
    const MaterialTexture& color = material.base_color_texture;
    EXPECT_EQ(color.image, model.images[1]);
    EXPECT_EQ(color.sampler, (TextureSampler{Nearest, Linear, Nearest, ClampToEdge, MirroredRepeat}));
    EXPECT_EQ(color.texcoord, 2);
    EXPECT_EQ(color.transform, (TextureTransform{{1, 2}, 3, {4, 5}}));
    EXPECT_FALSE(material.metallic_roughness_texture.image);
    EXPECT_EQ(material.metallic_roughness_texture.sampler, (TextureSampler{Linear, Nearest, std::nullopt}));
    EXPECT_EQ(material.normal_texture.texcoord, 1);
    EXPECT_EQ(material.normal_texture.image, model.images[0]);
    EXPECT_EQ(material.occlusion_texture.image, model.images[0]);
    EXPECT_EQ(material.emissive_texture.image, model.images[1]);
    EXPECT_EQ(material.emissive_texture.transform, TextureTransform{});

    const Material& plain = *assets.get(model.materials[0]);
    EXPECT_EQ(plain.base_color, glm::vec4(1));
    EXPECT_EQ(plain.metallic, 1);
    EXPECT_EQ(plain.alpha_mode, AlphaMode::Opaque);
    EXPECT_FALSE(plain.base_color_texture.image);
}

TEST_F(GltfMaterial, AnUnreadableImageIsOnlyAWarning) {
    folder.write("empty.png", "");
    const Model& model = load(R"("images":[{"uri":"gone.png"},{"uri":"C:\\art\\a.png"},{},{"uri":"empty.png"}])");
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("model0: images[0].uri: \"gone.png\" cannot be read"),
                                            HasSubstr("remote or absolute"), HasSubstr("images[2].uri: is missing"),
                                            HasSubstr("is empty")));
    for (const Handle<Image> image : model.images) EXPECT_THAT(assets.get(image)->pixels, IsEmpty());
}

} // namespace
} // namespace orrery::testing
