//! Brush strokes, which reshape the natural ground without touching the DEM.
//!
//! A sculpted terrain shares the DEM's heights, and holds copies of only the blocks that strokes changed.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Terrain;
use crate::geom::{Rect, TILE_CELLS as SIDE, plane};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Brush {
    /// By this many metres in the middle of the stroke.
    Raise(f64),
    Lower(f64),
    Smooth,
    /// To this height.
    Level(f64),
}

/// One pass of a brush. It does not build up where it crosses itself, so its result does not depend on its speed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stroke {
    pub brush: Brush,
    pub radius: f64,
    pub points: Vec<DVec2>,
}

impl Stroke {
    pub const RADII_M: RangeInclusive<f64> = 0.5..=500.0;

    pub fn is_sound(&self) -> bool {
        let metres = if let Brush::Raise(metres) | Brush::Lower(metres) | Brush::Level(metres) = self.brush {
            metres
        } else {
            0.0
        };
        Self::RADII_M.contains(&self.radius)
            && metres.abs() <= 40_000.0
            && self.points.iter().all(|point| point.is_finite())
    }
}

type Block = [f32; (SIDE * SIDE) as usize];

/// The blocks of DEM nodes that differ from the DEM.
#[derive(Clone, Default)]
pub struct Sculpt(FxHashMap<UVec2, Arc<Block>>);

fn within_block(node: UVec2) -> usize {
    (node.y % SIDE * SIDE + node.x % SIDE) as usize
}

impl Sculpt {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, node: UVec2) -> Option<f32> {
        Some(self.0.get(&(node / SIDE))?[within_block(node)])
    }

    /// The first node of each block in which the two differ.
    pub(super) fn differences(&self, other: &Self) -> Vec<UVec2> {
        let differs = |key: &&UVec2| match (self.0.get(key), other.0.get(key)) {
            (Some(ours), Some(theirs)) => !Arc::ptr_eq(ours, theirs) && ours != theirs,
            _ => true,
        };
        self.0
            .keys()
            .chain(other.0.keys().filter(|key| !self.0.contains_key(key)))
            .filter(differs)
            .map(|key| key * SIDE)
            .collect()
    }

    /// Adds a stroke. Only the DEM of `terrain` is read, not its own sculpting.
    pub fn apply(&mut self, stroke: &Stroke, terrain: &Terrain) {
        let (grid, before) = (&terrain.grid, self.clone());
        let height = |node: UVec2| before.get(node).unwrap_or_else(|| terrain.heights[grid.index(node)]);
        // A brush narrower than a cell could fall between the nodes.
        let radius = stroke.radius.max(grid.cell_m.max_element());
        let mut near: FxHashMap<UVec2, Vec<plane::Segment>> = FxHashMap::default();
        for segment in
            stroke.points.iter().zip(stroke.points.iter().skip(1).chain(stroke.points.last())).map(|(&a, &b)| [a, b])
        {
            let reach = Rect::of(segment).grown(radius);
            let (first, last) = (grid.nearest(reach.min) / SIDE, grid.nearest(reach.max) / SIDE);
            for block in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
                let rect = Rect { min: grid.position(block * SIDE), max: grid.position((block + 1) * SIDE - 1) };
                if plane::segment_touches(segment, rect.grown(radius)) {
                    near.entry(block).or_default().push(segment);
                }
            }
        }
        let spread = (radius / 8.0 / grid.cell_m).round().max(DVec2::ONE).as_ivec2();
        let mean_around = |node: UVec2| {
            let around = (0..25).map(|i| {
                (node.as_ivec2() + IVec2::new(i % 5 - 2, i / 5 - 2) * spread)
                    .max(IVec2::ZERO)
                    .as_uvec2()
                    .min(grid.nodes - 1)
            });
            around.map(|node| f64::from(height(node))).sum::<f64>() / 25.0
        };
        for (block, segments) in near {
            let heights = std::array::from_fn(|index| {
                let node = (block * SIDE + UVec2::new(index as u32 % SIDE, index as u32 / SIDE)).min(grid.nodes - 1);
                let distance = segments
                    .iter()
                    .map(|&segment| plane::distance_to_segment(grid.position(node), segment))
                    .fold(f64::INFINITY, f64::min);
                let (old, nearness) = (f64::from(height(node)), 1.0 - distance / radius);
                (match stroke.brush {
                    _ if nearness <= 0.0 => old,
                    Brush::Raise(metres) => old + metres * plane::ease(nearness),
                    Brush::Lower(metres) => old - metres * plane::ease(nearness),
                    // These two have their full effect over the inner half.
                    Brush::Smooth => old + (mean_around(node) - old) * plane::ease(2.0 * nearness),
                    Brush::Level(level) => old + (level - old) * plane::ease(2.0 * nearness),
                }) as f32
            });
            self.0.insert(block, Arc::new(heights));
        }
    }
}
