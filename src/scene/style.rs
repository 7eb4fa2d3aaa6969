//! What a house looks like. Whatever is left out is chosen from its size and its id.

use serde::{Deserialize, Serialize};

use super::feature::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HouseStyle {
    /// The house type that it was placed as, or OpenStreetMap's `building` value.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: String,
    /// One of the scene's models, drawn instead of generated walls and a roof.
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub roof: Option<Roof>,
    #[serde(skip_serializing_if = "is_default")]
    pub facade: Option<Facade>,
    #[serde(skip_serializing_if = "is_default")]
    pub wall_colour: Option<Colour>,
    #[serde(skip_serializing_if = "is_default")]
    pub roof_colour: Option<Colour>,
}

/// Red, green and blue, in sRGB.
pub type Colour = [u8; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Roof {
    Flat,
    Gabled,
    Hipped,
    Shed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Facade {
    Plaster,
    Brick,
    Timber,
    Stone,
    Glass,
}
