#include "flags.h"

#include "clang.h"

#include <orrery/platform/file.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

namespace orrery::headertool {
namespace {

using namespace std::string_view_literals;

/// These take their value either joined or as the next argument.
constexpr std::array with_value{"-D"sv,       "-U"sv,       "-I"sv,        "-isystem"sv,  "-iquote"sv, "-idirafter"sv,
                                "-include"sv, "-imacros"sv, "-isysroot"sv, "--sysroot"sv, "-target"sv};
constexpr std::array essential{"-std="sv, "--std="sv, "--target="sv, "-pthread"sv, "-Wp,-D"sv, "-Wp,-U"sv};
/// These can set macros or change the language, but each compiler has some of its own.
constexpr std::array optional{"-f"sv, "-m"sv, "-O"sv};
/// These would have libclang load or write files that are the real compiler's.
constexpr std::array foreign{"-fplugin"sv, "-fmodule"sv, "-fprofile"sv, "-ftime-"sv};
/// These hand the next argument to another part of the real compiler.
constexpr std::array forwarding{"-X"sv, "-mllvm"sv};

bool starts_with_any(std::string_view flag, std::span<const std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return flag.starts_with(prefix); });
}

void split_as_shell(std::string_view text, std::vector<std::string>& words) {
    bool in_word = false;
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (!quote && (letter == ' ' || letter == '\t')) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) words.emplace_back();
        if (letter == '\\' && quote != '\'' && at + 1 < text.size()) {
            words.back() += text[++at];
        } else if (quote ? letter == quote : letter == '"' || letter == '\'') {
            quote = quote ? '\0' : letter;
        } else {
            words.back() += letter;
        }
    }
}

std::vector<std::string> split_lines(std::string_view lines) {
    constexpr std::string_view shell = "SHELL:";
    std::vector<std::string> words;
    while (!lines.empty()) {
        const std::string_view line = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(lines.size(), line.size() + 1));
        if (line.starts_with(shell)) {
            split_as_shell(line.substr(shell.size()), words);
        } else if (!line.empty()) {
            words.emplace_back(line);
        }
    }
    return words;
}

bool libclang_accepts(std::span<const std::string> flags) {
    return Unit("empty.cpp", flags, {{"empty.cpp", "\n"}}, Bodies::Skip).errors().empty();
}

std::vector<std::string> keep_accepted(const std::vector<std::string>& flags) {
    if (libclang_accepts(flags)) return flags;
    std::vector<std::string> accepted;
    for (const std::string& flag : flags) {
        accepted.push_back(flag);
        if (!libclang_accepts(accepted)) accepted.pop_back();
    }
    return accepted;
}

/// CMake keeps a precompiled header as a path, as `<name>` or as `"name"`.
std::string without_delimiters(const std::string& header) {
    return header.starts_with('<') || header.starts_with('"') ? header.substr(1, header.size() - 2) : header;
}

/// libclang's own headers. An install has a copy of those that the build found.
std::string clang_resources() {
    const std::filesystem::path installed = program_folder().parent_path() / "share/orrery/clang";
    std::error_code ignored;
    return is_directory(installed, ignored) ? installed.string() : ORRERY_CLANG_RESOURCES;
}

} // namespace

std::vector<std::string> parser_flags(std::string_view lines) {
    // The standard library must be the real compiler's, and only the intrinsics and the like libclang's own.
    std::vector<std::string> flags{
        "-xc++", "-w", "-nostdlibinc", "-resource-dir", clang_resources(), "-DORRERY_HEADER_TOOL"};
    std::vector<std::string> candidates;
    const std::vector<std::string> words = split_lines(lines);
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        if (std::ranges::count(with_value, word) != 0 && at + 1 < words.size()) {
            const std::string& value = words[++at];
            flags.insert(flags.end(), {word, word == "-include" ? without_delimiters(value) : value});
        } else if (starts_with_any(word, with_value) || starts_with_any(word, essential)) {
            flags.push_back(word);
        } else if (starts_with_any(word, forwarding)) {
            ++at;
        } else if (starts_with_any(word, optional) && !starts_with_any(word, foreign)) {
            candidates.push_back(word);
        }
    }
    for (std::string& flag : keep_accepted(candidates)) flags.push_back(std::move(flag));
    return flags;
}

} // namespace orrery::headertool
