#include "forms.h"
#include "scalars.h"
#include "state.h"

#include <orrery/core/detail/tick_step.h>

#include <algorithm>
#include <bit>

namespace orrery::detail::text {
namespace {

template <class Read>
auto read_each(Json::Children list, Read read) {
    std::vector<decltype(read(list.first))> values;
    values.reserve(list.count);
    for (const Json element : list) values.push_back(read(element));
    return values;
}

std::vector<Entity> read_handles(Json::Children list) {
    return read_each(list, [](Json handle) { return read_handle(handle); });
}

SavedMoment read_moment(Json state) {
    SavedMoment moment;
    if (const std::optional<Json> tick = state.find("tick")) moment.tick = read_u64(*tick);
    if (const std::optional<Json> seed = state.find("seed")) moment.seed = read_u64(*seed);
    if (const std::optional<Json> step = state.find("step")) {
        moment.step = std::bit_cast<double>(read_number_bits(*step, {ValueKind::Float, sizeof(double)}));
        if (!is_tick_step(moment.step)) step->expected("a number of seconds from 1e-9 to 1e9");
    }
    return moment;
}

void read_slots(Json state, Continuation& world, const SceneLimits& limits) {
    const auto cover = [&](Json where, std::uint64_t slots) {
        if (slots > limits.entities) where.fail("there are more than " + std::to_string(limits.entities) + " entities");
        world.slots = std::max(world.slots, static_cast<std::uint32_t>(slots));
    };
    if (const std::optional<Json> slots = state.find("slots")) cover(*slots, read_u64(*slots));
    world.reusable = read_each(state.elements_of("reusable"), [&](Json json) {
        const Entity handle = read_handle(json);
        if (!handle) json.fail("no entity can have this generation");
        cover(json, std::uint64_t{handle.index()} + 1);
        return handle;
    });
}

void read_scenes(Json state, Continuation& world, Report& report) {
    world.scenes = read_each(state.elements_of("scenes"), [&](Json scene) {
        report.check_keys(scene, {"name", "generation", "used"});
        Continuation::SceneSlot slot{.used = true};
        if (const std::optional<Json> name = scene.find("name")) slot.name = read_string(*name);
        if (const std::optional<Json> used = scene.find("used")) slot.used = used->boolean();
        if (const std::optional<Json> generation = scene.find("generation")) {
            slot.generation = read_u32(*generation);
            if (!SceneId(0, slot.generation)) generation->fail("no scene can have this generation");
        }
        return slot;
    });
    if (world.scenes.empty()) world.scenes.push_back({.used = true, .name = "main"});

    if (const std::optional<Json> current = state.find("current_scene")) {
        world.current_scene = read_scene_slot(*current, world);
    } else if (!world.scenes.front().used) {
        state.fail("\"current_scene\" is missing");
    }
    std::vector<bool> listed(world.scenes.size());
    world.free_scenes = read_each(state.elements_of("free_scenes"), [&](Json json) {
        const std::uint32_t slot = read_u32(json);
        if (slot >= listed.size() || listed[slot] || world.scenes[slot].used) json.expected("an unused scene, once");
        listed[slot] = true;
        return slot;
    });
}

std::vector<Continuation::Unseen> read_unseen(Json state, Report& report) {
    std::map<std::string, SharedArray<Entity>> by_reader;
    for (const Json entry : state.elements_of("unseen")) {
        report.check_keys(entry, {"reader", "entities"});
        if (!by_reader.emplace(read_string(entry.at("reader")), read_handles(entry.elements_of("entities"))).second) {
            entry.fail("this reader is listed twice");
        }
    }
    std::vector<Continuation::Unseen> unseen;
    unseen.reserve(by_reader.size());
    for (const auto& [reader, entities] : by_reader) unseen.push_back({reader, entities});
    return unseen;
}

} // namespace

std::uint32_t read_scene_slot(Json json, const Continuation& world) {
    const std::uint32_t slot = read_u32(json);
    if (slot >= world.scenes.size() || !world.scenes[slot].used) json.expected("the index of a scene that is in use");
    return slot;
}

StoredState read_state(Json state, const std::filesystem::path& file, const SceneLimits& limits, Report& report) {
    report.check_keys(state, {"tick", "seed", "step", "id_salt", "slots", "reusable", "scenes", "current_scene",
                              "free_scenes", "holes", "bounded", "groups", "unseen", "known_types", "assets", "order"});
    if (const std::optional<Json> order = state.find("order"); order && !order->null()) {
        report.check_keys(*order, {"entities", "inactive", "ids", "children", "components"});
    }
    StoredState stored{read_moment(state)};
    Continuation& world = stored.world;
    if (const std::optional<Json> salt = state.find("id_salt")) world.id_salt = read_u64(*salt);
    read_slots(state, world, limits);
    read_scenes(state, world, report);
    world.holes = read_each(state.elements_of("holes"), read_u32);
    world.bounded = read_handles(state.elements_of("bounded"));
    world.groups =
        read_each(state.elements_of("groups"), [](Json group) { return read_each(group.elements(), read_type_id); });
    world.unseen = read_unseen(state, report);

    std::vector<std::uint64_t>& known = stored.known_types = read_each(state.elements_of("known_types"), read_type_id);
    std::ranges::sort(known);
    known.erase(std::ranges::unique(known).begin(), known.end());

    for (const Json asset : state.elements_of("assets")) {
        report.check_keys(asset, {"file", "name"});
        const std::string path = absolute_asset_path(read_string(asset.at("file")), file);
        if (!stored.asset_names.emplace(path, read_string(asset.at("name"))).second) {
            asset.fail("this file is listed twice");
        }
    }
    return stored;
}

} // namespace orrery::detail::text
