//! Trees: where they stand in a grove, and their meshes.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3};

use super::textures::chance;
use super::{Coat, Detail, DrawMesh, Material, Vertex};
use crate::geom::Rect;
use crate::ground::Ground;
use crate::surfaces::Grove;

/// Rise over run.
const STEEPEST: f64 = 1.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tree {
    pub at: DVec2,
    pub height_m: f64,
    pub radius_m: f64,
    pub is_conifer: bool,
    cell: IVec2,
}

/// One tree stands at random in each square of a grid. A distant view takes every `stride`th row and column, enlarged.
pub fn trees_of<'a>(grove: &'a Grove, stride: i32, ground: &'a Ground) -> impl Iterator<Item = Tree> + 'a {
    let pitch_m = grove.spacing_m * f64::from(stride);
    let [first, end] = [grove.rect.min, grove.rect.max].map(|corner| (corner / pitch_m).ceil().as_ivec2());
    let cells = (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| IVec2::new(x, y) * stride));
    cells.filter_map(move |cell| {
        let roll = |what: u32| f64::from(chance(cell, what));
        let at = (cell.as_dvec2() + DVec2::new(roll(0), roll(1)) - 0.5) * grove.spacing_m;
        let (is_conifer, size) = (roll(2) < grove.conifer_share, 0.65 + 0.6 * roll(3));
        let (height_m, radius_m) = if is_conifer { (14.0 * size, 3.0 * size) } else { (10.5 * size, 4.0 * size) };
        let terrain = &ground.terrain;
        let has_room = terrain.extent().contains(at)
            && grove.outline.contains(at)
            && ground.surfaces.water_level.is_none_or(|level| terrain.height(at) > level + 1.0)
            && terrain.gradient(terrain.layout.in_cells(at), 2).length() < STEEPEST
            && ground.surfaces.is_clear(
                &crate::geom::Outline::of(vec![vec![Rect::at(at).grown(0.01).corners().to_vec()]]),
                radius_m * 0.8 + 0.5,
                radius_m + 0.5,
            );
        let growth = f64::from(stride);
        has_room.then(|| Tree {
            at,
            height_m: height_m * growth.powf(0.3),
            radius_m: radius_m * growth.powf(0.9),
            is_conifer,
            cell,
        })
    })
}

impl DrawMesh {
    /// `foot` is the height of the ground under it.
    pub fn add_tree(&mut self, tree: &Tree, foot: f64, detail: Detail) {
        let roll = |what: u32| f64::from(chance(tree.cell, 10 + what));
        let (dark, light) = match tree.is_conifer {
            true => (DVec3::new(52.0, 84.0, 58.0), DVec3::new(78.0, 106.0, 62.0)),
            false => (DVec3::new(72.0, 108.0, 52.0), DVec3::new(128.0, 146.0, 66.0)),
        };
        let leaves = (Material::Leaves, dark.lerp(light, roll(0)).as_u8vec3().to_array());
        let (foot, height, radius) = (tree.at.extend(foot), tree.height_m, tree.radius_m);
        let turn = roll(1) * TAU;
        if detail <= Detail::Shapes {
            let sides = if detail == Detail::Full { 5 } else { 3 };
            self.lathe(
                foot,
                &[(radius * 0.09, -1.5), (0.0, height * 0.85)],
                sides,
                turn,
                (Material::Soil, [170, 160, 150]),
            );
        }
        match (tree.is_conifer, detail) {
            (true, Detail::Full) => {
                for tier in (0..5).map(|tier| f64::from(tier) / 5.0) {
                    let (low, reach) = (height * (0.14 + 0.8 * tier), radius * (1.0 - 0.92 * tier));
                    let section = [(0.0, low + height * 0.05), (reach, low), (0.0, (low + height * 0.36).min(height))];
                    self.lathe(foot, &section, 7, turn + tier * 7.0, leaves);
                }
            }
            (true, Detail::Shapes) => self.lathe(foot, &[(radius, height * 0.14), (0.0, height)], 6, turn, leaves),
            (true, _) => self.lathe(foot, &[(radius, 0.0), (0.0, height)], 4, turn, leaves),
            (false, Detail::Full) => {
                for bough in 0..7 {
                    let (out, up, size) = if bough == 0 {
                        (0.0, 0.72, 0.68)
                    } else {
                        (0.52, 0.42 + 0.26 * roll(2 + bough), 0.42 + 0.18 * roll(9 + bough))
                    };
                    let middle =
                        foot + (DVec2::from_angle(turn + f64::from(bough) * 1.05) * radius * out).extend(height * up);
                    let ball = [(0.0, -0.85), (0.9, -0.4), (0.9, 0.45), (0.0, 1.0)]
                        .map(|(out, up)| (out * radius * size, up * radius * size));
                    self.lathe(middle, &ball, 6, turn + f64::from(bough), leaves);
                }
            }
            (false, Detail::Shapes) => {
                let crown =
                    [(0.0, height * 0.22), (radius, height * 0.42), (radius * 0.8, height * 0.8), (0.0, height)];
                self.lathe(foot, &crown, 5, turn, leaves);
            }
            (false, _) => {
                self.lathe(foot, &[(0.0, -height * 0.2), (radius, height * 0.6), (0.0, height)], 4, turn, leaves)
            }
        }
    }

    /// Turns a section of radii and heights about an upright axis, a little unevenly.
    fn lathe(&mut self, foot: DVec3, section: &[(f64, f64)], sides: u32, turn: f64, coat: Coat) {
        let (foot, mut below) = (self.local(foot), None::<(u32, u32)>);
        for (index, &(radius, up)) in section.iter().enumerate() {
            let (before, after) = (section[index.saturating_sub(1)], section[(index + 1).min(section.len() - 1)]);
            let slope = DVec2::new(after.1 - before.1, before.0 - after.0).normalize().as_vec2();
            let (first, count) = (self.next_index(), if radius == 0.0 { 1 } else { sides });
            for side in 0..count {
                let way =
                    DVec2::from_angle(turn + (f64::from(side) + 0.5 * index as f64) * TAU / f64::from(sides)).as_vec2();
                let uneven = 0.85 + 0.3 * chance(IVec2::new(side as i32, index as i32), turn.to_bits() as u32);
                let offset = (way * radius as f32 * uneven).extend(up as f32 + (uneven - 1.0) * radius as f32 * 0.6);
                let normal = if count == 1 { Vec3::Z * slope.y } else { (way * slope.x).extend(slope.y) };
                let uv = Vec2::new(offset.x + 0.6 * offset.y, 0.5 * offset.y - offset.z) / Material::REPEAT_M as f32;
                self.vertices.push(Vertex::new(foot + offset, normal, uv, coat));
            }
            if let Some((under, under_count)) = below.replace((first, count)) {
                for side in 0..sides {
                    let (low, high) = (|i: u32| under + i % under_count, |i: u32| first + i % count);
                    self.indices.extend([low(side), low(side + 1), high(side)].into_iter().filter(|_| under_count > 1));
                    self.indices.extend([low(side + 1), high(side + 1), high(side)].into_iter().filter(|_| count > 1));
                }
            }
        }
    }
}
