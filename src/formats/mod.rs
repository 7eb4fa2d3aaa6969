//! Files in and out, one module for each format. Errors say what is wrong; callers add the file's name.

mod atomic;
pub mod cad;
mod companions;
mod crs_in;
mod dem;
pub mod earthworks_csv;
mod engine;
pub mod exr;
pub mod geojson_in;
pub mod geojson_out;
mod geotiff_in;
pub mod geotiff_out;
mod hgt;
pub mod image;
mod import;
mod model_in;
pub mod model_out;
pub mod osm;
mod picture;
pub mod ply;
pub mod raw;
mod shapefile;
pub mod sidecar;
pub mod stl;
pub mod tables;
mod tags;
pub mod text;
mod voids;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use atomic::StagedFile;
pub use companions::{companions, prj_file, prj_sharers};
pub use dem::{DEM_EXTENSIONS, DemFile, read_dem, read_dem_as, read_described_dem};
pub(crate) use engine::tidy;
pub use engine::{EngineNumber, Shades};
pub use import::{Import, ImportOptions, Report};
pub use model_in::{MODEL_EXTENSIONS, read_model};
pub use picture::{PICTURE_EXTENSIONS, Picture, read_picture};
pub use sidecar::Sidecar;

use crate::error::ensure;
use crate::{Error, Progress, Result};

const MAX_TEXT_BYTES: u64 = 1 << 30;

pub const FEATURE_EXTENSIONS: [&str; 8] = ["geojson", "json", "shp", "osm", "pbf", "xml", "gz", "bz2"];

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Reads roads and footprints into `import`.
pub fn read_features(path: &Path, import: &mut Import, progress: &Progress) -> Result<()> {
    let result = match extension(path).as_str() {
        "geojson" | "json" => read_text(path).and_then(|text| geojson_in::read(&text, import)),
        "shp" => shapefile::read(path, import, progress),
        "osm" | "pbf" | "xml" | "gz" | "bz2" => osm::read(path, import, progress),
        _ => Err(Error::invalid(
            "is not a file of features that Hilltown reads: .geojson, .shp, .osm, .osm.pbf, .osm.gz or .osm.bz2",
        )),
    };
    result.map_err(|error| error.in_file(path))
}

/// UTF-8, or UTF-16 with a byte-order mark, as UTF-8.
fn decoded(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

fn read_decoded(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        ensure!(length <= MAX_TEXT_BYTES, "is over the limit of 1 GiB for a text file");
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize + 1).map_err(|_| crate::memory::shortage())?;
        decoded(file.take(MAX_TEXT_BYTES)).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error: Error| error.in_file(path))
}

pub fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(read_decoded(path)?).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
        Error::file(path, format!("line {line} is not UTF-8 text; save the file as UTF-8"))
    })
}

/// For files in which only numbers and keywords count, so that a title may be in any code page.
fn read_loose_text(path: &Path) -> Result<String> {
    let text = String::from_utf8(read_decoded(path)?);
    Ok(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
