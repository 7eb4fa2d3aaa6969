//! One tile of the finished ground.

use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2};

use crate::geom::{Layout, Node, Rect, plane};
use crate::scene::FeatureId;
use crate::surfaces::{Kind, Shape};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    /// Anticlockwise from above; for a wall, from the lower side.
    pub corners: [u32; 3],
    pub kind: Kind,
    /// The owner of a road, junction or pad face; otherwise zero.
    pub feature: FeatureId,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<DVec3>,
    pub faces: Vec<Face>,
}

impl Mesh {
    #[inline]
    pub fn triangle(&self, face: &Face) -> [DVec3; 3] {
        let [a, b, c] = face.corners;
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }
}

#[derive(Debug, PartialEq)]
pub struct Tile {
    pub node: Node,
    pub cells: UVec2,
    /// Faces come cell by cell, a column at a time, and then the walls.
    pub mesh: Mesh,
    /// How far each vertex lies above the natural ground.
    pub lifts: Vec<f32>,
    /// The feature that each vertex belongs to, or whose slope moved it.
    pub(super) movers: Vec<FeatureId>,
    /// The pieces of road that overlap it, and for each paved face of the floor, which of them owns it.
    pub pavements: Vec<Arc<Shape>>,
    pub pavement_of_face: Vec<u32>,
    /// Each cell's first face, and after them the first wall.
    pub(super) cell_starts: Vec<u32>,
    /// The vertex at each grid node, row by row. On a wall it is that of the feature.
    pub(super) node_vertices: Vec<u32>,
    /// For each grid node, whether it lies in or on a feature.
    pub(super) node_is_owned: Vec<bool>,
}

impl Tile {
    /// The faces that are not walls.
    pub fn floor(&self) -> &[Face] {
        &self.mesh.faces[..self.cell_starts[self.cell_starts.len() - 1] as usize]
    }

    pub fn walls(&self) -> &[Face] {
        &self.mesh.faces[self.floor().len()..]
    }

    pub fn faces_of_cell(&self, cell: UVec2) -> &[Face] {
        let index = (cell.x * self.cells.y + cell.y) as usize;
        &self.mesh.faces[self.cell_starts[index] as usize..self.cell_starts[index + 1] as usize]
    }

    fn node_index(&self, node: UVec2) -> usize {
        (node.y * (self.cells.x + 1) + node.x) as usize
    }

    pub fn node_vertex(&self, node: UVec2) -> usize {
        self.node_vertices[self.node_index(node)] as usize
    }

    /// Whether no feature covers or moves a grid node.
    pub fn is_natural(&self, node: UVec2) -> bool {
        !self.node_is_owned[self.node_index(node)] && self.lifts[self.node_vertex(node)] == 0.0
    }

    /// The tile's own cell under a point, or the nearest one.
    fn cell_at(&self, layout: &Layout, point: DVec2) -> UVec2 {
        layout.cell_at(point).saturating_sub(self.node.first_cell()).min(self.cells - 1)
    }

    /// The floor faces of the cells that a rectangle overlaps.
    pub fn faces_in(&self, layout: &Layout, rect: Rect) -> impl Iterator<Item = &Face> {
        let (first, last) = (self.cell_at(layout, rect.min), self.cell_at(layout, rect.max));
        (first.x..=last.x).flat_map(move |x| (first.y..=last.y).flat_map(move |y| self.faces_of_cell(UVec2::new(x, y))))
    }

    /// The face that a point lies deepest in, and the height there.
    pub fn face_at(&self, layout: &Layout, point: DVec2) -> (Face, f64) {
        // A sliver too thin to measure gives NaN, which `max` turns into the lowest depth.
        let depth = |face: &Face| plane::barycentric(self.mesh.triangle(face), point).min_element().max(f64::MIN);
        let faces = self.faces_of_cell(self.cell_at(layout, point)).iter().map(|face| (face, depth(face)));
        let face = faces.max_by(|a, b| a.1.total_cmp(&b.1)).expect("every cell has faces").0;
        (*face, plane::height_on(self.mesh.triangle(face), point))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<DVec3>() * self.mesh.vertices.capacity()
            + size_of::<Face>() * self.mesh.faces.capacity()
            + 4 * (2 * self.lifts.capacity()
                + self.pavement_of_face.capacity()
                + self.cell_starts.len()
                + self.node_vertices.len())
    }
}
