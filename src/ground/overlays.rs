//! What goes with a heightmap: where its roads, pads and slopes are, and how low it must be to stay under the roads.
//!
//! Samples are counted as files count them, row by row from the north.

use glam::{DVec2, DVec3, UVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Ground, Survey};
use crate::geom::{Node, Range, Rect, plane, ring_edges};
use crate::scene::Structure;
use crate::surfaces::{Kind, Model};
use crate::terrain::Grid;
use crate::{Progress, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    Road,
    Pad,
    /// Terrain that a cutting or an embankment has moved.
    Slope,
}

fn index_from_north(grid: &Grid, node: UVec2) -> usize {
    grid.index(node.with_y(grid.nodes.y - 1 - node.y))
}

fn tiles_under(ground: &Ground, grid: &Grid) -> Vec<Node> {
    let reach = grid.extent().grown(grid.cell_m.max_element());
    ground.shaped_tiles().into_iter().filter(|&tile| ground.layout().rect(tile).overlaps(reach)).collect()
}

impl Survey<'_> {
    /// What covers each sample, if anything does.
    pub fn covers(&self, progress: &Progress) -> Result<Vec<Option<Cover>>> {
        /// Less than this cannot be seen.
        const MOVED_M: f32 = 0.05;
        let (ground, grid) = (self.ground, self.grid);
        let (mut covers, tiles) = (vec![None; grid.count()], tiles_under(ground, &grid));
        progress.begin("Drawing the masks", tiles.len());
        for batch in tiles.chunks(256) {
            let found = batch.par_iter().flat_map_iter(|&node| {
                let (tile, (first, end)) = (ground.fuse(node), self.share_of(node));
                let nodes = (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| UVec2::new(x, y)));
                nodes.filter_map(move |node| {
                    let at =
                        Some(grid.position(node)).filter(|&at| ground.terrain.extent().grown(1e-6).contains(at))?;
                    let (face, height) = tile.face_at(ground.layout(), at);
                    let cover = match face.kind {
                        Kind::Road | Kind::Junction => Cover::Road,
                        Kind::Pad => Cover::Pad,
                        _ => Some(Cover::Slope)
                            .filter(|_| (height - ground.terrain.height(at)).abs() as f32 > MOVED_M)?,
                    };
                    Some((index_from_north(&grid, node), cover))
                })
            });
            found.collect::<Vec<_>>().into_iter().for_each(|(index, cover)| covers[index] = Some(cover));
            progress.advance(batch.len())?;
        }
        Ok(covers)
    }
}

/// The highest that some samples may be, by rising index.
#[derive(Default)]
pub struct Ceilings(Vec<(usize, f32)>);

impl Ceilings {
    /// Enough for 16-bit rounding over a range of 6 km, and to keep the two surfaces from flickering.
    pub const CLEARANCE_M: f64 = 0.05;

    /// Every corner of a cell that a road touches goes beneath it, so it does not matter how an engine splits cells.
    pub fn under_roads(ground: &Ground, grid: Grid, progress: &Progress) -> Result<Self> {
        let tiles = tiles_under(ground, &grid);
        progress.begin("Lowering the heightmap", tiles.len());
        let on_ground = tiles.into_par_iter().map(|node| {
            let tile = ground.fuse(node);
            let faces = tile.floor().iter().filter(|face| face.is_paved());
            progress.advance(1).map(|()| ceilings(&grid, faces.map(|face| tile.mesh.triangle(face))))
        });
        let mut all = on_ground.collect::<Result<Vec<_>>>()?.concat();
        for model in ground.surfaces.models_in(grid.extent()) {
            if let Model::Span(span) = &**model
                && span.structure == Structure::Bridge
            {
                let deck = span.points.array_windows().flat_map(|ends| {
                    let [[a, d], [b, c]] = ends.map(|end| {
                        [-1.0, 1.0].map(|side| end.at + (end.forward.perp() * side * span.half_width_m).extend(0.0))
                    });
                    [[a, b, c], [a, c, d]]
                });
                all.extend(ceilings(&grid, deck));
            }
        }
        all.par_sort_unstable_by_key(|(index, _)| *index);
        Ok(Self(all))
    }

    /// `heights` start at the sample `first`.
    pub fn lower(&self, heights: &mut [f32], first: usize) {
        let end = first + heights.len();
        let within =
            self.0[self.0.partition_point(|(index, _)| *index < first)..].iter().take_while(|(index, _)| *index < end);
        within.for_each(|&(index, ceiling)| heights[index - first] = heights[index - first].min(ceiling));
    }
}

fn ceilings(grid: &Grid, triangles: impl Iterator<Item = [DVec3; 3]>) -> Vec<(usize, f32)> {
    /// The plane of a steeper face, most often a sliver, would dig deep at the far corner of a cell.
    const STEEPEST: f64 = 0.3;
    let mut lowest: FxHashMap<usize, f32> = FxHashMap::default();
    let cell_at = |at: DVec2| ((at - grid.origin) / grid.cell_m).as_uvec2().min(grid.nodes - 2);
    for triangle @ [a, b, c] in triangles {
        let (plan, normal) = (triangle.map(DVec3::truncate), (b - a).cross(c - a));
        let (rise, floor) = (-normal.truncate() / normal.z, Range::of([a.z, b.z, c.z]).low);
        let ceiling = |at: DVec2| if rise.length() <= STEEPEST { a.z + rise.dot(at - plan[0]) } else { floor };
        let (first, last) = (cell_at(Rect::of(plan).min), cell_at(Rect::of(plan).max));
        for cell in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
            // A face that only borders on a cell cannot be pierced by it.
            let rect = Rect { min: grid.position(cell), max: grid.position(cell + 1) }.grown(-1e-6);
            let is_inside = || plane::barycentric(triangle, rect.min).min_element() > 0.0;
            if ring_edges(&plan).any(|edge| plane::segment_touches(edge, rect)) || is_inside() {
                for node in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| cell + step) {
                    let level = lowest.entry(index_from_north(grid, node)).or_insert(f32::INFINITY);
                    *level = level.min((ceiling(grid.position(node)) - Ceilings::CLEARANCE_M) as f32);
                }
            }
        }
    }
    lowest.into_iter().collect()
}
