//! The height of terrain near features.
//!
//! Every piece of a feature's edge sets a floor, its fill slope, and a ceiling, its cut slope. The natural
//! ground is clamped between all the pads' floors and ceilings, and then between the roads'. Where a
//! floor is above a ceiling the ceiling wins, so slopes keep their angle and the higher feature gets a wall.
//! Only minima and maxima are taken, so the order of features never matters.

use std::ops::Range as Span;
use std::sync::Arc;

use glam::{DVec2, UVec2};

use crate::geom::{Layout, Node, Range, Rect, TILE_CELLS};
use crate::scene::FeatureId;
use crate::surfaces::{Brink, Shape, Slopes};

const BLOCK_CELLS: u32 = 2;
const BLOCKS: u32 = TILE_CELLS / BLOCK_CELLS;

struct Source {
    brink: Brink,
    direction: DVec2,
    /// `direction` over its squared length, which gives the share of the brink that lies behind a point.
    measure: DVec2,
    slopes: Slopes,
    fade_per_m: f64,
    slack_m: f64,
    paved: bool,
    feature: FeatureId,
}

impl Source {
    /// The share along the brink of its nearest point, and the distance to that.
    #[inline]
    fn nearest(&self, at: DVec2) -> (f64, f64) {
        let offset = at - self.brink.ends[0].truncate();
        let share = least(most(offset.dot(self.measure), 0.0), 1.0);
        (share, (offset - self.direction * share).length())
    }

    #[inline]
    fn may_move(&self, at: DVec2, natural: f64) -> bool {
        let offset = at - self.brink.ends[0].truncate();
        let share = least(most(offset.dot(self.measure), 0.0), 1.0);
        let depth = self.brink.ends[0].z + (self.brink.ends[1].z - self.brink.ends[0].z) * share - natural;
        let rise = if depth > 0.0 { self.slopes.fill_rise } else { self.slopes.cut_rise };
        (offset - self.direction * share).length_squared() * rise * rise <= depth * depth + 1e-9
    }

    /// The fill slope's and the cut slope's height.
    #[inline]
    fn planes(&self, share: f64, distance: f64) -> (f64, f64) {
        let level = self.brink.ends[0].z + (self.brink.ends[1].z - self.brink.ends[0].z) * share;
        (level - distance * self.slopes.fill_rise, level + distance * self.slopes.cut_rise)
    }
}

/// Enough about a source to tell whether it can matter in a rectangle.
#[derive(Clone, Copy)]
struct Candidate {
    source: u32,
    bounds: Rect,
    heights: Range,
    /// The most that it may lower and raise the ground.
    allowance: (f64, f64),
    slopes: Slopes,
    /// Its highest floor and lowest ceiling in the rectangle last tested.
    planes: (f64, f64),
}

/// The sources of one tile, sorted into the blocks of cells in which each can matter.
pub struct Embankments {
    sources: Vec<Source>,
    members: Vec<u32>,
    blocks: [Span<u32>; (BLOCKS * BLOCKS) as usize],
}

/// The terrain's height at a point, and the source whose slope moved it there.
#[derive(Clone, Copy)]
pub struct Graded {
    pub height: f64,
    pub source: Option<u32>,
}

impl Embankments {
    /// `natural` gives the range of the natural ground over a square of the tile's cells.
    pub fn new(layout: &Layout, tile: Node, shapes: &[&Arc<Shape>], natural: impl Fn(UVec2, u32) -> Range) -> Self {
        let rect = layout.rect(tile);
        let (mut sources, mut candidates) = (Vec::with_capacity(256), Vec::with_capacity(1024));
        let whole = natural(UVec2::ZERO, TILE_CELLS);
        let moves = shapes.iter().fold(Range::of([0.0]), |all, shape| all.union(shape.lifts.grown(shape.slack_m())));
        let heights = Range { low: whole.low + moves.low, high: whole.high + moves.high };
        for shape in shapes.iter().filter(|shape| shape.can_affect(rect, heights)) {
            let (slopes, slack_m) = (shape.slopes, shape.slack_m());
            for brink in shape.brinks() {
                let [from, to] = brink.ends.map(|end| end.truncate());
                let bounds = Rect { min: from.min(to), max: from.max(to) };
                if bounds.grown(slopes.reach_m).overlaps(rect) {
                    let (heights, lifts) =
                        (Range::of(brink.ends.map(|end| end.z)), Range::of(brink.lifts).with(0.0).grown(slack_m));
                    let source = sources.len() as u32;
                    candidates.push(Candidate {
                        source,
                        bounds,
                        heights,
                        allowance: (lifts.low, lifts.high),
                        slopes,
                        planes: (0.0, 0.0),
                    });
                    let measure = (to - from) / from.distance_squared(to).max(1e-18);
                    sources.push(Source {
                        brink,
                        fade_per_m: 2.0 / slopes.reach_m,
                        direction: to - from,
                        measure,
                        slopes,
                        slack_m,
                        paved: shape.is_paved(),
                        feature: shape.feature,
                    });
                }
            }
        }
        let mut all = Self { sources, members: Vec::with_capacity(512), blocks: std::array::from_fn(|_| 0..0) };
        let cells = layout.cells_of(tile);
        let mut squares = vec![(UVec2::ZERO, TILE_CELLS, 0..candidates.len())];
        while let Some((first, side, from)) = squares.pop() {
            let corner = |cell: UVec2| layout.world((tile.first_cell() + cell).as_dvec2());
            candidates.truncate(from.end);
            let kept = keep_relevant(
                &mut candidates,
                from,
                Rect { min: corner(first), max: corner(first + side) },
                natural(first, side),
            );
            // Sorting finer pays only while there is a good deal to sort.
            if side > BLOCK_CELLS && kept.len() * side as usize > 40 {
                let quarters = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| first + step * (side / 2));
                squares.extend(
                    quarters
                        .into_iter()
                        .filter(|first| first.cmplt(cells).all())
                        .map(|first| (first, side / 2, kept.clone())),
                );
            } else if !kept.is_empty() {
                let (block, count, start) =
                    (first / BLOCK_CELLS, (side / BLOCK_CELLS) as usize, all.members.len() as u32);
                for row in all.blocks.chunks_mut(BLOCKS as usize).skip(block.y as usize).take(count) {
                    row[block.x as usize..][..count].fill(start..start + kept.len() as u32);
                }
                all.members.extend(candidates[kept].iter().map(|candidate| candidate.source));
            }
        }
        all
    }

    /// `cell` is one of the tile's own that holds the point, perhaps on its border.
    #[inline]
    pub fn grade(&self, cell: UVec2, at: DVec2, natural: f64) -> Graded {
        let block = &self.blocks[(cell.y / BLOCK_CELLS * BLOCKS + cell.x / BLOCK_CELLS) as usize];
        let members = &self.members[block.start as usize..block.end as usize];
        // Ground that no slope reaches needs no clamping, and that is far cheaper to tell.
        if !members.iter().any(|&index| self.sources[index as usize].may_move(at, natural)) {
            return Graded { height: natural, source: None };
        }
        let (mut floors, mut ceilings) = ([f64::NEG_INFINITY; 2], [f64::INFINITY; 2]);
        let [mut filler, mut cutter] = [Graded { height: natural, source: None }; 2];
        for &index in members {
            let source = &self.sources[index as usize];
            let (share, distance) = source.nearest(at);
            if distance >= source.slopes.reach_m {
                continue;
            }
            // A feature never moves ground by more than it does at its own edge, and by less toward its reach.
            let lift = source.brink.lifts[0] + (source.brink.lifts[1] - source.brink.lifts[0]) * share;
            let fade = least(2.0 - distance * source.fade_per_m, 1.0);
            let slack = most(source.slack_m - distance * 0.5, 0.0);
            let (fill, cut) = source.planes(share, distance);
            let floor = least(fill, natural + (most(lift, 0.0) + slack) * fade);
            let ceiling = most(cut, natural + (least(lift, 0.0) - slack) * fade);
            let class = usize::from(source.paved);
            (floors[class], ceilings[class]) = (most(floors[class], floor), least(ceilings[class], ceiling));
            if floor > filler.height {
                filler = Graded { height: floor, source: Some(index) };
            }
            if ceiling < cutter.height {
                cutter = Graded { height: ceiling, source: Some(index) };
            }
        }
        let height = (0..2).fold(natural, |height, class| least(most(height, floors[class]), ceilings[class]));
        Graded {
            height,
            source: if height > natural { filler.source } else { cutter.source.filter(|_| height < natural) },
        }
    }

    pub fn feature_of(&self, source: u32) -> FeatureId {
        self.sources[source as usize].feature
    }

    /// How far a source's slope lies outside the natural ground at a point: above it for fill, below for cut.
    pub fn depth(&self, source: u32, is_fill: bool, at: DVec2, natural: f64) -> f64 {
        let source = &self.sources[source as usize];
        let (share, distance) = source.nearest(at);
        let (fill, cut) = source.planes(share, distance);
        if is_fill { fill - natural } else { natural - cut }
    }
}

// Unlike `f64::min` and `max`, these are one instruction each, as they need not handle NaN.
#[inline]
fn least(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

#[inline]
fn most(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// Appends those of the candidates in `from` whose floor or ceiling can touch the ground in `rect`.
/// It errs toward keeping, so that a point gets the same height whichever block or tile computes it.
fn keep_relevant(candidates: &mut Vec<Candidate>, from: Span<usize>, rect: Rect, natural: Range) -> Span<usize> {
    let natural = natural.grown(1e-6);
    let mut ground = natural;
    for candidate in &mut candidates[from.clone()] {
        let gap = (candidate.bounds.min - rect.max).max(rect.min - candidate.bounds.max).max(DVec2::ZERO);
        let distance = gap.length() - 1e-6;
        let distance = if distance < candidate.slopes.reach_m { distance } else { f64::INFINITY };
        let floor = candidate.heights.high - distance * candidate.slopes.fill_rise;
        let ceiling = candidate.heights.low + distance * candidate.slopes.cut_rise;
        candidate.planes = (floor, ceiling);
        ground.low = least(ground.low, most(ceiling, natural.low + candidate.allowance.0));
        ground.high = most(ground.high, least(floor, natural.high + candidate.allowance.1));
    }
    let start = candidates.len();
    for index in from {
        let candidate = candidates[index];
        if candidate.planes.0 > ground.low || candidate.planes.1 < ground.high {
            candidates.push(candidate);
        }
    }
    start..candidates.len()
}
