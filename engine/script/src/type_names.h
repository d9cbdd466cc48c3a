#pragma once

// What scripts call the types that have schemas.

#include <orrery/reflect/schema.h>

namespace orrery::script {

/// False for the carriers, which are reached only through the types that they carry, and for saved queues, which come
/// and go.
bool open_to_scripts(const Schema& schema);

bool is_engines(const Schema& schema);

/// "Health" for "game.Health".
std::string_view short_name(const Schema& schema);

/// The type that each short name stands for. A game's type goes before the engine's, so that a new type of the engine
/// breaks no script. Null where several have the same claim.
std::map<std::string_view, const Schema*> short_names(const SchemaTable& schemas);

} // namespace orrery::script
