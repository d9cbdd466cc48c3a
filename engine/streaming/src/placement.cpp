#include "placement.h"

#include "layer_name.h"

#include <orrery/core/hash.h>
#include <orrery/serialize/detail/remap.h>

#include <cmath>

namespace orrery::detail::cutting {
namespace {

bool holds_entities(const Shape& shape, const TypeTable& types) {
    if (shape.kind != ValueKind::Struct)
        return shape.kind == ValueKind::EntityHandle || (shape.element && holds_entities(*shape.element, types));
    return std::ranges::any_of(types.at(shape.type).fields,
                               [&](const StoredField& field) { return holds_entities(field.shape, types); });
}

class Placer {
public:
    Placer(const Outline& outline, const CellWriterOptions& options)
        : outline_(outline),
          nodes_(outline.nodes()),
          grid_{options.cell_size},
          trees_(outline.roots().size()),
          result_{.layers = options.layers} {}

    Placement run() && {
        find_origin();
        keep_shared_instances();
        read_wishes();
        measure();
        keep_what_persistent_ones_need();
        list_layers();
        result_.slots.reserve(trees_.size());
        for (const std::uint32_t root : outline_.roots()) result_.slots.push_back(slot_of(root));
        for (const Notes* const notes : {&promoted_, &large_, &ignored_})
            std::ranges::move(notes->lines(), std::back_inserter(result_.warnings));
        return std::move(result_);
    }

private:
    struct Tree {
        bool has_place = false;
        bool persistent = false;
        glm::dvec3 position{0};
        Box extent; ///< From `position`.
        std::string layer;
    };

    Tree& tree_of(std::uint32_t node) { return trees_[nodes_[node].tree]; }
    std::uint32_t root_of(std::uint32_t node) const { return outline_.roots()[nodes_[node].tree]; }

    void find_origin() {
        for (const StoredResource& resource : outline_.data().resources) {
            if (outline_.is_save() && resource.type == hash_name("orrery.WorldOrigin"))
                result_.origin = read_numbers(outline_.read(resource), 1, glm::dvec3(0));
        }
    }

    void keep_shared_instances() {
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            if (node == root_of(node) || nodes_[node].parent != none || nodes_[node].part) continue;
            tree_of(node).persistent = true;
            promoted_.add([&] {
                return outline_.describe(node) + " and " + outline_.describe(root_of(node)) +
                       " share an instance of a prefab, so both stay loaded";
            });
        }
    }

    void read_wishes() {
        for (const char* const name : {"orrery.Camera", "orrery.Lighting", "orrery.StreamingSource"})
            outline_.each_row(name, [&](std::uint32_t node, AnyValue&) { tree_of(node).persistent = true; });
        outline_.each_row(placement_name, [&](std::uint32_t node, AnyValue& row) {
            if (outline_.types().at(hash_name(placement_name)).version == 0)
                throw Refusal{"read it with the schemas of the streaming plugin, which has orrery.CellPlacement"};
            if (node != root_of(node)) {
                return ignored_.add(
                    [&] { return outline_.describe(node) + " is not a root, so its CellPlacement is dropped"; });
            }
            const AnyValue* const layer = row.as<FieldRecord>().find(1);
            const AnyValue* const persistent = row.as<FieldRecord>().find(2);
            Tree& tree = tree_of(node);
            tree.layer = layer ? layer->as<std::string>() : "";
            tree.persistent |= persistent && persistent->as<bool>();
            if (const Result<> named = check_layer_name(tree.layer); !named && !tree.layer.empty())
                throw Refusal{outline_.describe(node) + ": " + named.error().message};
        });
    }

    /// Finds where each root is, and how far from there its subtree reaches. One that is nowhere is persistent.
    void measure() {
        std::vector<Affine> matrices(nodes_.size());
        outline_.each_row("orrery.Transform", [&](std::uint32_t node, AnyValue& row) {
            const glm::dvec3 position = read_numbers(row, 1, glm::dvec3(0));
            const glm::vec4 turn = read_numbers(row, 2, glm::vec4(0, 0, 0, 1));
            Transform local{position, glm::quat::wxyz(turn.w, turn.x, turn.y, turn.z),
                            read_numbers(row, 3, glm::vec3(1))};
            if (node == root_of(node)) {
                tree_of(node).has_place = true;
                tree_of(node).position = result_.origin + position;
                local.position = glm::vec3(0);
            }
            matrices[node] = local.matrix();
        });
        // An instance and a parent have a Transform, listed or not.
        outline_.each_row("orrery.PrefabInstance",
                          [&](std::uint32_t node, AnyValue&) { tree_of(node).has_place = true; });
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            if (nodes_[node].parent != none) matrices[node] = matrices[nodes_[node].parent] * matrices[node];
            tree_of(node).has_place |= node != root_of(node);
            tree_of(node).extent.enclose(matrices[node].position());
        }
        outline_.each_row("orrery.Bounds", [&](std::uint32_t node, AnyValue& row) {
            const Box box{read_numbers(row, 1, glm::vec3(0)), read_numbers(row, 2, glm::vec3(0))};
            tree_of(node).extent.enclose(box.transformed(matrices[node]));
        });
        for (const std::uint32_t root : outline_.roots())
            tree_of(root).persistent |= !tree_of(root).has_place || nodes_[root].part;
    }

    /// From each tree, or `none` for the resources, to the nodes outside it that its `Entity` fields lead to.
    std::multimap<std::uint32_t, std::uint32_t> find_needs() const {
        std::multimap<std::uint32_t, std::uint32_t> needs;
        const auto note = [&](std::uint32_t from, AnyValue& row) {
            each_leaf(row, [&](const AnyValue& leaf) {
                const std::uint32_t target = leaf.get<Entity>() ? outline_.node_of(leaf.as<Entity>()) : none;
                if (target != none && nodes_[target].tree != from) needs.emplace(from, target);
            });
        };
        for (const StoredColumn& column : outline_.data().columns) {
            if (holds_entities(outline_.types().at(column.type).shape(), outline_.types()))
                outline_.each_row(column, [&](std::uint32_t node, AnyValue& row) { note(nodes_[node].tree, row); });
        }
        for (const StoredResource& resource : outline_.data().resources) {
            if (AnyValue row = outline_.read(resource); outline_.is_part_of_level(resource)) note(none, row);
        }
        return needs;
    }

    /// A camera that follows the player keeps the player, and whatever the player refers to.
    void keep_what_persistent_ones_need() {
        const std::multimap<std::uint32_t, std::uint32_t> needs = find_needs();
        std::vector<std::uint32_t> open{none};
        for (std::uint32_t tree = 0; tree < trees_.size(); ++tree) {
            if (trees_[tree].persistent) open.push_back(tree);
        }
        for (std::size_t next = 0; next < open.size(); ++next) {
            const std::uint32_t from = open[next];
            for (auto [need, end] = needs.equal_range(from); need != end; ++need) {
                if (std::exchange(tree_of(need->second).persistent, true)) continue;
                open.push_back(nodes_[need->second].tree);
                promoted_.add([&] {
                    const std::string holder =
                        from == none ? "a resource" : "the persistent " + outline_.describe(outline_.roots()[from]);
                    return outline_.describe(need->second) + " stays loaded, since " + holder +
                           " has an Entity field that leads to it";
                });
            }
        }
    }

    void list_layers() {
        std::vector<std::string>& layers = result_.layers;
        if (layers.empty()) layers.emplace_back(CellManifest::default_layer);
        std::set<std::string> named;
        for (const Tree& tree : trees_) {
            if (!tree.persistent && !tree.layer.empty()) named.insert(tree.layer);
        }
        for (const std::string& layer : layers) named.erase(layer);
        layers.insert(layers.end(), named.begin(), named.end());
        if (layers.size() > CellManifest::max_layers) {
            throw Refusal{"it would have " + std::to_string(layers.size()) + " layers, and there can be at most " +
                          std::to_string(CellManifest::max_layers)};
        }
    }

    CellFolder::Slot slot_of(std::uint32_t root) {
        const Tree& tree = tree_of(root);
        if (tree.persistent) return std::nullopt;
        const double edge = grid_.cell_size * CellCoord::limit;
        if (!(std::abs(tree.position.x) < edge && std::abs(tree.position.z) < edge)) {
            throw Refusal{outline_.describe(root) + " is at X " + AnyValue(tree.position.x).describe() + " and Z " +
                          AnyValue(tree.position.z).describe() + ", which is in no cell"};
        }
        const std::vector<std::string>& layers = result_.layers;
        const auto layer = tree.layer.empty() ? 0 : std::ranges::find(layers, tree.layer) - layers.begin();
        const CellFolder::Slot slot = std::pair(grid_.cell_at(tree.position), static_cast<std::uint32_t>(layer));
        const float reach = std::max({-tree.extent.min.x, tree.extent.max.x, -tree.extent.min.z, tree.extent.max.z});
        if (reach > grid_.cell_size) {
            large_.add([&] {
                return outline_.describe(root) + " reaches " + AnyValue(std::ceil(reach)).describe() +
                       " m from its position, but comes and goes with " + result_.describe(slot) +
                       "; split it, make it persistent or use larger cells";
            });
        }
        return slot;
    }

    const Outline& outline_;
    const std::vector<Node>& nodes_;
    const CellGrid grid_;
    std::vector<Tree> trees_;
    Placement result_;
    Notes promoted_, large_, ignored_;
};

} // namespace

std::string Placement::describe(const CellFolder::Slot& slot) const {
    if (!slot) return "the persistent scene";
    return "cell " + to_string(slot->first) + " of layer \"" + layers[slot->second] + '"';
}

Placement place_trees(const Outline& outline, const CellWriterOptions& options) {
    return Placer(outline, options).run();
}

} // namespace orrery::detail::cutting
