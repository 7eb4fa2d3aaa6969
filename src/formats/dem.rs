//! A DEM file as it is stored, whatever its format.

use std::path::Path;

use glam::{DAffine2, DVec2, UVec2};

use super::{Shades, Sidecar, companions, exr, extension, geotiff_in, hgt, image, raw, read_loose_text, text, voids};
use crate::error::ensure;
use crate::geom::Range;
use crate::scene::{Dem, Feature, HeightUnit, Preset};
use crate::terrain::{self, Raster};
use crate::{Error, Progress, Result};

pub const DEM_EXTENSIONS: [&str; 14] =
    ["tif", "tiff", "asc", "xyz", "csv", "txt", "png", "bmp", "raw", "r16", "r32", "exr", "hgt", "zip"];

pub fn read_dem(path: &Path, progress: &Progress) -> Result<DemFile> {
    read_dem_as(path, &Dem::default(), progress)
}

/// Reads a file with what a scene says of its layout: its size, and the engine that wrote it.
pub fn read_dem_as(path: &Path, dem: &Dem, progress: &Progress) -> Result<DemFile> {
    read_described_dem(path, dem, Sidecar::of(path)?.as_ref(), progress)
}

pub fn read_described_dem(path: &Path, dem: &Dem, sidecar: Option<&Sidecar>, progress: &Progress) -> Result<DemFile> {
    let read = || {
        std::fs::File::open(path)?;
        progress.begin("Reading the terrain", 0);
        let ending = extension(path);
        let mut file = match ending.as_str() {
            "tif" | "tiff" => geotiff_in::read(path, progress),
            "asc" => text::ascii_grid::read(&read_loose_text(path)?),
            "xyz" | "csv" | "txt" => text::read_either(&read_loose_text(path)?),
            "png" | "bmp" => image::read(path),
            "raw" | "r16" | "r32" => {
                raw::read(path, sidecar.map(|sidecar| sidecar.size).or(dem.size.map(UVec2::from)), sidecar.is_some())
            }
            "exr" => exr::read(path),
            "hgt" | "zip" => hgt::read(path),
            _ => Err(Error::invalid(format!("is not a DEM that Hilltown reads: .{}", DEM_EXTENSIONS.join(", .")))),
        }?;
        match sidecar {
            Some(sidecar) => sidecar.apply(path, &mut file)?,
            // A file that the user has labelled is not refused for a .prj that cannot be read.
            None => file
                .read_companions(path)
                .or_else(|error| if dem.source_crs.is_some() && file.is_placed { Ok(()) } else { Err(error) })?,
        }
        if raw::EXTENSIONS.contains(&ending.as_str()) {
            match sidecar.map(|sidecar| sidecar.south_row_first).or(dem.preset.map(Preset::has_south_row_first)) {
                Some(true) => flip_rows(&mut file.raster.heights, file.raster.size.x as usize),
                Some(false) => {}
                None => file
                    .notes
                    .push("its first row is taken as north; in Unity's files it is south (--preset unity)".into()),
            }
        }
        if ending == "exr" && dem.preset == Some(Preset::Godot) && dem.height_range.is_none() {
            file.white = None;
        }
        Ok(file)
    };
    read().map_err(|error: Error| error.in_file(path))
}

pub(super) fn flip_rows(heights: &mut [f32], width: usize) {
    let (first, last) = heights.split_at_mut(heights.len() / width / 2 * width);
    first.chunks_mut(width).zip(last.rchunks_mut(width)).for_each(|(one, other)| one.swap_with_slice(other));
}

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
    /// The heights that its shades stand for, if a sidecar says.
    pub shades: Option<Shades>,
    pub warnings: Vec<String>,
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
            shades: None,
            warnings: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// A text grid, whose values are heights.
    pub(super) fn on_grid(size: UVec2, heights: Vec<f32>, world_from_sample: DAffine2) -> Self {
        let mut file = Self { is_placed: true, ..Self::new(size, heights) };
        file.raster.world_from_sample = world_from_sample;
        file.take_as_heights(1.0, 0.0);
        file
    }

    /// Turns shades of grey into heights.
    pub fn apply_shades(&mut self, shades: Shades) -> Result<()> {
        let Some(white) = self.white.take().map(f64::from) else { return Ok(()) };
        self.raster.map_heights(|shade| shades.height(shade / white * 65_535.0));
        let (Range { low, high }, _) = terrain::statistics(&self.raster.heights, |_| false);
        ensure!(
            low >= *Feature::LEVELS_M.start() && high <= *Feature::LEVELS_M.end(),
            "would be {low:.0} to {high:.0} m high; a ground lies between -20,000 and 40,000 m"
        );
        Ok(())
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
