#include <orrery/gameplay/detail/machine.h>

namespace orrery::detail {
namespace {

/// The system of one machine.
class Machine final : public Callable {
public:
    Machine(MachineDesign design, Services& services)
        : design_(std::move(design)), world_(services.world), records_(WorldAccess::pool(world_, *design_.record)) {
        signature.takes_world = signature.takes_commands = true;
        for (const MachineDesign::State& state : design_.states) {
            Pool& pool = WorldAccess::pool(world_, *state.component);
            const Tracker* const added =
                signature.trackers.emplace_back(std::make_unique<Tracker>(pool, Tracker::Kind::Added)).get();
            states_.push_back({&pool, added, signature.add_removals(pool)});
        }
        for (const MachineDesign::Rule& rule : design_.rules) {
            if (rule.enrol) {
                EventLog& log = rule.enrol(services.saved_events);
                const auto known =
                    std::ranges::find(signature.cursors, &log, [](auto& cursor) { return &cursor.log(); });
                cursors_.push_back(known != signature.cursors.end() ? &*known : signature.add_reader(log));
                continue;
            }
            cursors_.push_back(nullptr);
            has_timeouts_ = true;
            each_row(0, rule.from,
                     [&](Row state) { states_[state].alarm = std::min(states_[state].alarm, rule.ticks); });
        }
    }

    bool call(const Call& call) const override {
        name_states();
        count_ticks();
        adopt(call);
        choose();
        for (const Move& move : moves_) {
            const MachineDesign::Rule& rule = design_.rules[move.rule];
            // An earlier action may have ended the entity or taken its state.
            if (!states_[move.from].pool->contains(move.entity) || !leave(call, move.entity, move.from)) continue;
            const StateTimeout timeout{move.entity};
            rule.add_state(world_, move.entity, move.event ? move.event : &timeout);
            enter(call, move.entity, rule.to);
        }
        return true;
    }

private:
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    struct State {
        Pool* pool;
        const Tracker* added;
        const Tracker* removed;
        std::uint32_t alarm = none; ///< Its first timeout.
        std::uint32_t id = 0;
    };

    struct Move {
        Entity entity;
        std::uint32_t from;
        std::uint32_t rule;
        const void* event; ///< Null for a timeout.
    };

    /// Not before the first run, when the schemas are there.
    void name_states() const {
        if (states_.front().id != 0) return;
        for (State& state : states_) {
            const TypeKey type = state.pool->component().key;
            const Schema* const schema = world_.schemas().find(type);
            state.id = static_cast<std::uint32_t>(RandomStream(schema ? schema->id : type->hash).bits()) | 1U;
            ORRERY_CHECK(std::ranges::count(states_, state.id, &State::id) == 1,
                         "two states of " + design_.name + " hash alike; give one's schema another id");
        }
    }

    MachineRecord* record_of(Entity entity) const {
        const Row row = records_.find_row(entity);
        return row == no_row ? nullptr : static_cast<MachineRecord*>(records_.at(row));
    }

    /// `none` unless the entity has the state that its record names.
    std::uint32_t state_of(Entity entity) const {
        const MachineRecord* const record = record_of(entity);
        const auto state = record ? std::ranges::find(states_, record->state, &State::id) : states_.end();
        const bool holds = state != states_.end() && state->pool->contains(entity);
        return holds ? static_cast<std::uint32_t>(state - states_.begin()) : none;
    }

    void count_ticks() const {
        due_.clear();
        if (!has_timeouts_ || records_.rows() == 0) return;
        if (due_.capacity() < records_.rows()) due_.reserve(2 * std::size_t{records_.rows()});
        auto* const records = records_.column<MachineRecord>();
        const bool any_hidden = records_.any_hidden();
        for (Row row = 0; row < records_.rows(); ++row) {
            if (any_hidden && records_.hidden().contains(row)) continue;
            if (++records[row].ticks < records[row].alarm) continue;
            const Entity entity = records_.entities()[row];
            if (const std::uint32_t state = state_of(entity); state != none) records[row].alarm = states_[state].alarm;
            if (records[row].ticks >= records[row].alarm) due_.push_back(entity);
        }
        records_.mark_range_shared(0, records_.rows());
    }

    /// Follows the states that were added and removed from outside.
    void adopt(const Call& call) const {
        moves_.clear();
        if (moves_.capacity() < records_.rows()) moves_.reserve(2 * std::size_t{records_.rows()});
        for (std::uint32_t index = 0; index < states_.size(); ++index) {
            const Pool& pool = *states_[index].pool;
            states_[index].added->rows().each_word([&](std::uint32_t word, std::uint64_t bits) {
                each_row(word, bits, [&](Row row) {
                    if (row >= pool.rows() || pool.hidden().contains(row)) return;
                    if (state_of(pool.entities()[row]) != index)
                        moves_.push_back({pool.entities()[row], index, none, nullptr});
                });
            });
        }
        for (const Move& joined : moves_) {
            if (!states_[joined.from].pool->contains(joined.entity)) continue;
            const std::uint32_t earlier = state_of(joined.entity);
            if (earlier == none || leave(call, joined.entity, earlier)) enter(call, joined.entity, joined.from);
        }
        for (const State& state : states_) {
            for (const Entity entity : state.removed->removed()) {
                if (record_of(entity) && state_of(entity) == none) WorldAccess::remove(world_, entity, records_);
            }
        }
    }

    void choose() const {
        moves_.clear();
        chosen_.clear();
        for (std::uint32_t number = 0; number < design_.rules.size(); ++number) {
            const MachineDesign::Rule& rule = design_.rules[number];
            const auto consider = [&](Entity entity, const void* event) {
                const std::uint32_t state = state_of(entity);
                if (state == none || (rule.from >> state & 1) == 0) return;
                const Row row = records_.find_row(entity);
                if (chosen_.contains(row) || records_.hidden().contains(row)) return;
                if (!event && record_of(entity)->ticks < std::max(rule.ticks, 1U)) return;
                const StateTimeout timeout{entity};
                if (rule.guard && !rule.guard(world_, event ? event : &timeout)) return;
                chosen_.insert(row);
                moves_.push_back({entity, state, number, event});
            };
            chosen_.grow(records_.rows());
            if (const EventCursor* const cursor = cursors_[number]) {
                each_event(cursor->shown(), [&](const void* event) { consider(rule.target(event), event); });
            } else {
                for (const Entity entity : due_) consider(entity, nullptr);
            }
        }
    }

    /// False if an action has ended the entity.
    bool act(const Call& call, Entity entity, const std::vector<MachineDesign::Action>& actions,
             std::uint64_t key) const {
        for (const MachineDesign::Action& action : actions) {
            action({entity, world_, call.services.events, Commands(call.commands), call.time,
                    call.random.fork(entity.bits()).fork(key++)});
            if (!world_.alive(entity)) return false;
        }
        return true;
    }

    bool leave(const Call& call, Entity entity, std::uint32_t state) const {
        if (!act(call, entity, design_.states[state].on_exit, ~std::uint64_t{states_[state].id} << 32)) return false;
        WorldAccess::remove(world_, entity, *states_[state].pool);
        return true;
    }

    void enter(const Call& call, Entity entity, std::uint32_t state) const {
        MachineRecord record{states_[state].id, 0, states_[state].alarm};
        WorldAccess::add(world_, entity, records_, &record);
        act(call, entity, design_.states[state].on_enter, std::uint64_t{states_[state].id} << 32);
    }

    MachineDesign design_;
    World& world_;
    Pool& records_;
    std::vector<const EventCursor*> cursors_; // By rule.
    bool has_timeouts_ = false;

    // The system runs alone, so a call may write these. No state lasts in them from one call to the next.
    mutable std::vector<State> states_;
    mutable std::vector<Entity> due_;
    mutable std::vector<Move> moves_;
    mutable RowSet chosen_;
};

} // namespace

SystemBuilder install_machine(Schedule& schedule, const MachineDesign& design) {
    return schedule.add_callable(design.name, std::make_unique<Machine>(design, schedule.services()));
}

} // namespace orrery::detail
