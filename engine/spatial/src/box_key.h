#pragma once

#include <orrery/core/geometry.h>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace orrery::detail {

/// Where a box belongs: its size and its centre, as four numbers whose bits are read in turn, highest first, as in a
/// Morton code. The size is a single bit, so a large box parts from smaller ones where the cells come down to its size.
/// The lowest bits of the centre hold the entity's index, so that no two keys are equal, however dense a clump.
class BoxKey {
public:
    /// A bit's rank is its place in that reading, counted from the end.
    static constexpr int ranks = 4 * 64;

    BoxKey() = default;

    BoxKey(const Box& box, std::uint32_t index, const glm::dvec3& origin) {
        const glm::vec3 size = box.max - box.min;
        const glm::dvec3 centre = (glm::dvec3(box.min) + glm::dvec3(box.max)) * 0.5 - origin;
        const auto place = [&](double value, int part) {
            return steps(value * steps_per_metre + middle) | (index >> part * index_bits & ((1U << index_bits) - 1));
        };
        parts_ = {place(centre.y, 0), place(centre.z, 1), place(centre.x, 2),
                  std::bit_floor(steps(std::max(size.x, std::max(size.y, size.z)) * (2 * steps_per_metre)))};
    }

    unsigned bit(int rank) const { return static_cast<unsigned>(parts_[rank % 4] >> rank / 4 & 1); }

    /// The highest rank at which two keys differ; negative if there is none.
    int first_difference(const BoxKey& other) const {
        int rank = -1;
        for (int part = 0; part < 4; ++part)
            rank = std::max(rank, 4 * (63 - std::countl_zero(parts_[part] ^ other.parts_[part])) + part);
        return rank;
    }

private:
    static constexpr int index_bits = 11;
    static constexpr double steps_per_metre = 4096;
    static constexpr double last_step = 0x1p53 - 1;
    /// A third of the way, which is well inside a cell of any size: ground at height 0 is not cut in two.
    static constexpr double middle = 0x1p53 / 3;

    static std::uint64_t steps(double value) {
        const auto whole = static_cast<std::int64_t>(std::min(std::max(value, 0.0), last_step));
        return static_cast<std::uint64_t>(whole) << index_bits;
    }

    std::array<std::uint64_t, 4> parts_{};
};

} // namespace orrery::detail
