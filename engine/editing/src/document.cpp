#include <orrery/editing/document.h>

#include "edit_log.h"

#include <orrery/core/hash.h>
#include <orrery/platform/file.h>
#include <orrery/rollback/checkpoint.h>
#include <orrery/scene/detail/for_editing.h>
#include <orrery/scene/simulation.h>
#include <orrery/serialize/detail/capture.h>
#include <orrery/serialize/detail/encode.h>
#include <orrery/serialize/detail/paths.h>

#include <algorithm>
#include <charconv>
#include <format>

namespace orrery {
namespace {

namespace fs = std::filesystem;

// An autosave is this, the fingerprint of the file that the edits started from in 16 digits, a line break, and the
// scene in the binary form.
constexpr std::string_view autosave_mark = "orrery-autosave 1 ";
constexpr std::size_t autosave_header_size = autosave_mark.size() + 17;

fs::path autosave_of(fs::path file) {
    return file += ".autosave";
}

bool file_exists(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

Result<std::string> read_whole(const fs::path& path) {
    return detail::within_memory(
        path, [&] { return read_file(path, std::max(SceneLimits{}.text_bytes, SceneLimits{}.binary_bytes)); });
}

/// Never 0. The bytes count, since times and sizes miss a quick change and report a mere touch.
std::uint64_t fingerprint_of(std::string_view bytes) {
    Hasher hasher;
    hasher.add(bytes);
    return hasher.digest() | 1;
}

/// None if it is no autosave.
std::optional<std::uint64_t> fingerprint_in(std::string_view autosave) {
    if (!autosave.starts_with(autosave_mark) || autosave.size() < autosave_header_size) return std::nullopt;
    const std::string_view digits = autosave.substr(autosave_mark.size(), 16);
    std::uint64_t fingerprint = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), fingerprint, 16);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(fingerprint) : std::nullopt;
}

/// Tells the scene module the order of the roots.
void remember_roots(World& world, const Edits& edits) {
    std::vector<Entity> roots = edits.roots();
    detail::memory_of_files(world).roots[world.current_scene()] = std::move(roots);
}

bool refers_into_scene(const World& world, const AnyValue& value) {
    const auto refers = [&](const AnyValue& part) { return refers_into_scene(world, part); };
    if (const auto* const list = value.get<AnyValue::List>()) return std::ranges::any_of(*list, refers);
    if (const auto* const record = value.get<FieldRecord>())
        return std::ranges::any_of(record->entries(), refers, &FieldRecord::Entry::value);
    const Entity* const entity = value.get<Entity>();
    return entity && world.alive(*entity) && world.scene_of(*entity) == world.current_scene();
}

/// Such a resource means nothing without the scene, and the program could not fill it in after a load.
void adopt_referring_resources(World& world) {
    for (const auto& [id, schema] : world.schemas().all()) {
        const Result<Accessor> whole = Accessor::find(world, schema.name);
        const Result<AnyValue> value = whole ? whole->get_resource() : whole.error();
        if (value && refers_into_scene(world, *value))
            detail::memory_of_files(world).resources[world.current_scene()].insert(id);
    }
}

} // namespace

struct Document::SetAside {
    SimulationCheckpoint checkpoint;
    detail::FileMemory memory; ///< It has no schema, and so is not in the checkpoint.
    std::unique_ptr<detail::EditLog> log;
};

Document::Document(Schedule& schedule, const fs::path& path)
    : schedule_(schedule), edits_(schedule.world()), path_(detail::absolute_or_given(path)), saved_(edits_.version()) {
    edits_.log().current_scene_only = true;
    adopt_referring_resources(schedule.world());
}

Document::~Document() {
    if (!dirty()) remove_own_autosave();
}

bool Document::dirty() const {
    return saved_ != (playing() ? set_aside_->log->version() : edits_.version());
}

Result<> Document::check_idle(const char* action) const {
    if (!playing() && edits_.log().depth() == 0) return {};
    return detail::in_file(path_, {std::string("cannot ") + action +
                                   (playing() ? " while playing; stop first" : " while an edit is under way")});
}

Result<Document::Warnings> Document::load(std::string bytes, const fs::path& path) {
    const Result<SceneFile> file = SceneFile::parse(path, std::move(bytes), schedule_.world().schemas());
    if (!file) return file.error();
    if (file->moment())
        return detail::in_file(path, {"is a save of a run, most of which a scene cannot hold; edit a scene instead"});

    World& world = schedule_.world();
    detail::EditLog& log = edits_.log();
    std::set<std::uint64_t> leaving = detail::memory_of_files(world).resources[world.current_scene()];
    for (const detail::StoredResource& resource : file->data().resources) {
        if (const Schema* const schema = world.schemas().find(resource.type)) log.note_resource(*schema);
        leaving.erase(resource.type);
    }
    Result<Warnings> warnings = load_simulation(schedule_, *file);
    if (!warnings) return warnings;
    // A scene's resources outlast it in a game, but here they would pass for part of a file that lacks them.
    for (const std::uint64_t type : leaving) {
        if (const auto own = log.own_resources.extract(type)) std::ignore = own.mapped()->trade();
    }
    remove_own_autosave();
    log.start_afresh();
    path_ = file->path();
    saved_ = edits_.version();
    return warnings;
}

Result<Document::Warnings> Document::open(const fs::path& path) {
    if (const Result<> idle = check_idle("open a file"); !idle) return idle.error();
    Result<std::string> bytes = read_whole(path);
    if (!bytes) return bytes.error();
    const std::uint64_t fingerprint = fingerprint_of(*bytes);
    Result<Warnings> warnings = load(*std::move(bytes), path);
    if (warnings) fingerprint_ = fingerprint;
    return warnings;
}

Result<> Document::open_empty(const fs::path& path) {
    if (Result<> idle = check_idle("start a scene"); !idle) return idle;
    if (const Result<Warnings> loaded = load(R"({"entities": []})", path); !loaded) return loaded.error();
    fingerprint_ = 0;
    return {};
}

/// In the form that the name asks for, or else in the binary one.
Result<SaveReport> Document::encode(const fs::path& path, bool as_named, std::string& bytes) {
    return detail::within_memory(path, [&]() -> Result<SaveReport> {
        World& world = schedule_.world();
        remember_roots(world, edits_);
        SaveReport saved;
        const Result<detail::SceneData> data = detail::capture_scene(world, world.current_scene(), path, saved);
        if (!data) return detail::in_file(path, data.error());
        const Result<> encoded =
            as_named ? detail::encode(*data, path, {}, bytes) : detail::encode_capture(*data, path, bytes);
        if (!encoded) return encoded.error();
        return saved;
    });
}

Result<SaveReport> Document::save_as(const fs::path& path, Overwrite overwrite) {
    if (const Result<> idle = check_idle("save"); !idle) return idle.error();
    const fs::path file = detail::absolute_or_given(path);
    if (const Result<> safe = SceneFile::check_output(file, schedule_.world().schemas()); !safe) return safe.error();
    std::string bytes;
    Result<SaveReport> saved = encode(file, true, bytes);
    if (!saved) return saved;

    // As late as can be, to leave another writer little time.
    if (overwrite == Overwrite::No && file_exists(file)) {
        std::error_code ignored;
        if (fingerprint_ == 0 || !fs::equivalent(file, path_, ignored))
            return detail::in_file(file, {"exists already; overwrite it, or save under another name"});
        if (changed_on_disk())
            return detail::in_file(file, {"has changed on disk; overwrite it, or save under another name"});
    }
    if (const Result<> written = write_file(file, bytes); !written) return written.error();
    remove_own_autosave();
    path_ = file;
    fingerprint_ = fingerprint_of(bytes);
    saved_ = edits_.version();
    return saved;
}

bool Document::changed_on_disk() const {
    if (!file_exists(path_)) return fingerprint_ != 0;
    const Result<std::string> bytes = read_whole(path_);
    return !bytes || fingerprint_of(*bytes) != fingerprint_;
}

Result<> Document::autosave() {
    if (!check_idle("autosave")) return {};
    if (!dirty()) return remove_own_autosave(), Result<>{};
    if (autosaved_ == edits_.version() && file_exists(autosave_of(path_))) return {};
    if (recoverable())
        return detail::in_file(autosave_of(path_), {"holds the work of another run; recover or discard it first"});
    std::string bytes;
    if (const Result<SaveReport> encoded = encode(path_, false, bytes); !encoded) return encoded.error();
    bytes.insert(0, std::format("{}{:016x}\n", autosave_mark, fingerprint_));
    Result<> written = write_file(autosave_of(path_), bytes);
    if (written) autosaved_ = edits_.version();
    return written;
}

bool Document::recoverable() const {
    return !autosaved_ && file_exists(autosave_of(path_));
}

Result<Document::Warnings> Document::recover() {
    if (const Result<> idle = check_idle("recover"); !idle) return idle.error();
    const fs::path file = autosave_of(path_);
    if (!recoverable()) return detail::in_file(path_, {"no other run has left an autosave"});
    Result<std::string> bytes = read_whole(file);
    if (!bytes) return bytes.error();
    const std::optional<std::uint64_t> fingerprint = fingerprint_in(*bytes);
    if (!fingerprint) return detail::in_file(file, {"is no autosave that this version can read"});
    bytes->erase(0, autosave_header_size);
    Result<Warnings> warnings = load(*std::move(bytes), path_);
    if (!warnings) return detail::in_file(file, {"cannot be opened as " + warnings.error().message});
    // So a change that the file has had since those edits began is still noticed.
    fingerprint_ = *fingerprint;
    autosaved_ = std::exchange(saved_, std::nullopt);
    return warnings;
}

Result<> Document::discard_autosave() {
    std::error_code error;
    fs::remove(autosave_of(path_), error);
    if (error) return detail::in_file(autosave_of(path_), {"cannot be removed: " + error.message()});
    autosaved_.reset();
    return {};
}

// One that cannot be removed is offered for recovery, which loses nothing.
void Document::remove_own_autosave() {
    if (autosaved_) std::ignore = discard_autosave();
    autosaved_.reset();
}

Result<> Document::play() {
    if (Result<> idle = check_idle("play"); !idle) return idle;
    std::ignore = autosave(); // A folder that cannot be written is no reason not to play.
    World& world = schedule_.world();
    SimulationCheckpoint checkpoint(schedule_);
    if (Result<> taken = checkpoint.take(); !taken) return taken;
    remember_roots(world, edits_);
    auto log = std::make_unique<detail::EditLog>(world, edits_.log().max_steps, edits_.log().versions);
    set_aside_ = std::make_unique<SetAside>(
        SetAside{std::move(checkpoint), detail::memory_of_files(world), std::exchange(edits_.log_, std::move(log))});
    return {};
}

Result<> Document::stop() {
    if (!playing()) return detail::in_file(path_, {"is not playing"});
    if (edits_.log().depth() > 0) return detail::in_file(path_, {"cannot stop while an edit is under way"});
    const std::unique_ptr<SetAside> set_aside = std::move(set_aside_);
    set_aside->log->versions = edits_.log().versions;
    edits_.log_ = std::move(set_aside->log);
    World& world = schedule_.world();
    Result<> restored = set_aside->checkpoint.restore();
    detail::memory_of_files(world) = std::move(set_aside->memory);
    // This restore, unlike others, has given every handle in the steps its meaning back.
    edits_.log_->edited.epoch = world.epoch();
    return restored;
}

} // namespace orrery
