#include "json_writer.h"

#include <algorithm>

namespace orrery::detail::text {

void JsonWriter::open(char opener, char closer, Layout layout) {
    raw({&opener, 1});
    levels_.push_back({closer, layout});
    if (layout != OneLine) ++depth_;
}

void JsonWriter::close() {
    const Level level = levels_.back();
    levels_.pop_back();
    if (level.layout != OneLine) {
        --depth_;
        if (level.children > 0) start_line();
    }
    out_ += level.closer;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    const std::optional<std::string> json = to_json_string(name);
    if (!json) throw Unwritable{"the name " + quote(name) + " is not UTF-8"};
    raw(*json);
    out_ += ": ";
    after_key_ = true;
    return *this;
}

void JsonWriter::raw(std::string_view json) {
    if (!std::exchange(after_key_, false) && !levels_.empty()) start_child();
    out_ += json;
}

void JsonWriter::string(std::string_view text) {
    if (const std::optional<std::string> json = to_json_string(text)) return raw(*json);
    constexpr std::string_view digits = "0123456789abcdef";
    raw(R"({"hex": ")");
    for (const unsigned char byte : text) out_ += {digits[byte >> 4], digits[byte & 15]};
    out_ += "\"}";
}

void JsonWriter::start_child() {
    Level& level = levels_.back();
    const std::size_t before = level.children++;
    if (before > 0) out_ += ',';
    if (level.layout != OneLine && before % level.layout == 0) return start_line();
    if (before > 0) out_ += ' ';
}

void JsonWriter::start_line() {
    out_ += '\n';
    out_.append(depth_ * 2, ' ');
}

std::string to_one_line(Json value, bool spaced) {
    if (value.kind() == JsonKind::String) return *to_json_string(value.text());
    if (!value.compound()) return std::string(value.text());
    const bool object = value.kind() == JsonKind::Object;
    std::vector<Json> children;
    for (const Json child : value.children()) children.push_back(child);
    if (object) std::ranges::sort(children, {}, &Json::key);
    std::string line = object ? "{" : "[";
    for (const Json child : children) {
        if (child != children.front()) line += spaced ? ", " : ",";
        if (object) line += *to_json_string(child.key()) + (spaced ? ": " : ":");
        line += to_one_line(child, spaced);
    }
    return line + (object ? '}' : ']');
}

} // namespace orrery::detail::text
