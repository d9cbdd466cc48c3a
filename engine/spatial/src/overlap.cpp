// The queries that find a set. Each shape does the same arithmetic on a node as on the boxes under it, and rounding is
// monotonic, so a node's verdict is exactly theirs: how the boxes are grouped cannot show in a result.

#include "slot_sorter.h"
#include "spatial_source.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::Full128<float> quad;
/// One value of each of four or eight boxes.
constexpr hn::CappedTag<float, 8> wide;
constexpr hn::RebindToUnsigned<decltype(wide)> wide_bits;
using Wide = hn::Vec<decltype(wide)>;
using Mask = hn::Mask<decltype(wide)>;
constexpr std::uint32_t lanes = hn::MaxLanes(wide);

using Square = std::array<Wide, 4>;

/// The rows of four or eight items. Those of `max` end in the layers.
struct Rows {
    Square min;
    Square max;
};

/// Which of a shape's sides pass through a node, a bit for each. With none, the node is inside.
using Sides = std::uint32_t;
constexpr Sides outside = ~Sides{0};

/// Four floats, from `offset` on, of each of the next items.
template <class Tag>
HWY_INLINE Square load_rows(Tag tag, const BoxTrie::Item* items, std::size_t offset) {
    const auto one = [&](std::size_t index) {
        return hn::LoadU(quad, reinterpret_cast<const float*>(items + index) + offset);
    };
    const auto load = [&](std::size_t index) {
        if constexpr (hn::MaxLanes(Tag{}) == 8) {
            return hn::Combine(tag, one(index + 4), one(index));
        } else {
            return hn::ResizeBitCast(tag, one(index));
        }
    };
    return {load(0), load(1), load(2), load(3)};
}

/// From rows to one vector for each of the four floats.
HWY_INLINE Square transposed(const Square& rows) {
    const hn::Repartition<double, decltype(wide)> pairs;
    const auto low_ab = hn::BitCast(pairs, hn::InterleaveLower(wide, rows[0], rows[1]));
    const auto low_cd = hn::BitCast(pairs, hn::InterleaveLower(wide, rows[2], rows[3]));
    const auto high_ab = hn::BitCast(pairs, hn::InterleaveUpper(wide, rows[0], rows[1]));
    const auto high_cd = hn::BitCast(pairs, hn::InterleaveUpper(wide, rows[2], rows[3]));
    return {hn::BitCast(wide, hn::InterleaveLower(pairs, low_ab, low_cd)),
            hn::BitCast(wide, hn::InterleaveUpper(pairs, low_ab, low_cd)),
            hn::BitCast(wide, hn::InterleaveLower(pairs, high_ab, high_cd)),
            hn::BitCast(wide, hn::InterleaveUpper(pairs, high_ab, high_cd))};
}

struct BoxShape {
    Sides cut(const Box& node) const {
        const auto ordered = [](glm::vec3 low, glm::vec3 high) { return BoxTrie::is_proper({low, high}); };
        if (!ordered(box.min, node.max) || !ordered(node.min, box.max)) return outside;
        return ordered(box.min, node.min) && ordered(node.max, box.max) ? 0 : 1;
    }

    HWY_INLINE Mask keep(Mask kept, const Rows& rows, Sides /*sides*/) const {
        const Square min = transposed(rows.min), max = transposed(rows.max);
        for (int axis = 0; axis < 3; ++axis) {
            kept = hn::And(kept, min[axis] <= hn::Set(wide, box.max[axis]));
            kept = hn::And(kept, max[axis] >= hn::Set(wide, box.min[axis]));
        }
        return kept;
    }

    Box box;
};

struct SphereShape {
    Sides cut(const Box& node) const {
        if (squared_distance(node, centre) > squared_radius) return outside;
        return squared_length(glm::max(centre - node.min, node.max - centre)) <= squared_radius ? 0 : 1;
    }

    HWY_INLINE Mask keep(Mask kept, const Rows& rows, Sides /*sides*/) const {
        const Square min = transposed(rows.min), max = transposed(rows.max);
        Wide sum = hn::Zero(wide);
        for (int axis = 0; axis < 3; ++axis) {
            const Wide point = hn::Set(wide, centre[axis]);
            const Wide gap = hn::Max(hn::Max(min[axis] - point, point - max[axis]), hn::Zero(wide));
            sum += gap * gap;
        }
        return hn::And(kept, sum <= hn::Set(wide, squared_radius));
    }

    glm::vec3 centre;
    float squared_radius;
};

class FrustumShape {
public:
    explicit FrustumShape(const ViewFrustum& frustum) {
        for (std::size_t side = 0; side < frustum.planes.size(); ++side) {
            const glm::vec4 plane = frustum.planes[side];
            for (int axis = 0; axis < 3; ++axis) normals_[axis][side] = planes_[side][axis] = plane[axis];
            thresholds_[side] = -plane.w;
        }
    }

    HWY_INLINE Sides cut(const Box& node) const {
        std::uint64_t beyond = 0, sides = 0;
        for (std::uint32_t first = 0; first < 6; first += lanes) {
            Wide least = hn::Zero(wide), most = least;
            for (int axis = 0; axis < 3; ++axis) {
                const Wide normals = hn::LoadU(wide, &normals_[axis][first]);
                const Wide low = normals * hn::Set(wide, node.min[axis]);
                const Wide high = normals * hn::Set(wide, node.max[axis]);
                least = axis == 0 ? hn::Min(low, high) : least + hn::Min(low, high);
                most = axis == 0 ? hn::Max(low, high) : most + hn::Max(low, high);
            }
            const Wide thresholds = hn::LoadU(wide, &thresholds_[first]);
            beyond |= hn::BitsFromMask(wide, most < thresholds);
            sides |= hn::BitsFromMask(wide, least < thresholds) << first;
        }
        return beyond != 0 ? outside : static_cast<Sides>(sides);
    }

    HWY_INLINE Mask keep(Mask kept, const Rows& rows, Sides sides) const {
        for (; sides != 0; sides &= sides - 1) {
            const std::size_t side = std::countr_zero(sides);
            const Wide normal = hn::LoadDup128(wide, planes_[side].data());
            const auto inmost = [&](int row) { return hn::IfNegativeThenElse(normal, rows.min[row], rows.max[row]); };
            const Square corner = transposed({inmost(0), inmost(1), inmost(2), inmost(3)});
            const auto term = [&](int axis) { return hn::Set(wide, normals_[axis][side]) * corner[axis]; };
            kept = hn::And(kept, term(0) + term(1) + term(2) >= hn::Set(wide, thresholds_[side]));
        }
        return kept;
    }

private:
    // By side. The two to spare are zeros.
    std::array<std::array<float, 8>, 3> normals_{};
    std::array<float, 8> thresholds_{};
    alignas(16) std::array<std::array<float, 4>, 6> planes_{}; // The normals again, each in one piece.
};

struct Visit {
    BoxTrie::NodeId node;
    Sides sides;
};

template <class T>
HWY_INLINE void prefetch(const T* first, std::size_t count) {
    for (std::size_t index = 0; index < count; index += cache_line / sizeof(T)) __builtin_prefetch(first + index);
}

/// Passes on a leaf's slots that are in the shape and on the layers. Meanwhile it fetches the boxes of the `next` leaf.
template <class Shape>
HWY_INLINE void sift_leaf(const BoxTrie::Node& leaf, const BoxTrie::Node& next, const Shape& shape, Sides sides,
                          std::uint32_t layers, SlotSorter& sorter) {
    const BoxTrie::Item* const items = leaf.leaf->items.data();
    const BoxTrie::Item* const ahead = next.leaf->items.data();
    const BoxTrie::Slot* const slots = leaf.leaf->slots.data();
    const BoxTrie::Slot* const slots_ahead = next.leaf->slots.data();
    const std::uint32_t count = leaf.count;
    BoxTrie::Slot* const room = sorter.room();
    std::size_t kept = 0;
    for (std::uint32_t first = 0; first < count; first += lanes) {
        prefetch(ahead + first, lanes);
        __builtin_prefetch(slots_ahead + first);
        const Rows rows{load_rows(wide, items + first, 0), load_rows(wide, items + first, 3)};
        const auto on_layers =
            (hn::BitCast(wide_bits, transposed(rows.max)[3]) & hn::Set(wide_bits, layers)) != hn::Zero(wide_bits);
        const Mask wanted = hn::And(hn::FirstN(wide, count - first), hn::RebindMask(wide, on_layers));
        const auto mask = hn::RebindMask(wide_bits, shape.keep(wanted, rows, sides));
        kept += hn::CompressStore(hn::LoadU(wide_bits, slots + first), mask, wide_bits, room + kept);
    }
    sorter.keep(kept);
}

/// Passes on the leaves' slots that are in the shape and on the layers, and returns how many boxes that took.
template <class Shape>
HWY_INLINE std::uint64_t take_leaves(const BoxTrie& trie, std::span<Visit> leaves, const Shape& shape,
                                     std::uint32_t layers, SlotSorter& sorter) {
    const auto whole = std::ranges::partition(
        leaves, [&](Visit leaf) { return leaf.sides != 0 || (trie.node(leaf.node).extent.layers & ~layers) != 0; });
    for (const Visit leaf : whole) prefetch(trie.node(leaf.node).leaf->slots.data(), BoxTrie::leaf_capacity);

    std::uint64_t boxes = 0;
    const std::span cut(leaves.begin(), whole.begin());
    for (std::size_t index = 0; index < cut.size(); ++index) {
        const BoxTrie::Node& leaf = trie.node(cut[index].node);
        const BoxTrie::Node& next = trie.node(cut[std::min(index + 1, cut.size() - 1)].node);
        sift_leaf(leaf, next, shape, cut[index].sides, layers, sorter);
        boxes += leaf.count;
    }
    for (const Visit leaf : whole) {
        std::ranges::copy(trie.node(leaf.node).leaf->slots, sorter.room());
        sorter.keep(trie.node(leaf.node).count);
    }
    return boxes;
}

template <class Shape>
void overlap(const SpatialSource& source, const Shape& shape, const SpatialFilter& filter, std::vector<Entity>& found) {
    if (!source.trie || source.trie->size() == 0) return;
    const BoxTrie& trie = *source.trie;
    const std::uint32_t layers = filter.layers;
    SlotSorter sorter(trie, found);
    SpatialCost cost;

    // Several branches are opened at once, so that their misses in the cache overlap. They are the deepest that wait,
    // so no level has more waiting than their children.
    constexpr std::size_t together = 8;
    std::array<BoxTrie::NodeId, 2 * together * BoxTrie::max_pending> branches;
    std::size_t branch_count = 0;
    // Leaves wait, so that each can be fetched while the one before is read.
    std::array<Visit, 128> leaves;
    std::size_t leaf_count = 0;
    // Written to both lists and counted in one or neither, because no branch here could be predicted.
    const auto consider = [&](BoxTrie::NodeId id) {
        const BoxTrie::Node& node = trie.node(id);
        const Sides sides = shape.cut(node.extent.box);
        const std::size_t wanted = std::size_t{sides != outside} & std::size_t{(node.extent.layers & layers) != 0};
        branches[branch_count] = id;
        leaves[leaf_count] = {id, sides};
        branch_count += wanted & std::size_t{!node.is_leaf()};
        leaf_count += wanted & std::size_t{node.is_leaf()};
        ++cost.nodes;
    };
    consider(trie.root());
    while (branch_count + leaf_count > 0) {
        while (branch_count > 0 && leaf_count + 2 * together <= leaves.size()) {
            const std::size_t opened = std::min(branch_count, together);
            branch_count -= opened;
            std::array<BoxTrie::NodeId, 2 * together> children;
            for (std::size_t index = 0; index < opened; ++index) {
                const auto [first, second] = trie.node(branches[branch_count + index]).children;
                __builtin_prefetch(&trie.node(children[2 * index] = first));
                __builtin_prefetch(&trie.node(children[2 * index + 1] = second));
            }
            for (std::size_t index = 0; index < 2 * opened; ++index) consider(children[index]);
        }
        cost.boxes += take_leaves(trie, {leaves.data(), std::exchange(leaf_count, 0)}, shape, layers, sorter);
    }

    sorter.finish();
    if (source.pool || filter.ignore)
        std::erase_if(found, [&](Entity entity) { return !may_find(source, filter, entity); });
    report(filter, cost);
}

} // namespace
} // namespace orrery::detail
HWY_AFTER_NAMESPACE();

namespace orrery {

void SpatialQueries::overlap_box(const Box& box, std::vector<Entity>& found, const SpatialFilter& filter) const {
    found.clear();
    if (detail::BoxTrie::is_proper(box))
        detail::overlap(source_, detail::BoxShape{detail::BoxTrie::clamped(box)}, filter, found);
}

void SpatialQueries::overlap_sphere(glm::vec3 centre, float radius, std::vector<Entity>& found,
                                    const SpatialFilter& filter) const {
    found.clear();
    if (detail::is_proper_point(centre) && radius >= 0)
        detail::overlap(source_, detail::SphereShape{centre, radius * radius}, filter, found);
}

void SpatialQueries::overlap_frustum(const ViewFrustum& frustum, std::vector<Entity>& found,
                                     const SpatialFilter& filter) const {
    found.clear();
    const auto is_proper = [](glm::vec4 plane) { return detail::is_proper_point(plane) && !std::isnan(plane.w); };
    if (std::ranges::all_of(frustum.planes, is_proper))
        detail::overlap(source_, detail::FrustumShape(frustum), filter, found);
}

} // namespace orrery
