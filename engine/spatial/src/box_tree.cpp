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

/// How many entries ahead the fast path fetches a box.
constexpr std::ptrdiff_t lookahead = 64;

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
    const std::uint32_t* const generations = generations_.data();
    const Node* const nodes = nodes_.data();
    Item* const* const items = items_.data();
    for (; next != end; ++next) {
        if (end - next > lookahead && next[lookahead].entity.index() < places.size()) {
            const std::uint32_t place = places[next[lookahead].entity.index()];
            __builtin_prefetch(&nodes[place / leaf_capacity]);
            __builtin_prefetch(&items[place / leaf_capacity][place % leaf_capacity], 1);
        }
        const Slot slot = next->entity.index();
        if (slot >= places.size() || generations[slot] != next->entity.generation()) break;
        const Node& node = nodes[places[slot] / leaf_capacity];
        if (!fits(*next, node.extent)) break;
        Item& item = node.leaf->items[places[slot] % leaf_capacity];
        item.box = next->box;
        item.layers = next->layers;
    }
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
    const Item item{clamped(entry.box), entry.layers, slot};
    generations_[slot] = entry.entity.generation();
    if (holds(slot)) {
        item_of(slot) = item;
        const Node& node = nodes_[leaf_of(slot)];
        __builtin_prefetch(&nodes_[node.parent]);
        __builtin_prefetch(&prefixes_[leaf_of(slot)]);
        __builtin_prefetch(&node.items().back());
        return true;
    }
    ++size_;
    homeless_.push_back(item);
    place_homeless();
    return false;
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
