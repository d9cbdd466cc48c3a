#include "gltf/hierarchy.h"

#include "failure.h"

#include <algorithm>
#include <optional>

namespace orrery::reading::gltf {
namespace {

constexpr std::uint32_t none = Hierarchy::none;

std::string node_name(std::uint32_t node) {
    return "nodes[" + std::to_string(node) + ']';
}

/// Links that let a tree be walked without a stack.
struct Forest {
    std::vector<std::uint32_t> parents;
    std::vector<std::uint32_t> first_children;
    std::vector<std::uint32_t> next_siblings;

    void append_tree(std::uint32_t root, std::vector<std::uint32_t>& order) const {
        for (std::uint32_t node = root;;) {
            order.push_back(node);
            if (first_children[node] != none) {
                node = first_children[node];
                continue;
            }
            while (node != root && next_siblings[node] == none) node = parents[node];
            if (node == root) return;
            node = next_siblings[node];
        }
    }
};

Forest read_links(Json nodes) {
    const std::vector<std::uint32_t> unlinked(nodes.size(), none);
    Forest forest{unlinked, unlinked, unlinked};
    std::uint32_t parent = 0;
    nodes.each([&](Json node) {
        std::uint32_t* link = &forest.first_children[parent];
        node["children"].each([&](Json reference) {
            const std::uint32_t child = reference.index(unlinked.size(), "nodes");
            if (child == parent) reference.fail(node_name(child) + " is its own child, which makes a cycle");
            if (forest.parents[child] != none) {
                reference.fail(node_name(child) + " is already a child of " + node_name(forest.parents[child]) +
                               "; nodes must form trees, with one parent each and no cycle");
            }
            forest.parents[child] = parent;
            *link = child;
            link = &forest.next_siblings[child];
        });
        ++parent;
    });
    return forest;
}

/// Every node has one parent at most, so a node that no root reaches is on a cycle or hangs from one.
[[noreturn]] void report_cycle(const Forest& forest, const std::vector<std::uint32_t>& reached) {
    std::vector<bool> seen(forest.parents.size());
    for (const std::uint32_t node : reached) seen[node] = true;
    auto node = static_cast<std::uint32_t>(std::find(seen.begin(), seen.end(), false) - seen.begin());
    for (; !seen[node]; node = forest.parents[node]) seen[node] = true;
    throw Failure(node_name(forest.parents[node]) + ".children: " + node_name(node) +
                  " is its own ancestor, which makes a cycle");
}

/// The `nodes` of the default scene, if the file has scenes.
std::optional<Json> find_scene_roots(Json root, std::size_t node_count) {
    const Json scenes = root["scenes"];
    const Json chosen = root["scene"];
    // Some exporters write "scene": 0 even when they write no scenes.
    const std::uint32_t wanted = chosen.integer_or(0) == 0 ? 0 : chosen.index(scenes.size(), "scenes");
    std::optional<Json> roots;
    std::uint32_t index = 0;
    scenes.each([&](Json scene) {
        scene["nodes"].each([&](Json reference) { reference.index(node_count, "nodes"); });
        if (index++ == wanted) roots = scene["nodes"];
    });
    return roots;
}

std::vector<std::uint32_t> walk_scene(Context& context, Json roots, const Forest& forest) {
    const std::size_t count = forest.parents.size();
    std::vector<std::uint32_t> order;
    std::vector<bool> included(count);
    roots.each([&](Json reference) {
        const std::uint32_t node = reference.index(count, "nodes");
        if (included[node]) context.warn(reference, node_name(node) + " is listed twice, and is used once");
        if (included[node] || forest.parents[node] != none) return;
        included[node] = true;
        forest.append_tree(node, order);
    });

    // Listing a descendant of a root as well is harmless. Listing it without its root leaves its place in doubt.
    for (const std::uint32_t node : order) included[node] = true;
    roots.each([&](Json reference) {
        const std::uint32_t node = reference.index(count, "nodes");
        if (forest.parents[node] == none) return;
        const std::string cause = node_name(node) + " is not a root but a child of " + node_name(forest.parents[node]);
        if (!included[node]) reference.fail(cause);
        context.warn(reference, cause + ", and stays one");
    });
    return order;
}

} // namespace

Hierarchy read_hierarchy(Context& context, Json root) {
    const Json nodes = root["nodes"];
    const std::size_t count = nodes.size();
    context.spend(nodes, count, 6 * sizeof(std::uint32_t));
    Forest forest = read_links(nodes);

    Hierarchy hierarchy;
    for (std::uint32_t node = 0; node < count; ++node) {
        if (forest.parents[node] == none) forest.append_tree(node, hierarchy.all);
    }
    if (hierarchy.all.size() < count) report_cycle(forest, hierarchy.all);

    const std::optional<Json> roots = find_scene_roots(root, count);
    hierarchy.scene = roots ? walk_scene(context, *roots, forest) : hierarchy.all;
    hierarchy.place_in_scene.assign(count, none);
    for (std::uint32_t place = 0; place < hierarchy.scene.size(); ++place) {
        hierarchy.place_in_scene[hierarchy.scene[place]] = place;
    }
    hierarchy.parents = std::move(forest.parents);
    return hierarchy;
}

} // namespace orrery::reading::gltf
