#pragma once

#include <orrery/core/result.h>
#include <orrery/reflect/schema.h>

#include <filesystem>

namespace orrery {

class Schedule;

/// What one run of a system may use, and a task from one wait to the next. Going past either fails the run.
struct ScriptLimits {
    /// Of Lua's machine. Allocating, and the work of library and engine functions, are counted in the same unit.
    std::uint64_t instructions = 50'000'000;
    std::size_t memory = std::size_t{64} << 20; ///< In bytes.
};

/// The Lua scripts of one schedule, which must outlive this. Call it between ticks, once the types that scripts use
/// have schemas and the systems that they name have been added. A script's system `x` is the schedule's `lua.x`.
///
/// Scripts go by file name, without the folder. Loading a name again replaces that script and keeps the world. A load
/// that fails changes no script, and its error names the file and the line.
class Scripts {
public:
    static constexpr std::size_t max_file_size = std::size_t{16} << 20;

    /// Registers the schemas that hold the components and events of scripts, so make it before a save is loaded.
    explicit Scripts(Schedule& schedule);
    ~Scripts();
    Scripts(const Scripts&) = delete;
    Scripts& operator=(const Scripts&) = delete;

    /// For the scripts that are loaded from now on.
    void set_limits(const ScriptLimits& limits);

    /// A relative path starts from `Assets::root()`, or from the working folder if the world has no `Assets`. Only the
    /// file's name counts from then on, so "b/ai.lua" replaces "a/ai.lua".
    Result<> load(const std::filesystem::path& file);
    /// For a script that is part of the program.
    Result<> load_text(const std::string& name, std::string_view text);

    /// Watches the files of all scripts, also of those that are loaded later. Fails if the system cannot watch one.
    Result<> watch();
    /// Loads the watched files that have changed, and returns why some could not be. An error in a script that came in
    /// this way ends only that run of its function: the next call returns it, and brings back the script before.
    std::vector<Error> reload_changed();

private:
    struct State;

    std::unique_ptr<State> state_;
};

/// A definition file for the Lua language server: the script API, and a class for each schema.
std::string script_stubs(const SchemaTable& schemas);

} // namespace orrery
