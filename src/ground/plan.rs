//! A tile seen from above: its cells triangulated along the shapes' outlines, each triangle with one owner.
//!
//! Walls on a tile's border need the faces beyond it, and those cells take border points from theirs.
//! So the plan covers one cell around the tile, and outlines are cut for two.

use std::sync::Arc;

use glam::{I64Vec2, IVec2};
use rustc_hash::FxHashMap;

use crate::geom::cell::{self, CellMesher, Piece};
use crate::geom::lattice::{self, CELL_STEPS};
use crate::geom::{Layout, Node, Rect, TILE_CELLS};
use crate::surfaces::Shape;

pub const MARGIN: i32 = 2;
const SIDE: i32 = TILE_CELLS as i32 + 2 * MARGIN;

/// An index into the tile's shapes, or [`TERRAIN`]. The lowest that covers a face owns it.
pub type Owner = u32;
pub const TERRAIN: Owner = Owner::MAX;

#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [u32; 3],
    pub owner: Owner,
}

pub struct Plan {
    /// The lattice point from which `points` are measured.
    pub corner: I64Vec2,
    /// The grid nodes, row by row, and then the points of outlines.
    pub points: Vec<IVec2>,
    /// The tile's own triangles, cell by cell, a column at a time.
    pub triangles: Vec<Triangle>,
    pub cell_starts: Vec<u32>,
    /// The triangles of the cells around the tile.
    pub surround: Vec<Triangle>,
}

pub fn node_index(node: IVec2) -> u32 {
    (node.y * (SIDE + 1) + node.x) as u32
}

fn cell_index(cell: IVec2) -> usize {
    (cell.x * SIDE + cell.y) as usize
}

/// Items sorted into numbered bins, keeping their order.
struct Bins<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Bins<T> {
    fn new(bins: usize, entries: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; bins + 2];
        entries.clone().for_each(|(bin, _)| starts[bin + 2] += 1);
        (2..starts.len()).for_each(|bin| starts[bin] += starts[bin - 1]);
        let mut items = vec![T::default(); starts[bins + 1] as usize];
        for (bin, item) in entries {
            items[starts[bin + 1] as usize] = item;
            starts[bin + 1] += 1;
        }
        Self { starts, items }
    }

    fn get(&self, bin: usize) -> &[T] {
        &self.items[self.starts[bin] as usize..self.starts[bin + 1] as usize]
    }
}

/// The outlines, cut at the grid lines.
struct Cuts {
    /// For each column, the pieces in the order of their shapes.
    columns: Bins<(Owner, Piece)>,
    /// For each cell, in its own coordinates: pieces that do not cross, and its neighbours' points on its border.
    pieces: Bins<Piece>,
    border_points: Bins<IVec2>,
}

impl Cuts {
    fn new(layout: &Layout, first_cell: IVec2, shapes: &[&Arc<Shape>]) -> Self {
        let corner = first_cell.as_i64vec2() * i64::from(CELL_STEPS);
        let window =
            Rect { min: layout.world(first_cell.as_dvec2()), max: layout.world((first_cell + SIDE).as_dvec2()) };
        let mut all = Vec::with_capacity(512);
        for (owner, shape) in (0..).zip(shapes).filter(|(_, shape)| shape.bounds.overlaps(window.grown(0.001))) {
            for ring in &shape.rings {
                let mut previous = layout.on_lattice(ring[ring.len() - 1]);
                for next in ring.iter().map(|&point| layout.on_lattice(point)) {
                    lattice::split_segment([previous, next], corner, IVec2::splat(SIDE), |column, piece| {
                        all.push((column, (owner, piece)))
                    });
                    previous = next;
                }
            }
        }
        let in_cells = all.iter().filter_map(|&(column, (_, [a, b]))| {
            let cell = IVec2::new(column as i32, a.y.min(b.y).div_euclid(CELL_STEPS));
            (cell.y >= 0 && a != b).then(|| (cell_index(cell), [a, b].map(|end| end - cell * CELL_STEPS)))
        });
        let cells = (SIDE * SIDE) as usize;
        let tangled = Bins::new(cells, in_cells);
        let mut pieces = Bins { starts: Vec::with_capacity(cells + 1), items: Vec::with_capacity(all.len()) };
        let (mut shared, mut scratch) = (Vec::with_capacity(2 * all.len()), Vec::new());
        for cell in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| IVec2::new(x, y))) {
            pieces.starts.push(pieces.items.len() as u32);
            if tangled.get(cell_index(cell)).is_empty() {
                continue;
            }
            scratch.clear();
            scratch.extend(tangled.get(cell_index(cell)));
            cell::untangle(&mut scratch);
            pieces.items.extend(&scratch);
            for &end in scratch.as_flattened() {
                let step = end.map(|at| i32::from(at == CELL_STEPS) - i32::from(at == 0));
                if step.abs().element_sum() == 1
                    && (cell + step).min_element() >= 0
                    && (cell + step).max_element() < SIDE
                {
                    shared.push((cell_index(cell + step), end - step * CELL_STEPS));
                }
            }
        }
        pieces.starts.push(pieces.items.len() as u32);
        Self {
            columns: Bins::new(SIDE as usize, all.iter().copied()),
            pieces,
            border_points: Bins::new(cells, shared.iter().copied()),
        }
    }

    /// The owner at a third of `tripled`, a point strictly inside a column, by winding numbers along a ray south.
    fn owner(&self, column: i32, tripled: IVec2) -> Owner {
        let (mut current, mut winding) = (TERRAIN, 0);
        for &(owner, [a, b]) in self.columns.get(column as usize) {
            if owner != current && winding != 0 {
                break;
            }
            current = owner;
            let eastward = i32::from(a.x * 3 <= tripled.x) - i32::from(b.x * 3 <= tripled.x);
            if eastward != 0 && lattice::turn(a * 3, b * 3, tripled) * i64::from(eastward) > 0 {
                winding += eastward;
            }
        }
        if winding == 0 { TERRAIN } else { current }
    }
}

impl Plan {
    pub fn new(layout: &Layout, tile: Node, shapes: &[&Arc<Shape>]) -> Self {
        let first_cell = tile.first_cell().as_ivec2() - MARGIN;
        let cuts = Cuts::new(layout, first_cell, shapes);
        let (own_end, low) = (layout.cells_of(tile).as_ivec2() + MARGIN, IVec2::splat(MARGIN - 1).max(-first_cell));
        let high = (own_end + 1).min(layout.cells.as_ivec2() - first_cell);
        let outline_points = cuts.pieces.items.len();
        let mut plan = Self {
            corner: first_cell.as_i64vec2() * i64::from(CELL_STEPS),
            points: Vec::with_capacity(((SIDE + 1) * (SIDE + 1)) as usize + outline_points),
            triangles: Vec::with_capacity(2 * (TILE_CELLS * TILE_CELLS) as usize + 2 * outline_points),
            cell_starts: Vec::with_capacity((TILE_CELLS * TILE_CELLS) as usize + 1),
            surround: Vec::with_capacity(512),
        };
        (0..=SIDE).for_each(|y| plan.points.extend((0..=SIDE).map(|x| IVec2::new(x, y) * CELL_STEPS)));
        let mut indices: FxHashMap<IVec2, u32> =
            FxHashMap::with_capacity_and_hasher(outline_points, Default::default());
        let mut mesher = CellMesher::default();
        for x in low.x..high.x {
            // Up a column, the owner can change only in a cell that holds some outline.
            let mut carried = None;
            for cell in (low.y..high.y).map(|y| IVec2::new(x, y)) {
                let is_own = cell.min_element() >= MARGIN && cell.cmplt(own_end).all();
                if is_own {
                    plan.cell_starts.push(plan.triangles.len() as u32);
                }
                let out = if is_own { &mut plan.triangles } else { &mut plan.surround };
                let (pieces, border_points) =
                    (cuts.pieces.get(cell_index(cell)), cuts.border_points.get(cell_index(cell)));
                let origin = cell * CELL_STEPS;
                if pieces.is_empty() && border_points.is_empty() {
                    let owner = *carried.get_or_insert_with(|| cuts.owner(x, origin * 3 + CELL_STEPS));
                    let (sw, nw) = (node_index(cell), node_index(cell + IVec2::Y));
                    let (se, ne) = (sw + 1, nw + 1);
                    out.extend([Triangle { corners: [sw, se, ne], owner }, Triangle { corners: [sw, ne, nw], owner }]);
                    continue;
                }
                carried = None;
                let mut index = |corner: IVec2| match corner + origin {
                    point if (point.x | point.y) % CELL_STEPS == 0 => node_index(point / CELL_STEPS),
                    point => *indices.entry(point).or_insert_with(|| {
                        plan.points.push(point);
                        plan.points.len() as u32 - 1
                    }),
                };
                for region in mesher.triangulate(pieces, border_points.iter().copied()) {
                    let owner = cuts.owner(x, origin * 3 + region[0].iter().sum::<IVec2>());
                    region
                        .iter()
                        .for_each(|&[a, b, c]| out.push(Triangle { corners: [index(a), index(b), index(c)], owner }));
                }
            }
        }
        plan.cell_starts.push(plan.triangles.len() as u32);
        plan
    }
}
