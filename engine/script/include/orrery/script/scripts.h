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

    /// Registers the schemas of the types below, so make it before a save is loaded.
    explicit Scripts(Schedule& schedule);
    ~Scripts();
    Scripts(const Scripts&) = delete;
    Scripts& operator=(const Scripts&) = delete;

    /// For the scripts that are loaded from now on.
    void set_limits(const ScriptLimits& limits);

    Result<> load(const std::filesystem::path& file);
    /// For a script that is part of the program.
    Result<> load_text(const std::string& name, std::string_view text);

    /// Watches the files of all scripts, also of those that are loaded later.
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

/// A field of a component that a script has declared. The kind of its default says which member is in use.
struct ScriptField {
    std::string name; ///< "Component.field", or "Component" for the mark that the entity has that component.
    bool flag = false;
    double number = 0;
    std::string text;
    glm::vec3 vector{0};
    Entity entity;
};

/// All the components of an entity that scripts have declared.
struct ScriptData {
    std::vector<ScriptField> fields;
};

/// An event that a script has declared. Its fields fill the arrays in order of name.
struct ScriptEvent {
    std::uint64_t name = 0; ///< Its `hash_name`.
    std::array<double, 12> numbers{};
    std::array<Entity, 4> entities;
};

} // namespace orrery
