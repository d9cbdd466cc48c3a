#pragma once

#include <orrery/core/assert.h>
#include <orrery/world/detail/storage.h>

namespace orrery {

namespace detail {

[[noreturn]] void missing_component(Entity entity, TypeKey type);

inline constexpr const char* undeclared_access =
    "undeclared access: a running system used the World directly. Name what it needs in its signature "
    "(Query, Lookup, Commands, a resource), or take World& to run alone";

/// A pool, and for access that no system declared, the world's flag that systems are running.
struct PoolAccess {
    Pool* operator->() const {
        ORRERY_ASSERT(!forbidden || !*forbidden, undeclared_access);
        return pool;
    }

    Pool* pool;
    const bool* forbidden = nullptr;
};

} // namespace detail

/// Write access to one entity's component. Each use finds the component anew and marks it as changed, so an `Edit`
/// that is kept can neither dangle nor write unnoticed, for as long as its world lives.
template <class T>
class Edit {
    static_assert(!std::is_const_v<T>, "to write a component, name it without const");
    static_assert(
        !detail::is_derived_component<T>,
        "WorldTransform, WorldBounds and PersistentId are read-only: write Transform or Bounds, or call identify()");

public:
    Edit(detail::PoolAccess pool, Entity entity) : pool_(pool), entity_(entity) {}

    /// Whether the entity lives and has the component. Using the edit otherwise aborts.
    explicit operator bool() const { return pool_->find_row(entity_) != detail::no_row; }

    T& operator*() const {
        const detail::Row row = pool_->find_row(entity_);
        if (row == detail::no_row) detail::missing_component(entity_, type_key<T>);
        pool_->mark(row);
        return pool_->column<T>()[row];
    }
    T* operator->() const { return &**this; }

private:
    detail::PoolAccess pool_;
    Entity entity_;
};

/// Reaches the `T` of any entity, active or not, by handle. `Lookup<const T>` only reads.
template <class T>
class Lookup {
public:
    explicit Lookup(detail::Pool& pool, const bool* forbidden = nullptr) : pool_{&pool, forbidden} {}

    /// Null if the handle is stale or the entity lacks the component. The pointer lasts until the next change of
    /// structure.
    const T* get(Entity entity) const { return pool_->find_value<T>(entity); }

    bool has(Entity entity) const { return pool_->find_row(entity) != detail::no_row; }

    Edit<T> edit(Entity entity) const { return {pool_, entity}; }

private:
    detail::PoolAccess pool_;
};

} // namespace orrery
