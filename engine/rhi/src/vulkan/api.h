#pragma once

#define VK_NO_PROTOTYPES
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#define VMA_STATS_STRING_ENABLED 0
#include <vk_mem_alloc.h>
#include <vulkan/vulkan_core.h>

// clang-format off
#define ORRERY_VULKAN_INSTANCE_FUNCTIONS(X) \
    X(vkCreateDebugUtilsMessengerEXT) X(vkCreateDevice) X(vkDestroyDebugUtilsMessengerEXT) X(vkDestroyInstance) \
    X(vkDestroySurfaceKHR) X(vkEnumerateDeviceExtensionProperties) X(vkEnumeratePhysicalDevices) \
    X(vkGetDeviceProcAddr) X(vkGetPhysicalDeviceFeatures2) X(vkGetPhysicalDeviceFormatProperties) \
    X(vkGetPhysicalDeviceImageFormatProperties) X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceProperties2) \
    X(vkGetPhysicalDeviceQueueFamilyProperties) X(vkGetPhysicalDeviceSurfaceCapabilitiesKHR) \
    X(vkGetPhysicalDeviceSurfaceFormatsKHR) X(vkGetPhysicalDeviceSurfacePresentModesKHR) \
    X(vkGetPhysicalDeviceSurfaceSupportKHR)

#define ORRERY_VULKAN_DEVICE_FUNCTIONS(X) \
    X(vkAcquireNextImageKHR) X(vkAllocateCommandBuffers) X(vkBeginCommandBuffer) X(vkCmdBeginRendering) \
    X(vkCmdBindIndexBuffer) X(vkCmdBindPipeline) X(vkCmdBindVertexBuffers) X(vkCmdBlitImage) X(vkCmdCopyBuffer) \
    X(vkCmdCopyBufferToImage) X(vkCmdCopyImageToBuffer) X(vkCmdDispatch) X(vkCmdDraw) X(vkCmdDrawIndexed) \
    X(vkCmdEndRendering) X(vkCmdPipelineBarrier2) X(vkCmdPushConstants) X(vkCmdPushDescriptorSetKHR) \
    X(vkCmdSetScissor) X(vkCmdSetViewport) X(vkCreateCommandPool) X(vkCreateComputePipelines) \
    X(vkCreateDescriptorSetLayout) X(vkCreateGraphicsPipelines) X(vkCreateImageView) X(vkCreatePipelineLayout) \
    X(vkCreateSampler) X(vkCreateSemaphore) X(vkCreateShaderModule) X(vkCreateSwapchainKHR) X(vkDestroyCommandPool) \
    X(vkDestroyDescriptorSetLayout) X(vkDestroyDevice) X(vkDestroyImageView) X(vkDestroyPipeline) \
    X(vkDestroyPipelineLayout) X(vkDestroySampler) X(vkDestroySemaphore) X(vkDestroyShaderModule) \
    X(vkDestroySwapchainKHR) X(vkDeviceWaitIdle) X(vkEndCommandBuffer) X(vkGetDeviceQueue) \
    X(vkGetSemaphoreCounterValue) X(vkGetSwapchainImagesKHR) X(vkQueuePresentKHR) X(vkQueueSubmit2) \
    X(vkResetCommandPool) X(vkSetDebugUtilsObjectNameEXT) X(vkWaitSemaphores)
// clang-format on

namespace orrery::rhi::vulkan {

/// The functions of one instance and its device. Those of extensions that are off are null.
struct Api {
    // NOLINTBEGIN(readability-identifier-naming)
#define ORRERY_DECLARE(name) PFN_##name name = nullptr;
    ORRERY_DECLARE(vkGetInstanceProcAddr)
    ORRERY_VULKAN_INSTANCE_FUNCTIONS(ORRERY_DECLARE)
    ORRERY_VULKAN_DEVICE_FUNCTIONS(ORRERY_DECLARE)
#undef ORRERY_DECLARE
    // NOLINTEND(readability-identifier-naming)
};

} // namespace orrery::rhi::vulkan
