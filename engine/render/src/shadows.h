#pragma once

#include "camera.h"
#include "shader_data.h"

namespace orrery::rendering {

/// Fits the sun's shadow map to one frame: as a whole where all that is seen lies at a similar depth, and otherwise as
/// four cascades in its quarters. Give it every sphere, call `fit`, then ask for each caster. Spheres are relative to
/// the eye.
class Shadows {
public:
    /// `origin` is the snapshot's, and `distance` is `Lighting::shadow_distance`. A `size` of 0 gives no cascades.
    Shadows(const Eye& eye, glm::dvec3 origin, glm::vec3 to_sun, float distance, std::uint32_t size);

    void add(const Sphere& sphere, bool seen, bool casts) {
        const Box box = across_rays(sphere);
        if (casts) casters_.enclose(box);
        if (!seen) return;
        receivers_.enclose(box);
        const float depth = glm::dot(sphere.centre, eye_.forward);
        nearest_ = std::min(nearest_, depth - sphere.radius);
        farthest_ = std::max(farthest_, depth + sphere.radius);
    }

    void fit();

    /// A bit for each cascade in which the caster can shade something that is seen.
    std::uint32_t place(const Sphere& caster) {
        const Box box = across_rays(caster);
        std::uint32_t bits = 0;
        for (std::uint32_t index = 0; index < count_; ++index) {
            const Box& shaded = cascades_[index].shaded;
            if (box.max.x >= shaded.min.x && box.min.x <= shaded.max.x && box.max.y >= shaded.min.y &&
                box.min.y <= shaded.max.y && box.max.z >= shaded.min.z) {
                bits |= 1U << index;
            }
        }
        if (bits != 0) placed_.enclose(box);
        return bits;
    }

    // Once every caster is placed:
    std::uint32_t count() const { return placed_.empty() ? 0 : count_; }
    rhi::Rect tile(std::uint32_t cascade) const;
    glm::mat4 to_clip(std::uint32_t cascade) const;
    void describe(FrameBlock& block) const;

private:
    struct Cascade {
        Box shaded;
        glm::vec2 corner{0};
        float texel = 1;
        float end = std::numeric_limits<float>::max();
    };

    Box across_rays(const Sphere& sphere) const {
        const glm::vec3 centre = sphere.centre * axes_;
        return {centre - sphere.radius, centre + sphere.radius};
    }
    Cascade cover(float from, float to) const;
    std::uint32_t tile_texels() const { return count_ > 1 ? size_ / 2 : size_; }
    glm::vec4 depth_row() const;

    Eye eye_;
    glm::dvec3 absolute_eye_;
    glm::mat3 axes_; // Two across the rays, then towards the sun. Every box here is along these.
    float distance_;
    std::uint32_t size_;

    Box casters_;
    Box receivers_;
    Box placed_;
    float nearest_ = std::numeric_limits<float>::max();
    float farthest_ = 0;

    std::array<Cascade, max_cascades> cascades_;
    std::uint32_t count_ = 0;
    float end_ = 0;
};

} // namespace orrery::rendering
