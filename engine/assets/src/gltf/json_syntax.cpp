// simdjson says that text is broken but not where, so a slower parser reads it again for the message.

#include "gltf/json_syntax.h"

#include "failure.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace orrery::reading::gltf {
namespace {

/// Beyond this, the second reading would take many seconds, and nobody edits such a file by hand.
constexpr std::size_t longest_text = std::size_t{32} << 20;

struct ErrorListener final : nlohmann::json::json_sax_t {
    bool null() override { return true; }
    bool boolean(bool) override { return true; }
    bool number_integer(number_integer_t) override { return true; }
    bool number_unsigned(number_unsigned_t) override { return true; }
    bool number_float(number_float_t, const string_t&) override { return true; }
    bool string(string_t&) override { return true; }
    bool binary(binary_t&) override { return true; }
    bool start_object(std::size_t) override { return true; }
    bool key(string_t&) override { return true; }
    bool end_object() override { return true; }
    bool start_array(std::size_t) override { return true; }
    bool end_array() override { return true; }

    bool parse_error(std::size_t bytes_read, const std::string&, const nlohmann::json::exception& error) override {
        offset = std::max<std::size_t>(bytes_read, 1) - 1;
        // Keep the cause alone: before it is the library's code, and after it a token of any length and encoding.
        std::string_view text = error.what();
        text = text.substr(0, text.find("; last read"));
        for (const std::string_view lead : {"] ", " - "}) {
            if (const std::size_t at = text.find(lead); at != text.npos) text.remove_prefix(at + lead.size());
        }
        cause = excerpt(text);
        return false;
    }

    std::size_t offset = 0;
    std::string cause;
};

} // namespace

std::optional<std::string> find_syntax_error(std::string_view text) {
    ErrorListener error;
    if (text.size() > longest_text || nlohmann::json::sax_parse(text, &error)) return std::nullopt;
    if (error.offset >= text.size()) error.cause = "the text ends too early; the file may be cut short";

    const std::string_view before = text.substr(0, error.offset);
    const std::string_view last_line = before.substr(before.rfind('\n') + 1);
    const auto line = std::ranges::count(before, '\n') + 1;
    const auto column = std::ranges::count_if(last_line, [](char byte) { return (byte & 0xC0) != 0x80; }) + 1;
    return "line " + std::to_string(line) + ", column " + std::to_string(column) + ": broken JSON: " + error.cause;
}

} // namespace orrery::reading::gltf
