#include "order.h"

#include "engine_types.h"

#include <orrery/core/hash.h>

#include <algorithm>
#include <map>
#include <set>

namespace orrery::headertool {
namespace {

/// A depth-first search along fields.
class Sorter {
public:
    Sorter(std::span<const ReflectedType> types, Problems& problems) : problems_(problems) {
        for (const ReflectedType& type : types) by_spelling_.emplace(type.spelling, &type);
    }

    void add(const ReflectedType& type) {
        if (const auto start = std::ranges::find(path_, &type, &Step::type); start != path_.end()) {
            return report_cycle({start, path_.end()});
        }
        if (!seen_.insert(&type).second) return;
        for (const ReflectedField& field : type.fields) {
            if (field.type.needs.empty()) continue;
            path_.push_back({&type, &field});
            add(*by_spelling_.at(field.type.needs));
            path_.pop_back();
        }
        order.push_back(&type);
    }

    std::vector<const ReflectedType*> order;

private:
    struct Step {
        const ReflectedType* type;
        const ReflectedField* field;
    };

    void report_cycle(std::span<const Step> cycle) {
        const std::string& name = cycle.front().type->options.name;
        std::string message = name + " holds itself: ";
        for (const Step& step : cycle) message += step.type->options.name + '.' + step.field->name + " -> ";
        problems_.add(cycle.back().field->place, message + name + "; link entities instead, or use indices");
    }

    Problems& problems_;
    std::map<std::string, const ReflectedType*> by_spelling_;
    std::set<const ReflectedType*> seen_;
    std::vector<Step> path_;
};

} // namespace

void check_unique(std::span<const ReflectedType> types, Problems& problems) {
    std::map<std::string, const ReflectedType*> by_name;
    std::map<std::uint64_t, const ReflectedType*> by_id;
    for (const ReflectedType& type : types) {
        const std::string& name = type.options.name;
        const std::uint64_t id = type.options.id.value_or(hash_name(name));
        const auto clash = [&](const ReflectedType& other, const std::string& what) {
            problems.add(type.place,
                         type.spelling.substr(2) + " has the same " + what + " as " + other.spelling.substr(2) +
                             "; give each its own",
                         {{other.place, other.spelling.substr(2) + " is here"}});
        };
        if (const auto [named, is_new] = by_name.emplace(name, &type); !is_new) {
            clash(*named->second, "name, \"" + name + "\",");
        } else if (const auto [numbered, is_free] = by_id.emplace(id, &type); !is_free) {
            clash(*numbered->second, "id");
        }
        for (const std::string_view taken : engine_types) {
            if (name != taken && id != hash_name(taken)) continue;
            problems.add(type.place, type.spelling.substr(2) + " has the name or the id of the engine's " +
                                         std::string(taken) + "; give it its own");
        }
    }
}

std::vector<const ReflectedType*> registration_order(std::span<const ReflectedType> types, Problems& problems) {
    Sorter sorter(types, problems);
    for (const ReflectedType& type : types) {
        if (type.listed) sorter.add(type);
    }
    return std::move(sorter.order);
}

} // namespace orrery::headertool
