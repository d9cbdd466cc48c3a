#pragma once

#include "resources.h"

namespace orrery::rhi::vulkan {

/// The window's pictures. A change of size or of vsync makes a new chain, and the old one goes when it is out of use.
class Swapchain {
public:
    explicit Swapchain(Gpu& gpu);
    Swapchain(const Swapchain&) = delete;
    Swapchain& operator=(const Swapchain&) = delete;
    /// The device must be idle.
    ~Swapchain();

    Result<Format> choose_format();
    Result<std::shared_ptr<TextureObject>> acquire(Size size, bool vsync);

    /// What the first submission after `acquire` that uses the picture must wait for, and otherwise null.
    VkSemaphore arrival() const;
    /// What the submission before `present` must signal.
    VkSemaphore drawn() const;
    /// Notes a graphics submission that used the picture.
    void used_by(std::uint64_t value);
    Result<> present();

private:
    struct Chain;
    struct Arrival {
        VkSemaphore semaphore = nullptr;
        std::uint64_t free_after = 0;
    };

    /// Leaves no chain, or an outdated one, if the window has no area.
    Result<> rebuild(Size size, bool vsync);

    Gpu& gpu_;
    Format format_ = Format::None;
    std::unique_ptr<Chain> chain_;
    std::vector<std::unique_ptr<Chain>> retired_;
    std::vector<Arrival> arrivals_;
    std::optional<std::size_t> awaited_; ///< Into `arrivals_`.
    std::uint32_t picture_ = 0;
};

} // namespace orrery::rhi::vulkan
