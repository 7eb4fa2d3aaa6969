//! A building's walls, with storeys, windows and a door, on a masonry foundation.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::dress::Dress;
use super::{Detail, DrawMesh, Material, Vertex, WHITE};
use crate::geom::plane::Segment;
use crate::geom::{Outline, ring_edges};
use crate::ground::{Ground, Stance};
use crate::surfaces::Building;

const STOREY_M: f64 = 2.9;
const BAY_M: f64 = 3.1;
const STEP_M: f64 = 0.18;

/// The two triangles of each of a building's walls, up to its full height.
pub fn walls(building: &Building, stance: Stance) -> impl Iterator<Item = [DVec3; 3]> + '_ {
    let (low, high) = (stance.foundation, stance.base + building.height_m);
    building.outline.edges().flat_map(move |[a, b]| {
        [[a.extend(low), b.extend(low), b.extend(high)], [a.extend(low), b.extend(high), a.extend(high)]]
    })
}

/// None in a wall too short for a window.
fn bays([a, b]: Segment) -> f64 {
    (a.distance(b) / BAY_M + 0.3).floor()
}

/// Makes a wall's texture repeat so many times across, and down from its top.
fn fit_texture(wall: &mut [Vertex], across: f64, down: f64) {
    let size = DVec2::new(across, down).as_vec2();
    wall.iter_mut()
        .zip([Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO])
        .for_each(|(vertex, corner)| vertex.uv = corner * size);
}

impl DrawMesh {
    pub fn add_building(&mut self, building: &Building, stance: Stance, detail: Detail, ground: &Ground) {
        let (outline, dress) = (&*building.outline, Dress::of(building));
        let is_own_model = building.style.model.is_some() && detail <= Detail::Shapes;
        if (detail == Detail::Full || is_own_model) && stance.foundation < stance.base {
            for edge @ [a, b] in outline.edges() {
                let is_tall = bays(edge) > 0.0
                    && stance.base - ground.height(a).max(ground.height(b)).midpoint(ground.height(a.midpoint(b)))
                        > 2.0;
                let wall = self.wall(
                    edge,
                    stance.foundation,
                    stance.base,
                    (if is_tall { Material::Basement } else { Material::Masonry }, WHITE),
                );
                if is_tall {
                    fit_texture(wall, bays(edge), (stance.base - stance.foundation) / STOREY_M);
                }
            }
        }
        if is_own_model {
            return self.lid(outline, |_| stance.base + 0.01, (Material::Concrete, WHITE));
        }
        let eaves = self.add_roof(building, &dress, stance.base + building.height_m, detail);
        let storeys = ((eaves - stance.base) / STOREY_M).round().max(1.0);
        match detail {
            Detail::Full => {
                for edge in outline.edges() {
                    let coat = if bays(edge) > 0.0 { dress.windowed } else { dress.blank };
                    let wall = self.wall(edge, stance.base, eaves, coat);
                    if coat != dress.blank {
                        fit_texture(wall, bays(edge), storeys);
                    }
                }
                self.add_door(outline, &dress, stance.base, (eaves - stance.base) / storeys, ground);
            }
            Detail::Shapes | Detail::Blocks => self.add_distant_walls(outline, &dress, stance, eaves, storeys),
            Detail::Roofs => {}
        }
    }

    /// Walls that share their corners. The shader draws masonry below the floor.
    fn add_distant_walls(&mut self, outline: &Outline, dress: &Dress, stance: Stance, eaves: f64, storeys: f64) {
        for ring in outline.rings() {
            let (first, mut across) = (self.next_index(), 0.0);
            for edge in ring_edges(ring).chain([[ring[0]; 2]]) {
                for level in [stance.foundation, eaves] {
                    let uv = DVec2::new(across, (eaves - level) / (eaves - stance.base).max(0.1) * storeys).as_vec2();
                    let vertex = Vertex::new(self.local(edge[0].extend(level)), Vec3::ZERO, uv, dress.windowed);
                    self.vertices.push(Vertex { lift: (level - stance.base) as f32, ..vertex });
                }
                across += bays(edge);
            }
            (0..ring.len() as u32).for_each(|i| self.quad([0, 2, 3, 1].map(|corner| first + 2 * i + corner)));
        }
    }

    /// In the middle bay of the first wall that a few steps reach, or else of the one with the highest ground.
    fn add_door(&mut self, outline: &Outline, dress: &Dress, base: f64, storey_m: f64, ground: &Ground) {
        const CLIMBABLE_M: f64 = 1.6;
        const MOST_STEPS: u32 = 12;
        let places = outline.edges().filter(|&edge| bays(edge) > 0.0).take(12).map(|edge @ [a, b]| {
            let (bay, along) = ((b - a) / bays(edge), (b - a).normalize());
            let middle = a + bay * ((bays(edge) / 2.0).floor() + 0.5);
            (middle, along, bay.length(), base - ground.height(middle - along.perp()))
        });
        let effort = |drop: f64| if (-0.7..CLIMBABLE_M).contains(&drop) { 0.0 } else { drop.abs() };
        let Some((middle, along, bay_m, drop)) = places.min_by(|a, b| effort(a.3).total_cmp(&effort(b.3))) else {
            return;
        };
        let span = |half: f64, out: f64| [-half, half].map(|aside| middle + along * aside - along.perp() * out);
        // It takes the place of that bay's window.
        self.wall(span(bay_m * 0.31, 0.015), base + storey_m * 0.24, base + storey_m * 0.8, dress.blank);
        let door = self.wall(span(0.6, 0.04), base, base + (storey_m - 0.1).min(2.2), dress.door);
        fit_texture(door, 1.0, 1.0);
        for step in (0..MOST_STEPS).filter(|_| drop < CLIMBABLE_M).map(f64::from) {
            let ([a, b], [c, d]) =
                (span(0.8, 0.8 + 0.27 * step), span(0.8, if step == 0.0 { 0.0 } else { 0.53 + 0.27 * step }));
            let (tread, under) = (base - step * STEP_M - 0.02, ground.height(a.midpoint(b)));
            if tread < under || ground.face_at(a.midpoint(b)).is_paved() {
                break;
            }
            self.block([a, b, d, c], under - 0.8, tread, (Material::Concrete, WHITE));
        }
    }
}
