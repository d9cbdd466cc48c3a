#include <orrery/testing/gpu.h>

#include <gtest/gtest.h>

namespace orrery::testing {

bool has_vulkan() {
    return ORRERY_WITH_VULKAN;
}

rhi::DeviceOptions validated_options() {
    return {.validation = true,
            .on_message = [](std::string_view message) { ADD_FAILURE() << "Vulkan: " << message; },
            .software = true};
}

std::unique_ptr<rhi::Device> validated_device() {
    auto device = rhi::create_vulkan_device(validated_options());
    if (device) return *std::move(device);
    ADD_FAILURE() << device.error().message;
    return nullptr;
}

} // namespace orrery::testing
