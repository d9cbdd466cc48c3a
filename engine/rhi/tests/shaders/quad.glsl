layout(push_constant) uniform Quad {
    vec4 color;
    float depth;
    float layer;
    float mip;
} quad;
