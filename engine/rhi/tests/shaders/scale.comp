#version 450

layout(constant_id = 1) const uint factor = 1;
layout(push_constant) uniform Push { uint pushed; };
#ifdef WIDE
layout(binding = 0) uniform Uniform { layout(offset = 16380) uint added; };
#else
layout(binding = 0) uniform Uniform { uint added; };
#endif
layout(binding = 1) readonly buffer From { uint from[]; };
layout(binding = 2) writeonly buffer To { uint to[]; };

void main() {
    uint at = gl_GlobalInvocationID.x;
    to[at] = from[at] * factor + added + pushed;
}
