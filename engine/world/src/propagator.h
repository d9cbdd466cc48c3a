#pragma once

#include "transform_kernels.h"

namespace orrery {
class WorkerPool;
}

namespace orrery::detail {

class Hierarchy;

/// Brings world transforms and bounds up to date, in one ascending pass over the dirty rows.
///
/// Dirt spreads to children 64 rows at a time where they lie near their parent, and along the links where they do
/// not. For threads, the rows are cut into chunks. The spine is every node with a descendant in another chunk: once
/// it is computed, no chunk reads what another writes.
class Propagator {
public:
    explicit Propagator(const TransformPools& pools);

    /// Records a row's parent, which has been placed before.
    void place(Row row, Row parent);
    void vacate(Row row);
    void vacate_all();

    void run(const Hierarchy& hierarchy, WorkerPool* workers);

    struct Copy {
        std::array<Tracker::Copy, 3> dirt;
        std::vector<Row> parents;
        AlignedVector<std::uint8_t> near_parents;
        std::array<RowSet, 3> marks;
    };

    /// With `same_rows`, only what has yet to be propagated differs.
    void copy_to(Copy& copy, bool same_rows) const;
    void restore(const Copy& copy, bool same_rows);

private:
    enum class Part : std::uint8_t { All, Spine, Rest };

    static constexpr Row chunk_rows = 64 * 64; // A word of a RowSet's summary.

    void grow(Row rows);
    void collect_changes(Tracker& tracker, const Pool& pool);
    std::size_t spread(const Hierarchy& hierarchy);
    void compute(std::uint32_t first_word, std::uint32_t end_word, Part part) const;

    TransformPools pools_;
    Tracker dirty_;
    Tracker changed_shears_;
    Tracker changed_bounds_;
    std::vector<Row> parents_;
    AlignedVector<std::uint8_t> near_parents_;
    // These may keep a row that no longer qualifies, which costs a little time and nothing else.
    RowSet has_child_in_next_word_;
    RowSet has_far_child_;
    RowSet spine_;
};

} // namespace orrery::detail
