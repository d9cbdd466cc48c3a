#pragma once

#include "pose_pages.h"

#include <orrery/scene/origin.h>
#include <orrery/snapshot/snapshot.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {

/// Keeps the poses of an exchange's snapshots. A *place* is the sixteen entity indices of one `PosePage`. Where
/// anything in a place changes, the snapshot gets a new page, and the page that was the latest is its previous one.
class PoseWriter {
public:
    PoseWriter(World& world, std::size_t slots);

    // These hold for the next `write`. A stale handle is ignored.
    void teleport(Entity root);
    void teleport_all();
    void cut(Entity root);

    /// `shift` leads from the origin of the last `write` to the present one.
    void write(Snapshot& snapshot, std::size_t slot, const OriginShifted& shift, WorkerPool* workers);

private:
    /// What the next `write` does in one place, with a bit for each lane.
    struct Place {
        PosePage* latest = nullptr;
        Row base = 0; ///< A written lane's row is this plus the lane, unless they are `scattered`.
        std::uint16_t written = 0;
        std::uint16_t gone = 0;
        std::uint16_t snapped = 0;
        bool scattered = false;
        bool own_past = false; ///< Its previous page is a copy that no other snapshot has.
    };

    /// The places among 64 whose entries the next `write` must touch.
    struct Block {
        std::uint32_t word;
        std::uint64_t stale;
        std::uint64_t changed; ///< These are stale too.
    };

    void grow(std::size_t places);
    Place& change(std::uint32_t place);
    template <class Visit>
    void walk(Entity root, Visit visit);
    void vacate(Entity entity);
    void review_suspensions();
    std::uint64_t leave_out_suspended(std::uint32_t word, std::uint64_t rows);
    void note_written(Row first, std::uint32_t count);
    void collect();
    std::size_t list_blocks(std::size_t slot);
    bool is_shown(const PosePage* page, std::uint32_t place) const;
    void write_blocks(std::span<const Block> blocks, std::span<PoseEntry> entries, std::uint32_t tick, bool streamed);
    void fill(std::uint32_t place, PoseEntry& entry, std::uint32_t tick, bool streamed);
    void shift_past(std::uint32_t place, PoseEntry& entry, const OriginShifted& shift);
    void carry_descendants(Entity root, Snapshot& snapshot);

    World& world_;
    Pool& pool_;
    Tracker written_;
    Tracker removed_;
    Pool& tags_; ///< Of `RenderingSuspended`.
    Tracker tagged_;
    Tracker untagged_;
    RowSet suspended_; ///< By entity index, as of when each was last written.
    std::shared_ptr<PosePages> pages_;
    std::vector<Place> places_;
    std::size_t places_in_use_ = 0;
    RowSet changed_; ///< By place.
    std::vector<Block> blocks_;
    std::vector<RowSet> missed_;                      ///< By slot: the places whose entries are out of date.
    std::vector<std::span<const PoseEntry>> entries_; ///< By slot.
    std::vector<Entity> cuts_;
    std::vector<Entity> open_;
    std::size_t indices_ = 0; ///< What `suspended_` has room for.
};

} // namespace orrery::detail
