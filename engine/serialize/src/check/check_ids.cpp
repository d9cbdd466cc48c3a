#include "checks.h"

#include <bit>

namespace orrery::detail {
namespace {

PersistentId find_repeat_by_sorting(std::span<const PersistentId> ids) {
    std::vector<PersistentId> sorted(ids.begin(), ids.end());
    std::ranges::sort(sorted);
    const auto found = std::ranges::adjacent_find(sorted);
    return found == sorted.end() ? PersistentId() : *found;
}

/// Null if all differ.
PersistentId find_repeat(std::span<const PersistentId> ids) {
    if (strictly_ascending(ids)) return {};

    // Open addressing, at most half full. An entry is 1 + an index into `ids`.
    std::vector<std::uint32_t> table(std::bit_ceil(ids.size() * 2));
    const int shift = 64 - std::countr_zero(table.size());
    // Ids that crowd into one place would otherwise take quadratic time.
    std::size_t probes_left = ids.size() * 4;
    for (std::uint32_t index = 0; index < ids.size(); ++index) {
        std::size_t place = ids[index].bits() * 0x9E37'79B9'7F4A'7C15 >> shift;
        for (; table[place] != 0; place = (place + 1) & (table.size() - 1)) {
            if (ids[table[place] - 1] == ids[index]) return ids[index];
            if (--probes_left == 0) return find_repeat_by_sorting(ids);
        }
        table[place] = index + 1;
    }
    return {};
}

} // namespace

Result<> check_ids(const Structure& structure, Roster& roster) {
    if (structure.identified.size() != structure.ids.size())
        return Error{"the ids and their entities differ in number"};
    if (const auto invalid = std::ranges::find_if_not(structure.ids, is_valid); invalid != structure.ids.end()) {
        return Error{"the number " + std::to_string(invalid->bits()) + " is no persistent id"};
    }
    if (const Result<> subset = roster.check_subset(structure.identified); !subset) {
        return Error{"the entities with ids: " + subset.error().message};
    }
    if (const PersistentId id = find_repeat(structure.ids))
        return Error{"two entities have the id \"" + to_string(id) + '"'};
    return {};
}

} // namespace orrery::detail
