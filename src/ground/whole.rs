//! The whole ground as one mesh, streamed in parts.
//!
//! A coarse DEM's cells are divided only where features need it. Untouched squares stay whole, and one
//! that borders on smaller ones is a fan round its middle, so that no vertex hangs on an edge.

use glam::{DVec3, IVec2, UVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Face, Ground, Mesh, Tile};
use crate::geom::{Node, Rect, TILE_CELLS};
use crate::surfaces::Kind;
use crate::{Progress, Result};

const QUARTERS: [UVec2; 4] = [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y];

/// A part of the whole mesh. Its faces' corners count all vertices so far, its own and earlier parts'.
pub type Part = Mesh;

impl Ground {
    /// Hands over the ground's parts in order, each as `encode` made it. Encoding runs on all cores, while
    /// `write` takes the parts before. `inspect` sees each tile that is fused on the way.
    pub fn stream_mesh<T: Send>(
        &self,
        progress: &Progress,
        inspect: impl Fn(&Tile) + Sync,
        encode: impl Fn(&Part) -> T + Sync,
        write: impl FnMut(Vec<T>) -> Result<()> + Send,
    ) -> Result<()> {
        self.stream_reshaped(progress, inspect, |part| part, encode, write)
    }

    /// The same, with each part passed through `reshape` first, which must keep the vertices on its border.
    pub(super) fn stream_reshaped<T: Send>(
        &self,
        progress: &Progress,
        inspect: impl Fn(&Tile) + Sync,
        reshape: impl Fn(Mesh) -> Mesh + Sync,
        encode: impl Fn(&Part) -> T + Sync,
        mut write: impl FnMut(Vec<T>) -> Result<()> + Send,
    ) -> Result<()> {
        const BATCH: usize = 64;
        let layout = self.layout();
        let mut nodes = Vec::new();
        layout.nodes_in(layout.extent(), layout.division).for_each(|block| self.collect_parts(block, &mut nodes));
        progress.begin("Building the ground", nodes.len());
        let (mut welder, mut encoded) = (Welder::default(), Vec::new());
        for batch in nodes.chunks(BATCH) {
            let build = |&node: &Node| {
                let mesh = if self.surfaces.is_shaped(node) {
                    self.shaped_part(node, &inspect)
                } else {
                    self.natural_part(node)
                };
                let (mesh, rect) = (reshape(mesh), layout.rect(node));
                let on_border =
                    |vertex: DVec3| vertex.truncate().cmpeq(rect.min).any() || vertex.truncate().cmpeq(rect.max).any();
                (
                    (0..)
                        .zip(&mesh.vertices)
                        .filter(|(_, vertex)| on_border(**vertex))
                        .map(|(i, _)| i)
                        .collect::<Vec<u32>>(),
                    mesh,
                )
            };
            let (written, parts) = rayon::join(|| write(encoded), || batch.par_iter().map(build).collect::<Vec<_>>());
            written?;
            welder.forget_south_of(layout.rect(Node::containing(batch[0].first_cell(), layout.division)));
            let welds: Vec<Weld> =
                parts.iter().map(|(border, mesh)| welder.weld(mesh, border)).collect::<Result<_>>()?;
            encoded = parts.into_par_iter().zip(welds).map(|((_, mesh), weld)| encode(&weld.apply(mesh))).collect();
            progress.advance(batch.len())?;
        }
        write(encoded)
    }

    fn collect_parts(&self, node: Node, parts: &mut Vec<Node>) {
        if node.level > 0 && self.surfaces.is_shaped(node) {
            self.layout().children(node).for_each(|child| self.collect_parts(child, parts));
        } else {
            parts.push(node);
        }
    }

    fn natural_vertex(&self, at: UVec2) -> DVec3 {
        self.layout().world(at.as_dvec2()).extend(self.terrain.height_in_cells(at.as_dvec2()))
    }

    /// A node that no shape reaches, in squares as large as the DEM's cells.
    fn natural_part(&self, node: Node) -> Mesh {
        let (first, side) = (node.first_cell(), node.side().min(1 << self.layout().division));
        let squares = self.layout().cells_of(node) / side;
        let corners = (0..=squares.y).flat_map(|y| (0..=squares.x).map(move |x| first + UVec2::new(x, y) * side));
        let mut mesh = Mesh { vertices: corners.map(|at| self.natural_vertex(at)).collect(), faces: Vec::new() };
        let mut ring = Vec::new();
        for square in (0..squares.y).flat_map(|y| (0..squares.x).map(move |x| UVec2::new(x, y))) {
            let is_outer = side > 1 && (square.min_element() == 0 || (square + 1).cmpeq(squares).any());
            ring.clear();
            for (i, corner) in QUARTERS.map(|step| square + step).into_iter().enumerate() {
                ring.push(corner.y * (squares.x + 1) + corner.x);
                if is_outer {
                    self.hanging_nodes(
                        first + corner * side,
                        first + (square + QUARTERS[(i + 1) % 4]) * side,
                        &mut |at| {
                            ring.push(mesh.vertices.len() as u32);
                            mesh.vertices.push(self.natural_vertex(at));
                        },
                    );
                }
            }
            self.fill_square(&mut mesh, &ring, first + square * side + side / 2);
        }
        mesh
    }

    /// The nodes, in order, that finer ground to the right of an edge has on it.
    fn hanging_nodes(&self, from: UVec2, to: UVec2, found: &mut impl FnMut(UVec2)) {
        let (along, side) = (to.as_ivec2() - from.as_ivec2(), from.chebyshev_distance(to));
        let beyond = from.min(to).as_ivec2() + (-along.perp()).min(IVec2::ZERO);
        let level = (side / TILE_CELLS).max(1).ilog2();
        let inside = beyond.min_element() >= 0 && beyond.as_uvec2().cmplt(self.layout().cells).all();
        if side > 1 && inside && self.surfaces.is_shaped(Node::containing(beyond.as_uvec2(), level)) {
            let middle = (from + to) / 2;
            self.hanging_nodes(from, middle, found);
            found(middle);
            self.hanging_nodes(middle, to, found);
        }
    }

    /// Covers a square of natural ground, whose vertices run anticlockwise from its south-west corner.
    fn fill_square(&self, mesh: &mut Mesh, ring: &[u32], middle: UVec2) {
        let face = |corners| Face { corners, kind: Kind::Terrain, feature: 0 };
        if let &[sw, se, ne, nw] = ring {
            mesh.faces.extend([face([sw, se, ne]), face([sw, ne, nw])]);
        } else {
            let hub = mesh.vertices.len() as u32;
            mesh.vertices.push(self.natural_vertex(middle));
            mesh.faces.extend((0..ring.len()).map(|i| face([ring[i], ring[(i + 1) % ring.len()], hub])));
        }
    }

    /// A fused tile, with its untouched cells joined into squares again. Its border keeps every node.
    fn shaped_part(&self, node: Node, inspect: &impl Fn(&Tile)) -> Mesh {
        let tile = self.fuse(node);
        inspect(&tile);
        let largest = TILE_CELLS.min(1 << self.layout().division);
        if largest == 1 {
            return tile.mesh;
        }
        let cells_in =
            |first: UVec2, side: u32| (0..side).flat_map(move |x| (0..side).map(move |y| first + UVec2::new(x, y)));
        let is_untouched = |cell: UVec2| {
            tile.faces_of_cell(cell).len() == 2 && QUARTERS.iter().all(|&step| tile.is_natural(cell + step))
        };
        let mut mesh = Mesh { vertices: tile.mesh.vertices.clone(), faces: tile.walls().to_vec() };
        let blocks = cells_in(UVec2::ZERO, TILE_CELLS / largest)
            .map(|block| block * largest)
            .filter(|first| first.cmplt(tile.cells).all());
        let (mut open, mut squares): (Vec<_>, Vec<_>) = (blocks.map(|first| (first, largest)).collect(), Vec::new());
        while let Some((first, side)) = open.pop() {
            if side == 1 {
                mesh.faces.extend(tile.faces_of_cell(first));
            } else if cells_in(first, side).all(is_untouched) {
                squares.push((first, side));
            } else {
                open.extend(QUARTERS.map(|step| (first + step * side / 2, side / 2)));
            }
        }
        let mut used = used_vertices(&mesh);
        squares
            .iter()
            .flat_map(|&(first, side)| QUARTERS.map(|step| first + step * side))
            .for_each(|at| used[tile.node_vertex(at)] = true);
        for (first, side) in squares {
            let edge = |i: usize| {
                (0..side).map(move |step| first + QUARTERS[i] * (side - step) + QUARTERS[(i + 1) % 4] * step)
            };
            let is_kept =
                |at: &UVec2| used[tile.node_vertex(*at)] || at.min_element() == 0 || at.cmpeq(tile.cells).any();
            let ring: Vec<u32> = (0..4).flat_map(edge).filter(is_kept).map(|at| tile.node_vertex(at) as u32).collect();
            self.fill_square(&mut mesh, &ring, node.first_cell() + first + side / 2);
        }
        let unused = (0..).zip(used_vertices(&mesh)).filter(|(_, used)| !used).map(|(vertex, _)| (vertex, 0));
        Weld { first: 0, replaced: unused.collect() }.apply(mesh)
    }
}

fn used_vertices(mesh: &Mesh) -> Vec<bool> {
    let mut used = vec![false; mesh.vertices.len()];
    mesh.faces.iter().flat_map(|face| face.corners).for_each(|vertex| used[vertex as usize] = true);
    used
}

/// Numbers the vertices of all parts, giving one number to those that neighbours both computed.
#[derive(Default)]
struct Welder {
    /// Border vertices by the bits of their position, which neighbours agree on exactly.
    open: FxHashMap<[u64; 3], u32>,
    count: u32,
    south: Option<f64>,
}

/// New numbers for a part's vertices: those in `replaced` exist already, and the rest count up from `first`.
struct Weld {
    first: u32,
    replaced: Vec<(u32, u32)>,
}

impl Welder {
    fn forget_south_of(&mut self, row: Rect) {
        if self.south.replace(row.min.y) != Some(row.min.y) {
            self.open.retain(|bits, _| f64::from_bits(bits[1]) >= row.min.y);
        }
    }

    fn weld(&mut self, mesh: &Mesh, border: &[u32]) -> Result<Weld> {
        crate::error::ensure!(
            self.count < u32::MAX / 2,
            "the ground has over two billion vertices; export a smaller terrain"
        );
        let mut weld = Weld { first: self.count, replaced: Vec::new() };
        for &vertex in border {
            let own = weld.first + vertex - weld.replaced.len() as u32;
            let shared =
                *self.open.entry((mesh.vertices[vertex as usize] + 0.0).to_array().map(f64::to_bits)).or_insert(own);
            if shared != own {
                weld.replaced.push((vertex, shared));
            }
        }
        self.count += (mesh.vertices.len() - weld.replaced.len()) as u32;
        Ok(weld)
    }
}

impl Weld {
    fn apply(&self, mut mesh: Mesh) -> Mesh {
        let (mut numbers, mut kept) = (Vec::with_capacity(mesh.vertices.len()), 0);
        // The vertices between two that are replaced move down together.
        for replaced in self.replaced.iter().map(Some).chain([None]) {
            let run = numbers.len()..replaced.map_or(mesh.vertices.len(), |(vertex, _)| *vertex as usize);
            mesh.vertices.copy_within(run.clone(), kept);
            numbers.extend(self.first + kept as u32..self.first + (kept + run.len()) as u32);
            numbers.extend(replaced.map(|(_, shared)| shared));
            kept += run.len();
        }
        mesh.vertices.truncate(kept);
        mesh.faces.iter_mut().flat_map(|face| &mut face.corners).for_each(|corner| *corner = numbers[*corner as usize]);
        mesh
    }
}
