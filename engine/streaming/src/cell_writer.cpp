#include <orrery/streaming/cell_writer.h>

#include "cell_folder.h"

#include <orrery/core/detail/nearest_name.h>
#include <orrery/core/hash.h>
#include <orrery/core/random.h>
#include <orrery/scene/detail/capture_subtrees.h>
#include <orrery/serialize/detail/paths.h>

#include <unordered_map>
#include <unordered_set>

namespace orrery {
namespace {

using Slot = detail::CellFolder::Slot;

constexpr std::string_view closed = "a CellWriter cannot be used after finish(); open another";

Result<> check_roots(const World& world, std::span<const Entity> roots) {
    std::unordered_set<Entity> seen;
    for (const Entity root : roots) {
        const char* const fault = !world.alive(root)          ? " has ended"
                                  : world.parent(root)        ? " is not a root"
                                  : !seen.insert(root).second ? " is listed twice"
                                                              : nullptr;
        if (fault) return Error{"entity " + to_string(root) + fault};
    }
    return {};
}

} // namespace

struct CellWriter::State {
    Result<SaveReport> write(World& world, const Slot& slot, std::span<const Entity> roots,
                             const SaveSceneOptions& options);

    detail::CellFolder folder;
    /// The ids that entities came with.
    std::unordered_map<PersistentId, Slot> chosen;
    /// Those given here are 62 random bits, and come again only if their entity is written again. So they are
    /// forgotten once it has ended, and memory does not grow with the world.
    std::unordered_map<PersistentId, Slot> living;
    std::size_t sweep_at = 0;
};

Result<SaveReport> CellWriter::State::write(World& world, const Slot& slot, std::span<const Entity> roots,
                                            const SaveSceneOptions& options) {
    const std::filesystem::path path = folder.destination(slot);
    if (const Result<> checked = check_roots(world, roots); !checked) return detail::in_file(path, checked.error());
    if (roots.empty() && options.resources.empty()) return SaveReport{};

    std::vector<Entity> entities(roots.begin(), roots.end());
    for (std::size_t next = 0; next < entities.size(); ++next)
        std::ranges::copy(world.children(entities[next]), std::back_inserter(entities));
    RandomStream scope(slot ? hash_name(folder.manifest().layers[slot->second]) : 0);
    if (slot) scope = scope.fork(std::uint64_t(slot->first.x)).fork(std::uint64_t(slot->first.z));
    const std::uint64_t salt = scope.bits();

    std::vector<PersistentId> brought;
    for (const Entity entity : entities) {
        const auto* const id = world.get<PersistentId>(entity);
        if (!id) continue;
        const auto& record = chosen.contains(*id) ? chosen : living;
        if (const auto earlier = record.find(*id); earlier != record.end() && earlier->second != slot) {
            return detail::in_file(path,
                                   {"the id \"" + to_string(*id) + "\" is already in " +
                                    folder.destination(earlier->second).filename().string() +
                                    "; give each file entities of its own, from one world or with ids of your choice"});
        }
        brought.push_back(*id);
    }
    std::vector<PersistentId> given;
    for (std::size_t place = 0; place < entities.size(); ++place) {
        if (world.has<PersistentId>(entities[place])) continue;
        PersistentId id = PersistentId::derive(salt, place);
        while (!world.identify(entities[place], id)) id = PersistentId::derive(id.bits(), place);
        given.push_back(id);
    }

    SaveReport saved;
    Result<detail::SceneData> data = detail::capture_subtrees(world, roots, path, options, saved);
    if (!data) return detail::in_file(path, data.error());
    if (saved.outside_references > 0) {
        return detail::in_file(path, {std::to_string(saved.outside_references) +
                                      " of its Entity fields lead outside it, and would be lost; use a SoftRef"});
    }
    if (const Result<> written = folder.write(slot, *std::move(data)); !written) return written.error();
    for (const PersistentId id : brought) chosen.emplace(id, slot);
    if (living.size() >= sweep_at) {
        std::erase_if(living, [&](const auto& entry) { return !world.resolve({entry.first}); });
        sweep_at = 2 * living.size() + 4096;
    }
    for (const PersistentId id : given) living.emplace(id, slot);
    return saved;
}

CellWriter::CellWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
CellWriter::CellWriter(CellWriter&& other) noexcept = default;
CellWriter& CellWriter::operator=(CellWriter&& other) noexcept = default;
CellWriter::~CellWriter() = default;

Result<CellWriter> CellWriter::open(const std::filesystem::path& folder, const CellWriterOptions& options) {
    auto state = std::make_unique<State>();
    if (const Result<> opened = state->folder.open(folder, options); !opened) return opened.error();
    return CellWriter(std::move(state));
}

Result<SaveReport> CellWriter::write(World& world, CellCoord cell, std::string_view layer,
                                     std::span<const Entity> roots) {
    ORRERY_CHECK(state_, std::string(closed));
    const CellManifest& manifest = state_->folder.manifest();
    const std::optional<std::uint32_t> index = manifest.find_layer(layer);
    if (!index) {
        const std::vector<std::string_view> known(manifest.layers.begin(), manifest.layers.end());
        return detail::in_file(
            manifest.path, {"there is no layer \"" + std::string(layer) + '"' + detail::suggest_name(layer, known)});
    }
    if (std::min(cell.x, cell.z) < -CellCoord::limit || std::max(cell.x, cell.z) > CellCoord::limit)
        return detail::in_file(manifest.path, {"cell " + to_string(cell) + " lies beyond the grid"});
    return state_->write(world, std::pair(cell, *index), roots, {});
}

Result<SaveReport> CellWriter::write_persistent(World& world, std::span<const Entity> roots,
                                                std::vector<TypeKey> resources) {
    ORRERY_CHECK(state_, std::string(closed));
    return state_->write(world, std::nullopt, roots, {.resources = std::move(resources)});
}

Result<CellManifest> CellWriter::finish() {
    ORRERY_CHECK(state_, std::string(closed));
    return std::exchange(state_, nullptr)->folder.finish();
}

void detail::add_placement_schema(Schemas& schemas) {
    schemas.add<CellPlacement>(std::string(placement_name))
        .field(1, "layer", &CellPlacement::layer)
        .field(2, "persistent", &CellPlacement::persistent);
}

} // namespace orrery
