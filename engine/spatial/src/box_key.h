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
    static constexpr int ranks = 4 * 63;

    BoxKey() = default;

    BoxKey(const Box& box, std::uint32_t index, const glm::dvec3& origin) {
        const glm::vec3 size = box.max - box.min;
        const auto place = [&](int axis, int part) {
            const double centre = (double{box.min[axis]} + double{box.max[axis]}) * 0.5 - origin[axis];
            return steps(centre * steps_per_metre + middle) | (index >> part * index_bits & ((1U << index_bits) - 1));
        };
        parts_ = {place(1, 0), place(2, 1), place(0, 2),
                  std::bit_floor(steps(std::max(size.x, std::max(size.y, size.z)) * (2 * steps_per_metre)))};
    }

    unsigned bit(int rank) const { return static_cast<unsigned>(parts_[rank & 3] >> (rank >> 2) & 1); }

    BoxKey flipped(int rank) const {
        BoxKey key = *this;
        key.parts_[rank % 4] ^= std::uint64_t{1} << rank / 4;
        return key;
    }

    /// Whether two keys have the same bits at this rank and above.
    bool agrees(const BoxKey& other, int rank) const {
        std::uint64_t different = 0;
        for (unsigned part = 0; part < 4; ++part)
            different |= (parts_[part] ^ other.parts_[part]) >> (static_cast<unsigned>(rank) + 3 - part) / 4;
        return different == 0;
    }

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
    static constexpr double last_step = 0x1p52 - 1;
    /// A third of the way, which is well inside a cell of any size: ground at height 0 is not cut in two.
    static constexpr double middle = 0x1p52 / 3;

    static std::uint64_t steps(double value) {
        const auto whole = static_cast<std::int64_t>(std::min(std::max(value, 0.0), last_step));
        return static_cast<std::uint64_t>(whole) << index_bits;
    }

    std::array<std::uint64_t, 4> parts_{};
};

} // namespace orrery::detail
