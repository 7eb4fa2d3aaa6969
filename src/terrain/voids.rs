//! Fills voids smoothly from the heights around them.

use glam::{UVec2, Vec2};
use rayon::prelude::*;

/// Replaces every NaN, taking it from a grid of half the size that is filled in the same way.
/// At least one height must be known.
pub fn fill(heights: &mut [f32], nodes: UVec2) {
    if !heights.iter().any(|z| z.is_nan()) {
        return;
    }
    let half = (nodes + 1) / 2;
    let index = |at: UVec2, size: UVec2| at.y as usize * size.x as usize + at.x as usize;
    let mean = |i: u32| {
        let first = UVec2::new(i % half.x, i / half.x) * 2;
        let block = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|step| heights[index((first + UVec2::from(step)).min(nodes - 1), nodes)]);
        let known = block.iter().filter(|z| !z.is_nan());
        known.clone().sum::<f32>() / known.count() as f32
    };
    let mut coarse: Vec<f32> = (0..half.x * half.y).into_par_iter().map(mean).collect();
    fill(&mut coarse, half);
    heights.par_chunks_mut(nodes.x as usize).enumerate().for_each(|(y, row)| {
        for (x, z) in row.iter_mut().enumerate().filter(|(_, z)| z.is_nan()) {
            let at = (Vec2::new(x as f32, y as f32) / 2.0 - 0.25).max(Vec2::ZERO);
            let (low, share) = (at.as_uvec2(), at.fract());
            let high = (low + 1).min(half - 1);
            let along = |y| {
                coarse[index(low.with_y(y), half)] * (1.0 - share.x) + coarse[index(high.with_y(y), half)] * share.x
            };
            *z = along(low.y) * (1.0 - share.y) + along(high.y) * share.y;
        }
    });
}
