#version 450

// Lays the scene over the sky. Here the sky costs one sample a pixel, and no pass of its own.

#include "frame.glsl"

layout(constant_id = 0) const bool encode = false; // For a target that does not convert to sRGB itself.

layout(binding = 5) uniform sampler2D scene;

layout(location = 0) in vec3 ray;

layout(location = 0) out vec4 result;

void main() {
    vec4 drawn = texelFetch(scene, ivec2(gl_FragCoord.xy), 0);
    vec3 color = drawn.rgb + (1.0 - drawn.a) * tone_map(surroundings(normalize(ray).y, 0.0));
    if (encode) {
        color = mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308)));
    }
    result = vec4(color, 1.0);
}
