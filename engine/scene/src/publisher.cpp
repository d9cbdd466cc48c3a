#include <orrery/scene/detail/publisher.h>

#include "pose_writer.h"

#include <orrery/assets/detail/asset_access.h>
#include <orrery/events/detail/bus.h>
#include <orrery/scene/model.h>

namespace orrery::detail {
namespace {

constexpr std::uint32_t max_lines = 1U << 18;

void refresh(SnapshotColumn& column, const Pool& pool, const RowSet& missed) {
    column.resize(pool.rows());
    Row begin = 0;
    Row end = 0;
    const auto copy_run = [&] {
        if (begin < end) column.write(begin, pool.entities() + begin, pool.at(begin), end - begin);
    };
    missed.each_word([&](std::uint32_t word, std::uint64_t bits) {
        if (word * 64 >= pool.rows()) return;
        bits &= low_bits(pool.rows() - word * 64);
        const std::uint64_t hidden = bits & pool.hidden().word(word);
        each_row(word, hidden, [&](Row row) { column.clear_row(row); });
        for (bits &= ~hidden; bits != 0;) {
            const auto skipped = static_cast<Row>(std::countr_zero(bits));
            const auto length = static_cast<Row>(std::countr_one(bits >> skipped));
            if (const Row first = word * 64 + skipped; first != end) {
                copy_run();
                begin = end = first;
            }
            end += length;
            bits &= ~low_bits(skipped + length);
        }
    });
    copy_run();
}

void shift_lines(std::span<DebugLine> lines, const OriginShifted& shift) {
    for (DebugLine& line : lines) {
        line.from = shift.shifted(line.from);
        line.to = shift.shifted(line.to);
    }
}

/// The publisher's place in a channel that must neither stop the simulation nor take from its budget.
template <class T>
class Tap {
public:
    Tap(Events& events, std::uint32_t limit) : cursor_(events.bus().log(event_type<T>())) {
        events.configure<T>({.overflow = ChannelOverflow::DropOldest, .limit = limit});
        cursor_.log().outside_budget = true;
    }

    /// Calls `visit` with each new event, and returns how many were dropped.
    template <class Visit>
    std::uint64_t read(Visit visit) {
        const EventRange& range = cursor_.latch();
        for (const T& event : Reader<T>(range)) visit(event);
        return range.missed;
    }

private:
    EventCursor cursor_;
};

} // namespace

/// One pool that is copied row for row. It has one tracker for all slots, so that a write sets one bit.
struct SnapshotPublisher::Source {
    Source(Pool& copied, const ColumnType& column, std::size_t slots)
        : pool(copied), type(column), tracker(copied, Tracker::Kind::Rows), missed(slots) {}

    void write(Snapshot& snapshot, std::size_t slot) {
        for (RowSet& rows : missed) rows.grow(pool.rows());
        tracker.latch();
        tracker.rows().each_word(0, (pool.rows() + 63) / 64, [&](std::uint32_t word, std::uint64_t bits) {
            for (RowSet& rows : missed) rows.insert_word(word, bits);
        });
        refresh(snapshot.column(type), pool, missed[slot]);
        missed[slot].clear();
    }

    const Pool& pool;
    ColumnType type;
    Tracker tracker;
    std::vector<RowSet> missed; ///< By slot.
};

/// All that comes from events.
struct SnapshotPublisher::Channels {
    Channels(Events& events, std::size_t slots)
        : bus(events.bus()),
          teleports(events, 1U << 20),
          cuts(events, 1U << 20),
          new_lines(events, max_lines),
          stale_lines(slots) {
        bus.follow_render_channels();
    }

    void collect_render_events() {
        for (EventCursor& cursor : bus.render_cursors()) {
            const EventLog& log = cursor.log();
            EventRange rest = cursor.latch();
            if (rest.empty() && rest.missed == 0) continue;
            const auto known = std::ranges::find(rings, log.type().key, &EventRing::type);
            EventRing& ring =
                known != rings.end() ? *known : rings.emplace_back(log.type().key, log.type().size, log.options.limit);
            ring.skip(rest.missed);
            while (!rest.empty()) ring.append(rest.take_run());
        }
    }

    void collect_snaps(PoseWriter& poses) {
        const std::uint64_t missed = teleports.read([&](Teleported event) { poses.teleport(event.target); }) +
                                     cuts.read([&](PoseCut event) { poses.cut(event.target); });
        // Whom those were for is not known, and a needless snap shows less than a needless blend.
        if (missed > 0) poses.teleport_all();
    }

    /// Lines that were sent before a shift are in the old positions, and those after it in the new.
    void shift_new_lines(const OriginShifted& shift) {
        new_lines.read([&](const DebugLine& line) { early_lines.push_back(line); });
        shift_lines(early_lines, shift);
    }

    void collect_lines(std::uint64_t tick, std::uint64_t now_epoch, const OriginShifted& shift) {
        const std::size_t before = lines.size();
        if (std::exchange(epoch, now_epoch) != now_epoch) drop_lines([](std::size_t) { return true; });
        if (tick >= next_end) drop_lines([&](std::size_t index) { return line_ends[index] <= tick; });
        const std::size_t kept = lines.size();
        const bool shifts = shift.offset != glm::dvec3(0);
        if (shifts) shift_lines(lines, shift);
        const auto add = [&](const DebugLine& line) {
            if (line.ticks == 0) return;
            lines.push_back(line);
            next_end = std::min(next_end, line_ends.emplace_back(tick + line.ticks));
        };
        std::ranges::for_each(early_lines, add);
        early_lines.clear();
        new_lines.read(add);
        if (shifts || kept != before || lines.size() != kept) std::fill(stale_lines.begin(), stale_lines.end(), true);
        if (const std::size_t all = lines.size(); all > max_lines)
            drop_lines([&](std::size_t index) { return index < all - max_lines; });
    }

    template <class Dropped>
    void drop_lines(Dropped dropped) {
        std::size_t kept = 0;
        next_end = ~std::uint64_t{0};
        for (std::size_t index = 0; index < lines.size(); ++index) {
            if (dropped(index)) continue;
            next_end = std::min(next_end, line_ends[index]);
            line_ends[kept] = line_ends[index];
            lines[kept++] = lines[index];
        }
        lines.resize(kept);
        line_ends.resize(kept);
    }

    void write(Snapshot& snapshot, std::size_t slot) {
        for (const EventRing& ring : rings) snapshot.follow(ring);
        if (stale_lines[slot]) snapshot.set_lines(lines);
        stale_lines[slot] = false;
    }

    Bus& bus;
    std::vector<EventRing> rings;
    Tap<Teleported> teleports;
    Tap<PoseCut> cuts;
    Tap<DebugLine> new_lines;
    std::vector<DebugLine> early_lines; ///< Sent since the last snapshot, and before a shift.
    std::vector<DebugLine> lines;
    std::vector<std::uint64_t> line_ends; ///< For each line, the first tick without it.
    std::uint64_t next_end = 0;
    std::uint64_t epoch = 0;
    std::vector<bool> stale_lines; ///< By slot.
};

SnapshotPublisher::SnapshotPublisher(World& world, SnapshotExchange& exchange)
    : world_(world), exchange_(exchange), poses_(std::make_unique<PoseWriter>(world, exchange.slots())) {
    include<WorldBounds>();
    include<MeshInstance>();
}

SnapshotPublisher::~SnapshotPublisher() = default;

void SnapshotPublisher::include(Pool& pool, const ColumnType& type) {
    const auto is_this = [&](const auto& source) { return &source->pool == &pool; };
    if (type.key == type_key<WorldTransform> || std::ranges::any_of(sources_, is_this)) return;
    sources_.push_back(std::make_unique<Source>(pool, type, exchange_.slots()));
}

void SnapshotPublisher::include(Events& events) {
    ORRERY_CHECK(!channels_, "a publisher follows one set of events; include it once");
    channels_ = std::make_shared<Channels>(events, exchange_.slots());
    // A handler cannot be taken back, and the events outlive the publisher.
    events.on<OriginShifted>([weak = std::weak_ptr(channels_)](const OriginShifted& shift) {
        if (const std::shared_ptr<Channels> channels = weak.lock()) channels->shift_new_lines(shift);
    });
}

void SnapshotPublisher::include_tiers() {
    const Schemas& schemas = world_.schemas();
    if (schemas.all().size() == schemas_seen_) return;
    for (const auto& [id, schema] : schemas.all()) {
        if (schema.tier == SnapshotTier::Logic) continue;
        const ObjectType& object = schemas.object_type(schema);
        const ComponentType& component = *object.component;
        ORRERY_CHECK(
            (!component.destroy || component.copy_assign) && component.alignment <= cache_line,
            schema.name +
                " is drawn, so it must be copyable and aligned to at most 64 bytes; or give it SnapshotTier::Logic");
        ColumnType type{component.key, component.size};
        if (component.destroy) type = {type.key, type.size, object.construct, component.copy_assign, component.destroy};
        include(WorldAccess::pool(world_, component), type);
    }
    schemas_seen_ = schemas.all().size();
}

void SnapshotPublisher::collect_assets() {
    Assets* const assets = world_.find_resource<Assets>();
    std::shared_ptr<const AssetPins> pins = assets ? AssetAccess::pins(*assets) : nullptr;
    if (pins != pins_) ++assets_version_;
    pins_ = std::move(pins);
}

void SnapshotPublisher::publish(std::uint64_t tick, WorkerPool* workers) {
    WorldAccess::assert_not_in_system(world_);
    include_tiers();
    collect_assets();
    const glm::dvec3 origin = world_origin(world_).position;
    const OriginShifted shift{origin - std::exchange(origin_, origin), origin};
    if (channels_) {
        channels_->collect_render_events();
        channels_->collect_snaps(*poses_);
        channels_->collect_lines(tick, world_.epoch(), shift);
    }
    exchange_.publish([&](Snapshot& snapshot, std::size_t slot) {
        snapshot.set_tick(tick);
        snapshot.set_epoch(world_.epoch());
        snapshot.set_origin(origin);
        for (const auto& source : sources_) source->write(snapshot, slot);
        if (channels_) channels_->write(snapshot, slot);
        poses_->write(snapshot, slot, shift, workers);
        snapshot.set_assets(pins_, assets_version_);
    });
}

} // namespace orrery::detail
