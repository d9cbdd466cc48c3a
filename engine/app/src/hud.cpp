#include "hud.h"

#include <orrery/world/schemas.h>

namespace orrery::detail {
namespace {

/// False for NaN too. Further out, coordinates would overflow on their way to the device.
bool moderate(glm::vec2 vector) {
    constexpr float most = 1e5F;
    return std::abs(vector.x) < most && std::abs(vector.y) < most;
}

} // namespace

void add_hud_schemas(Schemas& schemas) {
    constexpr FieldAttributes not_negative{.min = 0};
    constexpr FieldAttributes unit{.min = 0, .max = 1};
    schemas.add<HudPlace>("orrery.HudPlace")
        .field(1, "anchor", &HudPlace::anchor)
        .field(2, "offset", &HudPlace::offset)
        .field(3, "follow", &HudPlace::follow)
        .field(4, "world_offset", &HudPlace::world_offset)
        .field(5, "order", &HudPlace::order);
    schemas.add<HudText>("orrery.HudText", {.tier = SnapshotTier::Rare})
        .field(1, "text", &HudText::text)
        .field(2, "place", &HudText::place)
        .field(3, "size", &HudText::size, not_negative)
        .field(4, "color", &HudText::color, unit)
        .field(5, "outline", &HudText::outline, unit);
    schemas.add<HudBar>("orrery.HudBar", {.tier = SnapshotTier::Rare})
        .field(1, "place", &HudBar::place)
        .field(2, "size", &HudBar::size, not_negative)
        .field(3, "fill", &HudBar::fill, unit)
        .field(4, "color", &HudBar::color, unit)
        .field(5, "background", &HudBar::background, unit)
        .field(6, "rounding", &HudBar::rounding, not_negative);
}

bool has_hud(const Snapshot& snapshot) {
    bool found = false;
    snapshot.table<HudBar>().each([&](Entity, const HudBar&) { found = true; });
    snapshot.table<HudText>().each([&](Entity, const HudText&) { found = true; });
    return found;
}

void lay_out_hud(const Snapshot& snapshot, const View& view, float fraction, glm::vec2 picture,
                 std::vector<HudItem>& items) {
    items.clear();
    const auto add = [&](Entity entity, HudItem item, const HudPlace& place, glm::vec2 size) {
        glm::vec2 anchor = item.pivot = place.anchor;
        float distance = 0;
        if (place.follow) {
            const std::optional<SnapshotPose> pose = snapshot.poses().get(place.follow);
            if (!pose) return;
            const glm::vec3 origin = glm::mix(pose->previous.position(), pose->current.position(), fraction);
            const std::optional<glm::vec2> seen = view.project(origin + place.world_offset, picture.x / picture.y);
            if (!seen) return;
            anchor = *seen;
            item.pivot = glm::vec2(0.5F);
            distance = glm::distance(origin, view.eye);
        }
        item.position = anchor * picture + place.offset * (picture.y / hud_height);
        if (!moderate(item.position) || !moderate(size) || size.x <= 0 || size.y <= 0) return;
        item.order = {place.order, !place.follow, distance > 0 ? -distance : 0, item.text != nullptr, entity.index()};
        items.push_back(item);
    };
    snapshot.table<HudBar>().each(
        [&](Entity entity, const HudBar& bar) { add(entity, {.bar = &bar}, bar.place, bar.size); });
    snapshot.table<HudText>().each([&](Entity entity, const HudText& text) {
        if (!text.text.empty()) add(entity, {.text = &text}, text.place, glm::vec2(text.size));
    });
    std::ranges::sort(items, {}, &HudItem::order);
}

} // namespace orrery::detail
