#pragma once

#include <orrery/rhi/device.h>

namespace orrery::testing {

/// Whether Orrery was built with Vulkan. Tests that need it skip otherwise.
bool has_vulkan();

/// Options for lavapipe with validation, under which any message fails the running test.
rhi::DeviceOptions validated_options();

/// A device with `validated_options`. If it cannot be made, the test fails and the result is null.
std::unique_ptr<rhi::Device> validated_device();

} // namespace orrery::testing
