//! Bridges with parapets and piers, and tunnels with portals.

use glam::{DVec2, DVec3};

use super::{DrawMesh, Material};
use crate::scene::Structure;
use crate::surfaces::{DeckPoint, Span};

const PARAPET_M: f64 = 0.9;
const DECK_M: f64 = 0.8;
/// Piers and abutments reach this far under the natural ground, as a cutting may have lowered it.
const FOOTING_M: f64 = 8.0;

/// A point of a cross section, given as metres to the left and up.
fn place(point: &DeckPoint, (left, up): (f64, f64)) -> DVec3 {
    point.at + (point.forward.perp() * left).extend(up)
}

impl DrawMesh {
    pub fn add_span(&mut self, span: &Span) {
        let (half, outer) = (span.half_width_m, span.half_width_m + Span::WALL_M);
        let ends = [(span.points[0], -1.0), (span.points[span.points.len() - 1], 1.0)];
        let ends = ends.into_iter().zip(span.ends).filter(|(_, stops)| *stops).map(|(end, _)| end);
        self.sweep(span, Material::Asphalt, |_| vec![(-half, 0.0), (half, 0.0)]);
        if span.structure == Structure::Bridge {
            self.sweep(span, Material::Concrete, |point| {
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
                self.block(
                    point,
                    [-0.6, 0.6],
                    [-half * 0.55, half * 0.55],
                    [down_to_ground(point), -DECK_M / 2.0],
                    Material::Concrete,
                );
            }
            for (point, outward) in ends {
                self.block(
                    &point,
                    sorted([0.0, -outward]),
                    [-outer, outer],
                    [down_to_ground(&point), -0.3],
                    Material::Concrete,
                );
                for (left, _) in [[-outer, -half], [half, outer]]
                    .into_iter()
                    .zip(point.parapets)
                    .filter(|(_, has_parapet)| *has_parapet)
                {
                    self.block(
                        &point,
                        [-0.3, 0.3],
                        [left[0] - 0.05, left[1] + 0.05],
                        [-DECK_M, PARAPET_M + 0.2],
                        Material::Concrete,
                    );
                }
            }
        } else {
            let top = Span::TUBE_HEIGHT_M;
            self.sweep(span, Material::Concrete, |_| {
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
                self.block(&point, along, [-outer - 0.5, outer + 0.5], [-1.0, top + 0.7], Material::Concrete);
                let (front, spring) =
                    (DeckPoint { at: point.at + (point.forward * 0.15 * outward).extend(0.0), ..point }, top - 2.2);
                let arch = (0..=8)
                    .map(|i| DVec2::from_angle(f64::from(i) * std::f64::consts::FRAC_PI_8))
                    .map(|v| (v.x * half, spring + v.y * 1.8));
                let mouth = [(-half, -0.1), (half, -0.1)].into_iter().chain(arch);
                self.polygon(
                    &mouth.map(|(left, up)| place(&front, (left * outward, up))).collect::<Vec<_>>(),
                    Material::Shadow,
                );
            }
        }
    }

    /// Draws a cross section along the span. Its faces are seen from above where it runs to the left.
    fn sweep(&mut self, span: &Span, material: Material, section: impl Fn(&DeckPoint) -> Vec<(f64, f64)>) {
        let (first, count) = (self.next_index(), section(&span.points[0]).len() as u32);
        for point in &span.points {
            section(point)
                .into_iter()
                .for_each(|corner| self.vertices.push(self.vertex(place(point, corner), material)));
        }
        for row in (0..span.points.len() as u32 - 1).map(|row| first + row * count) {
            (row..row + count - 1).for_each(|i| self.quad([i, i + count, i + count + 1, i + 1]));
        }
    }

    /// A box, given by how far it reaches forward, left and up from a point.
    fn block(&mut self, point: &DeckPoint, forward: [f64; 2], left: [f64; 2], up: [f64; 2], material: Material) {
        let first = self.next_index();
        for i in 0..8 {
            let corner = place(point, (left[i >> 1 & 1], up[i >> 2])) + (point.forward * forward[i & 1]).extend(0.0);
            self.vertices.push(self.vertex(corner, material));
        }
        for face in [[0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6], [4, 5, 7, 6]] {
            self.quad(face.map(|corner| first + corner));
        }
    }
}

fn sorted([a, b]: [f64; 2]) -> [f64; 2] {
    [a.min(b), a.max(b)]
}
