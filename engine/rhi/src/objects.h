#pragma once

#include <orrery/core/result.h>
#include <orrery/rhi/device.h>

#include <atomic>

namespace orrery::rhi::detail {

/// A token value for each queue.
using Clock = std::array<std::uint64_t, queue_count>;

constexpr std::size_t index_of(Queue queue) {
    return static_cast<std::size_t>(queue);
}

constexpr std::string_view name_of(Queue queue) {
    return std::array<std::string_view, queue_count>{"graphics", "compute", "transfer"}[index_of(queue)];
}

/// What a handle names. The handle's slot and each list that names it share ownership, which is all there is to
/// deferred destruction. Back ends derive from the four kinds.
struct Object {
    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    virtual ~Object() {
        // Release: pairs with Device::live, so that a thread that sees the count fall sees what came before.
        if (census) census->fetch_sub(1, std::memory_order_release);
    }

    std::string label; ///< As in "buffer 3v0 'joints'".
    std::atomic<std::size_t>* census = nullptr;

    /// The list that named it last, and where among its uses, so that a list holds it once.
    std::uint64_t listed_in = 0;
    std::size_t listed_at = 0;

    Clock last_use{};
    Token last_write;
    /// A texture that no submission has used. Its first use gives it a layout, and so is a write.
    bool fresh = false;
    bool of_window = false;
};

struct BufferObject : Object {
    Buffer handle;
    std::uint64_t size = 0;
    std::byte* mapped = nullptr;
};

struct TextureObject : Object {
    Texture handle;
    TextureDesc desc; ///< Without its name.
    bool readable = true;
    bool can_make_mips = true;
};

struct SamplerObject : Object {};

enum class SlotKind : std::uint8_t { Uniform, Storage, Texture, TextureArray };

struct Slot {
    std::uint32_t index = 0;
    SlotKind kind = SlotKind::Uniform;
    bool written = false;
    bool in_vertex = false;
    bool in_fragment = false;

    bool is_texture() const { return kind == SlotKind::Texture || kind == SlotKind::TextureArray; }
};

/// What a draw or a dispatch must supply.
struct PipelineNeeds {
    struct Vertices {
        VertexBuffer layout;
        std::uint64_t extent = 0; ///< Where the last attribute of an element ends. Zero if none reads this buffer.
    };

    bool compute = false;
    bool unknown_slots = false; ///< The shaders are empty, so whatever is bound counts as read.
    std::vector<Slot> slots;    ///< In order of index.
    std::vector<Vertices> vertices;
    Format color_format = Format::None;
    Format depth_format = Format::None;
    std::uint32_t samples = 1;
};

struct PipelineObject : Object {
    std::string name;
    PipelineNeeds needs;
};

std::uint64_t level_bytes(const TextureDesc& desc, std::uint32_t mip);

// The checks of descriptions, which both back ends rely on. Errors give the cause only.
Result<> check(const TextureDesc& desc, const DeviceInfo& info);
Result<PipelineNeeds> needs_of(const GraphicsPipelineDesc& desc, const DeviceInfo& info, bool allow_empty);
Result<PipelineNeeds> needs_of(const ComputePipelineDesc& desc, bool allow_empty);

} // namespace orrery::rhi::detail
