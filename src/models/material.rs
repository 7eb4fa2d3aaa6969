//! What faces are made of.

use crate::scene::{Facade, Surface};

/// The shaders have the same numbers. Those before [`Material::Wall`] are the ground's floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Material {
    /// Grass, which the renderer blends with soil and rock.
    Terrain,
    Soil,
    Rock,
    Pad,
    Asphalt,
    Gravel,
    Paving,
    /// A retaining wall.
    Wall,
    /// Only its vertices' colour.
    Plain,
    Concrete,
    Masonry,
    Tiles,
    Door,
    Leaves,
    Plaster,
    Brick,
    Timber,
    Stone,
    // Each of these is one bay of one storey.
    PlasterWindows,
    BrickWindows,
    TimberWindows,
    StoneWindows,
    Glass,
    /// A foundation so tall that it is lived in.
    Basement,
}

use Material::*;

impl Material {
    pub const ALL: [Self; 24] = [
        Terrain,
        Soil,
        Rock,
        Pad,
        Asphalt,
        Gravel,
        Paving,
        Wall,
        Plain,
        Concrete,
        Masonry,
        Tiles,
        Door,
        Leaves,
        Plaster,
        Brick,
        Timber,
        Stone,
        PlasterWindows,
        BrickWindows,
        TimberWindows,
        StoneWindows,
        Glass,
        Basement,
    ];
    /// The side of one repeat of a texture, unless it is fitted to a door or a bay.
    pub const REPEAT_M: f64 = 3.0;

    pub fn of_surface(surface: Surface) -> Self {
        match surface {
            Surface::Asphalt => Asphalt,
            Surface::Gravel => Gravel,
            Surface::Paving => Paving,
        }
    }

    /// A blank wall, and one with windows.
    pub(super) fn of_facade(facade: Facade) -> [Self; 2] {
        match facade {
            Facade::Plaster => [Plaster, PlasterWindows],
            Facade::Brick => [Brick, BrickWindows],
            Facade::Timber => [Timber, TimberWindows],
            Facade::Stone => [Stone, StoneWindows],
            Facade::Glass => [Plaster, Glass],
        }
    }
}
