#include <orrery/core/transform.h>
#include <orrery/testing/geometry.h>

#include <gtest/gtest.h>

namespace orrery {
namespace {

using testing::near;
using testing::random_transform;

glm::mat4 recompose(const Decomposition& parts) {
    return parts.transform.matrix().matrix() * glm::mat4(parts.shear.value_or(Shear{}).matrix);
}

TEST(Affine, MultipliesAsGlmDoes) {
    RandomStream random(1);
    const Affine first = random_transform(random).matrix();
    const Affine second = random_transform(random).matrix();
    EXPECT_TRUE(near((first * second).matrix(), first.matrix() * second.matrix()));
    EXPECT_EQ(Affine::from(first.matrix()), first);
}

TEST(Decompose, NeedsNoShearForAnyScaleMirroredOrZero) {
    RandomStream random(2);
    for (int round = 0; round < 2000; ++round) {
        Transform transform = random_transform(random);
        for (int axis = 0; axis < 3; ++axis) transform.scale[axis] *= static_cast<float>(random.below(3)) - 1;
        const Decomposition parts = decompose(transform.matrix().matrix());
        ASSERT_FALSE(parts.shear);
        ASSERT_TRUE(near(recompose(parts), transform.matrix().matrix()));
    }
}

TEST(Decompose, APlainFlipComesBackAsItself) {
    const Transform flipped{.scale = {1, -2, 1}};
    EXPECT_EQ(decompose(flipped.matrix().matrix()).transform, flipped);
}

TEST(Decompose, KeepsShearedAndSingularMatrices) {
    RandomStream random(3);
    for (int round = 0; round < 2000; ++round) {
        std::array<Transform, 3> chain{random_transform(random), random_transform(random), random_transform(random)};
        for (std::uint32_t zeros = random.below(4); zeros > 0; --zeros) {
            chain[random.below(3)].scale[static_cast<int>(random.below(3))] = 0;
        }
        const glm::mat4 matrix = (chain[0].matrix() * chain[1].matrix() * chain[2].matrix()).matrix();
        ASSERT_TRUE(near(recompose(decompose(matrix)), matrix));
    }
}

TEST(Box, TransformedIsExactlyTheBoxOfItsCorners) {
    RandomStream random(4);
    for (int round = 0; round < 500; ++round) {
        const Affine matrix = random_transform(random).matrix();
        Box box;
        box.enclose(testing::random_vector(random, -3, 3));
        box.enclose(testing::random_vector(random, -3, 3));
        Box expected;
        for (const glm::vec3 corner : testing::corners(box)) expected.enclose(matrix.transform_point(corner));
        ASSERT_EQ(box.transformed(matrix), expected);
    }
    EXPECT_TRUE(Box{}.transformed({}).empty());
}

} // namespace
} // namespace orrery
