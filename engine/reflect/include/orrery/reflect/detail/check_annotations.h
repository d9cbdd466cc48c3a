#pragma once

// For generated code alone. From here on, an annotation compiles only if the header tool read that very text on that
// line of that file.

#include <orrery/core/hash.h>
#include <orrery/reflect/annotate.h>

namespace orrery::detail {

/// Leaves out the file's folder and all spaces, on which compilers differ.
constexpr std::uint64_t annotation_key(std::string_view file, std::uint64_t line, std::string_view text) {
    std::uint64_t key = hash_name(file.substr(file.find_last_of("/\\") + 1)) + line;
    for (const char letter : text) {
        if (letter != ' ') key = key * 0x100'0000'01B3 ^ static_cast<unsigned char>(letter);
    }
    return key;
}

template <std::uint64_t Key>
inline constexpr bool annotation_was_read = false;

template <std::uint64_t Key>
struct CheckedAnnotation {
    static_assert(annotation_was_read<Key>, "stale generated code: the header tool has not read this annotation");
};

} // namespace orrery::detail

#define ORRERY_DETAIL_READ(file, line, written)                                                                        \
    template <>                                                                                                        \
    inline constexpr bool orrery::detail::annotation_was_read<orrery::detail::annotation_key(file, line, written)> =   \
        true

#define ORRERY_DETAIL_CHECKED(written)                                                                                 \
    ::orrery::detail::CheckedAnnotation<::orrery::detail::annotation_key(__FILE__, __LINE__, written)>

// Only an attribute can stand between `struct` and a name. These two take an expression, fit any type or member, and
// leave the layout alone.
#undef ORRERY_DETAIL_ANNOTATE
#ifdef __clang__
#define ORRERY_DETAIL_ANNOTATE(written, ...) [[clang::annotate("", sizeof(ORRERY_DETAIL_CHECKED(written)))]]
#else
#define ORRERY_DETAIL_ANNOTATE(written, ...)                                                                           \
    [[gnu::copy(static_cast<decltype(ORRERY_DETAIL_CHECKED(written)())*>(nullptr))]]
#endif
