#pragma once

#include "arrange.h"
#include "pool_copy.h"

#include <orrery/core/assert.h>
#include <orrery/world/detail/storage.h>

namespace orrery::detail {

/// What the world knows of an entity besides its components.
struct EntityRecord {
    /// Bit n is set if the entity has been in a pool whose number is n modulo 64, so its end visits only those.
    std::uint64_t pools = 0;
    std::uint32_t scene = 0;
    bool switched_off = false;
    bool inactive = false; ///< It or an ancestor is switched off.
    bool marked = false;   ///< For destruction.
    bool ending = false;   ///< In a batch that is being destroyed.
};

/// Gives out ids from the registry's own entity storage, and retires spent slots, which EnTT would wrap.
///
/// The storage lists the living, then the free in the order of their reuse, then the retired. It cannot
/// shrink, so the slots that a rollback takes back lie among the retired until they are made again.
class EntityTable {
public:
    using Ids = entt::basic_storage<Entity, Entity>;

    EntityTable(Ids& ids, std::uint32_t last_generation)
        : ids_(ids), last_generation_(std::min(last_generation, Entity::last_generation)) {}

    bool alive(Entity entity) const { return ids_.contains(entity) && ids_.index(entity) < ids_.free_list(); }

    std::span<const Entity> living() const { return {ids_.data(), ids_.free_list()}; }
    std::span<const Entity> reusable() const { return {ids_.data() + ids_.free_list(), reusable_count()}; }

    EntityRecord& operator[](Entity entity) { return records_[entity.index()]; }
    const EntityRecord& operator[](Entity entity) const { return records_[entity.index()]; }

    Entity create(const EntityRecord& record) {
        if (reusable_count() > 0) {
            const Entity entity = ids_.generate();
            records_[entity.index()] = record;
            return entity;
        }
        const std::uint32_t slot = slots();
        ORRERY_CHECK(slot < max_slots, "a world has at most 2^31 entity slots");
        if (slot < ids_.size()) --retired_;
        records_.push_back(record);
        // A new slot swaps places with the first retired one, which keeps those at the end.
        return ids_.generate(Entity(slot, 0));
    }

    void reserve(std::size_t more) {
        const std::size_t needed = ids_.free_list() + retired_ + more;
        if (needed <= records_.capacity()) return;
        records_.reserve(std::max(needed, records_.capacity() * 2));
        ids_.reserve(records_.capacity());
    }

    std::uint32_t slots() const { return static_cast<std::uint32_t>(records_.size()); }

    /// Starts afresh. A slot that neither list names is retired.
    void restore(std::span<const Entity> living, std::span<const Entity> reusable, std::uint32_t slots,
                 const EntityRecord& record) {
        ids_.clear();
        ids_.reserve(slots);
        records_.assign(slots, record);
        for (const Entity entity : living) ids_.generate(entity);
        for (const Entity entity : reusable) ids_.generate(entity);
        retired_ = slots - ids_.size();
        for (std::uint32_t slot = 0; ids_.size() < slots; ++slot) {
            if (!Entity(slot, ids_.current(Entity(slot, 0)))) ids_.generate(Entity(slot, last_generation_));
        }
        ids_.free_list(living.size());
    }

    struct Copy {
        std::vector<Entity> ids;
        std::vector<EntityRecord> records;
        std::size_t living = 0;
        std::size_t reusable = 0;
    };

    void copy_to(Copy& copy) const {
        copy_into(copy.ids, std::span(ids_.data(), ids_.size()));
        copy_into(copy.records, records_);
        copy.living = ids_.free_list();
        copy.reusable = reusable_count();
    }

    void restore(const Copy& copy) {
        ids_.free_list(ids_.size()); // EnTT swaps only among the living.
        arrange(
            ids_, copy.ids, [&](std::size_t row) { return copy.ids[row]; },
            [&](Entity entity) { ids_.generate(entity); });
        ids_.free_list(copy.living);
        retired_ = ids_.size() - copy.living - copy.reusable;
        records_ = copy.records;
    }

    /// How many entities have been released.
    std::uint64_t ended() const { return ended_; }

    void release(Entity entity) {
        ++ended_;
        ids_.erase(entity);
        if (entity.generation() < last_generation_) return;
        ++retired_;
        ids_.swap_elements(ids_[ids_.free_list()], ids_[ids_.size() - retired_]);
    }

    /// Puts the slot of an entity that has just been released among the retired.
    void hold(Entity ended) {
        if (ended.generation() >= last_generation_) return;
        ++retired_;
        swap_with_first_retired(ended);
    }

    /// The reverse.
    void free(Entity ended) {
        if (ended.generation() >= last_generation_) return;
        swap_with_first_retired(ended);
        --retired_;
    }

    /// Gives a held slot back to the entity that had it last.
    void revive(Entity ended, const EntityRecord& record) {
        swap_with_first_retired(ended);
        --retired_;
        records_[ids_.generate(ended).index()] = record;
    }

private:
    static constexpr std::size_t max_slots = std::size_t{1} << 31;

    std::size_t reusable_count() const { return ids_.size() - ids_.free_list() - retired_; }

    void swap_with_first_retired(Entity ended) {
        ids_.swap_elements(Entity(ended.index(), ids_.current(ended)), ids_[ids_.size() - retired_]);
    }

    Ids& ids_;
    std::vector<EntityRecord> records_;
    std::size_t retired_ = 0;
    std::uint64_t ended_ = 0;
    std::uint32_t last_generation_;
};

} // namespace orrery::detail
