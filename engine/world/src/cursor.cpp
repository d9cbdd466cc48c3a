#include <orrery/world/detail/cursor.h>

#include "world_state.h"

#include <orrery/world/detail/world_access.h>

#include <cstring>
#include <numeric>

namespace orrery::detail {
namespace {

/// A run shorter than this goes faster as part of a list.
constexpr std::uint32_t shortest_dense = 32;

/// How far to compare two pools' entities at a time: little enough to waste where a third pool disagrees.
constexpr std::uint32_t longest_compared = 1024;

bool always_in_step(const Pool& first, const Pool& second) {
    constexpr entt::deletion_policy by_hierarchy = entt::deletion_policy::in_place;
    return &first == &second || (first.policy() == by_hierarchy && second.policy() == by_hierarchy);
}

/// Whether every match of the terms is in the group.
bool covers(std::span<const Term> terms, const Group& group) {
    return std::ranges::all_of(group.pools(), [&](const Pool* pool) {
        return std::ranges::any_of(terms,
                                   [&](const Term& term) { return term.pool == pool && is_required(term.role); });
    });
}

std::uint32_t common_prefix(const Entity* first, const Entity* second, std::uint32_t length) {
    if (std::memcmp(first, second, length * sizeof(Entity)) == 0) return length;
    return static_cast<std::uint32_t>(std::mismatch(first, first + length, second).first - first);
}

/// A bit for each of 64 entities that is not where it would be if they lay in order from `first` on.
std::uint64_t find_strays(const Pool& pool, const Entity* entities, Row first) {
    if (first >= pool.rows() || pool.rows() - first < 64) return ~std::uint64_t{0};
    const Entity* const there = pool.entities() + first;
    std::uint64_t strays = 0;
    for (std::uint64_t at = 0; at < 64; ++at) strays |= std::uint64_t{entities[at].bits() != there[at].bits()} << at;
    return strays;
}

/// Finds each entity's row in a term's pool, and returns a bit for each that has one and passes the filter.
std::uint64_t find_rows(const Term& term, const Entity* entities, std::span<Row> rows) {
    const Pool& pool = *term.pool;
    // Entities that were spawned together stay in order in every pool, apart from the strays that have filled gaps.
    // Comparing is several times faster than looking up, so three of them are each tried as the anchor of that order.
    std::uint64_t strays = low_bits(static_cast<std::uint32_t>(rows.size()));
    for (Row anchor = 0; rows.size() == 64 && anchor < 48; anchor += 16) {
        const Row first = pool.find_row(entities[anchor]) - anchor;
        if (const std::uint64_t found = find_strays(pool, entities, first); std::popcount(found) < 48) {
            std::iota(rows.data(), rows.data() + 64, first);
            strays = found;
            break;
        }
    }
    Row highest = 0;
    each_row(0, strays, [&](Row at) { highest = std::max(highest, rows[at] = pool.find_row(entities[at])); });
    if (highest != no_row && !term.tracker) return low_bits(static_cast<std::uint32_t>(rows.size()));

    std::uint64_t present = 0;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        present |= std::uint64_t{rows[at] != no_row && (!term.tracker || term.tracker->rows().contains(rows[at]))}
                   << at;
    }
    return present;
}

} // namespace

bool Driver::same_order(const Driver& other) const {
    return always_in_step(*pool, *other.pool) || (group && group == other.group);
}

Driver choose_driver(std::span<const Term> terms) {
    const bool filtered = std::ranges::any_of(terms, is_filter, &Term::role);
    Driver best{nullptr, nullptr, 0};
    Row fewest = no_row;
    for (const Term& term : terms) {
        if (filtered ? !is_filter(term.role) : !is_required(term.role)) continue;
        const Group* const group = term.pool->group && covers(terms, *term.pool->group) ? term.pool->group : nullptr;
        const Row matches = group ? group->rows() : term.pool->count();
        if (matches >= fewest) continue;
        fewest = matches;
        best = {term.pool, group, group ? group->rows() : term.pool->rows()};
    }
    return best;
}

const Tracker* own_tracker(std::span<const Term> terms, const Pool& pool) {
    const auto found =
        std::ranges::find_if(terms, [&](const Term& term) { return term.role == Role::Changed && term.pool == &pool; });
    return found == terms.end() ? nullptr : found->tracker;
}

Cursor::Cursor(std::span<const Term> terms, RowRange range, World* guarded, bool mark_writes)
    : terms_(terms),
      driver_(choose_driver(terms)),
      row_(range.begin),
      end_(std::min(range.end, driver_.rows)),
      guarded_(guarded),
      mark_writes_(mark_writes) {
    for (std::size_t index = 0; index < terms.size(); ++index) {
        const Term& term = terms[index];
        const bool grouped = driver_.group && term.pool->group == driver_.group;
        if (term.role == Role::Without || !(grouped || always_in_step(*term.pool, *driver_.pool))) continue;
        in_step_ |= 1U << index;
        if (term.tracker) filter_ = &term.tracker->rows();
    }
    if (guarded_) {
        WorldAccess::assert_not_in_system(*guarded_);
        ++WorldAccess::state(*guarded_).open_loops;
    }
}

Cursor::~Cursor() {
    if (!guarded_) return;
    WorldState& state = WorldAccess::state(*guarded_);
    --state.open_loops;
    state.destroy_marked();
}

bool Cursor::next() {
    while (seek()) {
        if (!(may_be_dense_ && take_dense()) && !take_list()) continue;
        if (mark_writes_) mark();
        return true;
    }
    return false;
}

/// The rows of a word that nothing in step with the driver rules out.
std::uint64_t Cursor::candidates(std::uint32_t word) const {
    std::uint64_t bits = ~driver_.pool->hidden().word(word) & low_bits(end_ - word * 64);
    for (std::size_t index = 0; filter_ && index < terms_.size(); ++index) {
        if (terms_[index].tracker && (in_step_ >> index & 1)) bits &= terms_[index].tracker->rows().word(word);
    }
    return bits;
}

/// Moves to the first candidate from here on, if there is one.
bool Cursor::seek() {
    while (row_ < end_) {
        const std::uint32_t word = row_ / 64;
        if (const std::uint64_t bits = candidates(word) >> row_ % 64) {
            row_ += std::countr_zero(bits);
            return true;
        }
        row_ = (filter_ ? filter_->next_word(word + 1, (end_ + 63) / 64) : word + 1) * 64;
    }
    return false;
}

std::uint32_t Cursor::consecutive_candidates(std::uint32_t most) const {
    most = std::min(most, end_ - row_);
    if (!filter_ && (driver_.group || !driver_.pool->any_hidden())) return most;
    Row row = row_;
    do {
        const auto run = static_cast<Row>(std::countr_one(candidates(row / 64) >> row % 64));
        if (run == 0) break;
        row += run;
    } while (row % 64 == 0 && row - row_ < most);
    return std::min(most, row - row_);
}

/// Finds each term's row for the current candidate, and returns how many of the next `length` match in lockstep.
std::uint32_t Cursor::align(std::uint32_t length) {
    const Entity* const candidates = driver_.pool->entities() + row_;
    for (std::size_t index = 0; index < terms_.size() && length > 0; ++index) {
        const auto [pool, role, tracker] = terms_[index];
        const bool in_step = (in_step_ >> index & 1) != 0;
        const Row first = rows[index][0] = in_step ? row_ : pool->find_row(*candidates);
        if (in_step) continue;
        if (first == no_row ? is_required(role) : role == Role::Without) return 0;

        std::uint32_t agreeing = 0;
        if (first == no_row) {
            if (pool->empty()) continue;
            while (agreeing < length && !pool->contains(candidates[agreeing])) ++agreeing;
        } else if (tracker) {
            while (agreeing < length && pool->find_row(candidates[agreeing]) == first + agreeing &&
                   tracker->rows().contains(first + agreeing)) {
                ++agreeing;
            }
        } else {
            agreeing = common_prefix(candidates, pool->entities() + first, std::min(length, pool->rows() - first));
        }
        length = agreeing;
    }
    return length;
}

bool Cursor::take_dense() {
    const std::uint32_t probe = std::min(shortest_dense, end_ - row_);
    if (consecutive_candidates(probe) < probe || align(probe) < probe) return false;
    const bool all_in_step = in_step_ == low_bits(static_cast<std::uint32_t>(terms_.size()));
    count = align(consecutive_candidates(all_in_step ? no_row : longest_compared));
    dense = true;
    entities = driver_.pool->entities() + row_;
    row_ += count;
    return true;
}

/// Lists the next candidates' entities, and their rows in `taken`, and returns how many.
std::uint32_t Cursor::list_candidates(std::array<Row, list_size>& taken) {
    const Entity* const all = driver_.pool->entities();
    std::uint32_t listed = 0;
    // Whole words only, so that the next attempt at a dense run starts on one.
    do {
        const std::uint32_t word = row_ / 64;
        const std::uint64_t bits = candidates(word) & ~low_bits(row_ % 64);
        if (listed + std::popcount(bits) > list_size) break;
        row_ = (word + 1) * 64;
        if (~bits == 0) {
            std::iota(taken.begin(), taken.end(), word * 64);
            std::copy_n(all + taken.front(), list_size, listed_.begin());
            return list_size;
        }
        each_row(word, bits, [&](Row row) {
            listed_[listed] = all[row];
            taken[listed++] = row;
        });
    } while (seek());
    return listed;
}

bool Cursor::take_list() {
    std::array<Row, list_size> taken;
    const std::uint32_t listed = list_candidates(taken);
    std::uint64_t matches = low_bits(listed);
    may_be_dense_ = true;
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        const Term& term = terms_[index];
        const std::span found(rows[index].data(), listed);
        if (in_step_ >> index & 1) {
            std::memcpy(rows[index].data(), taken.data(), sizeof taken);
            continue;
        }
        const std::uint64_t present = find_rows(term, listed_.data(), found);
        if (!is_optional(term.role)) matches &= term.role == Role::Without ? ~present : present;
        // Where the end of this list is out of step, what follows most likely is too.
        const auto tail = found.last(std::min<std::size_t>(listed, 16));
        Row strays = 0;
        for (Row at = 0; at < tail.size(); ++at) strays |= tail[at] ^ (tail[0] + at);
        may_be_dense_ &= strays == 0 || tail.back() == no_row;
    }

    count = static_cast<std::uint32_t>(std::popcount(matches));
    if (count < listed) {
        const auto keep_matches = [&](auto& list) {
            std::size_t kept = 0;
            each_row(0, matches, [&](Row at) { list[kept++] = list[at]; });
        };
        keep_matches(listed_);
        for (std::size_t index = 0; index < terms_.size(); ++index) {
            if (yields_data(terms_[index].role)) keep_matches(rows[index]);
        }
    }
    dense = false;
    entities = listed_.data();
    return count > 0;
}

void Cursor::mark() const {
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        if (!writes(terms_[index].role) || terms_[index].role == Role::LazyWrite) continue;
        Pool& pool = *terms_[index].pool;
        const Tracker* const own = own_tracker(terms_, pool);
        const bool consecutive =
            dense || ((in_step_ >> index & 1) && rows[index][count - 1] - rows[index][0] == count - 1);
        if (!consecutive) {
            pool.mark_rows_shared({rows[index].data(), count}, own);
        } else if (rows[index][0] != no_row) {
            pool.mark_range_shared(rows[index][0], count, own);
        }
    }
}

} // namespace orrery::detail
