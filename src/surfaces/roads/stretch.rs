//! A piece of one road between two nodes, and all that the stages have found for it.

use std::sync::Arc;

use glam::DVec2;

use super::alignment::{self, Station};
use super::clusters::Cluster;
use super::field::FIELD_MARGIN_M;
use super::graph::PointKey;
use super::meeting::Meeting;
use super::profile;
use crate::geom::Rect;
use crate::geom::plane::Segment;
use crate::scene::{Earthworks, FeatureId, RoadPoint, Structure};
use crate::surfaces::{Finish, Part};
use crate::terrain::Terrain;

/// Depends on the order of edits, so it must never decide a result.
pub type StretchId = u64;

/// One fit between the nodes, and three pulls toward the junctions.
pub const PASSES: usize = 4;

/// The settings that a road gives all its stretches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standard {
    pub finish: Finish,
    /// Rise over run.
    pub max_grade: f64,
    pub smoothing_m: f64,
    pub curved: bool,
    pub existing: bool,
    pub layer: i8,
    pub earthworks: Earthworks,
}

/// All that the scene says about a stretch.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub road: FeatureId,
    pub points: Vec<RoadPoint>,
    /// A curved road's points just before and after, which set its direction at the ends.
    pub beyond: [Option<DVec2>; 2],
    pub standard: Standard,
}

impl Plan {
    pub fn end(&self, end: usize) -> &RoadPoint {
        &self.points[end * (self.points.len() - 1)]
    }

    pub fn ends(&self) -> [PointKey; 2] {
        [0, 1].map(|end| PointKey::of(self.end(end).at()))
    }
}

pub struct Stretch {
    pub plan: Plan,
    pub stations: Vec<Station>,
    /// Stations and their pinned heights.
    pub pins: Vec<(usize, f64)>,
    /// The natural ground along it, smoothed unless the road exists already.
    pub ground: Vec<f64>,
    pub meeting: Meeting,
    /// For each of the meeting's zones.
    pub clusters: Vec<Cluster>,
    /// The height of each station after each pass.
    pub passes: [Vec<f64>; PASSES],
    pub part: Arc<Part>,
}

/// Some stations in a row, the unit of the spatial index. Neighbouring runs share one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub stretch: StretchId,
    pub first: usize,
    pub last: usize,
}

impl Stretch {
    /// `None` if it has no length.
    pub fn new(plan: Plan, terrain: &Terrain) -> Option<Self> {
        let (stations, pins) = alignment::set_out(&plan)?;

        let mut stretch = Self {
            plan,
            stations,
            pins,
            ground: Vec::new(),
            meeting: Meeting::default(),
            clusters: Vec::new(),
            passes: Default::default(),
            part: Arc::default(),
        };
        stretch.read_ground(terrain);
        Some(stretch)
    }

    pub fn read_ground(&mut self, terrain: &Terrain) {
        self.ground = self.stations.iter().map(|station| terrain.height(station.at)).collect();
        if self.is_on_ground() && !self.is_existing() {
            self.ground = profile::smooth(&self.stations, &self.ground, &[], self.plan.standard.smoothing_m);
        }
    }

    pub fn structure(&self) -> Structure {
        self.plan.points[0].onward
    }

    pub fn is_on_ground(&self) -> bool {
        self.structure() == Structure::Ground
    }

    pub fn is_existing(&self) -> bool {
        self.plan.standard.existing && self.is_on_ground()
    }

    pub fn half_width(&self) -> f64 {
        self.plan.standard.finish.half_width_m
    }

    /// The grade that profiles aim for: smoothing afterwards overshoots by up to 7%.
    pub fn design_grade(&self) -> f64 {
        self.plan.standard.max_grade * 0.92
    }

    pub fn last(&self) -> usize {
        self.stations.len() - 1
    }

    pub fn length(&self) -> f64 {
        self.stations[self.last()].along
    }

    pub fn heights(&self) -> &[f64] {
        &self.passes[PASSES - 1]
    }

    /// The cluster of a station that lies in a junction or on its apron.
    pub fn cluster_at(&self, station: usize) -> Option<Cluster> {
        Some(self.clusters[self.meeting.zone_at(station)?])
    }

    pub fn segment(&self, index: usize) -> Segment {
        [self.stations[index].at, self.stations[index + 1].at]
    }

    /// The point beside a station: on the left edge for 1, on the right for -1.
    pub fn edge(&self, station: usize, side: f64) -> DVec2 {
        self.stations[station].beside(side * self.half_width())
    }

    /// The corners of a segment's pavement, anticlockwise.
    pub fn quad(&self, segment: usize) -> [DVec2; 4] {
        [(0, -1.0), (1, -1.0), (1, 1.0), (0, 1.0)].map(|(end, side)| self.edge(segment + end, side))
    }

    /// Whether a segment's edge runs backward, on the inside of a bend tighter than the road is wide.
    pub fn folds(&self, segment: usize, side: f64) -> bool {
        let forward = self.stations[segment].forward + self.stations[segment + 1].forward;
        (self.edge(segment + 1, side) - self.edge(segment, side)).dot(forward) <= 0.0
    }

    pub fn bounds_of(&self, first: usize, last: usize) -> Rect {
        Rect::of(self.stations[first..=last].iter().map(|station| station.at))
    }

    /// Its runs, each with all the ground that its samples of a junction field reach.
    pub fn runs(&self, stretch: StretchId) -> impl Iterator<Item = (Rect, Run)> {
        const SEGMENTS: usize = 12;
        (0..self.last()).step_by(SEGMENTS).map(move |first| {
            let last = (first + SEGMENTS).min(self.last());
            (self.bounds_of(first, last).grown(self.half_width() + FIELD_MARGIN_M), Run { stretch, first, last })
        })
    }
}
