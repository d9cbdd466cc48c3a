#pragma once

#include <orrery/core/entity.h>
#include <orrery/world/detail/id_prefetch.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

namespace orrery::detail {

/// The entity of each persistent id. Ids are scattered, so in a large world each use misses the cache. With linear
/// probing that is one miss, where EnTT's and the standard library's maps take two or three in a row.
class IdTable {
public:
    /// Null if no entity has the id.
    Entity find(PersistentId id) const { return slots_[place_of(id)].entity; }

    /// Does nothing if the id is taken.
    void insert(PersistentId id, Entity entity) {
        reserve(size_ + 1);
        Slot& slot = slots_[place_of(id)];
        if (slot.entity) return;
        slot = {id, entity};
        ++size_;
    }

    /// Leaves no mark: the entries that had passed over the gap close it.
    void erase(PersistentId id) {
        std::size_t gap = place_of(id);
        if (!slots_[gap].entity) return;
        for (std::size_t next = wrap(gap + 1); slots_[next].entity; next = wrap(next + 1)) {
            if (wrap(next - home_of(slots_[next].id)) >= wrap(next - gap))
                slots_[std::exchange(gap, next)] = slots_[next];
        }
        slots_[gap] = {};
        --size_;
    }

    /// Starts the miss that a later use of the id would wait for.
    void prefetch(PersistentId id) const { __builtin_prefetch(&slots_[home_of(id)]); }

    /// Starts afresh, with `entities[n]` under `ids[n]`.
    void assign(std::span<const PersistentId> ids, const Entity* entities) {
        if (std::exchange(size_, 0) > 0) std::ranges::fill(slots_, Slot{});
        reserve(ids.size());
        for (std::size_t index = 0; index < ids.size(); ++index) {
            if (index + id_lookahead < ids.size()) prefetch(ids[index + id_lookahead]);
            insert(ids[index], entities[index]);
        }
    }

private:
    struct Slot {
        PersistentId id;
        Entity entity; ///< Null in a free slot.
    };

    void reserve(std::size_t count) {
        if (count * 4 <= slots_.size() * 3) return;
        const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(count * 4 / 3 + 1)));
        for (const Slot& slot : old) {
            if (slot.entity) slots_[place_of(slot.id)] = slot;
        }
    }

    std::size_t wrap(std::size_t place) const { return place & (slots_.size() - 1); }
    std::size_t home_of(PersistentId id) const { return wrap(std::hash<PersistentId>()(id)); }

    /// Where the id is, or else where it would go.
    std::size_t place_of(PersistentId id) const {
        std::size_t place = home_of(id);
        while (slots_[place].entity && slots_[place].id != id) place = wrap(place + 1);
        return place;
    }

    std::vector<Slot> slots_ = std::vector<Slot>(8); // A power of two, and never full.
    std::size_t size_ = 0;
};

} // namespace orrery::detail
