//! Writing a built scene to any number of files, from one pass over its ground.

use std::path::{Path, PathBuf};

use glam::DVec2;

use super::Built;
use crate::error::ensure;
use crate::formats::{self, StagedFile, geojson_out, geotiff_out, image, ply};
use crate::geom::Rect;
use crate::ground::Survey;
use crate::terrain::Grid;
use crate::{Error, Progress, Result};

/// In the order of writing: the mesh visits every tile, and the others take what they need on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExportFormat {
    Ply,
    GeoTiff,
    Png,
    GeoJson,
}

impl ExportFormat {
    pub const ALL: [Self; 4] = [Self::GeoTiff, Self::Png, Self::Ply, Self::GeoJson];

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Ply => &["ply"],
            Self::GeoTiff => &["tif", "tiff"],
            Self::Png => &["png"],
            Self::GeoJson => &["geojson", "json"],
        }
    }

    pub fn of(path: &Path) -> Result<Self> {
        let format =
            Self::ALL.into_iter().find(|format| format.extensions().contains(&formats::extension(path).as_str()));
        format.ok_or_else(|| Error::file(path, "is not a format that Hilltown exports: .tif, .png, .ply or .geojson"))
    }

    pub fn is_heightmap(self) -> bool {
        matches!(self, Self::GeoTiff | Self::Png)
    }
}

/// The grid of heightmaps, where it is not the terrain's.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExportOptions {
    pub cell_m: Option<f64>,
    pub bounds: Option<Rect>,
}

impl ExportOptions {
    fn grid(self, terrain: &Grid) -> Result<Grid> {
        let cropped = self.bounds.map(|bounds| terrain.cropped(bounds).map(|(grid, _)| grid));
        match self.cell_m {
            None => cropped.unwrap_or(Ok(*terrain)),
            Some(cell_m) => {
                let area = self.bounds.map_or(terrain.extent(), |bounds| bounds.intersection(terrain.extent()));
                if area.is_empty() { cropped.unwrap_or(Ok(*terrain)) } else { Grid::within(area, DVec2::splat(cell_m)) }
            }
        }
    }
}

impl Built {
    /// Writes all the files or none, and describes each in a line.
    pub fn export(&self, paths: &[PathBuf], options: ExportOptions, progress: &Progress) -> Result<Vec<String>> {
        let mut outputs = Vec::new();
        for path in paths {
            let format = ExportFormat::of(path)?;
            super::refuse_source(&self.scene, path)?;
            if !format.is_heightmap() && (options.cell_m.is_some() || options.bounds.is_some()) {
                return Err(Error::file(
                    path,
                    "always covers the whole scene; a cell size and bounds apply only to .tif and .png",
                ));
            }
            outputs.push((format, path, StagedFile::create(path)?));
        }
        ensure!(!outputs.is_empty(), "there is nothing to export to");
        outputs.sort_by_key(|(format, ..)| *format);
        let (ground, terrain) = (&self.ground, &self.ground.terrain);
        let grid = options.grid(&terrain.grid).map_err(|error| error.in_file(outputs[0].1))?;
        let heightmaps = outputs.iter().filter(|(format, ..)| format.is_heightmap()).count();
        let mut survey =
            Survey::new(ground, grid, heightmaps, outputs.iter().any(|(format, ..)| *format == ExportFormat::GeoJson));
        let size =
            format!("{} x {} samples, {} x {} m apart", grid.nodes.x, grid.nodes.y, grid.cell_m.x, grid.cell_m.y);
        let mut lines = Vec::new();
        for (format, path, staged) in &outputs {
            let file = staged.file();
            let written = match format {
                ExportFormat::Ply => ply::write(file, staged.folder(), ground, |tile| survey.inspect(tile), progress)
                    .map(|()| "the ground".into()),
                ExportFormat::GeoTiff => {
                    geotiff_out::write(file, terrain, grid, &mut survey, progress).map(|()| size.clone())
                }
                ExportFormat::Png => image::write_heightmap(file, grid, &mut survey, progress)
                    .map(|range| format!("{size}; black is {} m and white is {} m", range.low, range.high)),
                ExportFormat::GeoJson => {
                    geojson_out::write(file, &self.scene, ground, &survey, progress).map(|()| "the features".into())
                }
            };
            lines.push(format!("{}: {}", path.display(), written.map_err(|error| error.in_file(path))?));
        }
        outputs.into_iter().try_for_each(|(.., staged)| staged.commit())?;
        Ok(lines)
    }
}
