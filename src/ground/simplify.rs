//! The ground with fewer triangles, within a bound on its vertical error.
//!
//! A vertex is removed by sliding it onto a neighbour. Only vertices inside terrain or inside one pad may go, so
//! outlines, roads, walls and the rim stay exactly as they are, and the surface stays closed. Each face knows how
//! far the true ground can lie above and below it, anywhere and not only at vertices.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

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
        // Parts are thinned on all cores while they are small, and then wide strips of them, across their borders.
        const PART_SHARE: f64 = 0.35;
        const STRIPS: usize = 8;
        const SMALLEST_STRIP: usize = 200_000;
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
        let thin = |part: Mesh| {
            let faces = simplify(&part.vertices, &part.faces, max_error_m * PART_SHARE, &Progress::default());
            compacted(&part.vertices, faces.expect("nothing cancels it"))
        };
        self.stream_reshaped(progress, |_| {}, thin, Mesh::clone, append)?;
        progress.begin("Simplifying the ground", 0);
        let strips = whole.faces.par_chunks(whole.faces.len().div_ceil(STRIPS).max(SMALLEST_STRIP));
        let strips = strips.map(|faces| simplify(&whole.vertices, faces, max_error_m * (1.0 - PART_SHARE), progress));
        Ok(compacted(&whole.vertices, strips.collect::<Result<Vec<_>>>()?.concat()))
    }
}

struct Simplifier<'a> {
    vertices: &'a [DVec3],
    faces: Vec<Face>,
    /// For each face, the bounds of its error; empty once the face is gone.
    errors: Vec<Range>,
    /// The corners at each vertex, as a chain. A corner is three times its face's index, plus its place in that.
    first_corner: Vec<u32>,
    next_corner: Vec<u32>,
    /// The faces round the vertex in hand, each with its corner there and its far edge.
    fan: Vec<(u32, [u32; 2])>,
    /// Those far edges, measured from that vertex.
    rim: Vec<[DVec3; 2]>,
}

/// Vertices on the border of the faces stay.
fn simplify(vertices: &[DVec3], faces: &[Face], max_error_m: f64, progress: &Progress) -> Result<Vec<Face>> {
    let corners = || faces.iter().flat_map(|face| face.corners);
    let (first, end) = (corners().min().unwrap_or(0), corners().max().map_or(0, |last| last + 1));
    let faces: Vec<Face> =
        faces.iter().map(|face| Face { corners: face.corners.map(|corner| corner - first), ..*face }).collect();
    let (vertices, count) = (&vertices[first as usize..], (end - first) as usize);
    let (mut first_corner, mut next_corner) = (vec![END; count], Vec::with_capacity(3 * faces.len()));
    for (corner, vertex) in (0..).zip(faces.iter().flat_map(|face| face.corners)) {
        next_corner.push(std::mem::replace(&mut first_corner[vertex as usize], corner));
    }
    let errors = vec![Range::of([0.0]); faces.len()];
    let mut state = Simplifier { vertices, faces, errors, first_corner, next_corner, fan: Vec::new(), rim: Vec::new() };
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
    let kept = state.faces.into_iter().zip(state.errors).filter(|(_, error)| !error.is_empty());
    Ok(kept.map(|(face, _)| Face { corners: face.corners.map(|corner| corner + first), ..face }).collect())
}

impl Simplifier<'_> {
    fn gather_fan(&mut self, vertex: u32) {
        self.fan.clear();
        let mut corner = self.first_corner[vertex as usize];
        while corner != END {
            let (face, place) = (corner as usize / 3, corner as usize % 3);
            if !self.errors[face].is_empty() {
                self.fan.push((corner, [1, 2].map(|step| self.faces[face].corners[(place + step) % 3])));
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
            let Face { kind, feature, .. } = self.faces[corner as usize / 3];
            (kind, feature)
        };
        let is_closed = self.fan.iter().all(|(_, [_, end])| self.fan.iter().any(|(_, [start, _])| start == end));
        let first = self.fan.first().map(owner).filter(|(kind, _)| matches!(kind, Kind::Terrain | Kind::Pad));
        is_closed && first.is_some_and(|first| self.fan.iter().all(|face| owner(face) == first))
    }

    fn remove(&mut self, vertex: u32, allowed_m: f64) -> bool {
        self.gather_fan(vertex);
        let middle = self.vertices[vertex as usize];
        let error = self.fan.iter().fold(Range::EMPTY, |all, (corner, _)| all.union(self.errors[*corner as usize / 3]));
        let allowed = Range { low: -allowed_m - error.low, high: allowed_m - error.high };

        self.rim.clear();
        let edges = self.fan.iter().filter(|_| self.fan.len() <= MAX_FAN);
        self.rim.extend(edges.map(|(_, edge)| edge.map(|end| self.vertices[end as usize] - middle)));
        let Some((index, moved)) = best_slide(&self.rim, allowed) else { return false };
        let target = self.fan[index].1[0];
        for &(corner, edge) in &self.fan {
            let face = corner as usize / 3;
            if edge.contains(&target) {
                self.errors[face] = Range::EMPTY;
            } else {
                self.errors[face] = Range { low: error.low + moved.low, high: error.high + moved.high };
                self.faces[face].corners[corner as usize % 3] = target;
                self.next_corner[corner as usize] = std::mem::replace(&mut self.first_corner[target as usize], corner);
            }
        }
        true
    }
}

/// Of the slides of a fan's middle, which is at zero, to the start of an edge of its rim, the one that moves the surface
/// least, and how far down and up that is.
fn best_slide(rim: &[[DVec3; 2]], allowed: Range) -> Option<(usize, Range)> {
    let (mut best, mut least) = (None, f64::INFINITY);
    for (index, &[apex, _]) in rim.iter().enumerate() {
        // Of equally good targets, the nearest leaves the best triangles.
        let cost = |moved: Range| moved.length() + 1e-5 * apex.length();
        if let Some(moved) =
            movement(rim, apex, |moved| allowed.low <= moved.low && moved.high <= allowed.high && cost(moved) < least)
        {
            (best, least) = (Some((index, moved)), cost(moved));
        }
    }
    best
}

/// How far the surface moves if the middle slides to `apex`; `None` if a face would fold, or once that no longer `fits`.
fn movement(rim: &[[DVec3; 2]], apex: DVec3, fits: impl Fn(Range) -> bool) -> Option<Range> {
    let (mut moved, kept) = (Range::of([0.0]), rim.iter().filter(|edge| !edge.contains(&apex)));
    for &[a, b] in kept.clone() {
        let (to_a, to_b) = ((a - apex).truncate(), (b - apex).truncate());
        let area = to_a.perp_dot(to_b);
        if area <= 2e-3 * to_a.length_squared().max(to_b.length_squared()) {
            return None;
        }
        let (toward_a, toward_b) = (to_b.perp_dot(apex.truncate()), apex.truncate().perp_dot(to_a));
        if toward_a.min(toward_b) >= -1e-9 * area {
            moved = Some(moved.with(apex.z + (toward_a * (a.z - apex.z) + toward_b * (b.z - apex.z)) / area))
                .filter(|&moved| fits(moved))?;
        }
    }
    // Two triangulations differ most at a vertex, or where their edges cross.
    for [end, _] in kept {
        for [spoke, _] in rim.iter().filter(|[spoke, _]| spoke != end && *spoke != apex) {
            if let Some((along_new, along_old)) =
                plane::crossing([apex.truncate(), end.truncate()], [DVec2::ZERO, spoke.truncate()])
            {
                moved = Some(moved.with(apex.z + (end.z - apex.z) * along_new - spoke.z * along_old))
                    .filter(|&moved| fits(moved))?;
            }
        }
    }
    fits(moved).then_some(moved)
}

/// Without the vertices that no face uses.
fn compacted(vertices: &[DVec3], mut faces: Vec<Face>) -> Mesh {
    let (mut kept, mut numbers) = (Vec::new(), vec![END; vertices.len()]);
    for corner in faces.iter_mut().flat_map(|face| &mut face.corners) {
        let number = &mut numbers[*corner as usize];
        if *number == END {
            *number = kept.len() as u32;
            kept.push(vertices[*corner as usize]);
        }
        *corner = *number;
    }
    Mesh { vertices: kept, faces }
}
