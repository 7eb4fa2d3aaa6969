// The colours of the ground: grass, soil and rock, earthworks, pavements and their lines.

// A dash and its gap, and one repeat of a road's coordinates. The meshes are made with the same numbers.
const DASH_PERIOD = 9.0;
const REPEAT = 3.0;

// Two copies at different sizes and angles, so that neither shows its repeat.
fn untiled(layer: u32, uv: vec2<f32>, choice: f32) -> vec3<f32> {
    let turned = vec2(3.0 * uv.x + 4.0 * uv.y, 3.0 * uv.y - 4.0 * uv.x) / 16.0;
    return mix(textureSample(grounds, repeating, uv, layer).rgb, textureSample(grounds, repeating, turned, layer).rgb, choice);
}

// A steep face takes its texture from the two upright planes, as one from above would be stretched.
fn rock(uv: vec3<f32>, normal: vec3<f32>, choice: f32) -> vec3<f32> {
    let squared = normal * normal;
    let weights = squared * squared / dot(squared, squared);
    var colour = vec3(0.0);
    for (var axis = 0; axis < 3; axis++) {
        if weights[axis] > 0.01 {
            colour += weights[axis] * untiled(2u, select(select(uv.xy, uv.xz, axis == 1), uv.yz, axis == 0) / 2.0, choice);
        }
    }
    return colour;
}

fn terrain_colour(position: vec3<f32>, lift: f32, normal: vec3<f32>) -> vec3<f32> {
    let at = position.xy + frame.eye.xy;
    let height = position.z + frame.eye.z;
    let uv = vec3(position.xy * frame.ground_uv.z + frame.ground_uv.xy, -height * frame.ground_uv.z);
    let broad = noise(at / 2048.0) - 0.5;
    let patches = noise(vec2(at.x + at.y, at.y - at.x) / 128.0) - 0.5;
    // From afar the finer copy would show as a grid.
    let choice = saturate(0.45 + 1.6 * patches.z + smoothstep(0.02, 0.08, length(fwidth(uv.xy))));
    let steepness = 1.0 - normal.z + 0.09 * patches.w + 0.08 * broad.w;
    let is_earthwork = smoothstep(0.03, 0.25, abs(lift)) * smoothstep(0.02, 0.10, 1.0 - normal.z);
    let cut = select(0.0, is_earthwork, lift < 0.0);
    let fill = is_earthwork - cut;

    let dryness = saturate(0.35 + 1.3 * broad.x + 0.9 * broad.z + 0.6 * patches.x);
    var colour = untiled(0u, uv.xy, choice) * mix(vec3(0.78, 0.92, 0.82), vec3(1.26, 1.10, 1.0), dryness);
    colour *= mix(vec3(1.0), vec3(1.26, 1.17, 0.95), fill);
    let beach = 1.0 - smoothstep(0.6, 1.3, height - frame.water_level + patches.x);
    let alpine = (height - frame.rock_line) / 250.0 + 1.6 * broad.z + patches.z;
    let bare = max(max(smoothstep(0.15, 0.26, steepness + 0.1 * saturate(alpine + 0.8)) * 0.6 * (1.0 - fill), cut * 0.85), beach);
    if bare > 0.01 {
        colour = mix(colour, mix(untiled(1u, uv.xy, choice), vec3(0.50, 0.42, 0.28), beach * 0.75), bare);
    }
    let stony = max(smoothstep(0.22, 0.33, steepness + 0.3 * saturate(alpine)) * f32(abs(lift) < 0.001 || lift > 0.0 && normal.z < 0.6), cut * smoothstep(1.2, 3.5, -lift + 2.0 * patches.w));
    if stony > 0.01 {
        colour = mix(colour, rock(uv, normal, choice) * (1.0 + 0.7 * patches.x), stony);
    }
    if frame.photo_uv.z != 0.0 {
        let place = frame.photo_uv.xy + position.xy * frame.photo_uv.zw;
        let seen = textureSample(photo, clamped, place, 0);
        // It has no picture of ground that was dug since, and holds its own light already.
        let share = seen.a * f32(all(abs(place - 0.5) <= vec2(0.501))) * (1.0 - is_earthwork * smoothstep(0.3, 1.0, abs(lift)));
        colour = mix(colour, seen.rgb * 0.8, share);
    }
    return colour;
}

fn pavement_colour(material: u32, position: vec3<f32>) -> vec3<f32> {
    let at = position.xy + frame.eye.xy;
    return textureSample(materials, repeating, at / 4.0, material).rgb * (0.85 + 0.3 * noise(at / 64.0).x);
}

// The share of a pixel that a band round zero covers. It fades with distance, and never breaks up.
fn band(offset: f32, half_width: f32, pixel: f32) -> f32 {
    return saturate((min(offset + pixel / 2.0, half_width) - max(offset - pixel / 2.0, -half_width)) / pixel);
}

// How much of a pixel is paint, from a road's own coordinates and its markings.
fn lines(uv: vec2<f32>, markings: vec2<u32>) -> f32 {
    let at = uv * REPEAT;
    let pixel = max(fwidth(at), vec2(1e-4));
    let half_width = f32(markings.x) / 4.0;
    let lane = half_width / max(round(half_width / 3.4), 1.0);
    let divider = round(at.x / lane) * lane;
    let dash = band((fract(at.y / DASH_PERIOD) - 0.5) * DASH_PERIOD, 1.5, min(pixel.y, DASH_PERIOD));
    let is_solid = divider == 0.0 && lane < half_width;
    let inner = band(at.x - divider, 0.06, pixel.x) * select(dash, 1.0, is_solid) * f32(abs(divider) < half_width - 1.0);
    return inner + band(abs(at.x) - half_width + 0.25, 0.06, pixel.x) * f32(markings.y);
}
