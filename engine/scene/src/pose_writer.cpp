#include "pose_writer.h"

#include <orrery/platform/worker_pool.h>
#include <orrery/scene/suspended.h>

#include <glm/matrix.hpp>

namespace orrery::detail {
namespace {

constexpr std::uint32_t lanes = PosePage::lanes;
constexpr std::uint16_t all_lanes = (1U << lanes) - 1;
constexpr PosePage vacant_page;

/// A stale place gives up two pages at most.
constexpr std::size_t blocks_per_task = PosePages::Hand::capacity / 2 / 64;
/// With fewer changed places, waking the workers costs more than it saves.
constexpr std::size_t parallel_places = 512;
/// With more, the pages of a few ticks would push the world out of the caches.
constexpr std::size_t streamed_places = (std::size_t{2} << 20) / sizeof(PosePage);

std::uint16_t lane_bit(Entity entity) {
    return static_cast<std::uint16_t>(1U << entity.index() % lanes);
}

/// Whether 64 entities have consecutive indices, as they do when spawned together.
bool are_consecutive(const Entity* entities) {
    std::uint64_t strays = 0;
    for (std::uint64_t at = 0; at < 64; ++at) strays |= (entities[at].bits() - at) ^ entities->bits();
    return static_cast<std::uint32_t>(strays) == 0;
}

/// What takes a root from where it is to where it was. A root that is flat or has all but vanished has no inverse
/// worth the name, and is followed in position alone.
glm::dmat4 way_back(const SnapshotPose& root) {
    constexpr double largest_stretch = 1e4;
    glm::dmat4 back = glm::dmat4(root.previous.matrix()) * glm::inverse(glm::dmat4(root.current.matrix()));
    bool sound = true;
    for (int column = 0; column < 3; ++column) {
        for (int row = 0; row < 3; ++row) sound = sound && std::abs(back[column][row]) <= largest_stretch;
    }
    if (sound) return back;
    back = glm::dmat4(1);
    back[3] = {glm::dvec3(root.previous.position()) - glm::dvec3(root.current.position()), 1};
    return back;
}

Affine shifted(Affine matrix, const OriginShifted& shift) {
    const glm::vec3 position = shift.shifted(matrix.position());
    for (int axis = 0; axis < 3; ++axis) matrix.rows[axis].w = position[axis];
    return matrix;
}

/// Makes the lanes that only the shift has changed rest.
void discount(PoseEntry& entry, const OriginShifted& shift) {
    each_row(0, entry.moved, [&](std::uint32_t lane) {
        if (shifted(entry.previous->matrices[lane], shift) == entry.current->matrices[lane])
            entry.moved &= ~(1U << lane);
    });
}

} // namespace

PoseWriter::PoseWriter(World& world, std::size_t slots)
    : world_(world),
      pool_(WorldAccess::pool<WorldTransform>(world)),
      written_(pool_, Tracker::Kind::Changed),
      removed_(pool_, Tracker::Kind::Removed),
      tags_(WorldAccess::pool<RenderingSuspended>(world)),
      tagged_(tags_, Tracker::Kind::Added),
      untagged_(tags_, Tracker::Kind::Removed),
      pages_(std::make_shared<PosePages>()),
      missed_(slots),
      entries_(slots) {}

void PoseWriter::grow(std::size_t places) {
    places_.resize(places);
    changed_.grow(places);
}

inline PoseWriter::Place& PoseWriter::change(std::uint32_t place) {
    if (place >= places_.size()) [[unlikely]]
        grow(std::size_t{place} + 1);
    if (!places_[place].latest && !changed_.contains(place)) ++places_in_use_;
    changed_.insert(place);
    return places_[place];
}

/// Calls `visit` for `root`, and for the children of each entity for which it returns true.
template <class Visit>
void PoseWriter::walk(Entity root, Visit visit) {
    for (open_.assign(1, root); !open_.empty();) {
        const Entity entity = open_.back();
        open_.pop_back();
        if (!visit(entity)) continue;
        for (const Entity child : world_.children(entity)) open_.push_back(child);
    }
}

void PoseWriter::teleport(Entity root) {
    if (!root || !pool_.contains(root)) return;
    walk(root, [&](Entity entity) {
        Place& place = change(entity.index() / lanes);
        const bool is_new = (place.snapped & lane_bit(entity)) == 0;
        place.snapped |= lane_bit(entity);
        return is_new;
    });
}

void PoseWriter::teleport_all() {
    for (std::uint32_t place = 0; place < places_.size(); ++place) {
        if (places_[place].latest) change(place).snapped = all_lanes;
    }
}

void PoseWriter::cut(Entity root) {
    if (!root || !pool_.contains(root)) return;
    cuts_.push_back(root);
    walk(root, [&](Entity entity) { return change(entity.index() / lanes), true; });
}

/// Empties the entity's lane, unless it is empty.
void PoseWriter::vacate(Entity entity) {
    const std::uint32_t place = entity.index() / lanes;
    const PosePage* const page = place < places_.size() ? places_[place].latest : nullptr;
    if (page && page->generations[entity.index() % lanes] != PosePage::vacant) change(place).gone |= lane_bit(entity);
}

/// Counts all that a new or lost tag covers as written. What joins or leaves such a subtree is written anyway.
void PoseWriter::review_suspensions() {
    const auto review = [&](Entity root) {
        if (!pool_.contains(root)) return;
        walk(root, [&](Entity entity) { return written_.rows().insert(pool_.find_row(entity)), true; });
    };
    untagged_.latch();
    std::ranges::for_each(untagged_.removed(), review);
    tagged_.latch();
    tagged_.rows().each_word([&](std::uint32_t word, std::uint64_t rows) {
        each_row(word, rows, [&](Row row) { review(tags_.entities()[row]); });
    });
    if (tags_.empty()) suspended_.clear();
}

// Rows come parents first, so a parent's bit is up to date.
std::uint64_t PoseWriter::leave_out_suspended(std::uint32_t word, std::uint64_t rows) {
    const auto inherits = [&](Entity entity) {
        const Entity parent = world_.parent(entity);
        return parent && parent.index() < indices_ && suspended_.contains(parent.index());
    };
    each_row(word, rows, [&](Row row) {
        const Entity entity = pool_.entities()[row];
        const bool suspended = tags_.contains(entity) || inherits(entity);
        if (entity.index() >= indices_) suspended_.grow(indices_ = std::bit_ceil(std::size_t{entity.index()} + 1));
        suspended_.assign(entity.index(), suspended);
        if (!suspended) return;
        rows &= ~(std::uint64_t{1} << row % 64);
        vacate(entity);
    });
    return rows;
}

/// For consecutive rows whose entities have consecutive indices.
inline void PoseWriter::note_written(Row first, std::uint32_t count) {
    const std::uint32_t begin = pool_.entities()[first].index();
    for (std::uint32_t index = begin; index < begin + count; index += lanes - index % lanes) {
        Place& place = change(index / lanes);
        const Row base = first + (index - begin) - index % lanes;
        place.scattered |= place.written != 0 && place.base != base;
        place.base = base;
        place.written |= static_cast<std::uint16_t>(low_bits(begin + count - index) << index % lanes);
    }
}

// Deactivating and restoring count as removals, so whatever comes back from either is new to its lane.
void PoseWriter::collect() {
    removed_.latch();
    for (const Entity entity : removed_.removed()) vacate(entity);

    written_.latch();
    review_suspensions();
    written_.rows().each_word([&](std::uint32_t word, std::uint64_t rows) {
        rows &= ~pool_.hidden().word(word);
        if (!tags_.empty()) rows = leave_out_suspended(word, rows);
        if (~rows == 0 && are_consecutive(pool_.entities() + std::size_t{word} * 64))
            return note_written(word * 64, 64);
        each_row(word, rows, [&](Row row) { note_written(row, 1); });
    });
}

/// Returns how many places have changed.
std::size_t PoseWriter::list_blocks(std::size_t slot) {
    for (RowSet& missed : missed_) missed.grow(places_.size());
    std::size_t changes = 0;
    changed_.each_word([&](std::uint32_t word, std::uint64_t bits) {
        changes += std::popcount(bits);
        for (RowSet& missed : missed_) missed.insert_word(word, bits);
    });
    blocks_.clear();
    blocks_.reserve(places_.capacity() / 64 + 1);
    missed_[slot].each_word(
        [&](std::uint32_t word, std::uint64_t bits) { blocks_.push_back({word, bits, changed_.word(word)}); });
    // What changes now must come to rest when this slot is next written.
    missed_[slot].copy_from(changed_);
    return changes;
}

// A page serves one place only, so a look at each slot replaces a count that readers would share a cache line with.
bool PoseWriter::is_shown(const PosePage* page, std::uint32_t place) const {
    return std::ranges::any_of(entries_, [&](std::span<const PoseEntry> entries) {
        return place < entries.size() && (entries[place].current == page || entries[place].previous == page);
    });
}

/// Makes the stale entries show the latest publication, at rest, and then gives the changed ones their new pages.
void PoseWriter::write_blocks(std::span<const Block> blocks, std::span<PoseEntry> entries, std::uint32_t tick,
                              bool streamed) {
    PosePages::Hand hand(*pages_);
    std::size_t changes = 0;
    for (const Block& block : blocks) {
        changes += std::popcount(block.changed);
        each_row(block.word, block.stale, [&](std::uint32_t place) {
            const PoseEntry old = std::exchange(entries[place], {places_[place].latest});
            for (PosePage* const page : {old.current, old.previous}) {
                if (page && !is_shown(page, place)) hand.give(page);
            }
        });
    }
    hand.prepare(changes);
    for (const Block& block : blocks) {
        each_row(block.word, block.changed, [&](std::uint32_t place) {
            if (const PosePage* const old = places_[place].latest) {
                __builtin_prefetch(&old->generations);
                __builtin_prefetch(&old->snapped);
            }
        });
        each_row(block.word, block.changed, [&](std::uint32_t place) {
            entries[place] = {hand.take(), places_[place].latest};
            places_[place].latest = entries[place].current;
            fill(place, entries[place], tick, streamed);
        });
    }
    if (streamed) finish_streaming();
}

void PoseWriter::fill(std::uint32_t place, PoseEntry& entry, std::uint32_t tick, bool streamed) {
    Place& changes = places_[place];
    const PosePage& old = entry.previous ? *entry.previous : vacant_page;
    const Entity* const entities = pool_.entities();
    const auto* const matrices = pool_.column<WorldTransform>();
    const std::uint32_t written = changes.written;
    const std::uint32_t gone = changes.gone;
    std::uint32_t snapped = changes.snapped | gone;
    PoseSources page;
    page.generations = old.generations;
    page.snapped = old.snapped;
    std::array<Row, lanes> rows;
    for (std::uint32_t lane = 0; lane < lanes; ++lane) rows[lane] = changes.base + lane;
    each_row(0, changes.scattered ? written : 0, [&](std::uint32_t lane) {
        const std::uint32_t index = place * lanes + lane;
        rows[lane] = pool_.find_row(Entity(index, pool_.current(Entity(index, 0))));
    });
    for (std::uint32_t lane = 0; lane < lanes; ++lane)
        page.matrices[lane] = (written >> lane & 1) != 0 ? &matrices[rows[lane]] : &old.matrices[lane];

    // An entity cannot take over a lane unless the last one has gone.
    for (std::uint32_t lane = 0; lane < lanes; ++lane)
        snapped |= static_cast<std::uint32_t>(old.generations[lane] == PosePage::vacant) << lane;
    each_row(0, snapped, [&](std::uint32_t lane) {
        page.snapped[lane] = tick;
        if ((gone >> lane & 1) != 0) page.generations[lane] = PosePage::vacant;
        if ((written >> lane & 1) != 0) page.generations[lane] = entities[rows[lane]].generation();
    });
    streamed ? stream_page(*entry.current, page) : write_page(*entry.current, page);
    changes.snapped = static_cast<std::uint16_t>(snapped);
    entry.moved = written & ~snapped;
}

/// Other snapshots share the previous page, so a place where something moves gets a shifted copy.
void PoseWriter::shift_past(std::uint32_t place, PoseEntry& entry, const OriginShifted& shift) {
    PosePage* const shared = entry.previous;
    entry.previous = ::new (pages_->take()) PosePage(*shared);
    places_[place].own_past = true;
    each_row(0, entry.moved,
             [&](std::uint32_t lane) { entry.previous->matrices[lane] = {shifted(shared->matrices[lane], shift)}; });
    if (!is_shown(shared, place)) pages_->give(shared);
}

void PoseWriter::carry_descendants(Entity root, Snapshot& snapshot) {
    const std::optional<SnapshotPose> pose = snapshot.poses().get(root);
    if (!pose) return;
    const bool rests = pose->previous == pose->current;
    const glm::dmat4 back = rests ? glm::dmat4(1) : way_back(*pose);
    walk(root, [&](Entity entity) {
        Place& place = places_[entity.index() / lanes];
        PoseEntry& entry = snapshot.poses_[entity.index() / lanes];
        if (entity == root || (place.snapped & lane_bit(entity)) != 0) return true;
        entry.moved &= ~std::uint32_t{lane_bit(entity)};
        if (rests) return true;
        if (!std::exchange(place.own_past, true)) entry.previous = ::new (pages_->take()) PosePage(*entry.previous);
        const std::uint32_t lane = entity.index() % lanes;
        const glm::dmat4 now(entry.current->matrices[lane].matrix());
        entry.previous->matrices[lane] = {Affine::from(glm::mat4(back * now))};
        entry.moved |= lane_bit(entity);
        return true;
    });
}

void PoseWriter::write(Snapshot& snapshot, std::size_t slot, const OriginShifted& shift, WorkerPool* workers) {
    collect();
    std::vector<PoseEntry>& entries = snapshot.poses_;
    if (!snapshot.pose_memory_) snapshot.pose_memory_ = pages_;
    entries.resize(places_.size());
    entries_[slot] = entries;
    // Enough for any pace of the readers: each slot has two pages, and the last two written have one in common.
    pages_->reserve(places_in_use_ * (2 * missed_.size() - 1));

    const std::size_t changes = list_blocks(slot);
    const auto tasks = static_cast<std::uint32_t>((blocks_.size() + blocks_per_task - 1) / blocks_per_task);
    const bool shifts = shift.offset != glm::dvec3(0);
    const auto write_some = [&](std::uint32_t task, unsigned /*worker*/) {
        const std::span rest = std::span(blocks_).subspan(task * blocks_per_task);
        const std::span blocks = rest.first(std::min(rest.size(), blocks_per_task));
        write_blocks(blocks, entries, static_cast<std::uint32_t>(snapshot.tick()),
                     changes > streamed_places && !shifts);
        for (const Block& block : shifts ? blocks : std::span<Block>())
            each_row(block.word, block.changed, [&](std::uint32_t place) { discount(entries[place], shift); });
    };
    if (workers && changes > parallel_places) {
        workers->parallel_for(tasks, write_some);
    } else {
        for (std::uint32_t task = 0; task < tasks; ++task) write_some(task, 0);
    }

    const auto each_changed = [&](auto visit) {
        for (const Block& block : blocks_) each_row(block.word, block.changed, visit);
    };
    if (shifts) {
        each_changed([&](std::uint32_t place) {
            if (entries[place].moved != 0) shift_past(place, entries[place], shift);
        });
    }

    // The outermost cut decides, so the order of the events does not.
    std::ranges::sort(cuts_);
    cuts_.erase(std::ranges::unique(cuts_).begin(), cuts_.end());
    for (const Entity root : cuts_) {
        Entity above = world_.parent(root);
        while (above && !std::ranges::binary_search(cuts_, above)) above = world_.parent(above);
        if (!above) carry_descendants(root, snapshot);
    }
    cuts_.clear();
    each_changed([&](std::uint32_t place) { places_[place] = {places_[place].latest}; });
    changed_.clear();
}

} // namespace orrery::detail
