#pragma once

// A script as it has been loaded: its code and what it declares. Any thread may then read it.

#include "carriers.h"

#include <orrery/assets/hold.h>
#include <orrery/schedule/schedule.h>
#include <orrery/script/scripts.h>

#include <deque>

namespace orrery::script {

/// A field of a component or event that a script declares.
struct OwnField {
    std::string name;
    const ValueType* type;
    const char* member; ///< Of `ScriptField`.
    AnyValue initial;
    bool integer = false; ///< Whether the default was one.
};

/// A type as scripts name it. A value of a script's own is a `FieldRecord` by position in `fields`.
struct Type {
    TypeKey key() const { return schema->type->key; }
    detail::EventType event() const { return {key(), static_cast<std::uint32_t>(schema->type->size)}; }

    std::string name;
    const Schema* schema; ///< For a script's own, that of `ScriptData` or `ScriptEvent`.
    bool own = false;
    std::vector<OwnField> fields; ///< In order of name.
    int line = 0;                 ///< Of the declaration of a script's own.
};

/// What the schedule is told of a system.
struct Declaration {
    friend bool operator==(const Declaration&, const Declaration&) = default;

    std::string name;
    Phase phase = Phase::Gameplay;
    std::uint32_t every = 1;
    std::uint32_t offset = 0;
    std::vector<std::string> after, before;
    std::vector<std::string> reads, writes, receives, sends; ///< By `Type::name`.
};

/// A system or a task. Of a task's declaration, only the name counts.
struct Body : Declaration {
    bool task = false;
    int line = 0;
};

/// A model or prefab that a script declares.
struct NeededAsset {
    std::string name;
    TypeKey type;
    int line;
    AnyAssetHold hold; ///< Empty until the top level has run once.
};

struct Program;

/// What the scripts of one schedule have in common.
struct Shared {
    /// Also held while an accessor writes, so that no two systems call the world's observers at once.
    std::mutex mutex;
    /// Of programs that have a `fallback`, until they are reported.
    std::vector<std::pair<std::weak_ptr<const Program>, Error>> failures;
};

struct Program {
    /// These throw `Mistake`.
    const Type& type(std::string_view name) const;
    const Type& component(std::string_view name) const;
    const Type& event(std::string_view name) const;

    /// "file.lua:12: ", to begin a message.
    std::string at(int line) const { return file + ':' + std::to_string(line) + ": "; }

    Schedule* schedule;
    std::string file; ///< For messages.
    ScriptLimits limits;
    std::string code; ///< Compiled here, from text.
    std::deque<Type> types;
    /// By whole name, and by its last part as `short_names` says. Null where several share that.
    std::map<std::string, const Type*, std::less<>> names;
    std::vector<Body> bodies;
    std::vector<NeededAsset> assets;
    std::shared_ptr<Shared> shared;
    /// After a change to a watched file: the program to go back to, if this one fails while it runs. Between ticks it
    /// may be changed for an older one, but never for none.
    mutable std::shared_ptr<const Program> fallback;
};

/// A fault of the script. It becomes a Lua error once the C++ frames have been left.
using Mistake = std::runtime_error;

inline std::string in_quotes(std::string_view name) {
    return '"' + std::string(name) + '"';
}

/// What the schedule calls a script's system.
inline std::string schedule_name(const std::string& name) {
    return "lua." + name;
}

/// Compiles the text into a program that has its first three members and `shared`, runs its top level for the
/// declarations, and loads the assets among them.
Result<> prepare(const std::shared_ptr<Program>& program, std::string_view text);

/// Fails if the two declare a type of one name in ways that would make each misread the other.
Result<> check_shared_types(const Program& program, const Program& other);

} // namespace orrery::script
