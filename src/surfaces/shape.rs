//! An outline to cut into the ground, with the heights inside it and the edges that slopes start from.
//!
//! A shape holds all that it needs, so equal shapes give equal ground.

use std::cmp::Ordering;

use glam::{DVec2, DVec3};

use super::conflicts::TALL_M;
use super::driveways::Ramp;
use super::roads::Pavement;
use super::{Finish, Problem, Trouble};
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
    Driveway,
    House,
    Area,
}

#[derive(Debug, PartialEq)]
pub(super) enum Top {
    Level(f64),
    /// The pavement only says where the road runs.
    Natural(Pavement),
    Paved(Pavement),
    Ramp(Ramp),
}

/// A short piece of a shape's edge, with the shape on its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brink {
    pub ends: [DVec3; 2],
    /// How far each end lies above the natural ground.
    pub lifts: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct BrinkPoint {
    at: DVec3,
    lift: f32,
    starts_path: bool,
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
    /// The ends of its brinks, path by path.
    brink_points: Vec<BrinkPoint>,
    has_slopes: bool,
    pub slopes: Slopes,
    /// `None` for a pad.
    pub finish: Option<Finish>,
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
    pub finish: Option<Finish>,
}

impl Draft {
    const BRINK_M: f64 = 4.0;

    pub fn finish(self, terrain: &Terrain) -> Shape {
        let Self { feature, kind, rank, top, rings, open_edges, earthworks, finish } = self;
        let mut points = Vec::with_capacity(2 * open_edges.iter().map(Vec::len).sum::<usize>());
        let mut add = |at: DVec2, starts_path: bool| {
            let natural = terrain.height(at);
            let height = top.height(at, natural);
            points.push(BrinkPoint { at: at.extend(height), lift: (height - natural) as f32, starts_path });
        };
        for path in open_edges.iter().filter(|path| !path.is_empty()) {
            add(path[0], true);
            for pair in path.windows(2) {
                let count = (pair[0].distance(pair[1]) / Self::BRINK_M).ceil();
                (1..=count as u32).for_each(|i| add(pair[0].lerp(pair[1], f64::from(i) / count), false));
            }
        }
        Shape {
            bounds: Rect::of(rings.iter().flatten().copied()),
            feature,
            kind,
            rings,
            slopes: Slopes {
                cut_rise: earthworks.cut_slope.recip(),
                fill_rise: earthworks.fill_slope.recip(),
                reach_m: earthworks.reach,
            },
            heights: Range::of(points.iter().map(|point| point.at.z)),
            lifts: Range::of(points.iter().map(|point| point.lift.into())),
            brink_points: points.to_vec(),
            has_slopes: !earthworks.walls,
            finish,
            rank,
            top,
        }
    }
}

impl Top {
    #[inline]
    fn height(&self, at: DVec2, natural: f64) -> f64 {
        match self {
            Self::Level(level) => *level,
            Self::Ramp(ramp) => ramp.height(at),
            Self::Natural(_) => natural,
            Self::Paved(pavement) => pavement.height(at, natural),
        }
    }
}

impl Shape {
    pub(super) const SLACK_M: f64 = 1.0;

    /// The height at a point of the shape where the natural ground is at `natural`.
    #[inline]
    pub fn height(&self, at: DVec2, natural: f64) -> f64 {
        self.top.height(at, natural)
    }

    pub fn brinks(&self) -> impl Iterator<Item = Brink> + '_ {
        let pairs = self.brink_points.array_windows().filter(|[_, to]| self.has_slopes && !to.starts_path);
        pairs.map(|ends| Brink { ends: ends.map(|end| end.at), lifts: ends.map(|end| end.lift.into()) })
    }

    /// The edges of pavement, but not its ends, each with the pavement on its left.
    pub fn side_edges(&self) -> impl Iterator<Item = Vec<DVec3>> + '_ {
        self.brink_points
            .chunk_by(|_, next| !next.starts_path)
            .take(2)
            .map(|path| path.iter().map(|point| point.at).collect())
    }

    fn pavement(&self) -> Option<&Pavement> {
        match &self.top {
            Top::Natural(pavement) | Top::Paved(pavement) => Some(pavement),
            Top::Level(_) | Top::Ramp(_) => None,
        }
    }

    /// The stations of a piece of road, each with its direction. A corner or a pad has none.
    pub fn axis(&self) -> impl Iterator<Item = (DVec2, DVec2)> + '_ {
        self.pavement().into_iter().flat_map(Pavement::axis)
    }

    /// The stations at which people cross it.
    pub fn crossings(&self) -> impl Iterator<Item = (DVec2, DVec2)> + '_ {
        self.pavement()
            .into_iter()
            .flat_map(|pavement| &pavement.crossings)
            .filter_map(|&station| self.axis().nth(station))
    }

    pub fn covers(&self, point: DVec2) -> bool {
        self.bounds.contains(point) && crate::geom::plane::winds_round(&self.rings, point)
    }

    /// False only if the shape is sure to have no effect on ground that lies in `rect` at some of these heights.
    pub fn can_affect(&self, rect: Rect, heights: Range) -> bool {
        let distance = self.bounds.distance(rect) - 0.01;
        distance <= 0.0
            || self.influence().overlaps(rect)
                && (self.heights.high - distance * self.slopes.fill_rise > heights.low
                    || self.heights.low + distance * self.slopes.cut_rise < heights.high)
    }

    pub fn is_driveway(&self) -> bool {
        self.rank == Rank::Driveway
    }

    pub fn is_paved(&self) -> bool {
        self.kind != Kind::Pad
    }

    /// How much more than at the two ends of a brink the ground may move right beside it, so that bumps between
    /// them are taken up too. An existing road keeps other features' slopes off itself, but has none of its own.
    pub fn slack_m(&self) -> f64 {
        if self.rank == Rank::Existing { 0.0 } else { Self::SLACK_M }
    }

    /// All the ground that the shape can change.
    pub fn influence(&self) -> Rect {
        self.bounds.grown(if self.has_slopes { self.slopes.reach_m } else { 0.0 } + 0.01)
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

    /// A very tall wall, or a place from which a slope at its set angle does not meet the natural ground within reach.
    pub(super) fn edge_problem(&self, terrain: &Terrain) -> Option<Problem> {
        let height_m = self.lifts.high.max(-self.lifts.low);
        if !self.has_slopes && height_m > TALL_M {
            return Some(Problem {
                feature: self.feature,
                at: self.bounds.centre(),
                trouble: Trouble::TallWall { height_m },
            });
        }
        const NEGLIGIBLE_M: f64 = 0.25;
        let Slopes { cut_rise, fill_rise, reach_m } = self.slopes;
        let falls_short = |brink: &Brink| {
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
        let at = self.brinks().find(falls_short)?.ends[0].truncate();
        Some(Problem { feature: self.feature, at, trouble: Trouble::SlopeFallsShort { reach_m } })
    }
}
