//! Driveways: ramps that take their height from the street and the house at their ends, and change neither.
//!
//! They are no part of the road network. Each is all junction, as it twists from its street's grade to level across.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::shape::{Draft, Rank, Top};
use super::{Centreline, Finish, Kind, Part, Problem, Shape, Surfaces, Trouble};
use crate::geom::{Rect, plane};
use crate::scene::{Earthworks, FeatureId, Road, Structure};
use crate::terrain::Terrain;

/// An end this near a street or a flattened house takes its height.
pub const REACH_M: f64 = 1.0;
const STATION_M: f64 = 0.5;

/// Stations along a centreline, each with the rise in a metre to its left.
#[derive(Debug, PartialEq)]
pub struct Ramp(Vec<(DVec3, f64)>);

impl Ramp {
    pub fn height(&self, at: DVec2) -> f64 {
        let line = |pair: &[(DVec3, f64); 2]| pair.map(|(station, _)| station.truncate());
        let nearest = self.0.array_windows().min_by_key(|pair| plane::distance_to_segment(at, line(pair)).to_bits());
        let pair @ [(from, from_tilt), (to, to_tilt)] = nearest.expect("a ramp has two stations");
        let (share, [a, b]) = (plane::project(at, line(pair)), line(pair));
        from.z
            + (to.z - from.z) * share
            + (b - a).normalize().perp_dot(at - a) * (from_tilt + (to_tilt - from_tilt) * share)
    }
}

/// What one end of a driveway stands on: how many stations lie on it, and its height at any point.
fn landing<'a>(
    mut places: impl Iterator<Item = DVec2> + Clone,
    pin: Option<f64>,
    surfaces: &'a Surfaces,
    terrain: &'a Terrain,
) -> (usize, Box<dyn Fn(DVec2) -> f64 + 'a>) {
    let support = |at: DVec2, reach_m: f64| {
        let is_near = |shape: &Shape| {
            shape.covers(at)
                || shape
                    .rings
                    .iter()
                    .flat_map(|ring| crate::geom::ring_edges(ring))
                    .any(|edge| plane::distance_to_segment(at, edge) < reach_m)
        };
        let shapes =
            surfaces.shapes_in(Rect::at(at).grown(reach_m)).filter(|shape| !shape.is_driveway() && is_near(shape));
        shapes.min_by(|a, b| b.covers(at).cmp(&a.covers(at)).then_with(|| a.precedence(b)))
    };
    let paved = places.clone().take_while(|&at| support(at, 0.0).is_some_and(|shape| shape.is_paved())).count();
    let edge = places.nth(paved.saturating_sub(1)).unwrap_or_default();
    let height: Box<dyn Fn(DVec2) -> f64> = match (support(edge, REACH_M), pin) {
        (Some(shape), _) if shape.is_paved() || pin.is_none() => {
            Box::new(move |at| shape.height(at, terrain.height(at)))
        }
        _ => Box::new(move |_| pin.unwrap_or_else(|| terrain.height(edge))),
    };
    (paved.max(1), height)
}

/// `surfaces` must already hold the roads and the pads.
pub fn build(id: FeatureId, road: &Road, defaults: Earthworks, terrain: &Terrain, surfaces: &Surfaces) -> Part {
    // Beyond the rim, it could not tell when what it stands on changes.
    if let Some(outside) = road.points.iter().find(|point| !terrain.extent().contains(point.at())) {
        let problem =
            Problem { feature: id, at: terrain.extent().clamp(outside.at()), trouble: Trouble::OutsideTerrain };
        return Part { problems: vec![problem], ..Part::default() };
    }
    let mut places = vec![road.points[0].at()];
    for [a, b] in road.spans() {
        let count = (a.distance(b) / STATION_M).ceil();
        places.extend((1..=count as u32).map(|i| a.lerp(b, f64::from(i) / count)));
    }
    let last = places.len() - 1;
    let left = |i: usize| (places[(i + 1).min(last)] - places[i.saturating_sub(1)]).normalize_or(DVec2::X).perp();
    let (on_start, start) = landing(places.iter().copied(), road.points[0].pin, surfaces, terrain);
    let (on_end, end) =
        landing(places.iter().rev().copied(), road.points[road.points.len() - 1].pin, surfaces, terrain);
    let (foot, head) = ((on_start - 1).min(last - 1), (last + 1 - on_end).max(on_start).min(last));
    let section = |surface: &dyn Fn(DVec2) -> f64, i: usize| {
        DVec2::new(surface(places[i]), (surface(places[i] + left(i)) - surface(places[i] - left(i))) / 2.0)
    };
    let station = |i: usize| {
        let (height, tilt) = match i {
            _ if i <= foot => section(&start, i),
            _ if i >= head => section(&end, i),
            _ => section(&start, foot).lerp(section(&end, head), (i - foot) as f64 / (head - foot) as f64),
        }
        .into();
        (places[i].extend(height), tilt)
    };
    let ramp = Ramp((0..=last).map(station).collect());
    let centreline = Centreline { structure: Structure::Ground, stations: ramp.0.iter().map(|(at, _)| *at).collect() };
    let corners = (0..=last).filter(|&i| i % last == 0 || left(i - 1).dot(left(i + 1)) < 1.0 - 1e-6);
    let [right, mut other] = [-0.5, 0.5]
        .map(|side| corners.clone().map(|i| places[i] + left(i) * side * road.width_m()).collect::<Vec<_>>());
    other.reverse();
    let far_end = vec![right[right.len() - 1], other[0]];
    let draft = Draft {
        feature: id,
        kind: Kind::Junction,
        rank: Rank::Driveway,
        top: Top::Ramp(ramp),
        rings: vec![[&right[..], &other].concat()],
        open_edges: vec![right, other, far_end],
        earthworks: defaults.with(road.earthworks),
        finish: Some(Finish { sidewalk_m: 0.0, has_lines: false, ..Finish::of(road) }),
    };
    let (shape, grade, limit) = (draft.finish(terrain), centreline.steepest_grade(), road.max_grade_percent() / 100.0);
    let steep = Trouble::TooSteep { grade, limit, length_m: centreline.length_m(), ends: [places[0], places[last]] };
    let steep = (grade > limit + 1e-3).then(|| Problem { feature: id, at: places[last / 2], trouble: steep });
    let problems = steep.into_iter().chain(shape.edge_problem(terrain)).collect();
    Part { shapes: vec![Arc::new(shape)], centreline: Some(centreline), problems, ..Part::default() }
}
