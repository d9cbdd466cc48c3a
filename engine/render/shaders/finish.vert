#version 450

// One triangle over the whole target.

#include "frame.glsl"

layout(location = 0) out vec3 ray;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    gl_Position = vec4(corner, 0.0, 1.0);
    ray = frame.forward + frame.right * corner.x - frame.up * corner.y;
}
