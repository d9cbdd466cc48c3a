#include <orrery/schedule/detail/saved_events.h>

#include <orrery/world/detail/world_access.h>

namespace orrery::detail {
namespace {

QueueState describe_queue(const EventLog& log, const Buckets& buckets) {
    QueueState state{log.end() - log.delivered(), log.places()};
    for (const Buckets::Batch& batch : buckets.batches(log.options.priority)) {
        if (batch.log != &log) continue;
        state.batches.push_back({log.end() - batch.end, batch.tick, batch.serial});
        state.bucket_since = buckets.waiting_since(log.options.priority);
    }
    return state;
}

} // namespace

void SavedEvents::enrol(const QueueType& type) {
    if (std::ranges::count(types_, &type) == 0) types_.push_back(&type);
}

void SavedEvents::add_schemas() {
    Schemas& schemas = world_.schemas();
    if (!schemas.find<QueueState>()) {
        schemas.add<ReaderPlace>("orrery.ReaderPlace")
            .field(1, "name", &ReaderPlace::name)
            .field(2, "behind", &ReaderPlace::behind)
            .field(3, "missed", &ReaderPlace::missed);
        schemas.add<HeldBatch>("orrery.HeldBatch")
            .field(1, "behind", &HeldBatch::behind)
            .field(2, "tick", &HeldBatch::tick)
            .field(3, "serial", &HeldBatch::serial);
        schemas.add<QueueState>("orrery.QueueState")
            .field(1, "held", &QueueState::held)
            .field(2, "readers", &QueueState::readers)
            .field(3, "batches", &QueueState::batches)
            .field(4, "bucket_since", &QueueState::bucket_since);
    }
    for (const QueueType* type : types_) {
        const Schema* const event = schemas.find(type->event.key);
        if (!event || schemas.find(type->resource)) continue;
        // The id follows the event's, so it too survives a renaming.
        type->add_schema(schemas, "orrery.Queued." + event->name, hash_name("orrery.Queued") + event->id);
    }
}

std::vector<TypeKey> SavedEvents::while_stored(FunctionRef<void()> save) {
    add_schemas();
    std::vector<TypeKey> left_out;
    try {
        for (const EventLog* log : bus_.logs()) {
            const QueueState state = describe_queue(*log, bus_.buckets());
            if (state.readers.empty() && state.batches.empty()) continue;
            std::uint64_t count = state.held;
            for (const ReaderPlace& reader : state.readers) count = std::max(count, reader.behind);
            const auto type = std::ranges::find(types_, log->type().key, [](auto* known) { return known->event.key; });
            if (type != types_.end() && world_.schemas().find((*type)->resource)) {
                (*type)->put(world_, {log, log->end() - count, log->end()}, state);
            } else {
                left_out.push_back(log->type().key);
            }
        }
        save();
    } catch (...) {
        remove_resources();
        throw;
    }
    remove_resources();
    return left_out;
}

// A person may have edited the file, so every count is held to the events that are there.
void SavedEvents::restore(std::uint64_t tick) {
    bus_.reset(tick);
    std::vector<Buckets::Batch> batches;
    std::vector<std::pair<ChannelPriority, std::uint64_t>> waits;
    for (const QueueType* type : types_) {
        std::span<const std::byte> events;
        const QueueState* const state = type->find(world_, events);
        if (!state) continue;
        EventLog& log = bus_.log(type->event);
        const std::uint64_t count = events.size() / type->event.size;
        log.append(events.data(), count);
        log.deliver(log.end() - std::min(state->held, count));
        log.restore_places(state->readers);
        for (const HeldBatch& batch : state->batches) {
            const std::uint64_t behind = &batch == &state->batches.back() ? 0 : std::min(batch.behind, count);
            batches.push_back({&log, log.end() - behind, std::min(batch.tick, tick), batch.serial});
            waits.emplace_back(log.options.priority, std::min(state->bucket_since, tick));
        }
        if (state->batches.empty() || !bus_.budgeted()) log.deliver(log.end());
    }
    remove_resources();
    if (!bus_.budgeted()) return;
    std::ranges::stable_sort(batches, {}, &Buckets::Batch::serial);
    for (const Buckets::Batch& batch : batches) bus_.buckets().hold(batch);
    for (const auto& [priority, since] : waits) bus_.buckets().set_waiting_since(priority, since);
}

void SavedEvents::remove_resources() {
    for (const QueueType* type : types_) WorldAccess::remove_resource(world_, type->resource);
}

} // namespace orrery::detail
