#pragma once

#include <orrery/events/detail/log.h>

#include <memory>

namespace orrery {

/// What entered from `Sender`s at the start of one tick. Entering it again has the same effect on the simulation.
class OutsideEvents {
public:
    /// In the order in which they entered. Lasts until the next change.
    template <class T>
    std::span<const T> of() const {
        const std::span<const std::byte> found = bytes(type_key<T>);
        return {reinterpret_cast<const T*>(found.data()), found.size() / sizeof(T)};
    }

    template <class T>
    void add(const T& event) {
        const T copy = event; // It may be one of those here.
        add(detail::event_type<T>(), std::as_bytes(std::span(std::addressof(copy), 1)));
    }

    /// Removes all of a type.
    template <class T>
    void remove() {
        remove(type_key<T>);
    }

    bool empty() const;
    /// Keeps its memory.
    void clear();

    // For the engine.

    struct Channel {
        bool empty() const { return bytes.empty() && lost == 0; }

        detail::EventType type;
        detail::AlignedVector<std::byte> bytes;
        std::uint64_t lost = 0; ///< How many a lossy channel dropped before they could enter.
    };

    /// By the names of their types. Some may be empty.
    std::span<const Channel> channels() const { return channels_; }
    Channel& add(detail::EventType type, std::span<const std::byte> events, std::uint64_t lost = 0);
    void add_all(const OutsideEvents& more);

private:
    std::span<const std::byte> bytes(TypeKey type) const;
    void remove(TypeKey type);

    std::vector<Channel> channels_;
};

} // namespace orrery
