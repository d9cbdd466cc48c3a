#include "propagator.h"

#include "hierarchy.h"
#include "pool_copy.h"

#include <orrery/platform/worker_pool.h>

#include <numeric>

namespace orrery::detail {
namespace {

/// With fewer dirty rows, waking the workers costs more than it saves.
constexpr std::size_t parallel_rows = 8192;

constexpr std::uint64_t full_word = ~std::uint64_t{0};

/// Appends the rows of a word and returns the new end. It writes up to seven rows past that: with no branch for
/// each row there is little to mispredict.
Row* list_rows(std::uint32_t word, std::uint64_t bits, Row* next) {
    Row* const end = next + std::popcount(bits);
    if (bits == full_word) return std::iota(next, next + 64, word * 64), end;
    do {
        // The top bit spares countr_zero its test for zero, which the compiler would make a branch.
        for (int step = 0; step < 8; ++step, bits &= bits - 1)
            *next++ = word * 64 + std::countr_zero(bits | std::uint64_t{1} << 63);
    } while (bits != 0);
    return end;
}

} // namespace

Propagator::Propagator(const TransformPools& pools)
    : pools_(pools),
      dirty_(pools.locals, Tracker::Kind::Changed),
      changed_shears_(pools.shears, Tracker::Kind::Changed),
      changed_bounds_(pools.bounds, Tracker::Kind::Changed) {}

void Propagator::place(Row row, Row parent) {
    if (row >= parents_.size()) grow(row + 1);
    parents_[row] = parent;
    near_parents_[row] = no_near_parent;
    if (parent == no_row) return;

    const std::uint32_t words_apart = row / 64 - parent / 64;
    if (words_apart > 1) {
        has_far_child_.insert(parent);
    } else {
        near_parents_[row] = static_cast<std::uint8_t>(parent % 64 + (words_apart == 0 ? 64 : 0));
        if (words_apart == 1) has_child_in_next_word_.insert(parent);
    }
    if (row / chunk_rows != parent / chunk_rows || spine_.contains(row)) {
        for (; parent != no_row && !spine_.contains(parent); parent = parents_[parent]) spine_.insert(parent);
    }
}

void Propagator::vacate(Row row) {
    near_parents_[row] = no_near_parent;
    has_child_in_next_word_.erase(row);
    has_far_child_.erase(row);
    spine_.erase(row);
}

void Propagator::vacate_all() {
    std::ranges::fill(near_parents_, no_near_parent);
    has_child_in_next_word_.clear();
    has_far_child_.clear();
    spine_.clear();
}

void Propagator::copy_to(Copy& copy, bool same_rows) const {
    dirty_.copy_to(copy.dirt[0]);
    changed_shears_.copy_to(copy.dirt[1]);
    changed_bounds_.copy_to(copy.dirt[2]);
    if (same_rows) return;
    copy_into(copy.parents, parents_);
    copy_into(copy.near_parents, near_parents_);
    copy.marks[0].copy_from(has_child_in_next_word_);
    copy.marks[1].copy_from(has_far_child_);
    copy.marks[2].copy_from(spine_);
}

void Propagator::restore(const Copy& copy, bool same_rows) {
    dirty_.restore(copy.dirt[0]);
    changed_shears_.restore(copy.dirt[1]);
    changed_bounds_.restore(copy.dirt[2]);
    if (same_rows) return;
    parents_ = copy.parents;
    near_parents_ = copy.near_parents;
    has_child_in_next_word_.copy_from(copy.marks[0]);
    has_far_child_.copy_from(copy.marks[1]);
    spine_.copy_from(copy.marks[2]);
}

void Propagator::grow(Row rows) {
    const std::size_t size = (std::size_t{rows} + 1023) / 1024 * 1024;
    has_child_in_next_word_.grow(size);
    has_far_child_.grow(size);
    spine_.grow(size);
    near_parents_.resize(size, no_near_parent);
    parents_.resize(size);
}

void Propagator::run(const Hierarchy& hierarchy, WorkerPool* workers) {
    dirty_.latch();
    collect_changes(changed_shears_, pools_.shears);
    collect_changes(changed_bounds_, pools_.bounds);
    const std::size_t dirty_rows = spread(hierarchy);
    if (dirty_rows == 0) return;

    const std::uint32_t words = (pools_.locals.rows() + 63) / 64;
    if (!workers || workers->threads() == 1 || dirty_rows < parallel_rows) return compute(0, words, Part::All);

    constexpr std::uint32_t chunk_words = chunk_rows / 64;
    compute(0, words, Part::Spine);
    workers->parallel_for((words + chunk_words - 1) / chunk_words, [&](std::uint32_t chunk, unsigned /*worker*/) {
        compute(chunk * chunk_words, std::min(words, (chunk + 1) * chunk_words), Part::Rest);
    });
}

/// Dirties the nodes whose component in another pool changed.
void Propagator::collect_changes(Tracker& tracker, const Pool& pool) {
    tracker.latch();
    tracker.rows().each_word([&](std::uint32_t word, std::uint64_t bits) {
        each_row(word, bits, [&](Row changed) {
            const Row row = pools_.locals.find_row(pool.entities()[changed]);
            if (row != no_row) dirty_.rows().insert(row);
        });
    });
}

/// Dirties the descendants of the dirty rows, and returns how many rows are dirty then.
std::size_t Propagator::spread(const Hierarchy& hierarchy) {
    RowSet& dirty = dirty_.rows();
    std::size_t count = 0;
    dirty.each_word([&](std::uint32_t word, std::uint64_t bits) {
        count += std::popcount(bits);
        __builtin_prefetch(&near_parents_[std::size_t{word} * 64]);
    });
    if (count == 0 || count == pools_.locals.count()) return count;

    count = 0;
    const std::uint32_t end = (pools_.locals.rows() + 63) / 64;
    for (std::uint32_t word = dirty.next_word(0, end); word < end;) {
        std::uint64_t bits = dirty.word(word);
        if (bits != full_word) {
            const std::uint64_t before = word > 0 ? dirty.word(word - 1) : 0;
            bits = spread_to_near_descendants(before, bits, &near_parents_[std::size_t{word} * 64]);
            dirty.insert_word(word, bits);
        }
        count += std::popcount(bits);
        each_row(word, bits & has_far_child_.word(word),
                 [&](Row parent) { hierarchy.each_child_row(parent, [&](Row child) { dirty.insert(child); }); });
        word = (bits & has_child_in_next_word_.word(word)) != 0 ? word + 1 : dirty.next_word(word + 1, end);
    }
    return count;
}

void Propagator::compute(std::uint32_t first_word, std::uint32_t end_word, Part part) const {
    constexpr std::ptrdiff_t batch_rows = 1024;
    std::array<Row, batch_rows + 64> rows;
    Row* end = rows.data();
    const auto flush = [&] {
        const std::span batch(rows.data(), std::exchange(end, rows.data()));
        compute_world_transforms(pools_, parents_.data(), batch);
        if (!pools_.world_bounds.empty()) compute_world_bounds(pools_, batch);
    };

    const RowSet& dirty = dirty_.rows();
    dirty.each_word(first_word, end_word, [&](std::uint32_t word, std::uint64_t bits) {
        if (part != Part::All) bits &= part == Part::Spine ? spine_.word(word) : ~spine_.word(word);
        pools_.worlds.mark_word_shared(word, bits);
        end = list_rows(word, bits, end);
        if (end - rows.data() >= batch_rows) flush();
    });
    flush();
}

} // namespace orrery::detail
