#include "file_entities.h"

#include "scalars.h"

#include <orrery/core/detail/nearest_name.h>

#include <algorithm>

namespace orrery::detail::text {
namespace {

std::string_view first_step(std::string_view path) {
    return path.substr(0, path.find('/'));
}

} // namespace

FileEntities::FileEntities(Json root, Continuation* save, const SceneLimits& limits, Report& report)
    : save_(save), limits_(limits), report_(report) {
    const Json::Children listed = root.elements_of("entities");
    check_count(root.find("entities").value_or(root), listed.count);
    entries_.reserve(listed.count);
    for (const Json entity : listed) read_entry(entity);
    for (const Entry& entry : entries_) {
        if (entry.path.empty()) continue;
        const Json id = entry.json->at("id");
        if (!by_name_.contains(first_step(id.text()))) id.fail(describe_missing(id.text()));
    }
    arrange();
    give_handles();
}

void FileEntities::read_entry(Json json) {
    report_.check_keys(json, {"id", "handle", "parent", "active", "scene", "components", "without", "removed"});
    Entry entry{json};
    if (const std::optional<Json> id = json.find("id"); id && !id->null()) read_id(*id, entry);
    if (const std::optional<Json> handle = json.find("handle")) read_own_handle(*handle, entry);
    for (const std::string_view key : {"without", "removed"}) {
        if (entry.path.empty() && json.find(key)) {
            json.at(key).fail("only a part of a prefab's instance can have this; its id is like \"crate/lid\"");
        }
    }
    if (const std::optional<Json> scene = json.find("scene"); scene && !save_) {
        report_.warn_once("scene", *scene,
                          [] { return std::string("this key is ignored in a file without \"state\""); });
    }
    entries_.push_back(std::move(entry));
}

void FileEntities::read_id(Json id, Entry& entry) {
    std::vector<PersistentId> path = read_path(id);
    if (path.size() == 1) {
        entry.id = path.front();
    } else if (save_) {
        id.fail("a file with \"state\" lists whole entities, and no parts of prefabs");
    } else {
        entry.path = std::move(path);
    }
    if (const auto [other, added] = by_name_.emplace(id.text(), entries_.size()); !added) {
        id.fail("the entity on line " + std::to_string(entries_[other->second].json->line()) + " has the same id");
    }
}

void FileEntities::read_own_handle(Json handle, Entry& entry) {
    entry.entity = read_handle(handle);
    if (!entry.entity) handle.fail("no entity can have this generation");
    const auto number = static_cast<std::uint32_t>(entries_.size());
    if (const auto [other, added] = by_written_slot_.try_emplace(entry.entity.index(), entry.entity, number); !added) {
        const std::uint32_t line = entries_[other->second.second].json->line();
        handle.fail("the entity on line " + std::to_string(line) + " has the same slot; remove one \"handle\"");
    }
    if (!save_) return;
    check_count(handle, std::size_t{entry.entity.index()} + 1);
    save_->slots = std::max(save_->slots, entry.entity.index() + 1);
}

void FileEntities::arrange() {
    std::vector<std::uint32_t> sequence;
    const std::size_t listed = entries_.size();
    for (std::uint32_t number = 0; number < listed; ++number) {
        if (const std::optional<Json> parent = entries_[number].json->find("parent"); parent && !parent->null()) {
            const std::size_t before = entries_.size();
            const std::optional<std::uint32_t> found = find(*parent);
            if (!found) parent->fail(describe_missing(parent->text()));
            // A part that is only mentioned stands where its first child does, which is where the writer left it out.
            if (entries_.size() > before) sequence.push_back(*found);
            entries_[number].parent = *found;
        }
        sequence.push_back(number);
    }
    std::vector<std::uint32_t> parents(entries_.size());
    std::ranges::transform(entries_, parents.begin(), &Entry::parent);
    listing_ = depth_first(parents, sequence);
    if (listing_.size() == entries_.size()) return;

    std::vector<bool> seen(entries_.size());
    for (const std::uint32_t number : listing_) seen[number] = true;
    auto in_cycle = static_cast<std::size_t>(std::find(seen.begin(), seen.end(), false) - seen.begin());
    for (; !seen[in_cycle]; in_cycle = parents[in_cycle]) seen[in_cycle] = true;
    entries_[in_cycle].json->at("parent").fail("this makes the entity its own ancestor");
}

void FileEntities::give_handles() {
    for (std::uint32_t position = 0; position < listing_.size(); ++position) {
        Entry& entry = entries_[listing_[position]];
        if (!save_) {
            entry.entity = Entity(position, 0);
        } else if (!entry.entity) {
            check_count(*entry.json, std::size_t{save_->slots} + 1);
            entry.entity = Entity(save_->slots++, 0);
        }
    }
}

void FileEntities::check_count(Json where, std::size_t count) const {
    if (count > limits_.entities) where.fail("there are more than " + std::to_string(limits_.entities) + " entities");
}

std::optional<std::uint32_t> FileEntities::find(Json reference) {
    if (reference.kind() != JsonKind::String) reference.expected("the id of an entity, or null");
    const std::string_view name = reference.text();
    if (name.starts_with('@')) {
        const Entity handle = read_handle(reference, "@");
        const auto found = by_written_slot_.find(handle.index());
        if (found == by_written_slot_.end() || found->second.first != handle) return std::nullopt;
        return found->second.second;
    }
    if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;

    std::vector<PersistentId> path = parse_path(name);
    if (path.size() < 2) return std::nullopt;
    if (save_) {
        const auto found = by_name_.find(to_string(id_of_path(path)));
        return found == by_name_.end() ? std::nullopt : std::optional(found->second);
    }
    if (!by_name_.contains(first_step(name))) return std::nullopt;
    check_count(reference, entries_.size() + 1);
    const auto number = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back({.path = std::move(path), .entity = Entity(number, 0)});
    by_name_.emplace(name, number);
    return number;
}

Entity FileEntities::resolve(Json reference) {
    if (save_ && reference.text().starts_with('@')) return read_handle(reference, "@");
    const std::optional<std::uint32_t> found = find(reference);
    if (!found) {
        report_.warn_once("entity " + std::string(reference.text()), reference,
                          [&] { return "this reads as null, since " + describe_missing(reference.text()); });
        return {};
    }
    if (*found == listing_.size()) listing_.push_back(*found);
    return entries_[*found].entity;
}

std::string FileEntities::describe_missing(std::string_view name) {
    if (name.starts_with('@')) return "no entity has the handle " + quote(name.substr(1));
    if (!save_ && !by_name_.contains(first_step(name))) name = first_step(name);
    // In a huge file, only the first few get a suggestion.
    constexpr std::size_t max_compared = 500'000;
    std::vector<std::string_view> ids;
    if (names_compared_ < max_compared) {
        for (const Entry& entry : entries_) {
            if (entry.id) ids.push_back(entry.json->at("id").text());
        }
        names_compared_ += entries_.size();
    }
    return "there is no entity " + quote(name) + suggest_name(name, ids);
}

} // namespace orrery::detail::text
