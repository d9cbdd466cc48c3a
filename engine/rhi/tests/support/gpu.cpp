#include <orrery/testing/gpu.h>

#include <gtest/gtest.h>

#include <cstdlib>

namespace orrery::testing {

bool has_vulkan() {
    return ORRERY_WITH_VULKAN;
}

bool wants_gpu() {
    const char* const value = std::getenv("ORRERY_TEST_GPU"); // NOLINT(concurrency-mt-unsafe)
    return value && std::string_view(value) == "1";
}

rhi::DeviceOptions validated_options() {
    return {.validate = true,
            .on_message = [](std::string_view message) { ADD_FAILURE() << "Vulkan: " << message; },
            .software = !wants_gpu()};
}

std::unique_ptr<rhi::Device> validated_device() {
    auto device = rhi::create_vulkan_device(validated_options());
    if (device && (*device)->info().software != wants_gpu()) return *std::move(device);
    ADD_FAILURE() << (device ? "ORRERY_TEST_GPU is set, and Vulkan finds no GPU" : device.error().message);
    return nullptr;
}

} // namespace orrery::testing
