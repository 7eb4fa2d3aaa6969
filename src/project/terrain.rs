//! From a scene's terrain source to a terrain.

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use crate::error::ensure;
use crate::formats::{self, DemFile};
use crate::geom::Rect;
use crate::scene::{Dem, Feature, HeightUnit, TerrainSource};
use crate::terrain::{self, Grid, Raster, Target, Terrain};
use crate::{Progress, Result};

/// What a user must say about a DEM, because its file does not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    pub cell_size: bool,
    pub height_range: bool,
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
    let (mut warnings, mut needs) = (Vec::new(), Needs::default());
    let terrain = match *source {
        TerrainSource::Flat { size, cell_size, height } => {
            Terrain::from_fn(grid(size, cell_size, height)?, |_| height)?
        }
        TerrainSource::Hills { size, cell_size, relief, seed } => {
            terrain::hills(grid(size, cell_size, relief)?, seed, relief)?
        }
        TerrainSource::Dem(ref mut dem) => {
            let (mut rasters, mut checksum) = (Vec::new(), flate2::Crc::new());
            for (index, path) in dem.files.clone().into_iter().enumerate() {
                let file = formats::read_dem(&path, progress)?;
                dem.files[index] = super::folder_of(&path)?.join(path.file_name().unwrap_or_default());
                checksum.update(bytemuck::cast_slice(&file.raster.heights));
                needs = Needs { cell_size: !file.is_placed, height_range: file.white.is_some() };
                if is_preview {
                    dem.cell_size = needs.cell_size.then_some(1.0);
                    dem.height_range =
                        needs.height_range.then_some([0.0, (f64::from(file.raster.size.max_element()) / 8.0).ceil()]);
                }
                rasters.push(interpret(file, dem, &mut warnings).map_err(|error| error.in_file(&path))?);
            }
            if dem.checksum.replace(checksum.sum()).is_some_and(|saved| saved != checksum.sum()) {
                warnings.push(
                    "the DEM has changed since the scene was saved; roads and houses are fitted to the new ground"
                        .into(),
                );
            }
            let target = Target {
                crs: dem.crs,
                cell_m: dem.cell_size,
                bounds: dem.bounds.map(Rect::from_sides),
                bounds_lonlat: dem.bounds_lonlat.map(Rect::from_sides),
            };
            terrain::regrid(rasters, target, progress).map_err(|error| match dem.files.first() {
                Some(path) => error.in_file(path),
                None => error,
            })?
        }
    };
    Ok((terrain, warnings, needs))
}

/// Adds what the scene says about a file to what the file says itself.
fn interpret(file: DemFile, dem: &Dem, warnings: &mut Vec<String>) -> Result<Raster> {
    let DemFile { mut raster, is_placed, white, has_unknown_units, height_unit, .. } = file;
    if !is_placed {
        ensure!(dem.files.len() == 1, "does not say where it lies, so it cannot be joined with other files");
        ensure!(dem.cell_size.is_some(), "does not say how far apart its samples are; give a cell size (--cell-size)");
        raster.world_from_sample = DAffine2::from_scale(DVec2::splat(dem.cell_size.unwrap_or_default()));
    }
    match (white, dem.height_range) {
        (Some(white), Some([low, high])) => {
            let is_sound = low < high && Feature::LEVELS_M.contains(&low) && Feature::LEVELS_M.contains(&high);
            ensure!(is_sound, "the height range {low},{high} must rise, and lie between -20,000 and 40,000 m");
            raster
                .heights
                .par_iter_mut()
                .for_each(|z| *z = (low + f64::from(*z) / f64::from(white) * (high - low)) as f32);
        }
        (Some(_), None) => ensure!(false, "holds shades of grey; give the heights of black and white (--height-range)"),
        (None, Some(_)) => ensure!(false, "holds heights already, so a height range does not apply"),
        (None, None) => {}
    }
    if raster.crs.is_none() && dem.source_crs.is_some() {
        (raster.crs, raster.geo_keys) = (dem.source_crs, None);
    }
    let looks_like_degrees = is_placed && raster.cell_size().max_element() < 0.01;
    ensure!(
        raster.crs.is_some() || !(has_unknown_units || looks_like_degrees),
        "is not in metres and names no EPSG code; give its coordinate system (--source-crs)"
    );
    if is_placed && raster.crs.is_none() && raster.geo_keys.is_none() {
        warnings.push("the DEM names no coordinate system, so its coordinates are taken as metres".into());
    }
    // Maps in feet nearly always have heights in feet too.
    let of_plan = raster
        .crs
        .and_then(|crs| HeightUnit::named(crs.unit()?))
        .filter(|&unit| unit != HeightUnit::Metre && white.is_none());
    if of_plan.is_some() && dem.height_unit.or(height_unit).is_none() {
        warnings.push(
            "the DEM is mapped in feet and names no unit for its heights, so they are taken as feet (--height-unit)"
                .into(),
        );
    }
    if let Some(unit) = dem.height_unit.or(height_unit).or(of_plan).filter(|&unit| unit != HeightUnit::Metre) {
        raster.heights.par_iter_mut().for_each(|z| *z = (f64::from(*z) * unit.metres()) as f32);
        // Its own keys may say that the heights are in feet.
        raster.geo_keys = raster.geo_keys.filter(|_| raster.crs.is_none());
    }
    Ok(raster)
}
