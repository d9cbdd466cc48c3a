#include "depth_first.h"
#include "forms.h"
#include "scalars.h"
#include "state.h"
#include "value_writer.h"

#include <algorithm>
#include <set>

namespace orrery::detail {
namespace text {
namespace {

class SceneWriter {
public:
    SceneWriter(const SceneData& data, const std::filesystem::path& file) : data_(data), file_(file) {}

    std::string write() {
        list_entities();
        const auto entity_names = [this](Entity entity) { return refer_to(entity); };
        ValueWriter values(data_, file_, entity_names);
        // Values come first, since how an entity is written depends on whether any refers to it.
        spell_values(values);
        for (const Entry& entry : entries_) {
            if (entry.parent) refer_to(entry.parent);
        }

        std::string out;
        JsonWriter json(out);
        json.open_object();
        json.key("format").string(format_name);
        json.key("version").number(scene_format_version);
        json.key("entities").open_list();
        for (const Entry& entry : entries_) {
            if (!goes_without_saying(entry)) write_entity(json, entry);
        }
        json.close();
        write_rows(json, "resources", resources_);
        values.write_schemas(json.key("schemas"));
        if (data_.state) write_state(json.key("state"), data_, positions_, file_);
        json.close();
        out += '\n';
        return out;
    }

private:
    /// A component or resource, whose text lies in `spelt_`.
    struct Row {
        const StoredType* type;
        std::size_t start;
        std::size_t end;
    };

    struct Entry {
        Entity entity;
        Entity parent;
        Entity handle; ///< The one that is written, if any.
        PersistentId id;
        const StoredPart* part = nullptr;
        std::optional<std::uint32_t> scene; ///< Of a root, unless it is the current one.
        bool switched_off = false;
        bool referred_to = false;
        std::vector<Row> components;
    };

    Entry& entry_of(Entity entity) { return entries_[positions_.at(entity)]; }

    void list_entities() {
        const Structure& structure = data_.structure;
        positions_.reserve(structure.entities.size());
        for (const Entity entity : structure.entities) positions_.emplace(entity, positions_.size());
        std::vector<std::uint32_t> parents(structure.entities.size(), no_parent);
        std::vector<std::uint32_t> sequence;
        for (std::size_t pair = 0; pair < structure.children.size(); ++pair) {
            sequence.push_back(positions_.at(structure.children[pair]));
            parents[sequence.back()] = positions_.at(structure.parents[pair]);
        }
        for (std::uint32_t index = 0; index < parents.size(); ++index) {
            if (parents[index] == no_parent) sequence.push_back(index);
        }
        entries_.reserve(parents.size());
        for (const std::uint32_t index : depth_first(parents, sequence)) {
            const Entity entity = structure.entities[index];
            positions_[entity] = static_cast<std::uint32_t>(entries_.size());
            Entry& entry = entries_.emplace_back(Entry{entity});
            if (parents[index] != no_parent) entry.parent = structure.entities[parents[index]];
            if (!data_.state) continue;
            const Continuation& world = data_.state->world;
            entry.handle = entity;
            if (!entry.parent && !world.scene_of.empty() && world.scene_of[index] != world.current_scene) {
                entry.scene = world.scene_of[index];
            }
        }
        for (const Entity entity : structure.switched_off) entry_of(entity).switched_off = true;
        for (std::size_t pair = 0; pair < structure.ids.size(); ++pair) {
            entry_of(structure.identified[pair]).id = structure.ids[pair];
        }
        if (data_.parts.empty()) return;
        const std::unordered_set<PersistentId> ids(structure.ids.begin(), structure.ids.end());
        for (const StoredPart& part : data_.parts) {
            if (!ids.contains(part.path.front())) {
                throw Unwritable{"the instance of the part " + quote(spell_path(part.path)) + " is not in the file"};
            }
            entry_of(part.entity).part = &part;
        }
    }

    std::string refer_to(Entity entity) {
        const auto found = positions_.find(entity);
        if (found == positions_.end()) {
            if (!data_.state) throw Unwritable{"a value refers to an entity that is not in the file"};
            return '@' + spell_handle(entity);
        }
        Entry& entry = entries_[found->second];
        entry.referred_to = true;
        if (entry.part) return spell_path(entry.part->path);
        if (entry.id) return to_string(entry.id);
        // Numbered apart from the other entities, so that adding one of those changes no handle.
        if (!entry.handle) entry.handle = Entity(handles_given_++, 0);
        return '@' + spell_handle(entry.handle);
    }

    template <class Stored>
    std::map<std::string_view, const Stored*> by_name(const std::vector<Stored>& items) const {
        std::map<std::string_view, const Stored*> sorted;
        for (const Stored& item : items) sorted.emplace(data_.types->at(item.type).name, &item);
        return sorted;
    }

    void spell_values(ValueWriter& values) {
        const auto spell = [&](std::span<const std::byte>& in, std::uint64_t id, const StoredPart* part,
                               bool resource) {
            const StoredType& type = data_.types->at(id);
            const std::size_t start = spelt_.size();
            JsonWriter json(spelt_, resource ? 2 : 4);
            try {
                values.write_row(json, in, type, part ? &overridden_fields(*part, id) : nullptr);
            } catch (const Unwritable& failure) {
                throw Unwritable{type.name + ": " + failure.cause};
            }
            return Row{&type, start, spelt_.size()};
        };
        const auto expect_end = [](std::span<const std::byte> in, std::string_view name) {
            if (!in.empty()) throw Unwritable{std::string(name) + ": a value is damaged: bytes are left over"};
        };
        for (const auto& [name, column] : by_name(data_.columns)) {
            std::span<const std::byte> in = column->values;
            for (const Entity entity : column->entities) {
                Entry& entry = entry_of(entity);
                entry.components.push_back(spell(in, column->type, entry.part, false));
            }
            expect_end(in, name);
        }
        for (const auto& [name, resource] : by_name(data_.resources)) {
            std::span<const std::byte> in = resource->value;
            resources_.push_back(spell(in, resource->type, nullptr, true));
            expect_end(in, name);
        }
    }

    static const std::vector<std::uint32_t>& overridden_fields(const StoredPart& part, std::uint64_t type) {
        const auto found = std::ranges::find(part.overridden, type, &StoredPart::Fields::type);
        if (found == part.overridden.end()) throw Unwritable{"a part does not say which fields it overrides"};
        return found->ids;
    }

    /// Whether it is a part that the reader will make from the references to it.
    static bool goes_without_saying(const Entry& entry) {
        const StoredPart* const part = entry.part;
        return part && entry.referred_to && !entry.parent && entry.components.empty() && !part->removed &&
               !part->sets_active && part->without.empty();
    }

    void write_entity(JsonWriter& json, const Entry& entry) {
        const StoredPart* const part = entry.part;
        json.open_object(entry.components.empty() ? JsonWriter::OneLine : JsonWriter::LineEach);
        if (part || entry.id) json.key("id").string(part ? spell_path(part->path) : to_string(entry.id));
        if (entry.handle) json.key("handle").string(spell_handle(entry.handle));
        if (entry.parent) json.key("parent").string(refer_to(entry.parent));
        if (entry.scene) json.key("scene").number(*entry.scene);
        if (part ? part->sets_active : entry.switched_off) json.key("active").boolean(!entry.switched_off);
        if (part && part->removed) json.key("removed").boolean(true);
        write_rows(json, "components", entry.components);
        if (part && !part->without.empty()) {
            std::set<std::string_view> names;
            for (const std::uint64_t type : part->without) names.insert(data_.types->at(type).name);
            json.key("without").open_list(JsonWriter::OneLine);
            for (const std::string_view name : names) json.string(name);
            json.close();
        }
        json.close();
    }

    void write_rows(JsonWriter& json, std::string_view key, const std::vector<Row>& rows) const {
        if (rows.empty()) return;
        json.key(key).open_object();
        for (const Row& row : rows) json.key(row.type->name).raw({spelt_.data() + row.start, row.end - row.start});
        json.close();
    }

    const SceneData& data_;
    const std::filesystem::path& file_;
    std::vector<Entry> entries_; ///< Depth first.
    std::unordered_map<Entity, std::uint32_t> positions_;
    std::vector<Row> resources_;
    std::string spelt_;
    std::uint32_t handles_given_ = 0;
};

} // namespace
} // namespace text

Result<std::string> write_text(const SceneData& data, const std::filesystem::path& file) {
    try {
        return text::SceneWriter(data, file).write();
    } catch (const text::Unwritable& failure) {
        return Error{file.string() + ": " + failure.cause};
    }
}

} // namespace orrery::detail
