#include <orrery/scene/publisher.h>

#include <orrery/events/detail/bus.h>
#include <orrery/scene/model.h>

namespace orrery {
namespace {

using detail::Row;

void refresh(detail::SnapshotColumn& column, const detail::Pool& pool, const detail::RowSet& missed) {
    column.resize(pool.rows());
    Row begin = 0;
    Row end = 0;
    const auto copy_run = [&] {
        if (begin < end) column.write(begin, pool.entities() + begin, pool.at(begin), end - begin);
    };
    missed.each_word([&](std::uint32_t word, std::uint64_t bits) {
        if (word * 64 >= pool.rows()) return;
        bits &= detail::low_bits(pool.rows() - word * 64);
        const std::uint64_t hidden = bits & pool.hidden().word(word);
        detail::each_row(word, hidden, [&](Row row) { column.clear_row(row); });
        for (bits &= ~hidden; bits != 0;) {
            const auto skipped = static_cast<Row>(std::countr_zero(bits));
            const auto length = static_cast<Row>(std::countr_one(bits >> skipped));
            if (const Row first = word * 64 + skipped; first != end) {
                copy_run();
                begin = end = first;
            }
            end += length;
            bits &= ~detail::low_bits(skipped + length);
        }
    });
    copy_run();
}

} // namespace

SnapshotPublisher::SnapshotPublisher(World& world, SnapshotExchange& exchange) : world_(world), exchange_(exchange) {
    include<WorldTransform>();
    include<WorldBounds>();
    include<MeshInstance>();
}

void SnapshotPublisher::include(detail::Pool& pool) {
    if (std::ranges::count(sources_, &pool, &Source::pool) > 0) return;
    Source source{&pool};
    for (std::size_t slot = 0; slot < exchange_.slots(); ++slot) {
        source.missed.push_back(std::make_unique<detail::Tracker>(pool, detail::Tracker::Kind::Rows));
    }
    sources_.push_back(std::move(source));
}

void SnapshotPublisher::include(Events& events) {
    bus_ = &events.bus();
    bus_->follow_render_channels();
}

void SnapshotPublisher::collect_events() {
    for (detail::EventCursor& cursor : bus_->render_cursors()) {
        const detail::EventLog& log = cursor.log();
        detail::EventRange rest = cursor.latch();
        if (rest.begin == rest.end && rest.missed == 0) continue;
        const auto known = std::ranges::find(events_, log.type().key, &EventRing::type);
        EventRing& ring =
            known != events_.end() ? *known : events_.emplace_back(log.type().key, log.type().size, log.options.limit);
        ring.skip(rest.missed);
        while (rest.begin < rest.end) {
            const std::span<const std::byte> run = log.run(rest.begin, rest.end);
            ring.append(run);
            rest.begin += run.size() / log.type().size;
        }
    }
}

void SnapshotPublisher::publish(std::uint64_t tick) {
    detail::WorldAccess::assert_not_in_system(world_);
    if (bus_) collect_events();
    exchange_.publish([&](Snapshot& snapshot, std::size_t slot) {
        snapshot.set_tick(tick);
        for (const EventRing& ring : events_) snapshot.follow(ring);
        for (const Source& source : sources_) {
            const detail::ComponentType& type = source.pool->component();
            source.missed[slot]->latch();
            refresh(snapshot.column({type.key, type.size}), *source.pool, source.missed[slot]->rows());
        }
    });
}

} // namespace orrery
