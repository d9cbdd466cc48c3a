// Changes on their way into the trie.

#include "box_trie.h"

#include <orrery/core/assert.h>

#include <glm/geometric.hpp>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

static_assert(offsetof(BoxTree::Entry, layers) == offsetof(BoxTree::Entry, box) + sizeof(Box),
              "the fast path reads one float past a box");

/// False if the entry is empty, NaN or on no layer.
HWY_INLINE bool fits(const BoxTree::Entry& entry, const BoxTrie::Extent& leaf) {
    constexpr hn::Full128<float> quad;
    const auto load = [&](const Box& box, int first) {
        return hn::LoadU(quad, reinterpret_cast<const float*>(&box) + first);
    };
    const auto min = load(entry.box, 0), max = load(entry.box, 3);
    const auto within = hn::And(hn::And(load(leaf.box, 0) <= min, max <= load(leaf.box, 3)), min <= max);
    return (hn::BitsFromMask(quad, within) & 7) == 7 && (entry.layers & ~leaf.layers) == 0 && entry.layers != 0;
}

bool is_stored(const BoxTree::Entry& entry) {
    return BoxTrie::is_proper(entry.box) && entry.layers != 0;
}

glm::dvec3 centre_of(const Box& box) {
    return (glm::dvec3(box.min) + glm::dvec3(box.max)) * 0.5;
}

} // namespace

void BoxTrie::set(std::span<const Entry> entries) {
    if (const std::optional<glm::dvec3> move = common_move(entries)) move_along(entries, *move);
    changes_ += entries.size();

    constexpr std::ptrdiff_t lead = 24;
    const Entry* const end = entries.data() + entries.size();
    for (const Entry* next = entries.data(); next != end;) {
        // Only the slow path moves these.
        Extent* const extents = extents_.data();
        std::uint32_t* const generations = generations_.data();
        const Node* const nodes = nodes_.data();
        const std::size_t slots = extents_.size();
        for (; next != end; ++next) {
            if (end - next > lead && next[lead].entity.index() < slots)
                __builtin_prefetch(extents + next[lead].entity.index(), 1);
            const Slot slot = next->entity.index();
            if (slot >= slots || !next->entity || !fits(*next, nodes[extents[slot].parent].extent)) break;
            extents[slot].box = next->box;
            extents[slot].layers = next->layers;
            generations[slot] = next->entity.generation();
        }
        if (next != end) set_slowly(*next++);
    }
}

void BoxTrie::set_slowly(const Entry& entry) {
    ORRERY_CHECK(static_cast<bool>(entry.entity), "a null entity cannot have a box; give a handle with an index");
    const Slot slot = entry.entity.index();
    if (!is_stored(entry)) return holds(slot) ? void(erase(entity(slot))) : void();

    if (slot >= extents_.size()) {
        const std::size_t slots = (std::size_t{slot} / 64 + 1) * 64;
        generations_.resize(slots);
        extents_.resize(slots);
    }
    Extent& extent = extents_[slot];
    extent.box = clamped(entry.box);
    extent.layers = entry.layers;
    generations_[slot] = entry.entity.generation();
    if (holds(slot) && belongs(key_of(slot), extent.parent)) return enlarge(extent.parent, extent);

    holds(slot) ? take_out(slot) : void(++size_);
    homeless_.push_back(slot);
    place_homeless();
}

/// How far most of the boxes are about to move, if they agree. It goes by a sample: a wrong guess costs only time.
std::optional<glm::dvec3> BoxTrie::common_move(std::span<const Entry> entries) const {
    constexpr std::size_t samples = 64;
    if (size_ <= leaf_capacity || entries.size() * 2 <= size_) return std::nullopt;

    std::array<glm::dvec3, samples> all;
    std::size_t count = 0;
    for (std::size_t sample = 0; sample < samples; ++sample) {
        // The jitter keeps the stride from falling in step with a pattern in the entities.
        const Entry& entry = entries[(sample * entries.size() + sample * 0x9E37'79B9 % entries.size()) / samples];
        const Slot slot = entry.entity.index();
        if (holds(slot) && entity(slot) == entry.entity && is_stored(entry))
            all[count++] = centre_of(clamped(entry.box)) - centre_of(extents_[slot].box);
    }
    if (count == 0) return std::nullopt;

    const std::span moves(all.data(), count);
    glm::dvec3 median(0);
    for (int axis = 0; axis < 3; ++axis) {
        std::array<double, samples> values{};
        std::ranges::transform(moves, values.begin(), [&](const glm::dvec3& move) { return move[axis]; });
        std::nth_element(values.data(), values.data() + count / 2, values.data() + count);
        median[axis] = values[count / 2];
    }
    const auto agrees = [&](const glm::dvec3& move) { return glm::distance(move, median) * 4 < glm::length(median); };
    const auto agreeing = static_cast<std::size_t>(std::ranges::count_if(moves, agrees));
    return agreeing * entries.size() * 2 > samples * size_ ? std::optional(median) : std::nullopt;
}

/// With the origin of the keys moved too, the boxes that went along still belong where they are.
void BoxTrie::move_along(std::span<const Entry> entries, const glm::dvec3& move) {
    origin_ += move;
    for (const Entry& entry : entries) {
        if (holds(entry.entity.index()) && is_stored(entry)) extents_[entry.entity.index()].box = clamped(entry.box);
    }
    // Boxes are all made right before the shape changes, since a merge takes them on trust.
    for (NodeId id = 0; id < nodes_.size(); ++id) {
        if (nodes_[id].count == 0) continue;
        evict_strays(id);
        refit(id);
    }
    for (NodeId id = 0; id < nodes_.size(); ++id) {
        if (nodes_[id].is_leaf() && parent(id) != nowhere) merge_if_small(id);
    }
    place_homeless();
}

} // namespace orrery::detail
HWY_AFTER_NAMESPACE();

namespace orrery {

BoxTree::BoxTree() : BoxTree(std::make_unique<detail::BoxTrie>()) {}
BoxTree::BoxTree(std::unique_ptr<detail::BoxTrie> trie) : SpatialQueries({trie.get()}), trie_(std::move(trie)) {}
BoxTree::~BoxTree() = default;

void BoxTree::set(std::span<const Entry> entries) {
    trie_->set(entries);
}

bool BoxTree::erase(Entity entity) {
    return trie_->erase(entity);
}

void BoxTree::tidy() {
    trie_->tidy();
}

std::size_t BoxTree::size() const {
    return trie_->size();
}

SpatialCost BoxTree::upkeep() const {
    return trie_->upkeep();
}

} // namespace orrery
