#pragma once

#include <orrery/core/entity.h>
#include <orrery/core/type_key.h>
#include <orrery/world/detail/row_runs.h>
#include <orrery/world/detail/tracker.h>

#include <entt/entity/fwd.hpp>
#include <entt/entity/sparse_set.hpp>

#include <span>

namespace orrery::detail {

class Group;
class Pool;
struct PoolCopy;

/// What a pool needs to know of its type.
struct ComponentType {
    TypeKey key;
    std::size_t size;
    std::size_t alignment;
    Pool& (*create_pool)(entt::basic_registry<Entity>& registry);
    // Null for a trivially copyable type.
    void (*move_construct)(void* to, void* from) noexcept;
    void (*destroy)(void* value) noexcept;
    // These too, and for one that cannot be copied.
    void (*copy_construct)(void* at, const void* from);
    void (*copy_assign)(void* to, const void* from);
};

/// The components of one type: an EnTT sparse set beside one contiguous column, and the trackers that watch it.
///
/// A pool is either packed, where the last row fills a gap, or stable, where a gap stays as a hole for a later
/// insertion and only the hierarchy decides the order.
class Pool : public entt::basic_sparse_set<Entity> {
public:
    Pool(const ComponentType& type, const entt::type_info& info, entt::deletion_policy policy);
    ~Pool() override;

    const ComponentType& component() const { return type_; }

    /// Holes included.
    Row rows() const { return static_cast<Row>(size()); }
    Row holes() const { return holes_; }
    Row count() const { return rows() - holes_; }

    /// The entity of each row; a hole has a null one.
    const Entity* entities() const { return data(); }

    /// `no_row` if the handle is stale or the entity lacks the component.
    Row find_row(Entity entity) const {
        if (std::uint64_t row = 0; runs_.find(entity, row)) return static_cast<Row>(row);
        return contains(entity) ? static_cast<Row>(index(entity)) : no_row;
    }

    /// Null in the same cases.
    template <class T>
    const T* find_value(Entity entity) const {
        if (std::uint64_t row = 0; runs_.find(entity, row)) return column<T>() + row;
        return contains(entity) ? column<T>() + index(entity) : nullptr;
    }

    template <class T>
    T* column() const {
        return reinterpret_cast<T*>(column_);
    }
    void* at(Row row) const { return column_ + row * type_.size; }

    /// The rows that queries skip: holes and inactive entities.
    const RowSet& hidden() const { return hidden_; }
    bool any_hidden() const { return hidden_count_ != 0; }

    /// Records a write. The caller has the pool to itself.
    void mark(Row row) {
        for (Tracker* tracker : write_trackers_) tracker->pending_rows_.insert(row);
    }
    /// Record writes while other threads write other rows. `writer`, if any, is not told of its own.
    void mark_range_shared(Row first, std::uint32_t count, const Tracker* writer = nullptr);
    void mark_rows_shared(std::span<const Row> rows, const Tracker* writer = nullptr);
    void mark_word_shared(std::uint32_t index, std::uint64_t bits, const Tracker* writer = nullptr) {
        for (Tracker* tracker : write_trackers_) {
            if (tracker != writer) tracker->pending_rows_.insert_word_shared(index, bits);
        }
    }

    /// The hole that `insert` would fill, or `no_row`.
    Row next_hole() const { return holes_ == 0 ? no_row : static_cast<Row>(free_list()); }

    /// Gives an entity the component, moved from `value`.
    Row insert(Entity entity, void* value, bool active, bool may_fill_hole = false);
    /// Appends rows for active entities and returns the first, in which the caller must construct the values.
    void* append_uninitialized(std::span<const Entity> entities);
    void replace(Row row, void* value);
    void erase_row(Row row);
    /// For packed pools: erases those of the entities that it holds, last first.
    void erase_each(std::span<const Entity> ending);
    void swap_rows(Row first, Row second);
    void set_active(Row row, bool active);

    /// For stable pools: moves rows, given in ascending order, to the end.
    void move_to_end(std::span<const Row> rows);
    /// For stable pools: closes the holes and keeps the order.
    void close_holes();

    /// Ends every component, as `erase_row` would.
    void erase_all();
    /// For stable pools: the holes, in the order in which they will be filled.
    std::vector<Row> list_holes() const;
    /// The reverse, for a pool without holes. Nobody is told that the rows' entities have gone.
    void open_holes(std::span<const Row> rows);

    /// With `same_rows`, the copy has the present entities already.
    void copy_to(PoolCopy& copy, bool same_rows) const;
    /// The reverse. Trackers that the copy does not name see all that was as removed, and all that is as added.
    /// No entity has an index from `unused` on.
    void restore(const PoolCopy& copy, bool same_rows, std::uint32_t unused);

    template <class Visit>
    void each_tracker(Visit visit) const {
        for (Tracker* tracker : row_trackers_) visit(*tracker);
        for (Tracker* tracker : removal_trackers_) visit(*tracker);
    }

    /// Which of the world's pools this is.
    std::uint32_t number = 0;
    /// The group that orders this pool, if any.
    Group* group = nullptr;

private:
    friend class Tracker;

    const void* get_at(std::size_t row) const override { return at(static_cast<Row>(row)); }

    void reserve_rows(std::size_t rows);
    void move_value(void* to, void* from) const;
    void relocate(void* to, void* from) const;
    Row occupy(Entity entity, bool may_fill_hole);
    Row enter(Entity entity, bool may_fill_hole);
    void vacate(Row row);
    void pop_row(Row row);
    void pop_rows();
    void move_row(Row to, Row from);
    void forget_row(Row row);
    void set_hidden(Row row, bool hidden);
    void restore_values(const PoolCopy& copy);
    void restore_packed_rows(std::span<const Entity> wanted);
    void restore_stable_rows(const PoolCopy& copy, std::uint32_t unused);
    void attach(Tracker& tracker);
    void detach(Tracker& tracker);

    const ComponentType& type_;
    std::byte* column_ = nullptr; // Has one spare row past `capacity_`, for swapping.
    std::size_t capacity_ = 0;
    Row holes_ = 0;
    Row hidden_count_ = 0;
    RowRuns runs_;
    RowSet hidden_;
    std::vector<Tracker*> write_trackers_;   // Changed and Rows.
    std::vector<Tracker*> row_trackers_;     // Changed, Added and Rows.
    std::vector<Tracker*> removal_trackers_; // Removed.
    std::vector<Entity> moving_;
};

} // namespace orrery::detail
