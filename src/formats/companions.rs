//! The small files beside a raster or a Shapefile that say where it lies.

use std::path::{Path, PathBuf};

use glam::{DAffine2, DVec2};
use quick_xml::events::Event;

use super::{crs_in, extension, read_loose_text};
use crate::error::ensure;
use crate::scene::HeightUnit;
use crate::terrain::Crs;
use crate::{Error, Result};

/// The file with another extension, in either letter case, if there is one.
pub(super) fn beside(path: &Path, extension: &str) -> Option<PathBuf> {
    [extension.to_owned(), extension.to_uppercase()]
        .into_iter()
        .map(|ending| path.with_extension(ending))
        .find(|path| path.is_file())
}

fn world_file(path: &Path) -> Option<PathBuf> {
    let own = extension(path);
    let short: String = own.chars().take(1).chain(own.chars().last()).collect();
    [short + "w", own + "w", "wld".into()].iter().find_map(|extension| beside(path, extension))
}

/// A text grid or a Shapefile has a `.prj` of its own. A picture has one only along with a world file: without
/// that, a `.prj` of the same name is another file's.
fn takes_prj(path: &Path) -> bool {
    matches!(extension(path).as_str(), "asc" | "xyz" | "csv" | "txt" | "shp" | "tif" | "tiff")
        || world_file(path).is_some()
}

pub fn prj_file(path: &Path) -> Option<PathBuf> {
    beside(path, "prj").filter(|_| takes_prj(path))
}

/// The other files that would take their coordinate system from this one's `.prj`.
pub fn prj_sharers(path: &Path) -> Vec<PathBuf> {
    let endings =
        super::DEM_EXTENSIONS.iter().chain(&["shp", "jpg", "jpeg"]).filter(|&&ending| ending != extension(path));
    endings.filter_map(|ending| beside(path, ending)).filter(|other| takes_prj(other)).collect()
}

fn gdal_file(path: &Path) -> Option<PathBuf> {
    Some(path.with_added_extension("aux.xml")).filter(|path| path.is_file())
}

/// The files that are read along with a DEM or a picture, and belong wherever it goes.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let sidecar = Some(super::Sidecar::path_for(path)).filter(|path| path.is_file());
    let unreals = super::raw::stated_size(path).and_then(|_| beside(path, "json"));
    [world_file(path), prj_file(path), gdal_file(path), sidecar, unreals].into_iter().flatten().collect()
}

/// The text of the first XML element that `is_wanted`.
pub(super) fn xml_text(xml: &str, is_wanted: impl Fn(&quick_xml::events::BytesStart) -> bool) -> Option<String> {
    let mut reader = quick_xml::Reader::from_str(xml);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) if is_wanted(&tag) => {
                let text = reader.read_text(tag.name()).ok()?;
                return Some(quick_xml::escape::unescape(text.trim()).ok()?.into_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// An element of GDAL's `.aux.xml`, and that file.
fn gdal_element(path: &Path, name: &str) -> Result<Option<(String, PathBuf)>> {
    let Some(file) = gdal_file(path) else { return Ok(None) };
    Ok(xml_text(&read_loose_text(&file)?, |tag| tag.name().0 == name).map(|text| (text, file)))
}

/// The coordinate system, and the unit of heights if that is named too.
pub(super) fn crs(path: &Path) -> Result<Option<(Crs, Option<HeightUnit>)>> {
    let found = match prj_file(path) {
        Some(file) => Some((read_loose_text(&file)?, file)),
        None => gdal_element(path, "SRS")?,
    };
    let found = found.filter(|(text, _)| !text.trim().is_empty());
    found.map(|(text, file)| crs_in::from_text(&text).map_err(|error| error.in_file(&file))).transpose()
}

/// From a column and a row, measured from the top left corner of the top left pixel.
pub(super) fn world_from_pixel(path: &Path) -> Result<Option<DAffine2>> {
    let six = |numbers: Option<Vec<f64>>, file: &Path| {
        let six = numbers.and_then(|numbers| <[f64; 6]>::try_from(numbers).ok());
        six.ok_or_else(|| Error::file(file, "should place the picture by six numbers"))
    };
    let transform = if let Some(file) = world_file(path) {
        let text = read_loose_text(&file)?.replace(',', ".");
        let to_centre =
            DAffine2::from_cols_array(&six(text.split_whitespace().map(|word| word.parse().ok()).collect(), &file)?);
        to_centre * DAffine2::from_translation(DVec2::splat(-0.5))
    } else if let Some((text, file)) = gdal_element(path, "GeoTransform")? {
        let [x, a, b, y, c, d] = six(text.split(',').map(|word| word.trim().parse().ok()).collect(), &file)?;
        DAffine2::from_cols_array(&[a, c, b, d, x, y])
    } else {
        return Ok(None);
    };
    ensure!(transform.is_finite() && transform.matrix2.determinant() != 0.0, "its world file gives its pixels no size");
    Ok(Some(transform))
}
