#include "resources.h"

#include <algorithm>

namespace orrery::rhi::vulkan {
namespace {

constexpr VkPipelineStageFlags2 all_stages = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
constexpr VkAccessFlags2 all_access = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT;

VulkanBuffer& of(const Bytes& bytes) {
    return static_cast<VulkanBuffer&>(*bytes.buffer);
}

VulkanTexture& of(TextureObject* texture) {
    return static_cast<VulkanTexture&>(*texture);
}

VkImageSubresourceRange range_of(const Level& level) {
    return {aspect_of(level.texture->desc.format), level.mip, 1, level.layer, 1};
}

VkImageView view_of(const Level& level) {
    return of(level.texture).targets[level.mip * level.texture->desc.layers + level.layer];
}

VkRenderingAttachmentInfo attachment(const Level& level, Load load, bool store) {
    return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = level.texture ? view_of(level) : nullptr,
            .imageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
            .loadOp = load == Load::Clear  ? VK_ATTACHMENT_LOAD_OP_CLEAR
                      : load == Load::Keep ? VK_ATTACHMENT_LOAD_OP_LOAD
                                           : VK_ATTACHMENT_LOAD_OP_DONT_CARE,
            .storeOp = store ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE};
}

bool holds_integers(Format format) {
    using enum Format;
    return format == Rgba8Uint || format == Rgba16Uint || format == R32Uint || format == Rgba32Uint;
}

/// Barriers are few and total: one before each pass and dispatch, and one before a copy unless all since the last were
/// copies that it does not conflict with. A frame has a handful of passes, so finer ones would gain little.
class Encoder {
public:
    Encoder(const Gpu& gpu, VkCommandBuffer commands, std::uint64_t& stretch)
        : gpu_(gpu), commands_(commands), stretch_(stretch) {}

    void run(const Submission& submission) {
        for (const Use& use : submission.uses) {
            if (!use.accessed || !use.object->fresh) continue;
            const auto& texture = static_cast<const VulkanTexture&>(*use.object);
            const TextureDesc& desc = texture.desc;
            transition(texture, {aspect_of(desc.format), 0, desc.mips, 0, desc.layers}, VK_IMAGE_LAYOUT_UNDEFINED,
                       texture.rest);
            texture_barriers();
        }
        for (const Command& command : submission.commands) {
            std::visit(
                [&](const auto& each) {
                    encode(each);
                    bound_.apply(each);
                },
                command);
        }
        if (!submission.commands.empty()) barrier(VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT);
    }

private:
    void barrier(VkPipelineStageFlags2 stages = all_stages, VkAccessFlags2 access = all_access) {
        const VkMemoryBarrier2 memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, all_stages,
                                      VK_ACCESS_2_MEMORY_WRITE_BIT,       stages,  access};
        const VkDependencyInfo dependency{
            .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &memory};
        gpu_.vkCmdPipelineBarrier2(commands_, &dependency);
        ++stretch_;
        only_copies_ = false;
    }

    /// Takes effect at `texture_barriers`.
    void transition(const VulkanTexture& texture, VkImageSubresourceRange range, VkImageLayout from, VkImageLayout to) {
        transitions_[transition_count_++] = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                             .srcStageMask = all_stages,
                                             .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                             .dstStageMask = all_stages,
                                             .dstAccessMask = all_access,
                                             .oldLayout = from,
                                             .newLayout = to,
                                             .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                             .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                             .image = texture.image,
                                             .subresourceRange = range};
    }

    void texture_barriers() {
        const VkDependencyInfo dependency{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                          .imageMemoryBarrierCount = std::exchange(transition_count_, 0),
                                          .pImageMemoryBarriers = transitions_.data()};
        gpu_.vkCmdPipelineBarrier2(commands_, &dependency);
    }

    void leave_rest(const Level& level, VkImageLayout layout, bool keep) {
        if (!level.texture) return;
        const VulkanTexture& texture = of(level.texture);
        transition(texture, range_of(level), keep ? texture.rest : VK_IMAGE_LAYOUT_UNDEFINED, layout);
    }

    void return_to_rest(const Level& level, VkImageLayout layout) {
        if (level.texture) transition(of(level.texture), range_of(level), layout, of(level.texture).rest);
    }

    void before_copy(VulkanBuffer* read, VulkanBuffer* written) {
        if (!only_copies_ || (read && read->written_in == stretch_) ||
            (written && std::max(written->read_in, written->written_in) == stretch_)) {
            barrier();
        }
        only_copies_ = true;
        if (read) read->read_in = stretch_;
        if (written) written->written_in = stretch_;
    }

    void encode(const CopyBytes& copy) {
        before_copy(&of(copy.from), &of(copy.to));
        const VkBufferCopy region{copy.from.offset, copy.to.offset, copy.from.size};
        gpu_.vkCmdCopyBuffer(commands_, of(copy.from).buffer, of(copy.to).buffer, 1, &region);
    }

    void encode(const CopyTexels& copy) {
        VulkanBuffer& buffer = of(copy.bytes);
        const VulkanTexture& texture = of(copy.level.texture);
        const auto layout =
            copy.to_texture ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
        before_copy(copy.to_texture ? &buffer : nullptr, copy.to_texture ? nullptr : &buffer);
        leave_rest(copy.level, layout, !copy.to_texture);
        texture_barriers();
        const VkBufferImageCopy region{
            .bufferOffset = copy.bytes.offset,
            .imageSubresource = {aspect_of(texture.desc.format), copy.level.mip, copy.level.layer, 1},
            .imageExtent = {copy.level.size().width, copy.level.size().height, 1}};
        if (copy.to_texture) {
            gpu_.vkCmdCopyBufferToImage(commands_, buffer.buffer, texture.image, layout, 1, &region);
        } else {
            gpu_.vkCmdCopyImageToBuffer(commands_, texture.image, layout, buffer.buffer, 1, &region);
        }
        return_to_rest(copy.level, layout);
        texture_barriers();
    }

    void encode(const MakeMips& command) {
        constexpr auto source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
        constexpr VkImageAspectFlags color = VK_IMAGE_ASPECT_COLOR_BIT;
        const VulkanTexture& texture = of(command.texture);
        const TextureDesc& desc = texture.desc;
        const auto corner = [&](std::uint32_t mip) {
            const Size size = mip_size(desc.size, mip);
            return VkOffset3D{static_cast<std::int32_t>(size.width), static_cast<std::int32_t>(size.height), 1};
        };
        transition(texture, {color, 0, 1, 0, desc.layers}, texture.rest, source);
        transition(texture, {color, 1, desc.mips - 1, 0, desc.layers}, VK_IMAGE_LAYOUT_UNDEFINED, target);
        texture_barriers();
        for (std::uint32_t mip = 1; mip < desc.mips; ++mip) {
            const VkImageBlit blit{{color, mip - 1, 0, desc.layers},
                                   {{}, corner(mip - 1)},
                                   {color, mip, 0, desc.layers},
                                   {{}, corner(mip)}};
            gpu_.vkCmdBlitImage(commands_, texture.image, source, texture.image, target, 1, &blit, VK_FILTER_LINEAR);
            transition(texture, {color, mip, 1, 0, desc.layers}, target, source);
            texture_barriers();
        }
        transition(texture, {color, 0, desc.mips, 0, desc.layers}, source, texture.rest);
        texture_barriers();
    }

    void encode(const BeginPass& pass) {
        const PassDesc& desc = pass.desc;
        barrier();
        leave_rest(pass.color, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, desc.color_load == Load::Keep);
        leave_rest(pass.resolve, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, false);
        leave_rest(pass.depth, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, desc.depth_load == Load::Keep);
        texture_barriers();

        VkRenderingAttachmentInfo color = attachment(pass.color, desc.color_load, desc.store_color);
        const bool integers = pass.color.texture && holds_integers(pass.color.texture->desc.format);
        for (std::size_t at = 0; at < desc.clear_color.size(); ++at) {
            if (integers) {
                color.clearValue.color.uint32[at] = static_cast<std::uint32_t>(std::max(desc.clear_color[at], 0.0f));
            } else {
                color.clearValue.color.float32[at] = desc.clear_color[at];
            }
        }
        if (pass.resolve.texture) {
            color.resolveMode = integers ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT : VK_RESOLVE_MODE_AVERAGE_BIT;
            color.resolveImageView = view_of(pass.resolve);
            color.resolveImageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;
        }
        VkRenderingAttachmentInfo depth = attachment(pass.depth, desc.depth_load, desc.store_depth);
        depth.clearValue.depthStencil = {std::clamp(desc.clear_depth, 0.0f, 1.0f), 0};
        const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                        .renderArea = {{}, {pass.size.width, pass.size.height}},
                                        .layerCount = 1,
                                        .colorAttachmentCount = pass.color.texture ? 1u : 0u,
                                        .pColorAttachments = &color,
                                        .pDepthAttachment = pass.depth.texture ? &depth : nullptr};
        gpu_.vkCmdBeginRendering(commands_, &rendering);
        const Rect whole{0, 0, pass.size.width, pass.size.height};
        encode(SetViewport{whole});
        encode(SetScissor{whole});
    }

    void encode(const EndPass&) {
        gpu_.vkCmdEndRendering(commands_);
        for (const Level& level : {bound_.pass->color, bound_.pass->resolve, bound_.pass->depth}) {
            return_to_rest(level, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
        }
        texture_barriers();
    }

    void encode(const SetViewport& command) {
        const auto [x, y, width, height] = command.rect;
        const VkViewport viewport{
            static_cast<float>(x), static_cast<float>(y), static_cast<float>(width), static_cast<float>(height), 0, 1};
        gpu_.vkCmdSetViewport(commands_, 0, 1, &viewport);
    }

    void encode(const SetScissor& command) {
        const VkRect2D rect{{command.rect.x, command.rect.y}, {command.rect.width, command.rect.height}};
        gpu_.vkCmdSetScissor(commands_, 0, 1, &rect);
    }

    // State reaches Vulkan only when a draw or a dispatch needs it.
    void encode(const SetPipeline&) { pipeline_changed_ = slots_changed_ = push_changed_ = vertices_changed_ = true; }
    void encode(const Bind&) { slots_changed_ = true; }
    void encode(const Push&) { push_changed_ = true; }
    void encode(const SetVertices&) { vertices_changed_ = true; }
    void encode(const SetIndices&) { indices_changed_ = true; }

    void push_slots(const VulkanPipeline& pipeline, VkPipelineBindPoint point) {
        std::array<VkWriteDescriptorSet, max_slots> writes;
        std::array<VkDescriptorBufferInfo, max_slots> buffers;
        std::array<VkDescriptorImageInfo, max_slots> images;
        std::uint32_t count = 0;
        for (const Slot& slot : pipeline.needs.slots) {
            const Bind& bind = bound_.slots[slot.index];
            writes[count] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                             .dstBinding = slot.index,
                             .descriptorCount = 1,
                             .descriptorType = to_vulkan(slot.kind)};
            if (slot.is_texture()) {
                const VulkanTexture& texture = of(bind.texture);
                images[count] = {static_cast<VulkanSampler*>(bind.sampler)->sampler,
                                 slot.kind == SlotKind::Texture ? texture.first_layer : texture.all_layers,
                                 texture.rest};
                writes[count].pImageInfo = &images[count];
            } else {
                const std::uint64_t most = slot.kind == SlotKind::Uniform ? max_uniform_bytes : bind.bytes.size;
                buffers[count] = {of(bind.bytes).buffer, bind.bytes.offset, std::min(bind.bytes.size, most)};
                writes[count].pBufferInfo = &buffers[count];
            }
            ++count;
        }
        if (count > 0) gpu_.vkCmdPushDescriptorSetKHR(commands_, point, pipeline.layout, 0, count, writes.data());
    }

    void apply_state(VkPipelineBindPoint point) {
        const auto& pipeline = static_cast<const VulkanPipeline&>(*bound_.pipeline);
        if (std::exchange(pipeline_changed_, false)) gpu_.vkCmdBindPipeline(commands_, point, pipeline.pipeline);
        if (std::exchange(slots_changed_, false)) push_slots(pipeline, point);
        if (std::exchange(push_changed_, false)) {
            gpu_.vkCmdPushConstants(commands_, pipeline.layout, pipeline.stages, 0, max_push_bytes,
                                    bound_.push.bytes.data());
        }
        if (!std::exchange(vertices_changed_, false)) return;
        for (std::uint32_t index = 0; index < pipeline.needs.vertices.size(); ++index) {
            const Bytes& bytes = bound_.vertices[index];
            if (pipeline.needs.vertices[index].extent == 0) continue;
            gpu_.vkCmdBindVertexBuffers(commands_, index, 1, &of(bytes).buffer, &bytes.offset);
        }
    }

    void encode(const DrawCall& call) {
        const Draw& draw = call.draw;
        if (draw.count == 0 || draw.instances == 0) return;
        apply_state(VK_PIPELINE_BIND_POINT_GRAPHICS);
        if (!call.indexed) {
            gpu_.vkCmdDraw(commands_, draw.count, draw.instances, draw.first, draw.first_instance);
            return;
        }
        if (std::exchange(indices_changed_, false)) {
            const auto& [bytes, type] = bound_.indices;
            gpu_.vkCmdBindIndexBuffer(commands_, of(bytes).buffer, bytes.offset,
                                      type == IndexType::Uint16 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
        }
        gpu_.vkCmdDrawIndexed(commands_, draw.count, draw.instances, draw.first, draw.vertex_offset,
                              draw.first_instance);
    }

    void encode(const Dispatch& dispatch) {
        const auto [x, y, z] = dispatch.groups;
        if (x == 0 || y == 0 || z == 0) return;
        barrier();
        apply_state(VK_PIPELINE_BIND_POINT_COMPUTE);
        gpu_.vkCmdDispatch(commands_, x, y, z);
    }

    const Gpu& gpu_;
    VkCommandBuffer commands_;
    std::uint64_t& stretch_;
    bool only_copies_ = false;
    std::array<VkImageMemoryBarrier2, 3> transitions_{};
    std::uint32_t transition_count_ = 0;
    Bound bound_;
    bool pipeline_changed_ = false;
    bool slots_changed_ = false;
    bool push_changed_ = false;
    bool vertices_changed_ = false;
    bool indices_changed_ = false;
};

} // namespace

void encode(const Gpu& gpu, const Submission& submission, VkCommandBuffer commands, std::uint64_t& stretch) {
    Encoder(gpu, commands, stretch).run(submission);
}

} // namespace orrery::rhi::vulkan
