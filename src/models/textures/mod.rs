//! The built-in textures, all computed. Colours are sRGB.

mod patterns;

use glam::{IVec2, Vec2, Vec3, Vec4, ivec2, vec2, vec3};
use image::RgbaImage;
use rayon::prelude::*;

pub use patterns::chance;
use patterns::{Piece, clouds, courses, noise, rubble};

use super::Material;

const SIDE: u32 = 256;

fn picture(texel: impl Fn(Vec2) -> Vec4 + Sync) -> RgbaImage {
    let at = |i: u32| (vec2((i % SIDE) as f32, (i / SIDE) as f32) + 0.5) / SIDE as f32;
    let bytes = |i: u32| (texel(at(i)) * 255.0 + 0.5).as_u8vec4().to_array();
    let texels: Vec<[u8; 4]> = (0..SIDE * SIDE).into_par_iter().map(bytes).collect();
    RgbaImage::from_raw(SIDE, SIDE, texels.into_flattened()).expect("there is a texel for each place")
}

/// Four unrelated channels of noise, for variation over larger distances than a texture covers.
pub fn noise_texture() -> RgbaImage {
    picture(|at| {
        Vec4::from([(8, 0), (4, 10), (16, 20), (32, 30)].map(|(cells, seed)| 0.5 + 0.6 * clouds(at, cells, 4, seed)))
    })
}

fn grain(at: Vec2) -> f32 {
    noise(at, IVec2::splat(256), 1)
}

/// The brightness of pieces with joints between them.
fn jointed(piece: &Piece, variety: f32, joint_width: f32, joint: f32) -> f32 {
    let share = (piece.margin / joint_width).min(1.0);
    joint + (1.0 + variety * piece.shade - joint) * share * share
}

impl Material {
    /// It repeats both ways. Alpha is not opacity: it marks the parts that a vertex's colour tints.
    pub fn texture(self) -> RgbaImage {
        picture(|at| match self {
            Self::PlasterWindows => window(at, true).unwrap_or_else(|| Self::Plaster.colour(at).extend(1.0)),
            Self::BrickWindows => window(at, false).unwrap_or_else(|| Self::Brick.colour(at).extend(1.0)),
            Self::TimberWindows => window(at, false).unwrap_or_else(|| Self::Timber.colour(at).extend(1.0)),
            Self::StoneWindows => window(at, true).unwrap_or_else(|| Self::Stone.colour(at).extend(1.0)),
            Self::Glass if at.y < 0.74 && (at.x * 2.0).fract() > 0.05 => pane(at.y).extend(0.0),
            Self::Door => door(at),
            Self::Basement => window(at, false).unwrap_or_else(|| Self::Masonry.colour(at).extend(1.0)),
            _ => self.colour(at).extend(1.0),
        })
    }

    fn colour(self, at: Vec2) -> Vec3 {
        let mottle = |cells: i32, seed: u32| clouds(at, cells, 4, seed);
        let grey = |level: f32| Vec3::splat(level);
        match self {
            Self::Terrain => {
                let tufts = 0.2 * mottle(32, 2) + 0.09 * grain(at);
                vec3(0.37, 0.44, 0.25).lerp(vec3(0.45, 0.48, 0.29), 0.4 + 0.5 * mottle(16, 7)) * (1.0 + tufts)
            }
            Self::Soil => {
                let stone = rubble(at, ivec2(40, 40), 3);
                let pebble = if stone.shade > 0.38 && stone.margin > 0.003 { 0.16 } else { 0.0 };
                vec3(0.49, 0.41, 0.31) * (1.0 + 0.2 * mottle(16, 4) + 0.06 * grain(at) + pebble)
            }
            Self::Rock => {
                let bent = at + 0.04 * vec2(mottle(8, 5), mottle(8, 6));
                let block = rubble(bent, ivec2(5, 11), 8);
                let shade = jointed(&block, 0.14, 0.004, 0.78) * (1.06 - 0.12 * block.down);
                vec3(0.53, 0.51, 0.47) * shade * (1.0 + 0.24 * mottle(16, 9) + 0.04 * grain(at))
            }
            Self::Pad => vec3(0.62, 0.59, 0.48) * (1.0 + 0.08 * mottle(16, 11) + 0.07 * grain(at)),
            Self::Asphalt => vec3(0.32, 0.32, 0.315) * (1.0 + 0.05 * mottle(16, 12) + 0.08 * grain(at)),
            Self::Gravel => vec3(0.63, 0.58, 0.50) * jointed(&rubble(at, ivec2(70, 70), 13), 0.25, 0.003, 0.82),
            Self::Paving => {
                vec3(0.64, 0.62, 0.59)
                    * jointed(&courses(at, ivec2(7, 10), 14), 0.09, 0.004, 0.76)
                    * (1.0 + 0.03 * grain(at))
            }
            Self::Wall => {
                vec3(0.62, 0.60, 0.55)
                    * jointed(&courses(at, ivec2(3, 8), 15), 0.18, 0.007, 0.55)
                    * (1.0 + 0.12 * mottle(16, 16))
            }
            Self::Concrete => {
                vec3(0.72, 0.71, 0.68) * (1.0 + 0.07 * mottle(8, 17) + 0.03 * noise(at, ivec2(64, 2), 18))
            }
            Self::Masonry => {
                let stone = rubble(at, ivec2(7, 13), 19);
                vec3(0.70 + 0.04 * stone.shade, 0.66, 0.58)
                    * jointed(&stone, 0.24, 0.006, 0.62)
                    * (1.0 + 0.06 * grain(at))
            }
            Self::Tiles => {
                let tile = courses(at, ivec2(12, 10), 20);
                grey(0.92 * jointed(&tile, 0.14, 0.005, 0.72) * (0.86 + 0.18 * tile.down) * (1.0 + 0.1 * mottle(4, 21)))
            }
            Self::Leaves => {
                let spray = rubble(at, ivec2(18, 18), 22);
                grey(0.82 + 0.26 * spray.shade - 0.22 * (spray.down - 0.5) + 0.3 * mottle(8, 23))
            }
            Self::Brick => {
                let brick = courses(at, ivec2(12, 32), 24);
                grey(if brick.margin < 0.003 { 1.0 } else { 0.86 + 0.17 * brick.shade })
            }
            Self::Timber => {
                let board = courses(at, ivec2(1, 16), 25);
                grey(
                    (0.96 + 0.06 * board.shade + 0.02 * noise(at, ivec2(4, 256), 26))
                        * (0.72 + 1.4 * board.down).min(1.0),
                )
            }
            Self::Stone => {
                grey(0.9 * jointed(&courses(at, ivec2(5, 10), 27), 0.17, 0.005, 0.68) * (1.0 + 0.1 * mottle(16, 28)))
            }
            Self::Plain => Vec3::ONE,
            _ => grey(0.96 + 0.035 * mottle(4, 29) + 0.012 * grain(at)),
        }
    }
}

fn pane(down: f32) -> Vec3 {
    vec3(0.17, 0.22, 0.27).lerp(vec3(0.31, 0.38, 0.44), down)
}

/// `None` beside it, where the wall shows.
fn window(at: Vec2, has_shutters: bool) -> Option<Vec4> {
    let (aside, down) = ((at.x - 0.5).abs(), (at.y - 0.22) / 0.46);
    let colour = match (aside, down) {
        (..0.21, 1.0..1.06) => Vec3::splat(0.82),
        (..0.2, 1.06..1.1) => return Some(Vec3::splat(0.7).extend(1.0)),
        (0.012..0.155, 0.05..0.33 | 0.37..0.95) => pane(down) * if down < 0.13 { 0.6 } else { 1.0 },
        (..0.18, 0.0..1.0) => Vec3::splat(0.9),
        (..0.29, 0.0..1.0) if has_shutters => {
            return Some((vec3(0.50, 0.53, 0.50) * (0.85 + 0.25 * (down * 14.0).fract())).extend(1.0));
        }
        _ => return None,
    };
    Some(colour.extend(0.0))
}

fn door(at: Vec2) -> Vec4 {
    match ((at.x - 0.5).abs(), at.y) {
        (0.42.., _) | (_, ..0.04) => Vec3::splat(0.9).extend(0.0),
        (..0.26, 0.12..0.36) => pane(at.y).extend(0.0),
        (0.04..0.3, 0.44..0.64 | 0.69..0.92) => Vec3::splat(0.8).extend(1.0),
        _ => Vec4::ONE,
    }
}
