#pragma once

#include <orrery/core/entity.h>
#include <orrery/core/function_ref.h>
#include <orrery/spatial/view_frustum.h>

#include <optional>
#include <vector>

namespace orrery {

/// How much was looked at. It depends on the index's history, so it must not reach the simulation.
struct SpatialCost {
    std::uint64_t nodes = 0;
    std::uint64_t boxes = 0;
};

/// What a query may find.
struct SpatialFilter {
    std::uint32_t layers = ~0U;  ///< A mask, as in `Layers`: only what is on one of these.
    Entity ignore;               ///< Not this entity.
    SpatialCost* cost = nullptr; ///< If set, the query adds its own. Each thread needs one to itself.
};

struct SpatialHit {
    Entity entity;
    float distance = 0; ///< To its box; 0 from inside.

    friend bool operator==(const SpatialHit&, const SpatialHit&) = default;
};

/// Whether an entity may be found. Which entities it is asked about, and in what order, depends on the index's
/// history, so it must have no effects.
using SpatialPredicate = FunctionRef<bool(Entity)>;

namespace detail {
class Pool;
class BoxTrie;

struct SpatialSource {
    const BoxTrie* trie = nullptr; ///< Without one, nothing is found.
    const Pool* pool = nullptr;    ///< If set, only entities that are active in it are found.
};

inline constexpr auto any_entity = [](Entity /*entity*/) { return true; };
} // namespace detail

/// The queries of a `SpatialIndex` or a `BoxTree`. Any number of threads may make them at once.
///
/// Results follow from the boxes alone, never from how they came to be there. Entities come in order of
/// `Entity::index()`; hits come nearest first, and then in that order. Touching counts. A query that holds a NaN, or
/// whose box is empty or whose radius or distance is negative, finds nothing; sizes may be infinite, but not points.
///
/// `found` is emptied first, and is also the working memory: keep it, and a query allocates nothing once it has grown.
class SpatialQueries {
public:
    void overlap_box(const Box& box, std::vector<Entity>& found, const SpatialFilter& filter = {}) const;

    void overlap_sphere(glm::vec3 centre, float radius, std::vector<Entity>& found,
                        const SpatialFilter& filter = {}) const;

    /// All boxes but those that lie wholly outside one of the planes. Near an edge, that includes some which miss.
    void overlap_frustum(const ViewFrustum& frustum, std::vector<Entity>& found,
                         const SpatialFilter& filter = {}) const;

    /// The first box along a ray. The direction need not have unit length; without one, nothing is found.
    std::optional<SpatialHit> cast_ray(glm::vec3 origin, glm::vec3 direction, float distance,
                                       const SpatialFilter& filter = {},
                                       SpatialPredicate accept = detail::any_entity) const;

    void cast_ray_all(glm::vec3 origin, glm::vec3 direction, float distance, std::vector<SpatialHit>& found,
                      const SpatialFilter& filter = {}) const;

    /// The nearest box within `distance`.
    std::optional<SpatialHit> nearest(glm::vec3 point, float distance, const SpatialFilter& filter = {},
                                      SpatialPredicate accept = detail::any_entity) const;

    /// The nearest `count`, or as many as there are.
    void nearest(glm::vec3 point, float distance, std::size_t count, std::vector<SpatialHit>& found,
                 const SpatialFilter& filter = {}, SpatialPredicate accept = detail::any_entity) const;

protected:
    explicit SpatialQueries(detail::SpatialSource source) : source_(source) {}

private:
    detail::SpatialSource source_;
};

} // namespace orrery
