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

template <class T>
const float* floats(const T& value) {
    return reinterpret_cast<const float*>(&value);
}

/// Floats `offset` to `offset + 3` of each node, a vector for each float. Neighbours share a vector on the way in,
/// so that they do on the way out.
template <class Tag, class NodeAt>
HWY_INLINE std::array<Wide, 4> load_fields(Tag tag, NodeAt node_at, std::size_t offset) {
    const auto load = [&](std::size_t index) {
        if constexpr (hn::MaxLanes(Tag{}) == 8) {
            return hn::Combine(tag, hn::LoadU(quad, node_at(2 * index + 1) + offset),
                               hn::LoadU(quad, node_at(2 * index) + offset));
        } else {
            return hn::LoadU(tag, node_at(index) + offset);
        }
    };
    return transpose(tag, load(0), load(1), load(2), load(3));
}

/// Rows of a product of affine matrices, one in each 128 bits: from those rows of the first, and `second`'s three.
template <class Tag, class Vector>
HWY_INLINE Vector multiply(Tag tag, Vector rows, const std::array<Vector, 3>& second) {
    const Vector translation =
        hn::And(rows, hn::BitCast(tag, hn::Dup128VecFromValues(hn::RebindToUnsigned<Tag>(), 0, 0, 0, ~0U)));
    const Vector sum = hn::MulAdd(hn::Broadcast<0>(rows), second[0], translation);
    return hn::MulAdd(hn::Broadcast<2>(rows), second[2], hn::MulAdd(hn::Broadcast<1>(rows), second[1], sum));
}

/// An Affine in registers. With eight lanes, the first two rows go together.
struct Matrix {
    HWY_INLINE explicit Matrix(const Affine& source) : last(hn::Load(quad, floats(source) + 8)) {
        for (std::size_t index = 0; index < upper.size(); ++index)
            upper[index] = hn::LoadU(wide, floats(source) + index * lanes);
    }

    HWY_INLINE void store(Affine& matrix) const {
        auto* const target = reinterpret_cast<float*>(&matrix);
        for (std::size_t index = 0; index < upper.size(); ++index)
            hn::StoreU(upper[index], wide, target + index * lanes);
        hn::Store(last, quad, target + 8);
    }

    std::array<Wide, 8 / lanes> upper;
    Quad last;
};

/// The local matrices of a few nodes. Making them all before using any keeps both loops free of long dependencies.
class LocalMatrices {
public:
    static constexpr std::size_t capacity = 32;

    /// Converts `lanes` transforms, which `node_at` gives as floats, into the places from `first` on.
    template <class NodeAt>
    HWY_INLINE void convert(std::size_t first, NodeAt node_at) {
        const auto [x, y, z, w] = load_fields(wide, node_at, 3);
        const auto [unused_w, sx, sy, sz] = load_fields(wide, node_at, 6);
        const auto [px, py, pz, unused_x] = load_fields(wide, node_at, 0);
        const Wide one = hn::Set(wide, 1);
        const Wide x2 = x + x, y2 = y + y, z2 = z + z;
        const Wide wx = w * x2, wy = w * y2, wz = w * z2;
        const Wide less_xx = hn::NegMulAdd(x, x2, one), less_yy = hn::NegMulAdd(y, y2, one);
        store(row(first, 0), hn::NegMulAdd(z, z2, less_yy) * sx, hn::MulSub(x, y2, wz) * sy, hn::MulAdd(x, z2, wy) * sz,
              px);
        store(row(first, 1), hn::MulAdd(x, y2, wz) * sx, hn::NegMulAdd(z, z2, less_xx) * sy, hn::MulSub(y, z2, wx) * sz,
              py);
        store(row(first, 2), hn::MulSub(x, z2, wy) * sx, hn::MulAdd(y, z2, wx) * sy, hn::NegMulAdd(y, y2, less_xx) * sz,
              pz);
    }

    void apply_shear(std::size_t node, const Shear& shear) {
        const Affine matrix = Affine::from(shear.matrix);
        const float* const rows = floats(matrix);
        const std::array second{hn::Load(quad, rows), hn::Load(quad, rows + 4), hn::Load(quad, rows + 8)};
        for (std::size_t index = 0; index < 3; ++index) {
            hn::Store(multiply(quad, hn::Load(quad, row(node, index)), second), quad, row(node, index));
        }
    }

    /// parent * local
    HWY_INLINE Matrix compose(std::size_t node, Matrix parent) {
        const std::array local{hn::LoadDup128(wide, row(node, 0)), hn::LoadDup128(wide, row(node, 1)),
                               hn::LoadDup128(wide, row(node, 2))};
        const std::array narrow{hn::ResizeBitCast(quad, local[0]), hn::ResizeBitCast(quad, local[1]),
                                hn::ResizeBitCast(quad, local[2])};
        for (Wide& rows : parent.upper) rows = multiply(wide, rows, local);
        parent.last = multiply(quad, parent.last, narrow);
        return parent;
    }

private:
    float* row(std::size_t node, std::size_t index) { return &values_[(index * capacity + node) * 4]; }

    static HWY_INLINE void store(float* target, Wide a, Wide b, Wide c, Wide d) {
        const std::array<Wide, 4> nodes = transpose(wide, a, b, c, d);
        for (std::size_t index = 0; index < 4; ++index) hn::Store(nodes[index], wide, target + index * lanes);
    }

    alignas(cache_line) std::array<float, 12 * capacity> values_;
};

/// Computes `count` nodes in order. `row_of(node)` gives their rows, and some valid row up to a multiple of `lanes`.
/// `look_ahead(node)` is called once for each.
template <class RowOf, class LookAhead>
HWY_INLINE void compute_batch(const TransformPools& pools, const Row* parents, std::size_t count, RowOf row_of,
                              LookAhead look_ahead) {
    static constexpr Affine identity;
    const Transform* const transforms = pools.locals.column<Transform>();
    Affine* const worlds = pools.worlds.column<WorldTransform>();

    LocalMatrices locals;
    HWY_UNROLL(1)
    for (std::size_t first = 0; first < count; first += lanes) {
        locals.convert(first, [&](std::size_t node) { return floats(transforms[row_of(first + node)]); });
    }
    for (std::size_t index = 0; index < count && !pools.shears.empty(); ++index) {
        const Row found = pools.shears.find_row(pools.locals.entities()[row_of(index)]);
        if (found != no_row) locals.apply_shear(index, pools.shears.column<Shear>()[found]);
    }

    // In a long chain each node waits for the one before, and a round trip through memory would double that wait.
    const auto extends_chain = [&](std::size_t node) {
        return row_of(node) == row_of(0) + node && std::size_t{parents[row_of(node)]} + 1 == row_of(node);
    };
    std::size_t node = 0;
    if (extends_chain(count - 1) && extends_chain(count / 2) && extends_chain(0)) {
        for (Matrix carried(worlds[row_of(0) - 1]); node < count && extends_chain(node); ++node) {
            look_ahead(node);
            carried = locals.compose(node, carried);
            carried.store(worlds[row_of(node)]);
        }
    }
    HWY_UNROLL(2)
    for (; node < count; ++node) {
        look_ahead(node);
        const Row parent = parents[row_of(node)];
        locals.compose(node, Matrix(parent == no_row ? identity : worlds[parent])).store(worlds[row_of(node)]);
    }
}

/// Both ends, since they often lie on two cache lines.
template <class T>
HWY_INLINE void prefetch(const T& value) {
    __builtin_prefetch(&value);
    __builtin_prefetch(reinterpret_cast<const char*>(&value + 1) - 1);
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
    const auto round = [&](std::uint64_t rows) {
        const auto table = hn::BitCast(bytes, hn::Dup128VecFromValues(words, dirty_before, rows));
        for (std::size_t first = 0; first < 64; first += hn::Lanes(bytes)) {
            const auto parents = hn::LoadU(bytes, near_parents + first);
            const auto byte = hn::TableLookupBytes(table, hn::ShiftRight<3>(parents) & hn::Set(bytes, 15));
            const auto bit = hn::TableLookupBytesOr0(bit_values, parents & hn::Set(bytes, 0x87));
            rows |= hn::BitsFromMask(bytes, (byte & bit) != hn::Zero(bytes)) << first;
        }
        return rows;
    };
    // A spare round costs less than a mispredicted end.
    for (;;) {
        const std::uint64_t before_last = round(dirty);
        dirty = round(before_last);
        if (dirty == before_last) return dirty;
    }
}

void compute_world_transforms(const TransformPools& pools, const Row* parents, std::span<const Row> rows) {
    if (rows.empty()) return;
    const Transform* const transforms = pools.locals.column<Transform>();
    const WorldTransform* const worlds = pools.worlds.column<WorldTransform>();

    // The hardware cannot guess scattered rows. Their misses are started early, to overlap with the arithmetic:
    // first a node's own lines, and later, when its parent's row has arrived, the parent's matrix.
    const bool scattered = rows.back() - rows.front() > 2 * rows.size();
    const auto fetch_own = [&](std::size_t index) {
        if (index >= rows.size()) return;
        __builtin_prefetch(parents + rows[index]);
        prefetch(transforms[rows[index]]);
        prefetch(worlds[rows[index]]);
    };
    const auto fetch_parent = [&](std::size_t index) {
        if (index < rows.size()) prefetch(worlds[std::min(parents[rows[index]], rows[index])]);
    };
    constexpr std::size_t own_lead = 48;
    constexpr std::size_t parent_lead = 16;
    for (std::size_t index = 0; scattered && index < own_lead; ++index) fetch_own(index);
    for (std::size_t index = 0; scattered && index < parent_lead; ++index) fetch_parent(index);

    constexpr std::size_t size = LocalMatrices::capacity;
    std::array<Row, size> padded;
    for (std::size_t first = 0; first < rows.size(); first += size) {
        const std::size_t count = std::min(size, rows.size() - first);
        const Row* batch = &rows[first];
        if (count < size) {
            padded.fill(rows.back());
            std::copy_n(batch, count, padded.begin());
            batch = padded.data();
        } else if (!scattered && batch[size - 1] - batch[0] == size - 1) {
            compute_batch(
                pools, parents, size, [row = std::size_t{batch[0]}](std::size_t node) { return row + node; },
                [](std::size_t) {});
            continue;
        }
        const auto look_ahead = [&](std::size_t node) {
            if (!scattered) return;
            fetch_own(first + node + own_lead);
            fetch_parent(first + node + parent_lead);
        };
        compute_batch(pools, parents, count, [batch](std::size_t node) { return batch[node]; }, look_ahead);
    }
}

WorldTransform compose(const Affine& parent, const Transform& local) {
    LocalMatrices locals;
    locals.convert(0, [&](std::size_t /*node*/) { return floats(local); });
    WorldTransform world;
    locals.compose(0, Matrix(parent)).store(world);
    return world;
}

void compute_world_bounds(const TransformPools& pools, std::span<Row> rows) {
    const Entity* const entities = pools.locals.entities();
    const WorldTransform* const worlds = pools.worlds.column<WorldTransform>();
    const std::span sources(pools.bounds.entities(), pools.bounds.rows());
    const std::span targets(pools.world_bounds.entities(), pools.world_bounds.rows());
    const Bounds* const boxes = pools.bounds.column<Bounds>();
    auto* const results = pools.world_bounds.column<WorldBounds>();

    // Both pools are usually in the order of the nodes, so the next row is tried before a lookup.
    std::size_t written = 0;
    Row target = no_row;
    for (const Row row : rows) {
        const Entity entity = entities[row];
        const Row next = target + 1;
        const Row found = next < targets.size() && targets[next] == entity ? next : pools.world_bounds.find_row(entity);
        if (found == no_row) continue;
        rows[written++] = target = found;
        transform_box(worlds[row], boxes[sources[target] == entity ? target : pools.bounds.index(entity)],
                      results[target]);
    }
    pools.world_bounds.mark_rows_shared(rows.first(written));
}

} // namespace orrery::detail
HWY_AFTER_NAMESPACE();
