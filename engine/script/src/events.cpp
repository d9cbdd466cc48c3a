// Sending and receiving events. A script's own travel as a `ScriptEvent`.

#include "bindings.h"
#include "storage.h"

#include <orrery/reflect/detail/objects.h>

namespace orrery::script {
namespace {

ScriptEvent pack_event(const Type& type, const FieldRecord& record) {
    ScriptEvent event{hash_name(type.name)};
    double* number = event.numbers.data();
    Entity* entity = event.entities.data();
    for (const auto& [place, value] : record.entries()) {
        if (const auto* const handle = value.get<Entity>()) {
            *entity++ = *handle;
        } else if (const auto* const list = value.get<AnyValue::List>()) {
            for (const AnyValue& element : *list) *number++ = element.number();
        } else {
            *number++ = value.get<bool>() ? static_cast<double>(value.as<bool>()) : value.number();
        }
    }
    return event;
}

Reply send_event(Sandbox& sandbox, lua_State* lua) {
    const Type& type = sandbox.program->event(to_text(lua, 1));
    if (!sandbox.body->task && !lists(sandbox.body->sends, type)) throw_undeclared(sandbox, type, "sends");
    sandbox.charge(command_cost);
    const AnyValue value = checked(sandbox, type, to_value(sandbox, lua, 2, type), true);
    std::vector<std::byte> bytes;
    const auto keep = [&](const void* event) {
        bytes.assign(static_cast<const std::byte*>(event), static_cast<const std::byte*>(event) + type.event().size);
    };
    if (type.own) {
        const ScriptEvent event = pack_event(type, value.as<FieldRecord>());
        keep(&event);
    } else {
        with_object(*type.schema, value, sandbox.world().schemas(), keep);
    }

    if (sandbox.body->task) {
        sandbox.commands().run([&bus = sandbox.program->schedule->events().bus(), event = type.event(), bytes](World&) {
            bus.log(event).append(bytes.data(), 1);
            bus.offer(bus.log(event));
        });
        return {};
    }
    const std::vector<detail::EventLog*>& logs = sandbox.signature->outputs;
    const auto log = std::ranges::find(logs, type.key(), [](const auto* known) { return known->type().key; });
    // A block holds whole events, so the bytes of one stay together.
    for (const std::byte byte : bytes) sandbox.system_call->outboxes[log - logs.begin()]->push(byte);
    return {};
}

Reply received_events(Sandbox& sandbox, lua_State* lua) {
    const Type& type = sandbox.program->event(to_text(lua, 1));
    if (sandbox.body->task) throw Mistake("a task gets events from world.wait_for");
    if (!lists(sandbox.body->receives, type)) throw_undeclared(sandbox, type, "receives");
    const auto cursor = std::ranges::find(sandbox.signature->cursors, type.key(),
                                          [](const detail::EventCursor& known) { return known.log().type().key; });
    AnyValue::List events;
    detail::each_event(cursor->shown(), [&](const void* event) {
        sandbox.charge(10);
        if (std::optional<AnyValue> value = read_event(type, event, sandbox.world().schemas()))
            events.push_back(*std::move(value));
    });
    return Plain{std::move(events), type.schema->type, type.own ? &type : nullptr, true};
}

} // namespace

std::optional<AnyValue> read_event(const Type& type, const void* event, const SchemaTable& schemas) {
    if (!type.own) return detail::read_value(event, *type.schema->type, schemas);
    const auto& packed = *static_cast<const ScriptEvent*>(event);
    if (packed.name != hash_name(type.name)) return {};
    const double* number = packed.numbers.data();
    const Entity* entity = packed.entities.data();
    FieldRecord record;
    for (std::uint32_t place = 0; place < type.fields.size(); ++place) {
        switch (type.fields[place].type->kind) {
        case ValueKind::EntityHandle: record[place] = *entity++; break;
        case ValueKind::Bool: record[place] = *number++ != 0; break;
        case ValueKind::Array: record[place] = AnyValue::list({number[0], number[1], number[2]}), number += 3; break;
        default: record[place] = whole_if_possible(type.fields[place], *number++);
        }
    }
    return record;
}

std::optional<std::uint32_t> target_field(const Type& event) {
    for (std::uint32_t place = 0; place < event.fields.size(); ++place) {
        const OwnField& field = event.fields[place];
        if (field.name == "target" && field.type->kind == ValueKind::EntityHandle) return place;
    }
    const SchemaField* const field = event.schema->field("target");
    const bool aimed = field && field->type->kind == ValueKind::EntityHandle && !field->attributes.transient;
    return aimed ? std::optional(field->id) : std::nullopt;
}

Bindings event_bindings() {
    static constexpr luaL_Reg of_world[] = {
        {"send", in_game<send_event>},
    };
    static constexpr luaL_Reg for_prelude[] = {
        {"events", in_game<received_events>},
    };
    return {of_world, for_prelude};
}

} // namespace orrery::script
