//! Lines that lie on a mesh of the ground: contours, and the edges of the pavement.

use std::hash::Hash;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Face, Mesh};
use crate::Result;
use crate::error::ensure;
use crate::geom::Range;
use crate::surfaces::Kind;

const MAX_CONTOUR_POINTS: usize = 10_000_000;

impl Face {
    pub fn edges(&self) -> [[u32; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }

    pub fn is_paved(&self) -> bool {
        matches!(self.kind, Kind::Road | Kind::Junction)
    }
}

/// Joins links head to tail. A closed chain ends with its first point.
fn chains<K: Copy + Eq + Hash>(links: &[[K; 2]]) -> Vec<Vec<K>> {
    let mut onward: FxHashMap<K, Vec<K>> = FxHashMap::default();
    links.iter().for_each(|&[from, to]| onward.entry(from).or_default().push(to));
    let heads: FxHashSet<K> = links.iter().map(|[_, to]| *to).collect();
    let starts = links.iter().map(|[from, _]| *from);
    let follow = |start: K| std::iter::successors(Some(start), |at| onward.get_mut(at)?.pop()).collect::<Vec<K>>();
    // Open chains go first, so that none is entered in its middle.
    starts
        .clone()
        .filter(|start| !heads.contains(start))
        .chain(starts)
        .map(follow)
        .filter(|chain| chain.len() > 1)
        .collect()
}

/// The edges that only one of some faces has, in the faces' order.
pub fn open_edges<'a>(faces: impl Iterator<Item = &'a Face> + Clone) -> Vec<[u32; 2]> {
    let all: FxHashSet<[u32; 2]> = faces.clone().flat_map(Face::edges).collect();
    faces.flat_map(Face::edges).filter(|&[a, b]| !all.contains(&[b, a])).collect()
}

impl Mesh {
    /// The lines at every multiple of `interval_m`, each with the higher ground on its left.
    pub fn contours(&self, interval_m: f64) -> Result<Vec<Vec<DVec3>>> {
        // A vertex that lies on a level counts as above it.
        let step = |vertex: u32| (self.vertices[vertex as usize].z / interval_m).floor() as i64;
        let levels = |face: &Face| {
            let steps = Range::of(face.corners.map(|vertex| step(vertex) as f64));
            steps.low as i64 + 1..steps.high as i64 + 1
        };
        let count: usize = self.faces.iter().map(|face| levels(face).count()).sum();
        ensure!(
            count <= MAX_CONTOUR_POINTS,
            "would have over 10 million points of contour; use a wider interval (--contour-interval)"
        );
        let mut by_level: std::collections::BTreeMap<i64, Vec<[[u32; 2]; 2]>> = Default::default();
        for (face, level) in self.faces.iter().flat_map(|face| levels(face).map(move |level| (face, level))) {
            let crossing = |is_down: bool| {
                face.edges().into_iter().find(|&[a, b]| (step(a) >= level) == is_down && (step(b) >= level) != is_down)
            };
            // An edge is named by its upper end and then its lower one, so both of its faces name it alike.
            let link = crossing(true).zip(crossing(false)).map(|(down, [low, high])| [down, [high, low]]);
            by_level.entry(level).or_default().extend(link);
        }
        let lines = by_level.into_iter().flat_map(|(level, links)| {
            let z = level as f64 * interval_m;
            let point = move |edge: [u32; 2]| {
                let [high, low] = edge.map(|vertex| self.vertices[vertex as usize]);
                high.lerp(low, ((high.z - z) / (high.z - low.z)).clamp(0.0, 1.0)).with_z(z)
            };
            chains(&links).into_iter().map(move |chain| {
                let mut line: Vec<DVec3> = chain.into_iter().map(point).collect();
                line.dedup();
                line
            })
        });
        Ok(lines.filter(|line| line.len() > 1).collect())
    }

    pub fn pavement_edges(&self) -> Vec<Vec<DVec3>> {
        let lines = chains(&open_edges(self.faces.iter().filter(|face| face.is_paved())));
        lines.into_iter().map(|line| line.into_iter().map(|vertex| self.vertices[vertex as usize]).collect()).collect()
    }
}
