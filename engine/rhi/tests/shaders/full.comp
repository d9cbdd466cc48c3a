#version 450

// Each block ends at its limit, but for the one that is to pass it.
struct Bone { mat4 matrix; vec3 offset; };

layout(push_constant) uniform Push {
    vec4 first[4];
#ifdef LONG_PUSH
    layout(offset = 104, row_major) mat2x4 last;
#else
    layout(offset = 96, row_major) mat2x4 last;
#endif
};
layout(binding = 0) uniform Bones {
#ifdef LONG_UNIFORM
    layout(offset = 80) Bone bones[204];
#else
    layout(offset = 64) Bone bones[204];
#endif
};
layout(binding = 1) writeonly buffer To { vec4 to[2048]; };

void main() {
    uint at = gl_GlobalInvocationID.x;
    to[at] = bones[at].matrix * first[at];
}
