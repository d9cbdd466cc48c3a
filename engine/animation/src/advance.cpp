// Moves time on, and says what it has passed.

#include "clip_notes.h"
#include "playback.h"

#include <cmath>

namespace orrery::detail {
namespace {

/// So that an absurd speed cannot stall a tick.
constexpr float most_laps = 1024;

/// One tick of playback, in the unit of `Animator::time`.
struct Travel {
    float from = 0;
    float step = 0;
    float to = 0;
    float length = 0;
    bool loops = false;

    float start() const { return step < 0 ? length : 0; }
    float end() const { return step < 0 ? 0 : length; }

    /// The time within the clip.
    float fit(float time) const {
        if (!loops) return std::clamp(time, 0.0F, length);
        if (time >= 0 && time < length) return time;
        const float wrapped = std::fmod(time, length);
        return wrapped < 0 ? wrapped + length : wrapped;
    }
};

Travel advance(Animator& animator, const ClipPair& pair, float seconds) {
    Travel travel{.from = animator.time, .step = animator.speed * seconds, .length = pair.length()};
    if (pair.blended) {
        const float cycle = pair.seconds(0) + (pair.seconds(1) - pair.seconds(0)) * pair.share;
        // Still poses have no cycle to repeat, and one that does not loop is over at once.
        travel.step = cycle > 0 ? travel.step / cycle : animator.loop ? 0 : glm::sign(travel.step);
    } else if (!pair.clips[0]) {
        return {};
    }
    travel.loops = animator.loop && travel.length > 0;
    animator.time = travel.to = travel.fit(travel.from + travel.step);
    return travel;
}

void advance_fades(Fades& fades, const Assets& assets, float seconds) {
    const std::size_t count = count_of(fades);
    std::size_t hidden = 0;
    for (std::size_t index = 0; index < count; ++index) {
        FadingClip& old = fades.earlier[index];
        advance(old.animator, ClipPair(assets, old.animator, old.blend, old.parameter), seconds);
        old.fade.elapsed += seconds;
        if (weight_of(old.fade) == 1) hidden = index;
    }
    fades.fade.elapsed += seconds;
    if (weight_of(fades.fade) == 1) {
        hidden = count;
        fades.fade = {};
    }
    drop_oldest(fades, hidden);
}

/// Sends the markers that `travel` passes, in the order in which it does. A marker counts when playback moves on from
/// it, so one at the start needs no record of whether it was sent. One at the end counts on arrival.
void send_markers(const Travel& travel, const ClipPair& pair, std::span<const ClipNotes::Marker> markers, bool fresh,
                  MarkerReached event, const Writer<MarkerReached>& reached) {
    const bool backwards = travel.step < 0;
    const float seconds = pair.seconds(pair.heavier());
    const auto before = [&](float first, float second) { return backwards ? first > second : first < second; };
    const auto pass = [&](float from, float to) {
        if (!before(from, to) && !(fresh && !travel.loops && to == travel.end())) return;
        for (std::size_t index = 0; index < markers.size(); ++index) {
            const ClipNotes::Marker& marker = markers[backwards ? markers.size() - 1 - index : index];
            // A reload may have shortened the clip.
            float at = std::min(marker.time, seconds);
            if (pair.blended && seconds > 0) at /= seconds;
            if (before(at, from) || !(before(at, to) || to == travel.end())) continue;
            event.marker = marker.name;
            reached.send(event);
        }
    };

    float from = travel.from == travel.length ? travel.from : travel.fit(travel.from);
    if (travel.loops) {
        const float laps = std::round(std::abs(from + travel.step - travel.to) / travel.length);
        for (int lap = laps > 0 ? static_cast<int>(std::min(laps, most_laps)) : 0; lap > 0; --lap)
            pass(std::exchange(from, travel.start()), travel.end());
    }
    pass(from, travel.to);
}

} // namespace

ClipPair::ClipPair(const Assets& assets, const Animator& animator, Handle<ClipBlend> blend, float parameter)
    : handles{animator.clip, {}} {
    const ClipBlend* const found = animator.clip ? nullptr : assets.get(blend);
    if (found && !found->points.empty()) {
        blended = true;
        const std::vector<ClipBlend::Point>& points = found->points;
        std::size_t below = 0;
        while (below + 1 < points.size() && points[below + 1].at <= parameter) ++below;
        handles[0] = points[below].clip;
        if (below + 1 < points.size() && parameter > points[below].at) {
            handles[1] = points[below + 1].clip;
            clips[1] = assets.get(handles[1]);
            share = (parameter - points[below].at) / (points[below + 1].at - points[below].at);
        }
    }
    clips[0] = assets.get(handles[0]);
}

void drop_oldest(Fades& fades, std::size_t count) {
    if (count == 0) return;
    // What is unused is blank, so that it cannot tell two equal states apart.
    std::fill(std::shift_left(fades.earlier.begin(), fades.earlier.end(), static_cast<std::ptrdiff_t>(count)),
              fades.earlier.end(), FadingClip{});
    fades.count = static_cast<std::uint8_t>(count_of(fades) - count);
    fades.held = false;
}

void advance_clips(Query<Animator, Optional<ClipMixer>> animators, const Assets& assets, const Time& time,
                   Writer<MarkerReached> reached, Writer<ClipEnded> ended, Writer<PoseCut> cuts) {
    const ClipNotes* const notes = ClipNotes::of(assets);
    animators.each([&](Entity entity, Animator& animator, ClipMixer* mixer) {
        if (mixer && std::exchange(mixer->fades.cut, false)) cuts.send({entity});
        if (mixer && mixer->fades.count > 0) advance_fades(mixer->fades, assets, time.step);
        const ClipPair pair(assets, animator, mixer ? mixer->blend : Handle<ClipBlend>{}, mixer ? mixer->parameter : 0);
        const Travel travel = advance(animator, pair, time.step);
        if (travel.step == 0) return;

        // What starts at its end, as a clip of one pose does, would otherwise never arrive there.
        const bool fresh = mixer && std::exchange(mixer->fades.fresh, false);
        const Entity target = mixer && mixer->owner ? mixer->owner : entity;
        const Handle<Clip> clip = pair.handles[pair.heavier()];
        if (notes) {
            const auto found = notes->markers.find(assets.stable_id(clip.bits()));
            if (found != notes->markers.end())
                send_markers(travel, pair, found->second, fresh, {target, entity, clip}, reached);
        }
        if (!animator.loop && travel.to == travel.end() && (fresh || travel.from != travel.to))
            ended.send({target, entity, clip});
    });
}

} // namespace orrery::detail
