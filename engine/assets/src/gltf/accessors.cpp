#include "gltf/accessors.h"

#include "failure.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

namespace orrery::reading::gltf {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF data is read without swapping bytes");

struct Shape {
    std::string_view type;
    std::size_t columns;
    std::size_t rows;
};
constexpr std::array<Shape, 7> shapes{
    {{"SCALAR", 1, 1}, {"VEC2", 1, 2}, {"VEC3", 1, 3}, {"VEC4", 1, 4}, {"MAT2", 2, 2}, {"MAT3", 3, 3}, {"MAT4", 4, 4}}};

/// Calls `visit` with a value of the C++ type that stores such a component.
template <class Visit>
auto with_stored_type(ComponentType component, Visit visit) {
    switch (component) {
    case ComponentType::Int8: return visit(std::int8_t{});
    case ComponentType::Uint8: return visit(std::uint8_t{});
    case ComponentType::Int16: return visit(std::int16_t{});
    case ComponentType::Uint16: return visit(std::uint16_t{});
    case ComponentType::Uint32: return visit(std::uint32_t{});
    case ComponentType::Float: break;
    }
    return visit(float{});
}

std::size_t size_of(ComponentType component) {
    return with_stored_type(component, [](auto stored) { return sizeof stored; });
}

/// The columns of a matrix start on multiples of four bytes.
std::size_t column_size(const Accessor& accessor) {
    const std::size_t packed = accessor.rows * size_of(accessor.component);
    return accessor.columns == 1 ? packed : (packed + 3) / 4 * 4;
}

ComponentType read_component_type(Json json) {
    const std::uint64_t code = json.integer();
    if (code < 5120 || code > 5126 || code == 5124) json.fail(std::to_string(code) + " is not a component type");
    return static_cast<ComponentType>(code);
}

void require_unsigned(ComponentType component, Json place) {
    if (!with_stored_type(component, [](auto stored) { return std::is_unsigned_v<decltype(stored)>; })) {
        place.fail("indices must be unsigned integers (5121, 5123 or 5125)");
    }
}

enum class Packing { Tight, AsTheView };

/// Finds `count` elements of `size` bytes by the `bufferView` and `byteOffset` of `json`.
Elements read_elements(Json json, const std::vector<BufferView>& views, std::size_t count, std::size_t size,
                       Packing packing) {
    const Json reference = json["bufferView"];
    const BufferView& view = find_view(views, reference);
    const auto view_name = [&] { return "bufferViews[" + std::to_string(reference.integer()) + ']'; };
    const std::size_t stride = packing == Packing::AsTheView && view.stride > 0 ? view.stride : size;
    if (stride < size) {
        json.fail("has elements of " + std::to_string(size) + " bytes, but the byteStride of " + view_name() + " is " +
                  std::to_string(stride));
    }
    // No overflow: the offset and the count are at most 2^53, and the stride is below 2^8.
    const std::uint64_t offset = json["byteOffset"].integer_or(0);
    const std::uint64_t end = count == 0 ? offset : offset + (count - 1) * stride + size;
    if (end > view.bytes->size()) {
        json.fail("with a count of " + std::to_string(count) + " it ends at byte " + std::to_string(end) +
                  ", past the end of " + view_name() + ", which has " + std::to_string(view.bytes->size()));
    }
    return {view.bytes->data() + offset, count, stride};
}

Accessor read_accessor(const Context& context, Json json, const std::vector<BufferView>& views) {
    const std::string_view type = json["type"].text();
    const auto shape = std::ranges::find(shapes, type, &Shape::type);
    if (shape == shapes.end()) json["type"].fail(quote(type) + " is not an accessor type");
    Accessor accessor{.json = json,
                      .type = shape->type,
                      .columns = shape->columns,
                      .rows = shape->rows,
                      .component = read_component_type(json["componentType"]),
                      .normalized = json["normalized"].flag_or(false),
                      .count = json["count"].integer()};

    const std::size_t size = accessor.columns * column_size(accessor);
    if (json["bufferView"]) {
        accessor.dense = read_elements(json, views, accessor.count, size, Packing::AsTheView);
    } else {
        context.check_room(json["count"], accessor.count, size); // No buffer bounds this count.
    }

    if (const Json sparse = json["sparse"]) {
        const std::uint64_t count = sparse["count"].integer();
        if (count > accessor.count) sparse["count"].fail("is more than the accessor's own count");
        const Json indices = sparse["indices"];
        accessor.sparse_index_component = read_component_type(indices["componentType"]);
        require_unsigned(accessor.sparse_index_component, indices["componentType"]);
        accessor.sparse_indices =
            read_elements(indices, views, count, size_of(accessor.sparse_index_component), Packing::Tight);
        accessor.sparse_values = read_elements(sparse["values"], views, count, size, Packing::Tight);
    }
    return accessor;
}

std::size_t sparse_index(const Accessor& accessor, std::size_t entry) {
    const Elements& indices = accessor.sparse_indices;
    std::uint32_t index = 0;
    std::memcpy(&index, indices.data + entry * indices.stride, indices.stride);
    if (index >= accessor.count) {
        accessor.json["sparse"]["indices"].fail("holds " + std::to_string(index) + ", but the accessor's count is " +
                                                std::to_string(accessor.count));
    }
    return index;
}

/// Writes `convert` of every component to `values`, whose elements lie `stride` bytes apart. Nothing in a file
/// need be aligned, so every access is a copy.
template <class Stored, class Convert>
void decode(const Accessor& accessor, std::byte* values, std::size_t stride, Convert convert) {
    const std::size_t columns = accessor.columns;
    const std::size_t rows = accessor.rows;
    const std::size_t column_stride = column_size(accessor);
    const auto decode_element = [=](const char* from, std::byte* to) {
        for (std::size_t column = 0; column < columns; ++column) {
            for (std::size_t row = 0; row < rows; ++row) {
                Stored stored{};
                std::memcpy(&stored, from + column * column_stride + row * sizeof stored, sizeof stored);
                const auto value = convert(stored);
                std::memcpy(to, &value, sizeof value);
                to += sizeof value;
            }
        }
    };

    static constexpr std::array<char, 64> zeros{};
    const Elements dense = accessor.dense.count > 0 ? accessor.dense : Elements{zeros.data(), accessor.count, 0};
    for (std::size_t index = 0; index < dense.count; ++index) {
        decode_element(dense.data + index * dense.stride, values + index * stride);
    }
    const Elements sparse = accessor.sparse_values;
    for (std::size_t entry = 0; entry < sparse.count; ++entry) {
        decode_element(sparse.data + entry * sparse.stride, values + sparse_index(accessor, entry) * stride);
    }
}

} // namespace

Accessors::Accessors(Context& context, Json list, const std::vector<BufferView>& views)
    : context_(context),
      accessors_(context.read_list(list, [&](Json json) { return read_accessor(context, json, views); })) {}

const Accessor& Accessors::find(Json reference, std::initializer_list<std::string_view> types) const {
    const Accessor& accessor = accessors_[reference.index(accessors_.size(), "accessors")];
    if (std::ranges::find(types, accessor.type) != types.end()) return accessor;
    std::string expected;
    for (const std::string_view type : types) expected.append(expected.empty() ? "" : " or ").append(type);
    reference.fail("must be " + expected + ", but " + accessor.json.place() + " is " + std::string(accessor.type));
}

std::vector<std::uint32_t> Accessors::indices(const Accessor& accessor) const {
    ORRERY_CHECK(accessor.type == "SCALAR", "decode only scalar accessors as indices");
    require_unsigned(accessor.component, accessor.json["componentType"]);
    context_.spend(accessor.json["count"], accessor.count, sizeof(std::uint32_t));
    std::vector<std::uint32_t> values(accessor.count);
    with_stored_type(accessor.component, [&]<class Stored>(Stored) {
        if constexpr (std::is_unsigned_v<Stored>) {
            decode<Stored>(accessor, std::as_writable_bytes(std::span(values)).data(), sizeof(std::uint32_t),
                           [](Stored stored) { return std::uint32_t{stored}; });
        }
    });
    return values;
}

void Accessors::decode_floats(const Accessor& accessor, Integers integers, std::span<std::byte> values,
                              std::size_t stride) {
    ORRERY_CHECK(accessor.columns * accessor.rows * sizeof(float) <= stride,
                 "decode an accessor into a type that has room for all its components");
    with_stored_type(accessor.component, [&]<class Stored>(Stored) {
        if constexpr (sizeof(Stored) < 4) {
            if (accessor.normalized || integers == Integers::Fractions) {
                return decode<Stored>(accessor, values.data(), stride, [](Stored stored) {
                    return std::max(static_cast<float>(stored) / std::numeric_limits<Stored>::max(), -1.0F);
                });
            }
        }
        decode<Stored>(accessor, values.data(), stride, [](Stored stored) { return static_cast<float>(stored); });
    });
}

} // namespace orrery::reading::gltf
