#pragma once

#include "transfer.h"

#include <orrery/scene/suspended.h>
#include <orrery/streaming/detail/streaming_access.h>

#include <deque>

namespace orrery::detail {

/// The record of a cell and layer; null if it has none.
const CellRecord* find_record(const StreamingState& state, const CellKey& key);
/// Takes in a shift of the origin, so that it does not count as a move of every root.
void follow_origin(World& world);

/// Raises each problem once. Where a whole folder is missing they come faster than alerts may, so they wait their turn
/// rather than be dropped or trip the breaker.
class Problems {
public:
    void add(const std::string& problem);
    /// Once a tick.
    void raise(Alerts& alerts);
    /// Lets each be raised again.
    void forget() { known_.clear(); }

private:
    static constexpr std::uint32_t first_pause = 8;
    static constexpr std::uint32_t longest_pause = 1U << 16;

    std::set<std::string> known_;
    std::deque<std::string> waiting_;
    // In ticks. It doubles with each refusal, since a headless run can have any number of ticks in a second.
    std::uint32_t pause_ = first_pause;
    std::uint32_t pause_left_ = 0;
};

/// The system "orrery.stream_cells". All that it holds is a cache: made anew after a restore, it gives the same
/// results.
class Streamer {
public:
    explicit Streamer(World& world);
    ~Streamer();
    Streamer(const Streamer&) = delete;
    Streamer& operator=(const Streamer&) = delete;

    Result<> run(std::uint64_t tick, WorkerPool& workers, Events& events, Alerts& alerts, Writer<CellChanged> changes);
    /// Follows a restore, an opening or a closing, and asks again for what was being read. `tick` is the last to end.
    void sync(std::uint64_t tick);
    /// Whether it follows a streamed world.
    bool has_begun() const { return manifest_ != nullptr; }

private:
    struct CellCache {
        AnyAssetHold file;
        std::optional<CellAsset> read;
        std::uint32_t cursor = 0;
        /// Held for as long as the cell is loaded, which spares the store its search of the world.
        std::map<std::pair<std::string, TypeKey>, AnyAssetHold> assets;
        std::vector<Entity> roots; ///< Some may be repeated, or have left.
        std::size_t tidy = 0;      ///< How many at the front are in order.
    };

    struct Want {
        CellKey key;
        float distance;
        bool visible;
        bool ground;
        bool active;
    };

    /// A component that makes an entity fall.
    struct BodyType {
        Pool* pool;
        std::unique_ptr<Tracker> added;
        const SchemaField* kind; ///< Null if all of them do.
        std::int64_t dynamic;
    };

    /// Whose ground counts. `Early` passes over a layer that is `late` and has yet to come.
    enum class Layers : std::uint8_t { Early, All };

    // Which cells are wanted: plan.cpp

    void follow_sources();
    void plan();
    void want_cells(const StreamingSource& source, const glm::dvec3& position);
    void update_record(CellRecord& record, const Want* want);
    bool has_ground(CellCoord cell, Layers layers) const;
    bool has_ground_around(CellCoord cell, Layers layers) const;
    bool has_failed(CellCoord cell) const;
    /// Where the origin is to go, if the primary source has strayed from it.
    std::optional<glm::dvec3> next_origin() const;
    Result<> shift_to(const glm::dvec3& origin, Events& events, WorkerPool& workers);

    // Which cell an entity belongs to, and its tags: members.cpp

    void find_body_types();
    void review_changes();
    void notice(Entity entity);
    bool stays_as_it_is(Entity root, CellMember& member);
    void review(Entity entity);
    void release(Entity entity);
    void enlist(const CellKey& key, Entity root);
    const std::vector<Entity>& roots_of(const CellKey& key);
    bool is_body(Entity entity) const;
    bool falls(Entity entity) const;
    bool holds_what_falls(Entity root);
    /// Returns the size of the subtree if that changed a tag, and else 0.
    std::size_t retag(Entity root, const CellRecord& record);
    /// Keeps what belongs to no cell from falling where the ground is not in physics.
    void hold_loose_bodies();
    bool may_belong(Entity entity) const;
    std::uint64_t layer_of(Entity entity) const;

    // From wanted to loaded and back: streamer.cpp

    Result<> stream(WorkerPool& workers, Events& events, Writer<CellChanged> changes);
    void advance(std::size_t budget, Writer<CellChanged> changes);
    void read(CellRecord& record, std::uint32_t& reads);
    const CellFile* file_of(const CellKey& key) const;
    void request_file(const CellKey& key, std::uint32_t ticks);
    const Contents* contents_of(const CellKey& key);
    void each_asset(const CellKey& key, FunctionRef<void(const DetachedScene::Asset&)> visit);
    std::uint64_t request_asset(const CellKey& key, const DetachedScene::Asset& asset, std::uint32_t ticks);
    std::uint64_t bind_asset(const CellKey& key, const DetachedScene::Asset& asset);
    // These three return how many entities they have dealt with.
    std::size_t join(CellRecord& record, std::size_t budget);
    std::size_t tag(CellRecord& record, std::size_t budget);
    std::size_t unload(const CellRecord& record, std::size_t budget);
    void start_and_stop_bodies();
    void finish_tick(Writer<CellChanged> changes);

    World& world_;
    Transfer transfer_;
    std::shared_ptr<SchemaLoan> loan_;
    Pool& members_;
    Pool& streamed_;
    Pool& sources_;
    Pool& transforms_;
    Pool& matrices_;
    Pool& awaiting_;
    // These report more after a restore, so looking at an entity that has not changed must do nothing.
    Tracker moved_;
    Tracker marked_;
    Tracker unmarked_;
    std::vector<BodyType> body_types_;
    Events unheard_; // See `shift_to`.

    // Of the tick that is running.
    StreamingState* state_ = nullptr;
    Assets* assets_ = nullptr;
    StreamingSettings settings_;
    std::uint64_t tick_ = 0;

    std::shared_ptr<const CellManifest> manifest_;
    std::uint64_t epoch_ = 0;
    std::vector<std::uint64_t> layers_; // In the manifest's order.
    std::map<CellKey, CellCache> caches_;
    std::set<Entity> loose_; // At least all bodies that belong to no cell.
    Problems problems_;
    std::vector<Entity> to_review_;

    // Scratch.
    std::vector<PlannedSource> present_;
    std::vector<Want> wants_;
    std::vector<CellRecord> next_cells_;
    std::vector<CellRecord*> order_;
    std::vector<Entity> entities_;
    std::vector<Entity> subtree_;
};

} // namespace orrery::detail
