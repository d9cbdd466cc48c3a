// All that needs the JSON library, whose header is slow to compile.

#include <orrery/serialize/detail/json.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <locale>

namespace orrery::detail::text {
namespace {

Result<std::string> to_utf8(std::string_view bytes) {
    const bool big_endian = bytes.starts_with("\xFE\xFF");
    if (!big_endian && !bytes.starts_with("\xFF\xFE")) return std::string(bytes);
    std::u16string units(bytes.size() / 2, 0);
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
        const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[unit * 2 + (second ? 1 : 0)]); };
        units[unit] = static_cast<char16_t>(byte(!big_endian) << 8 | byte(big_endian));
    }
    std::u8string text(units.size() * 3, 0);
    std::mbstate_t state{};
    const char16_t* read = nullptr;
    char8_t* written = nullptr;
    std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic())
        .out(state, units.data(), units.data() + units.size(), read, text.data(), text.data() + text.size(), written);
    if (read == units.data() + units.size() && bytes.size() % 2 == 0) return std::string(text.data(), written);
    return Error{std::to_string(1 + std::count(text.data(), written, u8'\n')) + ": the UTF-16 is broken"};
}

/// The library takes comments, but not these.
void blank_trailing_commas(std::string& text) {
    const auto end_of = [&](std::size_t found) { return std::min(found, text.size()); };
    std::size_t comma = std::string::npos;
    char previous = '[';
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (static_cast<unsigned char>(letter) <= ' ') continue;
        if (letter == '/') {
            at = text[at + 1] == '*' ? end_of(text.find("*/", at + 2)) + 1 : end_of(text.find_first_of("\r\n", at));
            continue;
        }
        if (letter == '"') {
            for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
        }
        if ((letter == ']' || letter == '}') && comma != std::string::npos) text[comma] = ' ';
        comma = letter == ',' && previous != '[' && previous != '{' ? at : std::string::npos;
        previous = letter;
    }
}

/// Tells how far the library has read, which its callbacks do not.
struct TrackingIterator : std::iterator_traits<const char*> {
    char operator*() const { return *at; }
    TrackingIterator& operator++() { return *reached = ++at, *this; }
    bool operator==(const TrackingIterator& other) const { return at == other.at; }

    using iterator_category = std::input_iterator_tag;

    const char* at;
    const char** reached;
};

class TreeBuilder {
public:
    TreeBuilder(std::string_view text, std::size_t max_depth) : text_(text), max_depth_(max_depth) {}

    Result<JsonTree> build() {
        const TrackingIterator first{{}, std::to_address(text_.begin()), &reached_};
        const TrackingIterator last{{}, std::to_address(text_.end()), &reached_};
        if (nlohmann::json::sax_parse(first, last, this, nlohmann::json::input_format_t::json, true, true)) {
            return std::move(tree_);
        }
        return Error{std::to_string(line()) + ": " + cause_};
    }

    bool null() { return add(JsonKind::Null, "null"); }
    bool boolean(bool value) { return add(JsonKind::Bool, value ? "true" : "false"); }
    bool number_integer(std::int64_t) { return add_number(); }
    bool number_unsigned(std::uint64_t) { return add_number(); }
    bool number_float(double, const std::string&) { return add_number(); }
    bool string(const std::string& value) { return add(JsonKind::String, value); }
    static bool binary(const nlohmann::json::binary_t&) { return false; }
    bool start_object(std::size_t) { return open(JsonKind::Object); }
    bool start_array(std::size_t) { return open(JsonKind::List); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(const std::string& name) {
        next_ = {.line = line(), .key = keep(name)};
        return true;
    }

    bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception& error) {
        // What comes before is the library's own numbering and position, and what comes after can be of any length.
        std::string_view what = error.what();
        what = what.substr(0, what.find("; last read"));
        const std::size_t dash = what.find(" - ");
        what.remove_prefix(dash != std::string_view::npos ? dash + 3 : what.find(' ') + 1);
        cause_ = "this is not JSON: " + std::string(what.substr(0, 160));
        return false;
    }

private:
    /// Leaves out the last letter read: it may be the line's end that showed a number to be complete.
    std::uint32_t line() {
        for (; counted_ + 1 < reached_; ++counted_) line_ += *counted_ == '\n' ? 1 : 0;
        return line_;
    }

    JsonTree::Span keep(std::string_view text) {
        const auto start = static_cast<std::uint32_t>(tree_.strings.size());
        tree_.strings += text;
        return {start, static_cast<std::uint32_t>(text.size())};
    }

    bool add(JsonKind kind, std::string_view text) {
        if (!open_.empty()) ++tree_.nodes[open_.back()].content.size;
        tree_.nodes.push_back({kind, next_.line != 0 ? next_.line : line(), next_.key, keep(text)});
        next_ = {};
        return true;
    }

    /// The library's value would lose the sign of -0, and round twice on the way to a float.
    bool add_number() {
        const std::string_view read(std::to_address(text_.begin()), reached_);
        const std::size_t last = read.find_last_of("0123456789");
        const std::size_t first = read.find_last_not_of("0123456789+-.eE", last) + 1;
        return add(JsonKind::Number, read.substr(first, last + 1 - first));
    }

    bool open(JsonKind kind) {
        if (open_.size() == max_depth_) {
            cause_ = "lists and objects nest more than " + std::to_string(max_depth_) + " deep";
            return false;
        }
        add(kind, {});
        open_.push_back(tree_.nodes.size() - 1);
        return true;
    }

    bool close() {
        tree_.nodes[open_.back()].content.start = static_cast<std::uint32_t>(tree_.nodes.size());
        open_.pop_back();
        return true;
    }

    std::string_view text_;
    std::size_t max_depth_;
    const char* reached_ = text_.data();
    const char* counted_ = text_.data();
    std::uint32_t line_ = 1;
    JsonTree tree_;
    JsonTree::Node next_;
    std::vector<std::size_t> open_;
    std::string cause_;
};

} // namespace

Result<JsonTree> parse_json(std::string_view bytes, std::size_t max_depth) {
    if (bytes.size() > max_json_bytes) return Error{"1: the text is larger than 2 GiB"};
    Result<std::string> text = to_utf8(bytes);
    if (!text) return text.error();
    blank_trailing_commas(*text);
    return TreeBuilder(*text, max_depth).build();
}

std::optional<std::string> to_json_string(std::string_view text) {
    const auto plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
    if (std::ranges::all_of(text, plain)) return '"' + std::string(text) + '"';
    try {
        return nlohmann::json(text).dump();
    } catch (const nlohmann::json::type_error&) {
        return std::nullopt;
    }
}

} // namespace orrery::detail::text
