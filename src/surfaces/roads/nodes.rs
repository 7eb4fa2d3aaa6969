//! The heights of nodes on the ground.
//!
//! A node starts on the natural ground. It moves a few metres if that brings the roads to its neighbours
//! within their grade limits, and farther to let a bridge or a tunnel nearby clear the road that it crosses.

use glam::DVec2;
use rayon::prelude::*;

use super::decks::{DESIGN_CLEARANCE_M, crossing_half_length};
use super::graph::PointKey;
use super::{Dirty, Network};
use crate::geom::Range;
use crate::scene::Structure;
use crate::terrain::Terrain;

const MAX_SHIFT_M: f64 = 3.0;
/// A node looks as far as the roads from it can climb this height.
const HORIZON_M: f64 = 8.0;
const AVERAGING_RADIUS_M: f64 = 4.0;

#[derive(Clone, Copy)]
struct Start {
    height: f64,
    fixed: bool,
}

impl Network {
    pub(super) fn level_nodes(&mut self, dirty: &mut Dirty, terrain: &Terrain) {
        let neighbours =
            dirty.nodes.iter().flat_map(|&node| self.arms(node)).flat_map(|(_, stretch)| stretch.plan.ends());
        let near = self.climbs(neighbours.map(|node| (node, 0.0)), HORIZON_M, |_| true);
        let nodes: Vec<PointKey> =
            near.into_iter().filter(|(_, cost)| *cost < HORIZON_M).map(|(node, _)| node).collect();
        let heights: Vec<_> = nodes.par_iter().with_min_len(16).map(|&node| self.level(node, terrain)).collect();
        for (key, height) in nodes.into_iter().zip(heights) {
            if let Some(node) = self.nodes.get_mut(&key).filter(|node| node.height != height) {
                node.height = height;
                dirty.stretches.extend(node.arms.iter().map(|arm| arm.stretch));
            }
        }
    }

    fn start(&self, node: PointKey, terrain: &Terrain) -> Option<Start> {
        if self.arms(node).any(|(_, stretch)| stretch.is_existing()) {
            return Some(Start { height: terrain.height(node.at()), fixed: true });
        }
        if let Some(height) = self.pin_at(node) {
            return Some(Start { height, fixed: true });
        }
        let around = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
            .map(|step| node.at() + step * AVERAGING_RADIUS_M);
        let height = around.map(|point| terrain.height(point)).iter().sum::<f64>() / around.len() as f64;
        // A bridge or a tunnel that ends with no road beyond it lands on the ground too.
        let landed = self.arms(node).count() == 1 || self.arms(node).any(|(_, stretch)| stretch.is_on_ground());
        landed.then_some(Start { height, fixed: false })
    }

    /// Whether the one road on the ground at a node ends against another, so that it cannot leave that one's level.
    fn is_pinched(&self, node: PointKey) -> bool {
        let mut on_ground = self.arms(node).filter(|(_, stretch)| stretch.is_on_ground());
        matches!((on_ground.next(), on_ground.next()), (Some((arm, stretch)), None) if stretch.meeting.blend[arm.end * stretch.last()] == 1.0)
    }

    fn level(&self, node: PointKey, terrain: &Terrain) -> Option<f64> {
        let start = self.start(node, terrain)?;
        if start.fixed {
            return Some(start.height);
        }
        // The heights from which every neighbour, every fixed one, and every crossing can be reached.
        let mut reachable = [Range { low: f64::NEG_INFINITY, high: f64::INFINITY }; 3];
        let mut narrow = |which: usize, low: f64, high: f64| {
            reachable[which] = Range { low: reachable[which].low.max(low), high: reachable[which].high.min(high) };
        };
        for (other, climb) in self.climbs([(node, 0.0)], HORIZON_M, |_| true) {
            if let Some(Start { height, fixed }) = self.start(other, terrain) {
                (0..=usize::from(fixed)).for_each(|which| narrow(which, height - climb, height + climb));
            }
            for (arm, stretch) in self.arms(other).filter(|_| climb < HORIZON_M && !self.is_pinched(other)) {
                for crossing in &stretch.meeting.crossings {
                    let (crossed, station) = (&self.stretches[&crossing.other], stretch.stations[crossing.station]);
                    let distance =
                        (station.along - arm.end as f64 * stretch.length()).abs() - crossing_half_length(crossed);
                    let room = DESIGN_CLEARANCE_M - climb - distance.max(0.0) * stretch.design_grade();
                    let level = terrain.height(station.at);
                    match stretch.structure() {
                        Structure::Bridge if crossed.is_on_ground() => narrow(2, level + room, f64::INFINITY),
                        Structure::Tunnel if crossed.is_on_ground() => narrow(2, f64::NEG_INFINITY, level - room),
                        _ => {}
                    }
                }
            }
        }
        let [all, fixed, crossings] = reachable;
        let into = |height: f64, range: Range| {
            if range.is_empty() { range.low.midpoint(range.high) } else { height.clamp(range.low, range.high) }
        };
        let within = |height: f64, shift: f64| height.clamp(start.height - shift, start.height + shift);
        let graded = within(into(all.low.midpoint(all.high), fixed), MAX_SHIFT_M);
        Some(super::profile::quantise(within(into(graded, crossings), DESIGN_CLEARANCE_M)))
    }
}
