// Putting the systems of programs into the schedule, and replacing them when their files change.

#include "sandbox.h"

#include <orrery/platform/detail/file_watcher.h>
#include <orrery/platform/file.h>
#include <orrery/scene/detail/content_path.h>

#include <set>

namespace orrery::script {
namespace {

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
        sandbox.command_list = &call.commands;
        sandbox.system_call = &call;
        sandbox.signature = &signature;
        sandbox.random = call.random;
        if (const Result<> ran = sandbox.resume_or_fall_back(); !ran) detail::throw_failure(ran.error());
        return true;
    }

private:
    std::shared_ptr<const Program> program_;
    const Body* body_;
};

/// Each version holds the one before it, with its code and its assets, so a long run would hold them all. This
/// keeps the latest few, and behind them the first, which has none to go back to.
void forget_old_fallbacks(const Program& newest) {
    constexpr int max_fallbacks = 8;
    const Program* last_kept = &newest;
    for (int kept = 1; kept < max_fallbacks && last_kept->fallback; ++kept) last_kept = last_kept->fallback.get();
    while (last_kept->fallback && last_kept->fallback->fallback)
        last_kept->fallback = std::shared_ptr(last_kept->fallback->fallback);
}

} // namespace

} // namespace orrery::script

namespace orrery {

using script::Body;
using script::Program;
using script::ScriptData;
using script::ScriptEvent;
using script::ScriptField;

struct Scripts::State {
    struct Installed {
        script::ScriptSystem* system; ///< The schedule owns it.
        SystemBuilder options;
    };

    struct Script {
        std::shared_ptr<const Program> program;
        std::filesystem::path path; ///< Absolute. Empty for one that came as text.
        std::map<std::string, Installed> systems;
    };

    Result<> check_beside_others(const std::filesystem::path& name, const Program& program) const;
    Result<> load(const std::filesystem::path& file, const std::filesystem::path& path, std::string_view text,
                  std::shared_ptr<const Program> fallback = {});
    void install(Script& script, const std::shared_ptr<const Program>& program);

    Schedule& schedule;
    ScriptLimits limits;
    std::shared_ptr<script::Shared> shared = std::make_shared<script::Shared>();
    std::map<std::filesystem::path, Script> scripts;
    std::unique_ptr<detail::FileWatcher> watcher;
};

Result<> Scripts::State::check_beside_others(const std::filesystem::path& name, const Program& program) const {
    for (const auto& [other_name, other] : scripts) {
        if (other_name == name || !other.program) continue;
        for (const Body& body : program.bodies) {
            if (!body.task && other.systems.contains(body.name))
                return Error{program.at(body.line) + other.program->file + " has a system " +
                             script::in_quotes(body.name) +
                             " too; rename the system, or to replace that script, give this file its name"};
        }
        // Watched files change one at a time, so a type that they share differs for a while.
        if (program.fallback) continue;
        if (Result<> agreed = script::check_shared_types(program, *other.program); !agreed) return agreed;
    }
    return {};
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
            SystemBuilder options = schedule.add_callable(script::schedule_name(body.name), std::move(owned));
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
    const auto program = std::make_shared<Program>(Program{.schedule = &schedule,
                                                           .file = file.string(),
                                                           .limits = limits,
                                                           .shared = shared,
                                                           .fallback = std::move(fallback)});
    if (Result<> prepared = script::prepare(program, text); !prepared) return prepared;
    if (Result<> fits = check_beside_others(file.filename(), *program); !fits) return fits;

    Script& script = scripts[file.filename()];
    const std::shared_ptr<const Program> old = script.program;
    install(script, program);
    Result<> done = schedule.build();
    if (!done) {
        const auto blamed = std::ranges::find_if(program->bodies, [&](const Body& body) {
            return done.error().message.find(script::in_quotes(script::schedule_name(body.name))) != std::string::npos;
        });
        done = Error{program->at(blamed == program->bodies.end() ? 1 : blamed->line) + done.error().message};
    } else if (watcher && !path.empty() && path != script.path) {
        done = watcher->watch(path);
    }
    done ? void(script.path = path) : install(script, old);
    if (done) script::forget_old_fallbacks(*program);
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
    const std::filesystem::path path = detail::content_path(state_->schedule.world(), file);
    const Result<std::string> text = read_file(path, max_file_size);
    if (!text) return text.error();
    // Messages name a file in the working folder from there, as one that --script gave was typed.
    std::error_code ignored;
    const std::filesystem::path nearby = file.lexically_relative(std::filesystem::current_path(ignored));
    const bool is_near = file.is_absolute() && !nearby.empty() && *nearby.begin() != "..";
    return state_->load(is_near ? nearby : file, std::filesystem::absolute(path), *text);
}

Result<> Scripts::load_text(const std::string& name, std::string_view text) {
    return state_->load(name, {}, text);
}

Result<> Scripts::watch() {
    if (state_->watcher) return {};
    Result<std::unique_ptr<detail::FileWatcher>> watcher = detail::FileWatcher::create();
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
