// The sky, the haze that it tints, and the water that mirrors it.

fn clear_sky(ray: vec3<f32>) -> vec3<f32> {
    let toward = saturate(dot(ray, frame.sun));
    let glow = toward * toward * toward * toward;
    return mix(frame.horizon, frame.zenith, sqrt(saturate(ray.z * 1.3))) + frame.sunlight * glow * glow * 0.1;
}

fn hazed(colour: vec3<f32>, position: vec3<f32>) -> vec3<f32> {
    let distance = length(position);
    let haze = clear_sky(vec3(position.xy / distance, 0.0));
    return mix(haze, colour, exp(-distance * frame.haze_per_metre));
}

// The water's colour at a point of its surface, over a bed that lies `depth` below.
fn water(position: vec3<f32>, bed: vec3<f32>, depth: f32) -> vec3<f32> {
    let at = position.xy + frame.eye.xy;
    let ripples = noise(at / 32.0).zw + noise(at.yx / 256.0).zw - 1.0;
    let normal = normalize(vec3(ripples * 0.16, 1.0));
    let mirrored = reflect(normalize(position), normal);
    let grazing = 1.0 - saturate(dot(mirrored, normal));
    let daylight = frame.sunlight * saturate(frame.sun.z) + frame.zenith;
    let shallow = mix(vec3(0.010, 0.070, 0.115), vec3(0.03, 0.19, 0.21), exp(-depth * 0.35) * saturate(depth));
    let foam = (1.0 - smoothstep(0.0, 0.09, depth + ripples.x * 0.15)) * 0.3;
    let below = mix(shallow * daylight, bed, exp(-depth * 5.0)) + foam * daylight;
    let glint = pow(saturate(dot(mirrored, frame.sun)), 300.0) * frame.sunlight * 0.6;
    let sky = clear_sky(vec3(mirrored.xy, abs(mirrored.z) + 0.06));
    return hazed(mix(below, sky, 0.04 + 0.6 * pow(grazing, 5.0)) + glint, position);
}

struct Screen {
    @builtin(position) clip: vec4<f32>,
    @location(0) ray: vec3<f32>,
}

// One triangle over the whole view, behind everything.
@vertex
fn screen_vertex(@builtin(vertex_index) index: u32) -> Screen {
    let at = vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Screen(vec4(at, 0.0, 1.0), frame.forward + frame.right * at.x + frame.up * at.y);
}

@fragment
fn sky_fragment(screen: Screen) -> @location(0) vec4<f32> {
    let ray = normalize(screen.ray);
    if ray.z < 0.0 {
        let drop = frame.water_level - frame.eye.z;
        if frame.is_sea == 1u && drop < 0.0 {
            return encode(water(ray * (drop / min(ray.z, -1e-4)), vec3(0.0), 100.0));
        }
        return encode(clear_sky(vec3(ray.xy, 0.0)) * (1.0 + 0.45 * ray.z));
    }
    let layer = ray.xy / (ray.z + 0.1);
    let puffs = noise(layer * 0.11).y + 0.35 * noise(layer * 0.37).x;
    let cloud = smoothstep(0.70, 0.95, puffs) * saturate(ray.z * 7.0);
    let disc = smoothstep(0.99985, 0.99995, dot(ray, frame.sun)) * frame.sunlight * 4.0;
    return encode(mix(clear_sky(ray) + disc, frame.horizon * 0.8 + frame.sunlight * 0.28, cloud * 0.85));
}
