#include "cell_folder.h"

#include "layer_name.h"

#include <orrery/core/hash.h>
#include <orrery/platform/file.h>
#include <orrery/serialize/detail/encode.h>
#include <orrery/serialize/detail/json.h>
#include <orrery/serialize/detail/paths.h>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace orrery::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cells_name = "cells";
constexpr std::string_view staging_prefix = ".cells-";
constexpr std::string_view journal_name = "orrery-journal";

Error failure(const fs::path& path, const std::string& what, std::error_code cause) {
    return in_file(path, {what + ": " + cause.message()});
}

std::error_code last_error() {
    return {errno, std::generic_category()};
}

bool is_there(const fs::path& path) {
    std::error_code ignored;
    return exists(symlink_status(path, ignored));
}

/// Whether a writer could have given the name, as "3_-2.props.scene.bin" or "persistent.scene.json".
bool is_writers_name(std::string_view name) {
    if (!name.ends_with(".scene.bin") && !name.ends_with(".scene.json")) return false;
    name = name.substr(0, name.rfind(".scene."));
    const std::size_t dot = name.find('.');
    if (dot == std::string_view::npos) return name == "persistent";
    return name.find('_') < dot && name.find_first_not_of("0123456789-_") == dot &&
           check_layer_name(name.substr(dot + 1));
}

std::vector<fs::path> list_folder(const fs::path& folder) {
    std::vector<fs::path> found;
    std::error_code error;
    for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error))
        found.push_back(at->path());
    return found;
}

std::vector<fs::path> list_stagings(const fs::path& folder) {
    std::vector<fs::path> found = list_folder(folder);
    std::erase_if(found, [](const fs::path& path) {
        std::error_code ignored;
        return !path.filename().native().starts_with(staging_prefix) || is_symlink(path, ignored) ||
               !is_there(path / journal_name);
    });
    return found;
}

/// Not `write_file`, which would wait for the disk once for each of thousands of files.
Result<> write_plainly(const fs::path& path, std::string_view bytes) {
    std::ofstream file(path, std::ios::binary);
    file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    file.close();
    if (file) return {};
    const std::error_code cause = last_error();
    std::error_code ignored;
    fs::remove(path, ignored);
    return failure(path, "cannot be written", cause);
}

} // namespace

Result<> check_options(const CellWriterOptions& options) {
    if (!(options.cell_size >= CellGrid::min_size && options.cell_size <= CellGrid::max_size))
        return Error{"the size of a cell must be from 0.001 to 1000000 metres"};
    if (options.layers.size() > CellManifest::max_layers)
        return Error{"there can be at most " + std::to_string(CellManifest::max_layers) + " layers"};
    for (const std::string& layer : options.layers) {
        if (Result<> named = check_layer_name(layer); !named) return named;
        if (std::ranges::count(options.layers, layer) > 1) return Error{"the layer \"" + layer + "\" is given twice"};
    }
    return text::to_json_string(options.generator) ? Result<>{} : Error{"the name of the generator is not UTF-8"};
}

CellFolder::~CellFolder() {
    if (!staging_.empty() && !in_use_.contains(staging_.filename())) {
        std::error_code ignored;
        for (const Slot& slot : written_) fs::remove(staging_ / name_of(slot), ignored);
        if (!needs_journal_) fs::remove(staging_ / journal_name, ignored);
        fs::remove(staging_, ignored);
    }
    if (descriptor_ >= 0) close(descriptor_);
}

Result<> CellFolder::open(const fs::path& folder, const CellWriterOptions& options) {
    if (folder.empty()) return Error{"the folder for the cells has no name"};
    if (const Result<> checked = check_options(options); !checked) return in_file(folder, checked.error());
    options_ = options;
    folder_ = absolute_or_given(folder);
    cells_ = folder_ / cells_name;
    manifest_ = {.path = folder_ / CellManifest::file_name,
                 .grid = {options.cell_size},
                 .layers = options.layers,
                 .generator = options.generator};
    if (manifest_.layers.empty()) manifest_.layers.emplace_back(CellManifest::default_layer);

    Result<> done = lock();
    if (done) done = check_writable(manifest_.path);
    if (done) done = find_own_files();
    return done ? begin_staging() : done;
}

Result<> CellFolder::lock() {
    std::error_code error;
    if (exists(folder_, error) && !is_directory(folder_, error)) return in_file(folder_, {"is not a folder"});
    create_directories(folder_, error);
    if (error) return failure(folder_, "cannot be created", error);
    descriptor_ = ::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor_ < 0) return failure(folder_, "cannot be opened", last_error());
    while (flock(descriptor_, LOCK_EX) != 0) {
        if (errno != EINTR) return failure(folder_, "cannot be locked", last_error());
    }
    // Paths to assets are written from beside it, and through a link they would lead elsewhere.
    if (is_there(cells_) && !is_directory(symlink_status(cells_, error)))
        return in_file(cells_, {"is in the way: the cells need a folder of that name"});
    return {};
}

Result<> CellFolder::find_own_files() {
    if (is_there(manifest_.path)) {
        const Result<CellManifest> earlier = CellManifest::read(manifest_.path);
        if (!earlier && !options_.owns_folder)
            return Error{earlier.error().message + "; it would be lost, so repair it or write to another folder"};
        had_world_ = true;
        const auto note = [&](const fs::path& file) {
            in_use_.insert(file.parent_path());
            if (file.parent_path() == cells_name && is_writers_name(file.filename().native()))
                own_.insert(file.filename());
        };
        if (earlier) {
            note(earlier->persistent);
            for (const CellFile& file : earlier->files) note(file.path);
        }
    }
    const std::size_t listed = own_.size();
    for (const fs::path& staging : list_stagings(folder_)) {
        const Result<std::string> journal = read_file(staging / journal_name, CellManifest::max_bytes);
        if (!journal) return journal.error();
        std::istringstream lines(*journal);
        for (std::string name; std::getline(lines, name);) {
            if (is_writers_name(name)) own_.insert(name);
        }
    }
    needs_journal_ = own_.size() > listed;
    if (!options_.owns_folder) return {};
    for (const fs::path& file : list_folder(cells_)) {
        if (is_writers_name(file.filename().native())) own_.insert(file.filename());
    }
    return {};
}

Result<> CellFolder::begin_staging() {
    fs::path staging;
    for (unsigned number = 0; staging.empty() || is_there(staging); ++number)
        staging = folder_ / (std::string(staging_prefix) + std::to_string(number));
    if (std::error_code error; !create_directory(staging, error)) return failure(staging, "cannot be created", error);
    staging_ = staging;
    if (Result<> written = write_journal(); !written) return written;
    clear_stagings();
    return {};
}

Result<> CellFolder::write_journal() const {
    std::string lines;
    if (needs_journal_) {
        for (const std::string& name : own_) lines += name + '\n';
    }
    return write_file(staging_ / journal_name, lines);
}

void CellFolder::clear_stagings() const {
    for (const fs::path& staging : list_stagings(folder_)) {
        if (staging == staging_ || in_use_.contains(staging.filename())) continue;
        // The journal goes last, since it marks the folder as a writer's.
        std::error_code ignored;
        for (const fs::path& file : list_folder(staging)) {
            if (file.filename() != journal_name) fs::remove(file, ignored);
        }
        fs::remove(staging / journal_name, ignored);
        fs::remove(staging, ignored);
    }
}

std::string CellFolder::name_of(const Slot& slot) const {
    const std::string ending = options_.text ? ".scene.json" : ".scene.bin";
    if (!slot) return "persistent" + ending;
    const auto [cell, layer] = *slot;
    return std::to_string(cell.x) + '_' + std::to_string(cell.z) + '.' + manifest_.layers[layer] + ending;
}

bool CellFolder::replaces(const fs::path& file) const {
    std::error_code ignored;
    const fs::path real = weakly_canonical(file, ignored);
    return own_.contains(real.filename()) && equivalent(real.parent_path(), cells_, ignored);
}

bool CellFolder::implies(std::uint64_t type) {
    return type == hash_name(placement_name) || type == hash_name("orrery.Streamed") ||
           type == hash_name("orrery.CellMember");
}

Result<> CellFolder::write(const Slot& slot, SceneData data) {
    const std::string name = name_of(slot);
    const fs::path path = cells_ / name;
    if (written_.contains(slot)) return in_file(path, {"has been written already; give all its roots at once"});
    if (written_.size() == CellManifest::max_files)
        return in_file(path, {"is one too many: a world has at most 2000000 files; use larger cells"});
    if (!own_.contains(name) && is_there(path))
        return in_file(path, {"would be lost, and no manifest lists it; move it, or write to another folder"});

    const auto implied = [](const auto& stored) { return implies(stored.type); };
    std::erase_if(data.columns, implied);
    for (StoredPart& part : data.parts) std::erase_if(part.overridden, implied);
    std::string bytes;
    Result<> done = encode(data, path, {options_.compress}, bytes);
    if (done) done = write_plainly(staging_ / name, bytes);
    if (done) written_.insert(slot);
    return done;
}

CellManifest CellFolder::listing(const std::string& folder) const {
    CellManifest manifest = manifest_;
    for (const Slot& slot : written_) {
        std::string path = folder + '/' + name_of(slot);
        if (slot) {
            manifest.files.push_back({slot->first, slot->second, std::move(path)});
        } else {
            manifest.persistent = std::move(path);
        }
    }
    return manifest;
}

Result<> CellFolder::flush() const {
    return syncfs(descriptor_) == 0 ? Result<>{} : failure(folder_, "cannot be written to the disk", last_error());
}

Result<> CellFolder::link_files() const {
    std::error_code error;
    create_directory(cells_, error);
    if (error) return failure(cells_, "cannot be created", error);
    for (const Slot& slot : written_) {
        const std::string name = name_of(slot);
        fs::remove(cells_ / name, error);
        if (!error) {
            create_hard_link(staging_ / name, cells_ / name, error);
            if (error) copy_file(staging_ / name, cells_ / name, error); // Not every file system has links.
        }
        if (error) return failure(cells_ / name, "cannot be replaced", error);
    }
    return {};
}

Result<CellManifest> CellFolder::finish() {
    CellManifest result = listing(std::string(cells_name));
    const std::string text = result.text();
    if (text.size() > CellManifest::max_bytes)
        return in_file(result.path, {"would be too large to read again; use larger cells"});

    std::set<std::string> stale = own_;
    for (const Slot& slot : written_) {
        own_.insert(name_of(slot));
        stale.erase(name_of(slot));
    }
    needs_journal_ = true;
    Result<> done = write_journal();
    if (done && had_world_) {
        CellManifest meanwhile = listing(staging_.filename());
        // A program that finds this one must wait for the writer, and not use files that are about to move.
        if (!meanwhile.generator.empty()) meanwhile.generator += " (unfinished)";
        done = flush();
        // Before the write, since one that fails may yet have replaced the file.
        if (done) in_use_.insert(staging_.filename());
        if (done) done = write_file(result.path, meanwhile.text());
    }
    if (done) done = link_files();
    if (done) done = flush();
    if (done) done = write_file(result.path, text);
    if (!done) return done.error();

    std::error_code ignored;
    for (const std::string& name : stale) fs::remove(cells_ / name, ignored);
    in_use_.clear();
    staging_.clear();
    clear_stagings();
    return result;
}

} // namespace orrery::detail
