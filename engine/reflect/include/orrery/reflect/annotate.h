#pragma once

// What `orrery_reflect` reads to write a type's schema. In an ordinary compile, the annotations vanish.
//
//     struct ORRERY_REFLECT(version = 2) Health {
//         ORRERY_FIELD(1, min = 0, max = 100) float points = 100;
//         ORRERY_FIELD(2) Entity attacker;
//         ORRERY_SKIP Cache* cache = nullptr;
//     };
//     enum class ORRERY_REFLECT() Mood { Calm, Angry };

/// Gives a struct or an enum a schema. The options are `name = "text"`, `id` (a number, or the type's old name in
/// quotes), `version` and `tier`. Each member of such a struct needs `ORRERY_FIELD` or `ORRERY_SKIP`.
#define ORRERY_REFLECT(...) ORRERY_DETAIL_ANNOTATE("ORRERY_REFLECT(" #__VA_ARGS__ ")", __VA_ARGS__)

/// Makes a member a field. First comes its id, from 1, which files go by: never change or reuse one. The options are
/// `min`, `max`, `read_only` and `transient`, as in `FieldAttributes`.
#define ORRERY_FIELD(...) ORRERY_DETAIL_ANNOTATE("ORRERY_FIELD(" #__VA_ARGS__ ")", __VA_ARGS__)

/// Keeps a member, of any type, out of the schema.
#define ORRERY_SKIP ORRERY_DETAIL_ANNOTATE("ORRERY_SKIP", )

#ifdef ORRERY_HEADER_TOOL

// The tool gets two lines: the annotation as written, and its arguments with macros expanded.
#define ORRERY_DETAIL_ANNOTATE(written, ...) [[clang::annotate(written "\n" #__VA_ARGS__)]]
#define ORRERY_HAND_REGISTERED(...) ORRERY_DETAIL_ALIAS(__COUNTER__, __VA_ARGS__)
#define ORRERY_DETAIL_ALIAS(number, ...)                                                                               \
    using ORRERY_DETAIL_JOIN(OrreryHandRegistered, number) [[clang::annotate("ORRERY_HAND_REGISTERED\n")]] = __VA_ARGS__
#define ORRERY_DETAIL_JOIN(first, second) first##second

#else

#define ORRERY_DETAIL_ANNOTATE(written, ...)

/// Lets fields hold a struct that cannot be annotated: `ORRERY_HAND_REGISTERED(vendor::Color);`. Give it a schema with
/// `Schemas::add` before the generated function runs.
#define ORRERY_HAND_REGISTERED(...) static_assert(true)

#endif
