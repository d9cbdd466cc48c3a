#version 450

// The alpha test of the shadow pass.

#include "part.glsl"

layout(binding = 6) uniform sampler2D base_color_map;

layout(location = 0) in vec4 texcoords;
layout(location = 1) in vec4 color;

void main() {
    if (color.a * texture(base_color_map, place_in(base_color_texture, texcoords)).a < part.alpha_cutoff) discard;
}
