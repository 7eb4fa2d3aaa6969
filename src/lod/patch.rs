//! A node's ground as a regular grid of 32 x 32 cells.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, Vec2};
use rayon::prelude::*;

use crate::geom::{Layout, Node, TILE_CELLS, plane};
use crate::ground::Ground;

pub const PATCH_SIDE: usize = TILE_CELLS as usize + 1;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Sample {
    /// Above the patch's datum.
    pub height: f32,
    /// Above the natural ground.
    pub lift: f32,
    pub gradient: Vec2,
}

pub struct Patch {
    /// Row by row from the south. Those past the terrain's rim lie on it.
    pub samples: Vec<Sample>,
    pub datum: f64,
    /// The distance between samples.
    pub step_m: DVec2,
    /// Where the ground ends, in steps.
    pub limit: DVec2,
    pub paint: Option<Vec<[u8; 4]>>,
}

fn positions(layout: &Layout, node: Node) -> impl Iterator<Item = UVec2> {
    let (first, cells) = (node.first_cell(), layout.cells_of(node));
    (0..PATCH_SIDE.pow(2) as u32)
        .map(move |i| first + (UVec2::new(i % PATCH_SIDE as u32, i / PATCH_SIDE as u32) << node.level).min(cells))
}

impl Patch {
    pub fn natural(ground: &Ground, node: Node) -> Self {
        let (terrain, stride) = (&ground.terrain, 1 << node.level);
        let datum = terrain.relief(node).heights.low;
        let sample = |at: UVec2| Sample {
            height: (terrain.height_in_cells(at.as_dvec2()) - datum) as f32,
            lift: 0.0,
            gradient: terrain.gradient(at.as_dvec2(), stride).as_vec2(),
        };
        Self {
            samples: positions(&terrain.layout, node).map(sample).collect(),
            datum,
            step_m: terrain.layout.cell_m * f64::from(stride),
            limit: terrain.layout.cells_of(node).as_dvec2() / f64::from(stride),
            paint: ground.surfaces.is_shaped(node).then(|| super::paint::paint(ground, node)),
        }
    }

    /// Moves the samples onto the finished ground, and returns the farthest that any of its vertices then lies above or below.
    pub fn follow_features(&mut self, ground: &Ground, node: Node) -> f64 {
        let (layout, side) = (ground.layout(), 1 << node.level);
        let first = Node::containing(node.first_cell(), 0);
        let tiles =
            (0..side * side).into_par_iter().map(|i| Node { x: first.x + i % side, y: first.y + i / side, ..first });
        let tiles: Vec<_> = tiles.map(|tile| ground.surfaces.is_shaped(tile).then(|| ground.tile(tile))).collect();
        let last_cell = node.first_cell() + layout.cells_of(node) - 1;
        for (sample, at) in self.samples.iter_mut().zip(positions(layout, node)) {
            let owner = Node::containing(at.min(last_cell), 0);
            if let Some(tile) = &tiles[((owner.y - first.y) * side + owner.x - first.x) as usize] {
                sample.lift = tile.lifts[tile.node_vertex(at - owner.first_cell())];
                sample.height += sample.lift;
            }
        }
        for (x, y) in (0..PATCH_SIDE).flat_map(|y| (0..PATCH_SIDE).map(move |x| (x, y))) {
            let rise = |at: usize, lift: &dyn Fn(usize) -> f32| {
                let (before, after) = (at.saturating_sub(1), (at + 1).min(PATCH_SIDE - 1));
                (lift(after) - lift(before)) / (after - before) as f32
            };
            let rises = Vec2::new(
                rise(x, &|x| self.samples[y * PATCH_SIDE + x].lift),
                rise(y, &|y| self.samples[y * PATCH_SIDE + x].lift),
            );
            self.samples[y * PATCH_SIDE + x].gradient += rises / self.step_m.as_vec2();
        }
        let corner = layout.rect(node).min;
        let vertices = tiles.iter().flatten().flat_map(|tile| &tile.mesh.vertices);
        vertices.map(|vertex| (vertex.z - self.height(vertex.truncate() - corner)).abs()).fold(0.0, f64::max)
    }

    /// The patch's own height, at a point measured from its south-west corner.
    pub fn height(&self, offset_m: DVec2) -> f64 {
        let at = offset_m / self.step_m;
        let cell = at.as_uvec2().min(self.limit.ceil().as_uvec2() - 1);
        let first = cell.y as usize * PATCH_SIDE + cell.x as usize;
        let corners = [0, 1, PATCH_SIDE, PATCH_SIDE + 1].map(|step| f64::from(self.samples[first + step].height));
        self.datum
            + plane::cell_surface(corners, (at - cell.as_dvec2()) / (self.limit - cell.as_dvec2()).min(DVec2::ONE))
    }
}
