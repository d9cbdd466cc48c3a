#version 450
#include "quad.glsl"

layout(location = 0) out vec4 color;
#if defined(SHADOW)
layout(binding = 9) uniform sampler2DArrayShadow picture;
#elif defined(TEXTURE)
layout(binding = 9) uniform sampler2D picture;
#endif

void main() {
#if defined(SHADOW)
    color = quad.color * texture(picture, vec4(0.5, 0.5, quad.layer, quad.depth));
#elif defined(TEXTURE)
    color = textureLod(picture, gl_FragCoord.xy / 4, quad.mip);
#else
    color = quad.color;
#endif
}
