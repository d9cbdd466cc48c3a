#pragma once

#include <orrery/world/detail/cursor.h>
#include <orrery/world/detail/storage.h>

#include <span>
#include <utility>

namespace orrery {

/// A component that a match may lack. It arrives as a pointer, or as a span that is empty where it is absent.
template <class T>
struct Optional {};

/// Like `T`, for a loop that changes few of its matches: a component is marked as changed only when it is written.
/// The function receives a `Lazy<T>`.
template <class T>
class Lazy {
public:
    const T& operator*() const { return pool_->column<T>()[row_]; }
    const T* operator->() const { return &**this; }

    T& write() const {
        pool_->mark_word_shared(row_ / 64, std::uint64_t{1} << row_ % 64, writer_);
        return pool_->column<T>()[row_];
    }

    /// For the engine.
    Lazy(detail::Pool& pool, detail::Row row, const detail::Tracker* writer)
        : pool_(&pool), writer_(writer), row_(row) {}

private:
    detail::Pool* pool_;
    const detail::Tracker* writer_;
    detail::Row row_;
};

/// Matches only entities that have `T`, without reading it.
template <class T>
struct With {};

/// Matches only entities that lack `T`.
template <class T>
struct Without {};

/// Matches only entities whose `T` was added or written since this reader last ran, or that became active since.
/// Handing out a mutable reference counts as a write. A query is not told of the writes that it made itself.
template <class T>
struct Changed {};

/// Matches only entities that gained `T` since this reader last ran, or that became active since.
template <class T>
struct Added {};

namespace detail {

template <class T, Role TermRole>
struct TermOf {
    using Component = std::remove_const_t<T>;
    using Value = T;
    static constexpr Role role = TermRole;
    static_assert(!std::is_reference_v<T> && !std::is_pointer_v<T>,
                  "write Query<A, const B, Optional<C>>, without & or *");
    static_assert(!writes(role) || !is_derived_component<Component>,
                  "WorldTransform, WorldBounds and PersistentId are read-only: ask for them as const");
};

// clang-format off
template <class T> struct TermTraits : TermOf<T, std::is_const_v<T> ? Role::Read : Role::Write> {};
template <class T> struct TermTraits<Optional<T>> : TermOf<T, std::is_const_v<T> ? Role::OptionalRead : Role::OptionalWrite> {};
template <class T> struct TermTraits<Lazy<T>> : TermOf<T, Role::LazyWrite> {};
template <class T> struct TermTraits<With<T>> : TermOf<T, Role::With> {};
template <class T> struct TermTraits<Without<T>> : TermOf<T, Role::Without> {};
template <class T> struct TermTraits<Changed<T>> : TermOf<T, Role::Changed> {};
template <class T> struct TermTraits<Added<T>> : TermOf<T, Role::Added> {};
// clang-format on

/// Turns rows of one term into what the caller's function receives.
template <class Traits, std::size_t Index>
struct Column {
    using Value = typename Traits::Value;
    static constexpr std::size_t index = Index;
    static constexpr bool optional = is_optional(Traits::role);
    using Argument = std::conditional_t<optional, Value*, Value&>;

    Argument at(Row first, std::size_t offset = 0) const {
        if constexpr (optional) {
            return first == no_row ? nullptr : values + first + offset;
        } else {
            return (values + first)[offset];
        }
    }

    std::span<Value> span(Row first, std::size_t count) const {
        return optional && first == no_row ? std::span<Value>{} : std::span<Value>{values + first, count};
    }

    explicit Column(std::span<const Term> terms) : values(terms[Index].pool->template column<Value>()) {}

    Value* values;
};

template <class T, std::size_t Index>
struct Column<TermTraits<Lazy<T>>, Index> {
    using Value = T;
    using Argument = Lazy<T>;
    static constexpr std::size_t index = Index;

    Argument at(Row first, std::size_t offset = 0) const { return {*pool, static_cast<Row>(first + offset), writer}; }

    explicit Column(std::span<const Term> terms) : pool(terms[Index].pool), writer(own_tracker(terms, *pool)) {}

    Pool* pool;
    const Tracker* writer;
};

/// Calls `body` with a `Column` for each term of the tuple that yields data.
template <class Tuple, std::size_t Index = 0, class Body, class... Columns>
void with_columns(std::span<const Term> terms, const Body& body, Columns... columns) {
    if constexpr (Index == std::tuple_size_v<Tuple>) {
        body(columns...);
    } else {
        using Traits = TermTraits<std::tuple_element_t<Index, Tuple>>;
        if constexpr (yields_data(Traits::role)) {
            with_columns<Tuple, Index + 1>(terms, body, columns..., Column<Traits, Index>(terms));
        } else {
            with_columns<Tuple, Index + 1>(terms, body, columns...);
        }
    }
}

template <bool WithEntity, class Function, class... Columns>
void visit_batch(const Cursor& cursor, Function& function, Columns... columns) {
    const Entity* const entities = cursor.entities;
    const std::size_t count = cursor.count;
    const auto call = [&](std::size_t match, typename Columns::Argument... arguments) {
        if constexpr (WithEntity) {
            function(Entity(entities[match]), arguments...);
        } else {
            function(arguments...);
        }
    };
    if (cursor.dense) {
        [[maybe_unused]] std::array<Row, max_terms> first;
        ((first[Columns::index] = cursor.rows[Columns::index][0]), ...);
        for (std::size_t match = 0; match < count; ++match) call(match, columns.at(first[Columns::index], match)...);
    } else {
        for (std::size_t match = 0; match < count; ++match) {
            call(match, columns.at(cursor.rows[Columns::index][match])...);
        }
    }
}

template <bool WithEntities, class Function, class... Columns>
void visit_spans(const Cursor& cursor, Function& function, Columns... columns) {
    [[maybe_unused]] const auto continues = [&](std::size_t term, std::size_t match) {
        const Row before = cursor.rows[term][match - 1];
        return cursor.rows[term][match] == (before == no_row ? no_row : before + 1);
    };
    for (std::size_t begin = 0, end = 0; begin < cursor.count; begin = end) {
        end = cursor.dense ? cursor.count : begin + 1;
        while (end < cursor.count && (continues(Columns::index, end) && ...)) ++end;
        if constexpr (WithEntities) {
            function(std::span(cursor.entities + begin, end - begin),
                     columns.span(cursor.rows[Columns::index][begin], end - begin)...);
        } else {
            function(columns.span(cursor.rows[Columns::index][begin], end - begin)...);
        }
    }
}

} // namespace detail

/// The active entities that match all terms. A term is `T` (written), `const T` (read), or one of the templates above.
///
/// Take a query as a system's parameter, or from `World::query`. In a parallel system it covers one shard. The order
/// of matches is the same on every run. References and spans last until the function returns.
template <class... Terms>
class Query {
    template <class Term>
    using Traits = detail::TermTraits<Term>;

    template <class Term>
    static constexpr int uses =
        ((detail::yields_data(Traits<Terms>::role) &&
          std::is_same_v<typename Traits<Terms>::Component, typename Traits<Term>::Component>)+...);

    static_assert(sizeof...(Terms) <= detail::max_terms, "a query has at most 16 terms");
    static_assert((detail::is_required(Traits<Terms>::role) || ...), "a query needs a component that every match has");
    static_assert(((uses<Terms> <= 1) && ...), "a query names each component once");

public:
    /// Calls `function(components...)` or `function(entity, components...)` for each match.
    template <class Function>
    void each(Function&& function) const {
        detail::with_columns<std::tuple<Terms...>>(terms_, [&]<class... Columns>(Columns... columns) {
            constexpr bool with_entity = std::is_invocable_v<Function&, Entity, typename Columns::Argument...>;
            if constexpr (with_entity || std::is_invocable_v<Function&, typename Columns::Argument...>) {
                for (detail::Cursor cursor(terms_, range_, guarded_, true); cursor.next();) {
                    detail::visit_batch<with_entity>(cursor, function, columns...);
                }
            } else {
                static_assert(with_entity, "each() takes an optional Entity, then the query's components in order: "
                                           "T& for T, const T& for const T, T* for Optional<T>, and Lazy<T> as it is");
            }
        });
    }

    /// Calls `function(spans...)` or `function(entities, spans...)` for each run of matches that lie side by side in
    /// every pool. A declared group gives one run.
    template <class Function>
    void each_span(Function&& function) const {
        static_assert(((Traits<Terms>::role != detail::Role::LazyWrite) && ...), "Lazy<T> works with each() only");
        detail::with_columns<std::tuple<Terms...>>(terms_, [&]<class... Columns>(Columns... columns) {
            constexpr bool with_entities =
                std::is_invocable_v<Function&, std::span<const Entity>, std::span<typename Columns::Value>...>;
            if constexpr (with_entities || std::is_invocable_v<Function&, std::span<typename Columns::Value>...>) {
                for (detail::Cursor cursor(terms_, range_, guarded_, true); cursor.next();) {
                    detail::visit_spans<with_entities>(cursor, function, columns...);
                }
            } else {
                static_assert(with_entities, "each_span() takes an optional std::span<const Entity>, then one "
                                             "std::span for each of the query's components, in order");
            }
        });
    }

    /// The number of matches. Marks nothing as written.
    std::size_t count() const {
        std::size_t total = 0;
        for (detail::Cursor cursor(terms_, range_, guarded_, false); cursor.next();) total += cursor.count;
        return total;
    }

    bool empty() const { return !detail::Cursor(terms_, range_, guarded_, false).next(); }

    /// For the engine; users receive queries ready-made.
    Query(const std::array<detail::Term, sizeof...(Terms)>& terms, detail::RowRange range, World* guarded)
        : terms_(terms), range_(range), guarded_(guarded) {}

private:
    std::array<detail::Term, sizeof...(Terms)> terms_;
    detail::RowRange range_;
    World* guarded_;
};

} // namespace orrery
