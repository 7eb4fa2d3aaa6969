//! The natural ground: a north-up grid of heights in true metres, and the ways to make one.

mod crs;
mod grid;
mod hills;
mod raster;
mod relief;
mod resample;
mod sculpt;
mod voids;

use std::sync::Arc;

use glam::{DVec2, UVec2};
use rayon::prelude::*;

pub use crs::{Crs, Transform};
pub use grid::Grid;
pub use hills::hills;
pub use raster::{GeoKeys, Raster};
pub use relief::Relief;
pub use resample::{Target, regrid};
pub use sculpt::{Brush, Sculpt, Stroke};

use crate::Result;
use crate::error::ensure;
use crate::geom::{Layout, Node, Range, Rect, TILE_CELLS, plane};

/// Immutable once made. Each cell is two triangles, as [`plane::cell_surface`] defines them.
#[derive(Clone)]
pub struct Terrain {
    pub grid: Grid,
    pub layout: Layout,
    pub crs: Option<Crs>,
    /// The DEM's own description of its CRS, where it was kept, to be written back unchanged.
    pub geo_keys: Option<GeoKeys>,
    /// Row by row from the south, with voids filled.
    heights: Arc<Vec<f32>>,
    /// What strokes have made of them.
    sculpt: Sculpt,
    /// One bit for each node; empty if there are no voids.
    voids: Arc<Vec<u64>>,
    relief: relief::Pyramid,
    dem_cells_per_cell: f64,
}

impl Terrain {
    /// Takes heights row by row from the south, with NaN for voids.
    pub fn new(grid: Grid, mut heights: Vec<f32>, crs: Option<Crs>) -> Result<Self> {
        assert_eq!(heights.len(), grid.count());
        let mask = |nodes: &[f32]| nodes.iter().enumerate().fold(0, |bits, (i, z)| bits | u64::from(z.is_nan()) << i);
        let mut voids = Vec::new();
        if heights.par_chunks(4096).any(|nodes| nodes.iter().fold(false, |any, z| any | z.is_nan())) {
            ensure!(heights.iter().any(|z| !z.is_nan()), "holds no heights: every sample in the area is a void");
            voids = heights.par_chunks(64).map(mask).collect();
            voids::fill(&mut heights, grid.nodes);
        }
        let layout = Layout::new(grid.origin, grid.cell_m, grid.nodes - 1);
        let relief = relief::Pyramid::new(&heights, grid.nodes);
        Ok(Self {
            grid,
            layout,
            crs,
            geo_keys: None,
            heights: Arc::new(heights),
            sculpt: Sculpt::default(),
            voids: Arc::new(voids),
            relief,
            dem_cells_per_cell: 0.5f64.powi(layout.division as i32),
        })
    }

    /// Builds a terrain without a CRS from a function of the world position.
    pub fn from_fn(grid: Grid, height: impl Fn(DVec2) -> f64 + Sync) -> Result<Self> {
        let mut heights = crate::memory::zeroed(grid.count())?;
        heights.par_chunks_mut(grid.nodes.x as usize).enumerate().for_each(|(y, row)| {
            row.iter_mut().zip(0..).for_each(|(z, x)| *z = height(grid.position(UVec2::new(x, y as u32))) as f32);
        });
        Self::new(grid, heights, None)
    }

    /// The same DEM under other strokes, and where that changes the ground or its slope.
    pub fn with_sculpt(&self, sculpt: Sculpt) -> (Self, Vec<Rect>) {
        let blocks = sculpt.differences(&self.sculpt);
        let spans: Vec<[UVec2; 2]> =
            blocks.into_iter().map(|first| [first.saturating_sub(UVec2::splat(2)), first + TILE_CELLS + 1]).collect();
        let mut terrain = Self { sculpt, ..self.clone() };
        terrain.relief = self.relief.revised(&spans, self.grid.nodes, |node| terrain.node_height(node));
        (terrain, spans.into_iter().map(|span| Rect::of(span.map(|node| self.grid.position(node)))).collect())
    }

    pub fn extent(&self) -> Rect {
        self.layout.extent()
    }

    /// A DEM node's height, filled in if it is a void.
    #[inline]
    pub fn node_height(&self, node: UVec2) -> f32 {
        let sculpted = if self.sculpt.is_empty() { None } else { self.sculpt.get(node) };
        sculpted.unwrap_or(self.heights[self.grid.index(node)])
    }

    /// A void stops being one when a stroke moves it.
    pub fn is_void(&self, node: UVec2) -> bool {
        self.is_void_at(self.grid.index(node)) && self.node_height(node) == self.heights[self.grid.index(node)]
    }

    /// The range of the DEM's own heights, and the number of its voids.
    pub fn statistics(&self) -> (Range, usize) {
        statistics(&self.heights, |index| self.is_void_at(index))
    }

    fn is_void_at(&self, index: usize) -> bool {
        self.voids.get(index / 64).is_some_and(|bits| bits >> (index % 64) & 1 == 1)
    }

    pub fn has_voids(&self) -> bool {
        !self.voids.is_empty()
    }

    /// The height at a world position. Beyond the rim it is that of the nearest point on it.
    #[inline]
    pub fn height(&self, world: DVec2) -> f64 {
        self.height_in_cells(self.layout.in_cells(world))
    }

    /// The height at a position in the layout's cells; exactly the DEM's value at its nodes.
    #[inline]
    pub fn height_in_cells(&self, cells: DVec2) -> f64 {
        let last = self.grid.nodes - 1;
        let at = (cells * self.dem_cells_per_cell).clamp(DVec2::ZERO, last.as_dvec2());
        let cell = at.as_uvec2().min(last - 1);
        let corners = if self.sculpt.is_empty() {
            let (width, heights) = (self.grid.nodes.x as usize, &self.heights[self.grid.index(cell)..]);
            [heights[0].into(), heights[1].into(), heights[width].into(), heights[width + 1].into()]
        } else {
            self.sculpted_corners(cell)
        };
        plane::cell_surface(corners, at - cell.as_dvec2())
    }

    #[inline(never)]
    fn sculpted_corners(&self, cell: UVec2) -> [f64; 4] {
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| self.node_height(cell + step).into())
    }

    /// The heights at a tile's grid nodes, row by row from the south.
    pub fn heights_of(&self, tile: Node) -> Vec<f64> {
        let (first, cells) = (tile.first_cell(), self.layout.cells_of(tile));
        let mut heights = Vec::with_capacity((cells + 1).element_product() as usize);
        for start in (0..=cells.y).map(|y| first + UVec2::new(0, y)) {
            if self.layout.division == 0 && self.sculpt.is_empty() {
                heights
                    .extend(self.heights[self.grid.index(start)..][..=cells.x as usize].iter().map(|&z| f64::from(z)));
            } else {
                heights.extend((0..=cells.x).map(|x| self.height_in_cells((start + UVec2::new(x, 0)).as_dvec2())));
            }
        }
        heights
    }

    /// The slope east and north, averaged over `span` cells or one DEM cell either way.
    pub fn gradient(&self, cells: DVec2, span: u32) -> DVec2 {
        let reach = f64::from(span.max(1 << self.layout.division));
        let (low, high) = ((cells - reach).max(DVec2::ZERO), (cells + reach).min(self.layout.cells.as_dvec2()));
        let rise = |from: DVec2, to: DVec2| self.height_in_cells(to) - self.height_in_cells(from);
        DVec2::new(rise(cells.with_x(low.x), cells.with_x(high.x)), rise(cells.with_y(low.y), cells.with_y(high.y)))
            / ((high - low) * self.layout.cell_m)
    }

    /// That of the node's [`Relief`], without measuring a node that is finer than the DEM.
    pub fn revision(&self, node: Node) -> u64 {
        let square = Node::containing(node.first_cell(), node.level.max(self.layout.division));
        self.relief.get(square.level - self.layout.division, square.x, square.y).revision
    }

    pub fn relief(&self, node: Node) -> Relief {
        if let Some(level) = node.level.checked_sub(self.layout.division) {
            return self.relief.get(level, node.x, node.y);
        }
        Relief { heights: self.heights_in(node.first_cell(), node.side()), error_m: 0.0, revision: self.revision(node) }
    }

    /// The range of heights in a square of the layout's cells, whose side is a power of two that divides `first`.
    pub fn heights_in(&self, first: UVec2, side: u32) -> Range {
        // The extremes lie at the square's corners or at the DEM nodes in it.
        let (size, step) =
            ((self.layout.cells - first).min(UVec2::splat(side)), side.min(1 << self.layout.division) as usize);
        let points = (0..=size.y).step_by(step).flat_map(|y| (0..=size.x).step_by(step).map(move |x| UVec2::new(x, y)));
        Range::of(points.map(|at| self.height_in_cells((first + at).as_dvec2())))
    }
}

/// The range of some heights and the number of voids among them, which are NaN or named by `is_void`.
pub fn statistics(heights: &[f32], is_void: impl Fn(usize) -> bool + Sync) -> (Range, usize) {
    let add = |(range, voids): (Range, usize), (index, &z): (usize, &f32)| match z.is_nan() || is_void(index) {
        true => (range, voids + 1),
        false => (range.with(f64::from(z)), voids),
    };
    heights
        .par_iter()
        .enumerate()
        .fold(|| (Range::EMPTY, 0), add)
        .reduce(|| (Range::EMPTY, 0), |a, b| (a.0.union(b.0), a.1 + b.1))
}
