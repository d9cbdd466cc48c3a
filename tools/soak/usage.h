#pragma once

#include <orrery/core/result.h>

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace soak {

/// Bytes of heap in use, resident bytes, open files and threads.
using Usage = std::array<std::int64_t, 4>;

/// What the process uses at a series of like points.
class UsageSeries {
public:
    /// With fewer points there is no verdict.
    static constexpr std::size_t fewest_points = 9;

    /// Takes its memory now, so that it does not measure itself.
    UsageSeries(std::string name, std::size_t points, const Usage& allowed_growth);

    void measure();

    /// Prints the median of each third of the series. The first is the warm-up; it fails if the last is further above
    /// the second than is allowed.
    orrery::Result<> judge(std::ostream& out) const;

private:
    std::int64_t median(std::size_t third, std::size_t quantity) const;

    std::string name_;
    Usage allowed_growth_;
    std::vector<Usage> points_;
};

} // namespace soak
