#pragma once

#include <orrery/events/detail/log.h>

#include <iterator>
#include <memory>

namespace orrery {

/// As a system's parameter: the events that were delivered since the system last ran, in order. They stay as they are
/// while it runs, whatever it sends.
template <class T>
class Reader {
public:
    class Iterator {
    public:
        using value_type = T;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        explicit Iterator(const detail::EventRange& range) : rest_(range) { next_run(); }

        const T& operator*() const { return *event_; }
        const T* operator->() const { return event_; }
        Iterator& operator++() {
            if (++event_ == run_end_) [[unlikely]]
                next_run();
            return *this;
        }
        Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
        bool operator==(const Iterator& other) const { return event_ == other.event_; }

    private:
        void next_run() {
            const std::span<const T> run = rest_.empty() ? std::span<const T>() : take_run(rest_);
            event_ = run.data();
            run_end_ = run.data() + run.size();
        }

        const T* event_ = nullptr;
        const T* run_end_ = nullptr;
        detail::EventRange rest_;
    };

    explicit Reader(const detail::EventRange& range) : range_(range) {}

    Iterator begin() const { return Iterator(range_); }
    Iterator end() const { return {}; }
    std::size_t size() const { return range_.end - range_.begin; }
    bool empty() const { return size() == 0; }

    /// Calls `visit(std::span<const T>)` for each stretch of memory. Where they are cut is not repeatable.
    template <class Visit>
    void each_span(Visit visit) const {
        for (detail::EventRange rest = range_; !rest.empty();) visit(take_run(rest));
    }

    /// How many events a lossy channel has dropped that this reader would have seen by now.
    std::uint64_t missed() const { return range_.missed; }

private:
    static std::span<const T> take_run(detail::EventRange& rest) {
        const std::span<const std::byte> bytes = rest.take_run();
        return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
    }

    detail::EventRange range_;
};

/// A reader outside systems, such as one that runs each frame. Use it on the app's thread, between ticks. A reliable
/// channel keeps every event for it, so poll it or destroy it. It may outlive its `Events`.
template <class T>
class Listener {
public:
    explicit Listener(std::shared_ptr<detail::EventCursor> cursor) : cursor_(std::move(cursor)) {}

    /// The events since the last call, or since the listener was made. They last until the next call, frame, tick
    /// or load.
    Reader<T> poll() const { return Reader<T>(cursor_->latch()); }

private:
    std::shared_ptr<detail::EventCursor> cursor_;
};

} // namespace orrery
