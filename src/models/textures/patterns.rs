//! Patterns that repeat over the unit square, and the choices that follow from a seed.

use glam::{IVec2, Vec2, ivec2, vec2};

/// From 0 to 1, and the same for the same numbers on every machine.
pub fn chance(cell: IVec2, seed: u32) -> f32 {
    let mut bits = (cell.x as u32).wrapping_mul(0x9E37_79B1) ^ (cell.y as u32).wrapping_mul(0x85EB_CA77);
    bits ^= seed.wrapping_mul(0xC2B2_AE3D);
    bits = (bits ^ bits >> 15).wrapping_mul(0x2C1B_3C6D);
    bits = (bits ^ bits >> 12).wrapping_mul(0x297A_2D39);
    ((bits ^ bits >> 15) >> 8) as f32 / (1 << 24) as f32
}

/// From -1 to 1, with this many cells across and down, each a power of two.
pub fn noise(at: Vec2, cells: IVec2, seed: u32) -> f32 {
    let at = at * cells.as_vec2();
    let (cell, share) = (at.floor().as_ivec2(), at - at.floor());
    let ease = share * share * (3.0 - 2.0 * share);
    let corner = |x, y| chance((cell + ivec2(x, y)) & (cells - 1), seed);
    let along = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * ease.x;
    2.0 * (along(0) + (along(1) - along(0)) * ease.y) - 1.0
}

/// Noise with finer and fainter copies of itself, mostly within ±0.5.
pub fn clouds(at: Vec2, cells: i32, octaves: u32, seed: u32) -> f32 {
    let octave = |i: u32| noise(at + 0.37 * i as f32, IVec2::splat(cells << i), seed + i) * 0.6f32.powi(i as i32);
    (0..octaves).map(octave).sum::<f32>() * 0.55
}

/// One stone, brick or board of a pattern.
pub struct Piece {
    /// From -0.5 to 0.5, the same all over it.
    pub shade: f32,
    /// The distance to its edge, as a share of the whole square's side.
    pub margin: f32,
    /// From 0 at its top to 1 at its foot.
    pub down: f32,
}

/// Rows of rectangles, every other one shifted by half.
pub fn courses(at: Vec2, count: IVec2, seed: u32) -> Piece {
    let row = (at.y * count.y as f32) as i32;
    let place = at * count.as_vec2() + vec2(0.5 * (row % 2) as f32, 0.0);
    let within = place.fract();
    Piece {
        shade: chance(ivec2(place.x as i32 % count.x, row), seed) - 0.5,
        margin: (within.min(1.0 - within) / count.as_vec2()).min_element(),
        down: within.y,
    }
}

/// Irregular stones that fit together.
pub fn rubble(at: Vec2, count: IVec2, seed: u32) -> Piece {
    let at = at * count.as_vec2();
    let (mut nearest, mut second) = ((f32::INFINITY, 0.0, 0.0), f32::INFINITY);
    for step in (0..9).map(|i| ivec2(i % 3 - 1, i / 3 - 1)) {
        let cell = at.floor().as_ivec2() + step;
        let pick = |salt: u32| chance(cell.rem_euclid(count), seed + salt);
        let offset = at - cell.as_vec2() - 0.1 - 0.8 * vec2(pick(0), pick(1));
        second = second.min(offset.length().max(nearest.0));
        if offset.length() < nearest.0 {
            nearest = (offset.length(), pick(2), offset.y);
        }
    }
    Piece { shade: nearest.1 - 0.5, margin: (second - nearest.0) / 2.0 / count.y as f32, down: nearest.2 + 0.5 }
}
