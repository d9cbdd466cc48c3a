#include "gltf/skins.h"

#include "numbers.h"

#include <algorithm>
#include <optional>

namespace orrery::reading::gltf {
namespace {

std::vector<Affine> rest_world_matrices(const Hierarchy& hierarchy, const std::vector<ModelNode>& nodes) {
    std::vector<Affine> worlds(nodes.size());
    for (const std::uint32_t index : hierarchy.all) {
        const ModelNode& node = nodes[index];
        const std::uint32_t parent = hierarchy.parents[index];
        Affine local = node.transform.matrix();
        if (node.shear) local = local * Affine::from(glm::mat4(node.shear->matrix));
        worlds[index] = parent == Hierarchy::none ? local : worlds[parent] * local;
    }
    return worlds;
}

/// For each skin that the default scene uses, how many joints its meshes expect.
std::vector<std::optional<std::uint32_t>> find_demands(std::size_t skin_count, const Hierarchy& hierarchy,
                                                       const std::vector<ModelNode>& nodes,
                                                       const std::vector<Mesh>& meshes) {
    std::vector<std::optional<std::uint32_t>> demands(skin_count);
    for (const std::uint32_t index : hierarchy.scene) {
        const ModelNode& node = nodes[index];
        if (!node.skin || !node.mesh) continue;
        std::optional<std::uint32_t>& demand = demands[node.skin.index()];
        demand = std::max(demand.value_or(0), meshes[node.mesh.index()].joint_count);
    }
    return demands;
}

} // namespace

std::vector<Skin> read_skins(Context& context, Json root, const Accessors& accessors, const Hierarchy& hierarchy,
                             const std::vector<ModelNode>& nodes, const std::vector<Mesh>& meshes) {
    Decoded<std::vector<glm::mat4>> decoded;
    const auto read_matrices = [&](Json reference, std::size_t count) {
        context.spend(reference, count, sizeof(Affine));
        std::vector<Affine> result(count);
        if (!reference) return result;
        const Accessor& accessor = accessors.find(reference, {"MAT4"});
        if (accessor.count < count) {
            reference.fail("has a count of " + std::to_string(accessor.count) + ", but the skin has " +
                           std::to_string(count) + " joints");
        }
        const std::vector<glm::mat4>& matrices =
            decoded.get(accessor, [&] { return accessors.floats<glm::mat4>(accessor, Integers::AsDeclared); });
        for (std::size_t joint = 0; joint < count; ++joint) result[joint] = Affine::from(matrices[joint]);
        return result;
    };

    std::vector<Affine> rest_worlds; // Few files have a joint outside the scene, so these wait for the first.
    const auto rest_world = [&](Json place, std::uint32_t node) -> const Affine& {
        if (rest_worlds.empty()) {
            context.spend(place, nodes.size(), sizeof(Affine));
            rest_worlds = rest_world_matrices(hierarchy, nodes);
        }
        return rest_worlds[node];
    };

    const auto demands = find_demands(root["skins"].size(), hierarchy, nodes, meshes);
    std::size_t index = 0;
    return context.read_list(root["skins"], [&](Json json) {
        const Json joints = json["joints"].required();
        Skin skin{.name = read_name(json),
                  .joints = context.read_list(joints, [&](Json joint) { return joint.index(nodes.size(), "nodes"); }),
                  .inverse_bind_matrices = read_matrices(json["inverseBindMatrices"], joints.size())};

        bool leaves_scene = false;
        for (std::size_t joint = 0; joint < skin.joints.size(); ++joint) {
            const std::uint32_t source = skin.joints[joint];
            Affine& matrix = skin.inverse_bind_matrices[joint];
            skin.joints[joint] = hierarchy.place_in_scene[source];
            if (skin.joints[joint] == Hierarchy::none) {
                skin.joints[joint] = Skin::model_origin;
                matrix = rest_world(joints, source) * matrix;
                leaves_scene = true;
            }
            if (!is_finite(matrix)) {
                json.fail("the inverse bind matrix of joint " + std::to_string(joint) + " is not finite");
            }
        }

        const std::optional<std::uint32_t> demand = demands[index++];
        if (demand && leaves_scene) context.warn(joints, "some are outside the default scene, and stay at rest");
        if (demand && *demand > skin.joints.size()) {
            context.warn(joints, "has a length of " + std::to_string(skin.joints.size()) +
                                     ", but a mesh with this skin names joint " + std::to_string(*demand - 1));
        }
        return skin;
    });
}

} // namespace orrery::reading::gltf
