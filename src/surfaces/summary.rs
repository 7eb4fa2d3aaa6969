//! What each quadtree node holds, and when that last changed.
//!
//! Caches are never told to forget: they compare the revision that they were built at with these.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::UVec2;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Shape, Surfaces};
use crate::geom::{Layout, Node, Range, Rect, TILE_CELLS};
use crate::terrain::Terrain;

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// Changes whenever the ground or a model in the node may have. Never zero, never reused.
    pub revision: u64,
    /// Changes whenever the ground may have.
    pub ground_revision: u64,
    pub shaped: bool,
    /// The farthest that a shape moves the ground up or down.
    pub max_move_m: f64,
    /// The levels of shapes, and those that models stand on.
    pub levels: Range,
    /// What the node's models cover, which may jut out of it.
    pub models: Rect,
    pub tallest_m: f64,
}

impl Summary {
    const EMPTY: Self = Self {
        revision: 0,
        ground_revision: 0,
        shaped: false,
        max_move_m: 0.0,
        levels: Range::EMPTY,
        models: Rect::EMPTY,
        tallest_m: 0.0,
    };

    fn merged(self, other: &Self) -> Self {
        Self {
            shaped: self.shaped || other.shaped,
            max_move_m: self.max_move_m.max(other.max_move_m),
            levels: self.levels.union(other.levels),
            models: self.models.union(other.models),
            tallest_m: self.tallest_m.max(other.tallest_m),
            ..self
        }
    }
}

/// The tiles that an update has touched.
#[derive(Default)]
pub(super) struct Touched {
    pub ground: FxHashSet<Node>,
    pub models: FxHashSet<Node>,
    /// Within the reach of a changed shape, but too far above or below it to feel it.
    pub near: FxHashSet<Node>,
    /// What each changed shape and model covers.
    pub places: Vec<Rect>,
}

impl Surfaces {
    pub(super) fn summarise(&mut self, layout: &Layout, Touched { ground, mut models, near, .. }: Touched) {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        let revision = REVISIONS.fetch_add(1, Relaxed);
        // A model that juts into changed ground is drawn by another tile, which must refit it.
        let standing = Vec::from_iter(&ground)
            .into_par_iter()
            .with_min_len(64)
            .flat_map_iter(|&tile| self.models_in(layout.rect(tile)));
        models.extend(standing.map(|model| layout.tile_at(model.bounds().centre())).collect::<Vec<_>>());
        // Each node to survey, and whether what it shows has changed.
        let mut nodes: Vec<(Node, bool)> =
            models.union(&ground).map(|&node| (node, true)).chain(near.into_iter().map(|node| (node, false))).collect();
        while !nodes.is_empty() {
            nodes.sort_unstable_by_key(|&(node, has_changed)| (node, !has_changed));
            nodes.dedup_by_key(|(node, _)| *node);
            let summary = |&(node, has_changed): &(Node, bool)| {
                let children = layout.children(node).filter_map(|child| self.summary(child));
                let held = if node.level == 0 {
                    self.survey_tile(layout, node)
                } else {
                    children.fold(Summary::EMPTY, Summary::merged)
                };
                match self.summary(node).filter(|old| old.shaped == held.shaped && !ground.contains(&node)) {
                    Some(old) => Summary {
                        revision: if has_changed { revision } else { old.revision },
                        ground_revision: old.ground_revision,
                        ..held
                    },
                    None => Summary { revision, ground_revision: revision, ..held },
                }
            };
            let summaries: Vec<Summary> = nodes.par_iter().with_min_len(64).map(summary).collect();
            for ((node, has_changed), summary) in nodes.iter_mut().zip(summaries) {
                if summary.levels.is_empty() {
                    self.summaries.remove(node);
                } else {
                    self.summaries.insert(*node, summary);
                }
                (*node, *has_changed) = (node.parent(), summary.revision == revision);
            }
            nodes.retain(|(node, _)| node.level <= layout.root().level);
        }
    }

    /// Whether adding or removing a shape can change a tile, given what the tile held before.
    pub(super) fn feels(&self, terrain: &Terrain, tile: Node, shape: &Shape) -> bool {
        const BLOCK: u32 = TILE_CELLS / 4;
        let Some(summary) = self.summary(tile).filter(|summary| summary.shaped) else { return true };
        let (layout, moved_m) = (&terrain.layout, summary.max_move_m + Shape::SLACK_M);
        if !shape.can_affect(layout.rect(tile), terrain.relief(tile).heights.grown(moved_m)) {
            return false;
        }
        // On a hillside, a tile's range of heights is too wide to tell.
        let blocks =
            (0..16).map(|i| UVec2::new(i % 4, i / 4) * BLOCK).filter(|first| first.cmplt(layout.cells_of(tile)).all());
        blocks.map(|first| tile.first_cell() + first).any(|first| {
            let rect = Rect { min: layout.world(first.as_dvec2()), max: layout.world((first + BLOCK).as_dvec2()) };
            shape.influence().overlaps(rect) && shape.can_affect(rect, terrain.heights_in(first, BLOCK).grown(moved_m))
        })
    }

    fn survey_tile(&self, layout: &Layout, tile: Node) -> Summary {
        let shapes = self.shapes.query(layout.rect(tile)).into_iter().map(|shape| Summary {
            shaped: true,
            max_move_m: shape.lifts.high.max(-shape.lifts.low),
            levels: shape.heights,
            ..Summary::EMPTY
        });
        let models = self.models_of(layout, tile).into_iter().map(|model| {
            let (levels, tallest_m) = model.levels();
            Summary { levels, tallest_m, models: model.bounds(), ..Summary::EMPTY }
        });
        shapes.chain(models).fold(Summary::EMPTY, |all, one| all.merged(&one))
    }
}
