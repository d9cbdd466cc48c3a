#pragma once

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

    void write(Snapshot& snapshot, std::size_t slot, WorkerPool* workers);

private:
    class Pages;

    /// What the next `write` does in one place, with a bit for each lane.
    struct Place {
        PosePage* latest = nullptr;
        std::uint32_t written = 0;
        std::uint32_t gone = 0;
        std::uint32_t snapped = 0;
        bool listed = false;   ///< It is in `changed_`.
        bool own_past = false; ///< Its previous page is a copy that no other snapshot has.
    };

    Place& change(std::uint32_t place);
    template <class Visit>
    void walk(Entity root, Visit visit);
    void collect();
    void catch_up(std::vector<PoseEntry>& entries, std::size_t slot);
    void release(PosePage* page, std::uint32_t place);
    void fill(std::uint32_t place, PoseEntry& entry, std::uint32_t tick);
    void carry_descendants(Entity root, Snapshot& snapshot);

    World& world_;
    Pool& pool_;
    Tracker written_;
    Tracker removed_;
    std::shared_ptr<Pages> pages_;
    std::vector<Place> places_;
    std::size_t places_in_use_ = 0;
    std::vector<std::uint32_t> changed_;
    std::vector<Row> rows_;                              ///< By entity index, for the lanes that are `written`.
    std::vector<RowSet> missed_;                         ///< By slot: the places whose entries are out of date.
    std::vector<const std::vector<PoseEntry>*> entries_; ///< Of each slot that has been written.
    std::vector<Entity> cuts_;
    std::vector<Entity> open_;
};

} // namespace orrery::detail
