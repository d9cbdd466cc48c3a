#include "spirv.h"

#include <algorithm>
#include <format>
#include <map>

namespace orrery::rhi::detail {
namespace {

/// The few numbers of the SPIR-V specification that finding a shader's bindings takes.
namespace spirv {
constexpr std::uint32_t magic = 0x0723'0203, header_words = 5;
constexpr std::uint32_t entry_point = 15, type_int = 21, type_float = 22, type_vector = 23, type_matrix = 24,
                        type_sampled_image = 27, type_array = 28, type_struct = 30, type_pointer = 32, constant = 43,
                        spec_constant = 50, variable = 59, decorate = 71, member_decorate = 72;
constexpr std::uint32_t buffer_block = 3, row_major = 4, array_stride = 6, matrix_stride = 7, non_writable = 24,
                        binding = 33, descriptor_set = 34, offset = 35;
constexpr std::uint32_t push_constant = 9, storage_buffer = 12, two_dimensions = 1;
} // namespace spirv

/// What a module says of an id or of a struct's member: each decoration's last operand.
using Decorations = std::map<std::uint32_t, std::uint32_t>;

std::uint32_t value_of(const Decorations& decorations, std::uint32_t decoration) {
    const auto found = decorations.find(decoration);
    return found == decorations.end() ? 0 : found->second;
}

struct Declaration {
    std::uint32_t operand(std::size_t index) const { return index < operands.size() ? operands[index] : 0; }

    std::uint32_t opcode = 0;
    Shader operands;
    Decorations decorations;
    std::map<std::uint32_t, Decorations> members;
    std::uint64_t bytes = 0; ///< Of a type, as a block lays it out.
};
using Declarations = std::map<std::uint32_t, Declaration>;

/// What an operand names, or an empty declaration.
const Declaration& follow(const Declarations& ids, const Declaration& from, std::size_t operand) {
    static const Declaration none;
    const auto found = ids.find(from.operand(operand));
    return found == ids.end() ? none : found->second;
}

/// A matrix has its layout from the member that it is.
std::uint64_t member_end(const Declarations& ids, const Declaration& type, const Decorations& member) {
    const std::uint64_t start = value_of(member, spirv::offset);
    if (type.opcode != spirv::type_matrix) return start + type.bytes;
    const std::uint64_t vectors = (member.contains(spirv::row_major) ? follow(ids, type, 1) : type).operand(2);
    return start + vectors * value_of(member, spirv::matrix_stride);
}

/// A module declares a type after its parts and its decorations. A specialised length counts as its default.
std::uint64_t bytes_of(const Declarations& ids, const Declaration& type) {
    switch (type.opcode) {
    case spirv::type_int:
    case spirv::type_float: return type.operand(1) / 8;
    case spirv::type_vector: return follow(ids, type, 1).bytes * type.operand(2);
    case spirv::type_array:
        return std::uint64_t{value_of(type.decorations, spirv::array_stride)} * follow(ids, type, 2).operand(2);
    default: break;
    }
    std::uint64_t bytes = 0;
    for (const auto& [index, member] : type.members)
        bytes = std::max(bytes, member_end(ids, follow(ids, type, std::size_t{index} + 1), member));
    return bytes;
}

Result<Declarations> declarations_of(Shader code, Stage stage) {
    if (code.size() < spirv::header_words || code[0] != spirv::magic) return Error{"is not SPIR-V"};
    Declarations ids;
    bool has_entry = false;
    for (std::size_t at = spirv::header_words; at < code.size(); at += code[at] >> 16) {
        const std::uint32_t opcode = code[at] & 0xFFFF, length = code[at] >> 16;
        if (length == 0 || length > code.size() - at) return Error{std::format("is cut short at word {}", at)};
        const Shader operands = code.subspan(at + 1, length - 1);
        if (operands.size() < 2) continue;
        const bool is_value = opcode == spirv::variable || opcode == spirv::constant || opcode == spirv::spec_constant;
        if (opcode == spirv::entry_point) {
            has_entry |= operands[0] == static_cast<std::uint32_t>(stage);
        } else if (opcode == spirv::decorate) {
            ids[operands[0]].decorations[operands[1]] = operands.back();
        } else if (opcode == spirv::member_decorate && operands.size() > 2) {
            ids[operands[0]].members[operands[1]][operands[2]] = operands.back();
        } else if (is_value || (opcode >= spirv::type_int && opcode <= spirv::type_pointer)) {
            Declaration& declared = ids[operands[is_value ? 1 : 0]];
            declared.opcode = opcode;
            declared.operands = operands;
            declared.bytes = bytes_of(ids, declared);
        }
    }
    if (!has_entry) return Error{"is for another stage"};
    return ids;
}

std::optional<Slot> slot_of(const Declarations& ids, const Declaration& variable, const Declaration& type) {
    const std::uint32_t binding = value_of(variable.decorations, spirv::binding);
    if (type.opcode == spirv::type_struct) {
        if (!type.decorations.contains(spirv::buffer_block) && variable.operand(2) != spirv::storage_buffer)
            return Slot{binding};
        const auto is_read_only = [](const auto& member) { return member.second.contains(spirv::non_writable); };
        const bool read_only =
            variable.decorations.contains(spirv::non_writable) || std::ranges::all_of(type.members, is_read_only);
        return Slot{binding, SlotKind::Storage, !read_only};
    }
    if (type.opcode != spirv::type_sampled_image) return {};
    // An image's operands: id, component type, dimensions, depth, arrayed, multisampled.
    const Declaration& image = follow(ids, type, 1);
    if (image.operand(2) != spirv::two_dimensions || image.operand(5) != 0) return {};
    return Slot{binding, image.operand(4) != 0 ? SlotKind::TextureArray : SlotKind::Texture};
}

Result<> add_variable(PipelineNeeds& needs, const Declarations& ids, const Declaration& variable, Stage stage) {
    const Declaration& type = follow(ids, follow(ids, variable, 0), 2); // Through its pointer.
    if (variable.operand(2) == spirv::push_constant && type.bytes > max_push_bytes)
        return Error{
            std::format("has {} bytes of push constants, and there is room for {}", type.bytes, max_push_bytes)};
    if (!variable.decorations.contains(spirv::binding)) return {};

    const std::uint32_t binding = value_of(variable.decorations, spirv::binding);
    const auto fail = [&](std::string_view cause) {
        return Error{std::format("has a binding {} that {}", binding, cause)};
    };
    if (value_of(variable.decorations, spirv::descriptor_set) != 0 || binding >= max_slots)
        return fail(std::format("is not in set 0 and below {}", max_slots));
    const std::optional<Slot> slot = slot_of(ids, variable, type);
    if (!slot) return fail("is not one uniform block, storage block or 2D sampler");
    if (slot->written && stage != Stage::Compute) return fail("is storage and not readonly");
    if (slot->kind == SlotKind::Uniform && type.bytes > max_uniform_bytes)
        return fail(
            std::format("is a uniform block of {} bytes; above {}, use a buffer block", type.bytes, max_uniform_bytes));

    auto place = std::ranges::lower_bound(needs.slots, slot->index, {}, &Slot::index);
    if (place == needs.slots.end() || place->index != slot->index) place = needs.slots.insert(place, *slot);
    if (place->kind != slot->kind) return fail("is declared elsewhere as another kind");
    place->written |= slot->written;
    place->in_vertex |= stage == Stage::Vertex;
    place->in_fragment |= stage == Stage::Fragment;
    return {};
}

} // namespace

Result<> add_slots(PipelineNeeds& needs, Shader code, Stage stage, bool allow_empty) {
    const auto fail = [&](std::string_view cause) {
        const char* name = stage == Stage::Vertex ? "vertex" : stage == Stage::Fragment ? "fragment" : "compute";
        return Error{std::format("the {} shader {}", name, cause)};
    };
    if (code.empty()) {
        needs.unknown_slots = true;
        return allow_empty ? Result<>() : fail("is empty");
    }
    const Result<Declarations> ids = declarations_of(code, stage);
    if (!ids) return fail(ids.error().message);
    for (const auto& [id, declared] : *ids) {
        if (declared.opcode != spirv::variable) continue;
        if (const Result<> added = add_variable(needs, *ids, declared, stage); !added)
            return fail(added.error().message);
    }
    return {};
}

} // namespace orrery::rhi::detail
