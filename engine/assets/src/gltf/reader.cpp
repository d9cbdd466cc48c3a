#include "gltf/reader.h"

#include "failure.h"
#include "gltf/clips.h"
#include "gltf/container.h"
#include "gltf/materials.h"
#include "gltf/meshes.h"
#include "gltf/nodes.h"
#include "gltf/skins.h"

#include <algorithm>

namespace orrery::reading::gltf {
namespace {

void check_version(Json asset) {
    const Json version = asset.required()["version"];
    if (version.text() != "2" && !version.text().starts_with("2.")) {
        version.fail("glTF " + quote(version.text()) + " is not supported, only glTF 2");
    }
    if (const Json least = asset["minVersion"]; least && least.text() != "2.0") {
        least.fail("the file needs glTF " + quote(least.text()) + ", and only 2.0 is supported");
    }
}

void check_required_extensions(Json required) {
    static constexpr std::array<std::string_view, 3> supported{"EXT_mesh_gpu_instancing", "KHR_mesh_quantization",
                                                               "KHR_texture_transform"};
    std::string unsupported;
    required.each([&](Json extension) {
        const std::string_view name = extension.text();
        if (std::ranges::count(supported, name) > 0 || unsupported.size() > 400) return;
        unsupported.append(unsupported.empty() ? "" : ", ").append(quote(name));
    });
    if (!unsupported.empty()) required.fail("the file needs extensions that are not supported: " + unsupported);
}

} // namespace

ModelContents read(Ledger& ledger, std::string_view bytes) {
    const Container container = open_container(bytes);
    const JsonDocument document(container.json, ledger.limits());
    const Json root = document.root();
    check_version(root["asset"]);
    check_required_extensions(root["extensionsRequired"]);

    Context context(ledger);
    const Hierarchy hierarchy = read_hierarchy(context, root);
    const std::vector<BufferView> views = read_buffer_views(context, root, container.binary);
    const Accessors accessors(context, root["accessors"], views);
    for (const std::string_view parts : {"images", "materials", "meshes", "skins", "animations"}) {
        context.spend(root[parts], root[parts].size(), ledger.part_bytes());
    }

    ModelContents contents;
    contents.meshes = read_meshes(context, root, accessors);
    std::vector<ModelNode> nodes = read_nodes(context, root, accessors, contents.meshes);
    contents.skins = read_skins(context, root, accessors, hierarchy, nodes, contents.meshes);
    contents.clips = read_clips(context, root, accessors, hierarchy, nodes);
    contents.nodes = select_scene(context, root, std::move(nodes), hierarchy);
    contents.materials = read_materials(context, root);
    contents.images = read_images(context, root, views);
    return contents;
}

} // namespace orrery::reading::gltf
