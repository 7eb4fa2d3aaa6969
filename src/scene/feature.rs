//! What a user places on the ground.

use std::ops::RangeInclusive;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{HouseStyle, Road};
use crate::geom::{Rect, Ring};
use crate::terrain::Grid;

/// Unique across kinds, and never changed by an edit.
pub type FeatureId = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Feature {
    Road(Road),
    House(House),
    Area(Area),
    Guide(Guide),
    Wood(Wood),
}

/// How a house meets the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Fit {
    /// The floor sits at the highest ground under it, on a foundation.
    #[default]
    Raise,
    /// The ground under it is levelled.
    Flatten,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct House {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    pub fit: Fit,
    /// From the floor to the top of the roof.
    pub height: f64,
    /// The floor level when flattened, instead of the one that balances cut and fill.
    #[serde(default, skip_serializing_if = "is_default")]
    pub base: Option<f64>,
    /// How far its pad reaches beyond its walls.
    #[serde(default, skip_serializing_if = "is_default")]
    pub margin: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub earthworks: Overrides,
    #[serde(default, skip_serializing_if = "is_default")]
    pub style: Box<HouseStyle>,
    /// A ring inside another is a courtyard. The first side of the first is the front.
    pub outline: Vec<Ring>,
}

impl House {
    pub const DEFAULT_HEIGHT_M: f64 = 7.0;
    pub const HEIGHTS_M: RangeInclusive<f64> = 0.1..=1000.0;

    pub const MARGINS_M: RangeInclusive<f64> = 0.0..=50.0;

    pub fn new(outline: Vec<Ring>, fit: Fit) -> Self {
        Self {
            name: String::new(),
            fit,
            height: Self::DEFAULT_HEIGHT_M,
            base: None,
            margin: 0.0,
            style: Box::default(),
            earthworks: Overrides::default(),
            outline,
        }
    }
}

/// Ground that is levelled for a whole neighbourhood.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Area {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Its level, instead of the one that balances cut and fill.
    #[serde(default, skip_serializing_if = "is_default")]
    pub base: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub earthworks: Overrides,
    pub outline: Vec<Ring>,
}

/// Reference lines to snap to, such as parcels. They do not touch the ground, and are not exported.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guide {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// A closed one repeats its first point.
    pub lines: Vec<Vec<DVec2>>,
}

/// Trees scattered over an area. They keep off roads and houses, and do not touch the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wood {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// The mean distance between trees, in metres.
    pub spacing: f64,
    /// The share of conifers, in per cent.
    pub conifers: f64,
    pub outline: Vec<Ring>,
}

impl Wood {
    pub const SPACINGS_M: RangeInclusive<f64> = 2.0..=100.0;
}

impl Default for Wood {
    fn default() -> Self {
        Self { name: String::new(), spacing: 9.0, conifers: 35.0, outline: Vec::new() }
    }
}

/// How the ground leads from a feature back to the terrain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Earthworks {
    /// Metres across for each metre up.
    pub cut_slope: f64,
    /// Metres across for each metre down.
    pub fill_slope: f64,
    /// No ground moves farther from the feature than this, in metres.
    pub reach: f64,
    /// Retaining walls instead of slopes.
    pub walls: bool,
}

impl Earthworks {
    pub const SLOPES: RangeInclusive<f64> = 0.1..=20.0;
    pub const REACHES_M: RangeInclusive<f64> = 1.0..=200.0;

    pub fn with(self, own: Overrides) -> Self {
        Self {
            cut_slope: own.cut_slope.unwrap_or(self.cut_slope),
            fill_slope: own.fill_slope.unwrap_or(self.fill_slope),
            reach: own.reach.unwrap_or(self.reach),
            walls: own.walls.unwrap_or(self.walls),
        }
    }

    pub fn check(&self) -> Result<(), String> {
        within("cut slope", self.cut_slope, Self::SLOPES)?;
        within("fill slope", self.fill_slope, Self::SLOPES)?;
        within("reach", self.reach, Self::REACHES_M)
    }
}

impl Default for Earthworks {
    fn default() -> Self {
        Self { cut_slope: 1.0, fill_slope: 1.5, reach: 30.0, walls: false }
    }
}

/// Where a feature departs from the scene's [`Earthworks`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Overrides {
    #[serde(skip_serializing_if = "is_default")]
    pub cut_slope: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub fill_slope: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub reach: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub walls: Option<bool>,
}

impl Feature {
    pub const LEVELS_M: RangeInclusive<f64> = -20_000.0..=40_000.0;

    pub const NOUNS: [&str; 5] = ["road", "house", "area", "outline", "wood"];

    /// Which of [`Self::NOUNS`] it is. The editor has a layer for each.
    pub fn layer(&self) -> usize {
        match self {
            Self::Road(_) => 0,
            Self::House(_) => 1,
            Self::Area(_) => 2,
            Self::Guide(_) => 3,
            Self::Wood(_) => 4,
        }
    }

    pub fn noun(&self) -> &'static str {
        Self::NOUNS[self.layer()]
    }

    pub fn name(&self) -> &str {
        let (Self::Road(Road { name, .. })
        | Self::House(House { name, .. })
        | Self::Area(Area { name, .. })
        | Self::Guide(Guide { name, .. })
        | Self::Wood(Wood { name, .. })) = self;
        name
    }

    pub fn earthworks(&self) -> Overrides {
        match self {
            Self::Road(Road { earthworks, .. })
            | Self::House(House { earthworks, .. })
            | Self::Area(Area { earthworks, .. }) => *earthworks,
            Self::Guide(_) | Self::Wood(_) => Overrides::default(),
        }
    }

    pub fn earthworks_mut(&mut self) -> Option<&mut Overrides> {
        match self {
            Self::Road(Road { earthworks, .. })
            | Self::House(House { earthworks, .. })
            | Self::Area(Area { earthworks, .. }) => Some(earthworks),
            Self::Guide(_) | Self::Wood(_) => None,
        }
    }

    /// Sets the level of a house's or an area's pad.
    pub fn set_base(&mut self, level: f64) {
        if let Self::House(House { base, .. }) | Self::Area(Area { base, .. }) = self {
            *base = Some(level);
        }
    }

    pub fn rings_mut(&mut self) -> &mut [Ring] {
        match self {
            Self::Road(_) => &mut [],
            Self::House(House { outline, .. })
            | Self::Area(Area { outline, .. })
            | Self::Wood(Wood { outline, .. })
            | Self::Guide(Guide { lines: outline, .. }) => outline,
        }
    }

    /// Its drawn lines, with a ring's first point repeated at its end.
    pub fn paths(&self) -> Vec<Vec<DVec2>> {
        match self {
            Self::Road(_) => vec![self.points().collect()],
            Self::Guide(guide) => guide.lines.clone(),
            _ => self.rings().iter().map(|ring| ring.iter().chain(ring.first()).copied().collect()).collect(),
        }
    }

    /// A house's or an area's rings, or a guide's lines; a road has none.
    pub fn rings(&self) -> &[Ring] {
        match self {
            Self::Road(_) => &[],
            Self::House(House { outline, .. })
            | Self::Area(Area { outline, .. })
            | Self::Wood(Wood { outline, .. })
            | Self::Guide(Guide { lines: outline, .. }) => outline,
        }
    }

    pub fn points(&self) -> impl Iterator<Item = DVec2> + '_ {
        let line = if let Self::Road(road) = self { road.points.as_slice() } else { &[] };
        line.iter().map(|point| point.at()).chain(self.rings().iter().flatten().copied())
    }

    pub fn bounds(&self) -> Rect {
        Rect::of(self.points())
    }

    pub fn move_points(&mut self, mut to: impl FnMut(DVec2) -> DVec2) {
        match self {
            Self::Road(road) => road.points.iter_mut().for_each(|point| (point.x, point.y) = to(point.at()).into()),
            _ => self.rings_mut().iter_mut().flatten().for_each(|point| *point = to(*point)),
        }
    }

    /// A copy without one of its [`Self::points`], unless too few would be left.
    pub fn without_point(&self, mut index: usize) -> Option<Self> {
        let mut copy = self.clone();
        match &mut copy {
            Self::Road(road) => _ = (road.points.len() > 2).then(|| road.points.remove(index))?,
            other => {
                let ring = other
                    .rings_mut()
                    .iter_mut()
                    .find(|ring| index.checked_sub(ring.len()).map(|rest| index = rest).is_none())?;
                (ring.len() > 3).then(|| ring.remove(index))?;
            }
        }
        Some(copy)
    }

    /// Says why the feature cannot be built, if a number is outside its limits.
    pub fn check(&self) -> Result<(), String> {
        self.points()
            .flat_map(|point| point.to_array())
            .try_for_each(|value| within("coordinate", value, -Grid::MAX_COORDINATE_M..=Grid::MAX_COORDINATE_M))?;
        Earthworks::default().with(self.earthworks()).check()?;
        let base = match self {
            Self::Road(road) => return road.check(),
            Self::House(house) => within("height", house.height, House::HEIGHTS_M)
                .and(within("margin", house.margin, House::MARGINS_M))
                .map(|()| house.base)?,
            Self::Guide(_) => None,
            Self::Area(area) => area.base,
            Self::Wood(wood) => within("spacing", wood.spacing, Wood::SPACINGS_M)
                .and(within("share of conifers", wood.conifers, 0.0..=100.0))
                .map(|()| None)?,
        };
        within("size", self.bounds().size().max_element().max(0.0), 0.0..=20_000.0)?;
        base.map_or(Ok(()), |base| within("base", base, Self::LEVELS_M))
    }
}

impl From<Road> for Feature {
    fn from(road: Road) -> Self {
        Self::Road(road)
    }
}

impl From<House> for Feature {
    fn from(house: House) -> Self {
        Self::House(house)
    }
}

impl From<Area> for Feature {
    fn from(area: Area) -> Self {
        Self::Area(area)
    }
}

impl From<Wood> for Feature {
    fn from(wood: Wood) -> Self {
        Self::Wood(wood)
    }
}

pub(super) fn within(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), String> {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(format!("{what} {value} is outside {} to {}", range.start(), range.end()))
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
