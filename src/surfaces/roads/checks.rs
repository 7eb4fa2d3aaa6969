//! Measures a finished stretch against what was asked of it.

use std::cmp::Ordering;
use std::sync::Arc;

use super::stretch::Stretch;
use super::{Network, decks};
use crate::scene::Structure;
use crate::surfaces::{Problem, Shape, Trouble};
use crate::terrain::Terrain;

pub fn problems(network: &Network, stretch: &Stretch, shapes: &[Arc<Shape>], terrain: &Terrain) -> Vec<Problem> {
    let on_terrain = |station: usize| terrain.extent().contains(stretch.stations[station].at);
    let mut found = if stretch.is_existing() { Vec::new() } else { steep_parts(stretch, on_terrain) };
    for crossing in &stretch.meeting.crossings {
        let other = &network.stretches[&crossing.other];
        let above = stretch.heights()[crossing.station] - other.heights()[crossing.other_station];
        let gap_m = match decks::stacking(stretch, other) {
            Ordering::Greater => above,
            Ordering::Less => -above,
            Ordering::Equal => above.abs(),
        };
        if gap_m < decks::CLEARANCE_M && on_terrain(crossing.station) {
            found.push((crossing.station, Trouble::LowClearance { other: other.plan.road, gap_m }));
        }
    }
    if stretch.structure() == Structure::Bridge {
        let depths =
            (0..=stretch.last()).filter(|&i| on_terrain(i)).map(|i| (i, stretch.ground[i] - stretch.heights()[i]));
        let deepest = depths.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, depth)| *depth > 1.0);
        found.extend(deepest.map(|(station, depth_m)| (station, Trouble::BuriedBridge { depth_m })));
    }
    let problem = |(station, trouble): (usize, Trouble)| Problem {
        feature: stretch.plan.road,
        at: stretch.stations[station].at,
        trouble,
    };
    found.into_iter().map(problem).chain(shapes.iter().find_map(|shape| shape.edge_problem(terrain))).collect()
}

/// Each run of segments over the limit, at its steepest station. Runs less than 10 m apart are one.
fn steep_parts(stretch: &Stretch, on_terrain: impl Fn(usize) -> bool) -> Vec<(usize, Trouble)> {
    /// What the rounding of two heights can add to a rise.
    const ROUNDING_M: f64 = 0.0005;
    let (stations, limit) = (&stretch.stations, stretch.plan.standard.max_grade);
    let grade = |i: usize| {
        ((stretch.heights()[i + 1] - stretch.heights()[i]).abs() - ROUNDING_M)
            / (stations[i + 1].along - stations[i].along)
    };
    let steep: Vec<usize> =
        (0..stretch.last()).filter(|&i| grade(i) > limit && (on_terrain(i) || on_terrain(i + 1))).collect();
    let runs = steep.chunk_by(|&a, &b| stations[b].along - stations[a + 1].along < 10.0);
    runs.filter_map(|run| {
        let steepest = run.iter().copied().max_by(|&a, &b| grade(a).total_cmp(&grade(b)))?;
        let [start, end] = [stations[run[0]], stations[run[run.len() - 1] + 1]];
        Some((
            steepest,
            Trouble::TooSteep {
                grade: grade(steepest),
                limit,
                length_m: end.along - start.along,
                ends: [start.at, end.at],
            },
        ))
    })
    .collect()
}
