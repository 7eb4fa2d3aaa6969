//! What a heightmap's own format cannot say, in files beside it: JSON for people and for Hilltown, and GDAL's own.

use std::fs::File;
use std::path::{Path, PathBuf};

use glam::{DAffine2, DVec2, UVec2};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DemFile, Shades, read_text};
use crate::error::ensure;
use crate::geom::Rect;
use crate::scene::{HeightUnit, Preset};
use crate::terrain::{Crs, Grid};
use crate::{Error, Result};

const GENERATOR: &str = "Hilltown";

#[derive(Debug, Serialize, Deserialize)]
pub struct Sidecar {
    pub preset: Option<Preset>,
    /// The numbers to type into the engine.
    #[serde(default)]
    pub engine: serde_json::Map<String, Value>,
    pub size: UVec2,
    pub cell_size: DVec2,
    pub south_row_first: bool,
    /// The heights of the samples 0 and 65,535; none if the samples are metres.
    pub black_and_white: Option<[f64; 2]>,
    /// The largest difference between the ground and what was read back from the file.
    pub max_error_m: f64,
    pub crs: Option<Crs>,
    pub south_west_sample: DVec2,
    /// Where the engine's origin lies, from which meshes and placements are measured.
    pub origin: DVec2,
    /// The CRC-32 of the heightmap's file.
    pub checksum: u32,
}

#[derive(Serialize)]
struct Signed<'a> {
    generator: &'static str,
    #[serde(flatten)]
    sidecar: &'a Sidecar,
}

pub fn checksum(path: &Path) -> Result<u32> {
    let mut reader = flate2::CrcReader::new(File::open(path)?);
    std::io::copy(&mut reader, &mut std::io::sink())?;
    Ok(reader.crc().sum())
}

impl Sidecar {
    pub fn path_for(heightmap: &Path) -> PathBuf {
        heightmap.with_added_extension("json")
    }

    /// `None` if there is none, or if the file of that name is another program's.
    pub fn of(heightmap: &Path) -> Result<Option<Self>> {
        let path = Self::path_for(heightmap);
        let text = if path.is_file() { read_text(&path)? } else { String::new() };
        let parse = || serde_json::from_str(&text).map_err(|cause| Error::file(&path, cause));
        text.contains(&format!("\"{GENERATOR}\"")).then(parse).transpose()
    }

    pub fn shades(&self) -> Result<Option<Shades>> {
        self.black_and_white.map(|range| Shades::spanning(range, None)).transpose()
    }

    pub(super) fn apply(&self, path: &Path, file: &mut DemFile) -> Result<()> {
        let (name, UVec2 { x, y }) = (Self::path_for(path), self.size);
        ensure!(
            self.size == file.raster.size,
            "is not the {x} x {y} heightmap that {} describes; delete that",
            name.display()
        );
        if self.checksum != checksum(path)? {
            file.warnings.push(format!(
                "the heightmap has changed since {} was written; its scale is still taken from there",
                name.display()
            ));
        }
        file.raster.world_from_sample =
            DAffine2::from_scale_angle_translation(self.cell_size, 0.0, self.south_west_sample);
        (file.is_placed, file.raster.crs, file.height_unit) = (true, self.crs, Some(HeightUnit::Metre));
        file.shades = self.shades()?;
        file.white = file.white.filter(|_| file.shades.is_some());
        Ok(())
    }

    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string_pretty(&Signed { generator: GENERATOR, sidecar: self }).map_err(Error::invalid)
    }

    fn grid(&self) -> Grid {
        Grid { origin: self.south_west_sample, cell_m: self.cell_size, nodes: self.size }
    }

    pub fn to_gdal_xml(&self) -> String {
        gdal_xml(self.grid(), self.crs, self.black_and_white)
    }

    /// The ENVI header by which GDAL reads a file that has none of its own.
    pub fn to_envi_header(&self) -> String {
        let (pixels, (scale, offset)) = (covered(self.grid()), scale_and_offset(self.black_and_white));
        let (y, step_south) =
            if self.south_row_first { (pixels.min.y, -self.cell_size.y) } else { (pixels.max.y, self.cell_size.y) };
        let system = self.crs.and_then(Crs::wkt).map(|wkt| format!("coordinate system string = {{{wkt}}}\n"));
        format!(
            "ENVI\nsamples = {}\nlines = {}\nbands = 1\nheader offset = 0\nfile type = ENVI Standard\ndata type = 12\n\
             interleave = bsq\nbyte order = 0\nmap info = {{Arbitrary, 1, 1, {}, {y}, {}, {step_south}}}\n{}\
             data gain values = {{{scale}}}\ndata offset values = {{{offset}}}\n",
            self.size.x,
            self.size.y,
            pixels.min.x,
            self.cell_size.x,
            system.unwrap_or_default()
        )
    }
}

/// To the outer edges of the pixels.
fn covered(grid: Grid) -> Rect {
    Rect { min: grid.origin - grid.cell_m / 2.0, max: grid.extent().max + grid.cell_m / 2.0 }
}

fn scale_and_offset(black_and_white: Option<[f64; 2]>) -> (f64, f64) {
    black_and_white.map_or((1.0, 0.0), |[black, white]| ((white - black) / 65_535.0, black))
}

/// The `.aux.xml` from which GDAL takes the place and the scale of a picture with north at the top.
pub fn gdal_xml(grid: Grid, crs: Option<Crs>, black_and_white: Option<[f64; 2]>) -> String {
    let ([west, _, _, north], (scale, offset)) = (covered(grid).sides(), scale_and_offset(black_and_white));
    let system = quick_xml::escape::partial_escape(crs.and_then(Crs::wkt).unwrap_or_default());
    format!(
        "<PAMDataset>\n  <SRS>{system}</SRS>\n  <GeoTransform>{west}, {}, 0, {north}, 0, {}</GeoTransform>\n  \
         <PAMRasterBand band=\"1\">\n    <Offset>{offset}</Offset>\n    <Scale>{scale}</Scale>\n  </PAMRasterBand>\n</PAMDataset>\n",
        grid.cell_m.x, -grid.cell_m.y
    )
}
