#include "outside_events.h"

#include <orrery/assets/detail/asset_access.h>

#include <algorithm>

namespace orrery::detail {

EventWriter::EventWriter(Schedule& schedule) : schedule_(schedule) {
    schedule.events().bus().keep_entered();
}

Result<> EventWriter::write(const OutsideEvents& events, RecordWriter& records, BodyWriter& tick,
                            FunctionRef<void(const std::string&)> warn) {
    const auto is_written = [&](const OutsideEvents::Channel& channel) {
        return !channel.empty() && known_.contains(channel.type.key);
    };
    for (const OutsideEvents::Channel& channel : events.channels()) {
        if (channel.empty() || is_written(channel)) continue;
        if (const Result<> introduced = introduce(channel.type, records, warn); !introduced) return introduced;
    }
    tick.number(std::ranges::count_if(events.channels(), is_written));
    for (const OutsideEvents::Channel& channel : events.channels()) {
        if (is_written(channel)) write_batch(channel, known_.at(channel.type.key), tick);
    }
    return {};
}

Result<> EventWriter::introduce(EventType type, RecordWriter& records, FunctionRef<void(const std::string&)> warn) {
    const Schemas& schemas = schedule_.world().schemas();
    const Schema* const schema = schemas.find(type.key);
    if (!schema) {
        // Events that only a listener hears are no loss, unless they use up a budget.
        Bus& bus = schedule_.events().bus();
        if (std::ranges::count(left_out_, type.key) > 0 || !(bus.log(type).simulated() || bus.budgeted())) return {};
        left_out_.push_back(type.key);
        warn(std::string(type.key->name) + " has no schema, so those events are not recorded");
        BodyWriter body;
        body.text(type.key->name);
        return records.add(RecordKind::LeftOut, body.bytes);
    }
    std::string description;
    Result<RowWriter> writer = RowWriter::create(*schema, schemas, description);
    if (!writer) return records.failure(schema->name + " cannot be recorded: " + writer.error().message);
    known_.emplace(type.key, Known{known_.size(), *std::move(writer)});
    BodyWriter body;
    body.bits(schema->id);
    body.text(description);
    return records.add(RecordKind::EventType, body.bytes);
}

void EventWriter::write_batch(const OutsideEvents::Channel& channel, const Known& known, BodyWriter& tick) {
    const Assets* const store = schedule_.world().find_resource<Assets>();
    const std::size_t count = channel.bytes.size() / channel.type.size;
    rows_.clear();
    assets_.clear();
    const auto number_of = [&](std::uint64_t bits) -> std::uint32_t {
        if (!store || store->name(bits).empty()) return 0;
        const auto index = static_cast<std::uint32_t>(std::ranges::find(assets_, bits) - assets_.begin());
        if (index == assets_.size()) assets_.push_back(bits);
        return index + 1;
    };
    if (count > 0) known.writer.write(channel.bytes.data(), count, rows_, number_of);
    tick.number(known.number);
    tick.number(count);
    tick.number(channel.lost);
    tick.number(assets_.size());
    for (const std::uint64_t bits : assets_) tick.text(store ? store->name(bits) : std::string_view());
    tick.text({reinterpret_cast<const char*>(rows_.data()), rows_.size()});
}

EventFeeder::EventFeeder(Schedule& schedule) : schedule_(schedule) {
    schedule.events().bus().set_discarding(true);
}

EventFeeder::~EventFeeder() {
    schedule_.events().bus().set_discarding(false);
}

Result<> EventFeeder::read_type(BodyReader& body, const RecordingLimits& limits) {
    const std::uint64_t id = body.bits();
    const std::string_view description = body.text();
    if (readers_.size() >= limits.types)
        body.fail("there are more types of event than the limit of " + std::to_string(limits.types));
    if (body.failed()) return {};
    const Schemas& schemas = schedule_.world().schemas();
    Result<RowReader> reader = RowReader::create(id, std::string(description), schemas);
    if (!reader) return reader.error();
    const ComponentType& type = *schemas.object_type(reader->schema()).component;
    if (type.move_construct || type.size > max_event_size || type.alignment > cache_line)
        return Error{reader->schema().name + " is not plain data of at most 1,024 bytes, as an event must be"};
    readers_.push_back(*std::move(reader));
    return {};
}

Result<> EventFeeder::feed(BodyReader& body, const RecordingLimits& limits) {
    events_.clear();
    std::size_t room = limits.record_bytes;
    for (std::uint64_t left = body.count(readers_.size()); left > 0; --left) {
        if (const Result<> read = read_batch(body, limits, room); !read) return read;
    }
    if (!body.failed()) schedule_.events().bus().feed(events_);
    return {};
}

Result<> EventFeeder::read_batch(BodyReader& body, const RecordingLimits& limits, std::size_t& room) {
    const RowReader& reader = readers_[body.index(readers_.size())];
    const std::uint64_t count = body.number();
    const std::uint64_t lost = body.number();
    AssetPaths names;
    for (std::uint64_t left = body.count(limits.items); left > 0; --left) names.append(std::string(body.text()));
    const std::string_view rows = body.text();

    const Schema& schema = reader.schema();
    const std::size_t size = schema.type->size;
    if (count > room / size)
        body.fail("the events of a tick take more than the limit of " + std::to_string(limits.record_bytes) + " bytes");
    if (body.failed()) return {};
    room -= count * size;

    OutsideEvents::Channel& channel = events_.add({schema.type->key, static_cast<std::uint32_t>(size)}, {}, lost);
    const std::size_t start = channel.bytes.size();
    const auto* const defaults = static_cast<const std::byte*>(schema.defaults.get());
    for (std::uint64_t index = 0; index < count; ++index)
        channel.bytes.insert(channel.bytes.end(), defaults, defaults + size);
    if (count == 0 && rows.empty()) return {};
    return reader.read(std::as_bytes(std::span(rows)), channel.bytes.data() + start, count, names,
                       [&](const std::string& name, TypeKey type) { return resolve(name, type); });
}

/// Whatever sent the event may also have loaded the asset, and that does not run now.
Result<std::uint64_t> EventFeeder::resolve(const std::string& name, TypeKey type) const {
    Assets* const store = schedule_.world().find_resource<Assets>();
    if (!store) return Error{"the world has no Assets to find " + name + " in"};
    const Result<std::uint64_t> found = AssetAccess::find(*store, name, type);
    return found ? found : AssetAccess::load(*store, name, type);
}

} // namespace orrery::detail
