#pragma once

#include <orrery/events/reader.h>
#include <orrery/world/world.h>

namespace orrery {

/// An event that is aimed at one entity.
template <class T>
concept Targeted = std::same_as<decltype(T::target), Entity>;

namespace detail {

/// Reads the target of an event whose type is not known.
using TargetOf = Entity (*)(const void* event);

template <Targeted T>
Entity target_of(const void* event) {
    return static_cast<const T*>(event)->target;
}

/// Sorts a cursor's events into shards by a hash of their targets, and keeps their order within each.
class Router {
public:
    /// The same on any number of workers.
    static constexpr std::uint32_t parallel_shards = 32;

    Router(const World& world, const EventCursor& cursor, TargetOf target, std::span<const Term> terms)
        : world_(world), cursor_(cursor), target_(target), terms_(terms.begin(), terms.end()) {}

    void route(std::uint32_t shards);

    std::span<const void* const> events(std::uint32_t shard) const {
        return std::span(sorted_).subspan(starts_[shard], starts_[shard + 1] - starts_[shard]);
    }

    /// Finds the rows of an entity that matches the terms, and marks those to be written. Safe in every shard at once.
    bool match(Entity entity, std::span<Row> rows) const;

    std::span<const Term> terms() const { return terms_; }
    std::uint64_t missed() const { return cursor_.shown().missed; }

private:
    const World& world_;
    const EventCursor& cursor_;
    TargetOf target_;
    std::vector<Term> terms_;
    std::vector<const void*> sorted_;
    std::vector<std::uint8_t> shard_of_;
    std::array<std::uint32_t, parallel_shards + 1> starts_{};
};

} // namespace detail

/// As a system's parameter: the events since the system last ran, each with the components of its `target`. The terms
/// are those of a query, without `Changed` and `Added`.
///
/// In a parallel system, a hash of the target chooses the shard. So one thread has all of an entity's events, in order,
/// and writes its components without a lock.
template <class Event, class... Terms>
class Inbox {
    static_assert(Targeted<Event>, "an Inbox is for events that have a member `Entity target`; else take a Reader");
    static_assert((!detail::is_filter(detail::TermTraits<Terms>::role) && ...), "an Inbox takes no Changed or Added");

public:
    /// Calls `function(event, components...)` for each event, unless its target has ended, is inactive or does not
    /// match.
    template <class Function>
    void each(Function&& function) const {
        detail::with_columns<std::tuple<Terms...>>(router_->terms(), [&]<class... Columns>(Columns... columns) {
            static_assert(std::is_invocable_v<Function&, const Event&, typename Columns::Argument...>,
                          "each() takes the event, then the components of its target in order");
            std::array<detail::Row, sizeof...(Terms)> rows;
            for (const void* const bytes : router_->events(shard_)) {
                const Event& event = *static_cast<const Event*>(bytes);
                if (router_->match(event.target, rows)) function(event, columns.at(rows[Columns::index])...);
            }
        });
    }

    /// As in `Reader`. The first shard is told, and the others see 0.
    std::uint64_t missed() const { return shard_ == 0 ? router_->missed() : 0; }

    /// For the engine.
    Inbox(const detail::Router& router, std::uint32_t shard) : router_(&router), shard_(shard) {}

private:
    const detail::Router* router_;
    std::uint32_t shard_;
};

} // namespace orrery
