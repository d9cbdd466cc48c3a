#pragma once

// A state machine without its types.

#include <orrery/gameplay/transition.h>

namespace orrery::detail {

/// What a machine knows of one entity.
struct MachineRecord {
    std::uint32_t state = 0; ///< From the state's schema, so that it survives a change of the machine.
    std::uint32_t ticks = 0; ///< Since it was entered.
    std::uint32_t alarm = 0; ///< No timeout is due before this many. Transient: 0 has it worked out again.
};

template <class... States>
struct RecordOf : MachineRecord {};

struct MachineDesign {
    using Action = std::function<void(const StateTransition&)>;

    struct State {
        const ComponentType* component;
        std::vector<Action> on_enter;
        std::vector<Action> on_exit;
    };

    struct Rule {
        std::uint64_t from = 0; ///< A bit for each state.
        std::uint32_t to = 0;
        EventLog& (*enrol)(SavedEvents& saved) = nullptr; ///< Null for a timeout.
        TargetOf target = nullptr;
        std::uint32_t ticks = 0;
        std::function<bool(const World&, const void* event)> guard;
        std::function<void(World&, Entity, const void* event)> add_state;
    };

    std::string name;
    std::vector<State> states;
    std::vector<Rule> rules;
    const ComponentType* record;
};

SystemBuilder install_machine(Schedule& schedule, const MachineDesign& design);

} // namespace orrery::detail
