//! Files in and out, one module for each format. Errors say what is wrong; callers add the file's name.

mod atomic;
pub mod geojson_in;
pub mod geojson_out;
mod geotiff_in;
pub mod geotiff_out;
mod hgt;
pub mod image;
mod import;
mod model_in;
pub mod osm;
pub mod ply;
mod tags;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use atomic::StagedFile;
pub use import::{Import, ImportOptions, Report};
pub use model_in::{MODEL_EXTENSIONS, read_model};

use crate::scene::HeightUnit;
use crate::terrain::Raster;
use crate::{Error, Progress, Result};

pub const DEM_EXTENSIONS: [&str; 6] = ["tif", "tiff", "png", "bmp", "hgt", "zip"];
pub const FEATURE_EXTENSIONS: [&str; 7] = ["geojson", "json", "osm", "pbf", "xml", "gz", "bz2"];

/// A DEM file as it is stored.
pub struct DemFile {
    pub raster: Raster,
    /// Whether the file says where its samples lie. If not, they are one unit apart.
    pub is_placed: bool,
    /// The value of white, if the samples are shades of grey rather than heights.
    pub white: Option<f32>,
    /// Set if the coordinates are not metres on the ground, in a system that has no known EPSG code.
    pub has_unknown_units: bool,
    /// The unit of the heights, if the file names one.
    pub height_unit: Option<HeightUnit>,
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn read_dem(path: &Path, progress: &Progress) -> Result<DemFile> {
    File::open(path).map_err(|cause| Error::file(path, cause))?;
    let file = match extension(path).as_str() {
        "tif" | "tiff" => geotiff_in::read(path, progress),
        "png" | "bmp" => image::read(path),
        "hgt" | "zip" => hgt::read(path),
        _ => Err(Error::invalid("is not a DEM that Hilltown reads: .tif, .png, .bmp, .hgt or .hgt.zip")),
    };
    file.map_err(|error| error.in_file(path))
}

/// Reads roads and footprints into `import`.
pub fn read_features(path: &Path, import: &mut Import, progress: &Progress) -> Result<()> {
    let result = match extension(path).as_str() {
        "geojson" | "json" => read_text(path).and_then(|text| geojson_in::read(&text, import)),
        "osm" | "pbf" | "xml" | "gz" | "bz2" => osm::read(path, import, progress),
        _ => Err(Error::invalid(
            "is not a file of features that Hilltown reads: .geojson, .osm, .osm.pbf, .osm.gz or .osm.bz2",
        )),
    };
    result.map_err(|error| error.in_file(path))
}

/// UTF-8, or UTF-16 with a byte-order mark, as UTF-8.
fn decoded(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

pub fn read_text(path: &Path) -> Result<String> {
    let mut text = String::new();
    File::open(path)
        .and_then(|file| decoded(file).read_to_string(&mut text))
        .map_err(|cause| Error::file(path, cause))?;
    Ok(text)
}
