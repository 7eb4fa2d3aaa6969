//! The ground with fewer triangles, within a bound on its vertical error.
//!
//! A vertex is removed by sliding it onto a neighbour. Only vertices inside terrain or inside one pad may go, so
//! outlines, roads, walls and the rim stay exactly as they are, and the surface stays closed. Each face knows how
//! far the true ground can lie above and below it, anywhere and not only at vertices.

use glam::DVec3;

use super::{Face, Ground, Mesh};
use crate::error::ensure;
use crate::geom::{Range, plane};
use crate::surfaces::Kind;
use crate::{Progress, Result};

const MAX_FACES: usize = 16_000_000;
/// Wider fans are slow to judge, and made of slivers.
const MAX_FAN: usize = 24;
/// Coplanar faces differ by this much through rounding alone.
const ROUNDING_M: f64 = 1e-9;
const END: u32 = u32::MAX;

impl Ground {
    /// The whole ground, no farther than `max_error_m` above or below the exact one.
    pub fn simplified(&self, max_error_m: f64, progress: &Progress) -> Result<Mesh> {
        // Parts are thinned on all cores while they are small, and then the whole, across their borders.
        const PART_SHARE: f64 = 0.35;
        let mut whole = Mesh::default();
        let append = |parts: Vec<Mesh>| {
            for part in parts {
                whole.vertices.extend(part.vertices);
                whole.faces.extend(part.faces);
            }
            ensure!(
                whole.faces.len() <= MAX_FACES,
                "the ground has over 16 million triangles; allow a larger error (--max-error), or export .ply"
            );
            Ok(())
        };
        let thin = |part| simplify(part, max_error_m * PART_SHARE, &Progress::default()).expect("nothing cancels it");
        self.stream_reshaped(progress, |_| {}, thin, Mesh::clone, append)?;
        progress.begin("Simplifying the ground", 0);
        simplify(whole, max_error_m * (1.0 - PART_SHARE), progress)
    }
}

struct Simplifier {
    mesh: Mesh,
    /// For each face, the bounds of its error; empty once the face is gone.
    errors: Vec<Range>,
    /// The corners at each vertex, as a chain. A corner is three times its face's index, plus its place in that.
    first_corner: Vec<u32>,
    next_corner: Vec<u32>,
    /// The faces round the vertex in hand, each with its corner there and its far edge.
    fan: Vec<(u32, [u32; 2])>,
}

fn simplify(mesh: Mesh, max_error_m: f64, progress: &Progress) -> Result<Mesh> {
    let count = mesh.vertices.len();
    let (mut first_corner, mut next_corner) = (vec![END; count], Vec::with_capacity(3 * mesh.faces.len()));
    for (corner, vertex) in (0..).zip(mesh.faces.iter().flat_map(|face| face.corners)) {
        next_corner.push(std::mem::replace(&mut first_corner[vertex as usize], corner));
    }
    let errors = vec![Range::of([0.0]); mesh.faces.len()];
    let mut state = Simplifier { mesh, errors, first_corner, next_corner, fan: Vec::new() };
    let mut movable: Vec<u32> = (0..count as u32).filter(|&vertex| state.is_movable(vertex)).collect();
    // The round in which each vertex's fan last changed.
    let (mut changed, mut round) = (vec![0u32; count], 0);
    // The cheapest go first, as errors add up.
    for allowed_m in [0.3, 1.0].map(|share| share * max_error_m + ROUNDING_M) {
        for is_first in (0..).map(|pass| pass == 0) {
            progress.advance(0)?;
            let before = movable.len();
            round += 1;
            movable.retain(|&vertex| {
                // Neighbours wait for the next round, so that the mesh thins evenly.
                let age = round - changed[vertex as usize];
                let is_removed = (age == 1 || is_first && age > 0) && state.remove(vertex, allowed_m);
                state.fan.iter().filter(|_| is_removed).for_each(|(_, [near, _])| changed[*near as usize] = round);
                !is_removed
            });
            if movable.len() == before {
                break;
            }
        }
    }
    Ok(state.finish())
}

impl Simplifier {
    fn gather_fan(&mut self, vertex: u32) {
        self.fan.clear();
        let mut corner = self.first_corner[vertex as usize];
        while corner != END {
            let (face, place) = (corner as usize / 3, corner as usize % 3);
            if !self.errors[face].is_empty() {
                self.fan.push((corner, [1, 2].map(|step| self.mesh.faces[face].corners[(place + step) % 3])));
            }
            corner = self.next_corner[corner as usize];
        }
        self.first_corner[vertex as usize] = END;
        for &(corner, _) in &self.fan {
            self.next_corner[corner as usize] = std::mem::replace(&mut self.first_corner[vertex as usize], corner);
        }
    }

    fn is_movable(&mut self, vertex: u32) -> bool {
        self.gather_fan(vertex);
        let owner = |&(corner, _): &(u32, _)| {
            let Face { kind, feature, .. } = self.mesh.faces[corner as usize / 3];
            (kind, feature)
        };
        let is_closed = self.fan.iter().all(|(_, [_, end])| self.fan.iter().any(|(_, [start, _])| start == end));
        let first = self.fan.first().map(owner).filter(|(kind, _)| matches!(kind, Kind::Terrain | Kind::Pad));
        is_closed && first.is_some_and(|first| self.fan.iter().all(|face| owner(face) == first))
    }

    /// How far the surface moves down and up if the fan's middle slides to `target`; `None` if a face would fold.
    fn movement(&self, middle: DVec3, target: u32, allowed: Range) -> Option<Range> {
        let point = |vertex: u32| self.mesh.vertices[vertex as usize] - middle;
        let (apex, mut moved) = (point(target), Range::of([0.0]));
        let kept = || {
            self.fan.iter().map(|(_, edge)| *edge).filter(|edge| !edge.contains(&target)).map(|edge| edge.map(point))
        };
        for [a, b] in kept() {
            let (to_a, to_b) = ((a - apex).truncate(), (b - apex).truncate());
            let area = to_a.perp_dot(to_b);
            if area <= 2e-3 * to_a.length_squared().max(to_b.length_squared()) {
                return None;
            }
            // The middle lies at zero.
            let (toward_a, toward_b) = (to_b.perp_dot(apex.truncate()) / area, apex.truncate().perp_dot(to_a) / area);
            if toward_a >= -1e-9 && toward_b >= -1e-9 {
                moved = moved.with(apex.z + toward_a * (a.z - apex.z) + toward_b * (b.z - apex.z));
            }
        }
        let fits = |moved: Range| allowed.low <= moved.low && moved.high <= allowed.high;
        // Two triangulations differ most at a vertex, or where their edges cross.
        for [end, _] in kept().skip(usize::from(!fits(moved)) * MAX_FAN) {
            for spoke in self.fan.iter().filter(|(_, [start, _])| *start != target).map(|(_, [start, _])| point(*start))
            {
                let edges = ([apex.truncate(), end.truncate()], [glam::DVec2::ZERO, spoke.truncate()]);
                if let Some((along_new, along_old)) = plane::crossing(edges.0, edges.1) {
                    moved = moved.with(apex.z + (end.z - apex.z) * along_new - spoke.z * along_old);
                }
            }
        }
        fits(moved).then_some(moved)
    }

    fn remove(&mut self, vertex: u32, allowed_m: f64) -> bool {
        self.gather_fan(vertex);
        let middle = self.mesh.vertices[vertex as usize];
        let error = self.fan.iter().fold(Range::EMPTY, |all, (corner, _)| all.union(self.errors[*corner as usize / 3]));
        let allowed = Range { low: -allowed_m - error.low, high: allowed_m - error.high };
        let targets = self.fan.iter().filter(|_| self.fan.len() <= MAX_FAN).map(|(_, [near, _])| *near);
        // Of equally good targets, the nearest leaves the best triangles.
        let cost = |&(target, moved): &(u32, Range)| {
            moved.length() + 1e-5 * self.mesh.vertices[target as usize].distance(middle)
        };
        let choices = targets.filter_map(|target| Some((target, self.movement(middle, target, allowed)?)));
        let Some((target, moved)) = choices.min_by(|a, b| cost(a).total_cmp(&cost(b))) else { return false };
        for &(corner, edge) in &self.fan {
            let face = corner as usize / 3;
            if edge.contains(&target) {
                self.errors[face] = Range::EMPTY;
            } else {
                self.errors[face] = Range { low: error.low + moved.low, high: error.high + moved.high };
                self.mesh.faces[face].corners[corner as usize % 3] = target;
                self.next_corner[corner as usize] = std::mem::replace(&mut self.first_corner[target as usize], corner);
            }
        }
        true
    }

    fn finish(self) -> Mesh {
        let (mut kept, mut numbers) = (Mesh::default(), vec![END; self.mesh.vertices.len()]);
        for (face, _) in self.mesh.faces.iter().zip(&self.errors).filter(|(_, error)| !error.is_empty()) {
            let corners = face.corners.map(|vertex| {
                if numbers[vertex as usize] == END {
                    numbers[vertex as usize] = kept.vertices.len() as u32;
                    kept.vertices.push(self.mesh.vertices[vertex as usize]);
                }
                numbers[vertex as usize]
            });
            kept.faces.push(Face { corners, ..*face });
        }
        kept
    }
}
