#include "field_numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <limits>

namespace orrery::editor {
namespace {

/// Holds every signed and unsigned integer, and their sums.
__extension__ using WideInteger = __int128;

WideInteger widen_integer(const AnyValue& integer) {
    const auto* const large = integer.get<std::uint64_t>();
    return large ? WideInteger{*large} : WideInteger{integer.as<std::int64_t>()};
}

WideInteger widen_real(double real) {
    return static_cast<WideInteger>(std::clamp(real, -0x1p65, 0x1p65));
}

/// Saturates.
AnyValue narrow_integer(WideInteger wide) {
    if (wide < 0) return static_cast<std::int64_t>(std::max<WideInteger>(wide, INT64_MIN));
    return static_cast<std::uint64_t>(std::min<WideInteger>(wide, UINT64_MAX));
}

/// The largest power of ten that is not above a positive number.
double power_of_ten_below(double number) {
    return std::pow(10.0, std::floor(std::log10(number) + 1e-9));
}

} // namespace

NumberRules::NumberRules(const ValueType& type, const FieldAttributes& range)
    : kind_(type.kind), size_(type.size), min_(range.min), max_(range.max) {}

std::string NumberRules::exact(const AnyValue& number) const {
    if (whole() || size_ == sizeof(double)) return number.describe();
    return std::format("{}", static_cast<float>(number.number()));
}

std::string NumberRules::brief(const AnyValue& number, std::size_t letters) const {
    if (whole() && exact(number).size() <= letters) return exact(number);
    const double real = number.number();
    if (real == 0) return "0";
    // What a sum of floats leaves in place of zero is not worth an exponent that does not fit.
    const bool tiny = std::abs(real) < 1e-3;
    for (int digits = size_ == sizeof(float) && !whole() ? 6 : 12; digits > 0; --digits) {
        std::string text = std::format("{:.{}g}", real, digits);
        if (text.size() <= letters) return text;
    }
    if (tiny) return "~0";
    return std::abs(real) < 1 ? std::format("{:.2f}", real)
                              : std::format("{:.{}g}", real, std::abs(real) < 1e5 ? 5 : 1);
}

Result<AnyValue> NumberRules::parse(std::string_view text) const {
    std::string_view rest = text.substr(0, text.find_last_not_of(' ') + 1);
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    const bool negative = rest.starts_with('-');
    if (negative || rest.starts_with('+')) rest.remove_prefix(1);
    const bool hexadecimal = whole() && (rest.starts_with("0x") || rest.starts_with("0X"));
    if (hexadecimal) rest.remove_prefix(2);

    const char* const last = rest.data() + rest.size();
    std::uint64_t magnitude = 0;
    double real = 0;
    // NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): `last` is its end.
    const auto [end, error] = whole() ? std::from_chars(rest.data(), last, magnitude, hexadecimal ? 16 : 10)
                                      : std::from_chars(rest.data(), last, real);
    // NOLINTEND(bugprone-suspicious-stringview-data-usage)
    if (end != last || error == std::errc::invalid_argument || rest.starts_with('-') || !std::isfinite(real))
        return Error{std::format("\"{}\" is not a {}number", text, whole() ? "whole " : "")};
    const WideInteger wide = negative ? -WideInteger{magnitude} : WideInteger{magnitude};
    if (error != std::errc() || wide < INT64_MIN) return Error{std::format("{} does not fit in 64 bits", text)};
    return whole() ? narrow_integer(wide) : AnyValue(negative ? -real : real);
}

AnyValue NumberRules::clamp(const AnyValue& number) const {
    if (!whole()) {
        const double largest =
            size_ == sizeof(float) ? double{std::numeric_limits<float>::max()} : std::numeric_limits<double>::max();
        return std::min(std::max({number.number(), min_, -largest}), std::min(max_, largest));
    }
    const WideInteger count = WideInteger{1} << size_ * 8;
    const WideInteger lowest = kind_ == ValueKind::Signed ? -count / 2 : 0;
    const WideInteger above = std::max({widen_integer(number), lowest, widen_real(std::ceil(min_))});
    return narrow_integer(std::min({above, lowest + count - 1, widen_real(std::floor(max_))}));
}

std::optional<double> NumberRules::span() const {
    const double length = max_ - (kind_ == ValueKind::Unsigned ? std::max(min_, 0.0) : min_);
    return std::isfinite(length) && length > 0 ? std::optional(length) : std::nullopt;
}

double NumberRules::speed(const AnyValue& start) const {
    constexpr double pixels_for_range = 200;
    const double size = std::abs(start.number());
    // An integer may be a count, a mask or an id, so its size says nothing of how fast it should go.
    const double open = whole() ? 0.25 : std::isfinite(size) && size > 10 ? power_of_ten_below(size) / 1000 : 0.01;
    // Ends that lie very far apart are a guard, and not the scale of the number.
    if (const std::optional<double> length = span(); length && *length <= 10'000)
        return std::max(*length / pixels_for_range, whole() ? 0.05 : 0.0);
    return open;
}

AnyValue NumberRules::drag(const AnyValue& number, double& pixels, double per_pixel) const {
    const double step = whole() ? 1 : power_of_ten_below(per_pixel);
    const double steps = std::trunc(pixels * per_pixel / step + std::copysign(1e-6, pixels));
    if (steps == 0) return number;
    pixels -= steps * step / per_pixel;
    if (whole()) return clamp(narrow_integer(widen_integer(number) + widen_real(steps)));
    const double count = std::round((std::isfinite(number.number()) ? number.number() : 0) / step) + steps;
    // Dividing by a whole number gives 0.3 where multiplying by 0.1 gives 0.30000000000000004.
    return clamp(step < 1 ? count / std::round(1 / step) : count * step);
}

std::optional<float> NumberRules::share(const AnyValue& number) const {
    const std::optional<double> length = span();
    if (!length || std::isnan(number.number())) return std::nullopt;
    return static_cast<float>(std::clamp(1 - (max_ - number.number()) / *length, 0.0, 1.0));
}

std::string NumberRules::describe_range() const {
    if (std::isfinite(min_) && std::isfinite(max_)) return std::format("{} to {}", min_, max_);
    if (std::isfinite(min_)) return std::format("at least {}", min_);
    return std::isfinite(max_) ? std::format("at most {}", max_) : "";
}

glm::dquat rotation_of(glm::dvec3 degrees) {
    const glm::dvec3 angles = glm::radians(degrees);
    return glm::angleAxis(angles.y, glm::dvec3(0, 1, 0)) * glm::angleAxis(angles.x, glm::dvec3(1, 0, 0)) *
           glm::angleAxis(angles.z, glm::dvec3(0, 0, 1));
}

glm::dvec3 euler_of(glm::dquat rotation) {
    if (!std::isnormal(glm::length(rotation))) return glm::dvec3(0);
    const glm::dmat3 axes = glm::mat3_cast(glm::normalize(rotation));
    const double level = std::hypot(axes[2].x, axes[2].z);
    // Looking straight up or down, roll and yaw are about one axis, and yaw takes it all.
    const bool upright = level < 1e-6;
    const glm::dvec3 angles(std::atan2(-axes[2].y, level),
                            upright ? std::atan2(-axes[0].z, axes[0].x) : std::atan2(axes[2].x, axes[2].z),
                            upright ? 0 : std::atan2(axes[0].y, axes[1].y));
    // Further digits are the rounding of floats. Adding zero takes the sign off a zero.
    return glm::round(glm::degrees(angles) * 1e4) / 1e4 + 0.0;
}

bool same_rotation(glm::dquat first, glm::dquat second) {
    return std::min(glm::length(first - second), glm::length(first + second)) < 1e-6;
}

float encode_srgb(float linear) {
    return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

float decode_srgb(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

} // namespace orrery::editor
