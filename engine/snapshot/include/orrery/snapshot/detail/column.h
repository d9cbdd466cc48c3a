#pragma once

// How a snapshot stores its tables and poses. Only the publisher needs this; readers use snapshot.h.

#include <orrery/core/detail/cache_line.h>
#include <orrery/core/entity.h>
#include <orrery/core/transform.h>
#include <orrery/core/type_key.h>

#include <memory>

namespace orrery::detail {

/// How to keep values of a type. The functions are null for plain data.
struct ColumnType {
    TypeKey key = nullptr;
    std::size_t size = 0;
    void (*construct)(void* at) = nullptr;
    void (*assign)(void* to, const void* from) = nullptr;
    void (*destroy)(void* value) noexcept = nullptr;

    template <class T>
    static constexpr ColumnType of() {
        static_assert(alignof(T) <= cache_line, "a published component is aligned to at most 64 bytes");
        if constexpr (std::is_trivially_copyable_v<T>) {
            return {type_key<T>, sizeof(T)};
        } else {
            static_assert(std::is_default_constructible_v<T> && std::is_copy_assignable_v<T>,
                          "a published component is plain data, or can be default-constructed and assigned");
            return {type_key<T>, sizeof(T), [](void* at) { ::new (at) T(); },
                    [](void* to, const void* from) { *static_cast<T*>(to) = *static_cast<const T*>(from); },
                    [](void* value) noexcept { static_cast<T*>(value)->~T(); }};
        }
    }
};

/// A copy of one component type, row for row. Values are overwritten by assignment, so their vectors keep their room.
class SnapshotColumn {
public:
    static constexpr std::uint32_t no_row = 0xFFFF'FFFF;

    explicit SnapshotColumn(const ColumnType& type) : type_(type) {}
    ~SnapshotColumn() { shrink(0); }
    SnapshotColumn(const SnapshotColumn&) = delete;
    SnapshotColumn& operator=(const SnapshotColumn&) = delete;

    TypeKey type() const { return type_.key; }
    std::uint32_t rows() const { return static_cast<std::uint32_t>(entities_.size()); }
    /// Null for an empty row.
    Entity entity(std::uint32_t row) const { return entities_[row]; }
    const void* values() const { return values_.get(); }

    std::uint32_t find(Entity entity) const {
        if (entity.index() >= rows_.size()) return no_row;
        const std::uint32_t row = rows_[entity.index()];
        return row < entities_.size() && entities_[row] == entity ? row : no_row;
    }

    /// Keeps the rows that remain. New ones are empty.
    void resize(std::size_t rows);
    /// Overwrites consecutive rows.
    void write(std::size_t first_row, const Entity* entities, const void* values, std::size_t count);
    void clear_row(std::size_t row) { entities_[row] = {}; }
    /// Overwrites the entity's row, or adds one.
    void set(Entity entity, const void* value);

private:
    struct alignas(cache_line) Line {
        std::byte bytes[cache_line];
    };

    std::byte* at(std::size_t row) const { return reinterpret_cast<std::byte*>(values_.get()) + row * type_.size; }
    void assign(std::size_t first_row, const void* values, std::size_t count);
    void reserve(std::size_t rows);
    void shrink(std::size_t rows);

    ColumnType type_;
    std::vector<Entity> entities_;
    std::vector<std::uint32_t> rows_; // By entity index. An entry counts only if that row still holds the entity.
    std::unique_ptr<Line[]> values_;  // Has an object for each row, empty rows included.
    std::size_t capacity_ = 0;
};

/// The world matrices of sixteen consecutive entity indices. A published page never changes, and snapshots share it:
/// what is current in one is previous in the next, and what rests is held once for all slots.
struct alignas(cache_line) PosePage {
    static constexpr std::uint32_t lanes = 16;
    static constexpr std::uint32_t vacant = Entity{}.generation();

    constexpr PosePage() { generations.fill(vacant); }

    std::array<WorldTransform, lanes> matrices;
    std::array<std::uint32_t, lanes> generations{};
    std::array<std::uint32_t, lanes> snapped{}; ///< The low bits of a tick.
};

/// One snapshot's pages for sixteen entity indices.
struct PoseEntry {
    PosePage* current = nullptr;
    PosePage* previous = nullptr;
    std::uint32_t moved = 0; ///< The lanes for which `previous` counts.
};

} // namespace orrery::detail
