//! From a scene to the surfaces that are cut into the ground: roads, junctions and pads, with heights.
//!
//! [`Solver`] keeps a [`Surfaces`] up to date. Its result depends only on the scene, never on the
//! edits that led there or on the number of threads.

mod conflicts;
mod driveways;
mod footprints;
mod model;
mod problem;
mod roads;
mod sculptor;
mod shape;
mod solver;
mod summary;

use std::sync::Arc;

use glam::DVec3;

pub use model::{Building, DeckPoint, Fence, Finish, Grove, Model, Span};
pub use problem::{Problem, Trouble};
pub use roads::trace_span;
pub use shape::{Brink, Kind, Shape, Slopes};
pub use solver::Solver;
pub use summary::Summary;

use crate::SharedMap;
use crate::geom::{Layout, Node, Outline, Rect, SpatialIndex};
use crate::scene::{FeatureId, Structure};

/// What was built for a footprint, or for one stretch of a road.
#[derive(Debug, Default, PartialEq)]
pub struct Part {
    pub shapes: Vec<Arc<Shape>>,
    pub models: Vec<Arc<Model>>,
    pub centreline: Option<Centreline>,
    /// An area's outline and level.
    pub terrace: Option<(Arc<Outline>, f64)>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, PartialEq)]
pub struct Centreline {
    pub structure: Structure,
    pub stations: Vec<DVec3>,
}

impl Centreline {
    /// Rise over run.
    pub fn steepest_grade(&self) -> f64 {
        let steps = self.stations.array_windows().map(|[a, b]| b - a).filter(|step| step.truncate().length() > 0.2);
        steps.map(|step| step.z.abs() / step.truncate().length()).fold(0.0, f64::max)
    }

    /// Seen from above.
    pub fn length_m(&self) -> f64 {
        self.stations.windows(2).map(|step| (step[1] - step[0]).truncate().length()).sum()
    }
}

/// An immutable snapshot. Clones are cheap.
#[derive(Clone, Default)]
pub struct Surfaces {
    /// By the ground that each can influence.
    shapes: SpatialIndex<Arc<Shape>>,
    models: SpatialIndex<Arc<Model>>,
    parts: SharedMap<FeatureId, Arc<[Arc<Part>]>>,
    conflicts: SharedMap<FeatureId, Arc<[Problem]>>,
    troubled: SharedMap<FeatureId, ()>,
    summaries: SharedMap<Node, Summary>,
    junctions: usize,
    pub water_level: Option<f64>,
}

impl Surfaces {
    /// The shapes that can move ground in a rectangle, those that win a face first.
    pub fn shapes_near(&self, rect: Rect) -> Vec<&Arc<Shape>> {
        let mut shapes = self.shapes.query(rect);
        shapes.sort_unstable_by(|a, b| a.precedence(b));
        shapes
    }

    /// The shapes that may overlap a rectangle, in no particular order.
    pub fn shapes_in(&self, rect: Rect) -> impl Iterator<Item = &Arc<Shape>> {
        self.shapes.query(rect).into_iter().filter(move |shape| shape.bounds.overlaps(rect))
    }

    pub fn models_in(&self, rect: Rect) -> Vec<&Arc<Model>> {
        self.models.query(rect)
    }

    /// The models that a node draws: each belongs to the tile under its middle.
    pub fn models_of(&self, layout: &Layout, node: Node) -> Vec<&Arc<Model>> {
        let mut models = self.models.query(layout.rect(node).grown(1e-6));
        models.retain(|model| Node::containing(layout.cell_at(model.bounds().centre()), node.level) == node);
        models
    }

    /// The features whose pavement, pad or model may overlap a rectangle, by rising id.
    pub fn features_near(&self, rect: Rect) -> Vec<FeatureId> {
        let shapes = self.shapes_in(rect);
        let mut ids: Vec<_> =
            shapes.map(|shape| shape.feature).chain(self.models_in(rect).iter().map(|model| model.feature())).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Whether an outline keeps one distance from all pavement and bridges, and another from all buildings.
    pub fn is_clear(&self, outline: &Outline, gap_m: f64, building_gap_m: f64) -> bool {
        let around = outline.bounds.grown(gap_m.max(building_gap_m));
        let is_in_the_way = |model: &Model| match model {
            Model::Building(building) => {
                building.outline.polygons.iter().any(|rings| outline.is_within(building_gap_m, rings))
            }
            Model::Span(span) if span.structure == Structure::Bridge => {
                let line = span.points.iter().map(|point| point.at.truncate());
                outline.is_within(gap_m + span.half_width_m, &[line.clone().chain(line.rev()).collect()])
            }
            _ => false,
        };
        !self.shapes_in(around).any(|shape| shape.is_paved() && outline.is_within(gap_m, &shape.rings))
            && !self.models_in(around).into_iter().any(|model| is_in_the_way(model))
    }

    /// A road's parts are in order along it.
    pub fn parts(&self, id: FeatureId) -> &[Arc<Part>] {
        self.parts.get(&id).map_or(&[], |parts| parts)
    }

    pub fn building(&self, id: FeatureId) -> Option<&Building> {
        self.parts(id).first()?.models.first()?.as_building()
    }

    /// An area's outline and level.
    pub fn terrace(&self, id: FeatureId) -> Option<&(Arc<Outline>, f64)> {
        self.parts(id).first()?.terrace.as_ref()
    }

    pub fn centrelines(&self, id: FeatureId) -> impl Iterator<Item = &Centreline> {
        self.parts(id).iter().filter_map(|part| part.centreline.as_ref())
    }

    pub fn steepest_grade(&self, id: FeatureId) -> f64 {
        self.centrelines(id).map(Centreline::steepest_grade).fold(0.0, f64::max)
    }

    /// `None` where there is only natural ground.
    pub fn summary(&self, node: Node) -> Option<&Summary> {
        self.summaries.get(&node)
    }

    /// Whether some shape can move ground in the node.
    pub fn is_shaped(&self, node: Node) -> bool {
        self.summary(node).is_some_and(|summary| summary.shaped)
    }

    /// Nodes at which three or more roads meet.
    pub fn junction_count(&self) -> usize {
        self.junctions
    }

    pub fn problems_of(&self, id: FeatureId) -> impl Iterator<Item = &Problem> {
        self.parts(id)
            .iter()
            .flat_map(|part| &part.problems)
            .chain(self.conflicts.get(&id).into_iter().flat_map(|problems| problems.iter()))
    }

    fn note_trouble(&mut self, id: FeatureId) {
        if self.problems_of(id).next().is_some() {
            self.troubled.insert(id, ());
        } else {
            self.troubled.remove(&id);
        }
    }

    pub fn troubled_count(&self) -> usize {
        self.troubled.len()
    }

    /// Every problem, by feature.
    pub fn problems(&self) -> Vec<&Problem> {
        let mut ids: Vec<FeatureId> = self.troubled.iter().map(|(id, ())| *id).collect();
        ids.sort_unstable();
        ids.into_iter().flat_map(|id| self.problems_of(id)).collect()
    }
}
