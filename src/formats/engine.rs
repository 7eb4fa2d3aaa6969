//! What each engine expects: the size and scale of its heightmap, its axes, and the numbers that it shows.

use std::collections::BTreeMap;

use glam::{DMat3, DVec2, DVec3, UVec2};

use crate::error::ensure;
use crate::geom::{Range, Rect};
use crate::scene::Preset;
use crate::terrain::Grid;
use crate::{Error, Result};

/// The heights of a 16-bit heightmap's samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shades {
    pub black: f64,
    pub step: f64,
}

impl Shades {
    /// Some engines divide by 65,536, so that white lies one step below the top of their range.
    fn steps(preset: Option<Preset>) -> f64 {
        if matches!(preset, Some(Preset::Unreal | Preset::Unity)) { 65_536.0 } else { 65_535.0 }
    }

    pub fn spanning([low, high]: [f64; 2], preset: Option<Preset>) -> Result<Self> {
        let is_sound = low < high && low.abs().max(high.abs()) <= 1e5;
        ensure!(is_sound, "the height range {low},{high} must rise, and lie within 100,000 m of zero");
        Ok(Self { black: low, step: (high - low) / Self::steps(preset) })
    }

    pub fn range(self, preset: Option<Preset>) -> [f64; 2] {
        [self.black, tidy(self.height(Self::steps(preset)))]
    }

    pub fn height(self, shade: f64) -> f64 {
        self.black + shade * self.step
    }

    pub fn shade(self, height: f32) -> u16 {
        ((f64::from(height) - self.black) / self.step + 0.5) as u16
    }

    pub fn holds(self, heights: Range) -> bool {
        // Heights are single precision, so those that came from black and white may lie just outside.
        let slack = (self.step / 2.0).max(heights.high.abs().max(heights.low.abs()) * f64::from(f32::EPSILON));
        self.black - slack <= heights.low && heights.high <= self.height(65_535.0) + slack
    }
}

/// Without the last digits, which are only rounding.
pub(crate) fn tidy(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value) + 0.0
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// Along one axis, or along both.
    Cell(Option<usize>),
    Length(usize),
    Samples(usize),
    Span,
    Low,
    Middle,
    High,
    /// Of the heightmap's anchor, along one of the engine's own axes.
    Place(usize),
}

/// A field of an engine's import dialog.
pub struct EngineNumber {
    pub label: &'static str,
    meaning: Meaning,
    per_metre: f64,
}

const fn number(label: &'static str, meaning: Meaning, per_metre: f64) -> EngineNumber {
    EngineNumber { label, meaning, per_metre }
}

impl EngineNumber {
    /// Its name in scenes and on the command line.
    pub fn key(&self) -> String {
        self.label.to_lowercase().replace(' ', "-")
    }

    /// Whether reading a heightmap takes it into account.
    pub fn is_read(&self) -> bool {
        !matches!(self.meaning, Meaning::Place(_) | Meaning::Samples(_))
    }
}

impl Preset {
    pub const ALL: [Self; 5] = [Self::Unreal, Self::Unity, Self::Godot, Self::Beamng, Self::Gazebo];

    pub fn name(self) -> &'static str {
        ["Unreal", "Unity", "Godot", "BeamNG", "Gazebo"][self as usize]
    }

    /// The heightmaps that it reads in full precision, the best first.
    pub fn heightmap_extensions(self) -> &'static [&'static str] {
        match self {
            Self::Unreal => &["png", "r16", "raw"],
            Self::Unity => &["raw", "r16"],
            Self::Godot => &["exr", "r16", "raw"],
            Self::Beamng | Self::Gazebo => &["png"],
        }
    }

    pub fn has_south_row_first(self) -> bool {
        self == Self::Unity
    }

    /// From metres east, north and up.
    pub fn engine_from_local(self) -> DMat3 {
        match self {
            Self::Unreal => DMat3::from_diagonal(DVec3::new(100.0, -100.0, 100.0)),
            Self::Unity => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::Y),
            Self::Godot => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
            Self::Beamng | Self::Gazebo => DMat3::IDENTITY,
        }
    }

    /// The point of a heightmap whose position the engine shows.
    pub fn anchor(self, extent: Rect) -> DVec2 {
        match self {
            Self::Unreal | Self::Godot => extent.min.with_y(extent.max.y),
            Self::Unity | Self::Beamng => extent.min,
            Self::Gazebo => extent.centre(),
        }
    }

    pub fn numbers(self) -> &'static [EngineNumber] {
        use Meaning::*;
        const UNREAL: &[EngineNumber] = &[
            number("Scale X", Cell(Some(0)), 100.0),
            number("Scale Y", Cell(Some(1)), 100.0),
            number("Scale Z", Span, 100.0 / 512.0),
            number("Location X", Place(0), 1.0),
            number("Location Y", Place(1), 1.0),
            number("Location Z", Middle, 100.0),
        ];
        const UNITY: &[EngineNumber] = &[
            number("Resolution", Samples(0), 1.0),
            number("Width", Length(0), 1.0),
            number("Length", Length(1), 1.0),
            number("Height", Span, 1.0),
            number("Position X", Place(0), 1.0),
            number("Position Y", Low, 1.0),
            number("Position Z", Place(2), 1.0),
        ];
        const GODOT: &[EngineNumber] = &[
            number("Size X", Samples(0), 1.0),
            number("Size Y", Samples(1), 1.0),
            number("Vertex spacing", Cell(None), 1.0),
            number("Range min", Low, 1.0),
            number("Range max", High, 1.0),
            number("Position X", Place(0), 1.0),
            number("Position Z", Place(2), 1.0),
        ];
        const BEAMNG: &[EngineNumber] = &[
            number("Meters per pixel", Cell(None), 1.0),
            number("Max height", Span, 1.0),
            number("Position X", Place(0), 1.0),
            number("Position Y", Place(1), 1.0),
            number("Position Z", Low, 1.0),
        ];
        const GAZEBO: &[EngineNumber] = &[
            number("Size X", Length(0), 1.0),
            number("Size Y", Length(1), 1.0),
            number("Size Z", Span, 1.0),
            number("Position X", Place(0), 1.0),
            number("Position Y", Place(1), 1.0),
            number("Position Z", Low, 1.0),
        ];
        [UNREAL, UNITY, GODOT, BEAMNG, GAZEBO][self as usize]
    }

    /// What to type for a heightmap. Without `shades`, its samples are metres.
    pub fn numbers_for(self, grid: Grid, shades: Option<Shades>, origin: DVec2) -> Vec<(&'static EngineNumber, f64)> {
        let place = self.engine_from_local() * (self.anchor(grid.extent()) - origin).extend(0.0);
        let value = |number: &'static EngineNumber| {
            let range = || shades.map(|shades| shades.range(Some(self)));
            let metres = match number.meaning {
                Meaning::Cell(axis) => grid.cell_m[axis.unwrap_or(0)],
                Meaning::Length(axis) => f64::from(grid.nodes[axis] - 1) * grid.cell_m[axis],
                Meaning::Samples(axis) => grid.nodes[axis].into(),
                Meaning::Span => range()?[1] - range()?[0],
                Meaning::Low => range()?[0],
                Meaning::Middle => range()?[0].midpoint(range()?[1]),
                Meaning::High => range()?[1],
                Meaning::Place(axis) => (place[axis] * 1e4).round() / 1e4,
            };
            Some((number, tidy(metres * number.per_metre)))
        };
        self.numbers().iter().filter_map(value).collect()
    }

    /// The cell size and the height range, as far as the numbers that the engine shows give them.
    pub fn scale_from(self, given: &BTreeMap<String, f64>, size: UVec2) -> Result<(Option<DVec2>, Option<[f64; 2]>)> {
        let (mut cell_m, mut span, mut high, mut level) = ([None; 2], None, None, None);
        for (key, value) in given {
            let number = self.numbers().iter().find(|number| number.key() == *key);
            let number = number.ok_or_else(|| {
                Error::invalid(format!("{} has no number \"{key}\"; it has {}", self.name(), self.keys()))
            })?;
            let metres = value / number.per_metre;
            match number.meaning {
                Meaning::Cell(None) => cell_m = [Some(metres); 2],
                Meaning::Cell(Some(axis)) => cell_m[axis] = Some(metres),
                Meaning::Length(axis) => cell_m[axis] = Some(metres / f64::from(size[axis] - 1)),
                Meaning::Span => span = Some(metres),
                Meaning::High => high = Some(metres),
                Meaning::Low | Meaning::Middle => level = Some(metres),
                Meaning::Place(_) | Meaning::Samples(_) => {}
            }
        }
        ensure!(
            cell_m[0].is_some() == cell_m[1].is_some(),
            "needs its size along both axes; {} has {}",
            self.name(),
            self.keys()
        );
        ensure!(
            level.is_none() || span.or(high).is_some(),
            "needs its height as well as its position; {} has {}",
            self.name(),
            self.keys()
        );
        let low = level.unwrap_or(0.0) - span.filter(|_| self == Self::Unreal).unwrap_or(0.0) / 2.0;
        Ok((cell_m[0].zip(cell_m[1]).map(DVec2::from), span.map(|span| low + span).or(high).map(|high| [low, high])))
    }

    /// The numbers that reading a heightmap takes, for a message.
    pub fn keys(self) -> String {
        self.numbers().iter().filter(|number| number.is_read()).map(EngineNumber::key).collect::<Vec<_>>().join(", ")
    }

    /// The samples that a side may have, rising. Empty if any number will do.
    fn sides(self) -> &'static [u32] {
        match self {
            Self::Unreal => &[505, 1009, 2017, 4033, 8129],
            Self::Unity | Self::Gazebo => &[33, 65, 129, 257, 513, 1025, 2049, 4097],
            Self::Godot => &[],
            Self::Beamng => &[128, 256, 512, 1024, 2048, 4096, 8192],
        }
    }

    /// A grid that the engine takes, from the south-west corner of `wanted`. It covers all of that at true scale,
    /// and reaches beyond it to the north and east only where the engine's sizes leave no other way.
    pub fn grid(self, wanted: Grid, must_keep_cells: bool) -> Result<Grid> {
        let size_m = wanted.extent().size();
        let samples = |cell_m: f64| (size_m / cell_m - 1e-6).ceil() + 1.0;
        let finest_m = wanted.cell_m.min_element();
        let Some(&largest) = self.sides().last() else {
            return Grid::new(wanted.origin, DVec2::splat(finest_m), samples(finest_m));
        };
        let side = |needed: f64| self.sides().iter().map(|&side| f64::from(side)).find(|&side| side >= needed);
        let cell_m = if must_keep_cells {
            finest_m
        } else {
            // Cells that are 2% wider are a better answer to 1,025 samples than twice as many.
            let is_stretched = matches!(self, Self::Unity | Self::Gazebo);
            let needed = if is_stretched { wanted.nodes.as_dvec2() } else { samples(finest_m) };
            let count = side(needed.max_element() * 0.98).unwrap_or(largest.into());
            if is_stretched {
                let cell_m =
                    if wanted.nodes.as_dvec2() == DVec2::splat(count) { wanted.cell_m } else { size_m / (count - 1.0) };
                return Grid::new(wanted.origin, cell_m, DVec2::splat(count));
            }
            tidy(size_m.max_element() / (count - 1.0))
        };
        let needed = if self == Self::Unreal { samples(cell_m) } else { DVec2::splat(samples(cell_m).max_element()) };
        let nodes = side(needed.x).zip(side(needed.y)).ok_or_else(|| {
            let (name, needed) = (self.name(), needed.max_element());
            Error::invalid(format!(
                "would have {needed} samples a side, and {name} takes {largest}; use wider cells or smaller bounds"
            ))
        })?;
        Grid::new(wanted.origin, DVec2::splat(cell_m), nodes.into())
    }
}
