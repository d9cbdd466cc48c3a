#include "walker.h"

#include <orrery/assets/shapes.h>

#include <cmath>
#include <numbers>

using namespace orrery;

namespace {

constexpr float stride_seconds = 1;
constexpr int stride_keys = 16;

/// Samples one stride of `value_at(angle)`, with the angle going once round.
template <class ValueAt>
auto make_curve(ValueAt value_at) {
    std::vector<float> times;
    std::vector<decltype(value_at(0.0F))> values;
    for (int key = 0; key <= stride_keys; ++key) {
        const float fraction = static_cast<float>(key) / stride_keys;
        times.push_back(fraction * stride_seconds);
        values.push_back(value_at(fraction * 2 * std::numbers::pi_v<float>));
    }
    return ClipCurve<decltype(value_at(0.0F))>{times, values};
}

} // namespace

Handle<Model> make_walker(Assets& assets) {
    Model model;
    Clip stride{.name = "stride", .duration = stride_seconds};
    const auto paint = [&](const std::string& name, glm::vec3 color) {
        const Material material{.name = name, .base_color = {color, 1}, .metallic = 0};
        return model.materials.emplace_back(assets.add("walker#" + name, material));
    };
    const Handle<Material> skin = paint("skin", {0.85F, 0.55F, 0.36F});
    const Handle<Material> shirt = paint("shirt", {0.75F, 0.13F, 0.08F});
    const Handle<Material> trousers = paint("trousers", {0.04F, 0.11F, 0.27F});

    // A part hangs from its joint, or stands on it if `length` is negative.
    const auto part = [&](const std::string& name, std::uint32_t parent, glm::vec3 joint, glm::vec2 section,
                          float length, Handle<Material> material) {
        Box box;
        box.enclose({-section.x / 2, 0, -section.y / 2});
        box.enclose({section.x / 2, -length, section.y / 2});
        const auto index = static_cast<std::uint32_t>(model.nodes.size());
        model.meshes.push_back(assets.add("walker#" + name, box_mesh(box, material)));
        model.nodes.push_back({name, parent, index, Transform::at(joint), {}, model.meshes.back()});
        return index;
    };
    const auto swing = [&](std::uint32_t node, float middle, float reach, float lag) {
        const auto turn_at = [=](float angle) {
            return glm::angleAxis(middle + reach * std::sin(angle - lag), glm::vec3(1, 0, 0));
        };
        stride.tracks.push_back({.node = node, .rotation = make_curve(turn_at)});
        return node;
    };

    const std::uint32_t body = part("body", ModelNode::no_parent, {0, 0.9F, 0}, {0.46F, 0.26F}, -0.62F, shirt);
    const auto bob_at = [](float angle) { return glm::vec3(0, 0.87F + 0.03F * std::cos(2 * angle), 0); };
    stride.tracks.push_back({.node = body, .position = make_curve(bob_at)});
    part("head", body, {0, 0.66F, 0}, {0.28F, 0.28F}, -0.3F, skin);
    for (const float side : {1.0F, -1.0F}) {
        const std::string name = side > 0 ? "left " : "right ";
        const float lag = side > 0 ? 0 : std::numbers::pi_v<float>;
        const std::uint32_t thigh = part(name + "thigh", body, {side * 0.13F, 0, 0}, {0.19F, 0.2F}, 0.45F, trousers);
        swing(thigh, -0.1F, 0.55F, lag);
        swing(part(name + "shin", thigh, {0, -0.45F, 0}, {0.17F, 0.18F}, 0.45F, trousers), 0.45F, 0.45F, lag + 1.2F);
        const std::uint32_t arm = part(name + "arm", body, {side * 0.31F, 0.6F, 0}, {0.14F, 0.15F}, 0.32F, shirt);
        swing(arm, 0, -0.6F, lag);
        swing(part(name + "forearm", arm, {0, -0.32F, 0}, {0.12F, 0.12F}, 0.32F, skin), -0.5F, -0.3F, lag);
    }
    model.clips.push_back(assets.add("walker#stride", std::move(stride)));
    return assets.add("walker", std::move(model));
}
