#include <orrery/scene/model.h>

namespace orrery {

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
        if (const Mesh* const mesh = assets.get(node.mesh)) {
            world.add(entity, MeshInstance{node.mesh, node.skin}, Bounds{mesh->bounds});
        }
    }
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

std::uint64_t state_hash(const World& world) {
    const Assets& assets = world.resource<Assets>();
    return world.state_hash([&](std::uint64_t handle_bits) { return assets.stable_id(handle_bits); });
}

} // namespace orrery
