#include "transform_kernels.h"

#include <hwy/highway.h>

#include <cstddef>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// One matrix row, or one node's share of a wide vector.
constexpr hn::Full128<float> quad;
using Quad = hn::Vec<decltype(quad)>;

/// One value of each of four or eight nodes.
constexpr hn::CappedTag<float, 8> wide;
using Wide = hn::Vec<decltype(wide)>;
constexpr std::size_t lanes = hn::MaxLanes(wide);

static_assert(sizeof(Transform) == 10 * sizeof(float) && offsetof(Transform, rotation) == 3 * sizeof(float) &&
                  offsetof(glm::quat, x) == 0 && offsetof(Transform, scale) == 7 * sizeof(float),
              "the kernel reads a Transform as position, then x, y, z and w of the rotation, then scale");

/// Transposes four vectors, as a 4x4 matrix in each 128 bits.
template <class Tag, class Vector>
HWY_INLINE std::array<Vector, 4> transpose(Tag tag, Vector a, Vector b, Vector c, Vector d) {
    const hn::Repartition<double, Tag> pairs;
    const auto low_ab = hn::BitCast(pairs, hn::InterleaveLower(tag, a, b));
    const auto low_cd = hn::BitCast(pairs, hn::InterleaveLower(tag, c, d));
    const auto high_ab = hn::BitCast(pairs, hn::InterleaveUpper(tag, a, b));
    const auto high_cd = hn::BitCast(pairs, hn::InterleaveUpper(tag, c, d));
    return {hn::BitCast(tag, hn::InterleaveLower(pairs, low_ab, low_cd)),
            hn::BitCast(tag, hn::InterleaveUpper(pairs, low_ab, low_cd)),
            hn::BitCast(tag, hn::InterleaveLower(pairs, high_ab, high_cd)),
            hn::BitCast(tag, hn::InterleaveUpper(pairs, high_ab, high_cd))};
}

/// Floats `offset` to `offset + 3` of each node, a vector for each float.
template <class Tag>
HWY_INLINE std::array<Wide, 4> load_fields(Tag tag, const std::array<const float*, lanes>& nodes, std::size_t offset) {
    const auto load = [&](std::size_t node) {
        if constexpr (hn::MaxLanes(Tag{}) == 8) {
            return hn::Combine(tag, hn::LoadU(quad, nodes[node + 4] + offset), hn::LoadU(quad, nodes[node] + offset));
        } else {
            return hn::LoadU(tag, nodes[node] + offset);
        }
    };
    return transpose(tag, load(0), load(1), load(2), load(3));
}

/// The local matrices of a batch, as the transposition leaves them.
class LocalMatrices {
public:
    HWY_INLINE explicit LocalMatrices(const std::array<const float*, lanes>& nodes) {
        const auto [px, py, pz, unused_x] = load_fields(wide, nodes, 0);
        const auto [x, y, z, w] = load_fields(wide, nodes, 3);
        const auto [unused_w, sx, sy, sz] = load_fields(wide, nodes, 6);
        const Wide one = hn::Set(wide, 1);
        const Wide x2 = x + x, y2 = y + y, z2 = z + z;
        const Wide wx = w * x2, wy = w * y2, wz = w * z2;
        const Wide less_xx = hn::NegMulAdd(x, x2, one), less_yy = hn::NegMulAdd(y, y2, one);
        store(0, hn::NegMulAdd(z, z2, less_yy) * sx, hn::MulSub(x, y2, wz) * sy, hn::MulAdd(x, z2, wy) * sz, px);
        store(1, hn::MulAdd(x, y2, wz) * sx, hn::NegMulAdd(z, z2, less_xx) * sy, hn::MulSub(y, z2, wx) * sz, py);
        store(2, hn::MulSub(x, z2, wy) * sx, hn::MulAdd(y, z2, wx) * sy, hn::NegMulAdd(y, y2, less_xx) * sz, pz);
    }

    float* row(std::size_t node, std::size_t index) { return &values_[(index * 4 + node % 4) * lanes + node / 4 * 4]; }

private:
    HWY_INLINE void store(std::size_t index, Wide a, Wide b, Wide c, Wide d) {
        const std::array<Wide, 4> nodes = transpose(wide, a, b, c, d);
        for (std::size_t node = 0; node < 4; ++node) hn::Store(nodes[node], wide, row(node, index));
    }

    alignas(32) std::array<float, 12 * lanes> values_;
};

const float* floats(const glm::vec4& row) {
    return reinterpret_cast<const float*>(&row);
}

/// One row of a product of affine matrices, from that row of the first and the three of the second.
HWY_INLINE Quad multiply(Quad row, Quad x, Quad y, Quad z) {
    const Quad translation = hn::IfThenZeroElse(hn::FirstN(quad, 3), row);
    const Quad sum = hn::MulAdd(hn::Broadcast<0>(row), x, translation);
    return hn::MulAdd(hn::Broadcast<2>(row), z, hn::MulAdd(hn::Broadcast<1>(row), y, sum));
}

void apply_shears(const TransformPools& pools, const Row* rows, LocalMatrices& locals) {
    for (std::size_t node = 0; node < lanes; ++node) {
        const Row found = pools.shears.find_row(pools.locals.entities()[rows[node]]);
        if (found == no_row) continue;
        const Affine shear = Affine::from(pools.shears.column<Shear>()[found].matrix);
        const auto of_shear = [&](std::size_t index) { return hn::Load(quad, floats(shear.rows[index])); };
        for (std::size_t index = 0; index < 3; ++index) {
            float* const row = locals.row(node, index);
            hn::Store(multiply(hn::Load(quad, row), of_shear(0), of_shear(1), of_shear(2)), quad, row);
        }
    }
}

/// The same sums as Box::transformed, and so the same guarantee.
HWY_INLINE void transform_box(const Affine& matrix, const Box& box, Box& result) {
    if (box.empty()) return result = {}, void();
    const auto row = [&](std::size_t index) { return hn::Load(quad, floats(matrix.rows[index])); };
    const std::array<Quad, 4> columns = transpose(quad, row(0), row(1), row(2), hn::Zero(quad));
    Quad min = hn::Zero(quad), max = min;
    for (int axis = 0; axis < 3; ++axis) {
        const Quad low = columns[axis] * hn::Set(quad, box.min[axis]);
        const Quad high = columns[axis] * hn::Set(quad, box.max[axis]);
        min += hn::Min(low, high);
        max += hn::Max(low, high);
    }
    // The second store overwrites the first one's spare lane, and ends where the box does.
    min += columns[3];
    auto* const target = reinterpret_cast<float*>(&result);
    hn::StoreU(min, quad, target);
    hn::StoreU(hn::CombineShiftRightBytes<12>(quad, max + columns[3], hn::Broadcast<2>(min)), quad, target + 2);
}

} // namespace

std::uint64_t spread_to_near_descendants(std::uint64_t dirty_before, std::uint64_t dirty,
                                         const std::uint8_t* near_parents) {
    constexpr hn::CappedTag<std::uint8_t, 64> bytes;
    const hn::Repartition<std::uint64_t, decltype(bytes)> words;
    const auto bit_values = hn::BitCast(bytes, hn::Set(words, 0x8040'2010'0804'0201));
    // The two words are a table of 16 bytes, in which all rows look up their parent's bit at once: one generation
    // a round.
    for (;;) {
        const auto table = hn::BitCast(bytes, hn::Dup128VecFromValues(words, dirty_before, dirty));
        std::uint64_t spread = dirty;
        for (std::size_t first = 0; first < 64; first += hn::Lanes(bytes)) {
            const auto parents = hn::LoadU(bytes, near_parents + first);
            const auto byte = hn::TableLookupBytes(table, hn::ShiftRight<3>(parents) & hn::Set(bytes, 15));
            const auto bit = hn::TableLookupBytesOr0(bit_values, parents & hn::Set(bytes, 0x87));
            spread |= hn::BitsFromMask(bytes, (byte & bit) != hn::Zero(bytes)) << first;
        }
        if (spread == dirty) return dirty;
        dirty = spread;
    }
}

void compute_world_transforms(const TransformPools& pools, const Row* parents, std::span<const Row> rows) {
    static constexpr Affine identity;
    const Transform* const transforms = pools.locals.column<Transform>();
    Affine* const worlds = pools.worlds.column<WorldTransform>();
    const bool any_shear = !pools.shears.empty();

    std::array<Row, lanes> padded;
    for (std::size_t first = 0; first < rows.size(); first += lanes) {
        const Row* batch = &rows[first];
        if (rows.size() - first < lanes) {
            // Computing the last row again does no harm.
            for (std::size_t node = 0; node < lanes; ++node)
                padded[node] = rows[std::min(first + node, rows.size() - 1)];
            batch = padded.data();
        }
        std::array<const float*, lanes> nodes;
        for (std::size_t node = 0; node < lanes; ++node) {
            nodes[node] = reinterpret_cast<const float*>(transforms + batch[node]);
        }
        LocalMatrices locals(nodes);
        if (any_shear) apply_shears(pools, batch, locals);

        HWY_UNROLL(8)
        for (std::size_t node = 0; node < lanes; ++node) {
            const Row parent_row = parents[batch[node]];
            const Affine& parent = parent_row == no_row ? identity : worlds[parent_row];
            Affine& world = worlds[batch[node]];
            const Quad x = hn::Load(quad, locals.row(node, 0));
            const Quad y = hn::Load(quad, locals.row(node, 1));
            const Quad z = hn::Load(quad, locals.row(node, 2));
            for (std::size_t index = 0; index < 3; ++index) {
                const Quad row = multiply(hn::Load(quad, floats(parent.rows[index])), x, y, z);
                hn::Store(row, quad, reinterpret_cast<float*>(&world.rows[index]));
            }
        }
    }
}

void compute_world_bounds(const TransformPools& pools, std::span<Row> rows) {
    std::size_t written = 0;
    for (const Row row : rows) {
        const Entity entity = pools.locals.entities()[row];
        const Row target = pools.world_bounds.find_row(entity);
        if (target == no_row) continue;
        transform_box(pools.worlds.column<WorldTransform>()[row],
                      pools.bounds.column<Bounds>()[pools.bounds.index(entity)],
                      pools.world_bounds.column<WorldBounds>()[target]);
        rows[written++] = target;
    }
    pools.world_bounds.mark_rows_shared(rows.first(written));
}

} // namespace orrery::detail
HWY_AFTER_NAMESPACE();
