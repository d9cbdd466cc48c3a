#pragma once

#include <orrery/core/result.h>
#include <orrery/rhi/command_list.h>

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>

namespace orrery::rhi {

namespace detail {
class Backend;
}

struct DeviceOptions {
    /// Turns on Vulkan's validation layer, with synchronisation validation. Fails if the layer is not installed.
    /// May set `VK_ADD_LAYER_PATH`, once in a process, so no other thread should be reading the environment.
    bool validate = false;
    /// With `validate`, receives the layer's warnings and errors and each misuse of the device, on any thread. Without
    /// a function they go to standard error.
    std::function<void(std::string_view message)> on_message;
    /// Uses a driver that runs on the CPU, even if there is a GPU.
    bool software = false;

    /// For a window: the extensions that its system needs, and a function that makes a `VkSurfaceKHR` for a
    /// `VkInstance`. `create_vulkan_device` calls it, and again if it falls back to lavapipe. The device owns the
    /// surface, and the window must outlive the device.
    std::vector<std::string> instance_extensions;
    std::function<Result<std::uint64_t>(void* instance)> create_surface;
};

struct DeviceInfo {
    std::string name;
    bool software = false;
    bool separate_compute = false; ///< Whether compute lists have a hardware queue of their own.
    bool separate_transfer = false;
    bool depth_clamp = false;
    std::uint32_t max_texture_size = 0;
    std::uint32_t max_texture_layers = 0;
    std::uint32_t sample_counts = 1;     ///< The counts that targets can have, or-ed together. 1 and 4 always are.
    std::uint64_t max_storage_bytes = 0; ///< Of one binding.
    Format window_format = Format::None; ///< Of the textures from `acquire`. It is sRGB. None without a window.
};

/// Objects that exist, including those that are destroyed and wait for their last use to complete.
struct LiveObjects {
    std::size_t buffers = 0;
    std::size_t textures = 0;
    std::size_t samplers = 0;
    std::size_t pipelines = 0;

    friend bool operator==(const LiveObjects&, const LiveObjects&) = default;
};

/// A GPU, or a stand-in for one. It is used by one thread at a time. Its destructor waits for what was submitted, and
/// frees every object. Lack of memory and the loss of the device are errors; a lost device stays lost.
class Device {
public:
    explicit Device(std::unique_ptr<detail::Backend> backend);
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device();

    const DeviceInfo& info() const;

    /// Each fails on a description that the device cannot meet, for lack of memory, or on a lost device.
    Result<Buffer> create_buffer(const BufferDesc& desc);
    Result<Texture> create_texture(const TextureDesc& desc);
    Result<Sampler> create_sampler(const SamplerDesc& desc);
    Result<Pipeline> create_graphics_pipeline(const GraphicsPipelineDesc& desc);
    Result<Pipeline> create_compute_pipeline(const ComputePipelineDesc& desc);

    /// The memory of an upload or readback buffer, until it is destroyed. Empty for any other handle. Touch only bytes
    /// that no incomplete submission uses. No flush is needed.
    std::span<std::byte> mapped(Buffer buffer);

    /// The handle is stale at once. The object is freed when the last list that names it completes. Never waits.
    /// A null handle is ignored.
    void destroy(Buffer buffer);
    void destroy(Texture texture);
    void destroy(Sampler sampler);
    void destroy(Pipeline pipeline);

    /// Several lists may be open at once.
    [[nodiscard]] CommandList begin(Queue queue = Queue::Graphics);
    /// Runs the list after the earlier ones of its queue, and after `waits`. If it writes what another queue used, or
    /// reads what another queue wrote, that use must be covered by `waits`, by an earlier wait of this queue, or have
    /// been seen to complete. On failure nothing runs.
    Result<Token> submit(CommandList list, std::span<const Token> waits = {});
    Result<Token> submit(CommandList list, std::initializer_list<Token> waits) {
        return submit(std::move(list), std::span(waits.begin(), waits.size()));
    }

    /// Never waits. Everything is complete on a lost device.
    bool completed(Token token);
    Result<> wait(Token token);
    /// Frees what completed lists kept alive. `begin`, `submit` and `wait` do so too.
    void collect();

    /// The window's next picture, to be a target of graphics lists until `present`, which makes the handle stale.
    /// `size` is the window's, in pixels; `size_of` gives the picture's, which can differ during a resize. A null
    /// handle means that there is nothing to draw on now, as when the size is 0. May wait for the display. Until
    /// `present`, another call gives the same picture.
    Result<Texture> acquire(Size size, bool vsync = true);
    /// Shows the acquired picture after the graphics lists submitted so far.
    Result<> present();

    /// Zero if the handle is stale.
    Size size_of(Texture texture) const;
    /// Safe on any thread. Leaves out the device's own staging buffers and the window's pictures.
    LiveObjects live() const;

protected:
    detail::Backend& backend() const;

private:
    std::unique_ptr<detail::DeviceState> state_;
};

/// Opens the best Vulkan 1.3 device: a GPU if there is one, and otherwise lavapipe. If there is neither, or Orrery was
/// built without Vulkan, the error says what to install.
Result<std::unique_ptr<Device>> create_vulkan_device(const DeviceOptions& options = {});

/// The Vulkan loader's `vkGetInstanceProcAddr`, for a window library that would otherwise look for a loader of its
/// own. The loader stays loaded.
using VulkanFunction = void (*)();
Result<VulkanFunction> vulkan_entry_point();

} // namespace orrery::rhi
