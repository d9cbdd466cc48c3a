#version 450

// glTF's metallic-roughness surface under a sun and a sky. The result is tone mapped here, before samples are averaged,
// so that bright edges are smooth too. Its alpha is multiplied in.

#include "frame.glsl"
#include "part.glsl"

layout(constant_id = 1) const bool textured = false;
layout(constant_id = 2) const bool masked = false;
layout(constant_id = 3) const bool blended = false;
layout(constant_id = 4) const bool triangles = true;

layout(binding = 5) uniform sampler2DShadow shadow_map;
layout(binding = 6) uniform sampler2D base_color_map;
layout(binding = 7) uniform sampler2D metallic_roughness_map;
layout(binding = 8) uniform sampler2D normal_map;
layout(binding = 9) uniform sampler2D occlusion_map;
layout(binding = 10) uniform sampler2D emissive_map;

layout(location = 0) in vec4 texcoords;
layout(location = 1) in vec4 color;
layout(location = 2) in vec3 position;
layout(location = 3) in vec3 normal;
layout(location = 4) in vec4 tangent;

layout(location = 0) out vec4 result;

const float pi = 3.14159265;

vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-36));
}

float fifth_power(float value) {
    float square = value * value;
    return square * square * value;
}

// How much of the sun reaches this point, whose surface faces `facing`.
float sunlight(vec3 facing) {
    float depth = dot(position, frame.forward);
    if (depth >= frame.shadow_end) return 1.0;
    bvec3 beyond = greaterThan(vec3(depth), frame.splits.xyz);
    vec4 cascade = beyond.y ? (beyond.z ? frame.cascades[3] : frame.cascades[2])
                            : (beyond.x ? frame.cascades[1] : frame.cascades[0]);
    vec2 tile = vec2(beyond.z || (beyond.x && !beyond.y), beyond.y);

    // The filter reads texels up to two away, so the point is lifted off its own surface by about as much.
    float cosine = dot(facing, frame.to_sun);
    vec3 lift = facing * (1.5 * sqrt(max(1.0 - cosine * cosine, 0.0))) + frame.to_sun * 0.5;
    vec4 point = vec4(position + lift * cascade.w, 1.0);
    vec2 texel = (vec2(dot(frame.light[0], point), dot(frame.light[1], point)) - cascade.xy) * cascade.z;
    if (min(texel.x, texel.y) < 2.0 || max(texel.x, texel.y) > frame.tile_texels - 2.0) return 1.0;
    float reference = clamp(dot(frame.light[2], point) + frame.depth_bias, 0.0, 1.0);

    // A cubic B-spline over four by four texels, from four bilinear comparisons.
    vec2 centre = floor(texel - 0.5) + 0.5;
    vec2 past = texel - centre;
    vec2 rest = 1.0 - past;
    vec2 first = rest * rest * rest / 6.0;
    vec2 last = past * past * past / 6.0;
    vec2 low_weight = first + 2.0 / 3.0 - past * past + 3.0 * last;
    vec2 high_weight = 1.0 - low_weight;
    float scale = frame.tile_share / frame.tile_texels;
    vec2 low = (centre - first / low_weight) * scale + tile * frame.tile_share;
    vec2 high = (centre + 1.0 + last / high_weight) * scale + tile * frame.tile_share;
    float lit = mix(mix(textureLod(shadow_map, vec3(low, reference), 0.0),
                        textureLod(shadow_map, vec3(high.x, low.y, reference), 0.0), high_weight.x),
                    mix(textureLod(shadow_map, vec3(low.x, high.y, reference), 0.0),
                        textureLod(shadow_map, vec3(high, reference), 0.0), high_weight.x), high_weight.y);
    return mix(1.0, lit, min(10.0 - 10.0 * depth / frame.shadow_end, 1.0));
}

// `front` bent by the normal texture. `along` and `down` are the steps of the position from pixel to pixel.
vec3 bend(vec3 front, vec3 along, vec3 down) {
    vec2 place = place_in(normal_texture, texcoords);
    vec3 bent = texture(normal_map, place).xyz * 2.0 - 1.0;
    vec2 place_along = dFdx(place);
    vec2 place_down = dFdy(place);
    float side = sign(place_along.x * place_down.y - place_down.x * place_along.y);
    bool given = tangent.w != 0.0;
    vec3 right = given ? tangent.xyz : unit(along * place_down.y - down * place_along.y) * side;
    right = unit(right - front * dot(front, right));
    vec3 up = cross(front, right);
    // Up in a normal texture is towards its first row.
    up *= sign(given ? tangent.w : dot(up, along * place_down.x - down * place_along.x) * side);
    return unit((right * bent.x + up * bent.y) * part.normal_scale + front * bent.z);
}

void main() {
    vec3 to_eye = -unit(position);
    float side = !triangles || gl_FrontFacing ? 1.0 : -1.0;
    bool has_normal = dot(normal, normal) > 0.0;
    vec3 along = dFdx(position);
    vec3 down = dFdy(position);
    vec3 front = unit(has_normal ? normal : cross(unit(down), unit(along)) * side);
    vec3 facing = front * side;
    vec3 shaded = facing;

    vec4 base = color;
    vec3 emissive = part.emissive;
    float metallic = part.metallic;
    float roughness = part.roughness;
    float occlusion = 1.0;
    if (textured) {
        if (has(base_color_texture)) base *= texture(base_color_map, place_in(base_color_texture, texcoords));
        if (has(metallic_roughness_texture)) {
            vec4 texel = texture(metallic_roughness_map, place_in(metallic_roughness_texture, texcoords));
            roughness *= texel.g;
            metallic *= texel.b;
        }
        if (has(normal_texture)) shaded = bend(front, along, down) * side;
        if (has(occlusion_texture)) {
            float open = texture(occlusion_map, place_in(occlusion_texture, texcoords)).r;
            occlusion = mix(1.0, open, part.occlusion_strength);
        }
        if (has(emissive_texture)) emissive *= texture(emissive_map, place_in(emissive_texture, texcoords)).rgb;
    }
    if (masked && base.a < part.alpha_cutoff) discard;

    // Below this, the sun's reflection is smaller than a pixel and flickers.
    roughness = clamp(roughness, 0.06, 1.0);
    vec3 diffuse = base.rgb * (1.0 - metallic);
    vec3 reflectance = mix(vec3(0.04), base.rgb, metallic);
    float eye_cosine = clamp(dot(shaded, to_eye), 1e-3, 1.0);

    vec3 mirrored = mix(reflectance, max(vec3(1.0 - roughness), reflectance), fifth_power(1.0 - eye_cosine));
    vec3 light = diffuse * (1.0 - mirrored) * mix(frame.ground.rgb, frame.sky.rgb, 0.5 + 0.5 * shaded.y);
    float height = mix(reflect(-to_eye, shaded).y, shaded.y, roughness * roughness);
    light = (light + mirrored * surroundings(height, roughness)) * occlusion;

    float sun_cosine = dot(shaded, frame.to_sun);
    if (sun_cosine > 0.0) {
        // GGX, with Smith's height-correlated visibility and Schlick's Fresnel term.
        vec3 halfway = unit(to_eye + frame.to_sun);
        float half_cosine = min(dot(shaded, halfway), 1.0);
        float width = roughness * roughness * roughness * roughness;
        float spread = half_cosine * half_cosine * (width - 1.0) + 1.0;
        float hidden = sun_cosine * sqrt(mix(eye_cosine * eye_cosine, 1.0, width)) +
                       eye_cosine * sqrt(mix(sun_cosine * sun_cosine, 1.0, width));
        float grazing = fifth_power(1.0 - clamp(dot(to_eye, halfway), 0.0, 1.0));
        vec3 reflected = diffuse * (0.96 * (1.0 - grazing)) +
                         mix(reflectance, vec3(1.0), grazing) * (0.5 * width / (spread * spread * hidden));
        light += reflected * frame.sun.rgb * (sun_cosine / pi * sunlight(facing));
    }

    // Points and lines have no surface to take a normal from.
    if (!triangles && !has_normal) light = base.rgb;
    float alpha = blended ? clamp(base.a, 0.0, 1.0) : 1.0;
    result = vec4(tone_map(light + emissive) * alpha, alpha);
}
