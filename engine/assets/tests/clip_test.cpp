#include <orrery/assets/clip.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/geometry.h>

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

namespace orrery::testing {
namespace {

using ::testing::ElementsAre;

Transform sampled(const ClipTrack& track, float time) {
    Transform transform;
    track.sample(time, transform);
    return transform;
}

glm::quat about_z(float degrees) {
    return glm::angleAxis(glm::radians(degrees), glm::vec3(0, 0, 1));
}

double gap(glm::dquat first, glm::dquat second) {
    return glm::length(first - second);
}

TEST(ClipTrack, StepHoldsEachKeyUntilTheNext) {
    const ClipTrack track{.scale = {{1, 2, 4}, {glm::vec3(10), glm::vec3(20), glm::vec3(40)}, Interpolation::Step}};
    EXPECT_EQ(sampled(track, 1.999F).scale.x, 10);
    EXPECT_EQ(sampled(track, 2).scale.x, 20);
    EXPECT_EQ(sampled(track, 3.999F).scale.x, 20);
    EXPECT_EQ(sampled(track, 4).scale.x, 40);
}

TEST(ClipTrack, EachCurveClampsToItsOwnKeysAndTheRestIsLeftAlone) {
    const ClipTrack track{.position = {{1, 3}, {{2, 0, 0}, {6, 8, 0}}},
                          .scale = {{2, 6}, {glm::vec3(1), glm::vec3(5)}}};
    Transform transform{.rotation = about_z(30)};
    track.sample(1.5F, transform);
    EXPECT_EQ(transform, (Transform{{3, 2, 0}, about_z(30), glm::vec3(1)}));
    track.sample(5, transform);
    EXPECT_EQ(transform, (Transform{{6, 8, 0}, about_z(30), glm::vec3(4)}));
    EXPECT_EQ(sampled(track, -1).position.x, 2);
    EXPECT_EQ(sampled(track, std::numeric_limits<float>::infinity()).position.x, 6);
    EXPECT_EQ(sampled(track, std::numeric_limits<float>::quiet_NaN()).position.x, 2);
}

TEST(ClipTrack, EqualTimesMakeAJump) {
    const ClipTrack track{.position = {{0, 1, 1, 2}, {glm::vec3(0), glm::vec3(2), glm::vec3(10), glm::vec3(12)}}};
    EXPECT_EQ(sampled(track, 0.5F).position.x, 1);
    EXPECT_EQ(sampled(track, 1).position.x, 10);
    EXPECT_EQ(sampled(track, 1.5F).position.x, 11);
}

TEST(ClipTrack, FindsTheSameKeyAsAScan) {
    RandomStream random(1);
    std::vector<float> times{0};
    std::vector<glm::vec3> values{glm::vec3(0)};
    for (int key = 1; key < 200; ++key) {
        times.push_back(times.back() + (key < 100 ? 1.0F / 30 : random.between(0, 0.07F)));
        values.emplace_back(key);
    }
    const ClipTrack track{.position = {times, values, Interpolation::Step}};
    for (int trial = 0; trial < 2000; ++trial) {
        const float time = trial < 200 ? times[trial] : random.between(-1, 8);
        std::size_t key = 0;
        while (key + 1 < times.size() && times[key + 1] <= time) ++key;
        ASSERT_EQ(sampled(track, time).position, values[key]) << time;
    }
}

TEST(ClipTrack, RotationTakesTheShortWayAtAConstantRate) {
    for (const glm::quat end : {about_z(120), -about_z(120)}) {
        const ClipTrack track{.rotation = {{0, 4}, {about_z(0), end}}};
        EXPECT_LT(gap(sampled(track, 1).rotation, about_z(30)), 1e-6);
    }
    const ClipTrack still{.rotation = {{0, 1}, {about_z(40), -about_z(40)}}};
    EXPECT_LT(gap(sampled(still, 0.5F).rotation, about_z(40)), 1e-6);
}

TEST(ClipTrack, RotationIsAccurateAtEveryAngle) {
    RandomStream random(2);
    for (int trial = 0; trial < 5000; ++trial) {
        const glm::dquat start = random_transform(random).rotation;
        const glm::dvec3 axis = glm::normalize(glm::dvec3(random_vector(random, 0.1F, 1)));
        const double angle = 3.1 * std::pow(random.unit(), 2);
        const float time = random.unit();
        const ClipTrack track{.rotation = {{0, 1}, {glm::quat(start), glm::quat(start * glm::angleAxis(angle, axis))}}};
        ASSERT_LT(gap(sampled(track, time).rotation, start * glm::angleAxis(angle * time, axis)), 1e-6) << angle;
    }
}

TEST(ClipTrack, SplineScalesItsTangentsByTheInterval) {
    // A quarter of the way, the Hermite weights are 27/32, 9/64, 5/32 and -3/64, and the interval is 2:
    // 1 * 27/32 + 2 * 4 * 9/64 + 3 * 5/32 - 2 * -8 * 3/64 = 3.1875.
    const ClipTrack track{
        .position = {{1, 3},
                     {glm::vec3(99), glm::vec3(1), glm::vec3(4), glm::vec3(-8), glm::vec3(3), glm::vec3(99)},
                     Interpolation::CubicSpline}};
    EXPECT_EQ(sampled(track, 1.5F).position, glm::vec3(3.1875F));
    EXPECT_EQ(sampled(track, 0).position, glm::vec3(1));
    EXPECT_EQ(sampled(track, 9).position, glm::vec3(3));
}

TEST(ClipTrack, SplineRotationHasUnitLengthEvenThroughZero) {
    const glm::quat zero = glm::quat::wxyz(0, 0, 0, 0);
    const auto halfway = [&](glm::quat from, glm::quat to) {
        return sampled({.rotation = {{0, 1}, {zero, from, zero, zero, to, zero}, Interpolation::CubicSpline}}, 0.5F);
    };
    EXPECT_LT(gap(halfway(about_z(0), about_z(90)).rotation, about_z(45)), 1e-6);
    EXPECT_LT(gap(halfway(about_z(90), -about_z(90)).rotation, about_z(90)), 1e-6);
    EXPECT_EQ(halfway(zero, zero).rotation, about_z(0));
}

TEST(ClipTrack, WeightsFillAsMuchOfTheSpanAsTheyHave) {
    const ClipTrack linear{.weights = {{0, 2}, {0, 1, 1, 3}}};
    std::vector<float> weights{9, 9, 9};
    linear.sample_weights(1, weights);
    EXPECT_THAT(weights, ElementsAre(0.5F, 2, 9));
    linear.sample_weights(2, std::span(weights).first(1));
    EXPECT_THAT(weights, ElementsAre(1, 2, 9));

    // Each key holds every in-tangent, then every value, then every out-tangent.
    const ClipTrack spline{.weights = {{0, 1}, {7, 7, 0, 1, 4, 0, 0, 8, 1, 3, 7, 7}, Interpolation::CubicSpline}};
    EXPECT_EQ(spline.weight_count(), 2);
    spline.sample_weights(0.5F, weights);
    EXPECT_THAT(weights, ElementsAre(1, 1, 9));
}

TEST(ClipTrack, SamplingAllocatesNothing) {
    const ClipTrack track{.position = {{0, 1}, {glm::vec3(0), glm::vec3(1)}},
                          .rotation = {{0, 1}, {about_z(0), about_z(90)}},
                          .weights = {{0, 1}, {0, 1}}};
    Transform transform;
    std::array<float, 1> weights{};
    const auto sample = [&] {
        track.sample(0.5F, transform);
        track.sample_weights(0.5F, weights);
    };
    EXPECT_EQ(count_allocations(sample), 0);
}

} // namespace
} // namespace orrery::testing
