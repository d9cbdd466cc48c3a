#include "gltf/clips.h"

#include "failure.h"
#include "numbers.h"

#include <algorithm>
#include <map>

namespace orrery::reading::gltf {
namespace {

/// Sampling multiplies an interval by a tangent. Below this bound the product is finite, so no sample is NaN.
constexpr float largest_key = 1e18F;

struct ChannelSampler {
    Json input;
    Json output;
    Interpolation interpolation;

    std::size_t values_per_key() const { return interpolation == Interpolation::CubicSpline ? 3 : 1; }
};

Interpolation read_interpolation(Json json) {
    const std::string_view name = json.text_or("LINEAR");
    if (name == "STEP") return Interpolation::Step;
    if (name == "CUBICSPLINE") return Interpolation::CubicSpline;
    if (name != "LINEAR") json.fail("must be LINEAR, STEP or CUBICSPLINE, not " + quote(name));
    return Interpolation::Linear;
}

class ClipReader {
public:
    ClipReader(Context& context, const Accessors& accessors, const Hierarchy& hierarchy,
               const std::vector<ModelNode>& nodes)
        : context_(context), accessors_(accessors), hierarchy_(hierarchy), nodes_(nodes) {}

    Clip read(Json json) {
        const std::vector<ChannelSampler> samplers = context_.read_list(json["samplers"], [](Json item) {
            return ChannelSampler{item["input"].required(), item["output"].required(),
                                  read_interpolation(item["interpolation"])};
        });

        Clip clip{.name = read_name(json)};
        std::map<std::uint32_t, ClipTrack> tracks;
        json["channels"].each([&](Json channel) {
            const ChannelSampler& sampler = samplers[channel["sampler"].index(samplers.size(), "samplers")];
            // Channels that are left out count too, so that a clip loops at the length that its author gave it.
            clip.duration = std::max(clip.duration, read_times(sampler).back());

            const Json target = channel["target"].required();
            if (!target["node"]) return; // An extension says what it animates.
            const std::uint32_t node = target["node"].index(nodes_.size(), "nodes");
            // Nodes outside the scene all land on one track, which is checked like the others and then dropped.
            const auto [track, added] = tracks.try_emplace(hierarchy_.place_in_scene[node]);
            if (added) context_.spend(channel, 2, sizeof(ClipTrack));
            if (track->first == Hierarchy::none) track->second = {};
            read_channel(target, sampler, nodes_[node], track->second);
        });

        tracks.erase(Hierarchy::none);
        clip.tracks.reserve(tracks.size());
        for (auto& [node, track] : tracks) {
            track.node = node;
            if (track.moves() || !track.weights.empty()) clip.tracks.push_back(std::move(track));
        }
        return clip;
    }

private:
    void read_channel(Json target, const ChannelSampler& sampler, const ModelNode& node, ClipTrack& track) {
        const auto assign = [&]<class Value>(ClipCurve<Value>& curve, const SharedArray<Value>& values,
                                             std::size_t lanes) {
            const SharedArray<float>& times = read_times(sampler);
            const std::size_t expected = times.size() * sampler.values_per_key() * lanes;
            if (values.size() != expected) {
                sampler.output.fail("has a count of " + std::to_string(values.size()) + ", but its " +
                                    std::to_string(times.size()) + " keys need " + std::to_string(expected));
            }
            if (!curve.empty()) context_.warn(target, "is animated by an earlier channel too; this one counts");
            curve = {times, values, sampler.interpolation};
        };

        const std::string_view path = target["path"].text();
        if (path == "translation") {
            assign(track.position, read_vectors(sampler), 1);
        } else if (path == "rotation") {
            assign(track.rotation, read_rotations(sampler), 1);
        } else if (path == "scale") {
            assign(track.scale, read_vectors(sampler), 1);
        } else if (path != "weights") {
            context_.warn(target["path"], quote(path) + " is not known, so the channel is ignored");
        } else if (node.morph_weights.empty()) {
            context_.warn(target, "the node has no morph targets, so the channel is ignored");
        } else {
            assign(track.weights, read_weights(sampler), node.morph_weights.size());
        }
    }

    template <class Floats>
    std::vector<Floats> read_keys(const Accessor& accessor, Integers integers) const {
        // Rotations and weights may be small integers, as fractions. Any other integers are floats under a wrong label.
        const bool fractions = integers == Integers::Fractions && accessor.component != ComponentType::Uint32;
        if (accessor.component != ComponentType::Float && !fractions) {
            accessor.json["componentType"].fail(integers == Integers::Fractions
                                                    ? "rotation and weight keys must be floats, bytes or shorts"
                                                    : "key times, translations and scales must be floats (5126)");
        }
        std::vector<Floats> keys = accessors_.floats<Floats>(accessor, integers);
        const auto bad = std::ranges::find_if(keys, [](const Floats& key) { return !within(key, largest_key); });
        if (bad != keys.end()) {
            accessor.json.fail("element " + std::to_string(bad - keys.begin()) +
                               (is_finite(*bad) ? " is too large: the limit for animation is 1e18" : " is not finite"));
        }
        return keys;
    }

    /// Never empty. Equal times are allowed: exporters use them for a jump.
    const SharedArray<float>& read_times(const ChannelSampler& sampler) {
        const Accessor& accessor = accessors_.find(sampler.input, {"SCALAR"});
        return times_.get(accessor, [&] {
            if (accessor.count == 0) sampler.input.fail("has no keys");
            std::vector<float> times = read_keys<float>(accessor, Integers::AsDeclared);
            if (const auto early = std::ranges::is_sorted_until(times); early != times.end()) {
                accessor.json.fail("key times must increase, but key " + std::to_string(early - times.begin()) +
                                   " is earlier than the one before it");
            }
            if (times.front() < 0)
                context_.warn(accessor.json, "has keys before time zero, which a clip never reaches");
            return SharedArray<float>(std::move(times));
        });
    }

    const SharedArray<glm::vec3>& read_vectors(const ChannelSampler& sampler) {
        const Accessor& accessor = accessors_.find(sampler.output, {"VEC3"});
        return vectors_.get(accessor, [&] { return read_keys<glm::vec3>(accessor, Integers::AsDeclared); });
    }

    const SharedArray<float>& read_weights(const ChannelSampler& sampler) {
        const Accessor& accessor = accessors_.find(sampler.output, {"SCALAR"});
        return weights_.get(accessor, [&] { return read_keys<float>(accessor, Integers::Fractions); });
    }

    const SharedArray<glm::quat>& read_rotations(const ChannelSampler& sampler) {
        static_assert(offsetof(glm::quat, w) == 3 * sizeof(float), "quaternions are decoded in place, as x y z w");
        const Accessor& accessor = accessors_.find(sampler.output, {"VEC4"});
        const auto read_raw = [&] { return read_keys<glm::quat>(accessor, Integers::Fractions); };
        // A spline's tangents have a length of their own, and its samples are normalised instead.
        if (sampler.interpolation == Interpolation::CubicSpline) return splines_.get(accessor, read_raw);
        return rotations_.get(accessor, [&] {
            std::vector<glm::quat> keys = read_raw();
            bool has_zero = false;
            for (glm::quat& key : keys) {
                const std::optional<glm::quat> unit = unit_rotation({key.x, key.y, key.z, key.w});
                has_zero |= !unit;
                key = unit.value_or(Transform{}.rotation);
            }
            if (has_zero) context_.warn(accessor.json, "has keys of all zeros, which are read as no rotation");
            return keys;
        });
    }

    Context& context_;
    const Accessors& accessors_;
    const Hierarchy& hierarchy_;
    const std::vector<ModelNode>& nodes_;

    Decoded<SharedArray<float>> times_;
    Decoded<SharedArray<float>> weights_;
    Decoded<SharedArray<glm::vec3>> vectors_;
    Decoded<SharedArray<glm::quat>> rotations_;
    Decoded<SharedArray<glm::quat>> splines_;
};

} // namespace

std::vector<Clip> read_clips(Context& context, Json root, const Accessors& accessors, const Hierarchy& hierarchy,
                             const std::vector<ModelNode>& nodes) {
    ClipReader reader(context, accessors, hierarchy, nodes);
    return context.read_list(root["animations"], [&](Json json) { return reader.read(json); });
}

} // namespace orrery::reading::gltf
