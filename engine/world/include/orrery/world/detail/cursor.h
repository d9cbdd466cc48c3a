#pragma once

// The type-erased half of a query: it finds the matching rows and records the writes, so that the templates above
// it are left with two plain loops.

#include <orrery/world/detail/pool.h>

#include <array>
#include <span>

namespace orrery {
class World;
}

namespace orrery::detail {

inline constexpr std::size_t max_terms = 16;

enum class Role : std::uint8_t { Read, Write, LazyWrite, OptionalRead, OptionalWrite, With, Without, Changed, Added };

constexpr bool is_optional(Role role) {
    return role == Role::OptionalRead || role == Role::OptionalWrite;
}
constexpr bool is_required(Role role) {
    return !is_optional(role) && role != Role::Without;
}
constexpr bool is_filter(Role role) {
    return role == Role::Changed || role == Role::Added;
}
constexpr bool writes(Role role) {
    return role == Role::Write || role == Role::LazyWrite || role == Role::OptionalWrite;
}
constexpr bool yields_data(Role role) {
    return role == Role::Read || role == Role::OptionalRead || writes(role);
}

struct Term {
    Pool* pool;
    Role role;
    const Tracker* tracker = nullptr; ///< Of a `Changed` or `Added` term.
};

struct RowRange {
    Row begin = 0;
    Row end = no_row;
};

/// The rows that a query walks, which are also what its shards divide.
struct Driver {
    const Pool* pool;
    const Group* group; ///< If set, the rows are those that the group keeps in step.
    Row rows;

    /// Whether the same row is the same entity for both.
    bool same_order(const Driver& other) const;
};

/// A filtered pool if there is one; else the fewest rows, the first term winning a tie. Depends on the world's
/// structure alone.
Driver choose_driver(std::span<const Term> terms);

/// The tracker with which the terms watch a pool for changes, and which is not told of their own writes.
const Tracker* own_tracker(std::span<const Term> terms, const Pool& pool);

/// Walks a query's matches in batches. A batch is either dense, with consecutive rows in every pool, or a list.
class Cursor {
public:
    static constexpr std::uint32_t list_size = 64;

    /// While the cursor lives, `guarded` (if any) defers destruction and refuses other changes of structure.
    Cursor(std::span<const Term> terms, RowRange range, World* guarded, bool mark_writes);
    ~Cursor();
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;

    /// Moves to the next batch, and marks it as written. False at the end.
    bool next();

    std::uint32_t count = 0;
    bool dense = false;
    const Entity* entities = nullptr;
    /// By term and match; a dense batch has only the first. `no_row` stands for an absent optional component.
    std::array<std::array<Row, list_size>, max_terms> rows;

private:
    std::uint64_t candidates(std::uint32_t word) const;
    bool seek();
    std::uint32_t consecutive_candidates(std::uint32_t most) const;
    std::uint32_t align(std::uint32_t length);
    bool take_dense();
    std::uint32_t list_candidates(std::array<Row, list_size>& taken);
    bool take_list();
    void mark() const;

    std::span<const Term> terms_;
    Driver driver_;
    Row row_;
    Row end_;
    World* guarded_;
    bool mark_writes_;
    bool may_be_dense_ = true;
    std::uint32_t in_step_ = 0;      // A bit for each term whose rows are the driver's.
    const RowSet* filter_ = nullptr; // One of the filters that are in step, to skip by.
    std::array<Entity, list_size> listed_;
};

} // namespace orrery::detail
