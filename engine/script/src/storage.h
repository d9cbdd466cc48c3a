#pragma once

// Components by a script's `Type`: a schema's own pool, or the fields of an entity's `ScriptData`. No Lua is involved.

#include "program.h"

namespace orrery::script {

bool holds(const World& world, Entity entity, const Type& type);

/// A script's own numbers are stored as doubles. A whole one is an integer again if its default was.
AnyValue whole_if_possible(const OwnField& field, AnyValue value);

/// A field that the script has gained since the component was added is not stored yet, and reads as its default.
bool is_stored(const World& world, Entity entity, const Type& type, const OwnField& field);
AnyValue read_own(const World& world, Entity entity, const Type& type, const OwnField& field);
/// Stores the field, and returns its path within `ScriptData`, which lasts until the next barrier.
std::string own_path(World& world, Entity entity, const Type& type, const OwnField& field);

/// A null entity stands for the resource. A value of a script's own type has been checked.
Result<> write_value(World& world, Entity entity, const Type& type, const AnyValue& value);

// These change the structure. Their values are checked and whole.

Result<> add_value(World& world, Entity entity, const Type& type, const AnyValue& value);
void remove_value(World& world, Entity entity, const Type& type);

/// Calls `use` with an object that holds a checked value.
void with_object(const Schema& schema, const AnyValue& value, const Schemas& schemas, FunctionRef<void(void*)> use);

} // namespace orrery::script
