#include "importer/conversion.h"
#include "numbers.h"

namespace orrery::reading::importer {
namespace {

glm::dquat rotation_of(const glm::dmat4& matrix) {
    return glm::quat_cast(glm::dmat3(matrix));
}

/// Empty for a node of the file. Those have metadata, even if assimp once wrote them under the name of a step.
std::string_view step_of(const aiNode* node) {
    return node->mNumMeshes > 0 || node->mMetaData ? std::string_view() : split_step(to_text(node->mName)).second;
}

/// Whether this is a step above a node. The steps below one only keep its geometric steps from its children.
bool leads_on(const aiNode* node) {
    const std::string_view step = step_of(node);
    return !step.empty() && node->mNumChildren == 1 && !(step.starts_with("Geometric") && step.ends_with("Inverse"));
}

void add_step(SourceNode& source, std::string_view step, const glm::dmat4& matrix) {
    Pivots& pivots = source.pivots;
    if (step == "Translation") {
        pivots.translation = matrix[3];
    } else if (step == "RotationOffset" || step == "RotationPivot" || step == "PreRotation") {
        pivots.before *= matrix;
    } else if (step == "Rotation") {
        pivots.rotation = rotation_of(matrix);
    } else if (step == "Scaling") {
        pivots.scale = {matrix[0][0], matrix[1][1], matrix[2][2]};
    } else if (step == "ScalingPivotInverse") {
        pivots.after = matrix;
    } else if (step.starts_with("Geometric")) {
        source.geometry *= matrix;
    } else {
        pivots.between *= matrix;
    }
}

void add_node(Conversion& work, SourceNode source, bool has_steps, std::uint32_t parent) {
    const aiNode& from = *source.node;
    const std::string name =
        &from == work.scene->mRootNode ? work.ledger.file().stem().string() : std::string(to_text(from.mName));
    const std::string place = "node " + quote(name);
    const auto index = static_cast<std::uint32_t>(work.contents.nodes.size());
    if (index >= work.ledger.limits().list_length) {
        throw Failure(place + ": there are too many nodes: the limit is " + std::to_string(index));
    }
    work.spend(place, 1, sizeof(ModelNode) + sizeof(SourceNode) + name.size());

    ModelNode node{.name = name, .parent = parent, .source_index = index};
    if (has_steps) {
        node.transform = source.pivots.fold(work.space);
    } else {
        const glm::dmat4 matrix = to_glm(from.mTransformation);
        if (!is_finite(glm::mat4(matrix))) throw Failure(place + ": its transform is not finite");
        const Decomposition placed = decompose(work.space.convert(matrix));
        node.transform = placed.transform;
        node.shear = placed.shear;
        const Transform rest = decompose(matrix).transform;
        source.pivots = {.translation = rest.position, .rotation = glm::dquat(rest.rotation), .scale = rest.scale};
    }
    if (!is_finite(node.transform) || (node.shear && !is_finite(node.shear->matrix))) {
        throw Failure(place + ": its transform is not finite");
    }
    work.nodes_by_name.emplace(name, index);
    work.contents.nodes.push_back(std::move(node));
    work.sources.push_back(source);
}

} // namespace

Transform Pivots::fold(const Space& space) const {
    const glm::dvec4 origin = before * glm::mat4_cast(rotation) * between * (glm::dvec4(scale, 1) * after[3]);
    return space.convert(translation + glm::dvec3(origin), rotation_of(before) * rotation * rotation_of(between),
                         scale);
}

std::pair<std::string_view, std::string_view> split_step(std::string_view name) {
    constexpr std::string_view tag = "_$AssimpFbx$_";
    const std::size_t at = name.rfind(tag);
    if (at == name.npos) return {name, {}};
    return {name.substr(0, at), name.substr(at + tag.size())};
}

std::optional<std::uint32_t> Conversion::find_node(const std::string& place, std::string_view name) {
    const auto [first, end] = nodes_by_name.equal_range(name);
    if (first == end) {
        ledger.warn(place, "the node " + quote(name) + " is not in the scene, and moves nothing");
        return std::nullopt;
    }
    if (std::next(first) != end) {
        ledger.warn(place,
                    "several nodes are named " + quote(name) + ", and the first is used; give each its own name");
    }
    return first->second;
}

void read_nodes(Conversion& work) {
    std::vector<std::pair<const aiNode*, std::uint32_t>> open{{work.scene->mRootNode, ModelNode::no_parent}};
    while (!open.empty()) {
        auto [node, parent] = open.back();
        open.pop_back();

        SourceNode source;
        const bool has_steps = leads_on(node);
        for (; leads_on(node); node = node->mChildren[0])
            add_step(source, step_of(node), to_glm(node->mTransformation));

        // assimp's root is not a node of the file, but it holds the points of a file that has nothing else.
        if (step_of(node).empty() && (node != work.scene->mRootNode || node->mNumMeshes > 0)) {
            source.node = node;
            add_node(work, source, has_steps, parent);
            parent = static_cast<std::uint32_t>(work.sources.size() - 1);
        }
        for (unsigned child = node->mNumChildren; child-- > 0;) open.emplace_back(node->mChildren[child], parent);
    }
}

} // namespace orrery::reading::importer
