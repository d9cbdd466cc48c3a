#pragma once

#include <orrery/core/result.h>
#include <orrery/reflect/schema.h>

#include <glm/gtc/quaternion.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace orrery::editor {

/// How the numbers of one type and range are written, read and dragged. No integer passes through a double.
class NumberRules {
public:
    NumberRules(const ValueType& type, const FieldAttributes& range);

    bool whole() const { return kind_ != ValueKind::Float; }

    /// The shortest text that reads back as the same number.
    std::string exact(const AnyValue& number) const;
    /// As many digits as tell a person something, in at most `letters` characters if that can be done.
    std::string brief(const AnyValue& number, std::size_t letters) const;

    /// Takes a finite number, and for an integer also one in hexadecimal. It may be out of range.
    Result<AnyValue> parse(std::string_view text) const;

    /// The nearest number that the type and the range allow. For an integer type it must be an integer.
    AnyValue clamp(const AnyValue& number) const;

    /// How far a pixel of dragging moves a number that was `start` when the drag began.
    double speed(const AnyValue& start) const;
    /// Moves a number by whole steps that suit `per_pixel`, and leaves in `pixels` what was too little for another.
    AnyValue drag(const AnyValue& number, double& pixels, double per_pixel) const;

    /// How far along its range a number is, from 0 to 1, if that has two ends.
    std::optional<float> share(const AnyValue& number) const;
    /// "0 to 100", "at least 0", or nothing.
    std::string describe_range() const;

private:
    std::optional<double> span() const;

    ValueKind kind_;
    std::size_t size_;
    double min_;
    double max_;
};

// Euler angles are in degrees, and apply about Z (roll), then X (pitch), then Y (yaw).

glm::dquat rotation_of(glm::dvec3 degrees);
/// Pitch is within 90 degrees either way, and the others within 180. What is no rotation gives zeros.
glm::dvec3 euler_of(glm::dquat rotation);
/// Within the rounding of floats.
bool same_rotation(glm::dquat first, glm::dquat second);

/// From linear light to what a screen is sent, and back.
float encode_srgb(float linear);
float decode_srgb(float encoded);

} // namespace orrery::editor
