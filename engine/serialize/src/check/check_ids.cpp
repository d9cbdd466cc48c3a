#include "checks.h"

#include <bit>

namespace orrery::detail {
namespace {

/// The ids whose hash another has too: every repeated one, and about a tenth of the rest. Two bits for each hash stay
/// in the cache where a table of ids would not, and are filled without a branch.
std::vector<PersistentId> find_suspects(std::span<const PersistentId> ids, std::uint64_t multiplier) {
    struct Word {
        std::uint64_t once = 0;
        std::uint64_t twice = 0;
    };
    std::vector<Word> words(std::bit_ceil(ids.size() / 8 + 1));
    const int shift = std::countl_zero(std::uint64_t{words.size() * 64 - 1});
    const auto locate = [&](PersistentId id) {
        const std::uint64_t hash = id.bits() * multiplier >> shift;
        return std::pair(&words[hash / 64], std::uint64_t{1} << hash % 64);
    };

    for (const PersistentId id : ids) {
        const auto [word, bit] = locate(id);
        word->twice |= word->once & bit;
        word->once |= bit;
    }
    std::vector<PersistentId> suspects;
    for (const PersistentId id : ids) {
        if (const auto [word, bit] = locate(id); word->twice & bit) suspects.push_back(id);
    }
    return suspects;
}

/// Null if all differ. If the hashes tell nothing apart, this is no worse than a sort.
PersistentId find_repeat(std::span<const PersistentId> ids) {
    std::vector<PersistentId> suspects =
        find_suspects(find_suspects(ids, 0x9E37'79B9'7F4A'7C15), 0xBF58'476D'1CE4'E5B9);
    std::ranges::sort(suspects);
    const auto found = std::ranges::adjacent_find(suspects);
    return found == suspects.end() ? PersistentId() : *found;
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
