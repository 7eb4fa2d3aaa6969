//! An outline to cut into the ground, with the heights inside it and the edges that slopes start from.
//!
//! A shape holds all that it needs, so equal shapes give equal ground.

use std::cmp::Ordering;

use glam::{DVec2, DVec3};

use super::roads::Pavement;
use super::{Problem, Trouble};
use crate::geom::{Range, Rect, Ring};
use crate::scene::{Earthworks, FeatureId};
use crate::terrain::Terrain;

/// What a face of the ground is. The numbers are those of the PLY export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Terrain = 0,
    Road = 1,
    Junction = 2,
    Pad = 3,
    Wall = 4,
}

/// Where shapes overlap, the earliest rank owns the face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Existing,
    Junction,
    Road,
    House,
    Area,
}

#[derive(Debug, PartialEq)]
pub(super) enum Top {
    Level(f64),
    Natural,
    Paved(Pavement),
}

/// A short piece of a shape's edge, with the shape on its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brink {
    pub ends: [DVec3; 2],
    /// How far each end lies above the natural ground.
    pub lifts: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slopes {
    /// Metres up for each metre across.
    pub cut_rise: f64,
    pub fill_rise: f64,
    pub reach_m: f64,
}

#[derive(Debug, PartialEq)]
pub struct Shape {
    pub bounds: Rect,
    pub feature: FeatureId,
    pub kind: Kind,
    /// The shape is wherever these wind round a point.
    pub rings: Vec<Ring>,
    pub brinks: Vec<Brink>,
    pub slopes: Slopes,
    pub heights: Range,
    /// How far above the natural ground it lies.
    pub lifts: Range,
    pub(super) rank: Rank,
    pub(super) top: Top,
}

/// A shape before its heights are sampled.
pub(super) struct Draft {
    pub feature: FeatureId,
    pub kind: Kind,
    pub rank: Rank,
    pub top: Top,
    pub rings: Vec<Ring>,
    /// The parts of the outline that can border on terrain, with the shape on their left.
    pub open_edges: Vec<Vec<DVec2>>,
    pub earthworks: Earthworks,
}

impl Draft {
    const BRINK_M: f64 = 4.0;

    pub fn finish(self, terrain: &Terrain) -> Shape {
        let Self { feature, kind, rank, top, rings, open_edges, earthworks } = self;
        let mut shape = Shape {
            bounds: Rect::of(rings.iter().flatten().copied()),
            feature,
            kind,
            rings,
            brinks: Vec::with_capacity(open_edges.iter().map(Vec::len).sum()),
            slopes: Slopes {
                cut_rise: earthworks.cut_slope.recip(),
                fill_rise: earthworks.fill_slope.recip(),
                reach_m: earthworks.reach,
            },
            heights: Range::EMPTY,
            lifts: Range::EMPTY,
            rank,
            top,
        };
        for path in open_edges.iter().filter(|path| !path.is_empty()) {
            let sample = |at: DVec2| {
                let natural = terrain.height(at);
                let height = shape.top.height(at, natural);
                (at.extend(height), height - natural)
            };
            let mut previous = sample(path[0]);
            for pair in path.windows(2) {
                let count = (pair[0].distance(pair[1]) / Self::BRINK_M).ceil();
                for i in 1..=count as u32 {
                    let next = sample(pair[0].lerp(pair[1], f64::from(i) / count));
                    shape.brinks.push(Brink { ends: [previous.0, next.0], lifts: [previous.1, next.1] });
                    previous = next;
                }
            }
        }
        shape.heights = Range::of(shape.brinks.iter().flat_map(|brink| brink.ends.map(|end| end.z)));
        shape.lifts = Range::of(shape.brinks.iter().flat_map(|brink| brink.lifts));
        if earthworks.walls {
            shape.brinks = Vec::new();
        }
        shape
    }
}

impl Top {
    #[inline]
    fn height(&self, at: DVec2, natural: f64) -> f64 {
        match self {
            Self::Level(level) => *level,
            Self::Natural => natural,
            Self::Paved(pavement) => pavement.height(at, natural),
        }
    }
}

impl Shape {
    /// The height at a point of the shape where the natural ground is at `natural`.
    #[inline]
    pub fn height(&self, at: DVec2, natural: f64) -> f64 {
        self.top.height(at, natural)
    }

    pub fn is_paved(&self) -> bool {
        self.kind != Kind::Pad
    }

    /// An existing road keeps other features' slopes off itself, but has none of its own.
    pub fn moves_earth(&self) -> bool {
        self.rank != Rank::Existing
    }

    /// All the ground that the shape can change.
    pub fn influence(&self) -> Rect {
        self.bounds.grown(if self.brinks.is_empty() { 0.0 } else { self.slopes.reach_m } + 0.01)
    }

    /// A total order that depends only on what the shapes hold.
    pub(super) fn precedence(&self, other: &Self) -> Ordering {
        let outline = |shape: &Self| {
            shape.rings[0].iter().flat_map(|point| point.to_array().map(f64::to_bits)).collect::<Vec<_>>()
        };
        let key = |shape: &Self| {
            (shape.rank, shape.feature, shape.bounds.sides().map(f64::to_bits), shape.heights.low.to_bits())
        };
        key(self).cmp(&key(other)).then_with(|| outline(self).cmp(&outline(other)))
    }

    /// A place from which a slope, at its set angle, does not meet the natural ground within reach.
    pub(super) fn short_slope(&self, terrain: &Terrain) -> Option<Problem> {
        const NEGLIGIBLE_M: f64 = 0.25;
        let Slopes { cut_rise, fill_rise, reach_m } = self.slopes;
        let falls_short = |brink: &&Brink| {
            let ([start, end], lift) = (brink.ends, brink.lifts[0]);
            let outward = -(end - start).truncate().normalize().perp();
            let gap = |share: f64| {
                let natural = terrain.height(start.truncate() + outward * share * reach_m);
                (start.z - natural) * lift.signum() - share * reach_m * if lift > 0.0 { fill_rise } else { cut_rise }
            };
            lift.abs() > NEGLIGIBLE_M
                && terrain.extent().contains(start.truncate())
                && (1..=8).all(|eighths| gap(f64::from(eighths) / 8.0) > 0.0)
        };
        let at = self.brinks.iter().find(falls_short)?.ends[0].truncate();
        Some(Problem { feature: self.feature, at, trouble: Trouble::SlopeFallsShort { reach_m } })
    }
}
