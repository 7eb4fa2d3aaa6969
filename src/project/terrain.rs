//! From a scene's terrain source to a terrain.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};

use super::Project;
use crate::error::ensure;
use crate::formats::{self, DemFile, Shades, Sidecar};
use crate::geom::Rect;
use crate::scene::{Dem, Feature, HeightUnit, Preset, Scene, TerrainSource};
use crate::terrain::{self, Crs, Grid, Raster, Target, Terrain};
use crate::{Error, Progress, Result};

/// What a user must say or should check about a DEM, because its file does not say it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Needs {
    pub cell_size: bool,
    pub height_range: bool,
    /// It has no header.
    pub size: bool,
    /// It says where it lies, but not in which system.
    pub crs: bool,
    /// Its coordinates cannot be metres, so it cannot be opened without a system.
    pub is_in_other_units: bool,
    pub height_unit: bool,
    /// What was found or concluded, in words.
    pub notes: Vec<String>,
}

impl Needs {
    /// Whether the DEM opens only with stand-ins.
    pub fn has_open_questions(&self) -> bool {
        self.cell_size || self.height_range || self.is_in_other_units
    }
}

impl Project {
    /// An empty scene on a DEM, and what its files do not say. A preview has stand-ins for that.
    pub fn on_dem(dem: Dem, is_preview: bool, progress: &Progress) -> Result<(Self, Needs)> {
        let mut source = TerrainSource::Dem(dem);
        let (terrain, warnings, needs) = load(&mut source, is_preview, progress)?;
        Ok((Self { scene: Scene::new(source), terrain: Arc::new(terrain), warnings }, needs))
    }

    /// A first look at some DEMs.
    pub fn preview(files: Vec<PathBuf>, progress: &Progress) -> Result<(Self, Needs)> {
        Self::on_dem(Dem { files, ..Dem::default() }, true, progress)
    }
}

/// The terrain, and what had to be assumed about it. The source's paths are made absolute and, for a
/// preview, its needs are met with stand-ins.
pub fn load(
    source: &mut TerrainSource,
    is_preview: bool,
    progress: &Progress,
) -> Result<(Terrain, Vec<String>, Needs)> {
    let grid = |size: (f64, f64), cell_m: f64, height: f64| {
        ensure!(Feature::LEVELS_M.contains(&height), "a terrain cannot be {height} m high");
        progress.begin("Making the terrain", 0);
        Grid::within(Rect { min: DVec2::ZERO, max: size.into() }, DVec2::splat(cell_m))
    };
    let terrain = match *source {
        TerrainSource::Flat { size, cell_size, height } => {
            Terrain::from_fn(grid(size, cell_size, height)?, |_| height)?
        }
        TerrainSource::Hills { size, cell_size, relief, seed } => {
            terrain::hills(grid(size, cell_size, relief)?, seed, relief)?
        }
        TerrainSource::Dem(ref mut dem) => {
            let mut reading = Reading { dem, is_preview, warnings: Vec::new(), needs: Needs::default() };
            return Ok((reading.terrain(progress)?, reading.warnings, reading.needs));
        }
    };
    Ok((terrain, Vec::new(), Needs::default()))
}

/// The heights that the shades of a scene's own heightmap stand for, and the engine that it came from.
pub(super) fn own_shades(dem: &Dem, size: UVec2) -> Result<(Option<Shades>, Option<Preset>)> {
    let sidecar = dem.files.first().map(|path| Sidecar::of(path)).transpose()?.flatten();
    let described = sidecar.as_ref().map(Sidecar::shades).transpose()?.flatten();
    Ok((given_scale(dem, size)?.1.or(described), dem.preset.or(sidecar.and_then(|sidecar| sidecar.preset))))
}

/// The cell size that an engine's numbers give, and the shades that they or a height range give.
fn given_scale(dem: &Dem, size: UVec2) -> Result<(Option<DVec2>, Option<Shades>)> {
    ensure!(dem.engine.is_empty() || dem.preset.is_some(), "an engine's numbers need its preset (--preset)");
    let (cell_m, range) =
        dem.preset.map(|preset| preset.scale_from(&dem.engine, size)).transpose()?.unwrap_or_default();
    Ok((cell_m, dem.height_range.or(range).map(|range| Shades::spanning(range, dem.preset)).transpose()?))
}

/// Adds what the scene says about its files to what they say themselves.
struct Reading<'a> {
    dem: &'a mut Dem,
    is_preview: bool,
    warnings: Vec<String>,
    needs: Needs,
}

impl Reading<'_> {
    fn terrain(&mut self, progress: &Progress) -> Result<Terrain> {
        let (mut rasters, mut checksum, mut meanings) = (Vec::new(), flate2::Crc::new(), Vec::new());
        for (index, path) in self.dem.files.clone().into_iter().enumerate() {
            let likely_size = formats::raw::likely_size(&path).filter(|_| !Sidecar::path_for(&path).exists());
            self.needs.size = likely_size.is_some();
            if self.is_preview {
                self.dem.size = self.dem.size.or(likely_size.map(Into::into));
            }
            let mut file = formats::read_dem_as(&path, self.dem, progress)?;
            self.dem.files[index] = super::folder_of(&path)?.join(path.file_name().unwrap_or_default());
            checksum.update(bytemuck::cast_slice(&file.raster.heights));
            let scale = file.shades.map_or([0.0; 2], |shades| [shades.black, shades.step]);
            let numbers = file.raster.world_from_sample.to_cols_array().into_iter().chain(scale);
            meanings.extend(numbers.chain(file.raster.crs.map(|crs| crs.epsg().into())).flat_map(f64::to_le_bytes));
            self.warnings.append(&mut file.warnings);
            self.needs.notes.append(&mut file.notes);
            rasters.push(self.interpret(file).map_err(|error| error.in_file(&path))?);
        }
        // Scenes of format version 1 have the checksum of the samples alone.
        let of_samples = checksum.sum();
        checksum.update(&meanings);
        if self.dem.checksum.replace(checksum.sum()).is_some_and(|saved| saved != checksum.sum() && saved != of_samples)
        {
            self.warnings.push(
                "the DEM has changed since the scene was saved; roads and houses are fitted to the new ground".into(),
            );
        }
        self.warnings.dedup();
        self.needs.notes.dedup();
        let dem = &self.dem;
        let target = Target {
            crs: dem.crs,
            cell_m: dem.cell_size,
            bounds: dem.bounds.map(Rect::from_sides),
            bounds_lonlat: dem.bounds_lonlat.map(Rect::from_sides),
        };
        let stored = rasters.first().map(|raster| (raster.crs, raster.cell_size()));
        let terrain = terrain::regrid(rasters, target, progress).map_err(|error| match dem.files.first() {
            Some(path) => error.in_file(path),
            None => error,
        })?;
        if let Some((Some(from), to)) =
            stored.filter(|&stored| stored != (terrain.crs, terrain.grid.cell_m)).map(|(crs, _)| crs).zip(terrain.crs)
        {
            self.needs
                .notes
                .push(format!("it is in {from}, and is resampled to {} m cells in {to}", terrain.grid.cell_m.x));
        }
        Ok(terrain)
    }

    fn interpret(&mut self, mut file: DemFile) -> Result<Raster> {
        let (cell_m, shades) = given_scale(self.dem, file.raster.size)?;
        let or_numbers = self
            .dem
            .preset
            .map_or(String::new(), |preset| format!(", or {}'s numbers (--engine {})", preset.name(), preset.keys()));
        self.needs.cell_size = !file.is_placed;
        if !file.is_placed || cell_m.is_some() {
            ensure!(self.dem.files.len() == 1, "does not say where it lies, so it cannot be joined with other files");
            if self.is_preview && cell_m.is_none() {
                self.dem.cell_size.get_or_insert(1.0);
            }
            let cell_m = cell_m.or(self.dem.cell_size.map(DVec2::splat));
            ensure!(
                cell_m.is_some(),
                "does not say how far apart its samples are; give a cell size (--cell-size){or_numbers}"
            );
            let origin = self.dem.origin.map_or(file.raster.world_from_sample.translation, DVec2::from);
            ensure!(cell_m.unwrap_or_default().min_element() > 0.0, "its cell size must be more than zero");
            file.raster.world_from_sample =
                DAffine2::from_scale_angle_translation(cell_m.unwrap_or_default(), 0.0, origin);
        } else if self.dem.origin.is_some() {
            self.warnings.push("the DEM says where it lies, so the origin is not used".into());
        }
        self.needs.height_range = file.white.is_some() && file.shades.is_none();
        let mut shades = shades.or(file.shades);
        if self.is_preview && self.needs.height_range && shades.is_none() {
            let stand_in = [0.0, (f64::from(file.raster.size.max_element()) / 8.0).ceil()];
            shades = Some(Shades::spanning(*self.dem.height_range.insert(stand_in), self.dem.preset)?);
        }
        let is_picture = file.white.is_some();
        match (is_picture, shades) {
            (true, Some(shades)) => file.apply_shades(shades)?,
            (true, None) => {
                let advice = "give the heights of black and white (--height-range)";
                return Err(Error::invalid(format!("holds shades of grey; {advice}{or_numbers}")));
            }
            (false, Some(_)) => return Err(Error::invalid("holds heights already, so a height range does not apply")),
            (false, None) => {}
        }
        self.settle_crs(&mut file)?;
        self.settle_height_unit(&mut file, is_picture);
        Ok(file.raster)
    }

    fn settle_crs(&mut self, DemFile { raster, is_placed, has_unknown_units, .. }: &mut DemFile) -> Result<()> {
        self.needs.crs = *is_placed && raster.crs.is_none();
        // No ground is twenty times as high as it is wide.
        let (cell, width) =
            (raster.cell_size().max_element(), (raster.cell_size() * raster.size.as_dvec2()).max_element());
        let is_spire = || terrain::statistics(&raster.heights, |_| false).0.length() > 20.0 * width;
        let looks_like_degrees = self.needs.crs && (cell < 0.01 || cell <= 1.0 && width <= 360.0 && is_spire());
        self.needs.is_in_other_units = looks_like_degrees || self.needs.crs && *has_unknown_units;
        if self.is_preview && looks_like_degrees {
            self.dem.source_crs.get_or_insert(Crs::WGS84);
        }
        if raster.crs.is_none() && self.dem.source_crs.is_some() {
            (raster.crs, raster.geo_keys) = (self.dem.source_crs, None);
        }
        ensure!(
            raster.crs.is_some() || !self.needs.is_in_other_units || self.is_preview,
            "is not in metres and names no EPSG code; give its coordinate system (--source-crs{})",
            if looks_like_degrees { " EPSG:4326, if these are longitudes and latitudes" } else { "" }
        );
        if *is_placed && raster.crs.is_none() && raster.geo_keys.is_none() {
            self.warnings.push("the DEM names no coordinate system, so its coordinates are taken as metres".into());
        }
        Ok(())
    }

    fn settle_height_unit(&mut self, file: &mut DemFile, is_picture: bool) {
        self.needs.height_unit = file.height_unit.is_none() && !is_picture && self.dem.preset.is_none();
        // Maps in feet nearly always have heights in feet too.
        let of_plan = file
            .raster
            .crs
            .and_then(|crs| HeightUnit::named(crs.unit()?))
            .filter(|&unit| unit != HeightUnit::Metre && !is_picture);
        match (self.needs.height_unit && self.dem.height_unit.is_none(), of_plan) {
            (true, Some(_)) => self.warnings.push(
                "the DEM is mapped in feet and names no unit for its heights, so they are taken as feet (--height-unit)".into(),
            ),
            (true, None) => self.needs.notes.push("it names no unit for its heights, so they are taken as metres (--height-unit)".into()),
            (false, _) => {}
        }
        let named = file.height_unit.filter(|_| !is_picture);
        if let Some(unit) = self.dem.height_unit.or(named).or(of_plan).filter(|&unit| unit != HeightUnit::Metre) {
            self.needs.notes.push(format!("its heights are converted from {} to metres", unit.symbol()));
            let raster = &mut file.raster;
            raster.map_heights(|z| z * unit.metres());
            // Its own keys may say that the heights are in feet.
            raster.geo_keys = raster.geo_keys.take().filter(|_| raster.crs.is_none());
        }
    }
}
