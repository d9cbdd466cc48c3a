#include "gpu.h"

#include "queue_plan.h"

#include <algorithm>
#include <format>
#include <limits>

namespace orrery::rhi::vulkan {
namespace {

struct Candidate {
    VkPhysicalDevice physical = nullptr;
    VkPhysicalDeviceProperties properties{};
    QueuePlan queues;
};

int rank(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 0;
    default: return 1;
    }
}

std::vector<const char*> extensions_for(const Instance& vk) {
    std::vector<const char*> names{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME};
    if (vk.surface) names.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    return names;
}

Result<Candidate> examine(const Instance& vk, VkPhysicalDevice physical, bool software) {
    Candidate candidate{physical};
    vk.vkGetPhysicalDeviceProperties(physical, &candidate.properties);
    const auto unfit = [&](std::string_view cause) {
        return Error{std::format("{} {}", std::string_view(candidate.properties.deviceName), cause)};
    };
    if (software && candidate.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) return unfit("is not software");
    if (candidate.properties.apiVersion < VK_API_VERSION_1_3) return unfit("lacks Vulkan 1.3");
    const auto offered = enumerate<VkExtensionProperties>(vk.vkEnumerateDeviceExtensionProperties, physical, nullptr);
    for (const std::string_view name : extensions_for(vk)) {
        if (std::ranges::none_of(offered, [&](const auto& each) { return each.extensionName == name; })) {
            return unfit(std::format("lacks {}", name));
        }
    }
    std::vector<QueueFamily> families;
    for (const auto& each : enumerate<VkQueueFamilyProperties>(vk.vkGetPhysicalDeviceQueueFamilyProperties, physical)) {
        VkBool32 presents = !vk.surface;
        if (vk.surface) vk.vkGetPhysicalDeviceSurfaceSupportKHR(physical, count_of(families), vk.surface, &presents);
        const auto has = [&](VkQueueFlagBits bit) { return (each.queueFlags & bit) != 0; };
        // Video engines can copy too, but are not meant for it.
        const bool video = has(VK_QUEUE_VIDEO_DECODE_BIT_KHR) || has(VK_QUEUE_VIDEO_ENCODE_BIT_KHR);
        families.push_back({has(VK_QUEUE_GRAPHICS_BIT), has(VK_QUEUE_COMPUTE_BIT), has(VK_QUEUE_TRANSFER_BIT) && !video,
                            presents != 0, each.queueCount});
    }
    const std::optional<QueuePlan> plan = plan_queues(std::move(families));
    if (!plan) return unfit(vk.surface ? "cannot draw on this window" : "cannot draw");
    candidate.queues = *plan;
    return candidate;
}

Result<Candidate> choose(const Instance& vk, bool software) {
    std::optional<Candidate> best;
    std::string causes;
    for (VkPhysicalDevice physical : enumerate<VkPhysicalDevice>(vk.vkEnumeratePhysicalDevices, vk.instance)) {
        const Result<Candidate> candidate = examine(vk, physical, software);
        if (!candidate) {
            causes += (causes.empty() ? "" : ", ") + candidate.error().message;
        } else if (!best || rank(candidate->properties.deviceType) > rank(best->properties.deviceType)) {
            best = *candidate;
        }
    }
    if (best) return *best;
    return Error{causes.empty() ? "the drivers found no device" : causes};
}

Result<> create_device(Gpu& gpu, const QueuePlan& plan) {
    VkPhysicalDeviceFeatures2 offered{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    gpu.vkGetPhysicalDeviceFeatures2(gpu.physical, &offered);
    // Robust access keeps a bad index in a model from reading outside its buffer.
    gpu.features = {.robustBufferAccess = VK_TRUE,
                    .fullDrawIndexUint32 = offered.features.fullDrawIndexUint32,
                    .sampleRateShading = offered.features.sampleRateShading,
                    .depthClamp = offered.features.depthClamp,
                    .largePoints = offered.features.largePoints,
                    .samplerAnisotropy = offered.features.samplerAnisotropy};
    // Vulkan 1.3 demands all of these.
    VkPhysicalDeviceVulkan12Features features_12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                 .timelineSemaphore = VK_TRUE};
    const VkPhysicalDeviceVulkan13Features features_13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                       .pNext = &features_12,
                                                       .shaderDemoteToHelperInvocation = VK_TRUE,
                                                       .synchronization2 = VK_TRUE,
                                                       .dynamicRendering = VK_TRUE,
                                                       .maintenance4 = VK_TRUE};

    const std::array<float, queue_count> priorities{1, 1, 1};
    std::vector<VkDeviceQueueCreateInfo> queues;
    for (const QueuePlace place : plan) {
        auto entry = std::ranges::find(queues, place.family, &VkDeviceQueueCreateInfo::queueFamilyIndex);
        if (entry == queues.end()) {
            gpu.families.push_back(place.family);
            entry = queues.insert(entry, {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = place.family,
                                          .pQueuePriorities = priorities.data()});
        }
        entry->queueCount = std::max(entry->queueCount, place.index + 1);
    }
    const std::vector<const char*> extensions = extensions_for(gpu);
    const VkDeviceCreateInfo create{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = &features_13,
                                    .queueCreateInfoCount = count_of(queues),
                                    .pQueueCreateInfos = queues.data(),
                                    .enabledExtensionCount = count_of(extensions),
                                    .ppEnabledExtensionNames = extensions.data(),
                                    .pEnabledFeatures = &gpu.features};
    VkDevice device = nullptr;
    if (auto made = gpu.check(gpu.vkCreateDevice(gpu.physical, &create, nullptr, &device)); !made) return made;
    gpu.device = device;
#define ORRERY_LOAD(name) gpu.name = reinterpret_cast<PFN_##name>(gpu.vkGetDeviceProcAddr(device, #name));
    ORRERY_VULKAN_DEVICE_FUNCTIONS(ORRERY_LOAD)
#undef ORRERY_LOAD

    for (std::size_t at = 0; at < queue_count; ++at) {
        Lane& lane = gpu.lanes[at];
        lane.family = plan[at].family;
        gpu.vkGetDeviceQueue(device, lane.family, plan[at].index, &lane.queue);
        if (auto made = gpu.create_semaphore(lane.timeline, VK_SEMAPHORE_TYPE_TIMELINE); !made) return made;
    }
    const VmaVulkanFunctions functions{gpu.vkGetInstanceProcAddr, gpu.vkGetDeviceProcAddr};
    const VmaAllocatorCreateInfo allocator{.flags = VMA_ALLOCATOR_CREATE_EXTERNALLY_SYNCHRONIZED_BIT,
                                           .physicalDevice = gpu.physical,
                                           .device = device,
                                           .pVulkanFunctions = &functions,
                                           .instance = gpu.instance,
                                           .vulkanApiVersion = VK_API_VERSION_1_3};
    return gpu.check(vmaCreateAllocator(&allocator, &gpu.allocator));
}

} // namespace

Gpu::~Gpu() {
    if (!device) return;
    if (allocator) vmaDestroyAllocator(allocator);
    for (const Lane& lane : lanes) vkDestroySemaphore(device, lane.timeline, nullptr);
    vkDestroyDevice(device, nullptr);
}

Result<> Gpu::open_device(const DeviceOptions& options, DeviceInfo& info) {
    const Result<Candidate> chosen = choose(*this, options.software);
    if (!chosen) return chosen.error();
    physical = chosen->physical;
    limits = chosen->properties.limits;
    VkPhysicalDeviceVulkan13Properties newer{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &newer};
    vkGetPhysicalDeviceProperties2(physical, &properties);
    max_buffer_size = newer.maxBufferSize;
    if (auto made = create_device(*this, chosen->queues); !made) return made;

    const auto& [graphics, compute, transfer] = chosen->queues;
    info = {.name = chosen->properties.deviceName,
            .software = chosen->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
            .separate_compute = compute != graphics,
            .separate_transfer = transfer != graphics,
            .depth_clamp = features.depthClamp != 0,
            .max_texture_size =
                std::min({limits.maxImageDimension2D, limits.maxFramebufferWidth, limits.maxFramebufferHeight}),
            .max_texture_layers = limits.maxImageArrayLayers,
            .sample_counts = limits.framebufferColorSampleCounts & limits.framebufferDepthSampleCounts,
            .max_storage_bytes = limits.maxStorageBufferRange};
    return {};
}

Result<> Gpu::check(VkResult result) {
    lost |= result == VK_ERROR_DEVICE_LOST;
    if (result >= VK_SUCCESS) return {};
    return Error{describe(result)};
}

std::uint64_t Gpu::progress(Queue queue) {
    std::uint64_t value = 0;
    if (!lost && !check(vkGetSemaphoreCounterValue(device, lanes[index_of(queue)].timeline, &value))) value = 0;
    return lost ? std::numeric_limits<std::uint64_t>::max() : value;
}

Result<> Gpu::create_semaphore(VkSemaphore& semaphore, VkSemaphoreType type) {
    const VkSemaphoreTypeCreateInfo kind{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = type};
    const VkSemaphoreCreateInfo create{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &kind};
    return check(vkCreateSemaphore(device, &create, nullptr, &semaphore));
}

void Gpu::set_name(VkObjectType type, const void* object, std::string_view name) const {
    if (!messenger || name.empty()) return;
    const std::string text(name);
    const VkDebugUtilsObjectNameInfoEXT info{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                             .objectType = type,
                                             .objectHandle = reinterpret_cast<std::uint64_t>(object),
                                             .pObjectName = text.c_str()};
    vkSetDebugUtilsObjectNameEXT(device, &info);
}

VkFormatFeatureFlags Gpu::features_of(VkFormat format, bool in_buffers) const {
    VkFormatProperties properties{};
    vkGetPhysicalDeviceFormatProperties(physical, format, &properties);
    return in_buffers ? properties.bufferFeatures : properties.optimalTilingFeatures;
}

} // namespace orrery::rhi::vulkan
