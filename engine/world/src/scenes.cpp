// Scenes, as World offers them.

#include "world_state.h"

namespace orrery {
namespace {

Error stale(SceneId scene) {
    return {"scene " + to_string(scene) + " is not loaded"};
}

} // namespace

SceneId World::create_scene(std::string name) {
    return restructure().scenes.insert(std::move(name));
}

SceneId World::current_scene() const {
    return state_->current_scene;
}

bool World::set_current_scene(SceneId scene) {
    if (!scene_name(scene)) return false;
    restructure().current_scene = scene;
    return true;
}

Result<> World::switch_scene(SceneId scene) {
    const SceneId previous = current_scene();
    if (!set_current_scene(scene)) return stale(scene);
    return scene == previous ? Result<>{} : unload_scene(previous);
}

Result<> World::unload_scene(SceneId scene) {
    detail::WorldState& state = restructure();
    if (!scene_name(scene)) return stale(scene);
    if (scene == current_scene()) {
        return Error{"scene \"" + *scene_name(scene) + "\" is the current one; switch to another to unload it"};
    }
    std::vector<Entity> roots;
    for (const Entity entity : state.entities.living()) {
        if (state.entities[entity].scene == scene.index() && !parent(entity)) roots.push_back(entity);
    }
    state.destroy(roots, ChildPolicy::Destroy);
    state.scenes.erase(scene);
    return {};
}

Result<> World::move_to_scene(Entity root, SceneId scene) {
    detail::WorldState& state = restructure();
    if (!scene_name(scene)) return stale(scene);
    if (!alive(root)) return Error{"entity " + to_string(root) + " has ended"};
    if (parent(root)) {
        return Error{"entity " + detail::describe(*this, root) + " stays in its parent's scene; detach it first"};
    }
    state.entities[root].scene = scene.index();
    for (const Entity child : children(root)) state.inherit(child);
    return {};
}

SceneId World::scene_of(Entity entity) const {
    return alive(entity) ? state_->scenes.handle_at(state_->entities[entity].scene) : SceneId{};
}

const std::string* World::scene_name(SceneId scene) const {
    return state_->scenes.find(scene);
}

} // namespace orrery
