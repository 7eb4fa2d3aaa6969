// What every pass knows about the frame. Positions are relative to the eye, with Z up. Colours are linear.

// Textures are sampled in branches. Those follow the material, which is the same all over a triangle, or part where
// their result has no weight, so a wrong level of detail at their edge does not show.
diagnostic(off, derivative_uniformity);

struct Frame {
    clip_from_relative: mat4x4<f32>,
    // The first looks straight down, for ambient light. The rest are the sun's cascades, from near to far.
    shadow_from_relative: array<mat4x4<f32>, 5>,
    // The metres that a texel of each cascade covers.
    shadow_texels: vec4<f32>,
    // The view's axes, scaled so that forward + right * x + up * y is the ray through clip position (x, y).
    forward: vec3<f32>,
    mode: u32,
    right: vec3<f32>,
    haze_per_metre: f32,
    up: vec3<f32>,
    // The height between contour lines; zero for none.
    contour_step: f32,
    // X and Y are within one period of the ground's noise.
    eye: vec3<f32>,
    cascades: u32,
    sun: vec3<f32>,
    water_level: f32,
    sunlight: vec3<f32>,
    rock_line: f32,
    zenith: vec3<f32>,
    // Set if the water carries on beyond the terrain.
    is_sea: u32,
    horizon: vec3<f32>,
    ambient_taps: u32,
    // The eye's position in repeats of the ground's textures, and the repeats in a metre.
    ground_uv: vec4<f32>,
    // The photo's coordinates at the eye, and their change in a metre; zero without a photo.
    photo_uv: vec4<f32>,
    // An analysis view's colours, each with the value that it stands for.
    ramp: array<vec4<f32>, 5>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

@group(1) @binding(0) var materials: texture_2d_array<f32>;
// Grass, soil and rock.
@group(1) @binding(1) var grounds: texture_2d_array<f32>;
@group(1) @binding(2) var noises: texture_2d_array<f32>;
@group(1) @binding(3) var photo: texture_2d_array<f32>;
@group(1) @binding(4) var shadows: texture_depth_2d_array;
@group(1) @binding(5) var repeating: sampler;
@group(1) @binding(6) var clamped: sampler;
@group(1) @binding(7) var comparing: sampler_comparison;

const MODE_SHADED = 0u;
const MODE_WIREFRAME = 1u;
const MODE_LOD = 2u;
const MODE_CUT_FILL = 3u;
const MODE_SLOPE = 4u;

const TERRAIN = 0u;
const PAD = 3u;
const ASPHALT = 4u;
const GRAVEL = 5u;
const PAVING = 6u;
const WALL = 7u;

const LEAVES = 13u;
// From here on they are a building's walls.
const PLASTER = 14u;
const BASEMENT = 23u;

// Four unrelated values from 0 to 1.
fn noise(at: vec2<f32>) -> vec4<f32> {
    return textureSample(noises, repeating, at, 0);
}

// Rolls highlights off, and leaves the rest true. The target holds gamma values, which is what egui and PNG expect.
fn encode(linear: vec3<f32>) -> vec4<f32> {
    let squared = linear * linear;
    let toned = linear * inverseSqrt(sqrt(1.0 + squared * squared));
    return vec4(pow(max(toned, vec3(0.0)), vec3(1.0 / 2.2)), 1.0);
}
