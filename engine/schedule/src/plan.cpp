#include "plan.h"

#include "access.h"

#include <map>

namespace orrery::detail {
namespace {

std::string quoted(const System& system) {
    return '"' + system.name + '"';
}

/// A directed graph over the systems of one phase that knows what reaches what.
class Order {
public:
    explicit Order(std::size_t size) : next_(size), reaches_(size, std::vector<bool>(size)) {}

    bool reaches(std::size_t from, std::size_t to) const { return reaches_[from][to]; }
    bool related(std::size_t first, std::size_t second) const {
        return reaches(first, second) || reaches(second, first);
    }
    bool has_edge(std::size_t from, std::size_t to) const { return std::ranges::count(next_[from], to) > 0; }

    void add(std::size_t from, std::size_t to) {
        next_[from].push_back(to);
        for (std::size_t above = 0; above < next_.size(); ++above) {
            if ((above != from && !reaches(above, from)) || reaches(above, to)) continue;
            reaches_[above][to] = true;
            for (std::size_t below = 0; below < next_.size(); ++below) {
                if (reaches(to, below)) reaches_[above][below] = true;
            }
        }
    }

    /// A path between two nodes, both included. There must be one.
    std::vector<std::size_t> path(std::size_t from, std::size_t to) const {
        std::vector<std::size_t> steps{from};
        while (steps.back() != to) {
            const auto leads_on = [&](std::size_t next) { return next == to || reaches(next, to); };
            steps.push_back(*std::ranges::find_if(next_[steps.back()], leads_on));
        }
        return steps;
    }

    /// Topological, and otherwise by number.
    std::vector<std::size_t> sorted() const {
        std::vector<std::size_t> waiting(next_.size());
        for (const auto& successors : next_) {
            for (const std::size_t next : successors) ++waiting[next];
        }
        std::vector<std::size_t> result;
        while (result.size() < next_.size()) {
            const auto ready = static_cast<std::size_t>(std::ranges::find(waiting, 0U) - waiting.begin());
            result.push_back(ready);
            waiting[ready] = ~std::size_t{0};
            for (const std::size_t next : next_[ready]) --waiting[next];
        }
        return result;
    }

private:
    std::vector<std::vector<std::size_t>> next_;
    std::vector<std::vector<bool>> reaches_;
};

class Planner {
public:
    Planner(std::span<const PhaseEntry> phases, bool strict)
        : phases_(phases), strict_(strict), members_(phases.size()) {}

    Result<std::vector<Stage>> run(std::span<const std::unique_ptr<System>> systems) {
        for (const auto& system : systems) {
            if (Result<> added = enrol(*system); !added) return added.error();
        }
        for (const auto& members : members_) named_.emplace_back(members.size());
        for (const auto& system : systems) {
            if (Result<> ordered = order_by_name(*system); !ordered) return ordered.error();
        }
        for (std::size_t phase = 0; phase < phases_.size(); ++phase) plan_phase(phase);
        if (ambiguities_.empty()) return std::move(stages_);
        return Error{"only the order of registration decides between these; order each pair with after():" +
                     ambiguities_};
    }

private:
    struct Place {
        std::size_t phase;
        std::size_t member;
    };

    Result<> enrol(System& system) {
        if (Result<> checked = check_system(system); !checked) return checked;
        const auto phase =
            static_cast<std::size_t>(std::ranges::find(phases_, system.phase, &PhaseEntry::id) - phases_.begin());
        if (phase == phases_.size()) return Error{"system " + quoted(system) + " is in a phase of another schedule"};
        if (!places_.emplace(system.name, Place{phase, members_[phase].size()}).second) {
            return Error{"two systems are named " + quoted(system)};
        }
        members_[phase].push_back(&system);
        return {};
    }

    Result<> order_by_name(const System& system) {
        const Place own = places_.at(system.name);
        for (const bool after : {true, false}) {
            for (const std::string& name : after ? system.after : system.before) {
                const auto other = places_.find(name);
                if (other == places_.end()) {
                    return Error{"system " + quoted(system) + " is ordered against \"" + name +
                                 "\", which does not exist"};
                }
                if (Result<> added = after ? add_edge(other->second, own) : add_edge(own, other->second); !added) {
                    return added;
                }
            }
        }
        return {};
    }

    Result<> add_edge(Place from, Place to) {
        const auto name = [&](std::size_t phase, std::size_t member) { return quoted(*members_[phase][member]); };
        if (from.phase < to.phase) return {};
        if (from.phase > to.phase) {
            return Error{"system " + name(from.phase, from.member) + " cannot run before " + name(to.phase, to.member) +
                         ", because " + phases_[from.phase].name + " comes after " + phases_[to.phase].name};
        }
        Order& order = named_[from.phase];
        if (from.member == to.member || order.reaches(to.member, from.member)) {
            std::string cycle;
            for (const std::size_t member : order.path(to.member, from.member))
                cycle += name(to.phase, member) + " -> ";
            return Error{"the order of systems has a cycle: " + cycle + name(to.phase, to.member)};
        }
        order.add(from.member, to.member);
        return {};
    }

    void plan_phase(std::size_t phase) {
        const std::vector<System*>& members = members_[phase];
        Order order = named_[phase];
        // Nearest first, so that most pairs are ordered through others by the time that they come up.
        for (std::size_t later = 1; later < members.size(); ++later) {
            for (std::size_t earlier = later; earlier-- > 0;) {
                const TypeKey conflict = find_conflict(*members[earlier], *members[later]).type;
                if (!conflict || named_[phase].related(earlier, later)) continue;
                if (!order.related(earlier, later)) order.add(earlier, later);
                if (strict_ && !members[earlier]->opens_phase) {
                    ambiguities_ += "\n  " + quoted(*members[earlier]) + " and " + quoted(*members[later]) + ", over " +
                                    std::string(conflict->name);
                }
            }
        }

        std::vector<std::size_t> batch;
        for (const std::size_t member : order.sorted()) {
            if (members[member]->exclusive()) add_stage(phase, std::exchange(batch, {}));
            batch.push_back(member);
            if (members[member]->exclusive() || members[member]->then_barrier)
                add_stage(phase, std::exchange(batch, {}));
        }
        add_stage(phase, batch);
    }

    void add_stage(std::size_t phase, const std::vector<std::size_t>& batch) {
        if (batch.empty()) return;
        Stage& stage = stages_.emplace_back(Stage{phases_[phase].id, phases_[phase].name});
        for (const std::size_t member : batch) stage.systems.push_back(members_[phase][member]);

        // How surely each system already waits for each earlier one. A path with one whole edge on it is whole.
        enum class Wait : std::uint8_t { Not, ByShard, Whole };
        std::vector<std::vector<Wait>> waits(batch.size(), std::vector(batch.size(), Wait::Not));
        for (std::uint32_t after = 1; after < batch.size(); ++after) {
            for (std::uint32_t before = after; before-- > 0;) {
                const System& first = *stage.systems[before];
                const System& second = *stage.systems[after];
                const Conflict conflict = find_conflict(first, second);
                const bool named = named_[phase].has_edge(batch[before], batch[after]);
                const bool by_shard = first.by_rows() && second.by_rows() && first.shard_size == second.shard_size &&
                                      conflict.own_entities_only;
                const Wait needed = by_shard ? Wait::ByShard : Wait::Whole;
                if ((!named && !conflict.type) || waits[after][before] >= needed) continue;

                stage.edges.push_back({before, after, by_shard, named ? nullptr : conflict.type});
                waits[after][before] = needed;
                for (std::uint32_t above = 0; above < before; ++above) {
                    if (waits[before][above] == Wait::Not) continue;
                    waits[after][above] = std::max({waits[after][above], waits[before][above], needed});
                }
            }
        }
    }

    std::span<const PhaseEntry> phases_;
    bool strict_;
    std::vector<std::vector<System*>> members_; // By phase, in order of registration.
    std::map<std::string_view, Place> places_;
    std::vector<Order> named_; // By phase: what after() and before() ask for.
    std::string ambiguities_;
    std::vector<Stage> stages_;
};

} // namespace

Result<std::vector<Stage>> plan(std::span<const std::unique_ptr<System>> systems, std::span<const PhaseEntry> phases,
                                bool strict) {
    return Planner(phases, strict).run(systems);
}

} // namespace orrery::detail
