// One triangle over the whole view, behind everything.

struct Sky {
    @builtin(position) clip: vec4<f32>,
    @location(0) ray: vec3<f32>,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Sky {
    let at = vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Sky(vec4(at, 0.0, 1.0), frame.forward + frame.right * at.x + frame.up * at.y);
}

@fragment
fn sky_fragment(sky: Sky) -> @location(0) vec4<f32> {
    let elevation = normalize(sky.ray).z;
    let below = mix(HORIZON, vec3(0.30, 0.36, 0.43), saturate(-elevation * 1.5));
    return encode(mix(below, ZENITH, sqrt(saturate(elevation))));
}
