#include "shadows.h"

#include <cmath>

namespace orrery::rendering {
namespace {

// Texels around what a cascade shades, for the filter, the lift along the normal and the snapping.
constexpr float border = 6;

Box overlap(const Box& first, const Box& second) {
    return {glm::max(first.min, second.min), glm::min(first.max, second.max)};
}

} // namespace

Shadows::Shadows(const Eye& eye, glm::dvec3 origin, glm::vec3 to_sun, float distance, std::uint32_t size)
    : eye_(eye), absolute_eye_(origin + glm::dvec3(eye.position)), distance_(distance), size_(size) {
    const glm::vec3 side = std::abs(to_sun.y) < 0.99F ? glm::vec3(0, 1, 0) : glm::vec3(0, 0, 1);
    const glm::vec3 across = glm::normalize(glm::cross(side, to_sun));
    axes_ = {across, glm::cross(to_sun, across), to_sun};
}

void Shadows::fit() {
    if (size_ == 0 || casters_.empty() || receivers_.empty()) return;
    // Little is looked at closely that is much nearer than the target, whatever the spheres of large things say.
    const float start = std::max({nearest_, eye_.focus / 2, eye_.near_plane});
    end_ = distance_ > 0 ? distance_ : start * 1000;
    const float last = std::min(end_, farthest_);
    count_ = last > 5 * start ? max_cascades : 1;
    float from = std::max(nearest_, eye_.near_plane);
    for (std::uint32_t index = 0; index < count_; ++index) {
        const bool final = index + 1 == count_;
        const float to = final ? last : start * std::pow(last / start, static_cast<float>(index + 1) / max_cascades);
        cascades_[index] = cover(from, to);
        if (!final) cascades_[index].end = to;
        from = to;
    }
}

Shadows::Cascade Shadows::cover(float from, float to) const {
    Box slice;
    for (int corner = 0; corner < 8; ++corner) {
        const glm::vec3 ray = eye_.forward + eye_.right * (corner & 1 ? eye_.slope.x : -eye_.slope.x) +
                              eye_.up * (corner & 2 ? eye_.slope.y : -eye_.slope.y);
        slice.enclose(ray * (corner & 4 ? to : from) * axes_);
    }
    Box reach = casters_;
    reach.min.z = std::numeric_limits<float>::lowest();
    Box shaded = overlap(overlap(slice, receivers_), reach);
    const float width = std::max(shaded.max.x - shaded.min.x, shaded.max.y - shaded.min.y);
    if (shaded.empty() || !std::isnormal(width)) return {};

    // Edges would crawl if the texels moved with the camera. So their size changes in steps, and their grid is fixed in
    // the world, whatever its origin.
    const auto texels = static_cast<float>(tile_texels());
    const float texel = std::exp2(std::ceil(std::log2(width / (texels - 2 * border)) * 4) / 4);
    const glm::dvec2 origin(absolute_eye_ * glm::dmat3(axes_));
    const glm::dvec2 middle = origin + glm::dvec2(shaded.min + shaded.max) / 2.0;
    const glm::dvec2 corner = (glm::round(middle / double{texel}) - double{texels} / 2) * double{texel} - origin;
    shaded.min -= border * texel;
    shaded.max += border * texel;
    return {.shaded = shaded, .corner = corner, .texel = texel};
}

rhi::Rect Shadows::tile(std::uint32_t cascade) const {
    const std::uint32_t side = tile_texels();
    return {static_cast<std::int32_t>(cascade % 2 * side), static_cast<std::int32_t>(cascade / 2 * side), side, side};
}

// Casters lie between 0.05 and 0.95, the nearest to the sun highest. The map is cleared to 0.
glm::vec4 Shadows::depth_row() const {
    const float scale = 0.9F / std::max(placed_.max.z - placed_.min.z, 1e-20F);
    return {axes_[2] * scale, 0.05F - placed_.min.z * scale};
}

glm::mat4 Shadows::to_clip(std::uint32_t cascade) const {
    const Cascade& fitted = cascades_[cascade];
    const float scale = 2 / (fitted.texel * static_cast<float>(tile_texels()));
    return glm::transpose(glm::mat4(glm::vec4(axes_[0] * scale, -fitted.corner.x * scale - 1),
                                    glm::vec4(axes_[1] * scale, -fitted.corner.y * scale - 1), depth_row(),
                                    glm::vec4(0, 0, 0, 1)));
}

void Shadows::describe(FrameBlock& block) const {
    if (count() == 0) return;
    block.shadow_end = end_;
    block.tile_texels = static_cast<float>(tile_texels());
    block.tile_share = block.tile_texels / static_cast<float>(size_);
    block.depth_bias = 4 * std::numeric_limits<float>::epsilon();
    block.light = {glm::vec4(axes_[0], 0), glm::vec4(axes_[1], 0), depth_row()};
    for (std::size_t index = 0; index < max_cascades; ++index) {
        const Cascade& cascade = cascades_[index];
        block.splits[static_cast<int>(index)] = cascade.end;
        block.cascades[index] = {cascade.corner, 1 / cascade.texel, cascade.texel};
    }
}

} // namespace orrery::rendering
