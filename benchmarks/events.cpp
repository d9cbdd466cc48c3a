// Sending 32,768 events, and then delivering them to one reader.

#include "cases.h"
#include "contest.h"

#include <orrery/platform/worker_pool.h>
#include <orrery/schedule/schedule.h>

#include <entt/signal/dispatcher.hpp>
#include <tbb/concurrent_queue.h>

namespace orrery::bench {
namespace {

constexpr std::uint64_t event_count = 32'768;
constexpr std::uint64_t sum_of_numbers = event_count * (event_count - 1) / 2;

template <std::size_t Bytes>
struct Numbered {
    static Numbered make(std::uint64_t number) {
        Numbered event;
        event.words.fill(number);
        return event;
    }

    std::array<std::uint64_t, Bytes / 8> words;
};

struct Total {
    template <class Event>
    void add(const Event& event) {
        sum += event.words.front() + event.words.back();
    }

    void check(benchmark::State& state) const {
        expect(state, sum == 2 * sum_of_numbers * static_cast<std::uint64_t>(state.iterations()));
    }

    std::uint64_t sum = 0;
};

/// One of the ranges of numbers that the producers share out.
struct Share {
    std::uint64_t first;
    std::uint64_t last;
};

/// A whole tick, of a system that sends and one that reads.
template <class Event>
void in_orrery(benchmark::State& state, unsigned producers) {
    World world;
    Schedule schedule(world);
    const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(producers);
    const std::uint64_t shares = std::uint64_t{64} * producers; // One shard each.
    for (std::uint64_t share = 0; share < shares; ++share)
        world.spawn(Share{share * event_count / shares, (share + 1) * event_count / shares});
    const Total& total = world.set_resource(Total{});
    const auto send = [](Query<const Share> own, Writer<Event> writer) {
        own.each([writer](Share share) {
            for (std::uint64_t number = share.first; number < share.last; ++number) writer.send(Event::make(number));
        });
    };
    schedule.add_system("send", send).parallel(64);
    schedule.add_system("read", [](Reader<Event> events, Total& into) {
        for (const Event& event : events) into.add(event);
    });
    bool ran = true;
    for ([[maybe_unused]] auto iteration : state) ran &= static_cast<bool>(schedule.tick(*workers));
    expect(state, ran);
    total.check(state);
}

template <class Event>
void in_entt(benchmark::State& state) {
    entt::dispatcher dispatcher;
    Total total;
    dispatcher.sink<Event>().template connect<&Total::add<Event>>(total);
    for ([[maybe_unused]] auto iteration : state) {
        for (std::uint64_t number = 0; number < event_count; ++number) dispatcher.enqueue(Event::make(number));
        dispatcher.update<Event>();
    }
    total.check(state);
}

/// On the same kind of threads as Orrery's.
template <class Event>
void in_tbb(benchmark::State& state, unsigned producers) {
    const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(producers);
    tbb::concurrent_queue<Event> queue;
    Total total;
    for ([[maybe_unused]] auto iteration : state) {
        workers->parallel_for(producers, [&](std::uint32_t producer, unsigned) {
            const std::uint64_t last = (producer + 1) * event_count / producers;
            for (std::uint64_t number = producer * event_count / producers; number < last; ++number)
                queue.push(Event::make(number));
        });
        for (Event event; queue.try_pop(event);) total.add(event);
    }
    total.check(state);
}

} // namespace

void add_events() {
    enter("events_16b_1p", "orrery", in_orrery<Numbered<16>>, 1U);
    enter("events_16b_1p", "entt_dispatcher", in_entt<Numbered<16>>);
    enter("events_64b_1p", "orrery", in_orrery<Numbered<64>>, 1U);
    enter("events_64b_1p", "entt_dispatcher", in_entt<Numbered<64>>);
    enter("events_16b_2p", "orrery", in_orrery<Numbered<16>>, 2U);
    enter("events_16b_2p", "tbb_queue", in_tbb<Numbered<16>>, 2U);
}

} // namespace orrery::bench
