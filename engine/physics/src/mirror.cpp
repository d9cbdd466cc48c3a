#include "mirror.h"

namespace orrery::detail {
namespace {

constexpr std::uint32_t alerts_in_step = 4;
constexpr std::uint32_t all_axes = 63;

BodySpec spec_of(const RigidBody& body) {
    if (body.kind == BodyKind::Static) return {};
    // Jolt cannot solve for a body with no freedom at all.
    if (body.kind == BodyKind::Kinematic || (body.locked & all_axes) == all_axes) return {.role = BodyRole::Kinematic};
    return {.role = BodyRole::Dynamic,
            .mass = body.mass,
            .linear_damping = body.linear_damping,
            .angular_damping = body.angular_damping,
            .gravity_factor = body.gravity_factor,
            .locked = body.locked & all_axes,
            .continuous = body.continuous,
            .may_sleep = body.may_sleep};
}

} // namespace

void Complaints::raise(Entity entity, const char* problem) {
    if (known_.size() > 1U << 16) std::erase_if(known_, [&](const auto& old) { return !world_.alive(old.first); });
    if (!known_.insert({entity, problem}).second || ++in_step_ > alerts_in_step) return;
    alerts_.raise("physics: " + (entity ? "entity " + describe(world_, entity) + ": " : "") + problem);
}

void Complaints::end_step() {
    if (in_step_ > alerts_in_step)
        alerts_.raise("physics: and " + std::to_string(in_step_ - alerts_in_step) + " more problems in this tick");
    in_step_ = 0;
}

Mirror::Mirror(World& world, PhysicsScene& scene, Complaints& complaints, Stirred& stirred)
    : world_(world),
      scene_(scene),
      complaints_(complaints),
      stirred_(stirred),
      transforms_(world.lookup<const Transform>()),
      matrices_(world.lookup<const WorldTransform>()),
      shears_(world.lookup<const Shear>()),
      layers_(world.lookup<const Layers>()),
      colliders_(world.lookup<const Collider>()),
      bodies_(world.lookup<const RigidBody>()),
      characters_(world.lookup<const CharacterController>()),
      tags_(world.lookup<const PhysicsSuspended>()),
      tag_pool_(WorldAccess::pool<PhysicsSuspended>(world)),
      matrix_changes_(world),
      layer_changes_(world),
      collider_changes_(world),
      body_changes_(world),
      character_changes_(world),
      tag_changes_(world),
      new_bodies_(world),
      new_characters_(world) {}

// Which entities to look at

void Mirror::descendants(Entity root, bool into_bodies, std::vector<Entity>& found) const {
    std::size_t next = found.size();
    for (Entity parent = root;; parent = found[next++]) {
        for (const Entity child : world_.children(parent)) {
            if (world_.active(child) && !tags_.has(child) && (into_bodies || !owns(child))) found.push_back(child);
        }
        if (next == found.size()) return;
    }
}

Entity Mirror::owner_of(Entity entity) const {
    while (entity && !owns(entity)) entity = world_.parent(entity);
    return entity;
}

bool Mirror::suspended(Entity entity) const {
    if (tag_pool_.empty()) return false;
    while (entity && !tags_.has(entity)) entity = world_.parent(entity);
    return static_cast<bool>(entity);
}

void Mirror::suspect(Entity entity) {
    if (suspended(entity)) {
        // Most have never been in physics, or left it long ago.
        if (const auto known = owners_.find(entity); known != owners_.end()) {
            suspects_.push_back(known->second);
            owners_.erase(known);
        }
        if (scene_.find(entity) || scene_.find(entity, true) || scene_.sleepers.contains(entity))
            suspects_.push_back(entity);
        return;
    }
    suspects_.push_back(entity);
    const Entity owner = colliders_.has(entity) && !owns(entity) ? owner_of(entity) : Entity{};
    if (const auto known = owners_.find(entity); known != owners_.end() && known->second != owner) {
        suspects_.push_back(known->second);
        owners_.erase(known);
    }
    if (!owner) return;
    owners_.try_emplace(entity, owner);
    suspects_.push_back(owner);
}

void Mirror::find_suspects() {
    suspects_.clear();
    const auto any = [&](Entity entity) { suspect(entity); };
    const auto if_physical = [&](Entity entity) {
        if (colliders_.has(entity) || owns(entity)) suspect(entity);
    };
    const auto colliders_below = [&](Entity entity) {
        below_.clear();
        descendants(entity, false, below_);
        std::ranges::for_each(below_, if_physical);
    };
    const auto poll = [](auto& changes, const auto& on_change, const auto& on_removal) {
        std::ranges::for_each(changes.removed.poll(), on_removal);
        changes.changed.poll().each(on_change);
    };
    const auto lost_body = [&](Entity entity) { suspect(entity), colliders_below(entity); };

    const auto subtree = [&](Entity entity) {
        below_.assign(1, entity);
        descendants(entity, true, below_);
        std::ranges::for_each(below_, if_physical);
    };
    // A shift moves every root. One that has the tag itself was dealt with when it got it.
    const auto moved = [&](Entity entity) {
        if (!tags_.has(entity)) if_physical(entity);
    };

    if (all_) owners_.clear();
    poll(tag_changes_, subtree, subtree);
    poll(matrix_changes_, moved, if_physical);
    poll(layer_changes_, if_physical, if_physical);
    poll(collider_changes_, any, any);
    poll(body_changes_, any, lost_body);
    poll(character_changes_, any, lost_body);
    new_bodies_.poll().each(colliders_below);
    new_characters_.poll().each(colliders_below);
    if (scene_.meshes.refresh(world_.resource<Assets>()) || all_) {
        world_.query<const Collider>().each([&](Entity entity, const Collider& collider) {
            if (all_ || uses_mesh(collider.shape)) suspect(entity);
        });
    }
    if (std::exchange(all_, false)) {
        world_.query<With<RigidBody>>().each(any);
        world_.query<With<CharacterController>>().each(any);
        for (const BodySlot& slot : scene_.slots) {
            if (slot.entity) suspects_.push_back(slot.entity);
        }
        for (const auto& [entity, sleeper] : scene_.sleepers) suspects_.push_back(entity);
    }
    sort_unique(suspects_);
}

// What an entity should have

bool Mirror::sound(Entity entity, const char* problem) {
    if (problem) complaints_.raise(entity, problem);
    return !problem;
}

std::optional<Placement> Mirror::placement_of(Entity entity) {
    const Transform* const local = transforms_.get(entity);
    if (!sound(entity, local ? problem_of(*local) : "it needs a Transform")) return std::nullopt;
    const Affine* const parent = matrices_.get(world_.parent(entity));
    for (int column = 0; parent && column < 4; ++column) {
        if (within(parent->column(column), max_position)) continue;
        complaints_.raise(entity, "its parent's position and scale must be within 1e7");
        return std::nullopt;
    }
    const std::optional<Placement> placement = place(*local, shears_.get(entity), parent);
    if (!placement || within(placement->pose.position, max_position)) return placement;
    complaints_.raise(entity, "its position in the world must be within 1e7");
    return std::nullopt;
}

// From local matrices, so that a part's bits stay the same while its body moves.
void Mirror::add_part(Entity entity, Entity owner, const glm::dmat4& rest) {
    const Collider& collider = *colliders_.get(entity);
    if (!sound(entity, problem_of(collider))) return;
    if (collider.shape == ColliderShape::Mesh && spec_.role == BodyRole::Dynamic)
        return complaints_.raise(entity, "a triangle mesh cannot be part of a dynamic body; use a convex Collider");
    glm::dmat4 matrix(1);
    for (Entity node = entity; node != owner; node = world_.parent(node)) {
        if (!sound(node, problem_of(*transforms_.get(node)))) return;
        matrix = local_matrix(*transforms_.get(node), shears_.get(node)) * matrix;
    }
    std::optional<PartSpec> part = fit(collider, entity == owner ? rest : rest * matrix);
    if (!part) return;
    glm::vec3 size = part->size;
    if (uses_mesh(collider.shape)) {
        const MeshShapes::Found& mesh = scene_.meshes.find(world_.resource<Assets>(), collider.mesh, collider.shape);
        if (!sound(entity, mesh.problem) || !mesh.shape) return;
        part->mesh = mesh.id;
        part->digest = mesh.digest;
        size *= to_glm(mesh.shape->GetLocalBounds().GetSize() + mesh.shape->GetCenterOfMass().Abs());
    }
    if (!within(size, 2 * max_size) || !within(part->pose.position, 2 * max_size))
        return complaints_.raise(entity, "its Collider, as scaled, must be within 100,000 in size and offset");
    part->collider = entity;
    parts_.push_back(*part);
}

bool Mirror::describe_body(Entity entity) {
    const auto solid = [&](Entity node) { return colliders_.has(node) && !colliders_.get(node)->trigger; };
    const CharacterController* const character = characters_.get(entity);
    const RigidBody* const body = bodies_.get(entity);
    if (!character && !body) {
        if (!solid(entity)) return false;
        if (const Entity owner = owner_of(entity)) {
            if (characters_.has(owner))
                complaints_.raise(entity, "a solid Collider below a character needs a kinematic RigidBody");
            return false;
        }
    }
    if (character && (body || solid(entity)))
        complaints_.raise(entity, "a CharacterController takes the place of a RigidBody and a solid Collider");
    if (!sound(entity, character ? problem_of(*character) : (body ? problem_of(*body) : nullptr))) return false;
    const std::optional<Placement> placement = placement_of(entity);
    if (!placement) return false;
    pose_ = placement->pose;
    parts_.clear();
    if (character) {
        spec_ = {.role = BodyRole::Character};
        pose_ = {pose_.position};
        parts_.push_back({.collider = entity,
                          .pose = {{0, character->height / 2, 0}},
                          .size = {character->radius, character->height, 0},
                          .friction = Collider{}.friction,
                          .shape = ColliderShape::Capsule});
        return true;
    }
    spec_ = body ? spec_of(*body) : BodySpec{};
    below_.assign(1, entity);
    if (body) descendants(entity, false, below_);
    std::erase_if(below_, [&](Entity node) { return !solid(node); });
    std::ranges::sort(below_);
    for (const Entity node : below_) add_part(node, entity, placement->rest);
    // A body whose colliders are all missing waits for them, and does not fall through the floor meanwhile.
    return !parts_.empty() || (below_.empty() && spec_.role != BodyRole::Static);
}

bool Mirror::describe_trigger(Entity entity) {
    if (!colliders_.has(entity) || !colliders_.get(entity)->trigger) return false;
    const std::optional<Placement> placement = placement_of(entity);
    if (!placement) return false;
    spec_ = {.carrier = owner_of(entity), .role = BodyRole::Trigger};
    pose_ = placement->pose;
    parts_.clear();
    add_part(entity, entity, placement->rest);
    return !parts_.empty();
}

// Following the origin

/// A root's is exact. A child's place is computed anew from its parent's, and rounds another way: that is taken as its
/// place, unless it is further off than rounding explains, as when the game has moved it since the last step.
glm::vec3 Mirror::shifted_position(Entity entity, glm::vec3 before, const OriginShifted& shift) const {
    const glm::vec3 expected = shift.shifted(before);
    const Affine* const parent = matrices_.get(world_.parent(entity));
    if (!parent) return expected;
    const glm::vec3 found(glm::dmat4(parent->matrix()) * glm::dvec4(transforms_.get(entity)->position, 1));
    double reach = 0;
    for (Entity node = entity; node; node = world_.parent(node))
        reach += glm::length(glm::dvec3(matrices_.get(node)->position())) + glm::length(shift.offset);
    const double rounding = 4 * std::numeric_limits<float>::epsilon() * reach;
    return glm::distance(glm::dvec3(found), glm::dvec3(expected)) <= rounding ? found : expected;
}

void Mirror::follow(const OriginShifted& shift) {
    for (BodySlot& slot : scene_.slots) {
        if (slot.entity) scene_.shift(slot, shift, shifted_position(slot.entity, slot.pose.position, shift));
    }
    for (auto& [entity, sleeper] : scene_.sleepers)
        sleeper.pose.position = shifted_position(entity, sleeper.pose.position, shift);
    scene_.rebuild_trees();
}

// Making it so

void Mirror::remove(BodySlot& slot) {
    if (slot.spec.role == BodyRole::Trigger) {
        stirred_.triggers.push_back(slot.entity);
    } else {
        stirred_.bodies.push_back(slot.entity);
        stirred_.unseated.push_back(slot.entity);
        scene_.wake_partners(slot.entity);
    }
    scene_.release(slot);
}

/// Takes out what an entity has that is inactive, suspended or gone.
void Mirror::withdraw(Entity entity) {
    const BodySlot* const body = scene_.find(entity);
    if (!world_.active(entity) || !bodies_.has(entity)) {
        scene_.sleepers.erase(entity);
    } else if (body && body->spec.role == BodyRole::Dynamic && !body->body->IsActive()) {
        const auto contacts = std::ranges::count_if(scene_.touching.starting_with(entity), [&](const EntityPair& pair) {
            return !characters_.has(pair.second);
        });
        scene_.sleepers[entity] = {body->pose, static_cast<std::uint32_t>(contacts)};
    }
    owners_.erase(entity);
    for (const bool trigger : {false, true}) {
        if (BodySlot* const slot = scene_.find(entity, trigger)) remove(*slot);
    }
}

void Mirror::disturb(BodySlot& slot) {
    if (slot.spec.role == BodyRole::Trigger) return stirred_.triggers.push_back(slot.entity);
    stirred_.bodies.push_back(slot.entity);
    scene_.wake(slot.entity);
    scene_.wake_partners(slot.entity);
    if (slot.spec.role == BodyRole::Static) scene_.wake_around(slot);
}

void Mirror::remake(BodySlot& slot, Entity entity, const JPH::Shape& shape) {
    const bool same_role = slot.body && slot.spec.role == spec_.role;
    const bool keeps_speed = same_role && spec_.role == BodyRole::Dynamic;
    const JPH::Vec3 linear = keeps_speed ? slot.body->GetLinearVelocity() : JPH::Vec3::sZero();
    const JPH::Vec3 angular = keeps_speed ? slot.body->GetAngularVelocity() : JPH::Vec3::sZero();
    if (slot.body && !same_role) stirred_.unseated.push_back(entity);
    if (slot.body) scene_.destroy(slot);
    slot.teleported = spec_.role == BodyRole::Character && same_role && slot.pose != pose_ && !slot.simulated;
    slot.entity = entity;
    slot.spec = spec_;
    slot.parts = parts_;
    slot.pose = pose_;
    if (!same_role) slot.reached = pose_;
    scene_.create(slot, shape);
    if (keeps_speed) {
        slot.body->SetLinearVelocityClamped(linear);
        slot.body->SetAngularVelocityClamped(angular);
    }
    if (spec_.role != BodyRole::Trigger) scene_.remade.push_back(entity);
    const auto sleeper = spec_.role == BodyRole::Dynamic ? scene_.sleepers.find(entity) : scene_.sleepers.end();
    if (sleeper == scene_.sleepers.end() || sleeper->second.pose != pose_) return disturb(slot);
    stirred_.bodies.push_back(entity);
    stirred_.returned.emplace_back(entity, sleeper->second.contacts);
}

void Mirror::move(BodySlot& slot) {
    slot.pose = pose_;
    if (slot.simulated) return;
    slot.teleported = slot.spec.role == BodyRole::Character;
    if (slot.spec.role != BodyRole::Kinematic) {
        scene_.jolt->bodies().SetPositionAndRotation(slot.body->GetID(), to_jolt(pose_.position),
                                                     to_jolt(pose_.rotation), JPH::EActivation::DontActivate);
    }
    disturb(slot);
}

bool Mirror::match(Entity entity, bool trigger) {
    BodySlot* const slot = scene_.find(entity, trigger);
    if (!(trigger ? describe_trigger(entity) : describe_body(entity))) {
        if (slot) remove(*slot);
        return true;
    }
    if (const Layers* const layers = layers_.get(entity)) spec_.layers = layers->mask;
    const bool same_shape = slot && alike(slot->parts, parts_);
    if (same_shape && slot->spec == spec_) {
        if (slot->pose != pose_) move(*slot);
        return true;
    }
    if (!slot && scene_.count() >= scene_.options.max_bodies) return false;
    if (same_shape) parts_ = slot->parts;
    const ShapeRef shape =
        same_shape ? ShapeRef(slot->body->GetShape()) : body_shape(parts_, scene_.meshes, world_.resource<Assets>());
    if (shape) {
        remake(slot ? *slot : scene_.allocate(), entity, *shape);
    } else {
        complaints_.raise(entity, "its colliders have too many triangles for one body");
        if (slot) remove(*slot);
    }
    return true;
}

bool Mirror::update() {
    find_suspects();
    // First, so that what ends in a tick makes room for what begins in it.
    std::erase_if(suspects_, [&](Entity entity) {
        if (world_.active(entity) && !suspended(entity)) return false;
        withdraw(entity);
        return true;
    });
    bool fits = true;
    const auto match_both = [&](Entity entity) {
        for (const bool trigger : {false, true}) fits = match(entity, trigger) && fits;
    };
    returning_.clear();
    for (const Entity entity : suspects_)
        scene_.sleepers.contains(entity) ? returning_.push_back(entity) : match_both(entity);
    scene_.flush();
    // Last, so that the ground which comes back with them does not wake them.
    for (const Entity entity : returning_) {
        match_both(entity);
        scene_.sleepers.erase(entity);
    }
    scene_.flush();
    all_ = !fits;
    return fits;
}

} // namespace orrery::detail
