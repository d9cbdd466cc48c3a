#pragma once

#include "api.h"
#include "backend.h"

#include <string>
#include <vector>

namespace orrery::rhi::vulkan {

using namespace detail;

/// Vulkan's way of returning a list: `query(arguments..., &count, items)`, twice.
template <class T, class Query, class... Arguments>
std::vector<T> enumerate(Query query, Arguments... arguments) {
    std::uint32_t count = 0;
    query(arguments..., &count, nullptr);
    std::vector<T> items(count);
    if (count > 0) query(arguments..., &count, items.data());
    items.resize(count);
    return items;
}

constexpr std::uint32_t count_of(const auto& items) {
    return static_cast<std::uint32_t>(std::size(items));
}

std::string describe(VkResult result);

/// Where an instance gets its drivers.
enum class Drivers : std::uint8_t { System, Bundled };

/// Whether the user has told the loader which drivers to use, in which case no other is brought in.
bool user_chose_drivers();

/// An instance, with the window's surface if there is one.
struct Instance : Api {
    Instance() = default;
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance();

    /// Fails if there is no loader, or no layer where validation is wanted. No choice of drivers can mend either.
    static Result<> prepare(const DeviceOptions& options);
    Result<> open_instance(const DeviceOptions& options, Drivers drivers);

    VkInstance instance = nullptr;
    VkDebugUtilsMessengerEXT messenger = nullptr;
    VkSurfaceKHR surface = nullptr;
    std::function<void(std::string_view)> on_message;
};

/// One of the three queues. Where the hardware has fewer they share a `VkQueue`, but never a timeline.
struct Lane {
    std::uint32_t family = 0;
    VkQueue queue = nullptr;
    VkSemaphore timeline = nullptr;
};

/// A device and what every part of the back end needs of it.
struct Gpu : Instance {
    ~Gpu();

    Result<> open_device(const DeviceOptions& options, DeviceInfo& info);

    /// Turns a failure into an error, and notices the loss of the device.
    Result<> check(VkResult result);
    std::uint64_t progress(Queue queue);
    Result<> create_semaphore(VkSemaphore& semaphore, VkSemaphoreType type = VK_SEMAPHORE_TYPE_BINARY);
    /// For the validation layer's messages.
    void set_name(VkObjectType type, const void* object, std::string_view name) const;
    VkFormatFeatureFlags features_of(VkFormat format, bool in_buffers = false) const;

    VkPhysicalDevice physical = nullptr;
    VkDevice device = nullptr;
    VmaAllocator allocator = nullptr;
    VkPhysicalDeviceLimits limits{};
    VkPhysicalDeviceFeatures features{}; ///< Those that are on.
    std::uint64_t max_buffer_size = 0;
    std::array<Lane, queue_count> lanes;
    std::vector<std::uint32_t> families; ///< Each that is in use, once.
    bool lost = false;
};

} // namespace orrery::rhi::vulkan
