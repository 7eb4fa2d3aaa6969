//! The pavement that a junction has beyond its roads: fillets in inner corners, wedges in outer
//! ones, and tapers where the width changes.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::Network;
use super::stretch::{Stretch, StretchId};
use crate::geom::{Rect, Ring, plane};

const MAX_FILLET_M: f64 = 6.0;
/// How far a fillet reaches in under its roads, so that no sliver opens between them.
const OVERLAP_M: f64 = 0.2;

pub struct Corner {
    /// Anticlockwise.
    pub ring: Ring,
    /// The part of the ring that borders on terrain.
    pub open: Vec<DVec2>,
    /// One of the owner's stations in the junction.
    pub station: usize,
}

/// The corners that a stretch owns. Each has one owner: the road on its clockwise side.
pub fn find(network: &Network, id: StretchId) -> Vec<Corner> {
    let mut corners: Vec<Corner> = [0, 1].into_iter().filter_map(|end| wedge(network, id, end)).collect();
    let stretch = &network.stretches[&id];
    corners.extend([0, 1].into_iter().flat_map(|end| [-1.0, 1.0].map(|side| taper(network, id, end, side))).flatten());
    for (_, run) in stretch.runs(id) {
        let ours: Vec<Kerb> = kerbs(stretch, run.first, run.last).collect();
        let bounds = Rect::of(ours.iter().flat_map(|kerb| kerb.ends));
        if ours.is_empty() {
            continue;
        }
        for (theirs, other) in network.near(bounds).filter(|(_, other)| other.is_on_ground()) {
            for their in kerbs(other, theirs.first, theirs.last).filter(|kerb| Rect::of(kerb.ends).overlaps(bounds)) {
                let apart = |our: &&Kerb| theirs.stretch != id || our.segment.abs_diff(their.segment) > 1;
                corners.extend(ours.iter().filter(apart).filter_map(|our| fillet(our, &their)));
            }
        }
    }
    corners.sort_by_cached_key(|corner| {
        corner.ring.iter().map(|point| point.to_array().map(f64::to_bits)).collect::<Vec<_>>()
    });
    corners.dedup_by(|a, b| a.ring == b.ring);
    corners
}

/// Where an arm leaves its node.
fn outward(arm: &Stretch, end: usize) -> DVec2 {
    arm.stations[end * arm.last()].forward * (1.0 - 2.0 * end as f64)
}

/// The next arm on the ground round a node, anticlockwise for `side` 1 and clockwise for -1, with its end and the angle to it.
fn next_arm(network: &Network, id: StretchId, end: usize, side: f64) -> Option<(&Stretch, usize, f64)> {
    let stretch = &network.stretches[&id];
    let others = network
        .arms(stretch.plan.ends()[end])
        .filter(|(arm, other)| other.is_on_ground() && (arm.stretch, arm.end) != (id, end));
    let turns =
        others.map(|(arm, other)| (other, arm.end, side * outward(stretch, end).angle_to(outward(other, arm.end))));
    let gaps = turns.map(|(other, end, turn)| (other, end, if turn <= 0.0 { turn + TAU } else { turn }));
    let key = |&(other, end, gap): &(&Stretch, usize, f64)| {
        [gap, other.half_width(), other.length(), end as f64].map(f64::to_bits)
    };
    gaps.min_by_key(key)
}

/// Leads an arm's edge into that of a narrower one that carries on from it.
fn taper(network: &Network, id: StretchId, end: usize, side: f64) -> Option<Corner> {
    let (stretch, (other, their_end, gap)) = (&network.stretches[&id], next_arm(network, id, end, side)?);
    let (node, step) = (stretch.plan.ends()[end].at(), stretch.half_width() - other.half_width());
    if step < 0.1 || !(0.7 * PI..1.15 * PI).contains(&gap) {
        return None;
    }
    let onward = (1..=other.last()).map(|i| if their_end == 0 { i } else { other.last() - i });
    let is_straight = |i: usize| other.stations[i].forward.dot(other.stations[their_end * other.last()].forward) > 0.9;
    let within = onward.take_while(|&i| {
        other.meeting.blend[i] == 1.0 && is_straight(i) && other.stations[i].at.distance(node) < 2.5 + 5.0 * step
    });
    let last = within.last()?;
    let corner = node + outward(stretch, end).perp() * side * stretch.half_width();
    let mut ring = vec![
        node - outward(other, their_end) * OVERLAP_M,
        corner,
        other.edge(last, side * (2.0 * their_end as f64 - 1.0)),
        other.stations[last].at,
    ];
    if side < 0.0 {
        ring.reverse();
    }
    let open = ring[1..3].to_vec();
    Some(Corner { ring, open, station: end * stretch.last() })
}

/// Fills the gap between an arm and the next one anticlockwise, if they open by more than a straight line.
fn wedge(network: &Network, id: StretchId, end: usize) -> Option<Corner> {
    let (stretch, (other, their_end, gap)) = (&network.stretches[&id], next_arm(network, id, end, 1.0)?);
    let (ours, node) = (outward(stretch, end), stretch.plan.ends()[end]);
    let (theirs, their_half) = (outward(other, their_end), other.half_width());
    if gap < PI + 1e-6 {
        return None;
    }
    let steps = ((gap - PI) / 10f64.to_radians()).ceil();
    let rim = (0..steps as u32).map(|i| f64::from(i) / steps).map(|share| {
        let radius = stretch.half_width() + (their_half - stretch.half_width()) * share;
        node.at() + ours.perp().rotate(DVec2::from_angle((gap - PI) * share)) * radius
    });
    let open: Vec<DVec2> = rim.chain([node.at() - theirs.perp() * their_half]).collect();
    Some(Corner { ring: [&open[..], &[node.at()]].concat(), open, station: end * stretch.last() })
}

/// One segment of a road's edge inside a junction.
struct Kerb<'a> {
    stretch: &'a Stretch,
    segment: usize,
    side: f64,
    ends: plane::Segment,
}

fn kerbs(stretch: &Stretch, first: usize, last: usize) -> impl Iterator<Item = Kerb<'_>> {
    let segments = (first..last).filter(|&segment| stretch.meeting.blend[segment..segment + 2] == [1.0; 2]);
    let sides = segments
        .flat_map(|segment| [(segment, -1.0), (segment, 1.0)])
        .filter(|&(segment, side)| !stretch.folds(segment, side));
    sides.map(move |(segment, side)| Kerb {
        stretch,
        segment,
        side,
        ends: [segment, segment + 1].map(|i| stretch.edge(i, side)),
    })
}

impl Kerb<'_> {
    fn direction(&self) -> DVec2 {
        (self.ends[1] - self.ends[0]).normalize()
    }

    fn outward(&self) -> DVec2 {
        self.direction().perp() * self.side
    }

    /// Walks the edge from `start`, away from the other road, for `length` metres or to the junction's end.
    /// Gives each point with the direction into the road there, and the distance walked.
    fn walk(&self, start: DVec2, other: &Self, length: f64) -> (Vec<(DVec2, DVec2)>, f64) {
        let onward = self.direction().dot(other.outward()) > 0.0;
        let (mut path, mut walked) = (vec![(start, -self.outward())], 0.0);
        let mut segment = self.segment;
        while let Some(kerb) = kerbs(self.stretch, segment, segment + 1).find(|kerb| kerb.side == self.side) {
            let (from, to) = (path[path.len() - 1].0, kerb.ends[usize::from(onward)]);
            let step = from.distance(to).min(length - walked);
            path.push((from.move_towards(to, step), -kerb.outward()));
            walked += step;
            segment = if onward { segment + 1 } else { segment.wrapping_sub(1) };
            if walked >= length - 1e-9 || segment >= self.stretch.last() {
                break;
            }
        }
        (path, walked)
    }
}

/// Rounds the corner where two edges cross, if `ours` is on its clockwise side.
fn fillet(ours: &Kerb, theirs: &Kerb) -> Option<Corner> {
    let corner = ours.ends[0].lerp(ours.ends[1], plane::crossing(ours.ends, theirs.ends)?.0);
    let away = |kerb: &Kerb, other: &Kerb| kerb.direction() * kerb.direction().dot(other.outward()).signum();
    let opening = away(ours, theirs).angle_to(away(theirs, ours));
    if !(0.02..=160f64.to_radians()).contains(&opening) || ours.stretch.is_existing() && theirs.stretch.is_existing() {
        return None;
    }
    let radius = ours.stretch.half_width().min(theirs.stretch.half_width()) + 1.0;
    let wanted = (radius / (opening / 2.0).tan()).clamp(radius.min(2.0), MAX_FILLET_M);
    let length = ours.walk(corner, theirs, wanted).1.min(theirs.walk(corner, ours, wanted).1);
    if length < 0.5 {
        return None;
    }
    let (first, second) = (ours.walk(corner, theirs, length).0, theirs.walk(corner, ours, length).0);
    let (from, to) = (first.last()?.0, second.last()?.0);
    let steps = (from.distance(to) / 0.8).ceil().clamp(4.0, 8.0);
    let curve =
        (0..=steps as u32).map(|i| f64::from(i) / steps).map(|t| from.lerp(corner, t).lerp(corner.lerp(to, t), t));
    let open: Vec<DVec2> = curve.collect();
    let under = second.iter().rev().chain(&first).map(|(point, inward)| point + inward * OVERLAP_M);
    Some(Corner { ring: open.iter().copied().chain(under).collect(), open, station: ours.segment })
}
