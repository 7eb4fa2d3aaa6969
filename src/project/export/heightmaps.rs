//! Heightmaps: their grid, their range of heights, and the files that go with them.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use image::ExtendedColorType;
use rayon::prelude::*;

use super::ExportFormat::{self, *};
use super::Exporter;
use crate::Result;
use crate::error::ensure;
use crate::formats::text::ascii_grid;
use crate::formats::{self, Shades, Sidecar, StagedFile, geotiff_out, raw, sidecar};
use crate::geom::{Range, Rect};
use crate::ground::{Ceilings, Cover};
use crate::project::terrain::own_shades;
use crate::scene::{Dem, ExportOptions, Preset, Scene};
use crate::terrain::{self, Crs, Grid};

/// Unless asked otherwise, cells are divided down to this size, as long as no more than so many lie along a side.
const WIDEST_CELL_M: f64 = 4.0;
const USUAL_CELLS: u32 = 4032;

/// What the heightmaps of one export have in common.
#[derive(Default)]
pub struct Shared {
    ceilings: Option<Ceilings>,
    /// From the north, with voids filled.
    heights: Vec<f32>,
    has_masks: bool,
}

/// The grid that heightmaps get.
pub fn heightmap_grid(scene: &Scene, terrain: &Grid, options: &ExportOptions) -> Result<Grid> {
    let wanted = terrain.part(options.bounds.map(Rect::from_sides), options.cell_size)?;
    let Some(preset) = options.preset else { return Ok(wanted) };
    // An engine takes back the size that it gave.
    let is_own = |dem: &&Dem| dem.bounds.is_none() && wanted == *terrain;
    let source = scene.terrain.dem().filter(is_own).and_then(|dem| own_shades(dem, terrain.nodes).ok()?.1);
    if source == Some(preset) {
        return Ok(wanted);
    }
    // A coarse DEM's own cells would blur the roads and pads away.
    let (cells, is_free) = (wanted.nodes - 1, options.cell_size.is_none() && !scene.is_empty());
    let parts = ((wanted.cell_m.max_element() / WIDEST_CELL_M).ceil() as u32).min(USUAL_CELLS / cells.max_element());
    let parts = if is_free { parts.max(1) } else { 1 };
    let divided = Grid { cell_m: wanted.cell_m / f64::from(parts), nodes: cells * parts + 1, ..wanted };
    preset.grid(divided, options.cell_size.is_some())
}

impl Exporter<'_> {
    /// Hands over the heights from the north, in bands of whole rows.
    fn read_bands(&mut self, mark_voids: bool, mut take: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        if self.options.lowered && self.heightmaps.ceilings.is_none() {
            self.heightmaps.ceilings = Some(Ceilings::under_roads(&self.built.ground, self.grid, self.progress)?);
        }
        let (ceilings, mut first) = (&self.heightmaps.ceilings, 0);
        self.survey.read_heightmap(geotiff_out::BAND_ROWS, mark_voids, self.progress, |band| {
            ceilings.iter().for_each(|ceilings| ceilings.lower(band, first));
            first += band.len();
            take(band)
        })
    }

    pub(super) fn write_heightmap(&mut self, format: ExportFormat, path: &Path, staged: &StagedFile) -> Result<String> {
        let (grid, terrain) = (self.grid, &self.built.ground.terrain);
        let cell_m = grid.cell_m.map(formats::tidy);
        let mut text = format!("{} x {} samples, {} x {} m apart", grid.nodes.x, grid.nodes.y, cell_m.x, cell_m.y);
        match format {
            GeoTiff => geotiff_out::write(staged.file(), terrain, grid, |take| self.read_bands(true, take))?,
            AsciiGrid => {
                self.write_prj(path, terrain.crs)?;
                let mut out = BufWriter::with_capacity(1 << 20, staged.file());
                ascii_grid::write_header(&mut out, grid)?;
                self.read_bands(true, |band| ascii_grid::write_rows(&mut out, band, grid.nodes.x as usize))?;
                out.flush()?;
            }
            _ => text += &self.write_with_sidecar(format, path, staged)?,
        }
        if let beyond @ 0.01.. = (grid.extent().max - terrain.extent().max).max_element() {
            text += &format!(
                "\n  to fit the engine's sizes, the terrain's north or east edge is continued for {beyond:.1} m"
            );
        }
        if self.options.masks && !std::mem::replace(&mut self.heightmaps.has_masks, true) {
            text += &self.write_masks(path)?;
        }
        Ok(text)
    }

    fn write_prj(&mut self, path: &Path, crs: Option<Crs>) -> Result<()> {
        let (wkt, old) = (crs.and_then(Crs::wkt), formats::prj_file(path));
        if old.as_ref().and_then(|old| std::fs::read(old).ok()).as_deref() == wkt.map(str::as_bytes) {
            return Ok(());
        }
        let prj = old.clone().unwrap_or(path.with_extension("prj"));
        ensure!(
            wkt.is_some(),
            "has no coordinate system, but would seem to have that of {}; choose another name",
            prj.display()
        );
        // A table or a GeoTIFF that has done without one so far is most likely an export of the same scene.
        let labelled = self.built.scene.terrain.dem().filter(|dem| dem.source_crs.is_some());
        let is_misled = |other: &PathBuf| {
            old.is_some()
                || !matches!(formats::extension(other).as_str(), "csv" | "tif" | "tiff")
                || labelled.is_some() && self.outputs.refuse_source(other).is_err()
        };
        let sharer = formats::prj_sharers(path).into_iter().find(is_misled);
        ensure!(
            sharer.is_none(),
            "would share its .prj with {}; choose another name",
            sharer.unwrap_or_default().display()
        );
        self.outputs.write(&prj, wkt.unwrap_or_default().as_bytes())
    }

    /// A heightmap that was painted on since it was exported holds work that the scene does not.
    fn keep_if_edited(&mut self, path: &Path) -> Result<()> {
        let exported = Sidecar::of(path).ok().flatten().map(|sidecar| sidecar.checksum);
        if exported.is_some_and(|exported| sidecar::checksum(path).is_ok_and(|now| now != exported)) {
            let backup = crate::project::files::backup_name(path);
            self.outputs.write(&backup, &std::fs::read(path)?)?;
            self.warnings.push(format!(
                "{} was changed since it was exported, and is kept as {}",
                path.display(),
                backup.display()
            ));
        }
        Ok(())
    }

    /// The saved range if the ground still fits in it, or else that of the scene's own heightmap, or else a new one.
    fn choose_shades(&mut self) -> Result<Shades> {
        let (preset, heights) = (self.options.preset, terrain::statistics(&self.heightmaps.heights, |_| false).0);
        // Gazebo stretches the brightest sample to its height, so it can have no room to spare.
        let is_tight = preset == Some(Preset::Gazebo);
        if is_tight && self.options.height_range.is_some() {
            self.warnings.push("Gazebo needs the full range of shades, so the height range is the ground's own".into());
        }
        let asked =
            self.options.height_range.filter(|_| !is_tight).map(|range| Shades::spanning(range, preset)).transpose()?;
        let own =
            self.built.scene.terrain.dem().and_then(|dem| own_shades(dem, self.built.ground.terrain.grid.nodes).ok());
        let is_unedited = self.built.ground.shaped_tiles().is_empty() && self.built.scene.strokes.is_empty();
        let own = own.and_then(|(shades, source)| shades.filter(|_| !is_tight || source == preset && is_unedited));
        let shades = match asked.or(own).filter(|shades| shades.holds(heights)) {
            Some(shades) => shades,
            None => {
                let (margin, per_metre) = match preset {
                    None => (0.0, 100.0),
                    Some(Preset::Gazebo) => (0.0, 1e6),
                    // Room for later edits, so that the engine's numbers can stay.
                    Some(_) => ((heights.length() * 0.05).max(5.0), 1.0),
                };
                let Range { low, high } = heights.grown(margin);
                let [low, high] = [(low * per_metre).floor(), (high * per_metre).ceil()].map(|steps| steps / per_metre);
                Shades::spanning([low, high.max(low + 0.01)], preset)?
            }
        };
        if let Some([old_low, old_high]) = asked.or(own).filter(|&old| old != shades).map(|old| old.range(preset)) {
            let [low, high] = shades.range(preset);
            self.warnings.push(format!(
                "the ground has left the height range {old_low} to {old_high} m, which is now {low} to {high} m; type the new numbers"
            ));
        }
        self.options.height_range = (!is_tight).then(|| shades.range(preset));
        Ok(shades)
    }

    fn write_with_sidecar(&mut self, format: ExportFormat, path: &Path, staged: &StagedFile) -> Result<String> {
        let (grid, preset, file, width) = (self.grid, self.options.preset, staged.file(), self.grid.nodes.x as usize);
        self.keep_if_edited(path)?;
        if self.heightmaps.heights.is_empty() {
            let (mut heights, mut filled) = (crate::memory::zeroed(grid.count())?, 0);
            self.read_bands(false, |band| {
                heights[filled..][..band.len()].copy_from_slice(band);
                filled += band.len();
                Ok(())
            })?;
            self.heightmaps.heights = heights;
        }
        let shades = format.is_16_bit().then(|| self.choose_shades()).transpose()?;
        let (heights, south_row_first) = (&self.heightmaps.heights, preset.is_some_and(Preset::has_south_row_first));
        match shades.map(|shades| heights.par_iter().map(|&z| shades.shade(z)).collect::<Vec<u16>>()) {
            None => formats::exr::write(file, heights, grid.nodes)?,
            Some(samples) if format == Png => {
                formats::image::write_png(file, bytemuck::cast_slice(&samples), grid.nodes, ExtendedColorType::L16)?
            }
            Some(samples) if south_row_first => raw::write(file, samples.rchunks(width))?,
            Some(samples) => raw::write(file, samples.chunks(width))?,
        }
        let numbers = preset.map(|preset| preset.numbers_for(grid, shades, self.origin)).unwrap_or_default();
        let mut sidecar = Sidecar {
            preset,
            engine: numbers.iter().map(|(number, value)| (number.key(), (*value).into())).collect(),
            size: grid.nodes,
            cell_size: grid.cell_m,
            south_row_first,
            black_and_white: shades.map(|shades| shades.range(None)),
            max_error_m: 0.0,
            crs: self.built.ground.terrain.crs,
            south_west_sample: grid.origin,
            origin: self.origin,
            checksum: sidecar::checksum(staged.path())?,
        };
        sidecar.max_error_m = (largest_error(staged.path(), &sidecar, heights, self.progress)? * 1e6).ceil() / 1e6;
        self.outputs.write(&Sidecar::path_for(path), sidecar.to_json()?.as_bytes())?;
        let (ending, for_gdal) = if matches!(format, Raw | R16) {
            ("hdr", sidecar.to_envi_header())
        } else {
            ("aux.xml", sidecar.to_gdal_xml())
        };
        self.outputs.write(&path.with_added_extension(ending), for_gdal.as_bytes())?;

        let mut text = sidecar
            .black_and_white
            .map_or("; in metres".into(), |[black, white]| format!("; black is {black} m and white is {white} m"));
        text += &format!("; largest error {} m", sidecar.max_error_m);
        if let Some(preset) = preset {
            let layout = if matches!(format, Raw | R16) { " (16 bits, little-endian, not flipped)" } else { "" };
            text += &format!("\n  type into {}{layout}:", preset.name());
            numbers.iter().for_each(|(number, value)| text += &format!("\n    {}: {value}", number.label));
        }
        Ok(text)
    }

    /// Pictures with north at the top, which is also how Unity takes a texture.
    fn write_masks(&mut self, path: &Path) -> Result<String> {
        let (covers, mut names) = (self.survey.covers(self.progress)?, Vec::new());
        for (cover, name) in [(Cover::Road, "roads"), (Cover::Pad, "pads"), (Cover::Slope, "slopes")] {
            let path = path.with_extension(format!("{name}.png"));
            let pixels: Vec<u8> =
                covers.par_iter().map(|&found| if found == Some(cover) { u8::MAX } else { 0 }).collect();
            let staged = self.outputs.create(&path)?;
            formats::image::write_png(staged.file(), &pixels, self.grid.nodes, ExtendedColorType::L8)?;
            self.outputs.keep(staged)?;
            let place = sidecar::gdal_xml(self.grid, self.built.ground.terrain.crs, None);
            self.outputs.write(&path.with_added_extension("aux.xml"), place.as_bytes())?;
            names.push(path.file_name().unwrap_or_default().display().to_string());
        }
        Ok(format!("\n  masks: {}", names.join(", ")))
    }
}

/// Reads the file as a scene would, and compares it with the heights that went in.
fn largest_error(path: &Path, sidecar: &Sidecar, heights: &[f32], progress: &crate::Progress) -> Result<f64> {
    let file = formats::read_described_dem(path, &Dem::default(), Some(sidecar), progress)?;
    let height = |stored: f32| file.shades.map_or(stored.into(), |shades| shades.height(stored.into()));
    let rows =
        file.raster.heights.par_rchunks(sidecar.size.x as usize).zip(heights.par_chunks(sidecar.size.x as usize));
    let errors = rows.flat_map_iter(|(read, exact)| {
        read.iter().zip(exact).map(|(&read, &exact)| (height(read) - f64::from(exact)).abs())
    });
    Ok(errors.reduce(|| 0.0, f64::max))
}
