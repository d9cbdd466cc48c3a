#version 450

// In pixels of a 4x4 target.
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 instance_offset;

void main() {
    gl_Position = vec4((position + instance_offset) / 2 - 1, 0, 1);
    gl_PointSize = 1;
}
