#include <orrery/serialize/detail/json.h>

#include <algorithm>

namespace orrery::detail::text {

std::string quote(std::string_view text) {
    constexpr std::size_t longest_shown = 80;
    return '"' + std::string(text.substr(0, longest_shown)) + (text.size() > longest_shown ? "...\"" : "\"");
}

bool Json::boolean() const {
    if (kind() != JsonKind::Bool) expected("true or false");
    return text() == "true";
}

std::string_view Json::string() const {
    if (kind() != JsonKind::String) expected("a string");
    return text();
}

Json::Children Json::elements() const {
    if (kind() != JsonKind::List) expected("a list");
    return children();
}

Json::Children Json::members() const {
    if (kind() != JsonKind::Object) expected("an object");
    return children();
}

Json::Children Json::children() const {
    return {Json(*tree_, index_ + 1), Json(*tree_, after()), compound() ? node().content.size : 0};
}

std::optional<Json> Json::find(std::string_view name) const {
    if (kind() != JsonKind::Object) return std::nullopt;
    for (const Json member : children()) {
        if (member.key() == name) return member;
    }
    return std::nullopt;
}

Json Json::at(std::string_view name) const {
    const std::optional<Json> member = find(name);
    if (!member) fail(quote(name) + " is missing");
    return *member;
}

Json::Children Json::elements_of(std::string_view name) const {
    const std::optional<Json> member = find(name);
    return member && !member->null() ? member->elements() : Children{*this, *this};
}

Json::Children Json::members_of(std::string_view name) const {
    const std::optional<Json> member = find(name);
    return member && !member->null() ? member->members() : Children{*this, *this};
}

void Json::fail(std::string cause) const {
    throw Mistake{*this, std::move(cause)};
}

void Json::expected(std::string_view what) const {
    const std::string found = kind() == JsonKind::Object   ? "an object"
                              : kind() == JsonKind::List   ? "a list of " + std::to_string(children().count)
                              : kind() == JsonKind::String ? quote(text())
                                                           : std::string(text().substr(0, 80));
    fail("expected " + std::string(what) + ", not " + found);
}

void refuse_repeated_keys(const JsonTree& tree) {
    std::vector<Json> members;
    for (std::uint32_t index = 0; index < tree.nodes.size(); ++index) {
        if (tree.nodes[index].kind != JsonKind::Object) continue;
        members.clear();
        for (const Json member : Json(tree, index).children()) members.push_back(member);
        std::ranges::sort(members, {}, [](Json member) { return std::pair(member.key(), member.line()); });
        if (const auto first = std::ranges::adjacent_find(members, {}, &Json::key); first != members.end()) {
            first[1].fail("the key " + quote(first->key()) + " is already on line " + std::to_string(first->line()));
        }
    }
}

} // namespace orrery::detail::text
