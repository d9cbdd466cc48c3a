#include "arena.h"

#include <format>

namespace arena {
namespace {

using namespace orrery;

constexpr glm::vec4 gold{1, 0.72F, 0.22F, 1};

void show_health(Query<Lazy<HudBar>, const Health> bars) {
    bars.each([](Lazy<HudBar> bar, const Health& health) {
        if (const float fill = health.points / health.most; fill != bar->fill) bar.write().fill = fill;
    });
}

void show_score(Query<Lazy<HudText>, With<ScoreLine>> lines, const Match& match) {
    std::array<char, 80> buffer{};
    const std::string_view text(buffer.data(), std::format_to(buffer.data(), "Score {}\nWave {}   Best {}", match.score,
                                                              match.wave, match.best));
    lines.each([&](Lazy<HudText> line) {
        if (line->text != text) line.write().text = text;
    });
}

std::string describe(News news, const Match& match) {
    switch (news) {
    case News::Wave: return std::format("Wave {}", match.wave);
    case News::Defeat: return "Defeated\nEnter starts again, and R rewinds";
    case News::Saved: return "Saved";
    case News::Loaded: return "Loaded";
    case News::NotSaved: return "The game could not be saved";
    case News::NotLoaded: return "No save could be loaded";
    }
    return {};
}

void show_banner(Query<Lazy<HudText>, Banner> banners, Reader<Announcement> announcements, const Match& match,
                 const Time& time) {
    banners.each([&](Lazy<HudText> line, Banner& banner) {
        banner.seconds = std::max(banner.seconds - time.step, 0.0F);
        for (const Announcement& announcement : announcements) {
            line.write().text = describe(announcement.news, match);
            banner.seconds = announcement.news == News::Defeat ? 3600 : 2;
        }
        if (const float alpha = std::min(banner.seconds * 2, 1.0F); alpha != line->color.a)
            line.write().color.a = line.write().outline.a = alpha;
    });
}

} // namespace

void spawn_hud(World& world, Entity hero) {
    world.add(hero, HudBar{.place = {.offset = {24, 24}}, .size = {280, 24}});
    world.spawn(Name{"Score"}, ScoreLine{}, HudText{.place = {.anchor = {1, 0}, .offset = {-24, 18}}, .color = gold});
    world.spawn(Name{"Banner"}, Banner{2},
                HudText{.text = "Fight!", .place = {.anchor = {0.5F, 0.2F}}, .size = 52, .color = gold});
    world.spawn(
        Name{"Help"},
        HudText{.text = "WASD move   Space jump   J attack   R rewind   P pause   F5 save   F9 load   Enter restart",
                .place = {.anchor = {0.5F, 1}, .offset = {0, -12}},
                .size = 20});
}

void add_hud(App& app) {
    app.in_order(Phase::Cleanup)
        .after("fly_sparks")
        .add("show_health", show_health)
        .add("show_score", show_score)
        .add("show_banner", show_banner);
}

} // namespace arena
