#pragma once

// JSON as a flat tree that remembers lines, and keeps numbers as they were written.

#include <orrery/core/result.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace orrery::detail::text {

enum class JsonKind : std::uint8_t { Null, Bool, Number, String, List, Object };

struct JsonTree {
    struct Span {
        std::uint32_t start = 0;
        std::uint32_t size = 0;
    };

    struct Node {
        JsonKind kind = JsonKind::Null;
        std::uint32_t line = 0;
        Span key;
        /// Within `strings`; but of a list or object, the node after its last descendant and its number of children.
        Span content;
    };

    std::vector<Node> nodes; ///< Depth first.
    std::string strings;
};

/// So that every offset fits in 32 bits, even after UTF-16 has become UTF-8.
inline constexpr std::size_t max_json_bytes = std::size_t{2} << 30;

/// Also takes comments, trailing commas, and UTF-8 or UTF-16 with a byte-order mark. An error starts with `LINE: `.
Result<JsonTree> parse_json(std::string_view bytes, std::size_t max_depth);

/// The text as a JSON string. None if it is not UTF-8.
std::optional<std::string> to_json_string(std::string_view text);

/// The start of the text in quotes, for a message.
std::string quote(std::string_view text);

/// A value within a tree, which must outlive it. What expects one kind throws a `Mistake` on another.
class Json {
public:
    struct Iterator;
    struct Children;

    explicit Json(const JsonTree& tree, std::uint32_t index = 0) : tree_(&tree), index_(index) {}

    JsonKind kind() const { return node().kind; }
    bool null() const { return kind() == JsonKind::Null; }
    bool compound() const { return kind() >= JsonKind::List; }
    std::uint32_t line() const { return node().line; }
    /// Its name within its object.
    std::string_view key() const { return view(node().key); }
    /// What a string holds, or how a number, bool or null is spelt. Empty for the rest.
    std::string_view text() const { return compound() ? std::string_view() : view(node().content); }

    bool boolean() const;
    std::string_view string() const;
    Children elements() const;
    Children members() const;

    /// Empty unless it is a list or an object.
    Children children() const;
    /// None if it has no such member, or is no object.
    std::optional<Json> find(std::string_view name) const;
    /// A member that must be there.
    Json at(std::string_view name) const;
    /// Those of a member. Empty if that is absent or null.
    Children elements_of(std::string_view name) const;
    Children members_of(std::string_view name) const;

    /// Whether `other` is this value or lies within it.
    bool holds(Json other) const { return index_ <= other.index_ && other.index_ < after(); }

    [[noreturn]] void fail(std::string cause) const;
    [[noreturn]] void expected(std::string_view what) const;

    friend bool operator==(Json, Json) = default;

private:
    const JsonTree::Node& node() const { return tree_->nodes[index_]; }
    std::string_view view(JsonTree::Span span) const { return {tree_->strings.data() + span.start, span.size}; }
    std::uint32_t after() const { return compound() ? node().content.start : index_ + 1; }

    const JsonTree* tree_;
    std::uint32_t index_;
};

struct Json::Iterator {
    Json operator*() const { return current; }
    void operator++() { current.index_ = current.after(); }
    friend bool operator==(Iterator, Iterator) = default;

    Json current;
};

struct Json::Children {
    Iterator begin() const { return {first}; }
    Iterator end() const { return {stop}; }

    Json first;
    Json stop;
    std::uint32_t count = 0;
};

/// Ends the reading of a file. It never leaves the function that reads one.
struct Mistake {
    Json where;
    std::string cause;
};

/// Throws a `Mistake` at the second of two members that have the same name, at any depth.
void refuse_repeated_keys(const JsonTree& tree);

} // namespace orrery::detail::text
