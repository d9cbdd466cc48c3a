#include "objects.h"

#include <algorithm>
#include <bit>
#include <format>
#include <map>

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

/// The few numbers of the SPIR-V specification that finding a shader's bindings takes.
namespace spirv {
constexpr std::uint32_t magic = 0x0723'0203, header_words = 5;
constexpr std::uint32_t entry_point = 15, type_image = 25, type_sampled_image = 27, type_struct = 30, type_pointer = 32,
                        variable = 59, decorate = 71, member_decorate = 72;
constexpr std::uint32_t buffer_block = 3, non_writable = 24, binding = 33, descriptor_set = 34;
constexpr std::uint32_t storage_buffer = 12, two_dimensions = 1;
constexpr std::uint32_t vertex = 0, fragment = 4, compute = 5;
} // namespace spirv

/// What a module says of one id.
struct Declaration {
    std::uint32_t opcode = 0;
    Shader operands;
    std::optional<std::uint32_t> binding;
    std::uint32_t set = 0;
    bool buffer_block = false;
    bool read_only = false;
    std::size_t read_only_members = 0;
};
using Declarations = std::map<std::uint32_t, Declaration>;

Result<Declarations> declarations_of(Shader code, std::uint32_t stage) {
    if (code.size() < spirv::header_words || code[0] != spirv::magic) return Error{"is not SPIR-V"};
    Declarations ids;
    bool has_entry = false;
    for (std::size_t at = spirv::header_words; at < code.size(); at += code[at] >> 16) {
        const std::uint32_t opcode = code[at] & 0xFFFF, length = code[at] >> 16;
        if (length == 0 || length > code.size() - at) return Error{std::format("is cut short at word {}", at)};
        const Shader operands = code.subspan(at + 1, length - 1);
        if (operands.size() < 2) continue;
        if (opcode == spirv::entry_point) {
            has_entry |= operands[0] == stage;
        } else if (opcode == spirv::decorate) {
            Declaration& target = ids[operands[0]];
            if (operands[1] == spirv::binding) target.binding = operands.back();
            if (operands[1] == spirv::descriptor_set) target.set = operands.back();
            target.buffer_block |= operands[1] == spirv::buffer_block;
            target.read_only |= operands[1] == spirv::non_writable;
        } else if (opcode == spirv::member_decorate) {
            ids[operands[0]].read_only_members += operands.size() == 3 && operands[2] == spirv::non_writable;
        } else if (opcode == spirv::variable || (opcode >= spirv::type_image && opcode <= spirv::type_pointer)) {
            Declaration& declared = ids[operands[opcode == spirv::variable ? 1 : 0]];
            declared.opcode = opcode;
            declared.operands = operands;
        }
    }
    if (!has_entry) return Error{"is for another stage"};
    return ids;
}

std::optional<Slot> slot_of(const Declarations& ids, const Declaration& variable) {
    const Declaration none;
    const auto follow = [&](const Declaration& from, std::uint32_t opcode, std::size_t operand) {
        if (from.opcode != opcode || operand >= from.operands.size()) return none;
        const auto found = ids.find(from.operands[operand]);
        return found == ids.end() ? none : found->second;
    };
    const Declaration type = follow(follow(variable, spirv::variable, 0), spirv::type_pointer, 2);
    if (type.opcode == spirv::type_struct) {
        if (!type.buffer_block && variable.operands.back() != spirv::storage_buffer) return Slot{*variable.binding};
        const bool read_only = variable.read_only || type.read_only_members == type.operands.size() - 1;
        return Slot{*variable.binding, SlotKind::Storage, !read_only};
    }
    // An image's operands: id, component type, dimensions, depth, arrayed, multisampled.
    const Shader image = follow(type, spirv::type_sampled_image, 1).operands;
    if (image.size() < 6 || image[2] != spirv::two_dimensions || image[5]) return {};
    return Slot{*variable.binding, image[4] ? SlotKind::TextureArray : SlotKind::Texture};
}

Result<> add_slots(PipelineNeeds& needs, Shader code, std::uint32_t stage, bool allow_empty) {
    const auto fail = [&](std::string_view cause) {
        const char* name = stage == spirv::vertex ? "vertex" : stage == spirv::fragment ? "fragment" : "compute";
        return Error{std::format("the {} shader {}", name, cause)};
    };
    if (code.empty()) {
        needs.unknown_slots = true;
        return allow_empty ? Result<>() : fail("is empty");
    }
    const Result<Declarations> ids = declarations_of(code, stage);
    if (!ids) return fail(ids.error().message);
    for (const auto& [id, variable] : *ids) {
        if (!variable.binding) continue;
        const auto fail_binding = [&, binding = *variable.binding](std::string_view cause) {
            return fail(std::format("has a binding {} that {}", binding, cause));
        };
        if (variable.set != 0 || *variable.binding >= max_slots) {
            return fail_binding(std::format("is not in set 0 and below {}", max_slots));
        }
        const std::optional<Slot> slot = slot_of(*ids, variable);
        if (!slot) return fail_binding("is not one uniform block, storage block or 2D sampler");
        if (slot->written && stage != spirv::compute) return fail_binding("is storage and not readonly");
        auto place = std::ranges::lower_bound(needs.slots, slot->index, {}, &Slot::index);
        if (place == needs.slots.end() || place->index != slot->index) place = needs.slots.insert(place, *slot);
        if (place->kind != slot->kind) return fail_binding("is declared elsewhere as another kind");
        place->written |= slot->written;
        place->in_vertex |= stage == spirv::vertex;
        place->in_fragment |= stage == spirv::fragment;
    }
    return {};
}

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
    if (result) result = add_slots(needs, desc.vertex, spirv::vertex, allow_empty);
    if (result && (has_color || !desc.fragment.empty())) {
        result = add_slots(needs, desc.fragment, spirv::fragment, allow_empty);
    }
    if (!result) return result.error();
    return needs;
}

Result<PipelineNeeds> needs_of(const ComputePipelineDesc& desc, bool allow_empty) {
    PipelineNeeds needs{.compute = true};
    if (const Result<> added = add_slots(needs, desc.shader, spirv::compute, allow_empty); !added) return added.error();
    return needs;
}

} // namespace detail
} // namespace orrery::rhi
