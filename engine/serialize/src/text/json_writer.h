#pragma once

#include <orrery/serialize/detail/json.h>

namespace orrery::detail::text {

/// Ends the writing of a file. It never leaves `write_text`.
struct Unwritable {
    std::string cause;
};

/// Lays JSON out. The caller picks the layout by the kind of data and never by the width of its text, so that an edit
/// of one value changes one line.
class JsonWriter {
public:
    /// How many children share a line.
    enum Layout : std::uint32_t { OneLine = 0, LineEach = 1, Rows = 16 };

    /// Appends to `out`, as if within `depth` lists or objects that have a line for each child.
    explicit JsonWriter(std::string& out, std::size_t depth = 0) : out_(out), depth_(depth) {}

    void open_object(Layout layout = LineEach) { open('{', '}', layout); }
    void open_list(Layout layout = LineEach) { open('[', ']', layout); }
    /// For so many numbers or other short values.
    void open_rows(std::size_t count) { open_list(count <= Rows ? OneLine : Rows); }
    void close();

    /// Names the next value. Throws `Unwritable` unless it is UTF-8.
    JsonWriter& key(std::string_view name);

    /// A value that is JSON already.
    void raw(std::string_view json);
    /// As `{"hex": "..."}` if it is not UTF-8.
    void string(std::string_view text);
    void number(std::uint64_t value) { raw(std::to_string(value)); }
    void boolean(bool value) { raw(value ? "true" : "false"); }

private:
    struct Level {
        char closer;
        Layout layout;
        std::size_t children = 0;
    };

    void open(char opener, char closer, Layout layout);
    void start_child();
    void start_line();

    std::string& out_;
    std::size_t depth_;
    std::vector<Level> levels_;
    bool after_key_ = false;
};

/// A value on one line with its keys in order, and with `spaced` a space after each comma and colon.
std::string to_one_line(Json value, bool spaced);

} // namespace orrery::detail::text
