#include <orrery/events/alerts.h>

#include "index_queue.h"

#include <orrery/core/hash.h>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace orrery {
namespace {

constexpr std::int64_t second = 1'000'000'000;
constexpr auto relaxed = std::memory_order_relaxed;

class Text {
public:
    void assign(std::string_view text) {
        size_ = std::min(text.size(), letters_.size());
        while (size_ > 0 && size_ < text.size() && (text[size_] & 0xC0) == 0x80) --size_; // Not within a character.
        std::copy_n(text.begin(), size_, letters_.begin());
    }
    std::string_view view() const { return {letters_.data(), size_}; }

private:
    std::array<char, Alert::max_text> letters_;
    std::size_t size_ = 0;
};

struct alignas(detail::cache_line) Slot {
    static constexpr std::uint64_t count_mask = (1U << 24) - 1;

    /// The hash of the text, above the count; 0 if free. The drain's release pairs with the next claim's acquire.
    std::atomic<std::uint64_t> state = 0;
    std::uint32_t link = 0;
    Text text;
};

} // namespace

// Atomics without a comment are counts and times, which order nothing.
struct Alerts::State {
    std::int64_t now() const {
        return (options.clock ? options.clock() : std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    bool coalesce(std::uint64_t key) {
        for (Slot& slot : slots) {
            for (std::uint64_t seen = slot.state.load(relaxed); seen != 0 && (seen & ~Slot::count_mask) == key;) {
                if ((seen & Slot::count_mask) == Slot::count_mask) return true;
                if (slot.state.compare_exchange_weak(seen, seen + 1, relaxed)) return true;
            }
        }
        return false;
    }

    /// The whole bucket is one number: the time at which it will be full again.
    bool take_token(std::int64_t time) {
        for (std::int64_t full = full_at.load(relaxed);;) {
            const std::int64_t later = std::max(full, time) + token_time;
            if ((later - time - 1) / token_time >= options.burst) return false;
            if (full_at.compare_exchange_weak(full, later, relaxed)) return true;
        }
    }

    bool enqueue(std::uint64_t key, std::string_view text) {
        for (std::uint32_t index = 0; index < slots.size(); ++index) {
            std::uint64_t free = 0;
            if (!slots[index].state.compare_exchange_strong(free, key + 1, std::memory_order_acquire)) continue;
            slots[index].text.assign(text);
            queue.push(index, slots[index].link);
            return true;
        }
        return false;
    }

    bool floods_at(std::int64_t time) {
        if (std::int64_t end = window_end.load(relaxed);
            time >= end && window_end.compare_exchange_strong(end, time + second, relaxed)) {
            excess.store(0, relaxed);
        }
        return excess.fetch_add(1, relaxed) >= options.flood;
    }

    void trip(std::string_view text) {
        if (open.exchange(true, relaxed)) return;
        floods.fetch_add(1, relaxed);
        Text last;
        last.assign(text);
        std::array<char, 1024> buffer;
        const int length =
            std::snprintf(buffer.data(), buffer.size(),
                          "orrery: alerts are flooding: more than %" PRIu32 " in a second beyond the %g that pass\n"
                          "  the last:  %.*s\n  so far:    %" PRIu64 " raised, %" PRIu64 " of them repeats, %" PRIu64
                          " dropped\n  policy:    %s\n",
                          options.flood, options.per_second, static_cast<int>(last.view().size()), last.view().data(),
                          raised.load(relaxed), coalesced.load(relaxed), dropped.load(relaxed),
                          std::array{"stop in order", "call back", "abort"}[static_cast<std::size_t>(options.policy)]);
        const std::string_view report(buffer.data(), static_cast<std::size_t>(std::max(length, 0)));
        for (std::string_view rest = report; !rest.empty();) {
            const ssize_t written = write(options.report_to, rest.data(), rest.size());
            if (written <= 0 && errno != EINTR) break;
            rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
        }
        if (options.policy == FloodPolicy::Abort) std::abort();
        if (options.policy == FloodPolicy::CallBack) options.on_flood(report);
    }

    std::array<Slot, 64> slots;
    detail::IndexQueue queue;
    AlertOptions options;
    std::int64_t token_time = 0;
    std::atomic<std::int64_t> full_at = std::numeric_limits<std::int64_t>::min();
    std::atomic<std::int64_t> window_end = std::numeric_limits<std::int64_t>::min();
    std::atomic<std::uint64_t> excess = 0;
    std::atomic<std::uint64_t> raised = 0;
    std::atomic<std::uint64_t> coalesced = 0;
    std::atomic<std::uint64_t> dropped = 0;
    std::atomic<std::uint64_t> floods = 0;
    std::atomic<std::uint32_t> quits = 0;
    std::atomic<std::uint32_t> fatals = 0;
    std::uint32_t fatals_told = 0;
    Text fatal_text;
    std::atomic<bool> has_fatal_text = false; ///< Released after the text is written, and acquired before it is read.
    std::atomic<bool> open = false;
};

Alerts::Alerts(AlertOptions options) : state_(std::make_shared<State>()) {
    ORRERY_CHECK(options.per_second >= 1e-3 && options.per_second <= 1e9 && options.burst > 0,
                 "let from 0.001 to a billion alerts pass each second, and at least one at once");
    ORRERY_CHECK(options.policy != FloodPolicy::CallBack || options.on_flood, "FloodPolicy::CallBack needs on_flood");
    state_->token_time = static_cast<std::int64_t>(second / options.per_second);
    state_->options = std::move(options);
}

Alerts::~Alerts() = default;

void Alerts::raise(std::string_view text) noexcept {
    if (muted_) return;
    State& state = *state_;
    state.raised.fetch_add(1, relaxed);
    if (state.open.load(relaxed)) return void(state.dropped.fetch_add(1, relaxed));
    // The multiplication carries the last letters into the bits that are kept.
    const std::uint64_t key = hash_name(text) * 0x9E37'79B9'7F4A'7C15 & ~Slot::count_mask;
    const std::int64_t time = state.now();
    const bool repeat = state.coalesce(key);
    if (!repeat && state.take_token(time) && state.enqueue(key, text)) return;
    (repeat ? state.coalesced : state.dropped).fetch_add(1, relaxed);
    if (state.floods_at(time)) state.trip(text);
}

void Alerts::quit() noexcept {
    state_->quits.fetch_add(1, relaxed);
}

void Alerts::fatal(std::string_view text) noexcept {
    if (state_->fatals.fetch_add(1, relaxed) > 0) return;
    state_->fatal_text.assign(text);
    state_->has_fatal_text.store(true, std::memory_order_release);
}

void Alerts::reset_breaker() noexcept {
    state_->excess.store(0, relaxed);
    state_->open.store(false, relaxed);
}

AlertReport Alerts::report() const {
    return {state_->raised.load(relaxed), state_->coalesced.load(relaxed), state_->dropped.load(relaxed),
            state_->floods.load(relaxed)};
}

void Alerts::drain(FunctionRef<void(const Alert&)> visit) {
    State& state = *state_;
    // Every slot is freed before the first visit, which may throw.
    struct Taken {
        Text text;
        std::uint32_t count;
    };
    std::array<Taken, std::tuple_size_v<decltype(state.slots)>> taken;
    std::size_t count = 0;
    state.queue.drain([&](std::uint32_t index) -> std::uint32_t& { return state.slots[index].link; },
                      [&](std::uint32_t index) {
                          Slot& slot = state.slots[index];
                          taken[count].text = slot.text;
                          taken[count++].count = static_cast<std::uint32_t>(
                              slot.state.exchange(0, std::memory_order_release) & Slot::count_mask);
                      });
    for (std::size_t index = 0; index < count; ++index)
        visit({Alert::Kind::Warning, taken[index].text.view(), taken[index].count});

    if (state.has_fatal_text.load(std::memory_order_acquire)) {
        const std::uint32_t fatals = state.fatals.load(relaxed);
        if (const std::uint32_t told = std::exchange(state.fatals_told, fatals); told != fatals)
            visit({Alert::Kind::Fatal, state.fatal_text.view(), fatals - told});
    }
    if (const std::uint32_t quits = state.quits.exchange(0, relaxed)) visit({Alert::Kind::Quit, "quit", quits});
}

Result<> Alerts::health() const {
    if (state_->has_fatal_text.load(std::memory_order_acquire))
        return Error{"fatal alert: " + std::string(state_->fatal_text.view())};
    if (state_->options.policy == FloodPolicy::Stop && state_->open.load(relaxed))
        return Error{"a flood of alerts has tripped the breaker"};
    return {};
}

} // namespace orrery
