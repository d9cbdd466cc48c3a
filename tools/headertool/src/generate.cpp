#include "generate.h"

#include "options.h"
#include "order.h"
#include "read_types.h"
#include "write_code.h"

#include <algorithm>

namespace orrery::headertool {
namespace {

namespace fs = std::filesystem;

/// From the innermost root that holds the header, or else from the first.
std::string include_name(const fs::path& header, std::span<const fs::path> roots) {
    fs::path best = header.lexically_relative(roots.front());
    for (const fs::path& root : roots) {
        const fs::path name = header.lexically_relative(root);
        const bool shorter = name.native().size() < best.native().size();
        if (*name.begin() != ".." && (*best.begin() == ".." || shorter)) best = name;
    }
    return best.generic_string();
}

/// Compilers differ on the line of a macro that spans several, so the first and the last both count.
std::set<ReadAnnotation> list_for_compiler(std::span<const Annotation> annotations) {
    std::set<ReadAnnotation> list;
    for (const Annotation& annotation : annotations) {
        if (annotation.macro == Macro::HandRegistered) continue;
        for (const unsigned line : {annotation.place.line, annotation.last_line}) {
            list.insert({{fs::path(annotation.place.file).filename().string(), line}, annotation.written});
        }
    }
    return list;
}

} // namespace

std::optional<Generated> generate(const Job& job, Problems& problems) {
    Source source{job.output.string(), "\n", {}};
    for (const fs::path& root : job.roots) source.flags.push_back("-iquote" + root.string());
    source.flags.insert(source.flags.end(), job.flags.begin(), job.flags.end());
    std::vector<std::string> includes;
    for (const fs::path& header : job.headers) {
        if (!is_regular_file(header)) problems.add({}, "there is no header " + header.string());
        std::string name = include_name(header, job.roots);
        if (std::ranges::count(includes, name) != 0) continue;
        source.text += "#include \"" + name + "\"\n";
        includes.push_back(std::move(name));
    }
    if (problems.any()) return std::nullopt;

    // After an error libclang carries on with guesses, such as `int` for a type that it has not seen.
    const Unit unit(source.path, source.flags, {{source.path, source.text}}, Bodies::Parse);
    for (const Problem& error : unit.errors()) problems.add(error.place, error.message, error.notes);
    if (problems.any()) return std::nullopt;
    std::vector<CXFile> listed;
    listed.reserve(job.headers.size());
    for (const fs::path& header : job.headers) listed.push_back(unit.file(header.string()));

    const std::vector<Annotation> annotations = find_annotations(unit, problems);
    for (const Annotation& annotation : annotations) check_option_names(annotation, problems);
    if (problems.any()) return std::nullopt;

    const Probe probe(source, unit, annotations, problems);
    if (problems.any()) return std::nullopt;

    const std::vector<ReflectedType> types = read_types(annotations, listed, probe, problems);
    check_unique(types, problems);
    const std::vector<const ReflectedType*> order = registration_order(types, problems);
    if (problems.any()) return std::nullopt;
    return Generated{write_code(job.function, includes, list_for_compiler(annotations), order), unit.included_files()};
}

} // namespace orrery::headertool
