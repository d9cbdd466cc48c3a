// Jolt's controller is made afresh for each step. All that lasts is in the component, and so needs no saving.

#include "character.h"

#include <orrery/world/world.h>

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

namespace orrery::detail {
namespace {

/// Shows Jolt's controller the bodies, in order of entity. Left to itself it would search the broad phase, whose order
/// and boxes depend on its history, and a sweep's result on them. So it searches no tree, and gets every body through
/// the hooks that are meant for other characters.
class Obstacles final : public JPH::CharacterVsCharacterCollision {
public:
    Obstacles(const PhysicsScene& scene, const BodySlot& self, std::vector<const BodySlot*>& nearby)
        : scene_(scene), self_(self), nearby_(nearby) {}

    void CollideCharacter(const JPH::CharacterVirtual* character, JPH::RMat44Arg centre,
                          const JPH::CollideShapeSettings& settings, JPH::RVec3Arg base,
                          JPH::CollideShapeCollector& collector) const override {
        const JPH::Shape* const shape = character->GetShape();
        JPH::AABox box = shape->GetWorldSpaceBounds(centre, JPH::Vec3::sOne());
        box.ExpandBy(JPH::Vec3::sReplicate(settings.mMaxSeparationDistance));
        for (const BodySlot* const other : within(box))
            other->body->GetTransformedShape().CollideShape(shape, JPH::Vec3::sOne(), centre, settings, base,
                                                            collector);
    }

    void CastCharacter(const JPH::CharacterVirtual* character, JPH::RMat44Arg centre, JPH::Vec3Arg way,
                       const JPH::ShapeCastSettings& settings, JPH::RVec3Arg base,
                       JPH::CastShapeCollector& collector) const override {
        const JPH::RShapeCast cast(character->GetShape(), JPH::Vec3::sOne(), centre, way);
        JPH::AABox box = cast.mShapeWorldBounds;
        box.Translate(way);
        box.Encapsulate(cast.mShapeWorldBounds);
        for (const BodySlot* const other : within(box))
            other->body->GetTransformedShape().CastShape(cast, settings, base, collector);
    }

    const BodySlot* also_ignored = nullptr;

private:
    bool blocks(const BodySlot& other) const {
        if (&other == also_ignored || !scene_.layers.meet(self_.spec.layers, other.spec.layers)) return false;
        // What it holds would push it along for ever.
        Entity above = other.entity;
        while (above && above != self_.entity) above = scene_.world.parent(above);
        return !above;
    }

    std::span<const BodySlot* const> within(const JPH::AABox& box) const {
        nearby_.clear();
        scene_.gather(box, {Tree::Static, Tree::Moving}, nearby_);
        std::erase_if(nearby_, [&](const BodySlot* other) { return !blocks(*other); });
        std::ranges::sort(nearby_, {}, &BodySlot::entity);
        return nearby_;
    }

    const PhysicsScene& scene_;
    const BodySlot& self_;
    std::vector<const BodySlot*>& nearby_;
};

/// Kinematic bodies have arrived already, and `ride` has made up for it.
struct StillPlatforms final : JPH::CharacterContactListener {
    void OnAdjustBodyVelocity(const JPH::CharacterVirtual* /*character*/, const JPH::Body& body, JPH::Vec3& linear,
                              JPH::Vec3& angular) override {
        if (!body.IsDynamic()) linear = angular = JPH::Vec3::sZero();
    }
};

/// Jolt keeps its shape a margin away from everything, so the shape is that much smaller than the character.
JPH::CharacterVirtualSettings settings_of(const CharacterController& character) {
    JPH::CharacterVirtualSettings settings;
    const float margin = std::min(settings.mCharacterPadding, character.radius / 4);
    settings.mCharacterPadding = margin;
    settings.mShape = primitive_shape(
        {.size = {character.radius - margin, character.height - 2 * margin, 0}, .shape = ColliderShape::Capsule});
    settings.mShapeOffset = {0, character.height / 2 - margin, 0};
    settings.mSupportingVolume = {JPH::Vec3::sAxisY(), -character.radius};
    settings.mMaxSlopeAngle = character.max_slope;
    settings.mMass = character.mass;
    settings.mMaxStrength = character.strength;
    return settings;
}

class Walker {
public:
    Walker(PhysicsScene& scene, BodySlot& slot, CharacterController& character, float seconds,
           std::vector<const BodySlot*>& nearby)
        : scene_(scene),
          slot_(slot),
          character_(character),
          seconds_(seconds),
          obstacles_(scene, slot, nearby),
          settings_(settings_of(character)),
          capsule_(&settings_, to_jolt(slot.pose.position), JPH::Quat::sIdentity(), &scene.jolt->system()) {
        capsule_.SetListener(&platforms_);
        capsule_.SetCharacterVsCharacterCollision(&obstacles_);
    }

    glm::vec3 run(Contacts& contacts) {
        if (slot_.teleported) character_.ground_velocity = {};
        const bool stood = character_.grounded && !slot_.teleported;
        const glm::vec3 ridden = stood ? ride() : glm::vec3(0);
        capsule_.RefreshContacts(no_trees_, {}, {}, {}, scene_.jolt->scratch());
        if (stood) step_down();
        move(stood, ridden);

        glm::vec3 position = to_glm(capsule_.GetPosition());
        // Rounding alone is no reason to dirty the Transform of a character that stands still.
        if (glm::length(position - slot_.pose.position) < 1e-5F) position = slot_.pose.position;
        character_.velocity = (position - slot_.pose.position) / seconds_ - character_.ground_velocity;
        report(contacts);
        return position;
    }

private:
    bool on_ground() const { return capsule_.GetGroundState() == JPH::CharacterBase::EGroundState::OnGround; }

    /// Goes exactly where the spot under its feet has gone, unless something else is in the way. Returns that velocity.
    glm::vec3 ride() {
        const BodySlot* const ground = scene_.find(character_.ground);
        if (!ground || !ground->travelled) return {};
        const glm::vec3 arm = slot_.pose.position - ground->came_from.position;
        const glm::quat turn = ground->reached.rotation * glm::conjugate(ground->came_from.rotation);
        const glm::vec3 way = ground->reached.position - ground->came_from.position + (turn * arm - arm);
        obstacles_.also_ignored = ground;
        capsule_.SetLinearVelocity(to_jolt(glm::clamp(way / seconds_, -max_speed, max_speed)));
        capsule_.Update(seconds_, JPH::Vec3::sZero(), no_trees_, {}, {}, {}, scene_.jolt->scratch());
        obstacles_.also_ignored = nullptr;
        return (to_glm(capsule_.GetPosition()) - slot_.pose.position) / seconds_;
    }

    void step_down() {
        if (capsule_.IsSupported()) return;
        const float depth = std::max(character_.step_height, 0.05F);
        capsule_.StickToFloor({0, -depth, 0}, no_trees_, {}, {}, {}, scene_.jolt->scratch());
    }

    /// Makes up over a step what the character has lost of its level way since `start`.
    void step_up(JPH::Vec3Arg start, JPH::Vec3Arg level) {
        if (character_.step_height == 0 || !capsule_.CanWalkStairs(level)) return;
        const JPH::Vec3 forward = level.Normalized();
        const float lost = level.Length() * seconds_ - std::max((capsule_.GetPosition() - start).Dot(forward), 0.0F);
        if (lost < 1e-4F && on_ground()) return;
        // Whether there is a tread is tested some way in from the edge, however shallow the approach.
        const JPH::Vec3 inwards = (capsule_.GetGroundNormal() * JPH::Vec3(-1, 0, -1)).NormalizedOr(forward);
        const JPH::Vec3 probe = inwards.Dot(forward) > 0.25F ? inwards : forward;
        // Jolt sweeps the shape without its margin, which would come down past the edge after a shorter stride.
        const float stride = std::max(lost, 2.5F * capsule_.GetCharacterPadding());
        capsule_.WalkStairs(seconds_, {0, character_.step_height, 0}, forward * stride, probe * (character_.radius / 2),
                            JPH::Vec3::sZero(), no_trees_, {}, {}, {}, scene_.jolt->scratch());
    }

    void move(bool stood, glm::vec3 ridden) {
        const float gravity = scene_.settings.gravity.y * character_.gravity_factor;
        float& rise = character_.vertical_speed;
        if (character_.jump_speed > 0) rise = character_.jump_speed;
        character_.jump_speed = 0;
        // Halfway up a step, the edge under it looks like a steep slope.
        const bool supported = on_ground() || (stood && capsule_.IsSupported());
        const bool walking = supported && rise <= 0 && gravity <= 0;

        // What a dynamic ground gives it, or what it took along into the air.
        glm::vec3 drift(character_.ground_velocity.x, 0, character_.ground_velocity.z);
        if (stood || walking) drift = on_ground() ? to_glm(capsule_.GetGroundVelocity()) : glm::vec3(0);
        character_.ground_velocity = drift + ridden;

        glm::vec3 velocity = drift + glm::vec3(character_.desired_velocity.x, 0, character_.desired_velocity.z);
        if (!walking) {
            velocity.y += rise + gravity * seconds_ / 2;
            rise += gravity * seconds_ + std::max(character_.ground_velocity.y, 0.0F);
            rise = std::clamp(rise, -max_speed, max_speed);
        }
        const JPH::Vec3 start = capsule_.GetPosition();
        capsule_.SetLinearVelocity(capsule_.CancelVelocityTowardsSteepSlopes(to_jolt(velocity)));
        capsule_.Update(seconds_, {0, gravity, 0}, no_trees_, {}, {}, {}, scene_.jolt->scratch());
        if (walking) {
            // Down first, unlike Jolt's ExtendedUpdate: a step's edge is felt only by a sweep.
            step_down();
            step_up(start, {velocity.x, 0, velocity.z});
        }
        velocity_ = to_jolt(velocity + ridden);

        character_.grounded = on_ground() && (walking || (rise <= 0 && gravity <= 0));
        if (character_.grounded || walking) rise = 0;
        character_.ground = character_.grounded ? scene_.slot_of(capsule_.GetGroundBodyID()).entity : Entity{};
        character_.ground_normal = character_.grounded ? to_glm(capsule_.GetGroundNormal()) : glm::vec3(0);
    }

    void report(Contacts& contacts) {
        for (const JPH::CharacterVirtual::Contact& contact : capsule_.GetActiveContacts()) {
            if (!contact.mHadCollision || contact.mWasDiscarded) continue;
            constexpr float ceiling = -0.5F;
            if (contact.mContactNormal.GetY() < ceiling)
                character_.vertical_speed = std::min(character_.vertical_speed, 0.0F);
            const BodySlot& other = scene_.slot_of(contact.mBodyB);
            const float speed =
                (other.body->GetPointVelocity(contact.mPosition) - velocity_).Dot(contact.mContactNormal);
            contacts.add({slot_.entity, other.entity, slot_.entity, other.part(contact.mSubShapeIDB).collider,
                          to_glm(contact.mPosition), to_glm(contact.mContactNormal), speed});
        }
    }

    PhysicsScene& scene_;
    BodySlot& slot_;
    CharacterController& character_;
    float seconds_;
    TreeFilter no_trees_{};
    Obstacles obstacles_;
    StillPlatforms platforms_;
    JPH::CharacterVirtualSettings settings_;
    JPH::CharacterVirtual capsule_;
    JPH::Vec3 velocity_ = JPH::Vec3::sZero();
};

} // namespace

glm::vec3 walk(PhysicsScene& scene, Contacts& contacts, BodySlot& slot, CharacterController& character, float seconds,
               std::vector<const BodySlot*>& nearby) {
    const glm::vec3 position = Walker(scene, slot, character, seconds, nearby).run(contacts);
    slot.teleported = false;
    if (position != slot.pose.position) {
        scene.jolt->bodies().SetPosition(slot.body->GetID(), to_jolt(position), JPH::EActivation::DontActivate);
        scene.wake_partners(slot.entity);
    }
    return position;
}

} // namespace orrery::detail
