#pragma once

#include <orrery/core/result.h>

#include <gtest/gtest.h>

namespace orrery::testing {

/// `ASSERT_TRUE(succeeds(result))` shows the error where there is one.
template <class T>
::testing::AssertionResult succeeds(const Result<T>& result) {
    return result ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << result.error().message;
}

} // namespace orrery::testing
