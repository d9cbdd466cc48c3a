#include "column_writer.h"
#include "forms.h"

#include <orrery/serialize/detail/capture.h>
#include <orrery/serialize/detail/copier.h>
#include <orrery/world/detail/world_access.h>

#include <entt/container/dense_map.hpp>

namespace orrery::detail {
namespace {

struct PlannedRow {
    std::uint32_t position;
    ColumnWriter::Row row;
};

class SelectionWriter {
public:
    SelectionWriter(World& world, const Selection& selection, SaveReport& saved)
        : world_(world),
          selection_(selection),
          saved_(saved),
          parts_(selection.entries.size()),
          writer_(world, data_, [this](Entity entity) { return in_file(entity); }) {
        for (const StoredPart& part : selection.parts) parts_[part.entity.index()] = &part;
        positions_.reserve(selection.entries.size());
        for (std::uint32_t position = 0; position < selection.entries.size(); ++position) {
            if (entity_at(position)) positions_.emplace(entity_at(position), position);
        }
    }

    Result<SceneData> run(FunctionRef<bool(Entity, TypeKey)> keeps) {
        write_structure();
        for (const Pool* pool : pools_to_copy(world_)) plan_known(*pool, keeps);
        std::ranges::sort(saved_.left_out, {}, &TypeInfo::name);
        for (std::uint32_t position = 0; position < parts_.size(); ++position) {
            if (const Result<> planned = plan_unknown(position); !planned) return planned.error();
        }
        if (const Result<> described = writer_.describe_resources(selection_.resources); !described)
            return described.error();
        for (const auto& [type, rows] : planned_) {
            if (const Result<> written = write_column(type, rows); !written) return written.error();
        }
        if (const Result<> written = writer_.write_resources(selection_.resources); !written) return written.error();
        data_.parts = selection_.parts;
        return std::move(data_);
    }

private:
    Entity entity_at(std::uint32_t position) const { return selection_.entries[position].entity; }

    Entity in_file(Entity entity) {
        if (const auto found = positions_.find(entity); found != positions_.end()) return {found->second, 0};
        saved_.outside_references += world_.alive(entity) ? 1 : 0;
        return {};
    }

    void write_structure() {
        std::vector<Entity> entities, switched_off, identified, children, parents;
        std::vector<PersistentId> ids;
        for (std::uint32_t position = 0; position < parts_.size(); ++position) {
            const auto [entity, parent] = selection_.entries[position];
            const Entity handle = entities.emplace_back(position, 0);
            const StoredPart* const part = parts_[position];
            if (parent != Selection::no_parent) children.push_back(handle), parents.emplace_back(parent, 0);
            if ((!part || part->sets_active) && WorldAccess::switched_off(world_, entity))
                switched_off.push_back(handle);
            if (const auto* const id = part ? nullptr : world_.get<PersistentId>(entity))
                identified.push_back(handle), ids.push_back(*id);
        }
        data_.structure = {std::move(entities), std::move(switched_off), std::move(identified),
                           std::move(ids),      std::move(children),     std::move(parents)};
    }

    /// None if the entity is a part that says nothing of the type.
    std::optional<ColumnWriter::Row> plan_row(std::uint32_t position, std::uint64_t type, const void* object) const {
        const auto* const unknown = world_.get<UnknownData>(entity_at(position));
        ColumnWriter::Row row{object, unknown ? unknown->find(type) : nullptr};
        if (const StoredPart* const part = parts_[position]) {
            const auto fields = std::ranges::find(part->overridden, type, &StoredPart::Fields::type);
            if (fields == part->overridden.end()) return std::nullopt;
            row.only = &fields->ids;
        }
        return row;
    }

    void plan_known(const Pool& pool, FunctionRef<bool(Entity, TypeKey)> keeps) {
        const TypeKey key = pool.component().key;
        if (key == type_key<UnknownData>) return;
        const Schema* const schema = world_.schemas().find(key);
        std::vector<PlannedRow> rows;
        for (std::uint32_t position = 0; position < parts_.size(); ++position) {
            const Row row = entity_at(position) ? pool.find_row(entity_at(position)) : no_row;
            if (row == no_row || !keeps(entity_at(position), key)) continue;
            if (!schema) return saved_.left_out.push_back(key);
            if (const auto planned = plan_row(position, schema->id, pool.at(row))) rows.push_back({position, *planned});
        }
        if (rows.empty()) return;
        writer_.describe(*schema);
        planned_[schema->id] = std::move(rows);
    }

    Result<> plan_unknown(std::uint32_t position) {
        const StoredPart* const part = parts_[position];
        for (std::size_t index = 0; part && index < part->without.size(); ++index) {
            if (const Schema* const schema = world_.schemas().find(part->without[index])) writer_.describe(*schema);
        }
        const auto* const unknown = world_.get<UnknownData>(entity_at(position));
        if (!unknown) return {};
        for (const UnknownData::Item& item : unknown->items) {
            const bool known = world_.schemas().find(item.type) != nullptr;
            const std::optional<ColumnWriter::Row> row =
                item.value.is_null() ? std::nullopt : plan_row(position, item.type, nullptr);
            const bool needed = row ? !known || planned_.contains(item.type)
                                    : part && std::ranges::binary_search(part->without, item.type);
            if (!needed) continue;
            if (Result<> described = writer_.describe(item); !described) return described;
            if (row && !known) planned_[item.type].push_back({position, *row});
        }
        return {};
    }

    Result<> write_column(std::uint64_t type, const std::vector<PlannedRow>& rows) {
        std::vector<Entity> entities;
        entities.reserve(rows.size());
        Bytes bytes;
        for (const auto& [position, row] : rows) {
            entities.emplace_back(position, 0);
            const Result<> written = writer_.write(type, row, bytes);
            if (!written)
                return Error{"entity " + describe(world_, entity_at(position)) + ", " + written.error().message};
        }
        data_.columns.push_back({type, std::move(entities), std::move(bytes)});
        return {};
    }

    World& world_;
    const Selection& selection_;
    SaveReport& saved_;
    std::vector<const StoredPart*> parts_; // By position.
    entt::dense_map<Entity, std::uint32_t> positions_;
    std::map<std::uint64_t, std::vector<PlannedRow>> planned_;
    SceneData data_;
    ColumnWriter writer_;
};

} // namespace

Result<SceneData> capture_selection(World& world, const Selection& selection, FunctionRef<bool(Entity, TypeKey)> keeps,
                                    SaveReport& saved) {
    return SelectionWriter(world, selection, saved).run(keeps);
}

Result<> encode_capture(const SceneData& data, const std::filesystem::path& path, std::string& bytes) {
    return write_binary(data, path, false, bytes);
}

} // namespace orrery::detail
