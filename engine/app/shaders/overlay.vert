#version 450

layout(push_constant) uniform Screen { vec2 size; } screen;

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 texcoord;
layout(location = 2) in vec4 color;

layout(location = 0) out vec2 out_texcoord;
layout(location = 1) out vec4 out_color;

void main() {
    out_texcoord = texcoord;
    out_color = vec4(pow(color.rgb, vec3(2.2)), color.a); // The target is sRGB.
    gl_Position = vec4(2 * position / screen.size - 1, 0, 1);
}
