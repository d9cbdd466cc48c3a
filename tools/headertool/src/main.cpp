#include "flags.h"
#include "generate.h"

#include <orrery/platform/file.h>

#include <iostream>
#include <map>
#include <set>
#include <span>

namespace orrery::headertool {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t file_limit = std::size_t{1} << 30;

constexpr std::string_view usage = R"(Usage: orrery-headertool OPTIONS HEADER...

Writes the schemas of annotated headers as C++. In CMake, call orrery_reflect instead.

  --function NAME   The function to define: void NAME(orrery::Schemas&)
  --output FILE     The source file to write. It is left alone if it would not change.
  --flags FILE      The compiler's flags, one on each line, with its system folders as -isystem or -idirafter
  --root FOLDER     Include headers by their path from here. Can be repeated; the default is the current folder.
  --stamp FILE      On success touch FILE, and write FILE.d: a make rule for it that lists all that was read
)";

struct Arguments {
    std::map<std::string_view, std::string> values;
    std::vector<fs::path> roots;
    std::vector<fs::path> headers;
};

fs::path full_path(const fs::path& path) {
    return absolute(path).lexically_normal();
}

Result<Arguments> read_arguments(std::span<char*> words) {
    const std::set<std::string_view> options{"--function", "--output", "--flags", "--root", "--stamp"};
    Arguments arguments;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string_view word = words[at];
        if (!word.starts_with('-')) {
            arguments.headers.push_back(full_path(word));
        } else if (!options.contains(word)) {
            return Error{"there is no option " + std::string(word)};
        } else if (++at == words.size()) {
            return Error{std::string(word) + " needs a value"};
        } else if (word == "--root") {
            arguments.roots.push_back(full_path(words[at]));
        } else {
            arguments.values[word] = words[at];
        }
    }
    for (const char* const required : {"--function", "--output", "--flags"}) {
        if (!arguments.values.contains(required)) return Error{std::string(required) + " is required"};
    }
    if (arguments.headers.empty()) return Error{"no header is named"};
    if (arguments.roots.empty()) arguments.roots.push_back(fs::current_path());
    return arguments;
}

std::string escape_for_make(const fs::path& path) {
    std::string escaped;
    for (const char letter : path.native()) {
        if (letter == ' ' || letter == '#') escaped += '\\';
        if (letter == '$') escaped += '$';
        escaped += letter;
    }
    return escaped;
}

std::string make_rule(const fs::path& target, std::span<const std::string> inputs) {
    std::set<fs::path> paths;
    for (const std::string& input : inputs) {
        // Build tools fold ".." without regard to links, and rebuild for ever if that names no file.
        paths.insert(input.find("/../") == std::string::npos ? full_path(input) : fs::weakly_canonical(input));
    }
    std::string rule = escape_for_make(target) + ':';
    for (const fs::path& path : paths) rule += " \\\n  " + escape_for_make(path);
    return rule + '\n';
}

Result<> write_if_changed(const fs::path& path, const std::string& text) {
    const Result<std::string> old = read_file(path, file_limit);
    return old && *old == text ? Result<>() : write_file(path, text);
}

int fail(const std::string& message, int status = 1) {
    std::cerr << "orrery-headertool: error: " << message << '\n';
    return status;
}

int run(const Arguments& arguments) {
    const Result<std::string> flags = read_file(arguments.values.at("--flags"), file_limit);
    if (!flags) return fail(flags.error().message);
    const Job job{arguments.values.at("--function"), arguments.headers, arguments.roots,
                  full_path(arguments.values.at("--output")), parser_flags(*flags)};
    Problems problems;
    const std::optional<Generated> generated = generate(job, problems);
    if (!generated) return std::cerr << problems.report(), 1;

    Result<> written = write_if_changed(job.output, generated->code);
    if (const auto stamp = arguments.values.find("--stamp"); stamp != arguments.values.end()) {
        if (written) written = write_file(stamp->second + ".d", make_rule(full_path(stamp->second), generated->inputs));
        if (written) written = write_file(stamp->second, "\n");
    }
    return written ? 0 : fail(written.error().message);
}

} // namespace
} // namespace orrery::headertool

int main(int argc, char** argv) try {
    using namespace orrery::headertool;
    if (argc == 2 && std::string_view(argv[1]) == "--help") return std::cout << usage, 0;
    const orrery::Result<Arguments> arguments = read_arguments({argv + 1, argv + argc});
    return arguments ? run(*arguments) : fail(arguments.error().message + "; see --help", 2);
} catch (...) {
    return orrery::headertool::fail(orrery::detail::describe_exception(std::current_exception()));
}
