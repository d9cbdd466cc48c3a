#pragma once

#include <orrery/core/entity.h>
#include <orrery/core/persistent_id.h>
#include <orrery/core/type_key.h>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace orrery {

enum class ValueKind : std::uint8_t {
    Bool,
    Signed,   ///< An integer of `size` bytes.
    Unsigned, ///< Likewise.
    Float,
    Enum,   ///< `element` is the underlying integer.
    String, ///< std::string.
    EntityHandle,
    SceneHandle,
    AssetHandle, ///< A `Handle` to anything else.
    SoftReference,
    Array,      ///< `count` of `element`: std::array, a C array, a glm vector, or a glm matrix as its columns.
    Quaternion, ///< Like an array of x, y, z and w.
    Vector,     ///< std::vector of `element`.
    Optional,   ///< std::optional of `element`.
    Struct,     ///< A type with a schema of its own.
};

/// The type of a field, as far as code that has never seen it needs to know.
struct ValueType {
    /// Consecutive values of one type.
    struct Elements {
        const void* data;
        std::size_t count;
    };

    ValueKind kind;
    std::size_t size;
    TypeKey key;
    const ValueType* element = nullptr;
    std::size_t count = 0;
    /// The elements of an array, quaternion, vector or optional.
    Elements (*elements)(const void* value) = nullptr;
    /// Gives a vector or optional that many default elements in place of its own, and returns the first.
    void* (*refill)(void* value, std::size_t count) = nullptr;
    /// What an asset handle points to.
    TypeKey asset = nullptr;
};

namespace detail {

template <class T>
constexpr ValueType describe();

} // namespace detail

/// The description of `T`. A type that cannot be a field does not compile.
template <class T>
inline constexpr ValueType value_type = detail::describe<T>();

namespace detail {

template <class T, class Element>
constexpr ValueType describe_array(ValueKind kind = ValueKind::Array) {
    constexpr std::size_t count = sizeof(T) / sizeof(Element);
    return {kind,        sizeof(T),
            type_key<T>, &value_type<Element>,
            count,       [](const void* value) { return ValueType::Elements{value, count}; }};
}

template <class T>
struct Compound {
    static_assert(std::is_class_v<T>, "a field cannot be a pointer, reference or union; refer to things by handle");
    static constexpr ValueType type{ValueKind::Struct, sizeof(T), type_key<T>};
};

template <class T>
struct Compound<Handle<T>> {
    static constexpr ValueKind kind = std::is_same_v<T, EntityTag>  ? ValueKind::EntityHandle
                                      : std::is_same_v<T, SceneTag> ? ValueKind::SceneHandle
                                                                    : ValueKind::AssetHandle;
    static constexpr ValueType type{
        .kind = kind, .size = sizeof(Handle<T>), .key = type_key<Handle<T>>, .asset = type_key<T>};
};

template <>
struct Compound<SoftRef> {
    static constexpr ValueType type{ValueKind::SoftReference, sizeof(SoftRef), type_key<SoftRef>};
};

template <class T, std::size_t Count>
struct Compound<T[Count]> {
    static constexpr ValueType type = describe_array<T[Count], T>();
};

template <class T, std::size_t Count>
struct Compound<std::array<T, Count>> {
    static constexpr ValueType type = describe_array<std::array<T, Count>, T>();
};

template <glm::length_t Count, class T>
struct Compound<glm::vec<Count, T, glm::packed_highp>> {
    static constexpr ValueType type = describe_array<glm::vec<Count, T, glm::packed_highp>, T>();
};

template <glm::length_t Columns, glm::length_t Rows, class T>
struct Compound<glm::mat<Columns, Rows, T, glm::packed_highp>> {
    static constexpr ValueType type =
        describe_array<glm::mat<Columns, Rows, T, glm::packed_highp>, glm::vec<Rows, T, glm::packed_highp>>();
};

template <class T>
struct Compound<glm::qua<T, glm::packed_highp>> {
    static constexpr ValueType type = describe_array<glm::qua<T, glm::packed_highp>, T>(ValueKind::Quaternion);
};

template <class T>
struct Compound<std::vector<T>> {
    static_assert(!std::is_same_v<T, bool>, "std::vector<bool> cannot be a field; use std::vector<std::uint8_t>");
    static ValueType::Elements elements(const void* value) {
        const auto& vector = *static_cast<const std::vector<T>*>(value);
        return {vector.data(), vector.size()};
    }
    static void* refill(void* value, std::size_t count) {
        auto& vector = *static_cast<std::vector<T>*>(value);
        vector.clear();
        vector.resize(count);
        return vector.data();
    }
    static constexpr ValueType type{
        ValueKind::Vector, sizeof(std::vector<T>), type_key<std::vector<T>>, &value_type<T>, 0, elements, refill};
};

template <class T>
struct Compound<std::optional<T>> {
    static_assert(value_type<T>.kind != ValueKind::Optional, "an optional of an optional cannot be a field");
    static ValueType::Elements elements(const void* value) {
        const auto& optional = *static_cast<const std::optional<T>*>(value);
        return optional ? ValueType::Elements{&*optional, 1} : ValueType::Elements{nullptr, 0};
    }
    static void* refill(void* value, std::size_t count) {
        auto& optional = *static_cast<std::optional<T>*>(value);
        // `emplace` ends the old value itself. After a `reset`, GCC 14 warns that it would end that one again.
        if (count > 0) return &optional.emplace();
        optional.reset();
        return nullptr;
    }
    static constexpr ValueType type{
        ValueKind::Optional, sizeof(std::optional<T>), type_key<std::optional<T>>, &value_type<T>, 0, elements, refill};
};

template <class T>
constexpr ValueType describe() {
    if constexpr (std::is_same_v<T, bool>) {
        return {ValueKind::Bool, sizeof(T), type_key<T>};
    } else if constexpr (std::is_integral_v<T>) {
        return {std::is_signed_v<T> ? ValueKind::Signed : ValueKind::Unsigned, sizeof(T), type_key<T>};
    } else if constexpr (std::is_floating_point_v<T>) {
        static_assert(sizeof(T) <= sizeof(double), "long double holds padding and cannot be a field; use double");
        return {ValueKind::Float, sizeof(T), type_key<T>};
    } else if constexpr (std::is_enum_v<T>) {
        using Integer = std::underlying_type_t<T>;
        return {ValueKind::Enum, sizeof(T), type_key<T>,
                &value_type<std::conditional_t<std::is_same_v<Integer, bool>, std::uint8_t, Integer>>};
    } else if constexpr (std::is_same_v<T, std::string>) {
        return {ValueKind::String, sizeof(T), type_key<T>};
    } else {
        return Compound<T>::type;
    }
}

} // namespace detail
} // namespace orrery
