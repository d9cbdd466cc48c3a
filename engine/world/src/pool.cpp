#include <orrery/world/detail/pool.h>

#include <cstring>
#include <ranges>

namespace orrery::detail {
namespace {

std::align_val_t column_alignment(const ComponentType& type) {
    return std::align_val_t{std::max(type.alignment, cache_line)};
}

/// memcpy for the few bytes of a component, where the call would cost more than the copy.
void copy_small(void* to, const void* from, std::size_t size) {
    auto* const target = static_cast<std::byte*>(to);
    const auto* const source = static_cast<const std::byte*>(from);
    const auto copy_ends = [&](std::size_t width) {
        std::memcpy(target, source, width);
        std::memcpy(target + size - width, source + size - width, width);
    };
    if (size < 4 || size > 64) {
        std::memcpy(to, from, size);
    } else if (size >= 32) {
        copy_ends(32);
    } else if (size >= 16) {
        copy_ends(16);
    } else if (size >= 8) {
        copy_ends(8);
    } else {
        copy_ends(4);
    }
}

} // namespace

Pool::Pool(const ComponentType& type, const entt::type_info& info, entt::deletion_policy policy)
    : basic_sparse_set(info, policy), type_(type) {}

Pool::~Pool() {
    for (Tracker* tracker : row_trackers_) tracker->pool_ = nullptr;
    for (Tracker* tracker : removal_trackers_) tracker->pool_ = nullptr;
    for (Row row = 0; type_.destroy && row < rows(); ++row) {
        if (entities()[row]) type_.destroy(at(row));
    }
    ::operator delete(column_, column_alignment(type_));
}

void Pool::mark_range_shared(Row first, std::uint32_t count, const Tracker* writer) {
    for (Tracker* tracker : write_trackers_) {
        if (tracker != writer) tracker->pending_rows_.insert_range_shared(first, count);
    }
}

void Pool::mark_rows_shared(std::span<const Row> rows, const Tracker* writer) {
    if (write_trackers_.empty()) return;
    for (std::size_t next = 0; next < rows.size();) {
        const Row leader = rows[next];
        std::uint64_t bits = 0;
        for (; next < rows.size() && rows[next] / 64 == leader / 64; ++next)
            bits |= std::uint64_t{1} << rows[next] % 64;
        if (leader != no_row) mark_word_shared(leader / 64, bits, writer);
    }
}

Row Pool::insert(Entity entity, void* value, bool active, bool may_fill_hole) {
    const Row row = occupy(entity, may_fill_hole);
    move_value(at(row), value);
    set_hidden(row, !active);
    for (Tracker* tracker : row_trackers_) tracker->pending_rows_.insert(row);
    return row;
}

void* Pool::append_uninitialized(std::span<const Entity> entities) {
    const Row first = rows();
    reserve_rows(first + entities.size());
    for (const Entity entity : entities) enter(entity, false);
    for (Tracker* tracker : row_trackers_) tracker->pending_rows_.insert_range_shared(first, rows() - first);
    return at(first);
}

void Pool::replace(Row row, void* value) {
    if (type_.destroy) type_.destroy(at(row));
    move_value(at(row), value);
    mark(row);
}

void Pool::erase_row(Row row) {
    for (Tracker* tracker : removal_trackers_) tracker->pending_removed_.push_back(entities()[row]);
    if (type_.destroy) type_.destroy(at(row));
    forget_row(row);
    if (policy() == entt::deletion_policy::in_place) {
        vacate(row);
        set_hidden(row, true);
    } else {
        if (row != rows() - 1) move_row(row, rows() - 1);
        pop_row(row);
    }
}

void Pool::erase_each(std::span<const Entity> ending) {
    const bool only_bytes = !type_.destroy && row_trackers_.empty() && removal_trackers_.empty() && !any_hidden();
    for (const Entity entity : ending | std::views::reverse) {
        const Row row = find_row(entity);
        if (row == no_row) continue;
        if (!only_bytes) {
            erase_row(row);
            continue;
        }
        if (row != rows() - 1) copy_small(at(row), at(rows() - 1), type_.size);
        pop_row(row);
    }
}

void Pool::swap_rows(Row first, Row second) {
    if (first == second) return;
    const auto spare = static_cast<Row>(capacity_);
    move_row(spare, first);
    move_row(first, second);
    move_row(second, spare);
    runs_.leaving({data(), size()}, first);
    runs_.leaving({data(), size()}, second);
    swap_elements(entities()[first], entities()[second]);
}

void Pool::set_active(Row row, bool active) {
    set_hidden(row, !active);
    // To a reader, the component goes with the entity's activity, and on its return all of it is news.
    for (Tracker* tracker : removal_trackers_) {
        if (!active) tracker->pending_removed_.push_back(entities()[row]);
    }
    for (Tracker* tracker : row_trackers_) {
        if (active || tracker->kind_ == Tracker::Kind::Rows) tracker->pending_rows_.insert(row);
    }
}

void Pool::move_to_end(std::span<const Row> rows) {
    reserve_rows(size() + rows.size());
    moving_.resize(rows.size());
    // Holes are filled last first, so this leaves them in the order that suits the next subtree.
    for (std::size_t index = rows.size(); index-- > 0;) {
        moving_[index] = entities()[rows[index]];
        vacate(rows[index]);
    }
    for (std::size_t index = 0; index < rows.size(); ++index) {
        move_row(occupy(moving_[index], false), rows[index]);
        set_hidden(rows[index], true);
    }
}

void Pool::close_holes() {
    moving_.clear();
    for (Row row = 0; row < rows(); ++row) {
        if (!entities()[row]) {
            set_hidden(row, false);
            continue;
        }
        if (row != moving_.size()) move_row(static_cast<Row>(moving_.size()), row);
        moving_.push_back(entities()[row]);
    }
    pop_rows();
    holes_ = 0;
    for (const Entity entity : moving_) enter(entity, false);
}

void Pool::erase_all() {
    for (Row row = 0; (type_.destroy || !removal_trackers_.empty()) && row < rows(); ++row) {
        if (!entities()[row]) continue;
        for (Tracker* tracker : removal_trackers_) tracker->pending_removed_.push_back(entities()[row]);
        if (type_.destroy) type_.destroy(at(row));
    }
    for (Tracker* tracker : row_trackers_) {
        tracker->rows_.clear();
        tracker->pending_rows_.clear();
        if (tracker->kind_ == Tracker::Kind::Rows) tracker->pending_rows_.insert_range_shared(0, rows());
    }
    pop_rows();
    hidden_.clear();
    holes_ = hidden_count_ = 0;
}

std::vector<Row> Pool::list_holes() const {
    std::vector<Row> rows;
    // EnTT keeps the next hole where a hole's entity would have its index.
    for (Row row = next_hole(); rows.size() < holes_; row = entities()[row].index()) rows.push_back(row);
    return rows;
}

void Pool::open_holes(std::span<const Row> rows) {
    for (const Row row : rows | std::views::reverse) {
        forget_row(row);
        vacate(row);
        set_hidden(row, true);
    }
}

void Pool::reserve_rows(std::size_t rows) {
    if (rows <= capacity_) return;
    const std::size_t capacity = std::max({rows, capacity_ * 2, std::size_t{63}});
    basic_sparse_set::reserve(capacity);
    hidden_.grow(capacity + 1);
    for (Tracker* tracker : row_trackers_) {
        tracker->pending_rows_.grow(capacity + 1);
        tracker->rows_.grow(capacity + 1);
    }
    auto* const column = static_cast<std::byte*>(::operator new((capacity + 1) * type_.size, column_alignment(type_)));
    if (type_.move_construct) {
        for (Row row = 0; row < this->rows(); ++row) relocate(column + row * type_.size, at(row));
    } else if (column_) {
        std::memcpy(column, column_, size() * type_.size);
    }
    ::operator delete(std::exchange(column_, column), column_alignment(type_));
    capacity_ = capacity;
}

void Pool::move_value(void* to, void* from) const {
    type_.move_construct ? type_.move_construct(to, from) : copy_small(to, from, type_.size);
}

void Pool::relocate(void* to, void* from) const {
    move_value(to, from);
    if (type_.destroy) type_.destroy(from);
}

Row Pool::occupy(Entity entity, bool may_fill_hole) {
    const bool fills_hole = may_fill_hole && holes_ != 0;
    if (!fills_hole && size() == capacity_) reserve_rows(size() + 1);
    const Row row = enter(entity, fills_hole);
    holes_ -= fills_hole ? 1 : 0;
    return row;
}

Row Pool::enter(Entity entity, bool may_fill_hole) {
    const auto row = static_cast<Row>(basic_sparse_set::try_emplace(entity, !may_fill_hole).index());
    runs_.arrived({data(), size()}, row);
    return row;
}

void Pool::vacate(Row row) {
    runs_.leaving({data(), size()}, row);
    in_place_pop(end() - (row + 1));
    ++holes_;
}

/// The last row's entity takes this one.
void Pool::pop_row(Row row) {
    runs_.leaving({data(), size()}, row);
    runs_.leaving({data(), size()}, rows() - 1);
    swap_and_pop(end() - (row + 1));
}

void Pool::pop_rows() {
    runs_.clear();
    basic_sparse_set::pop_all();
}

/// Moves the value and what is known of it into a row that holds nothing.
void Pool::move_row(Row to, Row from) {
    relocate(at(to), at(from));
    for (Tracker* tracker : row_trackers_) {
        RowSet& pending = tracker->pending_rows_;
        if (tracker->kind_ == Tracker::Kind::Rows || pending.contains(from)) pending.insert(to);
    }
    if (any_hidden()) set_hidden(to, hidden_.contains(from));
    forget_row(from);
}

void Pool::forget_row(Row row) {
    for (Tracker* tracker : row_trackers_) tracker->pending_rows_.assign(row, tracker->kind_ == Tracker::Kind::Rows);
    set_hidden(row, false);
}

void Pool::set_hidden(Row row, bool hidden) {
    if ((any_hidden() && hidden_.contains(row)) == hidden) return;
    hidden_.assign(row, hidden);
    hidden ? ++hidden_count_ : --hidden_count_;
}

void Pool::attach(Tracker& tracker) {
    if (tracker.kind_ == Tracker::Kind::Removed) return removal_trackers_.push_back(&tracker);
    tracker.pending_rows_.grow(capacity_ + 1);
    tracker.rows_.grow(capacity_ + 1);
    for (Row row = 0; row < rows(); ++row) {
        if (entities()[row] || tracker.kind_ == Tracker::Kind::Rows) tracker.pending_rows_.insert(row);
    }
    write_trackers_.reserve(write_trackers_.size() + 1);
    row_trackers_.push_back(&tracker);
    if (tracker.kind_ != Tracker::Kind::Added) write_trackers_.push_back(&tracker);
}

void Pool::detach(Tracker& tracker) {
    std::erase(write_trackers_, &tracker);
    std::erase(row_trackers_, &tracker);
    std::erase(removal_trackers_, &tracker);
}

} // namespace orrery::detail
