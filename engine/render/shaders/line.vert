#version 450

layout(push_constant) uniform Pass { mat4 to_clip; };

layout(location = 0) in vec3 in_position; // Relative to the eye.
layout(location = 1) in vec4 in_color;

layout(location = 0) out vec4 color;

void main() {
    gl_Position = to_clip * vec4(in_position, 1.0);
    // A little nearer, so that a line that lies on a surface shows.
    gl_Position.z *= 1.001;
    color = clamp(in_color, 0.0, 1.0);
    color.rgb *= color.a;
}
