#pragma once

// Puts pools into an EnTT registry, with as much of the storage interface as a const registry and its views call.

#include <orrery/core/persistent_id.h>
#include <orrery/core/transform.h>
#include <orrery/world/detail/pool.h>

#include <entt/entity/registry.hpp>

#include <iterator>
#include <tuple>

namespace orrery {
class AnyAssetHold;
template <class T>
class AssetHold;
class NewEntity;
} // namespace orrery

namespace orrery::detail {

/// What names something else. Passed where a component goes, it was meant for another overload or function.
template <class T>
inline constexpr bool is_handle = std::is_same_v<T, NewEntity> || std::is_same_v<T, AnyAssetHold>;
template <class T>
inline constexpr bool is_handle<Handle<T>> = true;
template <class T>
inline constexpr bool is_handle<AssetHold<T>> = true;

/// Components that only the world writes.
template <class T>
inline constexpr bool is_derived_component =
    std::is_same_v<T, WorldTransform> || std::is_same_v<T, WorldBounds> || std::is_same_v<T, PersistentId>;

/// Components whose order belongs to the hierarchy.
template <class T>
inline constexpr bool is_hierarchy_ordered = std::is_same_v<T, Transform> || std::is_same_v<T, WorldTransform>;

template <class T>
Pool& create_pool(entt::basic_registry<Entity>& registry);

template <class T>
constexpr ComponentType describe_component() {
    static_assert(std::is_class_v<T> || std::is_enum_v<T>, "a component is a struct or an enum, passed by value");
    static_assert(!is_handle<T>, "a handle is not a component; put it into a struct, or call spawn_model, "
                                 "spawn_prefab, spawn_mesh or spawn_child");
    static_assert(std::is_nothrow_move_constructible_v<T>, "a component must be movable without throwing");
    ComponentType type{type_key<T>, sizeof(T), alignof(T), create_pool<T>, nullptr, nullptr, nullptr, nullptr};
    if constexpr (!std::is_trivially_copyable_v<T>) {
        type.move_construct = [](void* to, void* from) noexcept { ::new (to) T(std::move(*static_cast<T*>(from))); };
        type.destroy = [](void* value) noexcept { static_cast<T*>(value)->~T(); };
        // If this does not compile, T only claims to be copyable, as a struct with a std::vector<std::unique_ptr<X>>
        // does. Declare its move constructor, or delete its copy constructor.
        if constexpr (std::is_copy_constructible_v<T>) {
            type.copy_construct = [](void* at, const void* from) { ::new (at) T(*static_cast<const T*>(from)); };
            if constexpr (std::is_copy_assignable_v<T>)
                type.copy_assign = [](void* to, const void* from) {
                    *static_cast<T*>(to) = *static_cast<const T*>(from);
                };
        }
    }
    return type;
}

template <class T>
inline constexpr ComponentType component_type = describe_component<T>();

template <class T>
class Storage final : public Pool {
public:
    using base_type = entt::basic_sparse_set<Entity>;
    using allocator_type = std::allocator<T>;
    using element_type = T;
    using value_type = std::conditional_t<std::is_empty_v<T>, void, T>;
    static constexpr entt::deletion_policy storage_policy =
        is_hierarchy_ordered<T> ? entt::deletion_policy::in_place : entt::deletion_policy::swap_and_pop;

    explicit Storage(const std::allocator<Entity>& /*unused*/)
        : Pool(component_type<T>, entt::type_id<T>(), storage_policy) {}

    const T& get(Entity entity) const { return column<T>()[index(entity)]; }

    auto get_as_tuple([[maybe_unused]] Entity entity) const {
        if constexpr (std::is_empty_v<T>) {
            return std::tuple{};
        } else {
            return std::forward_as_tuple(get(entity));
        }
    }

    // EnTT iterates from the last row to the first.
    auto begin() const { return std::reverse_iterator<const T*>(column<T>() + size()); }
    auto end() const { return std::reverse_iterator<const T*>(column<T>()); }

    auto each() const {
        if constexpr (std::is_empty_v<T>) {
            using Iterator = entt::internal::extended_storage_iterator<base_type::iterator>;
            return entt::iterable_adaptor<Iterator>{base_type::begin(), base_type::end()};
        } else {
            using Iterator = entt::internal::extended_storage_iterator<base_type::iterator, decltype(begin())>;
            return entt::iterable_adaptor<Iterator>{{base_type::begin(), begin()}, {base_type::end(), end()}};
        }
    }
};

} // namespace orrery::detail

template <class T>
struct entt::storage_type<T, orrery::Entity, std::allocator<T>> {
    using type = std::conditional_t<std::is_same_v<T, orrery::Entity>, entt::basic_storage<T, orrery::Entity>,
                                    orrery::detail::Storage<T>>;
};

template <class T>
orrery::detail::Pool& orrery::detail::create_pool(entt::basic_registry<Entity>& registry) {
    // EnTT tells types apart by a hash of their names, which two types in unnamed namespaces can share.
    entt::id_type id = entt::type_hash<T>::value();
    while (registry.storage(id)) ++id;
    return registry.storage<T>(id);
}
