#pragma once

#include "gpu.h"

namespace orrery::rhi::vulkan {

VkFormat to_vulkan(Format format);
VkDescriptorType to_vulkan(SlotKind kind);

inline VkImageAspectFlags aspect_of(Format format) {
    return is_depth(format) ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

// Each frees what it has got so far, so a creation that fails half way leaves nothing behind.

struct VulkanBuffer : BufferObject {
    explicit VulkanBuffer(Gpu& owner) : gpu(owner) {}
    ~VulkanBuffer() override;
    Result<> create(const BufferDesc& wanted);

    Gpu& gpu;
    VkBuffer buffer = nullptr;
    VmaAllocation memory = nullptr;
    /// The stretches between barriers in which a copy last read and wrote it.
    std::uint64_t read_in = 0;
    std::uint64_t written_in = 0;
};

struct VulkanTexture : TextureObject {
    explicit VulkanTexture(Gpu& owner) : gpu(owner) {}
    ~VulkanTexture() override;
    Result<> create(const TextureDesc& wanted);
    Result<> create_views(bool sampled);

    Gpu& gpu;
    VkImage image = nullptr;
    VmaAllocation memory = nullptr; ///< Null if the image is a swapchain's.
    /// Its layout between commands. With one such layout, lists need know nothing of each other, and several queues can
    /// sample it at once.
    VkImageLayout rest = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    VkImageView first_layer = nullptr;
    VkImageView all_layers = nullptr;
    std::vector<VkImageView> targets; ///< By level, then layer.
};

struct VulkanSampler : SamplerObject {
    explicit VulkanSampler(Gpu& owner) : gpu(owner) {}
    ~VulkanSampler() override;
    Result<> create(const SamplerDesc& wanted);

    Gpu& gpu;
    VkSampler sampler = nullptr;
};

struct VulkanPipeline : PipelineObject {
    explicit VulkanPipeline(Gpu& owner) : gpu(owner) {}
    ~VulkanPipeline() override;
    Result<> create(const GraphicsPipelineDesc& wanted, const PipelineNeeds& wants);
    Result<> create(const ComputePipelineDesc& wanted, const PipelineNeeds& wants);
    Result<> create_layout(const PipelineNeeds& wants);

    Gpu& gpu;
    VkShaderStageFlags stages = 0;
    VkDescriptorSetLayout set_layout = nullptr;
    VkPipelineLayout layout = nullptr;
    VkPipeline pipeline = nullptr;
};

/// Writes a submission's commands, with the barriers that they need, into a command buffer that is recording.
/// `stretch` numbers the stretches between barriers, and only ever grows.
void encode(const Gpu& gpu, const Submission& submission, VkCommandBuffer commands, std::uint64_t& stretch);

} // namespace orrery::rhi::vulkan
