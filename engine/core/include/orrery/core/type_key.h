#pragma once

#include <orrery/core/hash.h>

#include <string_view>

namespace orrery {

/// What the compiler knows of a type. Its name is for messages, and is not stable enough to store.
struct TypeInfo {
    std::string_view name;
    std::uint64_t hash;
};

/// Identifies a type within one program, with no registration and no counter.
using TypeKey = const TypeInfo*;

namespace detail {

template <class T>
constexpr auto type_name() {
    constexpr std::string_view signature = __PRETTY_FUNCTION__;
    constexpr std::size_t start = signature.find("T = ") + 4;
    return signature.substr(start, signature.size() - 1 - start);
}

template <class T>
inline constexpr TypeInfo type_info{type_name<T>(), hash_name(type_name<T>())};

} // namespace detail

template <class T>
inline constexpr TypeKey type_key = &detail::type_info<std::remove_cv_t<T>>;

} // namespace orrery
