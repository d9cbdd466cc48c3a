#pragma once

#include <orrery/assets/clip.h>
#include <orrery/assets/image.h>
#include <orrery/assets/material.h>
#include <orrery/assets/mesh.h>
#include <orrery/assets/skin.h>
#include <orrery/core/handle.h>
#include <orrery/core/transform.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace orrery {

/// One node of a model, at rest.
struct ModelNode {
    static constexpr std::uint32_t no_parent = 0xFFFF'FFFF;

    std::string name;
    std::uint32_t parent = no_parent; ///< An earlier index into `Model::nodes`, or `no_parent`.
    std::uint32_t source_index = 0;   ///< The node's index in its file.
    Transform transform;
    std::optional<Shear> shear;       ///< Set only for a matrix that `transform` alone cannot hold.
    Handle<Mesh> mesh;                ///< May be null.
    Handle<Skin> skin;                ///< May be null.
    SharedArray<float> morph_weights; ///< One for each of the mesh's morph targets: the node's own, else the mesh's.
    SharedArray<Affine> copies;       ///< From EXT_mesh_gpu_instancing, in the node's space. Empty to draw it once.
};

/// A hierarchy, with handles to the parts that it uses. `Assets` owns those.
struct Model {
    /// The file's default scene, depth first: parents before children, siblings in the file's order.
    std::vector<ModelNode> nodes;

    /// Every part in the file, in the file's order, whether or not the default scene uses it.
    std::vector<Handle<Clip>> clips;
    std::vector<Handle<Mesh>> meshes;
    std::vector<Handle<Material>> materials;
    std::vector<Handle<Image>> images;
    std::vector<Handle<Skin>> skins;

    /// What was wrong with the file without stopping it from loading. Each names the file, the place and the cause.
    std::vector<std::string> warnings;
};

} // namespace orrery
