//! Arc/Info's projection files, which often come with ASCII grids: a keyword to a line, and then the parameters.

use super::{Description, GRS_80_RADIUS_M, projection_named};
use crate::scene::HeightUnit;
use crate::terrain::Crs;
use crate::{Error, Result};

/// One number, or degrees, minutes and seconds.
fn angle_or_length(line: &str) -> Option<f64> {
    let words: Vec<&str> = line.split("/*").next()?.split_whitespace().collect();
    let size: Option<f64> =
        words.iter().zip([1.0, 60.0, 3600.0]).map(|(word, per)| Some(word.parse::<f64>().ok()?.abs() / per)).sum();
    Some(if words.first()?.starts_with('-') { -size? } else { size? })
}

pub fn read(text: &str) -> Result<(Crs, Option<HeightUnit>)> {
    let text = text.to_uppercase();
    let value = |key: &str| text.lines().find_map(|line| line.trim().strip_prefix(key)).unwrap_or_default().trim();
    let unit = |key: &str| match value(key) {
        "FEET" => Some(HeightUnit::SurveyFoot),
        other => HeightUnit::named(other),
    };
    let unknown = || Error::invalid("is not a coordinate system that Hilltown knows");
    let radius_m = match (value("DATUM"), value("SPHEROID")) {
        ("NAD27", _) | (_, "CLARKE1866") => 6_378_206.4,
        ("NAD83" | "WGS84", _) | (_, "GRS1980" | "GRS80" | "WGS84") => GRS_80_RADIUS_M,
        _ => return Err(unknown()),
    };
    let unit_m = unit("UNITS").map_or(1.0, HeightUnit::metres);
    let base = Description { datum: value("DATUM").into(), radius_m, unit_m, ..Description::default() };
    let description = match (value("PROJECTION"), projection_named(value("PROJECTION"))) {
        ("GEOGRAPHIC", _) => Description { projection: "longlat", ..base },
        ("UTM", _) => {
            let zone: f64 = value("ZONE").parse().map_err(|_| unknown())?;
            base.utm(zone.abs(), zone < 0.0 || value("YSHIFT").parse() == Ok(1e7))
        }
        (_, projection) => {
            let names: &[&str] = match projection {
                "aea" | "lcc" => &["lat_1", "lat_2", "lon_0", "lat_0", "x_0", "y_0"],
                "tmerc" => &["k", "lon_0", "lat_0", "x_0", "y_0"],
                _ => return Err(unknown()),
            };
            let numbers: Vec<f64> =
                text.split("PARAMETERS").skip(1).flat_map(str::lines).filter_map(angle_or_length).collect();
            if numbers.len() != names.len() {
                return Err(unknown());
            }
            Description { projection, parameters: names.iter().copied().zip(numbers).collect(), ..base }
        }
    };
    Ok((description.to_crs()?, unit("ZUNITS")))
}
