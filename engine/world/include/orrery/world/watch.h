#pragma once

#include <orrery/world/detail/world_access.h>

namespace orrery {

namespace detail {

/// Gives each `Changed` and `Added` term a tracker, and returns them.
std::vector<std::unique_ptr<Tracker>> track_filters(std::span<Term> terms);

} // namespace detail

/// A query with a memory, for `Changed` and `Added` outside systems. Do not use it after its world has gone.
template <class... Terms>
class Watch {
public:
    explicit Watch(World& world)
        : world_(&world),
          terms_{detail::WorldAccess::term<Terms>(world)...},
          trackers_(detail::track_filters(terms_)) {}

    /// The matches since the previous call; the first call reports everything. Use the result before the next
    /// change of structure.
    [[nodiscard]] Query<Terms...> poll() {
        for (const auto& tracker : trackers_) tracker->latch();
        return {terms_, {}, world_};
    }

private:
    World* world_;
    std::array<detail::Term, sizeof...(Terms)> terms_;
    std::vector<std::unique_ptr<detail::Tracker>> trackers_;
};

/// As a system's parameter: the entities that lost `T`, or were destroyed or became inactive with it, since the system
/// last ran, in that order. It is the counterpart of `Added<T>`: handle it first, since an entity may be in both.
/// The handles may be stale, and one may come more than once.
template <class T>
struct Removed : std::span<const Entity> {};

/// The same outside systems. It keeps every removal until it is polled.
template <class T>
class Watch<Removed<T>> {
public:
    explicit Watch(World& world) : tracker_(detail::WorldAccess::pool<T>(world), detail::Tracker::Kind::Removed) {}

    /// Lasts until the next call.
    [[nodiscard]] Removed<T> poll() {
        tracker_.latch();
        return {tracker_.removed()};
    }

private:
    detail::Tracker tracker_;
};

} // namespace orrery
