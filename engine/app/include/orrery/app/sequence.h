#pragma once

#include <orrery/schedule/schedule.h>

namespace orrery {

/// Adds systems to one phase, each after the one before. `App::in_order` starts one:
///
///     app.in_order(Phase::Gameplay).add("look", look).add_machine(mind).add("walk", walk);
class SystemSequence {
public:
    SystemSequence(Schedule& schedule, Phase phase) : schedule_(&schedule), phase_(phase) {}

    /// The next system follows this one, which is added elsewhere.
    SystemSequence& after(std::string system) {
        last_ = std::move(system);
        return *this;
    }

    template <class Function>
    SystemSequence& add(const std::string& name, Function function) {
        return place(schedule_->add_system(name, std::move(function)), name);
    }

    template <class Machine>
    SystemSequence& add_machine(const Machine& machine) {
        return place(machine.install(*schedule_), machine.name());
    }

private:
    SystemSequence& place(SystemBuilder system, const std::string& name) {
        system.in(phase_);
        if (!last_.empty()) system.after(last_);
        return after(name);
    }

    Schedule* schedule_;
    Phase phase_;
    std::string last_;
};

} // namespace orrery
