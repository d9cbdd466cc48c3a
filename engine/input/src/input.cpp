#include <orrery/input/input.h>

#include <orrery/schedule/schedule.h>

namespace orrery {

// Few actions are away from rest at once, and a plain search also copes with a save whose order has been edited.
Input::Entry Input::find(InputAction action) const {
    const auto found = std::ranges::find(entries_, action, &Entry::action);
    return found != entries_.end() ? *found : Entry{action};
}

void Input::forget_edges() {
    for (Entry& entry : entries_) entry.pressed = entry.released = false;
    std::erase_if(entries_, [](const Entry& entry) { return !entry.held && entry.value == glm::vec2(0); });
}

void Input::apply(const ActionChanged& change) {
    auto entry = std::ranges::find_if(entries_, [&](const Entry& known) { return known.action >= change.action; });
    if (entry == entries_.end() || entry->action != change.action) entry = entries_.insert(entry, {change.action});
    entry->released |= entry->held && (change.pressed || !change.held);
    entry->pressed |= change.pressed;
    entry->held = change.held;
    entry->value = change.value;
    if (!entry->held && !entry->pressed && !entry->released && entry->value == glm::vec2(0)) entries_.erase(entry);
}

Plugin input_plugin() {
    const auto install = [](Schedule& schedule) {
        Schemas& schemas = schedule.world().schemas();
        schemas.add<InputAction>("orrery.InputAction")
            .field(1, "id", &InputAction::id)
            .field(2, "player", &InputAction::player);
        schemas.add<ActionChanged>("orrery.ActionChanged")
            .field(1, "action", &ActionChanged::action)
            .field(2, "value", &ActionChanged::value)
            .field(3, "held", &ActionChanged::held)
            .field(4, "pressed", &ActionChanged::pressed);
        schemas.add<Input::Entry>("orrery.InputEntry")
            .field(1, "action", &Input::Entry::action)
            .field(2, "value", &Input::Entry::value)
            .field(3, "held", &Input::Entry::held)
            .field(4, "pressed", &Input::Entry::pressed)
            .field(5, "released", &Input::Entry::released);
        schemas.add<Input>("orrery.Input").field(1, "entries", &Input::entries_);
        schedule.world().set_resource(Input{});

        // Held back by a budget, two presses could arrive as one.
        schedule.events().bus().log(detail::event_type<ActionChanged>()).outside_budget = true;
        schedule.on_tick_start([](World& world, std::uint64_t tick) {
            // A save from before the game had input may lack it.
            if (!world.find_resource<Input>()) world.set_resource(Input{});
            // What came in with start-up was meant for the first tick.
            if (tick > 1) world.resource<Input>().forget_edges();
        });
        // Handlers run at the barrier that opens the tick, so no system has to be ordered after this.
        schedule.on<ActionChanged>(
            [](World& world, const ActionChanged& change) { world.resource<Input>().apply(change); });
    };
    return {"orrery.input", install};
}

} // namespace orrery
