//! The road network: from centrelines to pavement with heights.
//!
//! The unit of work is a *stretch*, a piece of one road between two nodes. Each stage recomputes whole
//! stretches from the previous stage of their neighbours, and only those whose neighbours changed:
//!
//! 1. `graph` splits roads into stretches, and `alignment` sets stations along each.
//! 2. `meeting` finds where pavement overlaps, which is junction, and where it passes over or under;
//!    `clusters` groups the junctions that are joined.
//! 3. `nodes` gives each node on the ground a height.
//! 4. `profile` fits each stretch on the ground between its nodes, then pulls it toward the junctions' `field`.
//! 5. `decks` spans bridges and tunnels between those heights.
//! 6. `ribbon` and `corners` draw the outlines, and `checks` lists the problems.

mod alignment;
mod checks;
mod clusters;
mod corners;
mod decks;
mod field;
mod graph;
mod meeting;
mod nodes;
mod profile;
mod ribbon;
mod stretch;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use alignment::trace_span;
pub(super) use field::Pavement;
use graph::{Node, PointKey, Role};
use stretch::{PASSES, Run, Stretch, StretchId};

use super::Part;
use crate::geom::{Rect, SpatialIndex};
use crate::scene::{Earthworks, FeatureId, Road};
use crate::terrain::Terrain;

#[derive(Default)]
pub(super) struct Network {
    roads: FxHashMap<FeatureId, graph::Member>,
    /// Who has a point at each place.
    uses: FxHashMap<PointKey, Vec<(FeatureId, Role)>>,
    nodes: FxHashMap<PointKey, Node>,
    stretches: FxHashMap<StretchId, Stretch>,
    runs: SpatialIndex<Run>,
    next_stretch: StretchId,
    junctions: usize,
}

/// What an update must recompute. It only grows from stage to stage.
#[derive(Default)]
struct Dirty {
    stretches: FxHashSet<StretchId>,
    /// Nodes whose arms changed.
    nodes: FxHashSet<PointKey>,
    /// Where the last stage changed something.
    places: Vec<Rect>,
    roads: FxHashSet<FeatureId>,
}

impl Network {
    pub fn junction_count(&self) -> usize {
        self.junctions
    }

    /// Takes roads that changed or (`None`) went, and where the natural ground changed.
    /// Returns all the parts of each road that has new ones.
    pub fn update(
        &mut self,
        changed: &[(FeatureId, Option<&Road>)],
        reshaped: &[Rect],
        defaults: Earthworks,
        terrain: &Terrain,
    ) -> Vec<(FeatureId, Vec<Arc<Part>>)> {
        let mut dirty = self.rewire(changed, defaults, terrain);
        self.resample(reshaped, terrain, &mut dirty);
        for (id, meeting) in self.compute(&mut dirty, |_| true, |id, _| meeting::find(self, id)) {
            let stretch = self.stretch_mut(id);
            if stretch.meeting != meeting {
                dirty.places.extend(stretch.runs(id).map(|(rect, _)| rect));
                dirty.nodes.extend(stretch.plan.ends());
                stretch.meeting = meeting;
            }
        }
        self.find_clusters(&mut dirty);
        self.level_nodes(&mut dirty, terrain);
        for pass in 0..PASSES {
            let profiles = self.compute(&mut dirty, Stretch::is_on_ground, |_, stretch| {
                profile::on_ground(self, stretch, pass, terrain)
            });
            self.store(pass, profiles, &mut dirty);
        }
        for pass in 0..PASSES {
            self.spread(&mut dirty);
            let profiles = decks::solve(self, &dirty.stretches, pass, terrain);
            self.store(pass, profiles, &mut dirty);
        }
        for (id, part) in self.compute(&mut dirty, |_| true, |id, _| ribbon::build(self, id, terrain)) {
            let stretch = self.stretch_mut(id);
            if *stretch.part != part {
                stretch.part = Arc::new(part);
                dirty.roads.insert(stretch.plan.road);
            }
        }
        let parts = |road: &graph::Member| road.stretches.iter().map(|id| self.stretches[id].part.clone()).collect();
        dirty.roads.into_iter().filter_map(|id| Some((id, parts(self.roads.get(&id)?)))).collect()
    }

    /// Reads the ground again under the stretches whose slopes reach a place where it changed.
    fn resample(&mut self, reshaped: &[Rect], terrain: &Terrain, dirty: &mut Dirty) {
        let reached = reshaped.iter().flat_map(|&rect| {
            let margin = |stretch: &Stretch| {
                stretch.plan.standard.earthworks.reach + stretch.half_width() + field::FIELD_MARGIN_M
            };
            let near = self.near(rect.grown(*Earthworks::REACHES_M.end()));
            near.filter(move |(run, stretch)| {
                stretch.bounds_of(run.first, run.last).grown(margin(stretch)).overlaps(rect)
            })
        });
        for id in reached.map(|(run, _)| run.stretch).collect::<FxHashSet<_>>() {
            let stretch = self.stretch_mut(id);
            stretch.read_ground(terrain);
            dirty.nodes.extend(stretch.plan.ends());
            dirty.stretches.insert(id);
        }
    }

    fn stretch_mut(&mut self, id: StretchId) -> &mut Stretch {
        self.stretches.get_mut(&id).expect("ids are those of live stretches")
    }

    /// Marks the neighbours of whatever the last stage changed.
    fn spread(&self, dirty: &mut Dirty) {
        for place in std::mem::take(&mut dirty.places) {
            if dirty.stretches.len() < self.stretches.len() {
                dirty.stretches.extend(self.runs.query(place).into_iter().map(|run| run.stretch));
            }
        }
    }

    fn compute<T: Send>(
        &self,
        dirty: &mut Dirty,
        wanted: impl Fn(&Stretch) -> bool,
        stage: impl Fn(StretchId, &Stretch) -> T + Sync,
    ) -> Vec<(StretchId, T)> {
        self.spread(dirty);
        let mut work: Vec<_> = dirty
            .stretches
            .iter()
            .map(|id| (*id, &self.stretches[id]))
            .filter(|(_, stretch)| wanted(stretch))
            .collect();
        // Stretches made together lie together, so this order is kind to the processor's caches.
        work.sort_unstable_by_key(|(id, _)| *id);
        work.into_par_iter().with_min_len(4).map(|(id, stretch)| (id, stage(id, stretch))).collect()
    }

    fn store(&mut self, pass: usize, profiles: Vec<(StretchId, Vec<f64>)>, dirty: &mut Dirty) {
        for (id, heights) in profiles {
            let stretch = self.stretch_mut(id);
            let old = std::mem::replace(&mut stretch.passes[pass], heights);
            let differs =
                |run: &Run| old.get(run.first..=run.last) != Some(&stretch.passes[pass][run.first..=run.last]);
            dirty.places.extend(stretch.runs(id).filter(|(_, run)| differs(run)).map(|(rect, _)| rect));
            dirty.stretches.insert(id);
        }
    }

    /// The runs that come within a junction field's radius of a rectangle.
    fn near(&self, rect: Rect) -> impl Iterator<Item = (Run, &Stretch)> {
        self.runs.query(rect).into_iter().map(|run| (*run, &self.stretches[&run.stretch]))
    }
}
