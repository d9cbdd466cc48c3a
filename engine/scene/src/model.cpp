#include <orrery/scene/model.h>

#include <orrery/scene/mesh.h>

namespace orrery {
namespace {

/// `parts` is whole by now, since a joint may come after the mesh that it bends.
void add_mesh(World& world, Entity entity, const ModelNode& node, Entity instance, std::span<const Entity> parts) {
    const Assets& assets = world.resource<Assets>();
    const Mesh* const mesh = assets.get(node.mesh);
    if (!mesh) return;
    if (!node.morph_weights.empty())
        world.add(entity, MorphWeights{{node.morph_weights.begin(), node.morph_weights.end()}});
    if (!node.copies.empty()) world.add(entity, MeshCopies{{node.copies.begin(), node.copies.end()}});
    world.add(entity, MeshInstance{node.mesh, node.skin},
              mesh_bounds(*mesh, world.get<MorphWeights>(entity), world.get<MeshCopies>(entity)));
    if (const Skin* const skin = assets.get(node.skin)) {
        SkinJoints skeleton;
        skeleton.joints.reserve(skin->joints.size());
        for (const std::uint32_t joint : skin->joints)
            skeleton.joints.push_back(joint < parts.size() ? parts[joint] : instance);
        world.add(entity, std::move(skeleton));
    }
}

} // namespace

Bounds mesh_bounds(const Mesh& mesh, const MorphWeights* weights, const MeshCopies* copies) {
    if (mesh.bounds.empty()) return {};
    const std::span<const float> given =
        weights ? std::span<const float>(weights->weights) : std::span<const float>(mesh.morph_weights);
    Box morphed = mesh.bounds;
    for (std::size_t target = 0; target < mesh.morph_bounds.size(); ++target) {
        const Box& offsets = mesh.morph_bounds[target];
        if (offsets.empty()) continue;
        Box reach{glm::vec3(0), glm::vec3(0)};
        for (const float weight : {1.0F, target < given.size() ? given[target] : 0.0F}) {
            reach.enclose(offsets.min * weight);
            reach.enclose(offsets.max * weight);
        }
        morphed = {morphed.min + reach.min, morphed.max + reach.max};
    }
    if (!copies) return {morphed};
    Bounds all;
    for (const Affine& matrix : copies->matrices) all.enclose(morphed.transformed(matrix));
    return all;
}

Result<Entity> spawn_mesh(World& world, Handle<Mesh> mesh, const Transform& placement) {
    const Mesh* const source = world.resource<Assets>().get(mesh);
    if (!source) return Error{"cannot spawn mesh " + to_string(mesh) + ": it is not loaded"};
    return world.spawn(placement, MeshInstance{mesh}, mesh_bounds(*source));
}

Result<Entity> spawn_model(World& world, Handle<Model> model, const Transform& placement) {
    const Assets& assets = world.resource<Assets>();
    const Model* const source = assets.get(model);
    if (!source) return Error{"cannot spawn model " + to_string(model) + ": it is not loaded"};
    const std::string name(assets.name(model));
    for (std::size_t index = 0; index < source->nodes.size(); ++index) {
        const std::uint32_t parent = source->nodes[index].parent;
        if (parent == ModelNode::no_parent || parent < index) continue;
        return Error{name + ": node " + std::to_string(index) + " comes before its parent"};
    }

    const Entity instance = world.spawn(placement, Name{name}, ModelInstance{model});
    std::vector<Entity> parts;
    parts.reserve(source->nodes.size());
    for (const ModelNode& node : source->nodes) {
        const Entity parent = node.parent == ModelNode::no_parent ? instance : parts[node.parent];
        const ModelPart part{instance, static_cast<std::uint32_t>(parts.size())};
        const Entity entity = parts.emplace_back(world.spawn_child(parent, node.transform, part));
        if (!node.name.empty()) world.add(entity, Name{node.name});
        if (node.shear) world.add(entity, *node.shear);
    }
    for (std::size_t index = 0; index < parts.size(); ++index)
        add_mesh(world, parts[index], source->nodes[index], instance, parts);
    return instance;
}

std::vector<Entity> model_parts(const World& world, Entity instance) {
    const ModelInstance* const spawned = world.get<ModelInstance>(instance);
    const Model* const model = spawned ? world.resource<Assets>().get(spawned->model) : nullptr;
    if (!model) return {};
    std::vector<Entity> parts(model->nodes.size());
    for (std::vector<Entity> open{instance}; !open.empty();) {
        const Entity entity = open.back();
        open.pop_back();
        const ModelPart* const part = world.get<ModelPart>(entity);
        if (part && part->instance == instance && part->node < parts.size()) parts[part->node] = entity;
        for (const Entity child : world.children(entity)) open.push_back(child);
    }
    return parts;
}

} // namespace orrery
