//! A building as a prism on its foundation, with a gabled roof if it is a plain house.

use glam::{DVec2, DVec3};

use super::{DrawMesh, Material, Vertex};
use crate::ground::Stance;
use crate::surfaces::Building;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Full,
    /// Roofs are flat.
    Blocks,
    /// So far away that walls would not show.
    Roofs,
}

const TALLEST_GABLED_M: f64 = 13.0;
const WIDEST_GABLED_M: f64 = 16.0;
const ROOF_PITCH: f64 = 0.6;

/// The corners of a plain house, starting with a long side, and the rise of its roof.
fn gable(building: &Building) -> Option<(usize, f64)> {
    let [polygon] = building.outline.polygons.as_slice() else { return None };
    let [ring] = polygon.as_slice() else { return None };
    let &[a, b, c, d] = ring.as_slice() else { return None };
    let (first, width) = if a.distance(b) >= b.distance(c) { (0, b.distance(c)) } else { (1, a.distance(b)) };
    let is_box = a.midpoint(c).distance(b.midpoint(d)) < 0.1 * width;
    (is_box && width <= WIDEST_GABLED_M && building.height_m <= TALLEST_GABLED_M)
        .then_some((first, (width / 2.0 * ROOF_PITCH).min(building.height_m * 0.4)))
}

/// The two triangles of each of a building's walls, up to its full height.
pub fn walls(building: &Building, stance: Stance) -> impl Iterator<Item = [DVec3; 3]> + '_ {
    let (low, high) = (stance.foundation, stance.base + building.height_m);
    building.outline.edges().flat_map(move |[a, b]| {
        [[a.extend(low), b.extend(low), b.extend(high)], [a.extend(low), b.extend(high), a.extend(high)]]
    })
}

impl DrawMesh {
    pub fn add_building(&mut self, building: &Building, stance: Stance, detail: Detail) {
        let gable = gable(building);
        let variety = (building.feature.wrapping_mul(0x9E37_79B9) >> 24) as u8;
        let vertex = |mesh: &Self, at: DVec2, z: f64| Vertex {
            lift: (z - stance.base) as f32,
            variety,
            pitched: gable.is_some().into(),
            ..mesh.vertex(at.extend(z), Material::Building)
        };
        let (gable, top) = (gable.filter(|_| detail == Detail::Full), stance.base + building.height_m);
        let eaves = self.next_index();
        let eaves_level = top - gable.map_or(0.0, |(_, rise)| rise);
        building.outline.rings().flatten().for_each(|&at| self.vertices.push(vertex(self, at, eaves_level)));
        if detail != Detail::Roofs {
            let (feet, mut first) = (self.next_index(), 0);
            building.outline.rings().flatten().for_each(|&at| self.vertices.push(vertex(self, at, stance.foundation)));
            for count in building.outline.rings().map(|ring| ring.len() as u32) {
                for (a, b) in (0..count).map(|i| (first + i, first + (i + 1) % count)) {
                    self.quad([feet + a, feet + b, eaves + b, eaves + a]);
                }
                first += count;
            }
        }
        let Some((first, _)) = gable else {
            return self.indices.extend(building.outline.triangulate().into_iter().map(|index| eaves + index));
        };
        let [a, b, c, d] = [0, 1, 2, 3].map(|i| (first + i) % 4);
        let (ring, ridge) = (&building.outline.polygons[0][0], self.next_index());
        [ring[d].midpoint(ring[a]), ring[b].midpoint(ring[c])]
            .into_iter()
            .for_each(|at| self.vertices.push(vertex(self, at, top)));
        let [a, b, c, d] = [a, b, c, d].map(|corner| eaves + corner as u32);
        self.quad([a, b, ridge + 1, ridge]);
        self.quad([c, d, ridge, ridge + 1]);
        self.indices.extend([b, c, ridge + 1, d, a, ridge]);
    }
}
