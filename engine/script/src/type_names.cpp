#include "type_names.h"

#include "carriers.h"

namespace orrery::script {

bool open_to_scripts(const Schema& schema) {
    const TypeKey key = schema.type->key;
    return key != type_key<ScriptData> && key != type_key<ScriptEvent> && key != type_key<ScriptField> &&
           !schema.name.starts_with("orrery.Queued.");
}

bool is_engines(const Schema& schema) {
    return schema.name.starts_with("orrery.");
}

std::string_view short_name(const Schema& schema) {
    return std::string_view(schema.name).substr(schema.name.rfind('.') + 1);
}

std::map<std::string_view, const Schema*> short_names(const SchemaTable& schemas) {
    std::map<std::string_view, const Schema*> games;
    std::map<std::string_view, const Schema*> engines;
    for (const auto& [id, schema] : schemas.all()) {
        if (!open_to_scripts(schema)) continue;
        const auto [place, fresh] = (is_engines(schema) ? engines : games).emplace(short_name(schema), &schema);
        if (!fresh) place->second = nullptr;
    }
    games.merge(engines);
    return games;
}

} // namespace orrery::script
