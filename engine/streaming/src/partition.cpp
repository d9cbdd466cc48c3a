// Works on the file's own data, with no world, so that what this program cannot read passes through unchanged.

#include "cell_folder.h"
#include "layer_name.h"

#include <orrery/core/hash.h>
#include <orrery/serialize/detail/paths.h>
#include <orrery/serialize/detail/remap.h>

#include <cmath>
#include <unordered_map>

namespace orrery {
namespace {

using namespace detail;
using Slot = CellFolder::Slot;

constexpr std::uint32_t none = 0xFFFF'FFFF;

/// Ends a partition. It never leaves `partition_scene`.
struct Refusal {
    std::string cause;
};

/// Messages of one kind, of which a large scene can have a great many.
class Notes {
public:
    void add(FunctionRef<std::string()> note) {
        if (count_++ < most_shown) shown_.push_back(note());
    }

    std::vector<std::string> lines() const {
        std::vector<std::string> lines = shown_;
        if (count_ > most_shown) lines.push_back("and " + std::to_string(count_ - most_shown) + " more like that");
        return lines;
    }

private:
    static constexpr std::size_t most_shown = 20;

    std::vector<std::string> shown_;
    std::size_t count_ = 0;
};

struct Node {
    Entity handle; ///< In the scene.
    PersistentId id;
    std::uint32_t parent = none;
    std::uint32_t tree = none;
    std::uint32_t place = 0; ///< In its file.
    const StoredPart* part = nullptr;
    bool switched_off = false;
};

/// A root, and all that has to be in its file.
struct Tree {
    std::uint32_t root;
    bool placed = false;
    bool persistent = false;
    glm::dvec3 position{0};
    std::string layer;
    std::uint32_t file = none;
};

struct Output {
    Slot slot;
    std::vector<std::uint32_t> nodes;
    SceneData data;
};

/// A member of a row as a `T` of `count` numbers, which stays as it is if the file has something else there.
template <class T>
T read_numbers(const Value& row, std::uint32_t field, T numbers) {
    const Value* const value = row.as<Record>().find(field);
    const auto* const list = value ? value->get<Value::List>() : nullptr;
    if (!list || list->size() != static_cast<std::size_t>(T::length())) return numbers;
    for (int index = 0; index < T::length(); ++index)
        numbers[index] = static_cast<typename T::value_type>((*list)[static_cast<std::size_t>(index)].number());
    return numbers;
}

void add_with_members(TypeTable& used, std::uint64_t type, const TypeTable& all) {
    if (!used.emplace(type, all.at(type)).second) return;
    for (const StoredField& field : all.at(type).fields) {
        for (const Shape* shape = &field.shape; shape; shape = shape->element.get()) {
            if (all.contains(shape->type)) add_with_members(used, shape->type, all);
        }
    }
}

bool holds_entities(const Shape& shape, const TypeTable& types) {
    if (shape.kind != ValueKind::Struct)
        return shape.kind == ValueKind::EntityHandle || (shape.element && holds_entities(*shape.element, types));
    return std::ranges::any_of(types.at(shape.type).fields,
                               [&](const StoredField& field) { return holds_entities(field.shape, types); });
}

class Partition {
public:
    Partition(const SceneFile& scene, const PartitionOptions& options)
        : scene_(scene), data_(scene.data()), types_(*data_.types), options_(options), files_(options.files) {}

    Result<Partitioned> run(const std::filesystem::path& path) {
        if (!(files_.cell_size >= CellGrid::min_size && files_.cell_size <= CellGrid::max_size))
            throw Refusal{"the size of a cell must be from 0.001 to 1000000 metres"};
        list_nodes();
        give_ids();
        find_trees();
        read_placements();
        measure();
        keep_what_persistent_ones_need();
        assign_files();
        for (const StoredColumn& column : data_.columns) share_out(column);
        copy_resources();
        if (const std::vector<std::string> lines = crossing_.lines(); !lines.empty() && !options_.drop_references) {
            std::string cause = "an Entity field cannot lead into another file:";
            for (const std::string& line : lines) cause += "\n  " + line;
            throw Refusal{cause + "\nMake each a SoftRef, put the two under one root, make its holder persistent, or " +
                          "let it become null with --drop-references"};
        }
        return write(path);
    }

private:
    using Rows = FunctionRef<void(std::uint32_t node, Value& row)>;

    std::uint32_t node_of(Entity handle) const {
        const std::uint32_t node = handle && handle.index() < by_slot_.size() ? by_slot_[handle.index()] : none;
        return node != none && nodes_[node].handle == handle ? node : none;
    }

    Tree& tree_of(std::uint32_t node) { return trees_[nodes_[node].tree]; }

    /// The ids that the partition gave would mean nothing to the reader.
    std::string describe(std::uint32_t node) const {
        if (const StoredPart* const part = nodes_[node].part) {
            std::string path;
            for (const PersistentId id : part->path) path += (path.empty() ? "" : "/") + to_string(id);
            return "entity \"" + path + '"';
        }
        std::string text = named_.contains(node) ? " (" + Value(named_.at(node)).describe() + ')' : "";
        if (!given_ids_[node]) return "entity \"" + to_string(nodes_[node].id) + '"' + text;
        return "entity " + to_string(nodes_[node].handle) + text;
    }

    std::string describe(const Slot& slot) const {
        if (!slot) return "the persistent scene";
        return "cell " + to_string(slot->first) + " of layer \"" + files_.layers[slot->second] + '"';
    }

    Value take(std::span<const std::byte>& bytes, const StoredType& type) const {
        Result<Value> row = unpack(bytes, type.shape(), types_, data_.assets);
        if (!row) throw Refusal{type.name + ": " + row.error().message};
        return *std::move(row);
    }

    /// In the order of the nodes, which the pools of a save need not have.
    void each_row(const StoredColumn& column, Rows visit) const {
        const StoredType& type = types_.at(column.type);
        std::span<const std::byte> bytes = column.values;
        const bool ordered = std::ranges::is_sorted(column.entities, {}, [&](Entity row) { return node_of(row); });
        std::map<std::uint32_t, std::span<const std::byte>> later;
        for (const Entity entity : column.entities) {
            if (!ordered) later.emplace(node_of(entity), bytes);
            Value row = take(bytes, type);
            if (ordered) visit(node_of(entity), row);
        }
        for (auto [node, start] : later) {
            Value row = take(start, type);
            visit(node, row);
        }
    }

    void each_row(std::string_view type_name, Rows visit) const {
        const auto column = std::ranges::find(data_.columns, hash_name(type_name), &StoredColumn::type);
        if (column != data_.columns.end()) each_row(*column, visit);
    }

    /// Depth first, as a scene has them already and a save does not.
    void list_nodes() {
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
        each_row("orrery.Name", [&](std::uint32_t node, Value& row) {
            const Value* const text = row.as<Record>().find(1);
            if (text && text->get<std::string>()) named_.emplace(node, text->as<std::string>());
        });
    }

    void give_ids() {
        const Structure& structure = data_.structure;
        for (std::size_t row = 0; row < structure.ids.size(); ++row) {
            nodes_[node_of(structure.identified[row])].id = structure.ids[row];
            by_id_.emplace(structure.ids[row], node_of(structure.identified[row]));
        }
        given_ids_.resize(nodes_.size());
        const std::uint64_t scope = hash_name(scene_.path().filename().native());
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            if (nodes_[node].id || nodes_[node].part) continue;
            PersistentId id = PersistentId::derive(scope, node);
            while (by_id_.contains(id)) id = PersistentId::derive(id.bits(), node);
            nodes_[node].id = id;
            given_ids_[node] = true;
        }
    }

    /// The file lists a part of a prefab as a root, or under whatever parent it was given, but it needs its instance.
    void find_trees() {
        std::vector<std::uint32_t> leader(nodes_.size());
        for (std::uint32_t node = 0; node < nodes_.size(); ++node)
            leader[node] = nodes_[node].parent == none ? node : leader[nodes_[node].parent];
        const auto top = [&](std::uint32_t node) {
            while (leader[node] != node) node = leader[node] = leader[leader[node]];
            return node;
        };
        for (const StoredPart& part : data_.parts) {
            const auto instance = by_id_.find(part.path.front());
            if (instance == by_id_.end()) continue;
            std::uint32_t kept = top(instance->second);
            std::uint32_t joined = top(node_of(part.entity));
            if (nodes_[kept].part) std::swap(kept, joined);
            leader[joined] = kept;
        }
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            if (top(node) != node) continue;
            nodes_[node].tree = static_cast<std::uint32_t>(trees_.size());
            trees_.push_back({node});
        }
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            nodes_[node].tree = nodes_[top(node)].tree;
            Tree& tree = tree_of(node);
            if (node == tree.root) continue;
            tree.placed = true; // Whatever has children has a Transform, listed or not.
            if (nodes_[node].parent != none || nodes_[node].part) continue;
            tree.persistent = true;
            promoted_.add([&] {
                return describe(node) + " and " + describe(tree.root) +
                       " share an instance of a prefab, so both stay loaded";
            });
        }
    }

    void read_placements() {
        for (const char* const name : {"orrery.Camera", "orrery.Lighting", "orrery.StreamingSource"})
            each_row(name, [&](std::uint32_t node, Value&) { tree_of(node).persistent = true; });
        each_row("orrery.PrefabInstance", [&](std::uint32_t node, Value&) { tree_of(node).placed = true; });
        each_row(placement_name, [&](std::uint32_t node, Value& row) {
            const Value* const layer = row.as<Record>().find(1);
            const Value* const persistent = row.as<Record>().find(2);
            if (types_.at(hash_name(placement_name)).version == 0)
                throw Refusal{"read it with the schemas of the streaming plugin, which has orrery.CellPlacement"};
            Tree& tree = tree_of(node);
            if (tree.root != node)
                return ignored_.add([&] { return describe(node) + " is not a root, so its CellPlacement is dropped"; });
            tree.layer = layer ? layer->as<std::string>() : "";
            tree.persistent |= persistent && persistent->as<bool>();
            if (const Result<> named = check_layer_name(tree.layer); !named && !tree.layer.empty())
                throw Refusal{describe(node) + ": " + named.error().message};
        });
    }

    /// Finds where each root is, and how far from there its subtree reaches.
    void measure() {
        std::vector<Affine> matrices(nodes_.size());
        each_row("orrery.Transform", [&](std::uint32_t node, Value& row) {
            const glm::dvec3 position = read_numbers(row, 1, glm::dvec3(0));
            const glm::vec4 turn = read_numbers(row, 2, glm::vec4(0, 0, 0, 1));
            Transform local{position, glm::quat::wxyz(turn.w, turn.x, turn.y, turn.z),
                            read_numbers(row, 3, glm::vec3(1))};
            if (Tree& tree = tree_of(node); tree.root == node) {
                tree.placed = true;
                tree.position = position;
                local.position = glm::vec3(0);
            }
            matrices[node] = local.matrix();
        });
        std::vector<Box> boxes(trees_.size());
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            if (nodes_[node].parent != none) matrices[node] = matrices[nodes_[node].parent] * matrices[node];
            boxes[nodes_[node].tree].enclose(matrices[node].position());
        }
        each_row("orrery.Bounds", [&](std::uint32_t node, Value& row) {
            const Box box{read_numbers(row, 1, glm::vec3(0)), read_numbers(row, 2, glm::vec3(0))};
            boxes[nodes_[node].tree].enclose(box.transformed(matrices[node]));
        });
        reaches_.reserve(boxes.size());
        for (const Box& box : boxes) reaches_.push_back(std::max({-box.min.x, box.max.x, -box.min.z, box.max.z}));
        for (Tree& tree : trees_) tree.persistent |= !tree.placed || nodes_[tree.root].part;
    }

    /// A save brings along how its program stood, which is no part of a level.
    bool is_dropped(const StoredResource& resource) const {
        return data_.state && types_.at(resource.type).name.starts_with("orrery.");
    }

    /// A camera that follows the player keeps the player, and whatever the player refers to.
    void keep_what_persistent_ones_need() {
        std::multimap<std::uint32_t, std::uint32_t> needs; // From a tree, or `none` for resources, to a node.
        const auto note = [&](std::uint32_t from, Value& row) {
            each_leaf(row, [&](const Value& leaf) {
                const std::uint32_t target = leaf.get<Entity>() ? node_of(leaf.as<Entity>()) : none;
                if (target != none && nodes_[target].tree != from) needs.emplace(from, target);
            });
        };
        for (const StoredColumn& column : data_.columns) {
            if (holds_entities(types_.at(column.type).shape(), types_))
                each_row(column, [&](std::uint32_t node, Value& row) { note(nodes_[node].tree, row); });
        }
        for (const StoredResource& resource : data_.resources) {
            std::span<const std::byte> bytes = resource.value;
            if (Value row = take(bytes, types_.at(resource.type)); !is_dropped(resource)) note(none, row);
        }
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
                    return describe(need->second) + " stays loaded, since " +
                           (from == none ? "a resource" : "the persistent " + describe(trees_[from].root)) +
                           " has an Entity field that leads to it";
                });
            }
        }
    }

    void assign_files() {
        if (files_.layers.empty()) files_.layers.emplace_back(CellManifest::default_layer);
        std::set<std::string> named;
        for (const Tree& tree : trees_) {
            if (!tree.persistent && !tree.layer.empty()) named.insert(tree.layer);
        }
        for (const std::string& layer : files_.layers) named.erase(layer);
        files_.layers.insert(files_.layers.end(), named.begin(), named.end());

        const CellGrid grid{files_.cell_size};
        const double edge = grid.cell_size * CellCoord::limit;
        std::map<Slot, std::uint32_t> numbers{{std::nullopt, 0}};
        outputs_.emplace_back();
        for (std::size_t index = 0; index < trees_.size(); ++index) {
            Tree& tree = trees_[index];
            Slot slot;
            if (!tree.persistent) {
                if (!(std::abs(tree.position.x) < edge && std::abs(tree.position.z) < edge)) {
                    throw Refusal{describe(tree.root) + " is at X " + Value(tree.position.x).describe() + " and Z " +
                                  Value(tree.position.z).describe() + ", which is in no cell"};
                }
                const auto layer = std::ranges::find(files_.layers, tree.layer.empty() ? files_.layers[0] : tree.layer);
                slot = {grid.cell_at(tree.position), static_cast<std::uint32_t>(layer - files_.layers.begin())};
                if (reaches_[index] > grid.cell_size) {
                    large_.add([&] {
                        return describe(tree.root) + " reaches " + Value(std::ceil(reaches_[index])).describe() +
                               " m from its position, but comes and goes with " + describe(slot) +
                               "; split it, make it persistent or use larger cells";
                    });
                }
            }
            const auto [entry, added] = numbers.emplace(slot, static_cast<std::uint32_t>(outputs_.size()));
            if (added) outputs_.push_back({slot});
            tree.file = entry->second;
        }
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            std::vector<std::uint32_t>& listed = outputs_[tree_of(node).file].nodes;
            nodes_[node].place = static_cast<std::uint32_t>(listed.size());
            listed.push_back(node);
        }
    }

    /// JSON that no schema describes does not say which of its strings are references.
    void check_untyped(std::string_view json, std::uint32_t file, FunctionRef<std::string()> place) {
        for (std::size_t start = json.find('"'); start != std::string_view::npos;) {
            std::size_t end = start + 1;
            while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2 : 1;
            const std::string_view text = json.substr(start + 1, end - start - 1);
            const bool is_key = end + 1 < json.size() && json[end + 1] == ':';
            start = json.find('"', end + 1);
            const auto target =
                by_id_.find(PersistentId::parse(text.substr(0, text.find('/'))).value_or(PersistentId{}));
            if (is_key || target == by_id_.end() || tree_of(target->second).file == file) continue;
            doubtful_.add([&] {
                return place() + " has no schema, and names " + describe(target->second) + " in " +
                       describe(outputs_[tree_of(target->second).file].slot) +
                       "; that works as a SoftRef, but as an Entity it will be null";
            });
        }
    }

    /// Appends a row as `file` has to hold it. `holder` is `none` for a resource.
    void put(Bytes& out, Value& row, const StoredType& type, std::uint32_t file, std::uint32_t holder) {
        for (const StoredField& field : type.fields) {
            Value* const value = row.as<Record>().find(field.id);
            if (!value) continue;
            const auto place = [&] {
                const std::string where = " in " + describe(outputs_[file].slot);
                return (holder == none ? "the resource" : describe(holder) + where + ':') + ' ' + type.name + '.' +
                       field.name;
            };
            if (field.is_untyped() && value->get<std::string>()) check_untyped(value->as<std::string>(), file, place);
            const auto entity = [&](Entity handle) {
                const std::uint32_t target = node_of(handle);
                if (target == none) return Entity{};
                if (tree_of(target).file == file) return Entity(nodes_[target].place, 0);
                crossing_.add([&] {
                    return place() + " leads to " + describe(target) + " in " +
                           describe(outputs_[tree_of(target).file].slot) +
                           (options_.drop_references ? ", and is now null" : "");
                });
                return Entity{};
            };
            const auto same = [](PersistentId id) { return id; };
            Remap{entity, same}.apply(*value);
        }
        if (const Result<> packed = pack(out, row, type.shape(), types_, outputs_[file].data.assets); !packed)
            throw Refusal{type.name + packed.error().message};
    }

    void share_out(const StoredColumn& column) {
        const StoredType& type = types_.at(column.type);
        // A save holds instances whole, and a scene that named their prefabs would spawn the parts once more.
        if (data_.state && (type.name == "orrery.PrefabInstance" || type.name == "orrery.PrefabPart"))
            return ignored_.add([&] { return "it is a save, so " + type.name + " is dropped, and the entities stay"; });
        const bool places = column.type == hash_name("orrery.Transform");
        std::map<std::uint32_t, std::pair<std::vector<Entity>, Bytes>> shares;
        each_row(column, [&](std::uint32_t node, Value& row) {
            const Tree& tree = tree_of(node);
            if (const Slot& slot = outputs_[tree.file].slot; places && slot && tree.root == node) {
                const glm::vec3 local = tree.position - CellGrid{files_.cell_size}.corner(slot->first);
                row.as<Record>()[1] = Value::list({local.x, local.y, local.z});
            }
            auto& [entities, bytes] = shares[tree.file];
            entities.emplace_back(nodes_[node].place, 0);
            put(bytes, row, type, tree.file, node);
        });
        for (auto& [file, share] : shares)
            outputs_[file].data.columns.push_back({column.type, std::move(share.first), std::move(share.second)});
    }

    void copy_resources() {
        for (const StoredResource& resource : data_.resources) {
            const StoredType& type = types_.at(resource.type);
            if (is_dropped(resource)) {
                ignored_.add([&] { return "it is a save, so the resource " + type.name + " is dropped"; });
                continue;
            }
            std::span<const std::byte> stored = resource.value;
            Value row = take(stored, type);
            Bytes bytes;
            put(bytes, row, type, 0, none);
            outputs_[0].data.resources.push_back({resource.type, std::move(bytes)});
        }
    }

    SceneData complete(Output& output) const {
        SceneData data = std::move(output.data);
        std::vector<Entity> entities, switched_off, identified, children, parents;
        std::vector<PersistentId> ids;
        TypeTable used;
        for (const std::uint32_t index : output.nodes) {
            const Node& node = nodes_[index];
            const Entity handle = entities.emplace_back(node.place, 0);
            if (node.parent != none) children.push_back(handle), parents.emplace_back(nodes_[node.parent].place, 0);
            if (node.switched_off) switched_off.push_back(handle);
            if (node.id) identified.push_back(handle), ids.push_back(node.id);
            if (!node.part) continue;
            data.parts.emplace_back(*node.part).entity = handle;
            for (const std::uint64_t type : node.part->without) add_with_members(used, type, types_);
        }
        data.structure = {std::move(entities), std::move(switched_off), std::move(identified),
                          std::move(ids),      std::move(children),     std::move(parents)};
        for (const StoredColumn& column : data.columns) {
            if (column.type != hash_name(placement_name)) add_with_members(used, column.type, types_);
        }
        for (const StoredResource& resource : data.resources) add_with_members(used, resource.type, types_);
        data.types = std::make_shared<const TypeTable>(std::move(used));
        return data;
    }

    Result<Partitioned> write(const std::filesystem::path& path) {
        CellFolder folder;
        if (const Result<> opened = folder.open(path, files_); !opened) return opened.error();
        if (folder.replaces(scene_.path()))
            throw Refusal{"is a file of the world that would be replaced; write to another folder"};
        for (std::size_t index = 0; index < outputs_.size(); ++index) {
            Output& output = outputs_[index];
            if (!output.nodes.empty() || !output.data.resources.empty()) {
                if (const Result<> written = folder.write(output.slot, complete(output)); !written)
                    return written.error();
            }
            if (options_.progress && !options_.progress(index + 1, outputs_.size()))
                return in_file(path, {"the partition was stopped, and the folder is as it was"});
        }
        Result<CellManifest> manifest = folder.finish();
        if (!manifest) return manifest.error();
        Partitioned result{*std::move(manifest), nodes_.size(), outputs_[0].nodes.size(), scene_.warnings()};
        for (const Notes* const notes : {&crossing_, &doubtful_, &promoted_, &large_, &ignored_}) {
            for (const std::string& line : notes->lines())
                result.warnings.push_back(in_file(scene_.path(), {line}).message);
        }
        return result;
    }

    const SceneFile& scene_;
    const SceneData& data_;
    const TypeTable& types_;
    const PartitionOptions& options_;
    CellWriterOptions files_;

    std::vector<Node> nodes_;
    std::vector<std::uint32_t> by_slot_;
    std::unordered_map<PersistentId, std::uint32_t> by_id_; // Only the scene's own ids.
    std::vector<bool> given_ids_;
    std::unordered_map<std::uint32_t, std::string> named_;
    std::vector<Tree> trees_;
    std::vector<float> reaches_;  // Of each tree.
    std::vector<Output> outputs_; // The first is the persistent scene.
    Notes crossing_, doubtful_, promoted_, large_, ignored_;
};

} // namespace

Result<Partitioned> partition_scene(const SceneFile& scene, const std::filesystem::path& folder,
                                    const PartitionOptions& options) {
    return detail::within_memory(scene.path(), [&]() -> Result<Partitioned> {
        try {
            return Partition(scene, options).run(folder);
        } catch (const Refusal& refusal) {
            return detail::in_file(scene.path(), {refusal.cause});
        } catch (const std::runtime_error& mismatch) {
            // From a `Value`, where the file gives one of the engine's types another shape.
            return detail::in_file(
                scene.path(), {std::string("a component of the engine's is not as it defines it: ") + mismatch.what()});
        }
    });
}

} // namespace orrery
