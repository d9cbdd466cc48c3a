#include "resources.h"

#include <algorithm>
#include <format>

namespace orrery::rhi::vulkan {
namespace {

template <class Value, std::size_t Count, class Enum>
Value pick(const Value (&values)[Count], Enum which) {
    return values[static_cast<std::size_t>(which)];
}

VkCompareOp comparison(Compare compare) {
    return pick({VK_COMPARE_OP_NEVER, VK_COMPARE_OP_LESS, VK_COMPARE_OP_EQUAL, VK_COMPARE_OP_LESS_OR_EQUAL,
                 VK_COMPARE_OP_GREATER, VK_COMPARE_OP_NOT_EQUAL, VK_COMPARE_OP_GREATER_OR_EQUAL, VK_COMPARE_OP_ALWAYS},
                compare);
}

/// Sharing among all queue families spares the transfers of ownership.
template <class CreateInfo>
void share(const Gpu& gpu, CreateInfo& create) {
    if (gpu.families.size() == 1) return;
    create.sharingMode = VK_SHARING_MODE_CONCURRENT;
    create.queueFamilyIndexCount = count_of(gpu.families);
    create.pQueueFamilyIndices = gpu.families.data();
}

/// The shaders of a pipeline while it is made.
class Stages {
public:
    Stages(Gpu& gpu, std::span<const std::uint32_t> constants) : gpu_(gpu) {
        for (std::uint32_t id = 0; id < constants.size(); ++id) entries_.push_back({id, 4 * id, 4});
        constants_ = {count_of(entries_), entries_.data(), constants.size_bytes(), constants.data()};
    }
    Stages(const Stages&) = delete;
    Stages& operator=(const Stages&) = delete;
    ~Stages() {
        for (const auto& stage : all) gpu_.vkDestroyShaderModule(gpu_.device, stage.module, nullptr);
    }

    Result<> add(VkShaderStageFlagBits stage, Shader code) {
        if (code.empty()) return {};
        const VkShaderModuleCreateInfo create{
            .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size_bytes(), .pCode = code.data()};
        all.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                       .stage = stage,
                       .pName = "main",
                       .pSpecializationInfo = &constants_});
        return gpu_.check(gpu_.vkCreateShaderModule(gpu_.device, &create, nullptr, &all.back().module));
    }

    std::vector<VkPipelineShaderStageCreateInfo> all;

private:
    Gpu& gpu_;
    std::vector<VkSpecializationMapEntry> entries_;
    VkSpecializationInfo constants_{};
};

VkPipelineColorBlendAttachmentState blending(Blend blend) {
    const VkBlendFactor kept = blend == Blend::Add ? VK_BLEND_FACTOR_ONE : VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    return {.blendEnable = blend != Blend::None,
            .srcColorBlendFactor = blend == Blend::Alpha ? VK_BLEND_FACTOR_SRC_ALPHA : VK_BLEND_FACTOR_ONE,
            .dstColorBlendFactor = kept,
            .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
            .dstAlphaBlendFactor = kept,
            .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT |
                              VK_COLOR_COMPONENT_A_BIT};
}

} // namespace

VkFormat to_vulkan(Format format) {
    switch (format) {
    case Format::None: break;
    case Format::R8: return VK_FORMAT_R8_UNORM;
    case Format::Rg8: return VK_FORMAT_R8G8_UNORM;
    case Format::Rgba8: return VK_FORMAT_R8G8B8A8_UNORM;
    case Format::Rgba8Srgb: return VK_FORMAT_R8G8B8A8_SRGB;
    case Format::Bgra8: return VK_FORMAT_B8G8R8A8_UNORM;
    case Format::Bgra8Srgb: return VK_FORMAT_B8G8R8A8_SRGB;
    case Format::Rgba8Uint: return VK_FORMAT_R8G8B8A8_UINT;
    case Format::Rgba16: return VK_FORMAT_R16G16B16A16_UNORM;
    case Format::Rgba16Uint: return VK_FORMAT_R16G16B16A16_UINT;
    case Format::Rg16Float: return VK_FORMAT_R16G16_SFLOAT;
    case Format::Rgba16Float: return VK_FORMAT_R16G16B16A16_SFLOAT;
    case Format::R32Uint: return VK_FORMAT_R32_UINT;
    case Format::Rgba32Uint: return VK_FORMAT_R32G32B32A32_UINT;
    case Format::R32Float: return VK_FORMAT_R32_SFLOAT;
    case Format::Rg32Float: return VK_FORMAT_R32G32_SFLOAT;
    case Format::Rgb32Float: return VK_FORMAT_R32G32B32_SFLOAT;
    case Format::Rgba32Float: return VK_FORMAT_R32G32B32A32_SFLOAT;
    case Format::Depth16: return VK_FORMAT_D16_UNORM;
    case Format::Depth32: return VK_FORMAT_D32_SFLOAT;
    }
    return VK_FORMAT_UNDEFINED;
}

VkDescriptorType to_vulkan(SlotKind kind) {
    if (kind == SlotKind::Uniform) return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    return kind == SlotKind::Storage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

VulkanBuffer::~VulkanBuffer() {
    vmaDestroyBuffer(gpu.allocator, buffer, memory);
}

Result<> VulkanBuffer::create(const BufferDesc& wanted) {
    if (wanted.size > gpu.max_buffer_size) {
        return Error{std::format("out of device memory: a buffer has at most {} bytes", gpu.max_buffer_size)};
    }
    VkBufferCreateInfo create{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                              .size = wanted.size,
                              .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                       VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                       VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
    share(gpu, create);
    VmaAllocationCreateInfo place{.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
    if (wanted.memory != Memory::Device) {
        place.usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST;
        place.flags = wanted.memory == Memory::Upload ? VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT
                                                      : VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT;
        place.flags |= VMA_ALLOCATION_CREATE_MAPPED_BIT;
        place.requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    }
    VmaAllocationInfo got{};
    if (auto made = gpu.check(vmaCreateBuffer(gpu.allocator, &create, &place, &buffer, &memory, &got)); !made) {
        return made;
    }
    if (wanted.memory != Memory::Device) mapped = static_cast<std::byte*>(got.pMappedData);
    gpu.set_name(VK_OBJECT_TYPE_BUFFER, buffer, wanted.name);
    return {};
}

VulkanTexture::~VulkanTexture() {
    for (VkImageView view : targets) gpu.vkDestroyImageView(gpu.device, view, nullptr);
    gpu.vkDestroyImageView(gpu.device, first_layer, nullptr);
    gpu.vkDestroyImageView(gpu.device, all_layers, nullptr);
    if (memory) vmaDestroyImage(gpu.allocator, image, memory);
}

Result<> VulkanTexture::create(const TextureDesc& wanted) {
    desc = wanted;
    VkImageCreateInfo create{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                             .imageType = VK_IMAGE_TYPE_2D,
                             .format = to_vulkan(desc.format),
                             .extent = {desc.size.width, desc.size.height, 1},
                             .mipLevels = desc.mips,
                             .arrayLayers = desc.layers,
                             .samples = static_cast<VkSampleCountFlagBits>(desc.samples)};
    if (desc.target) {
        create.usage =
            is_depth(desc.format) ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    }
    if (desc.samples == 1) {
        create.usage |= VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
        share(gpu, create);
    } else {
        rest = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL; // Only the graphics queue can touch it.
    }
    VkImageFormatProperties offered{};
    Result<> result = gpu.check(gpu.vkGetPhysicalDeviceImageFormatProperties(
        gpu.physical, create.format, create.imageType, create.tiling, create.usage, 0, &offered));
    if (!result) return result;
    if (!(offered.sampleCounts & desc.samples)) return gpu.check(VK_ERROR_FORMAT_NOT_SUPPORTED);
    // Four thirds allows for the smaller levels.
    if (level_bytes(desc, 0) * desc.layers * desc.samples / 3 * (desc.mips > 1 ? 4 : 3) > offered.maxResourceSize) {
        return gpu.check(VK_ERROR_OUT_OF_DEVICE_MEMORY);
    }
    constexpr VkFormatFeatureFlags blits = VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT |
                                           VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    can_make_mips = !is_depth(desc.format) && (gpu.features_of(create.format) & blits) == blits;

    const VmaAllocationCreateInfo place{.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
    result = gpu.check(vmaCreateImage(gpu.allocator, &create, &place, &image, &memory, nullptr));
    if (!result) return result;
    gpu.set_name(VK_OBJECT_TYPE_IMAGE, image, wanted.name);
    return create_views(desc.samples == 1);
}

Result<> VulkanTexture::create_views(bool sampled) {
    Result<> result;
    const auto add = [&](VkImageView& view, VkImageViewType type, VkImageSubresourceRange range) {
        const VkImageViewCreateInfo create{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                           .image = image,
                                           .viewType = type,
                                           .format = to_vulkan(desc.format),
                                           .subresourceRange = range};
        if (result) result = gpu.check(gpu.vkCreateImageView(gpu.device, &create, nullptr, &view));
    };
    const VkImageAspectFlags aspect = aspect_of(desc.format);
    if (sampled) {
        add(first_layer, VK_IMAGE_VIEW_TYPE_2D, {aspect, 0, desc.mips, 0, 1});
        add(all_layers, VK_IMAGE_VIEW_TYPE_2D_ARRAY, {aspect, 0, desc.mips, 0, desc.layers});
    }
    for (std::uint32_t at = 0; desc.target && at < desc.mips * desc.layers; ++at) {
        add(targets.emplace_back(), VK_IMAGE_VIEW_TYPE_2D, {aspect, at / desc.layers, 1, at % desc.layers, 1});
    }
    return result;
}

VulkanSampler::~VulkanSampler() {
    gpu.vkDestroySampler(gpu.device, sampler, nullptr);
}

Result<> VulkanSampler::create(const SamplerDesc& wanted) {
    const auto filter = [](Filter which) { return pick({VK_FILTER_NEAREST, VK_FILTER_LINEAR}, which); };
    const auto wrap = [](Wrap which) {
        return pick({VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
                     VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                     VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER},
                    which);
    };
    const bool white = wanted.wrap_u == Wrap::BorderOne || wanted.wrap_v == Wrap::BorderOne;
    const VkSamplerCreateInfo create{
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter(wanted.magnify),
        .minFilter = filter(wanted.minify),
        .mipmapMode = wanted.mip == Filter::Linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = wrap(wanted.wrap_u),
        .addressModeV = wrap(wanted.wrap_v),
        .anisotropyEnable = gpu.features.samplerAnisotropy && wanted.anisotropy > 1,
        .maxAnisotropy = std::min(wanted.anisotropy, gpu.limits.maxSamplerAnisotropy),
        .compareEnable = wanted.compare.has_value(),
        .compareOp = comparison(wanted.compare.value_or(Compare::Never)),
        .maxLod = wanted.mip ? VK_LOD_CLAMP_NONE : 0.25f, // At 0 the minifying filter would never be chosen.
        .borderColor = white ? VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK};
    return gpu.check(gpu.vkCreateSampler(gpu.device, &create, nullptr, &sampler));
}

VulkanPipeline::~VulkanPipeline() {
    gpu.vkDestroyPipeline(gpu.device, pipeline, nullptr);
    gpu.vkDestroyPipelineLayout(gpu.device, layout, nullptr);
    gpu.vkDestroyDescriptorSetLayout(gpu.device, set_layout, nullptr);
}

Result<> VulkanPipeline::create_layout(const PipelineNeeds& wants) {
    stages = wants.compute ? VK_SHADER_STAGE_COMPUTE_BIT : VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const Slot& slot : wants.slots) {
        VkShaderStageFlags users = stages;
        if (!slot.in_vertex) users &= ~VK_SHADER_STAGE_VERTEX_BIT;
        if (!slot.in_fragment) users &= ~VK_SHADER_STAGE_FRAGMENT_BIT;
        bindings.push_back({slot.index, to_vulkan(slot.kind), 1, users});
    }
    const VkDescriptorSetLayoutCreateInfo set{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                                              .bindingCount = count_of(bindings),
                                              .pBindings = bindings.data()};
    if (auto made = gpu.check(gpu.vkCreateDescriptorSetLayout(gpu.device, &set, nullptr, &set_layout)); !made) {
        return made;
    }
    const VkPushConstantRange push{stages, 0, max_push_bytes};
    const VkPipelineLayoutCreateInfo create{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = &set_layout,
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &push};
    return gpu.check(gpu.vkCreatePipelineLayout(gpu.device, &create, nullptr, &layout));
}

Result<> VulkanPipeline::create(const ComputePipelineDesc& wanted, const PipelineNeeds& wants) {
    Stages shaders(gpu, wanted.constants);
    Result<> result = create_layout(wants);
    if (result) result = shaders.add(VK_SHADER_STAGE_COMPUTE_BIT, wanted.shader);
    if (!result) return result;
    const VkComputePipelineCreateInfo create{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = shaders.all[0], .layout = layout};
    result = gpu.check(gpu.vkCreateComputePipelines(gpu.device, nullptr, 1, &create, nullptr, &pipeline));
    if (result) gpu.set_name(VK_OBJECT_TYPE_PIPELINE, pipeline, wanted.name);
    return result;
}

Result<> VulkanPipeline::create(const GraphicsPipelineDesc& wanted, const PipelineNeeds& wants) {
    const VkFormat color_format = to_vulkan(wanted.color_format);
    const std::uint32_t color_count = wanted.color_format == Format::None ? 0 : 1;
    const VkFormatFeatureFlags color_use = wanted.blend == Blend::None ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT
                                                                       : VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
    if (color_count > 0 && !(gpu.features_of(color_format) & color_use)) {
        return Error{"the device cannot draw, or cannot blend, in its colour format"};
    }
    std::vector<VkVertexInputBindingDescription> buffers;
    for (std::uint32_t index = 0; index < wants.vertices.size(); ++index) {
        const auto& [buffer, extent] = wants.vertices[index];
        const auto rate = buffer.per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX;
        if (extent > 0) buffers.push_back({index, buffer.stride, rate});
    }
    std::vector<VkVertexInputAttributeDescription> attributes;
    for (const auto& [location, format, offset, buffer] : wanted.attributes) {
        if (!(gpu.features_of(to_vulkan(format), true) & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT)) {
            return Error{std::format("the device cannot read the format of the attribute at location {}", location)};
        }
        attributes.push_back({location, buffer, to_vulkan(format), offset});
    }
    Stages shaders(gpu, wanted.constants);
    Result<> result = create_layout(wants);
    if (result) result = shaders.add(VK_SHADER_STAGE_VERTEX_BIT, wanted.vertex);
    if (result) result = shaders.add(VK_SHADER_STAGE_FRAGMENT_BIT, wanted.fragment);
    if (!result) return result;

    const VkPipelineVertexInputStateCreateInfo input{.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                     .vertexBindingDescriptionCount = count_of(buffers),
                                                     .pVertexBindingDescriptions = buffers.data(),
                                                     .vertexAttributeDescriptionCount = count_of(attributes),
                                                     .pVertexAttributeDescriptions = attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = pick({VK_PRIMITIVE_TOPOLOGY_POINT_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                          VK_PRIMITIVE_TOPOLOGY_LINE_STRIP, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                          VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN},
                         wanted.topology)};
    const VkPipelineViewportStateCreateInfo viewport{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .depthClampEnable = wanted.depth_clamp && gpu.features.depthClamp,
        .cullMode = pick({VK_CULL_MODE_NONE, VK_CULL_MODE_BACK_BIT, VK_CULL_MODE_FRONT_BIT}, wanted.cull),
        .frontFace = pick({VK_FRONT_FACE_COUNTER_CLOCKWISE, VK_FRONT_FACE_CLOCKWISE}, wanted.front_face),
        .depthBiasEnable = wanted.depth_bias.constant != 0 || wanted.depth_bias.slope != 0,
        .depthBiasConstantFactor = wanted.depth_bias.constant,
        .depthBiasSlopeFactor = wanted.depth_bias.slope,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = static_cast<VkSampleCountFlagBits>(wanted.samples),
        .alphaToCoverageEnable = wanted.alpha_to_coverage};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = wanted.depth_write || wanted.depth_compare != Compare::Always,
        .depthWriteEnable = wanted.depth_write,
        .depthCompareOp = comparison(wanted.depth_compare)};
    const VkPipelineColorBlendAttachmentState blend = blending(wanted.blend);
    const VkPipelineColorBlendStateCreateInfo blends{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                     .attachmentCount = color_count,
                                                     .pAttachments = &blend};
    const std::array states{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                   .dynamicStateCount = count_of(states),
                                                   .pDynamicStates = states.data()};
    const VkPipelineRenderingCreateInfo rendering{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                  .colorAttachmentCount = color_count,
                                                  .pColorAttachmentFormats = &color_format,
                                                  .depthAttachmentFormat = to_vulkan(wanted.depth_format)};
    const VkGraphicsPipelineCreateInfo create{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                              .pNext = &rendering,
                                              .stageCount = count_of(shaders.all),
                                              .pStages = shaders.all.data(),
                                              .pVertexInputState = &input,
                                              .pInputAssemblyState = &assembly,
                                              .pViewportState = &viewport,
                                              .pRasterizationState = &raster,
                                              .pMultisampleState = &samples,
                                              .pDepthStencilState = &depth,
                                              .pColorBlendState = &blends,
                                              .pDynamicState = &dynamic,
                                              .layout = layout};
    result = gpu.check(gpu.vkCreateGraphicsPipelines(gpu.device, nullptr, 1, &create, nullptr, &pipeline));
    if (result) gpu.set_name(VK_OBJECT_TYPE_PIPELINE, pipeline, wanted.name);
    return result;
}

} // namespace orrery::rhi::vulkan
