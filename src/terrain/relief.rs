//! Height bounds and simplification error for every quadtree node of the natural ground.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{DVec2, UVec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::SharedMap;
use crate::geom::{Range, TILE_CELLS, plane};

#[derive(Clone, Copy, Debug)]
pub struct Relief {
    pub heights: Range,
    /// A bound on the vertical distance between the ground and the node's patch of 32 x 32 cells.
    pub error_m: f64,
    /// Zero for the DEM as it is; a new number each time that strokes change the node.
    pub revision: u64,
}

/// Level 0 holds squares of 32 DEM cells.
#[derive(Clone)]
pub struct Pyramid {
    levels: Arc<Vec<(UVec2, Vec<Relief>)>>,
    /// The squares that strokes have changed.
    revised: SharedMap<(u32, UVec2), Relief>,
}

/// The relief of a square from that of its quarters, which may repeat at the rim.
fn merged(quarters: [Relief; 4], own_error_m: f64, revision: u64) -> Relief {
    Relief {
        heights: quarters.iter().fold(Range::EMPTY, |all, quarter| all.union(quarter.heights)),
        error_m: quarters.iter().map(|quarter| quarter.error_m).fold(0.0, f64::max) + own_error_m,
        revision,
    }
}

fn quarters(at: UVec2, size_below: UVec2) -> [UVec2; 4] {
    [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| (at * 2 + step).min(size_below - 1))
}

impl Pyramid {
    pub fn new(heights: &[f32], nodes: UVec2) -> Self {
        let mut levels: Vec<(UVec2, Vec<Relief>)> = Vec::new();
        while levels.last().is_none_or(|(size, _)| *size != UVec2::ONE) {
            let side = TILE_CELLS << levels.len();
            let size = (nodes - 1).map(|cells| cells.div_ceil(side));
            let square = |at: UVec2| match levels.last() {
                None => Relief { heights: bounds(heights, nodes, at * side), error_m: 0.0, revision: 0 },
                Some((below, squares)) => {
                    let quarters =
                        quarters(at, *below).map(|quarter| squares[(quarter.y * below.x + quarter.x) as usize]);
                    merged(quarters, halving_error(heights, nodes, at * side, side / TILE_CELLS), 0)
                }
            };
            let squares =
                (0..size.x * size.y).into_par_iter().map(|i| square(UVec2::new(i % size.x, i / size.x))).collect();
            levels.push((size, squares));
        }
        Self { levels: Arc::new(levels), revised: SharedMap::default() }
    }

    pub fn get(&self, level: u32, x: u32, y: u32) -> Relief {
        let (size, squares) = &self.levels[level as usize];
        let revised = if self.revised.is_empty() { None } else { self.revised.get(&(level, UVec2::new(x, y))) };
        *revised.unwrap_or(&squares[(y * size.x + x) as usize])
    }

    /// Measures the squares again that overlap some spans of nodes, each given by its first and last.
    pub fn revised(&self, spans: &[[UVec2; 2]], nodes: UVec2, height: impl Fn(UVec2) -> f32) -> Self {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        let (mut pyramid, revision) = (self.clone(), REVISIONS.fetch_add(1, Relaxed));
        for (level, (size, _)) in (0u32..).zip(self.levels.iter()) {
            let side = TILE_CELLS << level;
            let ranges = spans.iter().map(|span| span.map(|node| (node / side).min(size - 1)));
            let squares = ranges.flat_map(|[first, last]| {
                (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| UVec2::new(x, y)))
            });
            for at in squares.collect::<FxHashSet<_>>() {
                // A copy of the nodes that the measure reads: all of a lowest square's, or its quarters' patches.
                let stride = (side / TILE_CELLS / 2).max(1);
                let count = (nodes - 1 - at * side).min(UVec2::splat(side)).map(|cells| cells.div_ceil(stride)) + 1;
                let node = |i: u32| (at * side + UVec2::new(i % count.x, i / count.x) * stride).min(nodes - 1);
                let copy: Vec<f32> = (0..count.element_product()).map(|i| height(node(i))).collect();
                let relief = match level.checked_sub(1) {
                    None => Relief { heights: bounds(&copy, count, UVec2::ZERO), error_m: 0.0, revision },
                    Some(below) => {
                        let quarters = quarters(at, self.levels[below as usize].0)
                            .map(|quarter| pyramid.get(below, quarter.x, quarter.y));
                        merged(quarters, halving_error(&copy, count, UVec2::ZERO, 2), revision)
                    }
                };
                pyramid.revised.insert((level, at), relief);
            }
        }
        pyramid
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
