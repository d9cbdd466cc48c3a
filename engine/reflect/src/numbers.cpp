#include <orrery/reflect/detail/numbers.h>

#include <orrery/core/detail/nearest_name.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace orrery::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored as the bytes of a little-endian machine");

template <class T>
T load(const void* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// The value as an integer, if it is a whole number that one can hold.
std::optional<AnyValue> as_whole(const AnyValue& value) {
    if (value.get<std::int64_t>() || value.get<std::uint64_t>()) return value;
    const double* const real = value.get<double>();
    if (!real || std::trunc(*real) != *real || *real < -0x1p63 || *real >= 0x1p64) return std::nullopt;
    return *real < 0 ? AnyValue(static_cast<std::int64_t>(*real)) : AnyValue(static_cast<std::uint64_t>(*real));
}

std::uint64_t bits_of(const AnyValue& whole) {
    const auto* const large = whole.get<std::uint64_t>();
    return large ? *large : static_cast<std::uint64_t>(whole.as<std::int64_t>());
}

Result<> write_integer(void* bytes, ValueKind kind, std::size_t size, const AnyValue& value) {
    const std::optional<AnyValue> whole = as_whole(value);
    if (!whole) return Error{"expected a whole number, not " + value.describe()};
    std::uint64_t bits = bits_of(*whole);
    if (read_number(&bits, kind, size) != *whole) {
        return Error{value.describe() + " does not fit in " + number_type_name(kind, size)};
    }
    std::memcpy(bytes, &bits, size);
    return {};
}

Result<> write_float(void* bytes, std::size_t size, const AnyValue& value) {
    if (!value.get<double>() && !as_whole(value)) return Error{"expected a number, not " + value.describe()};
    const double real = value.number();
    if (size == sizeof real) return std::memcpy(bytes, &real, size), Result<>{};
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    if (std::isfinite(real) && std::abs(real) >= rounds_to_infinity)
        return Error{value.describe() + " does not fit in f32"};
    const auto narrow = static_cast<float>(real);
    std::memcpy(bytes, &narrow, size);
    return {};
}

} // namespace

std::string number_type_name(ValueKind kind, std::size_t size) {
    if (kind == ValueKind::Bool) return "bool";
    return (kind == ValueKind::Float ? 'f' : kind == ValueKind::Signed ? 'i' : 'u') + std::to_string(size * 8);
}

AnyValue read_number(const void* bytes, ValueKind kind, std::size_t size) {
    if (kind == ValueKind::Bool) return load<std::uint8_t>(bytes) != 0;
    if (kind == ValueKind::Float)
        return size == sizeof(float) ? AnyValue(load<float>(bytes)) : AnyValue(load<double>(bytes));
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes, size);
    if (kind == ValueKind::Unsigned) return bits;
    const std::size_t unused = 64 - size * 8;
    return static_cast<std::int64_t>(bits << unused) >> unused;
}

Result<> write_number(void* bytes, ValueKind kind, std::size_t size, const AnyValue& value) {
    if (kind == ValueKind::Float) return write_float(bytes, size, value);
    if (kind != ValueKind::Bool) return write_integer(bytes, kind, size, value);
    if (!value.get<bool>()) return Error{"expected true or false, not " + value.describe()};
    std::memcpy(bytes, value.get<bool>(), 1);
    return {};
}

AnyValue name_enumerator(AnyValue integer, std::span<const SchemaEnumerator> enumerators) {
    const auto found =
        std::ranges::find(enumerators, static_cast<std::int64_t>(bits_of(integer)), &SchemaEnumerator::value);
    return found == enumerators.end() ? std::move(integer) : AnyValue(found->name);
}

Result<AnyValue> number_enumerator(const AnyValue& value, ValueKind integer,
                                   std::span<const SchemaEnumerator> enumerators) {
    const auto* const name = value.get<std::string>();
    if (!name) return value;
    if (const auto found = std::ranges::find(enumerators, *name, &SchemaEnumerator::name); found != enumerators.end()) {
        return read_number(&found->value, integer, sizeof found->value);
    }
    std::vector<std::string_view> known;
    for (const SchemaEnumerator& enumerator : enumerators) known.emplace_back(enumerator.name);
    return Error{"there is no enumerator " + value.describe() + suggest_name(*name, known)};
}

} // namespace orrery::detail
