#include "gltf/meshes.h"

#include "numbers.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace orrery::reading::gltf {
namespace {

/// An array with what every primitive that shares it would otherwise have to scan it for.
template <class Value, class Summary>
struct Summarised {
    SharedArray<Value> values;
    Summary summary;
};

class MeshReader {
public:
    MeshReader(Context& context, const Accessors& accessors, std::size_t material_count)
        : context_(context), accessors_(accessors), material_count_(material_count) {}

    Mesh read(Json json) {
        Mesh mesh{.name = read_name(json)};
        morph_bounds_.clear();
        mesh.primitives =
            context_.read_list(json["primitives"].required(), [&](Json item) { return read_primitive(item, mesh); });
        std::size_t target_count = 0;
        for (const Primitive& each : mesh.primitives) target_count = std::max(target_count, each.targets.size());
        mesh.morph_weights = read_morph_weights(context_, json["weights"], target_count);
        mesh.morph_bounds = std::move(morph_bounds_);
        return mesh;
    }

private:
    Primitive read_primitive(Json json, Mesh& mesh) {
        const std::uint64_t mode = json["mode"].integer_or(4);
        if (mode > 6) json["mode"].fail("must be from 0 to 6, not " + std::to_string(mode));
        Primitive primitive{.mode = static_cast<PrimitiveMode>(mode),
                            .material = read_reference<Material>(json["material"], material_count_, "materials")};

        const Json attributes = json["attributes"].required();
        const Json position = attributes["POSITION"];
        if (!position) return primitive;
        const auto& [positions, bounds] = read_positions(accessors_.find(position, {"VEC3"}));
        vertex_count_ = positions.size();

        if (const Json reference = json["indices"]) {
            const auto& [indices, highest] = read_indices(accessors_.find(reference, {"SCALAR"}));
            if (indices.empty()) return primitive; // With positions, this would mean "draw every vertex".
            if (highest >= vertex_count_) {
                reference.fail("names vertex " + std::to_string(highest) + ", but POSITION has a count of " +
                               std::to_string(vertex_count_));
            }
            primitive.indices = indices;
        }
        primitive.positions = positions;
        mesh.bounds.enclose(bounds);

        attributes.each_member([&](std::string_view name, Json reference) {
            if (name == "NORMAL") primitive.normals = shading(directions_, find(reference, {"VEC3"}));
            if (name == "TANGENT")
                primitive.tangents = shading(opaque_, find(reference, {"VEC4", "VEC3"}), {0, 0, 0, 1});
            if (auto* set = find_set(primitive.texcoords, "TEXCOORD_", name, reference)) *set = texcoords(reference);
            if (auto* set = find_set(primitive.colors, "COLOR_", name, reference)) {
                *set = shading(opaque_, find(reference, {"VEC3", "VEC4"}), {0, 0, 0, 1});
            }
            if (auto* set = find_set(primitive.weights, "WEIGHTS_", name, reference)) {
                *set = shading(plain_, find(reference, {"VEC4"}));
            }
            if (auto* set = find_set(primitive.joints, "JOINTS_", name, reference)) {
                const auto& [joints, highest] = read_joints(find(reference, {"VEC4"}));
                *set = joints;
                mesh.joint_count = std::max(mesh.joint_count, highest + 1);
            }
        });
        if (!std::ranges::equal(primitive.joints, primitive.weights, [](const auto& joints, const auto& weights) {
                return joints.size() == weights.size();
            })) {
            context_.warn(attributes, "JOINTS and WEIGHTS do not come in pairs; the primitive is not skinned");
            primitive.joints.clear();
            primitive.weights.clear();
        }
        std::size_t number = 0;
        primitive.targets = context_.read_list(json["targets"], [&](Json item) {
            if (number == morph_bounds_.size()) morph_bounds_.emplace_back();
            return read_target(item, morph_bounds_[number++]);
        });
        return primitive;
    }

    MorphTarget read_target(Json json, Box& reach) {
        MorphTarget target;
        json.each_member([&](std::string_view name, Json reference) {
            if (name == "POSITION") {
                const auto& [positions, bounds] = read_positions(find(reference, {"VEC3"}));
                target.positions = positions;
                reach.enclose(bounds);
            }
            if (name == "NORMAL") target.normals = shading(directions_, find(reference, {"VEC3"}));
            if (name == "TANGENT") target.tangents = shading(directions_, find(reference, {"VEC3"}));
            if (auto* set = find_set(target.texcoords, "TEXCOORD_", name, reference)) *set = texcoords(reference);
            if (auto* set = find_set(target.colors, "COLOR_", name, reference)) {
                *set = shading(plain_, find(reference, {"VEC3", "VEC4"}));
            }
        });
        return target;
    }

    /// The accessor of an attribute, which must have an element for each vertex.
    const Accessor& find(Json reference, std::initializer_list<std::string_view> types) const {
        const Accessor& accessor = accessors_.find(reference, types);
        if (accessor.count != vertex_count_) {
            reference.fail("has a count of " + std::to_string(accessor.count) + ", but the primitive's POSITION has " +
                           std::to_string(vertex_count_));
        }
        return accessor;
    }

    /// Where an attribute belongs in `sets`, if its name is `prefix` and a number.
    template <class Set>
    Set* find_set(std::vector<Set>& sets, std::string_view prefix, std::string_view name, Json reference) {
        if (!name.starts_with(prefix) || name.size() == prefix.size()) return nullptr;
        const std::size_t limit = context_.limits().attribute_sets;
        const char* end = name.data() + name.size();
        std::size_t number = limit; // What stays if the digits overflow.
        if (std::from_chars(name.data() + prefix.size(), end, number).ptr != end) return nullptr;
        if (number >= limit) reference.fail("is numbered too high: the limit is " + std::to_string(limit) + " sets");
        if (number >= sets.size()) {
            context_.spend(reference, number + 1 - sets.size(), sizeof(Set));
            sets.resize(number + 1);
        }
        return &sets[number];
    }

    const Summarised<glm::vec3, Box>& read_positions(const Accessor& accessor) {
        return positions_.get(accessor, [&] {
            std::vector<glm::vec3> positions = accessors_.floats<glm::vec3>(accessor, Integers::AsDeclared);
            Box bounds;
            for (std::size_t index = 0; index < positions.size(); ++index) {
                if (!is_finite(positions[index])) {
                    accessor.json.fail("position " + std::to_string(index) + " is not finite");
                }
                bounds.enclose(positions[index]);
            }
            return Summarised<glm::vec3, Box>{std::move(positions), bounds};
        });
    }

    const Summarised<std::uint32_t, std::uint32_t>& read_indices(const Accessor& accessor) {
        return indices_.get(accessor, [&] {
            std::vector<std::uint32_t> indices = accessors_.indices(accessor);
            const std::uint32_t highest = indices.empty() ? 0 : std::ranges::max(indices);
            return Summarised<std::uint32_t, std::uint32_t>{std::move(indices), highest};
        });
    }

    /// By way of floats, which is also how some exporters store them.
    const Summarised<glm::u16vec4, std::uint32_t>& read_joints(const Accessor& accessor) {
        return joints_.get(accessor, [&] {
            Accessor whole = accessor;
            whole.normalized = false;
            const std::vector<glm::vec4> numbers = accessors_.floats<glm::vec4>(whole, Integers::AsDeclared);
            context_.spend(accessor.json["count"], numbers.size(), sizeof(glm::u16vec4));
            std::vector<glm::u16vec4> joints(numbers.size());
            std::uint32_t highest = 0;
            for (std::size_t index = 0; index < numbers.size(); ++index) {
                const glm::vec4 four = numbers[index];
                if (!within(four, 0xFFFF) || four != glm::floor(glm::abs(four))) {
                    accessor.json.fail("element " + std::to_string(index) + " is not four joints from 0 to 65535");
                }
                joints[index] = glm::u16vec4(four);
                highest = std::max(highest, static_cast<std::uint32_t>(std::max({four.x, four.y, four.z, four.w})));
            }
            return Summarised<glm::u16vec4, std::uint32_t>{std::move(joints), highest};
        });
    }

    SharedArray<glm::vec2> texcoords(Json reference) {
        return shading(texcoords_, find(reference, {"VEC2"}), {0, 0}, Integers::AsDeclared);
    }

    /// An attribute other than the position. Exporters leave NaN in these at degenerate triangles, where it does no
    /// harm, so it is replaced rather than refused.
    template <class Vector>
    SharedArray<Vector> shading(Decoded<SharedArray<Vector>>& decoded, const Accessor& accessor,
                                Vector initial = Vector(0), Integers integers = Integers::Fractions) {
        return decoded.get(accessor, [&] {
            std::vector<Vector> values = accessors_.floats(accessor, integers, initial);
            std::size_t replaced = 0;
            for (Vector& value : values) {
                if (is_finite(value)) continue;
                value = initial;
                ++replaced;
            }
            if (replaced > 0) {
                context_.warn(accessor.json, "elements that are not finite are read as zero: " +
                                                 std::to_string(replaced) + " of " + std::to_string(values.size()));
            }
            return SharedArray<Vector>(std::move(values));
        });
    }

    Context& context_;
    const Accessors& accessors_;
    std::size_t material_count_;
    std::size_t vertex_count_ = 0;  ///< Of the primitive that is being read.
    std::vector<Box> morph_bounds_; ///< Of the mesh that is being read.

    Decoded<Summarised<glm::vec3, Box>> positions_;
    Decoded<Summarised<std::uint32_t, std::uint32_t>> indices_;
    Decoded<Summarised<glm::u16vec4, std::uint32_t>> joints_;
    Decoded<SharedArray<glm::vec2>> texcoords_;
    Decoded<SharedArray<glm::vec3>> directions_;
    Decoded<SharedArray<glm::vec4>> opaque_; ///< A missing fourth component is 1.
    Decoded<SharedArray<glm::vec4>> plain_;  ///< A missing fourth component is 0.
};

} // namespace

std::vector<Mesh> read_meshes(Context& context, Json root, const Accessors& accessors) {
    MeshReader reader(context, accessors, root["materials"].size());
    return context.read_list(root["meshes"], [&](Json json) { return reader.read(json); });
}

SharedArray<float> read_morph_weights(Context& context, Json list, std::size_t count) {
    std::vector<float> weights = context.read_list(list, [](Json weight) { return weight.number(); });
    if (!weights.empty() && weights.size() != count) {
        context.warn(list, "has a length of " + std::to_string(weights.size()) +
                               ", but the number of morph targets is " + std::to_string(count));
    }
    if (count > weights.size()) context.spend(list, count - weights.size(), sizeof(float));
    weights.resize(count);
    return weights;
}

} // namespace orrery::reading::gltf
