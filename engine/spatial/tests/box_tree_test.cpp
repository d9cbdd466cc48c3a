#include <orrery/testing/allocations.h>
#include <orrery/testing/brute_force.h>

#include <glm/ext/matrix_clip_space.hpp>

namespace orrery {
namespace {

using namespace fixtures;
using ::testing::ElementsAre, ::testing::IsEmpty;
using Entry = BoxTree::Entry;

std::uint64_t total(SpatialCost cost) {
    return cost.nodes + cost.boxes;
}

/// Spread out or in clumps, often on whole metres so that many tie, from millimetres to kilometres, and now and then
/// empty, NaN, infinite or very far away.
Box any_box(RandomStream& random) {
    glm::vec3 centre = any_vector(random, any_scale(random, 0.01F, 5000));
    if (random.chance(0.3F)) return cube(glm::round(centre), static_cast<float>(random.below(2)));
    if (random.chance(0.02F)) centre *= any_scale(random, 1, 1e30F);
    const glm::vec3 half = glm::abs(any_vector(random, any_scale(random, 0.001F, random.chance(0.1F) ? 3000 : 3)));
    Box box{centre - half, centre + half};
    if (random.chance(0.02F)) {
        const float odd = std::array{infinity, -infinity, not_a_number}[random.below(3)];
        glm::vec3& corner = random.chance(0.5F) ? box.min : box.max;
        corner[static_cast<int>(random.below(3))] = odd;
    }
    return box;
}

TEST(BoxTree, AgreesWithBruteForceThroughAnyChanges) {
    for (std::uint64_t seed = 0; seed < 12 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        RandomStream random(seed);
        const std::uint32_t slots = std::array{40U, 600U, 4000U}[seed % 3];
        const std::uint32_t stride = seed % 4 == 0 ? 61 : 1; // Few entities among many slots are sorted, not marked.
        BoxTree tree;
        BruteForce model;
        glm::vec3 centre(0);
        for (int round = 0; round < 30 && !HasFailure(); ++round) {
            const glm::vec3 shift = random.chance(0.2F) ? glm::round(any_vector(random, 2000)) : glm::vec3(0);
            const float leaving = random.chance(0.1F) ? 0.95F : 0.05F;
            centre += shift;
            std::vector<Entry> changes;
            for (const auto& [index, entry] : std::map(model.entries)) {
                if (random.chance(leaving)) {
                    EXPECT_FALSE(tree.remove(Entity(index, entry.entity.generation() + 1)));
                    EXPECT_TRUE(tree.remove(entry.entity));
                    model.entries.erase(index);
                } else if (random.chance(shift.x != 0 ? 0.95F : 0.3F)) {
                    const glm::vec3 move = shift + (random.chance(0.3F) ? any_vector(random, 1) : glm::vec3(0));
                    const std::uint32_t layers = random.chance(0.05F) ? random.below(8) : entry.layers;
                    changes.push_back({entry.entity, {entry.box.min + move, entry.box.max + move}, layers});
                }
            }
            for (std::uint32_t added = random.below(slots / 3); added > 0; --added) {
                const Box box = any_box(random);
                const Entity entity{random.below(slots) * stride, random.below(3)};
                changes.push_back({entity, {box.min + centre, box.max + centre}, random.below(8)});
            }
            tree.set(changes);
            for (const Entry& entry : changes) model.set(entry);
            if (random.chance(0.7F)) tree.tidy();

            ASSERT_EQ(tree.size(), model.entries.size());
            for (int query = 0; query < 4; ++query) {
                const glm::vec3 point = centre + any_vector(random, any_scale(random, 0.01F, 3000));
                model.check(tree, random, query == 0 ? glm::round(point) : point);
            }
        }
    }
}

TEST(BoxTree, MeasuresToTheBoxAndCountsTouching) {
    BoxTree tree;
    const Entity near(7, 1), far(2, 5), twin(9, 0);
    tree.set(twin, cube({10, 0, 0}, 1));
    tree.set(near, cube({4, 0, 0}, 1), 2);
    tree.set(far, cube({10, 0, 0}, 1));

    std::vector<SpatialHit> hits;
    tree.cast_ray_all({0, 1, 0}, {5, 0, 0}, 9, hits);
    EXPECT_THAT(hits, ElementsAre(SpatialHit{near, 3}, SpatialHit{far, 9}, SpatialHit{twin, 9}));
    EXPECT_EQ(tree.cast_ray({4, 0, 0}, {-1, 2, 3}, 0), (SpatialHit{near, 0}));
    EXPECT_EQ(tree.cast_ray({0, 0, 0}, {1e-30F, 0, 0}, infinity, {.layers = 1}), (SpatialHit{far, 9}));
    EXPECT_EQ(tree.cast_ray({0, 0, 0}, {-1, 0, 0}, infinity), std::nullopt);
    EXPECT_EQ(tree.nearest({0, 5, 0}, 5), (SpatialHit{near, 5}));
    EXPECT_EQ(tree.nearest({0, 5, 0}, 4.99F), std::nullopt);

    std::vector<Entity> found;
    tree.overlap_sphere({7, 0, 0}, 2, found);
    EXPECT_THAT(found, ElementsAre(far, near, twin));
    tree.overlap_box({{5, 1, 1}, {9, 1, 1}}, found, {.ignore = far});
    EXPECT_THAT(found, ElementsAre(near, twin));
}

TEST(BoxTree, FindsNothingForAQueryThatMakesNoSense) {
    BoxTree tree;
    const Entity everywhere(0, 0);
    tree.set(everywhere, cube({}, infinity));
    std::vector<Entity> found;
    const auto after = [&](auto query, auto... arguments) {
        found.assign(2, Entity{});
        (tree.*query)(arguments..., found, SpatialFilter{});
        return found;
    };
    const glm::vec3 zero(0), up(0, 1, 0);
    for (const glm::vec3 bad : {glm::vec3(0, not_a_number, 0), glm::vec3(infinity, 0, 0)}) {
        EXPECT_THAT(after(&BoxTree::overlap_box, Box{bad, up}), IsEmpty());
        EXPECT_THAT(after(&BoxTree::overlap_sphere, bad, infinity), IsEmpty());
        EXPECT_THAT(after(&BoxTree::overlap_frustum, ViewFrustum{{glm::vec4(bad, 0)}}), IsEmpty());
        EXPECT_FALSE(tree.cast_ray(bad, up, 1));
        EXPECT_FALSE(tree.cast_ray(zero, bad, 1));
        EXPECT_FALSE(tree.nearest(bad, infinity));
    }
    for (const float bad : {not_a_number, -1.0F}) {
        EXPECT_THAT(after(&BoxTree::overlap_sphere, zero, bad), IsEmpty());
        EXPECT_THAT(after(&BoxTree::overlap_frustum, ViewFrustum{{glm::vec4(zero, bad)}}), IsEmpty());
        EXPECT_FALSE(tree.cast_ray(zero, up, bad));
        EXPECT_FALSE(tree.nearest(zero, bad));
    }
    EXPECT_FALSE(tree.cast_ray(zero, zero, 1));
    EXPECT_THAT(after(&BoxTree::overlap_box, Box{}), IsEmpty());

    EXPECT_THAT(after(&BoxTree::overlap_box, cube(zero, infinity)), ElementsAre(everywhere));
    EXPECT_THAT(after(&BoxTree::overlap_sphere, zero, infinity), ElementsAre(everywhere));
    EXPECT_THAT(after(&BoxTree::overlap_frustum, ViewFrustum{}), ElementsAre(everywhere));
    EXPECT_FALSE(tree.remove(Entity{}));
    EXPECT_DEATH(tree.set(Entity(0, ~0U), cube(zero, 1)), "a null entity cannot have a box");
}

TEST(ViewFrustum, FromACameraOrAMatrixHoldsWhatIsProjectedOntoTheScreen) {
    RandomStream random(1);
    const glm::vec3 position(3, -2, 5);
    const glm::quat turn = glm::angleAxis(2.0F, glm::normalize(glm::vec3(1, 2, 3)));
    const glm::mat4 view = glm::inverse(Transform{position, turn}.matrix().matrix());
    const glm::mat4 matrix = glm::perspectiveRH_ZO(1.0F, 2.0F, 3.0F, 12.0F) * view;
    const std::array frusta{ViewFrustum::from_camera(position, turn, 1, 2, 3, 12), ViewFrustum::from_matrix(matrix),
                            ViewFrustum::from_matrix(glm::perspectiveRH_ZO(1.0F, 2.0F, 12.0F, 3.0F) * view),
                            ViewFrustum::from_matrix(glm::perspectiveRH_NO(1.0F, 2.0F, 3.0F, 12.0F) * view, -1)};
    BoxTree tree;
    std::vector<Entity> shown, found;
    for (std::uint32_t index = 0; index < 3000; ++index) {
        const glm::vec3 point = position + any_vector(random, 15);
        tree.set(Entity(index, 0), cube(point, 0));
        const glm::vec4 clip = matrix * glm::vec4(point, 1);
        if (std::abs(clip.x) <= clip.w && std::abs(clip.y) <= clip.w && clip.z >= 0 && clip.z <= clip.w)
            shown.emplace_back(index, 0);
    }
    EXPECT_GT(shown.size(), 100);
    for (const ViewFrustum& frustum : frusta) {
        tree.overlap_frustum(frustum, found);
        EXPECT_EQ(found, shown);
    }
    tree.set(Entity(3000, 0), cube(position + turn * glm::vec3(0, 0, -1e9F), 1));
    tree.overlap_frustum(ViewFrustum::from_camera(position, turn, 1, 2, 3), found);
    EXPECT_EQ(found.back(), Entity(3000, 0));
}

/// A land of 20 km, half of whose boxes are in a few dense clumps. Most are small, and some are kilometres across.
class Land : public ::testing::Test {
public:
    static constexpr std::uint32_t count = 20'000;

    Land() {
        for (glm::vec3& clump : clumps) clump = anywhere();
        for (std::uint32_t index = 0; index < count; ++index) entries.push_back({Entity(index, 0), new_box()});
        tree.set(entries);
    }

    glm::vec3 anywhere() { return any_vector(random, 10'000) * glm::vec3(1, 0.01F, 1); }

    Box new_box() {
        const bool clumped = random.chance(0.5F);
        const glm::vec3 centre = clumped ? clumps[random.below(4)] : anywhere();
        const float spread = clumped ? any_scale(random, 1, 100) : 0;
        const float half = any_scale(random, 0.001F, random.chance(0.01F) ? 2000 : 1);
        return cube(centre + any_vector(random, spread), half);
    }

    static void move(Entry& entry, glm::vec3 by) { entry.box = {entry.box.min + by, entry.box.max + by}; }

    /// Some drift, some are teleported and resized, and some are replaced. The clumps jump, and the boxes follow.
    void churn() {
        if (random.chance(0.02F)) clumps[random.below(4)] = anywhere();
        changes.clear();
        for (int change = 0; change < 500; ++change) {
            Entry& entry = entries[random.below(count)];
            if (random.chance(0.05F)) {
                tree.remove(entry.entity);
                entry.entity = Entity(entry.entity.index(), entry.entity.generation() + 1);
            }
            RandomStream own(entry.entity.index());
            random.chance(0.2F) ? void(entry.box = new_box()) : move(entry, any_vector(own, 3));
            changes.push_back(entry);
        }
        tree.set(changes);
        tree.tidy();
    }

    /// Of small queries of each kind, where the boxes are.
    std::array<std::uint64_t, 5> query_costs(const BoxTree& of) {
        RandomStream same(5);
        std::array<SpatialCost, 5> costs;
        for (int query = 0; query < queries; ++query) {
            const glm::vec3 point = entries[same.below(count)].box.min + any_vector(same, 1);
            of.overlap_box(cube(point, 1), found, {.cost = &costs[0]});
            of.overlap_sphere(point, 1, found, {.cost = &costs[1]});
            of.overlap_frustum(any_view(same, point, 5), found, {.cost = &costs[2]});
            of.cast_ray_all(point, any_vector(same, 1), 500, hits, {.cost = &costs[3]});
            of.nearest(point, infinity, 8, hits, {.cost = &costs[4]});
        }
        std::array<std::uint64_t, 5> totals;
        std::ranges::transform(costs, totals.begin(), total);
        return totals;
    }

    void expect_as_good_as_new() {
        BoxTree fresh;
        fresh.set(entries);
        const std::array now = query_costs(tree), best = query_costs(fresh);
        for (std::size_t kind = 0; kind < now.size(); ++kind) {
            EXPECT_LT(now[kind], best[kind] * 3 / 2) << "query " << kind;
            EXPECT_LT(now[kind] / queries, count / 20) << "query " << kind;
        }
    }

    std::uint64_t upkeep_of(FunctionRef<void()> work) const {
        const std::uint64_t before = total(tree.upkeep());
        work();
        return total(tree.upkeep()) - before;
    }

    static constexpr int queries = 200;
    RandomStream random{3};
    std::array<glm::vec3, 4> clumps;
    std::vector<Entry> entries, changes;
    BoxTree tree;
    std::vector<Entity> found;
    std::vector<SpatialHit> hits;
};

TEST_F(Land, StaysNearlyAsGoodAsNewThroughLongChurnWithNoSpike) {
    for (int tick = 1; tick <= 2000; ++tick) {
        ASSERT_LT(upkeep_of([&] { churn(); }), 500 * 30) << "tick " << tick;
        if (tick % 500 == 0) expect_as_good_as_new();
    }
}

// A query that meets hundreds of leaves takes them in several rounds.
TEST_F(Land, AgreesWithBruteForceOnWideQueriesToo) {
    for (int tick = 0; tick < 200; ++tick) churn();
    BruteForce model;
    for (const Entry& entry : entries) model.set(entry);
    for (const float size : {5.0F, 300.0F, 6000.0F, 12'000.0F, 40'000.0F}) {
        for (const glm::vec3 point : {clumps[0], anywhere()})
            model.check_overlaps(tree, {}, point, size, any_view(random, point, size));
    }
}

TEST_F(Land, MovesWithAnOriginShift) {
    for (const glm::vec3 shift : {glm::vec3(-1024, 0, 512), glm::vec3(333.3F, -77.7F, 9999), glm::vec3(-5, 0, 0)}) {
        for (Entry& entry : entries) move(entry, random.chance(0.1F) ? shift + any_vector(random, 0.1F) : shift);
        // Each box is looked at once. To find one a new leaf takes ten times that.
        EXPECT_LT(upkeep_of([&] { tree.set(entries); }), count * 2);
        expect_as_good_as_new();
    }
}

TEST_F(Land, FindsNewLeavesForThoseThatAShiftLeavesBehind) {
    changes.clear();
    for (Entry& entry : entries) {
        if (random.chance(0.05F)) continue;
        move(entry, {3000, 0, -2000});
        changes.push_back(entry);
    }
    tree.set(changes);
    expect_as_good_as_new();
}

TEST_F(Land, TidiesOnlyTheLeavesInWhichSomethingHasChanged) {
    const auto stir = [&] {
        for (int tick = 0; tick < 1000; ++tick) tree.set(std::span(entries).first(1)), tree.tidy();
    };
    stir();
    EXPECT_LT(upkeep_of(stir), count / 10);
}

TEST_F(Land, TakesInAndLetsGoOfACellAtACostThatFollowsItsSize) {
    constexpr std::uint32_t cell = 4000;
    for (int round = 0; round < 10; ++round) {
        const glm::vec3 corner = anywhere();
        changes.clear();
        for (std::uint32_t index = 0; index < cell; ++index)
            changes.push_back({Entity(count + index, round), cube(corner + any_vector(random, 100), 1)});
        EXPECT_LT(upkeep_of([&] { tree.set(changes), tree.tidy(); }), cell * 30);
        const auto leave = [&] {
            for (const Entry& entry : changes) tree.remove(entry.entity);
            tree.tidy();
        };
        EXPECT_LT(upkeep_of(leave), cell * 5);
    }
    expect_as_good_as_new();
}

TEST_F(Land, CostsNothingOnceItIsStill) {
    churn();
    for (int tick = 0; tick < 400; ++tick) tree.tidy();
    EXPECT_EQ(upkeep_of([&] { tree.tidy(); }), 0);
    EXPECT_EQ(upkeep_of([&] { tree.set(entries); }), 0);
}

TEST_F(Land, KeepsBoxesOnOneSpotOutOfTheWayOfOthers) {
    for (std::uint32_t index = 0; index < count; ++index) tree.set(Entity(count + index, 0), cube({1, 2, 3}, 0));
    SpatialCost cost;
    tree.overlap_sphere({1, 2, 3.01F}, 0.001F, found, {.cost = &cost});
    EXPECT_LT(total(cost), count / 20);
    tree.overlap_sphere({1, 2, 3}, 0, found);
    EXPECT_GE(found.size(), count);
}

TEST_F(Land, AllocatesNothingOnceSteady) {
    const auto work = [&] {
        for (int tick = 0; tick < 20; ++tick) churn();
        query_costs(tree);
        tree.overlap_box(cube({}, infinity), found);
    };
    for (int round = 0; round < 10; ++round) work();
    EXPECT_EQ(testing::count_allocations(work), 0);
}

} // namespace
} // namespace orrery
