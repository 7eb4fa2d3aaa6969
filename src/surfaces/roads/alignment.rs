//! Sets stations along a stretch: close enough, and turning little enough, for straight edges between them.

use glam::DVec2;

use super::stretch::Plan;
use crate::scene::Road;

const MAX_STEP_M: f64 = 2.5;
const MIN_STEP_M: f64 = 0.1;
const MAX_TURN: f64 = 5.0 * std::f64::consts::PI / 180.0;
/// How far a rounded bend may leave the drawn line.
const MAX_OFFSET_M: f64 = 1.0;
/// Points closer than this would give a direction that is mostly noise.
const MIN_SPAN_M: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Station {
    pub at: DVec2,
    /// Of unit length.
    pub forward: DVec2,
    /// Metres from the stretch's start, counting a short step even where it turns on the spot.
    pub along: f64,
}

impl Station {
    /// The point `offset` metres to its left.
    pub fn beside(&self, offset: f64) -> DVec2 {
        self.at + self.forward.perp() * offset
    }
}

type Pins = Vec<(usize, f64)>;

/// The stations, and those among them that are pinned. The first and last lie exactly on the nodes.
pub fn set_out(plan: &Plan) -> Option<(Vec<Station>, Pins)> {
    let (start, end) = (plan.end(0).at(), plan.end(1).at());
    let (mut points, mut pins) = (vec![start], Pins::new());
    for point in &plan.points[1..plan.points.len() - 1] {
        if point.at().distance(points[points.len() - 1]) >= MIN_SPAN_M && point.at().distance(end) >= MIN_SPAN_M {
            points.push(point.at());
        }
        pins.extend(point.pin.map(|height| (points.len() - 1, height)));
    }
    if points[points.len() - 1].distance(end) < 1e-6 {
        return None;
    }
    points.push(end);

    let mut line = Line::default();
    if plan.standard.curved {
        line.curve_through(&points, plan.beyond)
    } else {
        line.round_bends(&points)
    }
    let mut pins: Pins =
        pins.into_iter().map(|(point, height)| (line.marks[point].min(line.stations.len() - 1), height)).collect();
    pins.extend([0, 1].into_iter().filter_map(|end| Some((end * (line.stations.len() - 1), plan.end(end).pin?))));
    Some((line.stations, pins))
}

/// The path of a road from one of its points to the next, before any bend is rounded.
pub fn trace_span(road: &Road, span: usize) -> Vec<DVec2> {
    let ends = [road.points[span].at(), road.points[span + 1].at()];
    let beyond = [span.wrapping_sub(1), span + 2].map(|index| road.points.get(index).map(|point| point.at()));
    // The editor also traces roads that cannot be built, whose curve might have no end.
    let is_sound = beyond.iter().flatten().chain(&ends).all(|point| point.distance(ends[0]) <= Road::LONGEST_M);
    if !road.curved || ends[0] == ends[1] || !is_sound {
        return ends.to_vec();
    }
    let mut line = Line::default();
    line.curve_through(&ends, beyond);
    line.stations.iter().map(|station| station.at).collect()
}

#[derive(Default)]
struct Line {
    stations: Vec<Station>,
    /// The station nearest to each point but the last.
    marks: Vec<usize>,
}

impl Line {
    /// Adds a station, unless it is too near the last. The end of the line replaces such a neighbour instead.
    fn push(&mut self, at: DVec2, forward: DVec2, is_end: bool) {
        if self.stations.last().is_some_and(|last| last.at.distance(at) < MIN_STEP_M) {
            if !is_end {
                return;
            }
            self.stations.truncate((self.stations.len() - 1).max(1));
        }
        if let Some(&last) = self.stations.last().filter(|last| last.forward.angle_to(forward).abs() > 3.0 * MAX_TURN) {
            // A bend too tight for its stations, down to a road that doubles back, turns on the spot.
            let chord = (at - last.at).normalize_or(forward);
            for (pivot, from, to, first) in [(last.at, last.forward, chord, 1), (at, chord, forward, 0)] {
                let count = (from.angle_to(to).abs() / (3.0 * MAX_TURN)).ceil();
                let heading = |i: u32| from.rotate(DVec2::from_angle(from.angle_to(to) * f64::from(i) / count));
                (first..count as u32 + first).for_each(|i| self.append(pivot, heading(i)));
            }
        }
        self.append(at, forward);
    }

    fn append(&mut self, at: DVec2, forward: DVec2) {
        let along = self.stations.last().map_or(0.0, |last| last.along + last.at.distance(at).max(MIN_STEP_M));
        self.stations.push(Station { at, forward, along });
    }

    fn straight_to(&mut self, to: DVec2, forward: DVec2, is_end: bool) {
        let from = self.stations[self.stations.len() - 1].at;
        let count = (from.distance(to) / MAX_STEP_M).ceil();
        (1..count as u32).for_each(|i| self.push(from.lerp(to, f64::from(i) / count), forward, false));
        self.push(to, forward, is_end);
    }

    fn round_bends(&mut self, points: &[DVec2]) {
        self.push(points[0], (points[1] - points[0]).normalize(), false);
        self.marks.push(0);
        for bend in points.windows(3) {
            let (arriving, leaving) = (bend[1] - bend[0], bend[2] - bend[1]);
            let (forward, turn) = (arriving.normalize(), arriving.angle_to(leaving));
            if turn.abs() < 1e-3 {
                self.straight_to(bend[1], forward, false);
                self.marks.push(self.stations.len() - 1);
                continue;
            }
            let tangent = (MAX_OFFSET_M / (turn.abs() / 4.0).tan()).min(arriving.length().min(leaving.length()) / 2.0);
            let radius = tangent / (turn / 2.0).tan();
            let start = bend[1] - forward * tangent;
            self.straight_to(start, forward, false);
            // An even count puts a station in the middle of the bend, for the point's pin.
            let half = ((radius * turn / MAX_STEP_M).max(turn.abs() / MAX_TURN) / 2.0).ceil() as u32;
            for i in 1..=2 * half {
                let heading = forward.rotate(DVec2::from_angle(turn * f64::from(i) / f64::from(2 * half)));
                self.push(start + (forward - heading).perp() * radius, heading, false);
                if i == half {
                    self.marks.push(self.stations.len() - 1);
                }
            }
        }
        let [before, end] = [points[points.len() - 2], points[points.len() - 1]];
        self.straight_to(end, (end - before).normalize(), true);
    }

    /// Cubic pieces whose direction at each point halves the bend there, so they neither loop nor overshoot far.
    fn curve_through(&mut self, points: &[DVec2], beyond: [Option<DVec2>; 2]) {
        let direction = |index: usize| {
            let before = if index == 0 { beyond[0] } else { Some(points[index - 1]) };
            let arriving = before.map(|before| (points[index] - before).normalize());
            let leaving = points.get(index + 1).copied().or(beyond[1]).map(|after| (after - points[index]).normalize());
            (arriving? + leaving?).try_normalize()
        };
        for (index, span) in points.windows(2).enumerate() {
            let (chord, length) = ((span[1] - span[0]).normalize(), span[0].distance(span[1]));
            // A free end mirrors the other's direction, which makes the piece an even arc.
            let mirrored = |other: Option<DVec2>| other.map_or(chord, |other| other.reflect(chord.perp()));
            let (first, second) = (direction(index), direction(index + 1));
            let (first, second) = (first.unwrap_or(mirrored(second)), second.unwrap_or(mirrored(first)));
            let handle = |direction: DVec2| direction * length / (1.5 * (1.0 + direction.dot(chord).max(0.0)));
            let controls = [span[0], span[0] + handle(first), span[1] - handle(second), span[1]];
            self.push(span[0], first, false);
            self.marks.push(self.stations.len() - 1);
            self.follow(controls);
            self.push(span[1], second, index + 2 == points.len());
        }
    }

    /// Adds the stations strictly inside a Bezier curve.
    fn follow(&mut self, [a, b, c, d]: [DVec2; 4]) {
        let velocity = |t: f64| ((b - a).lerp(c - b, t)).lerp((c - b).lerp(d - c, t), t) * 3.0;
        let position = |t: f64| a + (velocity(0.0) + velocity(t / 2.0) * 4.0 + velocity(t)) * (t / 6.0);
        let steps_needed = |t: f64| {
            let (now, next) = (velocity(t), velocity(t + 1e-3));
            (now.length() / MAX_STEP_M).max((now.angle_to(next).abs() * 1e3 / MAX_TURN).min(72.0))
        };
        let count = (0..=16).map(|i| steps_needed(f64::from(i) / 16.0)).fold(1.0, f64::max).ceil();
        for t in (1..count as u32).map(|i| f64::from(i) / count) {
            self.push(position(t), velocity(t).normalize_or((d - a).normalize()), false);
        }
    }
}
