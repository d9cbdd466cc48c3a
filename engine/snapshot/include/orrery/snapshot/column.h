#pragma once

// How a snapshot stores its tables. Only the publisher needs this; readers use snapshot.h.

#include <orrery/core/cache_line.h>
#include <orrery/core/entity.h>
#include <orrery/core/type_key.h>

#include <algorithm>
#include <memory>

namespace orrery::detail {

/// How to keep values of a type. The functions are null for plain data, and each takes a number of values.
struct ColumnType {
    TypeKey key = nullptr;
    std::size_t size = 0;
    void (*construct)(void* values, std::size_t count) = nullptr;
    void (*assign)(void* to, const void* from, std::size_t count) = nullptr;
    void (*destroy)(void* values, std::size_t count) = nullptr;

    template <class T>
    static constexpr ColumnType of() {
        static_assert(alignof(T) <= cache_line, "a published component is aligned to at most 64 bytes");
        if constexpr (std::is_trivially_copyable_v<T>) {
            return {type_key<T>, sizeof(T)};
        } else {
            return {
                type_key<T>, sizeof(T),
                [](void* values, std::size_t n) { std::uninitialized_value_construct_n(static_cast<T*>(values), n); },
                [](void* to, const void* from, std::size_t n) {
                    std::copy_n(static_cast<const T*>(from), n, static_cast<T*>(to));
                },
                [](void* values, std::size_t n) { std::destroy_n(static_cast<T*>(values), n); }};
        }
    }
};

/// A copy of one component type.
class SnapshotColumn {
public:
    static constexpr std::uint32_t no_row = 0xFFFF'FFFF;

    explicit SnapshotColumn(const ColumnType& type) : type_(type) {}
    ~SnapshotColumn();
    SnapshotColumn(const SnapshotColumn&) = delete;
    SnapshotColumn& operator=(const SnapshotColumn&) = delete;

    TypeKey type() const { return type_.key; }
    std::uint32_t rows() const { return static_cast<std::uint32_t>(entities_.size()); }
    /// Null for an empty row.
    Entity entity(std::uint32_t row) const { return entities_[row]; }
    const void* values() const { return values_; }

    std::uint32_t find(Entity entity) const {
        if (entity.index() >= rows_.size()) return no_row;
        const std::uint32_t row = rows_[entity.index()];
        return row < entities_.size() && entities_[row] == entity ? row : no_row;
    }

    /// Keeps the rows that remain. New ones are empty.
    void resize(std::size_t rows);
    /// Overwrites consecutive rows. A null entity leaves its row empty.
    void write(std::size_t first_row, const Entity* entities, const void* values, std::size_t count);
    void clear_row(std::size_t row) { entities_[row] = {}; }
    /// Overwrites the entity's row, or adds one.
    void set(Entity entity, const void* value);

private:
    void assign(std::byte* to, const void* from, std::size_t count) const;
    void free_values();

    ColumnType type_;
    std::vector<Entity> entities_;
    std::vector<std::uint32_t> rows_; // By entity index. An entry counts only if that row still holds the entity.
    std::byte* values_ = nullptr;
    std::size_t capacity_ = 0;
};

} // namespace orrery::detail
