#pragma once

#include <orrery/assets/image.h>
#include <orrery/core/handle.h>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace orrery {

/// How a texture is read between its texels and beyond its edges.
struct TextureSampler {
    enum class Filter : std::uint8_t { Nearest, Linear };
    enum class Wrap : std::uint8_t { Repeat, MirroredRepeat, ClampToEdge };

    Filter magnify = Filter::Linear;
    Filter minify = Filter::Linear;
    std::optional<Filter> mipmap = Filter::Linear; ///< Between levels. Without it, only the full-size level is read.
    Wrap wrap_u = Wrap::Repeat;
    Wrap wrap_v = Wrap::Repeat;

    friend bool operator==(const TextureSampler&, const TextureSampler&) = default;
};

/// Texture coordinates are scaled, then rotated, then offset, as in KHR_texture_transform.
struct TextureTransform {
    glm::vec2 offset{0};
    float rotation = 0; ///< Radians, counter-clockwise.
    glm::vec2 scale{1};

    friend bool operator==(const TextureTransform&, const TextureTransform&) = default;
};

/// A material's use of an image.
struct MaterialTexture {
    Handle<Image> image; ///< Null where the material has no such texture.
    TextureSampler sampler;
    std::uint32_t texcoord = 0; ///< Which of `Primitive::texcoords` to use. A primitive may lack that set.
    TextureTransform transform;
};

/// What the alpha of the base colour means.
enum class AlphaMode : std::uint8_t { Opaque, Mask, Blend };

/// A metallic-roughness surface. Each factor is linear and multiplies its texture. The defaults are glTF's.
struct Material {
    std::string name;

    glm::vec4 base_color{1};
    MaterialTexture base_color_texture; ///< sRGB, with linear alpha.

    float metallic = 1;
    float roughness = 1;
    MaterialTexture metallic_roughness_texture; ///< Roughness in green, metalness in blue.

    float normal_scale = 1;
    MaterialTexture normal_texture; ///< In tangent space.

    float occlusion_strength = 1;
    MaterialTexture occlusion_texture; ///< In red.

    glm::vec3 emissive{0};
    MaterialTexture emissive_texture; ///< sRGB.

    AlphaMode alpha_mode = AlphaMode::Opaque;
    float alpha_cutoff = 0.5F; ///< For `AlphaMode::Mask`: a lower alpha is not drawn.
    bool double_sided = false;
};

} // namespace orrery
