#pragma once

// A scene as partitioning sees it: the file's own data, with no world, so that what this program cannot read passes
// through unchanged.

#include <orrery/serialize/detail/scene_data.h>
#include <orrery/serialize/save_report.h>
#include <orrery/serialize/scene_file.h>
#include <orrery/world/world.h>

#include <unordered_map>

namespace orrery::detail::cutting {

inline constexpr std::uint32_t none = 0xFFFF'FFFF;

/// Thrown to end a partition. It never leaves `partition_scene`.
struct Refusal {
    std::string cause;
};

/// Messages of one kind, of which a large scene can have a great many.
class Notes {
public:
    void add(FunctionRef<std::string()> note) {
        if (count_++ < most_shown) shown_.push_back(note());
    }

    std::vector<std::string> lines() const;

private:
    static constexpr std::size_t most_shown = 20;

    std::vector<std::string> shown_;
    std::size_t count_ = 0;
};

struct Node {
    Entity handle; ///< In the scene.
    PersistentId id;
    std::uint32_t parent = none;
    /// Nodes that have to be in one file have the same: a root, its descendants, and the parts of their prefabs.
    std::uint32_t tree = none;
    const StoredPart* part = nullptr;
    bool switched_off = false;
    bool came_with_id = false;
};

/// Numbers the entities depth first, and gives an id to each that lacks one. The scene must outlive it.
class Outline {
public:
    using RowVisitor = FunctionRef<void(std::uint32_t node, AnyValue& row)>;

    explicit Outline(const SceneFile& scene);

    const SceneData& data() const { return data_; }
    const TypeTable& types() const { return *data_.types; }
    bool is_save() const { return data_.state.has_value(); }
    const std::vector<Node>& nodes() const { return nodes_; }
    /// Of each tree.
    const std::vector<std::uint32_t>& roots() const { return roots_; }

    /// These two return `none` for what the scene lacks.
    std::uint32_t node_of(Entity handle) const;
    std::uint32_t node_of(PersistentId id) const;

    /// As the scene's author knows the entity.
    std::string describe(std::uint32_t node) const;

    /// In the order of the nodes, which the pools of a save need not have.
    void each_row(const StoredColumn& column, RowVisitor visit) const;
    void each_row(std::string_view type_name, RowVisitor visit) const;

    AnyValue read(const StoredResource& resource) const;
    /// Not so for how the program of a save stood.
    bool is_part_of_level(const StoredResource& resource) const;

private:
    AnyValue take(std::span<const std::byte>& bytes, const StoredType& type) const;
    void list_nodes();
    void give_ids(std::uint64_t scope);
    void find_trees();

    const SceneData& data_;
    std::vector<Node> nodes_;
    std::vector<std::uint32_t> roots_;
    std::vector<std::uint32_t> by_slot_;
    std::unordered_map<PersistentId, std::uint32_t> by_id_; // Only the scene's own ids.
    std::unordered_map<std::uint32_t, std::string> names_;
};

/// A member of a row as a vector, or `numbers` if the file has something else there.
template <class Vector>
Vector read_numbers(const AnyValue& row, std::uint32_t field, Vector numbers) {
    const AnyValue* const value = row.as<FieldRecord>().find(field);
    const auto* const list = value ? value->get<AnyValue::List>() : nullptr;
    if (!list || list->size() != static_cast<std::size_t>(Vector::length())) return numbers;
    for (int index = 0; index < Vector::length(); ++index)
        numbers[index] = static_cast<typename Vector::value_type>((*list)[static_cast<std::size_t>(index)].number());
    return numbers;
}

} // namespace orrery::detail::cutting
