// Gives each surface its colour, in the shaded view or in one of the analysis views.

// A patch's paint: pad, gravel, paving and asphalt.
@group(2) @binding(1) var paint: texture_2d_array<f32>;
@group(2) @binding(2) var prop_texture: texture_2d_array<f32>;

const LEVELS = array(
    vec3(0.85, 0.16, 0.12), vec3(0.92, 0.48, 0.08), vec3(0.85, 0.80, 0.12), vec3(0.18, 0.66, 0.18),
    vec3(0.08, 0.62, 0.66), vec3(0.14, 0.28, 0.88), vec3(0.56, 0.20, 0.80),
);

fn on_ramp(value: f32) -> vec3<f32> {
    var colour = frame.ramp[0].rgb;
    for (var stop = 1; stop < 5; stop++) {
        colour = mix(colour, frame.ramp[stop].rgb, saturate((value - frame.ramp[stop - 1].w) / (frame.ramp[stop].w - frame.ramp[stop - 1].w)));
    }
    return pow(colour, vec3(2.2));
}

// Every fifth line is bolder. Lines fade where they would crowd together, and on level ground, which one would cover.
fn contour(height: f32, normal: vec3<f32>) -> f32 {
    let steps = height / frame.contour_step;
    let pixel = max(fwidth(steps), 1e-6);
    let is_major = round(steps) % 5.0 == 0.0;
    let strength = saturate(1.5 - select(5.0, 1.0, is_major) * pixel) * step(normal.z, 0.99995);
    return strength * saturate(select(1.0, 1.5, is_major) - abs(steps - round(steps)) / pixel);
}

// `is_ground` is false for what stands on it, which the analysis views leave plain.
fn finish(surface: Surface, normal: vec3<f32>, albedo: vec3<f32>, is_ground: bool, paved: f32, wrap: f32) -> vec4<f32> {
    let position = surface.position_and_lift.xyz;
    let height = position.z + frame.eye.z;
    var colour = albedo;
    if frame.mode == MODE_LOD {
        colour = mix(LEVELS[surface.look.y / 2u % 7u], albedo, 0.4) * (1.0 - 0.25 * f32(surface.look.y % 2u));
    } else if frame.mode > MODE_LOD {
        let grade = 100.0 * length(normal.xy) / max(normal.z, 0.001);
        let value = select(select(height, grade, frame.mode == MODE_SLOPE), surface.position_and_lift.w, frame.mode == MODE_CUT_FILL);
        colour = select(vec3(0.6), on_ramp(value), is_ground);
        // Nothing else would show a road among the contours.
        colour = mix(colour, vec3(0.06), paved * f32(frame.mode > MODE_SLOPE));
    }
    if is_ground && frame.contour_step > 0.0 {
        colour *= 1.0 - 0.6 * contour(height, normal);
    }
    if frame.mode > MODE_WIREFRAME {
        // Level ground has exactly the legend's colour.
        return vec4(pow(colour * (0.45 + 0.778 * saturate(dot(normal, vec3(-0.62, -0.34, 0.707)))), vec3(1.0 / 2.2)), 1.0);
    }
    colour *= light(position, normal, wrap);
    let depth = frame.water_level - height;
    if depth > 0.0 && frame.eye.z > frame.water_level {
        return encode(water(position * ((position.z + depth) / position.z), colour, depth));
    }
    return encode(hazed(colour, position));
}

@fragment
fn patch_fragment(surface: Surface) -> @location(0) vec4<f32> {
    let normal = normalize(surface.normal);
    let position = surface.position_and_lift.xyz;
    let cover = textureSample(paint, clamped, surface.uv, surface.look.x);
    var colour = terrain_colour(position, surface.position_and_lift.w, normal);
    let coats = vec4(PAD, GRAVEL, PAVING, ASPHALT);
    for (var coat = 0; coat < 4; coat++) {
        if cover[coat] > 0.0 {
            colour = mix(colour, textureSampleLevel(materials, repeating, vec2(0.0), coats[coat], 8.0).rgb, cover[coat]);
        }
    }
    return finish(surface, normal, colour, true, max(cover.y, max(cover.z, cover.w)), 0.0);
}

fn normal_of(surface: Surface) -> vec3<f32> {
    let flat = cross(dpdy(surface.position_and_lift.xyz), dpdx(surface.position_and_lift.xyz));
    return normalize(select(flat, surface.normal, dot(surface.normal, surface.normal) > 0.001));
}

@fragment
fn mesh_fragment(surface: Surface) -> @location(0) vec4<f32> {
    let normal = normal_of(surface);
    let position = surface.position_and_lift.xyz;
    let lift = surface.position_and_lift.w;
    let material = surface.look.x;
    var colour: vec3<f32>;
    if material == TERRAIN {
        colour = terrain_colour(position, lift, normal);
    } else if material < WALL {
        colour = pavement_colour(material, position);
        if surface.look.z > 0u {
            colour = mix(colour, vec3(0.68), lines(surface.uv, surface.look.zw));
        }
    } else {
        let is_foundation = material >= PLASTER && lift < 0.0;
        // A crown is round, so its texture comes from whichever side it faces most.
        let at = (position + frame.eye) / 2.0;
        let boxed = select(select(at.xz, at.yz, abs(normal.x) > abs(normal.y)), at.xy, abs(normal.z) > 0.7);
        let uv = select(surface.uv, boxed, material == LEAVES);
        let texel = textureSample(materials, repeating, uv, select(material, BASEMENT, is_foundation));
        colour = texel.rgb * mix(vec3(1.0), surface.tint, texel.a * f32(!is_foundation));
    }
    return finish(surface, normal, colour, material < WALL, f32(material >= ASPHALT && material < WALL), f32(material == LEAVES) * 0.4);
}

@fragment
fn prop_fragment(surface: Surface) -> @location(0) vec4<f32> {
    let normal = normal_of(surface);
    let texel = textureSample(prop_texture, repeating, surface.uv, 0);
    if texel.a < 0.1 {
        discard;
    }
    // Models are often open or wound at random, so both sides are drawn.
    let toward_eye = select(normal, -normal, dot(normal, normalize(surface.position_and_lift.xyz)) > 0.3);
    return finish(surface, toward_eye, texel.rgb * surface.tint, false, 0.0, 0.0);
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
