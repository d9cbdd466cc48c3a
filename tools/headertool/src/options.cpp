#include "options.h"

#include <orrery/core/detail/nearest_name.h>
#include <orrery/core/hash.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace orrery::headertool {
namespace {

constexpr std::array<std::string_view, 4> type_option_names{"name", "id", "version", "tier"};
constexpr std::array<std::string_view, 4> field_option_names{"min", "max", "read_only", "transient"};
constexpr std::array<std::string_view, 3> tiers{"Frequent", "Rare", "Logic"};
constexpr std::uint64_t highest_field_id = 0x7FFF'FFFF;

/// The values of one annotation. Each is none if the option is absent or, with an error, wrong.
struct OptionReader {
    const Option* find(std::string_view name) const {
        const auto found = std::ranges::find(annotation.options, name, &Option::name);
        return found == annotation.options.end() ? nullptr : &*found;
    }

    std::nullopt_t refuse(const Option& option, const std::string& wanted) const {
        const std::string subject = option.name.empty() ? "a field's id" : option.name;
        problems.add(annotation.place, subject + " must be " + wanted + ", not " + *option.value);
        return std::nullopt;
    }

    std::optional<std::uint64_t> whole(std::string_view name, std::uint64_t highest) const {
        const Option* const option = find(name);
        if (!option) return std::nullopt;
        const std::optional<Number> number = probe.number(annotation, *option->value);
        if (number && number->whole > 0U && number->whole <= highest) return number->whole;
        return refuse(*option, "an integer from 1 to " + std::to_string(highest));
    }

    /// `open_end` is the infinity that stands for no bound.
    std::optional<double> bound(std::string_view name, double open_end) const {
        const Option* const option = find(name);
        if (!option) return std::nullopt;
        const std::optional<Number> number = probe.number(annotation, *option->value);
        if (number && number->real == open_end) return std::nullopt;
        if (number && std::isfinite(number->real)) return number->real;
        return refuse(*option, "a finite number");
    }

    std::optional<bool> flag(std::string_view name) const {
        const Option* const option = find(name);
        if (!option) return std::nullopt;
        if (!option->value) return true;
        const std::optional<Number> number = probe.number(annotation, *option->value);
        if (number && number->whole && number->whole <= 1U) return number->whole == 1U;
        return refuse(*option, "true or false");
    }

    /// Adjacent literals are joined, so that a macro can supply a prefix.
    std::optional<std::string> schema_name(std::string_view name) const {
        const Option* const option = find(name);
        if (!option) return std::nullopt;
        std::string text;
        bool quoted = false;
        for (const char letter : *option->value) {
            if (letter == '"') {
                quoted = !quoted;
            } else if (quoted ? std::string_view(" \t[]?\\").find(letter) != std::string_view::npos : letter != ' ') {
                text.clear();
                break;
            } else if (quoted) {
                text += letter;
            }
        }
        if (text.empty()) return refuse(*option, "a name in quotes, without spaces or any of []?\\");
        return text;
    }

    std::optional<std::string> tier() const {
        const Option* const option = find("tier");
        if (!option) return std::nullopt;
        std::string name = option->value->substr(option->value->find_last_of(": ") + 1);
        if (std::ranges::count(tiers, name) != 0) return name;
        problems.add(annotation.place, "there is no tier " + *option->value + detail::suggest_name(name, tiers));
        return std::nullopt;
    }

    const Annotation& annotation;
    const Probe& probe;
    Problems& problems;
};

} // namespace

TypeOptions read_type_options(const Annotation& annotation, const Probe& probe, Problems& problems) {
    const OptionReader reader{annotation, probe, problems};
    TypeOptions options;
    options.name = reader.schema_name("name").value_or(qualified_name(annotation.target, "."));
    if (const Option* const id = reader.find("id"); id && id->value->starts_with('"')) {
        if (const std::optional<std::string> old_name = reader.schema_name("id")) options.id = hash_name(*old_name);
    } else {
        options.id = reader.whole("id", std::numeric_limits<std::uint64_t>::max());
    }
    options.version =
        static_cast<std::uint32_t>(reader.whole("version", std::numeric_limits<std::uint32_t>::max()).value_or(1));
    options.tier = reader.tier().value_or("");
    return options;
}

FieldOptions read_field_options(const Annotation& annotation, const Probe& probe, Problems& problems) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const OptionReader reader{annotation, probe, problems};
    const FieldOptions options{.id = static_cast<std::uint32_t>(reader.whole("", highest_field_id).value_or(0)),
                               .min = reader.bound("min", -infinity),
                               .max = reader.bound("max", infinity),
                               .read_only = reader.flag("read_only").value_or(false),
                               .transient = reader.flag("transient").value_or(false)};
    if (options.max && options.min > options.max) problems.add(annotation.place, "min is above max");
    return options;
}

void check_option_names(const Annotation& annotation, Problems& problems) {
    const std::span<const std::string_view> known =
        annotation.macro == Macro::Field ? field_option_names : type_option_names;
    for (const Option& option : annotation.options) {
        const std::string& name = option.name;
        const bool is_first = &option == &annotation.options.front();
        if (annotation.macro == Macro::Field && is_first && name.empty()) continue;
        if (name.empty()) {
            problems.add(annotation.place, "an option is missing after a comma or before \"=\"");
        } else if (annotation.macro == Macro::Field && name == "id") {
            problems.add(annotation.place, "a field's id comes first and has no name, as in ORRERY_FIELD(1)");
        } else if (std::ranges::count(known, name) == 0) {
            problems.add(annotation.place, "there is no option \"" + name + '"' + detail::suggest_name(name, known));
        } else if (std::ranges::count(annotation.options, name, &Option::name) > 1) {
            problems.add(annotation.place, name + " is given twice");
        } else if (option.value ? option.value->empty() : name != "read_only" && name != "transient") {
            problems.add(annotation.place, name + " needs a value after \"=\"");
        }
    }
}

} // namespace orrery::headertool
