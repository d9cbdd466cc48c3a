// Numbers go between their text and their bits directly. By way of a double, a large integer would be rounded, a float
// would be rounded twice, and a signalling NaN would turn quiet.

#include <orrery/reflect/detail/numbers.h>

#include "scalars.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace orrery::detail::text {
namespace {

[[noreturn]] void does_not_fit(Json json, const Shape& shape) {
    json.fail(std::string(json.text().substr(0, 80)) + " does not fit in " + number_type_name(shape.kind, shape.size));
}

/// A JSON number without its sign, as `digits` times ten to the `exponent`. The digits neither start nor end with 0.
struct Decimal {
    explicit Decimal(std::string_view text) {
        const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
        constexpr std::int64_t beyond_any_text = std::int64_t{1} << 40;
        for (const char letter : text.substr(mark)) {
            if (letter >= '0' && letter <= '9') exponent = std::min(exponent * 10 + (letter - '0'), beyond_any_text);
        }
        if (text.find('-', mark) != std::string_view::npos) exponent = -exponent;
        bool fraction = false;
        for (const char letter : text.substr(0, mark)) {
            if (fraction) --exponent;
            fraction |= letter == '.';
            if (letter > '0' || (letter == '0' && !digits.empty())) digits += letter;
        }
        for (; digits.ends_with('0'); ++exponent) digits.pop_back();
        if (digits.empty()) exponent = 0;
    }

    std::int64_t digits_before_point() const { return std::ssize(digits) + exponent; }

    std::string digits;
    std::int64_t exponent = 0;
};

std::uint64_t read_integer(Json json, const Shape& shape) {
    if (json.kind() != JsonKind::Number) json.expected("a whole number");
    const Decimal decimal(json.text());
    if (decimal.exponent < 0) json.expected("a whole number");
    if (decimal.digits_before_point() > 20) does_not_fit(json, shape);
    const std::string digits = '0' + decimal.digits + std::string(decimal.exponent, '0');
    std::uint64_t magnitude = 0;
    const std::errc error = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude).ec;

    const bool negative = json.text().starts_with('-');
    const std::uint64_t all_ones = ~std::uint64_t{0} >> (64 - shape.size * 8);
    const std::uint64_t largest =
        shape.kind == ValueKind::Signed ? all_ones / 2 + (negative ? 1 : 0) : (negative ? 0 : all_ones);
    if (error != std::errc() || magnitude > largest) does_not_fit(json, shape);
    return negative ? 0 - magnitude : magnitude;
}

template <class Real, class Bits>
struct Floats {
    static constexpr Bits sign = std::bit_cast<Bits>(-Real{0});
    static constexpr Bits infinity = std::bit_cast<Bits>(std::numeric_limits<Real>::infinity());
    static constexpr Bits fraction = ~(sign | infinity);
    static constexpr Bits quiet = fraction / 2 + 1;

    static Bits read(Json json, const Shape& shape) {
        std::string_view text = json.text();
        const char* const end = text.data() + text.size();
        const Bits signed_zero = text.starts_with('-') ? sign : 0;
        if (json.kind() == JsonKind::Number) {
            Real value = 0;
            if (std::from_chars(std::to_address(text.begin()), end, value).ec == std::errc())
                return std::bit_cast<Bits>(value);
            if (Decimal(text).digits_before_point() > 0) does_not_fit(json, shape);
            return signed_zero;
        }
        if (signed_zero != 0) text.remove_prefix(1);
        if (text == "inf") return signed_zero | infinity;
        if (text == "nan") return signed_zero | infinity | quiet;
        Bits payload = 0;
        const bool nan = text.starts_with("nan:") && std::from_chars(text.data() + 4, end, payload, 16).ptr == end;
        if (!nan || payload == 0 || payload > fraction) json.expected("a number");
        return signed_zero | infinity | payload;
    }

    static std::string spell(Bits bits) {
        // Many tools read -0 as an integer, and drop the sign.
        if (bits == sign) return "-0.0";
        std::array<char, 32> buffer{};
        char* const first = buffer.data();
        char* const last = first + buffer.size();
        if ((bits & infinity) != infinity) {
            const auto value = std::bit_cast<Real>(bits);
            const bool everyday = std::abs(value) >= Real(1e-4) && std::abs(value) < Real(1e7);
            return {first, (everyday ? std::to_chars(first, last, value, std::chars_format::fixed)
                                     : std::to_chars(first, last, value))
                               .ptr};
        }
        const Bits payload = bits & fraction;
        std::string text = (bits & sign) != 0 ? "\"-" : "\"";
        text += payload == 0 ? "inf" : "nan";
        if (payload != 0 && payload != quiet)
            text.append(":").append(first, std::to_chars(first, last, payload, 16).ptr);
        return text + '"';
    }
};

using Single = Floats<float, std::uint32_t>;
using Double = Floats<double, std::uint64_t>;

} // namespace

std::uint64_t read_number_bits(Json json, const Shape& shape) {
    if (shape.kind != ValueKind::Float) return read_integer(json, shape);
    return shape.size == sizeof(float) ? Single::read(json, shape) : Double::read(json, shape);
}

std::string spell_number(std::uint64_t bits, const Shape& shape) {
    if (shape.kind == ValueKind::Unsigned) return std::to_string(bits);
    if (shape.kind == ValueKind::Signed) return std::to_string(static_cast<std::int64_t>(bits));
    return shape.size == sizeof(float) ? Single::spell(static_cast<std::uint32_t>(bits)) : Double::spell(bits);
}

} // namespace orrery::detail::text
