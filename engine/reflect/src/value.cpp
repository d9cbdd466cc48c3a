#include <orrery/reflect/value.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <stdexcept>

namespace orrery {
namespace {

const char* kind_name(const Value& value) {
    constexpr std::array<const char*, std::variant_size_v<Value::Data>> names{
        "null",      "a bool",  "a whole number",   "a whole number", "a number", "a string",
        "an entity", "a scene", "a soft reference", "an asset",       "a list",   "a struct"};
    return names[value.data.index()];
}

} // namespace

const Value* Record::find(std::uint32_t id) const {
    const auto found = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
    return found != entries_.end() && found->id == id ? &found->value : nullptr;
}

Value* Record::find(std::uint32_t id) {
    return const_cast<Value*>(std::as_const(*this).find(id));
}

const Value& Record::at(std::uint32_t id) const {
    const Value* const found = find(id);
    if (!found) throw std::runtime_error("there is no field " + std::to_string(id));
    return *found;
}

Value& Record::operator[](std::uint32_t id) {
    const auto found = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
    return found != entries_.end() && found->id == id ? found->value : entries_.insert(found, {id, {}})->value;
}

void Record::erase(std::uint32_t id) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.id == id; });
}

bool operator==(const Record& first, const Record& second) {
    return first.entries_ == second.entries_;
}

double Value::number() const {
    if (const auto* whole = get<std::int64_t>()) return static_cast<double>(*whole);
    if (const auto* large = get<std::uint64_t>()) return static_cast<double>(*large);
    return as<double>();
}

std::string Value::describe() const {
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
    return kind_name(*this);
}

bool operator==(const Value& first, const Value& second) {
    const auto* const left = first.get<double>();
    const auto* const right = second.get<double>();
    if (left && right) return std::bit_cast<std::uint64_t>(*left) == std::bit_cast<std::uint64_t>(*right);
    return first.data == second.data;
}

void Value::throw_mismatch(const Value& wanted) const {
    throw std::runtime_error(std::string("expected ") + kind_name(wanted) + ", not " + describe());
}

} // namespace orrery
