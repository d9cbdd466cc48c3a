// One primitive with its material. It matches PartBlock in src/shader_data.h.

layout(binding = 1, std140) uniform Part {
    vec4 base_color;
    vec3 emissive;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    uint textures; // A bit for each that it has.
    uint joint_sets;
    uint morph_targets;
    uint morph_stride;
    uint vertices;
    vec4 transforms[10]; // Two rows for each texture. The first ends in the set of coordinates.
} part;

const int base_color_texture = 0;
const int metallic_roughness_texture = 1;
const int normal_texture = 2;
const int occlusion_texture = 3;
const int emissive_texture = 4;

bool has(int index) {
    return (part.textures & (1u << index)) != 0u;
}

vec2 place_in(int index, vec4 texcoords) {
    vec4 first = part.transforms[2 * index];
    vec3 place = vec3(first.w == 0.0 ? texcoords.xy : texcoords.zw, 1.0);
    return vec2(dot(first.xyz, place), dot(part.transforms[2 * index + 1].xyz, place));
}
