#version 450

// Morphs, skins and places a vertex. SHADOW gives only its position, and CUTOUT also what an alpha test needs.

#include "frame.glsl"
#include "part.glsl"

#if !defined(SHADOW)
#define COLORED
#if !defined(CUTOUT)
#define LIT
#endif
#endif

layout(constant_id = 0) const bool deformed = false;

layout(push_constant) uniform Pass { mat4 to_clip; };

// Each holds the rows of an affine matrix, so a vector is multiplied from the left.
layout(binding = 2, std430) readonly buffer Matrices { mat3x4 matrices[]; };
// For an instance: its first joint, its joints and its morphs, followed by the target and weight of each morph.
layout(binding = 3, std430) readonly buffer Deformations { uvec4 deformations[]; };
// For the primitive: the joints and weights of each vertex, then the offsets of each vertex in each target.
layout(binding = 4, std430) readonly buffer Influences { vec4 influences[]; };

layout(location = 0) in uvec4 in_instance; // Its matrix, its deformation, and its tint as four halves.
layout(location = 1) in vec3 in_position;
#ifdef COLORED
layout(location = 2) in vec4 in_texcoords;
layout(location = 3) in vec4 in_color;
layout(location = 0) out vec4 texcoords;
layout(location = 1) out vec4 color;
#endif
#ifdef LIT
layout(location = 4) in vec3 in_normal;
layout(location = 5) in vec4 in_tangent;
layout(location = 2) out vec3 position;
layout(location = 3) out vec3 normal;
layout(location = 4) out vec4 tangent;
#endif

// Zero stays zero, and stands for an attribute that the mesh lacks.
vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-36));
}

void main() {
    mat3x4 rows = matrices[in_instance.x];
    vec3 local = in_position;
#ifdef COLORED
    texcoords = in_texcoords;
    color = in_color;
#endif
#ifdef LIT
    normal = in_normal;
    tangent = in_tangent;
#endif

    if (deformed) {
        uvec4 header = deformations[in_instance.y];
        uint vertex = uint(gl_VertexIndex);
        for (uint index = 1u; index <= header.z; ++index) {
            uvec2 morph = deformations[in_instance.y + index].xy;
            if (morph.x >= part.morph_targets) break;
            float weight = uintBitsToFloat(morph.y);
            uint at = part.vertices * part.joint_sets * 2u + (morph.x * part.vertices + vertex) * part.morph_stride;
            local += weight * influences[at].xyz;
#ifdef LIT
            if (part.morph_stride > 1u) normal += weight * influences[at + 1u].xyz;
            if (part.morph_stride > 2u) tangent.xyz += weight * influences[at + 2u].xyz;
#endif
#ifdef COLORED
            if (part.morph_stride > 3u) texcoords += weight * influences[at + 3u];
            if (part.morph_stride > 4u) color = clamp(color + weight * influences[at + 4u], 0.0, 1.0);
#endif
        }
        if (header.y != 0u) {
            mat3x4 sum = mat3x4(0.0);
            float total = 0.0;
            for (uint set = 0u; set < part.joint_sets; ++set) {
                uint at = (vertex * part.joint_sets + set) * 2u;
                uvec4 joints = header.x + uvec4(influences[at]);
                vec4 weights = influences[at + 1u];
                sum += matrices[joints.x] * weights.x + matrices[joints.y] * weights.y +
                       matrices[joints.z] * weights.z + matrices[joints.w] * weights.w;
                total += dot(weights, vec4(1.0));
            }
            if (total > 0.0) rows = sum;
        }
    }

    mat3 axes = transpose(mat3(rows));
    vec3 placed = axes * local + (vec3(rows[0].w, rows[1].w, rows[2].w) - frame.eye);
    gl_Position = to_clip * vec4(placed, 1.0);
#ifdef COLORED
    color *= part.base_color * vec4(unpackHalf2x16(in_instance.z), unpackHalf2x16(in_instance.w));
#endif
#ifdef LIT
    gl_PointSize = 1.0;
    position = placed;
    // The cofactors turn normals as the inverse transpose does, but exist for a flat matrix too.
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    float handedness = dot(axes[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    normal = unit(cofactors * normal) * handedness;
    tangent = vec4(unit(axes * tangent.xyz), tangent.w * handedness);
#endif
}
