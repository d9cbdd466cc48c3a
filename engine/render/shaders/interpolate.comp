#version 450

// Blends the matrices of two ticks. It follows src/interpolation.cpp step by step; the reasons are there.

layout(local_size_x = 64) in;

layout(push_constant) uniform Work {
    uint count;
    float fraction;
};

// Each matrix holds the rows of an affine one.
layout(binding = 0, std430) readonly buffer Sources { mat3x4 sources[]; };
// Indices into `sources`: the previous, the current, and one that applies first or `none`.
layout(binding = 1, std430) readonly buffer Blends { uvec4 blends[]; };
layout(binding = 2, std430) writeonly buffer Matrices { mat3x4 matrices[]; };

const uint none = 0xFFFFFFFFu;
const float parallel = 1e-8;

vec3 direction(vec3 vector) {
    float largest = max(abs(vector.x), max(abs(vector.y), abs(vector.z)));
    return largest > 1e-30 ? normalize(vector / largest) : vec3(0.0);
}

bool axes_of(mat3 matrix, out mat3 axes) {
    vec3 x = direction(matrix[0]);
    vec3 y = direction(matrix[1]);
    vec3 third = direction(matrix[2]);
    if (x == vec3(0.0)) x = direction(cross(y, third));
    vec3 z = cross(x, y);
    if (dot(z, z) < parallel) z = cross(x, cross(third, x));
    bool found = dot(z, z) >= parallel;
    y = normalize(cross(z, x));
    z = cross(x, y);
    axes = mat3(x, y, dot(z, third) < -1e-4 ? -z : z);
    return found;
}

mat3 turn_between(mat3 from, mat3 to) {
    mat3 first;
    mat3 second;
    if (!axes_of(from, first)) return mat3(1.0);
    if (!axes_of(to, second)) return mat3(1.0);
    if (determinant(first) * determinant(second) < 0.0) {
        vec3 kept = vec3(dot(first[0], second[0]), dot(first[1], second[1]), dot(first[2], second[2]));
        if (kept.z < min(kept.x, kept.y)) first[2] = -first[2];
        else if (kept.y < kept.x) first[1] = -first[1];
        else first[0] = -first[0];
    }
    return second * transpose(first);
}

// The quaternion whose largest part is positive.
vec4 quaternion_of(mat3 m) {
    vec3 skew = vec3(m[1][2] - m[2][1], m[2][0] - m[0][2], m[0][1] - m[1][0]);
    vec3 even = vec3(m[1][2] + m[2][1], m[2][0] + m[0][2], m[0][1] + m[1][0]);
    float trace = m[0][0] + m[1][1] + m[2][2];
    vec4 squares = 1.0 + vec4(2.0 * vec3(m[0][0], m[1][1], m[2][2]) - trace, trace);
    float largest = max(max(squares.x, squares.y), max(squares.z, squares.w));
    return normalize(largest == squares.w   ? vec4(skew, largest)
                     : largest == squares.x ? vec4(largest, even.z, even.y, skew.x)
                     : largest == squares.y ? vec4(even.z, largest, even.x, skew.y)
                                            : vec4(even.y, even.x, largest, skew.z));
}

vec3 rotate(vec4 turn, vec3 vector) {
    return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
}

vec4 part_of(mat3 turn) {
    vec4 whole = quaternion_of(turn);
    if (whole.w < -1e-4) whole = -whole;
    float sine = length(whole.xyz);
    float angle = atan(sine, whole.w) * fraction;
    // Vulkan lets sin() be off by 2^-11, which would swamp a slow turn. Below this the two ratios agree to 1e-4.
    return normalize(vec4(whole.xyz * (sine > 0.02 ? sin(angle) / sine : fraction), cos(angle)));
}

mat3x4 interpolate(mat3x4 previous, mat3x4 current) {
    mat3 rows = mat3(current);
    if (mat3(previous) != rows) {
        mat3 from = transpose(mat3(previous));
        mat3 to = transpose(rows);
        mat3 turn = turn_between(from, to);
        mat3 shape = from + (transpose(turn) * to - from) * fraction;
        vec4 part = part_of(turn);
        rows = transpose(mat3(rotate(part, shape[0]), rotate(part, shape[1]), rotate(part, shape[2])));
    }
    vec3 start = vec3(previous[0].w, previous[1].w, previous[2].w);
    vec3 origin = start + (vec3(current[0].w, current[1].w, current[2].w) - start) * fraction;
    return mat3x4(vec4(rows[0], origin.x), vec4(rows[1], origin.y), vec4(rows[2], origin.z));
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= count) return;
    uvec4 blend = blends[index];
    mat3x4 rows = sources[fraction <= 0.0 ? blend.x : blend.y];
    if (blend.x != blend.y && fraction > 0.0 && fraction < 1.0) rows = interpolate(sources[blend.x], rows);
    if (blend.z != none) {
        mat3x4 first = sources[blend.z];
        rows = mat4(first[0], first[1], first[2], vec4(0.0, 0.0, 0.0, 1.0)) * rows;
    }
    matrices[index] = rows;
}
