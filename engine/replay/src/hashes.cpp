#include "hashes.h"

#include <orrery/assets/assets.h>

#include <algorithm>

namespace orrery::detail {
namespace {

using Kind = StatePart::Kind;

void hash_state(World& world, StateParts& parts) {
    const Assets* const assets = world.find_resource<Assets>();
    hash_parts(world, [&](std::uint64_t bits) { return assets ? assets->stable_id(bits) : bits; }, parts);
}

void add_layout(Hasher& hasher, const ValueType& type, const SchemaTable& schemas);

void add_layout(Hasher& hasher, const Schema& schema, const SchemaTable& schemas) {
    for (const SchemaField& field : schema.fields) {
        if (!field.attributes.transient) add_layout(hasher, *field.type, schemas);
    }
}

void add_layout(Hasher& hasher, const ValueType& type, const SchemaTable& schemas) {
    if (type.kind == ValueKind::Struct) return add_layout(hasher, *schemas.find(type.key), schemas);
    if (type.kind == ValueKind::Enum) return add_layout(hasher, *type.element, schemas);
    hasher.add(static_cast<std::uint8_t>(type.kind));
    if (type.kind <= ValueKind::Float) hasher.add(std::uint64_t{type.size});
    if (!type.element) return;
    hasher.add(std::uint64_t{type.count});
    add_layout(hasher, *type.element, schemas);
}

/// Changes when equal values would no longer hash alike: with a field that is added, removed or widened, and not with
/// a name.
std::uint64_t layout_of(const StatePart& part, const SchemaTable& schemas) {
    if (part.kind == Kind::Entities) return 0;
    Hasher hasher;
    add_layout(hasher, *schemas.find(part.schema), schemas);
    return hasher.digest();
}

std::string_view name_of(const StatePart& part, const SchemaTable& schemas) {
    return part.kind == Kind::Entities ? std::string_view() : schemas.find(part.schema)->name;
}

} // namespace

Result<> HashWriter::write(World& world, RecordWriter& records, BodyWriter& tick) {
    hash_state(world, parts_);
    for (const StatePart& part : parts_) {
        const auto [entry, is_new] = known_.try_emplace({part.schema, part.kind}, Known{known_.size()});
        entry->second.now = part.hash;
        if (!is_new) continue;
        BodyWriter type;
        type.number(static_cast<std::uint64_t>(part.kind));
        type.bits(part.schema);
        type.text(name_of(part, world.schemas()));
        type.bits(layout_of(part, world.schemas()));
        if (const Result<> added = records.add(RecordKind::StateType, type.bytes); !added) return added;
    }
    tick.number(
        std::ranges::count_if(known_, [](const auto& entry) { return entry.second.now != entry.second.written; }));
    for (auto& [key, known] : known_) {
        if (known.now != known.written) {
            tick.number(2 * known.number + known.now.has_value());
            if (known.now) tick.bits(*known.now);
        }
        known.written = std::exchange(known.now, std::nullopt);
    }
    return {};
}

void HashChecker::read_type(BodyReader& body, const RecordingLimits& limits) {
    if (recorded_.size() >= limits.types)
        return body.fail("there are more types of state than the limit of " + std::to_string(limits.types));
    const auto kind = static_cast<Kind>(body.index(static_cast<std::uint64_t>(Kind::Resource) + 1));
    const PartKey key{body.bits(), kind};
    if (!numbers_.try_emplace(key, recorded_.size()).second) return body.fail("a type of state is listed twice");
    recorded_.push_back({key, std::string(body.text()), body.bits()});
}

void HashChecker::read_tick(BodyReader& body) {
    for (std::uint64_t left = body.count(recorded_.size()); left > 0; --left) {
        const std::uint64_t code = body.index(2 * recorded_.size());
        recorded_[code / 2].hash = code % 2 == 1 ? std::optional(body.bits()) : std::nullopt;
    }
}

/// A type that was renamed without keeping its id is known by its values.
HashChecker::Recorded* HashChecker::find(const StatePart& part, const SchemaTable& schemas) {
    const PartKey key{part.schema, part.kind};
    if (const auto number = numbers_.find(key); number != numbers_.end()) return &recorded_[number->second];
    const auto renamed = std::ranges::find_if(recorded_, [&](const Recorded& type) {
        return type.key.second == part.kind && type.hash == part.hash && !schemas.find(type.key.first);
    });
    if (renamed == recorded_.end()) return nullptr;
    renamed->key = key;
    numbers_.emplace(key, renamed - recorded_.begin());
    return &*renamed;
}

std::string HashChecker::compare(World& world, FunctionRef<void(const std::string&)> warn) {
    hash_state(world, parts_);
    const SchemaTable& schemas = world.schemas();
    std::vector<std::string> differing;
    for (const StatePart& part : parts_) {
        const auto described = [&] { return describe_part(part.kind, name_of(part, schemas)); };
        Recorded* const type = find(part, schemas);
        if (!type || !type->hash) {
            differing.push_back(described() + " (only in this run)");
            continue;
        }
        type->matched = true;
        if (type->hash == part.hash || !type->comparable) continue;
        type->comparable = type->layout == layout_of(part, schemas);
        if (type->comparable) {
            differing.push_back(described());
        } else {
            warn(described() + " has other fields than it had when recorded, so its values are not compared");
        }
    }
    for (Recorded& type : recorded_) {
        if (!std::exchange(type.matched, false) && type.hash)
            differing.push_back(describe_part(type.key.second, type.name) + " (only in the recording)");
    }
    std::ranges::sort(differing);
    std::string text;
    for (const std::string& part : differing) text.append(text.empty() ? "" : ", ").append(part);
    return text;
}

} // namespace orrery::detail
