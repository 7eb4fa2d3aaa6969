//! What a heightmap's own format cannot say, in files beside it: JSON for people and for Hilltown, and GDAL's own.

use std::fs::File;
use std::path::{Path, PathBuf};

use glam::{DAffine2, DVec2, UVec2};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DemFile, Shades, read_text};
use crate::error::ensure;
use crate::scene::{HeightUnit, Preset};
use crate::terrain::Crs;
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

    /// The outer corner of the first sample, and the step from one row to the next.
    fn corner_and_row_step(&self) -> (DVec2, f64) {
        let corner = self.south_west_sample - self.cell_size / 2.0;
        match self.south_row_first {
            true => (corner, self.cell_size.y),
            false => (corner + DVec2::Y * f64::from(self.size.y) * self.cell_size.y, -self.cell_size.y),
        }
    }

    fn scale_and_offset(&self) -> (f64, f64) {
        self.black_and_white.map_or((1.0, 0.0), |[black, white]| ((white - black) / 65_535.0, black))
    }

    /// The `.aux.xml` from which GDAL takes a picture's place and scale.
    pub fn to_gdal_xml(&self) -> String {
        let ((DVec2 { x, y }, row_step), (scale, offset)) = (self.corner_and_row_step(), self.scale_and_offset());
        let system = quick_xml::escape::partial_escape(self.crs.and_then(Crs::wkt).unwrap_or_default());
        format!(
            "<PAMDataset>\n  <SRS>{system}</SRS>\n  <GeoTransform>{x}, {}, 0, {y}, 0, {row_step}</GeoTransform>\n  \
             <PAMRasterBand band=\"1\">\n    <UnitType>m</UnitType>\n    <Offset>{offset}</Offset>\n    <Scale>{scale}</Scale>\n  \
             </PAMRasterBand>\n</PAMDataset>\n",
            self.cell_size.x
        )
    }

    /// The ENVI header by which GDAL reads a file that has none of its own.
    pub fn to_envi_header(&self) -> String {
        let ((DVec2 { x, y }, row_step), (scale, offset)) = (self.corner_and_row_step(), self.scale_and_offset());
        let system = self.crs.and_then(Crs::wkt).map(|wkt| format!("coordinate system string = {{{wkt}}}\n"));
        format!(
            "ENVI\nsamples = {}\nlines = {}\nbands = 1\nheader offset = 0\nfile type = ENVI Standard\ndata type = 12\n\
             interleave = bsq\nbyte order = 0\nmap info = {{Arbitrary, 1, 1, {x}, {y}, {}, {}}}\n{}\
             data gain values = {{{scale}}}\ndata offset values = {{{offset}}}\n",
            self.size.x,
            self.size.y,
            self.cell_size.x,
            -row_step,
            system.unwrap_or_default()
        )
    }
}
