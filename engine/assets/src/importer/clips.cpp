#include "importer/conversion.h"
#include "numbers.h"

#include <algorithm>
#include <cmath>

namespace orrery::reading::importer {
namespace {

/// As for glTF: this keeps every sample finite.
constexpr float largest_key = 1e18F;

/// A node that turns about a pivot moves along an arc. Its chords turn by this much at most, which keeps them within
/// 0.004% of the radius.
constexpr double longest_chord = glm::radians(1.0);

glm::quat to_value(const aiQuaternion& rotation) {
    const glm::vec4 xyzw(rotation.x, rotation.y, rotation.z, rotation.w);
    if (xyzw == glm::vec4(0)) return Transform{}.rotation;
    return glm::normalize(glm::quat::wxyz(xyzw.w, xyzw.x, xyzw.y, xyzw.z));
}

glm::vec3 to_value(const aiVector3D& vector) {
    return to_glm(vector);
}

void sort_unique(std::vector<float>& times) {
    std::ranges::sort(times);
    times.erase(std::ranges::unique(times).begin(), times.end());
}

class ClipReader {
public:
    ClipReader(Conversion& work, const aiAnimation& animation)
        : work_(work), animation_(animation), place_("clip " + quote(to_text(animation.mName))) {}

    Clip read() {
        work_.spend(place_, 1, sizeof(Clip) + work_.ledger.part_bytes());
        for (const aiNodeAnim* channel : std::span(animation_.mChannels, animation_.mNumChannels))
            read_channel(*channel);
        for (const aiMeshMorphAnim* channel :
             std::span(animation_.mMorphMeshChannels, animation_.mNumMorphMeshChannels)) {
            read_weights(*channel);
        }

        Clip clip{.name = std::string(to_text(animation_.mName))};
        work_.spend(place_, motions_.size(), sizeof(ClipTrack));
        for (auto& [node, motion] : motions_) {
            ClipTrack& track =
                clip.tracks.emplace_back(fold(motion.track, motion.whole ? Pivots{} : work_.sources[node].pivots));
            track.node = node;
            for (const SharedArray<float>& times :
                 {track.position.times, track.rotation.times, track.scale.times, track.weights.times}) {
                if (!times.empty()) clip.duration = std::max(clip.duration, times.back());
            }
        }
        return clip;
    }

private:
    /// What the clip does to one node, in the file's space.
    struct Motion {
        ClipTrack track;
        bool whole = false; ///< The curves give the node's whole transform, not the parts between its pivots.
    };

    template <class Value>
    Value checked(Value value) const {
        if (!within(value, largest_key)) throw Failure(place_ + ": a key is not finite, or is larger than 1e18");
        return value;
    }

    float seconds(double ticks) const { return checked(static_cast<float>(ticks / animation_.mTicksPerSecond)); }

    template <class Value>
    ClipCurve<Value> make_curve(std::vector<float> times, std::vector<Value> values) {
        if (!std::ranges::is_sorted(times)) throw Failure(place_ + ": the times of its keys decrease");
        return {std::move(times), std::move(values)};
    }

    template <class Key, class Value>
    void read_keys(const Key* keys, unsigned count, ClipCurve<Value>& curve) {
        work_.spend(place_, count, sizeof(float) + sizeof(Value));
        std::vector<float> times;
        std::vector<Value> values;
        for (const Key& key : std::span(keys, count)) {
            times.push_back(seconds(key.mTime));
            values.push_back(checked(to_value(key.mValue)));
        }
        curve = make_curve(std::move(times), std::move(values));
    }

    void read_channel(const aiNodeAnim& channel) {
        std::pair<std::string_view, std::string_view> target(to_text(channel.mNodeName), "");
        if (!work_.nodes_by_name.contains(target.first)) target = split_step(target.first);
        const auto [name, step] = target;
        const std::optional<std::uint32_t> node = work_.find_node(place_, name);
        if (!node) return;
        Motion& motion = motions_[*node];
        ClipTrack& track = motion.track;
        motion.whole = step.empty();
        // The channel of a step has dummy keys for the other two parts.
        if (motion.whole || step == "Translation")
            read_keys(channel.mPositionKeys, channel.mNumPositionKeys, track.position);
        if (motion.whole || step == "Rotation")
            read_keys(channel.mRotationKeys, channel.mNumRotationKeys, track.rotation);
        if (motion.whole || step == "Scaling") read_keys(channel.mScalingKeys, channel.mNumScalingKeys, track.scale);
    }

    /// The times at which the origin of a node with these pivots needs a key.
    std::vector<float> translation_times(const ClipTrack& track, const Pivots& pivots) {
        std::vector<float> times(track.position.times.begin(), track.position.times.end());
        if (!pivots.swings()) return times;
        times.insert(times.end(), track.scale.times.begin(), track.scale.times.end());
        const ClipCurve<glm::quat>& turn = track.rotation;
        for (std::size_t key = 0; key < turn.times.size(); ++key) {
            times.push_back(turn.times[key]);
            if (key == 0) continue;
            const double cosine = std::abs(glm::dot(glm::dquat(turn.values[key - 1]), glm::dquat(turn.values[key])));
            const auto chords = static_cast<int>(std::ceil(2 * std::acos(std::min(cosine, 1.0)) / longest_chord));
            work_.spend(place_, chords, sizeof(float));
            for (int chord = 1; chord < chords; ++chord) {
                times.push_back(std::lerp(turn.times[key - 1], turn.times[key],
                                          static_cast<float>(chord) / static_cast<float>(chords)));
            }
        }
        sort_unique(times);
        return times;
    }

    /// The track in the engine's space, with the pivots folded in.
    ClipTrack fold(const ClipTrack& track, const Pivots& rest) {
        SharedArray<float> shared; // Sampling searches once for curves that share their times.
        const auto sampled = [&]<class Value>(const SharedArray<float>& times, Value Transform::* part) {
            work_.spend(place_, times.size(), sizeof(Value));
            std::vector<Value> values;
            values.reserve(times.size());
            for (const float time : times) {
                Transform pose{rest.translation, glm::quat(rest.rotation), rest.scale};
                track.sample(time, pose);
                Pivots pivots = rest;
                pivots.translation = pose.position;
                pivots.rotation = glm::dquat(pose.rotation);
                pivots.scale = pose.scale;
                values.push_back(checked(pivots.fold(work_.space).*part));
            }
            if (!std::ranges::equal(times, shared)) shared = times;
            return ClipCurve<Value>{shared, std::move(values)};
        };
        return {.position = sampled(translation_times(track, rest), &Transform::position),
                .rotation = sampled(track.rotation.times, &Transform::rotation),
                .scale = sampled(track.scale.times, &Transform::scale),
                .weights = track.weights};
    }

    void read_weights(const aiMeshMorphAnim& channel) {
        std::string_view name = to_text(channel.mName); // "<node>*<which of its geometries>"
        if (!work_.nodes_by_name.contains(name)) name = name.substr(0, name.rfind('*'));
        const std::optional<std::uint32_t> node = work_.find_node(place_, name);
        if (!node) return;
        const aiNode& source = *work_.sources[*node].node;
        std::vector<unsigned> order;
        for (const unsigned part : std::span(source.mMeshes, source.mNumMeshes)) {
            const aiMesh& mesh = *work_.scene->mMeshes[part];
            if (mesh.mNumAnimMeshes > order.size()) order = morph_order(mesh);
        }
        if (order.empty()) return;

        // A key lists only the targets that have a key at its time. The others are on their way.
        std::vector<float> times;
        std::vector<std::pair<std::vector<float>, std::vector<float>>> own_keys(order.size());
        for (const aiMeshMorphKey& key : std::span(channel.mKeys, channel.mNumKeys)) {
            times.push_back(seconds(key.mTime));
            for (unsigned index = 0; index < key.mNumValuesAndWeights; ++index) {
                if (key.mValues[index] >= order.size()) continue;
                auto& [own_times, weights] = own_keys[key.mValues[index]];
                own_times.push_back(times.back());
                weights.push_back(checked(static_cast<float>(key.mWeights[index])));
            }
        }
        work_.spend(place_, times.size() * (order.size() + 1), sizeof(float));
        std::vector<float> weights(times.size() * order.size());
        for (std::size_t target = 0; target < order.size(); ++target) {
            auto& [own_times, own_weights] = own_keys[order[target]];
            const ClipTrack own{.weights = make_curve(std::move(own_times), std::move(own_weights))};
            for (std::size_t key = 0; key < times.size(); ++key) {
                own.sample_weights(times[key], std::span(&weights[key * order.size() + target], 1));
            }
        }
        motions_[*node].track.weights = make_curve(std::move(times), std::move(weights));
    }

    Conversion& work_;
    const aiAnimation& animation_;
    std::string place_;
    std::map<std::uint32_t, Motion> motions_;
};

} // namespace

void read_clips(Conversion& work) {
    for (const aiAnimation* animation : std::span(work.scene->mAnimations, work.scene->mNumAnimations)) {
        work.contents.clips.push_back(ClipReader(work, *animation).read());
    }
}

} // namespace orrery::reading::importer
