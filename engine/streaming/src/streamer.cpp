// A cell's way from being wanted to being whole, and back.

#include "streamer.h"

#include <orrery/assets/detail/ahead.h>
#include <orrery/assets/detail/asset_access.h>
#include <orrery/serialize/detail/packing.h>
#include <orrery/streaming/detail/streaming_access.h>

#include <ranges>

namespace orrery::detail {
namespace {

std::uint8_t pack_status(CellStatus status) {
    return static_cast<std::uint8_t>(static_cast<unsigned>(status.state) << 2 | (status.visible ? 2U : 0U) |
                                     (status.active ? 1U : 0U));
}

CellStatus unpack_status(std::uint8_t bits) {
    return {static_cast<CellState>(bits >> 2), (bits & 2) != 0, (bits & 1) != 0};
}

bool is_added(const DetachedScene::Asset& asset) {
    return asset.path.starts_with(AssetPaths::named);
}

} // namespace

CellStatus status_of(const CellRecord& record) {
    const CellState whole = record.failed ? CellState::Failed : CellState::Loaded;
    const CellState otherwise = record.stage == CellStage::Leaving ? CellState::Unloading : CellState::Loading;
    return {record.stage == CellStage::Whole ? whole : otherwise, record.shown, record.running};
}

void Problems::add(const std::string& problem) {
    if (known_.insert(problem).second) waiting_.push_back(problem);
}

void Problems::raise(Alerts& alerts) {
    if (pause_left_ > 0) --pause_left_;
    if (pause_left_ > 0) return;
    for (; !waiting_.empty(); waiting_.pop_front()) {
        const AlertReport before = alerts.report();
        alerts.raise(waiting_.front());
        const AlertReport after = alerts.report();
        if (after.raised == before.raised) return; // The tick is being run again, and nobody hears.
        if (after.dropped != before.dropped) {
            pause_left_ = std::exchange(pause_, std::min(2 * pause_, longest_pause));
            return;
        }
        pause_ = first_pause;
    }
}

Streamer::Streamer(World& world)
    : world_(world),
      transfer_(world),
      loan_(std::make_shared<SchemaLoan>(world.schemas())),
      members_(WorldAccess::pool<CellMember>(world)),
      streamed_(WorldAccess::pool<Streamed>(world)),
      sources_(WorldAccess::pool<StreamingSource>(world)),
      transforms_(WorldAccess::pool<Transform>(world)),
      matrices_(WorldAccess::pool<WorldTransform>(world)),
      awaiting_(WorldAccess::pool<AwaitingGround>(world)),
      moved_(matrices_, Tracker::Kind::Changed),
      marked_(streamed_, Tracker::Kind::Changed),
      unmarked_(streamed_, Tracker::Kind::Removed) {}

Streamer::~Streamer() {
    loan_->end();
}

void Streamer::sync(std::uint64_t tick) {
    state_ = &state_of(world_.resource<Streaming>());
    assets_ = &world_.resource<Assets>();
    if (manifest_ == state_->manifest && epoch_ == world_.epoch()) return;
    epoch_ = world_.epoch();
    if (std::exchange(manifest_, state_->manifest) != state_->manifest) {
        caches_.clear();
        problems_.forget();
        layers_.clear();
    }
    loose_.clear();
    to_review_.clear();
    if (!manifest_) return;
    if (layers_.empty()) {
        for (const std::string& name : manifest_->layers) layers_.push_back(hash_name(name));
        assets_->set_loader<CellAsset>([loan = loan_, folder = manifest_->path.parent_path()](LoadContext& context) {
            return Result<CellAsset>(loan->read_cell(context, folder));
        });
    }

    find_body_types();
    std::erase_if(caches_, [&](const auto& entry) { return !find_record(*state_, entry.first); });
    for (auto& [key, cache] : caches_) {
        cache.roots.clear();
        cache.tidy = 0;
        cache.cursor = 0;
    }
    for (Row row = 0; row < members_.rows(); ++row) {
        const Entity root = members_.entities()[row];
        caches_[members_.column<CellMember>()[row].key].roots.push_back(root);
        if (!streamed_.contains(root)) to_review_.push_back(root);
    }
    // What was there before the opening has been reported already, and passed over.
    for (Row row = 0; row < streamed_.rows(); ++row) {
        if (!members_.contains(streamed_.entities()[row])) to_review_.push_back(streamed_.entities()[row]);
    }
    for (const BodyType& type : body_types_) {
        std::copy_if(type.pool->entities(), type.pool->entities() + type.pool->rows(),
                     std::inserter(loose_, loose_.end()),
                     [&](Entity body) { return !members_.contains(root_of(world_, body)); });
    }

    for (const CellRecord& record : state_->cells) {
        const auto left =
            static_cast<std::uint32_t>(std::clamp<std::uint64_t>(record.due - std::min(record.due, tick), 1, ~0U));
        if (record.stage == CellStage::Reading) request_file(record.key, left);
        // A mesh must arrive before the entities that name it, or its arrival would give them other bounds.
        if (record.stage != CellStage::Fetching && record.stage != CellStage::Joining) continue;
        each_asset(record.key, [&](const DetachedScene::Asset& asset) { request_asset(record.key, asset, left); });
    }
}

Result<> Streamer::run(std::uint64_t tick, WorkerPool& workers, Events& events, Alerts& alerts,
                       Writer<CellChanged> changes) {
    const StreamingState& state = state_of(world_.resource<Streaming>());
    if (state.ledger && !world_.scene_name(state.scene)) close_streamed_world(world_);
    tick_ = tick;
    settings_ = world_.resource<StreamingSettings>();
    sync(tick - 1);
    if (manifest_) world_.propagate(&workers);
    for (Tracker* const tracker : {&moved_, &marked_, &unmarked_}) tracker->latch();
    for (const BodyType& type : body_types_) type.added->latch();
    Result<> streamed = manifest_ ? stream(workers, events, changes) : Result<>{};
    problems_.raise(alerts);
    return streamed;
}

Result<> Streamer::stream(WorkerPool& workers, Events& events, Writer<CellChanged> changes) {
    for (const std::string& warning : std::exchange(state_->warnings, {})) problems_.add(warning);
    follow_origin(world_);
    follow_sources();
    review_changes();
    // A shift is work enough for one tick, and what joined just before it would be placed with the old precision.
    const std::optional<glm::dvec3> origin = next_origin();
    if (state_->busy) advance(origin ? 0 : std::max(settings_.entities_per_tick, 1U), changes);
    hold_loose_bodies();
    return origin ? shift_to(*origin, events, workers) : Result<>{};
}

void Streamer::advance(std::size_t budget, Writer<CellChanged> changes) {
    order_.clear();
    for (CellRecord& record : state_->cells) {
        if (record.stage != CellStage::Whole || !record.tagged) order_.push_back(&record);
    }
    std::ranges::sort(order_, {}, [](const CellRecord* record) { return std::pair(record->distance, record->key); });
    std::uint32_t reads = std::max(settings_.reads_per_tick, 1U);
    for (CellRecord* const record : order_) read(*record, reads);

    std::size_t left = budget;
    const auto spend = [&](std::size_t entities) { left -= std::min(left, entities); };
    const auto unload_furthest = [&] {
        for (const CellRecord* const record : order_ | std::views::reverse) {
            if (record->stage == CellStage::Leaving && left > 0) spend(unload(*record, left));
        }
    };
    // They take turns to go first. Else memory would grow for as long as the sources outran the budget, or a player
    // would wait for the ground until all that lies behind had been stored.
    if (tick_ % 2 == 0) unload_furthest();
    bool has_joined = false;
    for (CellRecord* const record : order_) {
        if (record->stage == CellStage::Joining && left > 0) {
            const std::size_t joined = join(*record, left);
            has_joined = has_joined || joined > 0;
            spend(joined);
        }
        if (record->stage != CellStage::Leaving && !record->tagged && left > 0) spend(tag(*record, left));
        if (record->stage != CellStage::Whole || !record->tagged) continue;
        record->shown = record->visible;
        record->solid = record->ground;
    }
    // Hooks may have moved or adopted what is leaving, and only the next tick will see that.
    if (tick_ % 2 != 0 && !has_joined) unload_furthest();
    start_and_stop_bodies();
    finish_tick(changes);
}

// No step ends before its tick, so it does not matter whether the store still had the asset.
void Streamer::read(CellRecord& record, std::uint32_t& reads) {
    const CellKey& key = record.key;
    const std::uint32_t ticks = std::max(settings_.read_ticks, 1U);
    if (record.stage == CellStage::Queued) {
        if (file_of(key) && reads == 0) return;
        record.stage = CellStage::Reading;
        record.due = tick_;
        if (file_of(key)) {
            --reads;
            record.due += ticks;
            request_file(key, ticks);
        }
    }
    if (record.stage == CellStage::Reading) {
        if (tick_ < record.due || !has_arrived(*assets_, caches_[key].file.bits())) return;
        record.stage = CellStage::Fetching;
        each_asset(key, [&](const DetachedScene::Asset& asset) {
            record.due = tick_ + ticks;
            request_asset(key, asset, ticks);
        });
    }
    if (record.stage == CellStage::Fetching && tick_ >= record.due) {
        bool waits = false;
        each_asset(key, [&](const DetachedScene::Asset& asset) {
            waits = waits || !has_arrived(*assets_, request_asset(key, asset, 1));
        });
        if (!waits) record.stage = CellStage::Joining;
    }
}

const CellFile* Streamer::file_of(const CellKey& key) const {
    return manifest_->find(key.cell,
                           static_cast<std::uint32_t>(std::ranges::find(layers_, key.layer) - layers_.begin()));
}

void Streamer::request_file(const CellKey& key, std::uint32_t ticks) {
    if (const CellFile* const file = file_of(key))
        caches_[key].file = request_ahead(*assets_, manifest_->locate(file->path), type_key<CellAsset>, ticks, true);
}

/// Blocks only after a restore.
const Contents* Streamer::contents_of(const CellKey& key) {
    if (!file_of(key)) return nullptr;
    CellCache& cache = caches_[key];
    if (!cache.read) {
        if (!cache.file) request_file(key, 1);
        const Handle<CellAsset> handle(cache.file.bits());
        if (assets_->state(handle) == LoadState::Loading) finish_load(*assets_, handle.bits());
        const CellAsset* const asset = assets_->get(handle);
        cache.read = asset ? *asset : CellAsset{nullptr, assets_->error(handle)};
    }
    return cache.read->contents.get();
}

/// Those that come from files.
void Streamer::each_asset(const CellKey& key, FunctionRef<void(const DetachedScene::Asset&)> visit) {
    const auto visit_all = [&](std::span<const DetachedScene::Asset> assets) {
        for (const DetachedScene::Asset& asset : assets) {
            if (!is_added(asset)) visit(asset);
        }
    };
    if (const Contents* const contents = contents_of(key)) visit_all(contents->scene.assets);
    for (const auto& parcel : state_->ledger->parcels(key)) visit_all(parcel->assets);
}

std::uint64_t Streamer::request_asset(const CellKey& key, const DetachedScene::Asset& asset, std::uint32_t ticks) {
    AnyAssetHold& hold = caches_[key].assets[{asset.path, asset.type}];
    // One that is on its way may have been asked for, with a later tick, in a future that a restore has given up.
    if (const LoadState state = assets_->state(hold.bits()); state == LoadState::Absent || state == LoadState::Loading)
        hold = request_ahead(*assets_, asset.path, asset.type, ticks);
    return hold.bits();
}

/// An entity joins without an asset that cannot be had, rather than be lost with all that happened to it.
std::uint64_t Streamer::bind_asset(const CellKey& key, const DetachedScene::Asset& asset) {
    if (is_added(asset)) {
        const Result<std::uint64_t> bits =
            AssetAccess::find(*assets_, asset.path.substr(AssetPaths::named.size()), asset.type);
        if (!bits) problems_.add("a cell lacks an asset: " + bits.error().message);
        return bits ? *bits : Handle<void>{}.bits();
    }
    const std::uint64_t bits = request_asset(key, asset, 1);
    if (assets_->state(bits) == LoadState::Loading) finish_load(*assets_, bits);
    if (assets_->state(bits) == LoadState::Failed) problems_.add(assets_->error(bits));
    return bits;
}

std::size_t Streamer::join(CellRecord& record, std::size_t budget) {
    const Contents* const authored = contents_of(record.key);
    CellCache& cache = caches_[record.key];
    if (!authored && cache.read) {
        record.failed = true;
        problems_.add(cache.read->error);
    }
    if (authored && cache.cursor == 0) {
        for (const std::string& warning : authored->scene.warnings) problems_.add(warning);
    }
    const auto bind = [&](const DetachedScene::Asset& asset) { return bind_asset(record.key, asset); };
    const Transfer::Outcome joined = transfer_.join(*state_, record.key, {authored, cache.cursor, bind}, budget);
    for (const std::string& problem : joined.problems) problems_.add(problem);
    record.failed = record.failed || joined.failed;
    for (const Entity root : joined.roots) {
        enlist(record.key, root);
        retag(root, record);
    }
    if (joined.finished) {
        record.stage = CellStage::Whole;
        cache.file = {};
        cache.read.reset();
        cache.cursor = 0;
    }
    return joined.entities;
}

std::size_t Streamer::tag(CellRecord& record, std::size_t budget) {
    std::size_t entities = 0;
    for (const Entity root : roots_of(record.key)) {
        if (entities >= budget) return entities;
        entities += retag(root, record);
    }
    record.tagged = true;
    return entities;
}

std::size_t Streamer::unload(const CellRecord& record, std::size_t budget) {
    const std::vector<Entity>& roots = roots_of(record.key);
    if (roots.empty()) return 0;
    const Transfer::Outcome unloaded = transfer_.unload(*state_, record.key, roots, budget);
    for (const std::string& problem : unloaded.problems) problems_.add(problem);
    for (const Entity root : unloaded.roots) {
        world_.remove<Streamed>(root);
        release(root);
    }
    return unloaded.entities;
}

// Outside the budget: ground that has begun to go must carry nothing, and half a stack would fall through the rest.
void Streamer::start_and_stop_bodies() {
    for (CellRecord& record : state_->cells) {
        const CellCoord cell = record.key.cell;
        const bool runs = record.active && record.solid && !record.failed && !has_failed(cell) &&
                          has_ground_around(cell, record.running ? Layers::Early : Layers::All);
        if (std::exchange(record.running, runs) == runs) continue;
        for (const Entity root : roots_of(record.key)) {
            if (runs) {
                world_.remove<PhysicsSuspended>(root);
            } else if (holds_what_falls(root)) {
                world_.add(root, PhysicsSuspended{});
            }
        }
    }
}

void Streamer::finish_tick(Writer<CellChanged> changes) {
    state_->busy = false;
    std::size_t kept = 0;
    for (CellRecord& record : state_->cells) {
        const bool gone = record.stage == CellStage::Leaving && roots_of(record.key).empty();
        const CellStatus status = gone ? CellStatus{} : status_of(record);
        const std::uint8_t before = std::exchange(record.reported, pack_status(status));
        if (before != record.reported) changes.send({record.key.cell, record.key.layer, unpack_status(before), status});
        if (gone) {
            caches_.erase(record.key);
            continue;
        }
        state_->busy = state_->busy || record.stage != CellStage::Whole || !record.tagged;
        state_->cells[kept++] = record;
    }
    state_->cells.resize(kept);

    for (PlannedSource& source : state_->sources) {
        source.ready = std::ranges::all_of(state_->cells, [&](const CellRecord& record) {
            return !record.active || record.running ||
                   manifest_->grid.distance(record.key.cell, source.position) > source.active ||
                   has_ground_around(record.key.cell, Layers::All);
        });
    }
}

} // namespace orrery::detail
