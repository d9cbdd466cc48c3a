#pragma once

#include <orrery/core/entity.h>
#include <orrery/world/detail/row_set.h>

#include <vector>

namespace orrery::detail {

/// A short cut past a pool's sparse set. Entities that were spawned or loaded together have consecutive indices and
/// lie in consecutive rows, so one entry serves 64 of them, and a million entities' entries stay in the cache. It may
/// miss a run, which costs only time.
class RowRuns {
public:
    /// `no_row` if the entity is in no run, which says nothing about the pool.
    Row find(Entity entity) const {
        if (entity.index() / length >= runs_.size()) return no_row;
        const Run run = runs_[entity.index() / length];
        return run.generation == entity.generation() && run.first != no_row ? run.first + entity.index() % length
                                                                            : no_row;
    }

    /// Call it when `row` of `entities` has a new occupant, which may be the last of a run.
    void arrived(const Entity* entities, Row row) {
        const std::uint32_t index = entities[row].index();
        if (index / length >= runs_.size()) grow(index);
        if (index % length == length - 1 && row >= length - 1) try_run(entities, row - (length - 1));
    }

    /// Call it when an entity leaves its row.
    void left(Entity entity) {
        if (entity.index() / length < runs_.size()) runs_[entity.index() / length].first = no_row;
    }

    void clear() { runs_.clear(); }

private:
    static constexpr std::uint32_t length = 64;

    struct Run {
        std::uint32_t generation = 0;
        Row first = no_row;
    };

    void grow(std::uint32_t index);
    void try_run(const Entity* entities, Row first);

    std::vector<Run> runs_; // By entity index over `length`.
};

} // namespace orrery::detail
