#pragma once

#include "failure.h"
#include "ledger.h"

#include <assimp/scene.h>
#include <glm/gtc/type_ptr.hpp>

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::reading::importer {

inline glm::dvec3 to_glm(const aiVector3D& vector) {
    return {vector.x, vector.y, vector.z};
}

inline glm::dmat4 to_glm(const aiMatrix4x4& m) {
    return {m.a1, m.b1, m.c1, 0, m.a2, m.b2, m.c2, 0, m.a3, m.b3, m.c3, 0, m.a4, m.b4, m.c4, 1};
}

inline std::string_view to_text(const aiString& text) {
    return text.C_Str();
}

/// The way from a file's units and axes to the engine's. Every vertex, node and key goes this way, so that no node
/// has to carry the conversion.
struct Space {
    glm::dmat3 axes{1}; ///< Only swaps and mirrors.
    double metres = 1;

    glm::dmat4 matrix() const { return glm::dmat4(axes * metres); }

    /// The same movement, in the engine's space.
    glm::dmat4 convert(const glm::dmat4& movement) const {
        return matrix() * movement * glm::dmat4(glm::transpose(axes) / metres);
    }

    Transform convert(glm::dvec3 position, const glm::dquat& rotation, glm::dvec3 scale) const {
        const glm::dvec3 axis = axes * glm::dvec3(rotation.x, rotation.y, rotation.z) * glm::determinant(axes);
        return {.position = axes * position * metres,
                .rotation = glm::quat(glm::normalize(glm::dquat::wxyz(rotation.w, axis.x, axis.y, axis.z))),
                .scale = glm::matrixCompMult(axes, axes) * scale};
    }
};

/// A node's place as FBX has it, in the file's space: translation * before * rotation * between * scale * after.
/// The three fixed parts hold the pivots, and only turn and move.
struct Pivots {
    glm::dvec3 translation{0};
    glm::dmat4 before{1};
    glm::dquat rotation = glm::dquat::wxyz(1, 0, 0, 0);
    glm::dmat4 between{1};
    glm::dvec3 scale{1};
    glm::dmat4 after{1};

    Transform fold(const Space& space) const;
    /// Whether the node's origin moves as it turns.
    bool swings() const { return glm::dvec3(between[3]) != glm::dvec3(0) || glm::dvec3(after[3]) != glm::dvec3(0); }
};

/// assimp spells out pivots as a chain of nodes above the real one, named "<node>_$AssimpFbx$_<step>".
/// This gives the node, and the step if there is one.
std::pair<std::string_view, std::string_view> split_step(std::string_view name);

/// What a `ModelNode` was made from.
struct SourceNode {
    const aiNode* node = nullptr;
    Pivots pivots;
    glm::dmat4 geometry{1}; ///< Moves the node's mesh, but not its children.
};

/// What the stages of one import share.
class Conversion {
public:
    explicit Conversion(Ledger& shared) : ledger(shared), folders_{shared.file().parent_path()} {}

    void spend(const std::string& place, std::uint64_t count, std::size_t size) {
        if (const Result<> spent = ledger.spend(count, size); !spent)
            throw Failure(place + ": " + spent.error().message);
    }

    /// The bytes of the file that a model means by `name`, which may be a path on its author's machine. With
    /// `is_library`, later names are also looked for beside this file.
    Result<std::string_view> fetch(std::string_view name, bool is_library = false);

    /// assimp ties joints and channels to nodes by name only.
    std::optional<std::uint32_t> find_node(const std::string& place, std::string_view name);

    Ledger& ledger;
    const aiScene* scene = nullptr;
    Space space;
    ModelContents contents;
    std::vector<SourceNode> sources; ///< One for each of `contents.nodes`.
    std::multimap<std::string, std::uint32_t, std::less<>> nodes_by_name;
    std::vector<Handle<Material>> materials; ///< By assimp's index.

private:
    std::vector<std::filesystem::path> folders_;
};

/// The places in `mesh.mAnimMeshes`, sorted by name. assimp's own order can differ from one run to the next.
std::vector<unsigned> morph_order(const aiMesh& mesh);

/// Refuses what would lead triangulation or the stages astray.
void check_meshes(const aiScene& scene);

// The stages, in order.
void read_nodes(Conversion& work);
void read_materials(Conversion& work);
void read_meshes(Conversion& work);
void read_clips(Conversion& work);

} // namespace orrery::reading::importer
