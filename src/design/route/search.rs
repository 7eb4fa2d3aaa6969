//! Finds a line that a road can follow: equal steps, each turning no more than its radius allows.
//!
//! A state carries the road's own height, which follows the ground as closely as the grade limit lets it. That is what
//! gets it round a hairpin, where the ground climbs faster than any road may. The search is A*, led by a [`Guide`].

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

use super::guide::Guide;
use super::site::{Cover, Site};
use crate::geom::Range;
use crate::{Progress, Result};

/// How much the guide is trusted over the cost so far, and the states after which the search starts again with more
/// trust. More is faster, and finds costlier routes.
const EFFORTS: [(f64, usize); 3] = [(1.2, 400_000), (1.7, 400_000), (3.0, 1_000_000)];
/// Revising the profile moves a long stretch of it, so it costs this many times the road that would climb as much.
const REVISION_TOLL: f64 = 20.0;
/// What half of the largest turn adds to the cost of a step, so that long legs beat many wiggles.
const TURNING_TOLL: f64 = 0.1;
/// A road that meets another must be this near its level.
const MEETING_M: f64 = 0.8;

#[derive(Clone, Copy)]
pub struct Limits {
    pub grade: f64,
    pub radius_m: f64,
    pub width_m: f64,
    /// The deepest cut or fill.
    pub depth_m: f64,
    /// The metres of road that one cubic metre of earth is worth.
    pub earth_price: f64,
}

impl Limits {
    /// The largest turn at a point, and the step between points. A bend is rounded within a metre of its point, so a
    /// wide radius needs small turns.
    pub fn turn_and_step(&self) -> (f64, f64) {
        let turn = TAU / (TAU / (7.6 / self.radius_m).sqrt()).ceil().max(12.0);
        (turn, (2.04 * self.radius_m * (turn / 2.0).tan()).max(6.0))
    }

    /// The cost of a metre of road that lies `offset` above the ground, on ground that slopes across it.
    pub fn price(&self, offset: f64, across: f64) -> f64 {
        // Slopes reach farther as the ground nears their own angle, and never land beyond it.
        let spread = 1.0 / (1.0 - across.abs() / 0.75).max(0.05);
        let earth =
            (self.width_m + offset.abs() * spread) * offset.abs() + self.width_m.powi(2) * across.abs() * spread / 4.0;
        1.0 + self.earth_price * earth + (across.abs() - 0.55).max(0.0) * 20.0
    }
}

#[derive(Clone, Copy)]
struct State {
    at: DVec3,
    /// The heights that the road could have here, were its profile so far revised.
    reach: Range,
    heading: DVec2,
    /// The stop that it is making for.
    next_stop: usize,
    cost: f64,
    parent: usize,
}

struct Search<'a> {
    site: &'a Site<'a>,
    limits: Limits,
    stops: &'a [DVec3],
    states: Vec<State>,
}

/// A line through all the stops, or else the first that cannot be reached.
pub type Outcome = std::result::Result<Vec<DVec3>, usize>;

pub fn find(stops: &[DVec3], site: &Site, limits: Limits, progress: &Progress) -> Result<Outcome> {
    let guides: Vec<Guide> = stops[1..]
        .iter()
        .map(|stop| progress.advance(0).map(|()| Guide::new(site, stop.truncate(), &limits)))
        .collect::<Result<_>>()?;
    let mut outcome = Err(1);
    for effort in EFFORTS {
        outcome = search(stops, site, limits, &guides, effort, progress)?;
        if outcome.is_ok() {
            break;
        }
    }
    Ok(outcome)
}

fn search(
    stops: &[DVec3],
    site: &Site,
    limits: Limits,
    guides: &[Guide],
    (haste, most_states): (f64, usize),
    progress: &Progress,
) -> Result<Outcome> {
    let ((turn, step_m), last) = (limits.turn_and_step(), stops.len() - 1);
    // Later legs are overrated, so that the search goes back to an earlier one only from a dead end.
    let afterwards: Vec<f64> =
        (1..=last).map(|stop| (stop..last).map(|leg| 3.0 * guides[leg].cost(stops[leg].truncate())).sum()).collect();
    let turns = [-2.0, -1.0, 0.0, 1.0, 2.0]
        .map(|halves: f64| (DVec2::from_angle(halves * turn / 2.0), 1.0 + halves.abs() * TURNING_TOLL));
    let direct = (stops[1] - stops[0]).truncate().normalize();
    let headings =
        (0..(2.0 * TAU / turn).round() as u32).map(|i| direct.rotate(DVec2::from_angle(f64::from(i) * turn / 2.0)));
    let states = headings
        .map(|heading| State {
            at: stops[0],
            reach: Range::of([stops[0].z]),
            heading,
            next_stop: 1,
            cost: 0.0,
            parent: usize::MAX,
        })
        .collect();
    let mut search = Search { site, limits, stops, states };
    let mut queue: BinaryHeap<Reverse<(u64, usize)>> =
        (0..search.states.len()).map(|index| Reverse((0, index))).collect();
    let key = |at: DVec2, heading: DVec2, next_stop: usize| {
        ((at / (step_m * 0.7)).floor().as_ivec2(), (heading * 3.6).round().as_i8vec2(), next_stop as u16)
    };
    let (mut closed, mut farthest) = (FxHashSet::default(), 1);
    while let Some(Reverse((_, index))) = queue.pop().filter(|_| search.states.len() < most_states) {
        let state = search.states[index];
        let (from, own_key) = (state.at.truncate(), key(state.at.truncate(), state.heading, state.next_stop));
        if state.next_stop > last {
            return Ok(Ok(search.line_to(index)));
        }
        if closed.contains(&own_key) && state.parent != usize::MAX || search.runs_into_itself(index, state.at, step_m) {
            continue;
        }
        closed.insert(own_key);
        progress.advance(0)?;
        let stop = stops[state.next_stop];
        let remaining = stop.truncate() - from;
        let arrival = ((step_m..3.0 * step_m).contains(&remaining.length())
            && state.heading.angle_to(remaining).abs() <= turn
            && [0.5, 1.0].iter().all(|&share| !search.runs_into_itself(index, state.at.lerp(stop, share), step_m)))
        .then_some(stop.truncate());
        let onward = turns.map(|(turn, cost)| (from + state.heading.rotate(turn) * step_m, state.next_stop, cost));
        for (to, next_stop, turning) in onward.into_iter().chain(arrival.map(|to| (to, state.next_stop + 1, 1.0))) {
            let heading = (to - from).normalize();
            let Some((height, reach, natural, cost)) =
                (!closed.contains(&key(to, heading, next_stop))).then(|| search.step(&state, to)).flatten()
            else {
                continue;
            };
            let cost = state.cost + cost * turning;
            if next_stop > last {
                if (reach.low..=reach.high).contains(&stop.z) {
                    let cost = cost + REVISION_TOLL * (stop.z - height).abs() / limits.grade;
                    queue.push(Reverse((cost.to_bits(), search.states.len())));
                    search.states.push(State { at: stop, reach, heading, next_stop, cost, parent: index });
                }
                continue;
            }
            // A road that has fallen behind the ground must still make up that height, and moves earth until it has.
            let offset = (height - natural).abs();
            let behind = offset / limits.grade
                * (1.3 * limits.price(0.0, site.gradient(to).length())
                    + 2.0 * offset * limits.width_m * limits.earth_price);
            let rest = guides[next_stop - 1].cost(to) + behind + afterwards[next_stop - 1];
            queue.push(Reverse(((cost + haste * rest).to_bits(), search.states.len())));
            search.states.push(State { at: to.extend(height), reach, heading, next_stop, cost, parent: index });
            farthest = farthest.max(next_stop);
        }
    }
    Ok(Err(farthest))
}

impl Search<'_> {
    /// With the earlier heights revised as far as the later ones need.
    fn line_to(&self, index: usize) -> Vec<DVec3> {
        let mut line: Vec<DVec3> = self.ancestors(index).map(|state| state.at).collect();
        for i in 1..line.len() {
            let rise = self.limits.grade * (line[i] - line[i - 1]).truncate().length();
            line[i].z = line[i].z.clamp(line[i - 1].z - rise, line[i - 1].z + rise);
        }
        line.reverse();
        line
    }

    fn ancestors(&self, index: usize) -> impl Iterator<Item = &State> {
        std::iter::successors(self.states.get(index), |state| self.states.get(state.parent))
    }

    /// Whether a place is so near the recent course of a state that no slope would fit between them.
    fn runs_into_itself(&self, index: usize, at: DVec3, step_m: f64) -> bool {
        let room_m = self.limits.width_m + 3.0;
        let course = self.ancestors(index).map(|state| &state.at).take(120);
        let is_near =
            |other: &DVec3| (other - at).truncate().length_squared() < (room_m + (other.z - at.z).abs() * 1.3).powi(2);
        course.skip((room_m * 2.0 / step_m) as usize + 3).any(is_near)
    }

    /// After a step: the road's height, those that it could have, the ground's, and the step's cost.
    fn step(&self, from: &State, to: DVec2) -> Option<(f64, Range, f64, f64)> {
        let (limits, start) = (&self.limits, from.at.truncate());
        let (length, samples) = (start.distance(to), (start.distance(to) / 3.5).ceil());
        let (across, rise) = (self.site.gradient(to).perp_dot(to - start) / length, limits.grade * length / samples);
        let (mut height, mut reach, mut level, mut cost) = (from.at.z, from.reach, from.at.z, 0.0);
        for at in (1..=samples as u32).map(|i| start.lerp(to, f64::from(i) / samples)) {
            let is_at_an_end = || {
                [0, self.stops.len() - 1]
                    .iter()
                    .any(|&end| self.stops[end].truncate().distance(at) < limits.width_m / 2.0 + 1.0)
            };
            let (leeway, toll);
            let found = self.site.at(at);
            let rise = rise * found.0.share_of_grade();
            (level, leeway, toll) = match found {
                (Cover::Open, natural) => (natural, limits.depth_m, 1.0),
                // It crosses another road by the shortest way, and at its level.
                (Cover::Road(level), _) => (level.into(), if is_at_an_end() { limits.depth_m } else { MEETING_M }, 6.0),
                (Cover::Building | Cover::Outside, natural) if is_at_an_end() => (natural, limits.depth_m, 1.0),
                _ => return None,
            };
            reach = Some(Range {
                low: (reach.low - rise).max(level - leeway),
                high: (reach.high + rise).min(level + leeway),
            })
            .filter(|reach| !reach.is_empty())?;
            let following = level.clamp(height - rise, height + rise);
            height = following.clamp(reach.low, reach.high);

            cost += limits.price(height - level, across)
                * (toll * length / samples + REVISION_TOLL * (height - following).abs() / limits.grade);
        }
        Some((height, reach, level, cost))
    }
}
