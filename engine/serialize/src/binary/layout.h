#pragma once

// The sections of format version 1. `stream` is an `Output` with constant data or an `Input` with data to fill, so
// the writer and the reader cannot disagree. Files depend on every line: add sections, and change none.

#include "glossary.h"

namespace orrery::detail::binary {

void transfer_assets(auto& stream, auto& assets) {
    stream.list(assets, [&](auto& path) { stream.text(path); });
}

void transfer_types(auto& stream, auto& types, const SceneLimits& limits) {
    stream.list(types, limits.types, "types", [&](auto& type) {
        stream.number(type.id);
        stream.number(type.version);
        stream.text(type.name);
        stream.text(type.integer);
        stream.list(type.enumerators, limits.fields, "enumerators in one type", [&](auto& enumerator) {
            stream.text(enumerator.name);
            stream.number(enumerator.value);
        });
        stream.list(type.fields, limits.fields, "fields in one type", [&](auto& field) {
            stream.number(field.id);
            stream.text(field.name);
            stream.text(field.shape);
            stream.flag(field.has_default);
            if (field.has_default) stream.array(field.default_value);
        });
    });
}

void transfer_structure(auto& stream, auto& structure) {
    stream.array(structure.entities);
    stream.entities(structure.switched_off, structure.entities);
    stream.entities(structure.identified, structure.entities);
    stream.array(structure.ids);
    stream.array(structure.children);
    stream.array(structure.parents);
}

void transfer_columns(auto& stream, auto& columns, const SharedArray<Entity>& table) {
    stream.list(columns, [&](auto& column) {
        stream.number(column.type);
        stream.entities(column.entities, table);
        stream.array(column.values);
    });
}

void transfer_resources(auto& stream, auto& resources) {
    stream.list(resources, [&](auto& resource) {
        stream.number(resource.type);
        stream.array(resource.value);
    });
}

void transfer_parts(auto& stream, auto& parts) {
    stream.list(parts, [&](auto& part) {
        stream.number(part.entity);
        stream.array(part.path);
        stream.flag(part.removed);
        stream.flag(part.sets_active);
        stream.list(part.overridden, [&](auto& fields) {
            stream.number(fields.type);
            stream.array(fields.ids);
        });
        stream.array(part.without);
    });
}

void transfer_continuation(auto& stream, auto& world, const SharedArray<Entity>& table) {
    stream.number(world.slots);
    stream.array(world.reusable);
    stream.number(world.id_salt);
    stream.list(world.scenes, [&](auto& scene) {
        stream.number(scene.generation);
        stream.flag(scene.used);
        stream.text(scene.name);
    });
    stream.array(world.free_scenes);
    stream.number(world.current_scene);
    stream.array(world.scene_of);
    stream.array(world.holes);
    stream.entities(world.bounded, table);
    stream.list(world.groups, [&](auto& members) { stream.array(members); });
    stream.list(world.unseen, [&](auto& unseen) {
        stream.text(unseen.reader);
        stream.entities(unseen.entities, table);
    });
}

void transfer_state(auto& stream, auto& state, auto& asset_names, const SharedArray<Entity>& table) {
    stream.number(state.moment.tick);
    stream.number(state.moment.seed);
    stream.number(state.moment.step);
    transfer_continuation(stream, state.world, table);
    stream.array(state.known_types);
    stream.list(asset_names, [&](auto& entry) {
        stream.text(entry.first);
        stream.text(entry.second);
    });
}

/// Calls `section(name, has_content, transfer)` for each, in order. `transfer` takes the stream.
void each_section(auto& data, auto& glossary, const SceneLimits& limits, auto section) {
    const SharedArray<Entity>& table = data.structure.entities;
    section("assets", !glossary.assets.empty(), [&](auto& stream) { transfer_assets(stream, glossary.assets); });
    section("types", !glossary.types.empty(), [&](auto& stream) { transfer_types(stream, glossary.types, limits); });
    section("structure", true, [&](auto& stream) { transfer_structure(stream, data.structure); });
    section("columns", !data.columns.empty(), [&](auto& stream) { transfer_columns(stream, data.columns, table); });
    section("resources", !data.resources.empty(), [&](auto& stream) { transfer_resources(stream, data.resources); });
    section("parts", !data.parts.empty(), [&](auto& stream) { transfer_parts(stream, data.parts); });
    section("state", data.state.has_value(),
            [&](auto& stream) { transfer_state(stream, *data.state, glossary.asset_names, table); });
}

} // namespace orrery::detail::binary
