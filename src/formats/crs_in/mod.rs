//! Coordinate systems that a file spells out instead of naming them by an EPSG code.
//!
//! ESRI's software has its own names for everything, so a system is recognised by its numbers, and names only
//! settle which datum is meant.

mod arc_info;
mod geo_keys;
mod wkt;

use std::cmp::Reverse;

use rayon::prelude::*;

pub use geo_keys::read as from_geo_keys;

use crate::scene::HeightUnit;
use crate::terrain::Crs;
use crate::{Error, Result};

const GRS_80_RADIUS_M: f64 = 6_378_137.0;

#[derive(Clone, Debug, Default)]
struct Description {
    name: String,
    /// The names of the datum and of the geographic system on it.
    datum: String,
    radius_m: f64,
    /// Seven or three numbers, if the file gives its own shift to WGS 84.
    shift: Option<String>,
    /// PROJ's name for it; `longlat` for none, and empty for one that can only be recognised.
    projection: &'static str,
    /// By PROJ's names, in degrees and metres.
    parameters: Vec<(&'static str, f64)>,
    unit_m: f64,
}

/// The text of a `.prj` file, as WKT or in Arc/Info's older form, and the unit of heights that it names.
pub fn from_text(text: &str) -> Result<(Crs, Option<HeightUnit>)> {
    let text = text.trim();
    if text.contains('[') {
        wkt::read(text)
    } else if let Ok(crs) = text.parse() {
        Ok((crs, None))
    } else {
        arc_info::read(text)
    }
}

/// PROJ's name for a projection, from any of its spellings.
fn projection_named(name: &str) -> &'static str {
    let name = name.to_lowercase().replace(' ', "_");
    let keys = [
        ("south_orientated", ""),
        ("oblique_mercator", ""),
        ("transverse", "tmerc"),
        ("gauss_kruger", "tmerc"),
        ("albers", "aea"),
        ("lambert_azimuthal", "laea"),
        ("lambert", "lcc"),
        ("double_stereographic", "sterea"),
        ("oblique_stereographic", "sterea"),
        ("cassini", "cass"),
        ("mercator", "merc"),
    ];
    keys.into_iter().find(|(key, _)| name.contains(key)).map_or("", |(_, projection)| projection)
}

/// The words that tell datums apart. Years are cut to two digits, as in NAD83.
fn words(name: &str) -> Vec<String> {
    let name = name.to_lowercase();
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let parts = runs.flat_map(|run| run.split(|c| !c.is_ascii_alphanumeric() && *c != b'+'));
    let mut words: Vec<String> = parts
        .map(|word| if word.len() == 4 && word.starts_with(b"19") { &word[2..] } else { word })
        .map(|word| String::from_utf8_lossy(word).into_owned())
        .filter(|word| !["", "d", "gcs", "datum", "grs"].contains(&word.as_str()))
        .collect();
    words.sort_unstable();
    words.dedup();
    words
}

impl Description {
    fn utm(self, zone: f64, is_south: bool) -> Self {
        let northing = if is_south { 1e7 } else { 0.0 };
        let parameters = vec![("lon_0", zone * 6.0 - 183.0), ("k", 0.9996), ("x_0", 5e5), ("y_0", northing)];
        Self { projection: "tmerc", parameters, ..self }
    }

    /// Dialects name, repeat and leave out parameters differently, so only their values are compared.
    fn has_numbers_of(&self, other: &Self) -> bool {
        let covers = |one: &Self, other: &Self| {
            one.parameters.iter().filter(|(_, value)| *value != 0.0 && *value != 1.0).all(|&(name, value)| {
                let tolerance = if matches!(name, "x_0" | "y_0") { 0.01 } else { 1e-7 };
                let is_place = |name: &str| matches!(name, "x_0" | "y_0");
                let may_stand_for = |own: &str| own == name || !(is_place(own) || is_place(name));
                other.parameters.iter().any(|&(own, theirs)| may_stand_for(own) && (theirs - value).abs() < tolerance)
            })
        };
        self.projection == other.projection
            && (self.radius_m - other.radius_m).abs() < 0.01
            && (self.unit_m / other.unit_m - 1.0).abs() < 1e-8
            && covers(self, other)
            && covers(other, self)
    }

    fn identify(&self) -> Option<Crs> {
        let (own_words, own_name) = (words(&self.datum), words(&self.name));
        let rank = |crs: Crs| {
            let known = wkt::describe(crs.wkt()?)?;
            // Dialects give the rarer projections quite different parameters, and then the name must do.
            let has_same_name = || !own_name.is_empty() && words(&known.name) == own_name;
            if !(self.has_numbers_of(&known)
                || self.projection.is_empty() && self.unit_m == known.unit_m && has_same_name())
            {
                return None;
            }
            let known_words = words(&known.datum);
            let shared: Vec<&String> = own_words.iter().filter(|word| known_words.contains(word)).collect();
            let is_named = shared.iter().any(|word| word.len() > 1 && word.parse::<u32>().is_err());
            // The modern datums agree to a metre or two, so any of them may stand for one that is not named.
            let is_modern = self.radius_m == GRS_80_RADIUS_M && self.shift.is_none() && !crs.is_shifted();
            let datum = is_named.then_some((shared.len(), Reverse(known_words.len())));
            // EPSG lists some systems twice, the second time with the northing first.
            let name = words(&known.name).iter().filter(|word| own_name.contains(word)).count();
            let (is_current, is_east_first) = (!known.name.contains("deprecated"), crs.wkt()?.contains("EAST],AXIS"));
            (is_named || is_modern).then_some((
                has_same_name(),
                datum,
                is_current,
                name,
                is_east_first,
                crs == Crs::WGS84,
                Reverse(crs.epsg()),
            ))
        };
        let all = (0..=u32::from(u16::MAX)).into_par_iter().filter_map(Crs::known);
        all.filter_map(|crs| Some((rank(crs)?, crs))).max_by_key(|(rank, _)| *rank).map(|(_, crs)| crs)
    }

    /// The EPSG system with these numbers, or else a system of their own.
    fn to_crs(&self) -> Result<Crs> {
        if let Some(crs) = self.identify() {
            return Ok(crs);
        }
        let unknown = |what: &str| Error::invalid(format!("its coordinate system has {what} that is not known"));
        if self.projection.is_empty() || self.parameters.iter().any(|(name, _)| name.is_empty()) {
            return Err(unknown("a projection"));
        }
        let base = Self { projection: "longlat", parameters: Vec::new(), unit_m: 1.0, ..self.clone() };
        let datum = base.identify().ok_or_else(|| unknown("a datum"))?.definition().replace("+proj=longlat", "");
        let mut parameters = self.parameters.clone();
        if self.projection == "lcc" && parameters.iter().all(|(name, _)| *name != "lat_1") {
            parameters
                .extend(self.parameters.iter().filter(|(name, _)| *name == "lat_0").map(|pair| ("lat_1", pair.1)));
        }
        let name = |name| if self.projection == "merc" && name == "lat_1" { "lat_ts" } else { name };
        let parameters: String = parameters.iter().map(|&(key, value)| format!(" +{}={value}", name(key))).collect();
        let unit = match HeightUnit::of_length(self.unit_m) {
            Some(unit) => format!("+units={}", unit.symbol()),
            None => format!("+to_meter={}", self.unit_m),
        };
        Crs::from_definition(format!("+proj={}{parameters} {unit}{datum}", self.projection))
    }
}
