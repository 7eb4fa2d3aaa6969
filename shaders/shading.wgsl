// Colours surfaces. Colours are linear.

@group(1) @binding(1) var paint: texture_2d_array<f32>;
@group(1) @binding(2) var paint_sampler: sampler;

const TERRAIN = 0u;
const WALL = 3u;
const BUILDING = 4u;
// By material: terrain, asphalt, pad, wall, building, concrete, shadow, guide.
const MATERIALS = array(
    vec3(0.0), vec3(0.085, 0.088, 0.097), vec3(0.50, 0.45, 0.35), vec3(0.40, 0.38, 0.36),
    vec3(0.0), vec3(0.52, 0.52, 0.50), vec3(0.004), vec3(0.85, 0.12, 0.62),
);
const FACADES = array(vec3(0.84, 0.80, 0.70), vec3(0.86, 0.84, 0.80), vec3(0.80, 0.64, 0.44), vec3(0.72, 0.56, 0.48));
const LEVELS = array(
    vec3(0.85, 0.16, 0.12), vec3(0.92, 0.48, 0.08), vec3(0.85, 0.80, 0.12), vec3(0.18, 0.66, 0.18),
    vec3(0.08, 0.62, 0.66), vec3(0.14, 0.28, 0.88), vec3(0.56, 0.20, 0.80),
);
const SUN = vec3(-0.72, -0.40, 0.567);

// Smooth waves whose periods divide 4096 m, so that they stay put as the eye moves.
fn mottle(at: vec2<f32>) -> f32 {
    let phase = at * (6.2831853 / 4096.0);
    let bend = sin(phase.yx * vec2(37.0, 29.0));
    return sin(dot(phase, vec2(53.0, 23.0)) + 2.0 * bend.x) * sin(dot(phase, vec2(-19.0, 61.0)) + 2.0 * bend.y);
}

fn terrain_colour(surface: Surface, normal: vec3<f32>) -> vec3<f32> {
    let grass = mix(vec3(0.175, 0.265, 0.085), vec3(0.19, 0.275, 0.09), 0.5 + 0.5 * mottle(surface.position.xy + frame.eye_in_noise));
    let natural = mix(grass, vec3(0.27, 0.25, 0.21), smoothstep(0.17, 0.36, 1.0 - normal.z));
    let earth = select(vec3(0.27, 0.20, 0.11), vec3(0.27, 0.31, 0.11), surface.lift > 0.0);
    return mix(natural, earth, smoothstep(0.01, 0.16, abs(surface.lift)));
}

fn building_colour(surface: Surface, normal: vec3<f32>) -> vec3<f32> {
    let shade = 0.8 + 0.05 * f32(surface.look.y >> 5u);
    if normal.z > 0.3 {
        return select(vec3(0.36, 0.35, 0.35), vec3(0.42, 0.13, 0.07), surface.look.z == 1u) * shade;
    }
    return select(FACADES[surface.look.y & 3u], vec3(0.25, 0.24, 0.23), surface.lift < 0.0);
}

// `ground` is false for what stands on it, which the analysis views leave plain.
fn finish(surface: Surface, normal: vec3<f32>, material: vec3<f32>, ground: bool) -> vec4<f32> {
    var colour = material;
    switch frame.mode {
        case MODE_LOD: {
            colour = mix(LEVELS[surface.look.w / 2u % 7u], material, 0.4) * (1.0 - 0.25 * f32(surface.look.w % 2u));
        }
        case MODE_CUT_FILL: {
            let tint = select(vec3(0.80, 0.04, 0.02), vec3(0.02, 0.16, 0.85), surface.lift > 0.0);
            colour = mix(vec3(0.72), tint, select(0.0, sqrt(saturate(abs(surface.lift) / 3.0)), ground));
        }
        case MODE_SLOPE: {
            let grade = length(normal.xy) / max(normal.z, 0.001);
            let gentle = mix(vec3(0.10, 0.50, 0.14), vec3(0.88, 0.78, 0.10), saturate(grade / 0.25));
            colour = select(vec3(0.72), mix(gentle, vec3(0.75, 0.05, 0.04), saturate(grade * 2.0 - 0.5)), ground);
        }
        default: {}
    }
    let height = surface.position.z + frame.eye_in_contours;
    let per_pixel = max(fwidth(height), 1e-6);
    // Lines fade where they would crowd together, and on level ground, which one would cover.
    let strength = saturate(1.5 - 5.0 * per_pixel) * step(normal.z, 0.99995) * f32(ground && frame.eye_in_contours >= 0.0);
    colour *= 1.0 - 0.5 * strength * saturate(1.0 - abs(height - round(height)) / per_pixel);
    let ambient = mix(vec3(0.25, 0.23, 0.20), vec3(0.34, 0.39, 0.47), 0.5 + 0.5 * normal.z);
    let lit = colour * (ambient + vec3(1.15, 1.08, 0.93) * saturate(dot(normal, SUN)));
    return encode(mix(HORIZON, lit, exp(-length(surface.position) * frame.haze_per_metre)));
}

@fragment
fn patch_fragment(surface: Surface) -> @location(0) vec4<f32> {
    let normal = normalize(surface.normal);
    let cover = textureSampleLevel(paint, paint_sampler, surface.paint_at, surface.look.y, 0.0);
    return finish(surface, normal, mix(mix(terrain_colour(surface, normal), MATERIALS[2], cover.y), MATERIALS[1], cover.x), true);
}

@fragment
fn mesh_fragment(surface: Surface) -> @location(0) vec4<f32> {
    let flat = cross(dpdy(surface.position), dpdx(surface.position));
    let normal = normalize(select(flat, surface.normal, dot(surface.normal, surface.normal) > 0.01));
    var colour = MATERIALS[surface.look.x];
    if surface.look.x == TERRAIN {
        colour = terrain_colour(surface, normal);
    } else if surface.look.x == BUILDING {
        colour = building_colour(surface, normal);
    }
    return finish(surface, normal, colour, surface.look.x < BUILDING);
}

struct Wire {
    @location(0) colour: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

// Lines are pulled a little toward the eye, as a depth bias does not apply to them.
@fragment
fn wire_fragment(surface: Surface) -> Wire {
    return Wire(encode(vec3(0.012)), surface.clip.z * 1.004);
}
