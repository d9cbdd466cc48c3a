// 100,000 boxes of 1 to 4 m fly about in a cube of 1 km, at up to 1 m a move along each axis. In each frame a random
// tenth of them move, and a camera that circles the centre then sees about a tenth, in order of entity.
// Making up the frame's moves is not timed; all that a contestant does with them is.

#include <orrery/spatial/spatial.h>

#include "cases.h"
#include "contest.h"

#include <orrery/core/random.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace orrery::bench {
namespace {

constexpr std::uint32_t count = 100'000;
constexpr float reach = 500;

using Moves = std::span<const BoxTree::Entry>;

/// A box's place follows from its index and the frame, so that making up the moves leaves the caches alone.
class Swarm {
public:
    /// Until frame `age`, each box is also teleported once in a thousand frames.
    explicit Swarm(std::uint32_t age) : age_(age) {}

    Moves all() {
        moves_.resize(count);
        for (std::uint32_t index = 0; index < count; ++index) moves_[index] = entry(index);
        return moves_;
    }

    /// One of each ten, so in order of entity, as a reader of changes gets them.
    Moves next_frame() {
        ++frame_;
        moves_.resize(count / 10);
        for (std::uint32_t ten = 0; ten < count / 10; ++ten) moves_[ten] = entry(mover(ten, frame_), frame_);
        return moves_;
    }

    ViewFrustum view() const {
        const glm::quat turn = glm::angleAxis(static_cast<float>(frame_) * 0.01F, glm::vec3(0, 1, 0));
        return ViewFrustum::from_camera(turn * glm::vec3(0, 0, 450), turn, 0.7F, 16.0F / 9, 0.1F, 672);
    }

    /// Whether these are about a tenth, and in order just what the view shows. A millimetre is left to rounding.
    bool agrees(std::span<const Entity> seen) {
        const ViewFrustum frustum = view();
        auto next = seen.begin();
        for (const auto& [entity, box, layers] : all()) {
            float depth = std::numeric_limits<float>::max();
            for (const glm::vec4 plane : frustum.planes) {
                const glm::vec3 most = glm::max(glm::vec3(plane) * box.min, glm::vec3(plane) * box.max);
                depth = std::min(depth, most.x + most.y + most.z + plane.w);
            }
            const bool listed = next != seen.end() && *next == entity;
            if (listed ? depth < -1e-3F : depth > 1e-3F) return false;
            next += listed ? 1 : 0;
        }
        return next == seen.end() && seen.size() > count * 9 / 100 && seen.size() < count * 11 / 100;
    }

private:
    std::uint32_t mover(std::uint32_t ten, std::uint32_t frame) const {
        return ten * 10 + RandomStream(std::uint64_t{frame} << 32 | ten).below(10);
    }

    /// As of its last move.
    BoxTree::Entry entry(std::uint32_t index) const {
        std::uint32_t frame = frame_;
        while (frame > 0 && mover(index / 10, frame) != index) --frame;
        return entry(index, frame);
    }

    BoxTree::Entry entry(std::uint32_t index, std::uint32_t frame) const {
        const std::uint64_t life = (std::min(frame, age_) + index % 1000) / 1000;
        RandomStream random(life << 32 | index);
        const std::uint64_t starts = random.bits(), traits = random.bits();
        const auto along = [&](int shift) {
            // There and back is once round 32 bits, and a metre is 2^31 / 1000.
            const auto velocity = static_cast<std::int8_t>(traits >> shift) * 1677;
            const auto phase =
                static_cast<std::int32_t>(static_cast<std::uint32_t>(starts >> shift << 11) + velocity * frame);
            return std::abs(static_cast<float>(phase)) * (2 * reach * 0x1p-31F) - reach;
        };
        const float half = 0.5F + static_cast<float>(traits >> 56) * (1.5F / 255);
        const float x = along(0), y = along(21), z = along(42);
        return {Entity(index, 0), {{x - half, y - half, z - half}, {x + half, y + half, z + half}}};
    }

    std::vector<BoxTree::Entry> moves_;
    std::uint32_t age_;
    std::uint32_t frame_ = 0;
};

class Tree {
public:
    void move(Moves moves) {
        tree_.set(moves);
        tree_.tidy();
    }

    std::span<const Entity> cull(const ViewFrustum& frustum) {
        tree_.overlap_frustum(frustum, seen_);
        return seen_;
    }

private:
    BoxTree tree_;
    std::vector<Entity> seen_;
};

/// Six arrays of floats, tested eight boxes at a time against the corner that is furthest inside each plane. It keeps
/// no layers and no generations, and its results are in order for nothing.
class Scan {
public:
    void move(Moves moves) {
        for (const auto& [entity, box, layers] : moves) set(entity, box);
    }

    void set(Entity entity, const Box& box) {
        for (int axis = 0; axis < 3; ++axis) {
            min_[axis][entity.index()] = box.min[axis];
            max_[axis][entity.index()] = box.max[axis];
        }
    }

    std::span<const Entity> cull(const ViewFrustum& frustum) {
        const std::array<glm::vec4, 6> planes = frustum.planes;
        Corners corners;
        for (std::size_t side = 0; side < 6; ++side) {
            for (int axis = 0; axis < 3; ++axis)
                corners[side][axis] = (planes[side][axis] < 0 ? min_ : max_)[axis].data();
        }
        Entity* next = seen_.data();
        for (std::uint32_t first = 0; first < count; first += 64) {
            std::uint64_t bits = 0;
            for (std::uint32_t at = 0; at < 64 && first + at < count; at += 8)
                bits |= std::uint64_t{test_eight(planes, corners, first + at)} << at;
            // Eight at a time, which spares a mispredicted branch for most words.
            Entity* const end = next + std::popcount(bits);
            do {
                for (int step = 0; step < 8; ++step, bits &= bits - 1)
                    *next++ = Entity(first + std::countr_zero(bits), 0);
            } while (bits != 0);
            next = end;
        }
        return {seen_.data(), next};
    }

private:
    using Corners = std::array<std::array<const float*, 3>, 6>;

    static unsigned test_eight(const std::array<glm::vec4, 6>& planes, const Corners& corners, std::uint32_t first) {
#if defined(__AVX2__) && defined(__FMA__)
        __m256 signs = _mm256_setzero_ps();
        for (std::size_t side = 0; side < 6; ++side) {
            __m256 depth = _mm256_set1_ps(planes[side].w);
            for (int axis = 0; axis < 3; ++axis)
                depth = _mm256_fmadd_ps(_mm256_set1_ps(planes[side][axis]), _mm256_load_ps(corners[side][axis] + first),
                                        depth);
            signs = _mm256_or_ps(signs, depth);
        }
        return ~_mm256_movemask_ps(signs) & 0xFF;
#else
        unsigned inside = 0xFF;
        for (std::size_t side = 0; side < 6; ++side) {
            for (unsigned lane = 0; lane < 8; ++lane) {
                float depth = planes[side].w;
                for (int axis = 0; axis < 3; ++axis) depth += planes[side][axis] * corners[side][axis][first + lane];
                inside &= ~(unsigned{depth < 0} << lane);
            }
        }
        return inside;
#endif
    }

    using Column = detail::AlignedVector<float>;
    std::array<Column, 3> min_{Column(count), Column(count), Column(count)};
    std::array<Column, 3> max_ = min_;
    std::vector<Entity> seen_ = std::vector<Entity>(count + 8);
};

/// The boxes as entities, moved through their transforms.
class Boxes {
public:
    void move(Moves moves) {
        const Lookup<Transform> transforms = world.lookup<Transform>();
        for (const auto& [entity, box, layers] : moves) {
            if (world.entity_count() < count)
                world.spawn(Transform{}, Bounds{{(box.min - box.max) / 2.0F, (box.max - box.min) / 2.0F}});
            transforms.edit(entity)->position = (box.min + box.max) / 2.0F;
        }
        world.propagate();
    }

    World world;
};

class IndexedWorld : public Boxes {
public:
    IndexedWorld() { add_spatial_index(world); }

    std::span<const Entity> cull(const ViewFrustum& frustum) {
        world.resource<SpatialIndex>().overlap_frustum(frustum, seen_);
        return seen_;
    }

private:
    std::vector<Entity> seen_;
};

class ScannedWorld : public Boxes {
public:
    std::span<const Entity> cull(const ViewFrustum& frustum) {
        changed_.poll().each([&](Entity entity, const WorldBounds& box) { scan_.set(entity, box); });
        return scan_.cull(frustum);
    }

private:
    Watch<const WorldBounds, Changed<WorldBounds>> changed_{world};
    Scan scan_;
};

template <class Contestant>
struct Game {
    /// It ages by so many frames first, with teleports.
    explicit Game(std::uint32_t age) : swarm(age) {
        contestant.move(swarm.all());
        for (std::uint32_t frame = 0; frame < age; ++frame) contestant.move(swarm.next_frame());
        contestant.cull(swarm.view());
    }

    Swarm swarm;
    Contestant contestant;
};

template <class Contestant>
void run(benchmark::State& state, std::uint32_t age) {
    // A dry run, which is one iteration long, only checks the results.
    const auto game = std::make_unique<Game<Contestant>>(state.max_iterations > 1 ? age : age / 100);
    std::span<const Entity> seen;
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        const Moves moves = game->swarm.next_frame();
        const ViewFrustum view = game->swarm.view();
        state.ResumeTiming();
        game->contestant.move(moves);
        seen = game->contestant.cull(view);
        benchmark::DoNotOptimize(seen);
    }
    expect(state, game->swarm.agrees(seen));
}

} // namespace

void add_spatial() {
    // By then a box has on average flown about a kilometre, and been teleported nine times.
    constexpr std::uint32_t age = 10'000;
    enter("spatial_frustum_100k", "orrery", run<Tree>, 0U);
    enter("spatial_frustum_100k", "simd_scan", run<Scan>, 0U);
    enter("spatial_frustum_aged_100k", "orrery", run<Tree>, age);
    enter("spatial_frustum_aged_100k", "simd_scan", run<Scan>, age);
    enter("spatial_frustum_world_100k", "orrery", run<IndexedWorld>, 0U);
    enter("spatial_frustum_world_100k", "simd_scan", run<ScannedWorld>, 0U);
}

} // namespace orrery::bench
