#include "surface.h"

#include "lens.h"

#include <orrery/scene/model.h>
#include <orrery/scene/suspended.h>

#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace orrery::editor::viewport {
namespace {

std::size_t sets_of_joints(const Primitive& primitive) {
    return std::min<std::size_t>({primitive.joints.size(), primitive.weights.size(), 2});
}

bool is_finite_matrix(const Affine& matrix) {
    return !glm::any(glm::isnan(matrix.rows[0] * 0.0F + matrix.rows[1] * 0.0F + matrix.rows[2] * 0.0F));
}

} // namespace

void walk_down(const World& world, std::vector<Entity>& roots, FunctionRef<bool(Entity)> visit) {
    while (!roots.empty()) {
        const Entity entity = roots.back();
        roots.pop_back();
        if (!visit(entity)) continue;
        for (const Entity child : world.children(entity)) roots.push_back(child);
    }
}

Surface::Surface(World& world)
    : world_(world),
      assets_(world.resource<Assets>()),
      instances_(world.lookup<const MeshInstance>()),
      places_(world.lookup<const WorldTransform>()),
      appearances_(world.lookup<const Appearance>()),
      all_copies_(world.lookup<const MeshCopies>()) {}

bool Surface::take(Entity entity) {
    const MeshInstance* const instance = instances_.get(entity);
    if (!instance) return false;
    entity_ = entity;
    mesh_ = assets_.get(instance->mesh);
    own_ = places_.get(entity);
    if (!mesh_ || !own_ || !is_finite_matrix(*own_)) return false;

    // Not the entity's `Bounds`: it may have none, or those of a mesh that it had before.
    local_ = mesh_->bounds;
    weights_ = {};
    if (!mesh_->morph_weights.empty()) {
        const auto* const own = world_.get<MorphWeights>(entity);
        weights_ = own ? std::span<const float>(own->weights) : std::span<const float>(mesh_->morph_weights);
        local_ = mesh_bounds(*mesh_, own);
    }
    if (local_.empty() || (!weights_.empty() && mesh_->morph_bounds.empty())) {
        // A mesh that was made in code may state no bounds.
        for (const Primitive& primitive : mesh_->primitives) {
            for (const glm::vec3 vertex : morph(primitive)) local_.enclose(vertex);
        }
    }

    joints_.clear();
    const Skin* const bones = instance->skin ? assets_.get(instance->skin) : nullptr;
    const SkinJoints* const skeleton = bones ? world_.get<SkinJoints>(entity) : nullptr;
    if (skeleton && std::ranges::any_of(mesh_->primitives, sets_of_joints)) {
        for (const Affine& inverse_bind : bones->inverse_bind_matrices) {
            const std::size_t index = joints_.size();
            const Affine* const joint =
                index < skeleton->joints.size() ? places_.get(skeleton->joints[index]) : nullptr;
            joints_.push_back((joint && is_finite_matrix(*joint) ? *joint : *own_) * inverse_bind);
        }
    }
    copies_ = skinned() ? nullptr : all_copies_.get(entity);
    return true;
}

void Surface::each_drawn(FunctionRef<void(Entity)> visit) {
    std::vector<Entity> open;
    world_.query<With<RenderingSuspended>>().each([&](Entity entity) { open.push_back(entity); });
    std::unordered_set<Entity> suspended;
    walk_down(world_, open, [&](Entity entity) { return suspended.insert(entity).second; });

    world_.query<With<MeshInstance>>().each([&](Entity entity) {
        const Appearance* const appearance = appearances_.get(entity);
        if ((!appearance || appearance->visible) && !suspended.contains(entity) && take(entity)) visit(entity);
    });
}

bool Surface::mirrored(std::size_t copy) const {
    return glm::determinant(glm::dmat3((skinned() ? joints_.front() : matrix(copy)).matrix())) < 0;
}

bool Surface::double_sided(const Primitive& primitive) const {
    const Appearance* const appearance = appearances_.get(entity_);
    const Material* material = appearance ? assets_.get(appearance->material) : nullptr;
    if (!material) material = assets_.get(primitive.material);
    return material && material->double_sided;
}

Box Surface::bounds(std::size_t copy, const Affine* frame) const {
    const auto placed = [&](const Affine& matrix) { return local_.transformed(frame ? *frame * matrix : matrix); };
    Box box = placed(matrix(copy));
    // A skinned vertex is a mean of where its joints put it.
    for (const Affine& joint : joints_) box.enclose(placed(joint));
    return is_finite(box.min) && is_finite(box.max) ? box : Box{};
}

glm::vec3 Surface::skin(const Primitive& primitive, std::size_t vertex, glm::vec3 local) const {
    glm::vec3 sum{0};
    float total = 0;
    for (std::size_t set = 0; set < sets_of_joints(primitive); ++set) {
        if (vertex >= primitive.joints[set].size() || vertex >= primitive.weights[set].size()) continue;
        for (int index = 0; index < 4; ++index) {
            const float weight = primitive.weights[set][vertex][index];
            if (!std::isnormal(weight) || weight < 0) continue;
            const std::size_t joint = primitive.joints[set][vertex][index];
            sum += (joint < joints_.size() ? joints_[joint] : *own_).transform_point(local) * weight;
            total += weight;
        }
    }
    return std::isnormal(total) ? sum / total : own_->transform_point(local);
}

std::span<const glm::vec3> Surface::vertices(const Primitive& primitive, std::size_t copy) {
    morph(primitive);
    const Affine placement = matrix(copy);
    for (std::size_t index = 0; index < vertices_.size(); ++index) {
        glm::vec3& vertex = vertices_[index];
        vertex = skinned() ? skin(primitive, index, vertex) : placement.transform_point(vertex);
    }
    return vertices_;
}

std::span<const glm::vec3> Surface::morph(const Primitive& primitive) {
    vertices_.assign(primitive.positions.begin(), primitive.positions.end());
    for (std::size_t target = 0; target < std::min(weights_.size(), primitive.targets.size()); ++target) {
        if (!std::isnormal(weights_[target])) continue;
        const SharedArray<glm::vec3>& offsets = primitive.targets[target].positions;
        for (std::size_t index = 0; index < std::min(offsets.size(), vertices_.size()); ++index)
            vertices_[index] += offsets[index] * weights_[target];
    }
    return vertices_;
}

} // namespace orrery::editor::viewport
