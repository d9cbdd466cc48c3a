// From a script's text to a program, and the names of types within one.

#include "program.h"

#include "bindings.h"
#include "type_names.h"

#include <orrery/core/detail/nearest_name.h>

#include <locale>

namespace orrery::script {
namespace {

/// What Lua is to read of a file: no byte-order mark or `#!` line. The lines keep their numbers.
Result<std::string_view> source_within(const Program& program, std::string_view text) {
    if (text.starts_with(LUA_SIGNATURE[0]))
        return Error{program.at(1) + "it starts with an escape code, as a binary chunk does; give plain source"};
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.substr(0, 4).find('\0') != text.npos)
        return Error{program.at(1) + "it is UTF-16 or UTF-32; save it as UTF-8"};
    // Lua takes any bytes, but strings in another encoding would be garbled in names and paths.
    std::mbstate_t state{};
    const auto* const bytes = reinterpret_cast<const char8_t*>(text.data());
    const std::size_t valid = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic())
                                  .length(state, bytes, bytes + text.size(), text.size());
    if (valid < text.size()) {
        const std::string_view before = text.substr(0, valid);
        const auto ends = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
        return Error{program.at(static_cast<int>(ends) + 1) + "it has another encoding; save it as UTF-8"};
    }
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    if (text.starts_with("#!")) text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    return text;
}

void name_schemas(Program& program) {
    const Schemas& schemas = program.schedule->world().schemas();
    const std::map<std::string_view, const Schema*> owners = short_names(schemas);
    for (const auto& [id, schema] : schemas.all()) {
        if (!open_to_scripts(schema)) continue;
        const Type& type = program.types.emplace_back(Type{schema.name, &schema, false, {}});
        const Schema* const owner = owners.at(short_name(schema));
        if (!owner || owner == &schema) program.names.emplace(short_name(schema), owner ? &type : nullptr);
    }
    for (const Type& type : program.types) program.names[type.name] = &type;
}

/// Within a script, `after` and `before` name its own systems without their prefix.
void qualify_orders(Program& program) {
    for (Body& body : program.bodies) {
        for (std::vector<std::string>* names : {&body.after, &body.before}) {
            for (std::string& name : *names) {
                const auto own = std::ranges::find(program.bodies, name, &Body::name);
                if (own != program.bodies.end() && !own->task) name = schedule_name(name);
            }
        }
    }
}

/// A component's fields are stored by name, so only those that both have must agree. An event's go by position.
bool can_share(const Type& first, const Type& second) {
    const auto alike = [](const OwnField& one, const OwnField& other) {
        return one.name == other.name && one.type == other.type;
    };
    if (first.key() != second.key()) return false;
    if (first.key() == type_key<ScriptEvent>) return std::ranges::equal(first.fields, second.fields, alike);
    return std::ranges::all_of(first.fields, [&](const OwnField& field) {
        const auto same = std::ranges::find(second.fields, field.name, &OwnField::name);
        return same == second.fields.end() || alike(field, *same);
    });
}

} // namespace

const Type& Program::type(std::string_view name) const {
    const auto found = names.find(name);
    if (found != names.end() && found->second) return *found->second;
    std::vector<std::string_view> known;
    known.reserve(types.size());
    for (const Type& other : types) known.emplace_back(other.name);
    throw Mistake((found == names.end() ? "there is no type " : "several types end in ") + in_quotes(name) +
                  detail::suggest_name(name, known));
}

const Type& Program::component(std::string_view name) const {
    const Type& found = type(name);
    if (found.key() == type_key<ScriptEvent>) throw Mistake(found.name + " is an event, and not a component");
    return found;
}

const Type& Program::event(std::string_view name) const {
    const Type& found = type(name);
    const detail::ComponentType& object = *schedule->world().schemas().object_type(*found.schema).component;
    if (object.destroy || object.size > detail::max_event_size || object.alignment > detail::cache_line)
        throw Mistake(found.name + " cannot be an event, which is plain data of at most 1,024 bytes");
    return found;
}

Result<> prepare(const std::shared_ptr<Program>& program, std::string_view text) {
    const Result<std::string_view> source = source_within(*program, text);
    if (!source) return source.error();
    Result<std::string> code = Sandbox::compile(program, *source);
    if (!code) return code.error();
    program->code = *std::move(code);
    name_schemas(*program);
    Sandbox sandbox(program, nullptr);
    sandbox.loading = program.get();
    if (Result<> ran = sandbox.resume(); !ran) return ran;
    qualify_orders(*program);
    return load_assets(*program);
}

Result<> check_shared_types(const Program& program, const Program& other) {
    for (const Type& type : program.types) {
        const auto same = other.names.find(type.name);
        if (!type.own || same == other.names.end() || !same->second || !same->second->own) continue;
        if (!can_share(type, *same->second)) {
            return Error{program.at(type.line) + "line " + std::to_string(same->second->line) + " of " + other.file +
                         " declares " + type.name + " differently; declare it alike, or rename one"};
        }
    }
    return {};
}

} // namespace orrery::script
