#pragma once

#include <orrery/gameplay/detail/machine.h>

namespace orrery {

/// A machine whose states are components, and whose transitions are events with a member `Entity target`.
///
///     StateMachine<Idle, Staggered, Dead> body("body");
///     body.from_any().on<Killed>().to<Dead>();
///     body.from<Idle>().on<Hurt>().when(is_heavy).to<Staggered>();
///     body.from<Staggered>().after(30).to<Idle>();
///     body.on_enter<Dead>([](const StateTransition& step) { step.commands.destroy(step.entity); });
///     app.add_machine(body);
///
/// An entity joins by getting any of the states, and a state that is added from outside takes the place of the one that
/// it was in. It takes at most one transition each time that the machine runs: the first that was declared, with the
/// first of its events that passes the guard. Guards see the world before any of them. Machines with other states run
/// on the same entity undisturbed.
template <class... States>
class StateMachine {
    static_assert(sizeof...(States) >= 1 && sizeof...(States) <= 64, "a machine has from 1 to 64 states");

    using Record = detail::RecordOf<States...>;
    using Rule = detail::MachineDesign::Rule;

    template <class State>
    static constexpr std::uint32_t index_of() {
        static_assert((std::is_same_v<State, States> + ...) == 1, "name each state once in StateMachine<...>");
        constexpr std::array matches{std::is_same_v<State, States>...};
        return static_cast<std::uint32_t>(std::ranges::find(matches, true) - matches.begin());
    }

public:
    /// A transition that lacks its end. Nothing is declared before `to`.
    template <class Event>
    class [[nodiscard]] Trigger {
    public:
        /// Takes the transition only if `guard(world, event)`. A timeout that it holds back is tried on each later run.
        Trigger when(std::function<bool(const World&, const Event&)> guard) && {
            rule_.guard = [earlier = std::move(rule_.guard), guard = std::move(guard)](const World& world,
                                                                                       const void* event) {
                return (!earlier || earlier(world, event)) && guard(world, *static_cast<const Event*>(event));
            };
            return std::move(*this);
        }

        /// The new state is a copy of `value`, or what `make(event)` returns. It may be the state that is left.
        template <class State>
        void to(State value = {}) &&
            requires(std::is_same_v<State, States> || ...)
        {
            std::move(*this).template to<State>([value = std::move(value)](const Event&) { return value; });
        }
        template <class State, std::invocable<const Event&> Make>
        void to(Make make) && {
            rule_.to = index_of<State>();
            rule_.add_state = [make = std::move(make)](World& world, Entity entity, const void* event) {
                world.add<State>(entity, make(*static_cast<const Event*>(event)));
            };
            design_->rules.push_back(std::move(rule_));
        }

    private:
        friend StateMachine;

        Trigger(detail::MachineDesign& design, Rule rule) : design_(&design), rule_(std::move(rule)) {}

        detail::MachineDesign* design_;
        Rule rule_;
    };

    class [[nodiscard]] Source {
    public:
        template <Targeted Event>
        Trigger<Event> on() const {
            const auto enrol = [](detail::SavedEvents& saved) -> detail::EventLog& { return saved.enrol<Event>(); };
            return machine_->template trigger<Event>(
                {.from = from_, .enrol = enrol, .target = detail::target_of<Event>});
        }

        /// When the entity has been in the state for this many runs of the machine, and at least one. They do not
        /// count while it is inactive.
        Trigger<StateTimeout> after(std::uint32_t ticks) const {
            return machine_->template trigger<StateTimeout>({.from = from_, .ticks = ticks});
        }

    private:
        friend StateMachine;

        Source(StateMachine& machine, std::uint64_t from) : machine_(&machine), from_(from) {}

        StateMachine* machine_;
        std::uint64_t from_;
    };

    /// The name is that of the machine's system, and saves know the machine by it.
    explicit StateMachine(std::string name)
        : design_{std::move(name), {{&detail::component_type<States>}...}, {}, &detail::component_type<Record>} {}

    const std::string& name() const { return design_.name; }

    template <class... From>
    Source from() {
        return {*this, ((std::uint64_t{1} << index_of<From>()) | ...)};
    }
    Source from_any() { return from<States...>(); }

    /// Runs once the entity has the state, also the one that it joins with.
    template <class State>
    void on_enter(std::function<void(const StateTransition&)> action) {
        design_.states[index_of<State>()].on_enter.push_back(std::move(action));
    }

    /// Runs while the entity still has the state. Destroying the entity, or removing the component, is no exit.
    template <class State>
    void on_exit(std::function<void(const StateTransition&)> action) {
        design_.states[index_of<State>()].on_exit.push_back(std::move(action));
    }

    /// Adds a copy of the machine as a system that runs alone. `App::add_machine` calls this.
    SystemBuilder install(Schedule& schedule) const {
        schedule.world()
            .schemas()
            .add<Record>("orrery.Machine." + design_.name)
            .field(1, "state", &Record::state, {.read_only = true})
            .field(2, "ticks", &Record::ticks, {.read_only = true})
            .field(3, "alarm", &Record::alarm, {.transient = true});
        return detail::install_machine(schedule, design_);
    }

private:
    template <class Event>
    Trigger<Event> trigger(Rule rule) {
        return {design_, std::move(rule)};
    }

    detail::MachineDesign design_;
};

} // namespace orrery
