// The public face of streaming, its schemas, and its part in a save.

#include "cell_folder.h"
#include "streamer.h"

#include <orrery/assets/detail/asset_access.h>
#include <orrery/scene/detail/saving.h>
#include <orrery/scene/model.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/scene_files.h>
#include <orrery/streaming/detail/streaming_access.h>
#include <orrery/world/detail/ended_ids.h>

namespace orrery {
namespace {

using detail::Ledger;
using detail::state_of;
using detail::StreamingState;

/// An asset for the length of a save or a load, so that the manifest is found again as any other file of a save is.
struct SavedManifest {
    CellManifest manifest;
};

struct SavedParcel {
    detail::CellKey key;
    std::vector<SoftRef> ids;
    std::vector<std::uint8_t> bytes;
};

/// A resource for as long, with the transient parts of the state.
struct SavedCells {
    Handle<SavedManifest> manifest;
    std::vector<SavedParcel> parcels;
    std::vector<SoftRef> destroyed;
};

void add_public_schemas(Schemas& schemas) {
    constexpr FieldAttributes not_negative{.min = 0};
    schemas.add<StreamingSource>("orrery.StreamingSource")
        .field(1, "load_radius", &StreamingSource::load_radius, not_negative)
        .field(2, "visible_radius", &StreamingSource::visible_radius, not_negative)
        .field(3, "active_radius", &StreamingSource::active_radius, not_negative)
        .field(4, "hysteresis", &StreamingSource::hysteresis, not_negative)
        .field(5, "layers", &StreamingSource::layers)
        .field(6, "primary", &StreamingSource::primary);
    schemas.add<Streamed>("orrery.Streamed").field(1, "layer", &Streamed::layer);
    schemas.add<StreamingSettings>("orrery.StreamingSettings")
        .field(1, "entities_per_tick", &StreamingSettings::entities_per_tick, {.min = 1})
        .field(2, "reads_per_tick", &StreamingSettings::reads_per_tick, {.min = 1})
        .field(3, "read_ticks", &StreamingSettings::read_ticks, {.min = 1})
        .field(4, "shift_distance", &StreamingSettings::shift_distance, not_negative);
    schemas.add<CellCoord>("orrery.CellCoord").field(1, "x", &CellCoord::x).field(2, "z", &CellCoord::z);
    schemas.add<CellState>("orrery.CellState")
        .enumerator("Unloaded", CellState::Unloaded)
        .enumerator("Loading", CellState::Loading)
        .enumerator("Loaded", CellState::Loaded)
        .enumerator("Failed", CellState::Failed)
        .enumerator("Unloading", CellState::Unloading);
    schemas.add<CellStatus>("orrery.CellStatus")
        .field(1, "state", &CellStatus::state)
        .field(2, "visible", &CellStatus::visible)
        .field(3, "active", &CellStatus::active);
    schemas.add<CellChanged>("orrery.CellChanged")
        .field(1, "cell", &CellChanged::cell)
        .field(2, "layer", &CellChanged::layer)
        .field(3, "before", &CellChanged::before)
        .field(4, "after", &CellChanged::after);
}

void add_own_schemas(Schemas& schemas) {
    using detail::CellKey, detail::CellMember, detail::CellRecord, detail::CellStage, detail::PlannedSource;
    constexpr FieldAttributes read_only{.read_only = true};
    schemas.add<CellKey>("orrery.CellKey").field(1, "cell", &CellKey::cell).field(2, "layer", &CellKey::layer);
    schemas.add<CellMember>("orrery.CellMember")
        .field(1, "key", &CellMember::key, read_only)
        .field(2, "self", &CellMember::self, read_only)
        .field(3, "place", &CellMember::place, read_only)
        .field(4, "seen", &CellMember::seen, read_only)
        .field(5, "fingerprint", &CellMember::fingerprint, read_only);
    schemas.add<detail::AwaitingGround>("orrery.AwaitingGround");
    schemas.add<CellStage>("orrery.CellStage")
        .enumerator("Queued", CellStage::Queued)
        .enumerator("Reading", CellStage::Reading)
        .enumerator("Fetching", CellStage::Fetching)
        .enumerator("Joining", CellStage::Joining)
        .enumerator("Whole", CellStage::Whole)
        .enumerator("Leaving", CellStage::Leaving);
    schemas.add<CellRecord>("orrery.CellRecord")
        .field(1, "key", &CellRecord::key)
        .field(2, "stage", &CellRecord::stage)
        .field(3, "failed", &CellRecord::failed)
        .field(4, "due", &CellRecord::due)
        .field(5, "distance", &CellRecord::distance)
        .field(6, "visible", &CellRecord::visible)
        .field(7, "ground", &CellRecord::ground)
        .field(8, "active", &CellRecord::active)
        .field(9, "late", &CellRecord::late)
        .field(10, "tagged", &CellRecord::tagged)
        .field(11, "shown", &CellRecord::shown)
        .field(12, "solid", &CellRecord::solid)
        .field(13, "running", &CellRecord::running)
        .field(14, "reported", &CellRecord::reported);
    schemas.add<PlannedSource>("orrery.PlannedSource")
        .field(1, "entity", &PlannedSource::entity)
        .field(2, "position", &PlannedSource::position)
        .field(3, "wishes", &PlannedSource::wishes)
        .field(4, "active", &PlannedSource::active)
        .field(5, "ready", &PlannedSource::ready);
    schemas.add<StreamingState>("orrery.StreamingState")
        .field(1, "cell_size", &StreamingState::cell_size)
        .field(2, "scene", &StreamingState::scene)
        .field(3, "origin", &StreamingState::origin)
        .field(4, "persistent", &StreamingState::persistent)
        .field(5, "layers_off", &StreamingState::layers_off)
        .field(6, "cells", &StreamingState::cells)
        .field(7, "sources", &StreamingState::sources)
        .field(8, "carriers", &StreamingState::carriers)
        .field(9, "replan", &StreamingState::replan)
        .field(10, "busy", &StreamingState::busy)
        .field(11, "ledger_digest", &StreamingState::ledger_digest);
    schemas.add<Streaming>("orrery.Streaming").field(1, "state", detail::StreamingAccess::member, read_only);
    schemas.add<SavedParcel>("orrery.SavedParcel")
        .field(1, "key", &SavedParcel::key)
        .field(2, "ids", &SavedParcel::ids)
        .field(3, "bytes", &SavedParcel::bytes);
    schemas.add<SavedCells>("orrery.SavedCells")
        .field(1, "manifest", &SavedCells::manifest)
        .field(2, "parcels", &SavedCells::parcels)
        .field(3, "destroyed", &SavedCells::destroyed);
}

void drop_saved_cells(World& world) {
    world.resource<Assets>().remove(world.resource<SavedCells>().manifest);
    world.remove_resource<SavedCells>();
}

void store(World& world, std::string& bytes) {
    const StreamingState& state = state_of(world.resource<Streaming>());
    if (!state.ledger) return;
    bytes = "open";
    auto* const saving = world.find_resource<detail::Saving>();
    if (!saving) return;

    SavedCells saved{.destroyed = state.ledger->destroyed()};
    state.ledger->each_parcel([&](const detail::CellKey& key, const detail::Parcel& parcel) {
        saved.parcels.push_back({key, parcel.ids, parcel.bytes});
    });
    // A manifest that has gone missing must not keep the player from saving.
    for (const bool may_fail : {false, true}) {
        if (state.manifest_path.empty() || saved.manifest) break;
        const Result<std::uint64_t> bits = detail::AssetAccess::load(world.resource<Assets>(), state.manifest_path,
                                                                     type_key<SavedManifest>, {}, may_fail);
        if (bits) saved.manifest = Handle<SavedManifest>(*bits);
    }
    saving->afterwards.emplace_back([&world] { drop_saved_cells(world); });
    world.set_resource(std::move(saved));
}

/// Streaming searches these lists by halves, and counts on from a cell to its neighbours.
Result<> check_saved_state(World& world, const StreamingState& state) {
    const auto is_on_grid = [](const auto& item) {
        // The ground around the outermost cells has records too.
        const auto fits = [](std::int64_t number) { return std::abs(number) <= CellCoord::limit + 1; };
        return fits(item.key.cell.x) && fits(item.key.cell.z);
    };
    detail::Pool& members = detail::WorldAccess::pool<detail::CellMember>(world);
    if (!std::ranges::all_of(state.cells, is_on_grid) ||
        !std::ranges::all_of(std::span(members.column<detail::CellMember>(), members.rows()), is_on_grid)) {
        return Error{"it has a cell that lies beyond the grid"};
    }
    if (std::ranges::any_of(state.cells, [](const auto& record) { return record.stage > detail::CellStage::Leaving; }))
        return Error{"it has a cell at an unknown stage"};
    if (std::ranges::adjacent_find(state.cells, std::greater_equal(), &detail::CellRecord::key) != state.cells.end() ||
        !std::ranges::is_sorted(state.layers_off) || !std::ranges::is_sorted(state.carriers)) {
        return Error{"its cells, layers or sources are out of order"};
    }
    return {};
}

/// On failure the changes are kept for the next save, and nothing is streamed.
Result<> take_saved_cells(World& world, StreamingState& state, SavedCells& saved) {
    const Assets& assets = world.resource<Assets>();
    state.ledger = nullptr;
    state.manifest = nullptr;
    state.manifest_path = detail::AssetAccess::source(assets, saved.manifest.bits()).file;
    write_ledger(state, [&](Ledger& ledger) {
        for (SavedParcel& stored : saved.parcels) {
            detail::Parcel parcel{std::move(stored.bytes), std::move(stored.ids), {}};
            // One that cannot be decoded is reported when its cell loads.
            if (Result<detail::DetachedScene> scene = decode_parcel(parcel, assets.root(), world.schemas()))
                parcel.assets = std::move(scene->assets);
            ledger.put(stored.key, std::make_shared<const detail::Parcel>(std::move(parcel)));
        }
        for (const SoftRef entity : saved.destroyed) ledger.set_fate(entity.id, Ledger::Fate::Destroyed);
    });
    const SavedManifest* const found = assets.get(saved.manifest);
    if (!found) return Error{"its manifest cannot be read: " + assets.error(saved.manifest)};
    if (found->manifest.grid.cell_size != state.cell_size)
        return Error{found->manifest.path.string() + ": its cells are of another size than when the game was saved"};
    if (Result<> sound = check_saved_state(world, state); !sound) return sound;
    state.manifest = std::make_shared<const CellManifest>(found->manifest);
    return {};
}

Result<> restore(World& world, std::string_view bytes) {
    if (!world.find_resource<Streaming>()) world.emplace_resource<Streaming>();
    if (!world.find_resource<StreamingSettings>()) world.emplace_resource<StreamingSettings>();
    StreamingState& state = state_of(world.resource<Streaming>());
    if (auto* const saved = world.find_resource<SavedCells>()) {
        Result<> taken = take_saved_cells(world, state, *saved);
        drop_saved_cells(world);
        return taken;
    }
    if (state.cell_size > 0 && !state.ledger) return Error{"the save lacks its cells; write it with save_simulation"};
    if (bytes.empty() && state.ledger) {
        // A scene was loaded, or a save from a program without streaming, in which these handles mean something else.
        state.persistent.clear();
        close_streamed_world(world);
    }
    return {};
}

void install(Schedule& schedule) {
    schedule.add_plugin(scene_plugin());
    World& world = schedule.world();
    add_public_schemas(world.schemas());
    add_own_schemas(world.schemas());
    detail::add_placement_schema(world.schemas());
    world.emplace_resource<Streaming>();
    if (!world.find_resource<StreamingSettings>()) world.emplace_resource<StreamingSettings>();
    world.resource<Assets>().set_loader<SavedManifest>([](LoadContext& context) -> Result<SavedManifest> {
        Result<CellManifest> manifest = CellManifest::read(context.path());
        if (!manifest) return manifest.error();
        return SavedManifest{*std::move(manifest)};
    });
    detail::exchange_ended_id_hook(world, [&world](PersistentId id) {
        auto* const streaming = world.find_resource<Streaming>();
        // An entity can have borrowed the id of one that is stored.
        if (!streaming || !state_of(*streaming).ledger || state_of(*streaming).ledger->fate(id) != Ledger::Fate::None)
            return;
        write_ledger(state_of(*streaming), [&](Ledger& ledger) { ledger.set_fate(id, Ledger::Fate::Destroyed); });
    });
    schedule.events().on<OriginShifted>([&world](const OriginShifted&) { detail::follow_origin(world); });

    const auto streamer = std::make_shared<detail::Streamer>(world);
    // Before any I/O thread reads the schemas, since the first save would add to them.
    const auto complete_schemas = [streamer, &schedule](const World& target) {
        if (!streamer->has_begun() && target.resource<Streaming>().is_open()) detail::add_save_schemas(schedule);
    };
    const auto stream = [streamer, complete_schemas](World& target, WorkerPool& workers, const Time& time,
                                                     Events& events, Alerts& alerts, Writer<CellChanged> changes) {
        complete_schemas(target);
        return streamer->run(time.tick, workers, events, alerts, changes);
    };
    schedule.add_system("orrery.stream_cells", stream).in(schedule.add_phase_before(Phase::Physics, "Streaming"));
    const auto resume = [streamer, complete_schemas, &schedule](World& target, std::string_view bytes) {
        Result<> restored = restore(target, bytes);
        complete_schemas(target);
        streamer->sync(schedule.ticks());
        return restored;
    };
    schedule.add_plugin_state({"orrery.streaming", store, resume});
}

bool is_where_planned(const World& world, Entity source) {
    const StreamingState& state = state_of(world.resource<Streaming>());
    const auto planned = std::ranges::find(state.sources, source, &detail::PlannedSource::entity);
    if (planned == state.sources.end()) return false;
    const glm::dvec3 position = world_origin(world).to_absolute(world.compute_world_transform(source).position());
    const glm::dvec3 way = position - planned->position;
    return std::max(std::abs(way.x), std::abs(way.z)) <= state.cell_size / 4;
}

} // namespace

CellCoord Streaming::cell_at(glm::vec3 position) const {
    return is_open() ? state_.manifest->grid.cell_at(state_.origin + glm::dvec3(position)) : CellCoord{};
}

CellStatus Streaming::status(CellCoord cell, std::string_view layer) const {
    const detail::CellRecord* const record = find_record(state_, {cell, hash_name(layer)});
    return record ? status_of(*record) : CellStatus{};
}

bool Streaming::ready(Entity source) const {
    const auto found = std::ranges::find(state_.sources, source, &detail::PlannedSource::entity);
    return found != state_.sources.end() && found->ready;
}

Whereabouts Streaming::whereabouts(const Entities& entities, SoftRef reference) const {
    if (entities.resolve(reference)) return Whereabouts::Loaded;
    const bool destroyed =
        !reference || (state_.ledger && state_.ledger->fate(reference.id) == Ledger::Fate::Destroyed);
    return destroyed ? Whereabouts::Destroyed : Whereabouts::NotLoaded;
}

bool Streaming::set_layer_enabled(std::string_view layer, bool enabled) {
    if (!is_open() || !state_.manifest->find_layer(layer)) return false;
    const std::uint64_t key = hash_name(layer);
    const auto place = std::ranges::lower_bound(state_.layers_off, key);
    if (enabled == (place == state_.layers_off.end() || *place != key)) return true;
    if (enabled) {
        state_.layers_off.erase(place);
    } else {
        state_.layers_off.insert(place, key);
    }
    state_.replan = state_.busy = true;
    return true;
}

std::size_t Streaming::stored_entities() const {
    return state_.ledger ? state_.ledger->stored_entities() : 0;
}

Plugin streaming_plugin() {
    return {"orrery.streaming", install};
}

Result<> open_streamed_world(World& world, const std::filesystem::path& path) {
    ORRERY_CHECK(world.find_resource<Streaming>(), "add streaming_plugin() before opening a streamed world");
    Result<CellManifest> manifest = CellManifest::read(world.resource<Assets>().root() / path);
    if (!manifest) return manifest.error();
    std::optional<SceneFile> persistent;
    if (!manifest->persistent.empty()) {
        Result<SceneFile> file = SceneFile::read(manifest->locate(manifest->persistent), world.schemas());
        if (!file) return file.error();
        // What is open must go first, so that the ids are free, and should stay if this cannot be added.
        if (world.resource<Streaming>().is_open()) {
            if (const auto scene = detail::detach_scene(*file, world.schemas(), 0); !scene) return scene.error();
        }
        persistent = *std::move(file);
    }
    close_streamed_world(world);

    StreamingState state{.cell_size = manifest->grid.cell_size,
                         .scene = world.current_scene(),
                         .origin = world_origin(world).position,
                         .replan = true,
                         .busy = true,
                         .manifest = std::make_shared<const CellManifest>(*std::move(manifest)),
                         .ledger = std::make_shared<Ledger>()};
    state.manifest_path = state.manifest->path;
    if (persistent) {
        Result<AddedScene> added = add_scene(world, *persistent);
        if (!added) return added.error();
        state.warnings = std::move(added->warnings);
        if (added->new_ids) {
            state.warnings.push_back(persistent->path().string() + ": an entity in the world has one of its ids, so " +
                                     "all of its entities have new ones, and no soft reference leads to them");
        }
        for (const Entity root : added->roots) {
            if (!world.move_to_scene(root, state.scene)) continue; // Its hook has ended it, or given it a parent.
            if (const Edit<Transform> transform = world.edit<Transform>(root))
                transform->position = glm::vec3(glm::dvec3(transform->position) - state.origin);
            state.persistent.push_back(root);
        }
        if (Result<> emptied = world.unload_scene(added->scene); !emptied) return emptied;
    }
    // The run that wrote the cells may have drawn their ids from the sequence that this one would.
    world.salt_ids(hash_name("orrery.Streaming"));
    state_of(world.resource<Streaming>()) = std::move(state);
    return {};
}

void close_streamed_world(World& world) {
    auto* const streaming = world.find_resource<Streaming>();
    if (!streaming || state_of(*streaming).cell_size == 0) return;
    std::vector<Entity> doomed = std::exchange(state_of(*streaming), {}).persistent;
    const auto holders = [&](const detail::Pool& pool) {
        return std::vector(pool.entities(), pool.entities() + pool.rows());
    };
    for (const Entity root : holders(detail::WorldAccess::pool<detail::CellMember>(world))) {
        // It may have left its cell since the last tick.
        if (world.has<Streamed>(root) && !world.parent(root)) {
            doomed.push_back(root);
            continue;
        }
        world.remove<detail::CellMember>(root);
        world.remove<RenderingSuspended>(root);
        world.remove<PhysicsSuspended>(root);
    }
    for (const Entity body : holders(detail::WorldAccess::pool<detail::AwaitingGround>(world))) {
        world.remove<detail::AwaitingGround>(body);
        world.remove<PhysicsSuspended>(body);
    }
    world.destroy(doomed);
}

Task<Entity> when_loaded(AsyncWorld world, SoftRef reference) {
    while (true) {
        if (const Entity target = world.read().resolve(reference)) co_return target;
        if (world.read().resource<Streaming>().whereabouts(Entities(world.read()), reference) == Whereabouts::Destroyed)
            co_await world.fail("the entity \"" + to_string(reference.id) + "\" has been destroyed");
        co_await world.ticks(1);
    }
}

Task<> when_ground_ready(AsyncWorld world, Entity source) {
    while (true) {
        co_await world.ticks(1);
        if (!world.read().has<StreamingSource>(source))
            co_await world.fail("entity " + to_string(source) + " has ended, or has no StreamingSource");
        if (world.read().resource<Streaming>().ready(source) && is_where_planned(world.read(), source)) co_return;
    }
}

} // namespace orrery
