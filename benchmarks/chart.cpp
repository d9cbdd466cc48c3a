#include "chart.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace orrery::bench {
namespace {

constexpr int width = 900;
constexpr int top = 56;
constexpr int row_height = 18;
constexpr int least_power = -3;
constexpr int greatest_power = 6;

double x_of(double ratio) {
    return 560 + 46 * std::clamp<double>(std::log2(ratio), least_power, greatest_power);
}

std::string label(double x, int y, const char* anchor, const char* colour, const std::string& text) {
    return std::format(R"(<text x="{:.0f}" y="{}" text-anchor="{}" fill="{}">{}</text>)"
                       "\n",
                       x, y, anchor, colour, text);
}

} // namespace

std::string draw_chart(std::span<const Comparison> comparisons) {
    const int bottom = top + row_height * static_cast<int>(comparisons.size());
    std::string svg = std::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" )"
                                  R"(font-family="sans-serif" font-size="12">)"
                                  "\n"
                                  R"(<rect width="100%" height="100%" fill="#fff"/>)"
                                  "\n",
                                  width, bottom + 12);
    svg += label(x_of(1) - 8, 22, "end", "#b4501e", "The peer is faster");
    svg += label(x_of(1) + 8, 22, "start", "#1f6fb2", "Orrery is faster");
    for (int power = least_power; power <= greatest_power; ++power) {
        const double x = x_of(std::exp2(power));
        svg +=
            std::format(R"(<path d="M{:.0f} {}V{}" stroke="{}"/>)", x, top - 6, bottom, power == 0 ? "#444" : "#ddd");
        svg += label(x, top - 12, "middle", "#666", std::format("{}{}", power < 0 ? "1/" : "", 1 << std::abs(power)));
    }
    int y = top;
    for (const Comparison& row : comparisons) {
        const double x = x_of(row.ratio());
        const bool wins = row.ratio() >= 1;
        svg += label(12, y + 13, "start", "#222", row.name) + label(250, y + 13, "start", "#666", row.peer);
        svg += std::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="12" fill="{}"/>)", std::min(x, x_of(1)),
                           y + 3, std::abs(x - x_of(1)), wins ? "#1f6fb2" : "#b4501e");
        svg += label(wins ? x + 5 : x - 5, y + 13, wins ? "start" : "end", "#222", std::format("{:.2f}", row.ratio()));
        y += row_height;
    }
    return svg + "</svg>\n";
}

} // namespace orrery::bench
