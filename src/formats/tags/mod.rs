//! What a shape's properties mean: Hilltown's own, and OpenStreetMap's tags.

mod style;

use std::ops::RangeInclusive;

use glam::DVec2;

use super::ImportOptions;
use crate::geom::Ring;
use crate::scene::{Area, Feature, Fit, Guide, HeightUnit, House, Road, RoadClass, Structure};

const STOREY_M: f64 = 3.0;
const LANE_M: f64 = 3.25;

pub enum Geometry {
    Line(Vec<DVec2>),
    Rings(Vec<Ring>),
}

/// Keys match in any letter case.
#[derive(Clone, Debug, Default)]
pub struct Tags(pub Vec<(String, String)>);

/// The class of a `highway` value; `None` for what is not a way that is travelled today.
pub fn road_class(highway: &str) -> Option<RoadClass> {
    Some(match highway.strip_suffix("_link").unwrap_or(highway) {
        "motorway" | "trunk" => RoadClass::Motorway,
        "primary" => RoadClass::Primary,
        "secondary" | "tertiary" => RoadClass::Secondary,
        "residential" | "unclassified" | "living_street" | "road" | "busway" | "raceway" => RoadClass::Street,
        "service" => RoadClass::Service,
        "track" => RoadClass::Track,
        "path" | "footway" | "cycleway" | "bridleway" | "pedestrian" | "steps" => RoadClass::Path,
        _ => return None,
    })
}

/// The value of Hilltown's own `class` property.
pub fn class_name(class: RoadClass) -> String {
    format!("{class:?}").to_lowercase()
}

/// Reads `7.5`, `7,5 m`, `24 ft` and `24'6"`. A bare number counts units of `unit_m`.
fn metres(text: &str, unit_m: f64) -> Option<f64> {
    let text = text.replace(',', ".");
    if let Ok(number) = text.parse::<f64>() {
        return Some(number * unit_m);
    }
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && !"+-.".contains(c)).unwrap_or(text.len()));
    let number: f64 = number.parse().ok()?;
    match unit.trim() {
        "m" | "meter" | "meters" | "metre" | "metres" => Some(number),
        "ft" | "feet" | "'" => Some(number * 0.3048),
        other => {
            Some(number * 0.3048 + other.strip_prefix('\'')?.strip_suffix('"')?.trim().parse::<f64>().ok()? * 0.0254)
        }
    }
}

impl Tags {
    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(own, value)| own.trim().eq_ignore_ascii_case(key) && !value.trim().is_empty())
            .map(|(_, value)| value.trim())
    }

    /// A value in lower case, unless it is missing or says no.
    pub fn word(&self, key: &str) -> Option<String> {
        self.text(key).map(str::to_lowercase).filter(|word| !matches!(word.as_str(), "no" | "false" | "0" | "0.0"))
    }

    /// A number; one that is unreadable or out of range is reported and left to its default.
    fn number(&self, key: &str, range: RangeInclusive<f64>, repairs: &mut Vec<String>) -> Option<f64> {
        self.length(key, None, range, repairs)
    }

    fn length(
        &self,
        key: &str,
        unit: Option<HeightUnit>,
        range: RangeInclusive<f64>,
        repairs: &mut Vec<String>,
    ) -> Option<f64> {
        let number = metres(&self.text(key)?.to_lowercase(), unit.map_or(1.0, HeightUnit::metres))
            .filter(|number| range.contains(number));
        repairs.extend(
            number.is_none().then(|| {
                format!("{key} is not a number from {} to {}; the default is used", range.start(), range.end())
            }),
        );
        number
    }

    /// Lines are roads and polygons are buildings, unless `kind` says otherwise.
    pub fn feature(
        &self,
        geometry: Geometry,
        options: &ImportOptions,
        repairs: &mut Vec<String>,
    ) -> Result<Feature, String> {
        let ImportOptions { fit, as_guides, attribute_unit, .. } = *options;
        let (kind, name) = (self.word("kind"), self.text("name").unwrap_or_default().to_owned());
        let kind = if as_guides { Some("outline".into()) } else { kind };
        let mut rings = match (geometry, kind.as_deref()) {
            (Geometry::Rings(lines), Some("outline")) => return Ok(Feature::Guide(Guide { name, lines })),
            (Geometry::Line(line), Some("outline")) => return Ok(Feature::Guide(Guide { name, lines: vec![line] })),
            (Geometry::Rings(_), Some("road")) => return Err("road: a polygon, not a centreline".into()),
            (Geometry::Rings(rings), _) => rings,
            (Geometry::Line(line), Some("building" | "house" | "pad" | "area")) => vec![line],
            (Geometry::Line(line), _) => return Ok(Road { name, ..self.road(line, options, repairs) }.into()),
        };
        for ring in &mut rings {
            ring.dedup();
            ring.truncate(ring.len() - usize::from(ring.len() > 1 && ring.first() == ring.last()));
        }
        if matches!(kind.as_deref(), Some("pad" | "area")) {
            return Ok(Area {
                name,
                base: self.number("base", Feature::LEVELS_M, repairs),
                outline: rings,
                ..Area::default()
            }
            .into());
        }
        let fit = match self.word("fit").as_deref() {
            None => fit,
            Some("raise") => Fit::Raise,
            Some("flatten") => Fit::Flatten,
            Some(_) => {
                repairs.push("fit is neither raise nor flatten; the default is used".into());
                fit
            }
        };
        let height = self.length(
            options.height_attribute.as_deref().unwrap_or("height"),
            attribute_unit,
            House::HEIGHTS_M,
            repairs,
        );
        let height = height.or_else(|| Some(self.number("building:levels", 0.5..=200.0, repairs)? * STOREY_M + 1.0));
        Ok(House {
            name,
            style: Box::new(self.house_style()),
            height: height.unwrap_or(House::DEFAULT_HEIGHT_M),
            ..House::new(rings, fit)
        }
        .into())
    }

    fn road(&self, mut line: Vec<DVec2>, options: &ImportOptions, repairs: &mut Vec<String>) -> Road {
        line.dedup();
        let highway = self.word("highway").unwrap_or_default();
        let named = self
            .word("class")
            .and_then(|name| RoadClass::ALL.into_iter().find(|&class| class_name(class) == name).or(road_class(&name)));
        let class = road_class(&highway).or(named).unwrap_or_default();
        let is_link = highway.ends_with("_link");
        let key = options.width_attribute.as_deref().unwrap_or("width");
        let width = self.length(key, options.attribute_unit, Road::WIDTHS_M, repairs).or_else(|| {
            let lanes = self.number("lanes", 1.0..=16.0, repairs).or(is_link.then_some(1.0));
            lanes.filter(|_| class != RoadClass::Path).map(|lanes| (lanes * LANE_M).max(class.standards().0.min(4.5)))
        });
        let structure = match (self.word("structure").as_deref(), self.word("bridge"), self.word("tunnel").as_deref()) {
            (Some("bridge"), ..) | (_, Some(_), _) => Structure::Bridge,
            // These pass through a building, or under a roof, at ground level.
            (_, _, Some("building_passage" | "passage" | "covered" | "avalanche_protector")) => Structure::Ground,
            (Some("tunnel"), ..) | (_, _, Some(_)) => Structure::Tunnel,
            _ => Structure::Ground,
        };
        let mut road = Road {
            class,
            width,
            max_grade: self.number("max_grade", Road::GRADES_PERCENT, repairs).or((highway == "steps").then_some(70.0)),
            existing: self.word("existing").is_some(),
            surface: self.surface(),
            sidewalks: self.sidewalks(),
            layer: self.number("layer", -10.0..=10.0, repairs).filter(|_| structure != Structure::Ground).unwrap_or(0.0)
                as i8,
            ..Road::through(line)
        };
        road.set_structure(structure);
        road
    }
}
