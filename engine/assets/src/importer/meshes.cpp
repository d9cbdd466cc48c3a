#include "importer/conversion.h"
#include "numbers.h"

#include <glm/gtc/color_space.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <unordered_set>

namespace orrery::reading::importer {
namespace {

struct Influence {
    std::uint32_t joint = 0;
    float weight = 0;
};

/// The same number of influences for each vertex: the strongest first, and adding up to one.
struct Influences {
    std::size_t per_vertex = 0;
    std::vector<Influence> all;
};

/// For each vertex, the first that equals it in every attribute. assimp gives each corner of a face a vertex of its
/// own, and its step for joining them looks at neither weights nor morph targets.
std::vector<std::uint32_t> find_twins(const aiMesh& mesh, const Influences& influences) {
    std::vector<std::pair<const char*, std::size_t>> attributes;
    const auto add = [&](const auto* values, std::size_t count = 1) {
        if (values) attributes.emplace_back(reinterpret_cast<const char*>(values), count * sizeof(*values));
    };
    for (const aiVector3D* values : {mesh.mVertices, mesh.mNormals, mesh.mTangents, mesh.mBitangents}) add(values);
    for (const aiVector3D* values : mesh.mTextureCoords) add(values);
    for (const aiColor4D* values : mesh.mColors) add(values);
    for (const aiAnimMesh* target : std::span(mesh.mAnimMeshes, mesh.mNumAnimMeshes)) {
        add(target->mVertices);
        add(target->mNormals);
    }
    add(influences.all.data(), influences.per_vertex);

    const auto hash = [&](std::uint32_t vertex) {
        std::size_t sum = 0;
        for (const auto& [data, size] : attributes)
            sum = sum * 31 + std::hash<std::string_view>()({data + vertex * size, size});
        return sum;
    };
    const auto equal = [&](std::uint32_t one, std::uint32_t other) {
        return std::ranges::all_of(attributes, [&](const auto& attribute) {
            const auto& [data, size] = attribute;
            return std::memcmp(data + one * size, data + other * size, size) == 0;
        });
    };
    std::unordered_set<std::uint32_t, decltype(hash), decltype(equal)> seen(mesh.mNumVertices, hash, equal);
    std::vector<std::uint32_t> twins(mesh.mNumVertices);
    for (std::uint32_t vertex = 0; vertex < twins.size(); ++vertex) twins[vertex] = *seen.insert(vertex).first;
    return twins;
}

glm::vec3 unit(glm::dvec3 vector) {
    return vector == glm::dvec3(0) ? vector : glm::normalize(vector);
}

/// Makes one `Mesh`, and its `Skin` if it has one, of all that assimp hangs on a node.
class MeshReader {
public:
    MeshReader(Conversion& work, std::uint32_t node)
        : work_(work),
          node_(node),
          place_("node " + quote(work.contents.nodes[node].name)),
          to_engine_(work.space.matrix() * work.sources[node].geometry) {
        // Cofactors, which unlike the inverse also exist for a flattened mesh.
        const glm::dmat3 linear(to_engine_);
        mirrored_ = glm::determinant(linear) < 0;
        normals_to_engine_ = glm::dmat3(glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]),
                                        glm::cross(linear[0], linear[1])) *
                             (mirrored_ ? -1.0 : 1.0);
    }

    void read() {
        const aiNode& source = *work_.sources[node_].node;
        std::vector<const aiMesh*> parts;
        for (const unsigned index : std::span(source.mMeshes, source.mNumMeshes)) {
            if (index >= work_.scene->mNumMeshes) throw Failure(place_ + ": names a mesh that is not there");
            parts.push_back(work_.scene->mMeshes[index]);
        }
        const bool skinned = std::ranges::any_of(parts, &aiMesh::HasBones);
        work_.spend(place_, 1 + skinned, sizeof(Mesh) + work_.ledger.part_bytes());

        ModelContents& contents = work_.contents;
        ModelNode& node = contents.nodes[node_];
        mesh_.name = parts[0]->mName.length > 0 ? std::string(to_text(parts[0]->mName)) : node.name;
        std::size_t target_count = 0;
        for (const aiMesh* part : parts) {
            read_part(*part, skinned ? read_influences(*part) : Influences{});
            target_count = std::max<std::size_t>(target_count, part->mNumAnimMeshes);
        }
        if (replaced_ > 0) {
            work_.ledger.warn(place_, "attributes that are not finite are read as zero: " + std::to_string(replaced_));
        }
        mesh_.morph_weights = node.morph_weights = std::vector<float>(target_count);
        mesh_.morph_bounds = bound_targets(target_count);
        node.mesh = Handle<Mesh>(static_cast<std::uint32_t>(contents.meshes.size()), 0);
        if (skinned) {
            skin_.name = mesh_.name;
            node.skin = Handle<Skin>(static_cast<std::uint32_t>(contents.skins.size()), 0);
            contents.skins.push_back(std::move(skin_));
        }
        contents.meshes.push_back(std::move(mesh_));
    }

private:
    std::vector<Box> bound_targets(std::size_t count) const {
        std::vector<Box> boxes(count);
        for (const Primitive& primitive : mesh_.primitives) {
            for (std::size_t target = 0; target < std::min(count, primitive.targets.size()); ++target) {
                for (const glm::vec3 offset : primitive.targets[target].positions) boxes[target].enclose(offset);
            }
        }
        return boxes;
    }

    /// The joint for a bone. Without one, the mesh's own node, which carries the vertices that no bone does.
    std::uint32_t joint_of(const aiBone* bone) {
        const auto [known, is_new] = joints_.try_emplace(bone ? std::optional(to_text(bone->mName)) : std::nullopt,
                                                         static_cast<std::uint32_t>(skin_.joints.size()));
        if (!is_new) return known->second;
        if (skin_.joints.size() > 0xFFFF) throw Failure(place_ + ": has too many joints: the limit is 65536");
        work_.spend(place_, 1, sizeof(Affine));
        const std::optional<std::uint32_t> node = bone ? work_.find_node(place_, *known->first) : std::nullopt;
        Affine matrix;
        if (node) {
            matrix = Affine::from(glm::mat4(
                work_.space.convert(to_glm(bone->mOffsetMatrix) * glm::inverse(work_.sources[node_].geometry))));
            if (!is_finite(matrix)) {
                throw Failure(place_ + ": the inverse bind matrix of " + quote(*known->first) + " is not finite");
            }
        }
        skin_.joints.push_back(node.value_or(node_));
        skin_.inverse_bind_matrices.push_back(matrix);
        return known->second;
    }

    Influences read_influences(const aiMesh& part) {
        std::vector<std::vector<Influence>> lists(part.mNumVertices);
        std::size_t longest = 1;
        for (const aiBone* bone : std::span(part.mBones, part.mNumBones)) {
            const std::uint32_t joint = joint_of(bone);
            for (const aiVertexWeight& pull : std::span(bone->mWeights, bone->mWeights ? bone->mNumWeights : 0)) {
                replaced_ += !std::isfinite(pull.mWeight);
                if (!std::isfinite(pull.mWeight) || pull.mWeight <= 0) continue;
                if (pull.mVertexId >= lists.size())
                    throw Failure(place_ + ": a weight names a vertex that is not there");
                lists[pull.mVertexId].push_back({joint, pull.mWeight});
                longest = std::max(longest, lists[pull.mVertexId].size());
            }
        }
        const std::size_t sets = (longest + 3) / 4;
        check_sets(sets, "joints");
        if (const Result<> room = work_.ledger.check_room(lists.size() * sets, 4 * sizeof(Influence)); !room) {
            throw Failure(place_ + ": " + room.error().message);
        }
        Influences influences{4 * sets, std::vector<Influence>(4 * sets * lists.size())};
        for (std::size_t vertex = 0; vertex < lists.size(); ++vertex) {
            std::vector<Influence>& list = lists[vertex];
            if (list.empty()) list.push_back({joint_of(nullptr), 1});
            std::ranges::sort(list, {}, [](Influence one) { return std::pair(-one.weight, one.joint); });
            double sum = 0;
            for (const Influence one : list) sum += one.weight;
            for (std::size_t slot = 4 * sets * vertex; const Influence one : list) {
                influences.all[slot++] = {one.joint, static_cast<float>(one.weight / sum)};
                mesh_.joint_count = std::max(mesh_.joint_count, one.joint + 1);
            }
        }
        return influences;
    }

    void check_sets(std::size_t count, const char* attribute) const {
        const std::size_t limit = work_.ledger.limits().attribute_sets;
        if (count <= limit) return;
        throw Failure(place_ + ": has too many sets of " + attribute + ": the limit is " + std::to_string(limit));
    }

    /// One primitive for each of triangles, lines and points that the part has.
    void read_part(const aiMesh& part, const Influences& influences) {
        constexpr std::uint32_t unused = 0xFFFF'FFFF;
        const std::vector<std::uint32_t> twins = find_twins(part, influences);
        for (const auto& [corners, mode] :
             {std::pair(3U, PrimitiveMode::Triangles), {2U, PrimitiveMode::Lines}, {1U, PrimitiveMode::Points}}) {
            vertices_.clear();
            std::vector<std::uint32_t> indices;
            std::vector<std::uint32_t> places(twins.size(), unused);
            for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
                if (face.mNumIndices != corners) continue;
                for (unsigned corner = 0; corner < corners; ++corner) {
                    const bool reverse = mirrored_ && corners == 3; // So that the front stays the front.
                    const std::uint32_t vertex = twins[face.mIndices[reverse ? 2 - corner : corner]];
                    if (places[vertex] == unused) {
                        places[vertex] = static_cast<std::uint32_t>(vertices_.size());
                        vertices_.push_back(vertex);
                    }
                    indices.push_back(places[vertex]);
                }
            }
            if (corners == 1 && part.mNumFaces == 0) vertices_ = twins;
            if (vertices_.empty()) continue;
            work_.spend(place_, 1, sizeof(Primitive) + indices.size() * sizeof(std::uint32_t));
            Primitive& primitive = mesh_.primitives.emplace_back(read_vertices(part, influences));
            primitive.mode = mode;
            primitive.indices = std::move(indices);
            if (part.mMaterialIndex < work_.materials.size()) primitive.material = work_.materials[part.mMaterialIndex];
        }
    }

    Primitive read_vertices(const aiMesh& part, const Influences& influences) {
        const auto normal = [&](const aiVector3D& vector) { return unit(normals_to_engine_ * to_glm(vector)); };
        const auto offset = [&](glm::dvec3 vector) { return glm::dmat3(to_engine_) * vector; };
        const auto finite = [&](glm::vec3 position) {
            if (!is_finite(position)) throw Failure(place_ + ": a position is not finite");
            return position;
        };

        Primitive primitive;
        primitive.positions =
            gather([&](std::size_t at) { return finite(to_engine_ * glm::dvec4(to_glm(part.mVertices[at]), 1)); });
        for (const glm::vec3 position : primitive.positions) mesh_.bounds.enclose(position);
        if (part.mNormals) primitive.normals = shading([&](std::size_t at) { return normal(part.mNormals[at]); });
        if (part.mNormals && part.mTangents && part.mBitangents) {
            primitive.tangents = shading([&](std::size_t at) {
                // The bitangent points up the picture both here and in glTF, although V runs the other way.
                const glm::vec3 tangent = unit(offset(to_glm(part.mTangents[at])));
                const glm::vec3 up = unit(offset(to_glm(part.mBitangents[at])));
                return glm::vec4(tangent, glm::dot(glm::cross(normal(part.mNormals[at]), tangent), up) < 0 ? -1 : 1);
            });
        }
        for (const aiVector3D* set : part.mTextureCoords) {
            if (!set) break;
            primitive.texcoords.push_back(shading([&](std::size_t at) { return glm::vec2(set[at].x, 1 - set[at].y); }));
        }
        for (const aiColor4D* set : part.mColors) {
            if (!set) break;
            primitive.colors.push_back(shading([&](std::size_t at) {
                return glm::convertSRGBToLinear(glm::vec4(set[at].r, set[at].g, set[at].b, set[at].a));
            }));
        }
        check_sets(primitive.texcoords.size(), "texture coordinates");
        check_sets(primitive.colors.size(), "colours");

        for (std::size_t first = 0; first < influences.per_vertex; first += 4) {
            const auto four = [&](std::size_t at) { return &influences.all[at * influences.per_vertex + first]; };
            primitive.joints.push_back(gather([&](std::size_t at) {
                return glm::u16vec4(four(at)[0].joint, four(at)[1].joint, four(at)[2].joint, four(at)[3].joint);
            }));
            primitive.weights.push_back(gather([&](std::size_t at) {
                return glm::vec4(four(at)[0].weight, four(at)[1].weight, four(at)[2].weight, four(at)[3].weight);
            }));
        }

        // assimp gives whole shapes, not what is added.
        for (const unsigned index : morph_order(part)) {
            const aiAnimMesh& shape = *part.mAnimMeshes[index];
            MorphTarget& target = primitive.targets.emplace_back();
            target.positions = gather([&](std::size_t at) {
                return finite(offset(to_glm(shape.mVertices[at]) - to_glm(part.mVertices[at])));
            });
            if (!shape.mNormals || !part.mNormals) continue;
            target.normals =
                shading([&](std::size_t at) { return normal(shape.mNormals[at]) - normal(part.mNormals[at]); });
        }
        return primitive;
    }

    /// `make(vertex)` for each vertex of the primitive that is being read.
    template <class Make, class Value = std::invoke_result_t<Make, std::size_t>>
    SharedArray<Value> gather(Make make) {
        work_.spend(place_, vertices_.size(), sizeof(Value));
        std::vector<Value> values(vertices_.size());
        std::ranges::transform(vertices_, values.begin(), make);
        return values;
    }

    /// Likewise, for an attribute in which exporters leave NaN at degenerate triangles.
    template <class Make, class Value = std::invoke_result_t<Make, std::size_t>>
    SharedArray<Value> shading(Make make) {
        return gather([&](std::size_t at) {
            const Value value = make(at);
            if (is_finite(value)) return value;
            ++replaced_;
            return Value(glm::vec4(0, 0, 0, 1));
        });
    }

    Conversion& work_;
    std::uint32_t node_;
    std::string place_;
    glm::dmat4 to_engine_;
    glm::dmat3 normals_to_engine_{1};
    bool mirrored_ = false;

    Mesh mesh_;
    Skin skin_;
    std::map<std::optional<std::string_view>, std::uint32_t> joints_;
    std::vector<std::uint32_t> vertices_; ///< Those of assimp's that the primitive uses.
    std::size_t replaced_ = 0;
};

} // namespace

std::vector<unsigned> morph_order(const aiMesh& mesh) {
    std::vector<unsigned> order(mesh.mNumAnimMeshes);
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::sort(order, {}, [&](unsigned index) {
        const aiAnimMesh& shape = *mesh.mAnimMeshes[index];
        const auto* const bytes = reinterpret_cast<const char*>(shape.mVertices);
        return std::pair(to_text(shape.mName), std::string_view(bytes, shape.mNumVertices * sizeof(aiVector3D)));
    });
    return order;
}

void check_meshes(const aiScene& scene) {
    for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
        const auto failure = [&](const char* cause) {
            return Failure("mesh " + quote(to_text(mesh->mName)) + ": " + cause);
        };
        if (mesh->mNumVertices > 0 && !mesh->mVertices) throw failure("has no positions");
        for (const aiVector3D& position : std::span(mesh->mVertices, mesh->mNumVertices)) {
            if (!is_finite(glm::vec3(to_glm(position)))) throw failure("a position is not finite");
        }
        for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
            for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
                if (index >= mesh->mNumVertices) throw failure("a face names a vertex that is not there");
            }
        }
        for (const aiAnimMesh* shape : std::span(mesh->mAnimMeshes, mesh->mNumAnimMeshes)) {
            if (!shape->mVertices || shape->mNumVertices != mesh->mNumVertices)
                throw failure("a shape does not fit it");
        }
    }
}

void read_meshes(Conversion& work) {
    // Nodes share a mesh unless their geometric transforms differ. A skin, which may name its own node, is not shared.
    std::map<std::pair<std::vector<unsigned>, std::array<std::uint64_t, 16>>, std::uint32_t> first_users;
    std::vector<ModelNode>& nodes = work.contents.nodes;
    for (std::uint32_t index = 0; index < nodes.size(); ++index) {
        const SourceNode& source = work.sources[index];
        const std::span parts(source.node->mMeshes, source.node->mNumMeshes);
        if (parts.empty()) continue;
        const auto [first, is_new] = first_users.try_emplace(
            {{parts.begin(), parts.end()}, std::bit_cast<std::array<std::uint64_t, 16>>(source.geometry)}, index);
        if (is_new || nodes[first->second].skin) {
            MeshReader(work, index).read();
        } else {
            nodes[index].mesh = nodes[first->second].mesh;
            nodes[index].morph_weights = nodes[first->second].morph_weights;
        }
    }
}

} // namespace orrery::reading::importer
