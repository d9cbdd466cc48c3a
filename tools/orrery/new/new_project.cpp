#include "commands.h"
#include "templates.h"

#include <orrery/app/command_line.h>
#include <orrery/core/result.h>
#include <orrery/platform/file.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::tool {
namespace {

namespace fs = std::filesystem;

struct ProjectFile {
    std::string_view name;
    std::string_view text;
};

constexpr std::array project_files{ProjectFile{"CMakeLists.txt", templates::cmake_lists},
                                   ProjectFile{"components.h", templates::components},
                                   ProjectFile{"main.cpp", templates::main_source},
                                   ProjectFile{"README.md", templates::readme}, ProjectFile{".gitignore", "/build/\n"}};

/// What stands for each `@key@`.
using Values = std::map<std::string_view, std::string>;

/// The name becomes a CMake target, a file in the build folder and part of a C++ function's name.
Result<> check_name(const std::string& name) {
    constexpr std::size_t longest = 64;
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    const auto is_allowed = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-'; };
    if (name.empty() || name.size() > longest || !is_letter(name.front()) || !std::ranges::all_of(name, is_allowed)) {
        return Error{'"' + name + "\" cannot be a project's name, which starts with a letter and has up to " +
                     std::to_string(longest) + " of A-Z, a-z, 0-9, _ and -"};
    }
    constexpr std::array reserved{
        "all",           "ALL_BUILD",      "clean",  "CMakeFiles", "debug",      "depend",
        "edit_cache",    "general",        "glfw",   "help",       "install",    "INSTALL",
        "Makefile",      "optimized",      "orrery", "package",    "PACKAGE",    "preinstall",
        "rebuild_cache", "package_source", "test",   "RUN_TESTS",  "ZERO_CHECK", "orrery-headertool"};
    if (std::ranges::count(reserved, name) != 0 || name.starts_with("orrery_"))
        return Error{'"' + name + "\" cannot be a project's name, because CMake, Orrery or a library uses it"};
    return {};
}

std::string cmake_string(std::string_view text) {
    std::string result = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\' || c == '$') result += '\\';
        result += c;
    }
    return result + '"';
}

/// In one pass, so that a value may hold an @ itself.
std::string fill_in(std::string_view text, const Values& values) {
    std::string result;
    for (std::size_t open = text.find('@'); open != std::string_view::npos; open = text.find('@')) {
        const std::size_t close = text.find('@', open + 1);
        result.append(text.substr(0, open)).append(values.at(text.substr(open + 1, close - open - 1)));
        text.remove_prefix(close + 1);
    }
    return result.append(text);
}

/// The install or the build folder that this program is part of. An unpacked archive of programs is neither.
std::optional<fs::path> own_package() {
    const fs::path prefix = program_folder().parent_path();
    std::error_code ignored;
    return exists(prefix / "lib/cmake/orrery/orreryConfig.cmake", ignored) ? std::optional(prefix) : std::nullopt;
}

/// Writes every file or none.
Result<> write_project(const fs::path& folder, const Values& values) {
    std::error_code error;
    const bool existed = exists(symlink_status(folder, error));
    if (existed && !(is_directory(folder, error) && is_empty(folder, error)))
        return Error{folder.string() + ": exists, and is not an empty folder"};
    create_directories(folder, error);
    if (error) return Error{folder.string() + ": " + error.message()};
    for (const ProjectFile& file : project_files) {
        if (Result<> written = write_file(folder / file.name, fill_in(file.text, values)); !written) {
            for (const ProjectFile& each : project_files) fs::remove(folder / each.name, error);
            if (!existed) fs::remove(folder, error);
            return written;
        }
    }
    return {};
}

} // namespace

int new_project(int argc, const char* const* argv) {
    std::string folder, url, tag;
    CommandLine flags;
    flags.describe("Writes a small game, which uses the Orrery that this program belongs to.");
    flags.option("NAME", "", "A new or empty folder; its last part names the game", folder);
    flags.option("--git", "URL", "Have the game fetch Orrery from this repository and build it instead", url);
    flags.option("--tag", "REF", "The branch, tag or commit to fetch (default: main)", tag);
    if (const std::optional<int> status = flags.parse(argc, argv)) return *status;
    if (url.empty() && !tag.empty()) {
        std::cerr << "orrery new: --tag needs --git\n";
        return 2;
    }

    const fs::path whole = folder.empty() ? fs::path() : fs::absolute(folder).lexically_normal();
    const std::string name = (whole.has_filename() ? whole : whole.parent_path()).filename().string();
    std::string symbol = name;
    std::ranges::replace(symbol, '-', '_');
    const std::optional<fs::path> package = url.empty() ? own_package() : std::nullopt;
    const Values values{{"name", name},
                        {"symbol", symbol},
                        {"series", ORRERY_SERIES},
                        {"url", cmake_string(url)},
                        {"tag", cmake_string(tag.empty() ? "main" : tag)},
                        {"paths", package ? " HINTS " + cmake_string(package->string()) : ""}};
    Result<> result = check_name(name);
    if (result) result = write_project(folder, values);
    if (!result) {
        std::cerr << "orrery new: " << result.error().message << '\n';
        return 1;
    }
    std::cout << "Wrote " << name << ". To build and run it, see " << (fs::path(folder) / "README.md").string() << '\n';
    if (url.empty() && !package)
        std::cout << "This program comes without Orrery's libraries, so give CMake an install or a repository.\n";
    return 0;
}

} // namespace orrery::tool
