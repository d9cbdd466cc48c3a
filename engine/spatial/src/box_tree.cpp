// Changes on their way into the trie.

#include "box_trie.h"

#include <orrery/core/assert.h>

#include <glm/geometric.hpp>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// How many entries ahead the fast path fetches a box.
constexpr std::ptrdiff_t lookahead = 64;

static_assert(offsetof(BoxTree::Entry, layers) == offsetof(BoxTree::Entry, box) + sizeof(Box) &&
                  offsetof(BoxTrie::Extent, layers) == sizeof(Box),
              "the fast path reads one float past a box");

/// Four floats from a box, of which the last may be what follows it.
HWY_INLINE auto load_floats(const Box& box, int first) {
    return hn::LoadU(hn::Full128<float>(), reinterpret_cast<const float*>(&box) + first);
}

/// False if `inner` is empty or NaN.
template <class Inner>
HWY_INLINE bool fits(const Inner& inner, const BoxTrie::Extent& leaf) {
    const auto min = load_floats(inner.box, 0), max = load_floats(inner.box, 3);
    const auto within = hn::And(load_floats(leaf.box, 0) <= min, max <= load_floats(leaf.box, 3));
    return (hn::BitsFromMask(hn::Full128<float>(), hn::And(within, min <= max)) & 7) == 7;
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

    std::array<Slot, settled_together> unsettled{};
    std::size_t waiting = 0;
    const Entry* const end = entries.data() + entries.size();
    for (const Entry* next = set_quickly(entries.data(), end); next != end; next = set_quickly(next + 1, end)) {
        if (set_slowly(*next)) unsettled[waiting++] = next->entity.index();
        if (waiting == unsettled.size()) settle({unsettled.data(), std::exchange(waiting, 0)});
    }
    if (waiting > 0) settle({unsettled.data(), waiting});
}

/// Moves boxes within their leaves, and returns the first entry that takes more.
const BoxTrie::Entry* BoxTrie::set_quickly(const Entry* next, const Entry* end) {
    const std::span<const std::uint32_t> places = places_;
    const Node* const nodes = nodes_.data();
    Item* const* const items = items_.data();
    Touched* const touched = touched_.data();
    const auto moved = [&](const Entry& entry) {
        const std::size_t slot = entry.entity.index();
        if (slot >= places.size()) return false;
        const std::size_t leaf = places[slot] / leaf_capacity;
        Item& item = items[leaf][places[slot] % leaf_capacity];
        if (!fits(entry, nodes[leaf].extent)) return false;
        if (item.layers != entry.layers || item.generation != entry.entity.generation()) return false;
        item.box = entry.box;
        touched[leaf] = Touched::Yes;
        return true;
    };
    for (const Entry* const nearly = end - std::min(lookahead, end - next); next != nearly; ++next) {
        if (const std::size_t slot = next[lookahead].entity.index(); slot < places.size()) {
            __builtin_prefetch(&nodes[places[slot] / leaf_capacity]);
            __builtin_prefetch(&items[places[slot] / leaf_capacity][places[slot] % leaf_capacity], 1);
        }
        if (!moved(*next)) return next;
    }
    while (next != end && moved(*next)) ++next;
    return next;
}

/// Returns whether the box has yet to be settled.
bool BoxTrie::set_slowly(const Entry& entry) {
    ORRERY_CHECK(static_cast<bool>(entry.entity), "a null entity cannot have a box; give a handle with an index");
    const Slot slot = entry.entity.index();
    if (!is_stored(entry)) {
        if (holds(slot)) erase(entity(slot));
        return false;
    }

    if (slot >= places_.size()) {
        const std::size_t slots = (std::size_t{slot} / 64 + 1) * 64;
        generations_.resize(slots + 1);
        places_.resize(slots);
    }
    const Item item{clamped(entry.box), entry.layers, entry.entity.generation()};
    generations_[slot] = entry.entity.generation();
    if (holds(slot)) {
        item_of(slot) = item;
        touched_[leaf_of(slot)] = Touched::Yes;
        const Node& node = nodes_[leaf_of(slot)];
        __builtin_prefetch(&nodes_[node.parent]);
        __builtin_prefetch(&prefixes_[leaf_of(slot)]);
        __builtin_prefetch(&node.items().back());
        __builtin_prefetch(&node.leaf->slots[node.count - 1]);
        return true;
    }
    ++size_;
    homeless_.push_back({item, slot});
    place_homeless();
    return false;
}

BoxTrie::Extent BoxTrie::tight_extent(NodeId leaf) {
    Extent tight;
    auto min = load_floats(tight.box, 0), max = load_floats(tight.box, 2);
    for (const Item& item : nodes_[leaf].items()) {
        min = hn::Min(min, load_floats(item.box, 0));
        max = hn::Max(max, load_floats(item.box, 2));
        tight.layers |= item.layers;
    }
    upkeep_.boxes += nodes_[leaf].count;
    tight.box = {{hn::ExtractLane(min, 0), hn::ExtractLane(min, 1), hn::ExtractLane(min, 2)},
                 {hn::ExtractLane(max, 1), hn::ExtractLane(max, 2), hn::ExtractLane(max, 3)}};
    return tight;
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
            all[count++] = centre_of(clamped(entry.box)) - centre_of(item_of(slot).box);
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
        if (holds(entry.entity.index()) && is_stored(entry)) item_of(entry.entity.index()).box = clamped(entry.box);
    }
    // Boxes are all made right before the shape changes, since a merge takes them on trust.
    for (NodeId id = 0; id < nodes_.size(); ++id) {
        if (nodes_[id].count == 0) continue;
        // As in the fast path, no key is looked at while the boxes stay within their leaf's.
        const Box& before = nodes_[id].extent.box;
        const Box moved{glm::vec3(glm::dvec3(before.min) + move), glm::vec3(glm::dvec3(before.max) + move)};
        const Extent tight = tight_extent(id);
        const bool stayed = fits(tight, {with_room(moved, before)});
        refit(id, stayed || !evict_strays(id) ? tight : tight_extent(id));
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

bool BoxTree::remove(Entity entity) {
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
