// The way of a load: placed in the table, run as a job, accepted with its dependencies, and installed once they are.

#include "store.h"

#include <algorithm>
#include <new>

namespace orrery::detail {
namespace {

namespace fs = std::filesystem;

using Kind = AssetChanged::Kind;

constexpr std::size_t max_dependency_depth = 256;
constexpr unsigned max_restarts = 3;

constexpr std::pair<std::string_view, TypeKey> part_kinds[] = {{"#image/", type_key<Image>},
                                                               {"#material/", type_key<Material>},
                                                               {"#mesh/", type_key<Mesh>},
                                                               {"#skin/", type_key<Skin>},
                                                               {"#clip/", type_key<Clip>}};

/// Null if models have no such parts.
TypeKey type_of_part(std::string_view part) {
    for (const auto& [prefix, type] : part_kinds) {
        if (part.starts_with(prefix)) return type;
    }
    return nullptr;
}

std::string part_name(const std::string& model, TypeKey type, std::size_t index) {
    const auto* const kind = std::ranges::find(part_kinds, type, &std::pair<std::string_view, TypeKey>::second);
    return model + std::string(kind->first) + std::to_string(index);
}

Error name_taken(const fs::path& file, const std::string& name) {
    return {file.string() + ": another asset is already named \"" + name + "\"; remove that one first"};
}

Error failed_dependency(const fs::path& file, const std::string& name, const std::string& cause) {
    return {file.string() + ": needs \"" + name + "\": " + cause};
}

template <class T>
void resolve(Handle<T>& handle, const std::vector<Handle<T>>& handles) {
    if (handle) handle = handles[handle.index()];
}

} // namespace

Error wrong_type(const std::string& name, TypeKey actual, TypeKey wanted) {
    return {'"' + name + "\" is a " + std::string(actual->name) + ", not a " + std::string(wanted->name)};
}

Terms AssetStore::terms_of_request() {
    return {arrival.delay ? std::optional(clock + *arrival.delay) : std::nullopt, ++serial_};
}

Result<Entry*> AssetStore::place(const Target& target, const Terms& terms, const ModelLimits& limits) {
    const TypeKey file_type = target.part.empty() ? target.type : type_key<Model>;
    const std::string name = target.name + target.part;
    const auto no_part = [&] { return Error{target.file.string() + ": has no " + target.part.substr(1)}; };
    Entry* whole = named(target.name);
    const Origin* const origin = whole ? whole->origin.get() : nullptr;
    // After a change of root, the same name can stand for another file.
    const bool other_file = origin && !origin->named_by_save && !target.named_by_save && origin->file != target.file;
    if (whole && (whole->type != file_type || other_file)) return name_taken(target.file, target.name);
    if (!whole && file_type != type_key<Model> && !loaders.contains(file_type))
        return Error{target.file.string() + ": nothing reads a " + std::string(file_type->name) +
                     " from a file of its own"};

    Entry* const part = target.part.empty() ? nullptr : named(name);
    if (part && part->whole != (whole ? whole->whole : nullptr)) return name_taken(target.file, name);
    if (part && !whole) return name_taken(target.file, name);
    if (!target.part.empty()) {
        const TypeKey type = part ? part->type : whole && !origin ? nullptr : type_of_part(target.part);
        if (!type) return no_part();
        if (type != target.type) return wrong_type(name, type, target.type);
    }

    const bool is_new = !whole;
    if (is_new) {
        whole = &create(target.name, file_type);
        give_origin(*whole, target.file);
        whole->origin->limits = limits;
        whole->origin->named_by_save = target.named_by_save;
        set_files(*whole->origin, {target.file});
    }
    if (origin && origin->unused_since <= now()) whole->origin->unused_since.reset();
    if (origin && origin->seems) {
        ask_again(*whole, terms);
    } else if (is_new || (origin && origin->state == LoadState::Failed && origin->failed_at < terms.begun)) {
        whole->origin->error.clear();
        whole->origin->triggers.clear();
        set_state(*whole, LoadState::Loading);
        begin(*whole, terms);
        whole->origin->attempt->silent = is_new && terms.blocking;
    }
    if (target.part.empty()) return whole;
    return part ? part : &add_part(*whole, name, target.type);
}

Result<std::uint64_t> AssetStore::load(const Target& target, const ModelLimits& limits, bool may_fail) {
    const Terms terms{.due = clock, .begun = ++serial_, .blocking = true};
    const bool was_listed = named(target.name + target.part) != nullptr;
    if (const Entry* const failed = named(target.name); failed && state(failed) == LoadState::Failed)
        failed->whole->origin->limits = limits;
    const Result<Entry*> placed = place(target, terms, limits);
    if (!placed && may_fail) return refuse(target, placed.error()).bits;
    if (!placed) return placed.error();

    Entry& entry = **placed;
    if (state(&entry) == LoadState::Loading) {
        // The world that was saved has yet to hear of it.
        if (may_fail) entry.whole->origin->attempt->silent = false;
        settle(*entry.whole, true);
    }
    // A program that only ever blocks does not call `advance`.
    if (loading_ == 0) forget_ended();
    if (entry.value && entry.whole) entry.whole->origin->kept = true;
    if (entry.value || may_fail) return entry.bits;

    Error failure{error(entry)};
    if (!was_listed && !entry.origin) erase(entry);
    mark_from([&](const Origin& origin) { return origin.serial < terms.begun; });
    erase_unmarked(true);
    return failure;
}

Entry& AssetStore::add_part(Entry& whole, std::string name, TypeKey type) {
    std::vector<std::uint64_t>& parts = whole.origin->parts;
    if (parts.size() == parts.capacity()) parts.reserve(2 * parts.size() + 1); // So that none goes unrecorded.
    Entry& part = create(std::move(name), type);
    part.whole = &whole;
    parts.push_back(part.bits);
    return part;
}

void AssetStore::set_state(Entry& whole, LoadState state) {
    Origin& origin = *whole.origin;
    if (state != origin.state && state != LoadState::Absent)
        remember({now(), advancing_, whole.bits, origin.state, state});
    if (state == LoadState::Loading && loading_++ == 0) loaded_ = 0;
    if (origin.state == LoadState::Loading) {
        --loading_;
        if (state != LoadState::Absent) ++loaded_;
    }
    origin.state = state;
}

void AssetStore::begin(Entry& entry, const Terms& terms) {
    abandon(*entry.origin);
    in_flight_.push_back(entry.bits);
    entry.origin->attempt = std::make_unique<Attempt>(Attempt{terms});
    start_job(entry);
}

void AssetStore::start_job(Entry& entry) {
    Origin& origin = *entry.origin;
    Attempt& attempt = *origin.attempt;
    const auto loader = loaders.find(entry.type);
    origin.stale = false;
    if (watcher_) origin.read_at = watcher_->now();
    attempt.job =
        std::make_shared<LoadJob>(LoadJob::Order{root, origin.file, loader == loaders.end() ? nullptr : loader->second,
                                                 origin.limits, origin.triggers, attempt.terms.due.has_value()},
                                  handles_, threads_);
    if (!attempt.terms.blocking) threads_.submit(attempt.job);
}

void AssetStore::abandon(Origin& origin) {
    if (origin.attempt && origin.attempt->job) threads_.cancel(*origin.attempt->job);
    origin.attempt.reset();
}

/// Takes an attempt as far as it goes, dependencies first. Returns whether it has ended; with `wait` it always has.
bool AssetStore::settle(Entry& entry, bool wait) {
    Attempt& attempt = *entry.origin->attempt;
    if (!wait && attempt.polled == clock) return false;
    attempt.polled = clock;
    while (!attempt.accepted) {
        if (wait) threads_.finish(*attempt.job);
        if (!attempt.job->done()) return false;
        if (accept(entry)) break;
        if (!entry.origin->attempt) return true;
    }
    if (attempt.job->error) return conclude(entry, *attempt.job->error), true;

    std::optional<Error> failure;
    bool waiting = false;
    attempt.settling = true;
    chain_.push_back(&entry);
    for (std::size_t index = 0; index < attempt.dependencies.size() && !failure; ++index) {
        Entry* const needed = whole_of(attempt.dependencies[index]);
        if (!needed || !needed->origin->attempt) continue;
        if (needed->origin->attempt->settling) {
            failure = cycle_error(entry, {std::ranges::find(chain_, needed), chain_.end()});
        } else if (needed->origin->state != LoadState::Loading) {
            continue;
        } else if (chain_.size() >= max_dependency_depth) {
            failure = Error{entry.origin->file.string() + ": dependencies nest more than " +
                            std::to_string(max_dependency_depth) + " deep"};
        } else if ((!wait && needed->origin->attempt->terms.due) || !settle(*needed, wait)) {
            waiting = true;
        }
    }
    chain_.pop_back();
    attempt.settling = false;
    // Even a failure waits for the other dependencies, so that which one it names does not depend on the threads.
    if (!failure && waiting) return false;
    if (!failure) failure = dependency_failure(entry);
    conclude(entry, failure ? *failure : install(entry));
    return true;
}

/// Takes in a job that is done, and begins its dependencies. False if its files changed under it: then it has been
/// started again, or given up because the watcher is about to ask for another.
bool AssetStore::accept(Entry& entry) {
    Origin& origin = *entry.origin;
    Attempt& attempt = *origin.attempt;
    LoadJob& job = *attempt.job;
    Paths files = origin.files;
    files.insert(files.end(), job.files.begin(), job.files.end());
    set_files(origin, std::move(files));

    job.files.push_back(origin.file);
    for (std::size_t index = 0; watcher_ && index < job.files.size(); ++index) {
        const fs::path file = job.files[index];
        const bool being_written = watcher_->being_written(file);
        if (!being_written && !watcher_->touched_since(file, origin.read_at)) continue;
        if (origin.state != LoadState::Loading) origin.triggers.push_back(file);
        if (!being_written && attempt.restarts++ < max_restarts) return start_job(entry), false;
        if (origin.state != LoadState::Loading) return abandon(origin), false;
        job.error = Error{origin.file.string() + ": " + (file == origin.file ? "" : file.string() + ' ') +
                          "was being written while it was read"};
    }

    for (const LoadJob::Dependency& dependency : job.dependencies) {
        if (job.error) break;
        const Target& target = dependency.target;
        if (const Result<Entry*> placed = place(target, attempt.terms)) {
            attempt.dependencies.push_back(dependency.bits);
        } else {
            job.error = failed_dependency(origin.file, target.name + target.part, placed.error().message);
        }
    }
    job.release_claims();
    attempt.accepted = true;
    if (origin.state == LoadState::Loading && !attempt.dependencies.empty()) note_step(entry, LoadStep::Kind::Opened);
    return true;
}

std::optional<Error> AssetStore::dependency_failure(const Entry& entry) const {
    const Origin& origin = *entry.origin;
    for (const std::uint64_t bits : origin.attempt->dependencies) {
        const Entry* const needed = find(bits);
        if (!needed) return Error{origin.file.string() + ": an asset that it needs was removed while it loaded"};
        if (!needed->value) return failed_dependency(origin.file, needed->name, error(*needed));
    }
    if (!entry.value) return std::nullopt;

    // A reload can close a cycle through assets that are ready.
    std::map<const Entry*, const Entry*> reached_from;
    for (std::vector<const Entry*> open{&entry}; !open.empty();) {
        const Entry* const from = open.back();
        open.pop_back();
        for (const std::uint64_t bits : from == &entry ? origin.attempt->dependencies : from->origin->dependencies) {
            const Entry* const to = whole_of(bits);
            if (to == &entry) {
                std::vector<const Entry*> cycle{from};
                while (cycle.back() != &entry) cycle.push_back(reached_from[cycle.back()]);
                std::ranges::reverse(cycle);
                return cycle_error(entry, cycle);
            }
            if (to && reached_from.emplace(to, from).second) open.push_back(to);
        }
    }
    return std::nullopt;
}

Error AssetStore::cycle_error(const Entry& entry, std::span<const Entry* const> cycle) const {
    std::string message = entry.origin->file.string() + ": assets need each other in a cycle: ";
    for (const Entry* const member : cycle) message.append(member->name).append(" -> ");
    return {message + cycle.front()->name};
}

Result<> AssetStore::install(Entry& entry) try {
    LoadJob& job = *entry.origin->attempt->job;
    Result<OwnedAsset> value = job.model ? install_parts(entry, *std::move(job.model)) : std::move(job.value);
    if (!value) return value.error();
    job.model.reset();
    set_value(entry, *std::move(value));
    return {};
} catch (const std::bad_alloc&) {
    return out_of_memory(entry.origin->file);
}

/// Returns the model. All that can fail comes before the first part changes.
Result<OwnedAsset> AssetStore::install_parts(Entry& entry, ModelContents contents) {
    const std::pair<TypeKey, std::size_t> counts[] = {{type_key<Image>, contents.images.size()},
                                                      {type_key<Material>, contents.materials.size()},
                                                      {type_key<Mesh>, contents.meshes.size()},
                                                      {type_key<Skin>, contents.skins.size()},
                                                      {type_key<Clip>, contents.clips.size()}};
    for (const auto& [type, count] : counts) {
        for (std::size_t index = 0; index < count; ++index) {
            const Entry* const other = named(part_name(entry.name, type, index));
            if (other && other->whole != &entry) return name_taken(entry.origin->file, other->name);
        }
    }

    std::map<std::uint64_t, OwnedAsset> values;
    const auto stage = [&]<class Part>(std::vector<Part>& parts) {
        std::vector<Handle<Part>> handles;
        handles.reserve(parts.size());
        for (Part& part : parts) {
            std::string name = part_name(entry.name, type_key<Part>, handles.size());
            const Entry* const earlier = named(name);
            handles.emplace_back(earlier ? earlier->bits : add_part(entry, std::move(name), type_key<Part>).bits);
            values.emplace(handles.back().bits(), own_asset(std::move(part)));
        }
        return handles;
    };
    Model model{.nodes = std::move(contents.nodes), .warnings = std::move(contents.warnings)};
    model.images = stage(contents.images);
    for (Material& material : contents.materials) {
        for (MaterialTexture* texture :
             {&material.base_color_texture, &material.metallic_roughness_texture, &material.normal_texture,
              &material.occlusion_texture, &material.emissive_texture}) {
            resolve(texture->image, model.images);
        }
    }
    model.materials = stage(contents.materials);
    for (Mesh& mesh : contents.meshes) {
        for (Primitive& primitive : mesh.primitives) resolve(primitive.material, model.materials);
    }
    model.meshes = stage(contents.meshes);
    model.skins = stage(contents.skins);
    model.clips = stage(contents.clips);
    for (ModelNode& node : model.nodes) {
        resolve(node.mesh, model.meshes);
        resolve(node.skin, model.skins);
    }
    OwnedAsset owned = own_asset(std::move(model));
    if (!entry.origin->attempt->silent) unreported_.reserve(unreported_.size() + entry.origin->parts.size() + 1);

    // A part that the file lacks keeps its handle, as failed, in case a later version brings it.
    for (const std::uint64_t bits : entry.origin->parts) {
        Entry& part = *find(bits);
        if (const auto value = values.find(bits); value != values.end()) {
            report(part, part.value ? Kind::Reloaded : Kind::Loaded);
            set_value(part, std::move(value->second));
        } else if (state(&part) != LoadState::Failed) {
            report(part, Kind::Failed);
            set_value(part, nullptr);
        }
    }
    return owned;
}

void AssetStore::conclude(Entry& entry, const Result<>& outcome) {
    Origin& origin = *entry.origin;
    Attempt& attempt = *origin.attempt;
    const bool served = origin.state == LoadState::Ready;
    const bool mends = outcome && origin.failed_at != 0;
    origin.error = outcome.error().message;
    origin.failed_at = outcome ? 0 : ++serial_;
    if (!origin.stale) origin.triggers.clear();
    if (origin.state == LoadState::Loading) {
        note_step(entry, outcome ? LoadStep::Kind::Loaded : LoadStep::Kind::Failed);
    } else if (outcome) {
        note_step(entry, LoadStep::Kind::Reloaded);
    }
    // Nothing is reported as ready while a rewind still hides it, or what it needs.
    if (origin.state == LoadState::Loading) catch_up(&entry);
    if (outcome) {
        for (const std::uint64_t bits : attempt.dependencies) catch_up(whole_of(bits));
        origin.dependencies = std::move(attempt.dependencies);
        origin.wanted.clear();
        set_files(origin, std::move(attempt.job->files));
        report(entry, served ? Kind::Reloaded : Kind::Loaded);
    } else {
        origin.wanted = std::move(attempt.dependencies);
        for (std::size_t part = 0; !served && part < origin.parts.size(); ++part)
            report(*find(origin.parts[part]), Kind::Failed);
        report(entry, served ? Kind::ReloadFailed : Kind::Failed);
    }
    set_state(entry, entry.value ? LoadState::Ready : LoadState::Failed);
    // Here, and not on whichever thread lets go of the job last, because a value may contain holds.
    attempt.job->value.reset();
    origin.attempt.reset();
    maybe_unused_ = true;

    if (!watcher_ || !outcome || !(mends || served)) return;
    for (const auto& [serial, dependant] : wholes_) {
        const auto is_this = [&](std::uint64_t bits) { return whole_of(bits) == &entry; };
        if (!dependant->origin->attempt && std::ranges::any_of(dependant->origin->wanted, is_this))
            make_stale(*dependant);
    }
}

void AssetStore::report(const Entry& entry, AssetChanged::Kind kind) {
    const Attempt* const attempt = entry.whole->origin->attempt.get();
    if (!attempt || !attempt->silent) unreported_.push_back({entry.bits, entry.type, kind});
}

} // namespace orrery::detail
