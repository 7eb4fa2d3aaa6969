//! How a scene is lit and dressed. None of it moves the ground.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Feature;
use super::feature::{is_default, within};

/// Paths are absolute in memory, and relative to the scene on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Look {
    /// Solar time, on a day in late spring.
    pub hour: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub water_level: Option<f64>,
    /// Above this height, grass gives way to rock.
    pub rock_line: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub grass: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub soil: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub rock: Option<PathBuf>,
    /// The metres that one repeat of those three textures covers.
    pub texture_size: f64,
    /// Draped over the ground: where it says that it lies, or else over the whole terrain.
    #[serde(skip_serializing_if = "is_default")]
    pub photo: Option<PathBuf>,
    /// The user's own buildings, by the name that a house's style refers to.
    #[serde(skip_serializing_if = "is_default")]
    pub models: BTreeMap<String, PathBuf>,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            hour: 15.0,
            water_level: None,
            rock_line: 1800.0,
            grass: None,
            soil: None,
            rock: None,
            texture_size: 4.0,
            photo: None,
            models: BTreeMap::new(),
        }
    }
}

impl Look {
    pub const HOURS: RangeInclusive<f64> = 0.0..=24.0;
    pub const TEXTURE_SIZES_M: RangeInclusive<f64> = 0.25..=256.0;

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.grass, &self.soil, &self.rock, &self.photo].into_iter().flatten().chain(self.models.values())
    }

    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let pictures = [&mut self.grass, &mut self.soil, &mut self.rock, &mut self.photo];
        pictures.into_iter().flatten().chain(self.models.values_mut())
    }

    /// The same files, with every other setting at its default.
    pub fn files_only(&self) -> Self {
        let Self { grass, soil, rock, photo, models, .. } = self.clone();
        Self { grass, soil, rock, photo, models, ..Self::default() }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        within("hour", self.hour, Self::HOURS)?;
        within("water level", self.water_level.unwrap_or(0.0), Feature::LEVELS_M)?;
        within("rock line", self.rock_line, Feature::LEVELS_M)?;
        within("texture size", self.texture_size, Self::TEXTURE_SIZES_M)
    }
}
