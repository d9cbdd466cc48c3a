#pragma once

#include <span>
#include <string>

namespace orrery::bench {

/// The median times of one peer and of Orrery in one case.
struct Comparison {
    double ratio() const { return peer_us / orrery_us; }

    std::string name;
    std::string peer;
    double peer_us;
    double orrery_us;
};

/// An SVG picture with a bar for each ratio, from 1 on a logarithmic scale.
std::string draw_chart(std::span<const Comparison> comparisons);

} // namespace orrery::bench
