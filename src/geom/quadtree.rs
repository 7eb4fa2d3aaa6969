//! The quadtree's addresses, and where its cells lie in the world.

use glam::{DVec2, I64Vec2, UVec2};

use super::Rect;
use super::lattice::CELL_STEPS;

/// Cells along the side of a tile, the quadtree's leaf.
pub const TILE_CELLS: u32 = 32;

/// A square of `2^level` tiles a side. Level 0 is a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node {
    pub level: u32,
    pub y: u32,
    pub x: u32,
}

impl Node {
    pub fn containing(cell: UVec2, level: u32) -> Self {
        let at = (cell / TILE_CELLS) >> level;
        Self { level, x: at.x, y: at.y }
    }

    /// Its side in cells.
    pub fn side(self) -> u32 {
        TILE_CELLS << self.level
    }

    pub fn first_cell(self) -> UVec2 {
        UVec2::new(self.x, self.y) * self.side()
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, x: self.x / 2, y: self.y / 2 }
    }
}

/// The grid that features are cut into: the DEM's own, with coarse cells divided evenly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// The south-west corner.
    pub origin: DVec2,
    pub cell_m: DVec2,
    pub cells: UVec2,
    /// A DEM cell is `2^division` of these cells a side.
    pub division: u32,
}

impl Layout {
    /// The widest cell in which slopes and junctions keep their shape.
    const MAX_CELL_M: f64 = 4.0;

    pub fn new(origin: DVec2, dem_cell_m: DVec2, dem_cells: UVec2) -> Self {
        let division = (dem_cell_m.max_element() / Self::MAX_CELL_M).log2().ceil().max(0.0) as u32;
        Self { origin, cell_m: dem_cell_m / f64::from(1 << division), cells: dem_cells << division, division }
    }

    pub fn root(&self) -> Node {
        let tiles = self.cells.max_element().div_ceil(TILE_CELLS);
        Node { level: tiles.next_power_of_two().ilog2().max(self.division), x: 0, y: 0 }
    }

    /// The children that hold some ground.
    pub fn children(&self, node: Node) -> impl Iterator<Item = Node> + use<> {
        let cells = self.cells;
        (0..if node.level > 0 { 4 } else { 0 })
            .map(move |i| Node { level: node.level - 1, x: node.x * 2 + i % 2, y: node.y * 2 + i / 2 })
            .filter(move |child| child.first_cell().cmplt(cells).all())
    }

    /// How many of a node's cells hold ground, along each axis.
    pub fn cells_of(&self, node: Node) -> UVec2 {
        (self.cells - node.first_cell()).min(UVec2::splat(node.side()))
    }

    /// The world position of a point given in cells.
    #[inline]
    pub fn world(&self, cells: DVec2) -> DVec2 {
        self.origin + cells * self.cell_m
    }

    #[inline]
    pub fn in_cells(&self, world: DVec2) -> DVec2 {
        (world - self.origin) / self.cell_m
    }

    pub fn on_lattice(&self, world: DVec2) -> I64Vec2 {
        (self.in_cells(world) * f64::from(CELL_STEPS)).round().as_i64vec2()
    }

    /// The cell under a point, or the nearest one.
    pub fn cell_at(&self, world: DVec2) -> UVec2 {
        self.in_cells(world).as_uvec2().min(self.cells - 1)
    }

    pub fn tile_at(&self, world: DVec2) -> Node {
        Node::containing(self.cell_at(world), 0)
    }

    pub fn extent(&self) -> Rect {
        Rect { min: self.origin, max: self.world(self.cells.as_dvec2()) }
    }

    pub fn rect(&self, node: Node) -> Rect {
        let first = node.first_cell();
        Rect { min: self.world(first.as_dvec2()), max: self.world((first + self.cells_of(node)).as_dvec2()) }
    }

    /// The nodes of a level that a rectangle overlaps, row by row from the south.
    pub fn nodes_in(&self, rect: Rect, level: u32) -> impl Iterator<Item = Node> + use<> {
        let [first, last] = [rect.min, rect.max].map(|corner| Node::containing(self.cell_at(corner), level));
        let end = if rect.overlaps(self.extent()) { last.y + 1 } else { 0 };
        (first.y..end).flat_map(move |y| (first.x..=last.x).map(move |x| Node { level, x, y }))
    }
}
