#pragma once

#include <orrery/rhi/types.h>

#include <cstddef>
#include <type_traits>

namespace orrery::rhi {

namespace detail {
class Recording;
struct DeviceState;
} // namespace detail

/// Records work for one queue, on the device's thread. Commands take effect in order: barriers and image layouts are
/// the device's business. The first mistake is remembered, and makes `Device::submit` fail without running anything.
///
/// A list keeps what it names alive, so an object may be destroyed as soon as its last use is recorded. A list that is
/// dropped without being submitted does nothing. It must not outlive its device.
class CommandList {
public:
    CommandList(CommandList&& other) noexcept;
    CommandList& operator=(CommandList&& other) noexcept;
    ~CommandList();

    // Outside passes. Texels are packed in rows from the top, a whole level at a time.

    /// Copies `bytes` now, and writes them to the start of `to` when the list runs.
    void upload(BufferRange to, std::span<const std::byte> bytes);
    void upload(TextureLevel to, std::span<const std::byte> texels);
    /// Copies all of `from` to the start of `to`.
    void copy(BufferRange from, BufferRange to);
    void copy(BufferRange from, TextureLevel to);
    void copy(TextureLevel from, BufferRange to);
    /// Fills the other levels of every layer from level 0. For graphics lists.
    void generate_mips(Texture texture);
    void dispatch(std::uint32_t groups_x, std::uint32_t groups_y = 1, std::uint32_t groups_z = 1);

    // Anywhere. Each lasts until it is replaced or the list ends, across passes and pipelines.

    void set_pipeline(Pipeline pipeline);
    /// For the uniform or storage block at `layout(binding = slot)`. Storage that is not `readonly` counts as written,
    /// which only compute shaders may do.
    void bind(std::uint32_t slot, BufferRange range);
    void bind(std::uint32_t slot, Texture texture, Sampler sampler);
    void set_vertices(std::uint32_t index, BufferRange range);
    void set_indices(BufferRange range, IndexType type = IndexType::Uint32);
    /// Sets the push constants of every stage.
    void push_bytes(std::span<const std::byte> bytes);
    template <class T>
    void push(const T& constants) {
        static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= max_push_bytes,
                      "push constants are plain data of at most 128 bytes");
        push_bytes(std::as_bytes(std::span(&constants, 1)));
    }

    // Passes, in graphics lists.

    /// Sets the viewport and the scissor to the whole target.
    void begin_pass(const PassDesc& pass);
    void set_viewport(Rect rect);
    /// Clipped to the target.
    void set_scissor(Rect rect);
    void draw(const Draw& draw);
    void draw_indexed(const Draw& draw);
    void end_pass();

private:
    friend class Device;

    CommandList(detail::DeviceState& device, Handle<CommandList> handle) : device_(&device), handle_(handle) {}
    detail::Recording& recording() const;

    detail::DeviceState* device_;
    Handle<CommandList> handle_;
};

} // namespace orrery::rhi
