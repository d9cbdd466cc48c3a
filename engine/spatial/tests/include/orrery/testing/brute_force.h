#pragma once

// Every query by brute force, and the means to hold an index against that.

#include <orrery/core/random.h>
#include <orrery/spatial/box_tree.h>

#include <gmock/gmock.h>

#include <map>

namespace orrery {

inline void PrintTo(const SpatialHit& hit, std::ostream* out) {
    *out << to_string(hit.entity) << " at " << hit.distance;
}

namespace fixtures {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

inline Box cube(glm::vec3 centre, float half) {
    return {centre - half, centre + half};
}

inline glm::vec3 any_vector(RandomStream& random, float reach) {
    return {random.between(-reach, reach), random.between(-reach, reach), random.between(-reach, reach)};
}

/// As often in each power of ten.
inline float any_scale(RandomStream& random, float least, float most) {
    return least * std::pow(most / least, random.unit());
}

inline ViewFrustum any_view(RandomStream& random, glm::vec3 from, float far_plane) {
    const glm::quat turn = glm::normalize(glm::quat(random.between(-1, 1), any_vector(random, 1)));
    return ViewFrustum::from_camera(from, turn, random.between(0.1F, 2), 1.5F, far_plane / 100, far_plane);
}

class BruteForce {
public:
    using Entry = BoxTree::Entry;

    void set(const Entry& entry) {
        entries.erase(entry.entity.index());
        if (!glm::all(glm::lessThanEqual(entry.box.min, entry.box.max))) return;
        const Box box{glm::clamp(entry.box.min, -1e18F, 1e18F), glm::clamp(entry.box.max, -1e18F, 1e18F)};
        if (entry.layers != 0) entries[entry.entity.index()] = {entry.entity, box, entry.layers};
    }

    /// Makes one query of each kind near a point, and expects the same of `index`, to the bit.
    void check(const SpatialQueries& index, RandomStream& random, glm::vec3 point) const {
        SpatialFilter filter{.layers = random.chance(0.5F) ? ~0U : random.below(8)};
        if (const auto ignored = entries.lower_bound(random.below(50)); ignored != entries.end() && random.chance(0.5F))
            filter.ignore = ignored->second.entity;
        const float size = random.chance(0.2F) ? static_cast<float>(random.below(3)) : any_scale(random, 0.01F, 1e4F);
        check_overlaps(index, filter, point, size, any_view(random, point, size));

        glm::vec3 direction = any_vector(random, 3);
        for (int axis = 0; axis < 2; ++axis) direction[axis] *= random.chance(0.3F) ? 0.0F : 1.0F;
        check_searches(index, filter, point, direction, random.chance(0.3F) ? infinity : size, random.below(40));
    }

    void check_overlaps(const SpatialQueries& index, const SpatialFilter& filter, glm::vec3 point, float size,
                        const ViewFrustum& view) const {
        std::vector<Entity> found(3);
        const Box region = cube(point, size);
        const auto in_region = [&](const Box& box) {
            return !Box{glm::max(box.min, region.min), glm::min(box.max, region.max)}.empty();
        };
        index.overlap_box(region, found, filter);
        EXPECT_EQ(found, select(filter, in_region));

        index.overlap_sphere(point, size, found, filter);
        EXPECT_EQ(found, select(filter, [&](const Box& box) { return squared_gap(box, point) <= size * size; }));

        const auto in_view = [&](const Box& box) {
            return std::ranges::all_of(view.planes, [&](glm::vec4 plane) {
                const glm::vec3 most = glm::max(glm::vec3(plane) * box.min, glm::vec3(plane) * box.max);
                return most.x + most.y + most.z + plane.w >= 0;
            });
        };
        index.overlap_frustum(view, found, filter);
        EXPECT_EQ(found, select(filter, in_view));
    }

    std::map<std::uint32_t, Entry> entries;

private:
    static float squared_gap(const Box& box, glm::vec3 point) {
        const glm::vec3 gap = glm::clamp(point, box.min, box.max) - point;
        return gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
    }

    static std::optional<float> entry_of(const Box& box, glm::vec3 origin, glm::vec3 direction) {
        float entry = 0, exit = infinity;
        for (int axis = 0; axis < 3; ++axis) {
            if (direction[axis] == 0) {
                if (origin[axis] < box.min[axis] || origin[axis] > box.max[axis]) return std::nullopt;
                continue;
            }
            const auto pace = static_cast<float>(glm::length(glm::dvec3(direction)) / direction[axis]);
            entry = std::max(entry, ((pace > 0 ? box.min : box.max)[axis] - origin[axis]) * pace);
            exit = std::min(exit, ((pace > 0 ? box.max : box.min)[axis] - origin[axis]) * pace);
        }
        return entry <= exit ? std::optional(entry) : std::nullopt;
    }

    std::vector<SpatialHit> rank(const SpatialFilter& filter, float limit,
                                 FunctionRef<std::optional<float>(const Box&)> measure) const {
        std::vector<SpatialHit> hits;
        for (const auto& [index, entry] : entries) {
            if (entry.entity == filter.ignore || (entry.layers & filter.layers) == 0) continue;
            if (const std::optional<float> distance = measure(entry.box); distance && *distance <= limit)
                hits.push_back({entry.entity, *distance});
        }
        std::ranges::stable_sort(hits, {}, &SpatialHit::distance);
        return hits;
    }

    std::vector<Entity> select(const SpatialFilter& filter, FunctionRef<bool(const Box&)> test) const {
        std::vector<Entity> selected;
        for (const auto& [index, entry] : entries) {
            if (entry.entity != filter.ignore && (entry.layers & filter.layers) != 0 && test(entry.box))
                selected.push_back(entry.entity);
        }
        return selected;
    }

    void check_searches(const SpatialQueries& index, const SpatialFilter& filter, glm::vec3 point, glm::vec3 direction,
                        float limit, std::size_t count) const {
        const auto first = [](const auto& hits) { return hits.empty() ? std::nullopt : std::optional(hits[0]); };
        const auto is_odd = [](Entity entity) { return entity.index() % 2 == 1; };
        const auto keep_odd = [&](std::vector<SpatialHit>& hits) {
            std::erase_if(hits, [&](SpatialHit hit) { return !is_odd(hit.entity); });
        };
        std::vector<SpatialHit> found(3);

        auto along = rank(filter, limit, [&](const Box& box) { return entry_of(box, point, direction); });
        index.cast_ray_all(point, direction, limit, found, filter);
        EXPECT_EQ(found, along);
        EXPECT_EQ(index.cast_ray(point, direction, limit, filter), first(along));
        keep_odd(along);
        EXPECT_EQ(index.cast_ray(point, direction, limit, filter, is_odd), first(along));

        auto around = rank(filter, limit, [&](const Box& box) { return std::sqrt(squared_gap(box, point)); });
        const auto nearest = [&] { return std::vector(around.data(), around.data() + std::min(count, around.size())); };
        index.nearest(point, limit, count, found, filter);
        EXPECT_EQ(found, nearest());
        EXPECT_EQ(index.nearest(point, limit, filter), first(around));
        keep_odd(around);
        index.nearest(point, limit, count, found, filter, is_odd);
        EXPECT_EQ(found, nearest());
        EXPECT_EQ(index.nearest(point, limit, filter, is_odd), first(around));
    }
};

} // namespace fixtures
} // namespace orrery
