//! Chooses the nodes to draw, and builds the missing ones, nearest first.

use std::sync::Arc;

use glam::IVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::View;
use super::content::{self, Content};
use crate::geom::{Aabb, Node, TILE_CELLS};
use crate::ground::Ground;

/// Contents that are not in use are dropped beyond this. The GPU holds as much again.
const BUDGET_BYTES: usize = 128 << 20;
/// How far outside the view a house's shadow is taken to start.
const SHADOW_M: f64 = 25.0;
/// Children take their own shape by the time that their parent's error is this many times the allowed one.
const MORPHED_EXCESS: f64 = 1.3;
/// West, south, east and north.
const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y];

pub struct Drawn {
    pub content: Arc<Content>,
    pub in_view: bool,
    /// How far its patch is drawn toward its parent's, from 0 to 1, so that it does not appear with a jump.
    pub morph: f32,
    /// For each side, every how many of the patch's vertices the neighbour there has one.
    pub stitch: [u32; 4],
    /// For each side, how far a skirt must hang to close any gap.
    pub skirts_m: [f32; 4],
}

/// Nodes that cover the whole terrain once. Those outside the view are coarse, and may be out of date.
#[derive(Default)]
pub struct Selection {
    pub nodes: Vec<Drawn>,
    /// Whether all in view is within the allowed error.
    pub is_complete: bool,
    pub cached_bytes: usize,
}

#[derive(Default)]
pub struct Streamer {
    /// While set, nodes that only cast shadows into the view are left out of date. They can cost a drag more than all that it shows.
    pub defers_shadows: bool,
    /// With the round in which each was last used.
    cache: FxHashMap<Node, (Arc<Content>, u64)>,
    round: u64,
    bytes: usize,
}

#[derive(Default)]
struct Walk {
    drawn: Vec<Drawn>,
    stale: Vec<Node>,
    /// Nodes whose children are needed, with their distance.
    to_split: Vec<(f64, Node)>,
}

impl Streamer {
    /// Builds until the view is complete, or `has_time` says no. Either way, all that is in view shows
    /// `ground`: an edit never appears in some tiles before others.
    pub fn select(
        &mut self,
        ground: &Ground,
        view: &View,
        max_error_px: f64,
        has_time: impl Fn() -> bool,
    ) -> Selection {
        let root = ground.layout().root();
        if self.cache.is_empty() {
            self.build(ground, vec![root]);
        }
        let mut splits_at_once = rayon::current_num_threads();
        loop {
            self.round += 1;
            let mut walk = Walk::default();
            self.visit(ground, view, max_error_px, root, 0.0, &mut walk);
            if !walk.to_split.is_empty() && has_time() {
                walk.to_split.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
                let children =
                    walk.to_split.iter().take(splits_at_once).flat_map(|(_, node)| ground.layout().children(*node));
                self.build(ground, children.filter(|child| !self.cache.contains_key(child)).collect());
                // A walk costs in proportion to the nodes drawn, so a large view needs larger steps.
                splits_at_once = splits_at_once.max(walk.drawn.len() / 64);
            } else if !walk.stale.is_empty() {
                self.build(ground, walk.stale);
            } else {
                self.evict();
                return Selection {
                    nodes: join(ground, view, walk.drawn),
                    is_complete: walk.to_split.is_empty(),
                    cached_bytes: self.bytes,
                };
            }
        }
    }

    fn build(&mut self, ground: &Ground, nodes: Vec<Node>) {
        for content in
            nodes.into_par_iter().with_max_len(1).map(|node| Content::build(ground, node)).collect::<Vec<_>>()
        {
            self.bytes += content.bytes();
            self.bytes -=
                self.cache.insert(content.node, (Arc::new(content), self.round)).map_or(0, |(old, _)| old.bytes());
        }
    }

    fn visit(&mut self, ground: &Ground, view: &View, max_error_px: f64, node: Node, morph: f32, walk: &mut Walk) {
        let (content, used) = self.cache.get_mut(&node).expect("a node is visited only once it is built");
        *used = self.round;
        let (content, bounds) = (content.clone(), ground.bounds(node));
        let (in_view, is_stale) = (view.sees(bounds), content.revision != content::revision(ground, node));
        // An edit seldom changes an error much, so the old one spares rebuilding every ancestor of a tile.
        let holds_features = ground.surfaces.summary(node).is_some();
        let error_m = if is_stale {
            content::least_error(ground, node).max(content.error_m * f64::from(holds_features))
        } else {
            content.error_m
        };
        // What stands just outside the view casts shadows into it, for which less detail will do.
        let matters =
            in_view || holds_features && view.sees(Aabb { min: bounds.min - SHADOW_M, max: bounds.max + SHADOW_M });
        let excess = error_m * view.pixels_per_metre(bounds) / if in_view { max_error_px } else { max_error_px * 8.0 };
        if matters && excess > 1.0 {
            let morph = ((MORPHED_EXCESS - excess) / (MORPHED_EXCESS - 1.0)).max(0.0) as f32;
            if ground.layout().children(node).all(|child| self.cache.contains_key(&child)) {
                return ground
                    .layout()
                    .children(node)
                    .for_each(|child| self.visit(ground, view, max_error_px, child, morph, walk));
            }
            walk.to_split.push((bounds.distance(view.eye), node));
        }
        walk.stale.extend((is_stale && (in_view || matters && !self.defers_shadows)).then_some(node));
        walk.drawn.push(Drawn { content, in_view, morph, stitch: [1; 4], skirts_m: [0.0; 4] });
    }

    fn evict(&mut self) {
        if self.bytes <= BUDGET_BYTES {
            return;
        }
        let mut unused: Vec<(u64, Node)> =
            self.cache.iter().map(|(node, (_, used))| (*used, *node)).filter(|(used, _)| *used < self.round).collect();
        unused.sort_unstable();
        for (_, node) in unused {
            if self.bytes > BUDGET_BYTES / 4 * 3 {
                self.bytes -= self.cache.remove(&node).map_or(0, |(content, _)| content.bytes());
            }
        }
    }
}

/// Finds how each node's edges meet its neighbours', and puts the nearest first, which spares overdraw.
fn join(ground: &Ground, view: &View, mut nodes: Vec<Drawn>) -> Vec<Drawn> {
    nodes.sort_by_cached_key(|drawn| drawn.content.bounds.distance(view.eye).to_bits());
    let places: FxHashMap<Node, usize> =
        nodes.iter().enumerate().map(|(index, drawn)| (drawn.content.node, index)).collect();
    for (index, side) in (0..nodes.len()).flat_map(|index| (0..4).map(move |side| (index, side))) {
        let (node, layout) = (nodes[index].content.node, ground.layout());
        let beyond = node.first_cell().as_ivec2() + SIDES[side] * node.side() as i32;
        if beyond.min_element() < 0 || beyond.as_uvec2().cmpge(layout.cells).any() {
            continue;
        }
        // A finer neighbour is not found here, but finds this node in its own turn.
        let Some(&other) = (node.level..=layout.root().level)
            .find_map(|level| places.get(&Node::containing(beyond.as_uvec2(), level)))
        else {
            continue;
        };
        let (ours, theirs) = (&nodes[index], &nodes[other]);
        // Even where vertices coincide, rounding opens pinholes, and morphing moves edges by up to two pixels.
        let depth = (ours.content.gap_m
            + theirs.content.gap_m
            + 0.05
            + ours.content.bounds.distance(view.eye) * 2.0 / view.focal_px()) as f32;
        if theirs.in_view {
            nodes[index].stitch[side] = (1 << (theirs.content.node.level - node.level)).min(TILE_CELLS);
        }
        for (index, side) in [(index, side), (other, (side + 2) % 4)] {
            nodes[index].skirts_m[side] = nodes[index].skirts_m[side].max(depth);
        }
    }
    nodes
}
