#include "swapchain.h"

#include <algorithm>
#include <limits>

namespace orrery::rhi::vulkan {
namespace {

/// A hidden window may never give a picture back, and the caller must still be able to stop.
constexpr std::uint64_t acquire_nanoseconds = 250'000'000;

VkPresentModeKHR choose_mode(const Gpu& gpu, bool vsync) {
    const auto modes =
        enumerate<VkPresentModeKHR>(gpu.vkGetPhysicalDeviceSurfacePresentModesKHR, gpu.physical, gpu.surface);
    for (const VkPresentModeKHR mode : {VK_PRESENT_MODE_IMMEDIATE_KHR, VK_PRESENT_MODE_MAILBOX_KHR}) {
        if (!vsync && std::ranges::count(modes, mode) > 0) return mode;
    }
    return VK_PRESENT_MODE_FIFO_KHR;
}

} // namespace

struct Swapchain::Chain {
    explicit Chain(Gpu& owner) : gpu(owner) {}
    Chain(const Chain&) = delete;
    Chain& operator=(const Chain&) = delete;
    ~Chain() {
        pictures.clear();
        gpu.vkDestroySwapchainKHR(gpu.device, swapchain, nullptr);
        for (VkSemaphore semaphore : drawn) gpu.vkDestroySemaphore(gpu.device, semaphore, nullptr);
    }

    Gpu& gpu;
    VkSwapchainKHR swapchain = nullptr;
    Size asked;
    bool vsync = true;
    bool outdated = false;
    std::uint64_t last_use = 0;
    std::vector<std::shared_ptr<VulkanTexture>> pictures;
    /// One for each picture: only its return from the display shows that the semaphore is free again.
    std::vector<VkSemaphore> drawn;
};

Swapchain::Swapchain(Gpu& gpu) : gpu_(gpu) {}

Swapchain::~Swapchain() {
    if (awaited_) { // A picture was acquired and never used. Its semaphore cannot go while a signal is due.
        const VkSemaphoreSubmitInfo wait{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                         .semaphore = arrival(),
                                         .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
        const VkSubmitInfo2 submit{
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .waitSemaphoreInfoCount = 1, .pWaitSemaphoreInfos = &wait};
        gpu_.vkQueueSubmit2(gpu_.lanes[index_of(Queue::Graphics)].queue, 1, &submit, nullptr);
        gpu_.vkDeviceWaitIdle(gpu_.device);
    }
    for (const Arrival& each : arrivals_) gpu_.vkDestroySemaphore(gpu_.device, each.semaphore, nullptr);
}

Result<Format> Swapchain::choose_format() {
    for (const VkSurfaceFormatKHR offered :
         enumerate<VkSurfaceFormatKHR>(gpu_.vkGetPhysicalDeviceSurfaceFormatsKHR, gpu_.physical, gpu_.surface)) {
        for (const Format format : {Format::Bgra8Srgb, Format::Rgba8Srgb}) {
            if (offered.format == to_vulkan(format) && offered.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) {
                return format_ = format;
            }
        }
    }
    return Error{"the window offers no 8-bit sRGB format"};
}

Result<> Swapchain::rebuild(Size size, bool vsync) {
    VkSurfaceCapabilitiesKHR offered;
    Result<> result = gpu_.check(gpu_.vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu_.physical, gpu_.surface, &offered));
    if (!result) return result;
    VkExtent2D extent = offered.currentExtent;
    if (extent.width == std::numeric_limits<std::uint32_t>::max()) { // The window takes the chain's size.
        extent = {std::clamp(size.width, offered.minImageExtent.width, offered.maxImageExtent.width),
                  std::clamp(size.height, offered.minImageExtent.height, offered.maxImageExtent.height)};
    }
    if (chain_) chain_->outdated = true;
    if (extent.width == 0 || extent.height == 0) return {};

    const VkImageUsageFlags readable = offered.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    const VkCompositeAlphaFlagsKHR alphas = offered.supportedCompositeAlpha;
    const std::uint32_t count = offered.minImageCount + 1;
    const VkSwapchainCreateInfoKHR create{
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = gpu_.surface,
        .minImageCount = offered.maxImageCount > 0 ? std::min(count, offered.maxImageCount) : count,
        .imageFormat = to_vulkan(format_),
        .imageColorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
        .imageExtent = extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | readable,
        .preTransform = offered.currentTransform,
        .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(alphas & -alphas), // Opaque is the lowest bit.
        .presentMode = choose_mode(gpu_, vsync),
        .clipped = VK_TRUE,
        .oldSwapchain = chain_ ? chain_->swapchain : nullptr};
    auto chain = std::make_unique<Chain>(gpu_);
    const VkResult made = gpu_.vkCreateSwapchainKHR(gpu_.device, &create, nullptr, &chain->swapchain);
    if (chain_) retired_.push_back(std::move(chain_)); // Vulkan retires it even on failure.
    if (made == VK_ERROR_OUT_OF_DATE_KHR) return {};
    if (made != VK_SUCCESS) return gpu_.check(made);

    for (VkImage image : enumerate<VkImage>(gpu_.vkGetSwapchainImagesKHR, gpu_.device, chain->swapchain)) {
        VulkanTexture& picture = *chain->pictures.emplace_back(std::make_shared<VulkanTexture>(gpu_));
        picture.desc = {.size = {extent.width, extent.height}, .format = format_, .target = true};
        picture.image = image;
        picture.rest = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
        picture.readable = readable != 0;
        if (result) result = picture.create_views(false);
        if (result) result = gpu_.create_semaphore(chain->drawn.emplace_back());
    }
    chain->asked = size;
    chain->vsync = vsync;
    if (result) chain_ = std::move(chain);
    return result;
}

Result<std::shared_ptr<TextureObject>> Swapchain::acquire(Size size, bool vsync) {
    // Vulkan 1.3 does not tell when a presentation is over. The nearest sign is that the queue has finished work that
    // was submitted after it.
    const std::uint64_t progress = gpu_.progress(Queue::Graphics);
    std::erase_if(retired_, [&](const auto& chain) { return chain->last_use < progress; });

    auto free = std::ranges::find_if(arrivals_, [&](const Arrival& each) { return each.free_after <= progress; });
    if (free == arrivals_.end()) {
        VkSemaphore semaphore = nullptr;
        if (const Result<> made = gpu_.create_semaphore(semaphore); !made) return made.error();
        free = arrivals_.insert(free, {semaphore});
    }
    for (int attempt = 0; attempt < 2; ++attempt) {
        if (!chain_ || chain_->outdated || chain_->asked != size || chain_->vsync != vsync) {
            if (const Result<> rebuilt = rebuild(size, vsync); !rebuilt) return rebuilt.error();
            if (!chain_ || chain_->outdated) break;
        }
        const VkResult result = gpu_.vkAcquireNextImageKHR(gpu_.device, chain_->swapchain, acquire_nanoseconds,
                                                           free->semaphore, nullptr, &picture_);
        chain_->outdated = result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR;
        if (result == VK_ERROR_OUT_OF_DATE_KHR) continue;
        if (result == VK_TIMEOUT || result == VK_NOT_READY) break;
        if (const Result<> got = gpu_.check(result); !got) return got.error();
        awaited_ = free - arrivals_.begin();
        return chain_->pictures[picture_];
    }
    return nullptr;
}

VkSemaphore Swapchain::arrival() const {
    return awaited_ ? arrivals_[*awaited_].semaphore : nullptr;
}

VkSemaphore Swapchain::drawn() const {
    return chain_->drawn[picture_];
}

void Swapchain::used_by(std::uint64_t value) {
    if (awaited_) arrivals_[*std::exchange(awaited_, std::nullopt)].free_after = value;
    chain_->last_use = value;
}

Result<> Swapchain::present() {
    const VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                .waitSemaphoreCount = 1,
                                .pWaitSemaphores = &chain_->drawn[picture_],
                                .swapchainCount = 1,
                                .pSwapchains = &chain_->swapchain,
                                .pImageIndices = &picture_};
    const VkResult result = gpu_.vkQueuePresentKHR(gpu_.lanes[index_of(Queue::Graphics)].queue, &info);
    chain_->outdated |= result != VK_SUCCESS;
    if (result == VK_ERROR_OUT_OF_DATE_KHR) return {};
    if (const Result<> shown = gpu_.check(result); !shown) return Error{"cannot present: " + shown.error().message};
    return {};
}

} // namespace orrery::rhi::vulkan
