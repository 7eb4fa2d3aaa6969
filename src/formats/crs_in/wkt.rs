//! Well-known text, in OGC's and ESRI's dialects.

use proj4wkt::parser::{self, Attribute, Processor};

use super::{Description, projection_named};
use crate::error::ensure;
use crate::scene::HeightUnit;
use crate::terrain::Crs;
use crate::{Error, Result};

/// The parser recurses, and no real system has a tenth as many parts.
const MAX_PARTS: usize = 500;

#[derive(Default)]
struct Part<'a> {
    key: &'a str,
    values: Vec<&'a str>,
    parts: Vec<Part<'a>>,
}

struct Tree;

impl<'a> Processor<'a> for Tree {
    type Err = ();
    type Output = Part<'a>;

    fn process<I>(&self, key: &'a str, _: usize, attributes: I) -> std::result::Result<Part<'a>, ()>
    where
        I: Iterator<Item = Attribute<'a, Part<'a>>>,
    {
        let mut part = Part { key, ..Part::default() };
        for attribute in attributes {
            match attribute {
                Attribute::Quoted(text) | Attribute::Number(text) | Attribute::Label(text) => part.values.push(text),
                Attribute::Keyword(_, inner) => part.parts.push(inner),
            }
        }
        Ok(part)
    }
}

impl Part<'_> {
    fn is(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.key.eq_ignore_ascii_case(key))
    }

    fn child(&self, keys: &[&str]) -> Option<&Self> {
        self.parts.iter().find(|part| part.is(keys))
    }

    /// Itself, or the first part at any depth.
    fn find(&self, keys: &[&str]) -> Option<&Self> {
        if self.is(keys) { Some(self) } else { self.parts.iter().find_map(|part| part.find(keys)) }
    }

    fn name(&self) -> &str {
        self.values.first().copied().unwrap_or_default()
    }

    fn number(&self) -> Option<f64> {
        self.values.get(1)?.parse().ok()
    }

    fn code(&self) -> Option<Crs> {
        let id = self.child(&["AUTHORITY", "ID"]).filter(|id| id.name().eq_ignore_ascii_case("EPSG"))?;
        Crs::known(id.number()? as u32)
    }

    fn description(&self) -> Option<Description> {
        let geographic = self.find(&["GEOGCS"]).filter(|_| self.is(&["PROJCS", "GEOGCS"]))?;
        let datum = geographic.child(&["DATUM"])?;
        let base = Description {
            name: self.name().into(),
            datum: format!("{} {}", geographic.name(), datum.name()),
            radius_m: datum.child(&["SPHEROID"])?.number()?,
            shift: datum
                .child(&["TOWGS84"])
                .map(|shift| shift.values.join(","))
                .filter(|shift| shift.contains(|c| ('1'..='9').contains(&c))),
            projection: "longlat",
            parameters: Vec::new(),
            unit_m: 1.0,
        };
        if !self.is(&["PROJCS"]) {
            return Some(base);
        }
        let (unit_m, degrees) = (self.child(&["UNIT"])?.number()?, geographic.child(&["UNIT"])?.number()?.to_degrees());
        let parameter = |part: &Self| {
            let (name, unit) = match part.name().to_lowercase().as_str() {
                "false_easting" => ("x_0", unit_m),
                "false_northing" => ("y_0", unit_m),
                "scale_factor" => ("k", 1.0),
                "central_meridian" | "longitude_of_center" | "longitude_of_origin" => ("lon_0", degrees),
                "latitude_of_origin" | "latitude_of_center" => ("lat_0", degrees),
                "standard_parallel_1" => ("lat_1", degrees),
                "standard_parallel_2" => ("lat_2", degrees),
                _ => ("", 1.0),
            };
            Some((name, part.number()? * unit))
        };
        let parameters =
            self.parts.iter().filter(|part| part.is(&["PARAMETER"])).map(parameter).collect::<Option<_>>()?;
        Some(Description {
            projection: projection_named(self.child(&["PROJECTION"])?.name()),
            parameters,
            unit_m,
            ..base
        })
    }
}

pub fn describe(text: &str) -> Option<Description> {
    parser::parse(text, &Tree).ok()?.description()
}

pub fn read(text: &str) -> Result<(Crs, Option<HeightUnit>)> {
    let unreadable = || Error::invalid("is not a coordinate system in well-known text");
    ensure!(text.matches('[').count() <= MAX_PARTS, "is too long to be a coordinate system");
    // ESRI writes the vertical system after the horizontal one, with nothing round the two.
    let wrapped = format!("FILE[{text}]");
    let file = parser::parse(&wrapped, &Tree).map_err(|_| unreadable())?;
    let vertical = file.find(&["VERT_CS", "VERTCS", "VERTCRS"]).and_then(|part| part.find(&["UNIT", "LENGTHUNIT"]));
    let plan = file.find(&["PROJCS", "PROJCRS"]).or(file.find(&["GEOGCS", "GEOGCRS"])).ok_or_else(unreadable)?;
    // Its numbers are those of the true Mercator, which lies up to 40 km away; only its name tells.
    let name = plan.name().to_lowercase().replace(['_', '-'], " ");
    let is_web = ["pseudo mercator", "web mercator", "popular visualisation"].iter().any(|web| name.contains(web));
    let crs = match plan.code() {
        Some(crs) => crs,
        None if is_web => Crs::from_epsg(3857)?,
        None => plan.description().ok_or_else(unreadable)?.to_crs()?,
    };
    Ok((crs, vertical.and_then(Part::number).and_then(HeightUnit::of_length)))
}
