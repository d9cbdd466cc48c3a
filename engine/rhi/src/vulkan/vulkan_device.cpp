#include "swapchain.h"

#include <algorithm>
#include <format>
#include <limits>

namespace orrery::rhi {
namespace vulkan {
namespace {

/// A command buffer with a pool of its own, since resetting a whole pool is the cheap way.
struct Commands {
    VkCommandPool pool = nullptr;
    VkCommandBuffer buffer = nullptr;
    std::uint64_t free_after = 0;
};

VkSemaphoreSubmitInfo signal_of(VkSemaphore semaphore, std::uint64_t value = 0) {
    return {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, value, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

class VulkanBackend final : public Backend {
public:
    ~VulkanBackend() override {
        for (const auto& queue : commands_) {
            for (const Commands& each : queue) gpu_.vkDestroyCommandPool(gpu_.device, each.pool, nullptr);
        }
    }

    Result<> open(const DeviceOptions& options, Drivers drivers) {
        Result<> result = gpu_.open_instance(options, drivers);
        if (result) result = gpu_.open_device(options, info);
        if (!result || !gpu_.surface) return result;
        const Result<Format> format = swapchain_.choose_format();
        if (!format) return format.error();
        info.window_format = *format;
        return {};
    }

    Result<std::shared_ptr<BufferObject>> create(const BufferDesc& desc) override {
        return make<BufferObject, VulkanBuffer>(desc);
    }
    Result<std::shared_ptr<TextureObject>> create(const TextureDesc& desc) override {
        return make<TextureObject, VulkanTexture>(desc);
    }
    Result<std::shared_ptr<SamplerObject>> create(const SamplerDesc& desc) override {
        return make<SamplerObject, VulkanSampler>(desc);
    }
    Result<std::shared_ptr<PipelineObject>> create(const GraphicsPipelineDesc& desc,
                                                   const PipelineNeeds& needs) override {
        return make<PipelineObject, VulkanPipeline>(desc, needs);
    }
    Result<std::shared_ptr<PipelineObject>> create(const ComputePipelineDesc& desc,
                                                   const PipelineNeeds& needs) override {
        return make<PipelineObject, VulkanPipeline>(desc, needs);
    }

    Result<> submit(const Submission& submission) override {
        const Result<Commands*> commands = record(submission);
        if (!commands) return commands.error();

        const Lane& lane = gpu_.lanes[index_of(submission.token.queue)];
        std::array<VkSemaphoreSubmitInfo, queue_count + 1> waits{};
        std::uint32_t wait_count = 0;
        for (std::size_t queue = 0; queue < queue_count; ++queue) {
            const std::uint64_t value = submission.waits[queue];
            if (value > 0) waits[wait_count++] = signal_of(gpu_.lanes[queue].timeline, value);
        }
        const bool uses_window =
            std::ranges::any_of(submission.uses, [](const Use& use) { return use.accessed && use.object->of_window; });
        if (uses_window && swapchain_.arrival()) waits[wait_count++] = signal_of(swapchain_.arrival());
        const std::array signals{signal_of(lane.timeline, submission.token.value),
                                 signal_of(submission.presents ? swapchain_.drawn() : nullptr)};
        const VkCommandBufferSubmitInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                               .commandBuffer = (*commands)->buffer};
        const VkSubmitInfo2 submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                   .waitSemaphoreInfoCount = wait_count,
                                   .pWaitSemaphoreInfos = waits.data(),
                                   .commandBufferInfoCount = 1,
                                   .pCommandBufferInfos = &buffer,
                                   .signalSemaphoreInfoCount = submission.presents ? 2u : 1u,
                                   .pSignalSemaphoreInfos = signals.data()};
        if (auto sent = gpu_.check(gpu_.vkQueueSubmit2(lane.queue, 1, &submit, nullptr)); !sent) return sent;
        (*commands)->free_after = submission.token.value;
        if (uses_window) swapchain_.used_by(submission.token.value);
        return {};
    }

    std::uint64_t progress(Queue queue) override { return gpu_.progress(queue); }

    Result<> wait(Token token) override {
        if (token.value == 0) return {};
        const VkSemaphoreWaitInfo wait{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                       .semaphoreCount = 1,
                                       .pSemaphores = &gpu_.lanes[index_of(token.queue)].timeline,
                                       .pValues = &token.value};
        return gpu_.check(gpu_.vkWaitSemaphores(gpu_.device, &wait, std::numeric_limits<std::uint64_t>::max()));
    }

    void finish() override { gpu_.vkDeviceWaitIdle(gpu_.device); }
    bool lost() const override { return gpu_.lost; }

    Result<std::shared_ptr<TextureObject>> acquire(Size size, bool vsync) override {
        return swapchain_.acquire(size, vsync);
    }
    Result<> present() override { return swapchain_.present(); }

    void note_mistake(std::string_view message) override {
        if (gpu_.messenger) gpu_.on_message(message);
    }

private:
    template <class Base, class Derived, class... Arguments>
    Result<std::shared_ptr<Base>> make(const Arguments&... arguments) {
        auto object = std::make_shared<Derived>(gpu_);
        if (const Result<> made = object->create(arguments...); !made) return made.error();
        return object;
    }

    Result<Commands*> free_commands(Queue queue) {
        std::vector<Commands>& all = commands_[index_of(queue)];
        const std::uint64_t done = gpu_.progress(queue);
        if (gpu_.lost) return device_lost();
        const auto free = std::ranges::find_if(all, [&](const Commands& each) { return each.free_after <= done; });
        Commands& commands = free == all.end() ? all.emplace_back() : *free;
        const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                           .queueFamilyIndex = gpu_.lanes[index_of(queue)].family};
        Result<> result =
            gpu_.check(commands.pool ? gpu_.vkResetCommandPool(gpu_.device, commands.pool, 0)
                                     : gpu_.vkCreateCommandPool(gpu_.device, &pool, nullptr, &commands.pool));
        if (result && !commands.buffer) {
            const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                     .commandPool = commands.pool,
                                                     .commandBufferCount = 1};
            result = gpu_.check(gpu_.vkAllocateCommandBuffers(gpu_.device, &buffer, &commands.buffer));
        }
        if (!result) return result.error();
        return &commands;
    }

    Result<Commands*> record(const Submission& submission) {
        Result<Commands*> commands = free_commands(submission.token.queue);
        if (!commands) return commands;
        VkCommandBuffer buffer = (*commands)->buffer;
        const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                             .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        if (const Result<> begun = gpu_.check(gpu_.vkBeginCommandBuffer(buffer, &begin)); !begun) return begun.error();
        encode(gpu_, submission, buffer, stretch_);
        if (const Result<> ended = gpu_.check(gpu_.vkEndCommandBuffer(buffer)); !ended) return ended.error();
        return commands;
    }

    Gpu gpu_;
    Swapchain swapchain_{gpu_};
    std::array<std::vector<Commands>, queue_count> commands_;
    std::uint64_t stretch_ = 0;
};

} // namespace
} // namespace vulkan

Result<std::unique_ptr<Device>> create_vulkan_device(const DeviceOptions& options) {
    using vulkan::Drivers;
    if (const Result<> ready = vulkan::Instance::prepare(options); !ready) return ready.error();
    // The bundled lavapipe gets an instance of its own, so a machine with a GPU never loads it. Where software is
    // wanted it comes first, because its version is known.
    std::vector<Drivers> order{Drivers::System};
    if (!vulkan::user_chose_drivers()) order.insert(options.software ? order.begin() : order.end(), Drivers::Bundled);
    std::string causes;
    for (const Drivers drivers : order) {
        auto backend = std::make_unique<vulkan::VulkanBackend>();
        const Result<> opened = backend->open(options, drivers);
        if (opened) return std::make_unique<Device>(std::move(backend));
        const char* source = drivers == Drivers::Bundled    ? "lavapipe"
                             : vulkan::user_chose_drivers() ? "the drivers chosen by VK_ variables"
                                                            : "the system's drivers";
        causes += std::format("{}{}: {}", causes.empty() ? "" : "; ", source, opened.error().message);
    }
    return Error{std::format("no Vulkan 1.3 device can be used ({}). Install your GPU's Vulkan driver, or lavapipe to "
                             "draw without a GPU (mesa-vulkan-drivers on Debian and Ubuntu)",
                             causes)};
}

} // namespace orrery::rhi
