#include "contacts.h"

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

#include <bit>

namespace orrery::detail {
namespace {

ContactBegan turned_round(const ContactBegan& contact) {
    return {contact.other, contact.target,  contact.other_collider, contact.target_collider,
            contact.point, -contact.normal, contact.speed};
}

/// By pair, and within a pair the hardest first. Contacts that tie have the same bits.
bool comes_before(const ContactBegan& first, const ContactBegan& second) {
    const auto key = [](const ContactBegan& contact) {
        using Bits = std::array<std::uint32_t, 3>;
        return std::tuple(contact.target, contact.other, ~std::bit_cast<std::uint32_t>(contact.speed),
                          contact.target_collider, contact.other_collider, std::bit_cast<Bits>(contact.point),
                          std::bit_cast<Bits>(contact.normal));
    };
    return key(first) < key(second);
}

/// How far a body's centre has moved in this step.
JPH::Vec3 way_of(const BodySlot& slot, float seconds) {
    if (slot.spec.role != BodyRole::Dynamic) return slot.body->GetLinearVelocity() * seconds;
    const JPH::Vec3 centre = to_jolt(slot.pose.rotation) * slot.body->GetShape()->GetCenterOfMass();
    return slot.body->GetCenterOfMassPosition() - (to_jolt(slot.pose.position) + centre);
}

/// The fraction of a way at which a shape is `depth` deep in something. So what it only slides along does not count.
struct FirstImpact final : JPH::CastShapeCollector {
    FirstImpact(JPH::Vec3Arg direction, float allowed) : way(direction), depth(allowed) {}

    void AddHit(const JPH::ShapeCastResult& hit) override {
        const float closing = hit.mPenetrationAxis.NormalizedOr(JPH::Vec3::sZero()).Dot(way);
        if (closing > depth) fraction = std::min(fraction, hit.mFraction + depth / closing);
    }

    JPH::Vec3 way;
    float depth;
    float fraction = 1;
};

/// The results are relative to the centre of mass of `one`.
void collide(const JPH::Body& one, const JPH::Body& two, const JPH::CollideShapeSettings& settings,
             JPH::CollideShapeCollector& collector) {
    const JPH::Vec3 origin = -one.GetCenterOfMassPosition();
    JPH::CollisionDispatch::sCollideShapeVsShape(one.GetShape(), two.GetShape(), JPH::Vec3::sOne(), JPH::Vec3::sOne(),
                                                 one.GetCenterOfMassTransform().PostTranslated(origin),
                                                 two.GetCenterOfMassTransform().PostTranslated(origin), {}, {},
                                                 settings, collector);
}

} // namespace

void sweep(PhysicsScene& scene, BodySlot& slot, float seconds, std::vector<const BodySlot*>& nearby) {
    const JPH::Body& body = *slot.body;
    const JPH::Vec3 way = way_of(slot, seconds);
    // On a shorter way than this, the next step still finds it on the near side.
    const float safe = 0.75F * body.GetShape()->GetInnerRadius();
    if (slot.parts.empty() || way.Length() < safe) return;
    JPH::AABox box = body.GetWorldSpaceBounds();
    box.Translate(-way);
    box.Encapsulate(body.GetWorldSpaceBounds());
    nearby.clear();
    scene.gather(box, {Tree::Static, Tree::Moving}, nearby);
    std::ranges::sort(nearby, {}, &BodySlot::entity);

    JPH::ShapeCastSettings settings;
    settings.mUseShrunkenShapeAndConvexRadius = true;
    settings.mReturnDeepestPoint = true;
    const JPH::Vec3 origin = body.GetCenterOfMassPosition();
    float first = 1;
    JPH::Vec3 back = JPH::Vec3::sZero();
    for (const BodySlot* const other : nearby) {
        if (other == &slot || !scene.layers.meet(slot.spec.layers, other->spec.layers)) continue;
        FirstImpact impact(way - way_of(*other, seconds), std::min(0.01F, safe / 3));
        if (impact.way.Length() < safe) continue;
        const JPH::ShapeCast cast(body.GetShape(), JPH::Vec3::sOne(),
                                  JPH::Mat44::sRotationTranslation(body.GetRotation(), -impact.way), impact.way);
        JPH::CollisionDispatch::sCastShapeVsShapeWorldSpace(
            cast, settings, other->body->GetShape(), JPH::Vec3::sOne(), {},
            other->body->GetCenterOfMassTransform().PostTranslated(-origin), {}, {}, impact);
        if (impact.fraction >= first) continue;
        first = impact.fraction;
        back = impact.way * (1 - first);
    }
    if (first < 1)
        scene.jolt->bodies().SetPosition(body.GetID(), body.GetPosition() - back, JPH::EActivation::DontActivate);
}

void Contacts::add(ContactBegan contact) {
    if (contact.other < contact.target) contact = turned_round(contact);
    contact.speed = contact.speed > 0 ? contact.speed : 0;
    Lane& lane = lanes_[contact.other.index() % lanes_.size()];
    const std::scoped_lock lock(lane.mutex);
    lane.contacts.push_back(contact);
}

void Contacts::OnContactAdded(const JPH::Body& first, const JPH::Body& second, const JPH::ContactManifold& manifold,
                              JPH::ContactSettings& settings) {
    const BodySlot& one = scene_.slot_of(first.GetID());
    const BodySlot& two = scene_.slot_of(second.GetID());
    const PartSpec& part_one = one.part(manifold.mSubShapeID1);
    const PartSpec& part_two = two.part(manifold.mSubShapeID2);
    settings.mCombinedFriction = std::sqrt(part_one.friction * part_two.friction);
    settings.mCombinedRestitution = std::max(part_one.restitution, part_two.restitution);

    JPH::Vec3 sum = JPH::Vec3::sZero();
    for (const JPH::Vec3 point : manifold.mRelativeContactPointsOn1) sum += point;
    const JPH::Vec3 point =
        manifold.mBaseOffset + sum / static_cast<float>(std::max(manifold.mRelativeContactPointsOn1.size(), 1U));
    const float speed =
        (first.GetPointVelocity(point) - second.GetPointVelocity(point)).Dot(manifold.mWorldSpaceNormal);
    // A character reports what rests against it, asleep or not. It would miss only what bounces off.
    constexpr float bounce = 0.5F;
    if ((one.spec.role == BodyRole::Character || two.spec.role == BodyRole::Character) && speed < bounce) return;
    add({two.entity, one.entity, part_two.collider, part_one.collider, to_glm(point),
         to_glm(manifold.mWorldSpaceNormal), speed});
}

std::uint32_t Contacts::add_resting(const BodySlot& slot) {
    JPH::CollideShapeSettings settings;
    settings.mMaxSeparationDistance = scene_.jolt->system().GetPhysicsSettings().mSpeculativeContactDistance;
    JPH::AABox box = slot.body->GetWorldSpaceBounds();
    box.ExpandBy(JPH::Vec3::sReplicate(settings.mMaxSeparationDistance));
    nearby_.clear();
    scene_.gather(box, {Tree::Static, Tree::Moving}, nearby_);
    std::uint32_t count = 0;
    for (const BodySlot* const other : nearby_) {
        if (other == &slot || other->spec.role == BodyRole::Character ||
            !scene_.layers.meet(slot.spec.layers, other->spec.layers))
            continue;
        JPH::ClosestHitCollisionCollector<JPH::CollideShapeCollector> deepest;
        collide(*slot.body, *other->body, settings, deepest);
        if (!deepest.HadHit()) continue;
        const JPH::CollideShapeResult& hit = deepest.mHit;
        add({other->entity, slot.entity, other->part(hit.mSubShapeID2).collider, slot.part(hit.mSubShapeID1).collider,
             to_glm(slot.body->GetCenterOfMassPosition() + hit.mContactPointOn1),
             to_glm(hit.mPenetrationAxis.NormalizedOr(JPH::Vec3::sAxisY())), 0});
        ++count;
    }
    return count;
}

void Contacts::report(std::span<const Entity> looked_at, Writer<ContactBegan> began, Writer<ContactEnded> ended) {
    auto& touching = scene_.touching.pairs;
    found_.clear();
    began_.clear();
    ended_.clear();
    for (Lane& lane : lanes_) {
        for (const ContactBegan& contact : lane.contacts) {
            if (!scene_.find(contact.target) || !scene_.find(contact.other)) continue;
            if (touching.contains(found_.emplace_back(contact.target, contact.other))) continue;
            began_.push_back(contact);
        }
        lane.contacts.clear();
    }
    sort_unique(found_);
    for (const Entity entity : looked_at) {
        for (const auto& [first, second] : scene_.touching.starting_with(entity)) {
            if (std::ranges::binary_search(found_, EntityPair(std::minmax(first, second)))) continue;
            ended_.emplace_back(first, second);
            ended_.emplace_back(second, first);
        }
    }
    sort_unique(ended_);
    for (const EntityPair& pair : ended_) {
        touching.erase(pair);
        ended.send({pair.first, pair.second});
    }

    std::ranges::sort(began_, comes_before);
    const auto pair_of = [](const ContactBegan& contact) { return EntityPair(contact.target, contact.other); };
    began_.erase(std::ranges::unique(began_, {}, pair_of).begin(), began_.end());
    for (std::size_t index = began_.size(); index-- > 0;) began_.push_back(turned_round(began_[index]));
    std::ranges::sort(began_, comes_before);
    for (const ContactBegan& contact : began_) {
        touching.insert(pair_of(contact));
        began.send(contact);
    }
}

void Triggers::look_around(Entity entity, bool trigger) {
    const auto add = [&](Entity other) {
        pairs_.push_back(trigger ? EntityPair(entity, other) : EntityPair(other, entity));
    };
    for (const EntityPair& pair : (trigger ? scene_.visitors : scene_.visiting).starting_with(entity)) add(pair.second);
    const BodySlot* const slot = scene_.find(entity, trigger);
    if (!slot || slot->spec.role == BodyRole::Static || scene_.index[1].empty()) return;
    nearby_.clear();
    scene_.gather(slot->body->GetWorldSpaceBounds(), {trigger ? Tree::Moving : Tree::Triggers}, nearby_);
    for (const BodySlot* const other : nearby_) add(other->entity);
}

bool Triggers::inside(const EntityPair& pair) const {
    const BodySlot* const trigger = scene_.find(pair.first, true);
    const BodySlot* const visitor = scene_.find(pair.second);
    if (!trigger || !visitor || visitor->spec.role == BodyRole::Static || trigger->spec.carrier == visitor->entity ||
        !scene_.layers.meet(trigger->spec.layers, visitor->spec.layers))
        return false;
    const JPH::Body& one = *trigger->body;
    const JPH::Body& two = *visitor->body;
    if (!one.GetWorldSpaceBounds().Overlaps(two.GetWorldSpaceBounds())) return false;
    JPH::CollideShapeSettings settings;
    settings.mBackFaceMode = JPH::EBackFaceMode::CollideWithBackFaces;
    JPH::AnyHitCollisionCollector<JPH::CollideShapeCollector> collector;
    collide(one, two, settings, collector);
    return collector.HadHit();
}

void Triggers::report(std::span<const Entity> triggers, std::span<const Entity> bodies, Writer<TriggerEntered> entered,
                      Writer<TriggerExited> exited) {
    pairs_.clear();
    for (const Entity entity : triggers) look_around(entity, true);
    for (const Entity entity : bodies) look_around(entity, false);
    sort_unique(pairs_);
    for (const EntityPair& pair : pairs_) {
        if (inside(pair)) {
            if (!scene_.visitors.pairs.insert(pair).second) continue;
            scene_.visiting.pairs.emplace(pair.second, pair.first);
            entered.send({pair.first, pair.second});
        } else if (scene_.visitors.pairs.erase(pair) > 0) {
            scene_.visiting.pairs.erase({pair.second, pair.first});
            exited.send({pair.first, pair.second});
        }
    }
}

} // namespace orrery::detail
