//! Completes a house's style. What it leaves open follows from its size and its id, so a town varies but never changes.

use glam::IVec2;

use super::textures::chance;
use super::{Coat, Material};
use crate::scene::{Colour, Facade, Roof};
use crate::surfaces::Building;

const PLASTERS: [Colour; 8] = [
    [238, 232, 216],
    [240, 238, 232],
    [232, 208, 162],
    [226, 186, 152],
    [236, 222, 190],
    [214, 212, 204],
    [228, 200, 184],
    [242, 234, 210],
];
const BRICKS: [Colour; 4] = [[166, 96, 74], [146, 88, 70], [186, 128, 96], [198, 170, 130]];
const TIMBERS: [Colour; 6] =
    [[232, 230, 222], [140, 160, 172], [150, 164, 140], [134, 96, 66], [150, 70, 58], [218, 204, 164]];
const STONES: [Colour; 3] = [[212, 198, 170], [186, 180, 168], [200, 180, 152]];
const PITCHED_ROOFS: [Colour; 8] = [
    [176, 98, 68],
    [160, 84, 62],
    [188, 116, 82],
    [140, 82, 64],
    [168, 106, 80],
    [96, 98, 104],
    [116, 102, 92],
    [182, 104, 72],
];
const FLAT_ROOFS: [Colour; 4] = [[176, 176, 176], [206, 204, 198], [142, 144, 148], [200, 184, 166]];
const DOORS: [Colour; 4] = [[104, 68, 44], [52, 82, 66], [54, 72, 104], [132, 48, 42]];

pub(super) struct Dress {
    pub roof: Roof,
    /// Rise over run.
    pub pitch: f64,
    pub roofing: Coat,
    pub blank: Coat,
    pub windowed: Coat,
    pub door: Coat,
    pub has_chimney: bool,
}

impl Dress {
    pub fn of(building: &Building) -> Self {
        let roll = |what: i32| f64::from(chance(IVec2::new(what, 0), building.feature));
        let pick = |colours: &[Colour], what: i32| colours[(roll(what) * colours.len() as f64) as usize];
        let (style, area, height) = (&building.style, building.outline.area(), building.height_m);
        let is_outbuilding =
            area < 16.0 || ["garage", "garages", "shed", "carport", "roof", "barn"].contains(&&*style.kind);
        let is_house = height <= 13.0 && area <= 500.0;
        let roof = style.roof.unwrap_or(match roll(0) {
            _ if height < 3.0 => Roof::Flat,
            ..0.5 if is_outbuilding && area < 60.0 => Roof::Shed,
            ..0.55 if is_house => Roof::Gabled,
            ..0.96 if is_house => Roof::Hipped,
            ..0.5 if height <= 24.0 && area <= 900.0 => Roof::Hipped,
            _ => Roof::Flat,
        });
        let facade = style.facade.unwrap_or(match roll(1) {
            ..0.4 if height > 36.0 => Facade::Glass,
            ..0.16 if is_house => Facade::Timber,
            0.84.. => Facade::Brick,
            0.77.. => Facade::Stone,
            _ => Facade::Plaster,
        });
        let walls: &[Colour] = match facade {
            Facade::Plaster => &PLASTERS,
            Facade::Brick => &BRICKS,
            Facade::Timber => &TIMBERS,
            Facade::Stone => &STONES,
            Facade::Glass => &FLAT_ROOFS,
        };
        let [blank, windowed] =
            Material::of_facade(facade).map(|material| (material, style.wall_colour.unwrap_or(pick(walls, 2))));
        let (roofing, colours): (_, &[Colour]) =
            if roof == Roof::Flat { (Material::Concrete, &FLAT_ROOFS) } else { (Material::Tiles, &PITCHED_ROOFS) };
        Self {
            roof,
            pitch: if roof == Roof::Gabled { 0.55 } else { 0.42 } + 0.25 * roll(3),
            roofing: (roofing, style.roof_colour.unwrap_or(pick(colours, 4))),
            blank,
            windowed: if is_outbuilding { blank } else { windowed },
            door: (Material::Door, pick(&DOORS, 5)),
            has_chimney: is_house && !is_outbuilding && roll(6) < 0.7,
        }
    }
}
