#include <orrery/schedule/inbox.h>

#include <numeric>

namespace orrery::detail {
namespace {

/// Runs of 64 ids stay together. They mostly lie side by side in the pools too, so shards seldom share a cache line.
std::uint8_t shard_for(Entity target, std::uint32_t shards) {
    const std::uint32_t hash = (target.index() / 64) * 0x9E37'79B9U;
    return static_cast<std::uint8_t>(std::uint64_t{hash} * shards >> 32);
}

} // namespace

void Router::route(std::uint32_t shards) {
    const EventRange& range = cursor_.shown();
    const std::size_t count = range.end - range.begin;
    if (count > sorted_.size()) sorted_.resize(2 * count), shard_of_.resize(2 * count);

    starts_.fill(0);
    std::size_t number = 0;
    each_event(range,
               [&](const void* event) { ++starts_[(shard_of_[number++] = shard_for(target_(event), shards)) + 1]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    auto next = starts_;
    number = 0;
    each_event(range, [&](const void* event) { sorted_[next[shard_of_[number++]]++] = event; });
}

bool Router::match(Entity entity, std::span<Row> rows) const {
    bool known_active = false;
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        const Term& term = terms_[index];
        const Row row = rows[index] = term.pool->find_row(entity);
        if (row == no_row ? is_required(term.role) : term.role == Role::Without || term.pool->hidden().contains(row))
            return false;
        known_active |= row != no_row;
    }
    if (!known_active) return world_.active(entity);
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        const Term& term = terms_[index];
        if (rows[index] != no_row && writes(term.role) && term.role != Role::LazyWrite)
            term.pool->mark_word_shared(rows[index] / 64, std::uint64_t{1} << rows[index] % 64);
    }
    return true;
}

} // namespace orrery::detail
