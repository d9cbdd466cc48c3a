#include "content.h"

#include <orrery/app/app.h>
#include <orrery/scene/mesh.h>
#include <orrery/scene/prefab.h>
#include <orrery/streaming/cell_writer.h>
#if SOAK_PHYSICS
#include <orrery/physics/physics.h>
#endif

#include <cstdlib>
#include <fstream>

namespace soak {
namespace {

using namespace orrery;
namespace fs = std::filesystem;

/// One triangle. Every other edition has a second mesh, so that parts come and go.
std::string model_text(std::uint32_t edition) {
    const std::string mesh = R"({"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]})";
    return R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "body", "mesh": 0, "children": [1]}, {"name": "arm", "mesh": 0}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3,
                       "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36,
                     "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
        "materials": [{"pbrMetallicRoughness": {"roughnessFactor": 0.)" +
           std::to_string(edition) + R"(}}], "meshes": [)" + mesh + (edition % 2 == 0 ? "" : ", " + mesh) + "]}";
}

/// Every other edition has a third part.
std::string prefab_text(std::uint32_t edition) {
    const std::string drawn = R"("orrery.MeshInstance": {"mesh": "model.gltf#mesh/0"})";
    const std::string flag = R"(, {"id": "flag", "parent": "roof", "components": {)" + drawn + "}}";
    return R"({"entities": [{"id": "walls", "components": {)" + drawn +
           R"(}}, {"id": "roof", "parent": "walls", "components": {"orrery.Transform": {"position": [0, 1.)" +
           std::to_string(edition) + ", 0]}, " + drawn + "}}" + (edition % 2 == 0 ? "" : flag) + "]}";
}

std::string script_text(std::uint32_t edition) {
    return "local edition = " + std::to_string(edition) + R"(
        orrery.component("Moth", { born = 0 })
        orrery.task("flutter", function(moth)
            world.wait(math.random(5, 40))
            world.destroy(moth)
        end)
        orrery.system("hatch", { every = 8, reads = { "Moth" }, writes = { "ScriptEdition" } }, function(time)
            world.set_resource("ScriptEdition", { number = edition })
            for entity, moth in world.query("Moth") do
                if moth.born == time.tick - 8 then world.start("flutter", entity) end
            end
            world.spawn { Transform = {}, Moth = { born = time.tick } }
        end))";
}

constexpr const char* village_text = R"({"entities": [
    {"id": "inn", "components": {"orrery.PrefabInstance": {"prefab": "hut.scene.json"}}},
    {"id": "inn/roof", "components": {"orrery.Transform": {"scale": [2, 1, 2]}}},
    {"id": "barn", "parent": "inn", "components": {"orrery.PrefabInstance": {"prefab": "hut.scene.json"}}},
    {"components": {"orrery.Transform": {}, "orrery.MeshInstance": {"mesh": "model.gltf#mesh/0"}}}]})";

std::string name_of(Content::File file, std::uint32_t edition) {
    switch (file) {
    case Content::File::Model: return "model.gltf";
    case Content::File::Guest: return Content::guest_model(edition % Content::guest_models);
    case Content::File::Prefab: return "hut.scene.json";
    default: return "moths.lua";
    }
}

} // namespace

Content::~Content() {
    std::error_code ignored;
    if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

std::string Content::guest_model(std::uint32_t number) {
    return "guest-" + std::to_string(number) + ".gltf";
}

Result<> Content::create() {
    std::string pattern = fs::absolute(fs::temp_directory_path() / "orrery-soak-XXXXXX").string();
    if (!mkdtemp(pattern.data())) return Error{pattern + ": cannot be created"};
    folder_ = pattern;

    std::vector<std::pair<std::string, std::string>> files{{name_of(File::Model, 0), model_text(0)},
                                                           {name_of(File::Prefab, 0), prefab_text(0)},
                                                           {name_of(File::Script, 0), script_text(0)},
                                                           {"village.scene.json", village_text}};
    for (std::uint32_t guest = 0; guest < guest_models; ++guest) files.emplace_back(guest_model(guest), model_text(0));
    for (const auto& [name, text] : files) {
        if (Result<> written = write(name, text); !written) return written;
    }
    return write_land();
}

Result<> Content::revise(File file, RandomStream& random) {
    edition_ += 1 + random.below(2);
    const auto text = file == File::Script ? script_text : file == File::Prefab ? prefab_text : model_text;
    return write(name_of(file, edition_), text(edition_), random.chance(0.5F));
}

Result<> Content::damage(File file) {
    return write(name_of(file, edition_), "{ half written");
}

// Not `write_file`, which would have the run wait for the disk thousands of times.
Result<> Content::write(const std::string& name, const std::string& text, bool by_renaming) const {
    const fs::path path = folder_ / (by_renaming ? "draft" : name);
    if (!(std::ofstream(path) << text << std::flush)) return Error{path.string() + ": cannot be written"};
    if (by_renaming) fs::rename(path, folder_ / name);
    return {};
}

/// A strip two cells wide. Each cell has its ground, a hut, and stones that fall and so have to be stored.
Result<> Content::write_land() const {
    App app;
#if SOAK_PHYSICS
    app.add_plugin(physics_plugin({.max_bodies = 1, .max_pairs = 1, .max_contacts = 1}));
#endif
    World& world = app.world();
    app.assets().set_root(folder_);
    const Result<Handle<Mesh>> mesh = app.assets().load<Mesh>("model.gltf#mesh/0");
    if (!mesh) return mesh.error();
    const Result<Handle<Prefab>> hut = load_prefab(world, "hut.scene.json");
    if (!hut) return hut.error();
    Result<CellWriter> writer = CellWriter::open(folder_ / "land", {.cell_size = cell_size});
    if (!writer) return writer.error();

    for (int cell = 0; cell < 2 * cells_long; ++cell) {
        const std::array roots{*spawn_mesh(world, *mesh, Transform::at(cell_size / 2, -0.5F, cell_size / 2)),
                               *spawn_mesh(world, *mesh, Transform::at(4, 1, 4)),
                               *spawn_prefab(world, *hut, Transform::at(10, 0, 10))};
#if SOAK_PHYSICS
        world.add(roots[0], Collider::box({cell_size, 1, cell_size}));
        world.add(roots[1], Collider::sphere(0.5F), RigidBody{});
#endif
        const Result<SaveReport> saved = writer->write(world, {cell / 2, cell % 2}, CellManifest::default_layer, roots);
        if (!saved) return saved.error();
        world.destroy(roots);
    }
    const Result<CellManifest> finished = writer->finish();
    return finished ? Result<>{} : finished.error();
}

} // namespace soak
