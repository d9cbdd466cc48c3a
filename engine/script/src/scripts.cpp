// From a file to a program, and from a program to the schedule's systems and tasks.

#include "sandbox.h"

#include <orrery/core/nearest_name.h>
#include <orrery/platform/file.h>
#include <orrery/platform/file_watcher.h>
#include <orrery/reflect/detail/validate.h>
#include <orrery/world/detail/world_access.h>

#include <set>

namespace orrery::script {
namespace {

constexpr std::array<std::string_view, 7> phase_names{"Startup",   "Input",   "Gameplay", "Physics",
                                                      "Animation", "Cleanup", "Transform"};

std::string in_quotes(std::string_view name) {
    return '"' + std::string(name) + '"';
}

std::string schedule_name(const std::string& name) {
    return "lua." + name;
}

// Declarations

void check_name(std::string_view name) {
    const auto plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter > 127; };
    if (name.empty() || !std::ranges::all_of(name, plain))
        throw Mistake(in_quotes(name) + " is no name; use letters, digits and _");
}

OwnField read_own_field(Sandbox& sandbox, lua_State* lua, std::string_view name, int index) {
    check_name(name);
    OwnField field{std::string(name), &value_type<glm::vec3>, "vector", {}};
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN: field.type = &value_type<bool>, field.member = "flag"; break;
    case LUA_TNUMBER: field.type = &value_type<double>, field.member = "number"; break;
    case LUA_TSTRING: field.type = &value_type<std::string>, field.member = "text"; break;
    case LUA_TLIGHTUSERDATA: field.type = &value_type<Entity>, field.member = "entity"; break;
    default: break;
    }
    const bool possible = !field.type->elements || lua_istable(lua, index);
    const Result<Value> initial =
        detail::validate(possible ? to_value(sandbox, lua, index, *field.type, field.name) : Value(), {}, *field.type,
                         {}, sandbox.world().schemas());
    if (!initial)
        throw Mistake("the default of " + field.name + " is a boolean, number, string, vec3 or orrery.no_entity");
    field.initial = *initial;
    field.integer = lua_isinteger(lua, index) != 0;
    return field;
}

void check_fits_event(const Type& type) {
    std::size_t numbers = 0;
    std::size_t entities = 0;
    for (const OwnField& field : type.fields) {
        if (field.type->kind == ValueKind::String) throw Mistake("an event is plain data, and holds no string");
        (field.type->kind == ValueKind::EntityHandle ? entities : numbers) +=
            std::max<std::size_t>(field.type->count, 1);
    }
    if (const ScriptEvent room; numbers > room.numbers.size() || entities > room.entities.size())
        throw Mistake("an event holds at most 12 numbers, of which a vec3 takes 3, and 4 entities");
}

void declare_type(Sandbox& sandbox, lua_State* lua, std::string_view name, TypeKey carrier) {
    Program& program = *sandbox.loading;
    if (program.names.contains(name)) throw Mistake("there is a type " + in_quotes(name) + " already");
    Type type{std::string(name), sandbox.world().schemas().find(carrier), true, {}};
    if (!lua_isnoneornil(lua, 3)) {
        each_field(lua, 3, [&](std::string_view field, int value) {
            type.fields.push_back(read_own_field(sandbox, lua, field, value));
        });
    }
    std::ranges::sort(type.fields, {}, &OwnField::name);
    if (carrier == type_key<ScriptEvent>) check_fits_event(type);
    program.names.emplace(name, &program.types.emplace_back(std::move(type)));
}

void read_option(const Program& program, lua_State* lua, std::string_view key, int value, Declaration& system) {
    const auto read_names = [&](std::vector<std::string>& names, const Type& (Program::*find)(std::string_view) const) {
        each_element(lua, value, [&](int element) {
            const std::string_view name = to_text(lua, element);
            names.emplace_back(find ? (program.*find)(name).name : name);
        });
    };
    if (key == "after") return read_names(system.after, nullptr);
    if (key == "before") return read_names(system.before, nullptr);
    if (key == "reads") return read_names(system.reads, &Program::component);
    if (key == "writes") return read_names(system.writes, &Program::component);
    if (key == "receives") return read_names(system.receives, &Program::event);
    if (key == "sends") return read_names(system.sends, &Program::event);
    if (key == "every" || key == "offset") {
        (key == "every" ? system.every : system.offset) =
            static_cast<std::uint32_t>(to_integer(lua, value, key == "every" ? 1 : 0, UINT32_MAX));
    } else if (key == "phase") {
        const std::string_view name = to_text(lua, value);
        const auto* const phase = std::ranges::find(phase_names, name);
        if (phase == phase_names.end())
            throw Mistake("scripts have no phase " + in_quotes(name) + suggest_name(name, phase_names));
        system.phase = static_cast<Phase>(phase - phase_names.begin());
    } else {
        constexpr std::array<std::string_view, 9> options{"after", "before",   "every", "offset", "phase",
                                                          "reads", "receives", "sends", "writes"};
        throw Mistake("a system has no option " + in_quotes(key) + suggest_name(key, options));
    }
}

void declare_body(Sandbox& sandbox, lua_State* lua, std::string_view name, bool task) {
    Program& program = *sandbox.loading;
    if (std::ranges::count(program.bodies, name, &Body::name) > 0)
        throw Mistake("there is a system or task " + in_quotes(name) + " already");
    Body body{{std::string(name)}, task, sandbox.line()};
    if (!task)
        each_field(lua, 3, [&](std::string_view key, int value) { read_option(program, lua, key, value, body); });
    for (const std::string& written : body.writes) {
        if (detail::is_derived(program.type(written).key()))
            throw Mistake(written + " follows from other components, and is read-only");
    }
    program.bodies.push_back(std::move(body));
}

void name_schemas(Program& program) {
    for (const auto& [id, schema] : program.schedule->world().schemas().all()) {
        // Carriers are reached only through the types that they carry, and saved queues come and go.
        const TypeKey key = schema.type->key;
        if (key == type_key<ScriptData> || key == type_key<ScriptEvent> || key == type_key<ScriptField>) continue;
        if (schema.name.starts_with("orrery.Queued.")) continue;
        const Type& type = program.types.emplace_back(Type{schema.name, &schema, false, {}});
        const auto [place, fresh] = program.names.emplace(schema.name.substr(schema.name.rfind('.') + 1), &type);
        if (!fresh) place->second = nullptr;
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

// Running

/// Fails only if there is no older program to go back to.
Result<> resume_or_fall_back(Sandbox& sandbox) {
    Result<> ran = sandbox.resume();
    if (ran || !sandbox.program->fallback) return ran;
    sandbox.wait.reset();
    const std::scoped_lock lock(sandbox.program->shared->mutex);
    sandbox.program->shared->failures.emplace_back(sandbox.program, ran.error());
    return {};
}

class ScriptSystem final : public detail::Callable {
public:
    ScriptSystem(const std::shared_ptr<const Program>& program, const Body& body) : program_(program), body_(&body) {
        detail::Bus& bus = program->schedule->events().bus();
        signature.takes_commands = true;
        for (const std::string& name : body.reads)
            signature.accesses.push_back({program->type(name).key(), false, false});
        for (const std::string& name : body.writes)
            signature.accesses.push_back({program->type(name).key(), true, false});
        for (const std::string& name : body.sends) signature.add_writer(bus.log(program->type(name).event()));
        std::set<TypeKey> channels; // A script's own events share one.
        for (const std::string& name : body.receives) {
            const Type& type = program->type(name);
            if (channels.insert(type.key()).second) signature.add_reader(bus.log(type.event()));
        }
    }

    const Body& body() const { return *body_; }
    const std::shared_ptr<const Program>& program() const { return program_; }

    /// For a body with the same declaration.
    void replace(const std::shared_ptr<const Program>& program, const Body& body) { program_ = program, body_ = &body; }

    bool call(const detail::Call& call) const override {
        Sandbox sandbox(program_, body_);
        sandbox.commands.emplace(call.commands);
        sandbox.system_call = &call;
        sandbox.signature = &signature;
        sandbox.random = call.random;
        if (const Result<> ran = resume_or_fall_back(sandbox); !ran) detail::throw_failure(ran.error());
        return true;
    }

private:
    std::shared_ptr<const Program> program_;
    const Body* body_;
};

// Every parameter of a task is a copy that lives in its frame.
// NOLINTBEGIN(performance-unnecessary-value-param)

Task<Value> next_event(AsyncWorld world, std::shared_ptr<const Program> /*keeps_type*/, Wait wait,
                       detail::EventOrder order) {
    std::optional<Value> found;
    const auto take = [&](const void* event) {
        found = read_event(*wait.event, event, world.read().schemas());
        if (found && wait.target && found->as<Record>().at(*target_field(*wait.event)) != Value(wait.target))
            found.reset();
        return found.has_value();
    };
    detail::TaskNode* const self = co_await detail::Self();
    const detail::EventWait waiting(self, order, take);
    co_await detail::Park();
    co_return *std::move(found);
}

Task<> run_task(AsyncWorld world, std::shared_ptr<const Program> program, std::size_t number, Entity owner) {
    const Body& body = program->bodies[number];
    const auto sandbox = std::make_unique<Sandbox>(program, &body);
    sandbox->commands.emplace(world);
    sandbox->owner = owner;
    sandbox->random =
        RandomStream(program->schedule->seed()).fork(world.tick()).fork(hash_name(body.name)).fork(owner.bits());
    while (true) {
        const Result<> ran = resume_or_fall_back(*sandbox);
        if (!ran) co_await world.fail(ran.error().message);
        if (!sandbox->wait) co_return;
        const Wait wait = *sandbox->wait;
        sandbox->outcome = {};
        if (wait.spawned) {
            const Outcome<Entity> entity = co_await world.spawned(*wait.spawned);
            if (entity) sandbox->outcome.value = *entity;
        } else if (wait.event) {
            const detail::EventOrder order = detail::runner_of(world).order_event(wait.event->event(), nullptr, {});
            Task<Value> next = next_event(world, program, wait, order);
            if (wait.ticks) next = world.timeout(*wait.ticks, std::move(next));
            const Outcome<Value> event = co_await std::move(next);
            if (event) sandbox->outcome = {*event, wait.event->schema->type, wait.event->own ? wait.event : nullptr};
        } else {
            co_await world.ticks(*wait.ticks);
        }
    }
}

// NOLINTEND(performance-unnecessary-value-param)

} // namespace

const Type& Program::type(std::string_view name) const {
    const auto found = names.find(name);
    if (found != names.end() && found->second) return *found->second;
    std::vector<std::string_view> known;
    known.reserve(types.size());
    for (const Type& other : types) known.emplace_back(other.name);
    throw Mistake((found == names.end() ? "there is no type " : "several types end in ") + in_quotes(name) +
                  suggest_name(name, known));
}

const Type& Program::component(std::string_view name) const {
    const Type& found = type(name);
    if (found.key() == type_key<ScriptEvent>) throw Mistake(found.name + " is an event, and not a component");
    return found;
}

const Type& Program::event(std::string_view name) const {
    const Type& found = type(name);
    const detail::ComponentType& object = *schedule->world().schemas().object_type(*found.schema).component;
    if (object.destroy || object.size > detail::max_event_size || object.alignment > cache_line)
        throw Mistake(found.name + " cannot be an event, which is plain data of at most 1,024 bytes");
    return found;
}

Reply declare(Sandbox& sandbox, lua_State* lua) {
    if (!sandbox.loading) return {}; // The program has it already.
    const std::string_view kind = to_text(lua, 1);
    const std::string_view name = to_text(lua, 2);
    check_name(name);
    sandbox.charge(1000 + static_cast<double>(sandbox.loading->bodies.size()));
    if (kind == "system" || kind == "task") {
        declare_body(sandbox, lua, name, kind == "task");
    } else {
        declare_type(sandbox, lua, name, kind == "event" ? type_key<ScriptEvent> : type_key<ScriptData>);
    }
    return {};
}

void start_task(const std::shared_ptr<const Program>& program, const Body& body, Entity owner) {
    Task<> task = run_task(program->schedule->async_world(), program, &body - program->bodies.data(), owner);
    if (owner) task = std::move(task).owned_by(owner);
    task.detach();
}

} // namespace orrery::script

namespace orrery {

using script::Body;
using script::Program;

struct Scripts::State {
    struct Installed {
        script::ScriptSystem* system; ///< The schedule owns it.
        SystemOptions options;
    };

    struct Script {
        std::shared_ptr<const Program> program;
        std::filesystem::path path; ///< Absolute. Empty for one that came as text.
        std::map<std::string, Installed> systems;
    };

    Result<std::shared_ptr<Program>> compile(const std::string& file, std::string_view text) const;
    Result<> load(const std::filesystem::path& file, const std::filesystem::path& path, std::string_view text,
                  std::shared_ptr<const Program> fallback = {});
    void install(Script& script, const std::shared_ptr<const Program>& program);

    Schedule& schedule;
    ScriptLimits limits;
    std::shared_ptr<script::Shared> shared = std::make_shared<script::Shared>();
    std::map<std::filesystem::path, Script> scripts;
    std::unique_ptr<FileWatcher> watcher;
};

Result<std::shared_ptr<Program>> Scripts::State::compile(const std::string& file, std::string_view text) const {
    auto program =
        std::make_shared<Program>(Program{.schedule = &schedule, .file = file, .limits = limits, .shared = shared});
    Result<std::string> code = script::Sandbox::compile(program, text);
    if (!code) return code.error();
    program->code = *std::move(code);
    script::name_schemas(*program);
    script::Sandbox sandbox(program, nullptr);
    sandbox.loading = program.get();
    if (const Result<> ran = sandbox.resume(); !ran) return ran.error();
    script::qualify_orders(*program);
    return program;
}

// A system whose declaration is the same stays in the schedule, and so keeps its place and its unread events.
void Scripts::State::install(Script& script, const std::shared_ptr<const Program>& program) {
    const std::span<const Body> bodies = program ? std::span(program->bodies) : std::span<const Body>();
    std::erase_if(script.systems, [&](const auto& entry) {
        const auto same = [&](const Body& body) {
            return !body.task && static_cast<const script::Declaration&>(body) == entry.second.system->body();
        };
        if (std::ranges::any_of(bodies, same)) return false;
        return schedule.remove_system(script::schedule_name(entry.first)), true;
    });
    for (const Body& body : bodies) {
        if (const auto kept = script.systems.find(body.name); kept != script.systems.end()) {
            kept->second.system->replace(program, body);
            kept->second.options.in(body.phase); // Tells a history that its ticks cannot be run again as they were.
        } else if (!body.task && (body.phase != Phase::Startup || !schedule.started())) {
            auto owned = std::make_unique<script::ScriptSystem>(program, body);
            script::ScriptSystem* const system = owned.get();
            SystemOptions options = schedule.add_callable(script::schedule_name(body.name), std::move(owned));
            options.in(body.phase).every(body.every, body.offset);
            for (const std::string& name : body.after) options.after(name);
            for (const std::string& name : body.before) options.before(name);
            script.systems.emplace(body.name, Installed{system, options});
        }
    }
    script.program = program;
}

Result<> Scripts::State::load(const std::filesystem::path& file, const std::filesystem::path& path,
                              std::string_view text, std::shared_ptr<const Program> fallback) {
    ORRERY_CHECK(!schedule.running(), "load scripts between ticks");
    const Result<std::shared_ptr<Program>> compiled = compile(file.string(), text);
    if (!compiled) return compiled.error();
    const std::shared_ptr<Program>& program = *compiled;
    program->fallback = std::move(fallback);
    const auto at = [&](const Body* body) {
        return program->file + ':' + std::to_string(body ? body->line : 1) + ": ";
    };
    for (const auto& [name, other] : scripts) {
        for (const Body& body : program->bodies) {
            if (name != file.filename() && !body.task && other.systems.contains(body.name))
                return Error{at(&body) + other.program->file + " has a system " + script::in_quotes(body.name) +
                             " too"};
        }
    }

    Script& script = scripts[file.filename()];
    const std::shared_ptr<const Program> old = script.program;
    install(script, program);
    Result<> done = schedule.build();
    if (!done) {
        const auto blamed = std::ranges::find_if(program->bodies, [&](const Body& body) {
            return done.error().message.find(script::in_quotes(script::schedule_name(body.name))) != std::string::npos;
        });
        done = Error{at(blamed == program->bodies.end() ? nullptr : &*blamed) + done.error().message};
    } else if (watcher && !path.empty() && path != script.path) {
        done = watcher->watch(path);
    }
    done ? void(script.path = path) : install(script, old);
    return done;
}

Scripts::Scripts(Schedule& schedule) : state_(std::make_unique<State>(State{schedule})) {
    Schemas& schemas = schedule.world().schemas();
    if (schemas.find<ScriptData>()) return;
    schemas.add<ScriptField>("orrery.ScriptField")
        .field(1, "name", &ScriptField::name)
        .field(2, "flag", &ScriptField::flag)
        .field(3, "number", &ScriptField::number)
        .field(4, "text", &ScriptField::text)
        .field(5, "vector", &ScriptField::vector)
        .field(6, "entity", &ScriptField::entity);
    schemas.add<ScriptData>("orrery.ScriptData").field(1, "fields", &ScriptData::fields);
    schemas.add<ScriptEvent>("orrery.ScriptEvent")
        .field(1, "name", &ScriptEvent::name)
        .field(2, "numbers", &ScriptEvent::numbers)
        .field(3, "entities", &ScriptEvent::entities);
    schedule.services().saved_events.enrol<ScriptEvent>();
}

Scripts::~Scripts() = default;

void Scripts::set_limits(const ScriptLimits& limits) {
    state_->limits = limits;
}

Result<> Scripts::load(const std::filesystem::path& file) {
    const Result<std::string> text = read_file(file, max_file_size);
    return text ? state_->load(file, std::filesystem::absolute(file), *text) : text.error();
}

Result<> Scripts::load_text(const std::string& name, std::string_view text) {
    return state_->load(name, {}, text);
}

Result<> Scripts::watch() {
    if (state_->watcher) return {};
    Result<std::unique_ptr<FileWatcher>> watcher = FileWatcher::create();
    if (!watcher) return watcher.error();
    for (const auto& [name, script] : state_->scripts) {
        if (Result<> watched = script.path.empty() ? Result<>{} : (*watcher)->watch(script.path); !watched)
            return watched;
    }
    state_->watcher = *std::move(watcher);
    return {};
}

std::vector<Error> Scripts::reload_changed() {
    std::vector<Error> errors;
    for (const auto& [failed, error] : std::exchange(state_->shared->failures, {})) {
        if (std::ranges::count(errors, error.message, &Error::message) == 0) errors.push_back(error);
        for (auto& [name, script] : state_->scripts) {
            if (const auto program = failed.lock(); program && program == script.program)
                state_->install(script, program->fallback);
        }
    }
    if (!state_->watcher) return errors;
    for (const std::filesystem::path& path : state_->watcher->take_changes()) {
        const auto script = state_->scripts.find(path.filename());
        if (script == state_->scripts.end() || script->second.path != path) continue; // Another has taken its name.
        const std::shared_ptr<const Program> old = script->second.program;
        const Result<std::string> text = read_file(path, max_file_size);
        const Result<> loaded = text ? state_->load(old->file, path, *text, old) : text.error();
        if (!loaded) errors.push_back(loaded.error());
    }
    return errors;
}

} // namespace orrery
