//! What lies on the pavement without being part of the ground: sidewalks with their kerbs, and crossings.

use glam::{DVec2, DVec3};

use super::{Coat, DrawMesh, Material, WHITE};
use crate::geom::{Node, Rect};
use crate::ground::Ground;
use crate::surfaces::Shape;

pub(super) const KERB_M: f64 = 0.12;
pub(super) const SLABS: Coat = (Material::Paving, WHITE);
const KERB: Coat = (Material::Concrete, WHITE);
const PAINT: Coat = (Material::Plain, [214, 214, 208]);
/// Other pavement this near beyond an edge makes it no edge at all.
const PROBE_M: f64 = 0.15;

impl DrawMesh {
    /// Each piece belongs to the tile under its middle.
    pub fn add_trim(&mut self, tile: Node, ground: &Ground) {
        let rect = ground.layout().rect(tile);
        let is_ours = |at: DVec2| rect.contains(at) && at.cmplt(rect.max).all();
        let pavements: Vec<&Shape> =
            ground.surfaces.shapes_in(rect.grown(3.0)).filter(|shape| shape.is_paved()).map(|shape| &**shape).collect();
        for &shape in &pavements {
            let Some(finish) = shape.finish.filter(|finish| finish.sidewalk_m > 0.0) else { continue };
            let on_top = |at: DVec2| at.extend(shape.height(at, ground.terrain.height(at)));
            for edge in shape.side_edges() {
                let inward = |i: usize| {
                    (edge[(i + 1).min(edge.len() - 1)] - edge[i.saturating_sub(1)])
                        .truncate()
                        .normalize_or_zero()
                        .perp()
                };
                for i in (1..edge.len()).filter(|&i| is_ours(edge[i - 1].midpoint(edge[i]).truncate())) {
                    let across = |share: f64| (edge[i - 1].lerp(edge[i], share), inward(i - 1).lerp(inward(i), share));
                    let is_open = |share: f64| {
                        let (at, inward) = across(share);
                        !pavements.iter().any(|other| other.covers(at.truncate() - inward * PROBE_M))
                    };
                    let Some(part) = open_part(is_open) else { continue };
                    let [(a, d), (b, c)] =
                        part.map(across).map(|(at, inward)| (at, on_top(at.truncate() + inward * finish.sidewalk_m)));
                    self.add_sidewalk([a, b, c, d]);
                }
            }
            for (at, forward) in shape.crossings().filter(|(at, _)| is_ours(*at)) {
                let bars = (finish.half_carriageway_m() * 2.0).floor();
                for aside in (0..bars as u32).map(|bar| f64::from(bar) + 0.5 - bars / 2.0) {
                    let bar = Rect::from_sides([-1.2, aside - 0.25, 1.2, aside + 0.25])
                        .corners()
                        .map(|corner| at + forward.rotate(corner));
                    self.face(&bar.map(|corner| on_top(corner) + DVec3::Z * 0.025), PAINT);
                }
            }
        }
    }

    /// The first two corners are on the outer edge.
    fn add_sidewalk(&mut self, corners: [DVec3; 4]) {
        let [a, b, c, d] = corners.map(|corner| corner + DVec3::Z * KERB_M);
        self.face(&[a, b, c, d], SLABS);
        for [from, to] in [[a, b], [c, d]] {
            self.face(&[from - DVec3::Z * 2.0 * KERB_M, to - DVec3::Z * 2.0 * KERB_M, to, from], KERB);
        }
    }
}

/// The shares between which a piece of edge borders on something other than pavement.
fn open_part(is_open: impl Fn(f64) -> bool) -> Option<[f64; 2]> {
    let boundary = |mut open: f64, mut closed: f64| {
        for _ in 0..5 {
            let middle = open.midpoint(closed);
            *if is_open(middle) { &mut open } else { &mut closed } = middle;
        }
        closed
    };
    match (is_open(0.02), is_open(0.98)) {
        (true, true) => Some([0.0, 1.0]),
        (true, false) => Some([0.0, boundary(0.0, 1.0)]),
        (false, true) => Some([boundary(1.0, 0.0), 1.0]),
        (false, false) => None,
    }
}
