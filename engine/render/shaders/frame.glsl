// What is the same for a whole frame. It matches FrameBlock in src/shader_data.h.
// Positions are relative to the eye, which keeps their precision far from the origin.

layout(binding = 0, std140) uniform Frame {
    vec3 eye;
    float exposure;
    vec3 forward;
    float shadow_end; // Depth at which shadows have faded out. 0 without shadows.
    vec3 right;       // To the edge of the picture at depth 1, like `up`.
    float tile_texels;
    vec3 up;
    float tile_share; // Of the side of the shadow map.
    vec3 to_sun;
    float depth_bias;
    vec4 sun;
    vec4 sky;
    vec4 ground;
    vec4 light[3];    // Rows that give metres across the sun's rays, and the depth in the shadow map.
    vec4 splits;      // The depth at which each cascade ends.
    vec4 cascades[4]; // The corner of its tile in metres, its texels per metre, and the inverse of that.
} frame;

// The light from a direction whose y is `height`. `blur` widens the horizon, up to 1 for the whole hemisphere.
vec3 surroundings(float height, float blur) {
    vec3 sky = frame.sky.rgb;
    vec3 haze = mix(sky, vec3(max(sky.r, max(sky.g, sky.b))), 0.55);
    float away = 1.0 - abs(height);
    away *= away;
    away *= away;
    // The zenith is deeper than the mean of the sky. The ground is darker, so that a grey model stands out against it.
    vec3 sharp = height > 0.0 ? mix(sky * sky / max(haze, 1e-6), haze, away)
                              : mix(frame.ground.rgb * 0.5, haze, away * away);
    return mix(sharp, mix(frame.ground.rgb, sky, 0.5 + 0.5 * height), blur);
}

// Exposure, then the Khronos PBR Neutral curve: colours keep their hue, and only highlights are compressed.
vec3 tone_map(vec3 color) {
    const float reflectance = 0.04;
    const float knee = 0.8 - reflectance;
    color = clamp(color * frame.exposure, 0.0, 1e4);
    float low = min(min(color.r, color.g), min(color.b, 2.0 * reflectance));
    color -= low - low * low / (4.0 * reflectance);
    float high = max(max(color.r, color.g), max(color.b, knee));
    float pressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (high + 1.0 - 2.0 * knee);
    return mix(vec3(pressed), color * (pressed / high), 1.0 / (0.15 * (high - pressed) + 1.0));
}
