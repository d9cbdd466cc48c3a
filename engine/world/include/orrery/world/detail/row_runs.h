#pragma once

#include <orrery/core/entity.h>
#include <orrery/world/detail/row_set.h>

#include <span>
#include <vector>

namespace orrery::detail {

/// A short cut past a pool's sparse set. Entities that were spawned or loaded together have consecutive indices and
/// lie in consecutive rows, so one entry serves 64 of them, and a million entities' entries stay in the cache. It may
/// miss a run, which costs only time, and it stands aside while less than a quarter of the pool is in runs.
class RowRuns {
public:
    /// Whether the entity is in a run, and then its row. Otherwise it may still be in the pool.
    bool find(Entity entity, std::uint64_t& row) const {
        if (entity.index() >= reach_) return false;
        row = entity.bits() - offsets_[entity.index() / length];
        return row < no_run;
    }

    /// Call it when `row` of the pool's `entities` has a new occupant, which may be the last of a run.
    void arrived(std::span<const Entity> entities, Row row) {
        const std::uint32_t index = entities[row].index();
        if (index / length >= offsets_.size() || index % length == length - 1) look_for_run(entities, row);
    }

    /// Call it before the occupant of `row` leaves it.
    void leaving(std::span<const Entity> entities, Row row) {
        const std::size_t run = entities[row].index() / length;
        if (run < offsets_.size() && offsets_[run] != no_run) set(run, no_run, entities.size());
    }

    void clear();

private:
    static constexpr std::uint32_t length = 64;
    /// Indices are less than this, so taking it from any handle leaves at least as much.
    static constexpr std::uint64_t no_run = std::uint64_t{1} << 31;

    void look_for_run(std::span<const Entity> entities, Row last);
    void set(std::size_t run, std::uint64_t offset, std::size_t rows);

    // For each `length` indices: a handle's bits less its row. With another generation, the row comes out too high.
    std::vector<std::uint64_t> offsets_;
    std::uint32_t reach_ = 0; // `find` looks at the indices below this.
    std::uint32_t count_ = 0;
};

} // namespace orrery::detail
