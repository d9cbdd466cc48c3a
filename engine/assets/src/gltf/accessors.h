#pragma once

#include "gltf/buffers.h"
#include "gltf/context.h"

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace orrery::reading::gltf {

/// By the numbers that glTF gives them.
enum class ComponentType { Int8 = 5120, Uint8, Int16, Uint16, Uint32 = 5125, Float };

/// A run of elements, all of which lie within their buffer view.
struct Elements {
    const char* data = nullptr;
    std::size_t count = 0;
    std::size_t stride = 0;
};

/// An accessor whose ranges have been checked.
struct Accessor {
    Json json;
    std::string_view type; ///< Such as "VEC3".
    std::size_t columns = 1;
    std::size_t rows = 1;
    ComponentType component = ComponentType::Float;
    bool normalized = false;
    std::size_t count = 0;
    Elements dense; ///< Empty without a buffer view: then the elements start as zeros.
    ComponentType sparse_index_component = ComponentType::Uint32;
    Elements sparse_indices;
    Elements sparse_values;
};

/// What the integers in an accessor stand for.
enum class Integers {
    AsDeclared, ///< Whatever its `normalized` says.
    Fractions,  ///< Normalised, even if the exporter forgot to say so: nothing else makes sense for the use.
};

/// The accessors of a file, and their decoding. Every result is paid for from the context's budget.
class Accessors {
public:
    Accessors(Context& context, Json list, const std::vector<BufferView>& views);

    /// The accessor that `reference` names, which must have one of these types.
    const Accessor& find(Json reference, std::initializer_list<std::string_view> types) const;

    /// Each element as a `Floats`: a float or an aggregate of floats, column by column. Where that has more components
    /// than the accessor, the rest come from `initial`.
    template <class Floats>
    std::vector<Floats> floats(const Accessor& accessor, Integers integers, Floats initial = Floats{}) const {
        context_.spend(accessor.json["count"], accessor.count, sizeof(Floats));
        std::vector<Floats> values(accessor.count, initial);
        decode_floats(accessor, integers, std::as_writable_bytes(std::span(values)), sizeof(Floats));
        return values;
    }

    /// The elements of a scalar accessor, which must hold unsigned integers.
    std::vector<std::uint32_t> indices(const Accessor& accessor) const;

private:
    static void decode_floats(const Accessor& accessor, Integers integers, std::span<std::byte> values,
                              std::size_t stride);

    Context& context_;
    std::vector<Accessor> accessors_;
};

/// What was made of each accessor for one kind of use, so that using it again costs neither time nor memory.
template <class Value>
class Decoded {
public:
    template <class Make>
    const Value& get(const Accessor& accessor, Make make) {
        const auto known = values_.find(&accessor);
        return known != values_.end() ? known->second : values_.emplace(&accessor, make()).first->second;
    }

private:
    std::unordered_map<const Accessor*, Value> values_;
};

} // namespace orrery::reading::gltf
