// Sunlight with its shadows, and the light of the sky where nothing stands in its way.

fn unshadowed(position: vec3<f32>, normal: vec3<f32>) -> f32 {
    for (var cascade = 1u; cascade <= frame.cascades; cascade++) {
        let texel = frame.shadow_texels[cascade - 1u];
        let at = (frame.shadow_from_relative[cascade] * vec4(position + (normal * 1.6 + frame.sun) * texel, 1.0)).xyz;
        let reach = max(abs(at.x), abs(at.y));
        if reach < 0.99 {
            let uv = at.xy * vec2(0.5, -0.5) + 0.5;
            let step = vec2(0.75, 0.3) / f32(textureDimensions(shadows).x);
            let lit = textureSampleCompareLevel(shadows, comparing, uv + step, cascade, at.z)
                + textureSampleCompareLevel(shadows, comparing, uv - step, cascade, at.z)
                + textureSampleCompareLevel(shadows, comparing, uv + vec2(step.y, -step.x), cascade, at.z)
                + textureSampleCompareLevel(shadows, comparing, uv - vec2(step.y, -step.x), cascade, at.z);
            return mix(lit / 4.0, 1.0, select(0.0, smoothstep(0.8, 0.99, reach), cascade == frame.cascades));
        }
    }
    return 1.0;
}

// Asks the map from above, at points on a spiral, whether anything rises over them.
fn open_sky(position: vec3<f32>, normal: vec3<f32>) -> f32 {
    let overhead = frame.shadow_from_relative[0];
    let centre = (overhead * vec4(position, 1.0)).xy;
    let strength = 1.0 - smoothstep(0.7, 0.95, max(abs(centre.x), abs(centre.y)));
    if frame.cascades == 0u || strength == 0.0 {
        return 1.0;
    }
    var open = 0.0;
    var way = vec2(1.0, 0.0);
    for (var tap = 0u; tap < frame.ambient_taps; tap++) {
        // Opposite pairs, so that no side of a house is favoured.
        let radius = 0.6 + 6.4 * (f32(tap / 2u) + 0.5) / f32(frame.ambient_taps);
        let offset = vec3(way * radius + normal.xy * (radius + 0.3), 1.0 + radius * 0.8);
        let at = (overhead * vec4(position + offset, 1.0)).xyz;
        open += textureSampleCompareLevel(shadows, comparing, at.xy * vec2(0.5, -0.5) + 0.5, 0, at.z);
        way = select(vec2(0.4 * way.x - 0.9165 * way.y, 0.9165 * way.x + 0.4 * way.y), -way, tap % 2u == 0u);
    }
    return 1.0 - strength * 0.75 * (1.0 - open / f32(frame.ambient_taps));
}

// `wrap` lets light round to the side that faces away, as it comes through leaves.
fn light(position: vec3<f32>, normal: vec3<f32>, wrap: f32) -> vec3<f32> {
    let facing = saturate((dot(normal, frame.sun) + wrap) / (1.0 + wrap));
    var direct = vec3(0.0);
    if facing > 0.0 {
        direct = frame.sunlight * facing * unshadowed(position + frame.sun * wrap * 2.0, normal);
    }
    let sky = mix(frame.horizon, frame.zenith, 0.45) * 0.7 + frame.sunlight * 0.09;
    let bounced = (frame.sunlight * saturate(frame.sun.z) + sky) * vec3(0.19, 0.18, 0.13);
    let open = open_sky(position, normal);
    return direct * (0.7 + 0.3 * open) + mix(bounced, sky, 0.5 + 0.5 * normal.z) * open;
}
