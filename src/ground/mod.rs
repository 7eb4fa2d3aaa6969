//! The finished ground: the terrain with every shape cut into it, as one closed surface.
//!
//! It is built a tile at a time, on demand. A tile depends only on the terrain and the shapes that
//! reach it, and two tiles compute the vertices on their common border from the same numbers.

mod cache;
mod fuse;
mod ledger;
mod lines;
mod overlays;
mod plan;
mod query;
mod simplify;
mod slopes;
mod survey;
mod tile;
mod volumes;
mod whole;

use std::sync::Arc;

pub use ledger::Ledger;
pub use lines::open_edges;
pub use overlays::{Ceilings, Cover};
pub use query::Stance;
pub use survey::Survey;
pub use tile::{Face, Mesh, Tile};
pub use volumes::Volumes;

use crate::geom::{Layout, Node};
use crate::scene::Scene;
use crate::surfaces::{Solver, Summary, Surfaces};
use crate::terrain::Terrain;

pub type Revision = [u64; 2];

/// An immutable snapshot, cheap to clone and safe to use from any thread.
#[derive(Clone)]
pub struct Ground {
    pub terrain: Arc<Terrain>,
    pub surfaces: Surfaces,
    cache: Arc<cache::TileCache>,
}

impl Ground {
    /// The terrain with nothing on it.
    pub fn bare(terrain: Arc<Terrain>) -> Self {
        Self { terrain, surfaces: Surfaces::default(), cache: Arc::default() }
    }

    /// The same terrain, strokes included, without the features.
    pub fn natural(&self) -> Self {
        Self::bare(self.terrain.clone())
    }

    /// The ground of another scene on the same DEM. Tiles that the differences leave alone are shared.
    pub fn solved(&self, solver: &mut Solver, scene: &Scene) -> Self {
        let surfaces = solver.solve(scene);
        Self { terrain: solver.terrain().clone(), surfaces, cache: self.cache.clone() }
    }

    /// Differs whenever the natural ground of a node does, or `part` of its summary.
    pub fn revision(&self, node: Node, part: impl Fn(&Summary) -> u64) -> Revision {
        [self.terrain.revision(node), self.surfaces.summary(node).map_or(0, part)]
    }

    pub fn layout(&self) -> &Layout {
        &self.terrain.layout
    }

    pub fn tile(&self, node: Node) -> Arc<Tile> {
        let revision = self.revision(node, |summary| if summary.shaped { summary.ground_revision } else { 0 });
        self.cache.get_or_build(node, revision, || self.fuse(node))
    }

    /// Builds a tile without keeping it, for work that passes over each once.
    pub fn fuse(&self, node: Node) -> Tile {
        fuse::fuse(&self.terrain, node, &self.surfaces.shapes_near(self.layout().rect(node)))
    }

    /// The tiles that some shape reaches, row by row from the south.
    pub fn shaped_tiles(&self) -> Vec<Node> {
        let mut nodes = vec![self.layout().root()];
        nodes.retain(|&node| self.surfaces.is_shaped(node));
        while nodes.first().is_some_and(|node| node.level > 0) {
            nodes = nodes
                .into_iter()
                .flat_map(|node| self.layout().children(node))
                .filter(|&node| self.surfaces.is_shaped(node))
                .collect();
        }
        nodes.sort_unstable();
        nodes
    }
}
