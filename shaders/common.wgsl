// What every pass knows about the frame. Positions are relative to the eye, with Z up.

struct Frame {
    clip_from_relative: mat4x4<f32>,
    // The view's axes, scaled so that forward + right * x + up * y is the ray through clip position (x, y).
    forward: vec3<f32>,
    mode: u32,
    right: vec3<f32>,
    haze_per_metre: f32,
    up: vec3<f32>,
    // The eye's height above the contour under it; negative for no contours.
    eye_in_contours: f32,
    // The eye's position within one period of the ground's noise.
    eye_in_noise: vec2<f32>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

const MODE_SHADED = 0u;
const MODE_LOD = 2u;
const MODE_CUT_FILL = 3u;
const MODE_SLOPE = 4u;

const HORIZON = vec3(0.66, 0.75, 0.85);
const ZENITH = vec3(0.22, 0.42, 0.76);

// The target holds gamma values, which is what egui and PNG expect.
fn encode(linear: vec3<f32>) -> vec4<f32> {
    return vec4(pow(linear, vec3(1.0 / 2.2)), 1.0);
}
