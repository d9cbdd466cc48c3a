#include "report.h"

#include <orrery/core/detail/nearest_name.h>

#include <algorithm>

namespace orrery::detail::text {
namespace {

/// The way down to a value, as in `.points[2]`.
std::string path_to(Json target, Json from) {
    std::string path;
    while (from != target) {
        std::size_t index = 0;
        Json::Iterator child = from.children().begin();
        for (; !(*child).holds(target); ++child) ++index;
        path += from.kind() == JsonKind::List ? '[' + std::to_string(index) + ']'
                                              : '.' + std::string((*child).key().substr(0, 80));
        from = *child;
    }
    return path;
}

std::string name_entity(Json entity, std::size_t index) {
    std::optional<Json> name = entity.find("id");
    if (const std::optional<Json> components = entity.find("components"); components && !name) {
        if (const std::optional<Json> component = components->find("orrery.Name")) name = component->find("text");
    }
    if (name && name->kind() == JsonKind::String) return "entity " + quote(name->text());
    return "entities[" + std::to_string(index) + ']';
}

std::string as_place(const std::string& path) {
    return path.empty() ? path : path.substr(path.starts_with('.') ? 1 : 0) + ": ";
}

std::string place_of(Json target, Json root) {
    if (const std::optional<Json> entities = root.find("entities"); entities && entities->kind() == JsonKind::List) {
        std::size_t index = 0;
        for (const Json entity : entities->children()) {
            if (entity.holds(target)) {
                const std::optional<Json> components = entity.find("components");
                const bool in_component = components && *components != target && components->holds(target);
                return name_entity(entity, index) + ": " +
                       as_place(path_to(target, in_component ? *components : entity));
            }
            ++index;
        }
    }
    return as_place(path_to(target, root));
}

bool is_note(std::string_view key) {
    return key == "comment" || key.starts_with('$') || key.starts_with('_') || key.starts_with("//");
}

} // namespace

std::string Report::describe(Json where, const std::string& cause) const {
    return file_ + ':' + std::to_string(where.line()) + ": " + place_of(where, root_) + cause;
}

void Report::warn(Json where, FunctionRef<std::string()> cause) {
    if (warnings_.size() < max_warnings) {
        warnings_.emplace(where.line(), describe(where, cause()));
    } else {
        ++not_shown_;
    }
}

void Report::warn_once(std::string topic, Json where, FunctionRef<std::string()> cause) {
    if (topics_.insert(std::move(topic)).second) warn(where, cause);
}

void Report::check_keys(Json object, std::initializer_list<std::string_view> known) {
    for (const Json member : object.members()) {
        const std::string_view key = member.key();
        if (std::ranges::find(known, key) != known.end()) continue;
        const auto hint = [&] { return is_note(key) ? std::string() : suggest_name(key, known); };
        // At the top, only lists and objects hold anything of the scene.
        const bool holds_data = member.compound() ? member.children().count > 0 : !member.null() && object != root_;
        if (holds_data && !is_note(key)) member.fail("there is no such key" + hint());
        warn_once("key " + std::string(key), member, [&] { return "this key is ignored, and is not saved" + hint(); });
    }
}

void Report::append_warnings(std::vector<std::string>& warnings) const {
    for (const auto& [line, warning] : warnings_) warnings.push_back(warning);
    if (not_shown_ > 0) warnings.push_back(file_ + ": and " + std::to_string(not_shown_) + " more warnings");
}

} // namespace orrery::detail::text
