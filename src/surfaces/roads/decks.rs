//! Heights of bridges and tunnels.
//!
//! Connected spans are solved together between the nodes where they land. They run straight where they
//! can, and rise or dip within their grade limit to clear the ground and the roads that they cross.

use std::cmp::Ordering;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::PointKey;
use super::stretch::{Stretch, StretchId};
use super::{Network, profile};
use crate::scene::Structure;
use crate::surfaces::Span;
use crate::terrain::Terrain;

/// The least height between two road surfaces that cross: a lorry, and the deck above it.
pub const CLEARANCE_M: f64 = 5.0;
/// Leaves room for smoothing to round off the crest.
pub const DESIGN_CLEARANCE_M: f64 = CLEARANCE_M + 0.7;
const SMOOTHING_M: f64 = 20.0;

/// How far either side of a crossing the clearance must hold.
pub fn crossing_half_length(crossed: &Stretch) -> f64 {
    crossed.half_width() + 4.0
}

/// Whether the first stretch belongs above or below the second.
pub fn stacking(one: &Stretch, other: &Stretch) -> Ordering {
    let level = |stretch: &Stretch| match stretch.structure() {
        Structure::Tunnel => (-1, stretch.plan.standard.layer),
        Structure::Ground => (0, 0),
        Structure::Bridge => (1, stretch.plan.standard.layer),
    };
    level(one).cmp(&level(other))
}

/// The profiles of every group of spans that has a dirty member.
pub fn solve(
    network: &Network,
    dirty: &FxHashSet<StretchId>,
    pass: usize,
    terrain: &Terrain,
) -> Vec<(StretchId, Vec<f64>)> {
    let (mut seen, mut groups) = (FxHashSet::default(), Vec::new());
    for &first in dirty.iter().filter(|id| !network.stretches[id].is_on_ground()) {
        let mut group = Vec::from_iter(seen.insert(first).then_some(first));
        let mut next = 0;
        while let Some(id) = group.get(next) {
            let inner =
                network.stretches[id].plan.ends().into_iter().filter(|node| network.nodes[node].height.is_none());
            group.extend(
                inner.flat_map(|node| network.arms(node)).map(|(arm, _)| arm.stretch).filter(|&id| seen.insert(id)),
            );
            next += 1;
        }
        groups.push(group);
    }
    groups.par_iter().flat_map_iter(|group| solve_group(network, group, pass, terrain)).collect()
}

/// The finished height of a node that is not inside a span.
fn landing(network: &Network, node: PointKey) -> Option<f64> {
    let on_ground = network.arms(node).filter(|(_, stretch)| stretch.is_on_ground());
    on_ground
        .map(|(arm, stretch)| stretch.heights()[arm.end * stretch.last()])
        .reduce(f64::max)
        .or(network.nodes[&node].height)
}

/// For each station, the highest that it may be and the lowest, were the grade limit to hold to the ends.
fn limits(network: &Network, stretch: &Stretch, pass: usize) -> [Vec<f64>; 2] {
    let count = stretch.stations.len();
    let is_bridge = stretch.structure() == Structure::Bridge;
    let offset = |by: f64| stretch.ground.iter().map(|height| height + by).collect();
    let (mut ceiling, mut floor): (Vec<f64>, Vec<f64>) = match is_bridge {
        true => (vec![f64::INFINITY; count], offset(0.3)),
        false => (offset(-Span::TUBE_HEIGHT_M - 1.0), vec![f64::NEG_INFINITY; count]),
    };
    for crossing in &stretch.meeting.crossings {
        let other = &network.stretches[&crossing.other];
        let heights = if other.is_on_ground() {
            Some(other.heights())
        } else {
            pass.checked_sub(1).map(|pass| &*other.passes[pass])
        };
        let Some(height) = heights.map(|heights| heights[crossing.other_station]) else { continue };
        let middle = stretch.stations[crossing.station].along;
        for i in (0..count).filter(|&i| (stretch.stations[i].along - middle).abs() <= crossing_half_length(other)) {
            match stacking(stretch, other) {
                Ordering::Greater if is_bridge => floor[i] = floor[i].max(height + DESIGN_CLEARANCE_M),
                Ordering::Less if !is_bridge => ceiling[i] = ceiling[i].min(height - DESIGN_CLEARANCE_M),
                _ => {}
            }
        }
    }
    profile::envelopes(&ceiling, &floor, &stretch.stations, stretch.design_grade())
}

fn solve_group(network: &Network, group: &[StretchId], pass: usize, terrain: &Terrain) -> Vec<(StretchId, Vec<f64>)> {
    let stretches: Vec<&Stretch> = group.iter().map(|id| &network.stretches[id]).collect();
    let limits: Vec<[Vec<f64>; 2]> = stretches.iter().map(|stretch| limits(network, stretch, pass)).collect();
    let mut nodes: Vec<PointKey> = stretches.iter().flat_map(|stretch| stretch.plan.ends()).collect();
    nodes.sort_unstable();
    nodes.dedup();
    let mut landings: Vec<(PointKey, f64)> =
        nodes.iter().filter_map(|&node| Some((node, landing(network, node)?))).collect();
    if landings.is_empty() {
        landings.extend(nodes.first().map(|&node| (node, terrain.height(node.at()))));
    }

    let members: FxHashSet<StretchId> = group.iter().copied().collect();
    let climbs = |seeds: Vec<(PointKey, f64)>| network.climbs(seeds, f64::INFINITY, |id| members.contains(&id));
    let [ceilings, floors] = [(0, 1.0), (1, -1.0)].map(|(which, sign)| {
        let ends = stretches.iter().zip(&limits).flat_map(|(stretch, limits)| {
            stretch.plan.ends().into_iter().zip([0, stretch.last()].map(|station| sign * limits[which][station]))
        });
        climbs(ends.filter(|(_, limit)| limit.is_finite()).collect())
    });
    let from_landings: Vec<_> = landings.iter().map(|&(node, height)| (height, climbs(vec![(node, 0.0)]))).collect();
    let inner_height = |node: PointKey| {
        // Weighting landings by inverse distance is a straight line along a chain of spans.
        let reached = from_landings.iter().map(|(height, climbs)| (*height, climbs[&node].max(1e-6)));
        let straight = reached.clone().map(|(height, climb)| height / climb).sum::<f64>()
            / reached.clone().map(|(_, climb)| climb.recip()).sum::<f64>();
        let wanted = floors.get(&node).map_or(straight, |floor| straight.max(-floor));
        let wanted = ceilings.get(&node).map_or(wanted, |ceiling| wanted.min(*ceiling));
        reached.fold(wanted, |wanted, (height, climb)| {
            wanted.clamp(straight.min(height - climb), straight.max(height + climb))
        })
    };
    let mut heights: FxHashMap<PointKey, f64> = landings.iter().copied().collect();
    nodes.iter().for_each(|&node| _ = heights.entry(node).or_insert_with(|| inner_height(node)));

    let profiles = stretches.iter().zip(limits).map(|(stretch, [ceiling, floor])| {
        let ends = stretch.plan.ends().map(|node| heights[&node]);
        let straight =
            stretch.stations.iter().map(|station| ends[0] + (ends[1] - ends[0]) * station.along / stretch.length());
        let mut target: Vec<f64> = straight.collect();
        let grade = profile::feasible_grade(&target, &stretch.stations, stretch.design_grade());
        target
            .iter_mut()
            .zip(ceiling.into_iter().zip(floor))
            .for_each(|(z, (ceiling, floor))| *z = z.max(floor).min(ceiling));
        profile::keep_ends_in_reach(&mut target, &stretch.stations, ends, grade);
        let anchors = stretch.pins.iter().copied().chain([(0, ends[0]), (stretch.last(), ends[1])]).collect();
        profile::fit(&stretch.stations, &target, anchors, stretch.design_grade(), SMOOTHING_M)
    });
    group.iter().copied().zip(profiles).collect()
}
