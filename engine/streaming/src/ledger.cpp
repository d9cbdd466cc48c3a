#include "ledger.h"

#include <orrery/core/hash.h>

#include <algorithm>

namespace orrery::detail {
namespace {

// The count is exact, since only the logic thread holds or drops these.
template <class T>
T& unshare(std::shared_ptr<T>& pointer) {
    if (pointer.use_count() != 1) pointer = pointer ? std::make_shared<T>(*pointer) : std::make_shared<T>();
    return *pointer;
}

std::size_t shard_of(PersistentId id) {
    return std::hash<PersistentId>()(id) >> 56;
}

std::size_t shard_of(const CellKey& key) {
    return (static_cast<std::size_t>(key.cell.x) & 7) << 3 | (static_cast<std::size_t>(key.cell.z) & 7);
}

std::uint64_t digest_of(PersistentId id, Ledger::Fate fate) {
    return fate == Ledger::Fate::None ? 0 : PersistentId::derive(id.bits(), static_cast<std::uint64_t>(fate)).bits();
}

std::uint64_t digest_of(const CellKey& key, const Parcel& parcel) {
    Hasher hasher;
    hasher.add(key.cell.x);
    hasher.add(key.cell.z);
    hasher.add(key.layer);
    hasher.add_bytes(parcel.bytes.data(), parcel.bytes.size());
    return hasher.digest();
}

} // namespace

Ledger::Fate Ledger::fate(PersistentId id) const {
    const Fates* const shard = fates_[shard_of(id)].get();
    if (!shard) return Fate::None;
    const auto found = std::ranges::lower_bound(*shard, id, {}, &Fates::value_type::first);
    return found != shard->end() && found->first == id ? found->second : Fate::None;
}

void Ledger::set_fate(PersistentId id, Fate fate) {
    const Fate old = this->fate(id);
    if (old == fate) return;
    digest_ += digest_of(id, fate) - digest_of(id, old);
    Fates& shard = unshare(fates_[shard_of(id)]);
    const auto place = std::ranges::lower_bound(shard, id, {}, &Fates::value_type::first);
    if (old == Fate::None) {
        shard.emplace(place, id, fate);
    } else if (fate == Fate::None) {
        shard.erase(place);
    } else {
        place->second = fate;
    }
}

std::span<const std::shared_ptr<const Parcel>> Ledger::parcels(const CellKey& cell) const {
    const auto& shard = parcels_[shard_of(cell)];
    if (!shard) return {};
    const auto found = shard->find(cell);
    if (found == shard->end()) return {};
    return found->second;
}

void Ledger::put(const CellKey& cell, std::shared_ptr<const Parcel> parcel) {
    for (const SoftRef entity : parcel->ids) set_fate(entity.id, Fate::Stored);
    digest_ += digest_of(cell, *parcel);
    stored_ += parcel->ids.size();
    unshare(parcels_[shard_of(cell)])[cell].push_back(std::move(parcel));
}

void Ledger::take(const CellKey& cell, const Parcel& parcel) {
    for (const SoftRef entity : parcel.ids) set_fate(entity.id, Fate::None);
    digest_ -= digest_of(cell, parcel);
    stored_ -= parcel.ids.size();
    std::map<CellKey, Parcels>& shard = unshare(parcels_[shard_of(cell)]);
    Parcels& list = shard.at(cell);
    list.erase(std::ranges::find(list, &parcel, &Parcels::value_type::get));
    if (list.empty()) shard.erase(cell);
}

void Ledger::each_parcel(FunctionRef<void(const CellKey&, const Parcel&)> visit) const {
    for (const auto& shard : parcels_) {
        if (!shard) continue;
        for (const auto& [cell, list] : *shard) {
            for (const auto& parcel : list) visit(cell, *parcel);
        }
    }
}

std::vector<SoftRef> Ledger::destroyed() const {
    std::vector<SoftRef> ids;
    for (const auto& shard : fates_) {
        if (!shard) continue;
        for (const auto& [id, fate] : *shard) {
            if (fate == Fate::Destroyed) ids.push_back({id});
        }
    }
    std::ranges::sort(ids);
    return ids;
}

void write_ledger(StreamingState& state, FunctionRef<void(Ledger&)> write) {
    write(unshare(state.ledger));
    state.ledger_digest = state.ledger->digest();
}

} // namespace orrery::detail
