//! Reads heightmaps and house levels off the ground, fusing each tile once however many exports want it.

use std::sync::{Mutex, MutexGuard};

use glam::UVec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Ground, Stance, Tile};
use crate::geom::{Node, Range, Rect};
use crate::scene::FeatureId;
use crate::surfaces::{Building, Kind};
use crate::terrain::Grid;
use crate::{Progress, Result};

pub struct Survey<'a> {
    pub(super) ground: &'a Ground,
    /// The grid of the heightmaps, and how many are still to be read. It may reach beyond the
    /// terrain to the north and east, where the rim is continued.
    pub(super) grid: Grid,
    heightmaps: usize,
    wants_stances: bool,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    seen: FxHashSet<Node>,
    /// For each tile, the heights at its share of the grid's nodes; NaN where the ground is natural.
    samples: FxHashMap<Node, Vec<f32>>,
    under: FxHashMap<FeatureId, Range>,
}

impl<'a> Survey<'a> {
    pub fn new(ground: &'a Ground, grid: Grid, heightmaps: usize, wants_stances: bool) -> Self {
        Self { ground, grid, heightmaps, wants_stances, notes: Mutex::default() }
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().expect("nothing panics while it is held")
    }

    /// Where the grid's nodes are the DEM's own, the DEM node under its first.
    fn offset_in_dem(&self) -> Option<UVec2> {
        let dem = &self.ground.terrain.grid;
        let offset = ((self.grid.origin - dem.origin) / dem.cell_m).round().as_uvec2();
        (self.grid.cell_m == dem.cell_m
            && dem.position(offset) == self.grid.origin
            && (offset + self.grid.nodes).cmple(dem.nodes).all())
        .then_some(offset)
    }

    /// The first of the grid's nodes that a tile samples, and the one after its last.
    pub(super) fn share_of(&self, tile: Node) -> (UVec2, UVec2) {
        let (rect, extent) = (self.ground.layout().rect(tile), self.ground.terrain.extent());
        let index = |at: glam::DVec2| {
            ((at - self.grid.origin) / self.grid.cell_m - 1e-6).ceil().as_uvec2().min(self.grid.nodes)
        };
        (index(rect.min), UVec2::select(rect.max.cmpeq(extent.max), self.grid.nodes, index(rect.max)))
    }

    /// Takes what the exports need from a tile.
    pub fn inspect(&self, tile: &Tile) {
        let layout = self.ground.layout();
        let samples = (self.heightmaps > 0 && self.ground.surfaces.is_shaped(tile.node)).then(|| self.sample(tile));
        let models =
            if self.wants_stances { self.ground.surfaces.models_in(layout.rect(tile.node)) } else { Vec::new() };
        let under: Vec<(FeatureId, Range)> = models
            .into_iter()
            .filter_map(|model| model.as_building())
            .map(|building| (building.feature, tile.heights_under(layout, &building.outline)))
            .collect();
        let mut notes = self.notes();
        notes.seen.insert(tile.node);
        notes.samples.extend(samples.map(|samples| (tile.node, samples)));
        for (id, range) in under {
            notes.under.entry(id).and_modify(|all| *all = all.union(range)).or_insert(range);
        }
    }

    fn sample(&self, tile: &Tile) -> Vec<f32> {
        let (layout, (first, end), offset) = (self.ground.layout(), self.share_of(tile.node), self.offset_in_dem());
        let height = |node: UVec2| {
            if let Some(offset) = offset {
                let own = ((node + offset) << layout.division) - tile.node.first_cell();
                return if tile.is_natural(own) {
                    f32::NAN
                } else {
                    tile.mesh.vertices[tile.node_vertex(own)].z as f32
                };
            }
            let (face, height) = tile.face_at(layout, layout.extent().clamp(self.grid.position(node)));
            let is_natural =
                face.kind == Kind::Terrain && face.corners.iter().all(|&vertex| tile.lifts[vertex as usize] == 0.0);
            if is_natural { f32::NAN } else { height as f32 }
        };
        let mut samples = Vec::with_capacity((end - first).element_product() as usize);
        (first.y..end.y).for_each(|y| samples.extend((first.x..end.x).map(|x| height(UVec2::new(x, y)))));
        samples
    }

    fn visit(&self, mut tiles: Vec<Node>, progress: &Progress) -> Result<()> {
        let notes = self.notes();
        tiles.retain(|tile| !notes.seen.contains(tile));
        drop(notes);
        tiles.into_par_iter().try_for_each(|tile| progress.advance(0).map(|()| self.inspect(&self.ground.fuse(tile))))
    }

    /// Hands over the heightmap from the north, in bands of `rows` rows. A void that no feature touches is NaN
    /// if `mark_voids` is set, and filled otherwise.
    pub fn read_heightmap(
        &mut self,
        rows: u32,
        mark_voids: bool,
        progress: &Progress,
        mut take: impl FnMut(&mut [f32]) -> Result<()>,
    ) -> Result<()> {
        let (grid, ground, offset) = (self.grid, self.ground, self.offset_in_dem());
        let (terrain, width) = (&ground.terrain, grid.nodes.x as usize);
        progress.begin("Writing the heightmap", grid.nodes.y as usize);
        let mut band = Vec::new();
        for end in (1..=grid.nodes.y).rev().step_by(rows as usize) {
            let first = end.saturating_sub(rows);
            band.resize((end - first) as usize * width, 0.0);
            band.par_chunks_mut(width).zip((first..end).into_par_iter().rev()).for_each(|(row, y)| {
                for (x, z) in (0..).zip(row) {
                    let node = UVec2::new(x, y);
                    let dem_node =
                        offset.map_or_else(|| terrain.grid.nearest(grid.position(node)), |offset| node + offset);
                    *z = match offset {
                        _ if mark_voids && terrain.is_void(dem_node) => f32::NAN,
                        Some(_) => terrain.node_height(dem_node),
                        None => terrain.height(grid.position(node)) as f32,
                    };
                }
            });
            let rect = Rect {
                min: terrain.extent().clamp(grid.position(UVec2::new(0, first))),
                max: grid.position(UVec2::new(grid.nodes.x, end) - 1),
            };
            let tiles: Vec<Node> =
                ground.layout().nodes_in(rect.grown(1e-3), 0).filter(|&tile| ground.surfaces.is_shaped(tile)).collect();
            self.visit(tiles.clone(), progress)?;
            let mut notes = self.notes();
            for tile in tiles {
                let (from, to) = self.share_of(tile);
                for y in from.y.max(first)..to.y.min(end) {
                    let samples =
                        &notes.samples[&tile][((y - from.y) * (to.x - from.x)) as usize..][..(to.x - from.x) as usize];
                    let row = &mut band[(end - 1 - y) as usize * width + from.x as usize..];
                    row.iter_mut()
                        .zip(samples)
                        .filter(|(_, sample)| !sample.is_nan())
                        .for_each(|(z, sample)| *z = *sample);
                }
                if self.heightmaps == 1 && from.y >= first {
                    notes.samples.remove(&tile);
                }
            }
            drop(notes);
            take(&mut band)?;
            progress.advance((end - first) as usize)?;
        }
        self.heightmaps -= 1;
        Ok(())
    }

    pub fn stances(&self, buildings: &[&Building], progress: &Progress) -> Result<FxHashMap<FeatureId, Stance>> {
        progress.begin("Fitting the houses", 0);
        let mut tiles: Vec<Node> =
            buildings.iter().flat_map(|building| self.ground.layout().nodes_in(building.outline.bounds, 0)).collect();
        tiles.sort_unstable();
        tiles.dedup();
        self.visit(tiles, progress)?;
        let notes = self.notes();
        let stance = |building: &Building| {
            Stance::on(building, notes.under.get(&building.feature).copied().unwrap_or(Range::EMPTY))
        };
        Ok(buildings.iter().map(|building| (building.feature, stance(building))).collect())
    }
}
