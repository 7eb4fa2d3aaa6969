//! The slopes of a roof over any polygon: its edges move inward at one speed, and rise as they go.
//!
//! Each step runs to the next change of topology and a hair beyond. An overlay then removes whatever turned inside
//! out, so events that coincide, as most do in a house, need no cases of their own.

use glam::{DVec2, DVec3};

use super::outline::positive_part;
use super::plane::{Segment, winds_round};
use super::{Outline, Ring, ring_edges};

const OVERSHOOT_M: f64 = 0.002;
/// Shorter edges and thinner polygons have no direction worth following.
const SLIVER_M: f64 = 0.02;
const MAX_STEPS: usize = 32;

/// What one edge sweeps in one step. Z is the distance moved so far; the first two corners are the lower ones.
pub struct Facet {
    pub corners: [DVec3; 4],
    /// Which of the gables it is part of.
    pub gable: Option<usize>,
}

#[derive(Default)]
pub struct Skeleton {
    pub facets: Vec<Facet>,
    /// What was left when it stopped, each with the distance moved.
    pub tops: Vec<(Outline, f64)>,
    pub run_m: f64,
}

/// A corner, with the edge that leaves it.
#[derive(Clone, Copy)]
struct Corner {
    at: DVec2,
    velocity: DVec2,
    along: DVec2,
    gable: Option<usize>,
    is_reflex: bool,
}

fn speed(gable: Option<usize>) -> f64 {
    f64::from(gable.is_none())
}

fn corners(ring: &[DVec2], gables: &[Segment]) -> Vec<Corner> {
    let edge = |[a, b]: Segment| {
        let along = (b - a).normalize_or(DVec2::X);
        let lies_on = |&[from, to]: &Segment| {
            let way = (to - from).normalize();
            way.dot(along) > 0.99 && way.perp_dot(a - from).abs() < SLIVER_M
        };
        (along, gables.iter().position(lies_on))
    };
    let edges: Vec<_> = ring_edges(ring).map(edge).collect();
    let corner = |(index, &at): (usize, &DVec2)| {
        let ((arriving, before), (along, gable)) = (edges[(index + ring.len() - 1) % ring.len()], edges[index]);
        let turn = arriving.perp_dot(along);
        let velocity = match turn.abs() < 1e-3 {
            true => along.perp() * speed(gable) * f64::from(arriving.dot(along) > 0.0),
            false => (arriving * speed(gable) - along * speed(before)) / -turn,
        };
        Corner { at, velocity, along, gable, is_reflex: turn < 0.0 }
    };
    ring.iter().enumerate().map(corner).collect()
}

fn edges(ring: &[Corner]) -> impl Iterator<Item = (&Corner, &Corner)> {
    ring.iter().zip(ring.iter().cycle().skip(1))
}

/// How far the edges can move before one vanishes, or a corner runs into one.
fn next_event(rings: &[Vec<Corner>]) -> f64 {
    let reflex: Vec<&Corner> = rings.iter().flatten().filter(|corner| corner.is_reflex).collect();
    let mut soonest = f64::INFINITY;
    for (from, to) in rings.iter().flat_map(|ring| edges(ring)) {
        let shrinking = (from.velocity - to.velocity).dot(from.along);
        if shrinking > 1e-9 {
            soonest = soonest.min(from.at.distance(to.at) / shrinking);
        }
        for corner in reflex.iter().filter(|corner| corner.at != from.at && corner.at != to.at) {
            let closing = speed(from.gable) - from.along.perp_dot(corner.velocity);
            let time = from.along.perp_dot(corner.at - from.at) / closing;
            let past = |end: &Corner| (corner.at - end.at + (corner.velocity - end.velocity) * time).dot(from.along);
            if closing > 1e-9 && time >= 0.0 && past(from) > -SLIVER_M && past(to) < SLIVER_M {
                soonest = soonest.min(time);
            }
        }
    }
    soonest
}

fn without_stubs(mut ring: Ring) -> Ring {
    ring.dedup_by(|a, b| a.distance(*b) < SLIVER_M);
    if ring.len() > 1 && ring[0].distance(ring[ring.len() - 1]) < SLIVER_M {
        ring.pop();
    }
    ring
}

/// A ring with its edges moved outward, and the same number of corners.
pub fn widened(ring: &[DVec2], margin_m: f64) -> Ring {
    corners(ring, &[]).iter().map(|corner| corner.at - corner.velocity.clamp_length_max(2.5) * margin_m).collect()
}

impl Skeleton {
    /// The rings have the inside on their left. Edges that lie along `gables` stay where they are.
    pub fn of(mut rings: Vec<Ring>, gables: &[Segment], max_run_m: f64) -> Self {
        let mut skeleton = Self::default();
        for steps_left in (0..MAX_STEPS).rev() {
            let fronts: Vec<Vec<Corner>> = rings.iter().map(|ring| corners(ring, gables)).collect();
            let (low, step) = (skeleton.run_m, next_event(&fronts).min(max_run_m - skeleton.run_m));
            // Where the rings overlap, a sharp corner can miss its event and shoot off. A step of nothing untangles them.
            let escapes = |corner: &Corner| {
                corner.velocity.length() > 3.0 && !winds_round(&rings, corner.at + corner.velocity * step * 0.9)
            };
            let step = if fronts.iter().flatten().any(escapes) { 0.0 } else { step };
            skeleton.run_m += step + OVERSHOOT_M;
            let moved = |corner: &Corner| {
                corner.at + corner.velocity * step + corner.velocity.clamp_length_max(3.0) * OVERSHOOT_M
            };
            let high = skeleton.run_m;
            skeleton.facets.extend(fronts.iter().flat_map(|ring| edges(ring)).map(|(from, to)| Facet {
                corners: [from.at.extend(low), to.at.extend(low), moved(to).extend(high), moved(from).extend(high)],
                gable: from.gable,
            }));
            let tangled = fronts.iter().map(|ring| without_stubs(ring.iter().map(moved).collect()));
            rings = Vec::new();
            for polygon in positive_part(&tangled.filter(|ring| ring.len() >= 3).collect::<Vec<_>>()) {
                let top = Outline::of(vec![polygon]);
                let is_thin = 2.0 * top.area() < SLIVER_M * top.edges().map(|[a, b]| a.distance(b)).sum::<f64>();
                if is_thin || steps_left == 0 || high >= max_run_m {
                    skeleton.tops.push((top, high));
                } else {
                    rings.extend(top.rings().cloned().map(without_stubs).filter(|ring| ring.len() >= 3));
                }
            }
            if rings.is_empty() {
                break;
            }
        }
        skeleton
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slopes_cover_any_footprint_once_and_stay_inside_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..600 {
            let ring: Ring = if case % 2 == 0 {
                let count = random.u32(3..14);
                let turn = |i: u32| DVec2::from_angle(std::f64::consts::TAU * f64::from(i) / f64::from(count));
                (0..count).map(|i| turn(i) * (3.0 + random.f64() * 9.0)).collect()
            } else {
                let [left, stem, right, bar, reach] = [0, 4, 1, 4, 1].map(|least| f64::from(random.u32(least..9)));
                let (east, end, top) = (left + stem, left + stem + right, bar + reach);
                let tee = [
                    (0.0, 0.0),
                    (end, 0.0),
                    (end, bar),
                    (east, bar),
                    (east, top),
                    (left, top),
                    (left, bar),
                    (0.0, bar),
                ];
                without_stubs(tee.map(DVec2::from).to_vec())
            };
            let outline = Outline::from_rings(std::slice::from_ref(&ring)).0;
            let gables = Vec::from_iter(ring_edges(&ring).nth(1).filter(|_| case % 4 == 1));
            let skeleton = Skeleton::of(vec![ring.clone()], &gables, 20.0);
            let plan = |facet: &Facet| Outline::of(vec![vec![facet.corners.map(DVec3::truncate).to_vec()]]).area();
            let tops: f64 = skeleton.tops.iter().map(|(top, _)| top.area()).sum();
            let covered = skeleton.facets.iter().map(plan).sum::<f64>() + tops;
            assert!((covered / outline.area() - 1.0).abs() < 0.01 && tops < 0.01 * covered, "{ring:?}: {covered}");
            let around = outline.grown(0.1);
            let mut points = skeleton.facets.iter().flat_map(|facet| facet.corners);
            assert!(points.all(|point| around.contains(point.truncate())), "{ring:?}");
        }
    }
}
