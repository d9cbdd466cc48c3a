#pragma once

#include <orrery/core/shared_array.h>
#include <orrery/core/transform.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace orrery {

/// How a curve runs from one key to the next. `Linear` turns a rotation the short way round at a constant rate.
enum class Interpolation : std::uint8_t { Step, Linear, CubicSpline };

/// Keys over time. A curve without keys animates nothing.
template <class Value>
struct ClipCurve {
    SharedArray<float> times; ///< Seconds, never decreasing.
    /// One for each key; for `CubicSpline` three: the tangent in, the value and the tangent out, per second.
    SharedArray<Value> values;
    Interpolation interpolation = Interpolation::Linear;

    bool empty() const { return times.empty(); }
};

/// All that a clip does to one node. Sampling holds each curve's first and last value outside its keys,
/// allocates nothing, and may run on any number of threads at once.
struct ClipTrack {
    std::uint32_t node = 0; ///< An index into `Model::nodes`.
    ClipCurve<glm::vec3> position;
    ClipCurve<glm::quat> rotation; ///< Keep `Step` and `Linear` keys at or near unit length.
    ClipCurve<glm::vec3> scale;
    ClipCurve<float> weights; ///< Each value or tangent is a run of `weight_count()` numbers.

    /// Whether `sample` writes anything.
    bool moves() const { return !position.empty() || !rotation.empty() || !scale.empty(); }

    /// Overwrites the animated parts of `transform` with their values at `time`.
    void sample(float time, Transform& transform) const;

    /// How many morph targets are animated.
    std::size_t weight_count() const;

    /// Overwrites the first `weight_count()` of `morph_weights`, or as many as fit, with their values at `time`.
    /// With `first`, the span stands for the targets from that one on.
    void sample_weights(float time, std::span<float> morph_weights, std::size_t first = 0) const;
};

/// One animation of a model.
struct Clip {
    std::string name;
    float duration = 0;            ///< From zero to the last key, in seconds.
    std::vector<ClipTrack> tracks; ///< One for each animated node, sorted by node.
};

} // namespace orrery
