#pragma once

#include <orrery/core/handle.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

/// The graphics interface. Conventions are Vulkan's: clip space has y down and depth from 0 to 1, and row 0 of a
/// texture is its top.
namespace orrery::rhi {

using Buffer = Handle<struct BufferTag>;
using Texture = Handle<struct TextureTag>;
using Sampler = Handle<struct SamplerTag>;
using Pipeline = Handle<struct PipelineTag>;

/// Shaders declare their resources in set 0, at bindings below this.
inline constexpr std::uint32_t max_slots = 24;
inline constexpr std::uint32_t max_push_bytes = 128;
inline constexpr std::uint32_t max_vertex_buffers = 8;
/// Uniform and storage buffers are bound at multiples of this, which suits every device.
inline constexpr std::uint64_t bind_alignment = 256;
/// The largest uniform block. A longer range may be bound to one.
inline constexpr std::uint64_t max_uniform_bytes = 16'384;

/// Graphics lists can do everything, compute lists can dispatch and copy, and transfer lists can copy.
enum class Queue : std::uint8_t { Graphics, Compute, Transfer };
inline constexpr std::size_t queue_count = 3;

/// Stands for a submission, and all before it on its queue. The default token is complete.
struct Token {
    Queue queue = Queue::Graphics;
    std::uint64_t value = 0;

    friend bool operator==(Token, Token) = default;
};

struct Size {
    std::uint32_t width = 0;
    std::uint32_t height = 0;

    friend bool operator==(Size, Size) = default;
};

struct Rect {
    std::int32_t x = 0;
    std::int32_t y = 0;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
};

/// Of texels and of vertex attributes.
enum class Format : std::uint8_t {
    None,
    R8,
    Rg8,
    Rgba8,
    Rgba8Srgb,
    Bgra8,
    Bgra8Srgb,
    Rgba8Uint,
    Rgba16,
    Rgba16Uint,
    Rg16Float,
    Rgba16Float,
    R32Uint,
    Rgba32Uint,
    R32Float,
    Rg32Float,
    Rgb32Float, ///< For vertices only.
    Rgba32Float,
    Depth16,
    Depth32,
};

std::uint32_t bytes_per_texel(Format format);
constexpr bool is_depth(Format format) {
    return format == Format::Depth16 || format == Format::Depth32;
}
/// The number of levels down to one texel.
std::uint32_t full_mip_count(Size size);
Size mip_size(Size size, std::uint32_t mip);

enum class Memory : std::uint8_t {
    Device,   ///< Fastest for shaders. Filled by uploads, copies and dispatches.
    Upload,   ///< Mapped, for the CPU to write.
    Readback, ///< Mapped, for the CPU to read.
};

/// Any buffer can serve for vertices, indices, uniforms, storage and copies. Its first contents are undefined.
struct BufferDesc {
    std::uint64_t size = 0;
    Memory memory = Memory::Device;
    std::string_view name; ///< For messages. Copied, as is everything that a description points to.
};

struct BufferRange {
    static constexpr std::uint64_t rest = ~std::uint64_t{0};

    BufferRange(Buffer whole = {}, std::uint64_t first = 0, std::uint64_t bytes = rest)
        : buffer(whole), offset(first), size(bytes) {}

    Buffer buffer;
    std::uint64_t offset;
    std::uint64_t size;
};

/// Any texture with one sample can be sampled and copied. Its first contents are undefined.
struct TextureDesc {
    Size size;
    Format format = Format::Rgba8Srgb;
    std::uint32_t mips = 1;
    std::uint32_t layers = 1; ///< Shaders see a `sampler2DArray` if they declare one, and otherwise layer 0.
    std::uint32_t samples = 1;
    bool target = false; ///< Whether passes draw or resolve into it.
    std::string_view name;
};

/// One picture in a texture.
struct TextureLevel {
    TextureLevel(Texture whole = {}, std::uint32_t mip_level = 0, std::uint32_t array_layer = 0)
        : texture(whole), mip(mip_level), layer(array_layer) {}

    Texture texture;
    std::uint32_t mip;
    std::uint32_t layer;
};

enum class Filter : std::uint8_t { Nearest, Linear };
enum class Wrap : std::uint8_t { Repeat, Mirror, Clamp, BorderZero, BorderOne };
enum class Compare : std::uint8_t { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always };

struct SamplerDesc {
    Filter magnify = Filter::Linear;
    Filter minify = Filter::Linear;
    std::optional<Filter> mip = Filter::Linear; ///< Without one, only level 0 is read.
    Wrap wrap_u = Wrap::Repeat;
    Wrap wrap_v = Wrap::Repeat;
    float anisotropy = 1;           ///< Clamped to what the device offers.
    std::optional<Compare> compare; ///< For shadow samplers.
};

/// SPIR-V with an entry point `main`, as `orrery_shaders` embeds it. Its bindings are read from it.
using Shader = std::span<const std::uint32_t>;

enum class Topology : std::uint8_t { Points, Lines, LineStrip, Triangles, TriangleStrip, TriangleFan };
enum class Cull : std::uint8_t { None, Back, Front };
/// As seen in the finished picture.
enum class FrontFace : std::uint8_t { CounterClockwise, Clockwise };
enum class Blend : std::uint8_t { None, Alpha, Premultiplied, Add };
enum class IndexType : std::uint8_t { Uint16, Uint32 };

struct VertexBuffer {
    std::uint32_t stride = 0;
    bool per_instance = false;
};

struct VertexAttribute {
    std::uint32_t location = 0;
    Format format = Format::None;
    std::uint32_t offset = 0;
    std::uint32_t buffer = 0; ///< An index into `vertex_buffers`.
};

struct DepthBias {
    float constant = 0;
    float slope = 0;
};

struct GraphicsPipelineDesc {
    Shader vertex;
    Shader fragment;                      ///< May be empty if there is no colour target.
    std::vector<std::uint32_t> constants; ///< The bits of the specialisation constants, by `constant_id`.
    std::vector<VertexBuffer> vertex_buffers;
    std::vector<VertexAttribute> attributes;
    Topology topology = Topology::Triangles;
    Cull cull = Cull::None;
    FrontFace front_face = FrontFace::CounterClockwise;
    Blend blend = Blend::None;
    bool alpha_to_coverage = false;
    Compare depth_compare = Compare::Always; ///< `Greater` with a clear to 0 gives reversed depth.
    bool depth_write = false;
    bool depth_clamp = false; ///< Clamps depth instead of clipping, if `DeviceInfo::depth_clamp`.
    DepthBias depth_bias;
    /// The formats and samples of the passes that it is used in.
    Format color_format = Format::None;
    Format depth_format = Format::None;
    std::uint32_t samples = 1;
    std::string_view name;
};

struct ComputePipelineDesc {
    Shader shader;
    std::vector<std::uint32_t> constants;
    std::string_view name;
};

enum class Load : std::uint8_t { Clear, Keep, Discard };

/// A pass draws into a colour target, a depth target or both, of one size.
struct PassDesc {
    TextureLevel color;
    Load color_load = Load::Clear;
    std::array<float, 4> clear_color{};
    TextureLevel resolve; ///< Receives the average of a multisampled `color` when the pass ends.
    bool store_color = true;
    TextureLevel depth;
    Load depth_load = Load::Clear;
    float clear_depth = 0;
    bool store_depth = true;
};

struct Draw {
    std::uint32_t count = 0; ///< Of vertices, or of indices.
    std::uint32_t instances = 1;
    std::uint32_t first = 0;        ///< The first vertex, or index.
    std::int32_t vertex_offset = 0; ///< Added to each index.
    std::uint32_t first_instance = 0;
};

} // namespace orrery::rhi
