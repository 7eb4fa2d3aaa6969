//! A DEM file as it is stored, whatever its format.

use std::path::Path;

use glam::{DAffine2, DVec2, UVec2};

use super::{companions, voids};
use crate::Result;
use crate::scene::HeightUnit;
use crate::terrain::{self, Raster};

pub struct DemFile {
    pub raster: Raster,
    /// Whether the file says where its samples lie. If not, they are one unit apart.
    pub is_placed: bool,
    /// The value of white, if the samples are shades of grey rather than heights.
    pub white: Option<f32>,
    /// Set if the coordinates are not metres on the ground, in a system that is not known.
    pub has_unknown_units: bool,
    /// The unit of the heights, if the file names one.
    pub height_unit: Option<HeightUnit>,
    /// What was concluded about the file, beyond what it says.
    pub notes: Vec<String>,
}

impl DemFile {
    /// `heights` run from the file's last row to its first.
    pub(super) fn new(size: UVec2, heights: Vec<f32>) -> Self {
        Self {
            raster: Raster { size, heights, world_from_sample: DAffine2::IDENTITY, crs: None, geo_keys: None },
            is_placed: false,
            white: None,
            has_unknown_units: false,
            height_unit: None,
            notes: Vec::new(),
        }
    }

    /// `world_from_pixel` measures from the outer corner of the file's first pixel.
    pub(super) fn place(&mut self, world_from_pixel: DAffine2) {
        let first = world_from_pixel.transform_point2(DVec2::new(0.5, f64::from(self.raster.size.y) - 0.5));
        self.raster.world_from_sample = DAffine2::from_cols(world_from_pixel.x_axis, -world_from_pixel.y_axis, first);
        self.is_placed = true;
    }

    /// Takes from a world file and a `.prj` whatever the file itself does not say.
    pub(super) fn read_companions(&mut self, path: &Path) -> Result<()> {
        if !self.is_placed {
            companions::world_from_pixel(path)?.into_iter().for_each(|transform| self.place(transform));
        }
        if self.is_placed
            && self.raster.crs.is_none()
            && self.raster.geo_keys.is_none()
            && let Some((crs, unit)) = companions::crs(path)?
        {
            (self.raster.crs, self.height_unit) = (Some(crs), self.height_unit.or(unit));
        }
        Ok(())
    }

    /// Scales the stored samples, and finds the voids that they hide.
    pub(super) fn take_as_heights(&mut self, scale: f64, offset: f64) {
        if let count @ 1.. = voids::to_heights(&mut self.raster.heights, scale, offset) {
            self.notes.push(format!("{count} samples hold a marker such as -9999, and are taken as voids"));
        }
        // Terrain generators save shades as floats. As metres, they would be a flat ground.
        let range = (!self.is_placed).then(|| terrain::statistics(&self.raster.heights, |_| false).0);
        if range.is_some_and(|range| range.low >= 0.0 && range.high <= 1.0) {
            self.white = Some(1.0);
        }
    }
}
