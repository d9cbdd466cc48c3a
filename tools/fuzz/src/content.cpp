#include "content.h"

#include <orrery/animation/animation.h>
#include <orrery/scene/prefab.h>
#include <orrery/serialize/scene_file.h>
#include <orrery/streaming/streaming.h>

namespace orrery::fuzz {
namespace {

constexpr std::string_view figure_json = R"({"asset": {"version": "2.0", "minVersion": "2.0"},
"extensionsRequired": ["KHR_mesh_quantization"], "scene": 0, "scenes": [{"nodes": [0, 4]}, {"nodes": [3]}],
"nodes": [{"children": [1, 2], "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]},
  {"mesh": 0, "skin": 0, "weights": [1]}, {"name": "bone", "rotation": [0, 0, 0, 1], "translation": [0, 1, 0]},
  {"scale": [1, 2, 3]},
  {"mesh": 1, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "ROTATION": 2, "SCALE": 6}}}}],
"meshes": [{"name": "body", "weights": [0], "primitives": [{"indices": 4, "material": 0, "mode": 4,
    "attributes": {"POSITION": 0, "NORMAL": 0, "TANGENT": 2, "TEXCOORD_0": 8, "COLOR_0": 5, "JOINTS_0": 5, "WEIGHTS_0": 2},
    "targets": [{"POSITION": 6, "NORMAL": 0, "TANGENT": 0, "TEXCOORD_0": 8, "COLOR_0": 2}]}]},
  {"primitives": [{"attributes": {"POSITION": 6, "COLOR_1": 0}, "mode": 1}]}],
"skins": [{"joints": [2, 3], "inverseBindMatrices": 3}],
"animations": [{"name": "wave", "samplers": [{"input": 1, "output": 2, "interpolation": "LINEAR"},
      {"input": 1, "output": 1}, {"input": 7, "output": 0, "interpolation": "CUBICSPLINE"}],
    "channels": [{"sampler": 0, "target": {"node": 2, "path": "rotation"}},
      {"sampler": 1, "target": {"node": 1, "path": "weights"}}, {"sampler": 2, "target": {"node": 2, "path": "scale"}}]},
  {"name": "hop", "samplers": [{"input": 1, "output": 0, "interpolation": "STEP"}, {"input": 1, "output": 9}],
    "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}},
      {"sampler": 1, "target": {"node": 4, "path": "rotation"}}]}],
"images": [{"uri": "data:image/png;base64,AQID"}, {"bufferView": 1}, {"uri": "no%20picture.png"}],
"samplers": [{"wrapS": 33071, "wrapT": 33648, "minFilter": 9985, "magFilter": 9728}],
"textures": [{"source": 0, "sampler": 0}],
"materials": [{"alphaMode": "MASK", "alphaCutoff": 0.5, "doubleSided": true, "emissiveFactor": [1, 0, 0],
  "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "metallicFactor": 0, "baseColorTexture": {"index": 0,
    "extensions": {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1, "scale": [2, 2], "texCoord": 0}}}},
  "normalTexture": {"index": 0, "scale": 1}, "occlusionTexture": {"index": 0, "texCoord": 1, "strength": 1}}],
"accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3},
  {"bufferView": 1, "type": "SCALAR", "componentType": 5126, "count": 3},
  {"bufferView": 2, "type": "VEC4", "componentType": 5126, "count": 3},
  {"bufferView": 3, "type": "MAT4", "componentType": 5126, "count": 2},
  {"bufferView": 4, "type": "SCALAR", "componentType": 5125, "count": 3},
  {"bufferView": 4, "type": "VEC4", "componentType": 5121, "count": 3, "byteOffset": 12},
  {"type": "VEC3", "componentType": 5126, "count": 3,
    "sparse": {"count": 2, "indices": {"bufferView": 4, "componentType": 5125}, "values": {"bufferView": 0}}},
  {"bufferView": 1, "type": "SCALAR", "componentType": 5126, "count": 1, "byteOffset": 4},
  {"bufferView": 5, "type": "VEC2", "componentType": 5123, "count": 3, "normalized": true},
  {"bufferView": 5, "type": "VEC4", "componentType": 5122, "count": 3, "normalized": true, "byteOffset": 8}],
"bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": 12},
  {"buffer": 0, "byteOffset": 48, "byteLength": 48}, {"buffer": 0, "byteOffset": 96, "byteLength": 128},
  {"buffer": 0, "byteOffset": 224, "byteLength": 24}, {"buffer": 0, "byteOffset": 48, "byteLength": 48, "byteStride": 16}],
"buffers": [{"byteLength": 248}, {"byteLength": 8, "uri": "data.bin"},
  {"byteLength": 3, "uri": "data:application/octet-stream;base64,AQID"}]})";

constexpr std::string_view crate_json = R"({"entities": [
  {"id": "box", "components": {"orrery.Bounds": {"min": [0, 0, 0], "max": [1, 1, 1]}, "orrery.Transform": {}}},
  {"id": "lid", "parent": "box", "components": {"Stats": {"level": 1}, "orrery.Layers": {"mask": 2}}},
  {"id": "label", "parent": "box", "components": {"Hero": {"target": "lid", "home": "box"}}}]})";

constexpr std::string_view cart_json = R"({"entities": [
  {"id": "frame", "components": {"orrery.Name": {"text": "Frame"}}},
  {"id": "load", "parent": "frame", "components": {"orrery.PrefabInstance": {"prefab": "crate.scene.json"}}},
  {"id": "load/lid", "parent": "frame", "components": {"Stats": {"level": 9}}, "without": ["orrery.Layers"]},
  {"id": "load/label", "removed": true},
  {"handle": "9v0", "parent": "load/box", "active": false, "components": {"Mood": {"value": "Angry"}}},
  {"id": "driver", "components": {"Hero": {"target": "@9v0", "home": "load/lid", "title": {"hex": "ff"}}}}]})";

constexpr std::string_view manifest_json = R"({"format": "orrery-cells", "version": 1, "cell_size": 16,
  "layers": ["main", "props"], "generator": "fuzz", "persistent": "always.scene.json", "cells": [
  {"x": 0, "z": 0, "layer": "main", "file": "near.scene.json"},
  {"x": 1, "z": -1, "layer": "props", "file": "far.scene.bin"}]})";

constexpr std::string_view always_json = R"({"resources": {"Stats": {"level": 3}}, "entities": [
  {"id": "sun", "components": {"orrery.Transform": {"position": [0, 50, 0]}, "orrery.Lighting": {"exposure": 1}}}]})";

constexpr std::string_view near_json = R"({"entities": [
  {"id": "inn", "components": {"orrery.Transform": {"position": [3, 0, 4], "scale": [1, 1, 1]}, "Stats": {"luck": 2},
    "orrery.MeshInstance": {"mesh": "figure.glb#mesh/1"}, "orrery.Bounds": {"min": [0, 0, 0], "max": [1, 1, 1]}}},
  {"id": "keeper", "parent": "inn", "components": {"Hero": {"target": "well", "home": "frame", "model": "spare.glb"}}},
  {"id": "well", "active": false, "components": {"orrery.Transform": {"position": [9, 0, 9]}}},
  {"components": {"orrery.Transform": {"rotation": [0, 0, 0, 1]}, "orrery.Streamed": {"layer": 0}}},
  {"id": "stock", "components": {"orrery.PrefabInstance": {"prefab": "crate.scene.json"}}},
  {"id": "stock/lid", "components": {"Stats": {"level": 2}}}]})";

} // namespace

Parts figure() {
    const std::array<float, 9> positions{0, 0, 0, 1, 0, 0, 0, 2, -3};
    const std::array<float, 3> times{0, 0.02F, 1};
    const std::array<float, 12> units{0, 0, 0, 1, 0, 0, 1, 0, 0, 0.6F, 0.8F, 0};
    const std::array<float, 16> identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const std::array<std::uint32_t, 6> indices_and_joints{0, 1, 2, 0x100, 0x1, 0x1'0000};
    return {std::string(figure_json), bytes_of(positions) + bytes_of(times) + bytes_of(units) + bytes_of(identity) +
                                          bytes_of(identity) + bytes_of(indices_and_joints)};
}

std::string_view cart() {
    return cart_json;
}

void write_content(const fs::path& folder) {
    const Parts model = figure();
    put_file(folder / "figure.glb", wrap_glb(model[0], model[1]));
    put_file(folder / "data.bin", model[1]);
    put_file(folder / "spare.glb", R"({"asset": {"version": "2.0"}, "nodes": [{}]})");
    put_file(folder / "crate.scene.json", crate_json);
    put_file(folder / "cart.scene.json", cart_json);
    put_file(folder / CellManifest::file_name, manifest_json);
    put_file(folder / "always.scene.json", always_json);
    put_file(folder / "near.scene.json", near_json);
    must(must(SceneFile::read(folder / "cart.scene.json", Game(folder).world.schemas()))
             .write(folder / "far.scene.bin"));
}

void populate(Game& game) {
    World& world = game.world;
    const Handle<Model> model = must(game.assets().load<Model>("figure.glb"));
    const Entity dancer = must(spawn_model(world, model, Transform::at(1, 2, 3)));
    must(play_animation(world, dancer, "wave"));
    must(play_animation(world, dancer, "hop", {.loop = false}));

    const Entity wagon = must(spawn_prefab(world, must(load_prefab(world, "cart.scene.json"))));
    world.edit<Stats>(prefab_part(world, wagon, "load/lid"))->luck = 0.5F;
    world.remove<Name>(prefab_part(world, wagon, "frame"));

    const Entity hero = world.spawn(
        Hero{true, -5, 6, 0.1, Mood::Angry, {3, 4}, {{2, 1}, {}}, "Sir", dancer, {world.identify(wagon)}, model},
        Name{"Héro \"one\""}, Camera{.follow = dancer}, Stats{});
    world.set_active(world.spawn_child(hero, Mood::Calm), false);
    world.set_resource(Stats{42});
}

Entity spawn_source(World& world) {
    return world.spawn(Transform::at(8, 0, 8),
                       StreamingSource{.load_radius = 0, .visible_radius = 0, .active_radius = 0, .hysteresis = 0});
}

} // namespace orrery::fuzz
