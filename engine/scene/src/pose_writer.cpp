#include "pose_writer.h"

#include <orrery/platform/worker_pool.h>
#include <orrery/scene/suspended.h>

#include <glm/matrix.hpp>

namespace orrery::detail {
namespace {

constexpr std::uint32_t lanes = PosePage::lanes;
constexpr std::uint32_t all_lanes = (1U << lanes) - 1;
constexpr std::uint32_t places_per_task = 256;
constexpr PosePage vacant_page;

std::uint32_t lane_bit(Entity entity) {
    return 1U << entity.index() % lanes;
}

/// What takes a root from where it is to where it was. A root that is flat or has all but vanished has no inverse
/// worth the name, and is followed in position alone.
glm::dmat4 way_back(const Pose& root) {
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

/// The memory of all pages. What is reserved is not touched until it is needed.
class PoseWriter::Pages {
public:
    void reserve(std::size_t count) {
        if (count <= capacity_) return;
        const std::size_t added = std::max(count - capacity_, capacity_ / 4);
        free_.reserve(capacity_ + added);
        Block* const first = chunks_.emplace_back(std::make_unique_for_overwrite<Block[]>(added)).get();
        // Under those that have been used, and so that they are taken in ascending order.
        free_.insert(free_.begin(), added, nullptr);
        for (std::size_t index = 0; index < added; ++index)
            free_[added - 1 - index] = reinterpret_cast<PosePage*>(first + index);
        capacity_ += added;
    }

    /// The caller writes all of it.
    PosePage* take() {
        if (free_.empty()) reserve(capacity_ + 1);
        PosePage* const page = free_.back();
        free_.pop_back();
        return page;
    }

    void give_back(PosePage* page) { free_.push_back(page); }

private:
    struct alignas(PosePage) Block {
        std::byte bytes[sizeof(PosePage)];
    };

    std::vector<std::unique_ptr<Block[]>> chunks_;
    std::vector<PosePage*> free_;
    std::size_t capacity_ = 0;
};

PoseWriter::PoseWriter(World& world, std::size_t slots)
    : world_(world),
      pool_(WorldAccess::pool<WorldTransform>(world)),
      written_(pool_, Tracker::Kind::Changed),
      removed_(pool_, Tracker::Kind::Removed),
      tags_(WorldAccess::pool<RenderingSuspended>(world)),
      tagged_(tags_, Tracker::Kind::Added),
      untagged_(tags_, Tracker::Kind::Removed),
      pages_(std::make_shared<Pages>()),
      missed_(slots),
      entries_(slots) {}

PoseWriter::Place& PoseWriter::change(std::uint32_t place) {
    if (place >= places_.size()) {
        rows_.resize((std::size_t{place} + 1) * lanes);
        places_.resize(std::size_t{place} + 1);
        changed_.reserve(places_.capacity());
    }
    if (!std::exchange(places_[place].listed, true)) changed_.push_back(place);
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
        return (std::exchange(place.snapped, place.snapped | lane_bit(entity)) & lane_bit(entity)) == 0;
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

// Deactivating and restoring count as removals, so whatever comes back from either is new to its lane.
void PoseWriter::collect() {
    removed_.latch();
    for (const Entity entity : removed_.removed()) vacate(entity);

    written_.latch();
    review_suspensions();
    const Entity* const entities = pool_.entities();
    std::uint32_t place = no_row;
    std::uint32_t bits = 0;
    written_.rows().each_word([&](std::uint32_t word, std::uint64_t rows) {
        rows &= ~pool_.hidden().word(word);
        each_row(word, tags_.empty() ? rows : leave_out_suspended(word, rows), [&](Row row) {
            const std::uint32_t index = entities[row].index();
            if (index / lanes != place) {
                if (bits != 0) places_[place].written |= std::exchange(bits, 0);
                place = index / lanes;
                change(place);
            }
            bits |= 1U << index % lanes;
            rows_[index] = row;
        });
    });
    if (bits != 0) places_[place].written |= bits;
}

/// Makes the slot show the latest publication, at rest.
void PoseWriter::catch_up(std::vector<PoseEntry>& entries, std::size_t slot) {
    missed_[slot].each_word([&](std::uint32_t word, std::uint64_t bits) {
        each_row(word, bits, [&](std::uint32_t place) {
            const PoseEntry old = std::exchange(entries[place], {places_[place].latest});
            release(old.current, place);
            release(old.previous, place);
        });
    });
    missed_[slot].clear();
}

// A page serves one place only, so a look at each slot replaces a count that readers would share a cache line with.
void PoseWriter::release(PosePage* page, std::uint32_t place) {
    if (!page) return;
    for (const std::vector<PoseEntry>* entries : entries_) {
        if (!entries || place >= entries->size()) continue;
        if ((*entries)[place].current == page || (*entries)[place].previous == page) return;
    }
    pages_->give_back(page);
}

void PoseWriter::fill(std::uint32_t place, PoseEntry& entry, std::uint32_t tick) {
    Place& changes = places_[place];
    const PosePage& old = entry.previous ? *entry.previous : vacant_page;
    PosePage& page = *entry.current;
    const Row* const rows = &rows_[std::size_t{place} * lanes];
    const Entity* const entities = pool_.entities();
    const auto* const matrices = pool_.column<WorldTransform>();
    const std::uint32_t written = changes.written;
    const std::uint32_t gone = changes.gone;
    std::uint32_t snapped = changes.snapped | gone;
    page.generations = old.generations;
    page.snapped = old.snapped;
    for (std::uint32_t lane = 0; lane < lanes; ++lane)
        page.matrices[lane] = (written >> lane & 1) != 0 ? matrices[rows[lane]] : old.matrices[lane];

    // An entity cannot take over a lane unless the last one has gone.
    for (std::uint32_t lane = 0; lane < lanes; ++lane)
        snapped |= static_cast<std::uint32_t>(old.generations[lane] == PosePage::vacant) << lane;
    each_row(0, snapped, [&](std::uint32_t lane) {
        page.snapped[lane] = tick;
        if ((gone >> lane & 1) != 0) page.generations[lane] = PosePage::vacant;
        if ((written >> lane & 1) != 0) page.generations[lane] = entities[rows[lane]].generation();
    });
    changes.snapped = snapped;
    entry.moved = written & ~snapped;
}

/// Other snapshots share the previous page, so a place where something moves gets a shifted copy.
void PoseWriter::shift_past(std::uint32_t place, PoseEntry& entry, const OriginShifted& shift) {
    PosePage* const shared = entry.previous;
    entry.previous = ::new (pages_->take()) PosePage(*shared);
    places_[place].own_past = true;
    each_row(0, entry.moved,
             [&](std::uint32_t lane) { entry.previous->matrices[lane] = {shifted(shared->matrices[lane], shift)}; });
    release(shared, place);
}

void PoseWriter::carry_descendants(Entity root, Snapshot& snapshot) {
    const std::optional<Pose> pose = snapshot.poses().find(root);
    if (!pose) return;
    const bool rests = pose->previous == pose->current;
    const glm::dmat4 back = rests ? glm::dmat4(1) : way_back(*pose);
    walk(root, [&](Entity entity) {
        Place& place = places_[entity.index() / lanes];
        PoseEntry& entry = snapshot.poses_[entity.index() / lanes];
        if (entity == root || (place.snapped & lane_bit(entity)) != 0) return true;
        entry.moved &= ~lane_bit(entity);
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
    entries_[slot] = &entries;
    entries.resize(places_.size());
    for (RowSet& missed : missed_) missed.grow(places_.size());
    catch_up(entries, slot);

    // Enough for any pace of the readers: each slot has two pages, and the last two written have one in common.
    for (const std::uint32_t place : changed_) places_in_use_ += places_[place].latest ? 0 : 1;
    pages_->reserve(places_in_use_ * (2 * missed_.size() - 1));
    for (const std::uint32_t place : changed_) {
        entries[place] = {pages_->take(), places_[place].latest};
        places_[place].latest = entries[place].current;
        // This slot too, which must come to rest when it is next written.
        for (RowSet& missed : missed_) missed.insert(place);
    }

    const auto tick = static_cast<std::uint32_t>(snapshot.tick());
    const auto tasks = static_cast<std::uint32_t>((changed_.size() + places_per_task - 1) / places_per_task);
    const bool shifts = shift.offset != glm::dvec3(0);
    const auto fill_some = [&](std::uint32_t task, unsigned /*worker*/) {
        const std::size_t end = std::min(changed_.size(), (std::size_t{task} + 1) * places_per_task);
        for (std::size_t index = std::size_t{task} * places_per_task; index < end; ++index) {
            fill(changed_[index], entries[changed_[index]], tick);
            if (shifts) discount(entries[changed_[index]], shift);
        }
    };
    if (workers && tasks > 2) {
        workers->parallel_for(tasks, fill_some);
    } else {
        for (std::uint32_t task = 0; task < tasks; ++task) fill_some(task, 0);
    }

    for (const std::uint32_t place : shifts ? changed_ : std::span<std::uint32_t>()) {
        if (entries[place].moved != 0) shift_past(place, entries[place], shift);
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
    for (const std::uint32_t place : changed_) places_[place] = {places_[place].latest};
    changed_.clear();
}

} // namespace orrery::detail
