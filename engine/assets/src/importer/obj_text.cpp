#include "failure.h"
#include "importer/reader.h"

#include <orrery/core/function_ref.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <vector>

namespace orrery::reading::importer {
namespace {

using Words = std::vector<std::string_view>;

bool is_blank(char letter) {
    return static_cast<unsigned char>(letter) <= ' ';
}

/// Calls `visit(line, words)` for each statement, without comments and with continued lines joined.
void each_statement(std::string_view text, FunctionRef<void(std::size_t, Words&)> visit) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    Words words;
    for (std::size_t line = 1; !text.empty(); ++line) {
        const auto end = std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
        for (auto at = text.begin(); (at = std::find_if_not(at, end, is_blank)) != end;) {
            // A name may start with #, as those of 3ds Max do: "Material #25".
            const bool alone = at + 1 == end || is_blank(at[1]);
            if (*at == '#' && (alone || words.empty() || std::string_view("vflp").find(words[0][0]) != text.npos))
                break;
            const auto start = std::exchange(at, std::find_if(at, end, is_blank));
            words.emplace_back(start, at);
        }
        text = {end, text.end()};
        text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));

        if (!words.empty() && words.back().ends_with('\\')) {
            words.back().remove_suffix(1);
            if (words.back().empty()) words.pop_back();
            if (!text.empty()) continue;
        }
        if (!words.empty()) visit(line, words);
        words.clear();
    }
}

void append(std::string& text, const Words& words) {
    for (const std::string_view word : words) {
        if (word.starts_with('.') && words[0].starts_with('v')) text += '0'; // assimp does not count ".5" as a number.
        text.append(word).push_back(' ');
    }
    text.back() = '\n';
}

template <class Number>
bool parse(std::string_view word, Number& number) {
    if (word.starts_with('+')) word.remove_prefix(1);
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc() && end == word.data() + word.size();
}

class ObjChecker {
public:
    explicit ObjChecker(Ledger& ledger) : ledger_(ledger) {}

    /// Whether the statement is one that assimp should see.
    bool admit(std::size_t line, Words& words) {
        line_ = line;
        const std::string_view keyword = words[0];
        const std::size_t count = words.size() - 1;
        if (keyword == "v") {
            if (count != 3 && count != 4 && count != 6 && count != 7) {
                fail("a vertex has 3 numbers, or 6 with a colour, not " + std::to_string(count));
            }
            // A fourth number is a weight for curves, and a seventh an alpha that assimp does not take.
            vector(words, lists_[0], count < 6 ? 3 : 6);
            if (count >= 6) ++coloured_;
        } else if (keyword == "vt") {
            if (count == 1) words.emplace_back("0");
            vector(words, lists_[1], 2);
        } else if (keyword == "vn") {
            vector(words, lists_[2], 3);
        } else if (keyword == "f" || keyword == "l" || keyword == "p") {
            element(words, keyword == "f" ? 3 : keyword == "l" ? 2 : 1);
        } else {
            if (keyword == "o" || keyword == "g" || keyword == "usemtl") check(++groups_, group_bytes);
            return count > 0 && (keyword == "o" || keyword == "g" || keyword == "usemtl" || keyword == "mtllib");
        }
        return true;
    }

    void finish() {
        if (vertex_count() == 0) throw Failure("is not OBJ, or is empty: it has no vertices");
        for (const List& list : lists_) {
            line_ = list.line_of_highest;
            if (list.highest <= list.count) continue;
            if (list.count > 0) fail(out_of_range(list, list.highest));
            ledger_.warn("line " + std::to_string(line_), out_of_range(list, list.highest) + ", so all are left out");
            names_absent_list_ = true;
        }
    }

    /// A corner without its indices into lists that the file lacks altogether.
    std::string mended_corner(std::string_view corner) const {
        std::string mended;
        for (const List& list : lists_) {
            const std::string_view digits = corner.substr(0, corner.find('/'));
            corner.remove_prefix(std::min(digits.size() + 1, corner.size()));
            mended.append(list.count > 0 ? digits : "").push_back('/');
        }
        return mended.erase(mended.find_last_not_of('/') + 1);
    }

    bool names_absent_list() const { return names_absent_list_; }
    std::int64_t vertex_count() const { return lists_[0].count; }
    bool has_elements() const { return corners_ > 0; }
    bool partly_coloured() const { return coloured_ > 0 && coloured_ < vertex_count(); }

private:
    struct List {
        const char* item;
        std::int64_t count = 0;
        std::int64_t highest = 0; ///< That an element names. It may come later in the file.
        std::size_t line_of_highest = 0;
    };

    // About what assimp takes for one.
    static constexpr std::size_t corner_bytes = 32;
    static constexpr std::size_t group_bytes = 4096;

    [[noreturn]] void fail(const std::string& cause) const {
        throw Failure("line " + std::to_string(line_) + ": " + cause);
    }

    void check(std::size_t count, std::size_t size) const {
        if (const Result<> room = ledger_.check_room(count, size); !room) fail(room.error().message);
    }

    static std::string out_of_range(const List& list, std::int64_t index) {
        return std::string("there is no ") + list.item + ' ' + std::to_string(index) + "; the file has " +
               std::to_string(list.count);
    }

    void vector(Words& words, List& list, std::size_t length) {
        if (words.size() <= length)
            fail(std::string("a ") + list.item + " needs " + std::to_string(length) + " numbers");
        for (std::size_t index = 1; index < words.size(); ++index) {
            double number = 0;
            const bool is_number = parse(words[index], number);
            if (is_number && std::abs(number) <= std::numeric_limits<float>::max()) continue;
            // Exporters leave NaN in normals and texture coordinates. Those are dealt with along with FBX's.
            if (&list == lists_.data() || !(is_number || words[index].find(".#") != std::string_view::npos)) {
                fail(
                    quote(words[index]) + " is not a finite number" +
                    (words[index].find(',') == std::string_view::npos ? "" : "; write a decimal point, and no commas"));
            }
            words[index] = "nan";
        }
        words.resize(length + 1);
        ++list.count;
    }

    void element(const Words& words, std::size_t fewest) {
        if (words.size() <= fewest) fail(quote(words[0]) + " needs at least " + std::to_string(fewest) + " vertices");
        check(corners_ += words.size() - 1, corner_bytes);
        for (std::size_t corner = 1; corner < words.size(); ++corner) {
            std::string_view rest = words[corner];
            for (List& list : lists_) {
                const std::string_view digits = rest.substr(0, &list == &lists_.back() ? rest.npos : rest.find('/'));
                rest.remove_prefix(std::min(digits.size() + 1, rest.size()));
                if (digits.empty() && &list != lists_.data()) continue;
                std::int64_t index = 0;
                if (!parse(digits, index))
                    fail(quote(words[corner]) + " is not a corner such as 1, 1/2, 1//3 or 1/2/3");
                if (index == 0 || index < -list.count) fail(out_of_range(list, index));
                if (index > list.highest) list.highest = index, list.line_of_highest = line_;
            }
        }
    }

    Ledger& ledger_;
    std::size_t line_ = 0;
    std::array<List, 3> lists_{{{"vertex"}, {"texture coordinate"}, {"normal"}}};
    std::int64_t coloured_ = 0;
    std::size_t corners_ = 0;
    std::size_t groups_ = 0;
    bool names_absent_list_ = false;
};

/// assimp refuses a text of only a few bytes.
constexpr std::string_view preamble = "# Long enough for assimp\n";

} // namespace

std::string tidy_obj(Ledger& ledger, std::string_view text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw Failure("is encoded as UTF-16; save it as UTF-8");
    }
    if (text.substr(0, 4096).find('\0') != text.npos) throw Failure("is not OBJ: it is not text in UTF-8");

    ObjChecker checker(ledger);
    std::string tidy(preamble);
    tidy.reserve(preamble.size() + text.size() + 1);
    each_statement(text, [&](std::size_t line, Words& words) {
        if (checker.admit(line, words)) append(tidy, words);
    });
    checker.finish();
    if (checker.has_elements() && !checker.partly_coloured() && !checker.names_absent_list()) return tidy;

    // assimp makes a cloud of bare vertices only if there are no groups, and needs a colour on all vertices or none.
    std::string mended(preamble);
    each_statement(tidy, [&](std::size_t, Words& words) {
        if (words[0] == "v" && checker.partly_coloured()) words.resize(7, "1");
        std::vector<std::string> corners;
        if (words[0] == "f" || words[0] == "l" || words[0] == "p") {
            corners.resize(words.size());
            for (std::size_t at = 1; at < words.size(); ++at)
                words[at] = corners[at] = checker.mended_corner(words[at]);
        }
        if (checker.has_elements() || words[0] == "v" || words[0] == "vn") append(mended, words);
    });
    return mended;
}

std::string tidy_mtl(std::string_view text) {
    std::string tidy(preamble);
    each_statement(text, [&](std::size_t, Words& words) { append(tidy, words); });
    return tidy;
}

} // namespace orrery::reading::importer
