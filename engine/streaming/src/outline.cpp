#include "outline.h"

#include <orrery/core/hash.h>

namespace orrery::detail::cutting {

std::vector<std::string> Notes::lines() const {
    std::vector<std::string> lines = shown_;
    if (count_ > most_shown) lines.push_back("and " + std::to_string(count_ - most_shown) + " more like that");
    return lines;
}

Outline::Outline(const SceneFile& scene) : data_(scene.data()) {
    list_nodes();
    give_ids(hash_name(scene.path().filename().native()));
    find_trees();
    each_row("orrery.Name", [&](std::uint32_t node, AnyValue& row) {
        const AnyValue* const text = row.as<FieldRecord>().find(1);
        if (text && text->get<std::string>()) names_.emplace(node, text->as<std::string>());
    });
}

std::uint32_t Outline::node_of(Entity handle) const {
    const std::uint32_t node = handle && handle.index() < by_slot_.size() ? by_slot_[handle.index()] : none;
    return node != none && nodes_[node].handle == handle ? node : none;
}

std::uint32_t Outline::node_of(PersistentId id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? none : found->second;
}

std::string Outline::describe(std::uint32_t node) const {
    if (const StoredPart* const part = nodes_[node].part) {
        std::string path;
        for (const PersistentId id : part->path) path += (path.empty() ? "" : "/") + to_string(id);
        return "entity \"" + path + '"';
    }
    const std::string name = names_.contains(node) ? " (" + AnyValue(names_.at(node)).describe() + ')' : "";
    if (nodes_[node].came_with_id) return "entity \"" + to_string(nodes_[node].id) + '"' + name;
    return "entity " + to_string(nodes_[node].handle) + name;
}

AnyValue Outline::take(std::span<const std::byte>& bytes, const StoredType& type) const {
    Result<AnyValue> row = unpack(bytes, type.shape(), types(), data_.assets);
    if (!row) throw Refusal{type.name + ": " + row.error().message};
    return *std::move(row);
}

void Outline::each_row(const StoredColumn& column, RowVisitor visit) const {
    const StoredType& type = types().at(column.type);
    std::span<const std::byte> bytes = column.values;
    const bool ordered = std::ranges::is_sorted(column.entities, {}, [&](Entity row) { return node_of(row); });
    std::map<std::uint32_t, std::span<const std::byte>> later;
    for (const Entity entity : column.entities) {
        if (!ordered) later.emplace(node_of(entity), bytes);
        AnyValue row = take(bytes, type);
        if (ordered) visit(node_of(entity), row);
    }
    for (auto [node, start] : later) {
        AnyValue row = take(start, type);
        visit(node, row);
    }
}

void Outline::each_row(std::string_view type_name, RowVisitor visit) const {
    const auto column = std::ranges::find(data_.columns, hash_name(type_name), &StoredColumn::type);
    if (column != data_.columns.end()) each_row(*column, visit);
}

AnyValue Outline::read(const StoredResource& resource) const {
    std::span<const std::byte> bytes = resource.value;
    return take(bytes, types().at(resource.type));
}

bool Outline::is_part_of_level(const StoredResource& resource) const {
    return !is_save() || !types().at(resource.type).name.starts_with("orrery.");
}

// A scene is depth first already, but a save is not.
void Outline::list_nodes() {
    const Structure& structure = data_.structure;
    std::uint32_t slots = 0;
    for (const Entity entity : structure.entities) slots = std::max(slots, entity.index() + 1);
    by_slot_.assign(slots, none);
    std::vector<Entity> first_child(slots), next_sibling(slots);
    std::vector<bool> is_child(slots);
    for (std::size_t row = structure.children.size(); row-- > 0;) {
        const Entity child = structure.children[row];
        next_sibling[child.index()] = std::exchange(first_child[structure.parents[row].index()], child);
        is_child[child.index()] = true;
    }
    nodes_.reserve(structure.entities.size());
    std::vector<std::pair<Entity, std::uint32_t>> open;
    for (const Entity root : structure.entities) {
        if (!is_child[root.index()]) open.emplace_back(root, none);
        while (!open.empty()) {
            const auto [entity, parent] = open.back();
            open.pop_back();
            const std::uint32_t node = by_slot_[entity.index()] = static_cast<std::uint32_t>(nodes_.size());
            nodes_.push_back({.handle = entity, .parent = parent});
            if (const Entity next = next_sibling[entity.index()]) open.emplace_back(next, parent);
            if (const Entity child = first_child[entity.index()]) open.emplace_back(child, node);
        }
    }
    for (const Entity entity : structure.switched_off) nodes_[node_of(entity)].switched_off = true;
    for (const StoredPart& part : data_.parts) nodes_[node_of(part.entity)].part = &part;
}

void Outline::give_ids(std::uint64_t scope) {
    const Structure& structure = data_.structure;
    by_id_.reserve(structure.ids.size());
    for (std::size_t row = 0; row < structure.ids.size(); ++row) {
        const std::uint32_t node = node_of(structure.identified[row]);
        nodes_[node].id = structure.ids[row];
        nodes_[node].came_with_id = true;
        by_id_.emplace(structure.ids[row], node);
    }
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
        if (nodes_[node].id || nodes_[node].part) continue;
        PersistentId id = PersistentId::derive(scope, node);
        while (by_id_.contains(id)) id = PersistentId::derive(id.bits(), node);
        nodes_[node].id = id;
    }
}

// The file lists a part of a prefab as a root, or under whatever parent it was given, but it needs its instance.
void Outline::find_trees() {
    std::vector<std::uint32_t> leader(nodes_.size());
    for (std::uint32_t node = 0; node < nodes_.size(); ++node)
        leader[node] = nodes_[node].parent == none ? node : leader[nodes_[node].parent];
    const auto top = [&](std::uint32_t node) {
        while (leader[node] != node) node = leader[node] = leader[leader[node]];
        return node;
    };
    for (const StoredPart& part : data_.parts) {
        const std::uint32_t instance = node_of(part.path.front());
        if (instance == none) continue;
        std::uint32_t kept = top(instance);
        std::uint32_t joined = top(node_of(part.entity));
        if (nodes_[kept].part) std::swap(kept, joined);
        leader[joined] = kept;
    }
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
        if (top(node) != node) continue;
        nodes_[node].tree = static_cast<std::uint32_t>(roots_.size());
        roots_.push_back(node);
    }
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) nodes_[node].tree = nodes_[top(node)].tree;
}

} // namespace orrery::detail::cutting
