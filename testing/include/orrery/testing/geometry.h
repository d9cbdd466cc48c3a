#pragma once

#include <orrery/core/random.h>
#include <orrery/core/transform.h>

#include <gtest/gtest.h>

namespace orrery::testing {

/// Whether no element differs by more than `tolerance`, relative to the largest element or to 1. NaN is near nothing.
::testing::AssertionResult near(const glm::dmat4& actual, const glm::dmat4& expected, double tolerance = 1e-5);
::testing::AssertionResult near(glm::vec3 actual, glm::vec3 expected, double tolerance = 1e-5);

glm::vec3 random_vector(RandomStream& random, float low, float high);
Transform random_transform(RandomStream& random);
std::array<glm::vec3, 8> corners(const Box& box);

} // namespace orrery::testing
