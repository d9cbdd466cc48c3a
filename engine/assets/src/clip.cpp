#include <orrery/assets/clip.h>

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

/// A time, as the key at or before it and the way from there to the next.
struct Place {
    std::size_t key = 0;
    float fraction = 0; ///< Zero on a key and outside the keys, so the next key exists wherever it is not zero.
    float interval = 0;
};

Place locate(const SharedArray<float>& keys, float time) {
    const float* times = keys.data();
    const std::size_t last = keys.size() - 1;
    if (time >= times[last]) return {.key = last};
    if (!(time >= times[0])) return {}; // Also for NaN.

    // Most clips are baked at a fixed rate, where a guess saves the search.
    const float progress = (time - times[0]) / (times[last] - times[0]);
    std::size_t key = progress < 1 ? static_cast<std::size_t>(progress * static_cast<float>(last)) : 0;
    if (key >= last || time < times[key] || time >= times[key + 1]) {
        key = std::upper_bound(times, times + last, time) - times - 1;
    }
    const float interval = times[key + 1] - times[key];
    return {key, (time - times[key]) / interval, interval};
}

template <class Value>
Value blend(Value from, Value to, float fraction) {
    return from + (to - from) * fraction;
}

/// sin(fraction * angle) / sin(angle), by its power series in cos(angle) - 1. Exact to a float for a cosine above 0.9.
float arc_weight(float fraction, float cosine) {
    const auto factor = [&](float term) {
        return (fraction * fraction - term * term) * (1 / (term * (2 * term + 1))) * (cosine - 1);
    };
    return fraction * (1 + factor(1) * (1 + factor(2) * (1 + factor(3) * (1 + factor(4)))));
}

glm::quat blend(glm::quat from, glm::quat to, float fraction) {
    if (from == to) return from;
    // In double, because for keys half a turn apart its sign picks the way round.
    const auto dot = static_cast<float>(glm::dot(glm::dquat(from), glm::dquat(to)));
    const float cosine = std::abs(dot);
    if (dot < 0) to = -to;
    // This close, the cosine says more about the keys' rounding than about their angle, and the chord is the arc.
    if (cosine >= 0.9995F) return glm::normalize(from * (1 - fraction) + to * fraction);
    // Neighbouring keys are nearly always this close. The series needs no trigonometry.
    if (cosine > 0.9F) return from * arc_weight(1 - fraction, cosine) + to * arc_weight(fraction, cosine);
    const float angle = std::acos(cosine);
    return (from * std::sin((1 - fraction) * angle) + to * std::sin(fraction * angle)) / std::sqrt(1 - dot * dot);
}

template <class Value>
std::size_t values_per_key(const ClipCurve<Value>& curve) {
    return curve.interpolation == Interpolation::CubicSpline ? 3 : 1;
}

/// Samples one of `lanes` curves whose values are interleaved.
template <class Value>
Value evaluate(const ClipCurve<Value>& curve, Place place, std::size_t lane = 0, std::size_t lanes = 1) {
    ORRERY_ASSERT(curve.values.size() == curve.times.size() * values_per_key(curve) * lanes,
                  "give a curve one value for each key, or three for a cubic spline");
    const auto at = [&](std::size_t index) { return curve.values[index * lanes + lane]; };
    const float t = place.fraction;
    if (curve.interpolation != Interpolation::CubicSpline) {
        if (t == 0 || curve.interpolation == Interpolation::Step) return at(place.key);
        return blend(at(place.key), at(place.key + 1), t);
    }

    const std::size_t from = place.key * 3 + 1;
    if (t == 0) return at(from);
    const float rest = 1 - t;
    const float arrived = t * t * (3 - 2 * t);
    return at(from) * (1 - arrived) + at(from + 1) * (place.interval * t * rest * rest) -
           at(from + 2) * (place.interval * t * t * rest) + at(from + 3) * arrived;
}

glm::quat evaluate_rotation(const ClipCurve<glm::quat>& curve, Place place) {
    const glm::quat rotation = evaluate(curve, place);
    if (curve.interpolation != Interpolation::CubicSpline) return rotation;

    // A spline can pass through zero, as it does from q to -q. The key before it stands in there.
    for (const glm::quat& candidate : {rotation, curve.values[place.key * 3 + 1]}) {
        const float squared_length = glm::dot(candidate, candidate);
        if (std::isnormal(squared_length)) return candidate / std::sqrt(squared_length);
    }
    return Transform{}.rotation;
}

} // namespace

void ClipTrack::sample(float time, Transform& transform) const {
    // A node's curves usually share their times, and then one search serves them all.
    const float* searched = nullptr;
    Place place;
    const auto place_in = [&](const SharedArray<float>& times) {
        if (times.data() != searched) place = locate(times, time);
        searched = times.data();
        return place;
    };
    if (!position.empty()) transform.position = evaluate(position, place_in(position.times));
    if (!rotation.empty()) transform.rotation = evaluate_rotation(rotation, place_in(rotation.times));
    if (!scale.empty()) transform.scale = evaluate(scale, place_in(scale.times));
}

std::size_t ClipTrack::weight_count() const {
    return weights.empty() ? 0 : weights.values.size() / (weights.times.size() * values_per_key(weights));
}

void ClipTrack::sample_weights(float time, std::span<float> morph_weights, std::size_t first) const {
    const std::size_t lanes = weight_count();
    if (lanes == 0) return;
    const Place place = locate(weights.times, time);
    for (std::size_t lane = first; lane < std::min(lanes, first + morph_weights.size()); ++lane) {
        morph_weights[lane - first] = evaluate(weights, place, lane, lanes);
    }
}

} // namespace orrery
