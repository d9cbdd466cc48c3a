// Whatever loads keeps the promises of the public headers: damaged files as much as real ones.

#include "gltf_fixture.h"

#include <orrery/core/random.h>

#include <algorithm>
#include <cmath>

namespace orrery::testing {
namespace {

using ::testing::HasSubstr;

void check_primitive(const Assets& assets, const Mesh& mesh, const Primitive& primitive) {
    const auto fits = [&](const auto& array) { return array.empty() || array.size() == primitive.positions.size(); };
    ASSERT_TRUE(fits(primitive.normals) && fits(primitive.tangents));
    ASSERT_TRUE(std::ranges::all_of(primitive.texcoords, fits) && std::ranges::all_of(primitive.colors, fits));
    ASSERT_TRUE(std::ranges::all_of(primitive.joints, fits) && std::ranges::all_of(primitive.weights, fits));
    ASSERT_EQ(primitive.joints.size(), primitive.weights.size());
    ASSERT_LE(primitive.targets.size(), mesh.morph_weights.size());
    for (const MorphTarget& target : primitive.targets) ASSERT_TRUE(fits(target.positions) && fits(target.normals));
    for (const std::uint32_t index : primitive.indices) ASSERT_LT(index, primitive.positions.size());
    Box bounds = mesh.bounds;
    for (const glm::vec3 position : primitive.positions) bounds.enclose(position);
    ASSERT_EQ(bounds, mesh.bounds);
    ASSERT_TRUE(!primitive.material || assets.get(primitive.material));
}

void check_clip(const Model& model, const Clip& clip) {
    ASSERT_TRUE(std::ranges::is_sorted(clip.tracks, {}, &ClipTrack::node));
    for (const ClipTrack& track : clip.tracks) {
        ASSERT_LT(track.node, model.nodes.size());
        for (const float progress : {-1.0F, 0.0F, 0.3F, 0.5F, 1.0F}) {
            Transform transform = model.nodes[track.node].transform;
            std::vector<float> weights = to_vector(model.nodes[track.node].morph_weights);
            track.sample(progress * clip.duration, transform);
            track.sample_weights(progress * clip.duration, weights);
            ASSERT_NEAR(glm::length(transform.rotation), 1, 0.0201); // Rounded keys stay as written.
            ASSERT_FALSE(glm::any(glm::isnan(transform.position)) || glm::any(glm::isnan(transform.scale)));
            for (const float weight : weights) ASSERT_TRUE(std::isfinite(weight));
        }
    }
}

void check_model(const Assets& assets, const Model& model) {
    for (std::size_t index = 0; index < model.nodes.size(); ++index) {
        const ModelNode& node = model.nodes[index];
        ASSERT_TRUE(node.parent == ModelNode::no_parent || node.parent < index);
        ASSERT_TRUE(!node.skin || assets.get(node.skin));
        ASSERT_EQ(node.morph_weights.size(), node.mesh ? assets.get(node.mesh)->morph_weights.size() : 0);
    }
    for (const Handle<Mesh> handle : model.meshes) {
        const Mesh& mesh = *assets.get(handle);
        for (const Primitive& primitive : mesh.primitives) check_primitive(assets, mesh, primitive);
    }
    for (const Handle<Skin> handle : model.skins) {
        const Skin& skin = *assets.get(handle);
        ASSERT_EQ(skin.joints.size(), skin.inverse_bind_matrices.size());
        for (const std::uint32_t joint : skin.joints) {
            ASSERT_TRUE(joint == Skin::model_origin || joint < model.nodes.size());
        }
    }
    for (const Handle<Clip> clip : model.clips) check_clip(model, *assets.get(clip));
}

class GltfDamage : public GltfTest {
protected:
    static constexpr const char* members = R"("scene":0,"scenes":[{"nodes":[0]}],
        "nodes":[{"children":[1,2],"matrix":[1,0,0,0,1,1,0,0,0,0,1,0,0,0,0,1]},{"mesh":0,"skin":0,"weights":[1]},
                 {"rotation":[0,0,0,1],"name":"bone"},{"scale":[1,2,3]}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":0,"COLOR_0":2,"JOINTS_0":2,"WEIGHTS_0":2},
                   "indices":1,"material":0,"mode":4,"targets":[{"POSITION":6}]}],"weights":[0]}],
        "skins":[{"joints":[3],"inverseBindMatrices":3}],
        "images":[{"uri":"data:image/png;base64,AQID"},{"bufferView":1}],"samplers":[{"wrapS":33071}],
        "textures":[{"source":0,"sampler":0}],"materials":[{"normalTexture":{"index":0,"texCoord":0}}],
        "animations":[{"samplers":[{"input":4,"output":2},{"input":4,"output":4},
                                   {"input":5,"output":0,"interpolation":"CUBICSPLINE"}],
                       "channels":[{"sampler":0,"target":{"node":2,"path":"rotation"}},
                                   {"sampler":1,"target":{"node":1,"path":"weights"}},
                                   {"sampler":2,"target":{"node":2,"path":"scale"}}]}])";

    GltfDamage() {
        file.triangle();
        file.data<std::uint8_t>("SCALAR", {0, 1, 2});
        file.data<std::uint16_t>("VEC4", {0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0});
        file.data("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
        file.data("SCALAR", {0, 1, 2});
        file.data("SCALAR", {1});
        file.accessor(R"("type":"VEC3","componentType":5126,"count":3,
            "sparse":{"count":2,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0}})");
    }

    /// Whether the bytes load, after checking the model or the message.
    bool survives(const std::string& bytes) {
        const Result<Handle<Model>> model = assets.load_model(folder.write("damaged", bytes));
        if (model) {
            check_model(assets, *assets.get(*model));
            assets.remove(*model);
        } else {
            EXPECT_THAT(model.error().message, HasSubstr("damaged: "));
        }
        EXPECT_EQ(assets.size(), 0);
        std::filesystem::remove(folder.path() / "damaged"); // Overwriting would make some file systems flush.
        return static_cast<bool>(model);
    }
};

TEST_F(GltfDamage, EveryTruncationIsRefused) {
    folder.write("data.bin", file.binary);
    for (const std::string& whole : {file.glb(members), file.json(members, "data.bin")}) {
        ASSERT_TRUE(survives(whole));
        for (std::size_t size = 0; size < whole.size(); ++size) ASSERT_FALSE(survives(whole.substr(0, size))) << size;
    }
}

TEST_F(GltfDamage, ChangedBytesGiveASoundModelOrAnError) {
    RandomStream random(3);
    const std::string whole = file.glb(members);
    const auto size = static_cast<std::uint32_t>(whole.size());
    int loaded = 0;
    for (int trial = 0; trial < 3000 && !HasFailure(); ++trial) {
        std::string bytes = whole;
        // Left to chance, nearly every change would only break the JSON, so half of them go to the data.
        const std::uint32_t reach = trial % 2 == 0 ? size : static_cast<std::uint32_t>(file.binary.size());
        for (std::uint32_t change = random.below(4); change < 4; ++change) {
            bytes[size - 1 - random.below(reach)] = static_cast<char>(random.bits());
        }
        loaded += survives(bytes);
    }
    EXPECT_GT(loaded, 100);
}

TEST_F(GltfDamage, ChangedValuesGiveASoundModelOrAnError) {
    const std::string whole = file.json(members);
    const std::string binary = glb_chunk(GltfWriter::binary_type(), file.binary, '\0');
    int loaded = 0;
    for (std::size_t start = 1; start < whole.size() && !HasFailure(); ++start) {
        const std::size_t end = whole.find_first_not_of("0123456789", start);
        if (end == start || std::string_view(":,[").find(whole[start - 1]) == std::string_view::npos) continue;
        for (const char* value : {"0", "1", "2", "3", "6", "-1", "0.5", "5120", "4294967295", "9007199254740992",
                                  "3e38", "1e-45", "null", "true", "\"\"", "[]", "{}"}) {
            const std::string json = std::string(whole).replace(start, end - start, value);
            loaded += survives(glb_of(glb_chunk("JSON", json, ' ') + binary));
        }
    }
    EXPECT_GT(loaded, 100);
}

TEST(GltfSamples, EveryModelLoadsAndIsSound) {
    const std::optional<std::filesystem::path> folder = sample_models();
    if (!folder) GTEST_SKIP() << "there are no sample models";
    int loaded = 0;
    for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(*folder)) {
        if (path.extension() != ".gltf" && path.extension() != ".glb") continue;
        SCOPED_TRACE(path);
        Assets assets(*folder);
        const Result<Handle<Model>> model = assets.load_model(std::filesystem::absolute(path));
        ASSERT_TRUE(model) << model.error().message;
        EXPECT_FALSE(assets.get(*model)->nodes.empty());
        check_model(assets, *assets.get(*model));
        ++loaded;
    }
    EXPECT_GT(loaded, 0);
}

} // namespace
} // namespace orrery::testing
