//! Height bounds and simplification error for every quadtree node of the natural ground.

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use crate::geom::{Range, TILE_CELLS, plane};

#[derive(Clone, Copy, Debug)]
pub struct Relief {
    pub heights: Range,
    /// A bound on the vertical distance between the ground and the node's patch of 32 x 32 cells.
    pub error_m: f64,
}

/// Level 0 holds squares of 32 DEM cells.
pub struct Pyramid(Vec<(UVec2, Vec<Relief>)>);

impl Pyramid {
    pub fn new(heights: &[f32], nodes: UVec2) -> Self {
        let mut pyramid = Self(Vec::new());
        for level in 0.. {
            let side = TILE_CELLS << level;
            let size = (nodes - 1).map(|cells| cells.div_ceil(side));
            let squares = (0..size.x * size.y).into_par_iter().map(|i| {
                let at = UVec2::new(i % size.x, i / size.x);
                if level == 0 {
                    return Relief { heights: bounds(heights, nodes, at * side), error_m: 0.0 };
                }
                let last = pyramid.0[level as usize - 1].0 - 1;
                let children = [(0, 0), (1, 0), (0, 1), (1, 1)]
                    .map(|step| (at * 2 + UVec2::from(step)).min(last))
                    .map(|child| pyramid.get(level - 1, child.x, child.y));
                Relief {
                    heights: children.iter().fold(Range::EMPTY, |all, child| all.union(child.heights)),
                    error_m: children.iter().map(|child| child.error_m).fold(0.0, f64::max)
                        + halving_error(heights, nodes, at * side, 1 << level),
                }
            });
            let squares = squares.collect();
            pyramid.0.push((size, squares));
            if size == UVec2::ONE {
                break;
            }
        }
        pyramid
    }

    pub fn get(&self, level: u32, x: u32, y: u32) -> Relief {
        let (size, squares) = &self.0[level as usize];
        squares[(y * size.x + x) as usize]
    }
}

fn bounds(heights: &[f32], nodes: UVec2, first: UVec2) -> Range {
    const SIDE: usize = TILE_CELLS as usize + 1;
    let size = (nodes - first).min(UVec2::splat(SIDE as u32));
    // One running extreme for each column, which the compiler turns into vector code.
    let (mut low, mut high) = ([f32::INFINITY; SIDE], [f32::NEG_INFINITY; SIDE]);
    for y in first.y..first.y + size.y {
        let row = &heights[y as usize * nodes.x as usize + first.x as usize..][..size.x as usize];
        for ((low, high), &z) in low.iter_mut().zip(&mut high).zip(row) {
            (*low, *high) = (if z < *low { z } else { *low }, if z > *high { z } else { *high });
        }
    }
    Range::of(low.into_iter().chain(high).filter(|z| z.is_finite()).map(f64::from))
}

/// How far the patch with every `stride`th node lies from the one twice as fine.
fn halving_error(heights: &[f32], nodes: UVec2, first: UVec2, stride: u32) -> f64 {
    let last = nodes - 1;
    let height = |at: UVec2| heights[at.y as usize * nodes.x as usize + at.x as usize];
    let end = (first + TILE_CELLS * stride).min(last);
    let (whole, half) = ((end - first) / stride, stride as usize / 2);
    let mut errors = [0.0f32; TILE_CELLS as usize];
    for y in (0..whole.y).map(|row| first.y + row * stride) {
        let row = |y: u32| &heights[y as usize * nodes.x as usize + first.x as usize..][..=(whole.x * stride) as usize];
        let (south, middle, north) = (row(y), row(y + stride / 2), row(y + stride));
        for (error, west) in errors.iter_mut().zip((0..south.len() - 1).step_by(2 * half)) {
            let (centre, east) = (west + half, west + 2 * half);
            let off = |z: f32, a: f32, b: f32| (z - (a + b) / 2.0).abs();
            let most = |a: f32, b: f32| if b > a { b } else { a };
            let along =
                most(off(south[centre], south[west], south[east]), off(north[centre], north[west], north[east]));
            let across = most(off(middle[west], south[west], north[west]), off(middle[east], south[east], north[east]));
            *error = most(most(*error, off(middle[centre], south[west], north[east])), most(along, across));
        }
    }
    let mut error = errors.into_iter().fold(0.0, f32::max);
    // A cell cut short by the rim: its diagonal is not the finer cells', so allow for its twist.
    let cells = (end - first).map(|length| length.div_ceil(stride));
    let short =
        (0..cells.y).flat_map(|y| (if y < whole.y { whole.x } else { 0 }..cells.x).map(move |x| UVec2::new(x, y)));
    for low in short.map(|cell| first + cell * stride) {
        let (middle, high) = ((low + stride / 2).min(last), (low + stride).min(last));
        let [sw, se, nw, ne] = [low, low.with_x(high.x), low.with_y(high.y), high].map(height);
        for at in [middle, middle.with_y(low.y), middle.with_x(low.x), middle.with_y(high.y), middle.with_x(high.x)] {
            let share: DVec2 = (at - low).as_dvec2() / (high - low).as_dvec2();
            let coarse = plane::cell_surface([sw, se, nw, ne].map(f64::from), share) as f32;
            error = error.max((height(at) - coarse).abs() + (sw + ne - se - nw).abs() / 4.0);
        }
    }
    f64::from(error)
}
