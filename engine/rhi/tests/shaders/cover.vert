#version 450
#include "quad.glsl"

// One triangle over the whole viewport, counter-clockwise in the picture.
void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 2, (gl_VertexIndex << 1) & 2).xy * 2 - 1, quad.depth, 1);
}
