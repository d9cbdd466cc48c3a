// Shares the rows of a scene out among the files that its trees have been placed in.

#include "placement.h"

#include <orrery/core/hash.h>
#include <orrery/serialize/detail/paths.h>
#include <orrery/serialize/detail/remap.h>

namespace orrery {
namespace detail::cutting {
namespace {

/// One file of the partitioned world.
struct Piece {
    CellFolder::Slot slot;
    std::vector<std::uint32_t> nodes;
    SceneData data;
};

void add_with_members(TypeTable& used, std::uint64_t type, const TypeTable& all) {
    if (!used.emplace(type, all.at(type)).second) return;
    for (const StoredField& field : all.at(type).fields) {
        for (const Shape* shape = &field.shape; shape; shape = shape->element.get()) {
            if (all.contains(shape->type)) add_with_members(used, shape->type, all);
        }
    }
}

/// The strings of compact JSON that are not keys, with their escapes left in.
void each_string(std::string_view json, FunctionRef<void(std::string_view)> visit) {
    for (std::size_t start = json.find('"'); start != std::string_view::npos;) {
        std::size_t end = start + 1;
        while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2 : 1;
        if (end + 1 >= json.size() || json[end + 1] != ':') visit(json.substr(start + 1, end - start - 1));
        start = json.find('"', end + 1);
    }
}

/// Counts each component as it is shared out, and each entity as it is written.
class Progress {
public:
    Progress(const Outline& outline, const PartitionOptions& options)
        : report_(options.progress), total_(outline.nodes().size() + 1) {
        for (const StoredColumn& column : outline.data().columns) total_ += column.entities.size();
    }

    void advance(std::size_t steps) {
        done_ += steps;
        if (done_ < next_) return;
        next_ = std::min(done_ + total_ / 256, total_);
        if (report_ && !report_(done_, total_)) throw Refusal{"the partition was stopped, and the folder is as it was"};
    }

    void finish() { advance(total_ - done_); }

private:
    const std::function<bool(std::size_t, std::size_t)>& report_;
    std::size_t total_;
    std::size_t done_ = 0;
    std::size_t next_ = 0;
};

class Cutter {
public:
    Cutter(const Outline& outline, const Placement& placement, const PartitionOptions& options, Progress& progress)
        : outline_(outline), nodes_(outline.nodes()), placement_(placement), options_(options) {
        list_pieces();
        for (const StoredColumn& column : outline.data().columns) share_out(column, progress);
        copy_resources();
        if (const std::vector<std::string> lines = crossing_.lines(); !lines.empty() && !options.drop_references) {
            std::string cause = "an Entity field cannot lead into another file:";
            for (const std::string& line : lines) cause += "\n  " + line;
            throw Refusal{cause + "\nMake each a SoftRef, put the two under one root, make its holder persistent, or " +
                          "let it become null with --drop-references"};
        }
    }

    /// The first is the persistent scene, and may be empty.
    std::span<Piece> pieces() { return pieces_; }

    /// Leaves the piece without its data.
    SceneData complete(Piece& piece) const {
        SceneData data = std::move(piece.data);
        std::vector<Entity> entities, switched_off, identified, children, parents;
        std::vector<PersistentId> ids;
        TypeTable used;
        const auto use = [&](std::uint64_t type) { add_with_members(used, type, outline_.types()); };
        for (const std::uint32_t index : piece.nodes) {
            const Node& node = nodes_[index];
            const Entity handle = entities.emplace_back(handle_of(index));
            if (node.parent != none) {
                children.push_back(handle);
                parents.push_back(handle_of(node.parent));
            }
            if (node.id) {
                identified.push_back(handle);
                ids.push_back(node.id);
            }
            if (node.switched_off) switched_off.push_back(handle);
            if (!node.part) continue;
            data.parts.emplace_back(*node.part).entity = handle;
            std::ranges::for_each(node.part->without, use);
        }
        data.structure = {std::move(entities), std::move(switched_off), std::move(identified),
                          std::move(ids),      std::move(children),     std::move(parents)};
        for (const StoredColumn& column : data.columns) {
            if (!CellFolder::implies(column.type)) use(column.type);
        }
        for (const StoredResource& resource : data.resources) use(resource.type);
        data.types = std::make_shared<const TypeTable>(std::move(used));
        return data;
    }

    std::vector<std::string> warnings() const {
        std::vector<std::string> lines;
        for (const Notes* const notes : {&crossing_, &doubtful_, &dropped_})
            std::ranges::move(notes->lines(), std::back_inserter(lines));
        return lines;
    }

private:
    /// Where a node goes.
    struct Seat {
        std::uint32_t piece;
        std::uint32_t position;
    };

    Entity handle_of(std::uint32_t node) const { return {seats_[node].position, 0}; }

    std::string locate(std::uint32_t node) const {
        return outline_.describe(node) + " in " + placement_.describe(pieces_[seats_[node].piece].slot);
    }

    void list_pieces() {
        std::map<CellFolder::Slot, std::uint32_t> numbers{{std::nullopt, 0}};
        pieces_.emplace_back();
        seats_.reserve(nodes_.size());
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            const CellFolder::Slot& slot = placement_.slots[nodes_[node].tree];
            const auto [entry, added] = numbers.try_emplace(slot, static_cast<std::uint32_t>(pieces_.size()));
            if (added) pieces_.push_back({slot});
            std::vector<std::uint32_t>& listed = pieces_[entry->second].nodes;
            seats_.push_back({entry->second, static_cast<std::uint32_t>(listed.size())});
            listed.push_back(node);
        }
    }

    /// JSON that no schema describes does not say which of its strings are references.
    void check_untyped(std::string_view json, std::uint32_t piece, FunctionRef<std::string()> place) {
        each_string(json, [&](std::string_view text) {
            const std::uint32_t target =
                outline_.node_of(PersistentId::parse(text.substr(0, text.find('/'))).value_or(PersistentId{}));
            if (target == none || seats_[target].piece == piece) return;
            doubtful_.add([&] {
                return place() + " has no schema, and names " + locate(target) +
                       "; that works as a SoftRef, but as an Entity it will be null";
            });
        });
    }

    /// Appends a row as the file of `holder` has to hold it. `holder` is `none` for a resource.
    void put(Bytes& out, AnyValue& row, const StoredType& type, std::uint32_t holder) {
        const std::uint32_t piece = holder == none ? 0 : seats_[holder].piece;
        for (const StoredField& field : type.fields) {
            AnyValue* const value = row.as<FieldRecord>().find(field.id);
            if (!value) continue;
            const auto place = [&] {
                return (holder == none ? "the resource" : locate(holder) + ':') + ' ' + type.name + '.' + field.name;
            };
            if (field.is_untyped() && value->get<std::string>()) check_untyped(value->as<std::string>(), piece, place);
            const auto entity = [&](Entity handle) {
                const std::uint32_t target = outline_.node_of(handle);
                if (target == none) return Entity{};
                if (seats_[target].piece == piece) return handle_of(target);
                crossing_.add([&] {
                    return place() + " leads to " + locate(target) +
                           (options_.drop_references ? ", and is now null" : "");
                });
                return Entity{};
            };
            const auto same = [](PersistentId id) { return id; };
            Remap{entity, same}.apply(*value);
        }
        if (const Result<> packed = pack(out, row, type.shape(), outline_.types(), pieces_[piece].data.assets); !packed)
            throw Refusal{type.name + packed.error().message};
    }

    /// Makes a root's position count from its cell's corner, or if it has no cell, from the centre of the world.
    void rebase(AnyValue& transform, const CellFolder::Slot& slot) const {
        const glm::dvec3 base = slot ? CellGrid{options_.files.cell_size}.corner(slot->first) : glm::dvec3(0);
        if (base == placement_.origin) return;
        const glm::vec3 position = read_numbers(transform, 1, glm::dvec3(0)) + (placement_.origin - base);
        transform.as<FieldRecord>()[1] = AnyValue::list({position.x, position.y, position.z});
    }

    void share_out(const StoredColumn& column, Progress& progress) {
        const StoredType& type = outline_.types().at(column.type);
        // A save holds instances whole, and a scene that named their prefabs would spawn the parts once more.
        if (outline_.is_save() && (type.name == "orrery.PrefabInstance" || type.name == "orrery.PrefabPart"))
            return dropped_.add([&] { return "it is a save, so " + type.name + " is dropped, and the entities stay"; });
        const bool is_transform = type.name == "orrery.Transform";
        std::map<std::uint32_t, std::pair<std::vector<Entity>, Bytes>> shares;
        outline_.each_row(column, [&](std::uint32_t node, AnyValue& row) {
            const std::uint32_t piece = seats_[node].piece;
            if (is_transform && node == outline_.roots()[nodes_[node].tree]) rebase(row, pieces_[piece].slot);
            auto& [entities, bytes] = shares[piece];
            entities.push_back(handle_of(node));
            put(bytes, row, type, node);
            progress.advance(1);
        });
        for (auto& [piece, share] : shares)
            pieces_[piece].data.columns.push_back({column.type, std::move(share.first), std::move(share.second)});
    }

    void copy_resources() {
        for (const StoredResource& resource : outline_.data().resources) {
            const StoredType& type = outline_.types().at(resource.type);
            if (!outline_.is_part_of_level(resource)) {
                dropped_.add([&] { return "it is a save, so the resource " + type.name + " is dropped"; });
                continue;
            }
            AnyValue row = outline_.read(resource);
            Bytes bytes;
            put(bytes, row, type, none);
            pieces_[0].data.resources.push_back({resource.type, std::move(bytes)});
        }
    }

    const Outline& outline_;
    const std::vector<Node>& nodes_;
    const Placement& placement_;
    const PartitionOptions& options_;
    std::vector<Seat> seats_; // Of each node.
    std::vector<Piece> pieces_;
    Notes crossing_, doubtful_, dropped_;
};

Result<Partitioned> cut(const SceneFile& scene, const std::filesystem::path& path, const PartitionOptions& options) {
    if (const Result<> checked = check_options(options.files); !checked) return in_file(path, checked.error());
    const Outline outline(scene);
    const Placement placement = place_trees(outline, options.files);
    Progress progress(outline, options);
    Cutter cutter(outline, placement, options, progress);

    CellWriterOptions files = options.files;
    files.layers = placement.layers;
    CellFolder folder;
    if (const Result<> opened = folder.open(path, files); !opened) return opened.error();
    if (folder.replaces(scene.path()))
        throw Refusal{"is a file of the world that would be replaced; write to another folder"};
    for (Piece& piece : cutter.pieces()) {
        if (piece.nodes.empty() && piece.data.resources.empty()) continue;
        if (const Result<> written = folder.write(piece.slot, cutter.complete(piece)); !written) return written.error();
        progress.advance(piece.nodes.size());
    }
    progress.finish();
    Result<CellManifest> manifest = folder.finish();
    if (!manifest) return manifest.error();

    Partitioned result{*std::move(manifest), outline.nodes().size(), cutter.pieces()[0].nodes.size(), scene.warnings()};
    for (const std::vector<std::string>& lines : {placement.warnings, cutter.warnings()}) {
        for (const std::string& line : lines) result.warnings.push_back(in_file(scene.path(), {line}).message);
    }
    return result;
}

} // namespace
} // namespace detail::cutting

Result<Partitioned> partition_scene(const SceneFile& scene, const std::filesystem::path& folder,
                                    const PartitionOptions& options) {
    return detail::within_memory(scene.path(), [&]() -> Result<Partitioned> {
        try {
            return detail::cutting::cut(scene, folder, options);
        } catch (const detail::cutting::Refusal& refusal) {
            return detail::in_file(scene.path(), {refusal.cause});
        } catch (const std::runtime_error& mismatch) {
            // From an `AnyValue`, where the file gives one of the engine's types another shape.
            return detail::in_file(
                scene.path(), {std::string("a component of the engine's is not as it defines it: ") + mismatch.what()});
        }
    });
}

} // namespace orrery
