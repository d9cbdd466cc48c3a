#pragma once

#include <orrery/rhi/device.h>

namespace orrery::testing {

/// Whether Orrery was built with Vulkan. Tests that need it skip otherwise.
bool has_vulkan();

/// Whether `ORRERY_TEST_GPU=1` asks for a GPU in place of lavapipe.
bool wants_gpu();

/// Options for that device with validation, under which any message fails the running test.
rhi::DeviceOptions validated_options();

/// A device with `validated_options`. If it cannot be made, the test fails and the result is null.
std::unique_ptr<rhi::Device> validated_device();

} // namespace orrery::testing
