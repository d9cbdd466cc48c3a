#include "objects.h"
#include "spirv.h"

#include <algorithm>
#include <bit>
#include <format>

namespace orrery::rhi {

std::uint32_t bytes_per_texel(Format format) {
    using enum Format;
    switch (format) {
    case None: return 0;
    case R8: return 1;
    case Rg8:
    case Depth16: return 2;
    case Rgba16:
    case Rgba16Uint:
    case Rgba16Float:
    case Rg32Float: return 8;
    case Rgb32Float: return 12;
    case Rgba32Uint:
    case Rgba32Float: return 16;
    default: return 4;
    }
}

std::uint32_t full_mip_count(Size size) {
    return std::bit_width(std::max({size.width, size.height, 1u}));
}

Size mip_size(Size size, std::uint32_t mip) {
    mip = std::min(mip, 31u);
    return {std::max(size.width >> mip, 1u), std::max(size.height >> mip, 1u)};
}

namespace detail {
namespace {

// The least that Vulkan promises.
constexpr std::uint32_t most_attributes = 16;
constexpr std::uint32_t most_stride = 2048;

Result<> check_samples(std::uint32_t samples, const DeviceInfo& info) {
    if (std::has_single_bit(samples) && (samples & info.sample_counts)) return {};
    return Error{std::format("the device does not offer {} samples", samples)};
}

Result<> add_vertices(PipelineNeeds& needs, const GraphicsPipelineDesc& desc) {
    if (desc.vertex_buffers.size() > max_vertex_buffers) {
        return Error{std::format("it has more than {} vertex buffers", max_vertex_buffers)};
    }
    for (const VertexBuffer& layout : desc.vertex_buffers) {
        if (layout.stride > most_stride) return Error{std::format("a stride is above {}", most_stride)};
        needs.vertices.push_back({layout});
    }
    std::uint32_t taken = 0;
    for (const auto& [location, format, offset, buffer] : desc.attributes) {
        const auto fail = [at = location](std::string_view cause) {
            return Error{std::format("the attribute at location {} {}", at, cause)};
        };
        if (location >= most_attributes || offset >= most_stride) return fail("is out of range");
        if (taken >> location & 1) return fail("is given twice");
        if (buffer >= needs.vertices.size()) return fail("names a vertex buffer that the pipeline lacks");
        if (format == Format::None || is_depth(format)) return fail("has no vertex format");
        taken |= 1u << location;
        std::uint64_t& extent = needs.vertices[buffer].extent;
        extent = std::max<std::uint64_t>(extent, offset + bytes_per_texel(format));
    }
    return {};
}

} // namespace

std::uint64_t level_bytes(const TextureDesc& desc, std::uint32_t mip) {
    const Size size = mip_size(desc.size, mip);
    return std::uint64_t{size.width} * size.height * bytes_per_texel(desc.format);
}

Result<> check(const TextureDesc& desc, const DeviceInfo& info) {
    const auto [width, height] = desc.size;
    if (std::min(width, height) == 0 || std::max(width, height) > info.max_texture_size) {
        return Error{std::format("it is {}x{}, and a side has 1 to {} texels", width, height, info.max_texture_size)};
    }
    if (desc.format == Format::None || desc.format == Format::Rgb32Float) return Error{"its format is not for texels"};
    if (desc.mips == 0 || desc.mips > full_mip_count(desc.size)) {
        return Error{
            std::format("it has {} levels, and its size allows 1 to {}", desc.mips, full_mip_count(desc.size))};
    }
    if (desc.layers == 0 || desc.layers > info.max_texture_layers) {
        return Error{std::format("it has {} layers, not 1 to {}", desc.layers, info.max_texture_layers)};
    }
    if (desc.samples > 1 && (!desc.target || desc.mips > 1)) {
        return Error{"a multisampled texture must be a target with one level"};
    }
    return check_samples(desc.samples, info);
}

Result<PipelineNeeds> needs_of(const GraphicsPipelineDesc& desc, const DeviceInfo& info, bool allow_empty) {
    const bool has_color = desc.color_format != Format::None, has_depth = desc.depth_format != Format::None;
    if (!has_color && !has_depth) return Error{"it has neither a colour nor a depth format"};
    if (is_depth(desc.color_format) || (has_depth && !is_depth(desc.depth_format))) {
        return Error{"its colour format holds depth, or its depth format does not"};
    }
    PipelineNeeds needs{.color_format = desc.color_format, .depth_format = desc.depth_format, .samples = desc.samples};
    Result<> result = check_samples(desc.samples, info);
    if (result) result = add_vertices(needs, desc);
    if (result) result = add_slots(needs, desc.vertex, Stage::Vertex, allow_empty);
    if (result && (has_color || !desc.fragment.empty())) {
        result = add_slots(needs, desc.fragment, Stage::Fragment, allow_empty);
    }
    if (!result) return result.error();
    return needs;
}

Result<PipelineNeeds> needs_of(const ComputePipelineDesc& desc, bool allow_empty) {
    PipelineNeeds needs{.compute = true};
    if (const Result<> added = add_slots(needs, desc.shader, Stage::Compute, allow_empty); !added) return added.error();
    return needs;
}

} // namespace detail
} // namespace orrery::rhi
