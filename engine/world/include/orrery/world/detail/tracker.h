#pragma once

#include <orrery/core/entity.h>
#include <orrery/world/detail/row_set.h>

#include <span>
#include <string>

namespace orrery::detail {

class Pool;

/// One reader's record of what has happened in a pool since it last looked. A pool with no tracker records nothing,
/// and no reader depends on another, on a counter that could wrap, or on a number of ticks.
class Tracker {
public:
    enum class Kind : std::uint8_t {
        Changed, ///< Components that were added or written. The marks follow components as they move.
        Added,   ///< Likewise, for additions alone.
        Removed, ///< Entities that lost the component.
        Rows,    ///< Rows whose value or occupant differs: what a row-for-row copy must refresh.
    };

    /// All that the pool already holds counts as new. Either of the two may be destroyed first.
    Tracker(Pool& pool, Kind kind);
    ~Tracker();
    Tracker(const Tracker&) = delete;
    Tracker& operator=(const Tracker&) = delete;

    /// Ends the period being recorded, and shows it in `rows` and `removed` until the next call.
    void latch();

    /// Makes the next `latch` show all this again. The structure has not changed since the last.
    void unlatch();

    Kind kind() const { return kind_; }

    /// The entities that the next `latch` would show.
    std::vector<Entity> pending() const;
    /// Makes it show just these. Unless it is of removals, those that lack the component are skipped.
    void set_pending(std::span<const Entity> entities);

    /// The same by row, for a pool that is restored row for row.
    struct Copy {
        std::string name;
        Kind kind = Kind::Changed;
        RowSet rows;
        std::vector<Entity> removed;
    };

    void copy_to(Copy& copy) const;
    void restore(const Copy& copy);

    /// Set for a reader that is part of the simulation: saves then hold what it has yet to see.
    std::string name;

    RowSet& rows() { return rows_; }
    const RowSet& rows() const { return rows_; }
    const std::vector<Entity>& removed() const { return removed_; }

private:
    friend class Pool;

    Pool* pool_;
    Kind kind_;
    RowSet pending_rows_;
    RowSet rows_;
    std::vector<Entity> pending_removed_;
    std::vector<Entity> removed_;
};

} // namespace orrery::detail
