//! Where a scene's natural ground comes from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Preset;
use super::feature::is_default;
use crate::terrain::Crs;

/// Sizes are in metres, east and north.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(clippy::large_enum_variant, reason = "a scene has one, and it is nearly always the large one")]
pub enum TerrainSource {
    Flat { size: (f64, f64), cell_size: f64, height: f64 },
    Hills { size: (f64, f64), cell_size: f64, relief: f64, seed: i32 },
    Dem(Dem),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dem {
    /// Absolute in memory, relative to the scene on disk.
    pub files: Vec<PathBuf>,
    /// A plain image's spacing, or the one that a georeferenced DEM is resampled to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cell_size: Option<f64>,
    /// The heights of black and white in a plain image.
    #[serde(default, skip_serializing_if = "is_default")]
    pub height_range: Option<[f64; 2]>,
    /// The engine that wrote the heightmap, and the numbers that it shows for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub preset: Option<Preset>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub engine: BTreeMap<String, f64>,
    /// The columns and rows of a file without a header.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<[u32; 2]>,
    /// Where the south-west sample of a plain image lies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Option<[f64; 2]>,
    /// The unit of the DEM's heights, instead of the one that it names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub height_unit: Option<HeightUnit>,
    /// The scene's CRS, instead of the DEM's own or its UTM zone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub crs: Option<Crs>,
    /// The CRS of files that name none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source_crs: Option<Crs>,
    /// West, south, east and north, in the scene's CRS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bounds: Option<[f64; 4]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bounds_lonlat: Option<[f64; 4]>,
    /// A CRC-32 of the files' samples, place and scale when they were last read, to notice that they have changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checksum: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum HeightUnit {
    #[value(name = "m")]
    Metre,
    #[value(name = "ft")]
    Foot,
    #[value(name = "us-ft")]
    SurveyFoot,
}

impl HeightUnit {
    /// Reads the names that PROJ and GDAL use.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "m" | "metre" | "metres" | "meter" | "meters" => Some(Self::Metre),
            "ft" | "foot" | "feet" => Some(Self::Foot),
            "us-ft" | "ftus" | "us survey foot" | "foot_us" => Some(Self::SurveyFoot),
            _ => None,
        }
    }

    /// The unit that is this many metres long.
    pub fn of_length(metres: f64) -> Option<Self> {
        [Self::Metre, Self::Foot, Self::SurveyFoot].into_iter().find(|unit| (unit.metres() - metres).abs() < 1e-8)
    }

    /// PROJ's name for it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Metre => "m",
            Self::Foot => "ft",
            Self::SurveyFoot => "us-ft",
        }
    }

    pub fn metres(self) -> f64 {
        match self {
            Self::Metre => 1.0,
            Self::Foot => 0.3048,
            Self::SurveyFoot => 1200.0 / 3937.0,
        }
    }
}

impl TerrainSource {
    pub fn dem(&self) -> Option<&Dem> {
        if let Self::Dem(dem) = self { Some(dem) } else { None }
    }

    pub fn files(&self) -> &[PathBuf] {
        if let Self::Dem(dem) = self { &dem.files } else { &[] }
    }

    pub fn files_mut(&mut self) -> &mut [PathBuf] {
        if let Self::Dem(dem) = self { &mut dem.files } else { &mut [] }
    }
}
