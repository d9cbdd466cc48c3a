#include "gltf/nodes.h"

#include "gltf/meshes.h"
#include "numbers.h"

#include <glm/gtc/type_ptr.hpp>

namespace orrery::reading::gltf {
namespace {

Decomposition read_matrix(Context& context, Json json) {
    std::array<double, 16> numbers{};
    json.numbers(numbers);
    const glm::dmat4 matrix = glm::make_mat4(numbers.data());
    if (!within(glm::vec4(matrix[0].w, matrix[1].w, matrix[2].w, matrix[3].w - 1), 1e-4F)) {
        context.warn(json, "is not affine; its bottom row is read as 0 0 0 1");
    }
    const Decomposition parts = decompose(matrix);
    if (!is_finite(parts.transform) || (parts.shear && !is_finite(parts.shear->matrix))) {
        json.fail("has a scale or shear that is too large for a 32-bit float");
    }
    return parts;
}

Decomposition read_placement(Context& context, Json json) {
    const Json rotation = json["rotation"];
    const std::optional<glm::quat> unit = unit_rotation(rotation.vector_or(glm::vec4(0, 0, 0, 1)));
    if (!unit) context.warn(rotation, "is all zeros, and is read as no rotation");
    const Transform transform{.position = json["translation"].vector_or(glm::vec3(0)),
                              .rotation = unit.value_or(Transform{}.rotation),
                              .scale = json["scale"].vector_or(glm::vec3(1))};
    const Json matrix = json["matrix"];
    if (!matrix) return {.transform = transform};

    // A node may not have both, but exporters that write every default do: the one that says something counts.
    const Decomposition parts = read_matrix(context, matrix);
    if (parts.transform == Transform{} && !parts.shear) return {.transform = transform};
    if (transform != Transform{})
        context.warn(json, "has a matrix, so its translation, rotation and scale are ignored");
    return parts;
}

/// The matrices of EXT_mesh_gpu_instancing. An attribute of the application's own only says how many there are.
std::vector<Affine> read_copies(Context& context, const Accessors& accessors, Json attributes) {
    std::size_t count = 0;
    attributes.required().each_member([&](std::string_view /*name*/, Json reference) {
        const std::size_t own =
            accessors.find(reference, {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"}).count;
        if (own == 0) reference.fail("has a count of 0");
        if (count != 0 && own != count) {
            reference.fail("has a count of " + std::to_string(own) + ", but the attribute before it has " +
                           std::to_string(count));
        }
        count = own;
    });
    context.spend(attributes, count, sizeof(Affine));

    const auto vectors = [&](Json reference) {
        if (!reference) return std::vector<glm::vec3>();
        return accessors.floats<glm::vec3>(accessors.find(reference, {"VEC3"}), Integers::AsDeclared);
    };
    const std::vector<glm::vec3> positions = vectors(attributes["TRANSLATION"]);
    const std::vector<glm::vec3> scales = vectors(attributes["SCALE"]);
    std::vector<glm::vec4> rotations;
    if (const Json reference = attributes["ROTATION"])
        rotations = accessors.floats<glm::vec4>(accessors.find(reference, {"VEC4"}), Integers::Fractions);

    std::vector<Affine> copies(count);
    for (std::size_t index = 0; index < count; ++index) {
        Transform copy;
        if (!positions.empty()) copy.position = positions[index];
        if (!scales.empty()) copy.scale = scales[index];
        if (!is_finite(copy) || (!rotations.empty() && !is_finite(rotations[index])))
            attributes.fail("instance " + std::to_string(index) + " is not finite");
        if (!rotations.empty()) copy.rotation = unit_rotation(rotations[index]).value_or(copy.rotation);
        copies[index] = copy.matrix();
    }
    return copies;
}

} // namespace

std::vector<ModelNode> read_nodes(Context& context, Json root, const Accessors& accessors,
                                  const std::vector<Mesh>& meshes) {
    const std::size_t skin_count = root["skins"].size();
    std::uint32_t index = 0;
    return context.read_list(root["nodes"], [&](Json json) {
        const Decomposition placement = read_placement(context, json);
        ModelNode node{.name = read_name(json),
                       .source_index = index++,
                       .transform = placement.transform,
                       .shear = placement.shear,
                       .mesh = read_reference<Mesh>(json["mesh"], meshes.size(), "meshes"),
                       .skin = read_reference<Skin>(json["skin"], skin_count, "skins")};
        if (node.mesh) {
            const SharedArray<float>& defaults = meshes[node.mesh.index()].morph_weights;
            const Json weights = json["weights"];
            node.morph_weights = weights.size() > 0 ? read_morph_weights(context, weights, defaults.size()) : defaults;
            if (const Json instancing = json["extensions"]["EXT_mesh_gpu_instancing"])
                node.copies = read_copies(context, accessors, instancing["attributes"]);
        }
        return node;
    });
}

std::vector<ModelNode> select_scene(Context& context, Json root, std::vector<ModelNode> nodes,
                                    const Hierarchy& hierarchy) {
    context.spend(root["nodes"], hierarchy.scene.size(), sizeof(ModelNode));
    std::vector<ModelNode> scene;
    scene.reserve(hierarchy.scene.size());
    for (const std::uint32_t source : hierarchy.scene) {
        const std::uint32_t parent = hierarchy.parents[source];
        scene.push_back(std::move(nodes[source]));
        if (parent != Hierarchy::none) scene.back().parent = hierarchy.place_in_scene[parent];
    }
    return scene;
}

} // namespace orrery::reading::gltf
