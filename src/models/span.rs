//! Bridges with parapets and piers, and tunnels with portals.

use glam::{DVec2, DVec3};

use super::tile::Lanes;
use super::trim::{KERB_M, SLABS};
use super::{Coat, Detail, DrawMesh, Material, Vertex, WHITE};
use crate::scene::Structure;
use crate::surfaces::{DeckPoint, Span};

const CONCRETE: Coat = (Material::Concrete, WHITE);
const PARAPET_M: f64 = 0.9;
const DECK_M: f64 = 0.8;
/// Piers and abutments reach this far under the natural ground, as a cutting may have lowered it.
const FOOTING_M: f64 = 8.0;

/// A point of a cross section, given as metres to the left and up.
fn place(point: &DeckPoint, (left, up): (f64, f64)) -> DVec3 {
    point.at + (point.forward.perp() * left).extend(up)
}

impl DrawMesh {
    pub fn add_span(&mut self, span: &Span, detail: Detail) {
        if detail >= Detail::Blocks {
            let last = span.points.len() - 1;
            let points = span
                .points
                .iter()
                .enumerate()
                .filter(|&(i, point)| i % 6 == 0 || i == last || point.pier)
                .map(|(_, point)| *point)
                .collect();
            return self.add_span(&Span { points, ..*span }, Detail::Shapes);
        }
        let (half, outer) = (span.half_width_m, span.half_width_m + Span::WALL_M);
        let ends = [(span.points[0], -1.0), (span.points[span.points.len() - 1], 1.0)];
        let ends = ends.into_iter().zip(span.ends).filter(|(_, stops)| *stops).map(|(end, _)| end);
        self.add_deck(span);
        if span.structure == Structure::Bridge {
            self.sweep(span, CONCRETE, |point| {
                let side = |has_parapet: bool| {
                    let top = if has_parapet { PARAPET_M } else { -0.2 };
                    [(half, 0.0), (half, top), (outer, top), (outer, -DECK_M / 2.0), (half * 0.6, -DECK_M)]
                };
                side(point.parapets[1])
                    .into_iter()
                    .chain(side(point.parapets[0]).into_iter().rev().map(|(left, up)| (-left, up)))
                    .collect()
            });
            let down_to_ground = |point: &DeckPoint| (point.natural - point.at.z).min(0.0) - FOOTING_M;
            for point in span.points.iter().filter(|point| point.pier) {
                self.pillar(point, [-0.6, 0.6], [-half * 0.55, half * 0.55], [down_to_ground(point), -DECK_M / 2.0]);
            }
            for (point, outward) in ends {
                self.pillar(&point, sorted([0.0, -outward]), [-outer, outer], [down_to_ground(&point), -0.3]);
                for (left, _) in [[-outer, -half], [half, outer]]
                    .into_iter()
                    .zip(point.parapets)
                    .filter(|(_, has_parapet)| *has_parapet)
                {
                    self.pillar(&point, [-0.3, 0.3], [left[0] - 0.05, left[1] + 0.05], [-DECK_M, PARAPET_M + 0.2]);
                }
            }
        } else {
            let top = Span::TUBE_HEIGHT_M;
            self.sweep(span, CONCRETE, |_| {
                vec![
                    (-outer, -1.0),
                    (-outer, top - 1.0),
                    (1.0 - outer, top),
                    (outer - 1.0, top),
                    (outer, top - 1.0),
                    (outer, -1.0),
                ]
            });
            for (point, outward) in ends {
                let along = sorted([0.1 * outward, -0.8 * outward]);
                self.pillar(&point, along, [-outer - 0.5, outer + 0.5], [-1.0, top + 0.7]);
                let (front, spring) =
                    (DeckPoint { at: point.at + (point.forward * 0.15 * outward).extend(0.0), ..point }, top - 2.2);
                let arch = (0..=8)
                    .map(|i| DVec2::from_angle(f64::from(i) * std::f64::consts::FRAC_PI_8))
                    .map(|v| (v.x * half, spring + v.y * 1.8));
                let mouth = [(-half, -0.1), (half, -0.1)].into_iter().chain(arch);
                self.face(
                    &mouth.map(|(left, up)| place(&front, (left * outward, up))).collect::<Vec<_>>(),
                    (Material::Plain, [10; 3]),
                );
            }
        }
    }

    fn add_deck(&mut self, span: &Span) {
        let (finish, first) = (span.finish, self.next_index());
        let lanes = Lanes::new(span.points.iter().map(|point| (point.at.truncate(), point.forward)), finish);
        for at in
            span.points.iter().flat_map(|point| [-1.0, 1.0].map(|side| place(point, (side * finish.half_width_m, 0.0))))
        {
            let vertex = Vertex::new(
                self.local(at),
                glam::Vec3::Z,
                lanes.uv(at.truncate()),
                (Material::of_surface(finish.surface), WHITE),
            );
            self.vertices.push(Vertex { markings: lanes.markings, ..vertex });
        }
        (1..span.points.len() as u32).for_each(|i| self.quad([0, 2, 3, 1].map(|corner| first + 2 * i - 2 + corner)));
        if finish.sidewalk_m > 0.0 && span.structure == Structure::Bridge {
            let (inner, outer) = (finish.half_carriageway_m(), finish.half_width_m);
            let top = |has_parapet: bool| if has_parapet { KERB_M } else { -KERB_M };
            self.sweep(span, SLABS, |point| {
                vec![(-outer, top(point.parapets[0])), (-inner, top(point.parapets[0])), (-inner, -KERB_M)]
            });
            self.sweep(span, SLABS, |point| {
                vec![(inner, -KERB_M), (inner, top(point.parapets[1])), (outer, top(point.parapets[1]))]
            });
        }
    }

    /// Draws a cross section along the span. Its faces are seen from above where it runs to the left.
    fn sweep(&mut self, span: &Span, coat: Coat, section: impl Fn(&DeckPoint) -> Vec<(f64, f64)>) {
        let rows: Vec<Vec<DVec3>> = span
            .points
            .iter()
            .map(|point| section(point).into_iter().map(|corner| place(point, corner)).collect())
            .collect();
        for [near, far] in rows.array_windows() {
            (1..near.len()).for_each(|i| _ = self.face(&[near[i - 1], far[i - 1], far[i], near[i]], coat));
        }
    }

    /// A concrete box, given by how far it reaches forward, left and up from a point.
    fn pillar(&mut self, point: &DeckPoint, forward: [f64; 2], left: [f64; 2], up: [f64; 2]) {
        let corners = crate::geom::Rect::from_sides([forward[0], left[0], forward[1], left[1]]).corners();
        self.block(
            corners.map(|corner| point.at.truncate() + point.forward.rotate(corner)),
            point.at.z + up[0],
            point.at.z + up[1],
            CONCRETE,
        );
    }
}

fn sorted([a, b]: [f64; 2]) -> [f64; 2] {
    [a.min(b), a.max(b)]
}
