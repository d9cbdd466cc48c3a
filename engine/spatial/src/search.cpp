// The queries that rank boxes by a distance. A node is never further than a box under it, rounding included, and one
// that ties is still opened: so how the boxes are grouped cannot show in a result.

#include "spatial_source.h"

namespace orrery {
namespace {

using detail::BoxTrie;

/// Within no limit.
constexpr float missed = std::numeric_limits<float>::quiet_NaN();

struct FromPoint {
    bool is_proper() const { return detail::is_proper_point(point); }
    float distance(const Box& box) const { return std::sqrt(detail::squared_distance(box, point)); }

    glm::vec3 point;
};

class AlongRay {
public:
    AlongRay(glm::vec3 origin, glm::vec3 direction) : origin_(origin), length_(glm::length(glm::dvec3(direction))) {
        for (int axis = 0; axis < 3; ++axis) {
            const bool crosses = std::abs(direction[axis]) * double{std::numeric_limits<float>::max()} > length_;
            inverse_[axis] = crosses ? static_cast<float>(length_ / direction[axis]) : 0;
        }
    }

    bool is_proper() const { return detail::is_proper_point(origin_) && length_ > 0 && std::isfinite(length_); }

    float distance(const Box& box) const {
        float entry = 0, exit = std::numeric_limits<float>::infinity();
        for (int axis = 0; axis < 3; ++axis) {
            const float low = box.min[axis] - origin_[axis], high = box.max[axis] - origin_[axis];
            if (inverse_[axis] == 0) {
                if (low > 0 || high < 0) return missed;
                continue;
            }
            entry = std::max(entry, std::min(low * inverse_[axis], high * inverse_[axis]));
            exit = std::min(exit, std::max(low * inverse_[axis], high * inverse_[axis]));
        }
        return entry <= exit ? entry : missed;
    }

private:
    glm::vec3 origin_;
    double length_;
    glm::vec3 inverse_{0}; // Of the unit direction; 0 where the ray is parallel to the axis's planes.
};

constexpr auto comes_before = [](const SpatialHit& first, const SpatialHit& second) {
    return std::pair(first.distance, first.entity.index()) < std::pair(second.distance, second.entity.index());
};

/// Offers the hits within `limit` to `take`, which may lower it. The nearer child goes first, so that it does so soon.
template <class Metric>
void search(const detail::SpatialSource& source, const Metric& metric, float limit, const SpatialFilter& filter,
            FunctionRef<void(SpatialHit, float& limit)> take) {
    if (!source.trie || source.trie->size() == 0 || !metric.is_proper()) return;
    const BoxTrie& trie = *source.trie;
    SpatialCost cost{.nodes = 1};
    const auto distance_to = [&](const auto& extent) {
        return (extent.layers & filter.layers) != 0 ? metric.distance(extent.box) : missed;
    };

    struct Visit {
        BoxTrie::NodeId node;
        float distance;
    };
    const auto visit = [&](BoxTrie::NodeId id) { return Visit{id, distance_to(trie.node(id).extent)}; };
    std::array<Visit, BoxTrie::max_pending> pending;
    pending[0] = visit(trie.root());
    for (std::size_t count = 1; count > 0;) {
        const Visit next = pending[--count];
        if (!(next.distance <= limit)) continue;
        const BoxTrie::Node& node = trie.node(next.node);
        if (!node.is_leaf()) {
            const Visit first = visit(node.children[0]), second = visit(node.children[1]);
            pending[count++] = first.distance < second.distance ? second : first;
            pending[count++] = first.distance < second.distance ? first : second;
            cost.nodes += 2;
            continue;
        }
        for (const BoxTrie::Item& item : node.items()) {
            const float distance = distance_to(item);
            if (!(distance <= limit)) continue;
            const Entity entity(node.leaf->slots[&item - node.leaf->items.data()], item.generation);
            if (may_find(source, filter, entity)) take({entity, distance}, limit);
        }
        cost.boxes += node.count;
    }
    detail::report(filter, cost);
}

template <class Metric>
std::optional<SpatialHit> find_first(const detail::SpatialSource& source, const Metric& metric, float distance,
                                     const SpatialFilter& filter, SpatialPredicate accept) {
    std::optional<SpatialHit> best;
    search(source, metric, distance, filter, [&](SpatialHit hit, float& limit) {
        if ((best && comes_before(*best, hit)) || !accept(hit.entity)) return;
        best = hit;
        limit = hit.distance;
    });
    return best;
}

} // namespace

std::optional<SpatialHit> SpatialQueries::cast_ray(glm::vec3 origin, glm::vec3 direction, float distance,
                                                   const SpatialFilter& filter, SpatialPredicate accept) const {
    return find_first(source_, AlongRay(origin, direction), distance, filter, accept);
}

void SpatialQueries::cast_ray_all(glm::vec3 origin, glm::vec3 direction, float distance, std::vector<SpatialHit>& found,
                                  const SpatialFilter& filter) const {
    found.clear();
    search(source_, AlongRay(origin, direction), distance, filter,
           [&](SpatialHit hit, float& /*limit*/) { found.push_back(hit); });
    std::ranges::sort(found, comes_before);
}

std::optional<SpatialHit> SpatialQueries::nearest(glm::vec3 point, float distance, const SpatialFilter& filter,
                                                  SpatialPredicate accept) const {
    return find_first(source_, FromPoint{point}, distance, filter, accept);
}

void SpatialQueries::nearest(glm::vec3 point, float distance, std::size_t count, std::vector<SpatialHit>& found,
                             const SpatialFilter& filter, SpatialPredicate accept) const {
    found.clear();
    if (count == 0) return;
    // A heap, with the furthest on top.
    search(source_, FromPoint{point}, distance, filter, [&](SpatialHit hit, float& limit) {
        const bool full = found.size() == count;
        if ((full && comes_before(found.front(), hit)) || !accept(hit.entity)) return;
        if (full) {
            std::ranges::pop_heap(found, comes_before);
            found.pop_back();
        }
        found.push_back(hit);
        std::ranges::push_heap(found, comes_before);
        if (found.size() == count) limit = found.front().distance;
    });
    std::ranges::sort_heap(found, comes_before);
}

} // namespace orrery
