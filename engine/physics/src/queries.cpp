#include <orrery/physics/queries.h>

#include "scene.h"

#include <orrery/world/world.h>

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

namespace orrery {
namespace {

using namespace detail;

class Wanted final : public JPH::BodyFilter {
public:
    Wanted(const PhysicsScene& scene, const PhysicsFilter& filter) : scene_(scene), filter_(filter) {}

    bool ShouldCollide(const JPH::BodyID& id) const override {
        const BodySlot& slot = scene_.slot_of(id);
        return (slot.spec.layers & filter_.layers) != 0 && slot.entity != filter_.ignore &&
               scene_.world.active(slot.entity);
    }

    TreeFilter trees() const {
        if (filter_.triggers) return {Tree::Static, Tree::Moving, Tree::Triggers};
        return {Tree::Static, Tree::Moving};
    }

private:
    const PhysicsScene& scene_;
    const PhysicsFilter& filter_;
};

/// Calls `visit(hit, collector)` for each hit, in an order that depends on the broad phase's history.
template <class Base, class Visit>
class EachHit final : public Base {
public:
    explicit EachHit(Visit visit) : visit_(visit) {}
    void AddHit(const typename Base::ResultType& hit) override { visit_(hit, static_cast<Base&>(*this)); }

private:
    Visit visit_;
};

template <class Base, class Visit>
EachHit<Base, Visit> each_hit(Visit visit) {
    return EachHit<Base, Visit>(visit);
}

struct Candidate {
    PhysicsHit hit;
    bool trigger;
    std::uint32_t piece;

    bool operator<(const Candidate& other) const {
        return std::tie(hit.distance, hit.entity, trigger, piece) <
               std::tie(other.hit.distance, other.hit.entity, other.trigger, other.piece);
    }
};

Candidate candidate(const BodySlot& slot, const JPH::SubShapeID& piece, JPH::Vec3Arg point, JPH::Vec3Arg normal,
                    float distance) {
    return {{slot.entity, slot.part(piece).collider, to_glm(point), to_glm(normal), distance},
            slot.spec.role == BodyRole::Trigger,
            piece.GetValue()};
}

/// Jolt would keep whichever of two equal hits it met first, so the search goes on a little past the best.
template <class Collector>
void keep_nearest(std::optional<Candidate>& best, const Candidate& found, float length, Collector& collector) {
    if (!best || found < *best) best = found;
    const float limit = (best->hit.distance * 1.001F + 0.01F) / length;
    if (limit < collector.GetEarlyOutFraction()) collector.UpdateEarlyOutFraction(limit);
}

struct Way {
    JPH::Vec3 vector;
    float length;
};

std::optional<Way> way_of(glm::vec3 direction, float distance) {
    const double size = glm::length(glm::dvec3(direction));
    if (!(size > 0) || !std::isfinite(size) || !(distance > 0)) return std::nullopt;
    const float length = std::min(distance, max_position);
    return Way{to_jolt(glm::vec3(glm::dvec3(direction) * (length / size))), length};
}

struct Probe {
    ShapeRef shape;
    JPH::Vec3 centre;
    JPH::Mat44 matrix;
};

std::optional<Probe> probe_of(const Collider& collider, const Transform& at) {
    ORRERY_CHECK(!uses_mesh(collider.shape), "a query takes a box, a sphere or a capsule");
    if (problem_of(collider) || problem_of(at)) return std::nullopt;
    const std::optional<PartSpec> part = fit(collider, local_matrix(at, nullptr));
    if (!part || !within(part->size, 2 * max_size)) return std::nullopt;
    const JPH::Vec3 centre = to_jolt(part->pose.position);
    return Probe{primitive_shape(*part), centre,
                 JPH::Mat44::sRotationTranslation(to_jolt(part->pose.rotation), centre)};
}

template <class Visit>
void trace(const PhysicsScene* scene, glm::vec3 origin, glm::vec3 direction, float distance,
           const PhysicsFilter& filter, const Visit& visit) {
    const std::optional<Way> way = way_of(direction, distance);
    if (!scene || !way || !within(origin, max_position)) return;
    const JPH::RRayCast ray(to_jolt(origin), way->vector);
    auto collector = each_hit<JPH::CastRayCollector>([&](const JPH::RayCastResult& hit, JPH::CastRayCollector& self) {
        const BodySlot& slot = scene->slot_of(hit.mBodyID);
        const JPH::Vec3 point = ray.GetPointOnRay(hit.mFraction);
        const JPH::Vec3 normal = hit.mFraction > 0 ? slot.body->GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, point)
                                                   : -way->vector / way->length;
        visit(candidate(slot, hit.mSubShapeID2, point, normal, hit.mFraction * way->length), way->length, self);
    });
    const Wanted wanted(*scene, filter);
    scene->jolt->system().GetNarrowPhaseQueryNoLock().CastRay(ray, {}, collector, wanted.trees(), {}, wanted);
}

} // namespace

std::optional<PhysicsHit> PhysicsQueries::cast_ray(glm::vec3 origin, glm::vec3 direction, float distance,
                                                   const PhysicsFilter& filter) const {
    std::optional<Candidate> best;
    trace(scene_, origin, direction, distance, filter,
          [&](const Candidate& found, float length, auto& collector) { keep_nearest(best, found, length, collector); });
    return best ? std::optional(best->hit) : std::nullopt;
}

std::vector<PhysicsHit> PhysicsQueries::cast_ray_all(glm::vec3 origin, glm::vec3 direction, float distance,
                                                     const PhysicsFilter& filter) const {
    std::vector<Candidate> all;
    trace(scene_, origin, direction, distance, filter,
          [&](const Candidate& found, float /*length*/, auto& /*collector*/) { all.push_back(found); });
    std::ranges::sort(all, [](const Candidate& first, const Candidate& second) {
        return first.hit.entity != second.hit.entity ? first.hit.entity < second.hit.entity : first < second;
    });
    all.erase(std::ranges::unique(all, {}, [](const Candidate& found) { return found.hit.entity; }).begin(), all.end());
    std::sort(all.begin(), all.end());
    std::vector<PhysicsHit> hits(all.size());
    std::ranges::transform(all, hits.begin(), &Candidate::hit);
    return hits;
}

std::optional<PhysicsHit> PhysicsQueries::cast_shape(const Collider& shape, const Transform& from, glm::vec3 direction,
                                                     float distance, const PhysicsFilter& filter) const {
    if (!scene_) return std::nullopt;
    const std::optional<Probe> probe = probe_of(shape, from);
    const std::optional<Way> way = way_of(direction, distance);
    if (!probe || !way) return std::nullopt;
    std::optional<Candidate> best;
    auto collector = each_hit<JPH::CastShapeCollector>([&](const JPH::ShapeCastResult& hit, auto& self) {
        const JPH::Vec3 normal = -hit.mPenetrationAxis.NormalizedOr(way->vector / way->length);
        const Candidate found = candidate(scene_->slot_of(hit.mBodyID2), hit.mSubShapeID2,
                                          probe->centre + hit.mContactPointOn2, normal, hit.mFraction * way->length);
        keep_nearest(best, found, way->length, self);
    });
    JPH::ShapeCastSettings settings;
    settings.mBackFaceModeConvex = JPH::EBackFaceMode::CollideWithBackFaces;
    const Wanted wanted(*scene_, filter);
    scene_->jolt->system().GetNarrowPhaseQueryNoLock().CastShape(
        {probe->shape, JPH::Vec3::sOne(), probe->matrix, way->vector}, settings, probe->centre, collector,
        wanted.trees(), {}, wanted);
    return best ? std::optional(best->hit) : std::nullopt;
}

std::vector<Entity> PhysicsQueries::overlap_shape(const Collider& shape, const Transform& at,
                                                  const PhysicsFilter& filter) const {
    std::vector<Entity> entities;
    const std::optional<Probe> probe = scene_ ? probe_of(shape, at) : std::nullopt;
    if (!probe) return entities;
    auto collector = each_hit<JPH::CollideShapeCollector>([&](const JPH::CollideShapeResult& hit, auto& /*self*/) {
        const Entity entity = scene_->slot_of(hit.mBodyID2).entity;
        if (entities.empty() || entities.back() != entity) entities.push_back(entity);
    });
    JPH::CollideShapeSettings settings;
    settings.mBackFaceMode = JPH::EBackFaceMode::CollideWithBackFaces;
    const Wanted wanted(*scene_, filter);
    scene_->jolt->system().GetNarrowPhaseQueryNoLock().CollideShape(
        probe->shape, JPH::Vec3::sOne(), probe->matrix, settings, probe->centre, collector, wanted.trees(), {}, wanted);
    sort_unique(entities);
    return entities;
}

bool PhysicsQueries::awake(Entity entity) const {
    const BodySlot* const slot = scene_ ? scene_->find(entity) : nullptr;
    return slot && slot->body->IsActive();
}

std::size_t PhysicsQueries::body_count() const {
    return scene_ ? scene_->count() : 0;
}

} // namespace orrery
