// Nodes, scenes, skins and animations.

#include "gltf_fixture.h"

#include <orrery/testing/geometry.h>

#include <limits>

namespace orrery::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using GltfScene = GltfTest;
using GltfSkin = GltfTest;
using GltfClip = GltfTest;

std::vector<std::uint32_t> each_of(const Model& model, std::uint32_t ModelNode::* member) {
    std::vector<std::uint32_t> values;
    values.reserve(model.nodes.size());
    for (const ModelNode& node : model.nodes) values.push_back(node.*member);
    return values;
}

std::vector<std::uint32_t> sources(const Model& model) {
    return each_of(model, &ModelNode::source_index);
}

/// Each node is the child of the next, so the file lists children first. With `closed`, the chain is a cycle.
std::string chain(int length, bool closed) {
    std::string nodes = closed ? R"("nodes":[{"children":[)" + std::to_string(length - 1) + "]}" : R"("nodes":[{})";
    for (int node = 1; node < length; ++node) nodes.append(R"(,{"children":[)").append(std::to_string(node - 1) + "]}");
    return nodes + "]";
}

TEST_F(GltfScene, HoldsTheDefaultSceneParentsFirst) {
    const std::string nodes = R"("nodes":[{},{"children":[0]},{},{"children":[4,1]},{},{}])";
    const std::string scenes = R"(,"scenes":[{"nodes":[2]},{"nodes":[5,3]},{}])";
    const Model& model = load(nodes + scenes + R"(,"scene":1)");
    EXPECT_THAT(sources(model), ElementsAre(5, 3, 4, 1, 0));
    EXPECT_THAT(each_of(model, &ModelNode::parent), ElementsAre(ModelNode::no_parent, ModelNode::no_parent, 1, 1, 3));
    EXPECT_THAT(sources(load(nodes + scenes)), ElementsAre(2));
    EXPECT_THAT(sources(load(nodes + scenes + R"(,"scene":2)")), IsEmpty());
    EXPECT_THAT(sources(load(nodes)), ElementsAre(2, 3, 4, 1, 0, 5));
    EXPECT_THAT(refusal(nodes + scenes + R"(,"scene":3)"), HasSubstr("scene: refers to scenes[3]"));
}

TEST_F(GltfScene, ANodeListedAgainAppearsOnce) {
    const Model& model = load(R"("nodes":[{"children":[1]},{}],"scenes":[{"nodes":[1,0,0]}])");
    EXPECT_THAT(sources(model), ElementsAre(0, 1));
    EXPECT_EQ(model.warnings.size(), 2);
    EXPECT_THAT(refusal(R"("nodes":[{"children":[1]},{}],"scenes":[{"nodes":[1]}])"),
                HasSubstr("scenes[0].nodes[0]: nodes[1] is not a root"));
}

TEST_F(GltfScene, CyclesAndSecondParentsAreRefusedEvenOutsideTheScene) {
    const std::string scene = R"(,"scenes":[{"nodes":[0]}])";
    EXPECT_THAT(refusal(R"("nodes":[{"children":[0]}])" + scene), HasSubstr("nodes[0] is its own child"));
    EXPECT_THAT(refusal(R"("nodes":[{"children":[1]},{"children":[0]}])" + scene), HasSubstr("cycle"));
    EXPECT_THAT(refusal(R"("nodes":[{},{},{"children":[3]},{"children":[2,1]}])" + scene),
                HasSubstr("nodes[2].children: nodes[3] is its own ancestor"));
    EXPECT_THAT(refusal(R"("nodes":[{},{"children":[3]},{"children":[3]},{}])" + scene),
                HasSubstr("nodes[2].children[0]: nodes[3] is already a child of nodes[1]"));
}

TEST_F(GltfScene, AChainOf200000NodesLoadsAndARingOfThemIsRefused) {
    constexpr std::uint32_t length = 200'000;
    const Model& model = load(chain(length, false));
    ASSERT_EQ(model.nodes.size(), length);
    for (std::uint32_t index = 1; index < length; ++index) {
        ASSERT_EQ(model.nodes[index].parent, index - 1);
        ASSERT_EQ(model.nodes[index].source_index, length - 1 - index);
    }
    EXPECT_THAT(refusal(chain(length, true)), HasSubstr("cycle"));
}

TEST_F(GltfScene, ARoundedRotationStaysAsWritten) {
    const Model& model = load(R"("nodes":[{"rotation":[0,0.707,0,0.707]}])");
    EXPECT_EQ(model.nodes[0].transform.rotation, glm::quat::wxyz(0.707F, 0, 0.707F, 0));
}

TEST_F(GltfScene, RotationsFarFromUnitLengthAreNormalised) {
    const Model& model = load(R"("nodes":[{"translation":[1,2,3],"rotation":[0,3e30,0,4e30],"scale":[0,-1,2]},
                                          {"rotation":[0,0,0,0]}])");
    EXPECT_TRUE(near(model.nodes[0].transform.matrix().matrix(),
                     Transform{{1, 2, 3}, glm::quat::wxyz(0.8F, 0, 0.6F, 0), {0, -1, 2}}.matrix().matrix()));
    EXPECT_EQ(model.nodes[1].transform, Transform{});
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("nodes[1].rotation")));
}

TEST_F(GltfScene, AMatrixIsKeptExactly) {
    const Model& model = load(R"("nodes":[{"matrix":[0,2,0,0, 3,0,0,0, 0,0,4,0, 5,6,7,1],"scale":[1,1,1]},
        {"matrix":[1,0,0,0, 1,1,0,0, 0,0,1,0, 0,0,0,1]},
        {"matrix":[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1],"translation":[1,2,3]}])");
    EXPECT_FALSE(model.nodes[0].shear);
    EXPECT_TRUE(near(model.nodes[0].transform.matrix().matrix(), {0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1}));
    ASSERT_TRUE(model.nodes[1].shear);
    EXPECT_TRUE(near(model.nodes[1].transform.matrix().matrix() * glm::mat4(model.nodes[1].shear->matrix),
                     {1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}));
    EXPECT_EQ(model.nodes[2].transform, Transform::at(1, 2, 3));
    EXPECT_THAT(model.warnings, IsEmpty());
    EXPECT_THAT(refusal(R"("nodes":[{"matrix":[3e38,3e38,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]}])"), HasSubstr("too large"));
}

TEST_F(GltfSkin, JointsIndexTheModelsNodesAndThoseOutsideStayAtRest) {
    file.triangle();
    file.data("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1});
    const Model& model = load(std::string(plain_mesh) + R"(,"scenes":[{"nodes":[3]}],
        "nodes":[{"translation":[0,1,0]},{"children":[0],"scale":[2,2,2]},{},{"children":[2],"mesh":0,"skin":1}],
        "skins":[{"joints":[3,0]},{"joints":[2,0],"inverseBindMatrices":1}])");
    const Skin& skin = *assets.get(model.nodes[0].skin);
    EXPECT_THAT(skin.joints, ElementsAre(1, Skin::model_origin));
    EXPECT_EQ(skin.inverse_bind_matrices[0].position(), glm::vec3(1, 2, 3));
    EXPECT_EQ(skin.inverse_bind_matrices[1].position(), glm::vec3(2, 2, 0));
    EXPECT_EQ(assets.get(model.skins[0])->inverse_bind_matrices[0], Affine{});
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("skins[1].joints: some are outside")));
}

TEST_F(GltfSkin, TooFewOrBrokenMatricesAreRefusedAndTooFewJointsReported) {
    file.data("VEC3", {0, 0, 0});
    file.data<std::uint8_t>("VEC4", {0, 1, 0, 0});
    file.data("MAT4", std::vector(16, std::numeric_limits<float>::infinity()));
    EXPECT_THAT(refusal(R"("nodes":[{},{}],"skins":[{"joints":[0,1],"inverseBindMatrices":2}])"),
                HasSubstr("skins[0].inverseBindMatrices: has a count of 1"));
    EXPECT_THAT(refusal(R"("nodes":[{}],"skins":[{"joints":[0],"inverseBindMatrices":2}])"), HasSubstr("not finite"));
    const Model& model = load(R"("nodes":[{"mesh":0,"skin":0}],"skins":[{"joints":[0]}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0,"JOINTS_0":1,"WEIGHTS_0":1}}]}])");
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("names joint 1")));
}

TEST_F(GltfClip, HasOneTrackForEachNodeOfTheSceneInOrder) {
    file.triangle();
    file.data("SCALAR", {0, 1, 2});
    file.data<std::int16_t>("VEC4", {0, 0, 0, 32767, 0, 0, 20000, 0, 0, 0, 0, -32768}, R"("normalized":true)");
    file.data<std::uint8_t>("SCALAR", {0, 0, 51, 255, 0, 0}, R"("normalized":true)");
    file.data("SCALAR", {5});
    const Model& model = load(R"("scenes":[{"nodes":[1]}],"nodes":[{"mesh":0},{"children":[0]},{}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0},"targets":[{},{}]}]}],
        "animations":[{"name":"walk",
          "samplers":[{"input":1,"output":0},{"input":1,"output":2,"interpolation":"STEP"},{"input":1,"output":3},
                      {"input":4,"output":0,"interpolation":"CUBICSPLINE"}],
          "channels":[{"sampler":0,"target":{"node":0,"path":"translation"}},
                      {"sampler":1,"target":{"node":1,"path":"rotation"}},
                      {"sampler":2,"target":{"node":0,"path":"weights"}},
                      {"sampler":3,"target":{"node":2,"path":"scale"}},
                      {"sampler":0,"target":{"path":"pointer"}}]},
          {"name":"hold","samplers":[{"input":4,"output":0,"interpolation":"CUBICSPLINE"}],
           "channels":[{"sampler":0,"target":{"node":1,"path":"scale"}}]}])");
    EXPECT_THAT(model.warnings, IsEmpty());
    const Clip& walk = *assets.get(model.clips.at(0));
    EXPECT_EQ(walk.name, "walk");
    EXPECT_EQ(walk.duration, 5);
    ASSERT_EQ(walk.tracks.size(), 2);
    EXPECT_EQ(walk.tracks[0].node, 0);
    EXPECT_EQ(walk.tracks[1].node, 1);

    Transform transform;
    for (const ClipTrack& track : walk.tracks) track.sample(1.5F, transform);
    assets.get(model.clips.at(1))->tracks.at(0).sample(1.5F, transform);
    EXPECT_EQ(transform, (Transform{{0.5F, 1, -1.5F}, glm::quat::wxyz(0, 0, 0, 1), {1, 0, 0}}));
    std::vector<float> weights(2);
    walk.tracks[1].sample_weights(1, weights);
    EXPECT_THAT(weights, ElementsAre(0.2F, 1));
}

std::string one_channel(const std::string& path, int input, int output) {
    return R"("nodes":[{}],"animations":[{"samplers":[{"input":)" + std::to_string(input) + R"(,"output":)" +
           std::to_string(output) + R"(}],"channels":[{"sampler":0,"target":{"node":0,"path":")" + path + R"("}}]}])";
}

TEST_F(GltfClip, ByteKeysAreBlendedAsWrittenByTheFormulaOfTheSpecification) {
    file.data("SCALAR", {0, 1});
    file.data<std::int8_t>("VEC4", {0, 0, 0, 127, 0, 90, 0, 90}, R"("normalized":true)");
    Transform pose;
    assets.get(load(one_channel("rotation", 0, 1)).clips.at(0))->tracks.at(0).sample(0.8F, pose);
    const double part = 90.0 / 127;
    const double angle = std::acos(part);
    EXPECT_NEAR(pose.rotation.y, std::sin(0.8 * angle) * part / std::sin(angle), 1e-6);
    EXPECT_NEAR(pose.rotation.w, (std::sin(0.2 * angle) + std::sin(0.8 * angle) * part) / std::sin(angle), 1e-6);
}

TEST_F(GltfClip, KeysOfAWrongComponentTypeAreRefusedAndEarlyOnesReported) {
    file.data("SCALAR", {-1});
    file.data<std::uint32_t>("SCALAR", {0});
    file.data("VEC3", {1, 2, 3});
    file.data<std::uint32_t>("VEC3", {1, 2, 3});
    file.data<std::uint32_t>("VEC4", {0, 0, 0, 1});
    EXPECT_THAT(refusal(one_channel("scale", 1, 2)), HasSubstr("accessors[1].componentType: key times"));
    EXPECT_THAT(refusal(one_channel("scale", 0, 3)), HasSubstr("accessors[3].componentType"));
    EXPECT_THAT(refusal(one_channel("rotation", 0, 4)), HasSubstr("accessors[4].componentType: rotation"));
    EXPECT_THAT(load(one_channel("scale", 0, 2)).warnings, ElementsAre(HasSubstr("before time zero")));
}

TEST_F(GltfClip, SplineTangentsKeepTheirLength) {
    file.data("SCALAR", {0});
    file.data("VEC4", {0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 3, 0});
    const Model& model =
        load(R"("nodes":[{}],"animations":[{"channels":[{"sampler":0,"target":{"node":0,"path":"rotation"}}],
        "samplers":[{"input":0,"output":1,"interpolation":"CUBICSPLINE"}]}])");
    EXPECT_EQ(assets.get(model.clips[0])->tracks.at(0).rotation.values[2], glm::quat::wxyz(0, 0, 0, 3));
}

TEST_F(GltfClip, BadKeysAreRefusedAndPointlessChannelsIgnored) {
    file.triangle();
    file.data("SCALAR", {0, 1, 2});
    file.data("SCALAR", {0, 2, 1});
    file.data("SCALAR", {0, 1, std::numeric_limits<float>::infinity()});
    file.data("SCALAR", {0, 1, 1e19F});
    file.data("SCALAR", {});
    const auto clip = [](const std::string& sampler, const std::string& path = "scale") {
        return R"("nodes":[{}],"animations":[{"samplers":[{"output":0,)" + sampler +
               R"(}],"channels":[{"sampler":0,"target":{"node":0,"path":")" + path + R"("}}]}])";
    };
    EXPECT_THAT(refusal(clip(R"("input":2)")), HasSubstr("accessors[2]: key times must increase"));
    EXPECT_THAT(refusal(clip(R"("input":3)")), HasSubstr("accessors[3]: element 2 is not finite"));
    EXPECT_THAT(refusal(clip(R"("input":4)")), HasSubstr("the limit for animation is 1e18"));
    EXPECT_THAT(refusal(clip(R"("input":5)")), HasSubstr("samplers[0].input: has no keys"));
    EXPECT_THAT(refusal(clip(R"("input":1,"interpolation":"CUBICSPLINE")")), HasSubstr("its 3 keys need 9"));
    EXPECT_THAT(refusal(clip(R"("input":1,"interpolation":"SMOOTH")")), HasSubstr("samplers[0].interpolation"));
    EXPECT_THAT(refusal(clip(R"("input":1)", "rotation")), HasSubstr("output: must be VEC4"));
    for (const char* path : {"weights", "colour"}) {
        const Model& model = load(clip(R"("input":1)", path));
        EXPECT_THAT(assets.get(model.clips[0])->tracks, IsEmpty());
        EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("the channel is ignored")));
    }
}

std::string instanced(const std::string& attributes) {
    return R"("extensionsRequired":["EXT_mesh_gpu_instancing"],)" + std::string(plain_mesh) +
           R"(,"nodes":[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{)" + attributes + "}}}}]";
}

TEST_F(GltfScene, InstancesBecomeTheCopiesOfOneNode) {
    file.triangle();
    file.data("VEC3", {0, 0, 0, 5, 6, 7});
    file.data<std::int16_t>("VEC4", {0, 0, 0, 32767, 0, 0, 32767, 0}, R"("normalized":true)");
    file.data("VEC3", {1, 1, 1, 2, 3, 4});
    const Model& model = load(instanced(R"("TRANSLATION":1,"ROTATION":2,"SCALE":3)"));
    ASSERT_EQ(model.nodes.size(), 1U);
    EXPECT_THAT(to_vector(model.nodes[0].copies),
                ElementsAre(Affine{}, Affine{{{{-2, 0, 0, 5}, {0, -3, 0, 6}, {0, 0, 4, 7}}}}));
    EXPECT_THAT(to_vector(load(instanced(R"("_ID":1)")).nodes[0].copies), ElementsAre(Affine{}, Affine{}));
}

TEST_F(GltfScene, InstancesThatDoNotFitAreRefused) {
    file.triangle();
    file.data("VEC3", {0, 0, 0, std::numeric_limits<float>::infinity(), 0, 0});
    file.accessor(R"("type":"VEC3","componentType":5126,"count":0)");
    file.accessor(R"("type":"SCALAR","componentType":5121,"count":100000000)");
    EXPECT_THAT(refusal(instanced(R"("TRANSLATION":0,"SCALE":1)")), HasSubstr("attributes.SCALE: has a count of 2"));
    EXPECT_THAT(refusal(instanced(R"("SCALE":1)")), HasSubstr("instance 1 is not finite"));
    EXPECT_THAT(refusal(instanced(R"("ROTATION":0)")), HasSubstr("must be VEC4"));
    EXPECT_THAT(refusal(instanced(R"("SCALE":2)")), HasSubstr("has a count of 0"));
    EXPECT_THAT(refusal(instanced(R"("_ID":3)")), HasSubstr("EXT_mesh_gpu_instancing.attributes: "));
}

TEST_F(GltfScene, EachMorphTargetIsBoundedAcrossPrimitives) {
    file.triangle();
    file.data("VEC3", {0, 0, 0, -4, 0, 0, 0, 0, 0});
    const Model& model = load(R"("meshes":[{"primitives":[
        {"attributes":{"POSITION":0},"targets":[{"POSITION":0},{}]},
        {"attributes":{"POSITION":0},"targets":[{"POSITION":1},{}]}]}])");
    EXPECT_THAT(to_vector(mesh_of(model).morph_bounds), ElementsAre(Box{{-4, 0, -3}, {1, 2, 0}}, Box{}));
}

} // namespace
} // namespace orrery::testing
