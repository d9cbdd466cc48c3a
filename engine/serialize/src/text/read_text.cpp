#include "forms.h"
#include "scalars.h"
#include "state.h"
#include "value_reader.h"

#include <algorithm>

namespace orrery::detail {
namespace text {
namespace {

/// Comes before all else, since nothing else that could be said of another kind of file would help.
void check_format(Json root) {
    const std::string refusal = "this is not an Orrery scene: ";
    if (root.kind() != JsonKind::Object) root.fail(refusal + "a scene is an object with a list of \"entities\"");
    if (const std::optional<Json> format = root.find("format")) {
        if (format->text() != format_name) format->fail(refusal + "the format of one is " + quote(format_name));
    } else if (const std::optional<Json> asset = root.find("asset"); asset && asset->find("version")) {
        root.fail(refusal + "it looks like glTF");
    } else if (!root.find("entities") && !root.find("resources")) {
        root.fail(refusal + R"(it has neither "format" nor "entities")");
    }
    if (const std::optional<Json> written = root.find("version")) {
        const std::uint64_t version = read_u64(*written);
        if (version == 0) written->fail("versions start at 1");
        if (version > scene_format_version) {
            written->fail("format version " + std::to_string(version) + " is newer than this program, which reads " +
                          "up to version " + std::to_string(scene_format_version));
        }
    }
}

/// Puts items in the order of a list of slots. Those that it lacks go last, and what it has besides is passed over.
template <class Item, class EntityOf>
void follow_order(std::vector<Item>& items, Json::Children order, EntityOf entity_of) {
    if (order.count == 0) return;
    std::unordered_map<std::uint32_t, std::size_t> waiting(items.size());
    for (std::size_t index = 0; index < items.size(); ++index) waiting.emplace(entity_of(items[index]).index(), index);
    std::vector<Item> ordered;
    for (const Json slot : order) {
        if (const auto found = waiting.extract(read_u32(slot))) ordered.push_back(items[found.mapped()]);
    }
    for (const Item& item : items) {
        if (waiting.contains(entity_of(item).index())) ordered.push_back(item);
    }
    items = std::move(ordered);
}

class SceneReader {
public:
    SceneReader(Json root, SceneData& data, const std::filesystem::path& file, const SchemaTable& schemas,
                const SceneLimits& limits, Report& report)
        : root_(root),
          data_(data),
          file_(file),
          limits_(limits),
          report_(report),
          types_(root, schemas, limits, report),
          entities_(root, data.state ? &data.state->world : nullptr, limits, report) {
        if (data.state) orders_ = root.at("state").find("order");
    }

    void read() {
        survey();
        data_.types = types_.table();
        ValueReader values(types_, entities_, data_, file_, limits_, report_);
        read_columns(values);
        for (const auto& [type, json] : resources_) {
            Bytes bytes;
            values.read_row(bytes, json, types_[type]);
            data_.resources.push_back({type, std::move(bytes)});
        }
        // Only now are all entities known, since a value can be the first to mention a part.
        read_structure();
        for (const std::uint32_t number : entities_.listing()) {
            if (!entities_[number].path.empty()) data_.parts.push_back(read_part(entities_[number]));
        }
    }

private:
    using Entry = FileEntities::Entry;

    struct Row {
        Entity entity;
        Json json;
    };

    [[noreturn]] static void refuse_second(Json second, Json first) {
        second.fail("this is the same type as " + quote(first.key()) + "; remove one");
    }

    std::uint64_t survey(Json row) {
        FileType& type = types_.named(row.key(), row);
        types_.survey(row, type);
        return type.stored->id;
    }

    void survey() {
        for (const std::uint32_t number : entities_.listing()) {
            const Entry& entry = entities_[number];
            if (!entry.json) continue;
            for (const Json component : entry.json->members_of("components")) {
                std::vector<Row>& rows = rows_[survey(component)];
                if (!rows.empty() && rows.back().entity == entry.entity) refuse_second(component, rows.back().json);
                rows.push_back({entry.entity, component});
            }
            for (const Json name : entry.json->elements_of("without")) types_.named(name.string(), name);
        }
        for (const Json resource : root_.members_of("resources")) {
            const auto [other, added] = resources_.emplace(survey(resource), resource);
            if (!added) refuse_second(resource, other->second);
        }
        types_.finish();
    }

    void read_columns(ValueReader& values) {
        std::map<std::string_view, Json> orders;
        if (orders_) {
            for (const Json order : orders_->members_of("components")) orders.emplace(order.key(), order);
        }
        for (auto& [id, rows] : rows_) {
            const FileType& type = types_[id];
            if (const auto order = orders.find(type.stored->name); order != orders.end()) {
                follow_order(rows, order->second.elements(), [](const Row& row) { return row.entity; });
            }
            std::vector<Entity> entities;
            Bytes bytes;
            for (const Row& row : rows) {
                entities.push_back(row.entity);
                values.read_row(bytes, row.json, type);
            }
            data_.columns.push_back({id, std::move(entities), std::move(bytes)});
        }
    }

    /// The numbers of the entries that pass a test, in the order that a save gives under that key.
    template <class Test>
    std::vector<std::uint32_t> select(std::string_view order, Test test) const {
        std::vector<std::uint32_t> numbers;
        for (const std::uint32_t number : entities_.listing()) {
            if (test(entities_[number])) numbers.push_back(number);
        }
        const auto entity_of = [&](std::uint32_t number) { return entities_[number].entity; };
        if (orders_) follow_order(numbers, orders_->elements_of(order), entity_of);
        return numbers;
    }

    template <class Get>
    auto gather(const std::vector<std::uint32_t>& numbers, Get get) const {
        std::vector<std::remove_cvref_t<std::invoke_result_t<Get, const Entry&>>> values;
        values.reserve(numbers.size());
        for (const std::uint32_t number : numbers) values.push_back(std::invoke(get, entities_[number]));
        return values;
    }

    void read_structure() {
        Structure& structure = data_.structure;
        const std::vector<std::uint32_t> all = select("entities", [](const Entry&) { return true; });
        structure.entities = gather(all, &Entry::entity);
        for (StoredColumn& column : data_.columns) {
            if (std::ranges::equal(column.entities, structure.entities)) column.entities = structure.entities;
        }
        const auto is_off = [](const Entry& entry) {
            const std::optional<Json> active = entry.json ? entry.json->find("active") : std::nullopt;
            return active && !active->boolean();
        };
        structure.switched_off = gather(select("inactive", is_off), &Entry::entity);

        const std::vector<std::uint32_t> identified = select("ids", [](const Entry& entry) { return bool(entry.id); });
        structure.identified = gather(identified, &Entry::entity);
        structure.ids = gather(identified, &Entry::id);

        std::vector<std::uint32_t> children =
            select("children", [](const Entry& entry) { return entry.parent != no_parent; });
        if (orders_) put_siblings_in_file_order(children);
        structure.children = gather(children, &Entry::entity);
        structure.parents = gather(children, [&](const Entry& entry) { return entities_[entry.parent].entity; });
        if (data_.state) fit_continuation(data_.state->world, all);
    }

    /// Where a person has moved siblings about in a save, the file's order wins over the one in "state".
    void put_siblings_in_file_order(std::vector<std::uint32_t>& children) const {
        std::vector<std::vector<std::uint32_t>> last_first(entities_.listing().size());
        for (auto number = static_cast<std::uint32_t>(last_first.size()); number-- > 0;) {
            if (entities_[number].parent != no_parent) last_first[entities_[number].parent].push_back(number);
        }
        for (std::uint32_t& child : children) {
            std::vector<std::uint32_t>& siblings = last_first[entities_[child].parent];
            child = siblings.back();
            siblings.pop_back();
        }
    }

    void fit_continuation(Continuation& world, const std::vector<std::uint32_t>& all) const {
        std::vector<std::uint32_t> by_entry(all.size(), world.current_scene);
        for (const std::uint32_t number : entities_.listing()) {
            const Entry& entry = entities_[number];
            if (entry.parent != no_parent) {
                by_entry[number] = by_entry[entry.parent];
            } else if (const std::optional<Json> scene = entry.json->find("scene")) {
                by_entry[number] = read_scene_slot(*scene, world);
            }
        }
        std::vector<std::uint32_t> scenes = all;
        for (std::uint32_t& number : scenes) number = by_entry[number];
        if (std::ranges::count(scenes, world.current_scene) != std::ssize(scenes)) world.scene_of = std::move(scenes);

        std::vector<bool> taken(world.slots);
        for (const Entity entity : data_.structure.entities) taken[entity.index()] = true;
        std::vector<Entity> reusable;
        for (const Entity handle : world.reusable) {
            if (!taken[handle.index()]) reusable.push_back(handle);
            taken[handle.index()] = true;
        }
        world.reusable = std::move(reusable);
    }

    StoredPart read_part(const Entry& entry) {
        StoredPart part{entry.entity, entry.path};
        if (!entry.json) return part;
        if (const std::optional<Json> removed = entry.json->find("removed")) part.removed = removed->boolean();
        part.sets_active = entry.json->find("active").has_value();
        for (const Json component : entry.json->members_of("components")) {
            const FileType& type = types_.named(component.key(), component);
            StoredPart::Fields& fields = part.overridden.emplace_back(StoredPart::Fields{type.stored->id});
            for (const Json field : component.members()) fields.ids.push_back(type.field_ids.find(field.key())->second);
            std::ranges::sort(fields.ids);
        }
        std::ranges::sort(part.overridden, {}, &StoredPart::Fields::type);
        std::set<std::uint64_t> without;
        for (const Json name : entry.json->elements_of("without")) {
            const std::uint64_t type = types_.named(name.text(), name).stored->id;
            if (std::ranges::binary_search(part.overridden, type, {}, &StoredPart::Fields::type)) {
                name.fail(quote(name.text()) + " is also under \"components\"; remove one");
            }
            without.insert(type);
        }
        part.without.assign(without.begin(), without.end());
        return part;
    }

    Json root_;
    SceneData& data_;
    const std::filesystem::path& file_;
    const SceneLimits& limits_;
    Report& report_;
    FileTypes types_;
    FileEntities entities_;
    std::optional<Json> orders_;
    std::map<std::uint64_t, std::vector<Row>> rows_;
    std::map<std::uint64_t, Json> resources_;
};

} // namespace
} // namespace text

Result<SceneData> read_text(std::string_view bytes, const std::filesystem::path& file, const SchemaTable& schemas,
                            const SceneLimits& limits, std::vector<std::string>& warnings) {
    using namespace text;
    if (bytes.size() > limits.text_bytes) {
        return Error{file.string() + ":1: the file is larger than " + std::to_string(limits.text_bytes) + " bytes"};
    }
    const Result<JsonTree> tree = parse_json(bytes, max_json_depth(limits));
    if (!tree) return Error{file.string() + ':' + tree.error().message};
    const Json root(*tree);
    Report report(file.string(), root);
    try {
        check_format(root);
        refuse_repeated_keys(*tree);
        report.check_keys(root, {"format", "version", "entities", "resources", "schemas", "state"});
        SceneData data;
        if (const std::optional<Json> state = root.find("state"); state && !state->null()) {
            data.state = read_state(*state, file, limits, report);
        }
        SceneReader(root, data, file, schemas, limits, report).read();
        report.append_warnings(warnings);
        return data;
    } catch (const Mistake& mistake) {
        return Error{report.describe(mistake.where, mistake.cause)};
    }
}

} // namespace orrery::detail
