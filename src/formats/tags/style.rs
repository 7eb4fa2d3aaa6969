//! OpenStreetMap's tags for what buildings and roads look like.

use super::Tags;
use crate::scene::{Colour, Facade, HouseStyle, Roof, Surface};

impl Tags {
    pub(super) fn house_style(&self) -> HouseStyle {
        let roof = self.word("roof:shape").and_then(|shape| match shape.as_str() {
            "flat" => Some(Roof::Flat),
            "gabled" | "gambrel" | "saltbox" | "round" | "half-hipped" | "pitched" => Some(Roof::Gabled),
            "hipped" | "pyramidal" | "mansard" | "dome" | "cone" | "onion" => Some(Roof::Hipped),
            "skillion" | "shed" | "lean_to" => Some(Roof::Shed),
            _ => None,
        });
        let facade = self.word("building:material").and_then(|material| match material.as_str() {
            "plaster" | "concrete" | "cement_block" => Some(Facade::Plaster),
            "brick" => Some(Facade::Brick),
            "wood" | "timber_framing" => Some(Facade::Timber),
            "stone" | "sandstone" | "limestone" => Some(Facade::Stone),
            "glass" | "mirror" => Some(Facade::Glass),
            _ => None,
        });
        HouseStyle {
            kind: self.word("building").filter(|kind| kind != "yes").unwrap_or_default(),
            model: None,
            roof,
            facade,
            wall_colour: self.colour("building:colour"),
            roof_colour: self.colour("roof:colour"),
        }
    }

    fn colour(&self, key: &str) -> Option<Colour> {
        let [red, green, blue, _] = csscolorparser::parse(&self.word(key)?.replace(['_', ' '], "")).ok()?.to_rgba8();
        Some([red, green, blue])
    }

    pub(super) fn surface(&self) -> Option<Surface> {
        match self.word("surface")?.as_str() {
            "asphalt" => Some(Surface::Asphalt),
            "gravel" | "fine_gravel" | "compacted" | "unpaved" | "dirt" | "ground" | "earth" => Some(Surface::Gravel),
            "paving" | "paving_stones" | "sett" | "cobblestone" | "unhewn_cobblestone" => Some(Surface::Paving),
            _ => None,
        }
    }

    pub(super) fn sidewalks(&self) -> Option<bool> {
        self.text("sidewalk").map(|_| self.word("sidewalk").is_some_and(|sides| sides != "none"))
    }
}
