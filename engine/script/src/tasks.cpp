// A script's tasks: the engine's coroutine that resumes each, and the natives that start them and order their waits.

#include "bindings.h"

#include <orrery/core/detail/nearest_name.h>

namespace orrery::script {
namespace {

// Every parameter of a task is a copy that lives in its frame.
// NOLINTBEGIN(performance-unnecessary-value-param)

Task<AnyValue> next_event(AsyncWorld world, std::shared_ptr<const Program> /*keeps_type*/, Wait wait,
                          detail::EventOrder order) {
    std::optional<AnyValue> found;
    const auto take = [&](const void* event) {
        found = read_event(*wait.event, event, world.read().schemas());
        if (found && wait.target && found->as<FieldRecord>().at(*target_field(*wait.event)) != AnyValue(wait.target))
            found.reset();
        return found.has_value();
    };
    detail::TaskNode* const self = co_await detail::Self();
    const detail::EventWait waiting(self, order, take);
    co_await detail::Park();
    co_return *std::move(found);
}

Task<> run_task(AsyncWorld world, std::shared_ptr<const Program> program, std::size_t number, Entity owner,
                RandomStream random) {
    const Body& body = program->bodies[number];
    const auto sandbox = std::make_unique<Sandbox>(program, &body);
    sandbox->command_list = &detail::runner_of(world).commands;
    sandbox->owner = owner;
    sandbox->random = random;
    while (true) {
        const Result<> ran = sandbox->resume_or_fall_back();
        if (!ran) co_await world.fail(ran.error().message);
        if (!sandbox->wait) co_return;
        const Wait wait = *sandbox->wait;
        sandbox->outcome = {};
        if (wait.spawned) {
            const Outcome<Entity> entity = co_await world.spawned(*wait.spawned);
            if (entity) sandbox->outcome.value = *entity;
        } else if (wait.event) {
            const detail::EventOrder order = detail::runner_of(world).order_event(wait.event->event(), nullptr, {});
            Task<AnyValue> next = next_event(world, program, wait, order);
            if (wait.ticks) next = world.timeout(*wait.ticks, std::move(next));
            const Outcome<AnyValue> event = co_await std::move(next);
            if (event) sandbox->outcome = {*event, wait.event->schema->type, wait.event->own ? wait.event : nullptr};
        } else {
            co_await world.ticks(*wait.ticks);
        }
    }
}

// NOLINTEND(performance-unnecessary-value-param)

void start_task(const std::shared_ptr<const Program>& program, const Body& body, Entity owner, RandomStream random) {
    Task<> task = run_task(program->schedule->async_world(), program, &body - program->bodies.data(), owner, random);
    if (owner) task = std::move(task).owned_by(owner);
    task.detach();
}

Reply start_named_task(Sandbox& sandbox, lua_State* lua) {
    const std::string_view name = to_text(lua, 1);
    std::vector<std::string_view> known;
    for (const Body& body : sandbox.program->bodies) {
        if (!body.task || known.emplace_back(body.name) != name) continue;
        sandbox.charge(25 * command_cost); // Each has a Lua state.
        const bool owned = !lua_isnoneornil(lua, 2);
        const RandomStream random = sandbox.random.fork(++sandbox.tasks_started);
        sandbox.commands().run(
            [program = sandbox.program, &body, owned, random](World& world, Entity owner) {
                if (!owned || world.alive(owner)) start_task(program, body, owner, random);
            },
            owned ? command_target(sandbox, lua, 2) : CommandTarget());
        return {};
    }
    throw Mistake("there is no task " + in_quotes(name) + detail::suggest_name(name, known));
}

Reply order_wait(Sandbox& sandbox, lua_State* lua, const Wait& wait) {
    if (!sandbox.body->task) throw Mistake("a system cannot wait; start a task with world.start");
    if (!sandbox.on_own_thread(lua) || lua_isyieldable(lua) == 0)
        throw Mistake("a task cannot wait within a coroutine of its own, or within a library function");
    sandbox.wait = wait;
    return {};
}

std::uint64_t to_ticks(lua_State* lua, int index) {
    return to_integer(lua, index, 1, std::numeric_limits<std::int64_t>::max());
}

Reply wait_ticks(Sandbox& sandbox, lua_State* lua) {
    return order_wait(sandbox, lua, {.ticks = to_ticks(lua, 1)});
}

Reply wait_for_event(Sandbox& sandbox, lua_State* lua) {
    Wait wait{.event = &sandbox.program->event(to_text(lua, 1))};
    if (!lua_isnoneornil(lua, 2)) {
        wait.target = living(sandbox, lua, 2);
        if (!target_field(*wait.event)) throw Mistake(wait.event->name + " has no entity named target");
    }
    if (!lua_isnoneornil(lua, 3)) wait.ticks = to_ticks(lua, 3);
    return order_wait(sandbox, lua, wait);
}

Reply wait_for_spawn(Sandbox& sandbox, lua_State* lua) {
    const Pending* const pending = to_pending(lua, 1);
    if (!pending) throw_expected(lua, 1, "what world.spawn returned");
    return order_wait(sandbox, lua, {.spawned = new_entity(sandbox, *pending)});
}

Reply last_outcome(Sandbox& sandbox, lua_State* /*lua*/) {
    return std::move(sandbox.outcome);
}

} // namespace

Bindings task_bindings() {
    static constexpr luaL_Reg of_world[] = {
        {"start", in_game<start_named_task>},
    };
    static constexpr luaL_Reg for_prelude[] = {
        {"outcome", in_game<last_outcome>},
        {"spawned", in_game<wait_for_spawn>},
        {"wait", in_game<wait_ticks>},
        {"wait_for", in_game<wait_for_event>},
    };
    return {of_world, for_prelude};
}

} // namespace orrery::script
