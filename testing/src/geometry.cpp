#include <orrery/testing/geometry.h>

#include <algorithm>
#include <cmath>

namespace orrery::testing {

::testing::AssertionResult near(const glm::dmat4& actual, const glm::dmat4& expected, double tolerance) {
    double largest = 1;
    for (int at = 0; at < 16; ++at) largest = std::max(largest, std::abs(expected[at / 4][at % 4]));
    for (int at = 0; at < 16; ++at) {
        const double got = actual[at / 4][at % 4];
        const double wanted = expected[at / 4][at % 4];
        if (!(std::abs(got - wanted) <= tolerance * largest)) {
            return ::testing::AssertionFailure()
                   << "column " << at / 4 << ", row " << at % 4 << " is " << got << ", not " << wanted;
        }
    }
    return ::testing::AssertionSuccess();
}

::testing::AssertionResult near(glm::vec3 actual, glm::vec3 expected, double tolerance) {
    return near(Transform::at(actual).matrix().matrix(), Transform::at(expected).matrix().matrix(), tolerance);
}

glm::vec3 random_vector(RandomStream& random, float low, float high) {
    return glm::vec3{random.between(low, high), random.between(low, high), random.between(low, high)};
}

Transform random_transform(RandomStream& random) {
    return {random_vector(random, -2, 2), glm::quat(random_vector(random, -3, 3)), random_vector(random, 0.8F, 1.25F)};
}

std::array<glm::vec3, 8> corners(const Box& box) {
    std::array<glm::vec3, 8> result{};
    for (std::size_t corner = 0; corner < result.size(); ++corner) {
        result[corner] = glm::mix(box.min, box.max, glm::bvec3(corner & 1, corner & 2, corner & 4));
    }
    return result;
}

} // namespace orrery::testing
