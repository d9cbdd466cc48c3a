#include <orrery/reflect/value.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <stdexcept>

namespace orrery {

const AnyValue* FieldRecord::find(std::uint32_t id) const {
    const auto found = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
    return found != entries_.end() && found->id == id ? &found->value : nullptr;
}

AnyValue* FieldRecord::find(std::uint32_t id) {
    return const_cast<AnyValue*>(std::as_const(*this).find(id));
}

const AnyValue& FieldRecord::at(std::uint32_t id) const {
    const AnyValue* const found = find(id);
    if (!found) throw std::runtime_error("there is no field " + std::to_string(id));
    return *found;
}

AnyValue& FieldRecord::operator[](std::uint32_t id) {
    const auto found = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
    return found != entries_.end() && found->id == id ? found->value : entries_.insert(found, {id, {}})->value;
}

void FieldRecord::erase(std::uint32_t id) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.id == id; });
}

bool operator==(const FieldRecord& first, const FieldRecord& second) {
    return first.entries_ == second.entries_;
}

double AnyValue::number() const {
    if (const auto* whole = get<std::int64_t>()) return static_cast<double>(*whole);
    if (const auto* large = get<std::uint64_t>()) return static_cast<double>(*large);
    return as<double>();
}

std::string AnyValue::describe() const {
    constexpr std::size_t longest_shown = 60;
    if (const auto* flag = get<bool>()) return *flag ? "true" : "false";
    if (const auto* whole = get<std::int64_t>()) return std::to_string(*whole);
    if (const auto* large = get<std::uint64_t>()) return std::to_string(*large);
    if (const auto* list = get<List>()) return "a list of " + std::to_string(list->size());
    if (const auto* text = get<std::string>(); text && text->size() <= longest_shown) return '"' + *text + '"';
    if (const auto* real = get<double>()) {
        std::array<char, 32> digits{};
        return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), *real).ptr};
    }
    return kind_name();
}

bool operator==(const AnyValue& first, const AnyValue& second) {
    const auto* const left = first.get<double>();
    const auto* const right = second.get<double>();
    if (left && right) return std::bit_cast<std::uint64_t>(*left) == std::bit_cast<std::uint64_t>(*right);
    return first.data_ == second.data_;
}

const char* AnyValue::kind_name() const {
    constexpr std::array<const char*, std::variant_size_v<Data>> names{
        "null",      "a bool",  "a whole number",   "a whole number", "a number", "a string",
        "an entity", "a scene", "a soft reference", "an asset",       "a list",   "a struct"};
    return names[data_.index()];
}

void AnyValue::throw_mismatch(const AnyValue& wanted) const {
    throw std::runtime_error(std::string("expected ") + wanted.kind_name() + ", not " + describe());
}

} // namespace orrery
