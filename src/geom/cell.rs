//! Triangulates one grid cell along the pieces of outline in it.
//!
//! Points are lattice points from `(0, 0)` to `(CELL_STEPS, CELL_STEPS)`. The result uses every given
//! point, adds none, and depends only on the sets given, not on their order.

use glam::IVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::i_float::int::point::IntPoint;
use i_overlay::string::clip::ClipRule;
use i_overlay::string::overlay::StringOverlay;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::lattice::{CELL_STEPS as SIDE, turn};

pub type Piece = [IVec2; 2];
pub type Triangle = [IVec2; 3];

const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::new(SIDE, 0), IVec2::splat(SIDE), IVec2::new(0, SIDE)];

pub fn on_border(point: IVec2) -> bool {
    point.min_element() == 0 || point.max_element() == SIDE
}

fn along_border([a, b]: Piece) -> bool {
    (a.x == b.x && a.x % SIDE == 0) || (a.y == b.y && a.y % SIDE == 0)
}

fn any_pair(pieces: &[Piece], test: impl Fn(Piece, Piece) -> bool) -> bool {
    pieces.iter().enumerate().any(|(i, &one)| pieces[..i].iter().any(|&other| test(one, other)))
}

fn cross([a, b]: Piece, [c, d]: Piece) -> bool {
    turn(a, b, c).signum() * turn(a, b, d).signum() < 0 && turn(c, d, a).signum() * turn(c, d, b).signum() < 0
}

/// Whether an end of the second piece lies on the first, away from its ends.
fn touched([a, b]: Piece, ends: Piece) -> bool {
    ends.iter().any(|&end| turn(a, b, end) == 0 && (a - end).dot(b - end) < 0)
}

fn sort_pieces(pieces: &mut Vec<Piece>) {
    pieces.iter_mut().for_each(|piece| piece.sort_unstable_by_key(IVec2::to_array));
    pieces.sort_unstable_by_key(|piece| piece.map(|end| end.to_array()));
    pieces.dedup();
}

/// Drops repeated pieces and snap-rounds the rest until none cross. New points may lie on the border.
pub fn untangle(pieces: &mut Vec<Piece>) {
    sort_pieces(pieces);
    if !any_pair(pieces, cross) {
        return;
    }
    let mut overlay = StringOverlay::<i32>::new(pieces.len());
    for piece in pieces.drain(..) {
        overlay.add_string_line(piece.map(|end| IntPoint::new(end.x, end.y)));
    }
    for path in overlay.clip_string_lines(FillRule::NonZero, ClipRule { invert: true, boundary_included: true }) {
        let point = |i: usize| IVec2::new(path[i].x, path[i].y).clamp(IVec2::ZERO, IVec2::splat(SIDE));
        pieces.extend((1..path.len()).map(|i| [point(i - 1), point(i)]).filter(|[a, b]| a != b));
    }
    sort_pieces(pieces);
}

/// Scratch space, reused from cell to cell.
#[derive(Default)]
pub struct CellMesher {
    inner: Vec<Piece>,
    border: Vec<IVec2>,
    chain: Vec<IVec2>,
    /// The cell's parts so far are the first `parts` of these rings.
    rings: Vec<Vec<IVec2>>,
    parts: usize,
    triangles: Vec<Triangle>,
    /// Where each region's triangles end.
    ends: Vec<usize>,
}

impl CellMesher {
    /// Anticlockwise triangles for pieces that went through [`untangle`] and further points on the border.
    /// They come in regions, within each of which no piece separates them.
    pub fn triangulate(
        &mut self,
        pieces: &[Piece],
        border_points: impl Iterator<Item = IVec2>,
    ) -> impl Iterator<Item = &[Triangle]> {
        self.border.clear();
        self.border.extend(CORNERS.into_iter().chain(border_points));
        self.border.extend(pieces.as_flattened().iter().filter(|&&end| on_border(end)));
        self.border.sort_unstable_by_key(|p| if p.y == 0 || p.x == SIDE { p.x + p.y } else { 4 * SIDE - p.x - p.y });
        self.border.dedup();
        self.inner.clear();
        self.inner.extend(pieces.iter().filter(|&&piece| !along_border(piece)));
        self.triangles.clear();
        self.ends.clear();
        if self.clip_along_chains().is_none() {
            self.delaunay(pieces);
            self.ends.clear();
            self.ends.extend(1..=self.triangles.len());
        }
        let mut start = 0;
        self.ends.iter().map(move |&end| std::mem::replace(&mut start, end)..end).map(|region| &self.triangles[region])
    }

    /// The common case, several times faster than the general one: a few plain paths from border to border.
    fn clip_along_chains(&mut self) -> Option<()> {
        if self.inner.len() + self.border.len() > 20 || any_pair(&self.inner, |a, b| touched(a, b) || touched(b, a)) {
            return None;
        }
        self.rings.resize_with(self.rings.len().max(self.inner.len() + 1), Vec::new);
        self.rings[0].clone_from(&self.border);
        self.parts = 1;
        while !self.inner.is_empty() {
            self.take_chain()?;
            self.split_along_chain()?;
        }
        self.rings[..self.parts]
            .iter_mut()
            .try_for_each(|ring| clip_ears(ring, &mut self.triangles).map(|()| self.ends.push(self.triangles.len())))
    }

    /// Moves one unbranched path between two border points from `inner` to `chain`.
    fn take_chain(&mut self) -> Option<()> {
        let first = self.inner.iter().position(|piece| piece.iter().any(|&end| on_border(end)))?;
        let [a, b] = self.inner.swap_remove(first);
        let [start, mut end] = if on_border(a) { [a, b] } else { [b, a] };
        self.chain.clear();
        self.chain.extend([start, end]);
        while !on_border(end) {
            let [a, b] = self.inner.swap_remove(self.inner.iter().position(|piece| piece.contains(&end))?);
            if self.inner.iter().any(|piece| piece.contains(&end)) {
                return None;
            }
            end = if a == end { b } else { a };
            self.chain.push(end);
        }
        (start != end).then_some(())
    }

    fn split_along_chain(&mut self) -> Option<()> {
        let (start, end) = (self.chain[0], *self.chain.last()?);
        let (parts, spare) = self.rings.split_at_mut(self.parts);
        let mut holders = parts.iter_mut().filter(|ring| ring.contains(&start) && ring.contains(&end));
        let (Some(ring), None) = (holders.next(), holders.next()) else { return None };
        let first = ring.iter().position(|&point| point == start)?;
        ring.rotate_left(first);
        let last = ring.iter().position(|&point| point == end)?;
        spare[0].clear();
        spare[0].extend(ring.drain(last + 1..));
        spare[0].extend(&self.chain);
        ring.extend(self.chain[1..self.chain.len() - 1].iter().rev());
        self.parts += 1;
        Some(())
    }

    fn delaunay(&mut self, pieces: &[Piece]) {
        let points = &mut self.border;
        points.extend(pieces.as_flattened());
        points.sort_unstable_by_key(IVec2::to_array);
        points.dedup();
        let index = |end: IVec2| points.partition_point(|point| point.to_array() < end.to_array());
        let edges = pieces.iter().map(|piece| piece.map(index)).collect();
        let vertices = points.iter().map(|point| Point2::new(f64::from(point.x), f64::from(point.y))).collect();
        // No pieces cross, so none is dropped; if one were, the cell would still be covered exactly once.
        let mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(vertices, edges, |_| {})
            .expect("lattice points are small and finite");
        self.triangles.clear();
        self.triangles
            .extend(mesh.inner_faces().map(|face| face.positions().map(|p| IVec2::new(p.x as i32, p.y as i32))));
    }
}

/// Triangulates a simple anticlockwise ring, keeping collinear points, by its shortest diagonals first.
fn clip_ears(ring: &mut Vec<IVec2>, triangles: &mut Vec<Triangle>) -> Option<()> {
    while ring.len() >= 3 {
        let count = ring.len();
        let mut best = None;
        let mut shortest = i32::MAX;
        let (mut a, mut b) = (ring[count - 2], ring[count - 1]);
        for (next, &c) in ring.iter().enumerate() {
            let diagonal = a.distance_squared(c);
            let blocks = |&p: &IVec2| {
                turn(c, a, p) >= 0 && p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0
            };
            if diagonal < shortest && turn(a, b, c) > 0 && !ring.iter().any(blocks) {
                (best, shortest) = (Some((next.checked_sub(1).unwrap_or(count - 1), [a, b, c])), diagonal);
            }
            (a, b) = (b, c);
        }
        let (tip, ear) = best?;
        triangles.push(ear);
        ring.remove(tip);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_pieces_become_edges_of_an_exact_cover() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut mesher = CellMesher::default();
        for _ in 0..20_000 {
            let mut coordinate = || match random.u8(..6) {
                0 => 0,
                1 => SIDE,
                2 => random.i32(..).rem_euclid(3),
                3 => SIDE / 2 + random.i32(-1..=1),
                _ => random.i32(0..=SIDE),
            };
            let points: Vec<IVec2> = (0..8).map(|_| IVec2::new(coordinate(), coordinate())).collect();
            let count = random.usize(1..6);
            let mut pieces: Vec<Piece> = (0..count).map(|i| [points[i], points[i + random.usize(1..3)]]).collect();
            pieces.retain(|[a, b]| a != b);
            let given = pieces.clone();
            untangle(&mut pieces);
            assert!(!any_pair(&pieces, cross), "{given:?}");

            let triangles: Vec<Triangle> = mesher.triangulate(&pieces, std::iter::empty()).flatten().copied().collect();
            assert!(triangles.iter().all(|&[a, b, c]| turn(a, b, c) > 0), "{given:?}");
            assert_eq!(
                triangles.iter().map(|&[a, b, c]| turn(a, b, c)).sum::<i64>(),
                2 * i64::from(SIDE).pow(2),
                "{given:?}"
            );
            assert!(given.as_flattened().iter().all(|end| triangles.as_flattened().contains(end)), "{given:?}");
            for edge in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
                assert!(pieces.iter().all(|&piece| !cross(piece, edge) && !touched(edge, piece)), "{given:?}");
            }
        }
    }
}
