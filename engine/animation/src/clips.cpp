#include "clip_notes.h"

#include <orrery/core/detail/nearest_name.h>

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

using detail::ClipNotes;

constexpr const char* notes_name = "orrery.ClipNotes";

ClipNotes copy_notes(const Assets& assets) {
    const ClipNotes* const notes = ClipNotes::of(assets);
    return notes ? *notes : ClipNotes{};
}

Error failure(const Assets& assets, Handle<Model> model, const std::string& cause) {
    return {std::string(assets.name(model)) + ": " + cause};
}

Handle<Clip> named_clip(const Assets& assets, Handle<Model> model, std::string_view name) {
    for (const Handle<Clip> handle : assets.get(model)->clips) {
        if (const Clip* const clip = assets.get(handle); clip && clip->name == name) return handle;
    }
    return {};
}

std::span<const ClipNotes::Blend> blends_of(const Assets& assets, Handle<Model> model) {
    const ClipNotes* const notes = ClipNotes::of(assets);
    if (!notes) return {};
    const auto found = notes->blends.find(assets.stable_id(model.bits()));
    if (found == notes->blends.end()) return {};
    return found->second;
}

Error unknown_name(const Assets& assets, Handle<Model> model, std::string_view name,
                   std::span<const ClipNotes::Blend> blends) {
    std::vector<std::string_view> known;
    for (const Handle<Clip> handle : assets.get(model)->clips) {
        if (const Clip* const clip = assets.get(handle); clip && !clip->name.empty()) known.emplace_back(clip->name);
    }
    for (const ClipNotes::Blend& blend : blends) {
        if (assets.get(blend.handle)) known.emplace_back(blend.name);
    }
    const std::string kind = blends.empty() ? "clip" : "clip or blend";
    return failure(assets, model,
                   "there is no " + kind + " \"" + std::string(name) + '"' + detail::suggest_name(name, known));
}

} // namespace

const ClipNotes* ClipNotes::of(const Assets& assets) {
    return assets.get(assets.find<ClipNotes>(notes_name));
}

Result<ClipChoice> detail::resolve(const Assets& assets, Handle<Model> model, const ClipChoice& what) {
    const std::vector<Handle<Clip>>& clips = assets.get(model)->clips;
    const auto is_foreign = [&](Handle<Clip> clip) { return clip && std::ranges::count(clips, clip) == 0; };
    Handle<ClipBlend> blend = what.blend;
    if (!what.name.empty()) {
        if (const Handle<Clip> clip = named_clip(assets, model, what.name)) return ClipChoice(clip);
        const std::span<const ClipNotes::Blend> blends = blends_of(assets, model);
        const auto found = std::ranges::find(blends, what.name, &ClipNotes::Blend::name);
        if (found == blends.end()) return unknown_name(assets, model, what.name, blends);
        blend = found->handle;
    }
    if (!blend) {
        if (is_foreign(what.clip)) return failure(assets, model, "cannot play a clip of another model");
        return ClipChoice(what.clip);
    }
    const ClipBlend* const found = assets.get(blend);
    if (!found) return failure(assets, model, "cannot play a blend that has been removed");
    if (std::ranges::any_of(found->points, is_foreign, &ClipBlend::Point::clip)) {
        return failure(assets, model,
                       "cannot play the blend " + std::string(assets.name(blend)) +
                           ": it has a clip of another model, or of one that was unloaded");
    }
    return ClipChoice(blend);
}

Result<Handle<Clip>> find_clip(const Assets& assets, Handle<Model> model, std::string_view name) {
    if (!assets.get(model)) return Error{"cannot find the clip \"" + std::string(name) + "\": the model is not loaded"};
    if (const Handle<Clip> clip = named_clip(assets, model, name)) return clip;
    return unknown_name(assets, model, name, {});
}

Result<Handle<ClipBlend>> add_blend(Assets& assets, Handle<Model> model, std::string_view name,
                                    const std::vector<BlendPoint>& points) {
    const std::string place = "cannot add the blend \"" + std::string(name) + "\": ";
    if (!assets.get(model)) return Error{place + "the model is not loaded"};
    if (name.empty()) return failure(assets, model, place + "it needs a name");
    if (named_clip(assets, model, name)) return failure(assets, model, place + "a clip has that name");
    if (points.empty()) return failure(assets, model, place + "it needs at least one clip");

    ClipBlend blend;
    for (const BlendPoint& point : points) {
        const std::string which = place + "point " + std::to_string(blend.points.size());
        const Result<ClipChoice> found = detail::resolve(assets, model, point.clip);
        if (!found)
            return Error{found.error().message + " (point " + std::to_string(blend.points.size()) + " of the blend \"" +
                         std::string(name) + "\")"};
        if (found->blend) return failure(assets, model, which + " is a blend, not a clip");
        if (!std::isfinite(point.at) || (!blend.points.empty() && point.at <= blend.points.back().at))
            return failure(assets, model, which + " needs a finite value above that of the point before");
        blend.points.push_back({found->clip, point.at});
    }

    const Handle<ClipBlend> handle =
        assets.add(std::string(assets.name(model)) + ':' + std::string(name), std::move(blend));
    ClipNotes notes = copy_notes(assets);
    std::vector<ClipNotes::Blend>& blends = notes.blends[assets.stable_id(model.bits())];
    std::erase_if(blends, [&](const ClipNotes::Blend& known) { return known.name == name; });
    blends.push_back({std::string(name), handle});
    assets.add(notes_name, std::move(notes));
    return handle;
}

Result<> set_markers(Assets& assets, Handle<Clip> clip, std::vector<ClipMarker> markers) {
    const Clip* const marked = assets.get(clip);
    if (!marked) return Error{"cannot set the markers of clip " + to_string(clip) + ": it is not loaded"};
    for (const ClipMarker& marker : markers) {
        const std::string place = std::string(assets.name(clip)) + ": the marker at " + std::to_string(marker.time);
        if (marker.name.empty()) return Error{place + " s needs a name"};
        if (!(marker.time >= 0 && marker.time <= marked->duration)) {
            return Error{place + " s, \"" + marker.name + "\", lies outside the clip, which lasts " +
                         std::to_string(marked->duration) + " s"};
        }
    }
    std::ranges::stable_sort(markers, {}, &ClipMarker::time);
    ClipNotes notes = copy_notes(assets);
    std::vector<ClipNotes::Marker>& kept = notes.markers[assets.stable_id(clip.bits())];
    kept.clear();
    for (const ClipMarker& marker : markers) kept.push_back({hash_name(marker.name), marker.time});
    assets.add(notes_name, std::move(notes));
    return {};
}

} // namespace orrery
