// Softens jagged edges by blurring along them, where multisampling would cost too much.

@group(2) @binding(3) var jagged: texture_2d_array<f32>;

fn colour_at(pixel: vec2<f32>) -> vec3<f32> {
    return textureSampleLevel(jagged, clamped, pixel / vec2<f32>(textureDimensions(jagged)), 0, 0.0).rgb;
}

fn brightness(pixel: vec2<f32>) -> f32 {
    return dot(colour_at(pixel), vec3(0.3, 0.55, 0.15));
}

@fragment
fn smoothing_fragment(screen: Screen) -> @location(0) vec4<f32> {
    let pixel = screen.clip.xy;
    let corners = vec4(
        brightness(pixel - 0.5), brightness(pixel + vec2(0.5, -0.5)), brightness(pixel + vec2(-0.5, 0.5)), brightness(pixel + 0.5),
    );
    let rise = vec2(dot(corners, vec4(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4(-1.0, -1.0, 1.0, 1.0)));
    if dot(rise, rise) < 0.006 {
        return vec4(colour_at(pixel), 1.0);
    }
    let along = normalize(vec2(rise.y, -rise.x));
    // The nearer an edge is to level or upright, the longer its steps.
    let reach = along * min(0.3 / (min(abs(along.x), abs(along.y)) + 0.05) + 0.2, 1.6);
    return vec4((colour_at(pixel + reach) + colour_at(pixel) + colour_at(pixel - reach)) / 3.0, 1.0);
}
