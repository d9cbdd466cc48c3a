#pragma once

#include <orrery/world/detail/pool.h>

namespace orrery::detail {

/// Keeps the active entities that are in all of its pools at the front of each, in the same order.
class Group {
public:
    explicit Group(std::span<Pool* const> pools) : pools_(pools.begin(), pools.end()) {
        for (Pool* pool : pools_) pool->group = this;
        admit_all();
    }

    /// For when its pools have been emptied, or restored row for row.
    void reset(Row rows = 0) { rows_ = rows; }

    /// Moves nothing in pools that are in step already.
    void admit_all() {
        const Pool& leader = *pools_.front();
        for (Row row = 0; row < leader.rows(); ++row) admit(leader.entities()[row]);
    }

    const std::vector<Pool*>& pools() const { return pools_; }
    Row rows() const { return rows_; }

    /// Takes the entity in, if it qualifies and is not in yet.
    void admit(Entity entity) {
        if (!std::ranges::all_of(pools_, [&](const Pool* pool) { return pool->contains(entity); })) return;
        const Row row = pools_.front()->find_row(entity);
        if (row < rows_ || pools_.front()->hidden().contains(row)) return;
        for (Pool* pool : pools_) pool->swap_rows(pool->find_row(entity), rows_);
        ++rows_;
    }

    /// Moves the entity out, if it is in.
    void evict(Entity entity) {
        const Row row = pools_.front()->find_row(entity);
        if (row >= rows_) return;
        --rows_;
        for (Pool* pool : pools_) pool->swap_rows(row, rows_);
    }

private:
    std::vector<Pool*> pools_;
    Row rows_ = 0;
};

} // namespace orrery::detail
