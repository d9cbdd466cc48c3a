#pragma once

#include "gltf_fixture.h"
#include "read_model.h"

namespace orrery::testing {

MATCHER_P2(within, expected, tolerance,
           "is near " + ::testing::PrintToString(to_vector(std::span(&expected[0], expected.length())))) {
    *result_listener << ::testing::PrintToString(to_vector(std::span(&arg[0], arg.length())));
    return glm::length(arg - expected) <= tolerance;
}

template <class... Numbers>
auto near(Numbers... numbers) {
    return within(glm::vec<sizeof...(numbers), float>(numbers...), 1e-4F);
}

/// The world matrix of each node, at rest or at a moment of a clip.
inline std::vector<Affine> world_matrices(const detail::ModelContents& model, const Clip& clip = {}, float time = 0) {
    std::vector<Affine> worlds;
    for (const ModelNode& node : model.nodes) {
        Transform pose = node.transform;
        for (const ClipTrack& track : clip.tracks) {
            if (track.node == worlds.size()) track.sample(time, pose);
        }
        Affine local = pose.matrix();
        if (node.shear) local = local * Affine::from(glm::mat4(node.shear->matrix));
        worlds.push_back(node.parent == ModelNode::no_parent ? local : worlds[node.parent] * local);
    }
    return worlds;
}

/// Reads files below the store, where a handle's index is a place in a list.
class ModelTest : public ::testing::Test {
protected:
    /// A failure ends the test with its message.
    detail::ModelContents read_path(const std::filesystem::path& path) const {
        Result<detail::ModelContents> model = detail::read_model(path, limits);
        if (!model) throw std::runtime_error(model.error().message);
        return *std::move(model);
    }

    detail::ModelContents read(const std::string& name, const std::string& bytes) const {
        return read_path(folder.write(name, bytes));
    }

    std::string refusal(const std::string& name, const std::string& bytes) const {
        const Result<detail::ModelContents> model = detail::read_model(folder.write(name, bytes), limits);
        if (model) return "(it loaded)";
        EXPECT_THAT(model.error().message, ::testing::HasSubstr(name + ": "));
        return model.error().message;
    }

    TemporaryFolder folder;
    ModelLimits limits;
};

} // namespace orrery::testing
