//! A coarse stand-in for a node's ground, which casts its shadows with a sixteenth of the triangles.
//!
//! It never rises above the ground that is drawn, so ground cannot shadow itself by rounding.

use glam::{DVec2, UVec2, Vec2, Vec3};

use super::{Content, PATCH_SIDE};
use crate::geom::{Layout, TILE_CELLS, plane};
use crate::ground::Tile;
use crate::models::{Material, Vertex};

const STEP: u32 = 4;
const SIDE: u32 = TILE_CELLS / STEP + 1;

/// `tile` is the node's, if it has no patch.
pub fn add_ground(content: &mut Content, tile: Option<&Tile>, layout: &Layout) {
    let (node, origin) = (content.node, content.mesh.origin);
    let cells = layout.cells_of(node);
    let height = |at: UVec2| match (&content.patch, tile) {
        (Some(patch), _) => patch.samples[at.y as usize * PATCH_SIDE + at.x as usize].height.into(),
        (None, Some(tile)) => tile.mesh.vertices[tile.node_vertex(at.min(cells))].z - origin.z,
        (None, None) => 0.0,
    };
    let square = |side: u32| (0..side * side).map(move |i| UVec2::new(i % side, i / side));
    let quarters = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];
    let index = |at: UVec2| at.y * SIDE + at.x;
    let mut drops = [0.0f64; (SIDE * SIDE) as usize];
    for cell in square(SIDE - 1) {
        let corners = quarters.map(|step| height((cell + step) * STEP));
        let above =
            |at: UVec2| plane::cell_surface(corners, at.as_dvec2() / f64::from(STEP)) - height(cell * STEP + at);
        let excess = square(STEP + 1).map(above).fold(0.0, f64::max);
        quarters.map(|step| index(cell + step) as usize).into_iter().for_each(|i| drops[i] = drops[i].max(excess));
    }
    let vertex = |(at, drop): (UVec2, f64)| {
        let offset: DVec2 = ((at * STEP) << node.level).min(cells).as_dvec2() * layout.cell_m;
        let position = offset.extend(height(at * STEP) - drop - content.gap_m - 0.25).as_vec3();
        Vertex::new(position, Vec3::Z, Vec2::ZERO, (Material::Terrain, [0; 3]))
    };
    let vertices: Vec<Vertex> = square(SIDE).zip(drops).map(vertex).collect();
    let mesh = &mut content.mesh;
    let first = mesh.vertices.len() as u32;
    mesh.vertices.extend(vertices);
    for [sw, se, nw, ne] in square(SIDE - 1).map(|cell| quarters.map(|step| first + index(cell + step))) {
        mesh.indices.extend([sw, se, ne, sw, ne, nw]);
    }
}
